"""What a dialogue runs under: its rules, its text area, its script and its commands.

`options.py` makes a `Setup` from keywords. The two values of `Rules` are `FIT`, in `rules.py`, and
`GAME`, in `bugfables/rules.py`.
"""

from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any, NamedTuple

from settext.bugfables.options import GameOptions
from settext.bugfables.text_areas import start_style
from settext.core.errors import UsageError
from settext.fonts.font import Font
from settext.layout.box import ANY_HEIGHT, NO_SLACK, Area
from settext.layout.passage import Look, Style
from settext.markup.binding import Binder
from settext.markup.values import Dialect, Role
from settext.script.script import Lines, Script
from settext.script.texts import ScriptText

if TYPE_CHECKING:
    from settext.translation.catalog import Catalog

NO_SCRIPT = Script()


class Rules(NamedTuple):
    """A rule set. Code asks for the part that it needs, and not which set is in force."""

    name: str
    is_game: bool
    """Whether the text is for Bug Fables' own files, which hold no Yarn."""
    dialect: Dialect
    main_area: Callable[[str, Font | None, float | None, GameOptions, Script], Area]
    """Takes the language, and the font and the width if the host has chosen them."""
    area_for: Callable[[Role, Area, GameOptions], Area]
    """Returns the area of a role, given the main one."""
    opening: Callable[[Role, GameOptions], str]
    """Returns the markup that a string of a role starts with."""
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
    catalog: "Catalog | None" = None
    """`script` is in its words."""

    @property
    def declared_commands(self) -> dict[str, Any]:
        return {
            **self.script.settings.options.get("commands", {}),
            **self.given.get("commands", {}),
        }

    def with_translated_name(self, look: Look) -> Look:
        names = self.catalog.names if self.catalog and look.speaker is not None else {}
        name = names.get(str(look.speaker))
        return look._replace(speaker_name=name, is_name_translated=True) if name else look

    def for_text(self, text: ScriptText) -> "Setup":
        """Return this setup as it is where the game shows a string of its tables."""
        situation = text.situation
        return self._replace(game=self.game._replace(**situation)) if situation else self

    def placing(self, role: Role) -> Placing:
        area, opening = self.area_for(role), self.rules.opening(role, self.game)
        limit = None if role in (Role.LABEL, Role.DESCRIPTION) else area.width
        return Placing(role, area, self.style_for(role), limit, opening)

    def area_for(self, role: Role) -> Area:
        if role.is_main_box:
            return self.area
        area = self.area._replace(insets=(), slack=NO_SLACK)
        if role is Role.LABEL:
            return area._replace(height=ANY_HEIGHT)
        return self.rules.area_for(role, area, self.game)

    def style_for(self, role: Role) -> Style:
        return start_style(role, self.game)


def as_script(script: Script | Lines | None) -> Script:
    if isinstance(script, str):
        raise UsageError("script must be a Script, a list or a dict; open a file with Script.load")
    return NO_SCRIPT if script is None else script if isinstance(script, Script) else Script(script)
