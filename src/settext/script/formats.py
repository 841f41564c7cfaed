"""The two formats of a script file: one line a string, and TOML."""

import re
from collections.abc import Iterator
from typing import Any

from settext.markup.errors import FileError
from settext.markup.source import Key, Place, Source, as_key

LINE_END = re.compile(r"\r*\n|\r")

# Finds keys only to place them in messages; tomllib does the reading.
_TOML_LANDMARK = re.compile(
    r"""[ \t]*(?:\[(?P<table>[^\]]+)\]|(?P<key>[^=#|]+)=[ \t]*(?P<quote>\"{3}|'{3}|["'])?)"""
)


def split_lines(text: str) -> list[str]:
    """Return a line file's strings. A line's position is its id, so empty lines count."""
    lines = LINE_END.split(text)
    return lines if lines[-1] else lines[:-1]


def with_lines_replaced(text: str, lines: list[str]) -> str:
    """Return a line file's text with these lines, and its own line ends."""
    ends = [*LINE_END.findall(text), ""]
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
    """Return the line and column at which the value of each dotted key starts."""
    places: dict[str, tuple[int, int]] = {}
    table = ""
    for number, line in enumerate(split_lines(text), 1):
        if match := _TOML_LANDMARK.match(line):
            name = ".".join(
                part.strip(" \t\"'") for part in (match["table"] or match["key"]).split(".")
            )
            if match["table"]:
                table = name + "."
                places.setdefault(name, (number, 1))
            else:
                below = len(match["quote"] or "") == 3 and match.end() == len(line)
                places.setdefault(
                    table + name, (number + 1, 1) if below else (number, match.end() + 1)
                )
    return places


def named_lines(text: str, path: str) -> dict[Key, Source]:
    """Return a TOML script's strings. A key in a table is named `table.key`."""
    places = toml_places(text)
    lines: dict[Key, Source] = {}
    for name, value in _leaves(parse_toml(text, path)):
        line, column = places.get(name, (1, 1))
        if not isinstance(value, str):
            cause = f"'{name}' must be a string: a script holds only lines of dialogue"
            raise FileError(cause, Place(path, line, column))
        lines[as_key(name)] = Source(value, path, line, column, as_key(name))
    return lines


def _leaves(table: dict[str, Any]) -> Iterator[tuple[str, object]]:
    pending: list[tuple[str, object]] = list(reversed(table.items()))
    while pending:
        name, value = pending.pop()
        if isinstance(value, dict):
            pending += [(f"{name}.{key}", inner) for key, inner in reversed(value.items())]
        else:
            yield name, value
