"""Reads dialogue and fonts out of Unity's files, and lays them out as a data folder."""

import re
import zipfile
from collections.abc import Iterator
from pathlib import Path, PurePosixPath
from typing import Any, NamedTuple

from settext.bugfables.folders import folders_within
from settext.bugfables.tables import game_files
from settext.core.errors import FileError
from settext.core.files import file_errors
from settext.core.source import Place
from settext.markup.commands import COMMANDS
from settext.script.recognition import LINE_FILE_ENDINGS, holds_commands, is_backup
from settext.script.settings import FILE_NAME, VERSION

_LANGUAGE_FOLDER = re.compile(r"dialogues?(\d{1,3})")
_GAME_FILES = ("data.unity3d", "globalgamemanagers", "resources.assets", "sharedassets0.assets")
_FONT_LANGUAGES = {"bubblegum": "default", "uzura": "ja", "onemobile": "ko", "balsamiq": "ru"}
_NO_NEED = "Loose text files need no import: the other commands read them as they are"
_WINDOWS_DEVICES = re.compile(r"con|prn|aux|nul|com\d|lpt\d", re.IGNORECASE)


class _Font(NamedTuple):
    name: str
    data: bytes
    size: int


class _Text(NamedTuple):
    origin: PurePosixPath
    """Its path in Unity's index."""
    language: int | None
    """None where no language folder is in that path."""
    name: str | None
    """Its path in a language folder, without an ending. None if it is no dialogue."""
    data: bytes = b""


class Unpacked(NamedTuple):
    files: dict[PurePosixPath, bytes]
    """What to write, by relative path."""
    assumed: int
    """How many texts did not say their language."""
    passed_over: list[str]


def unpack(source: Path, language: int) -> Unpacked:
    """Read a bundle or an installed game. `language` is for texts in no language folder."""
    with file_errors(source):
        source.stat()
    try:
        found, fonts = _read(source)
    except FileError:
        raise
    except Exception as error:  # UnityPy has no error class of its own.
        raise FileError(f"cannot read it as Unity data ({error})", Place(str(source))) from None
    texts = [text for text in found if text.name]
    if not texts and not fonts:
        cause = "none of the game's maps or tables is in it; name a bundle or the game's folder"
        if zipfile.is_zipfile(source):
            cause = f"no Unity bundle in this zip has the game's text; unzip it. {_NO_NEED}"
        raise FileError(cause, Place(str(source)))
    files = _laid_out(texts, language, source) | _font_files(fonts)
    assumed = sum(text.language is None for text in texts)
    return Unpacked(files, assumed, [str(text.origin) for text in found if not text.name])


def _laid_out(texts: list[_Text], language: int, source: Path) -> dict[PurePosixPath, bytes]:
    """Return one data folder or, where a mod has several versions of a file, one for each."""
    for keeps_folders in (False, True):
        files: dict[str, tuple[PurePosixPath, bytes]] = {}
        for text in texts:
            number = language if text.language is None else text.language
            home = _home(text.origin) if keeps_folders and text.language is None else []
            path = PurePosixPath(*home, f"Dialogues{number}", f"{text.name}.txt")
            if files.setdefault(str(path).lower(), (path, text.data))[1] != text.data:
                break
        else:
            return dict(files.values())
    raise FileError(f"it holds two different files for {path}", Place(str(source)))


def _home(origin: PurePosixPath) -> list[str]:
    return [_file_name(name) for name in origin.parent.parts if name not in ("assets", "maps")]


def _font_files(fonts: list[_Font]) -> dict[PurePosixPath, bytes]:
    files = {}
    settings, sizes = {}, ""
    for font in fonts:
        ending = "otf" if font.data.startswith(b"OTTO") else "ttf"
        path = PurePosixPath("Fonts", f"{_file_name(font.name)}.{ending}")
        files[path] = font.data
        squeezed = re.sub("[^a-z]", "", font.name.lower())
        for language in (each for word, each in _FONT_LANGUAGES.items() if word in squeezed):
            settings[language] = f'{language} = {{ file = "{path}", size = {font.size} }}\n'
        sizes += f"# {path} has font size {font.size}.\n"
    if fonts:
        text = f"version = {VERSION}\n\n{sizes}[game_fonts]\n{''.join(settings.values())}"
        files[PurePosixPath(FILE_NAME)] = text.encode()
    return files


def _read(source: Path) -> tuple[list[_Text], list[_Font]]:
    import UnityPy

    paths = [source] if source.is_file() else _game_files(source)
    environment = UnityPy.load(*map(str, paths))
    texts: list[_Text] = []
    fonts = []
    for item in environment.objects:
        if item.type.name == "Font":
            font = item.parse_as_object()
            if font.m_FontData and font.m_FontSize >= 1:
                fonts.append(_Font(font.m_Name, bytes(font.m_FontData), round(font.m_FontSize)))
        elif item.type.name in ("AssetBundle", "ResourceManager"):
            texts += _texts(item.parse_as_object())
    return texts, fonts


def _game_files(folder: Path) -> list[Path]:
    found = [path for path in sorted(folder.rglob("*")) if path.name.lower() in _GAME_FILES]
    if not found:
        cause = "this is not the game's folder: it has no data.unity3d or resources.assets"
        if folders_within(folder) or any(folder.glob("*.txt")):
            cause += f". {_NO_NEED}"
        raise FileError(cause, Place(str(folder)))
    return [path for path in found if path.parent == found[0].parent]


def _texts(index: Any) -> Iterator[_Text]:
    """Yield the text assets in a bundle's or a game's index of paths."""
    for path, entry in index.m_Container:
        origin = PurePosixPath(path.lower().replace("\\", "/"))
        folders = filter(None, map(_LANGUAGE_FOLDER.fullmatch, reversed(origin.parent.parts)))
        language = next((int(match[1]) for match in folders), None)
        is_in_maps = "maps" in origin.parent.parts
        if language is None and not is_in_maps and origin.stem not in game_files():
            if origin.suffix in filter(None, LINE_FILE_ENDINGS):
                yield _Text(origin, None, None)
            continue
        try:
            item = getattr(entry, "asset", entry).deref()
        except FileNotFoundError:
            if language is not None:
                raise
            continue  # A map's scenery, in one of the game's files that we do not open.
        if item.type.name == "TextAsset":
            asset = item.parse_as_object()
            name = _file_name(asset.m_Name)
            known = game_files().get(name.lower())
            if is_in_maps and not (known and known.startswith("Maps/")):
                is_map = language is not None or (
                    holds_commands(asset.m_Script, COMMANDS) and not is_backup(Path(name))
                )
                known = f"Maps/{name}" if is_map else None
            elif language is not None:
                known = known or name
            yield _Text(origin, language, known, asset.m_Script.encode("utf-8", "surrogateescape"))


def _file_name(name: str) -> str:
    """Return a name that stays in its folder, on any system."""
    plain = re.sub(r"[^\w -]", "_", name)[:100].strip() or "_"
    return f"_{plain}" if _WINDOWS_DEVICES.fullmatch(plain) else plain
