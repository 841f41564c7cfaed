"""A Yarn story's units as a catalogue's records."""

from collections.abc import Iterator
from pathlib import Path

from settext.markup.values import Role
from settext.project.story_files import name_under
from settext.runtime.setup import Setup
from settext.script.cast import cast_of
from settext.script.settings import Settings
from settext.translation.build.notes import room_for
from settext.translation.catalog import Entry, TranslatorNotes
from settext.translation.story import StoryUnit, as_in_table, source_of, story_units
from settext.translation.units import NAME_AREA
from settext.yarn.line_parser import RawText, Slot, pieces_of
from settext.yarn.tree import Story, Variable


def story_records(
    story: Story, root: Path, shown: Setup, settings: Settings, *, is_table: bool
) -> Iterator[Entry]:
    """Yield a story's units, untranslated. Bad markup is raised, since none could translate it."""
    box = room_for(Role.BOX, shown)
    names = cast_of(settings).names
    files = {each: name_under(root, Path(each)) for each in story.paths}
    for unit in story_units(story, splits_speakers=not is_table, names=names).values():
        line, source = unit.line, unit.line.span.source
        pieces = [] if unit.is_name else pieces_of(RawText.of(line))
        slots = [piece for piece in pieces if isinstance(piece, Slot)]
        room = NAME_AREA if unit.is_name else "option, one short line"
        words = as_in_table(unit.text)
        notes = TranslatorNotes(
            speaker=unit.speaker,
            text_area=room if unit.is_name or unit.is_option else box,
            file=files[source.path],
            line=source.line,
            placeholders=tuple(f"{{{slot.number}}}" for slot in slots),
            node=story.nodes[line.node].title,
            words=words,
            comment="" if unit.is_name else comment_on(unit),
        )
        yield Entry(unit.id, source_of(unit, is_table), for_translator=notes)


def comment_on(unit: StoryUnit) -> str:
    """Say what the values are, and pass on the writer's tags and comment."""
    line = unit.line
    values = [
        f"{{{number}}} is ${value.name}"
        for number, value in enumerate(line.values)
        if isinstance(value, Variable)
    ]
    return "; ".join(filter(None, [*values, *(f"#{tag}" for tag in line.tags), line.comment]))
