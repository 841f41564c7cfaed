"""Where an interpreter stands. Plain data, so that it can be copied and saved."""

from dataclasses import dataclass, field, replace

from settext.commands.values import Role
from settext.engine.steps import Stop
from settext.layout.box import Look, Style
from settext.markup.source import Key
from settext.markup.tokens import Token


@dataclass(slots=True)
class Frame:
    """A string being run. Its tokens are never changed, so copies share them."""

    tokens: list[Token]
    index: int = 0


@dataclass(slots=True)
class Cursor:
    role: Role
    style: Style
    wrap_limit: float | None
    """What the game breaks lines at; None is nowhere."""
    seed: int = 0
    look: Look = field(default_factory=Look)
    frames: list[Frame] = field(default_factory=list)
    """The current line, then whatever was inserted into it, innermost last."""
    passed: list[Token] = field(default_factory=list)
    """What has run of the current line, for breaking it anew."""
    stop: Stop | None = None
    size_locked: bool = False
    unread: bool = False
    """Whether letters were typed since the last wait or timed pause."""
    skips_closing_wait: bool = False
    commands_to_ignore: int = 0
    testing: bool = False
    quest_prompt: bool = False
    option: int | None = None
    """The position of the last option or item taken."""
    random_draws: int = 0
    names: dict[Key, int] = field(default_factory=dict)
    bubbles_shown: int = 0
    open_bubbles: dict[int, bool] = field(default_factory=dict)
    """By number, whether each is held open."""
    commands_run: int = 0
    characters_entered: int = 0
    """This and `commands_run` count since the last wait for input."""

    def copy(self) -> "Cursor":
        return replace(
            self,
            frames=[replace(frame) for frame in self.frames],
            passed=list(self.passed),
            names=dict(self.names),
            open_bubbles=dict(self.open_bubbles),
        )
