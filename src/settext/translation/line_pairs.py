"""Which lines of a translated file belong to which of its source, for every tool that asks."""

import re

from settext.core.alignment import Link, Piece, align
from settext.markup.binding import Binder
from settext.script.links import LinkGraph
from settext.script.script import Script

_FREE = re.compile(r"(next|blank|break)$|\w*line|\w*size|color|wavy|shaky|rainbow|f?wait")
"""The commands that translators add and drop."""


def line_pairs(source: Script, translated: Script, binder: Binder) -> list[Link]:
    """At a file's end, empty lines are in no link, nor are added ones that the file leads to."""
    sides = [[script.source(at).text for at in script] for script in (source, translated)]
    if added := {at + 1 for at in range(len(source), len(translated)) if sides[1][at].strip()}:
        targets = (link.target for link in LinkGraph([translated], binder).links())
        if added <= {each.line for each in targets if each.path == translated.path}:
            del sides[1][len(source) :]
    for side in sides:
        while side and not side[-1].strip():
            side.pop()
    ours, theirs = ({*map(_spelling, "".join(side).split("|"))} for side in sides)
    shared = ours & theirs
    # Where a bar is lost, a command is known by its name and the bar that it has left.
    names = "|".join(map(re.escape, sorted(binder.commands, key=len, reverse=True)))
    command = rf"(?:{names})(?:,[^| ]{{0,99}})?"
    any_command = re.compile(rf"\|?((?<=\|){command}|{command}(?=\|))\|?")

    def read(line: str) -> Piece:
        parts, words, marks = line.split("|"), "", set[str]()
        if len(parts) % 2 == 0:
            parts = ["", "|", *any_command.split(line)]
        for at, part in enumerate(parts):
            if at % 2 == 0:
                words += part
            elif not _FREE.match(spelling := _spelling(part)):
                # What only one file has, such as a translated speaker, tells no lines apart.
                marks.add(spelling if spelling in shared else spelling.partition(",")[0])
        if "@" in words:
            marks.add("@" * words.count("@"))
        return Piece(words.strip(), frozenset(marks))

    return align(sides[0], sides[1], read)


def _spelling(command: str) -> str:
    return command.partition(",@")[0].replace(" ", "").lower()
