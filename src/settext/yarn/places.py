"""A position as plain data for a save, and finding it again in a story that was edited since."""

from typing import Any

from settext.markup.errors import LostPlaceError
from settext.yarn.position import Frame, Position
from settext.yarn.tree import Story


def describe(story: Story, position: Position) -> dict[str, Any]:
    """Return a position as data that JSON can hold."""
    frames = [{"node": node, "path": list(path)} for node, path in position.frames]
    return position._asdict() | {"frames": frames}


def find(story: Story, data: Any) -> Position:
    """Return the position that `describe` wrote down, or raise `LostPlaceError`."""
    frames = tuple(Frame(each["node"], tuple(each["path"])) for each in data["frames"])
    if any(frame.node not in story.nodes for frame in frames):
        raise LostPlaceError("the node that the dialogue was saved in is gone")
    return Position(frames, data["entering"], data["seed"], data["draws"])
