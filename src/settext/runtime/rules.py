"""The two rule sets. Each is a value made of parts; no other code asks which one is in force."""

from collections.abc import Callable, Mapping
from typing import NamedTuple

from settext.bugfables.backtracking import GameHistory
from settext.bugfables.typesetter import GAME_SETTER, game_font
from settext.core.source import Markup
from settext.fonts.font import Font
from settext.fonts.loading import default_font
from settext.layout.box import ANY_HEIGHT, Area, Typesetter
from settext.layout.typesetter import FIT_SETTER
from settext.markup.values import FIT_DIALECT, GAME_DIALECT, Dialect
from settext.runtime.history import History, ReadHistory

GAME_BOX_WIDTH = 11.0

_LORE_LIST = 22
_LISTS_THAT_LEAD_NOWHERE = (-3, -2, -1, *range(9, 18), 19, 20, 21, 32, 35)


class Rules(NamedTuple):
    name: str
    dialect: Dialect
    breaks_ahead: bool
    """Whether a string goes through OrganiseLines before it is run."""
    typesetter: Typesetter
    new_history: Callable[[], History]
    is_markup: Callable[[str], bool]
    """Says whether the commands in a value from `State` run."""
    plays_stories: bool
    waits_before_clearing: bool
    end_forbids_back: bool
    """To the game, `end` only takes away the last chance to go back."""
    formats_late_menus: bool
    """Whether `menu` takes its formats even where the breaker has not replaced it."""
    has_drawing_quirks: bool
    """Whether `mothfly` adds spaces, and `center,reset` goes back to the first line."""
    list_lines: Mapping[int, int]
    """By kind of list, the line that a pick leads to whatever `pickitem` says. -1 is none."""
    adapts_to_screen: bool
    """Whether a face may lay text out in its own font, as opposed to showing the game's breaks."""
    shows_names: bool
    """Whether the player sees who speaks, so that names need translating."""
    most_money: int
    has_slots: bool
    """Whether text stands in one of the game's slots. Without, its language is its slot."""
    openings: Mapping[str, str]
    """By slot, markup that every dialogue starts with."""
    default_font: Callable[[str, Mapping[str, tuple[str, int]]], Font]
    """Takes the slot, and the fonts imported from the game."""
    default_width: Callable[[Font, str], float]
    leading: float
    least_box_width: float
    """The box is this wide, or as wide as the wrap limit if that is more."""
    bubble_area: Callable[[Area], Area]


def _game_bubble(area: Area) -> Area:
    return area._replace(width=3.5 if area.slot == "en" else 3.25, box_width=4.0, height=2)


def _fit_bubble(area: Area) -> Area:
    width = max(area.width * 0.4, min(area.width, 4.0))
    return area._replace(width=width, box_width=width, height=ANY_HEIGHT)


GAME = Rules(
    name="game",
    dialect=GAME_DIALECT,
    breaks_ahead=True,
    typesetter=GAME_SETTER,
    new_history=GameHistory,
    is_markup=lambda value: True,
    plays_stories=False,
    waits_before_clearing=False,
    end_forbids_back=False,
    formats_late_menus=False,
    has_drawing_quirks=True,
    list_lines={_LORE_LIST: -66, **dict.fromkeys(_LISTS_THAT_LEAD_NOWHERE, -1)},
    adapts_to_screen=False,
    shows_names=False,
    most_money=999,
    has_slots=True,
    openings={"ja": "|size,0.8,0.9|"},
    default_font=game_font,
    default_width=lambda font, slot: 9.75 if slot == "en" else 10.5,
    leading=1.0,
    least_box_width=GAME_BOX_WIDTH,
    bubble_area=_game_bubble,
)

FIT = Rules(
    name="fit",
    dialect=FIT_DIALECT,
    breaks_ahead=False,
    typesetter=FIT_SETTER,
    new_history=ReadHistory,
    is_markup=lambda value: isinstance(value, Markup),
    plays_stories=True,
    waits_before_clearing=True,
    end_forbids_back=True,
    formats_late_menus=True,
    has_drawing_quirks=False,
    list_lines={},
    adapts_to_screen=True,
    shows_names=True,
    most_money=2**63 - 1,
    has_slots=False,
    openings={},
    default_font=lambda language, imported: default_font(language),
    default_width=lambda font, slot: font.default_width,
    leading=1.3,
    least_box_width=0.0,
    bubble_area=_fit_bubble,
)

RULE_SETS = {rules.name: rules for rules in (FIT, GAME)}
