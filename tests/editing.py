"""Drives the preview's server as its page does, without a browser."""

from settext.editor.api import Preview
from settext.editor.workspace import Workspace


def start(path, drafts=None, against=None, encoding=None, base=None, read_only=False, **options):
    against, base, names = against and str(against), base and str(base), set()
    return Preview(
        lambda: Workspace(path, against, encoding, options, names, base), drafts, read_only
    )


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
