"""The two histories: the game's, kept as markup, and `fit`'s, kept as boxes.

A history is written to by the interpreter (`record`, `store`, `restart`, `wipe`) and by typing
(`keep`). Each listens to one of them. docs/backtracking.md maps the game's design to this file.
"""

import re
from abc import ABC, abstractmethod
from dataclasses import dataclass, field
from typing import Protocol

from settext.engine.steps import Wait
from settext.layout.box import Box, Style
from settext.markup.numbers import write_decimal


class Reprinter(Protocol):
    """What the game's history needs of the engine."""

    @property
    def style(self) -> Style: ...

    def break_entry(self, markup: str) -> str: ...

    def print_entry(self, markup: str) -> Box: ...


class History(ABC):
    is_closed_by_end = False
    """Whether `end` forbids going back. To the game it only takes away the last chance to."""

    def record(self, markup: str) -> None:  # noqa: B027
        """Note letters or a command that the game would note."""

    def store(self, printer: Reprinter) -> None:  # noqa: B027
        """End a textbox, at `next` or `goto`."""

    def restart(self, style: Style) -> None:  # noqa: B027
        """Forget the current textbox."""

    def wipe(self, style: Style, reason: str) -> None:  # noqa: B027
        """Forget everything."""

    def keep(self, box: Box) -> None:  # noqa: B027
        """Note a box that the player has seen, as it is cleared."""

    @abstractmethod
    def why_not_back(self, wait: Wait) -> str | None: ...

    @abstractmethod
    def back(self, printer: Reprinter) -> None: ...

    @abstractmethod
    def forward(self) -> bool:
        """Step towards the live box. Return whether the key is used up, or passes the wait."""

    @abstractmethod
    def shown(self, printer: Reprinter) -> Box | None:
        """Return the box to show in place of the live one."""

    @property
    @abstractmethod
    def position(self) -> tuple[int, int] | None:
        """Which box of how many shows, from 1. None while the live box does."""

    def trace(self) -> dict[str, object]:
        return {}


NOTED_ON_READING = {
    *("icon", "button", "size", "shaky", "wavy", "rainbow", "glitchy"),
    *("backline", "halfline", "quarterline"),
}
"""The commands that the game adds to its history before it decides whether to run them."""

FIRST_BOX = "this is the first box"


@dataclass
class GameHistory(History):
    """The game's four fields, under the game's names and spelling."""

    currentdialogue: int = 0
    diagstring: list[str] = field(default_factory=list)
    accumulated: list[str] = field(default_factory=list)
    backtacking: bool = False
    wiped_by: str | None = None

    @property
    def tempdiag(self) -> str:
        return "".join(self.accumulated)

    def record(self, markup: str) -> None:
        self.accumulated.append(markup)

    def store(self, printer: Reprinter) -> None:
        # Going back has stored this textbox already, and coming forward has counted it.
        if not self.backtacking:
            self.diagstring.append(printer.break_entry(self.tempdiag))
            self.currentdialogue += 1
        self.restart(printer.style)
        self.backtacking = False

    def restart(self, style: Style) -> None:
        self.accumulated = [f"|size,{write_decimal(style.size_x)},{write_decimal(style.size_y)}|"]

    def wipe(self, style: Style, reason: str) -> None:
        if self.diagstring:
            self.wiped_by = reason
        self.currentdialogue, self.diagstring = 0, []
        self.restart(style)

    def why_not_back(self, wait: Wait) -> str | None:
        if wait not in (Wait.NEXT, Wait.CLOSE):
            return f"the game cannot go back at a {wait}"
        if self.currentdialogue == 0:
            return f"{self.wiped_by} wiped the game's history" if self.wiped_by else FIRST_BOX
        return None

    def back(self, printer: Reprinter) -> None:
        if not self.backtacking:
            self.diagstring.append(printer.break_entry(self.tempdiag))
            self.backtacking = True
        self.currentdialogue -= 1

    def forward(self) -> bool:
        if self.position:
            self.currentdialogue += 1
        return self.position is not None

    def shown(self, printer: Reprinter) -> Box | None:
        return self.show(self.diagstring[self.currentdialogue], printer) if self.position else None

    @staticmethod
    def show(entry: str, printer: Reprinter) -> Box:
        return printer.print_entry("|color,7|" + re.sub(" {2,}", " ", entry))

    @property
    def position(self) -> tuple[int, int] | None:
        count = len(self.diagstring)
        return (self.currentdialogue + 1, count) if self.currentdialogue < count else None

    def trace(self) -> dict[str, object]:
        return {
            "currentdialogue": self.currentdialogue,
            "diagstring": list(self.diagstring),
            "tempdiag": self.tempdiag,
            "backtacking": self.backtacking,
        }


@dataclass
class ReadHistory(History):
    """Every box that the player has read, as it was laid out."""

    is_closed_by_end = True

    boxes: list[Box] = field(default_factory=list)
    steps_back: int = 0

    def keep(self, box: Box) -> None:
        self.boxes.append(box)

    def why_not_back(self, wait: Wait) -> str | None:
        return FIRST_BOX if self.steps_back == len(self.boxes) else None

    def back(self, printer: Reprinter) -> None:
        self.steps_back += 1

    def forward(self) -> bool:
        was_back = self.steps_back > 0
        self.steps_back -= was_back
        return was_back

    def shown(self, printer: Reprinter) -> Box | None:
        return self.boxes[-self.steps_back] if self.steps_back else None

    @property
    def position(self) -> tuple[int, int] | None:
        count = len(self.boxes) + 1
        return (count - self.steps_back, count) if self.steps_back else None
