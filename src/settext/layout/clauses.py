"""Where sentences and clauses end: where a box is best cut, and where a reader pauses."""

import re
from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import dataclass
from math import inf

from settext.fonts.font import boundaries

_FULL_STOPS = ".…"
_STOPS = "!?‼⁉؟۔।॥։።។။"
_COMMAS = ",;:،؛"
_WIDE_STOPS = "。！？．｡"
_WIDE_COMMAS = "、，；：､"
_CLOSERS = "(?:[\"'”’“»«›‹)\\]}」』）】〉》*~]|[ \u00a0\u202f][»›](?!\\w))*+"

# Most marks count only before a space, which leaves out 3.75 and 1,000. Scripts without spaces, and
# dashes, have marks that need none.
_ENDING = re.compile(
    f"([{_FULL_STOPS}{_STOPS}{_COMMAS}{_WIDE_STOPS}{_WIDE_COMMAS}—–-]++)({_CLOSERS})(\\s*+)"
)
_NEEDS_NO_SPACE = frozenset(f"{_WIDE_STOPS}{_WIDE_COMMAS}—…")
_ANY_STOP = re.compile(f"[{_FULL_STOPS}{_STOPS}{_WIDE_STOPS}]")
_CONTEXT = 40
_GOES_ON = re.compile("[a-z0-9]")
_ENDS_SENTENCE = frozenset(_STOPS + _WIDE_STOPS)
# ICU knows many abbreviations, and lets these titles and single initials through.
_TITLE = re.compile(
    r"(?<![\w'’.])(?:Dr|Drs|Mr|Mrs|Ms|Prof|St|Sr|Sra|Dra|Mme|Mlle|Hr|Fr|vs|[B-HJ-ZА-ЮЁ])$"
)
# One of several single letters with a dot each: z. B., т. е., J. A. Smith.
_LETTER = "[A-Za-zÀ-žΑ-ωЁ-џ]"
_INITIALS = re.compile(
    rf"(?<=(?<![\w'’]){_LETTER})\.\s?{_LETTER}\.|(?<=(?<![\w'’]){_LETTER}\.\s{_LETTER})\."
)


@dataclass(slots=True)
class Ending:
    end: int
    """Just after the mark, and the quotes and brackets that close with it."""
    next: int
    """After the spaces that follow."""
    is_sentence: bool


def last_sentence_end(text: str, language: str, start: int, end: int) -> Ending | None:
    """Return the last end of a sentence whose mark lies between two offsets."""
    if not _ANY_STOP.search(text, start, end):
        return None
    offset = max(start - _CONTEXT, 0)
    last = None
    for each in endings(text[offset : end + _CONTEXT], language, start - offset, end - offset):
        last = each if each.is_sentence else last
    return last and Ending(last.end + offset, last.next + offset, True)


def endings(text: str, language: str, first: int = 0, last: float = inf) -> Iterator[Ending]:
    """Yield the ends of sentences and clauses, but for the end of the text."""
    sentences: list[int] = []
    for found in _ENDING.finditer(text, first):
        marks, start, end, after = found[1], found.start(), found.end(2), found.end()
        if after == len(text) or start >= last:
            return
        if marks == "-" and not (found[3] and text[start - 1 : start] == " "):
            continue  # A hyphen, as opposed to a dash.
        if not found[3]:
            # With no space between, a quote may as well open what follows.
            end = after = found.end(1) + len(found[2].rstrip("“«‹\"'*"))
            is_trailing_off = marks.endswith(("..", "--")) or marks[-1] in _NEEDS_NO_SPACE
            if not (is_trailing_off or (marks[-1] in "!?" and not _GOES_ON.match(text, after))):
                continue
        if not start or (marks[0] in _FULL_STOPS and not found[3] and text[start - 1].isspace()):
            continue  # Dots that lead into a word.
        if marks == ".":
            # To ICU a line feed ends a sentence; to a reader it does not.
            sentences = sentences or boundaries(text.replace("\n", " "), "Sentence", language)
            is_end = sentences[bisect_left(sentences, start + 1)] <= after
            is_title = _TITLE.search(text, max(start - 5, 0), start)
            if is_end and not (is_title or _INITIALS.match(text, start)):
                yield Ending(end, after, True)
        elif marks[-1] in _FULL_STOPS:
            yield Ending(end, after, not text[after].islower())
        else:
            yield Ending(end, after, marks[-1] in _ENDS_SENTENCE)
