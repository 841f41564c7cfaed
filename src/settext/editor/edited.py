"""The page's panels for the text in its editor: boxes, findings, links and remarks on State.

That text is an entry of a `Document`, or a unit of a `CatalogSource`. They work everything out, and
this draws it and spells it as JSON.
"""

import os
import re
from abc import ABC, abstractmethod
from collections import ChainMap, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cached_property, partial
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

from PIL.Image import Image

from settext.bugfables.names import slot_number
from settext.check.checker import read_config
from settext.check.comparing import consistency
from settext.check.outcome import EACH, gathered
from settext.check.rules.translation import UNTRANSLATED, Undone
from settext.core.errors import SetTextError, UsageError, excerpt
from settext.core.files import real_path
from settext.core.languages import language_tag, standard_tag
from settext.draw.context import View
from settext.draw.pictures import ImagePainter, data_url, draw_view, still_views
from settext.editor import Asked, Json
from settext.editor.offers import to_insert
from settext.editor.units import Status, UnitRow, Units
from settext.editor.workspace import Workspace
from settext.exploration.explorer import explore
from settext.exploration.map import require_map, story_map
from settext.markup.setup import Setup
from settext.project.document.interface import (
    CatalogUnit,
    Document,
    DocumentScope,
    EntryLink,
    Playable,
    fitted,
)
from settext.project.picking import state_for
from settext.runtime.options import RULE_SETS, DialogueOptions
from settext.script.script import Script
from settext.script.settings import Settings
from settext.script.texts import file_key
from settext.translation.catalog import Entry, TranslatorNotes
from settext.translation.merging import OTHER_TRANSLATION
from settext.translation.pairing import PairedCatalog

_FINDINGS_SHOWN = 100
_SOURCES_SHOWN = 20
_BOXES_SHOWN = 40
_UNIT_BOXES_SHOWN = 12
_OFFERS_SHOWN = 3
_STATES_FOR_MAP = 20_000  # No other request is answered meanwhile.
_EDGE = 24
_LINE_BREAK = re.compile("[\r\n]")
_CLEAR = "#0000"


def _empty_pane(title: str, message: str | None = None) -> Json:
    return {"title": title, "markup": None, "boxes": [], "message": message}


def _title_of(setup: Setup) -> str:
    return f"{setup.rules.name} rules, {setup.area.language}"


def _add_boxes(pane: Json, boxes: Iterable[Json], most: int) -> None:
    """A fault while they are drawn is the pane's message, and leaves those before it."""
    try:
        for box in boxes:
            if len(pane["boxes"]) == most:
                pane["message"] = f"Only the first {most} boxes are shown."
                break
            pane["boxes"].append(box)
    except SetTextError as error:
        pane["message"] = pane["message"] or error_message(error)


def _box_json(image: Image, text: str, field: str = "") -> Json:
    return {"image": data_url(image), "width": image.width, "text": text, "field": field or None}


def _boxes_of(playable: Playable, painter: ImagePainter) -> Iterator[Json]:
    for view in still_views(painter.fitted(playable.start())):
        yield _box_json(draw_view(view, painter, _CLEAR), view.box.text, playable.name)


def gist(document: Document, text: str) -> Json:
    """Return the start of a text's words, or of its markup if it has none."""
    if (words := document.words(text)).has_letters:
        return {"text": words.start, "is_markup": False}
    return {"text": document.summary(text), "is_markup": True}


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


class Assignments(NamedTuple):
    sound: list[str]
    notes: list[Json]
    faults: list[str]


def _read_assignments(text: str, judge: Callable[[str], str | None]) -> Assignments:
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


class Edited(ABC):
    """`request` has the page's inputs: `line`, `state`, and what each menu is set to."""

    def __init__(self, request: Asked, settings: Settings) -> None:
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
            "findings": self._attempt(lambda: list(islice(self._findings(), _FINDINGS_SHOWN))),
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
            self._errors.setdefault("file" if error.place else "language", error_message(error))
            return otherwise

    @cached_property
    def state(self) -> Assignments:
        return _read_assignments(self.request.get("state", ""), self._judge)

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


class EditedEntry(Edited):
    """A line, row or node."""

    def __init__(self, workspace: Workspace, name: str, language: str, request: Asked) -> None:
        self._workspace, self._name, self._language = workspace, name, language
        document = workspace.document(name, language)
        super().__init__(request, document.settings)
        options = _options_in(workspace, self._language)
        if (layout := request.get("layout")) in workspace.layouts:
            options["language"] = options["slot"] = layout
        if request.get("rules") and document.can_compare:
            options["rules"] = request["rules"]
        scope = DocumentScope(
            options, self._documents, self._document_at, partial(_source_of, workspace)
        )
        self._document = document.within(scope)
        self._compared = request.get("compare") if document.can_compare else None
        self._shown = [self._document]
        if self._compared == "rules":
            scopes = (scope._replace(options={**options, "rules": it}) for it in RULE_SETS)
            self._shown = [*map(document.within, scopes)][::-1]

    def _documents(self) -> Iterator[Document]:
        return (document for _, document in self._workspace.documents(self._language))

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
            "language": self._attempt(lambda: document.setup.area.language),
            "error_offset": line_break and line_break.start(),
        }

    def _link(self, link: EntryLink) -> Json:
        label, document, id, inner = link
        is_own = document.path == self._document.path
        name = self._name if is_own else self._workspace.name_of(document.path, self._language)
        shown = {"label": label, "file": name, "id": id}
        if not inner:
            return shown | gist(document, document.texts[id])
        title, start, text = inner
        unsaved = {"name": f"{title} (unsaved)", "hit": {"range": [start, start]}}
        return shown | gist(document, text) | unsaved

    def story_map(self) -> Json:
        script, options, nodes = self._document.script, self._document.scope.options, {}
        require_map(script, **options)
        found = explore(script, states=_STATES_FOR_MAP, **options)
        svg, lines = story_map(script, found, **options)
        for node, line in lines.items():
            is_own = line.path == self._document.path
            name = self._name if is_own else self._workspace.name_of(line.path, self._language)
            document = name and self._workspace.document(name, self._language)
            if document and (entry := document.entry_at(line.place())):
                nodes[node] = {"file": name, "id": entry[0]}
        remark = None if found.complete else "The search was not complete."
        return {"svg": svg, "nodes": nodes, "remark": remark}

    def playables(self) -> list[Playable]:
        return self._document.playables(self.id, self.state.sound)

    def _judge(self, assignment: str) -> str | None:
        state_for(self._document.script, [assignment])
        causes = [each.why_inapplicable(assignment) for each in self._shown]
        if all(causes):
            raise UsageError(f"'{excerpt(assignment)}' cannot apply: {causes[0]}")
        return next(filter(None, causes), None) or self._shown[0].why_unread(assignment)

    def _guard(self) -> str:
        return self._document.checked_under

    def _findings(self) -> Iterator[Json]:
        for finding, offset, via in self._document.findings(self.id):
            yield {**finding.as_json(), "offset": offset, "via": via and self._link(via)}

    def _panes(self, painter: ImagePainter) -> list[Json]:
        document = self._document
        if self._compared != "source" or not self._workspace.originals:
            return [self._pane("", each, self.id, painter) for each in self._shown]
        try:
            if _is_source(self._workspace, document.script):
                message = f"{document.script.name} is the source itself, and no translation."
                own = self._pane("Source", document, self.id, painter)
                return [own, _empty_pane("Translation", message)]
            source = self._source_pane(painter)
        except SetTextError as error:
            source = _empty_pane("Source", error_message(error))
        translation = self._pane("Translation", document, self.id, painter)
        if translation["title"].partition(":")[2] == source["title"].partition(":")[2] != "":
            translation["title"] += " (as the source; name its own with --language)"
        return [source, translation]

    def _source_pane(self, painter: ImagePainter) -> Json:
        if not _source_of(self._workspace, self._document.script):
            return _empty_pane("Source", f"The source has no {self._document.script.name}.")
        if not (found := self._document.counterpart(self.id)):
            return _empty_pane("Source", "The source has no line that this one translates.")
        original, id, is_guess = found
        label = ("Source" if id == self.id else f"Source, id {id}") + " (a guess)" * is_guess
        return self._pane(label, original, id, painter) | {"markup": original.texts[id]}

    def _pane(self, label: str, document: Document, id: str, painter: ImagePainter) -> Json:
        """Draw an entry's boxes. A fault, even in starting its dialogue, is the pane's message."""
        shown = _empty_pane(label)
        try:
            playables = document.playables(id, self.state.sound)
            shown["title"] = f"{label}: " * bool(label) + _title_of(document.setup)
            for playable in playables:  # A fault in one field leaves the others to be drawn.
                _add_boxes(shown, _boxes_of(playable, painter), _BOXES_SHOWN)
            shown["message"] = shown["message"] or document.remark_on_play(id, self.state.sound)
        except SetTextError as error:
            shown["message"] = error_message(error)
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
    for language in workspace.paths:
        if name := workspace.name_of(original.path, language):
            return workspace.document(name, language).script  # With its unsaved edits.
    return original


def _paired(workspace: Workspace, script: Script) -> Script | None:
    return workspace.originals.original_of(Path(script.path)) if workspace.originals else None


def _options_in(workspace: Workspace, language: str) -> DialogueOptions:
    """A folder's name is its slot. Its language is for the options and its settings to say."""
    options: DialogueOptions = {**workspace.options}
    if language in workspace.paths and language not in ("", workspace.default_language):
        options["language"] = options["slot"] = None  # They were given for the first folder.
    elif language and language_tag(options.get("language") or "") in workspace.paths:
        options["language"] = None  # It only picked the folder to open on.
    return options


class EditedUnit(Edited):
    """A marked or unsaved translation is shown and checked as it would be once accepted."""

    def __init__(self, units: Units, request: Asked, drafts: Mapping[str, str]) -> None:
        super().__init__(request, units.source.shown.script.settings)
        self._units, self._source, self._drafts = units, units.source, drafts
        self._row = units.rows[request["line"]]
        self._unit, self._is_gone = self._row.unit, self._row.status is Status.OUTDATED
        self.text = drafts.get(self.id, units.texts[self.id])

    @cached_property
    def _catalog(self) -> PairedCatalog:
        return self._units.catalog_with({**self._drafts, self.id: self.text})

    def describe(self, painter: ImagePainter) -> Json:
        import icu

        language = standard_tag(self._catalog.locale or self._source.shown.area.language)
        script = icu.Script.getCode(icu.Locale(language).addLikelySubtags().getScript() or "Latn")
        return super().describe(painter) | {
            "syntax": self._source.syntax,
            "unit": self._notes(),
            "language": language,
            "direction": "rtl" if script and icu.Script(script[0]).isRightToLeft() else "ltr",
        }

    def playables(self) -> list[Playable]:
        if self._is_gone:
            return []
        start = partial(self._source.dialogue, self.id, self._catalog, self.state.sound)
        return [Playable("", start)]

    def _judge(self, assignment: str) -> str | None:
        state_for(self._source.original.script, [assignment])
        return None

    def _panes(self, painter: ImagePainter) -> list[Json]:
        source, state = self._source, self.state.sound
        original = _empty_pane(f"Source: {_title_with_slot(source.original)}")
        translated = _empty_pane(f"Translation: {_title_with_slot(source.shown)}")
        if self._is_gone:
            return [original | {"message": "The source no longer has these words."}]

        def boxes(catalog: PairedCatalog | None) -> Iterator[Json]:
            for view in source.views(self.id, catalog, state, lambda it: fitted(it, painter)):
                image = draw_view(view, painter, _CLEAR)
                if view.box.hidden and (drawn := image.getbbox()):  # Its area would stay empty.
                    image = image.crop((0, drawn[1] - _EDGE, image.width, drawn[3] + _EDGE))
                yield _box_json(image, _own_text(view))

        _add_boxes(original, boxes(None), _UNIT_BOXES_SHOWN)
        _add_boxes(translated, boxes(self._catalog), _UNIT_BOXES_SHOWN)
        if not self.text.strip():
            translated["is_untranslated"] = True
        return [original, translated]

    def _guard(self) -> str:
        return f"{self._source.shown.rules.name} rules"

    def _findings(self) -> Iterator[Json]:
        codes = read_config(self.settings).codes
        every = () if self._is_gone else self._source.findings(self.id, self._catalog)
        found = dict.fromkeys(each for each in every if each.rule.code in codes)
        for finding in gathered(sorted(found, key=lambda each: each.reading_order)):
            # The page says in its own way that a unit is empty.
            if finding.rule.code != UNTRANSLATED.code or finding.group == Undone.SAME:
                advice = finding.advice.removesuffix(EACH)  # That flag is check's.
                offset = (finding.place.column or 1) - 1
                if can_accept := finding.rule.code in consistency.CODES:
                    advice = finding.rule.remedy  # A button stands for the rest.
                yield finding.as_json() | {
                    "offset": offset,
                    "via": None,
                    "advice": advice,
                    "can_accept": can_accept,
                }

    def _notes(self) -> Json:
        units, unit, row = self._units, self._unit, self._row
        entry, at = units.entry_of(row), units.positions[unit.id]
        notes = TranslatorNotes() if self._is_gone else self._source.notes(unit.id)
        placeholders = [] if self._is_gone else self._source.placeholders(unit.id)
        previous = entry.previous * entry.needs_review or entry.source * row.is_reworded
        return {
            "status": row.status,
            "why": row.why,
            "source": unit.text,
            "previous": "" if units.file.is_table else previous,
            "speaker": notes.speaker or unit.speaker,
            "room": notes.text_area,
            "comment": "\n".join(filter(None, [*notes.before, notes.comment])),
            "notes": entry.notes,
            "file": unit.file,
            "line": unit.line,
            "placeholders": [to_insert(each, self._source.shown) for each in placeholders],
            "source_language": self._source.original.area.language,
            "offers": [] if self._is_gone else self._offers(),
            "terms": [] if self._is_gone else [*self._source.terms(unit.id, self._catalog).items()],
            "before": [*map(self._neighbour, units.order[max(at - 2, 0) : at])],
            "after": [*map(self._neighbour, units.order[at + 1 : at + 3])],
        }

    def _offers(self) -> list[Json]:
        """Return the first few, each text once. A faulty translation is not passed on."""
        offers: dict[str, Json] = {}
        for other, text, about in self._candidates():
            if len(offers) == _OFFERS_SHOWN:
                break
            if not self._source.is_faulty(
                other.id, Entry(other.id, other.key, text), self._catalog
            ):
                text = self._units.memory.adapted(text, other.text, self._unit.text)
                offers.setdefault(text, {"text": text, "source": other.text, **about})
        return [*offers.values()]

    def _candidates(self) -> Iterator[tuple[CatalogUnit, str, Json]]:
        """Yield what a merge left to decide, and then like units' translations, the best first."""
        units, own, texts = self._units, self._unit, ChainMap({**self._drafts}, self._units.texts)
        notes = units.entry_of(self._row).notes * (self._row.status is Status.REVIEW)
        for row in filter(None, map(OTHER_TRANSLATION.match, notes.splitlines())):
            if row[1] != texts[own.id] and "\\n" not in row[1]:  # That stands for a line break.
                yield own, row[1], {"is_marked": True, "origin": row[0].partition(": ")[0]}
        found = defaultdict(list)
        for score, other in units.memory.similar(own, lambda id: texts.get(id, "").strip()):
            is_marked = units.rows[other.id].status in (Status.REVIEW, Status.MISSING)
            rank = other.text != own.text, -score, is_marked
            found[rank, other.text, texts[other.id].strip()].append(other)
        for (rank, _, text), (first, *more) in sorted(
            found.items(), key=lambda it: (it[0][0], -len(it[1]))
        ):
            where = first.id + f" and {len(more)} more" * bool(more)
            facts = first.speaker, where, "unsaved" * (first.id in self._drafts)
            yield first, text, {"is_marked": rank[2], "origin": " · ".join(filter(None, facts))}

    def _neighbour(self, row: UnitRow) -> Json:
        unit, gist = row.unit, self._units.gist
        translation = self._drafts.get(unit.id, self._units.texts[unit.id])
        texts = {"source": gist(unit.text), "text": gist(translation)}
        return {"id": unit.id, "speaker": unit.speaker, "status": row.status, **texts}


def _title_with_slot(setup: Setup) -> str:
    slot = setup.game.slot
    in_slot = f", in Dialogues{slot_number(slot)}" if slot != setup.area.language else ""
    return _title_of(setup) + in_slot


def _own_text(view: View) -> str:
    if view.prompt:
        return view.prompt.labels[view.selected].text
    return view.bubbles[0].box.text if view.bubbles else view.box.text
