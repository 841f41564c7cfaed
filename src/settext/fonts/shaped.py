"""Text shaped by HarfBuzz, through a chain of fonts and then the system's.

Each word is shaped on its own, for measuring and for drawing alike.
"""

import copy
import re
import unicodedata
import warnings
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import cache, lru_cache
from itertools import chain, groupby, pairwise
from operator import attrgetter
from typing import TYPE_CHECKING, NamedTuple

import uharfbuzz as hb

from settext.core.source import new_tuple
from settext.fonts.faces import (
    SEMI_BOLD,
    Face,
    advice,
    installed_faces,
    neighbours,
    styled,
    system_face,
    with_default,
)
from settext.fonts.font import (
    GAME_FONT_SIZE,
    GAME_SPACE,
    LINE_HEIGHT,
    Font,
    WordCache,
    game_width,
    graphemes,
)

if TYPE_CHECKING:
    from settext.fonts.pixels import PixelGlyph

MISSING_LETTER_EMS = 0.7

# Common letters that never join another in a grapheme, which spares asking ICU.
_stand_alone = re.compile(
    "[!-~\xa0-\u024f\u0370-\u0482\u2010-\u2027\u3000-\u3029\u3041-\u3096\u309b-\u30ff"
    "\u4e00-\u9fff\uac00-\ud7a3\uff01-\uff60]+"
).fullmatch
_ASCII = "".join(map(chr, range(0x20, 0x7F)))
# In Nunito the advance of each of these depends on the next letter alone.
_PAIRED = _ASCII[1:] + "—‘’“”"
_kern_in_pairs = frozenset(_PAIRED).issuperset
_WORD_END = len(_PAIRED)
_shared_float = cache(float)  # So that the pairs stay in the processor's cache.
_JOIN_I_AND_J = ("nl", "nld")
_x_advance, _cluster = attrgetter("x_advance"), attrgetter("cluster")
_WARNINGS_PER_SCRIPT = 3
# Letters that are typed one by one must not melt into each other.
_NO_LIGATURES = {"liga": False, "clig": False}
# A line can break between any two of these letters, so each must be as wide alone as in company.
_NO_KERNING = {"kern": False}
_FEATURES = {
    **dict.fromkeys(("Latin", "Cyrillic", "Greek"), _NO_LIGATURES),
    **dict.fromkeys(("Han", "Hiragana", "Katakana"), _NO_KERNING),
}


class MissingLetterWarning(UserWarning):
    """No font has a letter, so it shows as a box."""


class Glyph(NamedTuple):
    face: Face
    id: int
    x: float
    y: float
    """In ems, from the cluster's left end on the baseline, upwards."""
    pixels: "PixelGlyph | None" = None
    """What a font on a grid has made of it."""


class Shaped(NamedTuple):
    """A glyph as HarfBuzz placed it, in its face's units."""

    cluster: int
    id: int
    advance: int
    x: int
    y: int


class Cluster(NamedTuple):
    """Letters that are drawn as one."""

    start: int
    advance: float
    """In ems."""
    glyphs: tuple[Glyph, ...] | None
    """None for a letter that no font has."""


class LetterKind(NamedTuple):
    """What letters must share to be shaped together."""

    face: Face | None
    script: str
    is_rtl: bool


class ShapedFont(Font):
    """`chosen` faces first, then Nunito, then the system's. An em is 0.7 game units."""

    _pairs: dict[str, tuple[int, tuple[float, ...]]] | None
    """By letter: its place in `_PAIRED`, and its advance before each of those and at the end."""
    _missing_ems = MISSING_LETTER_EMS

    def __init__(
        self,
        chosen: Sequence[Face],
        language: str,
        font_size: int = GAME_FONT_SIZE,
        weight: int = SEMI_BOLD,
    ) -> None:
        self.chosen, self.faces = tuple(chosen), with_default(chosen, weight)
        self._game_faces = self.chosen or self.faces
        self.name = ", ".join(face.family for face in self._game_faces)
        self.language, self.font_size = language, font_size
        self._warned: Counter[str] = Counter()
        self._plain: ShapedFont = self
        self._variants: dict[tuple[bool, bool], ShapedFont] = {(False, False): self}
        self._measure_with(self._find_kind, self.faces[0])
        if not chosen and language.partition("-")[0] not in _JOIN_I_AND_J:
            self._pairs = {}
        self.single_space = self.letter_width(" ")

    def _measure_with(self, find_kind: Callable[[str], LetterKind], first: Face) -> None:
        self._kind = WordCache(find_kind).__getitem__
        self._pairs = None
        self._advances = WordCache(self._word_advances)
        # A box's words are drawn right after they are measured, and many come again.
        self.word_clusters = lru_cache(maxsize=512)(self._word_clusters)
        self._plain_ascii = LetterKind(first, "Latin", False) if first.has(_ASCII) else None
        self.space = self.word_clusters(" ")[0].advance * LINE_HEIGHT

    @property
    def native_size(self) -> int | None:
        return self.faces[0].native_size

    def variant(self, bold: bool, italic: bool) -> "ShapedFont":
        found = self._variants.get((bold, italic))
        return found or self._variants.setdefault((bold, italic), self._styled(bold, italic))

    def _styled(self, bold: bool, italic: bool) -> "ShapedFont":
        """Return a font that takes each letter from the same family as the plain one does."""
        plain = self._plain

        @cache
        def choices(face: Face) -> tuple[Face, Face]:
            others = [*plain.faces, *neighbours(face)] if face in plain.faces else installed_faces()
            return styled(face, bold, italic, others), styled(face, bold, italic)

        def find_kind(letter: str) -> LetterKind:
            kind = plain._kind(letter)
            if kind.face is None:
                return kind
            # A family's italic often has fewer letters than its upright.
            relative, itself = choices(kind.face)
            needed = "".join(filter(kind.face.has, letter + _composed(letter)))
            return kind._replace(face=relative if relative.has(needed) else itself)

        font = copy.copy(plain)
        vars(font).pop("ink_widths", None)  # What the plain font has measured is not its own.
        font._measure_with(find_kind, choices(plain.faces[0])[0])
        return font

    def has(self, letter: str) -> bool:
        return any(face.has(letter) for face in self._game_faces)

    def can_draw(self, letter: str) -> bool:
        warned = self._plain._warned.copy()
        with warnings.catch_warnings(action="ignore", category=MissingLetterWarning):
            face = self._kind(letter).face
        self._plain._warned = warned  # Asking must not use up the warnings for real text.
        return face is not None

    def letter_width(self, letter: str) -> float:
        for face in self._game_faces:
            if glyph := face.font.get_nominal_glyph(ord(letter)):
                ems = face.font.get_glyph_h_advance(glyph) / face.units_per_em
                return game_width(ems, self.font_size)
        return GAME_SPACE

    def advances(self, text: str) -> Sequence[float]:
        advances = list(chain.from_iterable(map(self._advances.__getitem__, text.split(" "))))
        advances.pop()
        return advances

    def _word_advances(self, word: str) -> tuple[float, ...]:
        """Return the advance of each code point, and then that of a space."""
        if self._shape_pairs(word) and (pairs := self._pairs):
            advances, following, scale = [self.space], _WORD_END, 1 / self.faces[0].units_per_em
            for letter in reversed(word):
                number, before = pairs[letter]
                advances.append(before[following] * scale * LINE_HEIGHT)
                following = number
            return tuple(reversed(advances))
        advances = [0.0] * len(word) + [self.space]
        for cluster in self.word_clusters(word):
            advances[cluster.start] = cluster.advance * LINE_HEIGHT
        return tuple(advances)

    def word_width(self, word: str) -> float:
        if (pairs := self._pairs) is not None:
            units, following = 0.0, _WORD_END
            try:
                for letter in reversed(word):
                    number, before = pairs[letter]
                    units, following = units + before[following], number
                return self.space + units / self.faces[0].units_per_em * LINE_HEIGHT
            except KeyError:
                if self._shape_pairs(word):
                    return self.word_width(word)
        if " " in word:
            return sum(map(self.word_width, word.split(" ")))
        width = self.space
        for text, kind in self._stretches(word):
            if not (face := kind.face):
                width += len(graphemes(text)) * MISSING_LETTER_EMS * LINE_HEIGHT
                continue
            if face.kerning:
                units = sum(glyph.advance for glyph in self._glyphs(text, face, kind))
            else:
                units = sum(map(_x_advance, self._buffer(text, face, kind).glyph_positions))
            width += units / face.units_per_em * LINE_HEIGHT
        return width

    def _shape_pairs(self, word: str) -> bool:
        """Note the advances of a word's letters before every other, if those give its width."""
        if self._pairs is None or not _kern_in_pairs(word):
            return False
        for letter in set(word).difference(self._pairs):
            face, text = self.faces[0], letter + letter.join(_PAIRED) + letter
            places = self._buffer(text, face, LetterKind(face, "Latin", False)).glyph_positions
            units = tuple(map(_shared_float, map(_x_advance, places[::2])))
            self._pairs[letter] = _PAIRED.index(letter), units
        return True

    def clusters(self, text: str, start: int = 0) -> Iterator[Cluster]:
        """Yield what to draw for `text`, in reading order, with offsets that count from `start`."""
        for number, word in enumerate(text.split(" ")):
            if number:
                yield Cluster(start - 1, self.space / LINE_HEIGHT, ())
            for offset, advance, glyphs in self.word_clusters(word):
                yield new_tuple(Cluster, (start + offset, advance, glyphs))
            start += len(word) + 1

    def _word_clusters(self, word: str) -> list[Cluster]:
        clusters: list[Cluster] = []
        start = 0
        for text, kind in self._stretches(word):
            if kind.face:
                clusters += self._shape(text, start, kind.face, kind)
                start += len(text)
                continue
            for letter in graphemes(text):
                clusters.append(Cluster(start, self._missing_ems, None))
                start += len(letter)
        return clusters

    def _stretches(self, word: str) -> list[tuple[str, LetterKind]]:
        """Split a word into what is shaped together, with punctuation joining its word."""
        if self._plain_ascii and word.isascii() and word.isprintable():
            return [(word, self._plain_ascii)] if word else []
        stretches = []
        start = end = 0
        current: LetterKind | None = None
        for letter in word if _stand_alone(word) else graphemes(word):
            kind = self._kind(letter)
            if kind != current:
                if kind.script == "Common":
                    face, _, is_rtl = kind
                    joins = current and current.face is face and current.is_rtl == is_rtl
                    kind = current if current and joins else LetterKind(face, "Latin", is_rtl)
                if current and kind != current:
                    stretches.append((word[start:end], current))
                    start = end
                current = kind
            end += len(letter)
        return [*stretches, (word[start:], current)] if current else []

    def _buffer(self, text: str, face: Face, kind: LetterKind) -> hb.Buffer:
        buffer = hb.Buffer()
        buffer.add_str(text.replace("\t", " "))
        buffer.direction = "rtl" if kind.is_rtl else "ltr"
        buffer.language = self.language
        if kind.script == "Latin":
            buffer.script = "Latn"  # Bare punctuation has no script of its own to kern by.
        else:
            buffer.guess_segment_properties()
        hb.shape(face.font, buffer, None if face.is_color else _FEATURES.get(kind.script))
        return buffer

    def _glyphs(self, text: str, face: Face, kind: LetterKind) -> list[Shaped]:
        """Return them from left to right."""
        buffer = self._buffer(text, face, kind)
        glyphs = [
            new_tuple(Shaped, (it.cluster, it.codepoint, at.x_advance, at.x_offset, at.y_offset))
            for it, at in zip(buffer.glyph_infos, buffer.glyph_positions, strict=True)
        ]
        if face.kerning and _FEATURES.get(kind.script) is not _NO_KERNING:
            for index, (left, right) in enumerate(pairwise(glyphs[:])):
                pair = (right.id, left.id) if kind.is_rtl else (left.id, right.id)
                advance = max(left.advance + face.kerning.get(pair, 0), 0)
                glyphs[index] = left._replace(advance=advance)
        return glyphs

    def _shape(self, text: str, start: int, face: Face, kind: LetterKind) -> list[Cluster]:
        clusters = []
        scale = 1 / face.units_per_em
        for offset, group in groupby(self._glyphs(text, face, kind), _cluster):
            x, glyphs = 0.0, []
            for glyph in group:
                glyphs.append(Glyph(face, glyph.id, x + glyph.x * scale, glyph.y * scale))
                x += glyph.advance * scale
            clusters.append(Cluster(start + offset, x, tuple(glyphs)))
        return clusters[::-1] if kind.is_rtl else clusters

    def _find_kind(self, letter: str) -> LetterKind:
        if len(letter) == 1 and "\u4e00" <= letter <= "\u9fff":
            # A script has thousands of these, and ICU says the same of each.
            for face in self.faces:
                if face.has(letter):
                    return LetterKind(face, "Han", False)
            if fallback := system_face(letter, "Han", self.language, False):
                return LetterKind(fallback, "Han", False)
        return self._ask_unicode(letter)

    def _ask_unicode(self, letter: str) -> LetterKind:
        import icu

        first = letter[0]
        script = icu.Script.getScript(ord(first)).getName()
        is_rtl = unicodedata.bidirectional(first) in ("R", "AL")
        ignorable = icu.UProperty.DEFAULT_IGNORABLE_CODE_POINT
        needed = "".join(
            each
            for each in letter
            if each != "\t" and not icu.Char.hasBinaryProperty(ord(each), ignorable)
        )
        is_by_default = icu.Char.hasBinaryProperty(ord(first), icu.UProperty.EMOJI_PRESENTATION)
        is_emoji = bool(needed) and "\ufe0e" not in letter and ("\ufe0f" in letter or is_by_default)
        face = None
        if unicodedata.category(first) not in ("Cc", "Cs") or first == "\t":
            chosen = (
                each for each in self.faces if each.has(needed) or each.has(_composed(needed))
            )
            face = next(chosen, None)
            if face is None or (is_emoji and not face.is_color):
                face = system_face(needed, script, self.language, is_emoji) or face
        if face is None:
            self._warn(letter, script, is_emoji)
        return LetterKind(face, script, is_rtl)

    def _warn(self, letter: str, script: str, is_emoji: bool) -> None:
        self._warned[script] += 1
        if self._warned[script] <= _WARNINGS_PER_SCRIPT:
            codes = " ".join(f"U+{ord(each):04X}" for each in letter[:8])
            shown = f"'{letter[:8]}' ({codes})" if letter.isprintable() else codes
            message = (
                f"no font has {shown}, so it shows as a box; {advice(letter[0], script, is_emoji)}"
            )
            warnings.warn(message, MissingLetterWarning, stacklevel=2)


def _composed(letters: str) -> str:
    return unicodedata.normalize("NFC", letters)
