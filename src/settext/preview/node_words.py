"""The words of a Yarn node as the player reads them."""

import re
from collections.abc import Iterator
from contextlib import suppress

from settext.markup.errors import SetTextError
from settext.markup.source import Source
from settext.preview.spoken import PICTURE, Piece, Words, gap_after, set_apart
from settext.yarn import markup_syntax as syntax
from settext.yarn import tree
from settext.yarn.markup_meanings import CHOICES
from settext.yarn.parsing import parse


def words_in_node(text: str) -> Words:
    """What cannot be read is left out."""
    margins = [0, *(found.end() for found in re.finditer(r"\r\n?|\n", text))]
    pieces: list[Piece] = []
    with suppress(SetTextError):
        statements = [it for node in parse([Source(text)]).nodes for it in tree.walk(node.body)]
        groups = (each for each in statements if isinstance(each, tree.Options | tree.LineGroup))
        alternatives = {id(item.line) for group in groups for item in group.items}
        was_apart = False
        for line in (each for each in statements if isinstance(each, tree.Line)):
            row = line.span.source
            margin = margins[row.line - 1] + row.column - 1
            said = [Piece(it, margin + start, margin + end) for it, start, end in _pieces(line)]
            if (is_apart := id(line) in alternatives) or was_apart:
                set_apart(pieces, said)
            else:
                pieces += [Piece(gap_after(pieces), 0, 0), *said]
            was_apart = is_apart
    return Words(pieces, any(piece.text.strip() for piece in pieces))


def words_in_line(line: tree.Line) -> Words:
    return Words(list(_pieces(line)), True)


def _pieces(line: tree.Line) -> Iterator[Piece]:
    """Offsets count in the line of the file."""
    raw, row = syntax.RawText.of(line), line.span.source.text
    try:
        parts = syntax.pieces_of(raw)
    except SetTextError:
        parts = syntax.pieces_as_written(raw)
    for part in parts:
        is_choice = isinstance(part, syntax.Marker) and part.name in CHOICES
        for each in _last_form(part) if isinstance(part, syntax.Marker) and is_choice else [part]:
            start = raw.span_at(each.start).start
            match each:
                case syntax.Letters("}") if row[start - 1] == "}":  # It needs no backslash.
                    yield Piece("}", start - 1, start)
                case syntax.Letters(letters) if not row.startswith(letters, start):
                    last = start + len(letters) - 1  # One such as `\#` ends them.
                    yield from (
                        Piece(letters[:-1], start, last),
                        Piece(letters[-1], last, last + 2),
                    )
                case syntax.Letters(letters):
                    yield Piece(letters, start, start + len(letters))
                case syntax.Colon() | syntax.Percent():
                    yield Piece(row[start], start, start + 1)
                case syntax.Slot(end=end):
                    yield Piece(row[start : (end := raw.span_at(end).start)], start, end)
                case syntax.Marker("br" | "icon" as name, end=end):
                    yield Piece(" " if name == "br" else PICTURE, start, raw.span_at(end).start)


def _last_form(marker: syntax.Marker) -> list[syntax.Letters | syntax.Slot | syntax.Percent]:
    forms = [given for name, given in marker.properties.items() if name != "value"]
    return list(forms[-1].parts) if forms else []
