"""The preview's server: loopback only, and deaf to pages that are not its own."""

import logging
import mimetypes
import secrets
import socket
import threading
import warnings
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import watchfiles
from flask import Flask, Response, abort, request
from werkzeug.exceptions import HTTPException
from werkzeug.serving import BaseWSGIServer, make_server

from settext.draw.pictures import ImagePainter, image_painter
from settext.draw.theme import Theme
from settext.languages import GAME_LANGUAGES
from settext.markup.errors import SetTextError, UsageError
from settext.preview.editing import EditedLine
from settext.preview.nodes import NodeFile, gist
from settext.preview.panes import Json
from settext.preview.playing import Playing
from settext.preview.workspace import Workspace

if TYPE_CHECKING:
    from settext.preview.edited_node import EditedNode

MOST_REQUEST_BYTES = 256 * 1024

_PLAYS_KEPT = 8
_LINES_LISTED = 5000
_HEARTBEAT_SECONDS = 15
_MEDIA_TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript"}
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src data:; frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}


class Preview:
    """What the page can ask for. Each method is served as `POST /api/NAME`."""

    def __init__(self, open_workspace: Callable[[], Workspace]) -> None:
        self._open_workspace = open_workspace
        self._opened: Workspace | None = open_workspace()
        self._painters: dict[str | None, ImagePainter] = {}
        self._plays: dict[str, Playing] = {}
        self._revision = 0
        self._changed = threading.Condition()
        # Scripts, fonts and the painter all fill caches as they work.
        self.lock = threading.Lock()

    @property
    def _workspace(self) -> Workspace:
        self._opened = self._opened or self._open_workspace()
        return self._opened

    def watch(self, folder: Path, recursive: bool, stop: threading.Event) -> None:
        try:
            for _ in watchfiles.watch(
                folder, recursive=recursive, stop_event=stop, ignore_permission_denied=True
            ):
                with self.lock, self._changed:
                    self._opened = None
                    self._painters.clear()
                    self._revision += 1
                    self._changed.notify_all()
        except (OSError, RuntimeError) as error:
            warnings.warn(f"changes in {folder} will not refresh the page: {error}", stacklevel=1)

    def revisions(self) -> Iterator[str]:
        """Yield a server-sent event now, and at each change on disk."""
        seen = -1

        def is_stale() -> bool:
            return self._revision != seen

        while True:
            with self._changed:
                has_changed = self._changed.wait_for(is_stale, _HEARTBEAT_SECONDS)
                seen = self._revision
            yield f"data: {seen}\n\n" if has_changed else ":\n\n"

    def files(self, asked: dict[str, str]) -> Json:
        workspace = self._workspace
        given = str(workspace.options.get("language", ""))
        return {
            "title": workspace.title,
            "files": list(workspace.files(asked.get("language", ""))),
            "languages": list(
                filter(None, dict.fromkeys([*GAME_LANGUAGES, *workspace.by_language, given]))
            ),
            "has_source": workspace.originals is not None,
        }

    def lines(self, asked: dict[str, str]) -> Json:
        script = self._workspace.script(asked.get("file", ""), asked.get("language", ""))
        ids = list(script)[:_LINES_LISTED]
        return {
            "lines": [{"id": each, "text": gist(script, each)} for each in ids],
            "total": len(script),
        }

    def search(self, asked: dict[str, str]) -> Json:
        hits, total = self._workspace.search(asked.get("query", ""), asked.get("language", ""))
        return {"lines": hits, "total": total}

    def line(self, asked: dict[str, str]) -> Json:
        place = {name: asked.get(name, "") for name in ("file", "line", "language")}
        line = self._edited(place)
        key, is_node = f"{line.line_id} {line.script.path}", isinstance(line.script, NodeFile)
        return {"text": line.text, "key": key, "is_node": is_node}

    def _edited(self, asked: dict[str, str]) -> "EditedLine | EditedNode":
        file = self._workspace.script(asked.get("file", ""), asked.get("language", ""))
        if not isinstance(file, NodeFile):
            return EditedLine(self._workspace, asked)
        from settext.preview.edited_node import EditedNode

        return EditedNode(self._workspace, asked, file)

    def view(self, asked: dict[str, str]) -> Json:
        line = self._edited(asked)
        shown = line.describe(self._painter_for(line))
        return {"error": next(iter(shown["errors"].values()))} if shown["errors"] else shown

    def _painter_for(self, line: "EditedLine | EditedNode") -> ImagePainter:
        path = line.script.settings.theme
        if path not in self._painters:
            self._painters[path] = image_painter(Theme.load(path) if path else None)
        return self._painters[path]

    def play(self, asked: dict[str, str]) -> Json:
        token = secrets.token_hex(8)
        line = self._edited(asked)
        theme = self._painter_for(line).easel.theme
        self._plays[token] = Playing(line.dialogue(), bool(asked.get("still")), theme)
        if len(self._plays) > _PLAYS_KEPT:
            del self._plays[next(iter(self._plays))]
        return {"play": token}

    def step(self, asked: dict[str, str]) -> Json:
        if (playing := self._plays.get(asked.get("play", ""))) is None:
            raise UsageError("this play is over; press Play to start again")
        return playing.step(asked)


def create_app(preview: Preview) -> Flask:
    # Windows takes these from its registry, where .js is often plain text, which no browser runs.
    for ending, media_type in _MEDIA_TYPES.items():
        mimetypes.add_type(media_type, ending)
    app = Flask(__name__)
    app.config["MAX_CONTENT_LENGTH"] = MOST_REQUEST_BYTES

    @app.before_request
    def refuse_strangers() -> None:
        port = request.environ["SERVER_PORT"]
        host = request.headers.get("Host", "")
        if host not in (f"127.0.0.1:{port}", f"localhost:{port}"):
            abort(403, "this server answers only as 127.0.0.1 or localhost")
        if request.headers.get("Origin", f"http://{host}") != f"http://{host}":
            abort(403, "this server answers only its own page")
        if (request.content_length or 0) > MOST_REQUEST_BYTES:
            abort(413, f"the text is over the preview's limit of {MOST_REQUEST_BYTES // 1024} kB")

    @app.after_request
    def add_headers(response: Response) -> Response:
        response.headers.update(_HEADERS)
        return response

    @app.get("/")
    def page() -> Response:
        return app.send_static_file("index.html")

    @app.get("/changes")
    def changes() -> Response:
        return Response(preview.revisions(), mimetype="text/event-stream")

    @app.post("/api/<any(files, lines, search, line, view, play, step):name>")
    def api(name: str) -> Any:
        asked = request.get_json()
        if not isinstance(asked, dict) or not all(isinstance(each, str) for each in asked.values()):
            abort(400, "the request must be an object of strings")
        with preview.lock:
            try:
                return getattr(preview, name)(asked)
            except SetTextError as error:
                return {"error": str(error)}

    @app.errorhandler(HTTPException)
    def refusal(error: HTTPException) -> tuple[Json, int]:
        return {"error": error.description}, error.code or 500

    return app


def listen(preview: Preview, port: int) -> BaseWSGIServer:
    logging.getLogger("werkzeug").setLevel(logging.ERROR)
    try:
        # Bound here because werkzeug would exit the process if the port is taken.
        with socket.create_server(("127.0.0.1", port)) as bound:
            port = bound.getsockname()[1]
            return make_server(
                "127.0.0.1", port, create_app(preview), threaded=True, fd=bound.fileno()
            )
    except (OSError, OverflowError) as error:
        raise UsageError(f"cannot listen on port {port}: {error}; try another --port") from None
