"""What the page can ask for while a catalog is open: the requests and panels, for units."""

from collections import ChainMap, defaultdict
from collections.abc import Iterator, Mapping
from functools import cached_property, partial
from pathlib import Path

from settext.bugfables.names import slot_number
from settext.check.checker import in_reading_order, read_config
from settext.check.comparing import consistency
from settext.check.outcome import gathered
from settext.check.rules.translation import UNTRANSLATED, Undone
from settext.core.languages import standard_tag
from settext.draw.context import View
from settext.draw.pictures import ImagePainter, draw_view
from settext.editor import Asked, Json
from settext.editor.anchors import Anchor, Location
from settext.editor.api import Preview, Selection
from settext.editor.offers import to_insert
from settext.editor.panels import (
    CLEAR,
    Panels,
    add_boxes,
    box_json,
    empty_pane,
    finding_json,
    title_of,
)
from settext.editor.saving import SaveRequest
from settext.editor.search import search_units
from settext.editor.units import TO_DO, Status, UnitRow, Units, statuses_named, to_do
from settext.editor.workspace import Snapshots, Workspace
from settext.markup.setup import Setup
from settext.project.document.interface import CatalogUnit, Playable, fitted, part_notes
from settext.project.picking import state_for
from settext.translation.catalog import Entry, TranslatorNotes
from settext.translation.merging import OTHER_TRANSLATION
from settext.translation.pairing import PairedCatalog

_BOXES_SHOWN = 12
_OFFERS_SHOWN = 3
_EDGE = 24
_FLAWS = {Status.FAULTY: "faulty", Status.OVERFLOWING: "too long"}


class CatalogPreview(Preview):
    def __init__(
        self, snapshots: Snapshots, commands: dict[str, str], drafts_folder: Path, read_only: bool
    ) -> None:
        """`commands` has what to type to `extract`, `build` and `play` this catalog."""
        super().__init__(snapshots, drafts_folder, read_only)
        self._commands = commands
        self._measured = 0
        """How often measuring has brought news."""

    @property
    def _revision(self) -> str:
        return f"{super()._revision}.{self._measured}"

    def revision(self, asked: Asked) -> Json:
        """Also measure some boxes. While it `is_busy`, the page asks again at once."""
        units = self._units
        self._measured += bool(units and units.measure_more())
        is_busy = units is not None and not units.overflows.is_complete
        return {"revision": self._revision, "is_busy": is_busy}

    @property
    def _units(self) -> Units | None:
        return None if self.snapshots.fault else self.snapshots.last.units

    def _open_units(self) -> tuple[Units, Mapping[str, str]]:
        """Return the catalog, which must be open, with its unsaved texts."""
        assert self._units
        return self._units, next(iter(self._typed().values()), {})

    def view(self, asked: Asked) -> Json:
        units, removed = self._units, None
        if units:
            if not asked.get("id"):
                asked = {**asked, "id": next(to_do(units.order), units.order[0]).unit.id}
            anchor = self.drafts.find(asked.get("anchor", ""))
            anchor = anchor or Selection(asked, self.snapshots, self.drafts).anchor
            if anchor and anchor.location:
                self._show_rewording(anchor, anchor.location)
            elif anchor and not anchor.draft:
                removed = anchor.id
                asked = {**asked, "anchor": self._next(anchor, False, asked)[0].token}
        self.drafts.refresh()
        answer = super().view(asked)
        answer["removed"] = removed
        answer["notices"] += part_notes(units.left_out.values()) if units else []
        is_filtered = asked.get("only") or not answer["lines"]
        answer["catalog"] = units and {
            **units.progress(),
            "is_measured": units.overflows.is_complete,
            "commands": self._commands,
            "beyond": [None, None] if is_filtered else _beyond(answer["lines"], units),
            "needs_build": units.source.needs_build,
            "is_for_the_game": units.source.shown.rules.is_game,
        }
        for each in filter(None, [answer["selection"], *answer["drafts"]]):
            each |= {"noun": Units.noun, "syntax": units and units.syntax}  # A stranded one too.
        if units and (selection := answer["selection"]) and not units.file.is_table:
            selection["source_then"] = _source_then(self.drafts.find(selection["anchor"]))
        return answer

    def _show_rewording(self, anchor: Anchor, location: Location) -> None:
        """A new source holds back a save only until the page has shown it."""
        then = _source_in(anchor.origin.context)
        if location.is_certain and then != _source_in(location.context):
            anchor.source_then = anchor.source_then or then
            anchor.settle(location, self.snapshots)
            if anchor.draft:
                self.drafts.changed(anchor)

    def _listing(self, asked: Asked, selection: Selection) -> list[Json]:
        """List the selected unit's file, or what the filter lets through of all files."""
        units, typed = self._open_units()
        chosen = units.rows.get(selection.anchor.id) if selection.anchor else None
        if wanted := statuses_named(asked.get("only", "")):
            rows = [row for row in units.order if row.status in wanted or row is chosen]
        else:
            rows = units.files[(chosen or units.order[0]).unit.file]
        return units.listing(typed, rows)

    def _search(self, query: str, language: str) -> Json:
        units, typed = self._open_units()
        return search_units(units, query, typed)

    def _panels(self, asked: Asked, selection: Selection) -> Panels:
        id = selection.located().id
        units, typed = self._open_units()
        return UnitPanels(self.snapshots.last, units, id, asked, typed)

    def save(self, asked: Asked) -> Json:
        """Also accept an unchanged unit, mark one for `review`, or `accept` a finding.

        The page may name an anchor, `onwards`, that is to stand for the next unit to do.
        """
        anchor = None if asked.get("all") else self.drafts.find(asked.get("anchor", ""))
        is_edited, for_review = bool(anchor and anchor.draft), bool(asked.get("review"))
        note = f"accept: {asked['accept']}" if asked.get("accept") in consistency.CODES else ""
        if not anchor or (is_edited and not (for_review or note)):
            answer = super().save(asked)
        else:
            answer = {"saved": [], "refused": [], "notice": self._mark(anchor, for_review, note)}
        if anchor and (token := asked.get("onwards")):
            is_refused = answer["refused"] or answer.get("notice")
            is_held = is_refused and anchor.location and not self._read_only
            onwards, notice = (anchor, None) if is_held else self._next(anchor, is_edited, asked)
            self.drafts.remember(token, onwards)
            answer["notice"] = notice or answer.get("notice")
        return answer | {"revision": self._revision}

    def _mark(self, anchor: Anchor, for_review: bool, note: str) -> str | None:
        """Save a unit as it is typed, and set or clear its mark or add a note. Return why not."""
        if not (anchor.location and (units := self._units)):
            return f"Not saved: {anchor.why_lost}"
        is_marked = units.rows[anchor.id].status is Status.REVIEW
        for_review = is_marked if note else for_review
        if for_review and not anchor.text.strip():
            return "An empty unit cannot be marked for review."
        if not (anchor.draft or note) and is_marked == for_review:
            return None
        marked = partial(units.bytes_with, for_review=for_review, note=note)
        if not (refusal := self._save([anchor], SaveRequest(bytes_with=marked)).get(anchor)):
            return None
        if refusal.reason == "conflict":
            return "Not saved: this unit has changed on disk; look at it first."
        return f"Not saved: {refusal.message.removeprefix(f'{Path(anchor.path).name}: ')}"

    def _next(self, anchor: Anchor, was_edited: bool, asked: Asked) -> tuple[Anchor, str | None]:
        anchor.follow(self.snapshots)
        if not (units := self._units):
            return anchor, None
        if not (location := anchor.location):
            return self._after_removed(anchor, units, asked), None
        status, at = units.rows[location.id].status, units.positions[location.id]
        if was_edited and status in _FLAWS and not anchor.draft:
            return anchor, f"Saved, but {_FLAWS[status]}: see Findings. Enter goes on all the same."
        later, earlier = units.order[at + 1 :], units.order[:at]
        for wanted in (statuses_named(asked.get("only", "")), TO_DO):
            if row := next(to_do(later + earlier, wanted), None):
                found = self.drafts.at(Location(location.path, row.unit.id, units), anchor.shown_in)
                if units.positions[row.unit.id] < at:
                    return found, "That was the last unit, so this is the first one left."
                return found, None
        if status in TO_DO:
            return anchor, "This is the only unit left to do."
        if unsaved := len(self.drafts.all()):
            return anchor, f"No unit is left to do, but {unsaved} unsaved: Ctrl+Shift+S saves all."
        if units.counts[Status.MISSING]:
            return anchor, f"No unit is left to do until you run: {self._commands['extract']}"
        if not units.overflows.is_complete:
            return anchor, "No unit is left to do so far. The boxes are still being measured."
        following = self._commands["build" if units.source.needs_build else "play"]
        return anchor, f"No unit is left to do. Next: {following}"

    def _after_removed(self, anchor: Anchor, units: Units, asked: Asked) -> Anchor:
        """Return the first unit to do from where one was, or else the one that is there now."""
        old = list(anchor.origin.version.outline) if anchor.origin.version else [anchor.id]
        followed = anchor.followed_in(units)
        later = (followed[id][0] for id in old[old.index(anchor.id) :] if id in followed)
        at = next((units.positions[id] for id in later), 0)
        rows = units.order[at:] + units.order[:at]
        row = next(to_do(rows, statuses_named(asked.get("only", "")) or TO_DO), rows[0])
        return self.drafts.at(Location(anchor.path, row.unit.id, units), anchor.shown_in)


def _beyond(lines: list[Json], units: Units) -> list[Json | None]:
    """Return the units just before and after those that are listed."""
    ends = units.positions[lines[0]["id"]] - 1, units.positions[lines[-1]["id"]] + 1
    return [{"id": units.order[at].unit.id} if 0 <= at < len(units.order) else None for at in ends]


def _source_in(context: str) -> str:
    return context.partition(" ")[2]


def _source_then(anchor: Anchor | None) -> str | None:
    """Return the source that was there when the unit was opened, if it is another now."""
    if not anchor or not anchor.location:
        return None
    then = anchor.source_then or _source_in(anchor.origin.context)
    return then if then != _source_in(anchor.location.context) else None


class UnitPanels(Panels):
    """A marked or unsaved translation is shown and checked as it would be once accepted."""

    def __init__(
        self, workspace: Workspace, units: Units, id: str, request: Asked, drafts: Mapping[str, str]
    ) -> None:
        super().__init__(workspace, id, request, units.source.shown.script.settings)
        self._units, self._source, self._drafts = units, units.source, drafts
        self._row = units.rows[id]
        self._unit, self._is_gone = self._row.unit, self._row.status is Status.OUTDATED
        self.text = drafts.get(self.id, units.texts[self.id])

    @cached_property
    def _catalog(self) -> PairedCatalog:
        return self._units.catalog_with({**self._drafts, self.id: self.text})

    def describe(self) -> Json:
        import icu

        language = standard_tag(self._catalog.locale or self._source.shown.area.language)
        script = icu.Script.getCode(icu.Locale(language).addLikelySubtags().getScript() or "Latn")
        return super().describe() | {
            "unit": self._notes(),
            "language": language,
            "direction": "rtl" if script and icu.Script(script[0]).isRightToLeft() else "ltr",
        }

    def playables(self) -> list[Playable]:
        if self._is_gone:
            return []
        start = partial(self._source.dialogue, self.id, self._catalog, self.state)
        return [Playable("", start)]

    def _judge(self, assignment: str) -> str | None:
        state_for(self._source.original.script, [assignment])
        return None

    def _panes(self, painter: ImagePainter) -> list[Json]:
        source, state = self._source, self.state
        original = empty_pane(f"Source: {_title_with_slot(source.original)}")
        translated = empty_pane(f"Translation: {_title_with_slot(source.shown)}")
        if self._is_gone:
            return [original | {"message": "The source no longer has these words."}]

        def boxes(catalog: PairedCatalog | None) -> Iterator[Json]:
            for view in source.views(self.id, catalog, state, lambda it: fitted(it, painter)):
                image = draw_view(view, painter, CLEAR)
                if view.box.hidden and (drawn := image.getbbox()):  # Its area would stay empty.
                    image = image.crop((0, drawn[1] - _EDGE, image.width, drawn[3] + _EDGE))
                yield box_json(image, _own_text(view))

        add_boxes(original, boxes(None), _BOXES_SHOWN)
        add_boxes(translated, boxes(self._catalog), _BOXES_SHOWN)
        if not self.text.strip():
            translated["is_untranslated"] = True
        return [original, translated]

    def _guard(self) -> str:
        return f"{self._source.shown.rules.name} rules"

    def _findings(self) -> Iterator[Json]:
        codes = read_config(self.settings).codes
        every = () if self._is_gone else self._source.findings(self.id, self._catalog)
        found = dict.fromkeys(each for each in every if each.rule.code in codes)
        for finding in gathered(in_reading_order(found)):
            # The page says in its own way that a unit is empty.
            if finding.rule.code != UNTRANSLATED.code or finding.group == Undone.SAME:
                shown = finding_json(finding, self.text, (finding.place.column or 1) - 1)
                if can_accept := finding.rule.code in consistency.CODES:
                    shown["advice"] = finding.rule.remedy  # A button stands for the rest.
                yield shown | {"can_accept": can_accept}

    def _notes(self) -> Json:
        units, unit, row = self._units, self._unit, self._row
        entry, at = units.entry_of(row), units.positions[unit.id]
        notes = TranslatorNotes() if self._is_gone else self._source.notes(unit.id)
        placeholders = [] if self._is_gone else self._source.placeholders(unit.id)
        previous = entry.previous if entry.needs_review else ""
        if row.is_reworded and not previous:
            previous = entry.source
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
        notes = units.entry_of(self._row).notes if self._row.status is Status.REVIEW else ""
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
            where = f"{first.id} and {len(more)} more" if more else first.id
            facts = first.speaker, where, "unsaved" if first.id in self._drafts else ""
            yield first, text, {"is_marked": rank[2], "origin": " · ".join(filter(None, facts))}

    def _neighbour(self, row: UnitRow) -> Json:
        unit, gist = row.unit, self._units.gist
        translation = self._drafts.get(unit.id, self._units.texts[unit.id])
        texts = {"source": gist(unit.text), "text": gist(translation)}
        return {"id": unit.id, "speaker": unit.speaker, "status": row.status, **texts}


def _title_with_slot(setup: Setup) -> str:
    slot = setup.game.slot
    in_slot = f", in Dialogues{slot_number(slot)}" if slot != setup.area.language else ""
    return title_of(setup) + in_slot


def _own_text(view: View) -> str:
    if view.prompt:
        return view.prompt.labels[view.selected].text
    return view.bubbles[0].box.text if view.bubbles else view.box.text
