"""What the page shows of the text in its editor, whichever kind of text that is."""

import os
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping
from functools import cached_property
from itertools import islice
from typing import TYPE_CHECKING, Any, NamedTuple

from settext.check.findings import Finding
from settext.core.errors import SetTextError, UsageError, excerpt
from settext.core.languages import language_tag
from settext.core.source import Key, as_key
from settext.draw.pictures import ImagePainter, data_url, draw_view
from settext.draw.view import still_views
from settext.editor.words import gist
from settext.runtime.dialogue import Dialogue
from settext.runtime.options import Options
from settext.runtime.setup import Setup
from settext.script.script import Script

if TYPE_CHECKING:
    from settext.editor.workspace import Workspace


FINDINGS_SHOWN = 100
_BOXES_SHOWN = 40
_CLEAR = "#0000"

Json = dict[str, Any]


class Playable(NamedTuple):
    name: str
    """That of a table row's field. A line or node has none."""
    start: Callable[[], Dialogue]
    """Makes a fresh dialogue at each call."""


def empty_pane(title: str, message: str | None = None) -> Json:
    return {"title": title, "markup": None, "boxes": [], "message": message}


def pane(
    label: str, start: Callable[[], tuple[Setup, Iterable[Playable]]], painter: ImagePainter
) -> Json:
    """Draw the boxes of some dialogues. A fault, even in starting them, is the pane's message."""
    shown = empty_pane(label)
    try:
        setup, playables = start()
        shown["title"] = f"{label}: " * bool(label) + title_of(setup)
        for playable in playables:
            _add_boxes(shown, playable, painter)
    except SetTextError as error:
        shown["message"] = told(error)
    return shown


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


class Entries(NamedTuple):
    sound: list[str]
    notes: list[Json]
    faults: list[str]


def read_entries(text: str, judge: Callable[[str], str | None]) -> Entries:
    """`judge` raises a `UsageError` for an entry that cannot apply, and may return a remark."""
    entries = Entries([], [], [])
    for line, entry in enumerate(text.split("\n")):
        try:
            if not entry.strip():
                continue
            if remark := judge(entry):
                entries.notes.append({"line": line, "severity": "note", "message": remark})
            entries.sound.append(entry)
        except UsageError as error:
            entries.faults.append(error.cause)
            quoted = f"'{excerpt(entry)}'"  # The page shows the entry itself.
            cause = error.cause.removeprefix(f"in {quoted}, ").removeprefix(f"{quoted} ")
            entries.notes.append({"line": line, "severity": "error", "message": cause})
    return entries


_SOURCES_SHOWN = 20


class Edited(ABC):
    """`request` has the page's inputs: `file`, `line`, `state`, and what each menu is set to."""

    def __init__(self, workspace: "Workspace", request: Mapping[str, str], script: Script) -> None:
        self.workspace, self.request, self.script = workspace, request, script
        self.language = request.get("language", "")
        self.line_id = as_key(request.get("line", ""))
        self.text = script.source(self.line_id).text
        self.options = _options_in(workspace, self.language)
        if (layout := request.get("layout")) in workspace.layouts:
            self.options["language"] = self.options["slot"] = layout

    def describe(self, painter: ImagePainter) -> Json:
        """Return every panel. A fault leaves out those that depend on it, and is in `errors`."""
        errors: dict[str, str] = {}

        def attempt(work: Callable[[], Any], otherwise: object = None) -> Any:
            try:
                return work()
            except SetTextError as error:
                errors.setdefault("file" if error.place else "language", told(error))
                return otherwise

        entries = attempt(lambda: self.entries, Entries([], [], []))
        if entries.faults:
            errors["state"] = entries.faults[0]
        return {
            "panes": attempt(lambda: self._panes(painter), []),
            "fields": self._fields(),
            "plays": attempt(lambda: [each.name for each in self.playables()], []),
            "guard": attempt(self._guard, ""),
            "findings": attempt(lambda: list(islice(self.findings(), FINDINGS_SHOWN))),
            "fixed": attempt(self._fixed),
            "links": attempt(lambda: list(self._links()), []),
            "sources": attempt(lambda: list(islice(self._sources(), _SOURCES_SHOWN)), []),
            "state_notes": entries.notes,
            "error_offset": self._error_offset(),
            "errors": errors,
        }

    @abstractmethod
    def playables(self) -> list[Playable]:
        """Return the text, or each field of a row that shows, with the sound entries of State."""

    @cached_property
    def entries(self) -> Entries:
        return read_entries(self.request.get("state", ""), self._judge_entry)

    def _link(self, label: str, path: str, line_id: Key) -> Json | None:
        """Return a way to another text, if its file is open."""
        if path == self.script.path:
            name, script = self.request.get("file", ""), self.script
        elif found := self.workspace.name_of(path, self.language):
            name, script = found, self.workspace.script(found, self.language)
        else:
            return None
        if line_id not in script:
            return None
        return {"label": label, "file": name, "id": str(line_id), **gist(script, line_id)}

    @abstractmethod
    def _panes(self, painter: ImagePainter) -> list[Json]: ...

    @abstractmethod
    def _guard(self) -> str:
        """Name the rules by which the findings go."""

    @abstractmethod
    def findings(self) -> Iterable[Json]: ...

    def _judge_entry(self, entry: str) -> str | None:
        """Raise a `UsageError` if an entry of State cannot apply. Else return any remark on it."""
        return None

    def _error_offset(self) -> int | None:
        """Return where the text has what keeps it from being saved."""
        return None

    def _fields(self) -> list[Json]:
        return []

    def _fixed(self) -> str | None:
        return None

    def _links(self) -> Iterable[Json]:
        return ()

    def _sources(self) -> Iterable[Json]:
        """Yield the texts that lead to this one."""
        return ()


def _options_in(workspace: "Workspace", language: str) -> Options:
    """A folder's name is its slot. Its language is for the options and its settings to say."""
    options: Options = {**workspace.options}
    if language in workspace.by_language and language not in ("", workspace.default_language):
        options["language"] = options["slot"] = None  # They were given for the first folder.
    elif language and language_tag(options.get("language") or "") in workspace.by_language:
        options["language"] = None  # It only picked the folder to open on.
    return options
