"""Every way in which one translated string differs from its source, and may not."""

import re
from collections import Counter, defaultdict, deque
from collections.abc import Hashable, Iterator
from typing import NamedTuple

from settext.bugfables.names import PLACEHOLDER
from settext.check.comparing import logic, parameters
from settext.check.comparing.written import Written, commands_in
from settext.check.findings import Problem, Stretch
from settext.core.errors import SetTextError, excerpt
from settext.core.source import Place, Source, Span
from settext.markup.binding import Binder
from settext.translation.errors import value_key
from settext.translation.units import Part, part_of

_COMMAND = re.compile(r"\|[^|]*\|")
_PAGE_FLAG = re.compile(r"\}[^}]*\}")
_MOST_PLACED = 1000
_RUN_A_LINE = ("call", "getfrommap")

_VALUE = "Keep each value as the source writes it. Their order may change."


class _Value(NamedTuple):
    """Something that the game replaces when it shows the text."""

    kind: str
    key: Hashable
    text: str
    place: Place

    @property
    def stretch(self) -> Stretch:
        return Stretch(self.place, len(self.text))


def differences(
    ours: Source, theirs: Source, names: parameters.Names, defined: set[str], binder: Binder
) -> Iterator[Problem]:
    try:
        mine, wanted = (list(commands_in(each.text, Span(each), binder)) for each in (ours, theirs))
    except SetTextError:
        return  # Reported in its own right, and it makes a comparison meaningless.
    for each, counterpart in parameters.counterparts(mine, wanted):
        for slip in parameters.slips(each, counterpart, names, defined, binder):
            shown = counterpart and _in_its_place(each, mine, counterpart, wanted)
            yield slip._replace(counterpart=shown.stretch if shown else None)
    mine, wanted = _without_spoilt(mine, wanted), _without_spoilt(wanted, mine)
    end = ours.place(len(ours.text))
    yield from logic.differences(mine, wanted, end)
    yield from _value_differences(_values(ours, mine), _values(theirs, wanted), end)
    if (lost := _after_jump(ours, mine)) and not _after_jump(theirs, wanted):
        yield lost


def _in_its_place(
    ours: Written, mine: list[Written], theirs: Written, wanted: list[Written]
) -> Written:
    """Of the source's commands that are spelt alike, prefer the one that stands where ours does."""
    if len(mine) > _MOST_PLACED:
        return theirs
    namesakes = ([each for each in side if each.name == ours.name] for side in (mine, wanted))
    partner = next((b for a, b in zip(*namesakes, strict=False) if a is ours), theirs)
    return partner if partner.token.text == theirs.token.text else theirs


def _without_spoilt(commands: list[Written], others: list[Written]) -> list[Written]:
    """Leave out the commands that are faulty on the other side, so that no fault is told twice."""
    sound = Counter(each.token.text for each in others if each.call)
    faulty = [each for each in others if not each.call]
    names = Counter(re.split("[^a-z]", each.name)[0] for each in faulty)
    arguments = Counter(tuple(each.token.arguments) for each in faulty)
    # What is inside a faulty bubble or prompt cannot be read.
    inner = "".join(each.token.text for each in faulty).translate(str.maketrans("{}", "|,"))
    hidden = Counter(f"|{each}|" for each in inner.split("|"))
    kept = []
    for each in commands:
        if sound[each.token.text] > 0 or not (logic.meaning(each.call) or _is_value(each)):
            sound[each.token.text] -= 1
            kept.append(each)
        elif hidden[each.token.text] > 0:
            hidden[each.token.text] -= 1
        elif names[each.name] > 0:
            names[each.name] -= 1
        elif arguments[tuple(each.token.arguments)] > 0:
            arguments[tuple(each.token.arguments)] -= 1
        else:
            kept.append(each)
    return kept


def _is_value(written: Written) -> bool:
    # Scribbles stand for words, so their number is the translator's to choose.
    return bool(written.call and part_of(written.call) is Part.VALUE and written.name != "mothfly")


def _values(line: Source, commands: list[Written]) -> list[_Value]:
    values = [
        _Value(each.name, value_key(each.call), excerpt(each.token.text), each.place())
        for each in commands
        if each.call and _is_value(each)
    ]
    placeholders = PLACEHOLDER.finditer(line.text)
    return values + [
        _Value("@", each[0], each[0], line.place(each.start())) for each in placeholders
    ]


def _value_differences(ours: list[_Value], theirs: list[_Value], end: Place) -> Iterator[Problem]:
    lost: dict[str, deque[_Value]] = defaultdict(deque)
    for value in _unmatched(theirs, ours):
        lost[value.kind].append(value)
    for value in _unmatched(ours, theirs):
        if lost[value.kind]:
            wanted = lost[value.kind].popleft()
            message = logic.in_place_of(value.text, wanted.text)
            yield Problem(value.place, message, advice=_VALUE, counterpart=wanted.stretch)
        else:
            yield Problem(value.place, f"{value.text} is not in the source", advice=_VALUE)
    for value in (each for values in lost.values() for each in values):
        message = f"the source's {value.text} is missing"
        yield Problem(end, message, advice=_VALUE, length=0, counterpart=value.stretch)


def _unmatched(values: list[_Value], others: list[_Value]) -> Iterator[_Value]:
    """A value may show more or less often, but a line must be run as often as in the source."""
    left, told = Counter(each.key for each in others), set()
    for value in values:
        if left[value.key] > 0:
            left[value.key] -= value.kind in _RUN_A_LINE
        elif value.key not in told:
            told.add(value.key)
            yield value


def _after_jump(line: Source, commands: list[Written]) -> Problem | None:
    if any(each.name in ("ignorenext", "testdiag") for each in commands):
        return None
    for token in (each.token for each in commands if each.name in ("goto", "common")):
        if not line.text.startswith(token.text, token.span.start):
            continue  # It is inside a bubble.
        end = token.span.start + len(token.text)
        if not (words := _COMMAND.sub("", line.text[end:]).strip()):
            return None
        message = f"'{excerpt(words, 30)}' never shows, since it comes after {excerpt(token.text)}"
        advice = "Put the words before the jump."
        return Problem(line.place(end), message, advice=advice, length=len(line.text) - end)
    return None


def page_differences(ours: Source, theirs: Source) -> Iterator[Problem]:
    """In a table's field, `}FLAG}` starts a page that shows only with that flag."""
    mine, wanted = (_PAGE_FLAG.findall(_COMMAND.sub("", each.text)) for each in (ours, theirs))
    if list(dict.fromkeys(mine)) != list(dict.fromkeys(wanted)):
        written = [excerpt(" ".join(each)) or "none" for each in (mine, wanted)]
        message = f"the pages' flags are {written[0]}, and the source's are {written[1]}"
        advice = "Keep each }FLAG} as the source writes it."
        field = Stretch(theirs.place(), len(theirs.text))
        yield Problem(
            ours.place(), message, advice=advice, length=len(ours.text), counterpart=field
        )
