"""The field that a name or a number is typed into."""

from bisect import bisect_left
from typing import Generic, NamedTuple

from settext.draw.blocks import area_of, block_of, paint_block, plain, whole_pixels
from settext.draw.easel import Easel
from settext.draw.lettering import Ink
from settext.draw.motion import Blits, Surface
from settext.draw.placing import Rect, reflected
from settext.engine.beside import Prompt
from settext.engine.waits import PromptKind
from settext.fonts.segments import graphemes
from settext.layout.box import Area, Direction, layout
from settext.layout.direction import directions_in
from settext.layout.letters import place_letters

_LONGEST_EMS = 14
_BLANK_EMS = 0.7
_ONE_LINE = 100_000


class DrawnField(NamedTuple, Generic[Surface]):
    still: Blits[Surface]
    caret: Blits[Surface]


def field_size(easel: Easel[Surface], prompt: Prompt, like: Area) -> tuple[int, int]:
    """It does not change with the entry, so that the frame stands still."""
    letter_ems = 0.75 if prompt.kind is PromptKind.NUMBER else 1.0
    width = min(prompt.max_length * letter_ems, _LONGEST_EMS) * easel.em
    height = whole_pixels(area_of(easel, like, 1).leading * easel.em)
    return round(width) + 3 * _stroke(easel.em), height


def _stroke(em: float) -> int:
    return max(round(em / 16), 1)


def paint_field(
    easel: Easel[Surface],
    prompt: Prompt,
    entry: str,
    composition: str,
    like: Area,
    ink: Ink,
    rect: Rect,
) -> DrawnField[Surface]:
    """Draw the entry, what an input method is composing after it, and a blank for each letter left.

    An entry that is too long for the field shows its end.
    """
    em, stroke, area = easel.em, _stroke(easel.em), area_of(easel, like, _ONE_LINE)
    unit = em / area.font.em

    def width_of(text: str) -> int:
        return whole_pixels(sum(area.font.advances(text)) * unit) if text else 0

    letters = graphemes(entry + composition)
    room = rect.width - 2 * stroke
    first = bisect_left(
        range(len(letters)), True, key=lambda start: width_of("".join(letters[start:])) <= room
    )
    text = "".join(letters[first:])
    width = width_of(text)

    # Digits run from the left in every language.
    directions = directions_in(text)
    is_rtl = "rtl" in directions if len(directions) == 1 else easel.mirrored
    is_rtl &= prompt.kind is not PromptKind.NUMBER

    def placed(start: int, y: int, width: int, height: int) -> Rect:
        part = Rect(rect.x + start, y, width, height)
        return reflected(part, rect) if is_rtl else part

    box = layout(plain(text), area)[0]
    direction: Direction = "rtl" if is_rtl else "ltr"
    lines = tuple(line._replace(x=0.0, direction=direction) for line in box.lines[:1])
    base = min(rect.y + round(0.5 * rect.height + 0.5 * em), rect.bottom - stroke)
    blits: Blits[Surface] = []
    for line in lines:
        block = block_of(box._replace(lines=lines), em)
        x = placed(width_of(text[: line.start]), 0, block.width, 0).x
        blits += paint_block(easel, block, ink, x, rect.y)
        composed_from = len(text) - len(composition) - line.start
        for letter in place_letters(line, area) if composition else ():
            if letter.offset >= composed_from:
                left, right = (round(each * unit) for each in (letter.x, letter.x + letter.width))
                blits += easel.filled(Rect(x + left, base, right - left, stroke), easel.accent)

    step, gap = max(round(_BLANK_EMS * em), 3), 2 * stroke
    blanks = min(prompt.max_length - len(letters), (rect.width - width) // step)
    for start in range(width, width + blanks * step, step):
        blits += easel.filled(placed(start + gap, base, step - gap, stroke), ink.plain)
    top = max(base - round(em), rect.y)
    return DrawnField(
        blits, easel.filled(placed(width, top, stroke, base + stroke - top), easel.accent)
    )
