"""What a dialogue runs under: its rules, its text area, its script and its commands.

`runtime/options.py` makes a `Setup` from keywords, and has the `fit` rules. The `game` rules are in
`bugfables/rules.py`. Each rule set has its own kind of `History`.
"""

from collections.abc import Callable, Container, Mapping
from copy import copy
from functools import lru_cache
from typing import TYPE_CHECKING, Any, NamedTuple, Self

from settext.bugfables.options import GameOptions
from settext.bugfables.tables import start_style
from settext.core.errors import UsageError
from settext.core.languages import language_tag, standard_tag
from settext.core.source import Key
from settext.fonts.font import ACTION_KEYS, Font
from settext.layout.box import ANY_HEIGHT, Area, Box
from settext.layout.passage import Look, Passage, Style
from settext.markup.binding import Binder
from settext.markup.marks import Wait
from settext.markup.values import Dialect, Role
from settext.script.script import Lines, Script
from settext.script.texts import ScriptText

if TYPE_CHECKING:
    from settext.translation.catalog import Catalog

NO_SCRIPT = Script()

_AreaFor = Callable[[Role, Area, str], Area]
_UNWRAPPED = Role.LABEL, Role.DESCRIPTION


class Rules(NamedTuple):
    """A rule set. Code asks for the part that it needs, and not which set is in force."""

    name: str
    is_game: bool
    """Whether the text is for Bug Fables' own files, which hold no Yarn."""
    dialect: Dialect
    history: type["History"]
    key_fault: Callable[[str, Key], str | None]
    """Says why no script can name a key in a bank such as `flag` or `items`, if that is so."""
    main_area: Callable[[str, Font | None, float | None, GameOptions, Script], Area]
    """Takes the language, and the font and the width if the host has chosen them."""
    area_for: _AreaFor
    """Returns the area of a role, given the main one and the slot."""
    opening: Callable[[Role, str], str]
    """Returns the markup that a string of a role starts with in a slot."""
    leading: float
    adapts_to_screen: bool
    """Whether a front end may lay text out in its own font, or must show the game's breaks."""
    breaks_ahead: bool
    """Whether a string goes through OrganiseLines before it is run."""
    is_markup: Callable[[str], bool]
    """Says whether the commands in a value from `State` run."""
    waits_before_clearing: bool
    end_forbids_back: bool
    """To the game, `end` only takes away the last chance to go back."""
    formats_late_menus: bool
    """Whether `menu` takes its formats even where the breaker has not replaced it."""
    has_drawing_quirks: bool
    """Whether `mothfly` adds spaces, and `center,reset` goes back to the first line."""
    list_lines: Mapping[int, int]
    """By kind of list, the line that a pick leads to whatever `pickitem` says. -1 is none."""
    shows_names: bool
    """Whether the player sees who speaks, so that names need translating."""
    most_money: int


class Placing(NamedTuple):
    """How a string of one role starts."""

    role: Role
    area: Area
    style: Style
    limit: float | None
    """What the game breaks its lines at; None is nowhere."""
    opening: str
    """The markup that the game puts before it."""


BOUND_KEYS = "_bound_keys"
"""The keyword under which a front end's labels travel with the options. It is not for hosts."""

_BUTTONS = "up", "down", "back", "forward", "confirm", "skip"
"""The actions that have a place in `key_labels`, in its order."""


class Setup(NamedTuple):
    """A dialogue's options, settled."""

    rules: Rules
    area: Area
    """That of the main box."""
    game: GameOptions
    script: Script
    binder: Binder
    handles: frozenset[str]
    """The commands that hold the dialogue until the host resumes it."""
    given: Mapping[str, Any]
    """The keywords that this was settled from."""
    declared_commands: Mapping[str, Any]
    """The host's own, from the settings and the keywords."""
    catalog: "Catalog | None" = None
    """`script` is in its words."""

    @property
    def locale(self) -> str:
        """The language's tag with its region, which layout drops for some languages."""
        given, own = self.given, self.script.settings.options.get("language")
        translated = self.catalog and self.catalog.locale
        tag = str(given.get("language") or translated or given.get("source_language") or own)
        is_whole = not tag.isdigit() and language_tag(tag) == self.area.language
        return standard_tag(tag if is_whole else self.area.language)

    @property
    def reversible(self) -> frozenset[str]:
        """The commands that a rollback may pass."""
        return frozenset(self.given.get("reversible", ()))

    @property
    def key_caps(self) -> Mapping[str, str]:
        """By action. A host's `key_labels` come first, then what the front end has bound."""
        is_chosen = "key_labels" in self.given or "key_labels" in self.script.settings.options
        chosen = dict(zip(_BUTTONS, self.game.key_labels, strict=False)) if is_chosen else {}
        return ACTION_KEYS | dict(self.given.get(BOUND_KEYS, ())) | chosen

    def with_translated_name(self, look: Look) -> Look:
        names = self.catalog.names if self.catalog and look.speaker is not None else {}
        name = names.get(str(look.speaker))
        return look._replace(speaker_name=name, is_name_translated=True) if name else look

    def for_text(self, text: ScriptText) -> "Setup":
        """Return this setup as it is where the game shows a string of its tables."""
        situation = text.situation
        return self._replace(game=self.game._replace(**situation)) if situation else self

    def placing(self, role: Role) -> Placing:
        area, opening = self.area_for(role), self.rules.opening(role, self.game.slot)
        limit = None if role in _UNWRAPPED else area.width
        return Placing(role, area, self.style_for(role), limit, opening)

    def area_for(self, role: Role) -> Area:
        if role.is_main_box:
            return self.area
        return _area_beside(self.area, role, self.game.slot, self.rules.area_for)

    def style_for(self, role: Role) -> Style:
        return start_style(role, self.game.slot)


@lru_cache(maxsize=64)  # Every bubble and label asks.
def _area_beside(main: Area, role: Role, slot: str, area_for: _AreaFor) -> Area:
    area = main.unframed
    return area._replace(height=ANY_HEIGHT) if role is Role.LABEL else area_for(role, area, slot)


def as_script(script: Script | Lines | None) -> Script:
    if isinstance(script, str):
        raise UsageError("script must be a Script, a list or a dict; open a file with Script.load")
    return NO_SCRIPT if script is None else script if isinstance(script, Script) else Script(script)


FIRST_BOX = "this is the first box"


class History:
    """What going back needs. This one remembers nothing, for text that nobody pages through.

    The interpreter and typing each tell a history what they do, and it listens to one of them.
    """

    # What the interpreter tells it.

    recorded_commands: Container[str] = ()
    """If there are any, going back runs them again, and a box may not come back as it was."""

    def record(self, markup: str) -> None:
        """Note one of `recorded_commands` as it is read, even if it is then passed over."""

    def record_line(self, name: str, markup: str, style: Style) -> None:
        """Note `line`, or a command of its family, as it runs."""

    def record_letters(self, letters: str, style: Style) -> None:
        pass

    def store(self, setup: Setup, style: Style, wrap_limit: float | None) -> None:
        """End a textbox, at `next` or `goto`."""

    def restart(self, style: Style) -> None:
        """Forget the current textbox."""

    def wipe(self, style: Style, reason: str) -> None:
        """Forget everything."""

    def checkpoint(self) -> object:
        """Return what `rewound` needs, at a cost that does not grow with the history."""
        return None

    def rewound(self, checkpoint: object) -> Self:
        """Return a copy without what the interpreter has told it since."""
        return copy(self)

    def latest(self) -> Self:
        """Return a copy that is cheap, since it has only what tells whether going back works."""
        return self

    def live_entry(self) -> str:
        """Return the markup that the live box would come back as, unless it comes back as is."""
        return ""

    # What typing tells it.

    def keep_box(self, box: Box, area: Area) -> None:
        """Note a box that the player has seen, as it is cleared. `area` is the dialogue's."""

    def keep_passage(self, passage: Passage) -> None:
        """Note a passage, after its last box."""

    def lay_out(self, area: Area) -> Box | None:
        """Make the boxes of the earlier passages again, and return the last."""
        return None

    def keep_live(self, live: list[Box]) -> None:
        """After `lay_out`, note those boxes of the live passage that were read."""

    def broken_anew(self, setup: Setup, wrap_limit: float | None) -> Self:
        """Return this history for another area, if it holds breaks of its own."""
        return self

    def go_where(self, other: Self, setup: Setup, style: Style, wrap_limit: float | None) -> None:
        """Go back as far as the player is in the same history in other words."""

    # What the player does with it.

    def why_not_back(self, wait: Wait) -> str | None:
        return FIRST_BOX

    def back(self, setup: Setup, style: Style, wrap_limit: float | None) -> None:
        pass

    def forward(self) -> bool:
        """Step towards the live box. Return whether the key is used up, or passes the wait."""
        return False

    def shown(self, setup: Setup, look: Look) -> Box | None:
        """Return the box to show in place of the live one."""
        return None

    def earlier(self, setup: Setup, last: Passage | None) -> list[Passage]:
        """Return the passages before the live one. `last` is the final one, once all is over."""
        return []

    @property
    def position(self) -> tuple[int, int] | None:
        """Which box of how many shows, from 1. None while the live box does."""
        return None

    def trace(self) -> dict[str, object]:
        return {}

    # What a save keeps of it. Whatever is false or empty is left out there.

    def written(self, write: Callable[[Passage], object]) -> dict[str, object]:
        return {}

    def read(self, data: dict[str, Any], read: Callable[[Any], Passage]) -> "History":
        """Return the history of this kind that `written` has described."""
        return self


NO_HISTORY = History()
