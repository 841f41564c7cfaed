"""The words of a line as the player reads them, for lists, links and search."""

import re
from contextlib import suppress
from functools import cached_property

from settext.commands.binding import Call, binder_for
from settext.commands.values import FIT_DIALECT, GAME_DIALECT, Nested, Role
from settext.markup.errors import SetTextError
from settext.markup.source import Key
from settext.markup.tokens import Bar, Command, tokenize
from settext.preview.folding import folded
from settext.preview.spoken import APART, PICTURE, Piece, Words, gap_after, set_apart
from settext.script.script import Script
from settext.script.texts import field_uses

_BREAKS = ("line", "backline", "next", "blank", "prompt", "goto", "common")
_PICTURES = ("icon", "button", "stars")
_VALUES = (
    *("string", "call", "menu", "getfrommap", "var", "language_currency", "anstring", "area"),
    *("flagvalue", "getstorage", "cberrytotal", "medaltotal", "maxmedals"),
)
_WITH_WORDS = ("ruby", "language_plural", "minibubble", "prompt", "letterprompt", "var")
_FIELD_OR_PAGE_END = re.compile(r"@|\{|\}[^}|]*\}")
_GIST_LENGTH = 120

_BINDERS = binder_for(FIT_DIALECT), binder_for(GAME_DIALECT)


class Text:
    """One text of a file, with what is costly to work out from it."""

    def __init__(self, markup: str, script: Script) -> None:
        self.markup = markup
        self._is_node = script.path.lower().endswith(".yarn")
        self._is_row = bool(field_uses(script))

    @cached_property
    def words(self) -> Words:
        if not self._is_node:
            return words_in_markup(self.markup, self._is_row)
        from settext.preview.node_words import words_in_node

        return words_in_node(self.markup)

    @cached_property
    def gist(self) -> dict[str, object]:
        if self.words.has_letters:
            return {"text": self.words.start, "is_markup": False}
        body = self.markup.partition("---")[2].removesuffix("===") if self._is_node else self.markup
        return {"text": " ".join(body.split())[:_GIST_LENGTH], "is_markup": True}

    @cached_property
    def folded_words(self) -> str:
        return folded(self.words.text)

    @cached_property
    def folded_markup(self) -> str:
        return folded(self.markup)


_known: dict[str, dict[str, Text]] = {}
"""By path and markup, the texts that each file had when it was last looked at."""


def texts_in(script: Script) -> dict[Key, Text]:
    known = _known.get(script.path, {})
    markups = ((line_id, script.source(line_id).text) for line_id in script)
    texts = {line_id: known.get(markup) or Text(markup, script) for line_id, markup in markups}
    _known[script.path] = {text.markup: text for text in texts.values()}
    return texts


def gist(script: Script, line_id: Key) -> dict[str, object]:
    """Return the start of a text's words, or of its markup if it has none."""
    markup = script.source(line_id).text
    return (_known.get(script.path, {}).get(markup) or Text(markup, script)).gist


def words_in_markup(markup: str, is_row: bool = False, margin: int = 0) -> Words:
    """Options and bubbles come after the rest. An inserted value stays as it is written."""
    try:
        tokens = tokenize(markup, literal_bars=True)
    except SetTextError:
        return Words([], False)
    pieces: list[Piece] = []
    asides: list[Words] = []
    has_letters = False
    for token in tokens:
        start = margin + token.span.start
        end = start + len(token.text)
        if not isinstance(token, Command):
            text = "|" if isinstance(token, Bar) else token.text
            pieces += _in_fields(text, start) if is_row else [Piece(text, start, end)]
            has_letters = has_letters or bool(text.strip(" @"))
            continue
        spec = _BINDERS[0].commands.get(token.name.strip().lower())
        action = spec.action if spec else ""
        call = _bound(token) if action in _WITH_WORDS else None
        if action in _BREAKS and (gap := gap_after(pieces)):
            pieces.append(Piece(gap, start, end))
        elif action in _PICTURES:
            pieces.append(Piece(PICTURE, start, end))
        elif action in _VALUES and not (call and call.arguments["value"] is not None):
            pieces.append(Piece(token.text, start, end))
        if call and (letters := list(call.letters())):
            text, offset = letters[0] if action == "ruby" else letters[-1]
            pieces.append(Piece(text, start + offset, start + offset + len(text)))
            has_letters = True
        for part in call.references() if call else ():
            if isinstance(part, Nested) and part.role is not Role.CALL:
                asides.append(words_in_markup(part.text, margin=start + part.offset))
    for aside in asides:
        set_apart(pieces, aside.pieces)
    return Words(pieces, has_letters or any(each.has_letters for each in asides))


def _bound(command: Command) -> Call | None:
    """The words are the same under any rules that take the command."""
    for binder in _BINDERS:
        with suppress(SetTextError):
            return binder.bind(command)
    return None


def _in_fields(text: str, margin: int) -> list[Piece]:
    pieces, at = [], 0
    for found in _FIELD_OR_PAGE_END.finditer(text):
        pieces.append(Piece(text[at : found.start()], margin + at, margin + found.start()))
        pieces.append(Piece(APART, 0, 0))
        at = found.end()
    return [*pieces, Piece(text[at:], margin + at, margin + len(text))]
