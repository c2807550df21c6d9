"""Running the page on this machine."""

import os
import socket
from contextlib import suppress

import uvicorn

from backline.football.errors import InputError
from backline.library import Library
from backline.web.app import create_app

_HOST = "127.0.0.1"
_MATCHES_IN_MEMORY = 40


class Server(uvicorn.Server):
    def __init__(self, library: Library, port: int) -> None:
        """Takes the port, 0 for any, and loads what the first search would otherwise wait for."""
        try:
            self._socket = socket.create_server((_HOST, port))
        except OSError as error:
            cause = os.strerror(error.errno or 0)
            raise InputError(f"Port {port}: {cause}. Choose another with --port.") from error
        self.url = f"http://{_HOST}:{self._socket.getsockname()[1]}/"
        try:
            _warm_up(library)
        except BaseException:
            self._socket.close()
            raise
        app = create_app(library)
        super().__init__(uvicorn.Config(app, log_level="warning", timeout_graceful_shutdown=2))

    def serve_forever(self) -> None:
        with self._socket, suppress(KeyboardInterrupt):
            self.run([self._socket])


def _warm_up(library: Library) -> None:
    library.keep_in_memory(_MATCHES_IN_MEMORY)
    library.find_sketch({"ball": [[0, 0], [40, 0]]})
    for match in library.matches()[:_MATCHES_IN_MEMORY]:
        library.match(match.id)
