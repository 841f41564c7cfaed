"""Reads the parameters of `prompt`, whose number depends on one of them."""

from settext.commands.kinds import MismatchError, integer, line, nested, one_of, text_or_line
from settext.commands.values import Argument, Choices, Dialect, Role, Word
from settext.markup.numbers import read_decimal, read_integer

_TABLES = {"menu": "MenuText", "main": "MenuText", "card": "CardDialogue"}


def read_options(arguments: list[Argument], dialect: Dialect) -> Choices:
    source = dialect.keyword(arguments[0].text)
    if dialect.names and "=" in source:
        return _pairs(arguments, dialect)
    if len(arguments) < 3:
        raise MismatchError("yesno and two ids, or a source, a layout, a count, ids and labels")
    try:
        one_of(("yesno", "map", *_TABLES), arguments[0], dialect)
    except MismatchError as sources:
        raise MismatchError(f"a list whose source is {sources}") from None
    if source == "yesno":
        _refuse_stray_word(arguments[3:], dialect)
        lines = tuple(line(argument, dialect, Role.BOX) for argument in arguments[1:3])
        cancel = _cancel(arguments[-1], 2) if len(arguments) > 3 else 1
        return Choices(lines, (Word("yes"), Word("no")), cancel)

    for part in arguments[1].text.split(";"):
        if part.startswith(("x", "$")) and read_decimal(part[1:]) is None:
            raise MismatchError(f"a list whose layout has a number after '{part[0]}'")
    count = integer(arguments[2], dialect)
    rest = arguments[3:]
    if not 0 < 2 * count <= len(rest):
        raise MismatchError(f"a count above 0 and then that many ids and labels ({count} of each)")
    _refuse_stray_word(rest[2 * count :], dialect)
    table = _TABLES.get(source)
    label_table = None if source == "card" else table
    return Choices(
        tuple(line(argument, dialect, Role.BOX, table) for argument in rest[:count]),
        tuple(
            text_or_line(each, dialect, Role.LABEL, label_table) for each in rest[count:][:count]
        ),
        _cancel(arguments[-1], count),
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
