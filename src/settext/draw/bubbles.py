"""Minibubbles: what others say beside the main box."""

from collections.abc import Sequence

from settext.draw.easel import TALLEST_FRAME, Easel, Rect, used_lines
from settext.draw.frames import Tail
from settext.draw.lettering import Blits, Clock, Surface
from settext.engine.beside import Bubble
from settext.layout.box import NO_LINE

_BUBBLES_SHOWN = 6


def paint_bubbles(
    easel: Easel[Surface],
    bubbles: Sequence[Bubble],
    main: Rect,
    clock: Clock | None,
    prompt: Rect | None,
) -> Blits[Surface]:
    blits: Blits[Surface] = []
    frame, em = easel.theme.frame(0), easel.em
    x, distance, tallest = main.x + round(em / 2), 1.3, 0
    for bubble in bubbles[-_BUBBLES_SHOWN:]:
        box = bubble.box
        area = box.area
        is_fixed = area.height <= TALLEST_FRAME
        room = (
            area.box_width
            if is_fixed
            else max(line.x + line.width for line in (*box.lines, NO_LINE))
        )
        width, height = easel.padded(room, area.height if is_fixed else used_lines(box), area, 0.65)
        name = easel.theme.name(box.look)
        width = max(width, round(3 * em))
        if x + width > main.x + main.width and tallest:
            x, distance, tallest = main.x + round(em / 2), distance + tallest / em + 1.3, 0
        if prompt and x + width + em / 2 > prompt.x and x < prompt.x + prompt.width:
            distance = max(distance, prompt.height / em + 1.75)
        rect = Rect(x, easel.beside(main, height, distance), width, height)
        blits += easel.frame(0, rect, Tail(width - round(1.4 * em), easel.upwards))
        left, top = easel.inset(0.65)
        blits += easel.text(box, easel.ink(0), (x + left, rect.y + top), clock)
        if name:
            tag_y = rect.y + height if easel.upwards else rect.y
            blits += easel.tag(
                name,
                area,
                frame,
                (x + round(0.4 * em), tag_y + (1 if easel.upwards else -1) * round(0.1 * em)),
            )
        x, tallest = x + width + round(0.4 * em), max(tallest, height)
    return blits
