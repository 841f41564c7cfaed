import unicodedata
from collections.abc import Iterator
from itertools import filterfalse

from settext.bugfables.limits import not_shown
from settext.bugfables.names import PLACEHOLDER
from settext.check.findings import Plain, Problem, Rule, Severity
from settext.core.errors import SetTextError
from settext.core.source import Place, Span
from settext.markup.tokens import Command
from settext.markup.values import Nested
from settext.runtime.setup import Setup
from settext.script.texts import ScriptText


def _pieces(text: str, span: Span, setup: Setup) -> Iterator[tuple[str, Span]]:
    """Yield what is shown as letters, inside bubbles, options, ruby and plurals too."""
    for token in setup.binder.tokenize(text, span):
        if not isinstance(token, Command):
            yield token
            continue
        try:
            call = setup.binder.bind(token)
        except SetTextError:
            continue  # Reported in its own right.
        for letters in call.letters():
            yield letters.text, token.span.shifted(letters.offset)
        for reference in call.references():
            if isinstance(reference, Nested):
                yield from _pieces(reference.text, token.span.shifted(reference.offset), setup)


def find(text: ScriptText, setup: Setup) -> Iterator[Problem]:
    font = setup.area.font
    has = font.can_draw if setup.rules.adapts_to_screen else font.has
    missing = {each for each in filterfalse(has, set(text.source.text)) if not each.isspace()}
    try:
        pieces = list(_pieces(text.source.text, Span(text.source), setup)) if missing else []
    except SetTextError:
        return
    for letters, span in pieces:
        if not setup.rules.adapts_to_screen:
            letters = PLACEHOLDER.sub(lambda found: " " * len(found[0]), letters)
        for offset, letter in enumerate(letters):
            if letter in missing:
                missing.remove(letter)
                yield problem(letter, span.shifted(offset).place, font.name)


def problem(letter: str, place: Place, font_name: str) -> Problem:
    name = f"U+{ord(letter):04X} {unicodedata.name(letter, '')}".strip()
    message = f"{font_name} has no '{letter}' ({name})"
    return Problem(place, message, group=font_name, item=letter, length=1)


RULE = Rule(
    "missing-glyph",
    Severity.WARNING,
    "The font lacks a letter, so the game gives it the width of a space and cannot draw it in "
    "that font. One warning lists all the letters that a font lacks; `--each` names every line. "
    "Japanese and Korean are checked only with the game's own fonts imported.",
    "Use another letter, or ship a font that has it and name it with --font.",
    "Dziękuję!",
    Plain(
        "The font lacks a letter",
        "The game's font does not have these letters, so they show as gaps or in another font.",
        "Write them another way if you can. If your language needs them, ask whoever sent you "
        "this report for a font that has them.",
    ),
    in_text=find,
)


def _find_not_shown(text: ScriptText, setup: Setup) -> Iterator[Problem]:
    source = text.source
    if setup.binder.dialect.has_game_limits:
        yield from (Problem(source.place(at), why) for at, why in not_shown(source.text))
        if (at := source.text.find("\r")) >= 0:
            yield Problem(source.place(at), "a carriage return alone ends no line in the game")


NOT_SHOWN = Rule(
    "not-shown",
    Severity.ERROR,
    "Under `game`: text is in Arabic, Hebrew, Devanagari or another script that runs from the "
    "right or joins its letters, a `plural` has a third form, or a line has a lone CR.",
    "Use letters that stand apart, two forms, and LF or CRLF line ends. A game of your own can "
    "draw these scripts and forms with --rules fit.",
    "|plural,5,kot,koty,kotów|",
    Plain(
        "The game cannot show this",
        "The game sets letters one by one from the left, and has only two forms for a number.",
        "Write it another way, or tell whoever sent you this report.",
    ),
    in_text=_find_not_shown,
)
