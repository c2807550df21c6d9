"""Keeping other web sites, and oversized requests, away from the library."""

import re

from starlette.datastructures import Headers
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

_MAX_BODY_BYTES = 1 << 16
# Any port, as behind an SSH tunnel. Another name that points here is a DNS rebinding attack.
_LOCAL_HOST = re.compile(r"(127\.0\.0\.1|localhost)(:\d{1,5})?", re.IGNORECASE)
_HEADERS = [
    (b"x-content-type-options", b"nosniff"),
    (b"x-frame-options", b"DENY"),
    (b"cross-origin-resource-policy", b"same-origin"),
    (b"cache-control", b"no-store"),
]


class Guard:
    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                message["headers"] = [*message["headers"], *_HEADERS]
            await send(message)

        refusal = _refusal(Headers(scope=scope), scope["path"]) if "path" in scope else None
        await (refusal or self._app)(scope, receive, send_with_headers)


def _refusal(headers: Headers, path: str) -> JSONResponse | None:
    host = headers.get("host", "")
    if not _LOCAL_HOST.fullmatch(host):
        return refused("Open this page as 127.0.0.1 or localhost.", 403)
    # An <img> or a link sends no Origin. A link may open the page, but not call the API.
    elsewhere = headers.get("sec-fetch-site", "none") not in ("none", "same-origin") and path != "/"
    if elsewhere or headers.get("origin", f"http://{host}") != f"http://{host}":
        return refused("Only Backline's own page may use this server.", 403)
    if "transfer-encoding" in headers or int(headers.get("content-length", 0)) > _MAX_BODY_BYTES:
        return refused("A request must state its length, which is at most 64 kB.", 413)
    return None


def refused(message: str, status: int) -> JSONResponse:
    return JSONResponse({"error": message}, status)
