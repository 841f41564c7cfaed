"""What `settext.explore` returns."""

from typing import NamedTuple

from settext.core.source import Key, Place

TRAP = "trap"


class StoryText(NamedTuple):
    """A line or an option."""

    id: Key
    place: Place
    node: Key
    """The title of its node. A SetText line is its own node."""
    text: str
    barred_by: tuple[str, ...] = ()
    """If it is unreached, the variables whose conditions stand in the way."""


class PlayFinding(NamedTuple):
    """A trap, or an error that some play comes to."""

    code: str
    message: str
    keys: str
    """What `settext play --keys` takes to get there."""
    place: Place
    node: Key | None


class Speech(NamedTuple):
    lines: int
    words: int


class Exploration(NamedTuple):
    complete: bool
    """Whether every line is decided, and no further trap or error is possible."""
    lines: int
    unreached: list[StoryText]
    """No play reaches these, whether the search was complete or not."""
    undecided: list[StoryText]
    """The search neither got to these nor ruled them out."""
    findings: list[PlayFinding]
    speakers: dict[str, Speech]
    """What nobody speaks is under the empty name."""
    starts: list[Key]
    reached_nodes: frozenset[Key]
    unreached_nodes: frozenset[Key]
    """A node that is in neither set is undecided."""
    trapped_nodes: frozenset[Key]
    states: int
