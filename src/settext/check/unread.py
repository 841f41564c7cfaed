"""Says when a value that a user sets, to try a script out, is one that nothing reads."""

from collections.abc import Iterable, Iterator
from weakref import WeakKeyDictionary

from settext.check.rules.never_set import BANKS, Slot, SlotUses
from settext.core.errors import excerpt
from settext.core.source import Span
from settext.markup.binding import Binder, Call
from settext.markup.values import Variable
from settext.runtime.stub_host import slot_of, variable_of
from settext.script.roles import calls_in
from settext.script.script import Script
from settext.yarn import tree

_ANY_FLAG = Slot("flag", "<any>")
_READ_BY_THE_WAY = {
    "giveitem": (Slot("flag", 31),),
    "itemname": (Slot("flag", 681),),
    "itemvalue": (Slot("flag", 681),),
    "questprompt": (Slot("flag", 64), Slot("var", 0)),
    "lore": (Slot("var", 0),),
    "termacadecheck": (Slot("var", 28), Slot("var", 29)),
}

_known: WeakKeyDictionary[Script, dict[Binder, set[Slot]]] = WeakKeyDictionary()


def why_unread(assignment: str, scripts: Iterable[Script], binder: Binder) -> str | None:
    """The scripts are looked at only until one reads the slot."""
    slot = Slot(*slot_of(assignment))
    wanted = {slot, _ANY_FLAG} if slot.bank == "flag" else {slot}
    if slot.bank not in BANKS or any(wanted & _slots_read(each, binder) for each in scripts):
        return None
    return f"no line reads {BANKS[slot.bank]} {excerpt(str(slot.key))}"


def with_neighbours(script: Script) -> Iterator[Script]:
    """Yield a script, then the other files of its language and its base that can be read."""
    yield script
    yield from script.neighbours()


def why_unread_in_story(assignment: str, story: tree.Story) -> str | None:
    name = variable_of(assignment)
    terms = (term for each in _expressions(story) for term, _ in tree.terms_in(each))
    if any(isinstance(term, tree.Variable) and term.name == name for term in terms):
        return None
    return f"no node reads ${excerpt(name)}"


def _slots_read(script: Script, binder: Binder) -> set[Slot]:
    known = _known.setdefault(script, {})
    if binder not in known:
        uses, slots = SlotUses(), set[Slot]()
        for line in map(script.source, script):
            for call, span in calls_in(line.text, Span(line), binder):
                uses.add(call, span)
                slots.update(_also_read(call))
        slots.update(slot for slot, _ in uses.reads)
        # Adding to a variable, or editing a string, starts from what it holds.
        known[binder] = slots | {slot for slot in uses.sets if slot.bank in ("var", "string")}
    return known[binder]


def _also_read(call: Call) -> Iterator[Slot]:
    action, arguments = call.spec.action, call.arguments
    yield from _READ_BY_THE_WAY.get(action, ())
    if action == "flagvalue" and isinstance(arguments["slot"], Variable):
        yield _ANY_FLAG
    elif action == "breakflag":
        yield Slot("flag", arguments["slot"])
    elif action in ("checkvar", "checktrue") and isinstance(arguments["value"], str):
        yield Slot("var", arguments["value"])


def _expressions(story: tree.Story) -> Iterator[tree.Expression]:
    yield from (each.formula for each in story.declarations.values() if each.formula)
    for node in story.nodes.values():
        yield from (each.test for each in node.when if each.test)
        for statement in tree.walk(node.body):
            yield from tree.expressions_in(statement)
