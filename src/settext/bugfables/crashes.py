"""Crashes of the game that binding cannot see, since they depend on the script or the role."""

from settext.bugfables.limits import GAME_ROWS
from settext.core.errors import BadArgumentError
from settext.markup.binding import Call
from settext.markup.values import Entity, Role
from settext.script.script import Script

_DO_WITHOUT_CALLER = ("anim", "checkanim", "igcolmove", "kill")
_CALLER, _BUBBLE = Entity("caller"), Role.BUBBLE


def refuse_crash(call: Call, script: Script, role: Role) -> None:
    for table, row in call.rows:
        count = max(GAME_ROWS[table], len(script.table(table) or ()))
        if row >= count:
            raise BadArgumentError(f"there is no id {row} in {table}: its ids are 0 to {count - 1}")
    if role is _BUBBLE:
        name, arguments = call.spec.name, call.arguments
        if _needs_caller(call):
            raise BadArgumentError(f"this {name} needs the caller, and a bubble has none")
        if "speaker" in arguments and arguments.get("animation") == "instant":
            raise BadArgumentError("a speaker can be instant only in the main box, not in a bubble")


def _needs_caller(call: Call) -> bool:
    name, arguments = call.spec.name, call.arguments
    return (
        (_CALLER in arguments.values() and name not in _DO_WITHOUT_CALLER)
        or (name == "cardbattle" and arguments["opponent"] == "this")
        or (name == "destroydescbox" and arguments["option"] == "1")
    )
