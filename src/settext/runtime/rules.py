"""The `fit` rules, under which text always fits its box, and the choice of rule sets.

`Rules`, in `setup.py`, says what each part means.
"""

from settext.bugfables.backtracking import GameHistory
from settext.bugfables.options import GameOptions
from settext.bugfables.rules import GAME
from settext.bugfables.text_areas import TEXT_AREAS, text_area_opening
from settext.core.source import Markup
from settext.fonts.font import Font
from settext.fonts.loading import default_font
from settext.layout.box import ANY_HEIGHT, Area
from settext.layout.typesetter import FIT_SETTER
from settext.markup.values import FIT_DIALECT, Role
from settext.runtime.history import History, ReadHistory
from settext.runtime.setup import Rules
from settext.script.script import Script


def _main_area(
    language: str, font: Font | None, width: float | None, game: GameOptions, script: Script
) -> Area:
    font = font or default_font(language)
    width = width or font.default_width
    return Area(FIT_SETTER, font, language, width, width, 3, FIT.leading)


def _area_for(role: Role, main: Area, game: GameOptions) -> Area:
    if role is not Role.BUBBLE:
        return main._replace(height=TEXT_AREAS[role].lines)
    width = max(main.width * 0.4, min(main.width, 4.0))
    return main._replace(width=width, box_width=width, height=ANY_HEIGHT)


FIT = Rules(
    name="fit",
    is_game=False,
    dialect=FIT_DIALECT,
    main_area=_main_area,
    area_for=_area_for,
    opening=text_area_opening,
    leading=1.3,
    adapts_to_screen=True,
    breaks_ahead=False,
    is_markup=lambda value: isinstance(value, Markup),
    waits_before_clearing=True,
    end_forbids_back=True,
    formats_late_menus=True,
    has_drawing_quirks=False,
    list_lines={},
    shows_names=True,
    most_money=2**63 - 1,
)

RULE_SETS = {rules.name: rules for rules in (FIT, GAME)}


def new_history(rules: Rules) -> History:
    """It is no part of `Rules`, since a history depends on the `Setup` that holds those."""
    return GameHistory() if rules.is_game else ReadHistory()
