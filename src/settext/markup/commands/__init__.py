"""The command table: the game's 219 commands, the rich text of `fit`, and a host's own.

Each module here has a few groups of commands. To add one, write its handler in the module where it
belongs, under its group's decorator, with its forms in the notation of `spec.py`. A row that shares
a handler is added by a call. Binding, events, checks, catalogs, saves and the manual's list all
follow from the row. `tools/generate.py` writes that list and `events.pyi` anew.
"""

import keyword
import re
from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache

from settext.core.errors import UsageError
from settext.markup.binding import Binder
from settext.markup.commands import boxes, flow, inserts, prompts, state, text, world
from settext.markup.kinds import KINDS, MismatchError, kind_named
from settext.markup.spec import CommandSpec, Delivery, Parameter, command
from settext.markup.values import FIT_DIALECT, Argument, Dialect

GROUPS = {
    "Lines and sizes": text.LAYOUT,
    "Style": text.STYLE,
    "Speakers, boxes and bubbles": boxes.BOXES,
    "Typing": text.TYPING,
    "Inserts": inserts.INSERTS,
    "Flow": flow.FLOW,
    "Checks": flow.CHECKS,
    "Prompts": prompts.PROMPTS,
    "Flags and variables": state.SLOTS,
    "Items and quests": state.BELONGINGS,
    "Questions for the host": world.QUESTIONS,
    "Characters": world.CHARACTERS,
    "Camera and screen": world.CAMERA,
    "Sound": world.SOUND,
    "Scenes": world.SCENES,
    "Shops, stats and menus": world.PROGRESS,
    "Rendering hints": world.RENDERING,
    "Without effect": flow.INERT,
}

COMMANDS = {spec.name: spec for group in GROUPS.values() for spec in group}
RICH_COMMANDS = {spec.name: spec for spec in (*text.RICH_STYLE, *inserts.RICH_INSERTS)}
LINE_BREAKS = {name for name, spec in COMMANDS.items() if spec.action in ("line", "backline")}
EFFECTS = [
    spec.name for spec in (*text.STYLE, *text.RICH_STYLE) if spec.action in ("toggle", "glitchy")
]
"""The styles that one command turns on, and the same command off."""

HostCommands = Mapping[str, str | Sequence[str]]
"""A host's own commands: each name with its form, or forms, in the notation of `spec.py`."""

_BUILT_IN_KINDS = ("options", "bubble", "caption", "command", "flags", "letters", "base", "reading")


def binder_for(dialect: Dialect, host_commands: HostCommands | None = None) -> Binder:
    """Return a binder that knows the host's commands too. Equal requests share one."""
    if not host_commands:
        return _shared_binder(dialect, ())
    declared = tuple(
        (name.lower(), (forms,) if isinstance(forms, str) else tuple(forms))
        for name, forms in host_commands.items()
    )
    return _shared_binder(dialect, declared)


@lru_cache(maxsize=16)
def _shared_binder(dialect: Dialect, declared: tuple[tuple[str, tuple[str, ...]], ...]) -> Binder:
    built_in = COMMANDS | RICH_COMMANDS if dialect.has_rich_text else COMMANDS
    # A host may have its own `bold`, since the game has none.
    own = {}
    for name, forms in declared:
        if name in COMMANDS:
            raise UsageError(f"'{name}' is a command already; give yours another name")
        own[name] = host_spec(name, forms, _check_parameter)
    return Binder(dialect, built_in | own, RICH_COMMANDS)


def host_spec(
    name: str, forms: Sequence[str], check: Callable[[str, Parameter], None]
) -> CommandSpec:
    """`check` refuses what the script's language cannot take, and reads the parameter's default."""
    if not re.fullmatch(r"[A-Za-z][A-Za-z0-9_]*", name):
        raise UsageError(f"'{name}' cannot name a command; use letters, digits and _")
    spec = command(
        name,
        "The host's own.",
        *forms,
        run=world.tell_host,
        resume=world.after_host_command,
        action="host",
        delivery=Delivery.HOLD,
    )
    for parameter in (each for form in spec.forms for each in form):
        if keyword.iskeyword(parameter.name) or parameter.name == "command":
            raise UsageError(f"'{parameter.name}' cannot name a parameter of '{name}'")
        try:
            check(name, parameter)
        except MismatchError as wanted:
            cause = f"in '{name}', the default of {parameter.name} must be {wanted}"
            raise UsageError(cause) from None
    return spec


def _check_parameter(name: str, parameter: Parameter) -> None:
    if parameter.kind in _BUILT_IN_KINDS:
        raise UsageError(f"'{name}' cannot have a parameter of kind '{parameter.kind}'")
    if parameter.limits:
        raise UsageError(f"'{name}' cannot use the game's limits; give a kind such as 0..5")
    if parameter.default:
        kind = kind_named(parameter.kind) or KINDS["text"]
        kind.read(Argument(parameter.default, 0), FIT_DIALECT)
