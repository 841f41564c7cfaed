"""A moment of a dialogue, as a value from which play can go on any number of times.

A player gives one with `checkpoint()`, and `resume` makes a new player from it, perhaps in another
text area or in other words. That is all that `configure` does, and a save is a checkpoint as JSON.

Taking one costs the same however long the dialogue has run, since all that grows with play is in
a `Chain`, which the checkpoint shares. It does not hold the `State`, which is the host's.
"""

from dataclasses import dataclass
from typing import Generic, NamedTuple, TypeVar

from settext.core.errors import LostPlaceError
from settext.core.state import State
from settext.layout.passage import Passage
from settext.markup.events import Event
from settext.markup.marks import Wait
from settext.markup.setup import BOUND_KEYS, History, Setup
from settext.markup.values import Role
from settext.runtime.typist import Log, Progress

_Position = TypeVar("_Position")


@dataclass(slots=True, eq=False)  # Never changed, but a frozen one is slower to make.
class Checkpoint(Generic[_Position]):
    setup: Setup
    role: Role
    position: _Position
    """Where in its script the player goes on. Each kind of player has its own kind."""
    passages: tuple[Passage, ...]
    """The live passage up to `position`, with only the marks that typing has yet to reach.

    Only a save of format 1 can have further passages after the live one.
    """
    progress: Progress
    """Its offset may lie beyond `position`. Copy it before you change it."""
    history: History
    history_mark: object
    """What `History.checkpoint` gave at `position`."""
    wait: Wait | None
    has_begun: bool
    text_speed: float
    log: Log
    """What typing has passed, and the host has yet to collect."""

    @property
    def events(self) -> list[Event]:
        return events_in(self.log)

    def new_history(self) -> History:
        """Return the history as it was at `position`, for a player to go on with."""
        return self.history.rewound(self.history_mark)

    def lost(self, error: LostPlaceError, state: State) -> LostPlaceError:
        """Add to an error all that the host can still use."""
        cause, history = f"the dialogue cannot go on: {error.cause}", self.new_history()
        return LostPlaceError(
            cause, error.place, state, history.earlier(self.setup, None), self.events
        )


def events_in(log: Log) -> list[Event]:
    return [entry for entry in log if isinstance(entry, Event)]


class Differences(NamedTuple):
    """How the setup that play goes on with differs from that of a checkpoint."""

    area: bool
    words: bool
    """Whether they come from another catalog."""
    keys: bool = False

    @classmethod
    def between(cls, old: Setup, new: Setup) -> "Differences":
        is_rebound = new.given.get(BOUND_KEYS) != old.given.get(BOUND_KEYS)
        return cls(new.area != old.area, new.catalog is not old.catalog, is_rebound)
