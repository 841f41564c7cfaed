"""Finds where the values of a TOML file stand. tomllib reads them, and tells no places."""

import re
from collections.abc import Iterator

from settext.markup.source import Source

KeyPath = tuple[str, ...]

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
