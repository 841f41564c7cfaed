"""Text shaped by HarfBuzz, through a chain of fonts and then the system's.

Each word is shaped on its own, for measuring and for drawing alike. So widths can be cached and
summed, and a line is drawn exactly as wide as it was measured.
"""

import os
import re
import unicodedata
import warnings
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from itertools import chain, groupby
from operator import add
from typing import NamedTuple

import uharfbuzz as hb

from settext.fonts.faces import SEMI_BOLD, Face, nunito
from settext.fonts.font import GAME_SPACE, LINE_HEIGHT, Font, WordCache
from settext.fonts.segments import graphemes
from settext.fonts.table import GAME_FONT_SIZE, game_width

MISSING_LETTER_EMS = 0.7

_is_simple_latin = re.compile("[!-~—‘’“”]+").fullmatch
_ASCII = "".join(map(chr, range(0x20, 0x7F)))
_LETTERS_KEPT = 20_000
_WARNINGS_PER_SCRIPT = 3
# Letters that are typed one by one must not melt into each other.
_NO_LIGATURES = {"liga": False, "clig": False}
_SCRIPTS_WITHOUT_NEED_OF_LIGATURES = ("Latin", "Cyrillic", "Greek")


class MissingLetterWarning(UserWarning):
    """No font has a letter, so it shows as a box."""


class Glyph(NamedTuple):
    face: Face
    id: int
    x: float
    y: float
    """In ems, from the cluster's left end on the baseline, upwards."""


class Cluster(NamedTuple):
    """Letters that are drawn as one."""

    start: int
    advance: float
    """In ems."""
    glyphs: tuple[Glyph, ...] | None
    """None for a letter that no font has."""


class _Kind(NamedTuple):
    """What letters must share to be shaped together."""

    face: Face | None
    script: str
    is_rtl: bool


class ShapedFont(Font):
    """`chosen` faces first, then Nunito, then the system's. An em is 0.7 game units."""

    def __init__(
        self,
        chosen: Sequence[Face],
        language: str,
        font_size: int = GAME_FONT_SIZE,
        weight: int = SEMI_BOLD,
    ) -> None:
        self.faces = (*chosen, nunito(weight))
        self._game_faces = tuple(chosen) or self.faces
        self.name = ", ".join(face.family for face in self._game_faces)
        self.language, self.font_size = language, font_size
        self._kind = lru_cache(maxsize=_LETTERS_KEPT)(self._find_kind)
        self._advances = WordCache(self._word_advances)
        self._pair_advances = WordCache(lambda pair: self._word_advances(pair.rstrip())[0])
        self._kerns_only_pairs = not chosen
        self._warned: Counter[str] = Counter()
        self._plain_ascii = (
            _Kind(self.faces[0], "Latin", False) if self.faces[0].has(_ASCII) else None
        )
        self.space = self.word_clusters(" ")[0].advance * LINE_HEIGHT
        self.single_space = self.letter_width(" ")

    def has(self, letter: str) -> bool:
        return any(face.has(letter) for face in self._game_faces)

    def can_draw(self, letter: str) -> bool:
        with warnings.catch_warnings(action="ignore", category=MissingLetterWarning):
            return self._kind(letter).face is not None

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
        advances = [0.0] * len(word) + [self.space]
        for cluster in self.word_clusters(word):
            advances[cluster.start] = cluster.advance * LINE_HEIGHT
        return tuple(advances)

    def word_width(self, word: str) -> float:
        if self._kerns_only_pairs and _is_simple_latin(word):
            # In Nunito these letters depend on the next one alone, which spares shaping each word.
            return sum(
                map(self._pair_advances.__getitem__, map(add, word, word[1:] + " ")), self.space
            )
        return sum(self._word_advances(word))

    def clusters(self, text: str) -> Iterator[Cluster]:
        """Yield what to draw for `text`, in reading order."""
        start = 0
        for word in text.split(" "):
            if start:
                yield Cluster(start - 1, self.space / LINE_HEIGHT, ())
            yield from (
                each._replace(start=start + each.start) for each in self.word_clusters(word)
            )
            start += len(word) + 1

    def word_clusters(self, word: str) -> list[Cluster]:
        if self._plain_ascii and word.isascii() and word.isprintable():
            return self._shape(word, 0, self._plain_ascii)
        clusters: list[Cluster] = []
        start = 0
        for kind, group in groupby(graphemes(word), self._joined_kinds()):
            letters = list(group)
            if kind.face:
                clusters += self._shape("".join(letters), start, kind)
                start += sum(map(len, letters))
                continue
            for letter in letters:
                clusters.append(Cluster(start, MISSING_LETTER_EMS, None))
                start += len(letter)
        return clusters

    def _joined_kinds(self) -> Callable[[str], _Kind]:
        """Return a function that gives each letter's kind, with punctuation joining its word."""
        previous: _Kind | None = None

        def kind_of(letter: str) -> _Kind:
            nonlocal previous
            kind = self._kind(letter)
            if kind.script == "Common":
                joins = previous and (previous.face, previous.is_rtl) == (kind.face, kind.is_rtl)
                kind = kind._replace(script=previous.script if previous and joins else "Latin")
            previous = kind
            return kind

        return kind_of

    def _shape(self, text: str, start: int, kind: _Kind) -> list[Cluster]:
        face = kind.face
        if not text or face is None:
            return []
        buffer = hb.Buffer()
        buffer.add_codepoints([ord(" " if letter == "\t" else letter) for letter in text])
        buffer.direction = "rtl" if kind.is_rtl else "ltr"
        buffer.language = self.language
        if kind.script == "Latin":
            buffer.script = "Latn"  # Bare punctuation has no script of its own to kern by.
        buffer.guess_segment_properties()
        is_plain = kind.script in _SCRIPTS_WITHOUT_NEED_OF_LIGATURES and not face.is_color
        hb.shape(face.font, buffer, _NO_LIGATURES if is_plain else None)

        clusters = []
        scale = 1 / face.units_per_em
        shaped = zip(buffer.glyph_infos, buffer.glyph_positions, strict=True)
        for offset, group in groupby(shaped, lambda pair: pair[0].cluster):
            x, glyphs = 0.0, []
            for info, position in group:
                place = x + position.x_offset * scale, position.y_offset * scale
                glyphs.append(Glyph(face, info.codepoint, *place))
                x += position.x_advance * scale
            clusters.append(Cluster(start + offset, x, tuple(glyphs)))
        return clusters[::-1] if kind.is_rtl else clusters

    def _find_kind(self, letter: str) -> _Kind:
        import icu

        from settext.fonts.system import system_face

        first = letter[0]
        script = icu.Script.getScript(ord(first)).getName()
        is_rtl = unicodedata.bidirectional(first) in ("R", "AL")
        ignorable = icu.UProperty.DEFAULT_IGNORABLE_CODE_POINT
        needed = "".join(
            each
            for each in letter
            if each != "\t" and not icu.Char.hasBinaryProperty(ord(each), ignorable)
        )
        is_emoji = (
            "\ufe0e" not in letter
            and bool(needed)
            and (
                "\ufe0f" in letter
                or icu.Char.hasBinaryProperty(ord(first), icu.UProperty.EMOJI_PRESENTATION)
            )
        )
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
        return _Kind(face, script, is_rtl)

    def _warn(self, letter: str, script: str, is_emoji: bool) -> None:
        from settext.fonts.system import advice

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


def shaped_font(
    paths: tuple[str, ...], language: str, font_size: int = GAME_FONT_SIZE
) -> ShapedFont:
    """Return the font for a chain of files. Equal requests share one, and so its cache of words."""
    return _shared_font(tuple(map(os.path.abspath, paths)), language, font_size)


@lru_cache(maxsize=16)
def _shared_font(paths: tuple[str, ...], language: str, font_size: int) -> ShapedFont:
    return ShapedFont([Face(path) for path in paths], language, font_size)
