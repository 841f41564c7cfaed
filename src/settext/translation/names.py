"""The names of a SetText script's speakers, as units of a catalogue."""

from collections.abc import Iterable
from typing import NamedTuple

from settext.commands.binding import Binder
from settext.commands.party import speaker_name
from settext.markup.source import Key, Place, Span
from settext.script.calls import calls_in, speaker_named_by
from settext.script.cast import cast_of
from settext.script.script import Script
from settext.translation.catalog import NAME_PREFIX

NAME_ROOM = "a speaker's name"


class Name(NamedTuple):
    id: str
    """Such as `speaker:Mira`."""
    text: str
    """What the theme calls the speaker, or else the script."""
    place: Place
    """Where it is first used."""


def names_in(scripts: Iterable[tuple[Script, Binder]]) -> dict[str, Name]:
    """Return them by id. A number or the caller has a name only if the theme gives one."""
    names: dict[str, Name] = {}
    for script, binder in scripts:
        in_theme = cast_of(script.settings).names
        for speaker, place in _speakers(script, binder).items():
            is_named = isinstance(speaker, str) and speaker not in ("null", "this")
            if text := in_theme.get(str(speaker), speaker_name(speaker) if is_named else None):
                name = Name(f"{NAME_PREFIX}{speaker}", text, place)
                names.setdefault(name.id, name)
    return names


def _speakers(script: Script, binder: Binder) -> dict[Key, Place]:
    speakers: dict[Key, Place] = {}
    for line in map(script.source, script):
        if not speakers:
            speakers["caller"] = line.place()
        for call, span in calls_in(line.text, Span(line), binder):
            if (speaker := speaker_named_by(call)) is not None and speaker not in speakers:
                speakers[speaker] = span.place
    return speakers
