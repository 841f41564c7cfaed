"""Compares markup across an edit. Line references are masked, since renumbering changes them."""

import re
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from typing import NamedTuple

from settext.commands.binding import Binder
from settext.commands.values import Nested
from settext.markup.errors import SetTextError
from settext.markup.source import Key, as_key
from settext.markup.tokens import Command, tokenize

_COMMAND = re.compile(r"\|[^|]*\|")
_ID = re.compile(r"[\w.-]+")
_PROBE = 987_654

Grams = frozenset[tuple[str, str, str]]


class Reference(NamedTuple):
    """A line that a command names: of the dialogue's own script, of a table, or of a map."""

    id: Key
    table: str | None = None
    map: Key | None = None


def _references(markup: str, binder: Binder) -> Iterator[Reference]:
    with suppress(SetTextError):  # The fault is raised if the dialogue gets there.
        for token in tokenize(markup, literal_bars=True):
            if type(token) is not Command:
                continue
            call = binder.bind(token)
            if call.spec.action == "getfrommap":
                yield Reference(call.arguments["line"], map=call.arguments["map_id"])
            for each in call.references():
                if isinstance(each, Nested):
                    yield from _references(each.text, binder)
                else:
                    yield Reference(each.id, each.table)


@lru_cache(maxsize=4096)
def references_in(command: str, binder: Binder) -> tuple[tuple[int, int, Reference], ...]:
    """Return each line that a command names, after where its id starts and ends in the command."""
    ids = {each.id for each in _references(command, binder)}
    found = []
    for word in _ID.finditer(command) if ids else ():
        if (line_id := as_key(word[0])) in ids:
            # The same number may be a flag or a count, so the binder is asked with another there.
            probed = f"{command[: word.start()]}{_PROBE}{command[word.end() :]}"
            named = [each for each in _references(probed, binder) if each.id == _PROBE]
            found += [(*word.span(), each._replace(id=line_id)) for each in named[:1]]
    return tuple(found)


def with_ids(command: str, ids: list[tuple[int, int, Key]]) -> str:
    for start, end, line_id in reversed(ids):
        command = f"{command[:start]}{line_id}{command[end:]}"
    return command


def commands_in(markup: str) -> list[str]:
    return _COMMAND.findall(markup)


def masked(markup: str, binder: Binder) -> str:
    def mask(command: re.Match[str]) -> str:
        places = references_in(command[0], binder)
        return with_ids(command[0], [(start, end, "#") for start, end, _ in places])

    return _COMMAND.sub(mask, markup)


def digest(text: str) -> str:
    import hashlib  # Only a save needs it, and it is slow to load.

    return hashlib.sha256(text.encode(errors="surrogatepass")).hexdigest()[:8]


def grams(text: str) -> Grams:
    """Return every three letters in a row, which works where words have no spaces too."""
    text = f"  {text.lower()} "
    return frozenset(zip(text, text[1:], text[2:], strict=False))


def likeness(one: Grams, other: Grams) -> float:
    """From 0, with nothing in common, to 1."""
    return 2 * len(one & other) / (len(one) + len(other))


_WITHOUT_EFFECT = {
    *("line", "backline", "size", "center", "single", "singlebreak", "setbreak", "color"),
    *("toggle", "glitchy", "dropshadow", "icon", "button", "stars", "mothfly", "ruby"),
    *("spd", "wait", "forcewait", "stopskip", "noskip", "next", "blank", "break", "nothing"),
    *("tail", "faketail", "boxstyle", "hide", "backbox", "waitminibubble", "destroyminibubble"),
    *("string", "menu", "currency", "anstring", "area", "flagvalue", "getstorage", "plural"),
    *("cberrytotal", "medaltotal", "maxmedals", "language_plural", "language_currency"),
}


def has_effect(command: Command, binder: Binder) -> bool:
    """Whether it matters how often a command runs, as opposed to it only shaping the text."""
    try:
        call = binder.bind(command)
    except SetTextError:
        return False
    if call.spec.action == "var":
        return call.arguments["value"] is not None
    return call.spec.action not in _WITHOUT_EFFECT
