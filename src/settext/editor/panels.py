"""The page's panels for the text in its editor: boxes, findings, links and remarks on State.

A `Document` works everything out for an entry, and this draws it and spells it as JSON. The panels
of a catalog's unit are in `translating.py`.
"""

import hashlib
import os
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import Any

from PIL.Image import Image

from settext.check.findings import Finding
from settext.check.quotes import piece_at
from settext.core.errors import SetTextError, UsageError, excerpt
from settext.core.files import real_path
from settext.core.languages import language_tag
from settext.core.source import LINE_END
from settext.draw.pictures import ImagePainter, data_url, draw_view, still_views
from settext.editor import Asked, Json
from settext.editor.workspace import Drafted, OpenFile, Workspace
from settext.exploration.explorer import explore
from settext.exploration.map import map_links, story_map
from settext.markup.setup import Setup
from settext.project.document.interface import (
    Document,
    DocumentScope,
    EntryLink,
    Playable,
)
from settext.project.picking import state_for, why_idle, why_refused
from settext.runtime.options import RULE_SETS, DialogueOptions
from settext.script.script import Script
from settext.script.settings import Settings
from settext.script.texts import file_key

_FINDINGS_SHOWN = 100
_URLS_KEPT = 256
_SOURCES_SHOWN = 20
_BOXES_SHOWN = 40
_STATES_FOR_MAP = 20_000  # No other request is answered meanwhile.
CLEAR = "#0000"
_urls: dict[object, str] = {}


def empty_pane(title: str, message: str | None = None) -> Json:
    return {"title": title, "markup": None, "boxes": [], "message": message}


def title_of(setup: Setup) -> str:
    return f"{setup.rules.name} rules, {setup.area.language}"


def add_boxes(pane: Json, boxes: Iterable[Json], most: int) -> None:
    """A fault while they are drawn is the pane's message, and leaves those before it."""
    try:
        for box in boxes:
            if len(pane["boxes"]) == most:
                pane["message"] = f"Only the first {most} boxes are shown."
                break
            pane["boxes"].append(box)
    except SetTextError as error:
        pane["message"] = pane["message"] or error_message(error)


def box_json(image: Image, text: str, field: str = "") -> Json:
    # A key changes few of a line's boxes, and encoding one takes ten times as long as hashing it.
    if (key := (image.size, hashlib.sha256(image.tobytes()).digest())) not in _urls:
        if len(_urls) == _URLS_KEPT:
            _urls.clear()
        _urls[key] = data_url(image)
    return {"image": _urls[key], "size": image.size, "text": text, "field": field or None}


def _boxes_of(playable: Playable, painter: ImagePainter) -> Iterator[Json]:
    for view in still_views(painter.fitted(playable.start())):
        yield box_json(draw_view(view, painter, CLEAR), view.box.text, playable.name)


def gist(document: Document, text: str) -> Json:
    """Return the start of a text's words, or of its markup if it has none."""
    if (words := document.words(text)).has_letters:
        return {"text": words.start, "is_markup": False}
    return {"text": document.summary(text), "is_markup": True}


def finding_json(finding: Finding, text: str, offset: int) -> Json:
    return finding.as_json() | {"offset": offset, "end": piece_at(text, offset, finding.length)[1]}


def error_message(error: SetTextError) -> str:
    """Return a fault with its place as the page names places: by file and id."""
    if error.place is None:
        return error.cause
    path, line, _, line_id = error.place
    parts = [] if path.startswith("<") else [os.path.basename(path)]
    if isinstance(line_id, int) and line and line_id < 0:
        line_id = line - 1  # A common line, which its own file counts from 0.
    if line_id is not None:
        parts.append(f"id {line_id}")
    elif line and parts:
        parts.append(f"line {line} of the file")
    return f"{', '.join(parts)}: {error.cause}" if parts else error.cause


class Panels(ABC):
    """`request` has the page's inputs: `state`, and what each menu is set to."""

    def __init__(self, workspace: Workspace, id: str, request: Asked, settings: Settings) -> None:
        self.workspace, self.id, self.request, self.settings = workspace, id, request, settings
        self._errors: dict[str, str] = {}
        self._state_notes: list[Json] = []

    @property
    def painter(self) -> ImagePainter:
        return self.workspace.painter(self.settings.theme)

    def describe(self) -> Json:
        """Return every panel. A fault leaves out those that depend on it, and is in `errors`."""
        painter = self.painter
        self._attempt(lambda: self.state)
        return {
            "panes": self._attempt(lambda: self._panes(painter), []),
            "plays": self._attempt(lambda: [each.name for each in self.playables()], []),
            "guard": self._attempt(self._guard, ""),
            "findings": self._attempt(lambda: list(islice(self._findings(), _FINDINGS_SHOWN))),
            "state_notes": self._state_notes,
            "errors": self._errors,
        }

    def _attempt(self, work: Callable[[], Any], otherwise: object = None) -> Any:
        try:
            return work()
        except SetTextError as error:
            self._errors.setdefault("file" if error.place else "language", error_message(error))
            return otherwise

    @cached_property
    def state(self) -> list[str]:
        """The rows of State that can apply. Reading them makes the notes on all."""
        sound, self._state_notes = [], []
        for line, row in enumerate(self.request.get("state", "").split("\n")):
            if not row.strip():
                continue
            try:
                severity, message = "note", self._judge(row)
                sound.append(row)
            except UsageError as error:
                self._errors.setdefault("state", error.cause)
                quoted = f"'{excerpt(row)}'"  # The page shows the row itself.
                message = error.cause.removeprefix(f"in {quoted}, ").removeprefix(f"{quoted} ")
                severity = "error"
            if message:
                self._state_notes.append({"line": line, "severity": severity, "message": message})
        return sound

    def story_map(self) -> Json:
        raise UsageError("a catalog has no map; open its source")

    @abstractmethod
    def _judge(self, assignment: str) -> str | None:
        """Raise a `UsageError` if a row of State cannot apply. Else return any remark on it."""

    @abstractmethod
    def playables(self) -> list[Playable]: ...

    @abstractmethod
    def _panes(self, painter: ImagePainter) -> list[Json]: ...

    @abstractmethod
    def _guard(self) -> str:
        """Name the rules by which the findings go."""

    @abstractmethod
    def _findings(self) -> Iterable[Json]: ...


class EntryPanels(Panels):
    """A line, row or node."""

    def __init__(self, drafted: Drafted, file: OpenFile, id: str, request: Asked) -> None:
        self._drafted, workspace = drafted, drafted.workspace
        self._language, self._name = file
        document = drafted.document(file.name, file.language)
        super().__init__(workspace, id, request, document.settings)
        options = _options_in(workspace, file.language)
        if (layout := request.get("layout")) in workspace.layouts:
            options["language"] = options["slot"] = layout
        if request.get("rules") and document.can_compare:
            options["rules"] = request["rules"]
        scope = DocumentScope(options, self._documents, self._document_at, self._source_of)
        self._document = document.within(scope)
        self._compared = request.get("compare") if document.can_compare else None
        self._shown = [self._document]
        if self._compared == "rules":
            scopes = (scope._replace(options={**options, "rules": it}) for it in RULE_SETS)
            self._shown = [*map(document.within, scopes)][::-1]

    def _documents(self) -> Iterator[Document]:
        return (document for _, document in self._drafted.documents(self._language))

    def _document_at(self, path: str) -> Document | None:
        name = self.workspace.name_of(path, self._language)
        return self._drafted.document(name, self._language) if name else None

    def describe(self) -> Json:
        document, id = self._document, self.id
        text = document.texts[id]
        line_break = None if document.multiline else LINE_END.search(text)

        def links(find: Callable[[str], Iterable[EntryLink]], most: int | None = None) -> Any:
            return self._attempt(lambda: [*map(self._link, islice(find(id), most))], [])

        return super().describe() | {
            "fields": [
                {"name": name, "text": text[start:end], "range": [start, end]}
                for name, start, end in document.fields(id)
            ],
            "fixed": self._attempt(lambda: document.fixed(id)),
            "links": links(document.links_from),
            "sources": links(document.links_to, _SOURCES_SHOWN),
            "language": self._attempt(lambda: document.setup.area.language),
            "error_offset": line_break and line_break.start(),
        }

    def _name_of(self, path: str) -> str | None:
        is_own = path == self._document.path
        return self._name if is_own else self.workspace.name_of(path, self._language)

    def _link(self, link: EntryLink) -> Json:
        label, document, id, inner = link
        shown = {"label": label, "file": self._name_of(document.path), "id": id}
        if not inner:
            return shown | gist(document, document.texts[id])
        title, start, text = inner
        unsaved = {"name": f"{title} (unsaved)", "hit": {"range": [start, start]}}
        return shown | gist(document, text) | unsaved

    def story_map(self) -> Json:
        script, options, nodes = self._document.script, self._document.scope.options, {}
        links = map_links(script, **options)
        found = explore(script, states=_STATES_FOR_MAP, **options)
        svg, lines = story_map(links, found)
        for node, line in lines.items():
            name = self._name_of(line.path)
            document = name and self._drafted.document(name, self._language)
            if document and (entry := document.entry_at(line.place())):
                nodes[node] = {"file": name, "id": entry[0]}
        remark = None if found.complete else "The search was not complete."
        return {"svg": svg, "nodes": nodes, "remark": remark}

    def playables(self) -> list[Playable]:
        return self._document.playables(self.id, self.state)

    def _judge(self, assignment: str) -> str | None:
        state_for(self._document.script, [assignment])
        causes = [why_refused(assignment, each.setup) for each in self._shown]
        if all(causes):
            raise UsageError(f"'{excerpt(assignment)}' cannot apply: {causes[0]}")
        others = (it.script for it in self._documents() if it.syntax == self._document.syntax)
        return next(filter(None, causes), None) or why_idle(
            assignment, self._shown[0].setup, others
        )

    def _guard(self) -> str:
        return self._document.checked_under

    def _findings(self) -> Iterator[Json]:
        text, fields = self._document.texts[self.id], self._document.fields(self.id)
        for finding, offset, via in self._document.findings(self.id):
            field_end = next((end for _, start, end in fields if start <= offset < end), None)
            yield finding_json(finding, text[:field_end], offset) | {"via": via and self._link(via)}

    def _panes(self, painter: ImagePainter) -> list[Json]:
        document = self._document
        if self._compared != "source" or not self.workspace.originals:
            return [self._pane("", each, self.id, painter) for each in self._shown]
        try:
            if self._is_source(document.script):
                message = f"{document.script.name} is the source itself, and no translation."
                own = self._pane("Source", document, self.id, painter)
                return [own, empty_pane("Translation", message)]
            source = self._source_pane(painter)
        except SetTextError as error:
            source = empty_pane("Source", error_message(error))
        translation = self._pane("Translation", document, self.id, painter)
        if translation["title"].partition(":")[2] == source["title"].partition(":")[2] != "":
            translation["title"] += " (as the source; name its own with --language)"
        return [source, translation]

    def _source_pane(self, painter: ImagePainter) -> Json:
        if not self._source_of(self._document.script):
            return empty_pane("Source", f"The source has no {self._document.script.name}.")
        if not (found := self._document.counterpart(self.id)):
            return empty_pane("Source", "The source has no line that this one translates.")
        original, id, is_guess = found
        label = "Source" if id == self.id else f"Source, id {id}"
        label = f"{label} (a guess)" if is_guess else label
        return self._pane(label, original, id, painter) | {"markup": original.texts[id]}

    def _pane(self, label: str, document: Document, id: str, painter: ImagePainter) -> Json:
        """Draw an entry's boxes. A fault, even in starting its dialogue, is the pane's message."""
        shown = empty_pane(label)
        try:
            playables = document.playables(id, self.state)
            shown["title"] = ": ".join(filter(None, (label, title_of(document.setup))))
            for playable in playables:  # A fault in one field leaves the others to be drawn.
                add_boxes(shown, _boxes_of(playable, painter), _BOXES_SHOWN)
            shown["message"] = shown["message"] or document.remark_on_play(id, self.state)
        except SetTextError as error:
            shown["message"] = error_message(error)
        return shown

    def _paired(self, script: Script) -> Script | None:
        originals = self.workspace.originals
        return originals.original_of(Path(script.path)) if originals else None

    def _is_source(self, script: Script) -> bool:
        original = self._paired(script)
        return bool(original and real_path(original.path) == real_path(script.path))

    def _source_of(self, script: Script) -> Script | None:
        """A file is no translation of itself."""
        if not (original := self._paired(script)) or self._is_source(script):
            return None
        # A source that is one map says nothing of the common lines that were opened with it.
        is_extra = script.is_table and real_path(script.path).name != self.workspace.title
        if is_extra and file_key(original.path) != file_key(script.path):
            return None
        if names := self.workspace.open_files.get(str(real_path(original.path))):
            language, name = names[0]
            return self._drafted.document(name, language).script  # With its unsaved edits.
        return original


def _options_in(workspace: Workspace, language: str) -> DialogueOptions:
    """A folder's name is its slot. Its language is for the options and its settings to say."""
    options: DialogueOptions = {**workspace.request.options}
    if language in workspace.paths and language not in ("", workspace.default_language):
        options["language"] = options["slot"] = None  # They were given for the first folder.
    elif language and language_tag(options.get("language") or "") in workspace.paths:
        options["language"] = None  # It only picked the folder to open on.
    return options
