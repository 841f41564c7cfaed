"""The preview's server: loopback only, and deaf to pages that are not its own."""

import hmac
import logging
import mimetypes
import secrets
import socket
import zlib
from typing import Any

from flask import Flask, Response, abort, redirect, request
from werkzeug.exceptions import HTTPException
from werkzeug.serving import BaseWSGIServer, make_server

from settext.core.errors import SetTextError, UsageError
from settext.editor import Json
from settext.editor.api import REQUESTS, Preview
from settext.editor.panels import error_message

MOST_REQUEST_BYTES = 256 * 1024

_USUAL_PORTS = range(20_000, 32_768)  # Above those that browsers bar, below the ephemeral ones.
_CHANGING = ("edit", "save", "discard")
_MEDIA_TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript"}
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src data:; frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-store",
}


class Admission:
    """Keeps out the machine's other users, who can reach a loopback port too."""

    def __init__(self, secret: bytes) -> None:
        self._secret = secret
        self.ticket: str | None = secrets.token_urlsafe(16)
        """Good once, for the browser that we start: anybody can read a command line."""

    def key(self, port: int | str) -> str:
        """Lasts as long as the secret, and is of no use to whoever has another port."""
        return hmac.new(self._secret, str(port).encode(), "sha256").hexdigest()[:32]

    def takes_ticket(self, given: str) -> bool:
        is_good = self.ticket is not None and _is_same(given, self.ticket)
        if is_good:
            self.ticket = None
        return is_good


def _is_same(given: str, secret: str) -> bool:
    return given.isascii() and hmac.compare_digest(given, secret)


def create_app(preview: Preview, admission: Admission) -> Flask:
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
    def page() -> Any:
        if admission.takes_ticket(request.args.get("ticket", "")):
            return redirect(f"/?key={admission.key(request.environ['SERVER_PORT'])}")
        return app.send_static_file("index.html")

    @app.post(f"/api/<any({', '.join(REQUESTS)}):name>")
    def api(name: str) -> Any:
        # A header, since a browser sends a cookie to every port of a host.
        key, port = request.headers.get("Preview-Key", ""), request.environ["SERVER_PORT"]
        if not _is_same(key, admission.key(port)):
            abort(403, "Open the whole address that settext preview printed, with its key.")
        is_own = (
            "Origin" in request.headers or request.headers.get("Sec-Fetch-Site") == "same-origin"
        )
        if name in _CHANGING and not is_own:
            abort(403, "only this server's own page may change anything")
        asked = request.get_json()
        if not isinstance(asked, dict) or not all(isinstance(each, str) for each in asked.values()):
            abort(400, "the request must be an object of strings")
        try:
            return preview.answer(name, asked)
        except SetTextError as error:
            return {"error": error_message(error)}

    @app.errorhandler(Exception)
    def failure(error: Exception) -> tuple[Json, int]:
        return {"error": f"settext failed, and your edits are kept: {error!r:.300}"}, 500

    @app.errorhandler(HTTPException)
    def refusal(error: HTTPException) -> tuple[Json, int]:
        return {"error": error.description}, error.code or 500

    return app


def listen_as_before(preview: Preview, opened: bytes, admission: Admission) -> BaseWSGIServer:
    """Take the same port for the same files, if it is free, so that an open tab finds them."""
    try:
        return listen(preview, _USUAL_PORTS[zlib.crc32(opened) % len(_USUAL_PORTS)], admission)
    except UsageError:
        return listen(preview, 0, admission)


def listen(preview: Preview, port: int, admission: Admission) -> BaseWSGIServer:
    logging.getLogger("werkzeug").setLevel(logging.ERROR)
    try:
        # Bound here because werkzeug would exit the process if the port is taken.
        with socket.create_server(("127.0.0.1", port)) as bound:
            port = bound.getsockname()[1]
            return make_server(
                "127.0.0.1", port, create_app(preview, admission), threaded=True, fd=bound.fileno()
            )
    except (OSError, OverflowError) as error:
        raise UsageError(f"cannot listen on port {port}: {error}; try another --port") from None
