"""The `game` rules, which predict what Bug Fables does, and its breaker as a public function.

`Rules`, in `markup/setup.py`, explains each part of `GAME`.
"""

from collections.abc import Sequence
from functools import lru_cache

from settext.bugfables.backtracking import GameHistory
from settext.bugfables.limits import GAME_SLOTS, QUESTS
from settext.bugfables.names import LORE_LIST, wrap_limit
from settext.bugfables.options import GameOptions
from settext.bugfables.organise_lines import organise
from settext.bugfables.tables import TEXT_AREAS, text_area_opening
from settext.bugfables.typesetter import game_font, game_typesetter
from settext.core.errors import UsageError, excerpt
from settext.core.languages import language_tag
from settext.core.source import Key, Source, Span, new_tuple
from settext.core.state import State
from settext.fonts.font import Font
from settext.fonts.loading import FontChoice, load_font
from settext.layout.box import Area
from settext.markup.commands import binder_for
from settext.markup.setup import Rules, as_script
from settext.markup.tokens import untokenize
from settext.markup.values import Dialect, Role
from settext.script.script import Lines, Script, ScriptLine

GAME_DIALECT = Dialect(
    names=False,
    literal_bars=False,
    has_game_limits=True,
    ignores_unknown_words=True,
    integer_bits=32,
    integers_wrap=True,
    has_rich_text=False,
)

_BOX_WIDTH = 11.0
_LISTS_THAT_LEAD_NOWHERE = (-3, -2, -1, *range(9, 18), 19, 20, 21, 32, 35)


def _main_area(
    language: str, font: Font | None, width: float | None, game: GameOptions, script: Script
) -> Area:
    font = font or game_font(game.slot, script.settings.game_fonts)
    width = width or wrap_limit(game.slot)
    box_width = game.box_width or max(width, _BOX_WIDTH)
    return Area(game_typesetter(game.slot), font, language, width, box_width, 3, GAME.leading)


def _area_for(role: Role, main: Area, slot: str) -> Area:
    if role is Role.BUBBLE:
        return main._replace(width=3.5 if slot == "en" else 3.25, box_width=4.0, height=2)
    text_area = TEXT_AREAS[role]
    width, box_width, _ = text_area.wrapping_in(slot)
    # Its lines are as tall as its text.
    height, leading = text_area.lines, text_area.size[1]
    return main._replace(width=width, box_width=box_width, height=height, leading=leading)


def _opening(role: Role, slot: str) -> str:
    is_shrunk = role.is_main_box and slot == "ja"
    return "|size,0.8,0.9|" if is_shrunk else text_area_opening(role, slot)


def _key_fault(bank: str, key: Key) -> str | None:
    if isinstance(key, str):
        if bank == "quest" and key in QUESTS.split():
            return None
        return f"the game's rules have only numbers, and '{excerpt(key)}' is a name"
    if bank in GAME_SLOTS and key not in range(GAME_SLOTS[bank]):
        return f"the game has only {bank}.0 to {bank}.{GAME_SLOTS[bank] - 1}"
    return "the game's ids start at 0" if key < 0 else None


GAME = Rules(
    name="game",
    is_game=True,
    dialect=GAME_DIALECT,
    history=GameHistory,
    key_fault=_key_fault,
    main_area=_main_area,
    area_for=_area_for,
    opening=_opening,
    leading=1.0,
    adapts_to_screen=False,
    breaks_ahead=True,
    is_markup=lambda value: True,
    waits_before_clearing=False,
    end_forbids_back=False,
    formats_late_menus=False,
    has_drawing_quirks=True,
    list_lines={LORE_LIST: -66, **dict.fromkeys(_LISTS_THAT_LEAD_NOWHERE, -1)},
    shows_names=False,
    most_money=999,
)


def organise_lines(
    text: str,
    max_offset: float,
    *,
    size: float = 1.0,
    font: FontChoice | None = None,
    font_size: int | None = None,
    language: str | int = "en",
    english_break_fix: bool = False,
    paused: bool = False,
    shop: bool = False,
    key_labels: Sequence[str] | None = None,
    state: State | None = None,
    script: Script | Lines | None = None,
) -> str:
    """Return `text` with the line breaks that the game's OrganiseLines would put in."""
    language = language_tag(language)
    if language == "ja":  # Before tokenizing, so that even a stray bar passes, as in the game.
        return text
    if not abs(max_offset) < 1e30 or not abs(size) < 1e30:
        raise UsageError(f"max_offset and size must be finite, not {max_offset} and {size}")
    source = new_tuple(Source, (text, "<text>", 1, 1, None, ""))
    if isinstance(text, ScriptLine):
        source, script = text.source, script or text.script
    script = as_script(script)
    labels = None if key_labels is None else tuple(key_labels)
    game = _game_options(
        slot=language,
        paused=paused,
        shop=shop,
        english_break_fix=english_break_fix,
        key_labels=labels,
    )
    tokens = organise(
        binder_for(GAME_DIALECT).tokenize(text, new_tuple(Span, (source, 0, False))),
        max_offset,
        size,
        game_font(language, script.settings.game_fonts)
        if font is None
        else load_font(font, language, font_size),
        game,
        state.strings if state else {},
        script,
    )
    return untokenize(tokens)


@lru_cache(maxsize=32)
def _game_options(**keywords: object) -> GameOptions:
    return GameOptions.of(keywords)
