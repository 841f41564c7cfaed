"""Words the translator notes of a unit: its text area, and what a translation must keep."""

from collections.abc import Callable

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
from settext.translation.units import NOTHING, Part, Unit, part_of

OPTION_AREA = "option, one short line"

_ORDINARY_TEXT = "We went down to the old mill, and found that it had stopped. "
_WIDE_TEXTS = {
    "ja": "古い水車が止まっていた。",
    "ko": "오래된 물레방아가 멈춰 있었다. ",
    "zh": "古老的水車已停止了。",
}
"""For the languages whose letters take about twice the width."""


def unit_area(unit: Unit, area_of: Callable[[Role], str]) -> str:
    """`area_of` words the text area of a role, which is the same for all units of a file."""
    if unit.role is not Role.LABEL:
        return area_of(unit.role)
    if unit.is_optional:
        return f"{'article' if '.article' in unit.id else 'further page'}; write {NOTHING} for none"
    if not unit.shown_in.has_text_area and not unit.depth:
        return "name or menu text, of unknown room; stay near the source's length"
    return "caption, one short line" if ".caption" in unit.id.rpartition("#")[2] else OPTION_AREA


def role_area(role: Role, setup: Setup) -> str:
    if role is Role.CALL:
        return "inserted into other text, whose room it shares"
    area = setup.area_for(role)
    size = _size_at_start(role, setup) if area.font.scalable else 1
    sample = _WIDE_TEXTS.get(area.language.partition("-")[0].lower(), _ORDINARY_TEXT)
    letter = sum(area.font.advances(sample)) / len(sample) * size
    lines = (
        "lines" if area.height == ANY_HEIGHT else f"{area.height} line" + "s" * (area.height > 1)
    )
    note = f"{name_of(role)}, {lines} of about {round(area.width / (letter or 1))} letters"
    return note + "; more takes a further box" * role.is_main_box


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
