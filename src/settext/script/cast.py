"""The characters of a project's theme, as far as the tools need them. It opens no picture."""

from functools import lru_cache
from typing import Any, NamedTuple

from settext.core.files import read_text
from settext.core.languages import for_language, language_tag
from settext.script.formats import parse_toml
from settext.script.settings import Settings


class Cast(NamedTuple):
    """Both go by the speaker's key, as it is spelt."""

    names: dict[str, str]
    """What the theme calls them in the source's language."""
    expressions: dict[str, list[str]]
    """Of those who have portraits."""


def cast_of(settings: Settings) -> Cast:
    if not settings.theme:
        return Cast({}, {})
    language = language_tag(settings.options.get("language", "en"))
    return _read(read_text(settings.theme), settings.theme, language)


@lru_cache(maxsize=4)
def _read(text: str, path: str, language: str) -> Cast:
    """What has the wrong shape is left out. Loading the theme to draw with it says why."""
    theme = parse_toml(text, path)
    names = {key: str(name) for key, name in _table(theme, "names").items()}
    characters, expressions = _table(theme, "characters"), {}
    for key in characters:
        character = _table(characters, key)
        by_tag = {language_tag(tag): name for tag, name in _table(character, "name").items()}
        if isinstance(name := for_language(by_tag, language) or character.get("name"), str):
            names[key] = name
        if portraits := _table(character, "portraits"):
            expressions[key] = list(portraits)
    return Cast(names, expressions)


def _table(data: dict[str, Any], key: str) -> dict[str, Any]:
    return found if isinstance(found := data.get(key), dict) else {}
