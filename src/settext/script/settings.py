"""`settext.toml`, found beside the scripts or above them: a project's options, and its cast."""

import os
import posixpath
from collections.abc import Mapping
from fnmatch import fnmatchcase
from functools import lru_cache
from pathlib import Path
from types import MappingProxyType
from typing import Any, NamedTuple

from settext.core.errors import FileError
from settext.core.files import note_read, read_text, real_path, until_changed
from settext.core.languages import for_language, language_tag
from settext.core.source import Key, Place
from settext.script.clips import PATTERN, is_pattern
from settext.script.toml import parse_toml, toml_places

FILE_NAME = "settext.toml"
VERSION = 1


class _Kind(NamedTuple):
    """What a key takes, and how a message says so."""

    types: tuple[type, ...]
    wanted: str
    item: type | None = None
    """What a list or a table holds."""

    def takes(self, value: Any) -> bool:
        items = value.values() if isinstance(value, dict) else value
        if type(value) not in self.types:
            return False
        return not self.item or all(type(each) is self.item for each in items)


_NUMBER = _Kind((int, float), "a number")
_WHOLE = _Kind((int,), "a whole number")
_TEXT = _Kind((str,), "a string")
_SWITCH = _Kind((bool,), "true or false")
_TABLE = _Kind((dict,), "a table")
_KEYS = {
    "version": _WHOLE,
    "encoding": _TEXT,
    "scripts": _Kind((list,), "a list of paths", str),
    "base": _TEXT,
    "theme": _TEXT,
    "voice": _TEXT,
    "check": _TABLE,
    "game_fonts": _TABLE,
    "speakers": _TABLE,
    "terms": _TABLE,
    "rules": _TEXT,
    "language": _Kind((str, int), "a language tag or number"),
    "slot": _Kind((str, int), "the N of a DialoguesN"),
    "width": _NUMBER,
    "box_width": _NUMBER,
    "height": _WHOLE,
    "breaking": _TEXT,
    "hyphenate": _SWITCH,
    "font": _Kind((str, list), "a path or a list of paths", str),
    "font_size": _WHOLE,
    "nearest_letters": _SWITCH,
    "english_break_fix": _SWITCH,
    "paused": _SWITCH,
    "shop": _SWITCH,
    "battle": _SWITCH,
    "screen": _TEXT,
    "key_labels": _Kind((list,), "a list of strings", str),
    "commands": _TABLE,
}
_CHECK_KEYS = {
    "select": _Kind((list,), "a list of codes", str),
    "ignore": _Kind((list,), "a list of codes", str),
    "worst_number": _WHOLE,
    "worst_string": _TEXT,
    "vars": _Kind((dict,), "a table of whole numbers", int),
    "strings": _Kind((dict,), "a table of strings", str),
    "host_sets": _Kind((list,), 'a list such as ["flag.met_mira", "var.gold"]', str),
    "entry_nodes": _Kind((list,), 'a list of titles such as ["Start", "Villager_*"]', str),
}


class Speaker(NamedTuple):
    """What translators are told of someone. Play never shows it."""

    name: str = ""
    notes: str = ""

    def __str__(self) -> str:
        return f"{self.name} ({self.notes})" if self.notes else self.name


class Settings(NamedTuple):
    path: str | None = None
    options: Mapping[str, Any] = MappingProxyType({})
    """Defaults for the keywords of `Dialogue`."""
    encoding: str | None = None
    check: Mapping[str, Any] = MappingProxyType({})
    game_fonts: Mapping[str, tuple[str, int]] = MappingProxyType({})
    """By language, or `default`: a font file of the game and its font size."""
    places: Mapping[str, tuple[int, int]] = MappingProxyType({})
    scripts: tuple[str, ...] = ()
    """Files, folders and wildcards, in lower case and relative to the settings."""
    theme: str | None = None
    """The path of a theme file."""
    base: Path | None = None
    """The game folder that has the files which a mod leaves out."""
    voice: str | None = None
    """The pattern of the voice clips' paths."""
    speakers: Mapping[str, Speaker] = MappingProxyType({})
    """By a name, `mill #3` for an entity, or `mill:3` for whoever starts a line; in lower case."""
    terms: Mapping[str, Any] = MappingProxyType({})
    """For each of the project's own, its translations by language, or False if it is no term."""
    nearest_letters: bool | None = None
    """Whether a build replaces the letters that the font lacks."""

    def patterns_for(self, file: Path) -> list[str]:
        """Return the entries of `scripts` that a file falls under."""
        if not self.scripts or not self.path:
            return []
        relative = (real_path(file.parent) / file.name).relative_to(Path(self.path).parent)
        names = [each.as_posix().lower() for each in (relative, *relative.parents)]
        return [
            pattern
            for pattern in self.scripts
            if any(fnmatchcase(name, pattern.replace("[", "[[]")) for name in names)
        ]

    def is_in_base(self, path: str | Path) -> bool:
        return self.base is not None and real_path(path).is_relative_to(real_path(self.base))

    def is_set_by_host(self, name: str) -> bool:
        """Say whether `host_sets` lists something such as `color.gold`, perhaps by a pattern."""
        return any(fnmatchcase(name, each) for each in self.check.get("host_sets", ()))

    def is_entry_node(self, title: Key) -> bool:
        """Say whether `entry_nodes` lists a title or an id, perhaps by a pattern."""
        return any(fnmatchcase(str(title), each) for each in self.check.get("entry_nodes", ()))

    def place(self, key: str) -> Place:
        """Return where a dotted key's value stands, for a message about it."""
        return Place(self.path or FILE_NAME, *self.places.get(key, (None, None)))


def find_settings(start: Path, base: str | os.PathLike[str] | None = None) -> Settings:
    """Return the nearest settings at or above a folder; empty ones if there are none.

    `base` replaces theirs. The fonts that were imported with a base serve the mod too.
    """
    settings = _nearest(start)
    if not (folder := Path(base) if base else settings.base):
        return settings
    note_read(folder)
    if not os.path.isdir(folder):
        place = None if base else settings.place("base")
        raise FileError(f"the base must be a folder of the game, and {folder} is no folder", place)
    fonts = {**_nearest(folder).game_fonts, **settings.game_fonts}
    return settings._replace(base=folder, game_fonts=fonts)


def _nearest(start: Path) -> Settings:
    folder, inner = str(real_path(start)), None
    while folder != inner:
        note_read(file := os.path.join(folder, FILE_NAME))
        if os.path.lexists(file):
            return read_settings(Path(file))
        folder, inner = os.path.dirname(folder), folder
    return Settings()


@until_changed
def read_settings(path: Path) -> Settings:
    text = read_text(path)
    options = parse_toml(text, str(path))
    found = Settings(str(path), places=toml_places(text))
    version = options.get("version", VERSION)
    if isinstance(version, int) and version > VERSION:
        cause = f"version {version} is newer than this settext reads ({VERSION}); upgrade settext"
        raise FileError(cause, found.place("version"))
    for key, value in options.items():
        if fault := _fault(key, value):
            raise FileError(fault, found.place(key))

    def beside(name: str) -> Path:
        return path.parent / name.replace("\\", "/")

    options.pop("version", None)
    if (font := options.get("font")) and font != "cells":
        paths = [font] if isinstance(font, str) else font
        options["font"] = [str(beside(each)) for each in paths]
    fonts = {
        language: (str(beside(font["file"])), font["size"])
        for language, font in options.pop("game_fonts", {}).items()
    }
    scripts = tuple(
        posixpath.normpath(each.lower().replace("\\", "/").replace("**/", "*"))
        for each in options.pop("scripts", ())
    )
    theme, base = options.pop("theme", None), options.pop("base", None)
    voice = options.pop("voice", "").replace("\\", "/")
    folder = str(path.parent).replace("{", "{{").replace("}", "}}")
    speakers = {
        key.lower(): Speaker(**each) if isinstance(each, dict) else Speaker(each)
        for key, each in options.pop("speakers", {}).items()
    }
    return found._replace(
        speakers=speakers,
        voice=os.path.join(folder, voice) if voice else None,
        options=options,
        encoding=options.pop("encoding", None),
        nearest_letters=options.pop("nearest_letters", None),
        check=options.pop("check", {}),
        terms=options.pop("terms", {}),
        game_fonts=fonts,
        scripts=scripts,
        theme=theme and str(beside(theme)),
        base=beside(base) if base else None,
    )


def _fault(key: str, value: Any) -> str | None:
    if key not in _KEYS:
        return f"'{key}' is not a setting; the settings are {', '.join(_KEYS)}"
    if not _KEYS[key].takes(value) or (value == [] and key != "scripts"):
        return f"{key} must be {_KEYS[key].wanted}"
    if key == "voice" and not is_pattern(value):
        return f"voice must be {PATTERN}"
    if key == "commands" and not all(map(_is_text, value.values())):
        return 'each command must be given its parameters, as in stopsound = "name:text"'
    if key == "speakers" and not all(map(_is_speaker, value.values())):
        return 'each speaker must be written as "Mill #3" = { name = "Mira", notes = "female" }'
    if key == "game_fonts" and not all(map(_is_font, value.values())):
        return 'each game font must be written as ja = { file = "Fonts/a.ttf", size = 100 }'
    if key == "terms" and (bad := [term for term, it in value.items() if not _is_term(it)]):
        return f"""the term '{bad[0]}' must be false, {{}} or such as {{ de = ["Amt", "Büro"] }}"""
    return None


def check_table(settings: Settings) -> Mapping[str, Any]:
    """Return the `[check]` table. Its faults are raised only here, since they stop no game."""
    for key, value in settings.check.items():
        place = settings.place(f"check.{key}")
        if key not in _CHECK_KEYS:
            raise FileError(
                f"'{key}' is not in [check], which takes {', '.join(_CHECK_KEYS)}", place
            )
        if not _CHECK_KEYS[key].takes(value):
            raise FileError(f"{key} must be {_CHECK_KEYS[key].wanted}", place)
    return settings.check


def _is_term(value: object) -> bool:
    return value is False or (isinstance(value, dict) and all(map(_is_text, value.values())))


def _is_speaker(value: object) -> bool:
    given = value if isinstance(value, dict) else {"name": value}
    return all(
        k in Speaker._fields and type(it) is str and "\0" not in it for k, it in given.items()
    )


def _is_font(value: object) -> bool:
    if not isinstance(value, dict) or type(value.get("size")) is not int:
        return False
    return isinstance(value.get("file"), str) and 0 < value["size"] < 10_000


def _is_text(value: object) -> bool:
    parts = value if isinstance(value, list) and value else [value]
    return all(isinstance(part, str) for part in parts)


class Cast(NamedTuple):
    """The characters of the theme that the settings name, by key. Reading it opens no picture."""

    names: dict[str, str]
    """What the theme calls them in the source's language."""
    expressions: dict[str, list[str]]
    """Of those who have portraits."""


def theme_keys(settings: Settings, table: str) -> list[str]:
    """Return the names in a table of the theme, such as `icons`."""
    path = settings.theme
    return list(_table(_parsed_theme(read_text(path), path), table)) if path else []


_parsed_theme = lru_cache(maxsize=4)(parse_toml)


def cast_of(settings: Settings) -> Cast:
    if not settings.theme:
        return Cast({}, {})
    language = language_tag(settings.options.get("language", "en"))
    return _read_cast(read_text(settings.theme), settings.theme, language)


@lru_cache(maxsize=4)
def _read_cast(text: str, path: str, language: str) -> Cast:
    """What has the wrong shape is left out. Loading the theme to draw with it says why."""
    theme = _parsed_theme(text, path)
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
