"""Python values as JSON that outlasts other tools' rewriting, under a version and a checksum."""

import json
import math
from collections.abc import Sequence
from typing import Any, NamedTuple

from settext.core.errors import FileError, UsageError
from settext.core.source import Markup, as_key

Data = dict[str, Any]


class Envelope(NamedTuple):
    kind: str
    """What it holds, such as `dialogue`."""
    version: int
    parts: Sequence[str]
    """The keys that the checksum covers. A host may keep keys of its own beside them."""

    def sealed(self, content: Data) -> str:
        head = {"format": f"settext {self.kind}", "version": self.version}
        return json.dumps({**head, **content, "checksum": _checksum(content)})

    def opened(self, saved: str | bytes) -> tuple[int, Data]:
        """Return a file's version and content, or say why it cannot be read."""
        try:
            data = json.loads(saved.removeprefix("\ufeff") if isinstance(saved, str) else saved)
        except (ValueError, RecursionError) as error:
            raise self.damaged(f"it is not whole JSON ({error})") from None
        if not isinstance(data, dict) or data.get("format") != f"settext {self.kind}":
            raise FileError(f"this is not a saved {self.kind}")
        if not isinstance(version := data.get("version"), int | float):
            raise self.damaged("it has no version")
        has, newest = f"this saved {self.kind} has version {version}", self.version
        if version > newest:
            raise FileError(f"{has}, newer than this settext reads ({newest}); upgrade settext")
        if not version >= 1:
            raise FileError(f"{has}, older than this settext reads (1)")
        content = {name: data[name] for name in self.parts if name in data}
        if data.get("checksum") != _checksum(content):
            raise self.damaged("it has changed since it was saved")
        if isinstance(version, float):  # A host that has only floats has rewritten 1 as 1.0.
            content = json.loads(json.dumps(content), parse_float=_whole_if_possible)
        return int(version), content

    def damaged(self, why: str) -> FileError:
        return FileError(f"this saved {self.kind} is damaged: {why}")


def _whole_if_possible(text: str) -> float:
    number = float(text)
    return int(number) if number.is_integer() else number


def _checksum(content: Data) -> str:
    import hashlib  # It loads OpenSSL, which only saving needs.

    # Tools that rewrite JSON turn 1.0 into 1, which changes nothing that matters.
    plain = json.loads(json.dumps(content), parse_int=float)
    return hashlib.sha256(json.dumps(plain, sort_keys=True).encode()).hexdigest()


def filled(data: Data) -> Data:
    """Leave out what is absent, false or empty. A 0 stays."""
    return {name: value for name, value in data.items() if value or type(value) is int}


_COLLECTIONS: dict[str, type] = {"tuple": tuple, "set": set, "frozenset": frozenset}


def write_value(value: Any, where: str) -> Any:
    """Return plain data that reads back as an equal value of the same type."""
    kind = type(value)
    if value is None or kind in (bool, int, str) or (kind is float and math.isfinite(value)):
        return value
    if isinstance(value, Markup):
        return {"$markup": str(value)}
    if kind is list:
        return [write_value(each, where) for each in value]
    if kind in _COLLECTIONS.values():
        items = list(value) if kind is tuple else sorted(value, key=repr)
        return {f"${kind.__name__}": write_value(items, where)}
    if kind is dict:
        if all(map(_can_be_spelt, value)):
            return {str(key): write_value(each, f"{where}[{key!r}]") for key, each in value.items()}
        return {"$dict": write_value(list(map(list, value.items())), where)}
    what = repr(value) if kind is float else f"a {kind.__name__}"
    raise UsageError(
        f"{where} holds {what}, which cannot be saved; use numbers, strings, lists and dicts"
    )


def _can_be_spelt(key: object) -> bool:
    return type(key) in (int, str) and as_key(str(key)) == key and not str(key).startswith("$")


def read_value(data: Any) -> Any:
    if isinstance(data, list):
        return [read_value(each) for each in data]
    if not isinstance(data, dict):
        return data
    tag = next(iter(data), "")
    if tag.startswith("$"):
        kinds: dict[str, type] = {"markup": Markup, "dict": dict, **_COLLECTIONS}
        return kinds[tag[1:]](read_value(data[tag]))
    return {as_key(key): read_value(each) for key, each in data.items()}
