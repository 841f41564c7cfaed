"""The two interfaces that each language implements.

A `Document` is one file as an editor sees it: a list of entries, each with an id and a text. An
entry is a line, a table's row or a TOML string in SetText, and a node in Yarn. A document never
changes. To see it edited, lay its `text_with` over the project, and open it from there.

A `CatalogSource` is all the files that a catalog translates, since a unit's box may hold the words
of several. In both, a `state` is a list of assignments, as `--set` takes them.
"""

import re
from bisect import bisect_left
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple, Protocol, Self, cast

from settext.check.checker import read_config
from settext.check.comparing.consistency import CODES, Consistency
from settext.check.findings import Finding
from settext.check.outcome import Outcome
from settext.core.errors import first_few
from settext.core.matching import MatchItem, Verdict, match, unknown
from settext.core.source import Place, Source, as_key
from settext.draw.context import View
from settext.draw.painter import Painter
from settext.layout.box import Box
from settext.markup.setup import Setup
from settext.markup.spec import Parameter
from settext.project.building import Progress
from settext.project.project import Project, guarding_setup
from settext.project.symbols import Symbol
from settext.project.words import Words, start_of
from settext.runtime.dialogue import Dialogue
from settext.runtime.options import DialogueOptions, make_setup
from settext.script.script import Script
from settext.script.settings import Settings
from settext.translation.catalog import NAME_PREFIX, Catalog, Entry, TranslatorNotes, is_name_id
from settext.translation.glossary import PLAIN, Glossary, word_counts
from settext.translation.pairing import PairedCatalog, Partner, Texts, file_of

Outline = Mapping[str, str | None]
"""What each text of a file is known by, in order and by id. None if that was not kept."""

Followed = dict[str, tuple[str, bool]]
"""For each old id that is not gone, the new one and whether that is certain."""

Piece = tuple[int, int, str]
"""A start, an end and a kind of markup. Of two that overlap, the later wins."""

Fit = Callable[[Setup], Setup]
"""Gives a setup the theme's spacing, and the text area that its portraits leave."""


class DocumentScope(NamedTuple):
    """The options and the other files that a document is checked and played with."""

    options: DialogueOptions
    documents: Callable[[], Iterable["Document"]] = tuple
    """Gives the files that `check` would take together, in its order. By default it is alone."""
    document_at: Callable[[str], "Document | None"] = lambda path: None
    original_of: Callable[[Script], Script | None] = lambda script: None
    """Gives the file that a script translates."""


class Playable(NamedTuple):
    name: str
    """That of a table row's field. A line or node has none."""
    start: Callable[[], Dialogue]
    """Makes a fresh dialogue at each call."""


class EntryLink(NamedTuple):
    label: str
    """What leads there, in a writer's words."""
    document: "Document"
    id: str
    inner: tuple[str, int, str] | None = None
    """The title, offset and text of a node that was typed into that entry, and has no id yet."""


class EntryFinding(NamedTuple):
    finding: Finding
    offset: int
    via: EntryLink | None = None
    """The entry in which the box at fault begins, if that is another."""


class RowField(NamedTuple):
    name: str
    start: int
    end: int


class Form(NamedTuple):
    label: str
    parameters: Sequence[Parameter] = ()
    notes: Sequence[str] = ()
    """What each parameter takes."""

    def slot(self, argument: int) -> int:
        """Return the parameter that takes an argument, or an index past the last."""
        rest = [it for it in self.parameters[-1:] if it.repeats or it.kind == "options"]
        return min(argument, len(self.parameters) - len(rest))


class Hint(NamedTuple):
    name: str
    kind: str
    help: str = ""
    forms: Sequence[Form] = ()

    def forms_for(self, arguments: Sequence[str]) -> list[Form]:
        """Return the likeliest first. The last argument is still being typed."""

        def fits(form: Form) -> bool:
            return form.slot(len(arguments) - 1) < len(form.parameters) and all(
                any(key.startswith(text.strip().lower()) for key in it.keywords)
                for it, text in zip(form.parameters, arguments, strict=False)
                if it.keywords
            )

        forms = list(filter(fits, self.forms))
        keyed = [it for it in forms if any(p.keywords for p in it.parameters[: len(arguments) - 1])]
        n = len(arguments)
        return sorted(keyed or forms, key=lambda it: sum(not p.optional for p in it.parameters[n:]))


class Hints(NamedTuple):
    typed: str = ""
    """What stands of the name before the cursor."""
    choices: Iterable[Hint] = ()
    call: Hint | None = None
    """The command or function in whose arguments the cursor is."""
    arguments: Sequence[str] = ()


class Document(Protocol):
    syntax: str
    """`settext` or `yarn`, for whoever colours the markup."""
    can_compare: bool
    """Whether it can be shown under either rule set, and beside a file that it translates."""
    has_titles: bool = False
    """Whether ids are written in the texts, so that an edit can rename an entry or make several."""
    entry_kind: str
    """The kind of symbol that an entry is."""
    path: str
    """As places spell it."""
    settings: Settings
    scope: DocumentScope

    def __hash__(self) -> int:
        return id(self)

    # Entries

    @property
    def entries(self) -> Mapping[str, Source]:
        """By id, in the file's order."""

    @property
    def multiline(self) -> bool:
        """Whether an entry may have line breaks."""
        return True

    @cached_property
    def texts(self) -> Mapping[str, str]:
        return {id: entry.text for id, entry in self.entries.items()}

    @cached_property
    def _starts(self) -> list[tuple[int, int, str]]:
        return sorted((entry.line, entry.column, id) for id, entry in self.entries.items())

    def entry_at(self, place: Place) -> tuple[str, int] | None:
        """Return the id and the offset that a place in this file has, or else the entry above."""
        here, row = place._replace(path=self.path), place.line or 0
        first, end = (bisect_left(self._starts, (each,)) for each in (row, row + 1))
        above = [(id, self.entries[id]) for *_, id in self._starts[max(first - 1, 0) : end]]
        exact = [(id, entry) for id, entry in above if entry.offset_of(here) is not None]
        for id, entry in (exact or above)[-1:]:
            # A missing line is reported on the row after the last.
            if row <= (entry.place(len(entry.text)).line or 0) + 1:
                return id, entry.offset_of(here) or 0
        return None

    def fields(self, id: str) -> list[RowField]:
        """Only a table's row has any."""
        return []

    def words(self, text: str) -> Words:
        """Return what the player reads of an entry's text."""

    def summary(self, text: str) -> str:
        """Return the start of a text's markup, to stand for one that has no words."""
        return start_of(text)

    def pieces(self, text: str) -> Iterator[Piece]:
        """Yield what each piece of an entry's text is. It need not parse."""

    # Editing

    def hints(self, before: str) -> Hints:
        """Say what can be typed after this start of an entry."""

    def within(self, scope: DocumentScope) -> Self:
        """Return this file as it is judged with other options, or among other files."""

    def text_with(self, edits: Mapping[str, str]) -> str:
        """Return the file's text with other texts for some entries, for `Project.with_unsaved`."""

    def as_typed(self, saved: Self, edits: Mapping[str, str]) -> Self:
        """Divide this file, which holds `saved.text_with(edits)`, into the entries of `saved`.

        So an entry keeps its id while its title is retyped, or while it holds a line break.
        """

    def bytes_with(self, edits: Mapping[str, str]) -> bytes:
        """Return the file with other texts for some entries. Every other byte stays as it is.

        It is read again, and it is an error if it has changed or cannot hold the texts.
        """

    def objection(self, id: str, text: str) -> str | None:
        """Say why a text would damage the file."""

    def followed(self, old: Outline) -> Followed:
        """Say which entry each text of an earlier version of this file has become."""
        names, ids = self._lasting_ids(old), list(self.texts)
        before, after = (
            [
                (unknown() if text is None else self._matcher_item(text))._replace(
                    name=id if id in names else None
                )
                for id, text in version.items()
            ]
            for version in (old, self.texts)
        )
        return {
            id: (ids[index], verdict is Verdict.SAME)
            for id, (verdict, index) in zip(old, match(before, after), strict=True)
            if index is not None
        }

    def _lasting_ids(self, old: Outline) -> set[str]:
        """Return the ids that the author gave, and that an insertion does not change."""

    def _matcher_item(self, text: str) -> MatchItem: ...

    # Checking

    @cached_property
    def guarding(self) -> Setup:
        """The setup under which `check` takes it."""
        return guarding_setup(self.script, self.scope.options)

    @property
    def checked_under(self) -> str:
        """Names the rules by which the findings go."""

    def findings(self, id: str) -> Iterator[EntryFinding]:
        """Yield what `check` finds in an entry, in reading order."""

    def all_findings(self, earlier: "Document | None" = None) -> list[Finding]:
        """Return those of the whole file. `earlier` is this one before an edit, to save work."""

    def fixed(self, id: str) -> str | None:
        """Return the entry as `fix` would write it, if that is otherwise."""
        return None

    def links_from(self, id: str) -> Iterator[EntryLink]:
        """Yield the entries that one leads to, as far as their files are in the scope."""

    def links_to(self, id: str) -> Iterator[EntryLink]: ...

    @property
    def symbols(self) -> Sequence[Symbol]:
        """Every use of a name in this file, in reading order.

        A map also has those of other files that mean its lines, as a common line's jump may.
        """

    def spelt_symbols(self, row_at: Callable[[Place], str]) -> Iterable[Symbol]:
        """Return the symbols, with a range for each name that stands outside its entry."""
        return self.symbols

    def unread(self, word: str = "") -> Iterator[Place]:
        """Yield a fault of each entry that has a word, and may use it unseen by `symbols`."""
        pattern = re.compile(rf"(?<!\w)(?:v|var)?{re.escape(word)}(?!\w)")
        for id, text in self.texts.items():
            if not word or pattern.search(text):
                yield from islice(self._syntax_faults(id), 1)

    def _syntax_faults(self, id: str) -> Iterator[Place]: ...

    def related(self, kind: str = "") -> Iterable["Document"]:
        """Return the files in which a name of a kind means what it does here, and this one."""

    def counterpart(self, id: str) -> tuple["Document", str, bool] | None:
        """Return the original's entry that this one translates, and whether that is a guess."""
        return None

    def _document_at(self, path: str) -> "Document | None":
        return self if path == self.path else self.scope.document_at(path)

    # Renaming

    renamable_kinds: Collection[str]

    def why_name_is_fixed(self, symbol: Symbol) -> str | None:
        is_fixed = isinstance(as_key(symbol.word), int) or self.script.folder
        return "only names can change, and none in a game's folder" if is_fixed else None

    def is_valid_name(self, word: str, uses: Sequence[Symbol]) -> bool: ...

    def pinned_ids(self, title: str) -> Iterator[tuple[Place, str]]:
        """Yield what to insert so that lines keep the ids that are made from a title."""
        yield from ()

    def doubtful_uses(self, title: str) -> Iterator[str]:
        """Yield a warning for each word that may mean a node, and that a rename leaves."""
        yield from ()

    # Playing

    @property
    def script(self) -> Script:
        """What is played. For a Yarn file, that is its whole story."""

    @cached_property
    def setup(self) -> Setup:
        options: DialogueOptions = {**self.scope.options, "script": self.script}
        return make_setup(**options)

    def playables(self, id: str, state: Sequence[str]) -> list[Playable]:
        """Return the entry, or each field of a row that shows."""

    def boxes_in(self, rows: range, setup: Setup) -> Iterator[list[Box]]:
        """Yield the boxes of each passage with words in some lines of the file, on any branch."""

    def remark_on_play(self, id: str, state: Sequence[str]) -> str | None:
        """Say how playing an entry here differs from coming to it in the game."""
        return None


def nul_objection(text: str) -> str | None:
    return "a NUL character would make the file unreadable; remove it" if "\0" in text else None


class SourceRequest(NamedTuple):
    """A catalog's source as the command line names it. The options are the translation's."""

    path: Path
    options: DialogueOptions
    encoding: str | None = None
    base: str | None = None

    def project(self) -> Project:
        return Project((), self.options, self.encoding, self.base)


class CatalogUnit(NamedTuple):
    """A unit of either language, or a speaker's name."""

    id: str
    text: str
    key: str
    """What an entry has as its source: the text, or in a string table its lock."""
    file: str
    line: int
    speaker: str = ""
    """Their name, if it is sure. `TranslatorNotes` says more."""


class Placeholder(NamedTuple):
    text: str
    meaning: str
    is_needed: bool = True


class CatalogSource(Protocol):
    units: list[CatalogUnit]
    """In reading order."""
    original: Setup
    shown: Setup
    """How the source and the translation are shown."""
    all_shown: list[Setup]
    """How each file's translation is shown."""
    syntax: str
    """`settext` or `yarn`."""
    needs_build: bool
    """Whether the translation is shipped as files of its own, and not as the catalog."""

    # Extracting

    def notes(self, id: str) -> TranslatorNotes: ...

    def fresh_entries(self) -> list[Entry]:
        """Return the entries of a new catalog."""
        return [Entry(it.id, it.key, for_translator=self.notes(it.id)) for it in self.units]

    def importable(self) -> list[Setup]:
        """Return the files whose translations can be imported from translated files."""

    # Pairing

    def partners(self, catalog: Catalog, units: Texts) -> dict[str, Partner]:
        """Return the entry for each of these units that has one."""

    def paired(self, catalog: Catalog) -> PairedCatalog: ...

    def is_source_of(self, catalog: PairedCatalog) -> bool:
        """A file that the ids name is their source, even if none of its words is left."""
        return catalog.is_related

    def ids_in(self, files: Collection[str]) -> set[str]:
        """Return those of a part: its files' units, and the names of who speaks there."""
        inside = [it for it in self.units if it.file in files]
        return {id for it in inside for id in (it.id, NAME_PREFIX + it.speaker)}

    def covered(self, catalog: PairedCatalog) -> set[str]:
        """Return the files that a catalog has entries for. An update adds no others to a part."""
        files = {it.id: it.file for it in self.units if not is_name_id(it.id)}
        names, entries = set(files.values()), catalog.entries
        covered = names & {it.file for it in entries if not (it.is_obsolete or is_name_id(it.id))}
        # The entries may name their files from another folder, which changes no id.
        elsewhere = (it.id for it in entries if not (it.is_obsolete or it.file in names))
        if named := {file_of(id) for id in elsewhere if not is_name_id(id)} - {""}:
            covered |= {file for id, file in files.items() if file_of(id) in named}
        for id, partner in catalog.partners.items():
            # A file was renamed, or a sheet has lost its places.
            is_lost = not (it := entries[partner.entry]).is_obsolete and it.file not in names
            if id in files and partner.is_certain and is_lost:
                covered.add(files[id])
        return covered

    def left_out(self, catalog: PairedCatalog) -> dict[str, str]:
        """By id, the file of each unit outside a part: the catalog has nothing of those files."""
        ids = self.ids_in(self.covered(catalog))
        absent = (it for it in self.units if it.id not in catalog.partners)
        return {it.id: it.file for it in absent if ids and it.id not in ids}

    def outdated(self, catalog: PairedCatalog) -> dict[int, Entry]:
        """Return the unused translations, without those of files that were not asked for."""
        return catalog.unused()

    @cached_property
    def word_counts(self) -> dict[str, int]:
        return word_counts(self.units, self.syntax, self.original.area.language)

    # Terms

    @cached_property
    def glossary(self) -> Glossary:
        units = ((unit.id, unit.text, unit.speaker) for unit in self.units)
        own = {**self.original.script.settings.terms, **self.shown.script.settings.terms}
        return Glossary(units, PLAIN[self.syntax], own, self.shown.area.language)

    def terms(self, id: str, catalog: PairedCatalog) -> dict[str, list[str]]:
        """Return the terms that a unit names, each with the translations that it has so far."""
        terms = self.glossary.terms_in(id)
        return {it.text: self.glossary.translations(it, catalog.translation_at) for it in terms}

    def inconsistencies(
        self, catalog: PairedCatalog, codes: Collection[str] | None = None, id: str | None = None
    ) -> Iterable[Finding]:
        """Return those of one unit, or of all. The codes are by default the settings'."""
        codes = read_config(self.shown.script.settings).codes if codes is None else codes
        if CODES.isdisjoint(codes):
            return ()
        ids = self.glossary.words if id is None else [id]
        return Consistency.of_catalog(self.glossary, catalog).findings(ids, codes)

    # Checking a whole catalog

    def check(
        self, catalog: PairedCatalog, codes: Collection[str], outcome: Outcome, progress: Progress
    ) -> Iterable[Finding]:
        """Return at least the findings with these codes. The outcome gets boxes and remarks."""

    # Looking at one unit while it is typed

    def read_ahead(self) -> None:
        """Read now the other files that the methods below need."""
        return

    def placeholders(self, id: str) -> list[Placeholder]: ...

    def words(self, text: str, *, value: str = "") -> str:
        """Return a unit's text without its markup, and with `value` where the game puts one in."""
        return " ".join(PLAIN[self.syntax](text).replace("◆", value).split()) or text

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

    def findings(self, id: str, catalog: PairedCatalog) -> Iterable[Finding]:
        """Return what is wrong with a unit's translation, at the columns of that."""

    def views(
        self, id: str, catalog: PairedCatalog | None, state: Sequence[str], fit: Fit
    ) -> list[View]:
        """Return a unit's boxes in translation, even a faulty one, or with no catalog as it is."""

    def dialogue(self, id: str, catalog: PairedCatalog, state: Sequence[str]) -> Dialogue:
        """Return the unit's line in translation, ready to play."""


def part_notes(left_out: Collection[str]) -> list[str]:
    names = first_few(sorted(set(left_out)))
    return [f"this is a part, which leaves out {names}"] if left_out else []


def given_options(setup: Setup) -> DialogueOptions:
    """Return the options that make a dialogue with a setup's script, as that shows it."""
    return cast(DialogueOptions, {**setup.given, "script": setup.script})


def fitted(setup: Setup, painter: Painter[Any]) -> Setup:
    """Return a setup with the text area that a painter's theme gives it."""
    script, settings = Script(), setup.script.settings
    # The blank line is SetText, in which a story's commands may have names that are taken.
    script.settings = settings._replace(options={**settings.options, "commands": {}})
    script.folder = setup.script.folder
    options = given_options(setup._replace(script=script))
    options["commands"] = {}
    blank = Dialogue("", **options)
    return setup._replace(area=painter.fitted(blank)._player.setup.area)
