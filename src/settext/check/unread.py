"""Says when a value that a user sets, to try a script out, is one that nothing reads."""

from collections.abc import Iterable

from settext.core.errors import excerpt
from settext.markup.binding import Binder
from settext.markup.commands import binder_for
from settext.markup.values import FIT_DIALECT
from settext.runtime.stub_host import slot_of, variable_of
from settext.script.links import ANY, BANKS, StateKey, accesses
from settext.script.script import Script


def why_unread(assignment: str, scripts: Iterable[Script], binder: Binder) -> str | None:
    """The scripts are looked at only until one reads the value."""
    bank, key = slot_of(assignment)
    if bank not in BANKS:
        return None
    wanted = StateKey(bank, key), StateKey(bank, ANY)
    for script in scripts:
        for access in accesses(script, binder):
            # Adding to a variable, or editing a string, starts from what it holds.
            if access.subject in wanted and (not access.sets or bank in ("var", "string")):
                return None
    return f"no line reads {BANKS[bank]} {excerpt(str(key))}"


def why_unread_in_story(assignment: str, story: Script) -> str | None:
    name = variable_of(assignment)
    found = accesses(story, binder_for(FIT_DIALECT))
    if any(it.subject.key == name and not (it.sets or it.is_implied) for it in found):
        return None
    return f"no node reads ${excerpt(name)}"
