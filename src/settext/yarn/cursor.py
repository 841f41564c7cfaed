"""Reads the words and expressions of one line of a file, from left to right."""

import math
import re

from settext.markup import limits
from settext.markup.errors import excerpt
from settext.markup.source import Source, Span
from settext.yarn import faults
from settext.yarn.faults import StoryError
from settext.yarn.tree import Binary, Call, Expression, Literal, Member, Unary, Variable

DEPTH = 2 * limits.NESTING
"""Of an expression's tree, in which each operator of `a + b + c` is a level."""

# Yarn allows nearly all that is not ASCII in a name, emoji too, but no space or punctuation.
_NOT_IN_NAMES = r"\x00-/:-@\[-^`{-\xa7\s«»¿×÷\u2010-\u2027\u3001-\u3003"
NAME = re.compile(rf"(?![0-9])[^{_NOT_IN_NAMES}]+")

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

    def variable(self) -> Variable:
        word, span = self.take("variable", "a variable, such as $gold")
        return Variable(word[1:], span)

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
            left = Binary(operator, left, right, self.span(start))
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
            return Literal(float(word), span), 0
        if kind == "variable":
            return Variable(word[1:], span), 0
        if kind == "string":
            return Literal(self._unquoted(word, start), span), 0
        if word in ("true", "false"):
            return Literal(word == "true", span), 0
        if word in ("-", "!", "not"):
            operand, depth = self._operand(nesting + 1)
            return Unary("-" if word == "-" else "not", operand, span), depth + 1
        if word == "(":
            inner = self._operation(0, nesting + 1)
            self.expect(")")
            return inner
        if word == "." or self.accept("."):
            case, _ = self.take("name", "the name of an enum's case")
            return Member(None if word == "." else word, case, span), 0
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
        return Call(function, tuple(arguments), span), deepest + 1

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
