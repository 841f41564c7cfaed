"""A story's words, as catalogues hold them: a unit for each line, option and speaker's name."""

import re
from collections.abc import Mapping
from typing import NamedTuple

from settext.translation.catalog import NAME_PREFIX
from settext.yarn.line_parser import Letters, MarkupError, RawText, pieces_of
from settext.yarn.markup import speaker_length
from settext.yarn.tree import Line, Options, Story, walk

_IS_MARKUP = re.compile(r"[\\\[\]{}]")
_ESCAPED = re.compile(r"\\(\W)")
_TABLE_LACKS = re.compile(r"\\([\\{}])")
_IN_TABLE = re.compile(r'\\[\[\]:%"]|\\|\{[0-9]{1,6}\}|[{}]')


class StoryUnit(NamedTuple):
    id: str
    """`line:shop1`, or `speaker:Odo`."""
    text: str
    line: Line
    """For a speaker, the first that they say."""
    speaker: str = ""
    """The plain name that `text` leaves out, escaped as in the line."""
    is_option: bool = False

    @property
    def is_name(self) -> bool:
        return self.id.startswith(NAME_PREFIX)


def units_of(
    story: Story, *, splits_speakers: bool = True, names: Mapping[str, str] = {}
) -> dict[str, StoryUnit]:
    """Return the units by id, in the files' order. A shadow has none of its own.

    `names` says what the theme calls the speakers.
    """
    options = {
        item.line.id
        for node in story.nodes.values()
        for statement in walk(node.body)
        if isinstance(statement, Options)
        for item in statement.items
    }
    units: dict[str, StoryUnit] = {}
    for line in story.lines.values():
        if line.shadow or not line.text:
            continue
        is_option = line.id in options
        speaker, text = _split(line) if splits_speakers and not is_option else ("", line.text)
        if speaker and (name_id := NAME_PREFIX + speaker) not in units:
            in_theme = _IS_MARKUP.sub(r"\\\g<0>", names.get(unescaped(speaker), ""))
            units[name_id] = StoryUnit(name_id, in_theme or speaker, line)
        units[f"line:{line.id}"] = StoryUnit(f"line:{line.id}", text, line, speaker, is_option)
    return units


def unescaped(name: str) -> str:
    return _ESCAPED.sub(r"\1", name)


def _split(line: Line) -> tuple[str, str]:
    """Part a plain name from its words. One with values or markup stays with them."""
    try:
        pieces = pieces_of(RawText.of(line))
    except MarkupError:
        return "", line.text
    length = speaker_length(pieces)
    if length and all(isinstance(piece, Letters) for piece in pieces[: length - 1]):
        colon = pieces[length - 1].start
        if line.text[colon] == ":" and (words := line.text[colon + 1 :].strip()):
            return line.text[:colon].strip(), words
    return "", line.text


def as_in_table(text: str) -> str:
    """Spell a line as a string table does, where braces and backslashes are not escaped."""
    return _TABLE_LACKS.sub(r"\1", text)


def from_table(text: str, line: Line) -> str:
    """Escape a string table's text. A brace is a letter only if the line has one as a letter."""
    has_braces = any(found[1] == "{" for found in _TABLE_LACKS.finditer(line.text))

    def escaped(found: re.Match[str]) -> str:
        piece = found[0]
        if piece == "\\" or (has_braces and piece in ("{", "}")):
            return "\\" + piece
        is_letters = has_braces and piece[0] == "{" and int(piece[1:-1]) >= len(line.values)
        return f"\\{piece[:-1]}\\}}" if is_letters else piece

    return _IN_TABLE.sub(escaped, text)
