"""What a line's hashtags, and its node's headers, ask of settext. Any other tag is the host's.

They are tags so that a story which uses them still compiles in Yarn Spinner.
"""

import math
from typing import NamedTuple

from settext.core.errors import excerpt
from settext.core.source import Key, as_key, read_decimal, read_integer
from settext.yarn import tree

BUBBLE, NO_ROLLBACK = "bubble", "norollback"
DEFAULT, FALLBACK = "default", "fallback"
"""Of options: the one to take when time runs out, and one for that alone, which is hidden."""

MEANINGS = {
    "expression:": "The speaker's portrait.",
    "frame:": "The theme's frame in which the line shows.",
    BUBBLE: "The line is a bubble at its speaker.",
    "timeout:": "How many seconds the player has for the options that follow.",
    DEFAULT: "This option is taken when time runs out.",
    FALLBACK: "This option is hidden, and is taken when time runs out.",
    "input:": "The player types this variable's value.",
    "maxlength:": "The most characters that the player may type.",
    NO_ROLLBACK: "Answers so far cannot be taken back.",
}
"""For an editor's help."""

_SHORTEST_TIMEOUT = 0.1
_LONGEST_ENTRY = 1000


class LineTags(NamedTuple):
    expression: str | None = None
    frame: Key = 0
    seconds: float | None = None
    """How long the player has for the options that follow."""
    input: str | None = None
    """The variable that the line asks for."""
    max_length: int | None = None
    faults: tuple[str, ...] = ()
    """Why some tags have no effect."""


def tags_of(line: tree.Line, story: tree.Story) -> LineTags:
    faults = []
    headers = story.nodes[line.node].headers if line.node in story.nodes else ()
    frame = line.tag("frame") or dict(headers).get("frame")

    timeout = line.tag("timeout")
    seconds = read_decimal(timeout or "")
    if timeout is not None and not (seconds and _SHORTEST_TIMEOUT <= seconds < math.inf):
        seconds = None
        faults.append(f"#timeout takes seconds from {_SHORTEST_TIMEOUT}, not {excerpt(timeout)!r}")

    name = asked.name if (asked := tree.variable_set_by(line)) else None
    variable = story.declarations.get(name or "")
    if not name and line.tag("input") is not None:
        faults.append("#input takes a variable's name without its $, as in #input:name")
    elif variable and (variable.formula or variable.type not in (tree.STRING, tree.NUMBER)):
        name = None
        faults.append(f"#input can only set a string or a number, and ${variable.name} is neither")

    most = line.tag("maxlength") if name else None
    length = read_integer(most or "")
    if most is not None and not (length and 0 < length <= _LONGEST_ENTRY):
        length = None
        faults.append(f"#maxlength takes a number up to {_LONGEST_ENTRY:,}, not {excerpt(most)!r}")
    expression = line.tag("expression") or None
    return LineTags(expression, as_key(frame or 0), seconds, name, length, tuple(faults))
