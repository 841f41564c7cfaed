"""Makes events of a story's `<<command>>` and `[marker/]`, typed as the host has declared them."""

import re

from settext.core.errors import BadArgumentError, UsageError, excerpt
from settext.markup.commands import HostCommands, host_spec
from settext.markup.events import Event, StoryCommand, event_class
from settext.markup.kinds import MismatchError, kind_named
from settext.markup.spec import CommandSpec, Parameter
from settext.markup.values import FIT_DIALECT, Argument, Entity, Letters, LineRef, VariableRef
from settext.yarn.machine import Order
from settext.yarn.markup import STANDARD, Attribute
from settext.yarn.values import text_of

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


def event_of(order: Order, declared: dict[str, CommandSpec]) -> Event:
    text, name = order.text, [*order.text.split(maxsplit=1), ""][0]
    spec = declared.get(name.lower())
    if spec is None:
        return StoryCommand(name, text)
    words = _words_of(order)[1:]
    form = next((form for form in spec.forms if _takes(form, words)), None)
    if form is None:
        usage = " or ".join(describe_command(spec.name, form) for form in spec.forms)
        raise BadArgumentError(f"<<{excerpt(text)}>> does not fit its declaration; write {usage}")
    given = {
        each.name: words[at : None if each.repeats else at + 1] for at, each in enumerate(form)
    }
    return _event(spec, form, given, f"<<{excerpt(text)}>>")


def marker_event(marker: Attribute, declared: HostCommands) -> Event | None:
    """Return the event of a marker that encloses nothing and has a declared command's name."""
    name = marker.name
    own = {each: forms for each, forms in declared.items() if each.lower() == name.lower()}
    if not own or marker.end > marker.start or name in STANDARD:
        return None
    [spec] = declared_commands(own).values()
    for form in spec.forms:
        names = [each.name for each in form]
        # `[boom=3/]` gives the first parameter.
        given = {
            names[0] if key == name and names and key not in names else key: [text_of(value)]
            for key, value in marker.properties.items()
            if key != "trimwhitespace"
        }
        if {each.name for each in form if not each.optional} <= given.keys() <= set(names):
            return _event(spec, form, given, f"[{name}/]")
    usages = (" ".join([name, *(f"{each.name}=…" for each in form)]) for form in spec.forms)
    usage = " or ".join(f"[{each}/]" for each in usages)
    raise BadArgumentError(f"[{name}/] does not fit its declaration; write {usage}")


def _event(
    spec: CommandSpec, form: tuple[Parameter, ...], given: dict[str, list[str]], written: str
) -> Event:
    fields: dict[str, object] = {each.name: None for other in spec.forms for each in other}
    for parameter in form:
        words = given.get(parameter.name, [])
        try:
            if parameter.repeats:
                fields[parameter.name] = tuple(_read(parameter, word) for word in words)
            elif (word := words[0] if words else parameter.default) is not None:
                fields[parameter.name] = _read(parameter, word)
        except MismatchError as wanted:
            raise BadArgumentError(f"in {written}, {parameter.name} must be {wanted}") from None
    fields.pop("_", None)
    return event_class(spec)(**fields)


def _words_of(order: Order) -> list[str]:
    """Each of its values stays in one word."""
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
    return [re.sub(_VALUE, lambda _: next(left), word) for word in words_in(template)]


def words_in(text: str) -> list[str]:
    """Spaces part words, except between double quotes."""
    return [
        found[0] if found[1] is None else _ESCAPE.sub(r"\1", found[1])
        for found in _WORD.finditer(text)
    ]


def _takes(form: tuple[Parameter, ...], words: list[str]) -> bool:
    has_room = len(words) <= len(form) or any(each.repeats for each in form)
    keyed = ((it, word) for it, word in zip(form, words, strict=False) if it.keywords)
    has_keywords = all(FIT_DIALECT.keyword(word) in it.keywords for it, word in keyed)
    return has_room and has_keywords and len(words) >= sum(not each.optional for each in form)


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


def describe_command(name: str, form: tuple[Parameter, ...]) -> str:
    """Spell a form as a story calls it, such as `<<pile COUNT>>`."""
    words = [
        ("[{}]" if each.optional else "{}").format(
            "/".join(each.keywords) or each.name.upper() + "..." * each.repeats
        )
        for each in form
    ]
    return f"<<{' '.join([name, *words])}>>"
