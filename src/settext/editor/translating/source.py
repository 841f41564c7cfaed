"""What the page needs of a catalogue's source, whether that is SetText or a Yarn story."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple, cast

from settext.check.findings import Finding
from settext.draw.view import View
from settext.runtime.dialogue import Dialogue
from settext.runtime.options import Options
from settext.runtime.setup import Setup
from settext.translation.catalog import Catalog, Entry
from settext.translation.pairing import PairedCatalog, Partner, Texts

Fit = Callable[[Setup], Setup]
"""Gives a setup the theme's spacing, and the room for its portraits."""


class Opening(NamedTuple):
    """A catalogue and its source, as the command line names them."""

    catalog: Path
    source: Path
    options: Options
    encoding: str | None = None
    base: str | None = None


class Item(NamedTuple):
    """A unit, or a speaker's name."""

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


class Told(NamedTuple):
    room: str
    placeholders: list[Placeholder]
    comment: str = ""


class Tried(NamedTuple):
    views: Callable[[Fit], list[View]]
    """Apart from the findings, which may be why there is no box."""
    findings: list[Finding]
    """At the columns of the translation."""


class UnitSource(ABC):
    items: list[Item]
    """In reading order."""
    original: Setup
    shown: Setup
    """How the source and the translation are shown."""
    needs_build: bool

    @abstractmethod
    def paired(self, catalog: Catalog) -> PairedCatalog: ...

    @abstractmethod
    def is_faulty(self, item: Item, entry: Entry, catalog: PairedCatalog) -> bool:
        """Say whether a translation would be refused."""

    def overflowing(self, ids: Sequence[str], catalog: PairedCatalog) -> set[str]:
        """Return those of these items that the build's breaks do not keep in their boxes."""
        return set()

    def sharing_boxes(self, ids: Sequence[str]) -> list[str]:
        """Return the items that these can push out of a box."""
        return []

    def may_show_anywhere(self, item_id: str) -> bool:
        """Say whether commands may put an item's words into boxes that do not lead to it."""
        return False

    @abstractmethod
    def _partners(self, catalog: Catalog, units: Texts) -> dict[str, Partner]: ...

    def followed(self, old: Sequence[Entry], new: Sequence[Entry]) -> dict[str, tuple[str, bool]]:
        """Return the new id for each old one as `extract` would, and whether that is certain."""
        found = self._partners(Catalog(old), [each[:2] for each in new])
        return {old[each.entry].id: (id, each.is_certain) for id, each in found.items()}

    @abstractmethod
    def told(self, item: Item) -> Told: ...

    @abstractmethod
    def source_views(self, item: Item, state: Sequence[str], fit: Fit) -> list[View]:
        """`state` has assignments, as `--set` takes them."""

    @abstractmethod
    def tried(self, item: Item, catalog: PairedCatalog, state: Sequence[str]) -> Tried: ...

    @abstractmethod
    def dialogue(self, item: Item, catalog: PairedCatalog, state: Sequence[str]) -> Dialogue:
        """Return the item's line in translation, ready to play."""

    @abstractmethod
    def require_state(self, state: Sequence[str]) -> None:
        """Raise a `UsageError` for assignments that cannot apply."""


def given_options(setup: Setup) -> Options:
    """Return the options that make a dialogue with a setup's script, as that shows it."""
    return cast(Options, {**setup.given, "script": setup.script})
