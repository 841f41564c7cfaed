"""The game's backtracking, which lets a player page back through a dialogue, step for step.

The game keeps no picture of a box. As it types, it collects the box's letters and a few of its
commands in `tempdiag`. Each `next` or `goto` puts that through the line breaker and adds it to the
list `diagstring`. To go back is to run an entry of that list again, in grey. Most commands were
never collected, so a box can come back looking different.

`currentdialogue` counts the boxes. While it equals the length of the list, the live box shows, and
while it is less, that entry does. The first step back adds the live box to the list, so that the
player can come forward through it. `backtacking` then keeps the waiting `next` from adding it
again. Waiting on C in `A|next|B|next|C|next|D`:

    key       currentdialogue   diagstring   shows
              2                 A B          C, live
    back      1                 A B C        B
    confirm   2                 A B C        C, the stored copy
    confirm   3                 A B C        D, live

The interpreter and its commands call the methods from `record` to `wipe`. The player's keys call
`back` and `forward`.
"""

import re
from dataclasses import dataclass, field, replace
from functools import lru_cache
from operator import attrgetter
from typing import Any, Self

from settext.bugfables.organise_lines import organise
from settext.core.source import Source, Span, write_decimal
from settext.core.state import Pending, State
from settext.layout.box import Box, layout
from settext.layout.passage import Look, Passage, Style
from settext.markup.interpreter import interpret
from settext.markup.marks import Wait
from settext.markup.setup import FIRST_BOX, History, Setup
from settext.markup.stage import Memory, Reader, Stage
from settext.markup.tokens import tokenize, untokenize
from settext.markup.values import Role
from settext.markup.writer import Writer

_RECORDED_ON_READING = {
    *("icon", "button", "size", "shaky", "wavy", "rainbow", "glitchy"),
    *("backline", "halfline", "quarterline"),
}
_RECORDED_ON_RUNNING = ("line", "halfline", "quarterline")
"""So the two short kinds are recorded twice."""

_NO_STATE = State()
_size_and_effects = attrgetter("size_x", "size_y", "single", "wavy", "shaky", "rainbow", "glitchy")
_PLAIN = _size_and_effects(Style())
_LONGEST_COPIED = 1000


@dataclass
class GameHistory(History):
    """The game's four fields, under the game's names and spelling."""

    currentdialogue: int = 0
    diagstring: list[str] = field(default_factory=list)
    accumulated: list[str] = field(default_factory=list)
    backtacking: bool = False
    wiped_by: str | None = None

    recorded_commands = _RECORDED_ON_READING

    @property
    def tempdiag(self) -> str:
        return "".join(self.accumulated)

    def record(self, markup: str) -> None:
        self.accumulated.append(markup)

    def record_line(self, name: str, markup: str, style: Style) -> None:
        if name in _RECORDED_ON_RUNNING and not style.single:
            self.record(markup)

    def record_letters(self, letters: str, style: Style) -> None:
        self.record(" " * letters.count(" ") if style.single else letters.replace("\n", ""))

    def store(self, setup: Setup, style: Style, wrap_limit: float | None) -> None:
        # Going back has stored this textbox already, and coming forward has counted it.
        if not self.backtacking:
            self.diagstring.append(broken(self.tempdiag, setup, wrap_limit))
            self.currentdialogue += 1
        self.restart(style)
        self.backtacking = False

    def restart(self, style: Style) -> None:
        self.accumulated = [_size_command(style.size_x, style.size_y)]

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

    def back(self, setup: Setup, style: Style, wrap_limit: float | None) -> None:
        if not self.backtacking:
            self.diagstring.append(broken(self.tempdiag, setup, wrap_limit))
            self.backtacking = True
        self.currentdialogue -= 1

    def forward(self) -> bool:
        if self.position:
            self.currentdialogue += 1
        return self.position is not None

    def shown(self, setup: Setup, look: Look) -> Box | None:
        return show(self.diagstring[self.currentdialogue], setup, look) if self.position else None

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

    # The rest is ours: the game neither lists its history, nor saves it, nor changes its box.

    def earlier(self, setup: Setup, last: Passage | None) -> list[Passage]:
        entries = self.diagstring[: len(self.diagstring) - self.backtacking]
        return [_passage(entry.replace("\n", ""), setup, Look(None)) for entry in entries]

    def latest(self) -> Self:
        stored = self.diagstring[-1:]
        return type(self)(len(stored), stored, self.accumulated[-_LONGEST_COPIED:])

    def live_entry(self) -> str:
        return self.tempdiag

    def checkpoint(self) -> object:
        # The two lists only grow until they are replaced.
        return replace(self), len(self.diagstring), len(self.accumulated)

    def rewound(self, checkpoint: Any) -> Self:
        then: Self
        then, stored, recorded = checkpoint
        entries, accumulated = then.diagstring[:stored], then.accumulated[:recorded]
        return replace(then, diagstring=entries, accumulated=accumulated)

    def written(self, write: object) -> dict[str, object]:
        return self.trace() | {"wiped_by": self.wiped_by}

    def read(self, data: dict[str, Any], read: object) -> History:
        names = data.keys() & {"currentdialogue", "backtacking", "wiped_by"}
        entries, live = list(data.get("diagstring", ())), [data.get("tempdiag", "")]
        return GameHistory(diagstring=entries, accumulated=live, **{it: data[it] for it in names})

    def go_where(self, other: Self, setup: Setup, style: Style, wrap_limit: float | None) -> None:
        if other.backtacking and self.diagstring:
            self.back(setup, style, wrap_limit)
            self.currentdialogue = other.currentdialogue

    def broken_anew(self, setup: Setup, wrap_limit: float | None) -> Self:
        entries = [broken(each.replace("\n", ""), setup, wrap_limit) for each in self.diagstring]
        return replace(self, diagstring=entries, accumulated=list(self.accumulated))


@lru_cache(maxsize=16)
def _size_command(x: float, y: float) -> str:
    return f"|size,{write_decimal(x)},{write_decimal(y)}|"


def broken(entry: str, setup: Setup, wrap_limit: float | None) -> str:
    """Put an entry through the line breaker. It starts with its own size."""
    if wrap_limit is None:
        return entry
    area, tokens = setup.area, tokenize(entry, Span(Source(entry, "<history>")))
    return untokenize(organise(tokens, wrap_limit, 1, area.font, setup.game, {}, setup.script))


def is_faithful(entry: str, live: Passage) -> bool:
    """Say whether an entry is plain text that is broken just as its box was, and so shows alike."""
    plain = [_size_command(1, 1)]
    for text, style, _, _, _, feed in live.runs:
        if _size_and_effects(style) != _PLAIN or (feed and text and feed.spacing != 1):
            return False
        plain.append(text if not feed else "|line|" if text else "\n")
    return entry == "".join(plain) and "  " not in entry and "@" not in entry


def show(entry: str, setup: Setup, look: Look) -> Box:
    passage = _passage("|color,7|" + re.sub(" {2,}", " ", entry), setup, look)
    return layout(passage, setup.area)[0]._replace(look=look)


def _passage(markup: str, setup: Setup, look: Look) -> Passage:
    """Run an entry outside dialogue mode."""
    reader = Reader(tokenize(markup, Span(Source(markup, "<history>"))))
    stage = Stage(setup, Role.LABEL, Pending(_NO_STATE), reader, Writer(Style(), look), Memory())
    interpret(stage)
    return stage.writer.draft.passage()
