"""The preview's server: loopback only, and deaf to pages that are not its own."""

import logging
import mimetypes
import socket
from typing import Any

from flask import Flask, Response, abort, request
from werkzeug.exceptions import HTTPException
from werkzeug.serving import BaseWSGIServer, make_server

from settext.markup.errors import SetTextError, UsageError
from settext.preview.answers import Preview
from settext.preview.panes import Json

MOST_REQUEST_BYTES = 256 * 1024

_CHANGING = ("edit", "save", "discard")
_MEDIA_TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript"}
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src data:; frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}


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

    @app.post("/api/<any(revision, view, edit, save, discard, play, step):name>")
    def api(name: str) -> Any:
        is_own = (
            "Origin" in request.headers or request.headers.get("Sec-Fetch-Site") == "same-origin"
        )
        if name in _CHANGING and not is_own:
            abort(403, "only this server's own page may change anything")
        asked = request.get_json()
        if not isinstance(asked, dict) or not all(isinstance(each, str) for each in asked.values()):
            abort(400, "the request must be an object of strings")
        try:
            return getattr(preview, name)(asked)
        except SetTextError as error:
            return {"error": str(error)}

    @app.errorhandler(Exception)
    def failure(error: Exception) -> tuple[Json, int]:
        return {"error": f"settext failed, and your edits are kept: {error!r:.300}"}, 500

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
