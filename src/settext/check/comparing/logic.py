"""The jumps, checks, prompts and changes of state of a string, which must be its source's."""

from collections import defaultdict, deque
from collections.abc import Hashable, Iterator
from itertools import pairwise

from settext.check.comparing.words import from_difference
from settext.check.comparing.written import Written
from settext.check.findings import Problem
from settext.core.errors import excerpt
from settext.core.matching import Item, in_order, match
from settext.core.source import Place
from settext.markup.binding import Call
from settext.markup.commands import checks, flow, prompts, state, world
from settext.markup.values import Choices, LineRef, Nested

_GROUPS = (
    *(flow.FLOW, checks.CHECKS, prompts.PROMPTS, state.SLOTS, state.BELONGINGS),
    *(world.QUESTIONS, world.SCENES, world.PROGRESS),
)
_FREE = {"next", "blank", "break", "halt"}
_BINDING = {spec.name for group in _GROUPS for spec in group} - _FREE


def meaning(call: Call | None) -> Hashable:
    """Return what a command does to flow and state, without its wording; None if nothing."""
    if call is None:
        return None
    spec, arguments = call.spec, call.arguments
    sets_variable = spec.name == "var" and arguments["value"] is not None
    if not (spec.name in _BINDING or spec.action == "host" or sets_variable):
        return None
    values = tuple(_unworded(value) for name, value in arguments.items() if name != "caption")
    return "end" if spec.name == "breakend" else spec.action, *spec.presets.items(), values


def _unworded(value: object) -> object:
    if isinstance(value, Choices):
        return value.lines, value.cancel
    if type(value) is tuple:
        return tuple(each.text if isinstance(each, Nested) else each for each in value)
    return value


def differences(ours: list[Written], theirs: list[Written], end: Place) -> Iterator[Problem]:
    ours, theirs = ([each for each in side if meaning(each.call)] for side in (ours, theirs))
    mine, wanted = ([Item(meaning(each.call)) for each in side] for side in (ours, theirs))
    places = range(len(mine)) if mine == wanted else (to for _, to in match(wanted, mine))
    kept = [(at, to) for at, to in enumerate(places) if to is not None and wanted[at] == mine[to]]
    extra: dict[int, Written] = {}
    lost: list[tuple[int, Written]] = []
    for (i, j), (k, m) in pairwise([(-1, -1), *in_order(kept), (len(theirs), len(ours))]):
        if i >= 0:
            yield from _prompt_differences(ours[j], theirs[i])
        extra |= {at: ours[at] for at in range(j + 1, m)}
        lost += [(m, each) for each in theirs[i + 1 : k]]

    # A lost command is paired with the same one elsewhere, or else with one of its name.
    for key in (lambda each: meaning(each.call), lambda each: each.name):
        candidates: dict[Hashable, deque[int]] = defaultdict(deque)
        for at, each in extra.items():
            candidates[key(each)].append(at)
        lost, unpaired = [], lost
        for at, each in unpaired:
            if found := candidates[key(each)]:
                yield from _changed(extra.pop(found.popleft()), each)
            else:
                lost.append((at, each))
    for at, each in lost:
        if at - 1 in extra:
            yield from _changed(extra.pop(at - 1), each)
        else:
            place = ours[at].place() if at < len(ours) else end
            message = f"the source's {excerpt(each.token.text)} is missing"
            yield Problem(place, message, length=0, counterpart=each.stretch)
    for each in extra.values():
        yield Problem(each.place(), f"{excerpt(each.token.text)} is not in the source")


def _changed(ours: Written, theirs: Written) -> Iterator[Problem]:
    if meaning(ours.call) == meaning(theirs.call):
        message = f"{excerpt(ours.token.text)} has changed places with another command"
        yield Problem(ours.place(), message, counterpart=theirs.stretch)
    elif _choices(ours) and _choices(theirs):
        yield from _prompt_differences(ours, theirs)
    else:
        message = in_place_of(ours.token.text, theirs.token.text)
        yield Problem(ours.place(), message, counterpart=theirs.stretch)


def in_place_of(ours: str, theirs: str) -> str:
    return " stands where the source has ".join(from_difference(ours, theirs))


def _choices(written: Written) -> Choices | None:
    options = written.call.arguments.get("options") if written.call else None
    return options if isinstance(options, Choices) else None


def _prompt_differences(ours: Written, theirs: Written) -> Iterator[Problem]:
    mine, wanted = _choices(ours), _choices(theirs)
    if mine and wanted:
        for message in _option_differences(mine, wanted):
            yield Problem(ours.place(), message, counterpart=theirs.stretch)


def _option_differences(ours: Choices, theirs: Choices) -> Iterator[str]:
    if len(ours.lines) != len(theirs.lines):
        yield f"this prompt has {len(ours.lines)} options, and the source's has {len(theirs.lines)}"
        return
    for verb, sides in (
        ("leads to", (ours.lines, theirs.lines)),
        ("is labelled by", (ours.labels, theirs.labels)),
    ):
        # Labels may be worded freely, but those that are lines must stay with their options.
        if changed := [
            f"option {number} {verb} {_line(a)}, not the source's {_line(b)}"
            for number, (a, b) in enumerate(zip(*sides, strict=True), 1)
            if isinstance(a, LineRef) and isinstance(b, LineRef) and a != b
        ]:
            yield excerpt("; ".join(changed), 300)
    if ours.cancel == theirs.cancel:
        return
    if ours.cancel is None:
        yield f"this prompt lacks the source's ,${theirs.cancel} at its end, so it has no cancel"
    else:
        source = "none" if theirs.cancel is None else f"${theirs.cancel}"
        yield f"this prompt's cancel option is ${ours.cancel}, and the source's is {source}"


def _line(line: LineRef) -> str:
    return f"id {line.id}" + f" of {line.table}" * bool(line.table)
