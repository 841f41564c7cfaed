"""What the search needs of a language: a way to run one short step of a script.

A step asks its `StepRun` for each value that it reads and for each choice. The search runs it once
for each combination of replies, and so learns all that it can do without knowing its language.
"""

import math
from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence
from enum import Enum, IntEnum
from itertools import pairwise
from typing import Any, NamedTuple, Protocol, TypeVar

from settext.core.errors import SetTextError
from settext.core.source import Key, Place
from settext.exploration.result import StoryText
from settext.markup.setup import Setup
from settext.runtime.autoplay import NEXT, KeyPress

_T = TypeVar("_T")
_FEW_NUMBERS = 100


class Special(Enum):
    UNSET = "the host has yet to choose this value"
    UNKNOWN = "any value at all, which can rule a line out but never reach one"


UNSET, UNKNOWN = Special


class HostTurn(IntEnum):
    """How much of a chance the host gets to change its values."""

    NONE = 0
    WAIT = 1
    HOLD = 2


class SearchVariable(NamedTuple):
    name: str
    """As `host_sets` would list it."""
    default: object
    changes_at: HostTurn = HostTurn.NONE
    """For a value of the host's, the least pause at which it may change."""


class UndecidedError(Exception):
    """A step needs a further reply: the value of a variable, or one of so many choices."""


class ImpossibleError(Exception):
    """The replies contradict each other, as when they choose an option that is not enabled."""


class UnboundedError(Exception):
    """With an unknown value here, anything at all could happen."""


class StepRun:
    """One way through a step, and what came of it."""

    def __init__(self, source: int, replies: Sequence[object]) -> None:
        self.source, self._replies = source, list(reversed(replies))
        self.has_decided = self.is_guess = self.waits = False
        self.reads: dict[SearchVariable, Any] = {}
        self.tested: set[SearchVariable] = set()
        """Those that it read, and those that it asked the host for."""
        self.writes: dict[SearchVariable, Any] = {}
        self.pause = HostTurn.NONE
        """The host's values are forgotten before `writes` are made."""
        self.keys: list[KeyPress] = []
        self.seen: list[Hashable] = []
        """The ids of lines, and the names of nodes, each in a tuple of its own."""
        self.speech: list[tuple[str, Hashable, int, str]] = []
        """Where only play shows who speaks: a speaker, a line, an offset in it and its letters."""
        self.fault: SetTextError | None = None
        self.target: int | None = None
        """The number of the place that it leads to. None if it is impossible."""

    def _reply(self, question: SearchVariable | int) -> Any:
        self.has_decided = True
        if not self._replies:
            raise UndecidedError(question)
        return self._replies.pop()

    def pick(self, choices: Sequence[_T]) -> _T:
        if not choices:
            raise ImpossibleError
        choice: _T = choices[self._reply(len(choices)) if len(choices) > 1 else 0]
        self.is_guess |= choice is UNKNOWN
        return choice

    def read(self, variable: SearchVariable) -> Any:
        self.has_decided = True  # So steps end at the same places, whoever sets the variable.
        if variable in self.writes:
            return self.writes[variable]
        self.tested.add(variable)
        if HostTurn.NONE < variable.changes_at <= self.pause:
            return UNSET
        if variable not in self.reads:
            self.reads[variable] = self._reply(variable)
            self.is_guess |= self.reads[variable] is UNKNOWN
        return self.reads[variable]

    def wait(self, key: KeyPress | None = NEXT, pause: HostTurn = HostTurn.WAIT) -> None:
        self.keys += [key] if key else []
        self.waits |= pause is HostTurn.WAIT
        self.pause = max(self.pause, pause)
        self.writes = {it: to for it, to in self.writes.items() if not 0 < it.changes_at <= pause}


class Stepper(Protocol):
    """A language. Its places are any values that are equal where play goes on alike."""

    setup: Setup
    texts: list[StoryText]
    nodes: list[Key]
    is_free: bool
    """Whether the host may set every variable."""

    def begin(self, start: Key, run: StepRun) -> Hashable:
        """Return the first place of a conversation, or None if it ends at once."""

    def step(self, place: Any, run: StepRun) -> Hashable:
        """Return the next place, or None at the end. Raise what play would raise."""

    def locate(self, place: Any) -> tuple[Place, Key | None]:
        """Return where a place is in its file, and its node."""

    def speech(self, runs: Iterable[StepRun]) -> Iterator[tuple[str, str]]:
        """Yield the speaker and the words of each line."""


class ValueUses:
    """What a script's text shows of how its values are used, and so which can be told apart."""

    def __init__(self) -> None:
        self.constants: dict[Hashable, set[Any]] = {}
        """For each value that can matter, what it is compared with."""
        self._computed: set[Hashable] = set()
        self._sources: defaultdict[Hashable, set[tuple[Hashable, bool]]] = defaultdict(set)
        self._directions: defaultdict[Hashable, set[bool]] = defaultdict(set)

    def compare(self, name: Hashable, constants: Iterable[object], *, exactly: bool = True) -> None:
        """Without `exactly`, more is done with the value, and the constants are only hints."""
        self.constants.setdefault(name, set()).update(constants)
        self._computed.update(() if exactly else [name])

    def flow(self, source: Hashable, target: Hashable, *, exactly: bool) -> None:
        self._sources[target].add((source, exactly))

    def count(self, name: Hashable, amount: float) -> None:
        self._directions[name].add(amount >= 0)

    def settle(self) -> None:
        """Let each value matter as those do that it flows into."""
        waiting = list(self.constants)
        while waiting:
            for source, is_copy in self._sources[target := waiting.pop()]:
                before = len(self.constants.get(source, ())), source in self._computed
                is_new, exactly = source not in self.constants, is_copy and self.is_exact(target)
                self.compare(source, self.constants[target], exactly=exactly)
                if is_new or before != (len(self.constants[source]), source in self._computed):
                    waiting.append(source)

    def is_exact(self, name: Hashable) -> bool:
        return name not in self.constants or not (name in self._computed or self._directions[name])

    def capped(self, name: Hashable, value: Any) -> Any:
        """Stop a count that only goes one way once it is past all that it is compared with."""
        directions = self._directions[name]
        if type(value) not in (int, float) or name in self._computed or len(directions) != 1:
            return value
        numbers = self.compared(name) or [0]
        return min(value, numbers[-1] + 1) if True in directions else max(value, numbers[0] - 1)

    def compared(self, name: Hashable) -> list[Any]:
        return sorted(it for it in self.constants.get(name, ()) if type(it) in (int, float))

    def numbers(
        self, name: Hashable, low: float = -math.inf, high: float = math.inf, *, whole: bool
    ) -> list[Any]:
        """Return a number of each kind that the conditions tell apart, the plainest first."""
        is_exact = self.is_exact(name)
        if whole and not is_exact and high - low < _FEW_NUMBERS:
            return list(range(int(low), int(high) + 1))
        marks = self.compared(name) + ([] if is_exact else [0, 1])
        found = {math.floor(it) + by * math.ceil(math.ulp(it)) for it in marks for by in (-1, 0, 1)}
        ends = [end for end in (low, high) if math.isfinite(end)]
        if not whole:
            between = pairwise(sorted({*marks, *ends}))
            found |= {*marks, *((a + b) / 2 for a, b in between if b - a <= 1)}
        found |= {*ends[: 1 if is_exact else 2], *([] if marks or ends else [0])}
        within = [it for it in found if low <= it <= high] or [high]
        within.sort(key=lambda it: (it % 1 > 0, it < 0, abs(it)))
        return within if is_exact else [*within, UNKNOWN]

    def strings(self, name: Hashable) -> list[Any]:
        named = sorted(it for it in self.constants.get(name, ()) if isinstance(it, str))
        other = next(it for it in map(chr, range(ord("a"), 0xD800)) if it not in named)
        return [other, *named] if self.is_exact(name) else [other, *named, other * 2, UNKNOWN]
