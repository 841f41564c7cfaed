"""Binds a written command to its row of the table, with typed arguments.

A `Binder` knows the commands of one dialect. It keeps the `BoundCommand` of each recent command, so
running one again is a look-up and a call of its handler. It keeps the tokens of recent lines too.
"""

import re
from collections.abc import Container, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any

from settext.bugfables.limits import limits_for
from settext.core.errors import (
    BadArgumentError,
    SetTextError,
    UnclosedCommandError,
    UnknownCommandError,
    excerpt,
    suggestion,
)
from settext.core.limits import CHARACTERS
from settext.core.source import Source, Span, new_tuple
from settext.markup.kinds import MismatchError, either, kind_named, read_options
from settext.markup.lost_bars import BarReader
from settext.markup.spec import Category, CommandSpec, Parameter
from settext.markup.tokens import CommandToken, Token, tokenize, with_bars
from settext.markup.values import (
    Argument,
    Choices,
    Dialect,
    Entity,
    Letters,
    LineRef,
    Nested,
    VariableRef,
)

_LOST_COMMA = re.compile(r"([a-z]+)\s*[\d@\s\uff0c\u3001;.:-]")
_FLAG_START = re.compile(r"(?:^|@)\s*-?")
_LEADING_KINDS = frozenset(
    ("line", "called", "menuline", "commonline", "bubble", "caption", "command", "options")
)
_LIST_ITEMS_ONLY = (-1, -2, -3)
_CALLS_KEPT = _LINES_KEPT = 4096
_LONGEST_KEPT = 2000


@dataclass(slots=True)
class BoundCommand:
    """A command and its arguments. Parameters of the forms not taken are None."""

    spec: CommandSpec
    arguments: Mapping[str, Any]
    keywords: dict[str, Any]
    """What its handler is given."""
    variables: tuple[str, ...]
    """The keywords whose values are known only when it runs."""
    rows: Sequence[tuple[str, int]]
    """The table and id of each item, medal or quest that must exist in the game."""
    form: tuple[Parameter, ...] = field(compare=False)
    text: str = field(compare=False)
    _references: list[LineRef | Nested] | None = field(default=None, compare=False)

    @property
    def category(self) -> Category:
        """`var` shows a variable, but with a value it sets one."""
        is_setting = self.spec.action == "var" and self.arguments["value"] is not None
        return Category.EFFECT if is_setting else self.spec.category

    @property
    def offsets(self) -> list[int]:
        """Of each argument as written, from the opening bar."""
        offsets, offset = [], 0
        while offset := self.text.find(",", offset) + 1:
            offsets.append(offset)
        return offsets

    def references(self) -> Sequence[LineRef | Nested]:
        """Return every line and piece of markup that this call can lead to."""
        if self._references is None:
            parts = self.parts(_LEADING_KINDS)
            self._references = [part for _, part, _ in parts if self.leads_to(part)]
        return self._references

    def letters(self) -> Iterator[Letters]:
        """Yield every parameter that can show as text."""
        return (part for _, part, _ in self.parts() if isinstance(part, Letters))

    def parts(self, kinds: Container[str] = ()) -> Iterator[tuple[Parameter, Any, int]]:
        """Yield each single value, or those of some kinds, with its offset from the opening bar.

        A default has 0.
        """
        for index, parameter in enumerate(self.form):
            if kinds and parameter.kind not in kinds:
                continue
            value, offsets = self.arguments.get(parameter.name), self.offsets[index:]
            if isinstance(value, Choices):
                offsets, value = offsets[value.first :], (*value.lines, *value.labels)
            elif parameter.kind == "flags":
                flags = self.text[offsets[0] :].partition(",")[0]
                offsets = [offsets[0] + it.end() for it in _FLAG_START.finditer(flags)]
            for number, part in enumerate(value if type(value) is tuple else (value,)):
                yield parameter, part, offsets[number] if number < len(offsets) else 0

    def leads_to(self, part: object) -> bool:
        if isinstance(part, LineRef):
            # To `pickitem`, the first three common lines mean "stay", "swap" and "drop".
            return self.spec.name != "pickitem" or part.id not in _LIST_ITEMS_ONLY
        return isinstance(part, Nested)


class Binder:
    def __init__(
        self, dialect: Dialect, commands: Mapping[str, CommandSpec], of_fit: Container[str]
    ) -> None:
        """`of_fit` names the commands that only the other dialect may have, for an error's sake."""
        self.dialect, self.commands, self._of_fit = dialect, commands, of_fit
        self.calls: dict[str, BoundCommand] = {}
        """The recent commands, by how they are written."""
        self._can_lead = lru_cache(maxsize=512)(self._has_leading_kind)
        self._tokens: dict[Source, list[Token]] = {}
        self._bars = BarReader(self.commands, self._sound_call, dialect.literal_bars)

    def tokenize(self, text: str, span: Span | None = None) -> list[Token]:
        try:
            return tokenize(text, span, literal_bars=self.dialect.literal_bars)
        except UnclosedCommandError as error:
            raise self._bars.fault_in(text, span) or error from None

    def tokens_of(self, line: Source) -> list[Token]:
        """Return a line's tokens, which are shared and must not be changed."""
        text = line.text
        # A subclass may hold more than equality compares.
        is_kept = "|" in text and len(text) < _LONGEST_KEPT and type(line) is Source
        if not (is_kept and (tokens := self._tokens.get(line))):
            tokens = self.tokenize(text, new_tuple(Span, (line, 0, False)))
            if is_kept:
                if len(self._tokens) >= _LINES_KEPT:
                    self._tokens.clear()
                self._tokens[line] = tokens
        return tokens

    def bind(self, token: CommandToken) -> BoundCommand:
        try:
            return self._bind_text(token.text)
        except SetTextError as error:
            raise self._bars.fault_behind(token) or error.at(token.span.place) from None

    def walk(
        self, text: str, span: Span, *, stops_at_lost_bar: bool = False
    ) -> Iterator[tuple[Token, BoundCommand | SetTextError | None]]:
        """Yield each token, also inside parameters, and with a command its call or its fault."""
        try:
            is_line = text is span.source.text
            tokens = self.tokens_of(span.source) if is_line else self.tokenize(text, span)
        except SetTextError as fault:
            yield CommandToken(text, *span), fault
            return
        for token in tokens:
            if type(token) is not CommandToken:
                yield token, None
                continue
            try:
                call = self.calls.get(token.text) or self.bind(token)
            except SetTextError as fault:
                yield token, fault
                if stops_at_lost_bar and isinstance(fault, UnclosedCommandError):
                    return  # From here on, what reads as a command is text.
                continue
            yield token, call
            for part in call.references():
                if isinstance(part, Nested):
                    inner = token.span.shifted(part.offset)
                    yield from self.walk(part.text, inner, stops_at_lost_bar=stops_at_lost_bar)

    def references_in(self, text: str) -> Iterator[tuple[int, LineRef | Nested, int]]:
        """Yield what a text's sound commands lead to, between their offset and its own in them.

        Only those that can lead are bound.
        """
        pieces, offset = text.split("|"), 0
        if len(pieces) % 2 == 0 or len(text) > CHARACTERS:
            return
        in_turn = iter(pieces)
        for letters in in_turn:
            command = next(in_turn, "")
            offset += len(letters)
            may_lead = "," in command and self._can_lead(command.partition(",")[0])
            if may_lead and (call := self._sound_call(command)):
                for _, part, at in call.parts(_LEADING_KINDS):
                    if call.leads_to(part):
                        yield offset, part, at
            offset += len(command) + 2

    def _has_leading_kind(self, name: str) -> bool:
        spec = self.commands.get(name.strip().lower())
        forms = spec.forms if spec else ()
        return any(each.kind in _LEADING_KINDS for form in forms for each in form)

    def _sound_call(self, command: str) -> BoundCommand | None:
        try:
            return self._bind_text(with_bars(command))
        except SetTextError:
            return None

    def _bind_text(self, text: str) -> BoundCommand:
        if not (call := self.calls.get(text)):
            if len(self.calls) >= _CALLS_KEPT:
                self.calls.clear()
            call = self.calls[text] = self._parse(text)
        return call

    def _parse(self, text: str) -> BoundCommand:
        name, *texts = text[1:-1].split(",")
        spec = self.commands.get(name.strip().lower())
        if spec is None:
            raise self._unknown(name.strip().lower(), text)
        written, offset = [], len(name) + 2
        for each in texts:
            written.append(new_tuple(Argument, (each, offset)))
            offset += len(each) + 1
        form = self._form_for(written, spec)
        is_short = not form and written and spec.name in ("additem", "removeitem")
        if form is None or is_short:
            usage = " or ".join(describe(spec.name, form) for form in spec.forms)
            raise BadArgumentError(f"{excerpt(text)} lacks a parameter; write {usage}")
        if spec.exact and len(written) > len(form):
            advice = f"write {describe(spec.name, form)}, with }} for a comma in the text"
            raise BadArgumentError(f"{excerpt(text)} has too many parameters; {advice}")

        if len(written) > len(form) and not self.dialect.ignores_unknown_words:
            self._refuse_misspelt_keyword(text, spec, form, written)

        arguments: dict[str, Any] = dict(spec.no_arguments)
        for index, parameter in enumerate(form):
            try:
                arguments[parameter.name] = self._read(parameter, written, index)
            except MismatchError as wanted:
                raise _mismatch(text, parameter, index, str(wanted)) from None
        arguments.pop("_", None)
        rows: Sequence[tuple[str, int]] = ()
        if self.dialect.has_game_limits and spec.limited:
            _hold_to_limits(text, form, texts, arguments)
            rows = list(_rows(spec, arguments))
        keywords, variables = {**arguments, **spec.presets} if spec.presets else arguments, []
        for name, value in arguments.items():
            if (kind := type(value)) is Entity and value.name != "this":
                keywords = keywords | {name: value.name}
            elif kind is Entity or kind is VariableRef:
                variables.append(name)
        return BoundCommand(spec, arguments, keywords, tuple(variables), rows, form, text)

    def _form_for(self, written: list[Argument], spec: CommandSpec) -> tuple[Parameter, ...] | None:
        """Return the form that a call takes, unless it is too short for that."""
        for form in spec.forms:
            is_committed = False
            for index, parameter in enumerate(form):
                if (words := parameter.keywords) and index < len(written):
                    if self.dialect.keyword(written[index].text) not in words:
                        break
                    is_committed |= parameter.commits
            else:
                if _fills(form, written):
                    return form
                if is_committed:
                    break
        return None

    def _refuse_misspelt_keyword(
        self, text: str, spec: CommandSpec, taken: tuple[Parameter, ...], written: list[Argument]
    ) -> None:
        """Refuse a call such as `|setvar,mul,0,3|`, whose keyword a shorter form took as a name."""
        if any(each.repeats for each in taken):
            return
        for form in spec.forms[: spec.forms.index(taken)]:
            if len(form) <= len(taken) or not _fills(form, written):
                continue
            for index, (parameter, argument) in enumerate(zip(form, written, strict=False)):
                words = parameter.keywords
                if words and self.dialect.keyword(argument.text) not in words:
                    raise _mismatch(text, parameter, index, either(words))

    def _read(self, parameter: Parameter, written: list[Argument], index: int) -> object:
        kind = kind_named(parameter.kind)
        if kind is None:
            return read_options(written[index:], self.dialect)
        if parameter.repeats:
            return tuple(kind.read(argument, self.dialect) for argument in written[index:])
        if index < len(written):
            return kind.read(written[index], self.dialect)
        return parameter.default and kind.read(Argument(parameter.default, 0), self.dialect)

    def _unknown(self, name: str, text: str) -> SetTextError:
        if not name:
            return UnknownCommandError(f"{excerpt(text)} names no command; is a bar doubled?")
        if name in self._of_fit:
            return UnknownCommandError(f"'{name}' is not a command of the game, only of rules fit")
        if (match := _LOST_COMMA.match(name)) and match[1] in self.commands:
            return BadArgumentError(
                f"in {excerpt(text)}, '{match[1]}' needs a plain comma after it"
            )
        hint = suggestion(name, self.commands)
        return UnknownCommandError(f"'{excerpt(name, 30)}' is not a command{hint}")


def _fills(form: tuple[Parameter, ...], written: list[Argument]) -> bool:
    return len(written) >= len(form) or len(written) >= sum([not each.optional for each in form])


def _hold_to_limits(
    text: str, form: tuple[Parameter, ...], written: list[str], arguments: Mapping[str, Any]
) -> None:
    for index, (parameter, argument) in enumerate(zip(form, written, strict=False)):
        for limit in limits_for(parameter.limits, arguments):
            if not limit.accepts(argument):
                raise _mismatch(text, parameter, index, f"{limit.wanted}, or the game crashes")


def _rows(spec: CommandSpec, arguments: Mapping[str, Any]) -> Iterator[tuple[str, int]]:
    for parameter in spec.limited:
        if type(row := arguments[parameter.name]) is int:
            limits = limits_for(parameter.limits, arguments)
            yield from ((limit.table, row) for limit in limits if limit.table)


def _mismatch(text: str, parameter: Parameter, index: int, wanted: str) -> BadArgumentError:
    hint = " (\uff0c is a full-width comma)" if "\uff0c" in text else ""
    subject = parameter.name.replace("_", " ").strip() or f"parameter {index + 1}"
    subject = "the id" if subject == "line" else subject
    return BadArgumentError(f"in {excerpt(text)}, {subject} must be {wanted}{hint}")


_PLACEHOLDERS = {"line": "LINE_ID", "lines": "LINE_ID"}
"""A bare LINE would read as the number that an editor shows."""


def describe(name: str, form: tuple[Parameter, ...]) -> str:
    """Spell a form as a call, such as `|wait,SECONDS|`."""
    parts = [name]
    for each in form:
        placeholder = _PLACEHOLDERS.get(each.name, each.name.upper())
        word = "/".join(each.keywords) or placeholder + "..." * each.repeats
        parts.append(f"[,{word}]" if each.optional else f",{word}")
    return f"|{''.join(parts)}|"
