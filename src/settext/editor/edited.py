"""What the page shows of the text in its editor, whichever kind of text that is."""

import os
import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from functools import cached_property, partial
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

from settext.check.findings import Finding
from settext.core.errors import SetTextError, UsageError, excerpt
from settext.core.files import real_path
from settext.core.languages import language_tag
from settext.draw.pictures import ImagePainter, data_url, draw_view
from settext.draw.view import still_views
from settext.editor.editable import Json, gist
from settext.editor.workspace import Workspace
from settext.project.document import Document, Playable, Scope
from settext.project.document.interface import EntryLink
from settext.runtime.options import Options
from settext.runtime.rules import RULE_SETS
from settext.runtime.setup import Setup
from settext.script.script import Script
from settext.script.settings import Settings
from settext.script.texts import file_key

FINDINGS_SHOWN = 100
_BOXES_SHOWN = 40
_CLEAR = "#0000"


def empty_pane(title: str, message: str | None = None) -> Json:
    return {"title": title, "markup": None, "boxes": [], "message": message}


def title_of(setup: Setup) -> str:
    return f"{setup.rules.name} rules, {setup.area.language}"


def _add_boxes(shown: Json, playable: Playable, painter: ImagePainter) -> None:
    """A fault in one field of a row leaves the others to be drawn."""
    boxes = shown["boxes"]
    try:
        for view in islice(still_views(painter.fitted(playable.start())), _BOXES_SHOWN + 1):
            if len(boxes) == _BOXES_SHOWN:
                shown["message"] = f"Only the first {_BOXES_SHOWN} boxes are shown."
                break
            image = draw_view(view, painter, _CLEAR)
            picture = {"image": data_url(image), "width": image.width}
            boxes.append({**picture, "text": view.box.text, "field": playable.name or None})
    except SetTextError as error:
        shown["message"] = shown["message"] or told(error)


def told(error: SetTextError) -> str:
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


def finding_json(finding: Finding, offset: int, via: Json | None = None) -> Json:
    """`via` is the line that leads into this one, if the finding needs it."""
    return {**finding.as_json(), "offset": offset, "via": via}


class Assignments(NamedTuple):
    sound: list[str]
    notes: list[Json]
    faults: list[str]


def read_assignments(text: str, judge: Callable[[str], str | None]) -> Assignments:
    """`judge` raises a `UsageError` for a row that cannot apply, and may return a remark."""
    read = Assignments([], [], [])
    for line, row in enumerate(text.split("\n")):
        try:
            if not row.strip():
                continue
            if remark := judge(row):
                read.notes.append({"line": line, "severity": "note", "message": remark})
            read.sound.append(row)
        except UsageError as error:
            read.faults.append(error.cause)
            quoted = f"'{excerpt(row)}'"  # The page shows the row itself.
            cause = error.cause.removeprefix(f"in {quoted}, ").removeprefix(f"{quoted} ")
            read.notes.append({"line": line, "severity": "error", "message": cause})
    return read


_SOURCES_SHOWN = 20
_LINE_BREAK = re.compile("[\r\n]")


class Edited(ABC):
    """`request` has the page's inputs: `file`, `line`, `state`, and what each menu is set to."""

    def __init__(self, request: Mapping[str, str], settings: Settings) -> None:
        self.request, self.settings, self.id = request, settings, request["line"]
        self._errors: dict[str, str] = {}

    def describe(self, painter: ImagePainter) -> Json:
        """Return every panel. A fault leaves out those that depend on it, and is in `errors`."""
        state = self._attempt(lambda: self.state, Assignments([], [], []))
        if state.faults:
            self._errors["state"] = state.faults[0]
        return {
            "panes": self._attempt(lambda: self._panes(painter), []),
            "plays": self._attempt(lambda: [each.name for each in self.playables()], []),
            "guard": self._attempt(self._guard, ""),
            "findings": self._attempt(lambda: list(islice(self._findings(), FINDINGS_SHOWN))),
            "state_notes": state.notes,
            "errors": self._errors,
            "fields": [],
            "fixed": None,
            "links": [],
            "sources": [],
            "error_offset": None,
        }

    def _attempt(self, work: Callable[[], Any], otherwise: object = None) -> Any:
        try:
            return work()
        except SetTextError as error:
            self._errors.setdefault("file" if error.place else "language", told(error))
            return otherwise

    @cached_property
    def state(self) -> Assignments:
        return read_assignments(self.request.get("state", ""), self._judge)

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


class EditedEntry(Edited):
    """A line, row or node."""

    def __init__(self, workspace: Workspace, request: Mapping[str, str]) -> None:
        self._workspace, self._language = workspace, request["language"]
        document = workspace.document(request["file"], self._language)
        super().__init__(request, document.settings)
        options = _options_in(workspace, self._language)
        if (layout := request.get("layout")) in workspace.layouts:
            options["language"] = options["slot"] = layout
        if request.get("rules") and document.can_compare:
            options["rules"] = request["rules"]
        scope = Scope(options, self._documents, self._document_at, partial(_source_of, workspace))
        self._document = document.within(scope)
        self._compared = request.get("compare") if document.can_compare else None
        self._shown = [self._document]
        if self._compared == "rules":
            scopes = (scope._replace(options={**options, "rules": it}) for it in RULE_SETS)
            self._shown = [*map(document.within, scopes)][::-1]

    def _documents(self) -> Iterator[Document]:
        for opener in self._workspace.files(self._language).values():
            with suppress(SetTextError):  # Its message shows when it is picked.
                yield opener()

    def _document_at(self, path: str) -> Document | None:
        name = self._workspace.name_of(path, self._language)
        return self._workspace.document(name, self._language) if name else None

    def describe(self, painter: ImagePainter) -> Json:
        document, id = self._document, self.id
        text = document.texts[id]
        line_break = None if document.multiline else _LINE_BREAK.search(text)

        def links(find: Callable[[str], Iterable[EntryLink]], most: int | None = None) -> Any:
            return self._attempt(lambda: [*map(self._link, islice(find(id), most))], [])

        return super().describe(painter) | {
            "fields": [
                {"name": name, "text": text[start:end], "range": [start, end]}
                for name, start, end in document.fields(id)
            ],
            "fixed": self._attempt(lambda: document.fixed(id)),
            "links": links(document.links_from),
            "sources": links(document.links_to, _SOURCES_SHOWN),
            "error_offset": line_break and line_break.start(),
        }

    def _link(self, link: EntryLink) -> Json:
        label, document, id, inner = link
        is_own = document.path == self._document.path
        name = (
            self.request["file"]
            if is_own
            else self._workspace.name_of(document.path, self._language)
        )
        shown = {"label": label, "file": name, "id": id}
        if not inner:
            return shown | gist(document, document.texts[id])
        title, start, text = inner
        unsaved = {"name": f"{title} (unsaved)", "hit": {"range": [start, start]}}
        return shown | gist(document, text) | unsaved

    def playables(self) -> list[Playable]:
        return self._document.playables(self.id, self.state.sound)

    def _judge(self, assignment: str) -> str | None:
        self._document.require_state([assignment])
        causes = [each.why_inapplicable(assignment) for each in self._shown]
        if all(causes):
            raise UsageError(f"'{excerpt(assignment)}' cannot apply: {causes[0]}")
        return next(filter(None, causes), None) or self._shown[0].why_unread(assignment)

    def _guard(self) -> str:
        return self._document.checked_under

    def _findings(self) -> Iterator[Json]:
        for finding, offset, via in self._document.findings(self.id):
            yield finding_json(finding, offset, via and self._link(via))

    def _panes(self, painter: ImagePainter) -> list[Json]:
        document = self._document
        if self._compared != "source" or not self._workspace.originals:
            return [self._pane("", each, self.id, painter) for each in self._shown]
        try:
            if _is_source(self._workspace, document.script):
                message = f"{document.script.name} is the source itself, and no translation."
                own = self._pane("Source", document, self.id, painter)
                return [own, empty_pane("Translation", message)]
            source = self._source_pane(painter)
        except SetTextError as error:
            source = empty_pane("Source", told(error))
        translation = self._pane("Translation", document, self.id, painter)
        if translation["title"].partition(":")[2] == source["title"].partition(":")[2] != "":
            translation["title"] += " (as the source; name its own with --language)"
        return [source, translation]

    def _source_pane(self, painter: ImagePainter) -> Json:
        if not _source_of(self._workspace, self._document.script):
            return empty_pane("Source", f"The source has no {self._document.script.name}.")
        if not (found := self._document.counterpart(self.id)):
            return empty_pane("Source", "The source has no line that this one translates.")
        original, id, is_guess = found
        label = ("Source" if id == self.id else f"Source, id {id}") + " (a guess)" * is_guess
        return self._pane(label, original, id, painter) | {"markup": original.texts[id]}

    def _pane(self, label: str, document: Document, id: str, painter: ImagePainter) -> Json:
        """Draw an entry's boxes. A fault, even in starting its dialogue, is the pane's message."""
        shown = empty_pane(label)
        try:
            playables = document.playables(id, self.state.sound)
            shown["title"] = f"{label}: " * bool(label) + title_of(document.setup)
            for playable in playables:
                _add_boxes(shown, playable, painter)
            shown["message"] = shown["message"] or document.remark_on_play(id, self.state.sound)
        except SetTextError as error:
            shown["message"] = told(error)
        return shown


def _is_source(workspace: Workspace, script: Script) -> bool:
    original = _paired(workspace, script)
    return bool(original and real_path(Path(original.path)) == real_path(Path(script.path)))


def _source_of(workspace: Workspace, script: Script) -> Script | None:
    """A file is no translation of itself."""
    if not (original := _paired(workspace, script)) or _is_source(workspace, script):
        return None
    # A source that is one map says nothing of the common lines that were opened with it.
    is_extra = script.is_table and real_path(Path(script.path)).name != workspace.title
    if is_extra and file_key(original.path) != file_key(script.path):
        return None
    for language in workspace.by_language:
        if name := workspace.name_of(original.path, language):
            return workspace.document(name, language).script  # With its unsaved edits.
    return original


def _paired(workspace: Workspace, script: Script) -> Script | None:
    return workspace.originals.original_of(Path(script.path)) if workspace.originals else None


def _options_in(workspace: Workspace, language: str) -> Options:
    """A folder's name is its slot. Its language is for the options and its settings to say."""
    options: Options = {**workspace.options}
    if language in workspace.by_language and language not in ("", workspace.default_language):
        options["language"] = options["slot"] = None  # They were given for the first folder.
    elif language and language_tag(options.get("language") or "") in workspace.by_language:
        options["language"] = None  # It only picked the folder to open on.
    return options
