"""The answers that `rollback.py` can take back, each with what the dialogue has done since.

A checkpoint does not hold the `State`, so each change to that is noted and undone by itself. What
the host has changed meanwhile therefore stays. What the host was told cannot be undone from here,
so a command ends all way back, unless the host has called it reversible.
"""

from collections import deque
from collections.abc import Container
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from settext.core import limits
from settext.core.source import Key
from settext.core.state import Change, State
from settext.markup.events import Event
from settext.runtime.checkpoint import Checkpoint


class Undo(NamedTuple):
    """What a change did to a field of the state. None is a value that is not there."""

    bank: str
    key: Key | None
    """In a list, the position."""
    old: Any
    new: Any
    is_step: bool = False
    """Whether it added to what was there, so that it can be taken off whatever is there now."""

    def apply(self, state: State) -> bool:
        """Return False if the host has used up the item or the amount that would have to go."""
        bank, key, old, new, is_step = self
        target = getattr(state, bank)
        if bank == "money":
            state.money = int(target - new + old)
            return state.money >= 0
        if not isinstance(target, list):
            now = target.get(key)
            if now == new and old is None:
                del target[key]
            elif now == new:
                target[key] = old
            elif is_step and isinstance(now, int | float):
                result = round(now - new + (old or 0), 12)
                target[key] = int(result) if result == int(result) else result
                return bool(result >= 0 or min(now, old or 0) < 0)
        elif new is None:
            target.insert(int(key or 0), old)
        elif new in target:
            del target[~target[::-1].index(new)]
        else:
            return False
        return True


@dataclass
class Answer:
    """One that can be taken back."""

    value: object
    checkpoint: Checkpoint[Any] | None
    """At its prompt. After a load there is only `saved`."""
    history_size: tuple[int, int]
    """The passages and the answers before the prompt. A save holds them once, for the present."""
    passages_begun: int
    changes: list[Undo] = field(default_factory=list)
    commands: list[Event] = field(default_factory=list)
    saved: dict[str, Any] | None = None
    is_sure: bool = True
    """Whether the prompt is known to be in today's script and words."""

    def can_undo(self, state: State, reversible: Container[str]) -> bool:
        trial = state.plain_copy()
        is_reversible = all(each.command.lower() in reversible for each in self.commands)
        return is_reversible and all(each.apply(trial) for each in reversed(self.changes))

    def undo(self, state: State) -> State:
        for each in reversed(self.changes):
            each.apply(state)
        return state


class Answers(deque[Answer]):
    """The latest last. Each notes what happened between it and the next."""

    has_host = True
    """In the tools' players no game hears a command, so none has to be undone."""

    def __init__(self, *answers: Answer) -> None:
        super().__init__(answers, limits.ROLLBACKS)

    def __reduce__(self) -> tuple[Any, ...]:
        return Answers, tuple(self)

    def note_command(self, event: Event, reversible: Container[str]) -> None:
        if not self.has_host:
            return
        if event.command.lower() not in reversible:
            self.clear()
        elif self:
            self[-1].commands.append(event)

    def apply(self, change: Change, state: State, *, is_step: bool = False) -> int:
        """Make a change, and return as `Change.apply_and_digest` does."""
        if not self:
            return change.apply_and_digest(state)
        operation, bank, key, value = change
        target, notes = getattr(state, bank), self[-1].changes
        if operation == "append":
            notes.append(Undo(bank, None, None, value))
        elif isinstance(target, list):
            is_there = isinstance(key, int) and target[key : key + 1] == [value]
            with suppress(ValueError):
                notes.append(Undo(bank, key if is_there else target.index(value), value, None))
        else:
            old = target if bank == "money" else target.get(key)
            digest = change.apply_and_digest(state)
            new = state.money if bank == "money" else target[key]
            notes.append(Undo(bank, key, old, new, is_step or operation == "add"))
            return digest
        return change.apply_and_digest(state)

    def note_rewording(self, old: dict[Key, str], new: dict[Key, str]) -> None:
        """Other words may change the state's strings, and may leave a prompt in doubt."""
        if self:
            changed = [key for key in old if new.get(key) != old[key]]
            self[-1].changes += (Undo("strings", key, old[key], new.get(key)) for key in changed)
        for answer in self:
            answer.is_sure = False
