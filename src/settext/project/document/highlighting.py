"""What each piece of an entry's markup is, for an editor to colour. The text need not parse."""

import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import groupby

from settext.core.errors import SetTextError
from settext.core.source import Place, Source, read_decimal
from settext.markup.tokens import CommandToken, tokenize
from settext.project.document.interface import Document, Piece
from settext.project.symbols import NODE, SPEAKER
from settext.yarn.line_parser import TAG, UNITY_TAGS, tag_name
from settext.yarn.scanner import KEYWORD, Cursor

_STRING = r'"(?:[^"\\]|\\.)*+"'
YARN_MARKUP = re.compile(
    rf"\\.|//.*|#(?:://|(?!//)[^\s#<])*+|<<(?:{_STRING}|(?!>>).)*+(>>)?"
    rf"|\{{(?:{_STRING}|[^}}])*+(\}})?|\[(?:{_STRING}|\\.|[^\]\[])*+(\])?"
)
"""What is not words in a line. A group matches if it is closed, which the scanner insists on."""
BODY = re.compile(r"^[ \t]*---.*", re.MULTILINE)

_LEAD = re.compile(r"\s*(?:(---+|===+|[-=]>)|(\w+\s*:)|)")
_KINDS = {"\\": "", "/": "comment", "#": "tag", "[": "marker", "<": "command", "{": "command"}


def highlights(document: Document) -> Iterator[tuple[Place, int, str]]:
    """Yield where a piece starts, its length in the file, and its kind. Plain words are none."""
    pieces = {id: list(document.pieces(text)) for id, text in document.texts.items()}
    for it in document.symbols:  # Only their meaning tells these from other words.
        entry = document.entries.get(id := str(it.place.line_id))
        if entry and it.kind in (NODE, SPEAKER) and it.place.path == entry.path:
            start, end = entry.offset_of(it.place), entry.offset_of(it.end)
            if start is not None and end and not it.is_implied:
                pieces[id].append((start, end, it.kind))
    for id, entry in document.entries.items():
        kinds, at = [""] * len(entry.text), 0
        for start, end, kind in pieces[id]:
            kinds[start:end] = [kind] * (end - start)
        for kind, run in groupby(kinds):
            start, at = at, at + len(list(run))
            if kind:
                yield from ((*it, kind) for it in _by_row(entry, start, at))


def _by_row(entry: Source, start: int, end: int) -> Iterator[tuple[Place, int]]:
    """A TOML string may go on in the next row anywhere, and spell a letter with several."""
    first, last = entry.place(start), entry.place(end)
    if first.line == last.line:
        yield first, (last.column or 0) - (first.column or 0)
        return
    for _, row in groupby(map(entry.place, range(start, end)), key=lambda it: it.line):
        places = list(row)
        yield places[0], (places[-1].column or 0) + 1 - (places[0].column or 0)


def pieces_in_line(text: str) -> Iterator[Piece]:
    with suppress(SetTextError):
        for token in tokenize(text + "|" * (text.count("|") % 2), literal_bars=True):
            if isinstance(token, CommandToken):
                at = token.span.start
                yield at, min(at + len(token.text), len(text)), "command"
                at += len(token.name) + 2
                for each in token.arguments:
                    yield at, at + len(each), "string" if read_decimal(each) is None else "number"
                    at += len(each) + 1


def pieces_in_node(text: str) -> Iterator[Piece]:
    body = BODY.search(text)
    for row in re.finditer(".+", text):
        is_header, at = not body or row.start() < body.start(), row.start()
        yield from ((at + a, at + b, kind) for a, b, kind in _in_row(row[0], is_header))


def _in_row(row: str, is_header: bool) -> Iterator[Piece]:
    lead = _LEAD.match(row)
    if lead and lead.lastindex and (is_header or lead[1]):
        yield *lead.span(lead.lastindex), "keyword"
        if lead[2]:
            yield from _expression(row, lead.end()) if lead[2].startswith("when") else ()
            return
    for found in YARN_MARKUP.finditer(row):
        (start, end), text = found.span(), found[0]
        yield start, end, _KINDS[text[0]]
        if keyword := KEYWORD.match(text):
            yield start, end, "keyword"
            inner = list(_expression(text, keyword.end()))
        elif text[0] in "<[{":
            values = re.finditer(rf"(?<!\\)\{{(?:{_STRING}|[^}}])*", text)
            inner = [it for each in values for it in _expression(each[0], 1, each.start())]
        else:
            continue
        yield from ((start + a, start + b, kind) for a, b, kind in inner)
    yield from ((*it.span(), "marker") for it in TAG.finditer(row) if tag_name(it) in UNITY_TAGS)


def _expression(text: str, start: int, margin: int = 0) -> Iterator[Piece]:
    cursor = Cursor(Source(text), start)
    while (token := cursor.peek())[1] not in ("", ">>", "//"):
        kind, word, at = token
        cursor.at = at + len(word)
        if kind == "name" and word not in ("and", "or", "not") and cursor.peek()[1] == "(":
            kind = "function"
        elif kind == "name":
            kind = "case" if "." in (text[at - 1], cursor.peek()[1]) else "keyword"
        yield margin + at, margin + cursor.at, kind
