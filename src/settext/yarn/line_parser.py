"""Reads a line's raw text into letters, values and markers, before any value is known."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from typing import NamedTuple

from settext.core import limits
from settext.core.errors import RunawayError, SetTextError, excerpt
from settext.core.source import Span
from settext.yarn.tree import Line

_ESCAPE = r"\\[\\{}\[\]:]"
_IN_TEXT = re.compile(rf"{_ESCAPE}|[\[{{:<]")
_IN_NOMARKUP = re.compile(rf"{_ESCAPE}|\{{|\[\s*/\s*nomarkup\s*\]")
# Yarn Spinner takes a line's escapes off before it reads markup, so stories double these two.
_IN_PROPERTY = re.compile(rf'\\\\?["%]|{_ESCAPE}|[{{%]')
_VALUE = re.compile(r"\{([0-9]{1,6})\}")
_WITHOUT_MARKUP = re.compile(rf"{_ESCAPE}|{_VALUE.pattern}|[\[:]")
_CLOSING = re.compile(r"\[\s*/\s*(\w[\w-]*+)?\s*\]")
_OPENING = re.compile(r"\[\s*(\w[\w-]*+)")
_EQUALS = re.compile(r"\s*=\s*")
_PROPERTY_NAME = re.compile(r"\s*(\w[\w-]*+)\s*=\s*")
_QUOTED = re.compile(r'"((?:\\\\"|\\.|[^"\\])*+)"')
_BARE = re.compile(r'((?:\\.|[^\s"\\\[\]/=,])++)')
_END = re.compile(r"\s*(/?)\s*\]")
_YARN_1 = re.compile(r"\[\[(?:([^\[\]|]*)\|)?([^\[\]|]+)\]\]")

_BEFORE_TAG_VALUE, _TAG_VALUE = r"(?: *=|(?=#)| +(?=[\w-]+=))", r"[^<>\[\]]*+"
TAG = re.compile(
    r"<(?P<closes>/?)(?P<name>[a-z][a-z-]*+|(?=#))"
    rf"(?:{_BEFORE_TAG_VALUE}(?P<value>{_TAG_VALUE})| */?)>",
    re.IGNORECASE | re.ASCII,
)
"""What has the form of a tag of Unity's rich text. `<#f00>` is a colour."""
CHOICES = ("select", "plural", "ordinal")
_LONE_TAGS = {"br", "sprite", "space", "page", "pos", "alpha"}
UNITY_TAGS = _LONE_TAGS | {
    *("b", "i", "u", "s", "color", "size", "a", "align", "allcaps", "cspace", "font"),
    *("font-weight", "gradient", "indent", "line-height", "line-indent", "link", "lowercase"),
    *("margin", "margin-left", "margin-right", "mark", "material", "mspace", "nobr", "noparse"),
    *("quad", "rotate", "smallcaps", "style", "sub", "sup", "uppercase", "voffset", "width"),
}
"""A player of a Unity game never sees these as letters. Any other, such as `<sighs>`, is text."""
_UNITY_TAG = rf"(?ai:</?(?:{'|'.join(UNITY_TAGS)}|(?=#))(?:{_BEFORE_TAG_VALUE}{_TAG_VALUE}| */?)>)"
MARKUP = rf"\[(?P<marker>/?\w*+)[^\[\]]*\]|\{{\d+\}}|{_UNITY_TAG}"
"""A marker, a value or one of Unity's tags, in text that need not be valid."""

_NAMES_NOBODY = re.compile(
    r"""(?<![A-Za-z\d])\d+:\d | \s\{:[{\d] | \d/\d+:  # A time, a score or a count
    | :// | \b[A-Z]:\\  # An address or a path
    | :['-]?\) | \s:['-]?[(DPpOo3/|*](?!\w)  # A smiley
    | ^(?:I|You|We|He|She|It|They|T?[Hh]ere)(?:['’]\w+)?\ (?!and\b)[a-z]+\ \w  # A sentence
    | \ (?:says|said|reads): | \w[!?]\ +\w | 。 | \ [a-z]+:$""",
    re.VERBOSE,
)
_MOST_SMALL_WORDS = 5
"""Of a name's words, those without a capital: "The old man at the gate" has five."""


class MarkupError(SetTextError):
    code = "bad-markup"


class RawText(NamedTuple):
    """What a line or option says: with speaker, escapes, markup, and `{0}` for a value."""

    text: str
    span: Span
    """Where `text` starts."""
    anchors: tuple[tuple[int, int], ...] = ()
    """As a `Line` has them."""
    original: "RawText | None" = None
    """The line that this translates. It decides who speaks, and whether anyone does."""
    language: str | None = None
    """That of its words, where the dialogue is played in another."""

    @classmethod
    def of(cls, line: "Line | RawText") -> "RawText":
        return line if isinstance(line, RawText) else cls(line.text, line.span, line.anchors)

    def span_at(self, offset: int) -> Span:
        index = self._anchors_up_to(offset)
        in_text, in_file = self.anchors[index - 1] if index else (0, 0)
        return self.span.shifted(in_file + offset - in_text)

    def letters(self, start: int, end: int) -> Iterator["PlainText"]:
        """Yield a stretch of the text, cut so that each piece is in step with the file."""
        for index in range(self._anchors_up_to(start), self._anchors_up_to(end - 1)):
            if (cut := self.anchors[index][0]) > start:
                yield PlainText(self.text[start:cut], start)
                start = cut
        if start < end:
            yield PlainText(self.text[start:end], start)

    def error(self, cause: str, offset: int) -> MarkupError:
        return MarkupError(cause, self.span_at(offset).place)

    def _anchors_up_to(self, offset: int) -> int:
        return bisect_right(self.anchors, offset, key=lambda anchor: anchor[0])


class PlainText(NamedTuple):
    text: str
    start: int


class Colon(NamedTuple):
    """One that is not escaped, and so may end the speaker's name."""

    start: int


class Slot(NamedTuple):
    """Where a value goes."""

    number: int
    start: int
    end: int


class Percent(NamedTuple):
    """In a form of `select`, `plural` or `ordinal`, it stands for the value that chose the form."""

    start: int


class Property(NamedTuple):
    parts: tuple[PlainText | Slot | Percent, ...]
    start: int
    is_quoted: bool

    @property
    def slots(self) -> list[Slot]:
        return [part for part in self.parts if isinstance(part, Slot)]


class Marker(NamedTuple):
    """`[name]`, or `[name/]`. In `[name=1]`, the property has the marker's name.

    A tag of Unity's is one too, whose name has the angle brackets: `<color>`.
    """

    name: str
    properties: dict[str, Property]
    start: int
    end: int
    closes_itself: bool
    is_in_ruby: bool


class Closer(NamedTuple):
    closed: tuple[Marker, ...]
    start: int


Piece = PlainText | Colon | Slot | Marker | Closer


def pieces_of(raw: RawText) -> list[Piece]:
    """Return the pieces in order, or raise a `MarkupError` at the first fault of syntax."""
    return _with_true_colons(_Scanner(raw).scan(), raw)


def _with_true_colons(pieces: list[Piece], raw: RawText) -> list[Piece]:
    """Make letters of the colons if what stands before the first is no name."""
    first = next((at for at, each in enumerate(pieces) if isinstance(each, Colon)), None)
    if first is None or raw.original:
        return pieces
    name, rest = _outline(pieces[:first]).lstrip(), _outline(pieces[first + 1 :])
    small_words = sum(word[0].isalpha() and not word[0].isupper() for word in name.split())
    found = _NAMES_NOBODY.search(f"{name}:{rest[:3]}")
    if small_words <= _MOST_SMALL_WORDS and not (found and found.start() <= len(name)):
        return pieces
    return [PlainText(":", each.start) if isinstance(each, Colon) else each for each in pieces]


def _outline(pieces: list[Piece]) -> str:
    """Return the letters, with `{` for a value or a further colon."""
    shown = (it for it in pieces if not isinstance(it, Marker | Closer))
    return "".join(each.text if isinstance(each, PlainText) else "{" for each in shown)


def pieces_as_written(raw: RawText) -> list[Piece]:
    """Return the pieces with every bracket as a letter. No colon after one names a speaker."""
    pieces: list[Piece] = []
    at, is_past_bracket = 0, False
    for found in _WITHOUT_MARKUP.finditer(raw.text):
        pieces += raw.letters(at, found.start())
        at, is_past_bracket = found.end(), is_past_bracket or found[0] == "["
        if found[1]:
            pieces.append(Slot(int(found[1]), *found.span()))
        elif found[0] == ":" and not is_past_bracket:
            pieces.append(Colon(found.start()))
        else:
            pieces.append(PlainText(found[0][-1], at - 1))
    return _with_true_colons([*pieces, *raw.letters(at, len(raw.text))], raw)


def pieces_in_play(raw: RawText) -> list[Piece]:
    """A line whose markup cannot be read shows as it is written."""
    try:
        return pieces_of(raw)
    except SetTextError:
        return pieces_as_written(raw)


def tag_name(tag: re.Match[str]) -> str:
    return tag["name"].lower() or "color"


def slots_in(pieces: list[Piece]) -> list[Slot]:
    """Return every place of a value, also inside markers."""
    slots = []
    for piece in pieces:
        if isinstance(piece, Slot):
            slots.append(piece)
        elif isinstance(piece, Marker):
            slots += [slot for each in piece.properties.values() for slot in each.slots]
    return slots


class _Scanner:
    def __init__(self, raw: RawText) -> None:
        self.raw, self.text = raw, raw.text
        self.open: list[Marker] = []
        self.open_tags: list[Marker] = []

    def scan(self) -> list[Piece]:
        pieces: list[Piece] = []
        at = 0
        while True:
            is_literal = self.open and self.open[-1].name == "nomarkup"
            found = (_IN_NOMARKUP if is_literal else _IN_TEXT).search(self.text, at)
            while found and found[0] == "<" and not (tag := self._tag_at(found.start())):
                found = _IN_TEXT.search(self.text, found.end())
            start = found.start() if found else len(self.text)
            pieces += self.raw.letters(at, start)
            if not found:
                break
            piece: Piece
            if found[0][0] == "\\":
                piece, at = PlainText(found[0][1], start + 1), found.end()
            elif found[0] == ":":
                piece, at = Colon(start), found.end()
            elif found[0] == "<" and tag:
                piece, at = self._tag(tag), tag.end()
            elif closing := _CLOSING.match(self.text, start):
                piece, at = self._close(closing[1], start), closing.end()
            else:
                piece = self._slot(start) if found[0] == "{" else self._marker(start)
                at = piece.end
            pieces.append(piece)
        if self.open:
            name = excerpt(self.open[0].name)
            cause = f"[{name}] is never closed; add [/{name}], or write \\[ for a bracket"
            raise self.raw.error(cause, self.open[0].start)
        if self.open_tags:
            pieces.append(Closer(tuple(self.open_tags), len(self.text)))
        return pieces

    def _tag_at(self, start: int) -> re.Match[str] | None:
        tag = TAG.match(self.text, start)
        if not tag or (name := tag_name(tag)) not in UNITY_TAGS:
            return None
        if self.open_tags and self.open_tags[-1].name == "<noparse>":
            return tag if tag["closes"] and name == "noparse" else None
        # A writer who escapes the bracket means the letters. A catalog does not show the escape.
        if self.raw.original:
            return None if f"\\{tag[0][:-1]}" in self.raw.original.span.source.text else tag
        in_file = self.raw.span_at(start)
        return None if in_file.source.text.startswith("\\<", in_file.start) else tag

    def _tag(self, tag: re.Match[str]) -> Marker | Closer:
        """As in Unity, a tag needs no closer, and a closer no tag."""
        name, (start, end) = f"<{tag_name(tag)}>", tag.span("value")
        if tag["closes"]:
            alike = [each for each in self.open_tags if each.name == name][-1:]
            self.open_tags = [each for each in self.open_tags if each not in alike]
            return Closer(tuple(alike), tag.start())
        properties = {}
        if value := (tag["value"] or "").strip("\"' "):
            start = self.text.index(value, start, end)
            properties[name] = Property(self._parts(start, start + len(value)), start, True)
        # One that is nested too deep encloses nothing, since a line may well never close any.
        is_alone = tag_name(tag) in _LONE_TAGS or len(self.open_tags) == limits.NESTING
        return self._opened("br" if name == "<br>" else name, properties, *tag.span(), is_alone)

    def _slot(self, start: int) -> Slot:
        if not (found := _VALUE.match(self.text, start)):
            cause = "braces hold a value's number, as in {0}; write \\{ for a brace"
            raise self.raw.error(cause, start)
        return Slot(int(found[1]), start, found.end())

    def _close(self, name: str | None, start: int) -> Closer:
        if name is None:
            closed, self.open = tuple(self.open), []
            return Closer(closed, start)
        for index in reversed(range(len(self.open))):
            if self.open[index].name == name:
                return Closer((self.open.pop(index),), start)
        raise self.raw.error(f"[/{excerpt(name)}] closes nothing that is open", start)

    def _marker(self, start: int) -> Marker:
        if old := _YARN_1.match(self.text, start):
            jump = f"<<jump {excerpt(old[2].strip().replace('.', '_'))}>>"
            new = f"'-> {excerpt(old[1].strip())}', and indent {jump} under it" if old[1] else jump
            raise self.raw.error(f"[[…]] is from Yarn 1; since Yarn 2, write {new}", start)
        if not (opening := _OPENING.match(self.text, start)):
            raise self.raw.error("markup needs a name after [; write \\[ for a bracket", start)
        name, at = opening[1], opening.end()
        properties: dict[str, Property] = {}
        if equals := _EQUALS.match(self.text, at):
            properties[name], at = self._property(name, equals.end())
        while not (end := _END.match(self.text, at)):
            if not (named := _PROPERTY_NAME.match(self.text, at)):
                cause = (
                    f"[{excerpt(name)} must go on with name=value, or end with ] or /]; "
                    "write \\[ for a bracket"
                )
                raise self.raw.error(cause, start)
            if named[1] in properties:
                raise self.raw.error(f"{excerpt(named[1])} is given twice", named.start(1))
            properties[named[1]], at = self._property(named[1], named.end())
        return self._opened(name, properties, start, end.end(), bool(end[1]))

    def _opened(
        self, name: str, properties: dict[str, Property], start: int, end: int, is_alone: bool
    ) -> Marker:
        is_in_ruby = any(each.name == "ruby" for each in self.open)
        marker = Marker(name, properties, start, end, is_alone, is_in_ruby)
        if not is_alone:
            stack = self.open_tags if name[0] == "<" else self.open
            stack.append(marker)
            if len(stack) > limits.NESTING:
                cause = f"markup is nested more than {limits.NESTING} deep"
                raise RunawayError(cause, self.raw.span_at(start).place)
        return marker

    def _property(self, name: str, start: int) -> tuple[Property, int]:
        is_quoted = self.text.startswith('"', start)
        if not (value := (_QUOTED if is_quoted else _BARE).match(self.text, start)):
            lack = "a closing quote" if is_quoted else "a value"
            hint = "; write \\# for a #, which starts a tag" if start == len(self.text) else ""
            raise self.raw.error(f"{excerpt(name)}= lacks {lack}{hint}", start)
        return Property(self._parts(*value.span(1)), start, is_quoted), value.end()

    def _parts(self, at: int, end: int) -> tuple[PlainText | Slot | Percent, ...]:
        parts: list[PlainText | Slot | Percent] = []
        while found := _IN_PROPERTY.search(self.text, at, end):
            parts += self.raw.letters(at, found.start())
            at = found.end()
            if found[0] == "{":
                parts.append(slot := self._slot(found.start()))
                at = slot.end
            elif found[0] == "%":
                parts.append(Percent(found.start()))
            else:
                parts.append(PlainText(found[0][-1], at - 1))
        return *parts, *self.raw.letters(at, end)
