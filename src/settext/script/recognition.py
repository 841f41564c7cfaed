"""Tells scripts from the other files that lie among them, by name and by content."""

import os
import re
from collections.abc import Container
from enum import StrEnum
from pathlib import Path

from settext.bugfables.tables import game_files

LINE_FILE_ENDINGS = ("", ".txt", ".bytes")
SOUND_ENDINGS = (".wav", ".ogg", ".mp3", ".opus", ".flac")
MEDIA_ENDINGS = (".png", ".jpg", ".jpeg", ".gif", ".bmp", ".webp", *SOUND_ENDINGS)

_PROJECT_TEXT = re.compile(
    r"(read.?me|licen[cs]e|copying|changelog|requirements)([-_. ].*)?"
    r"|(authors|cmakelists|codeowners|contributing|contributors|copyright|unlicense)(\.txt)?"
    r"|changes|install|news|notice|todo|version|configure|gradlew"
    r"|(brew|container|docker|gem|gnumake|jenkins|just|make|pip|proc|rake|vagrant)file"
)
_PROJECT_TOML = re.compile(
    r"(book|bunfig|cargo|clippy|config|deny|fly|hatch|hugo|mise|netlify|pdm|pixi|poetry|pylock"
    r"|pyproject|ruff|rust-toolchain|rustfmt|settext|stylua|taplo|theme|tox|uv|wrangler)\.toml"
)

# What file managers call a copy, in the game's languages and a few more.
_COPY = "(?:copy|copia|cópia|copie|kopie|kopia|копия|コピー|복사본|副本)"
_BACKUP = re.compile(
    rf".*~|~.*|#.*#|.* [-—] {_COPY}( ?\(?\d+\)?)?|.*\(.*\b{_COPY}\b.*\)"
    r"|.*\.(bak\d*|backup\d*|old|orig|sync-conflict-.*)"
)
_BACKUP_FOLDER = re.compile(r"old|orig|(bak|backups?)[-_. \d]*")
# These could be part of an honest name, so they count only where the original is known.
_VERSION_MARK = re.compile(
    rf"(.+?)(?:[-_. の]+\(?(?:{_COPY}|bak|backups?|old|orig|original|prev|\d{{4}}-?\d\d-?\d\d)"
    r"[-_. \d]*\)?| ?\(\d+\))|copy of (.+)",
    re.IGNORECASE,
)

_COMMAND = re.compile(r"(?<!`)\|(\w+)(?:,[^|\n]*)?\|")
_MARKDOWN_TABLE = re.compile(r"^(?=[^\n]*\|)(?=[^\n]*--)[-|: \t]+\r?$", re.MULTILINE)
_SHELL = re.compile(r"\||&&|\$[({]")


class Reason(StrEnum):
    """Why a file or folder was passed over."""

    BACKUP = "backup"
    OTHER_KIND = "other-kind"
    NO_COMMANDS = "no-commands"
    OUTLYING_FOLDER = "outlying-folder"


def has_script_name(path: Path) -> bool:
    """Say whether a file could be a script: the right ending, and not a README or the like."""
    name, ending = path.name.lower(), path.suffix.lower()
    if ending == ".toml":
        return not _PROJECT_TOML.fullmatch(name)
    return ending in LINE_FILE_ENDINGS and not _PROJECT_TEXT.fullmatch(name)


def is_backup(path: Path) -> bool:
    """Say whether a file or folder is named as editors, file managers and people name copies."""
    if _BACKUP.fullmatch(path.name.lower()) or _BACKUP.fullmatch(path.stem.lower()):
        return True
    if _BACKUP_FOLDER.fullmatch(path.name.lower()):
        return True
    if not (marked := _VERSION_MARK.fullmatch(path.stem)):
        return False
    original = marked[1] or marked[2]
    beside = path.parent / (original + path.suffix)
    return original.lower() in game_files() or os.path.exists(beside)


def holds_commands(text: str, commands: Container[str]) -> bool:
    """Say whether at least half of a text's bars belong to these commands."""
    known = sum(found[1].lower() in commands for found in _COMMAND.finditer(text))
    # Under `fit`, a pair that is left over is a literal bar.
    others = _COMMAND.sub(lambda found: "" if found[1].lower() in commands else "| |", text)
    return known > 0 and 2 * known >= others.replace("||", "").count("|")


def is_other_text(path: Path, text: str, commands: Container[str]) -> bool:
    """Say whether what is named like a line file is a program or a document instead."""
    if path.suffix.lower() == ".toml":
        return False
    if text.startswith("#!") or _MARKDOWN_TABLE.search(text):
        return True
    return not path.suffix and bool(_SHELL.search(text)) and not holds_commands(text, commands)
