"""Makes a frozen event class for each command that reaches the host, from its forms."""

from dataclasses import dataclass, make_dataclass
from functools import cache
from typing import ClassVar

from settext.markup.kinds import kind_named
from settext.markup.spec import CommandSpec


@dataclass(frozen=True, eq=False, repr=False)
class Event:
    """Something for the host to do. Its fields are the command's parameters."""

    command: ClassVar[str]

    # Written once here, since having them generated doubles the time to make each class.

    def __eq__(self, other: object) -> bool:
        return vars(self) == vars(other) if type(other) is type(self) else NotImplemented

    def __hash__(self) -> int:
        return hash(tuple(vars(self).values()))

    def __repr__(self) -> str:
        fields = ", ".join(f"{name}={value!r}" for name, value in vars(self).items())
        return f"{type(self).__qualname__}({fields})"


@dataclass(frozen=True)
class StoryCommand(Event):
    """A command of a Yarn story that nobody has declared."""

    command: str  # type: ignore[misc]
    """Its first word."""
    text: str
    """All of it, with its expressions filled in."""


@dataclass(frozen=True)
class StoryCall(Event):
    """A story's `<<call>>` of one of the host's functions. Only `rollback` returns one."""

    command: str  # type: ignore[misc]
    """The function's name."""
    arguments: tuple[bool | float | str, ...]


def event_class(spec: CommandSpec) -> type[Event]:
    return _make_class(spec.name, spec.summary, spec.notation)


@cache  # Unbounded, since a class must keep its identity; there is one for each declared command.
def _make_class(name: str, summary: str, notation: tuple[str, ...]) -> type[Event]:
    fields = event_fields(CommandSpec(name, summary, notation, name)).items()
    namespace = {"command": name, "__doc__": summary}
    made = make_dataclass(
        class_name(name),
        fields,
        bases=(Event,),
        namespace=namespace,
        frozen=True,
        eq=False,
        repr=False,
    )
    made.__module__ = "settext.events"
    return made


def class_name(command: str) -> str:
    # `Event` itself is the base class.
    return "GameEvent" if command == "event" else command.title().replace("_", "")


def event_fields(spec: CommandSpec) -> dict[str, str]:
    """Return each field's name and type. A field that some form leaves out may be None."""
    types: dict[str, dict[str, None]] = {}
    for parameter in (each for form in spec.forms for each in form if each.name != "_"):
        kind = kind_named(parameter.kind)
        annotation = kind.annotation if kind else "object"
        names = [f"tuple[{annotation}, ...]"] if parameter.repeats else annotation.split(" | ")
        types.setdefault(parameter.name, {}).update(dict.fromkeys(names))
    for name, union in types.items():
        for form in spec.forms:
            if not any(each.name == name and (each.default or not each.optional) for each in form):
                union["None"] = None
    return {name: " | ".join(union) for name, union in types.items()}
