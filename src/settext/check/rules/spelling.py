"""The rules for a story's misspelt commands, functions, markers and speakers, and for its tags.

Any name is valid for these, so a near one is no proof: a game may have `[wave]` beside our
`[wavy]`, or a Mara beside its Mira. Only the slips that seldom make another word count.
"""

import re
from collections import Counter
from collections.abc import Collection, Generator, Iterator
from itertools import groupby
from typing import TYPE_CHECKING

from settext import yarn
from settext.check.findings import Finding, Rule, Severity
from settext.core.errors import excerpt
from settext.core.source import Span
from settext.script.settings import cast_of

if TYPE_CHECKING:
    from settext.check.story_checker import CheckedLine, CheckedStory

_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[^\W\d_A-Z]+|\S")
_RARE, _COMMON = 2, 5
"""A name is rare up to two uses, and another is common beside it from five times as many."""

_Uses = list[tuple[str, Span]]


def _names(story: "CheckedStory") -> Iterator[Finding]:
    declared = sorted(story.commands)
    for kind, calls, known in (
        ("command", _commands(story), [*declared, *story.host.commands]),
        ("function", _functions(story), list(story.host.functions)),
    ):
        uses: _Uses = []
        for name, span, keyword in calls:
            if keyword:
                cause = f"'{excerpt(name)}' is taken as a {kind} of your game"
                yield Finding(span.place, MISSPELT_KEYWORD, f"{cause}; did you mean '{keyword}'?")
            else:
                uses.append((name, span))
        yield from _among(kind, uses, known, 5)
    uses = [(it.name, line.raw.span_at(it.start)) for line in story.lines for it in line.markers]
    uses = [(name, span) for name, span in uses if name.lower() not in declared]
    yield from _among("marker", uses, [*yarn.markup.STANDARD, *declared], 5)
    uses = [(line.speaker, line.written.span) for line in story.lines if line.speaker]
    cast = cast_of(story.settings)
    yield from _among("speaker", uses, [*cast.names, *cast.expressions], 6)


def _commands(story: "CheckedStory") -> Iterator[tuple[str, Span, str | None]]:
    """Yield each that the host is not known to have, and the keyword that it looks like."""
    scanner, speller = yarn.scanner, yarn.faults.Speller
    before_title = speller(["jump", "detour"])
    before_variable = speller(["set", "declare", "if", "elseif"])
    keywords = speller(it for it in scanner.KEYWORDS if it not in scanner.ENUM_KEYWORDS)
    for command in yarn.tree.all_of(yarn.tree.Command, story.nodes):
        text = "".join(part if isinstance(part, str) else "{}" for part in command.parts)
        name, first, *_ = [*text.split(maxsplit=1), "", ""]
        if first.strip() in story.written.titles:
            meant = before_title.nearest(name)
        else:
            meant = before_variable.nearest(name) if first.startswith("$") else None
        if name.lower() not in story.commands and name not in story.host.commands:
            yield name, command.span, meant or _meant(name.lower(), keywords, 6)


def _functions(story: "CheckedStory") -> Iterator[tuple[str, Span, str | None]]:
    """Yield each call of the host's, and the standard function that it looks like."""
    tree, about_nodes = yarn.tree, yarn.faults.Speller(yarn.library.ABOUT_NODES)
    for statement in tree.statements_of(story.nodes):
        for term in tree.terms_in(*tree.expressions_in(statement)):
            if isinstance(term, tree.Call) and (name := term.function) in story.written.functions:
                has_title = any(
                    tree.constant_of(it) in story.written.titles for it in term.arguments
                )
                is_doubtful = has_title and name not in story.host.functions
                yield name, term.span, about_nodes.nearest(name) if is_doubtful else None


def _among(kind: str, uses: _Uses, known: Collection[str], shortest: int) -> Iterator[Finding]:
    """Report each name that is a slip for a known one, or is rare and one for a common one."""
    counts, sure, are_sure = (
        Counter(name for name, _ in uses),
        yarn.faults.Speller(known),
        set(known),
    )
    common = yarn.faults.Speller(name for name, times in counts.most_common() if times >= _COMMON)
    meant = {}
    for name, times in counts.items():
        other = _meant(name, common, shortest) if times <= _RARE else None
        is_rare = other and counts[other] >= _COMMON * times
        known_one = _meant(name, sure, shortest, is_sure=kind != "speaker")
        meant[name] = known_one or (other if is_rare else None)
        if (
            kind == "marker"
            and name.endswith("s")
            and len(name) > 4
            and name[:-1] in yarn.markup.STYLES
        ):
            meant[name] = name[:-1]
    for name, span in uses:
        if (other := meant[name]) and name not in are_sure:
            cause = f"the {kind} '{excerpt(name)}' looks misspelt"
            yield Finding(span.place, MISSPELT_NAME, f"{cause}; did you mean '{excerpt(other)}'?")


def _meant(
    name: str, speller: "yarn.faults.Speller", shortest: int, is_sure: bool = False
) -> str | None:
    """Names are compared by their words, so that `show_bg` is no slip for `show_cg`."""
    if not (other := speller.nearest(name)):
        return None
    ours, theirs = (_WORD.findall(re.sub(r"_|\b-\b", " ", it)) for it in (name, other))
    if "".join(ours).casefold() == "".join(theirs).casefold():
        return other
    pairs = [(a.casefold(), b.casefold()) for a, b in zip(ours, theirs, strict=False) if a != b]
    if len(ours) != len(theirs) or len(pairs) != 1:
        return None
    # A known name is better evidence than a common one, and so are further words that agree.
    [(typed, word)], has_more = pairs, is_sure and len(ours) > 1
    is_alike = len(typed) == len(word) >= shortest and typed[0] == word[0]
    if has_more and is_alike and sum(map(str.__ne__, typed, word)) == 1:
        return other
    is_lenient = has_more or (is_sure and len(typed) > len(word))
    return other if _is_slip(typed, word, shortest - is_lenient) else None


def _is_slip(typed: str, word: str, shortest: int) -> bool:
    """Letters may be swapped or doubled in any word, but lost or added only in a longer one."""
    at = next((at for at, letter in enumerate(word) if typed[at : at + 1] != letter), len(word))
    ours, theirs = typed[at:], word[at:]
    if len(word) < 3:
        return False
    if ours == theirs[1::-1] + theirs[2:] or _undoubled(typed) == _undoubled(word):
        return True
    if not at or len(word) < shortest:
        return False
    # Another ending often makes another word, as in `sounds`, `faded` or `Roberta`.
    if len(ours) <= 1 and len(theirs) <= 1:
        return not ours and theirs not in "adenrs"
    return ours[1:] == theirs or ours == theirs[1:] or (len(word) > 6 and ours[1:] == theirs[1:])


def _undoubled(word: str) -> list[str]:
    return [letter for letter, _ in groupby(word)]


MISSPELT_KEYWORD = Rule(
    "misspelt-keyword",
    Severity.WARNING,
    "In Yarn: a command or function that would go to your game looks like one of Yarn's own, as in "
    "`<<Jump Shop>>`.",
    "Correct it; Yarn's words are in lower case. If the command is yours, declare it.",
    title="One of Yarn's words looks misspelt",
    meaning="This looks like one of Yarn's own words, such as jump or set. As it is written, it "
    "is handed to the game instead.",
    remedy="Correct the spelling, in lower case. If it is a command of this game's, leave it.",
)

MISSPELT_NAME = Rule(
    "misspelt-name",
    Severity.WARNING,
    "In Yarn: a marker, command, function or speaker is one slip away from a known one, or is rare "
    "and one slip away from a common one, as `Mria` is from `Mira`.",
    "Correct it. If it is meant, declare it under [commands] or in a .ysls.json, or give the "
    "speaker a name in the theme.",
    title="A name looks misspelt",
    meaning="This name is very like another. As it is written, the game takes it for a new one.",
    remedy="Correct the spelling. If it is meant to be another name, leave it.",
    in_story=_names,
)


def _bad_tags(story: "CheckedStory") -> Iterator[Finding]:
    tree = yarn.tree
    has_detours = any(jump.detour for jump in tree.all_of(tree.Jump, story.nodes))
    # In a story with no timed choice, `#default` may be a tag of the host's.
    has_timeouts = any(line.tag("timeout") for line in story.written.lines.values())
    yield from _misspelt_tags(story.written, has_timeouts)
    for node in story.nodes:
        yield from _idle_timeouts(node.body, has_detours)
    for line in story.lines:
        yield from _silent_markers(line, story.commands)
        tags, place = yarn.tags.tags_of(line.written, story.written), line.written.span.place
        yield from (Finding(place, BAD_TAG, it) for it in tags.faults)
        if tags.input and (line.is_option or tags.seconds):
            yield Finding(place, BAD_TAG, "#input cannot be on an option, or have a #timeout")
    for node in story.nodes if has_timeouts else ():
        yield from _idle_defaults(node.body)


def _misspelt_tags(story: "yarn.tree.Story", has_timeouts: bool) -> Iterator[Finding]:
    tags, variables = yarn.tags, yarn.faults.Speller(story.declarations)
    ours = tags.MEANINGS.keys() - (() if has_timeouts else (tags.DEFAULT, tags.FALLBACK))
    names = yarn.faults.Speller(sorted(it.rstrip(":") for it in ours))
    for line, tag in ((it, tag) for it in story.lines.values() for tag in it.tags):
        name, sign, value = tag.partition(":" if ":" in tag else "=")
        if name + sign == "input:" and not (value in story.declarations or value[-1:].isdigit()):
            if other := variables.nearest(value):
                message = f"${excerpt(value)} is never declared; did you mean ${excerpt(other)}?"
                yield Finding(line.span.place, MISSPELT_VARIABLE, message)
        elif name + sign not in ours:
            is_input = value and not name.startswith("input") and names.nearest(name) == "input"
            meant = "input" if is_input else _meant(name, names, 6) or name
            if f"{meant}:" in ours or (meant in ours and not sign):
                right = meant if meant in ours else f"{meant}:{excerpt(value) or '…'}"
                message = f"#{excerpt(tag)} is taken as a tag of your game; did you mean #{right}?"
                yield Finding(line.span.place, BAD_TAG, message)


def _silent_markers(line: "CheckedLine", commands: Collection[str]) -> Iterator[Finding]:
    for it, is_alone in line.sound_markers():
        is_event = it.name.lower() in commands and it.name not in yarn.markup.STANDARD
        if is_event and (line.is_option or not is_alone):
            message = f"[{excerpt(it.name)}] sends no event around words or in an option"
            yield Finding(line.place_at(it.start), BAD_TAG, message)


def _idle_timeouts(block: "yarn.tree.Block", may_offer: bool) -> Generator[Finding, None, bool]:
    """Go backwards, knowing whether options may come before another line does, and return that."""
    for statement in reversed(block):
        lines = [(statement, may_offer)] if isinstance(statement, yarn.tree.Line) else []
        in_branch = False
        for branch in yarn.tree.branches_of(statement):
            in_branch |= (inner := (yield from _idle_timeouts(branch.body, may_offer)))
            if isinstance(branch, yarn.tree.Item):
                lines.append((branch.line, inner and isinstance(statement, yarn.tree.LineGroup)))
        for line, is_followed in lines:
            if not is_followed and line.tag("timeout") is not None:
                message = "#timeout is on no line that options follow"
                yield Finding(line.span.place, BAD_TAG, message)
        if isinstance(statement, yarn.tree.Line | yarn.tree.Stop):
            may_offer &= isinstance(statement, yarn.tree.Line) and bool(statement.condition)
        else:
            may_offer |= in_branch or isinstance(
                statement, yarn.tree.Options | yarn.tree.Jump | yarn.tree.Return
            )
    return may_offer


def _idle_defaults(block: "yarn.tree.Block") -> Iterator[Finding]:
    """Only a line just before options shows for certain that they are not timed."""
    for before, statement in zip((None, *block), block, strict=False):
        is_idle = isinstance(before, yarn.tree.Line) and not (
            before.condition or before.tag("timeout")
        )
        for branch in yarn.tree.branches_of(statement):
            yield from _idle_defaults(branch.body)
        taken: set[str] = set()
        for item in statement.items if isinstance(statement, yarn.tree.Options) else ():
            for tag in (
                it for it in (yarn.tags.DEFAULT, yarn.tags.FALLBACK) if it in item.line.tags
            ):
                if is_idle or tag in taken:
                    lack = "needs a #timeout on the line before these options"
                    message = f"#{tag} {lack if is_idle else 'is on an earlier option already'}"
                    yield Finding(item.line.span.place, BAD_TAG, message)
                taken.update(() if item.line.condition else [tag])


BAD_TAG = Rule(
    "bad-tag",
    Severity.WARNING,
    "In Yarn: `#timeout`, `#default`, `#fallback`, `#input` or `#maxlength` has a wrong value, or "
    "stands where it has no effect; one of settext's tags is misspelt; or a declared command's "
    "marker encloses words or is in an option, where it sends no event.",
    "Correct the tag. #timeout goes on the line before the options.",
    title="A tag has no effect",
    meaning="This tag or marker is misspelt, has a value that cannot be used, or stands in the "
    "wrong place.",
    remedy="Correct it as each entry says, or remove it.",
    in_story=_bad_tags,
)

MISSPELT_VARIABLE = Rule(
    "misspelt-variable",
    Severity.WARNING,
    "In Yarn: a variable is not declared, and its name is close to another's.",
    "Correct the name, or <<declare>> it.",
    title="A variable's name looks misspelt",
    meaning="This variable is not declared, and its name is close to another's. It has a value of "
    "its own.",
    remedy="Correct the name. If it is meant to be another variable, <<declare>> it.",
)

UNKNOWN_TITLE = Rule(
    "unknown-title",
    Severity.WARNING,
    "In Yarn: `visited`, `visited_count` or `has_any_content` asks about a node that the story "
    "lacks, so its answer never changes.",
    "Correct the title. If the node is in another file, name their folder or .yarnproject.",
    title="A condition asks about a missing node",
    meaning="No node of the story has this title, so the condition always gives the same answer.",
    remedy="Correct the title. If the node is in another file, tell whoever sent you this report.",
)
