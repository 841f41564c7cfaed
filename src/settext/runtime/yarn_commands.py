"""Makes an event of a story's `<<command>>`, with typed fields if the host has declared it."""

import re

from settext.core.errors import BadArgumentError, UsageError, excerpt
from settext.markup.commands import HostCommands, host_spec
from settext.markup.events import Event, StoryCommand, event_class
from settext.markup.kinds import MismatchError, kind_named
from settext.markup.spec import CommandSpec, Parameter
from settext.markup.values import FIT_DIALECT, Argument, Entity, Letters, LineRef, VariableRef
from settext.yarn.machine import Order

_VALUE = "\0"
"""Stands for a value while a command is parted into words."""
_WORD = re.compile(r'"((?:[^"\\]|\\.)*)"(?!\S)|\S+')
_ESCAPE = re.compile(r'\\(["\\])')


def declared_commands(declared: HostCommands) -> dict[str, CommandSpec]:
    """Return them by name in lower case. Any name will do, since SetText's mean nothing here."""
    return {
        name.lower(): host_spec(name, (forms,) if isinstance(forms, str) else forms, _check)
        for name, forms in declared.items()
    }


def _check(name: str, parameter: Parameter) -> None:
    if not kind_named(parameter.kind) or parameter.limits:
        raise UsageError(f"in a story, '{name}' cannot take {parameter.name} in that way")
    if parameter.default:
        _read(parameter, parameter.default)


def event_of(text: str, declared: dict[str, CommandSpec], order: Order | None = None) -> Event:
    """With the `order` that made the text, each of its values stays in one argument."""
    name = [*text.split(maxsplit=1), ""][0]
    spec = declared.get(name.lower())
    if spec is None:
        return StoryCommand(name, text)
    words = (_words_of(order) if order else _parted(text))[1:]
    form = next((form for form in spec.forms if _takes(form, words)), None)
    if form is None:
        usage = " or ".join(_described(spec.name, form) for form in spec.forms)
        raise BadArgumentError(f"<<{excerpt(text)}>> does not fit its declaration; write {usage}")
    fields: dict[str, object] = {each.name: None for other in spec.forms for each in other}
    for index, parameter in enumerate(form):
        try:
            if parameter.repeats:
                fields[parameter.name] = tuple(_read(parameter, word) for word in words[index:])
            elif (word := words[index] if index < len(words) else parameter.default) is not None:
                fields[parameter.name] = _read(parameter, word)
        except MismatchError as wanted:
            cause = f"in <<{excerpt(text)}>>, {parameter.name} must be {wanted}"
            raise BadArgumentError(cause) from None
    fields.pop("_", None)
    return event_class(spec)(**fields)


def _words_of(order: Order) -> list[str]:
    template = ""
    values: list[str] = []
    for written, text in zip(order.command.parts, order.parts, strict=True):
        # A value that gives the command's name may give its arguments too.
        if isinstance(written, str) or not template.strip():
            template += text
            values += _VALUE * text.count(_VALUE)
        else:
            template += _VALUE
            values.append(text)
    left = iter(values)
    return [re.sub(_VALUE, lambda _: next(left), word) for word in _parted(template)]


def _parted(text: str) -> list[str]:
    """Spaces part words, except between double quotes."""
    return [
        found[0] if found[1] is None else _ESCAPE.sub(r"\1", found[1])
        for found in _WORD.finditer(text)
    ]


def _takes(form: tuple[Parameter, ...], words: list[str]) -> bool:
    has_room = len(words) <= len(form) or any(each.repeats for each in form)
    return (
        has_room
        and len(words) >= sum(not each.optional for each in form)
        and all(
            FIT_DIALECT.keyword(word) in parameter.keywords
            for parameter, word in zip(form, words, strict=False)
            if parameter.keywords
        )
    )


def _read(parameter: Parameter, word: str) -> object:
    kind = kind_named(parameter.kind)
    assert kind
    value = kind.read(Argument(word, 0), FIT_DIALECT)
    if isinstance(value, LineRef):
        return value.id
    if isinstance(value, Entity):
        return value.name
    # SetText's ways to name a variable or to spell a comma mean nothing in a story.
    if isinstance(value, VariableRef):
        raise MismatchError("a number; write a variable as {$name}")
    return word if isinstance(value, Letters) else value


def _described(name: str, form: tuple[Parameter, ...]) -> str:
    words = [
        ("[{}]" if each.optional else "{}").format(
            "/".join(each.keywords) or each.name.upper() + "..." * each.repeats
        )
        for each in form
    ]
    return f"<<{' '.join([name, *words])}>>"
