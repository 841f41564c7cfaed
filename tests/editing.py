"""Drives `settext preview` over HTTP as its page does, without a browser."""

import io
import json
import os
import re
import tempfile
import warnings
from contextlib import redirect_stdout
from functools import partialmethod
from unittest.mock import patch

from werkzeug.serving import BaseWSGIServer

from settext.cli.main import main


class Client:
    """Each request of the page is a method, which takes the request's JSON and gives the answer."""

    def __init__(self, app, address):
        self.app, self.http = app, app.test_client()
        self.origin, self.key = re.search(r"(http://\S+)/\?key=(\w+)", address).groups()
        self.headers = {"Origin": self.origin, "Preview-Key": self.key}

    def post(self, name, **request):
        request.setdefault("headers", self.headers)
        return self.http.post(f"/api/{name}", base_url=self.origin, **request)

    def ask(self, name, asked):
        answer = self.post(name, json=asked)
        assert answer.status_code == 200, answer.text
        return answer.json

    revision = partialmethod(ask, "revision")
    view = partialmethod(ask, "view")
    edit = partialmethod(ask, "edit")
    save = partialmethod(ask, "save")
    discard = partialmethod(ask, "discard")
    play = partialmethod(ask, "play")
    step = partialmethod(ask, "step")
    map = partialmethod(ask, "map")


class Terminal(io.StringIO):
    def isatty(self):
        return True


def prepared(arguments, state, printed):
    """Run `settext preview` up to where it would serve, and return its server."""
    servers = []
    with (
        patch.object(BaseWSGIServer, "serve_forever", lambda it: servers.append(it)),
        patch.dict(os.environ, XDG_STATE_HOME=str(state)),
        redirect_stdout(printed),
        warnings.catch_warnings(),
    ):
        assert main(["preview", *map(str, arguments)]) == 0
    return servers[0]


def start(path, state=None, *, in_terminal=False, **options):
    """Run the command, with each option as a flag. Previews with one `state` share their drafts."""
    arguments = ["--port", 0, *[path] * (path is not None)]
    for name, value in options.items():
        flag = f"--{name.replace('_', '-')}"
        arguments += [flag] if value is True else [flag, value] if value else []
    if state is None:
        os.makedirs(os.environ["XDG_STATE_HOME"], exist_ok=True)
        state = tempfile.mkdtemp(dir=os.environ["XDG_STATE_HOME"])
    printed = Terminal() if in_terminal else io.StringIO()
    server = prepared(arguments, state, printed)
    server.server_close()
    client = Client(server.app, printed.getvalue())
    client.path = path
    return client


def use_small_pictures(folder):
    """For a test that asks for hundreds of views, which would spend its time on their pictures."""
    (folder / "settext.toml").write_text('theme = "theme.toml"')
    (folder / "theme.toml").write_text("pixel = true")


def drafts_folder(state):
    return state / "settext" / "drafts"


def played(preview, **asked):
    """Play a selection, skip the typing of its first box, and return that frame."""
    inputs = [{"kind": "press", "at": 0.3, "action": "confirm"}, {"kind": "time", "at": 0.6}]
    return preview.step({"play": preview.play(asked)["play"], "inputs": json.dumps(inputs)})


def pick(preview, file="", id="", **inputs):
    return preview.view({"file": file, "id": str(id), **inputs})["selection"]


def type_over(preview, selection, text, tab="one"):
    place = {key: selection[key] for key in ("anchor", "file", "id", "language")}
    return preview.edit({**place, "was": selection["text"], "text": text, "tab": tab})["anchor"]


def type_in(preview, file, id, text, **inputs):
    return type_over(preview, pick(preview, file, id, **inputs), text)


def drafts_of(preview):
    return [(it["file"], it["id"], it["text"], it["status"]) for it in preview.view({})["drafts"]]


def refusals(preview, **asked):
    return [(it["reason"], it["message"]) for it in preview.save(asked or {"all": "1"})["refused"]]


def boxes(view):
    return [box["text"] for box in view["shown"]["panes"][0]["boxes"]]
