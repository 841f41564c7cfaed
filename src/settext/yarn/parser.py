"""Splits files into nodes, reads their headers, and nests their bodies. No fault stops it."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from settext.core import limits
from settext.core.errors import excerpt
from settext.core.source import LINE_END, Source, Span
from settext.yarn import faults, tree
from settext.yarn.faults import SYNTAX, StoryError
from settext.yarn.line_ids import Namer
from settext.yarn.scanner import (
    ENUM_KEYWORDS,
    KEYWORD,
    NAME,
    BodyPiece,
    Case,
    Cursor,
    Declare,
    Scanner,
)
from settext.yarn.tree import Condition, Node

_TAB_WIDTH = 8
_DIVIDERS = ("elseif", "else", "endif", "endonce")
_STRUCTURE = ("if", "once", *_DIVIDERS, *ENUM_KEYWORDS)


class ParsedEnum(NamedTuple):
    name: str
    cases: list[Case]
    span: Span


@dataclass
class ParsedStory:
    """What has been read of a story's files, before any of it is checked against the rest."""

    nodes: list[tree.Node] = field(default_factory=list)
    declares: list[Declare] = field(default_factory=list)
    enums: list[ParsedEnum] = field(default_factory=list)
    faults: list[StoryError] = field(default_factory=list)
    unread: set[str] = field(default_factory=set)
    """The names on lines with bad syntax. No further fault is drawn from their absence."""
    with_dotted_titles: set[str] = field(default_factory=set)
    """The files that have been told so."""

    def report(self, cause: str, span: Span, code: str = SYNTAX, unknown: str = "") -> None:
        self.faults.append(StoryError(cause, span.place, code, unknown))

    def give_up(self, fault: StoryError, *sources: Source) -> None:
        self.faults.append(fault.with_traceback(None))
        for source in sources:
            self.unread.update(NAME.findall(source.text))


class _IndentedPiece(NamedTuple):
    piece: BodyPiece
    indent: int
    follows_blank: bool


def _read_body(lines: list[Source], scanner: Scanner, parsed: ParsedStory) -> tree.Block:
    try:
        return _Nester(_rows(lines, scanner, parsed), parsed).block(floor=0, depth=0)
    except StoryError as fault:
        parsed.give_up(fault, *lines)
        return ()


def _rows(lines: Iterable[Source], scanner: Scanner, parsed: ParsedStory) -> list[_IndentedPiece]:
    rows = []
    gap = False
    for line in lines:
        cursor, indent = Cursor(line), _indent_of(line)
        gap |= not line.text.strip()
        while (start := cursor.skip_space()) < len(line.text):
            if line.text.startswith("//", start):
                break
            try:
                piece = scanner.piece(cursor)
            except StoryError as fault:
                parsed.give_up(fault, line)
                piece, cursor.at = _stand_in(cursor, start), len(line.text)
            rows.append(_IndentedPiece(piece, indent, gap))
            gap = False
    rows.append(_IndentedPiece(BodyPiece("end", Span(Source(""))), -1, gap))
    return rows


def _stand_in(cursor: Cursor, start: int) -> BodyPiece:
    """Keep the shape that a faulty piece gives the node, so that one fault is reported as one."""
    keyword = KEYWORD.match(cursor.text, start)
    kind = keyword[1] if keyword else cursor.text[start : start + 2]
    if kind == "else" and keyword and cursor.text[keyword.end() :].lstrip().startswith("if"):
        kind = "elseif"
    return BodyPiece(kind if kind in (*_STRUCTURE, "->", "=>") else "", cursor.span(start))


def _indent_of(line: Source) -> int:
    space = len(line.text) - len(line.text.lstrip())
    return space + line.text.count("\t", 0, space) * (_TAB_WIDTH - 1)


class _Nester:
    def __init__(self, rows: list[_IndentedPiece], parsed: ParsedStory) -> None:
        self._rows = rows[::-1]
        self._parsed = parsed
        self._open: list[str] = []
        self._cut_short: list[str] = []

    @property
    def _next(self) -> _IndentedPiece:
        return self._rows[-1]

    def block(self, floor: int, depth: int) -> tree.Block:
        """Read statements that are indented to `floor` or more, up to an open block's divider."""
        statements: list[tree.Statement] = []
        while self._next.indent >= floor:
            kind, span, content = self._next.piece
            if kind in _DIVIDERS and self._open:
                break
            if kind in ("->", "=>", "if", "once") and depth == limits.NESTING:
                cause = f"blocks and options are nested past the limit of {limits.NESTING}"
                raise StoryError(cause, span.place, faults.LIMIT)
            if kind in ("->", "=>"):
                statements.append(self._group(floor, depth + 1))
            elif kind in ("if", "once"):
                statements.append(self._branches(floor, depth + 1))
            elif kind == "enum":
                self._enum()
            else:
                self._rows.pop()
                if isinstance(content, Declare):
                    self._parsed.declares.append(content)
                elif isinstance(content, tree.Statement):
                    statements.append(content)
                elif kind:
                    self._stray(kind, span)
        return tuple(statements)

    def _stray(self, kind: str, span: Span) -> None:
        if kind in _DIVIDERS and self._cut_short:
            if kind.startswith("end"):
                self._cut_short.pop()
            return
        opener = {"endonce": "once", "case": "enum", "endenum": "enum"}.get(kind, "if")
        self._parsed.report(f"this <<{kind}>> has no <<{opener}>> before it", span)

    def _group(self, floor: int, depth: int) -> tree.Options | tree.LineGroup:
        arrow, span, _ = self._next.piece
        items = []
        while True:
            row = self._rows.pop()
            inner = self._next.indent
            body = self.block(inner, depth) if inner > row.indent else ()
            if isinstance(row.piece.content, tree.Line):
                items.append(tree.Item(row.piece.content, body))
            elif body:  # Its own line has a fault, but its body can still be checked.
                words = tree.Line("", "", (), None, (), False, None, "", "", span, span)
                items.append(tree.Item(words, body))
            after = self._next
            if after.follows_blank or after.piece.kind != arrow or after.indent < floor:
                return (tree.Options if arrow == "->" else tree.LineGroup)(tuple(items), span)

    def _branches(self, floor: int, depth: int) -> tree.If:
        piece = opening = self._rows.pop().piece
        closer = f"end{opening.kind}"
        clauses = []
        self._open.append(closer)
        while True:
            condition = piece.content if isinstance(piece.content, tree.Condition) else None
            clauses.append(tree.Clause(condition, self.block(floor, depth)))
            previous, piece = piece, self._next.piece
            belongs_outside = piece.kind != closer and piece.kind in self._open
            if self._next.indent < floor or belongs_outside:
                where = " in the option that it is under" if floor else ""
                cause = f"this <<{opening.kind}>> has no <<{closer}>>{where}"
                self._parsed.report(cause, opening.span)
                self._cut_short.append(closer)
                break
            self._rows.pop()
            if piece.kind.startswith("end"):
                if piece.kind != closer:
                    self._parsed.report(f"expected <<{closer}>> here", piece.span)
                break
            if previous.kind == "else":
                self._parsed.report(f"<<{piece.kind}>> cannot follow <<else>>", piece.span)
            elif piece.kind == "elseif" and opening.kind == "once":
                self._parsed.report("<<once>> can have an <<else>>, but no <<elseif>>", piece.span)
        self._open.pop()
        return tree.If(tuple(clauses), opening.span)

    def _enum(self) -> None:
        _, span, name = self._rows.pop().piece
        cases = []
        while self._next.piece.kind == "case":
            cases.append(self._rows.pop().piece.content)
        if self._next.piece.kind != "endenum":
            self._parsed.report("expected <<endenum>> right after this enum's cases", span)
        else:
            self._rows.pop()
            if not cases:
                self._parsed.report("an enum needs at least one <<case>>", span, faults.DECLARATION)
        if isinstance(name, str):
            readable = [case for case in cases if isinstance(case, Case)]
            self._parsed.enums.append(ParsedEnum(name, readable, span))


_HEADER = re.compile(rf"\s*+({NAME.pattern})\s*:\s*")
_FENCE = re.compile(r"\s*+(---|===)(?:-*+|=*+)\s*+(?://|\Z)")
_FIRST_WORD = re.compile(r"\s*([^\s/]*)")
_JOINED = re.compile(r"\s*+={3,}+\ufeff?(?=.)")
"""A node's end with more on its line, as when files with no last line end are joined."""
_LONGEST_TITLE = 1000
_ONLY_ONCE = ("title", "subtitle", "tracking")


def parse(sources: Sequence[Source]) -> ParsedStory:
    parsed, namer = ParsedStory(), Namer(sources)
    for source in sources:
        for headers, body in _split(_lines_of(source, parsed), parsed):
            if headers:
                parsed.nodes.append(_node(headers, body, namer, parsed))
            else:
                parsed.unread.update(name for line in body for name in NAME.findall(line.text))
    if sources and not parsed.nodes and not parsed.faults:
        cause = "the story has no nodes; a node starts with 'title: Name' and then ---"
        parsed.report(cause, Span(sources[0]))
    return parsed


def node_ranges(source: Source) -> Iterator[tuple[str, int, int]]:
    """Yield each node's title, and the numbers of its first and last line, counted from 1.

    Every line that is not blank is in one: comments go with the node below them, and so does a
    node that is not closed. The title is empty where none is written.
    """
    title, first, last = "", 0, 0
    for line in _lines_of(source, ParsedStory()):
        if line.line > last and line.text.strip():
            first = first or line.line
            if _key_of(line) == "title":
                title = title or _FIRST_WORD.findall(line.text.partition(":")[2])[0]
            if (fence := _FENCE.match(line.text)) and fence[1] == "===":
                yield title, first, line.line
                title, first, last = "", 0, line.line
    if first:
        yield title, first, line.line - (not line.text)


def _lines_of(source: Source, parsed: ParsedStory) -> Iterator[Source]:
    for number, text in enumerate(LINE_END.split(source.text), source.line):
        # Files that were joined have a byte order mark further down.
        bare = text.removeprefix("\ufeff")
        line = Source(bare, source.path, number, 1 if number == 1 else 1 + len(text) - len(bare))
        if len(text) > limits.CHARACTERS:
            cause = f"this line is over the limit of {limits.CHARACTERS:,} characters"
            parsed.report(cause, Span(line), faults.LIMIT)
        elif joined := _JOINED.match(bare):
            yield line._replace(text=joined[0].removesuffix("\ufeff"))
            yield line._replace(text=bare[joined.end() :], column=line.column + joined.end())
        else:
            yield line


def _split(
    lines: Iterator[Source], parsed: ParsedStory
) -> Iterator[tuple[list[Source], list[Source]]]:
    """Yield each node's header lines and body lines. A lack of headers is reported here."""
    headers: list[Source] = []
    body: list[Source] | None = None
    for line in lines:
        found = _FENCE.match(line.text)
        fence = found[1] if found else None
        if body is None:
            if fence and not headers:
                cause = "has no 'title:' above it" if fence == "---" else "ends no node"
                parsed.report(f"this {fence} {cause}", Span(line))
            if fence == "---":
                body = []
            elif fence and headers:
                yield _unopened(headers, parsed)
                headers = []
            elif not fence and line.text.strip() and not line.text.lstrip().startswith(("//", "#")):
                headers.append(line)
        elif fence == "===":
            yield headers, body
            headers, body = [], None
        elif fence and (following := _take_headers(body)):
            parsed.report("the node above is not closed with ===", Span(following[0]))
            yield headers, body
            headers, body = following, []
        else:
            body.append(line)
    if body is not None and headers:
        parsed.report("this node is not closed with ===", Span(headers[0]))
        yield headers, body
    elif headers:
        yield _unopened(headers, parsed)


def _key_of(line: Source) -> str | None:
    header = _HEADER.match(line.text)
    return header[1] if header else None


def _take_headers(body: list[Source]) -> list[Source]:
    """Remove and return the next node's headers, if that is what a body ends with."""
    for index in reversed(range(len(body))):
        key = _key_of(body[index])
        if key == "title":
            headers, body[index:] = body[index:], []
            return headers
        if not key:
            break
    return []


def _unopened(lines: list[Source], parsed: ParsedStory) -> tuple[list[Source], list[Source]]:
    titles = [line for line in lines if _key_of(line) == "title"]
    cause = (
        "this node has no --- between its headers and its body"
        if titles
        else "this is outside any node; a node starts with 'title: Name' and then ---"
    )
    parsed.give_up(StoryError(cause, (titles or lines)[0].place()), *lines)
    return titles[:1], []


def _node(headers: list[Source], body: list[Source], namer: Namer, parsed: ParsedStory) -> Node:
    pairs: list[tuple[str, str]] = []
    single: dict[str, tuple[str, Span]] = {}
    when: list[Condition] = []
    for line in headers:
        header = _HEADER.match(line.text)
        if not header:
            cause = "expected a header such as 'title: Name', or the --- that starts the body"
            parsed.give_up(StoryError(cause, line.place()), line)
            continue
        key, value = header[1], line.text[header.end() :].partition("//")[0].strip()
        span = Span(line, header.end())
        pairs.append((key, value))
        if key == "when":
            when.append(_when(Cursor(line, header.end()), parsed))
        elif key in single:
            parsed.report(f"this node has a '{key}:' already", Span(line))
        elif key in _ONLY_ONCE:
            single[key] = value[:_LONGEST_TITLE], span
            if len(value) > _LONGEST_TITLE:
                cause = f"this {key} is over the limit of {_LONGEST_TITLE:,} characters"
                parsed.report(cause, span, faults.LIMIT)
    title, span = single.get("title", ("", Span(headers[0])))
    if "title" not in single:
        parsed.report("this node has no 'title:' header", span)
    elif not title:
        parsed.report("expected the node's title here", span)
    elif "." in title and NAME.fullmatch(new := title.replace(".", "_")):
        if span.source.path not in parsed.with_dotted_titles:
            advice = f"write '{excerpt(new)}', and likewise for the file's other titles"
            parsed.report(f"a dot in a title is from Yarn 1; since Yarn 2, {advice}", span)
        parsed.with_dotted_titles.add(span.source.path)
    elif not NAME.fullmatch(title):
        advice = "use letters, digits and _, with no digit first"
        parsed.report(f"'{excerpt(title)}' cannot be a title; {advice}", span)
    tracking, tracking_span = single.get("tracking", (None, span))
    if tracking not in (None, "always", "never"):
        parsed.report("'tracking:' is either 'always' or 'never'", tracking_span)
    name = title
    if when:
        conditions = ("".join(value.split()) for key, value in pairs if key == "when")
        subtitle, _ = single.get("subtitle", ("", span))
        name = f"{title}.{subtitle or namer.name('node', title, *conditions)}"
    when = [replace(it, once=f"node:{name}") if it.once else it for it in when]
    block = _read_body(body, Scanner(title, name, namer), parsed)
    return Node(title, name, tuple(pairs), tuple(when), tracking, block, span)


def _when(cursor: Cursor, parsed: ParsedStory) -> Condition:
    span = cursor.span(cursor.at)
    try:
        word = cursor.accept("always", "once")
        if not word and cursor.peek()[1] in ("", "//"):
            raise cursor.unexpected("'always', 'once' or a condition")
        tested = not word or (word == "once" and cursor.accept("if"))
        test = cursor.expression() if tested else None
        if cursor.peek()[1] not in ("", "//"):
            raise cursor.unexpected("the end of the condition")
    except StoryError as fault:
        parsed.give_up(fault, cursor.source)
        return Condition(None, None, span)
    return Condition(test, word if word == "once" else None, span)
