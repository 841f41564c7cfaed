"""Every way in which one translated string differs from its source, and may not.

Words, layout and style are the translator's. Its logic (jumps, checks, prompts and changes of
state), the values that it inserts and the names in its parameters must be the source's.
"""

import re
from collections import Counter
from collections.abc import Hashable, Iterator
from contextlib import suppress
from functools import cached_property
from itertools import pairwise, zip_longest

from settext.bugfables.limits import ANIMATIONS
from settext.check.findings import Finding, TextRange
from settext.check.rules.translation import MISMATCH
from settext.core.errors import SetTextError, UnclosedCommandError, excerpt
from settext.core.lists import grouped
from settext.core.matching import MatchItem, in_order, match
from settext.core.source import Place, Source, Span, read_decimal
from settext.markup.binding import Binder, BoundCommand
from settext.markup.commands import flow, prompts, state, world
from settext.markup.kinds import OUT_OF_PARAMETER
from settext.markup.tokens import COMMAND, CommandToken
from settext.markup.values import Choices, Entity, LineRef, Nested
from settext.script.script import Script
from settext.translation.applying import counterparts, decimal_comma, lacking
from settext.translation.glossary import plain_settext
from settext.translation.units import BoundToken, bound, values_in


def commands_in(text: str, span: Span, binder: Binder) -> Iterator[BoundToken]:
    """Raises where a bar is lost, since words and commands cannot be told apart then.

    Any other faulty command is reported in its own right.
    """
    for each in (
        bound(it, binder) for it in binder.tokenize(text, span) if isinstance(it, CommandToken)
    ):
        if isinstance(each.fault, UnclosedCommandError):
            raise each.fault
        yield each
        for part in each.nested():
            yield from commands_in(part.text, each.span.shifted(part.offset), binder)


def _mismatch(
    ours: BoundToken, message: str, theirs: BoundToken | None = None, hint: str = ""
) -> Finding:
    return Finding(ours.span.place, MISMATCH, message, hint=hint, counterpart=_range(theirs))


def _missing(theirs: BoundToken, place: Place, hint: str = "") -> Finding:
    message = f"the source's {excerpt(theirs.text)} is missing"
    return Finding(place, MISMATCH, message, hint=hint, length=0, counterpart=_range(theirs))


def _range(token: BoundToken | None) -> TextRange | None:
    return token and TextRange(token.span.place, len(token.text))


def bare_words(text: str) -> str:
    """Return a text as the player reads it, without its spaces."""
    return "".join(plain_settext(text).split())


def is_copy(ours: Source, theirs: Source) -> bool:
    """Compare lines by their words. In a row, what looks like an `@EVENT@` is a field."""
    return bare_words(ours.text.replace("@", "")) == bare_words(theirs.text.replace("@", ""))


def needs_translating(words: str) -> bool:
    """Dots, numbers and single letters read the same in most languages."""
    return sum(map(str.isalpha, words)) > 1


def from_difference(ours: str, theirs: str) -> tuple[str, str]:
    """Shorten two texts for a message. Long ones are shown from where they differ."""
    alike = next((at for at, (a, b) in enumerate(zip_longest(ours, theirs)) if a != b), 0)
    if max(len(ours), len(theirs)) > 60 and (start := alike - 20) > 15:
        ours, theirs = (f"{each[:12]}...{each[start:]}" for each in (ours, theirs))
    return excerpt(ours), excerpt(theirs)


_PAGE_FLAG = re.compile(r"\}[^}]*\}")
_MOST_PLACED = 1000

_VALUE = "Keep each value as the source writes it. Their order may change."


def differences(ours: Source, theirs: Source, names: "KnownNames") -> Iterator[Finding]:
    binder = names.binder
    try:
        mine, wanted = (list(commands_in(each.text, Span(each), binder)) for each in (ours, theirs))
    except SetTextError:
        return  # Reported in its own right, and it makes a comparison meaningless.
    for each, counterpart in counterparts(mine, wanted):
        for error in _parameter_errors(each, counterpart, names):
            shown = counterpart and _in_its_place(each, mine, counterpart, wanted)
            yield error._replace(counterpart=_range(shown))
    mine, wanted = _without_spoilt(mine, wanted), _without_spoilt(wanted, mine)
    end = ours.place(len(ours.text))
    yield from logic_differences(mine, wanted, end)
    yield from _value_differences(values_in(ours, mine), values_in(theirs, wanted), end)
    if (lost := _after_jump(ours, mine)) and not _after_jump(theirs, wanted):
        yield lost


def _in_its_place(
    ours: BoundToken, mine: list[BoundToken], theirs: BoundToken, wanted: list[BoundToken]
) -> BoundToken:
    """Of the source's commands that are spelt alike, prefer the one that stands where ours does."""
    if len(mine) > _MOST_PLACED:
        return theirs
    namesakes = ([each for each in side if each.name == ours.name] for side in (mine, wanted))
    partner = next((b for a, b in zip(*namesakes, strict=False) if a is ours), theirs)
    return partner if partner.text == theirs.text else theirs


def _without_spoilt(commands: list[BoundToken], others: list[BoundToken]) -> list[BoundToken]:
    """Leave out the commands that are faulty on the other side, so that no fault is told twice."""
    sound = Counter(each.text for each in others if each.call)
    faulty = [each for each in others if not each.call]
    names = Counter(re.split("[^a-z]", each.name)[0] for each in faulty)
    arguments = Counter(tuple(each.arguments) for each in faulty)
    # What is inside a faulty bubble or prompt cannot be read.
    inner = "".join(each.text for each in faulty).translate(OUT_OF_PARAMETER)
    hidden = Counter(f"|{each}|" for each in inner.split("|"))
    kept = []
    for each in commands:
        if sound[each.text] > 0 or not (meaning(each.call) or each.is_value):
            sound[each.text] -= 1
            kept.append(each)
        elif hidden[each.text] > 0:
            hidden[each.text] -= 1
        elif names[each.name] > 0:
            names[each.name] -= 1
        elif arguments[tuple(each.arguments)] > 0:
            arguments[tuple(each.arguments)] -= 1
        else:
            kept.append(each)
    return kept


def _value_differences(
    ours: list[BoundToken], theirs: list[BoundToken], end: Place
) -> Iterator[Finding]:
    lost = grouped(lacking(theirs, ours), lambda value: value.name)
    for value in lacking(ours, theirs):
        wanted = lost[value.name].pop(0) if lost[value.name] else None
        yield _mismatch(value, _in_place_of(value, wanted), wanted, _VALUE)
    yield from (_missing(each, end, _VALUE) for values in lost.values() for each in values)


def _after_jump(line: Source, commands: list[BoundToken]) -> Finding | None:
    if any(each.name in ("ignorenext", "testdiag") for each in commands):
        return None
    for token in (each for each in commands if each.name in ("goto", "common")):
        if not line.text.startswith(token.text, token.span.start):
            continue  # It is inside a bubble.
        end = token.span.start + len(token.text)
        if not (words := COMMAND.sub("", line.text[end:]).strip()):
            return None
        message = f"'{excerpt(words, 30)}' never shows, since it comes after {excerpt(token.text)}"
        advice = "Put the words before the jump."
        return Finding(line.place(end), MISMATCH, message, hint=advice, length=len(line.text) - end)
    return None


def page_differences(ours: Source, theirs: Source) -> Iterator[Finding]:
    """In a table's field, `}FLAG}` starts a page that shows only with that flag."""
    mine, wanted = (_PAGE_FLAG.findall(COMMAND.sub("", each.text)) for each in (ours, theirs))
    if list(dict.fromkeys(mine)) != list(dict.fromkeys(wanted)):
        written = [excerpt(" ".join(each)) or "none" for each in (mine, wanted)]
        message = f"the pages' flags are {written[0]}, and the source's are {written[1]}"
        advice = "Keep each }FLAG} as the source writes it."
        field = TextRange(theirs.place(), len(theirs.text))
        yield Finding(
            ours.place(), MISMATCH, message, hint=advice, length=len(ours.text), counterpart=field
        )


# Logic

_GROUPS = (
    *(flow.FLOW, flow.CHECKS, prompts.PROMPTS, state.SLOTS, state.BELONGINGS),
    *(world.QUESTIONS, world.SCENES, world.PROGRESS),
)
_FREE = {"next", "blank", "break", "halt"}
_BINDING = {spec.name for group in _GROUPS for spec in group} - _FREE


def meaning(call: BoundCommand | None) -> Hashable:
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


def logic_differences(
    ours: list[BoundToken], theirs: list[BoundToken], end: Place
) -> Iterator[Finding]:
    ours, theirs = ([each for each in side if meaning(each.call)] for side in (ours, theirs))
    mine, wanted = ([MatchItem(meaning(each.call)) for each in side] for side in (ours, theirs))
    places = range(len(mine)) if mine == wanted else (to for _, to in match(wanted, mine))
    kept = [(at, to) for at, to in enumerate(places) if to is not None and wanted[at] == mine[to]]
    extra: dict[int, BoundToken] = {}
    lost: list[tuple[int, BoundToken]] = []
    for (i, j), (k, m) in pairwise([(-1, -1), *in_order(kept), (len(theirs), len(ours))]):
        if i >= 0:
            yield from _prompt_differences(ours[j], theirs[i])
        extra |= {at: ours[at] for at in range(j + 1, m)}
        lost += [(m, each) for each in theirs[i + 1 : k]]

    # A lost command is paired with the same one elsewhere, or else with one of its name.
    for key in (lambda each: meaning(each.call), lambda each: each.name):
        candidates = grouped(extra.items(), lambda each: key(each[1]))  # noqa: B023
        lost, unpaired = [], lost
        for at, each in unpaired:
            if found := candidates[key(each)]:
                yield from _changed(extra.pop(found.pop(0)[0]), each)
            else:
                lost.append((at, each))
    for at, each in lost:
        if at - 1 in extra:
            yield from _changed(extra.pop(at - 1), each)
        else:
            yield _missing(each, ours[at].span.place if at < len(ours) else end)
    yield from (_mismatch(each, _in_place_of(each, None)) for each in extra.values())


def _changed(ours: BoundToken, theirs: BoundToken) -> Iterator[Finding]:
    if meaning(ours.call) == meaning(theirs.call):
        message = f"{excerpt(ours.text)} has changed places with another command"
        yield _mismatch(ours, message, theirs)
    elif _choices(ours) and _choices(theirs):
        yield from _prompt_differences(ours, theirs)
    else:
        yield _mismatch(ours, _in_place_of(ours, theirs), theirs)


def _in_place_of(ours: BoundToken, theirs: BoundToken | None) -> str:
    if theirs is None:
        return f"{excerpt(ours.text)} is not in the source"
    return " stands where the source has ".join(from_difference(ours.text, theirs.text))


def _choices(command: BoundToken) -> Choices | None:
    options = command.call.arguments.get("options") if command.call else None
    return options if isinstance(options, Choices) else None


def _prompt_differences(ours: BoundToken, theirs: BoundToken) -> Iterator[Finding]:
    mine, wanted = _choices(ours), _choices(theirs)
    if mine and wanted:
        yield from (_mismatch(ours, each, theirs) for each in _option_differences(mine, wanted))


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
    return f"id {line.id} of {line.table}" if line.table else f"id {line.id}"


# Parameters that were cut by a comma, or translated though they are names

_CHARACTERS = frozenset(("caller", "this", "parent", "party", "null"))
_WORDS = frozenset(("true", "false", "null", "instant", "money", "x", "y", *ANIMATIONS.split()))
_SHOWN_AS_TEXT = ("plural", "ruby", "button", "color", "define")
_NO_OPTION = re.compile(r"\s*(\$.*|none|-1|)\s*", re.IGNORECASE)
_DEFINED = re.compile(r"\|\s*define\s*,[^,|]*,\s*([^,|]*?)\s*[,|]", re.IGNORECASE)
_VARIABLE = re.compile(r"v(ar)?\d+")

_COMMA = "Write } for a comma inside a bubble or an option."
_NAME = "Leave the names and keywords inside a command as the source has them."


class KnownNames:
    """The words in the parameters of a source's files. They are read only when one is in doubt."""

    def __init__(self, script: Script, source: Script, binder: Binder) -> None:
        self._source, self.binder = source, binder
        self._defined = {name for each in script for name in _DEFINED.findall(script[each])}
        """The names that the translation itself gives to characters."""

    @cached_property
    def _known(self) -> tuple[set[str], set[str]]:
        characters, words = set(_CHARACTERS), set(_WORDS)
        scripts = [self._source, *self._source.neighbours()]
        for line in (script.source(each) for script in scripts for each in script):
            with suppress(SetTextError):
                for each in commands_in(line.text, Span(line), self.binder):
                    characters.update(_characters(each).values())
                    words.update(map(str.strip, each.arguments))
                    if each.call and each.name == "define":
                        characters.add(each.call.arguments["name"].strip())
        return characters, words

    def has_character(self, name: str) -> bool:
        return name in self._defined or name in _CHARACTERS or name in self._known[0]

    def has_word(self, word: str) -> bool:
        return word in _WORDS or word in self._known[1]


def _characters(command: BoundToken) -> dict[str, str]:
    """Return the characters that a command calls by name, by parameter."""
    arguments = command.call.arguments.items() if command.call else ()
    return {
        parameter: value.name
        for parameter, value in arguments
        if isinstance(value, Entity) and isinstance(value.name, str)
    }


def _parameter_errors(
    ours: BoundToken, theirs: BoundToken | None, names: KnownNames
) -> Iterator[Finding]:
    if (cut := _cutting_comma(ours, theirs)) is not None:
        yield _cut(ours, cut)
        return
    if ours.call is None:
        return
    arguments = [each.strip() for each in ours.arguments]
    if _empty_parts(ours) > (_empty_parts(theirs) if theirs else 0):
        message = f"{excerpt(ours.text)} has an empty text, where the source has words"
        yield _mismatch(ours, message, hint="Write the words after the @.")
    for offset, message in decimal_comma(ours, theirs):
        place = ours.span.source.place(offset)
        yield Finding(place, MISMATCH, message, hint="Write a point for decimals.")
    if meaning(ours.call):
        return  # Compared whole.

    source = f"; the source has {excerpt(theirs.text)}" if theirs else ""
    characters = _characters(ours)
    for parameter, name in characters.items():
        # Outside the game, a speaker's name is shown, and so it may be translated.
        is_free = parameter == "speaker" and names.binder.dialect.names
        if not (is_free or names.has_character(name)):
            message = f"the source knows no character '{excerpt(name)}'{source}"
            yield _mismatch(ours, message, hint=_NAME)
    if theirs is None or ours.name in _SHOWN_AS_TEXT:
        return
    own_words = {
        word
        for form in ours.call.spec.forms
        for each in form
        for word in (*each.keywords, *re.findall(r"(?<=[(|])\w+", each.kind))
    }
    for index, (word, wanted) in enumerate(zip(arguments, theirs.arguments, strict=False)):
        is_text = word.startswith("@") or (ours.name == "minibubble" and not index)
        if is_text or word in characters.values() or not (_is_word(word) and _is_word(wanted)):
            continue
        # A parameter that was read as a truth value or a keyword may be in any case.
        is_same = word.lower() == wanted.strip().lower() and ours.call == theirs.call
        if not (is_same or word in own_words or names.has_word(word)):
            message = f"'{excerpt(word)}' is no name or keyword that the source knows{source}"
            yield _mismatch(ours, message, hint=_NAME)


def _is_word(text: str) -> bool:
    return any(map(str.isalpha, text)) and not _VARIABLE.fullmatch(text.strip())


def _empty_parts(command: BoundToken) -> int:
    parts = command.call.references() if command.call else ()
    return sum(isinstance(each, Nested) and not each.text.strip() for each in parts)


def _cutting_comma(ours: BoundToken, theirs: BoundToken | None) -> int | None:
    """Return the index of a parameter that is really the rest of the text before it."""
    mine, wanted = ours.arguments, theirs.arguments if theirs else []
    if ours.name == "minibubble" and len(mine) > 2 and mine[0].startswith("@"):
        has_moved = 1 < len(wanted) < len(mine) and mine[1 - len(wanted) :] == wanted[1:]
        is_prose = mine[1].startswith(" ") and read_decimal(mine[1]) is None
        is_as_source = [each.strip() for each in mine[1:2]] == wanted[1:2]
        return 1 if (has_moved or is_prose) and not is_as_source else None
    if ours.name not in ("prompt", "letterprompt") or theirs is None:
        return None
    has_surplus = _surplus(ours) > _surplus(theirs) if _choices(ours) else len(mine) > len(wanted)
    after_text = (
        index
        for index in range(1, len(mine))
        if mine[index - 1].startswith("@") and not mine[index].startswith(("@", "$"))
    )
    # Labels that are lines can stand between those that are text.
    ranked = sorted(after_text, key=lambda index: mine[index] in wanted[index : index + 1])
    return ranked[0] if has_surplus and ranked else None


def _surplus(prompt: BoundToken) -> int:
    """Return how many parameters after a prompt's last label mean nothing."""
    options = _choices(prompt)
    rest = prompt.arguments[3 + 2 * len(options.lines) :] if options else []
    return sum(not _NO_OPTION.fullmatch(each) for each in rest)


def _cut(command: BoundToken, index: int) -> Finding:
    before, after = (excerpt(each, 30) for each in command.arguments[index - 1 : index + 1])
    if command.name == "minibubble":
        message = f"this comma cuts the bubble after '{before[1:]}' and makes '{after}' the speaker"
    else:
        message = f"this comma cuts the label after '{before[1:]}', so it loses '{after}'"
    place = command.span.source.place(command.comma_before(index))
    return Finding(place, MISMATCH, message, hint=_COMMA, explains=command.span.place)
