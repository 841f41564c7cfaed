"""Finds a story's misspelt commands, functions, markers, tags and speakers.

Any name is valid for these, so a near one is no proof: a game may have `[wave]` beside our
`[wavy]`, or a Mara beside its Mira. Only the slips that seldom make another word count.
"""

import re
from collections import Counter
from collections.abc import Collection, Iterator
from contextlib import suppress
from itertools import groupby

from settext.check.findings import Finding
from settext.check.rules.stories import BAD_TAG, MISSPELT_KEYWORD, MISSPELT_NAME, MISSPELT_VARIABLE
from settext.core.errors import SetTextError, excerpt
from settext.core.source import Span
from settext.script.settings import Settings, cast_of
from settext.yarn import tree
from settext.yarn.definitions import Definitions
from settext.yarn.faults import Speller
from settext.yarn.library import ABOUT_NODES
from settext.yarn.line_parser import Marker, RawText, pieces_of, slots_in
from settext.yarn.markup import STANDARD, STYLES, speaker_in, speaker_length
from settext.yarn.tags import DEFAULT, FALLBACK, MEANINGS

_KEYWORDS = "jump detour return stop wait call set declare if elseif else endif once endonce"
_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[^\W\d_A-Z]+|\S")
_RARE, _COMMON = 2, 5
"""A name is rare up to two uses, and another is common beside it from five times as many."""


def misspellings(story: tree.Story, settings: Settings, host: Definitions) -> Iterator[Finding]:
    declared = {name.lower() for name in settings.options.get("commands", ())}
    before_title, about_nodes = Speller(["jump", "detour"]), Speller(ABOUT_NODES)
    before_variable = Speller(["set", "declare", "if", "elseif"])
    keywords = Speller(_KEYWORDS.split())
    uses: dict[str, list[tuple[str, Span]]] = {"command": [], "function": [], "marker": []}
    speakers = []
    for statement in tree.statements_of(story.nodes.values()):
        if isinstance(statement, tree.Command):
            text = "".join(part if isinstance(part, str) else "{}" for part in statement.parts)
            name, first, *_ = [*text.split(maxsplit=1), "", ""]
            if first.strip() in story.titles:
                meant = before_title.nearest(name)
            else:
                meant = before_variable.nearest(name) if first.startswith("$") else None
            meant = meant or _meant(name.lower(), keywords, 6)
            if name.lower() in declared or name in host.commands:
                pass
            elif meant:
                yield _keyword(statement.span, "command", name, meant)
            else:
                uses["command"].append((name, statement.span))
        elif isinstance(statement, tree.Line):
            with suppress(SetTextError):  # Bad markup is a finding of its own.
                pieces = pieces_of(raw := RawText.of(statement))
                markers = (it for it in pieces if isinstance(it, Marker))
                own = (it for it in markers if it.name.lower() not in declared)
                uses["marker"] += ((it.name, raw.span_at(it.start)) for it in own)
                if (length := speaker_length(pieces)) and not any(slots_in(pieces[:length])):
                    speakers.append((speaker_in(raw) or "", statement.span))
        for term in tree.terms_in(*tree.expressions_in(statement)):
            if isinstance(term, tree.Call) and term.function in story.functions:
                name = term.function
                titles = [it.value for it in term.arguments if isinstance(it, tree.Literal)]
                meant = about_nodes.nearest(name) if story.titles.keys() & titles else None
                if meant and name not in host.functions:
                    yield _keyword(term.span, "function", name, meant)
                else:
                    uses["function"].append((name, term.span))
    yield from _among("command", uses["command"], [*sorted(declared), *host.commands], 5)
    yield from _among("function", uses["function"], host.functions, 5)
    yield from _among("marker", uses["marker"], [*STANDARD, *sorted(declared)], 5)
    cast = cast_of(settings)
    yield from _among("speaker", speakers, [*cast.names, *cast.expressions], 6)


def misspelt_tags(story: tree.Story, has_timeouts: bool) -> Iterator[Finding]:
    ours = MEANINGS.keys() - (() if has_timeouts else (DEFAULT, FALLBACK))
    names, variables = Speller(sorted(it.rstrip(":") for it in ours)), Speller(story.declarations)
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


def _keyword(span: Span, kind: str, name: str, meant: str) -> Finding:
    message = f"'{excerpt(name)}' is taken as a {kind} of your game; did you mean '{meant}'?"
    return Finding(span.place, MISSPELT_KEYWORD, message)


def _among(
    kind: str, uses: list[tuple[str, Span]], known: Collection[str], shortest: int
) -> Iterator[Finding]:
    """Report each name that is a slip for a known one, or is rare and one for a common one."""
    counts, sure, are_sure = Counter(name for name, _ in uses), Speller(known), set(known)
    common = Speller(name for name, times in counts.most_common() if times >= _COMMON)
    meant = {}
    for name, times in counts.items():
        other = _meant(name, common, shortest) if times <= _RARE else None
        is_rare = other and counts[other] >= _COMMON * times
        known_one = _meant(name, sure, shortest, is_sure=kind != "speaker")
        meant[name] = known_one or (other if is_rare else None)
        if kind == "marker" and name.endswith("s") and len(name) > 4 and name[:-1] in STYLES:
            meant[name] = name[:-1]
    for name, span in uses:
        if (other := meant[name]) and name not in are_sure:
            message = (
                f"the {kind} '{excerpt(name)}' looks misspelt; did you mean '{excerpt(other)}'?"
            )
            yield Finding(span.place, MISSPELT_NAME, message)


def _meant(name: str, speller: Speller, shortest: int, is_sure: bool = False) -> str | None:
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
