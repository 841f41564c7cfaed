"""Reads TOML with the place of each value, for scripts, settings and themes."""

import re
from collections.abc import Iterator
from typing import Any

from settext.core.errors import FileError
from settext.core.source import Key, Place, Source, as_key

KeyPath = tuple[str, ...]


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


_TOKEN = re.compile(
    r"""
      \#[^\n]*
    | "{3} (?: [^"\\]+ | \\. | "(?!"") )* "{3,5}
    | '{3} .*? '{3,5}
    | " (?: [^"\\]+ | \\. )* "
    | ' [^']* '
    | [\w+:-]+
    | [\[\]{}=,\n]
    """,
    re.VERBOSE | re.DOTALL,
)


def find_values(text: str) -> dict[KeyPath, Source]:
    """Return the start of each value and table, as an empty source. `text` must be valid TOML."""
    found: dict[KeyPath, Source] = {}
    tables: list[KeyPath] = [()]  # That of the last header, then the inline ones that are open.
    key: list[str] = []
    tokens = _tokens(text)
    for token, start in tokens:
        if token == "[":
            header = _up_to_closing_bracket(tokens)
            tables = [tuple(_key(part) for part in header)]
            _note(found, (), tables[0], start)
        elif token == "=":
            value, start = next(tokens)
            _note(found, tables[-1], tuple(key), start)
            path = (*tables[-1], *key)
            if value == "{":
                tables.append(path)
            elif value == "[":
                _up_to_closing_bracket(tokens)
            elif value[0] in "\"'":
                found[path] = start._replace(quoted=value)
            key = []
        elif token in ("\n", ",", "}"):
            key = []  # Drops the rest of a number or a date, too.
            if token == "}":
                tables.pop()
        else:
            key.append(_key(token))
    return found


def _tokens(text: str) -> Iterator[tuple[str, Source]]:
    line, margin = 1, 0
    for match in _TOKEN.finditer(text):
        token = match[0]
        if token[0] != "#":
            yield token, Source("", line=line, column=match.start() - margin + 1)
        if "\n" in token:
            line += token.count("\n")
            margin = match.start() + token.rindex("\n") + 1


def _up_to_closing_bracket(tokens: Iterator[tuple[str, Source]]) -> list[str]:
    inside, depth = [], 1
    while depth:
        token = next(tokens)[0]
        if token in ("[", "]"):
            depth += 1 if token == "[" else -1
        else:
            inside.append(token)
    return inside


def _key(token: str) -> str:
    import tomllib

    return next(iter(tomllib.loads(f"{token} = 0"))) if token[0] in "\"'" else token


def _note(found: dict[KeyPath, Source], table: KeyPath, key: KeyPath, start: Source) -> None:
    """A dotted key also starts each table that it is the first to name."""
    for length in range(1, len(key) + 1):
        found.setdefault(table + key[:length], start)
