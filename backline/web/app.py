"""The routes. None reads a file: the page carries its own scripts and styles."""

import asyncio
import io
import zipfile
from typing import Annotated, Literal

from fastapi import FastAPI, Query, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.exceptions import RequestValidationError
from fastapi.responses import HTMLResponse, JSONResponse

from backline.football.answer import Answer
from backline.football.errors import BacklineError, NotFoundError
from backline.football.playlist import Playlist
from backline.library import Library
from backline.web import views
from backline.web.guard import Guard, refused
from backline.web.questions import Question, Starring

Asked = Annotated[Question, Query()]


class Desk:
    """Requests run in threads. Those that use the index, the language model or Matplotlib take
    turns at each, waiting without a thread; the rest only use the store, which is made for it."""

    def __init__(self, library: Library) -> None:
        self._library = library
        self._index, self._model, self._drawing = (asyncio.Lock() for _ in range(3))

    async def page(self) -> Response:
        async with self._index:
            return HTMLResponse(await run_in_threadpool(views.desk_page, self._library))

    async def timeline(self, match: str) -> Response:
        async with self._index:
            return JSONResponse(await run_in_threadpool(views.timeline, self._library, match))

    def stretch(self, match: str, period: int, start_s: int) -> Response:
        return JSONResponse(views.stretch(self._library, match, period, start_s))

    async def search(self, question: Asked) -> Response:
        reel = await run_in_threadpool(self._library.reel, await self._ask(question))
        return JSONResponse(reel.to_json())

    async def rationales(self, request: Request, question: Asked) -> Response:
        found = await self._ask(question)
        async with self._model:
            # The analyst may have moved on while an earlier answer was being explained.
            if isinstance(found, Playlist) or await request.is_disconnected():
                return JSONResponse({"results": [], "notes": []})
            explained = await run_in_threadpool(self._library.explain, found)
        notes = [note for note in explained.notes if note not in found.notes]
        return JSONResponse({"results": [r.to_json() for r in explained], "notes": notes})

    async def export(
        self, format: Literal["html", "xml", "csv", "png", "gif"], question: Asked
    ) -> Response:
        found = await self._ask(question)
        if isinstance(found, Answer) and format not in ("png", "gif"):
            async with self._model:
                found = await run_in_threadpool(self._library.explain, found)
        async with self._drawing:
            files = await run_in_threadpool(self._library.render, found, format, f"clips.{format}")
        return _download(files)

    def playlists(self) -> Response:
        return JSONResponse([playlist.to_json() for playlist in self._library.playlists()])

    def star(self, starring: Starring) -> Response:
        self._library.star(starring.playlist, starring.mark)
        return self.playlists()

    def unstar(self, starring: Starring) -> Response:
        self._library.unstar(starring.playlist, starring.mark)
        return self.playlists()

    async def _ask(self, question: Question) -> Answer | Playlist:
        async with self._index:
            return await run_in_threadpool(question.ask, self._library)


def create_app(library: Library) -> FastAPI:
    desk = Desk(library)
    app = FastAPI(openapi_url=None)  # its documentation pages would load scripts from a CDN
    app.add_middleware(Guard)
    app.add_exception_handler(BacklineError, _mistake)
    app.add_exception_handler(RequestValidationError, _mistake)
    app.get("/")(desk.page)
    app.get("/api/export/{format}")(desk.export)
    for reading in (desk.timeline, desk.stretch, desk.search, desk.rationales, desk.playlists):
        app.get(f"/api/{reading.__name__}")(reading)
    for writing in (desk.star, desk.unstar):
        app.post(f"/api/{writing.__name__}")(writing)
    return app


def _mistake(request: Request, error: Exception) -> Response:
    if isinstance(error, RequestValidationError):
        first = error.errors()[0]
        return refused(f"{first['loc'][-1]}: {first['msg']}.", 400)
    return refused(str(error), 404 if isinstance(error, NotFoundError) else 400)


def _download(files: dict[str, bytes]) -> Response:
    name, content = next(iter(files.items()))
    if len(files) > 1:
        with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
            for name, content in files.items():
                archive.writestr(name, content)
        name, content = "clips.zip", buffer.getvalue()
    disposition = {"content-disposition": f"attachment; filename={name}"}
    return Response(content, headers=disposition, media_type="application/octet-stream")
