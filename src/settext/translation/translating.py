"""One file of a script, in another language."""

from collections.abc import Iterator
from typing import NamedTuple

from settext.commands.binding import Binder
from settext.markup.source import Key
from settext.script.script import Script
from settext.translation.pairing import PairedCatalog
from settext.translation.units import Unit, file_name, units_in_line
from settext.translation.weaving import Woven, weave


class TranslatedLine(NamedTuple):
    id: Key
    units: list[Unit]
    woven: Woven


def translated_lines(
    script: Script, catalog: PairedCatalog, binder: Binder
) -> Iterator[TranslatedLine]:
    """Yield every line of a file, with those translations in it that are ready and sound."""
    name = file_name(script)
    for line_id in script:
        units = units_in_line(script, line_id, binder, name)
        text = script.source(line_id).text
        yield TranslatedLine(line_id, units, weave(text, units, catalog.translation_of, binder))
