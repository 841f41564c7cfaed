"""What playback needs of whatever writes its passages: the SetText interpreter, or a Yarn story."""

from typing import TYPE_CHECKING, Protocol

from settext.commands.values import Role
from settext.engine.history import History
from settext.engine.interpreter.writer import Writer
from settext.engine.listening import Recount
from settext.engine.setup import Setup
from settext.engine.state import Change, State
from settext.engine.waits import Stop, Wait
from settext.layout.passage import Passage
from settext.markup.errors import SetTextError
from settext.markup.source import Place

if TYPE_CHECKING:
    from settext.engine.playback import Playback

CATCHING_UP = Stop(Wait.HOST)
"""A stop that ends by itself, once typing has come to it."""


class Producer(Protocol):
    """Writes passages, a stretch at a time. Nothing has an effect before typing reaches it."""

    role: Role
    writer: Writer

    @property
    def history(self) -> History: ...

    @property
    def setup(self) -> Setup: ...

    @property
    def stop(self) -> Stop | None:
        """Where the last stretch ended. None before the first."""

    @property
    def seed(self) -> int: ...

    @property
    def wrap_limit(self) -> float | None:
        """What it breaks lines at, if it breaks them itself."""

    @property
    def place(self) -> Place: ...

    @property
    def whereabouts(self) -> tuple[object, ...]:
        """A value that is equal for two visits to the same stop."""

    def run(self, state: State, answer: object, clearings: int) -> SetTextError | None:
        """Write the next stretch. A fault ends it, and is returned for when typing gets there."""

    def forecast(self, *, was_wrong: bool) -> Passage:
        """Return the last passage as it is expected to be at its end."""

    def note_change(self, change: Change) -> None:
        """Hear that typing has made a change that was left as a mark."""

    def note_fault(self) -> None:
        """Hear that typing has come to the fault."""

    def configured(self, playback: "Playback", setup: Setup) -> "Playback":
        """Return a playback that goes on from this producer's, with other options."""

    def recount(self, playback: "Playback", noted: Recount) -> Recount:
        """Return the conversation in today's words. `noted` is what a listener has of it."""

    def saved(self, playback: "Playback") -> str: ...
