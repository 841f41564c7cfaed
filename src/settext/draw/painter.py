"""The painter: lays a dialogue out as a list of pictures and places, for any front end to show.

It does two things. `fit` gives the dialogue the text area that the box will have, before any letter
is typed. `draw` works a frame out as parts (see `lettering`), and keeps those until the controls'
revision, one of the painter's attributes or the main speaker's place changes.
"""

from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache
from typing import Any, Generic, NamedTuple, TypeVar

from PIL import Image

from settext.core.errors import Field, excerpt, of_type, refusal
from settext.core.source import Key
from settext.draw.backlog import BacklogPanel
from settext.draw.bubbles import BubbleBody, Bubbles, PlacedBubble, draw_bubbles, stand_in
from settext.draw.choices import ChoicesPanel
from settext.draw.context import DrawContext, View
from settext.draw.geometry import Point, Rect, Sides, sides_of
from settext.draw.lettering import Blits, Motion, Parts, at_time
from settext.draw.main_box import Aim, MainBox
from settext.draw.sizing import EM_PIXELS, Sizer
from settext.draw.theme import Theme, UnknownFrameWarning, number, numbers, rectangle
from settext.layout.box import Area, Box, Framing
from settext.layout.passage import Look
from settext.layout.typesetter import is_rtl_language
from settext.markup.setup import Setup
from settext.runtime.barks import Bark
from settext.runtime.controls import Controls
from settext.runtime.dialogue import Dialogue
from settext.runtime.typist import Bubble

Speakers = Mapping[Key, Point] | Callable[[Key], Point | None]
_Surface = TypeVar("_Surface")

_PLAIN_THEME = Theme()
_LARGEST_TEXT = 1000
_FRAMES_KEPT = 4  # Each with a rectangle has its own pictures of letters.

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

_SETTINGS = {*_CHECKS, "reduced_motion", "_screen", "_adapts"}


class _Fit(NamedTuple):
    """A dialogue's own text area, to go back to when the box no longer sets one."""

    dialogue: Dialogue
    setup: object
    sizer: Sizer
    own: Area
    has_own_width: bool
    imposed: Area


class _LastDrawn(NamedTuple):
    revision: object
    speaker: Key | None
    place: Point | None
    """Of the speaker, whom the host may move without a word."""
    parts: Parts


class _DrawnBark(NamedTuple):
    revision: int
    setups: object
    context: DrawContext
    bubbles: list[tuple[Box, Key | None, PlacedBubble]]
    """Each with what it says, and who."""


class Painter(Generic[_Surface]):
    """`convert` turns each picture, once, into whatever the screen takes.

    Attributes named as the keywords can be changed at any time. `rect` goes before `position`,
    and `text_size` before `scale`.
    """

    def __init__(
        self,
        convert: Callable[[Image.Image], _Surface],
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
        """Where the main box was last drawn. A frame's own rectangle does not count."""
        self.choices, self.bubbles, self.backlog = ChoicesPanel(), Bubbles(), BacklogPanel()
        self.context = DrawContext(convert, theme or _PLAIN_THEME, EM_PIXELS * (scale or 1))
        self._sizers, self._main_boxes = lru_cache(1)(Sizer), lru_cache(1)(MainBox)
        self._contexts = lru_cache(_FRAMES_KEPT)(DrawContext)
        self._screen: Point | None = None
        self._adapts = True
        self._lent_theme: Theme | None = None
        self._last_fit: _Fit | None = None
        self._fitted_for: int | None = None
        self._frame: _LastDrawn | None = None
        self._taken: tuple[Sides, ...] = ()
        """By the main box and its choices, when they were last drawn."""
        self._barks: dict[Bark, _DrawnBark] = {}

    def __setattr__(self, name: str, value: Any) -> None:
        if name in _CHECKS and value is not None:
            value = _CHECKS[name]((name,), value)
        if name in _SETTINGS and not _is_same(getattr(self, name, ...), value):
            self._frame, self._fitted_for, self._barks = None, None, {}
        object.__setattr__(self, name, value)  # `vars` would slow every later read.

    @property
    def _sizer(self) -> Sizer:
        return self._sizer_for(self._adapts)

    def _sizer_for(self, adapts: bool) -> Sizer:
        sizes = self.rect, self.text_size, self.scale, self.position
        return self._sizers(self.theme or _PLAIN_THEME, *sizes, self._screen, adapts)

    # Fitting.

    def fit(self, controls: Controls, screen_size: Sequence[int] | None = None) -> None:
        """Have text laid out as it will be drawn, from now on. `draw` does so too.

        Without a `rect`, the text area may depend on the screen's size, so give that.
        Controls that have no theme, for names and bleeps, get this painter's.
        """
        if screen_size is not None and screen_size != self._screen:
            width, height = numbers(("screen_size",), screen_size, 2, "(width, height)")
            self._screen = max(width, 1), max(height, 1)
        controls._before_typing = controls._before_typing or self.fit
        theme, dialogue = controls.theme, controls.dialogue
        if theme is not self.theme and (theme is None or theme is self._lent_theme):
            controls.theme = self._lent_theme = self.theme
        if dialogue and dialogue._revision != self._fitted_for:
            if not dialogue.finished:
                self.fitted(dialogue)
            self._fitted_for = dialogue._revision

    def fitted(self, dialogue: Dialogue) -> Dialogue:
        """Give a dialogue the box's text area, the theme's spacing, and space for portraits."""
        setup = dialogue._player.setup
        self._adapts = setup.rules.adapts_to_screen
        area, sizer = setup.area, self._sizer
        last = self._last_fit if self._last_fit and self._last_fit.dialogue is dialogue else None
        if last and last.setup is setup and last.sizer is sizer:
            return dialogue
        own, has_own_width = _own_area(setup)
        # A size that differs from the last fit's is one that the host has configured since.
        if last and area.width == last.imposed.width:
            own = own._replace(width=last.own.width, box_width=last.own.box_width)
            has_own_width = last.has_own_width
        if last and area.height == last.imposed.height:
            own = own._replace(height=last.own.height)
        _impose(sizer.fitted(own, has_own_width), dialogue)
        setup = dialogue._player.setup
        self._last_fit = _Fit(dialogue, setup, sizer, own, has_own_width, setup.area)
        return dialogue

    # Drawing a game's frames.

    def draw(self, controls: Controls, screen_size: Sequence[int]) -> list[tuple[_Surface, Point]]:
        """List the pictures of this frame, back to front, each with its top left corner."""
        if screen_size != self._screen:
            self.fit(controls, screen_size)
        last = self._frame
        is_current = last and last.revision == controls._revision
        if last and is_current and self._place_of(last.speaker) == last.place:
            blits = at_time(last.parts, controls.dialogue._player.progress.now)
        else:
            self.fit(controls)
            blits = self._draw_dialogue(controls)
        has_barks = controls.barks._all and controls._is_listening
        return self._draw_barks(controls) + blits if has_barks else blits

    def _draw_dialogue(self, controls: Controls) -> Blits:
        if self._frame or self._taken or self.bubbles.placed:
            self._frame, self._taken, self.bubbles.placed = None, (), []
        if not controls.active:
            self.choices.clear()
            return []
        screen = self._sizer.screen_rect
        if not controls._is_listening:
            self.choices.put_away()
            return [] if controls.hidden else self._paint_backlog(controls, screen)
        view, progress = View.of(controls), controls.dialogue._player.progress
        if controls.dialogue.wait is None:
            offset = progress.offset
            view = view._replace(typed_since=lambda: progress.offset - offset)
        speaker, parts = view.box.speaker, list(filter(None, self._paint(view, screen)))
        self._frame = _LastDrawn(controls._revision, speaker, self._place_of(speaker), parts)
        return at_time(parts, view.time)

    def _draw_barks(self, controls: Controls) -> Blits:
        """Each keeps clear of the dialogue, of all who speak, and of the barks before it."""
        barks, bubbles, taken, place_of = {}, [], self._taken, self._place_of
        for bark in controls.barks:
            drawn, dialogue = self._barks.get(bark), bark._dialogue
            if not drawn or drawn.revision != dialogue._revision:
                drawn = self._paint_bark(bark, drawn)
            barks[bark] = drawn
            for _, speaker, bubble in drawn.bubbles:
                bubbles.append((bubble, place_of(speaker), dialogue._player.progress.now))
        if barks != self._barks:
            self._barks = barks
        for bubble in self.bubbles.placed:
            taken += bubble.whole
        if bubbles and self._frame and self._frame.place:
            (x, y), (a, b, c, d) = self._frame.place, bubbles[0][0].speaker
            taken += ((x + a, y + b, x + c, y + d),)
        return draw_bubbles(bubbles, taken)

    def _paint_bark(self, bark: Bark, last: _DrawnBark | None) -> _DrawnBark:
        dialogue, own = bark._dialogue, bark._own_setup
        if last and last.setups == (own, dialogue._player.setup):
            context = last.context
        else:  # Its letters are those that the main box would have.
            sizer = self._sizer_for(own.rules.adapts_to_screen)
            area = sizer.fitted(*_own_area(own))
            if sizer.adapts:
                _impose(area.for_look(Look(in_bubble=True)), dialogue)
            context = self._contexts(self._convert, sizer.theme, sizer.em(area))
            context = context.on(sizer.screen_rect, is_rtl_language(area.language))
        player, bubbles = dialogue._player, []
        motion = None if self.reduced_motion else Motion(dialogue.seed, player.letter_age)
        progress, offset = player.progress, player.progress.offset
        kept = {box: it for box, _, it in last.bubbles} if last and last.context is context else {}
        for each in bark.bubbles:
            self._warn_of_unknown_frame(each.box, context)
            assert context.screen
            if not (bubble := kept.pop(each.box, None)):
                bubble = PlacedBubble(BubbleBody(context, each.box, None), context.screen)
            body, is_line = bubble.body, each.box.look.in_bubble
            typed = player.typist.box if is_line else each._replace(box=body.box).typed
            since = (lambda: progress.offset - offset) if is_line and not dialogue.wait else None
            bubble.text = context.text(typed, body.frame.ink, body.origin, motion, since)
            bubbles.append((each.box, bark._who(each.box.speaker), bubble))
        return _DrawnBark(dialogue._revision, (own, player.setup), context, bubbles)

    @property
    def option_rects(self) -> dict[int, Rect]:
        """Where the options were last drawn that are in view and can be chosen, by index."""
        return self.choices.option_rects

    @property
    def entry_rect(self) -> Rect | None:
        """Where a name or number is being typed, for an input method's window to stand by."""
        return self.choices.entry_rect

    def option_at(self, x: float, y: float) -> int | None:
        """Return the option that was last drawn at a point, if it can be chosen.

        While the backlog is open, its entries that have a voice clip are the options.
        """
        rects = self.backlog.entry_rects or self.option_rects
        return next((index for index, rect in rects.items() if rect.holds(x, y)), None)

    # Drawing still pictures.

    @property
    def em(self) -> float:
        """The text size of the last box that was measured or drawn."""
        return self.context.em

    def size(self, box: Box) -> Point:
        context = self._use_context(box.area, self.context.screen)
        if box.look.in_bubble:
            return self.bubbles.body(context, box, (None, 0)).size
        return self._sizer.of(box.area).plan(box).size

    def paint(self, view: View) -> list[tuple[_Surface, Point]]:
        """List a view's pictures, with no screen around them, and the box at (0, 0)."""
        return at_time(self._paint(view, None), view.time)

    # Both.

    def _use_context(self, area: Area, screen: Rect | None) -> DrawContext:
        context, sizer = self.context, self._sizer.of(area)
        theme, em = sizer.theme, sizer.em(area)
        if em != context.em or theme is not context.theme:
            context = self._contexts(self._convert, theme, em)
        self.context, self._frame = context.on(screen, is_rtl_language(area.language)), None
        return self.context

    def _paint_backlog(self, controls: Controls, screen: Rect | None) -> Blits:
        """The backlog may open when there is no dialogue that has been fitted."""
        setup = controls._setup
        self._adapts = setup.rules.adapts_to_screen
        area = self._sizer.fitted(setup.area.unframed, True)
        return self.backlog.paint(self._use_context(area, screen), controls.backlog, area)

    def _paint(self, view: View, screen: Rect | None) -> Parts:
        box, sizer = view.box, self._sizer.of(view.box.area)
        if box.look.in_bubble and box.lines:  # As `wrap` gives it.
            box = Box((), box.area, box.look._replace(hidden=True))
            view = view._replace(box=box, bubbles=[*view.bubbles, Bubble(view.box)])
        if view.prompt and box.is_empty and not box.kept and self._has_nothing_to_show(box):
            view = view._replace(box=box._replace(look=box.look._replace(hidden=True)))
        context, plan = self._use_context(box.area, screen), sizer.plan(box)
        corner = sizer.corner(plan.size, context.em) if screen else (0, 0)
        rect = Rect(*corner, *plan.size)
        if sizer.rect == self.rect:
            self.drawn_rect = rect
        x, y = self._place_of(box.speaker) or (None, None)
        if x is None and self.speaker_x is not None:
            x = round(self.speaker_x)
        motion = None if self.reduced_motion else Motion(view.seed, view.letter_age)
        self._warn_of_unknown_frame(line := view.box_or_bubble, context)
        if line.look.in_bubble:
            size = self.bubbles.body(context, line, view.status).size
            rect = stand_in(rect, size, screen, is_placed=y is not None)
        look = view.box.look
        if box.kept:  # The plate on a page's edge names who speaks first on it.
            look = box.kept[0].first_look._replace(hidden=look.hidden)
        empty, aim = Box((), box.area, look), Aim.at(x, y, rect, context)
        main = self._main_boxes(context, empty, view.status, rect, plan, aim)
        parts = main.paint(view, motion)
        on_left = context.mirrored if x is None else x > rect.x + rect.width * 0.55
        parts += self.choices.paint(context, view, main, motion, on_left)
        self._taken = tuple(sides_of(each) for each in (*main.taken, self.choices.rect) if each)
        if view.bubbles:
            place_of, taken = self._place_of, self._taken
            parts.append(self.bubbles.paint(context, view, place_of, main, motion, taken))
        return parts

    def _warn_of_unknown_frame(self, box: Box, context: DrawContext) -> None:
        frame = box.look.frame
        if frame not in context.theme.frame_keys and box.lines:
            run = box.lines[-1].passage.run_at(box.lines[-1].start)
            cause = f"the theme has no frame '{excerpt(str(frame), 40)}', so frame 0 shows"
            context.lettering.warn(UnknownFrameWarning, run, cause)

    def _has_nothing_to_show(self, box: Box) -> bool:
        """Whether an empty box under a prompt may go, as for a menu. The game's own stays."""
        theme = self.theme or _PLAIN_THEME
        is_someone = theme.name(box.look, box.area.language) or box.speaker in theme.characters
        return self._adapts and theme.choices != "inside" and not is_someone

    def _place_of(self, speaker: Key | None) -> Point | None:
        """Return where on the screen the host says that a speaker is."""
        speakers = self.speakers
        if speaker is None or speakers is None:
            return None
        if (place := speakers(speaker) if callable(speakers) else speakers.get(speaker)) is None:
            return None
        try:
            x, y = place
            return round(x), round(y)
        except (TypeError, ValueError, OverflowError):
            raise refusal(("speakers", speaker), "a point (x, y) or None", place) from None


def _own_area(setup: Setup) -> tuple[Area, bool]:
    """Return it without a painter's framing, and whether the host has chosen its width."""
    has_own_width = "width" in setup.given or "width" in setup.script.settings.options
    return setup.area._replace(**Framing(setup.rules.leading)._asdict()), has_own_width


def _impose(wanted: Area, dialogue: Dialogue) -> None:
    changes = {
        name: getattr(wanted, name)
        for name in ("width", "height", "font", "framing")
        if getattr(wanted, name) != getattr(dialogue._player.setup.area, name)
    }
    if changes:
        dialogue._configure_for_front_end(**changes)


def _is_same(old: object, new: object) -> bool:
    """A game may assign the same in every frame. Equal dicts can go separate ways, though."""
    return old is new or (isinstance(new, int | float | tuple) and old == new)
