"""Languages: how their tags are spelt, whether a tag names one, and their plural forms by CLDR."""

import re
from collections.abc import Mapping
from functools import lru_cache
from typing import Any, TypeVar

GAME_LANGUAGES = ("en", "es", "pt", "ja", "de", "ko", "ru")
"""These may also be given by number, which is their position here."""
UNDETERMINED = "und"
UNSPACED = r"\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3041-\u30fa\u30fc-\u9fff"
"""The letters of the scripts that have no spaces between words, for a pattern's brackets."""
UNSPACED_SIGN = (
    rf"(?![\u3131-\u318e])[{UNSPACED}\u3000-\u30ff\uf900-\ufaff\ufe30-\ufe6f\uff00-\uffef"
    r"\U00020000-\U0003ffff]"
)
"""One of those or of their punctuation, but no Korean jamo. A break beside it is no space."""

_T = TypeVar("_T")
_TAG = re.compile("[a-z]{2,3}(-[a-z0-9]{1,8}){0,4}")
_SCRIPTS = {"latin": "latn", "cyrillic": "cyrl", "devanagari": "deva"}
_PRIVATE_USE = re.compile("q[a-t][a-z](-[a-z0-9]{1,8}){0,4}|x(-[a-z0-9]{1,8}){1,4}")


def standard_tag(language: str) -> str:
    """Spell a tag or a locale's name as BCP 47 does: `sr_RS.UTF-8@latin` gives `sr-Latn-RS`."""
    name, _, modifier = language.strip().lower().partition("@")
    first, *rest = re.split("[-_]", re.sub(r"\.(utf|iso)[-\d]+$", "", name))
    if script := _SCRIPTS.get(modifier):
        rest.insert(0, script)
    elif modifier not in ("", "euro"):
        rest.append(modifier)
    cased = (it.upper() if len(it) == 2 else it.title() if len(it) == 4 else it for it in rest)
    return "-".join([first, *cased])


@lru_cache(maxsize=64)
def language_tag(language: str | int) -> str:
    """Return one spelling for a language: `3`, `"3"` and `"JA-jp"` all give `"ja"`.

    Languages that the game lacks keep their region, which can matter to fonts (`zh-tw`).
    """
    tag = standard_tag(str(language)).lower()
    for number, known in enumerate(GAME_LANGUAGES):
        if tag == str(number) or tag.partition("-")[0] == known:
            return known
    return tag


def goes_with(one: str, other: str) -> bool:
    """Whether one tag only adds to the other, as `pt-BR` does to `pt`, and keeps its script."""
    tags = (language_tag(it) if it.isdigit() else standard_tag(it) for it in (one, other))
    wide, narrow = sorted(tags, key=len)
    if not narrow.startswith(f"{wide}-"):
        return wide == narrow
    import icu

    return len({icu.Locale(it).addLikelySubtags().getScript() for it in (wide, narrow)}) == 1


def for_language(by_tag: Mapping[str, _T], language: str) -> _T | None:
    """Return what is given for a language, or else for a wider one: `zh` serves `zh-tw`."""
    tag = language.lower()
    while tag and tag not in by_tag:
        tag = tag.rpartition("-")[0]
    return by_tag.get(tag)


@lru_cache(maxsize=64)
def language_fault(tag: str) -> str | None:
    """Say what to write instead, if a tag is of no language."""
    if tag in GAME_LANGUAGES or _PRIVATE_USE.fullmatch(tag):
        return None
    if tag.isdigit():
        return (
            f"the game numbers its languages 0 to 6 ({' '.join(GAME_LANGUAGES)}), not {tag}; "
            "give a tag such as pl, and a further DialoguesN as the slot"
        )
    import icu

    code = tag.partition("-")[0]
    if _TAG.fullmatch(tag) and icu.Locale(code).getDisplayLanguage(icu.Locale("en")) != code:
        return None
    advice = f"did you mean {meant}?" if (meant := _meant_by(tag)) else "qaa is for an invented one"
    return f"language must be a tag such as en or zh-TW, not {tag[:40]!r}; {advice}"


def has_form_of_tag(tag: str) -> bool:
    """Whether a word can name a language, which a game's maker may have invented."""
    return tag.isascii() and tag.replace("-", "").isalnum() and len(tag) < 36


def _meant_by(word: str) -> str | None:
    """Return the tag for a language's name, in English or in itself, or for a country's code."""
    import icu

    for locale in map(icu.Locale, icu.Locale.getISOLanguages()):
        if word in (locale.getDisplayLanguage(each).lower() for each in (icu.Locale("en"), locale)):
            return str(locale.getLanguage())
    if word.upper() in icu.Locale.getISOCountries():
        return str(icu.Locale(f"und_{word}").addLikelySubtags().getLanguage())
    return None


CLDR_ORDER = ("zero", "one", "two", "few", "many", "other")
_SINGULAR_AND_PLURAL = ("one", "other")
_MILLION = 1_000_000


@lru_cache(maxsize=32)
def _plural_rules(language: str) -> tuple[Any, tuple[str, ...]]:
    import icu

    rules = icu.PluralRules.forLocale(icu.Locale(language))
    categories = {"one", *rules.getKeywords()}
    return rules, tuple(each for each in CLDR_ORDER if each in categories)


def plural_category(number: int, language: str) -> str:
    """Return CLDR's category. In any language, 1 may have a form of its own."""
    if number == 1:
        return "one"
    if number < 0 and _plural_rules(language)[1] == _SINGULAR_AND_PLURAL:
        return "other"  # As in "-1 coins".
    return cldr_category(number, language)


def cldr_category(number: float, language: str, *, is_ordinal: bool = False) -> str:
    size = abs(number)
    # ICU would round a long number, and no rule looks past the last six digits.
    if size == int(size):
        size = min(int(size), _MILLION + int(size) % _MILLION)
    if not is_ordinal:
        return str(_plural_rules(language)[0].select(size))
    import icu

    return str(_ordinal_format(language).format([icu.Formattable(float(size))]))


@lru_cache(maxsize=32)
def _ordinal_format(language: str) -> Any:
    """PyICU offers the rules for ordinals only through a message."""
    import icu

    forms = " ".join(f"{each}{{{each}}}" for each in CLDR_ORDER)
    return icu.MessageFormat(f"{{0,selectordinal,{forms}}}", icu.Locale(language))


def plural_index(number: int, language: str, forms: int) -> int:
    """Return which of so many forms to take. Two are singular and plural, in any language."""
    categories = _SINGULAR_AND_PLURAL if forms == 2 else _plural_rules(language)[1]
    category = plural_category(number, language)
    return min(categories.index(category), forms - 1) if category in categories else forms - 1
