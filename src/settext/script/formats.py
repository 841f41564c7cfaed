"""The two formats of a script file: one line a string, and TOML."""

import re
from collections.abc import Iterator
from typing import Any

from settext.core.errors import FileError
from settext.core.source import Key, Place, Source, as_key
from settext.script.toml import KeyPath, find_values

LINE_END = re.compile(r"\r\n?|\n")
"""In a Yarn file."""
_ID_END = re.compile(r"\r*\n|\r\Z")
"""The game splits a line file at line feeds alone."""


def split_lines(text: str) -> list[str]:
    """Return a line file's strings. A line's position is its id, so empty lines count."""
    *ended, last = text.split("\n")
    lines = [line.rstrip("\r") for line in ended]
    return [*lines, last.removesuffix("\r")] if last else lines


def split_rows(text: str) -> list[str]:
    """Return a text's lines as a text editor counts them, where a lone CR ends one too."""
    rows = LINE_END.split(text)
    return rows if rows[-1] else rows[:-1]


def lines_in(text: str, path: str) -> list[str] | dict[Key, Source]:
    """Return a script file's strings, in the format that its name says."""
    return named_lines(text, path) if path.lower().endswith(".toml") else split_lines(text)


def with_lines_replaced(text: str, lines: list[str]) -> str:
    """Return a line file's text with these lines, and its own line ends."""
    ends = [*_ID_END.findall(text), ""]
    return "".join(line + end for line, end in zip(lines, ends, strict=False))


def parse_toml(text: str, path: str) -> dict[str, Any]:
    import tomllib

    try:
        return tomllib.loads(text)
    except RecursionError:
        raise FileError("not valid TOML: it is nested too deeply", Place(path)) from None
    except ValueError as error:
        match = re.fullmatch(r"(.*) \(at line (\d+), column (\d+)\)", str(error))
        place = Place(path, int(match[2]), int(match[3])) if match else Place(path)
        raise FileError(f"not valid TOML: {match[1] if match else error}", place) from None


def toml_places(text: str) -> dict[str, tuple[int, int]]:
    """Return the line and column at which the value of each dotted key starts, in valid TOML."""
    places = {".".join(key): start.place() for key, start in find_values(text).items()}
    return {name: (place.line or 1, place.column or 1) for name, place in places.items()}


def named_lines(text: str, path: str) -> dict[Key, Source]:
    """Return a TOML script's strings. A key in a table is named `table.key`."""
    table = parse_toml(text, path)
    starts = find_values(text)
    lines: dict[Key, Source] = {}
    for key, value in _leaves(table):
        name, start = ".".join(key), starts[key]
        if not isinstance(value, str):
            cause = f"'{name}' must be a string: a script holds only lines of dialogue"
            raise FileError(cause, Place(path, start.line, start.column))
        lines[as_key(name)] = start._replace(text=value, path=path, line_id=as_key(name))
    return lines


def _leaves(table: dict[str, Any]) -> Iterator[tuple[KeyPath, object]]:
    pending: list[tuple[KeyPath, object]] = [((), table)]
    while pending:
        key, value = pending.pop()
        if isinstance(value, dict):
            pending += [((*key, name), inner) for name, inner in reversed(value.items())]
        else:
            yield key, value
