"""What is around a saved document: its kind, its version and its checksum."""

import hashlib
import json
from typing import Any

from settext.markup.errors import FileError

Data = dict[str, Any]

FORMAT = "settext dialogue"
VERSION = 3
LOWEST_VERSION = 1

# A host may keep keys of its own beside these.
_PARTS = (
    *("options", "area", "role", "map", "state", "lines", "targets", "shown", "place", "opening"),
    *("passages", "history", "typing", "events", "styles", "looks", "catalog", "journal"),
    *("files", "effects", "story", "shared", "dialogue"),
)


def sealed(content: Data) -> str:
    return json.dumps(
        {"format": FORMAT, "version": VERSION, **content, "checksum": _checksum(content)}
    )


def opened(saved: str | bytes) -> tuple[int, Data]:
    """Return a file's version and content, or say why it cannot be read."""
    try:
        data = json.loads(saved.removeprefix("\ufeff") if isinstance(saved, str) else saved)
    except (ValueError, RecursionError) as error:
        raise damaged(f"it is not whole JSON ({error})") from None
    if not isinstance(data, dict) or data.pop("format", None) != FORMAT:
        raise FileError("this is not a saved dialogue")
    version, checksum = data.pop("version", None), data.pop("checksum", None)
    if not isinstance(version, int | float):
        raise damaged("it has no version")
    has = f"this saved dialogue has version {version}"
    if version > VERSION:
        raise FileError(f"{has}, newer than this settext reads ({VERSION}); upgrade settext")
    if not version >= LOWEST_VERSION:
        raise FileError(f"{has}, older than this settext reads ({LOWEST_VERSION})")
    content = {name: data[name] for name in _PARTS if name in data}
    if checksum != _checksum(content):
        raise damaged("it has changed since it was saved")
    if isinstance(version, float):  # A host that has only floats has rewritten 1 as 1.0.
        content = json.loads(json.dumps(content), parse_float=_whole_if_possible)
    return int(version), content


def _whole_if_possible(text: str) -> float:
    number = float(text)
    return int(number) if number.is_integer() else number


def damaged(why: str) -> FileError:
    return FileError(f"this saved dialogue is damaged: {why}")


def _checksum(content: Data) -> str:
    # Tools that rewrite JSON turn 1.0 into 1, which changes nothing that matters.
    plain = json.loads(json.dumps(content), parse_int=float)
    return hashlib.sha256(json.dumps(plain, sort_keys=True).encode()).hexdigest()
