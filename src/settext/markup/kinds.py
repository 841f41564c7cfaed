"""The kinds of parameter: how each is read, and how the manual describes it."""

import re
from collections.abc import Callable
from functools import lru_cache, partial
from typing import NamedTuple, cast

from settext.bugfables.limits import GAME_SLOTS
from settext.core.source import NAME, Key, read_decimal, read_integer
from settext.fonts.font import ACTION_KEYS
from settext.layout.passage import read_color
from settext.markup.values import (
    FIT_DIALECT,
    Argument,
    Choices,
    Dialect,
    Entity,
    FlagTest,
    Letters,
    LineRef,
    Nested,
    Role,
    VariableRef,
    Word,
)

_VARIABLE = re.compile(r"\s*v(?:ar)?(\s*\d+\s*)", re.ASCII)
_LINE_BREAK = re.compile("[\n\r\u2028\u2029]")
OUT_OF_PARAMETER = str.maketrans("{}", "|,")


class MismatchError(Exception):
    """An argument is not of its kind. The message says what would be."""


class Kind(NamedTuple):
    read: Callable[[Argument, Dialect], object]
    annotation: str
    """The type that reaches an event."""
    description: str


def integer(argument: Argument, dialect: Dialect, wanted: str = "a whole number") -> int:
    number = read_integer(argument.text)
    if number is None:
        raise MismatchError(wanted)
    if not dialect.holds(number):
        raise MismatchError(f"a whole number that fits in {dialect.integer_bits} bits")
    return number


def _between(low: int, high: int, argument: Argument, dialect: Dialect) -> int:
    number = read_integer(argument.text)
    if number is None or not low <= number <= high:
        raise MismatchError(f"a whole number from {low} to {high}")
    return number


def _decimal(argument: Argument, dialect: Dialect) -> float:
    number = read_decimal(argument.text)
    if number is None:
        raise MismatchError("a number, with a point for decimals")
    return number


def _decimal_or(words: tuple[str, ...], argument: Argument, dialect: Dialect) -> float | None:
    return None if dialect.keyword(argument.text) in words else _decimal(argument, dialect)


def _boolean(argument: Argument, dialect: Dialect) -> bool:
    word = argument.text.strip().lower()
    if word not in ("true", "false"):
        raise MismatchError("true or false")
    return word == "true"


def one_of(words: tuple[str, ...], argument: Argument, dialect: Dialect) -> str:
    word = dialect.keyword(argument.text)
    if word and word not in words and not dialect.ignores_unknown_words:
        raise MismatchError(either(words))
    return word


def either(words: tuple[str, ...]) -> str:
    return " or ".join(filter(None, (", ".join(words[:-1]), words[-1])))


def _identifier(argument: Argument, dialect: Dialect) -> Key:
    if not dialect.names:
        return integer(argument, dialect)
    name = argument.text.strip()
    return name if is_name(name) else integer(argument, dialect, "a whole number or a name")


def _slot(bank: str, argument: Argument, dialect: Dialect) -> Key:
    if not dialect.has_game_limits:
        return _identifier(argument, dialect)
    return _between(0, GAME_SLOTS[bank] - 1, argument, dialect)


def _in_variable(argument: Argument, dialect: Dialect, may_hold_name: bool = False) -> VariableRef:
    return VariableRef(_slot("var", argument, dialect), may_hold_name)


def _item(argument: Argument, dialect: Dialect) -> Key | VariableRef:
    if match := _VARIABLE.fullmatch(argument.text):
        return _in_variable(Argument(match[1], argument.offset), dialect, True)
    return _identifier(argument, dialect)


def _value(argument: Argument, dialect: Dialect) -> int | VariableRef:
    if dialect.keyword(argument.text) == "money":
        return VariableRef(None)
    value = _item(argument, dialect)
    if isinstance(value, int):
        return value
    return VariableRef(value if isinstance(value, str) else value.slot)


def variable_named(name: str) -> VariableRef:
    """Return what a name such as `v3` or `money` stands for, where a check takes an id."""
    try:
        return cast(VariableRef, _value(Argument(name, 0), FIT_DIALECT))
    except MismatchError:  # No variable has so high a number.
        return VariableRef(name)


def _label(argument: Argument, dialect: Dialect) -> Key:
    text = argument.text.strip()
    if text and text[0] not in "+-0123456789":
        return text
    if read_integer(text) is None:
        raise MismatchError("a whole number or a name")
    return integer(argument, dialect)


def is_name(text: str) -> bool:
    return bool(NAME.fullmatch(text))


def _color(argument: Argument, dialect: Dialect) -> int | str:
    if (color := read_color(argument.text.strip())) is None:
        raise MismatchError("a whole number from 0 to 9, a code such as #c0392b, or a name")
    return color


def _action(argument: Argument, dialect: Dialect) -> int | str:
    word, number = dialect.keyword(argument.text), read_integer(argument.text)
    if word not in ACTION_KEYS and number not in range(10):
        raise MismatchError(f"a whole number from 0 to 9, {either(tuple(ACTION_KEYS))}")
    return word if number is None else number


def _reading(argument: Argument, dialect: Dialect) -> Letters:
    if _LINE_BREAK.search(argument.text):
        raise MismatchError("on one line")
    return Letters(argument.text.replace("}", ","), argument.offset)


def _base(argument: Argument, dialect: Dialect) -> Letters:
    if not argument.text.strip():
        raise MismatchError("some text")
    return _reading(argument, dialect)


def _flag_tests(argument: Argument, dialect: Dialect) -> tuple[FlagTest, ...]:
    parts = [part.strip() for part in argument.text.split("@")]
    if len(parts) == 1 and not dialect.names:
        return (FlagTest(_slot("flag", argument, dialect), True),)
    slots = [_slot("flag", Argument(part.removeprefix("-"), 0), dialect) for part in parts]
    # In a list, flag 0 counts as negated: the game tests the sign of the number.
    return tuple(
        FlagTest(slot, not part.startswith("-") and (slot != 0 or len(parts) == 1))
        for slot, part in zip(slots, parts, strict=True)
    )


def line(argument: Argument, dialect: Dialect, role: Role, table: str | None = None) -> LineRef:
    return LineRef(_identifier(argument, dialect), role, table)


def nested(argument: Argument, role: Role) -> Nested:
    return Nested(argument.text.translate(OUT_OF_PARAMETER), argument.offset, role)


def text_or_line(
    argument: Argument, dialect: Dialect, role: Role, table: str | None = None
) -> LineRef | Nested:
    if argument.text.startswith("@"):
        return nested(Argument(argument.text[1:], argument.offset + 1), role)
    try:
        return line(argument, dialect, role, table)
    except MismatchError:
        raise MismatchError("a line id, or @ and a text with } for each comma") from None


def _command(argument: Argument, dialect: Dialect) -> Nested:
    return Nested(f"|{argument.text}|", argument.offset - 1, Role.CALL)


def _line_kind(role: Role, table: str | None, description: str) -> Kind:
    return Kind(partial(line, role=role, table=table), "int | str", description)


def _slot_kind(bank: str, noun: str) -> Kind:
    description = f"{noun}: 0 to {GAME_SLOTS[bank] - 1} under `game`, any id under `fit`"
    return Kind(partial(_slot, bank), "int | str", description)


KINDS = {
    "int": Kind(integer, "int", "A whole number"),
    "float": Kind(_decimal, "float", "A number"),
    "nullable": Kind(partial(_decimal_or, ("null",)), "float | None", "A number, or `null`"),
    "scale": Kind(
        partial(_decimal_or, ("x", "y")),
        "float | None",
        "A number; `x` or `y` is the present height",
    ),
    "bool": Kind(_boolean, "bool", "`true` or `false`"),
    "switch": Kind(
        lambda argument, dialect: one_of(("true", "false"), argument, dialect) == "true",
        "bool",
        "`true` or `false`; under `game` anything else counts as false",
    ),
    "text": Kind(lambda argument, _: argument.text, "str", "Any text"),
    "letters": Kind(lambda argument, _: Letters(*argument), "str", "Text to show, as written"),
    "reading": Kind(_reading, "str", "Text on one line, with `}` for each comma"),
    "base": Kind(_base, "str", "As `reading`, but not empty"),
    "color": Kind(
        _color,
        "int | str",
        "0 to 9; `#rgb` or `#rrggbb`, each with optional alpha; or a name from the theme",
    ),
    "action": Kind(_action, "int | str", f"0 to 9, {either(tuple(ACTION_KEYS))}"),
    "word": Kind(
        lambda argument, dialect: dialect.keyword(argument.text),
        "str",
        "A keyword. With a list after it, any other word is an error under `fit`",
    ),
    "id": Kind(_identifier, "int | str", "A whole number or, under `fit`, a name"),
    "item": Kind(_item, "int | str", "An id, or `v3` or `var3` for the one in variable 3"),
    "value": Kind(
        _value, "int", "A whole number, `v3`, `var3`, `money` or, under `fit`, a variable's name"
    ),
    "invar": Kind(_in_variable, "int", "A variable, which holds the number meant"),
    "idvar": Kind(
        partial(_in_variable, may_hold_name=True),
        "int | str",
        "A variable, which holds the id meant",
    ),
    "label": Kind(_label, "int | str", "A whole number or a name"),
    "entity": Kind(
        lambda argument, dialect: Entity(_label(argument, dialect)),
        "int | str",
        "A character: a number, `caller`, `this` (the speaker) or a name",
    ),
    "flag": _slot_kind("flag", "A flag"),
    "var": _slot_kind("var", "A variable"),
    "string": _slot_kind("string", "A string"),
    "regional": _slot_kind("regional", "A regional flag"),
    "mapflag": _slot_kind("mapflag", "A map flag"),
    "flags": Kind(_flag_tests, "object", "A flag, or several joined by `@`; `-` negates one"),
    "line": _line_kind(Role.BOX, None, "A line id; -1 is the first common line"),
    "called": _line_kind(Role.CALL, None, "The id of a line to insert"),
    "menuline": _line_kind(Role.CALL, "MenuText", "A row of MenuText"),
    "commonline": _line_kind(Role.BOX, "CommonDialogue", "A row of CommonDialogue"),
    "bubble": Kind(
        partial(text_or_line, role=Role.BUBBLE),
        "str",
        "A line id, or `@` and a text with `{` for each bar and `}` for each comma",
    ),
    "caption": Kind(partial(text_or_line, role=Role.LABEL), "str", "As `bubble`, for a label"),
    "command": Kind(_command, "str", "The name of a command without parameters"),
}


@lru_cache(maxsize=256)
def kind_named(name: str) -> Kind | None:
    """Return a kind from `KINDS`, or one that a name such as `0..9` or `word(x|y)` spells."""
    if match := re.fullmatch(r"word\((.+)\)", name):
        return Kind(partial(one_of, tuple(match[1].split("|"))), "str", name)
    if match := re.fullmatch(r"(-?\d{1,9})\.\.(\d{1,9})", name):
        return Kind(partial(_between, int(match[1]), int(match[2])), "int", name)
    return KINDS.get(name)


PROMPT_TABLES = {"menu": "MenuText", "main": "MenuText", "card": "CardDialogue"}
PROMPT_SOURCES = "yesno", "map", *PROMPT_TABLES


def read_options(arguments: list[Argument], dialect: Dialect) -> Choices:
    source = dialect.keyword(arguments[0].text)
    if dialect.names and "=" in source:
        return _pairs(arguments, dialect)
    if len(arguments) < 3:
        raise MismatchError("yesno and two ids, or a source, a layout, a count, ids and labels")
    try:
        one_of(PROMPT_SOURCES, arguments[0], dialect)
    except MismatchError as sources:
        raise MismatchError(f"a list whose source is {sources}") from None
    if source == "yesno":
        _refuse_stray_word(arguments[3:], dialect)
        lines = tuple(line(argument, dialect, Role.BOX) for argument in arguments[1:3])
        cancel = _cancel(arguments[-1], 2) if len(arguments) > 3 else 1
        return Choices(lines, (Word("yes"), Word("no")), cancel, first=1)

    for part in arguments[1].text.split(";"):
        if part.startswith(("x", "$")) and read_decimal(part[1:]) is None:
            raise MismatchError(f"a list whose layout has a number after '{part[0]}'")
    count = integer(arguments[2], dialect)
    rest = arguments[3:]
    if not 0 < 2 * count <= len(rest):
        raise MismatchError(f"a count above 0 and then that many ids and labels ({count} of each)")
    _refuse_stray_word(rest[2 * count :], dialect)
    table = PROMPT_TABLES.get(source)
    label_table = None if source == "card" else table
    return Choices(
        tuple(line(argument, dialect, Role.BOX, table) for argument in rest[:count]),
        tuple(
            text_or_line(each, dialect, Role.LABEL, label_table) for each in rest[count:][:count]
        ),
        _cancel(arguments[-1], count),
        first=3,
    )


def _pairs(arguments: list[Argument], dialect: Dialect) -> Choices:
    pairs = arguments[:-1] if arguments[-1].text.startswith("$") else arguments
    lines, labels = [], []
    for text, offset in pairs:
        target, equals, label = text.partition("=")
        if not equals:
            raise MismatchError("ID=LABEL pairs, with } for a comma inside a label")
        lines.append(line(Argument(target, offset), dialect, Role.BOX))
        labels.append(nested(Argument(label, offset + len(target) + 1), Role.LABEL))
    return Choices(tuple(lines), tuple(labels), _cancel(arguments[-1], len(pairs)))


def _refuse_stray_word(surplus: list[Argument], dialect: Dialect) -> None:
    if dialect.ignores_unknown_words or not surplus or surplus[-1].text.startswith("$"):
        return
    if dialect.keyword(surplus[-1].text) not in ("", "none", "-1"):
        raise MismatchError("a list with nothing after it but a cancel option, such as $0 or none")


def _cancel(argument: Argument, count: int) -> int | None:
    if not argument.text.startswith("$"):
        return None
    index = read_integer(argument.text[1:])
    if index is None or not -1 <= index < count:
        raise MismatchError(f"a list whose cancel option is from $0 to ${count - 1}")
    return None if index == -1 else index
