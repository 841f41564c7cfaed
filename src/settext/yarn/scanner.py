"""Reads one line of a node's body: its words, expressions and tags."""

import math
import re
from dataclasses import replace
from typing import NamedTuple

from settext.core import limits
from settext.core.errors import excerpt
from settext.core.source import Source, Span
from settext.yarn import faults, tree
from settext.yarn.faults import StoryError
from settext.yarn.line_ids import Namer
from settext.yarn.tree import Condition, Expression, Line, Statement

DEPTH = 2 * limits.NESTING
"""Of an expression's tree, in which each operator of `a + b + c` is a level."""

# Yarn allows nearly all that is not ASCII in a name, emoji too, but no space or punctuation.
_NOT_IN_NAMES = r"\x00-/:-@\[-^`{-\xa7\s«»¿×÷\u2010-\u2027\u3001-\u3003"
NAME = re.compile(rf"(?![0-9])[^{_NOT_IN_NAMES}]+")

_SPACE = re.compile(r"\s*")
_TOKEN = re.compile(
    rf"""\s*(?:
      (?P<number>[0-9]+(?:\.[0-9]+)?|\.[0-9]+)
    | (?P<variable>\${NAME.pattern})
    | (?P<name>{NAME.pattern})
    | (?P<string>"(?:[^"\\]|\\.)*+")
    | (?P<sign>>>|<<|//|&&|\|\||[-+*/%<>=!]=|.)
    | (?P<end>))""",
    re.VERBOSE | re.DOTALL,
)

_SPELLINGS = {
    "&&": "and",
    "||": "or",
    "^": "xor",
    "is": "==",
    "eq": "==",
    "neq": "!=",
    "lt": "<",
    "lte": "<=",
    "gt": ">",
    "gte": ">=",
}
_LOOSEST_FIRST = ("and or xor", "== !=", "< <= > >=", "+ -", "* / %")
_BINDING = {sign: rank for rank, signs in enumerate(_LOOSEST_FIRST) for sign in signs.split()}


class Cursor:
    def __init__(self, source: Source, at: int = 0) -> None:
        self.source = source
        self.text = source.text
        self.at = at

    def span(self, at: int) -> Span:
        return Span(self.source, at)

    def fault(self, cause: str, at: int, code: str = faults.SYNTAX) -> StoryError:
        return StoryError(cause, self.source.place(at), code)

    def skip_space(self) -> int:
        space = _SPACE.match(self.text, self.at)
        assert space
        self.at = space.end()
        return self.at

    def peek(self) -> tuple[str, str, int]:
        """Return the kind, text and offset of the next token."""
        found = _TOKEN.match(self.text, self.at)
        assert found
        kind = found.lastgroup or "end"
        return kind, found[kind], found.start(kind)

    def accept(self, *words: str) -> str | None:
        _, word, start = self.peek()
        if word not in words:
            return None
        self.at = start + len(word)
        return word

    def expect(self, word: str) -> None:
        if not self.accept(word):
            raise self.unexpected(f"'{word}'")

    def take(self, kind: str, wanted: str) -> tuple[str, Span]:
        found, word, start = self.peek()
        if found != kind:
            raise self.unexpected(wanted)
        self.at = start + len(word)
        return word, self.span(start)

    def unexpected(self, wanted: str) -> StoryError:
        _, word, start = self.peek()
        found = f"found '{excerpt(word)}'" if word else "the line ends"
        hint = "; to compare, write ==" if word == "=" and wanted in ("'>>'", "')'") else ""
        return self.fault(f"expected {wanted}, but {found}{hint}", start)

    def variable(self) -> tree.Variable:
        word, span = self.take("variable", "a variable, such as $gold")
        return tree.Variable(word[1:], span)

    def expression(self) -> Expression:
        return self._operation(0, 0)[0]

    def _operation(self, loosest: int, nesting: int) -> tuple[Expression, int]:
        """Read operators that bind at least so tightly. Return the tree and its depth."""
        left, depth = self._operand(nesting)
        while True:
            _, word, start = self.peek()
            if depth > DEPTH:
                cause = f"this expression is over the limit of {DEPTH} operators in a row"
                raise self.fault(cause, start, faults.LIMIT)
            operator = _SPELLINGS.get(word, word)
            if _BINDING.get(operator, -1) < loosest:
                return left, depth
            self.at = start + len(word)
            right, right_depth = self._operation(_BINDING[operator] + 1, nesting + 1)
            left = tree.Binary(operator, left, right, self.span(start))
            depth = max(depth, right_depth) + 1

    def _operand(self, nesting: int) -> tuple[Expression, int]:
        kind, word, start = self.peek()
        span = self.span(start)
        if nesting > limits.NESTING:
            cause = f"this expression is nested past the limit of {limits.NESTING}"
            raise self.fault(cause, start, faults.LIMIT)
        if kind in ("sign", "end") and word not in ("(", "-", "!", "."):
            if word == '"':
                raise self.fault("this string has no closing quote", start)
            raise self.unexpected("a value")
        self.at = start + len(word)
        if kind == "number":
            if math.isinf(float(word)):
                raise self.fault("this number is too large", start)
            return tree.Literal(float(word), span), 0
        if kind == "variable":
            return tree.Variable(word[1:], span), 0
        if kind == "string":
            return tree.Literal(self._unquoted(word, start), span), 0
        if word in ("true", "false"):
            return tree.Literal(word == "true", span), 0
        if word in ("-", "!", "not"):
            operand, depth = self._operand(nesting + 1)
            return tree.Unary("-" if word == "-" else "not", operand, span), depth + 1
        if word == "(":
            inner = self._operation(0, nesting + 1)
            self.expect(")")
            return inner
        if word == "." or self.accept("."):
            case, _ = self.take("name", "the name of an enum's case")
            return tree.Member(None if word == "." else word, case, span), 0
        if self.accept("("):
            return self._call(word, span, nesting)
        raise self.fault(_bare_word(excerpt(word)), start)

    def _call(self, function: str, span: Span, nesting: int) -> tuple[Expression, int]:
        arguments: list[Expression] = []
        deepest = 0
        while not self.accept(")"):
            if arguments and not self.accept(","):
                raise self.unexpected("',' or ')'")
            argument, depth = self._operation(0, nesting + 1)
            arguments.append(argument)
            deepest = max(deepest, depth)
        return tree.Call(function, tuple(arguments), span), deepest + 1

    def _unquoted(self, string: str, start: int) -> str:
        def unescaped(escape: re.Match[str]) -> str:
            if escape[1] not in '"\\':
                cause = 'in a string, a backslash escapes only " and another backslash'
                raise self.fault(cause, start + 1 + escape.start())
            return escape[1]

        return re.sub(r"\\(.)", unescaped, string[1:-1])


def _bare_word(word: str) -> str:
    if word.lower() in ("true", "false"):
        return f"write '{word}' in lower case"
    if word == "null":
        return "Yarn has no null; a value is a number, a string, true or false"
    return f"'{word}' is no value; write ${word} for a variable, or \"{word}\" for a string"


_SPECIAL = re.compile(r"[\\{}#]|<<|//|\Z")
_TAG = re.compile(r"#[ \t]*((?:://|(?!//)[^\s#<])*+)")
_COMMAND_BREAK = re.compile(r"\{|>>|<<|\Z")
_HALF_END = re.compile(r">(?=\s*+(?:#|//|\Z))")
_UNCLOSED = "this command is not closed with >> on its line"
ENUM_KEYWORDS = ("enum", "case", "endenum")
KEYWORDS = (
    *("if", "elseif", "else", "endif", "once", "endonce", "set", "declare", "call", "jump"),
    *("detour", "return", "wait", *ENUM_KEYWORDS, "stop"),
)
# With anything after it, `stop` is a command of the host.
KEYWORD = re.compile(rf'<<\s*(?!stop\b(?!\s*>>))({"|".join(KEYWORDS)})(?=[\s>($!{{"]|\Z)')


class Declare(NamedTuple):
    variable: tree.Variable
    value: Expression
    type: tuple[str, Span] | None


class Case(NamedTuple):
    name: str
    value: Expression | None
    span: Span


_Content = Statement | Condition | Declare | Case | str | None


class BodyPiece(NamedTuple):
    kind: str
    """`->`, `=>`, the keyword of one of Yarn's commands, or else empty."""
    span: Span
    content: _Content = None
    """None also where it could not be read."""


class Scanner:
    """Reads the lines of one node."""

    def __init__(self, title: str, name: str, namer: Namer) -> None:
        self._title = title
        self._name = name
        self._namer = namer

    def piece(self, cursor: Cursor) -> BodyPiece:
        """Read the piece at the cursor. Further ones may follow a command on its line."""
        start = cursor.at
        opening, span = cursor.text[start : start + 2], cursor.span(start)
        if opening in ("->", "=>"):
            cursor.at += 2
            return BodyPiece(opening, span, self._line(cursor))
        if opening != "<<":
            return BodyPiece("", span, self._line(cursor))
        _require_end(cursor, start)
        keyword = KEYWORD.match(cursor.text, start)
        if not keyword:
            return BodyPiece("", span, _command(cursor))
        cursor.at = keyword.end()
        if keyword[1] in ("enum", "case"):
            span = cursor.span(cursor.peek()[2])
        content = self._content(keyword[1], cursor, span)
        cursor.expect(">>")
        _tags(cursor)
        return BodyPiece(keyword[1], span, content)

    def _content(self, keyword: str, cursor: Cursor, span: Span) -> _Content:
        """Read what follows a command's keyword."""
        match keyword:
            case "if" | "elseif":
                return Condition(cursor.expression(), None, span)
            case "else" if cursor.peek()[1] == "if":
                raise cursor.fault("write 'elseif' as one word", span.start)
            case "once":
                start = cursor.at
                test = cursor.expression() if cursor.accept("if") else None
                spelling = "".join(cursor.text[start : cursor.at].split())
                key = self._namer.name("once", self._name, spelling)
                return Condition(test, f"{self._name}.{key}", span)
            case "declare":
                variable = cursor.variable()
                if not cursor.accept("=", "to"):
                    raise cursor.unexpected("'=' and the variable's first value")
                value = cursor.expression()
                named = cursor.take("name", "a type") if cursor.accept("as") else None
                return Declare(variable, value, named)
            case "enum":
                return cursor.take("name", "the enum's name")[0]
            case "case":
                name, _ = cursor.take("name", "the case's name")
                return Case(name, cursor.expression() if cursor.accept("=", "to") else None, span)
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

    def _line(self, cursor: Cursor) -> Line:
        start = cursor.skip_space()
        text, values, anchors = _words(cursor)
        if not text:
            hint = "; to start a line with #, write \\#" if cursor.text[start:][:1] == "#" else ""
            raise cursor.fault(f"expected some text here{hint}", start)
        tags = _tags(cursor)
        condition = _line_condition(cursor)
        tags += _tags(cursor)
        end = len(cursor.text[: cursor.at].rstrip())
        rest = cursor.text[cursor.skip_space() :]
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


def _require_end(cursor: Cursor, start: int) -> None:
    """Otherwise a single `>` at the end is read as a comparison that lacks its right side."""
    if cursor.text.find(">>", start) < 0:
        half = _HALF_END.search(cursor.text, start)
        raise cursor.fault(_UNCLOSED, half.start() if half else start)


def _braced(cursor: Cursor) -> Expression | None:
    if not cursor.accept("{"):
        return None
    expression = cursor.expression()
    cursor.expect("}")
    return expression


def _command(cursor: Cursor) -> tree.Command:
    start = cursor.at
    cursor.at += 2
    cursor.skip_space()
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
    while tag := _TAG.match(cursor.text, cursor.skip_space()):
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
