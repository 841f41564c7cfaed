"""What is left to run of a string, as ranges of saved lines and the little that is in no line."""

import re
from collections.abc import Callable, Sequence

from settext.engine.saves import schema
from settext.engine.saves.envelope import Data
from settext.layout.game_breaker import FEED
from settext.markup.source import Source
from settext.markup.tokens import Text, Token

LineNumber = Callable[[Source], int]
"""Puts a line in the save's table, and returns its position there."""


def write_source(source: Source) -> Data:
    where = [source.line, source.column]
    return {"text": source.text} | schema.filled(
        {
            "file": None if source.path == "<text>" else re.split(r"[/\\]", source.path)[-1],
            "id": source.line_id,
            "at": None if where == [1, 1] else where,
            "quoted": source.quoted,
        }
    )


def read_source(data: Data) -> Source:
    line, column = data.get("at", (1, 1))
    # Earlier saves call the texts of a script that was given as a mapping <line ID>.
    place = re.sub("^<line ", "<id ", data.get("file", "<text>")), line, column, data.get("id")
    return Source(data["text"], *place, data.get("quoted", ""))


def is_in_its_line(token: Token) -> bool:
    source, start, pinned = token.span
    return not pinned and source.text.startswith(token.text, start)


def write_token(token: Token, number: LineNumber) -> Data:
    source, start, pinned = token.span
    if token is FEED:
        return {"feed": True}
    if is_in_its_line(token):
        return {"line": number(source), "from": start, "to": start + len(token.text)}
    piece: Data = {"text" if type(token) is Text else "markup": token.text}
    piece |= {"line": number(source), "at": start}
    # The game's breaker replaces these two commands, adds `line`, and takes feeds out of commands.
    replaced = ("|sstring,", "|menu,") if pinned else "|"
    stands_in = source.text.startswith(replaced, start) or (pinned and token.text == "|line|")
    return piece | schema.filled({"pinned": pinned, "stands_in": stands_in})


def write_level(tokens: Sequence[Token], index: int, number: LineNumber) -> list[Data]:
    """Return the tokens from `index` on. A line that is used up leaves an empty range."""
    pieces: list[Data] = []
    last = next((tokens[at] for at in range(index - 1, -1, -1) if tokens[at] is not FEED), None)
    if last and is_in_its_line(last):
        anchor = write_token(last, number)
        pieces.append(anchor | {"from": anchor["to"]})
    for token in tokens[index:]:
        piece = write_token(token, number)
        before = pieces[-1] if pieces else {}
        if "to" in piece and (before.get("line"), before.get("to")) == (
            piece["line"],
            piece["from"],
        ):
            before["to"] = piece["to"]
        else:
            pieces.append(piece)
    return pieces
