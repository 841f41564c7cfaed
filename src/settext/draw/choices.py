"""A prompt: the list of options, or the field that an answer is typed into."""

import math

from settext.draw import sprites
from settext.draw.canvas import mix
from settext.draw.easel import Easel, Rect, used_lines, used_width
from settext.draw.lettering import Blits, Clock, Surface
from settext.draw.theme import rgba
from settext.draw.view import View
from settext.engine.beside import Prompt
from settext.layout.box import Box
from settext.layout.labels import plain_line

_DISABLED_OPACITY = 0.4
_OPTIONS_SHOWN = 6


def paint_choices(
    easel: Easel[Surface],
    view: View,
    prompt: Prompt,
    main: Rect,
    clock: Clock | None,
    on_left: bool,
) -> tuple[Blits[Surface], Rect, dict[int, Rect]]:
    """Return its pictures, its rectangle, and those of the options that can be chosen."""
    option_rects = {}
    em = easel.em
    number = max(view.box.look.frame, 0)
    frame = easel.theme.frame(number)
    rows = dict(enumerate(prompt.labels))
    if rows:
        first = max(min(view.selected - _OPTIONS_SHOWN // 2, len(rows) - _OPTIONS_SHOWN), 0)
        rows = {
            index: rows[index] for index in range(first, min(first + _OPTIONS_SHOWN, len(rows)))
        }
    else:
        blanks = " _" * min(prompt.max_length - len(view.entry), 12)
        line, area = plain_line(view.entry + blanks, view.box.area, 1)
        rows = {-1: prompt.caption} if prompt.caption else {}
        rows[view.selected] = Box((line,), area)

    heights = [round((used_lines(row) * row.area.leading + 0.16) * em) for row in rows.values()]
    widest = max(
        used_width(row) * em / row.area.font.em for row in (*prompt.labels, *rows.values())
    )
    width, height = round(min(widest, 20_000) + 2.3 * em), sum(heights) + round(0.8 * em)
    rect = Rect(
        main.x if on_left else main.x + main.width - width,
        easel.beside(main, height, 0.45),
        width,
        height,
    )
    blits = easel.frame(number, rect)
    y = rect.y + round(0.4 * em)
    for (index, row), tall in zip(rows.items(), heights, strict=True):
        band = Rect(rect.x + round(0.4 * em), y, width - round(0.8 * em), tall)
        if index == view.selected:
            glow = mix(rgba(frame.fill), easel.accent, 0.24)
            blits.append(
                (easel.art(sprites.pill, *band[2:], glow, min(0.55 * em / tall, 0.5)), band[:2])
            )
            side = round(0.55 * em)
            mark = easel.art(sprites.pointer, side, easel.accent, 0)
            blits.append((mark, (band.x + round(0.3 * em), y + (tall - side) // 2)))
        left = min((line.x for line in row.lines), default=0) * em / row.area.font.em
        origin = band.x + round(em - left), y + round(0.08 * em)
        blits += easel.text(
            row._replace(area=row.area._replace(box_width=math.inf)),
            easel.ink(number, _DISABLED_OPACITY if index in prompt.disabled else 1.0),
            origin,
            clock,
        )
        if prompt.labels and index not in prompt.disabled:
            option_rects[index] = band
        y += tall
    if len(prompt.labels) > _OPTIONS_SHOWN:
        place = f"{view.selected + 1} / {len(prompt.labels)}"
        blits += easel.tag(
            place,
            view.box.area,
            frame,
            (rect.x + width - round(em / 2), rect.y),
            from_right=True,
        )
    return blits, rect, option_rects
