"""Puts translations into a line of SetText, or says why one cannot go there."""

import re
import unicodedata
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from settext.bugfables.limits import not_shown
from settext.bugfables.names import PLACEHOLDER
from settext.core.errors import SetTextError, excerpt
from settext.markup.binding import Binder, Call
from settext.markup.tokens import Command, Token
from settext.markup.values import Role
from settext.translation.units import NOTHING, Extent, Part, Unit, part_of

_NUMBER = re.compile(r"\|\s*(\d{1,6})\s*\|", re.ASCII)
_LINE_END = re.compile(r"[ \t]*(?:\r\n?|[\n\x0b\x0c\x85\u2028\u2029])[ \t]*")
_SUSPECT = re.compile(r"[@{}|,\x00-\x1f\x7f-\x9f\ud800-\udfff]")
_INTO_PARAMETER = str.maketrans("|,", "{}")
_TOGGLES = ("wavy", "shaky", "rainbow", "glitchy", "fadeletter", "bold", "italic", "center")


class TranslationError(NamedTuple):
    """Something that keeps a translation out of the script."""

    offset: int
    """In the translation."""
    message: str


Errors = Iterator[tuple[int, str]]
"""The offset and the message of each."""
_Commands = list[tuple[Command, Call]]


class Wording(NamedTuple):
    pieces: list[tuple[int, str | int]]
    """Each with its offset in the translation: markup, or the index of a numbered command."""
    errors: list[TranslationError]


def wording(unit: Unit, translation: str, binder: Binder) -> Wording:
    try:
        tokens = binder.tokenize(translation)
    except SetTextError as error:
        return Wording([], [TranslationError(_offset(error, translation), error.cause)])
    errors = [*_commands(unit, tokens, binder), *_placeholders(unit, translation)]
    errors += not_shown(translation) if binder.dialect.has_game_limits else ()
    pieces: list[tuple[int, str | int]] = []
    for index, token in enumerate(tokens):
        text, offset = token.text, token.span.start
        if isinstance(token, Command) and (number := _NUMBER.fullmatch(text)):
            pieces.append((offset, int(number[1]) - 1))
            continue
        errors += _characters(unit, token)
        # The spaces around a unit come from the source.
        text = text.lstrip() if index == 0 else text
        offset += len(token.text) - len(text)
        text = text.rstrip() if index == len(tokens) - 1 else text
        if "\n" in unit.reserved:
            is_one_line = unit.role is Role.LABEL or isinstance(token, Command)
            text = _LINE_END.sub(" " if is_one_line else "|line|", text)
            text = text.replace("\t", " ")  # The game breaks lines only at spaces.
        pieces.append((offset, text.translate(_INTO_PARAMETER) if unit.depth else text))
    return Wording(pieces, sorted(map(TranslationError._make, errors)))


def _offset(error: SetTextError, text: str) -> int:
    _, line, column, _ = error.place or (None, 1, 1, None)
    return sum(len(each) + 1 for each in text.split("\n")[: (line or 1) - 1]) + (column or 1) - 1


def _characters(unit: Unit, token: Token) -> Errors:
    refused = dict.fromkeys("{}", "it would start a page") | {"@": "it would end the table's field"}
    refused = {letter: why for letter, why in refused.items() if letter in unit.reserved}
    if unit.depth:
        refused |= {"{": "here it would be read as a bar", "}": "here it would be read as a comma"}
    if unit.depth > 1:
        refused |= dict.fromkeys(
            "|,\n", "text inside a bubble's or option's own command cannot hold it"
        )
    for found in _SUSPECT.finditer(token.text):
        offset, letter = token.span.start + found.start(), found[0]
        is_control = unicodedata.category(letter) in ("Cc", "Cs") and not letter.isspace()
        if why := refused.get(letter, "it is a control character" * is_control):
            yield offset, f"{letter!r} cannot stand here: {why}"


def _placeholders(unit: Unit, translation: str) -> Errors:
    wanted = set(PLACEHOLDER.findall(unit.text))
    for lost in sorted(wanted - set(PLACEHOLDER.findall(translation))):
        yield 0, f"the source's {lost} is missing; the game looks for it letter by letter"
    for found in PLACEHOLDER.finditer(translation):
        if found[0] not in wanted:
            yield found.start(), f"{found[0]} is not in the source, so nothing would replace it"


def _commands(unit: Unit, tokens: list[Token], binder: Binder) -> Errors:
    if "|" not in unit.text and not any(isinstance(each, Command) for each in tokens):
        return
    source = [each for each in binder.tokenize(unit.text) if isinstance(each, Command)]
    theirs = [(each, binder.bind(each)) for each in source if not _NUMBER.fullmatch(each.text)]
    numbers: list[tuple[int, int]] = []
    ours: _Commands = []
    for token in (each for each in tokens if isinstance(each, Command)):
        if number := _NUMBER.fullmatch(token.text):
            numbers.append((int(number[1]), token.span.start))
            continue
        try:
            call = binder.bind(token)
        except SetTextError as error:
            yield token.span.start, error.cause
            continue
        if part_of(call) is Part.LOGIC:
            is_break = call.spec.name == "next"
            why = "the build adds the breaks" if is_break else "logic comes from the source"
            yield token.span.start, f"{excerpt(token.text)} cannot be added: {why}"
        if call.spec.name == "plural" and token.text.lower().startswith("|plural,var,"):
            # As |currency,var,purse| is spelt. It would count a variable that is named var.
            yield token.span.start, "plural takes its variable alone, as in |plural,purse,…|"
        ours.append((token, call))
    yield from _numbers(numbers, len(unit.numbered))
    yield from _values(ours, theirs)
    yield from _styles(ours, theirs)
    if "ignorenext" in unit.line.text.lower() and len(ours) != len(theirs):
        yield 0, "this line's |ignorenext| counts commands, so none may be added or left out"


def _numbers(numbers: list[tuple[int, int]], count: int) -> Errors:
    seen: set[int] = set()
    highest = 0
    for number, offset in numbers:
        if not 1 <= number <= count:
            yield offset, f"the source has no |{number}|"
        elif number in seen:
            yield offset, f"|{number}| stands twice"
        elif number < highest:
            yield (
                offset,
                f"|{number}| must come before |{highest}|, since they happen in that order",
            )
        seen.add(number)
        highest = max(highest, number * (number <= count))
    yield from ((0, f"|{each}| is missing") for each in range(1, count + 1) if each not in seen)


def value_key(call: Call) -> tuple[object, ...]:
    """Return what a value shows, without how: `|string,0,true|` and `|sstring,0|` are one value."""
    count = 2 if call.spec.name == "getfrommap" else 1
    return call.spec.action, *list(call.arguments.values())[:count]


def _values(ours: _Commands, theirs: _Commands) -> Errors:
    wanted = Counter(value_key(call) for _, call in theirs if part_of(call) is Part.VALUE)
    found: Counter[tuple[object, ...]] = Counter()
    for token, call in ours:
        if part_of(call) is not Part.VALUE:
            continue
        found[key := value_key(call)] += 1
        if key not in wanted:
            yield token.span.start, f"{excerpt(token.text)} is not in the source"
        elif found[key] > wanted[key] and _runs_a_line(call):
            yield token.span.start, f"{excerpt(token.text)} would run its line once more"
    for token, call in {value_key(call): (token, call) for token, call in theirs}.values():
        key = value_key(call)
        is_short = found[key] < (wanted[key] if _runs_a_line(call) else 1)
        if key in wanted and is_short:
            yield 0, f"the source's {excerpt(token.text)} is missing"


def _runs_a_line(call: Call) -> bool:
    return call.spec.name in ("call", "getfrommap")


def _styles(ours: _Commands, theirs: _Commands) -> Errors:
    """Effects and sizes outlast a box, so a unit must leave them as its source does."""
    for name in _TOGGLES:
        mine = [token for token, call in ours if call.spec.name == name]
        if (len(mine) - sum(call.spec.name == name for _, call in theirs)) % 2:
            offset = mine[-1].span.start if mine else 0
            effect = "which would change the text after this"
            yield offset, f"one |{name}| is missing or too many, {effect}"
    sizes = [[each for each in side if each[1].spec.name == "size"] for side in (ours, theirs)]
    last = [_size(side[-1][1]) if side else (1.0, 1.0) for side in sizes]
    if last[0] != last[1]:
        ending = excerpt(sizes[1][-1][0].text) if sizes[1] else "|size,1|"
        offset = sizes[0][-1][0].span.start if sizes[0] else 0
        yield offset, f"the size would stay changed after this; end with {ending}"


def _size(call: Call) -> tuple[object, object]:
    both = call.arguments["both"]
    return (call.arguments["x"], call.arguments["y"]) if both is None else (both, both)


class TextOrigin(NamedTuple):
    """From `start` of a translated line on, the text comes from one place."""

    start: int
    unit: Unit | None
    """The unit whose translation it is, or None if it is the source's own."""
    offset: int
    """In that translation, or in the source's line."""


class Applied(NamedTuple):
    """A line with its translations in."""

    text: str
    origins: list[TextOrigin]
    errors: dict[str, list[TranslationError]]
    """By id, for the units that keep the source's words because their translation is faulty."""

    def origin_of(self, offset: int) -> TextOrigin:
        """Return where a character comes from."""
        index = bisect_right(self.origins, offset, key=lambda it: it.start) - 1
        start, unit, at = self.origins[index]
        return TextOrigin(offset, unit, at + offset - start)

    def extents(self) -> dict[str, Extent]:
        """Return where each translation stands, with the numbered commands inside it."""
        found: dict[str, Extent] = {}
        for origin, following in pairwise(self.origins):
            if origin.unit:
                start, _ = found.get(origin.unit.id, (origin.start, 0))
                found[origin.unit.id] = start, following.start
        return found


def apply_translations(
    line: str,
    units: Sequence[Unit],
    translation_of: Callable[[Unit], str | None],
    binder: Binder,
    unfinished: Unit | None = None,
) -> Applied:
    """Return a line with its units translated. Those that have no translation stay as they are.

    An `unfinished` unit is being typed, so its words go in whatever their errors, to be looked at.
    """
    ordered = sorted(units, key=lambda unit: unit.extent[0])
    starts = [unit.extent[0] for unit in ordered]
    parts: list[str] = []
    origins, errors = [TextOrigin(0, None, 0)], {}
    length = 0

    def add(text: str, unit: Unit | None, offset: int) -> None:
        nonlocal length
        origins.append(TextOrigin(length, unit, offset))
        parts.append(text)
        length += len(text)

    def copy(start: int, end: int, depth: int) -> None:
        for unit in ordered[bisect_left(starts, start) : bisect_left(starts, end)]:
            if unit.extent[0] < start or unit.depth < depth:
                continue
            translation = translation_of(unit)
            if not translation or translation.isspace() or translation == unit.text:
                continue
            pieces, found = wording(unit, translation, binder)
            if found:
                errors[unit.id] = found
                if unit != unfinished:
                    continue
                pieces = wording(unit, _harmless(translation, unit), binder).pieces
            before = line[start : unit.extent[0]]
            if translation.strip() == NOTHING and unit.is_optional:
                if unit.text == NOTHING:
                    continue
                before, pieces = before.removesuffix("{"), []
            add(before + unit.separator, None, start)
            for offset, piece in pieces:
                if isinstance(piece, str):
                    add(piece, unit, offset)
                elif 0 <= piece < len(unit.numbered):
                    copy(*unit.numbered[piece], unit.depth + 1)
            start = unit.extent[1]
        add(line[start:end], None, start)

    copy(0, len(line) + 1, 0)  # A missing article starts at the very end.
    return Applied("".join(parts), origins, errors)


def _harmless(translation: str, unit: Unit) -> str:
    """Leave out a command that is still open, and what would end a unit's field or parameter."""
    closed = translation.rpartition("|")[0] if translation.count("|") % 2 else translation
    ending = unit.reserved.replace("\n", "") + "{}" * bool(unit.depth)
    return closed.translate(str.maketrans("", "", ending))
