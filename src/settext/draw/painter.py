"""Lays a dialogue out as a list of pictures and places, for any screen to show."""

from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache
from typing import Any, Generic, NamedTuple

from PIL import Image

from settext.core.errors import Field, of_type
from settext.core.source import Key
from settext.draw.backlog import BacklogPanel
from settext.draw.bubbles import Bubbles
from settext.draw.choices import Choices
from settext.draw.context import TALLEST_FRAME, DrawContext, Speakers, place_of
from settext.draw.lettering import Clock
from settext.draw.main_box import MainBox, StillParts
from settext.draw.menus import Scene
from settext.draw.motion import Blits, Parts, Surface, at_time
from settext.draw.placing import Point, Rect
from settext.draw.sizing import EM_PIXELS, Sizer, Wishes, is_mirrored
from settext.draw.theme import Theme, number, numbers, rectangle
from settext.draw.view import View
from settext.layout.box import Area, Box, Framing
from settext.runtime.controls import Controls
from settext.runtime.dialogue import Dialogue
from settext.runtime.setup import Setup


class Fitting:
    """Remembers a dialogue's own area, to go back to when the box no longer sets one."""

    def __init__(self) -> None:
        self._dialogue: Dialogue | None = None
        self._done_for: tuple[Setup | None, Sizer | None] = None, None
        self._own: Area
        self._imposed: Area
        self._has_own_width = False

    def fit(self, dialogue: Dialogue, sizer: Sizer) -> None:
        setup = dialogue._player.setup
        is_known = dialogue is self._dialogue
        if is_known and setup is self._done_for[0] and sizer is self._done_for[1]:
            return
        area = setup.area
        own = area._replace(**Framing(setup.rules.leading)._asdict())
        has_own_width = "width" in setup.given or "width" in setup.script.settings.options
        # A size that differs from the last fit's is one that the host has configured since.
        if is_known and area.width == self._imposed.width:
            own = own._replace(width=self._own.width, box_width=self._own.box_width)
            has_own_width = self._has_own_width
        if is_known and area.height == self._imposed.height:
            own = own._replace(height=self._own.height)
        wanted = sizer.fitted(own, has_own_width)
        changes = {
            name: getattr(wanted, name)
            for name in ("width", "height", "font", "framing")
            if getattr(wanted, name) != getattr(area, name)
        }
        if changes:
            dialogue._configure_for_front_end(**changes)
        self._dialogue, self._done_for = dialogue, (dialogue._player.setup, sizer)
        self._own, self._imposed, self._has_own_width = (
            own,
            dialogue._player.setup.area,
            has_own_width,
        )


_PLAIN_THEME = Theme()
_LARGEST_TEXT = 1000

# Each takes the attribute's name and a value other than None, and returns what to keep.
_CHECKS: dict[str, Callable[[Field, Any], object]] = {
    "theme": lambda at, value: of_type(at, value, Theme, "a Theme (see Theme.load)"),
    "rect": lambda at, value: Rect(*rectangle(at, value)),
    "text_size": lambda at, value: number(at, value, 2, _LARGEST_TEXT),
    "scale": lambda at, value: number(at, value, 0, _LARGEST_TEXT / EM_PIXELS),
    "position": lambda at, value: numbers(at, value, 2, "a point (x, y)"),
    "speaker_x": lambda at, value: number(at, value, -1e9, 1e9),
    "speakers": lambda at, value: of_type(
        at, value, (Mapping, Callable), "a dict of points by speaker, or a function"
    ),
}

_SETTINGS = {*_CHECKS, "reduced_motion", "upwards", "_screen", "_adapts"}


class _LastDrawn(NamedTuple, Generic[Surface]):
    """What was last worked out. It serves for any time, until one of its causes changes."""

    revision: object
    places: list[tuple[Key | None, Point | None]]
    """Of the speakers, which the host may move without a word."""
    parts: Parts[Surface]


class Painter(Generic[Surface]):
    """`convert` turns each picture, once, into whatever the screen takes.

    Attributes named as the keywords can be changed at any time. `rect` goes before `position`,
    and `text_size` before `scale`.
    """

    def __init__(
        self,
        convert: Callable[[Image.Image], Surface],
        *,
        theme: Theme | None = None,
        rect: Sequence[float] | None = None,
        text_size: float | None = None,
        scale: float | None = None,
        position: Point | None = None,
        speakers: Speakers | None = None,
        reduced_motion: bool = False,
    ) -> None:
        self._convert = of_type(("convert",), convert, Callable, "a function")
        self.theme, self.rect, self.text_size = theme, rect, text_size
        self.scale, self.position = scale, position
        self.speakers: Speakers = {} if speakers is None else speakers
        self.reduced_motion = reduced_motion
        self.speaker_x: float | None = None
        """Where the tail points if `speakers` does not know."""
        self.drawn_rect = Rect(0, 0, 0, 0)
        """Where the main box was last drawn."""
        self.upwards = False
        self.choices: Choices[Surface] = Choices()
        self.bubbles: Bubbles[Surface] = Bubbles()
        self.backlog: BacklogPanel[Surface] = BacklogPanel()
        # The backlog may open when there is no dialogue that has been fitted.
        self._areas = lru_cache(maxsize=1)(lambda sizer, own: sizer.fitted(own, True))
        self._screen: Point | None = None
        self._adapts = True
        self._lent_theme: Theme | None = None
        self._placed_for: object = None
        self._fitted_for: int | None = None
        self._frame: _LastDrawn[Surface] | None = None
        self._still_parts: StillParts[Surface]
        self._fitting = Fitting()
        self._sizer = Sizer(Wishes(*self._wishes()))
        self._set_up(EM_PIXELS * (scale or 1))

    def __setattr__(self, name: str, value: Any) -> None:
        if name in _CHECKS and value is not None:
            value = _CHECKS[name]((name,), value)
        if name in _SETTINGS and not (name in vars(self) and _is_same(vars(self)[name], value)):
            vars(self).update(_frame=None, _fitted_for=None)
        vars(self)[name] = value

    # For a game.

    def fit(self, controls: Controls, screen_size: Sequence[int] | None = None) -> None:
        """Have text laid out as it will be drawn, from now on. `draw` does so too.

        Without a `rect`, the room for text may depend on the screen's size, so give that.
        Controls that have no theme, for names and bleeps, get this painter's.
        """
        if screen_size is not None and screen_size != self._screen:
            width, height = numbers(("screen_size",), screen_size, 2, "(width, height)")
            self._screen = max(width, 1), max(height, 1)
        controls._before_typing = controls._before_typing or self.fit
        theme, dialogue = controls.theme, controls.dialogue
        if theme is None or theme is self._lent_theme:
            controls.theme = vars(self)["_lent_theme"] = self.theme
        if dialogue and dialogue._revision != self._fitted_for:
            if not dialogue.finished:
                self._fit(dialogue)
            self._fitted_for = dialogue._revision

    def draw(self, controls: Controls, screen_size: Sequence[int]) -> Blits[Surface]:
        """List the pictures of this frame, back to front, each with its top left corner."""
        self.fit(controls, screen_size)
        frame = self._frame
        if not (
            frame and frame.revision == controls._revision and self._all_stand_at(frame.places)
        ):
            self._frame = None
            return self._draw_anew(controls)
        return at_time(frame.parts, controls.dialogue._player.progress.now)

    def _all_stand_at(self, places: list[tuple[Key | None, Point | None]]) -> bool:
        for speaker, place in places:  # noqa: SIM110  # A generator would cost more than the loop.
            if place_of(speaker, self.speakers) != place:
                return False
        return True

    def _draw_anew(self, controls: Controls) -> Blits[Surface]:
        if controls.hidden or not controls.active:
            self.choices.clear()
            return []
        if controls.backlog.is_open:
            self.choices.put_away()
            return self._paint_backlog(controls)
        view = View.of(controls)
        speakers = view.box.speaker, *(bubble.box.speaker for bubble in view.bubbles)
        places = [(each, place_of(each, self.speakers)) for each in speakers]
        parts = self._paint(view, None)
        self._frame = _LastDrawn(controls._revision, places, parts)
        return at_time(parts, view.time)

    @property
    def option_rects(self) -> dict[int, Rect]:
        """Where the options were last drawn that are in view and can be chosen, by index."""
        return self.choices.option_rects

    @property
    def entry_rect(self) -> Rect | None:
        """Where a name or number is being typed, for an input method's window to stand by."""
        return self.choices.entry_rect

    def option_at(self, x: float, y: float) -> int | None:
        """Return the option that was last drawn at a point, if it can be chosen."""
        return next((index for index, rect in self.option_rects.items() if rect.holds(x, y)), None)

    # For still pictures.

    @property
    def em(self) -> float:
        """The text size of the last box that was measured or drawn."""
        return self.context.em

    def size(self, box: Box) -> Point:
        return self._sizer_for(box.area).plan(box).size

    def paint(self, view: View) -> Blits[Surface]:
        """List a view's pictures, with no screen around them, and the box at (0, 0)."""
        self._frame = None
        return at_time(self._paint(view, (0, 0)), view.time)

    def _paint_backlog(self, controls: Controls) -> Blits[Surface]:
        setup = controls._setup
        self._adapts = setup.rules.adapts_to_screen
        area = self._areas(self._current_sizer(), setup.area)
        self._sizer_for(area)
        self.context.screen = self._screen and Rect(0, 0, *self._screen)
        return self.backlog.paint(self.context, controls.backlog, area)

    def _paint(self, view: View, corner: Point | None) -> Parts[Surface]:
        if view.prompt and view.box.is_empty and self._has_nothing_to_show(view.box):
            view = view._replace(box=view.box._replace(look=view.box.look._replace(hidden=True)))
        box = view.box
        speaker_at: tuple[int, int | None] | None = place_of(box.speaker, self.speakers)
        if speaker_at is None and self.speaker_x is not None:
            speaker_at = round(self.speaker_x), None
        grows_with = box.area.height > TALLEST_FRAME and box.lines
        setting = self._wishes(), corner, self.upwards, speaker_at
        causes = setting, box.area, box.look, grows_with, view.history_position, view.arrows
        if causes != self._placed_for:
            self._place(view, corner, speaker_at)
            self._placed_for = causes
        context, main, still = self.context, self.drawn_rect, self._still_parts
        context.speakers = self.speakers or {}
        clock = None if self.reduced_motion else Clock(view.time, view.seed, view.letter_age)
        parts = [] if box.hidden else self._main_box.paint(view, still, clock)
        if not view.prompt:
            self.choices.clear()
        if view.prompt or view.bubbles:
            scene = Scene.of(box, context.em, main, still.text, still.taken)
            on_left = speaker_at[0] > main.x + main.width * 0.55 if speaker_at else context.mirrored
            parts += self.choices.paint(context, view, scene, clock, on_left)
            if view.bubbles:
                parts += self.bubbles.paint(context, view.bubbles, scene, clock, self.choices.rect)
        return parts

    def _has_nothing_to_show(self, box: Box) -> bool:
        """Whether an empty box under a prompt may go, as for a menu. The game's own stays."""
        theme = self.theme or _PLAIN_THEME
        is_someone = theme.name(box.look, box.area.language) or box.speaker in theme.characters
        return self._adapts and theme.choices != "inside" and not is_someone

    def _place(
        self, view: View, corner: Point | None, speaker_at: tuple[int, int | None] | None
    ) -> None:
        sizer = self._sizer_for(view.box.area)
        context, plan = self.context, sizer.plan(view.box)
        main = self.drawn_rect = Rect(*corner or sizer.corner(plan.size, context.em), *plan.size)
        screen = context.screen = None if corner or not self._screen else Rect(0, 0, *self._screen)
        context.upwards = main.y + main.height // 2 > screen.height // 2 if screen else self.upwards
        self._still_parts = self._main_box.still_parts(view, main, plan, speaker_at)

    def _fit(self, dialogue: Dialogue) -> None:
        self._adapts = dialogue._player.setup.rules.adapts_to_screen
        self._fitting.fit(dialogue, self._current_sizer())

    def _wishes(self) -> tuple[Any, ...]:
        sizes = self.rect, self.text_size, self.scale, self.position
        return self.theme or _PLAIN_THEME, *sizes, self._screen, self._adapts

    def _current_sizer(self) -> Sizer:
        if (wishes := self._wishes()) != self._sizer.wishes:
            self._sizer = Sizer(Wishes(*wishes))
        return self._sizer

    def _sizer_for(self, area: Area) -> Sizer:
        """Make the draw context ready for text in this area, too."""
        sizer = self._current_sizer()
        em = sizer.em(area)
        if em != self.context.em or sizer.wishes.theme is not self.context.theme:
            self._set_up(em)
        self.context.mirrored, self._placed_for = is_mirrored(area.language), None
        self._frame = None
        return sizer

    def _set_up(self, em: float) -> None:
        self.context: DrawContext[Surface] = DrawContext(
            self._convert, self._sizer.wishes.theme, em
        )
        self._main_box = MainBox(self.context, self._sizer.portraits)


def _is_same(old: object, new: object) -> bool:
    """A game may assign the same in every frame. Equal dicts can go separate ways, though."""
    return old is new or (isinstance(new, int | float | tuple) and old == new)
