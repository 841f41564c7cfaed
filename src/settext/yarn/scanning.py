"""Reads one line of a node's body into pieces, which `blocks` then nests."""

import re
from dataclasses import replace
from typing import NamedTuple

from settext.markup.errors import excerpt
from settext.markup.source import Span
from settext.yarn import tree
from settext.yarn.cursor import Cursor
from settext.yarn.naming import Namer
from settext.yarn.tree import Condition, Expression, Line, Statement

_SPACE = re.compile(r"\s*")
_SPECIAL = re.compile(r"[\\{}#]|<<|//|\Z")
_TAG = re.compile(r"#[ \t]*((?:://|(?!//)[^\s#<])*+)")
_COMMAND_BREAK = re.compile(r"\{|>>|<<|\Z")
_HALF_END = re.compile(r">(?=\s*+(?:#|//|\Z))")
_UNCLOSED = "this command is not closed with >> on its line"
KEYWORD = re.compile(
    r"<<\s*(if|elseif|else|endif|once|endonce|set|declare|call|jump|detour|return|wait"
    r"|enum|case|endenum|stop(?=\s*>>))(?=[\s>($!{\"]|\Z)"
)


class Declare(NamedTuple):
    variable: tree.Variable
    value: Expression
    type: tuple[str, Span] | None


class Case(NamedTuple):
    name: str
    value: Expression | None
    span: Span


class Piece(NamedTuple):
    kind: str
    """`->`, `=>`, the keyword of a command that is no whole statement, or else empty."""
    span: Span
    content: Statement | Condition | Declare | Case | str | None = None
    """None also where it could not be read."""


class Scanner:
    """Reads the lines of one node."""

    def __init__(self, title: str, name: str, namer: Namer) -> None:
        self._title = title
        self._name = name
        self._namer = namer

    def piece(self, cursor: Cursor) -> Piece:
        """Read the piece at the cursor. Further ones may follow a command on its line."""
        start = cursor.at
        opening, span = cursor.text[start : start + 2], cursor.span(start)
        if opening in ("->", "=>"):
            cursor.at += 2
            return Piece(opening, span, self._line(cursor))
        if opening != "<<":
            return Piece("", span, self._line(cursor))
        _require_end(cursor, start)
        keyword = KEYWORD.match(cursor.text, start)
        if not keyword:
            return Piece("", span, _command(cursor))
        cursor.at = keyword.end()
        statement = _statement(keyword[1], cursor, span)
        piece = Piece("", span, statement) if statement else self._part(keyword[1], cursor, span)
        cursor.expect(">>")
        _tags(cursor)
        return piece

    def _part(self, keyword: str, cursor: Cursor, span: Span) -> Piece:
        """Read a command that opens, divides or closes a block, or that declares something."""
        match keyword:
            case "if" | "elseif":
                return Piece(keyword, span, Condition(cursor.expression(), None, span))
            case "once":
                start = cursor.at
                test = cursor.expression() if cursor.accept("if") else None
                spelling = "".join(cursor.text[start : cursor.at].split())
                key = self._namer.name("once", self._name, spelling)
                return Piece(keyword, span, Condition(test, f"{self._name}.{key}", span))
            case "declare":
                variable = cursor.variable()
                if not cursor.accept("=", "to"):
                    raise cursor.unexpected("'=' and the variable's first value")
                value = cursor.expression()
                named = cursor.take("name", "a type") if cursor.accept("as") else None
                return Piece(keyword, span, Declare(variable, value, named))
            case "enum":
                name, span = cursor.take("name", "the enum's name")
                return Piece(keyword, span, name)
            case "case":
                name, span = cursor.take("name", "the case's name")
                raw = cursor.expression() if cursor.accept("=", "to") else None
                return Piece(keyword, span, Case(name, raw, span))
            case "else" if cursor.peek()[1] == "if":
                raise cursor.fault("write 'elseif' as one word", span.start)
        return Piece(keyword, span)

    def _line(self, cursor: Cursor) -> Line:
        start = skip_space(cursor)
        text, values, anchors = _words(cursor)
        if not text:
            hint = "; to start a line with #, write \\#" if cursor.text[start:][:1] == "#" else ""
            raise cursor.fault(f"expected some text here{hint}", start)
        tags = _tags(cursor)
        condition = _line_condition(cursor)
        tags += _tags(cursor)
        end = len(cursor.text[: cursor.at].rstrip())
        rest = cursor.text[skip_space(cursor) :]
        if rest and not rest.startswith("//"):
            if tags and not rest.startswith("<<"):
                cause = "text cannot follow a tag; to show a #, write \\#"
                raise cursor.fault(cause, tags[-1][1])
            raise cursor.fault("only tags and a comment can follow a line's condition", cursor.at)
        cursor.at = len(cursor.text)
        given, shadow = _ids(cursor, tags)
        line_id = given or self._namer.name("shadow" if shadow else "line", self._title, text)
        if condition and condition.once is not None:
            condition = replace(condition, once=f"line:{line_id}")
        return Line(
            id=line_id,
            text=text,
            values=values,
            condition=condition,
            tags=tuple(tag for tag, _ in tags if not tag.startswith(("line:", "shadow:"))),
            tagged=bool(given),
            shadow=shadow,
            node=self._name,
            comment=rest[2:].strip(),
            span=cursor.span(start),
            end=cursor.span(end),
            anchors=anchors,
        )


def skip_space(cursor: Cursor) -> int:
    space = _SPACE.match(cursor.text, cursor.at)
    assert space
    cursor.at = space.end()
    return cursor.at


def _require_end(cursor: Cursor, start: int) -> None:
    """Otherwise a single `>` at the end is read as a comparison that lacks its right side."""
    if cursor.text.find(">>", start) < 0:
        half = _HALF_END.search(cursor.text, start)
        raise cursor.fault(_UNCLOSED, half.start() if half else start)


def _statement(keyword: str, cursor: Cursor, span: Span) -> Statement | None:
    match keyword:
        case "set":
            variable = cursor.variable()
            sign = cursor.accept("=", "to", "+=", "-=", "*=", "/=", "%=")
            if not sign:
                raise cursor.unexpected("'=' or 'to'")
            operator = None if sign in ("=", "to") else sign[0]
            return tree.Set(variable, operator, cursor.expression(), span)
        case "call":
            start = cursor.peek()[2]
            call = cursor.expression()
            if not isinstance(call, tree.Call):
                raise cursor.fault("'call' takes a function, such as open_door()", start)
            return tree.Evaluate(call, span)
        case "jump" | "detour":
            target = _braced(cursor) or tree.Literal(
                *cursor.take("name", "a node's title, or an expression in { }")
            )
            return tree.Jump(target, keyword == "detour", span)
        case "wait":
            if cursor.peek()[0] != "number" and cursor.peek()[1] != "{":
                raise cursor.unexpected("a number of seconds, or an expression in { }")
            return tree.Wait(_braced(cursor) or cursor.expression(), span)
        case "return":
            return tree.Return(span)
        case "stop":
            return tree.Stop(span)
    return None


def _braced(cursor: Cursor) -> Expression | None:
    if not cursor.accept("{"):
        return None
    expression = cursor.expression()
    cursor.expect("}")
    return expression


def _command(cursor: Cursor) -> tree.Command:
    start = cursor.at
    cursor.at += 2
    skip_space(cursor)
    parts: list[str | Expression] = []
    while True:
        stop = _COMMAND_BREAK.search(cursor.text, cursor.at)
        assert stop
        words, cursor.at = cursor.text[cursor.at : stop.start()], stop.start()
        if stop[0] not in ("{", ">>"):
            raise cursor.fault(_UNCLOSED, start)
        value = _braced(cursor)
        parts += filter(None, (words if value else words.rstrip(), value))
        if not value:
            break
    if not parts:
        raise cursor.fault("this command is empty", start)
    cursor.at += 2
    return tree.Command(tuple(parts), tuple(tag for tag, _ in _tags(cursor)), cursor.span(start))


def _words(cursor: Cursor) -> tuple[str, tuple[Expression, ...], tuple[tuple[int, int], ...]]:
    """Read up to a tag, a condition or a comment. Return a `Line`'s text, values and anchors."""
    start, length = cursor.at, 0
    parts: list[str] = []
    values: list[Expression] = []
    anchors: list[tuple[int, int]] = []
    while True:
        special = _SPECIAL.search(cursor.text, cursor.at)
        assert special
        plain, cursor.at = cursor.text[cursor.at : special.start()], special.start()
        if special[0] == "\\":
            kept = _escape(cursor)
        elif special[0] == "}":
            kept = "\\}"
            cursor.at += 1
        elif special[0] == "{" and (value := _braced(cursor)):
            kept = f"{{{len(values)}}}"
            values.append(value)
        else:
            return "".join((*parts, plain.rstrip(" \t"))), tuple(values), tuple(anchors)
        parts += plain, kept
        length += len(plain) + len(kept)
        anchors.append((length, cursor.at - start))


def _escape(cursor: Cursor) -> str:
    escape = cursor.text[cursor.at : cursor.at + 2]
    if len(escape) < 2 or escape[1] not in "\\{}[]:<>#/":
        cause = f"'{escape}' is no escape; to show a backslash, write two"
        raise cursor.fault(cause, cursor.at)
    cursor.at += 2
    return escape[1] if escape[1] in "<>#/" else escape


def _line_condition(cursor: Cursor) -> Condition | None:
    start = cursor.peek()[2]
    if not cursor.accept("<<"):
        return None
    _require_end(cursor, start)
    once = cursor.accept("once")
    test = cursor.expression() if cursor.accept("if") else None
    if not once and not test:
        cause = "only <<if>> or <<once>> can follow text; give this command a line of its own"
        raise cursor.fault(cause, start)
    cursor.expect(">>")
    return Condition(test, once, cursor.span(start))


def _tags(cursor: Cursor) -> list[tuple[str, int]]:
    tags = []
    while tag := _TAG.match(cursor.text, skip_space(cursor)):
        if not tag[1]:
            raise cursor.fault("this tag is empty; to show a #, write \\#", tag.start())
        tags.append((tag[1], tag.start()))
        cursor.at = tag.end()
    return tags


def _ids(cursor: Cursor, tags: list[tuple[str, int]]) -> tuple[str | None, str | None]:
    """Return what a line's `#line:` or `#shadow:` tag says."""
    ids: dict[str, str] = {}
    for tag, start in tags:
        if tag.startswith(("line:", "shadow:")):
            kind, _, name = tag.partition(":")
            if ids:
                raise cursor.fault("a line can have only one #line: or #shadow: tag", start)
            if not name:
                raise cursor.fault(f"expected an id right after #{excerpt(tag)}", start)
            ids[kind] = name
    return ids.get("line"), ids.get("shadow")
