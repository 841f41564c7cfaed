"""Drives the preview of a catalogue as the translator's page does, without a browser."""

from pathlib import Path

from settext.editor.translating.api import Opener, Translating
from settext.editor.translating.source import Opening

COMMANDS = {name: f"the {name} command" for name in ("extract", "check", "build", "play")}


def write(files):
    for name, lines in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text("\n".join(lines), "utf-8")


class Translator:
    def __init__(self, catalog, source, drafts=None, read_only=False, **options):
        opener = Opener(Opening(Path(catalog).absolute(), Path(source).absolute(), options))
        self.preview = Translating(opener, COMMANDS, drafts, read_only)
        self.anchor, self.notice = "", None

    def view(self, id=None, **inputs):
        view = self.preview.view({**({"id": id} if id else {"anchor": self.anchor}), **inputs})
        self.anchor = view["selection"]["anchor"] if view["selection"] else self.anchor
        return view

    def type(self, id, text):
        was = self.view(id)["selection"]["text"]
        self.anchor = self.preview.edit({"anchor": self.anchor, "was": was, "text": text})["anchor"]
        return self.view()

    def save(self, **asked):
        answer = self.preview.save({"anchor": self.anchor, **asked})
        self.notice = answer.get("notice")
        return [each["reason"] for each in answer["refused"]]

    def translate(self, id, text, **asked):
        self.type(id, text)
        assert self.save(**asked) == []

    def enter(self, **asked):
        """Save, go on, and return the id arrived at."""
        self.save(onwards="made up", **asked)
        self.anchor = "made up"
        return self.view()["selection"]["id"]

    def drafts(self):
        return [(it["id"], it["text"], it["status"]) for it in self.preview.view({})["drafts"]]

    def counts(self):
        return {name: n for name, n in self.view()["catalog"]["counts"].items() if n}

    def dialogue(self):
        return self.preview._edited({"anchor": self.anchor}).playables()[0].start()


def boxes(view):
    """Return the source's boxes and the translation's."""
    return [[box["text"] for box in pane["boxes"]] for pane in view["shown"]["panes"]]
