"""Puts translations into a line of SetText, or says why one cannot go there."""

import re
import unicodedata
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from settext.bugfables.limits import not_shown
from settext.core.errors import SetTextError, excerpt
from settext.core.lists import grouped, unmatched
from settext.core.source import Source, read_decimal
from settext.markup.binding import Binder
from settext.markup.commands import EFFECTS
from settext.markup.kinds import OUT_OF_PARAMETER
from settext.markup.spec import Category
from settext.markup.tokens import CommandToken, Token
from settext.markup.values import Role
from settext.translation.units import (
    NOTHING,
    NUMBERED,
    BoundToken,
    Extent,
    Unit,
    bound,
    unit_commands,
    values_in,
)

_LINE_END = re.compile(r"[ \t]*(?:\r\n?|[\n\x0b\x0c\x85\u2028\u2029])[ \t]*")
_SUSPECT = re.compile(r"[@{}|,\x00-\x1f\x7f-\x9f\ud800-\udfff]")
_INTO_PARAMETER = str.maketrans("|,", "{}")


class TranslationError(NamedTuple):
    """Something that keeps a translation out of the script."""

    offset: int
    """In the translation."""
    message: str


Errors = Iterator[tuple[int, str]]
"""The offset and the message of each."""


class Wording(NamedTuple):
    pieces: list[tuple[int, str | int]]
    """Each with its offset in the translation: markup, or the index of a numbered command."""
    errors: list[TranslationError]


def wording(unit: Unit, translation: str, binder: Binder) -> Wording:
    try:
        tokens = binder.tokenize(translation)
    except SetTextError as error:
        offset = error.place and Source(translation).offset_of(error.place)
        return Wording([], [TranslationError(offset or 0, error.cause)])
    numbers: list[tuple[int, int]] = []
    commands: list[BoundToken] = []
    errors = list(not_shown(translation)) if binder.dialect.has_game_limits else []
    pieces: list[tuple[int, str | int]] = []
    for index, token in enumerate(tokens):
        text, offset = token.text, token.span.start
        if isinstance(token, CommandToken) and (number := NUMBERED.fullmatch(text)):
            numbers.append((int(number[1]), offset))
            pieces.append((offset, int(number[1]) - 1))
            continue
        commands += [bound(token, binder)] if isinstance(token, CommandToken) else []
        errors += _characters(unit, token)
        # The spaces around a unit come from the source.
        text = text.lstrip() if index == 0 else text
        offset += len(token.text) - len(text)
        text = text.rstrip() if index == len(tokens) - 1 else text
        if "\n" in unit.reserved:
            is_one_line = unit.role is Role.LABEL or isinstance(token, CommandToken)
            text = _LINE_END.sub(" " if is_one_line else "|line|", text)
            text = text.replace("\t", " ")  # The game breaks lines only at spaces.
        pieces.append((offset, text.translate(_INTO_PARAMETER) if unit.depth else text))
    theirs = unit_commands(unit.text, binder)
    errors += _numbers(numbers, len(unit.numbered))
    errors += _values(
        values_in(Source(translation), commands), values_in(Source(unit.text), theirs)
    )
    errors += _commands(unit, commands, theirs) if commands or theirs else ()
    return Wording(pieces, sorted(map(TranslationError._make, errors)))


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
        if why := refused.get(letter, "it is a control character" if is_control else None):
            yield offset, f"{letter!r} cannot stand here: {why}"


def _commands(unit: Unit, ours: list[BoundToken], theirs: list[BoundToken]) -> Errors:
    for each in ours:
        if each.fault:
            yield each.span.start, each.fault.cause
        elif each.is_logic:
            is_break = each.name == "next"
            why = "the build adds the breaks" if is_break else "logic comes from the source"
            yield each.span.start, f"{excerpt(each.text)} cannot be added: {why}"
        elif each.text.lower().startswith("|plural,var,"):
            # As |currency,var,purse| is spelt. It would count a variable that is named var.
            yield each.span.start, "plural takes its variable alone, as in |plural,purse,…|"
    ours = [each for each in ours if each.call]
    yield from _styles(ours, theirs)
    yield from (it for pair in counterparts(ours, theirs) for it in decimal_comma(*pair))
    if "ignorenext" in unit.line.text.lower() and len(ours) != len(theirs):
        yield 0, "this line's |ignorenext| counts commands, so none may be added or left out"


def counterparts(
    ours: list[BoundToken], theirs: list[BoundToken]
) -> Iterator[tuple[BoundToken, BoundToken | None]]:
    """Yield each command that the source does not have as written, with the one it replaces."""
    replaced = unmatched(theirs, ours, lambda each: each.text)
    by_name = grouped((each for each in replaced if each.arguments), lambda each: each.name)
    for each in unmatched(ours, theirs, lambda each: each.text):
        found = by_name[each.name] if each.arguments else None
        yield each, found.pop(0) if found else None


def decimal_comma(ours: BoundToken, theirs: BoundToken | None) -> Errors:
    """Find a parameter that is really the decimals of the source's number."""
    mine, wanted = [each.strip() for each in ours.arguments], theirs.arguments if theirs else []
    if len(mine) <= len(wanted):
        return
    at = next((at for at, each in enumerate(wanted) if mine[at] != each), None)
    if at is None or read_decimal(wanted[at]) is None:
        return
    if ".".join(halves := mine[at : at + 2]) == wanted[at]:
        yield ours.comma_before(at + 1), f"this comma makes two parameters of {','.join(halves)}"


def _numbers(numbers: list[tuple[int, int]], count: int) -> Errors:
    seen: set[int] = set()
    highest = 0
    for number, offset in numbers:
        if not 1 <= number <= count:
            yield offset, f"the source has no |{number}|"
        elif number in seen:
            yield offset, f"|{number}| stands twice"
        elif number < highest:
            why = "since they happen in that order"
            yield offset, f"|{number}| must come before |{highest}|, {why}"
        seen.add(number)
        highest = max(highest, number) if number <= count else highest
    yield from ((0, f"|{each}| is missing") for each in range(1, count + 1) if each not in seen)


def _shown(value: BoundToken) -> Hashable:
    """Return what a value shows, without how: `|string,0,true|` and `|sstring,0|` are one value."""
    if not value.call:
        return value.text
    count = 2 if value.name == "getfrommap" else 1
    return value.call.spec.action, *list(value.call.arguments.values())[:count]


def _may_repeat(value: BoundToken) -> bool:
    """A value may show more or less often, but a line must be run as often as in the source."""
    return value.category is not Category.CALL


def lacking(values: list[BoundToken], others: list[BoundToken]) -> list[BoundToken]:
    """Return the values that the others lack, each once."""
    found = unmatched(values, others, _shown, _may_repeat)
    return [alike[0] for alike in grouped(found, _shown).values()]


def _values(ours: list[BoundToken], theirs: list[BoundToken]) -> Errors:
    if not (ours or theirs):
        return
    wanted = set(map(_shown, theirs))
    for each in unmatched(ours, theirs, _shown, _may_repeat):
        fault = "would run its line once more" if _shown(each) in wanted else "is not in the source"
        why = "" if each.call else ", so nothing would replace it"
        yield each.span.start, f"{excerpt(each.text)} {fault}{why}"
    for each in lacking(theirs, ours):
        why = "" if each.call else "; the game looks for it letter by letter"
        yield 0, f"the source's {excerpt(each.text)} is missing{why}"


def _styles(ours: list[BoundToken], theirs: list[BoundToken]) -> Errors:
    """Effects and sizes outlast a box, so a unit must leave them as its source does."""
    for name in (*EFFECTS, "center", "size"):
        mine, wanted = ([each for each in side if each.name == name] for side in (ours, theirs))
        offset = mine[-1].span.start if mine else 0
        if name != "size" and (len(mine) - len(wanted)) % 2:
            effect = "which would change the text after this"
            yield offset, f"one |{name}| is missing or too many, {effect}"
        elif name == "size" and _last_size(mine) != _last_size(wanted):
            ending = excerpt(wanted[-1].text) if wanted else "|size,1|"
            yield offset, f"the size would stay changed after this; end with {ending}"


def _last_size(sizes: list[BoundToken]) -> tuple[object, object]:
    given = sizes[-1].call.arguments if sizes and sizes[-1].call else {"both": 1.0}
    return (given["x"], given["y"]) if given["both"] is None else (given["both"],) * 2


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


Replacer = Callable[[str], Iterable[tuple[int, str, str | None]]]
"""Gives letters of some markup in order: the offset, the letter, and any to write in its place."""


def apply_translations(
    line: str,
    units: Sequence[Unit],
    translation_of: Callable[[Unit], str | None],
    binder: Binder,
    unfinished: Unit | None = None,
    replacer: Replacer | None = None,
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

    def add_words(text: str, unit: Unit, offset: int) -> None:
        done, markup = 0, text.translate(OUT_OF_PARAMETER) if unit.depth else text
        for at, letter, near in replacer(markup) if replacer else ():
            if near is not None:
                add(text[done:at], unit, offset + done)
                for each in near:  # So that both letters of "oe" lead back to the œ.
                    add(each, unit, offset + at)
                done = at + len(letter)
        add(text[done:], unit, offset + done)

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
                    add_words(piece, unit, offset)
                elif 0 <= piece < len(unit.numbered):
                    copy(*unit.numbered[piece], unit.depth + 1)
            start = unit.extent[1]
        add(line[start:end], None, start)

    copy(0, len(line) + 1, 0)  # A missing article starts at the very end.
    return Applied("".join(parts), origins, errors)


def _harmless(translation: str, unit: Unit) -> str:
    """Leave out a command that is still open, and what would end a unit's field or parameter."""
    closed = translation.rpartition("|")[0] if translation.count("|") % 2 else translation
    ending = unit.reserved.replace("\n", "") + ("{}" if unit.depth else "")
    return closed.translate(str.maketrans("", "", ending))
