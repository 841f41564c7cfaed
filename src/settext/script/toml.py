"""Where the values of a TOML file stand, and how to spell an edited one as the file did."""

import json
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from difflib import SequenceMatcher
from itertools import accumulate, takewhile

from settext.core.source import IRREGULAR, Source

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


_OPENING = re.compile(r"""(?:\"{3}|'{3})(?:\r?\n)?|["']""")
_BASIC_LETTER = re.compile(f"{IRREGULAR.pattern}|.")
_LITERAL_LETTER = re.compile(r"\r?\n|.")
_WORD = re.compile("[A-Za-z]+|.", re.DOTALL)
_MOST_COMPARISONS = 1_000_000


class _Fold(str):
    """A backslash at a line's end, and the white space that it drops."""

    __slots__ = ()


def spelt_like(old: Source, value: str, line_end: str) -> str:
    """Keep the quotes, and the escapes and folds of what stays, if they can hold `value`."""
    import tomllib

    opening = next(_OPENING.finditer(old.quoted))[0]
    quotes = opening.rstrip()
    body, is_long = old.quoted[len(opening) : -len(quotes)], len(quotes) == 3
    if is_long and opening == quotes and value.startswith("\n"):
        opening += line_end  # TOML drops the first.

    def escaped(letter: str) -> str:
        if letter == "\n" and is_long:
            return line_end
        return json.dumps(letter, ensure_ascii=False)[1:-1].replace("\x7f", r"\u007f")

    def bare(letter: str) -> str:
        if letter == "\n":
            return line_end
        return letter if quotes[0] == "'" or letter == '"' else escaped(letter)

    pattern = _BASIC_LETTER if quotes[0] == '"' else _LITERAL_LETTER
    spelling = [_Fold(it[0]) if it.lastgroup else it[0] for it in pattern.finditer(body)]
    for spell in (bare, escaped):
        quoted = opening + _joined(_edited(spelling, old.text, value, spell)) + quotes
        with suppress(tomllib.TOMLDecodeError):
            if tomllib.loads(f"it = {quoted}") == {"it": value}:
                return quoted
    return opening.replace("'", '"') + "".join(map(escaped, value)) + '"' * len(quotes)


def _edited(spelling: list[str], old: str, new: str, spell: Callable[[str], str]) -> Iterator[str]:
    letters, folds = list[str](), {}
    for piece in spelling:
        if isinstance(piece, _Fold):
            folds[len(letters)] = piece
        else:
            letters.append(piece)
    yield folds.pop(0, "")
    for start, end, replacement in _changes(old, new):
        if replacement is None:
            for at in range(start, end):
                yield from (folds.get(at, ""), letters[at])
        else:
            yield folds.get(start, "") if start < end else ""
            yield from map(spell, replacement)
            yield next((folds[at] for at in range(start + 1, end) if at in folds), "")
    yield folds.get(len(letters), "")


def _changes(old: str, new: str) -> Iterator[tuple[int, int, str | None]]:
    """Cut `old` into ranges, each with the text that replaces it, or None if it stays."""
    head = _shared_start(old, new)
    tail = _shared_start(old[head:][::-1], new[head:][::-1])
    before, after = (_WORD.findall(it, head, len(it) - tail) for it in (old, new))
    yield 0, head, None
    if len(before) * len(after) > _MOST_COMPARISONS:
        before, after = ["".join(before)], ["".join(after)]
    starts = list(accumulate(map(len, before), initial=head))
    for change, start, end, first, last in SequenceMatcher(None, before, after).get_opcodes():
        yield starts[start], starts[end], None if change == "equal" else "".join(after[first:last])
    yield len(old) - tail, len(old), None


def _shared_start(one: str, other: str) -> int:
    return sum(takewhile(bool, map(str.__eq__, one, other)))


def _joined(pieces: Iterator[str]) -> str:
    """A fold would swallow white space after it, so it waits for the next word."""
    parts, fold = list[str](), ""
    for piece in pieces:
        if isinstance(piece, _Fold):
            fold = piece
        elif piece.strip(" \t\r\n"):
            parts += [fold, piece]
            fold = ""
        else:
            parts.append(piece)
    return "".join([*parts, fold])
