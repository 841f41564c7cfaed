"""What a dialogue was told from outside: each answer, and each value that it read from the state.

The logic is the same in every language. So with these a conversation can be run again in other
words, on no real state, and comes to the same place. `replay` does that.
"""

import zlib
from collections import ChainMap
from collections.abc import Iterator
from contextlib import contextmanager
from copy import copy
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any, NamedTuple, cast

from settext.core.chain import Chain
from settext.core.source import Key, Markup, Source
from settext.markup.binding import Binder
from settext.markup.interpreter import begin
from settext.markup.stage import Guide, Stage
from settext.markup.tokens import Token
from settext.runtime.catalogs import untranslated
from settext.runtime.setup import Placing, Setup
from settext.runtime.state import Change, Pending, State
from settext.runtime.waits import Wait
from settext.script.outline import masked

Slot = tuple[str, Key | None]
"""A field of `State` and a key in it, the position that a list differs from, or None for all."""

OWN = True
"""Stands for a string that the dialogue itself has set, such as an item's name."""

_READ_BY_KEY = ("flags", "vars", "strings", "map_flags", "item_prices", "medal_prices")
_UNREAD = object()


class Stretch(NamedTuple):
    moment: int
    answer: object
    """To the wait before it."""
    readings: dict[Slot, Any]
    """Those that differ from the last of the same slot. None is a slot that is not set."""


@dataclass
class Journal:
    start: Source
    seed: int
    stretches: Chain[Stretch] = field(default_factory=lambda: Chain.of([Stretch(0, None, {})]))
    """Only the last one's readings change."""
    waits: int = 0
    """How many were passed, not counting those for a page, which depend on the words."""
    own_strings: dict[Key, str] = field(default_factory=dict)
    """What the dialogue has last set each string to."""
    changed: set[Slot] = field(default_factory=set)
    """By the last stretch so far. If its rest is run again, these no longer tell how it began."""
    trail: int = 0
    """In a checkpoint, the interpreter's at the end of the last stretch. A replay must meet it."""

    def __post_init__(self) -> None:
        self._known: dict[Slot, Any] = {}
        for stretch in self.stretches:
            for (bank, key), value in stretch.readings.items():
                if key is None or bank in _READ_BY_KEY:
                    self._known[bank, key] = plain_copy(value)
                else:
                    amend(self._known[bank, None], key, value)
        self._is_watching = False

    def copy(self) -> "Journal":
        """Its cost depends on how many slots of the state were used, and not on the stretches."""
        other, last = copy(self), self.stretches.last
        other.stretches = self.stretches.before.plus(last._replace(readings=dict(last.readings)))
        other.own_strings, other.changed = dict(self.own_strings), set(self.changed)
        other._known, other._is_watching = dict(self._known), False
        return other

    def begin(self, setup: Setup, placing: Placing, state: State) -> Stage:
        stage = begin(self.start, setup, placing, Pending(state), self.seed)
        stage.memory.trail = trace_of(self.start, setup.binder)
        stage.memory.enter(self.start)
        stage.history = setup.rules.new_history()
        stage.history.restart(stage.writer.style)
        stage.writer.draft.bookmarks.append(stage.bookmark())
        return stage

    def note_passing(self, wait: Wait, clearings: int, answer: object) -> None:
        if wait is Wait.HOST and answer is not None:
            answer = bool(answer)
        self.stretches = self.stretches.plus(Stretch(moment(self.waits, clearings), answer, {}))
        self.waits += wait is not Wait.PAGE
        self.changed.clear()

    def note_change(self, change: Change) -> None:
        self.changed.add((change.bank, change.key if change.bank in _READ_BY_KEY else None))
        if change.bank == "strings" and change.key is not None:
            self.own_strings[change.key] = change.value

    def note_reading(self, bank: str, key: Key | None, value: Any) -> None:
        if not self._is_watching or (bank, key) in self.changed:
            return
        if bank == "strings" and key is not None and self.is_own(key, value):
            value = OWN
        known = self._known.get((bank, key), _UNREAD)
        readings = self.stretches.last.readings
        if key is None and isinstance(value, dict | list):
            self._known[bank, None] = value = plain_copy(value)
            _note_differences(readings, bank, known, value)
        elif known != value or type(known) is not type(value):  # `Markup` equals its letters.
            readings[bank, key] = self._known[bank, key] = value

    def is_own(self, key: Key, value: object) -> bool:
        own = self.own_strings.get(key, _UNREAD)
        return own == value and isinstance(own, Markup) == isinstance(value, Markup)

    @contextmanager
    def watching(self, state: State) -> Iterator[State]:
        """Give a stand-in for the state that, meanwhile, notes here what is read from it."""
        self._is_watching = True
        try:
            yield cast(State, _WatchedState(state, self))
        finally:
            self._is_watching = False


def plain_copy(value: Any) -> Any:
    """Copy a bank without its class, whose methods may reach into the game."""
    if isinstance(value, dict):
        return dict(value)
    return list(value) if isinstance(value, list) else value


def amend(bank: Any, key: Key, value: Any) -> None:
    """Bring a list or dict up to date with one reading."""
    if isinstance(bank, list):
        bank[int(key) :] = value
    elif value is None:
        bank.pop(key, None)
    else:
        bank[key] = value


def _note_differences(readings: dict[Slot, Any], bank: str, old: Any, new: Any) -> None:
    """Note a list or dict that was read whole. A copy for each change would grow as the square."""
    if old == new and list(old) == list(new):
        return
    # A stretch reads a bank twice if its rest is run again. A whole copy then replaces the first.
    earlier = [slot for slot in readings if slot[0] == bank]
    for slot in earlier:
        del readings[slot]
    parts = None if earlier or type(old) is not type(new) else _differences(old, new)
    readings |= {(bank, key): part for key, part in (parts or {None: new}).items()}


def _differences(old: Any, new: Any) -> dict[Any, Any] | None:
    """Return the readings that make `old` into `new`; None if none do, as after sorting a dict."""
    if isinstance(new, list):
        unlike = (at for at, (was, now) in enumerate(zip(old, new, strict=False)) if was != now)
        first = next(unlike, min(len(old), len(new)))
        return {first: new[first:]}
    merged = old | new
    if [key for key in merged if key in new] != list(new) or None in new.values():
        return None
    return {key: new.get(key) for key in merged if old.get(key, _UNREAD) != new.get(key)}


def moment(waits: int, clearings: int) -> int:
    """Number the stretch that follows a wait, by how many waits and clearings came before that."""
    return waits + clearings + 1


class _WatchedState:
    def __init__(self, state: State, journal: Journal) -> None:
        self._state, self._journal = state, journal

    def __getattr__(self, bank: str) -> Any:
        if bank.startswith("_"):
            raise AttributeError(bank)
        value = getattr(self._state, bank)
        if bank in _READ_BY_KEY:
            watched = _WatchedBank(value)
            watched.name, watched.journal = bank, self._journal
            return watched
        self._journal.note_reading(bank, None, value)
        return value


class _WatchedBank(ChainMap[Key, Any]):
    name: str
    journal: Journal

    def __contains__(self, key: Any) -> bool:
        self.journal.note_reading(self.name, key, self.maps[0].get(key))
        return key in self.maps[0]

    def __getitem__(self, key: Key) -> Any:
        self.journal.note_reading(self.name, key, self.maps[0].get(key))
        return self.maps[0][key]


class Trailing(Guide):
    """Notes the lines that are entered. Their sum tells whether a second run went the same way."""

    def tokens(self, stage: Stage, source: Source) -> list[Token]:
        stage.memory.trail = (stage.memory.trail + trace_of(source, stage.setup.binder)) % 2**32
        stage.memory.enter(source)
        return super().tokens(stage, source)


TRAILING = Trailing()


def trace_of(line: Source, binder: Binder) -> int:
    """Return a number for a line that neither translating nor renumbering changes."""
    return _trace(untranslated(line).text, binder)


@lru_cache(maxsize=4096)
def _trace(text: str, binder: Binder) -> int:
    return zlib.crc32(masked(text, binder).encode(errors="surrogatepass"))
