"""Tells a translator of each unit: who says it, where it stands, and how much room it has."""

from collections.abc import Iterator
from functools import cache

from settext.bugfables.names import PLACEHOLDER
from settext.bugfables.text_areas import name_of
from settext.core.source import Source
from settext.layout.box import ANY_HEIGHT
from settext.markup.binding import Binder
from settext.markup.interpreter import begin
from settext.markup.tokens import Command
from settext.markup.values import Role
from settext.runtime.reading import read_through
from settext.runtime.setup import Setup
from settext.runtime.state import Pending, State
from settext.translation.catalog import Entry, TranslatorNotes
from settext.translation.units import NOTHING, Part, Unit, part_of, units_of

_ORDINARY_TEXT = "We went down to the old mill, and found that it had stopped. "
_WIDE_TEXTS = {
    "ja": "古い水車が止まっていた。",
    "ko": "오래된 물레방아가 멈춰 있었다. ",
    "zh": "古老的水車已停止了。",
}
"""For the languages whose letters take about twice the room."""


def fresh_records(setup: Setup, shown: Setup, file: str) -> Iterator[Entry]:
    """Yield a script's units, untranslated, with the room that they have when `shown`."""
    room_of = cache(lambda role: room_for(role, shown))
    for unit in units_of(setup.script, setup.binder):
        room = label_room(unit) if unit.role is Role.LABEL else room_of(unit.role)
        kept = placeholders(unit, setup.binder)
        notes = TranslatorNotes(unit.speaker, room, file, unit.place.line or 0, kept)
        yield Entry(unit.id, unit.text, for_translator=notes)


def label_room(unit: Unit) -> str:
    if unit.is_optional:
        return f"{'article' if '.article' in unit.id else 'further page'}; write {NOTHING} for none"
    if not unit.shown_in.has_room and not unit.depth:
        return "name or menu text, of unknown room; stay near the source's length"
    kind = "caption" if ".caption" in unit.id.rpartition("#")[2] else "option"
    return f"{kind}, one short line"


def room_for(role: Role, setup: Setup) -> str:
    if role is Role.CALL:
        return "inserted into other text, whose room it shares"
    area = setup.area_for(role)
    size = _size_at_start(role, setup) if area.font.scalable else 1
    sample = _WIDE_TEXTS.get(area.language.partition("-")[0].lower(), _ORDINARY_TEXT)
    letter = sum(area.font.advances(sample)) / len(sample) * size
    lines = (
        "lines" if area.height == ANY_HEIGHT else f"{area.height} line" + "s" * (area.height > 1)
    )
    room = f"{name_of(role)}, {lines} of about {round(area.width / (letter or 1))} letters"
    return room + "; more takes a further box" * role.is_main_box


def _size_at_start(role: Role, setup: Setup) -> float:
    """Play a letter, since some slots open their boxes with a size command."""
    placing = setup.placing(role)
    stage = begin(Source("x"), setup, placing, Pending(State()), 0)
    return read_through(stage, placing.area).boxes[0].lines[0].runs[-1].style.size_x


def placeholders(unit: Unit, binder: Binder) -> tuple[str, ...]:
    found = [f"|{number}|" for number in range(1, len(unit.numbered) + 1)]
    commands = (each for each in binder.tokenize(unit.text) if isinstance(each, Command))
    named = (each for each in commands if not each.name.isdigit())
    found += [each.text for each in named if part_of(binder.bind(each)) is Part.VALUE]
    return tuple(dict.fromkeys([*found, *PLACEHOLDER.findall(unit.text)]))
