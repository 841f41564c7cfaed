"""Language tags, and the numbers by which the game knows seven of them."""

from functools import lru_cache

GAME_LANGUAGES = ("en", "es", "pt", "ja", "de", "ko", "ru")


@lru_cache(maxsize=64)
def language_tag(language: str | int) -> str:
    """Return one spelling for a language: `3`, `"3"` and `"JA-jp"` all give `"ja"`.

    Languages that the game lacks keep their region, which can matter to fonts (`zh-tw`).
    """
    tag = str(language).strip().lower().replace("_", "-")
    for number, known in enumerate(GAME_LANGUAGES):
        if tag == str(number) or tag.partition("-")[0] == known:
            return known
    return tag
