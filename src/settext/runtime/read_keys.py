"""What a passage is remembered by, so that text which the player has read can be skipped.

A key names one box of one line of the source, so languages and inserted values share it. It is
the box's id, unless that could stand for other text too:

    Mill:3#2        the plain case
    Mill:3#2<1      play left the box, with words unsaid, at the line's first command that can jump
    town/Mill:3#2   another folder has a file of that name
    0#1@5d41402abc  a string that is in no file, with a digest of it
"""

import glob
import hashlib
import re
from bisect import bisect_left, bisect_right
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from settext.bugfables.folders import folder_around
from settext.core.files import real_path
from settext.core.languages import language_fault
from settext.core.source import Source, Span
from settext.layout.passage import Passage, StoryLine, box_number, line_name
from settext.markup.commands import COMMANDS, RICH_COMMANDS
from settext.markup.commands.inserts import INSERTS
from settext.script.settings import find_settings

_LANGUAGE = re.compile(r"([a-z]{2})(?:[-_][A-Za-z]{2,4})?")


def folders_telling_apart(path: str) -> str:
    """Return the folders that lead to a file, such as `town/`. Usually it needs none."""
    return _folders(real_path(Path(path)))


@lru_cache(maxsize=256)
def _folders(file: Path) -> str:
    if language := folder_around(file):
        folders = language.map_key(file).split("/")[:-1]
    else:
        settings = find_settings(file.parent).path
        root = real_path(Path(settings).parent) if settings else file.parent.parent
        folders = list(file.parent.relative_to(root).parts) if file.is_relative_to(root) else []
        # A file and its built translations are the same text.
        folders = [each for each in folders if not _is_language(each)]
        if folders and not _has_namesake(file, root):
            return ""
    return "".join(f"{each}/" for each in folders)


def _has_namesake(file: Path, root: Path) -> bool:
    """Look no deeper than the file lies. Of two at different depths, the deeper one differs."""
    name, depth = glob.escape(file.name), len(file.parent.relative_to(root).parts)
    found = (each for above in range(depth + 1) for each in root.glob("*/" * above + name))
    return any(each != file and not _is_language(each.parent.name) for each in found)


def _is_language(folder: str) -> bool:
    found = _LANGUAGE.fullmatch(folder)
    return bool(found and not language_fault(found[1]))


_PIECE = re.compile(r"\|([^|,]*)[^|]*+\||[^|]+")
_CANNOT_JUMP = {
    *(spec.name for spec in INSERTS),
    *(name for name, spec in COMMANDS.items() if not re.search(":(line|opt)", str(spec.notation))),
    *RICH_COMMANDS,
    *("", "minibubble"),
} - {"questbreak"}
_FROM_A_SAVE = "<saved>"


class _Outline(NamedTuple):
    """The offsets in a line at which these start."""

    words: list[int]
    jumps: list[int]


def read_keys(passage: Passage) -> tuple[str, ...]:
    origin = passage.origin
    if isinstance(origin, StoryLine):
        return (origin.id,)
    spans = [run.span for run in passage.runs if run.text.strip()]
    if isinstance(origin, str) or any(span.source.path == _FROM_A_SAVE for span in spans):
        return (f"{passage.id}@{_digest(passage.content)}",)  # Only its words are left to go by.
    reached: dict[tuple[Source, int], int] = {}
    for span in (origin, *spans):
        box = span.source, box_number(span)
        reached[box] = max(reached.get(box, 0), span.start)
    return tuple(dict.fromkeys(_key(Span(source, end)) for (source, _), end in reached.items()))


def _key(last: Span) -> str:
    source, number = last.source, box_number(last)
    key = f"{line_name(source)}#{number}"
    if source.path.startswith("<"):
        key += "@" + _digest(getattr(source, "original", source).text)
    else:
        key = folders_telling_apart(source.path) + key
    words, jumps = _outline(source.text)
    unsaid = bisect_right(words, last.start)
    if unsaid < len(words) and box_number(Span(source, words[unsaid])) == number:
        key += f"<{bisect_left(jumps, last.start) + 1}"
    return key


@lru_cache(maxsize=16)
def _outline(markup: str) -> _Outline:
    outline = _Outline([], [])
    for piece in _PIECE.finditer(markup):
        name = piece[1] and piece[1].strip().lower()
        if name == "ruby" or (name is None and not piece[0].isspace()):
            outline.words.append(piece.start())
        elif name is not None and name not in _CANNOT_JUMP:
            outline.jumps.append(piece.start())
    return outline


@lru_cache(maxsize=16)
def _digest(words: str) -> str:
    return hashlib.sha256(words.encode(errors="surrogatepass")).hexdigest()[:12]
