"""Parameters that a translation has spoilt: cut by a comma, or translated though they are names."""

import re
from collections import Counter, defaultdict, deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import cached_property

from settext.bugfables.limits import ANIMATIONS
from settext.check.comparing.logic import meaning
from settext.check.comparing.written import Written, commands_in
from settext.check.findings import Problem
from settext.core.errors import SetTextError, excerpt
from settext.core.source import Source, Span
from settext.markup.binding import Binder
from settext.markup.values import Choices, Entity, Nested, read_decimal

_CHARACTERS = frozenset(("caller", "this", "parent", "party", "null"))
_WORDS = frozenset(("true", "false", "null", "instant", "money", "x", "y", *ANIMATIONS.split()))
_SHOWN_AS_TEXT = ("plural", "ruby", "button", "color", "define")
_NO_OPTION = re.compile(r"\s*(\$.*|none|-1|)\s*", re.IGNORECASE)
_VARIABLE = re.compile(r"v(ar)?\d+")

_COMMA = "Write } for a comma inside a bubble or an option."
_NAME = "Leave the names and keywords inside a command as the source has them."


class Names:
    """The words in the parameters of some lines. They are read only when one is in doubt."""

    def __init__(self, lines: Callable[[], Iterable[Source]], binder: Binder) -> None:
        self._lines, self._binder = lines, binder

    @cached_property
    def _known(self) -> tuple[set[str], set[str]]:
        characters, words = set(_CHARACTERS), set(_WORDS)
        for line in self._lines():
            with suppress(SetTextError):
                for each in commands_in(line.text, Span(line), self._binder):
                    characters.update(_characters(each).values())
                    words.update(map(str.strip, each.token.arguments))
                    if each.call and each.name == "define":
                        characters.add(each.call.arguments["name"].strip())
        return characters, words

    def has_character(self, name: str) -> bool:
        return name in _CHARACTERS or name in self._known[0]

    def has_word(self, word: str) -> bool:
        return word in _WORDS or word in self._known[1]


def _characters(written: Written) -> dict[str, str]:
    """Return the characters that a command calls by name, by parameter."""
    arguments = written.call.arguments.items() if written.call else ()
    return {
        parameter: value.name
        for parameter, value in arguments
        if isinstance(value, Entity) and isinstance(value.name, str)
    }


def counterparts(
    ours: list[Written], theirs: list[Written]
) -> Iterator[tuple[Written, Written | None]]:
    """Yield each command that the source does not have as written, with the one it replaces."""
    shared = Counter(each.token.text for each in ours) & Counter(each.token.text for each in theirs)

    def changed(side: list[Written]) -> Iterator[Written]:
        left = shared.copy()
        for each in side:
            left[each.token.text] -= 1
            if left[each.token.text] < 0:
                yield each

    by_name: dict[str, deque[Written]] = defaultdict(deque)
    for each in changed(theirs):
        if each.token.arguments:
            by_name[each.name].append(each)
    for each in changed(ours):
        found = by_name[each.name] if each.token.arguments else None
        yield each, found.popleft() if found else None


def slips(
    ours: Written, theirs: Written | None, names: Names, defined: set[str], binder: Binder
) -> Iterator[Problem]:
    """`defined` has the names that the translation itself gives to characters."""
    if (cut := _cutting_comma(ours, theirs)) is not None:
        yield _cut(ours, cut)
        return
    if ours.call is None:
        return
    arguments = [each.strip() for each in ours.token.arguments]
    if _empty_parts(ours) > (_empty_parts(theirs) if theirs else 0):
        message = f"{excerpt(ours.token.text)} has an empty text, where the source has words"
        yield Problem(ours.place(), message, advice="Write the words after the @.")
    if theirs and (index := _decimal_comma(arguments, theirs.token.arguments)):
        number = ",".join(arguments[index - 1 : index + 1])
        message = f"this comma makes two parameters of {number}"
        yield Problem(ours.place(index), message, advice="Write a point for decimals.")
    if meaning(ours.call):
        return  # Compared whole.

    source = f"; the source has {excerpt(theirs.token.text)}" if theirs else ""
    characters = _characters(ours)
    for parameter, name in characters.items():
        # Outside the game, a speaker's name is shown, and so it may be translated.
        is_free = parameter == "speaker" and binder.dialect.names
        if not (is_free or name in defined or names.has_character(name)):
            message = f"the source knows no character '{excerpt(name)}'{source}"
            yield Problem(ours.place(), message, advice=_NAME)
    if theirs is None or ours.name in _SHOWN_AS_TEXT:
        return
    own_words = {
        word
        for form in ours.call.spec.forms
        for each in form
        for word in (*each.keywords, *re.findall(r"(?<=[(|])\w+", each.kind))
    }
    for index, (word, wanted) in enumerate(zip(arguments, theirs.token.arguments, strict=False)):
        is_text = word.startswith("@") or (ours.name == "minibubble" and not index)
        if is_text or word in characters.values() or not (_is_word(word) and _is_word(wanted)):
            continue
        # A parameter that was read as a truth value or a keyword may be in any case.
        is_same = word.lower() == wanted.strip().lower() and ours.call == theirs.call
        if not (is_same or word in own_words or names.has_word(word)):
            message = f"'{excerpt(word)}' is no name or keyword that the source knows{source}"
            yield Problem(ours.place(), message, advice=_NAME)


def _decimal_comma(ours: list[str], theirs: list[str]) -> int | None:
    """Return the index of a parameter that is really the decimals of the source's number."""
    for index, (mine, wanted) in enumerate(zip(ours, theirs, strict=False)):
        if mine != wanted:
            is_split = ".".join(ours[index : index + 2]) == wanted and len(ours) > len(theirs)
            return index + 1 if is_split and read_decimal(wanted) is not None else None
    return None


def _is_word(text: str) -> bool:
    return any(map(str.isalpha, text)) and not _VARIABLE.fullmatch(text.strip())


def _empty_parts(written: Written) -> int:
    parts = written.call.references() if written.call else ()
    return sum(isinstance(each, Nested) and not each.text.strip() for each in parts)


def _cutting_comma(ours: Written, theirs: Written | None) -> int | None:
    """Return the index of a parameter that is really the rest of the text before it."""
    mine, wanted = ours.token.arguments, theirs.token.arguments if theirs else []
    if ours.name == "minibubble" and len(mine) > 2 and mine[0].startswith("@"):
        has_moved = 1 < len(wanted) < len(mine) and mine[1 - len(wanted) :] == wanted[1:]
        is_prose = mine[1].startswith(" ") and read_decimal(mine[1]) is None
        is_as_source = [each.strip() for each in mine[1:2]] == wanted[1:2]
        return 1 if (has_moved or is_prose) and not is_as_source else None
    if ours.name not in ("prompt", "letterprompt") or theirs is None:
        return None
    options = ours.call.arguments.get("options") if ours.call else None
    if isinstance(options, Choices):
        has_surplus = _surplus(ours) > _surplus(theirs)
    else:
        has_surplus = len(mine) > len(wanted)
    after_text = (
        index
        for index in range(1, len(mine))
        if mine[index - 1].startswith("@") and not mine[index].startswith(("@", "$"))
    )
    # Labels that are lines can stand between those that are text.
    ranked = sorted(after_text, key=lambda index: mine[index] in wanted[index : index + 1])
    return ranked[0] if has_surplus and ranked else None


def _surplus(prompt: Written) -> int:
    """Return how many parameters after a prompt's last label mean nothing."""
    options = prompt.call.arguments["options"] if prompt.call else None
    rest = prompt.token.arguments[3 + 2 * len(options.lines) :] if options else []
    return sum(not _NO_OPTION.fullmatch(each) for each in rest)


def _cut(written: Written, index: int) -> Problem:
    before, after = (excerpt(each, 30) for each in written.token.arguments[index - 1 : index + 1])
    if written.name == "minibubble":
        message = f"this comma cuts the bubble after '{before[1:]}' and makes '{after}' the speaker"
    else:
        message = f"this comma cuts the label after '{before[1:]}', so it loses '{after}'"
    return Problem(written.place(index), message, advice=_COMMA, explains=written.place())
