"""Which form of a word a number takes, by the rules of Unicode's CLDR."""

from functools import lru_cache
from typing import Any

_CLDR_ORDER = ("zero", "one", "two", "few", "many", "other")
_SINGULAR_AND_PLURAL = ("one", "other")
_MILLION = 1_000_000


@lru_cache(maxsize=32)
def _rules(language: str) -> tuple[Any, tuple[str, ...]]:
    import icu

    rules = icu.PluralRules.forLocale(icu.Locale(language))
    categories = {"one", *rules.getKeywords()}
    return rules, tuple(each for each in _CLDR_ORDER if each in categories)


def plural_category(number: int, language: str) -> str:
    """Return CLDR's category. In any language, 1 may have a form of its own."""
    rules, categories = _rules(language)
    if number == 1:
        return "one"
    if number < 0 and categories == _SINGULAR_AND_PLURAL:
        return "other"  # As in "-1 coins".
    # ICU would round a long number, and no rule looks past the last six digits.
    size = abs(number)
    return str(rules.select(min(size, _MILLION + size % _MILLION)))


def plural_index(number: int, language: str, forms: int) -> int:
    """Return which of so many forms to take. Two are singular and plural, in any language."""
    categories = _SINGULAR_AND_PLURAL if forms == 2 else _rules(language)[1]
    category = plural_category(number, language)
    return min(categories.index(category), forms - 1) if category in categories else forms - 1
