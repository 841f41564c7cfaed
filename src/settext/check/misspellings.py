"""Finds a story's misspelt commands, functions, markers and speakers.

Any name is valid for these, so a near one is no proof: a game may have `[wave]` beside our
`[wavy]`, or a Mara beside its Mira. Only the slips that seldom make another word count.
"""

import re
from collections import Counter
from collections.abc import Collection, Iterator
from contextlib import suppress
from itertools import groupby

from settext.check.findings import Finding
from settext.check.rules.stories import MISSPELT_KEYWORD, MISSPELT_NAME
from settext.core.errors import SetTextError, excerpt
from settext.core.source import Span
from settext.script.settings import Settings, cast_of
from settext.yarn import tree
from settext.yarn.definitions import Definitions
from settext.yarn.faults import Speller
from settext.yarn.library import ABOUT_NODES
from settext.yarn.line_parser import Marker, RawText, pieces_of, slots_in
from settext.yarn.markup import STANDARD, speaker_in, speaker_length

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
        meant[name] = _meant(name, sure, shortest) or (other if is_rare else None)
    for name, span in uses:
        if (other := meant[name]) and name not in are_sure:
            message = (
                f"the {kind} '{excerpt(name)}' looks misspelt; did you mean '{excerpt(other)}'?"
            )
            yield Finding(span.place, MISSPELT_NAME, message)


def _meant(name: str, speller: Speller, shortest: int) -> str | None:
    """Names are compared by their words, so that `show_bg` is no slip for `show_cg`."""
    if not (other := speller.nearest(name)):
        return None
    ours, theirs = (_WORD.findall(it.replace("_", " ")) for it in (name, other))
    if "".join(ours).casefold() == "".join(theirs).casefold():
        return other
    pairs = [(a.casefold(), b.casefold()) for a, b in zip(ours, theirs, strict=False) if a != b]
    is_one_word = len(ours) == len(theirs) and len(pairs) == 1
    return other if is_one_word and _is_slip(*pairs[0], shortest) else None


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
