"""Two ways out when a slot's font lacks letters: another slot, or the nearest that it has."""

import unicodedata
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from functools import lru_cache
from itertools import filterfalse

from settext.bugfables.names import slot_number, wrap_limit
from settext.bugfables.typesetter import game_font
from settext.core.errors import FileError, first_few
from settext.core.languages import GAME_LANGUAGES
from settext.fonts.font import Font, WidthTable

_RESERVED = frozenset("|,@{}")
# Writers accept these accents for each other: ö for Hungarian's ő, and ş for Romanian's ș.
_LIKE_ACCENTS = str.maketrans("\u030b\u0326\u0327", "\u0308\u0327\u0326")


@lru_cache(maxsize=1024)
def nearest_letters(letter: str, has: Callable[[str], bool]) -> str | None:
    """Return what a font can show for a letter with its accents. It never holds any markup."""
    import icu

    whole = unicodedata.normalize("NFD", letter)
    base, accents, near = whole[0], whole[1:], [whole]
    if base.isalpha():  # Without its stroke, ≠ would say the opposite.
        near += [whole.translate(_LIKE_ACCENTS), *(base + each for each in accents), base]
    elif "QUOTATION MARK" in (name := unicodedata.name(base, "")):  # ICU has commas for „.
        near.append("'" if "SINGLE" in name else '"')
    elif base == "\N{SOFT HYPHEN}":  # ICU would have it show.
        near.append("")
    near.append(icu.Transliterator.createInstance("Latin-ASCII").transliterate(letter))
    composed = (unicodedata.normalize("NFC", each) for each in near)
    return next((it for it in composed if _RESERVED.isdisjoint(it) and all(map(has, it))), None)


_NAMES = "English", "Spanish", "Portuguese", "Japanese", "German", "Korean", "Russian"
_QUIRKS = {
    "en": "the first word of a new line is not measured",
    "ja": "text is smaller and slower; typing a name starts in kana",
    "de": "the quest board is wider; medals' icons have an A for the M",
    "ko": "typing a name starts in Hangul",
    "ru": "the currency has three forms, chosen as in Russian (MenuText 277, 278 and 275); "
    "small print is narrower; typing a name starts in Cyrillic",
}


def _changes(old: str, new: str) -> str:
    def wrapping(slot: str) -> str:
        return "never wrap" if slot == "ja" else f"wrap at {wrap_limit(slot)}"

    changes = [f"lines {wrapping(new)} (here they {wrapping(old)})"]
    changes *= wrapping(new) != wrapping(old)
    changes += ["the first word of a new line is measured"] * (old == "en" and new != "ja")
    changes += ["the currency has two forms"] * (old == "ru")
    changes += [_QUIRKS[new]] if new in _QUIRKS else []
    name = _NAMES[slot_number(new)]
    own = f"players choose {name}, and see that slot's pictures with text and untranslated files"
    return "; ".join([*changes, own])


def slot_advice(
    texts: Iterable[tuple[str, str]], used: Font, own: str, imported: Mapping[str, tuple[str, int]]
) -> str:
    """Name the slots whose font has most letters of some translations, each given with its source.

    What comes from the source and is missing there too does not count.
    """
    found = {it for text, source in texts for it in set(text) if it not in source or used.has(it)}
    letters, fonts = sorted(filterfalse(str.isspace, found)), {}
    for slot in dict.fromkeys((*GAME_LANGUAGES, own)):
        with suppress(FileError):  # That is a fault only for those who use the slot.
            if not (isinstance(font := game_font(slot, imported), WidthTable) and font.wide):
                fonts[slot] = font
    lacks = {slot: list(filterfalse(font.has, letters)) for slot, font in fonts.items()}
    fewest = min(map(len, lacks.values()), default=0)
    here = len(lacks.pop(own, letters))
    best = [slot for slot in lacks if len(lacks[slot]) == fewest and (fewest < here or not here)]
    said = ["No slot's font is known to have all of the translation's letters."]
    said *= bool(fewest or not best)
    for slot in best:
        but = f" but {first_few(lacks[slot], 20)}" * bool(fewest)
        doubt = f", judging by the public {fonts[slot].name} and not the game's own copy"
        said.append(
            f"The font of Dialogues{slot_number(slot)} has all of the translation's letters{but}"
            f"{doubt * (fonts[slot] is game_font(slot, {}))}. There, {_changes(own, slot)}."
        )
    if unknown := [f"Dialogues{at}" for at, it in enumerate(GAME_LANGUAGES) if it not in fonts]:
        said.append(f"The letters of {' and '.join(unknown)} are not known without their fonts.")
    return " ".join(said)
