"""What the page shows of the text in its editor, whichever kind of text that is."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping
from functools import cached_property
from itertools import islice
from typing import TYPE_CHECKING, Any

from settext.draw.pictures import ImagePainter
from settext.engine.setup import Options
from settext.languages import language_tag
from settext.markup.errors import SetTextError
from settext.markup.source import Key, as_key
from settext.preview.panes import FINDINGS_SHOWN, Json, Playable, told
from settext.preview.state_entries import Entries, read_entries
from settext.preview.words import gist
from settext.script.script import Script

if TYPE_CHECKING:
    from settext.preview.workspace import Workspace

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
