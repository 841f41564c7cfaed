"""Reads dialogue and fonts out of Unity's files, and lays them out as a data folder."""

import re
from collections.abc import Iterator
from pathlib import Path, PurePosixPath
from typing import Any, NamedTuple

from settext.markup.errors import FileError
from settext.markup.source import Place
from settext.script.settings import FILE_NAME, VERSION

_DIALOGUE_PATH = re.compile(r"(?:^|/)dialogues?(\d{1,3})/(maps/)?[^/]+$", re.IGNORECASE)
_GAME_FILES = ("data.unity3d", "globalgamemanagers", "resources.assets", "sharedassets0.assets")
_FONT_LANGUAGES = {"bubblegum": "default", "uzura": "ja", "onemobile": "ko", "balsamiq": "ru"}
_WINDOWS_DEVICES = re.compile(r"con|prn|aux|nul|com\d|lpt\d", re.IGNORECASE)


class _Font(NamedTuple):
    name: str
    data: bytes
    size: int


def unpacked_files(source: Path) -> dict[PurePosixPath, bytes]:
    """Return what to write for a bundle or an installed game, by relative path."""
    if not source.exists():
        raise FileError("there is no such file or folder", Place(str(source)))
    try:
        texts, fonts = _read(source)
    except FileError:
        raise
    except Exception as error:  # UnityPy has no error class of its own.
        raise FileError(f"cannot read it as Unity data ({error})", Place(str(source))) from None
    if not texts and not fonts:
        cause = (
            "no dialogue is in it; name a Unity bundle with Dialogues folders, or the game's folder"
        )
        raise FileError(cause, Place(str(source)))
    files = dict(texts)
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


def _read(source: Path) -> tuple[dict[PurePosixPath, bytes], list[_Font]]:
    import UnityPy

    paths = [source] if source.is_file() else _game_files(source)
    environment = UnityPy.load(*map(str, paths))
    texts: dict[PurePosixPath, bytes] = {}
    fonts = []
    for item in environment.objects:
        if item.type.name == "Font":
            font = item.parse_as_object()
            if font.m_FontData and font.m_FontSize >= 1:
                fonts.append(_Font(font.m_Name, bytes(font.m_FontData), round(font.m_FontSize)))
        elif item.type.name in ("AssetBundle", "ResourceManager"):
            for path, data in _dialogue_files(item.parse_as_object()):
                if texts.setdefault(path, data) != data:
                    raise FileError(f"it holds two different files for {path}", Place(str(source)))
    return texts, fonts


def _game_files(folder: Path) -> list[Path]:
    found = [path for path in sorted(folder.rglob("*")) if path.name.lower() in _GAME_FILES]
    if not found:
        cause = "this is not the game's folder: it has no data.unity3d or resources.assets"
        raise FileError(cause, Place(str(folder)))
    return [path for path in found if path.parent == found[0].parent]


def _dialogue_files(index: Any) -> Iterator[tuple[PurePosixPath, bytes]]:
    """Yield the text assets that a bundle's or a game's index of paths files under a language."""
    for path, entry in index.m_Container:
        if match := _DIALOGUE_PATH.search(path):
            item = getattr(entry, "asset", entry).deref()
            if item.type.name == "TextAsset":
                asset = item.parse_as_object()
                folder = PurePosixPath(f"Dialogues{int(match[1])}", "Maps" if match[2] else "")
                data = asset.m_Script.encode("utf-8", "surrogateescape")
                yield folder / f"{_file_name(asset.m_Name)}.txt", data


def _file_name(name: str) -> str:
    """Return a name that stays in its folder, on any system."""
    plain = re.sub(r"[^\w -]", "_", name)[:100].strip() or "_"
    return f"_{plain}" if _WINDOWS_DEVICES.fullmatch(plain) else plain
