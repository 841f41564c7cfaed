"""The flat records of a save: each field's name, and its value when it is left out.

These tables are the format. They stay as they are when a class or one of its defaults changes.
"""

from collections.abc import Mapping
from typing import Any

from settext.engine.saves.envelope import Data

STYLE: Data = {
    "color": 0,
    "size_x": 1.0,
    "size_y": 1.0,
    "glitchy": 0,
    "shadow": None,
    **dict.fromkeys(("wavy", "shaky", "rainbow", "fade", "centered", "single"), False),
    "bold": False,
    "italic": False,
    "seconds_per_letter": 0.02,
}
LOOK: Data = {
    "speaker": "caller",
    "frame": 0,
    "hidden": False,
    "backdrop": None,
    "expression": None,
    "is_name_translated": False,
}
SPRITE: Data = {"kind": "icon", "name": "", "scale": 1.0}
FEED: Data = {"spacing": None, "to_top": False}
PAUSE: Data = {"seconds": 0.0, "forced": False, "stops_skip": False}
BUBBLE: Data = {"number": 0, "seconds": None, "x": None, "y": None}
CLOSING: Data = {"numbers": (), "wait": False}
MEMORY: Data = {
    "wrap_limit": None,
    "seed": None,
    "option": None,
    "names": (),
    "open_bubbles": (),
    **dict.fromkeys(("random_draws", "commands_to_ignore", "bubbles_shown", "trail"), 0),
    **dict.fromkeys(("size_locked", "skips_closing_wait", "testing", "quest_prompt"), False),
}
TYPING: Data = {
    "awaited_bubbles": (),
    "offset": 0,
    "now": 0.0,
    "due": 0.0,
    "reading_time": 0.0,
    "settled_bubbles": 0,
    "letters_typed": 0,
    "clearings": 0,
    "locked_by": None,
    "delay_is_forced": False,
    "skipping": False,
    "may_skip": True,
    "unread": False,
}
PLAYING: Data = {"has_begun": True, "is_waiting": False, "text_speed": 1.0}
BACKTRACKING: Data = {"currentdialogue": 0, "backtacking": False, "wiped_by": None}

STATE_BANKS = (
    *("flags", "vars", "strings", "regional_flags", "map_flags", "crystal_berries", "quests"),
    *("item_prices", "medal_prices"),
)
STATE_LISTS = ("items", "key_items", "storage", "medals")
STATE_NUMBERS: Data = {"money": 0, "max_items": 10, "max_storage": 35, "area": 0}


def written(record: object, shape: Data) -> Data:
    """Return an object's attributes, or a mapping's items, that differ from the defaults."""
    fields = record if isinstance(record, Mapping) else {n: getattr(record, n) for n in shape}
    return {name: fields[name] for name in shape if fields.get(name, shape[name]) != shape[name]}


def read(data: Data, shape: Data) -> Data:
    """Return every field, with tuples for lists."""
    return {name: _frozen(data.get(name, default)) for name, default in shape.items()}


def _frozen(value: Any) -> Any:
    return tuple(map(_frozen, value)) if isinstance(value, list) else value


def filled(data: Data) -> Data:
    """Leave out what is absent, false or empty. A 0 stays."""
    return {name: value for name, value in data.items() if value or type(value) is int}


class Table:
    """Records that recur stand once in a list, and are named by their position."""

    def __init__(self) -> None:
        self.rows: list[Data] = []
        self._positions: dict[str, int] = {}

    def number(self, row: Data) -> int:
        position = self._positions.setdefault(repr(row), len(self.rows))
        if position == len(self.rows):
            self.rows.append(row)
        return position
