"""Which commands a translator sees and may write."""

from enum import Enum

from settext.markup.binding import Call
from settext.markup.commands import text
from settext.markup.commands.inserts import INSERTS

VALUES = {spec.name for spec in INSERTS} - {"lore"} | {"button", "icon", "stars", "mothfly"}
_GRAMMAR = {"plural", "anstring", "ruby"}
_STYLES = {spec.name for spec in (*text.LAYOUT, *text.STYLE)} | {"bold", "italic"}


class Part(Enum):
    """What a command is to a translator."""

    STYLE = "stands as written, and may be moved, added or left out"
    VALUE = "stands as written, and must stay, in any order"
    GRAMMAR = "stands for words that one language needs and another does not"
    LOGIC = "is hidden at a unit's edge, and is a number inside it"


def part_of(call: Call) -> Part:
    name = call.spec.name
    if call.spec.action == "host" or (name == "var" and call.arguments["value"] is not None):
        return Part.LOGIC
    if name in _GRAMMAR:
        return Part.GRAMMAR
    return Part.VALUE if name in VALUES else Part.STYLE if name in _STYLES else Part.LOGIC
