"""Drives `settext preview` of a catalog as the translator's page does, without a browser."""

from pathlib import Path

from editing import played, start


def write(files):
    for name, lines in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text("\n".join(lines), "utf-8")


class Translator:
    def __init__(self, catalog, source, state=None, **options):
        self.preview = start(catalog, state, against=source, **options)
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

    def played(self):
        return played(self.preview, anchor=self.anchor)


def boxes(view):
    """Return the source's boxes and the translation's."""
    return [[box["text"] for box in pane["boxes"]] for pane in view["shown"]["panes"]]
