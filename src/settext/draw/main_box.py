"""The main box: its frame, text, portrait, name and marks."""

from settext.draw import sprites
from settext.draw.easel import Easel, Rect
from settext.draw.frames import Tail
from settext.draw.lettering import Blits, Clock, Surface
from settext.draw.view import View

_HISTORY_OPACITY = 0.55


def paint_main_box(
    easel: Easel[Surface], view: View, main: Rect, clock: Clock | None, tail_x: int | None
) -> Blits[Surface]:
    box, em, (x, y, width, height) = view.box, easel.em, main
    frame, name = easel.theme.frame(box.look.frame), easel.theme.name(box.look, box.area.language)
    tail = None
    if box.speaker is not None and width > 4 * em:
        wanted = width * (0.42 if easel.upwards else 0.16) if tail_x is None else tail_x
        # In steps, so that a walking speaker does not redraw the frame for every pixel.
        steps = round(min(max(wanted, 1.8 * em), width - 1.8 * em) / (em / 2))
        tail = Tail(round(steps * em / 2), easel.upwards)
    blits = easel.frame(box.look.frame, main, tail)
    opacity = _HISTORY_OPACITY if view.history_position else 1.0
    left, top = easel.inset(1)
    blits += easel.text(box, easel.ink(box.look.frame, opacity), (x + left, y + top), clock)
    # Tags share the top edge with an upward tail, and give way to it.
    side = tail.x / width if tail and tail.points_up else 0.5
    if name:
        at = x + round(width * 0.4 if side < 0.35 else em), y
        blits += easel.tag(name, box.area, frame, at)
    if view.history_position:
        place = " / ".join(map(str, view.history_position))
        at = x + round(width * 0.62 if side > 0.7 else width - left), y
        blits += easel.tag(place, box.area, frame, at, from_right=True)
    if view.has_more and (clock is None or view.time % 1 < 0.7):
        mark = easel.art(sprites.pointer, round(0.62 * em), easel.accent, 1)
        blits.append((mark, (x + width - round(1.15 * em), y + height - round(0.85 * em))))
    return blits
