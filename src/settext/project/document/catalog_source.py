"""The scripts that a catalog translates, as `extract`, `check` and the editor need them.

A catalog spans many files, and a unit's box may hold the words of several, so this is about all of
them at once. A `state` is a list of assignments, as `--set` takes them.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Iterable, Sequence
from pathlib import Path
from typing import NamedTuple, cast

from settext.check.findings import Finding
from settext.check.outcome import Outcome
from settext.draw.view import View
from settext.runtime.dialogue import Dialogue
from settext.runtime.options import Options
from settext.runtime.setup import Setup
from settext.translation.build.builder import Progress
from settext.translation.catalog import Catalog, Entry, TranslatorNotes
from settext.translation.pairing import PairedCatalog, Partner, Texts

Fit = Callable[[Setup], Setup]
"""Gives a setup the theme's spacing, and the text area that its portraits leave."""


class SourceRequest(NamedTuple):
    """A catalog's source as the command line names it. The options are the translation's."""

    path: Path
    options: Options
    encoding: str | None = None
    base: str | None = None


class CatalogUnit(NamedTuple):
    """A unit of either language, or a speaker's name."""

    id: str
    text: str
    key: str
    """What an entry has as its source: the text, or in a string table its lock."""
    file: str
    line: int
    speaker: str = ""


class Placeholder(NamedTuple):
    text: str
    meaning: str
    is_needed: bool = True


class CatalogSource(ABC):
    units: list[CatalogUnit]
    """In reading order."""
    original: Setup
    shown: Setup
    """How the source and the translation are shown."""
    syntax: str
    """`settext` or `yarn`."""
    needs_build: bool
    """Whether the translation is shipped as files of its own, and not as the catalog."""

    # Extracting

    @abstractmethod
    def notes(self, id: str) -> TranslatorNotes: ...

    def fresh_entries(self) -> list[Entry]:
        """Return the entries of a new catalog."""
        return [Entry(it.id, it.key, for_translator=self.notes(it.id)) for it in self.units]

    @abstractmethod
    def importable(self) -> list[Setup]:
        """Return the files whose translations can be imported from translated files."""

    # Pairing

    @abstractmethod
    def partners(self, catalog: Catalog, units: Texts) -> dict[str, Partner]:
        """Return the entry for each of these units that has one."""

    @abstractmethod
    def paired(self, catalog: Catalog) -> PairedCatalog: ...

    def followed(self, old: Sequence[Entry], new: Sequence[Entry]) -> dict[str, tuple[str, bool]]:
        """Return the new id for each old one as `extract` would, and whether that is certain."""
        found = self.partners(Catalog(old), [each[:2] for each in new])
        return {old[each.entry].id: (id, each.is_certain) for id, each in found.items()}

    # Checking a whole catalog

    @property
    def all_shown(self) -> list[Setup]:
        """How each file's translation is shown."""
        return [self.shown]

    def is_source_of(self, catalog: PairedCatalog) -> bool:
        return catalog.is_related

    @abstractmethod
    def check(
        self, catalog: PairedCatalog, codes: Collection[str], outcome: Outcome, progress: Progress
    ) -> Iterable[Finding]:
        """Return at least the findings with these codes. The outcome gets boxes and remarks."""

    # Looking at one unit while it is typed

    def read_ahead(self) -> None:  # noqa: B027
        """Read now the other files that the methods below need."""

    @abstractmethod
    def placeholders(self, id: str) -> list[Placeholder]: ...

    @abstractmethod
    def words(self, text: str, *, value: str = "") -> str:
        """Return a unit's text without its markup, and with `value` where the game puts one in."""

    @abstractmethod
    def is_faulty(self, id: str, entry: Entry, catalog: PairedCatalog) -> bool:
        """Say whether a translation would be refused."""

    def overflowing(self, ids: Sequence[str], catalog: PairedCatalog) -> set[str]:
        """Return those of these units that the build's breaks do not keep in their boxes."""
        return set()

    def sharing_boxes(self, ids: Sequence[str]) -> list[str]:
        """Return the units that these can push out of a box."""
        return []

    def may_show_anywhere(self, id: str) -> bool:
        """Say whether commands may put a unit's words into boxes that do not lead to it."""
        return False

    @abstractmethod
    def findings(self, id: str, catalog: PairedCatalog) -> Iterable[Finding]:
        """Return what is wrong with a unit's translation, at the columns of that."""

    @abstractmethod
    def views(
        self, id: str, catalog: PairedCatalog | None, state: Sequence[str], fit: Fit
    ) -> list[View]:
        """Return a unit's boxes in translation, even a faulty one, or with no catalog as it is."""

    @abstractmethod
    def dialogue(self, id: str, catalog: PairedCatalog, state: Sequence[str]) -> Dialogue:
        """Return the unit's line in translation, ready to play."""

    @abstractmethod
    def require_state(self, state: Sequence[str]) -> None:
        """Raise a `UsageError` for assignments that cannot apply."""


def given_options(setup: Setup) -> Options:
    """Return the options that make a dialogue with a setup's script, as that shows it."""
    return cast(Options, {**setup.given, "script": setup.script})
