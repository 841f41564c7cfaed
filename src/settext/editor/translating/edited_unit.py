"""One unit as it stands in the page's editor, beside its source."""

from collections.abc import Callable, Iterator, Mapping
from functools import cached_property, partial

from settext.bugfables.names import slot_number
from settext.check.outcome import EACH, gathered
from settext.check.rules.translation import UNTRANSLATED, Undone
from settext.core.errors import SetTextError
from settext.draw.pictures import ImagePainter, data_url, draw_view
from settext.draw.view import View
from settext.editor.editable import Json
from settext.editor.edited import Edited, empty_pane, finding_json, title_of, told
from settext.editor.translating.units import Row, Status, Units
from settext.project.document import Playable
from settext.project.document.catalog_source import Tried, given_options
from settext.runtime.dialogue import Dialogue
from settext.runtime.setup import Setup
from settext.script.script import Script
from settext.translation.catalog import TranslatorNotes
from settext.translation.pairing import PairedCatalog

_BOXES_SHOWN = 12
_CLEAR = "#0000"
_EDGE = 24


class EditedUnit(Edited):
    """A marked or unsaved translation is shown and checked as it would be once accepted."""

    def __init__(self, units: Units, request: Mapping[str, str], drafts: Mapping[str, str]) -> None:
        super().__init__(request, units.source.shown.script.settings)
        self._units, self._source, self._drafts = units, units.source, drafts
        self._row = units.rows[request["line"]]
        self._item, self._is_gone = self._row.item, self._row.status is Status.OUTDATED
        self.text = drafts.get(self._item.id, units.texts()[self._item.id])

    @cached_property
    def _catalog(self) -> PairedCatalog:
        return self._units.catalog_with({**self._drafts, self._item.id: self.text})

    @cached_property
    def _tried(self) -> Tried:
        return self._source.tried(self.id, self._catalog, self.state.sound)

    def describe(self, painter: ImagePainter) -> Json:
        return {**super().describe(painter), "syntax": self._source.syntax, "unit": self._notes()}

    def playables(self) -> list[Playable]:
        if self._is_gone:
            return []
        start = partial(self._source.dialogue, self.id, self._catalog, self.state.sound)
        return [Playable("", start)]

    def _judge(self, assignment: str) -> str | None:
        self._source.require_state([assignment])
        return None

    def _panes(self, painter: ImagePainter) -> list[Json]:
        source, state = self._source, self.state.sound
        original = empty_pane(f"Source: {_title(source.original)}")
        translated = empty_pane(f"Translation: {_title(source.shown)}")
        if self._is_gone:
            return [original | {"message": "The source no longer has these words."}]

        def fit(setup: Setup) -> Setup:
            script = Script()
            script.settings, script.folder = setup.script.settings, setup.script.folder
            blank = Dialogue("", **given_options(setup._replace(script=script)))
            return setup._replace(area=painter.fitted(blank)._player.setup.area)

        _draw(original, lambda: source.source_views(self.id, state, fit), painter)
        _draw(translated, lambda: self._tried.views(fit), painter)
        if not self.text.strip():
            translated["is_untranslated"] = True
        return [original, translated]

    def _guard(self) -> str:
        return f"{self._source.shown.rules.name} rules"

    def _findings(self) -> Iterator[Json]:
        found = dict.fromkeys(() if self._is_gone else self._tried.findings)
        for finding in gathered(sorted(found, key=lambda each: each.reading_order)):
            # The page says in its own way that a unit is empty.
            if finding.rule.code != UNTRANSLATED.code or finding.group == Undone.SAME:
                advice = finding.advice.removesuffix(EACH)  # That flag is check's.
                yield finding_json(finding, (finding.place.column or 1) - 1) | {"advice": advice}

    def _notes(self) -> Json:
        units, item, row = self._units, self._item, self._row
        record, at = units.record_of(row), units.positions[item.id]
        notes = TranslatorNotes() if self._is_gone else self._source.notes(item.id)
        placeholders = [] if self._is_gone else self._source.placeholders(item.id)
        previous = record.previous * record.needs_review or record.source * row.is_reworded
        return {
            "status": row.status,
            "why": row.why,
            "source": item.text,
            "previous": "" if units.file.is_table else previous,
            "speaker": item.speaker,
            "room": notes.text_area,
            "comment": notes.comment,
            "notes": record.notes,
            "file": item.file,
            "line": item.line,
            "placeholders": [each._asdict() for each in placeholders],
            "before": [*map(self._neighbour, units.order[max(at - 2, 0) : at])],
            "after": [*map(self._neighbour, units.order[at + 1 : at + 3])],
        }

    def _neighbour(self, row: Row) -> Json:
        item, gist = row.item, self._units.gist
        translation = self._drafts.get(item.id, self._units.texts()[item.id])
        texts = {"source": gist(item.text), "text": gist(translation)}
        return {"id": item.id, "speaker": item.speaker, "status": row.status, **texts}


def _title(setup: Setup) -> str:
    slot = setup.game.slot
    in_slot = f", in Dialogues{slot_number(slot)}" if slot != setup.area.language else ""
    return title_of(setup) + in_slot


def _draw(pane: Json, views: Callable[[], list[View]], painter: ImagePainter) -> None:
    try:
        shown = views()
        for view in shown[:_BOXES_SHOWN]:
            image = draw_view(view, painter, _CLEAR)
            if view.box.hidden and (drawn := image.getbbox()):  # Its room would stay empty.
                image = image.crop((0, drawn[1] - _EDGE, image.width, drawn[3] + _EDGE))
            picture = {"image": data_url(image), "width": image.width}
            pane["boxes"].append({**picture, "text": _own_text(view), "field": None})
        if len(shown) > _BOXES_SHOWN:
            pane["message"] = f"Only the first {_BOXES_SHOWN} boxes are shown."
    except SetTextError as error:
        pane["message"] = told(error)


def _own_text(view: View) -> str:
    if view.prompt:
        return view.prompt.labels[view.selected].text
    return view.bubbles[0].box.text if view.bubbles else view.box.text
