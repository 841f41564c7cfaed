"""A Yarn story's units as a catalogue's records, and how old records follow them."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from settext.building.briefings import room_for
from settext.check.story_files import name_under
from settext.commands.values import Role
from settext.engine.setup import Setup
from settext.script.cast import cast_of
from settext.script.settings import Settings
from settext.translation.catalog import NAME_PREFIX
from settext.translation.matching import partners
from settext.translation.names import NAME_ROOM
from settext.translation.records import Briefing, Record
from settext.translation.string_table import lock_of
from settext.translation.updating import paired
from settext.yarn.markup_syntax import RawText, Slot, pieces_of
from settext.yarn.tree import Story, Variable
from settext.yarn.units import StoryUnit, as_in_table, units_of


def story_records(
    story: Story, root: Path, shown: Setup, settings: Settings, *, is_table: bool
) -> Iterator[Record]:
    """Yield a story's units, untranslated. Bad markup is raised, since none could translate it."""
    box = room_for(Role.BOX, shown)
    names = cast_of(settings).names
    files = {each: name_under(root, Path(each)) for each in story.paths}
    for unit in units_of(story, splits_speakers=not is_table, names=names).values():
        line, source = unit.line, unit.line.span.source
        pieces = [] if unit.is_name else pieces_of(RawText.of(line))
        slots = [piece for piece in pieces if isinstance(piece, Slot)]
        room = NAME_ROOM if unit.is_name else "option, one short line"
        words = as_in_table(unit.text)
        briefing = Briefing(
            speaker=unit.speaker,
            room=room if unit.is_name or unit.is_option else box,
            file=files[source.path],
            line=source.line,
            placeholders=tuple(f"{{{slot.number}}}" for slot in slots),
            node=story.nodes[line.node].title,
            words=words,
            comment="" if unit.is_name else comment_on(unit),
        )
        yield Record(unit.id, lock_of(words) if is_table else unit.text, briefing=briefing)


def comment_on(unit: StoryUnit) -> str:
    """Say what the values are, and pass on the writer's tags and comment."""
    line = unit.line
    values = [
        f"{{{number}}} is ${value.name}"
        for number, value in enumerate(line.values)
        if isinstance(value, Variable)
    ]
    return "; ".join(filter(None, [*values, *(f"#{tag}" for tag in line.tags), line.comment]))


def updated_story(old: Sequence[Record], fresh: Sequence[Record], story: Story) -> list[Record]:
    """A tag says which entry is a line's. Untagged lines go by their words and neighbours."""
    sources = {each.id: each.source for each in fresh}
    # A string table may have no locks.
    old = [each if each.source else each._replace(source=sources.get(each.id, "")) for each in old]
    tags = {f"line:{line.id}" for line in story.lines.values() if line.tagged}
    settled = {each.id: at for at, each in enumerate(old) if each.is_obsolete}
    settled |= {each.id: at for at, each in enumerate(old) if not each.is_obsolete}
    settled = {key: at for key, at in settled.items() if key in tags and key in sources}

    def in_order(record: Record, at: int, is_settled: bool) -> Record:
        # Names are matched only among themselves: each stands in a file of its own.
        file = record.id.partition("~")[0] if record.id.startswith(NAME_PREFIX) else "story"
        text = f"\0{record.id}" if is_settled else record.source
        return record._replace(id=f"{file}:{at}#1", source=text)

    pairs = partners(
        [in_order(each, at, settled.get(each.id) == at) for at, each in enumerate(old)],
        [in_order(each, at, each.id in settled) for at, each in enumerate(fresh)],
    )
    certain = {at: settled[each.id] for at, each in enumerate(fresh) if each.id in settled}
    taken = set(certain.values())
    return paired(old, fresh, {new: at for new, at in pairs.items() if at not in taken} | certain)
