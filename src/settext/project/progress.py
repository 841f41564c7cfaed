"""How much there is to translate, in words. Commands, markers and values are none."""

import re
from collections.abc import Iterable

from settext.core.source import Source, Span
from settext.fonts.font import count_words
from settext.project.words import words_in_markup
from settext.translation.pairing import AnyUnit
from settext.yarn.line_parser import Closer, Marker, MarkupError, PlainText, RawText, pieces_of
from settext.yarn.markup import CHOICES

_VALUE = re.compile(r"\|[^|]*\||@[A-Z0-9]+@")


def word_counts(units: Iterable[AnyUnit], syntax: str, language: str) -> dict[str, int]:
    """Return the words of each unit's source, by id. The arguments are a `CatalogSource`'s."""
    plain = _plain_yarn if syntax == "yarn" else _plain_settext
    return {unit.id: count_words(plain(unit.text), language) for unit in units}


def _plain_settext(text: str) -> str:
    return _VALUE.sub(" ", words_in_markup(text).text if "|" in text else text)


def _plain_yarn(text: str) -> str:
    try:
        pieces = pieces_of(RawText(text, Span(Source(text))))
    except MarkupError:
        return text
    plain = ""
    for piece in pieces:
        if isinstance(piece, PlainText):
            plain += piece.text
        elif isinstance(piece, Marker) and piece.name in CHOICES:  # One of its forms is read.
            forms = [form.parts for name, form in piece.properties.items() if name != "value"]
            plain += "".join(it.text for f in forms[-1:] for it in f if isinstance(it, PlainText))
        elif not isinstance(piece, Marker | Closer) or getattr(piece, "name", "") == "br":
            plain += " "
    return plain
