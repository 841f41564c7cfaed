"""Where a translation's words seem to disagree with its source's, or with the other translations.

These are guesses about language, so each can be accepted, and none keeps a translation out of use.
"""

import re
from collections import Counter
from collections.abc import Callable, Container, Iterable, Iterator
from functools import cache
from pathlib import Path

from settext.check.comparing.entries import place_in
from settext.check.comparing.strings import from_difference
from settext.check.findings import Finding, Rule
from settext.check.rules.translation import (
    DOUBLED_SPACE,
    LOST_QUESTION,
    NUMBER_DIFFERS,
    TERM_DIFFERS,
    TWO_TRANSLATIONS,
)
from settext.core.errors import excerpt
from settext.core.source import Place
from settext.translation.glossary import (
    WORD,
    Glossary,
    TranslationOf,
    folded,
    has_form,
    with_sentences,
)
from settext.translation.pairing import PairedCatalog

RULES = TERM_DIFFERS, TWO_TRANSLATIONS, NUMBER_DIFFERS, LOST_QUESTION, DOUBLED_SPACE
CODES = frozenset(rule.code for rule in RULES)

_ACCEPT = re.compile(r"\baccept[ \xa0]?:([\w, \xa0\t-]+)")
_BY_NOTE = "add 'accept: {}' to the unit's notes"
_SHORTEST_SENTENCE = 4
"""In words, or in pairs of letters where there are no spaces. Less is a reply, such as `I see.`"""
_GROUPED = r"\d{1,3}(?:,\d\d(?=,))*(?:[,.'’٬\s]\d{3})+(?!\d)|\d{1,12}"
_NUMBER = re.compile(rf"(?:({_GROUPED})[万萬만])?({_GROUPED})")
_AFTERNOON = re.compile(r"(?i)\d ?p\.?m\b|o'clock")
_QUESTION = re.compile("[?？﹖؟⸮\u037e՞፧⁇⁈⁉‽❓]")
_SPACES = re.compile("[ \xa0]{2,}")
_ASKS_WITH = {"el": ";", "zh": "吗嗎呢吧么麼"}
_NEEDS_NO_MARK = ("ja", "th", "lo", "km", "my", "bo", "dz")

_Fault = tuple[str, str, str]
"""A message, the words that it is about, and the group that has the same cure."""


class Consistency:
    def __init__(
        self,
        glossary: Glossary,
        translation_of: TranslationOf,
        place_of: Callable[[str, int], Place],
        notes_of: Callable[[str], str] | None = None,
    ) -> None:
        """Translated files have no notes, so there only a baseline can accept a finding."""
        self._glossary, self._translation_of = glossary, translation_of
        self._place_of, self._notes_of = place_of, notes_of
        self._language = glossary.language.partition("-")[0].lower()
        self._forms = cache(lambda term: glossary.translations(term, translation_of))
        self._usual = cache(self._commonest)
        self._parts = cache(self._translated_parts)

    @classmethod
    def of_catalog(cls, glossary: Glossary, catalog: PairedCatalog) -> "Consistency":
        def place_of(id: str, offset: int) -> Place:
            entry = catalog.entry_at(id)
            assert entry
            return place_in(catalog, entry, offset)

        def notes_of(id: str) -> str:
            """They are the file's, since an entry that is being typed has none."""
            return catalog.entries[it.entry].notes if (it := catalog.partners.get(id)) else ""

        return cls(glossary, catalog.translation_at, place_of, notes_of)

    def findings(self, ids: Iterable[str], codes: Container[str]) -> Iterator[Finding]:
        every = self._terms, self._repeats, self._numbers, self._question, self._spaces
        checks = [each for each in zip(RULES, every, strict=True) if each[0].code in codes]
        how = _BY_NOTE if self._notes_of else "record it with --write-baseline"
        for id in ids:
            words = self._words(id)
            for rule, check in checks if words else ():
                for message, item, group in check(id, self._glossary.words[id], words):
                    if not self._is_accepted(id, rule):
                        offset = (self._translation_of(id) or "").find(item)
                        place = self._place_of(id, max(offset, 0))
                        advice = f"{rule.remedy} If it is right, {how.format(rule.code)}."
                        found = Finding(place, rule, message, group, tool_advice=advice)
                        yield found._replace(length=len(item) if offset >= 0 else 0)

    def _words(self, id: str) -> str:
        """Return nothing for a copy of the source, which is only untranslated."""
        words = self._glossary.plain(self._translation_of(id) or "").strip()
        return "" if words == self._glossary.words[id] else words

    def _is_accepted(self, id: str, rule: Rule) -> bool:
        rows = _ACCEPT.findall(self._notes_of(id).lower()) if self._notes_of else ()
        return any(rule.code in row.replace(",", " ").split() for row in rows)

    def _terms(self, id: str, source: str, words: str) -> Iterator[_Fault]:
        for term in self._glossary.terms_in(id):
            forms = self._forms(term)
            if forms and not any(has_form(words, form) for form in forms):
                wanted = " or ".join(f"'{excerpt(form)}'" for form in forms)
                name = f"the {term.kind} '{excerpt(term.text)}' is {wanted}"
                yield f"{name}, which this translation lacks", "", name

    def _repeats(self, id: str, source: str, words: str) -> Iterator[_Fault]:
        """Each speaker may say a thing in their own way. A unit is told of once."""
        for at, part in with_sentences(source).items():
            key = " ".join(part.split()), self._glossary.speakers[id]
            length = len(part.split()) if " " in part else len(WORD.findall(part)) // 2
            is_short = length < _SHORTEST_SENTENCE and (
                at is not None or part not in self._glossary.names
            )
            if is_short or len(self._glossary.repeats[key]) < 2 or at not in self._parts(id):
                continue
            ours, (other, theirs) = self._parts(id)[at], self._usual(key) or (id, "")
            if theirs and _outline(theirs) != _outline(ours):
                place = self._place_of(other, 0)
                where = place.line_id if self._notes_of else f"{Path(place.path).name}:{place.line}"
                what = "source" if at is None else "sentence"
                yield f"the same {what} is '{from_difference(theirs, ours)[0]}' in {where}", "", ""
                return

    def _translated_parts(self, id: str) -> dict[int | None, str]:
        """Sentences that were joined or split cannot be told apart."""
        parts, theirs = with_sentences(self._words(id)), with_sentences(self._glossary.words[id])
        return parts if len(parts) == len(theirs) else {None: parts[None]}

    def _commonest(self, key: tuple[str, str]) -> tuple[str, str] | None:
        """Return the commonest translation of a sentence, after the first unit that has it."""
        ways = {
            (id, words): _outline(words)
            for id, at in self._glossary.repeats[key]
            if (words := self._parts(id).get(at)) and not self._is_accepted(id, TWO_TRANSLATIONS)
        }
        counts = Counter(ways.values())
        return max(ways, key=lambda it: counts[ways[it]], default=None)

    def _numbers(self, id: str, source: str, words: str) -> Iterator[_Fault]:
        """A number that is only lost or only added may be a word on the other side."""
        if not (theirs := _numbers_in(source)):
            return
        ours = _numbers_in(words)
        lost, added = (
            list(Counter(value for value, _ in one) - Counter(value for value, _ in other))
            for one, other in ((theirs, ours), (ours, theirs))
        )
        # Thousands and myriads may be words, and the clock may have 24 hours.
        alike: set[float] = {it * 10**power for it in lost for power in (3, 4, 6, 8)}
        alike |= {it / 10**power for it in lost for power in (3, 4, 6, 8)}
        alike |= {0, *(it + 12 for it in lost)} if _AFTERNOON.search(source) else set()
        if lost and (new := [it for it in added if it not in alike]):
            was, now = dict(theirs)[lost[0]], dict(ours)[new[0]]
            yield f"the source has {excerpt(was)}, and this has {excerpt(now)}", now, ""

    def _question(self, id: str, source: str, words: str) -> Iterator[_Fault]:
        asks = _QUESTION.search(source) and self._language not in _NEEDS_NO_MARK
        signs = [*_ASKS_WITH.get(self._language, "")]
        if not _QUESTION.search(source[-3:]):  # One in passing may be exclaimed, or trail off.
            signs += (it for it in ("!", "…", "...") if words.count(it) > source.count(it))
        if asks and not (_QUESTION.search(words) or any(it in words for it in signs)):
            yield "the source has a question mark, and this has none", "", ""

    def _spaces(self, id: str, source: str, words: str) -> Iterator[_Fault]:
        if (found := _SPACES.search(words)) and not _SPACES.search(source):
            yield "this has two spaces in a row, and the source does not", found[0], ""


def _outline(words: str) -> tuple[str, ...]:
    """Return how each word starts, since its ending may show who speaks, or to whom."""
    return tuple(it if it.isdecimal() else it[:4] for it in WORD.findall(folded(words)))


def _numbers_in(words: str) -> list[tuple[int, str]]:
    """Return each value with its spelling. A decimal's halves are two, so any point will do."""

    def value(digits: str | None) -> int:
        return int(re.sub(r"\D", "", digits or "0")[:18])

    return [(value(it[1]) * 10_000 + value(it[2]), it[0]) for it in _NUMBER.finditer(words)]
