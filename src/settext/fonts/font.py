"""What layout needs to know of any font, and the fonts that are only widths.

Those are width tables and a terminal's cells. Widths go by what readers see as letters, so ICU's
boundaries of letters, words, lines and sentences are here too.
"""

import unicodedata
import zlib
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property, lru_cache
from itertools import pairwise
from threading import get_ident
from typing import Any, Literal, NamedTuple, Self, TypeVar

from settext.core.source import Key

OUTLINE_ENDINGS = (".ttf", ".otf", ".ttc", ".otc")

LINE_HEIGHT = 0.7
"""In game units, at size 1."""

GAME_SPACE = 0.3
"""What the game takes a space, or a letter that its font lacks, to be wide."""

RUBY_SIZE = 0.5

_RUBY_LINE_HEIGHT = 1.4
_WORDS_KEPT = 60_000
_LONGEST_WORD_KEPT = 40

Measure = TypeVar("Measure")


ACTION_KEYS = {
    "confirm": "Enter",
    "skip": "X",
    "back": "LeftArrow",
    "forward": "RightArrow",
    "up": "UpArrow",
    "down": "DownArrow",
    "backlog": "L",
    "auto": "U",
    "skip_read": "Ctrl",
    "oldest": "Home",
    "newest": "End",
}
"""What the key cap of each of the player's actions says, unless another key is bound."""


ICONS = "heart", "star", "coin", "gem", "scribble"
"""Those that need no theme."""


class Sprite(NamedTuple):
    """A picture among the letters. A button's name is the label of its key."""

    kind: Literal["icon", "button", "star"]
    name: Key = ""
    scale: float = 1.0

    @property
    def is_lettered_key(self) -> bool:
        """Whether it is a key of the keyboard other than an arrow."""
        return self.kind == "button" and self.name != "" and "Arrow" not in str(self.name)

    @property
    def label(self) -> str:
        """What a key's cap says."""
        return {"Escape": "Esc"}.get(str(self.name), str(self.name)[:12])

    @property
    def is_long_key(self) -> bool:
        """Whether it is drawn twice as wide, as Enter is and C is not."""
        return self.is_lettered_key and len(str(self.name)) > 1


class WordCache(dict[str, Measure]):
    """Measures each word once, and forgets all when it holds too many."""

    def __init__(self, measure: Callable[[str], Measure]) -> None:
        self._measure = measure

    def __missing__(self, word: str) -> Measure:
        measure = self._measure(word)
        if len(word) <= _LONGEST_WORD_KEPT:
            if len(self) >= _WORDS_KEPT:
                self.clear()
            self[word] = measure
        return measure


class Font(ABC):
    """Measures text at size 1."""

    name: str
    default_width = 10.5
    """The wrap limit under `fit` when none is given."""
    em = LINE_HEIGHT
    """The height of its letters, in the units of its widths."""
    single_space = GAME_SPACE
    """Single rendering draws the font's own space, which is narrower than the game's gap."""
    scalable = True
    """Whether size commands have any effect under `fit`."""
    grid: int | None = None
    """Its pixels to the em, if it measures in whole pixels. A bitmap font always does."""

    @property
    def line_height(self) -> float | None:
        """How many ems apart its lines should be, if it is on a grid. That is whole pixels."""
        return None

    @property
    def native_size(self) -> int | None:
        """The pixels to the em that it was designed for, if it is a bitmap or pixel font."""
        return None

    def crisp_size(self, pixels_per_em: float) -> int:
        """Return the text size to use for this one: a whole multiple of its native size."""
        step = self.native_size or 1
        return max(int(pixels_per_em + 0.5) // step, 1) * step

    def in_language(self, language: str) -> "Font":
        """Return the font to use when this one is given for text in a language."""
        return self

    def usable_size(self, size: float) -> float:
        """Return the size at which `fit` sets text that asks for this one."""
        return size if self.scalable else 1.0

    @property
    def identity(self) -> str:
        """What a saved dialogue knows its font by."""
        return self.name

    def variant(self, bold: bool, italic: bool) -> Self:
        """Return the font that measures and draws this kind of type."""
        return self

    def has(self, letter: str) -> bool:
        """Say whether the game, given this font, could draw a letter."""
        return True

    def can_draw(self, letter: str) -> bool:
        """Say whether `fit` could draw a letter, in this font or one that it falls back on."""
        return True

    @abstractmethod
    def letter_width(self, letter: str) -> float:
        """Return how far the game would advance for this letter on its own."""

    def advances(self, text: str) -> Sequence[float]:
        """Return an advance for each code point, as `fit` draws them.

        What stands between two spaces must measure the same in any text.
        """
        return list(map(self.letter_width, text))

    def word_width(self, word: str) -> float:
        """Return the width of a word and the space after it, under `fit`."""
        return sum(self.advances(word + " "))

    @cached_property
    def ink_widths(self) -> WordCache[float]:
        """Of words that no space follows."""
        space = self.word_width("")
        return WordCache(lambda word: self.word_width(word) - space)

    def sprite_width(self, sprite: Sprite) -> float:
        if sprite.kind == "button":
            return 1.5 if sprite.is_long_key else 0.75
        return LINE_HEIGHT * abs(sprite.scale)

    def rounded_down(self, width: float) -> float:
        """Return a width in whole pixels, if it is on a grid."""
        return width

    def ruby_width(self, reading: str) -> float:
        return sum(self.advances(reading)) * RUBY_SIZE

    def with_room_for(self, reading: str, widths: list[float], overhang: float = 0) -> list[float]:
        """Return the advances of letters, widened to have all but so much of a ruby over them."""
        if not self.scalable:  # A terminal shows it after the letters, in brackets.
            return [*widths[:-1], sum(widths[-1:]) + sum(self.advances(f"({reading})"))]
        return self.widened(widths, max(self.ruby_width(reading) - overhang - sum(widths), 0))

    def widened(self, widths: list[float], extra: float) -> list[float]:
        """Return advances with this much spread over them."""
        share = extra / max(sum(map(bool, widths)), 1)
        return [width and width + share for width in widths]

    def ruby_height(self, base: str, reading: str, leading: float) -> float:
        """Return how many lines tall letters are with their ruby."""
        return _RUBY_LINE_HEIGHT if self.scalable else 1.0


_LINE_RULES = {"ja": "ja@lb=strict", "ko": "ko@lw=phrase"}

Unit = Literal["Character", "Word", "Line", "Sentence"]


@lru_cache(maxsize=64)
def _iterator(unit: Unit, language: str, thread: int) -> Any:
    """ICU's iterators hold their text, so each thread has its own."""
    import icu

    # `ss` keeps "Mr." from ending a sentence.
    locale = f"{language}@ss=standard" if unit == "Sentence" else language
    create = getattr(icu.BreakIterator, f"create{unit}Instance")
    return create(icu.Locale(_LINE_RULES.get(locale, locale)))


def boundaries(text: str, unit: Unit, language: str = "en") -> list[int]:
    """Return where each unit of `text` ends, in rising order."""
    iterator = _iterator(unit, language, get_ident())
    iterator.setText(text)
    ends: list[int] = list(iterator)
    if not ends or ends[-1] == len(text):
        return ends
    # ICU counts in UTF-16, where a letter beyond U+FFFF takes two places.
    offsets = [index for index, letter in enumerate(text) for _ in range(1 + (letter > "\uffff"))]
    offsets.append(len(text))
    return [offsets[end] for end in ends]


def count_words(text: str, language: str = "en") -> int:
    """ICU finds the words of a script without spaces in its dictionaries."""
    ends = pairwise([0, *boundaries(text, "Word", language)])
    return sum(any(map(str.isalnum, text[start:end])) for start, end in ends)


def graphemes(text: str) -> Sequence[str]:
    """Split text into what readers see as letters."""
    if text.isascii():
        return text
    return [text[start:end] for start, end in pairwise([0, *boundaries(text, "Character")])]


GAME_FONT_SIZE = 100
"""The game's font size is unpublished; this one matches the scale of its letters."""


class WidthTable(Font):
    """Widths at size 1. Letters not listed are `default` wide or, if East Asian, `wide`."""

    def __init__(
        self,
        widths: Mapping[str, float],
        default: float = GAME_SPACE,
        *,
        wide: float | None = None,
        name: str | None = None,
    ) -> None:
        self.widths = dict(widths)
        self.default = default
        self.wide = wide
        digest = zlib.crc32(repr((sorted(self.widths.items()), default)).encode())
        self.name = name or f"width table {digest:08x}"

    def has(self, letter: str) -> bool:
        # With `wide`, the table stands in for a font whose letters we do not know.
        return letter in self.widths or self.wide is not None

    def letter_width(self, letter: str) -> float:
        width = self.widths.get(letter)
        if width is not None:
            return width
        return self.wide if self.wide is not None and is_wide(letter) else self.default


def is_wide(letter: str) -> bool:
    return unicodedata.east_asian_width(letter) in "WFH"


def game_width(em_advance: float, font_size: int = GAME_FONT_SIZE) -> float:
    """Return the game's width at size 1 for a letter that advances this share of an em."""
    pixels = int(em_advance * font_size + 0.5)
    return (pixels * 0.75 - 2) / font_size


class Cells(Font):
    """Terminal cells: Latin 1, CJK 2, combining 0, icon or button 2.

    A real terminal cannot scale its letters; `scalable=False` lays text out accordingly.
    """

    name = "terminal cells"
    default_width = 48
    em = 2.0

    def __init__(self, *, scalable: bool = True) -> None:
        self.scalable = scalable

    @property
    def identity(self) -> str:
        return self.name if self.scalable else f"{self.name}, unscaled"

    def letter_width(self, letter: str) -> float:
        from wcwidth import wcswidth

        width = wcswidth(letter)
        # A control character is shown as a one-cell picture of itself.
        return 1 if width < 0 else width

    def advances(self, text: str) -> Sequence[float]:
        if text.isascii():
            return [1] * len(text)
        advances: list[float] = []
        for grapheme in graphemes(text):
            advances += [self.letter_width(grapheme)] + [0] * (len(grapheme) - 1)
        return advances

    def sprite_width(self, sprite: Sprite) -> float:
        return 2
