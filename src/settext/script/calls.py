"""Finds the commands of a string without running it."""

from collections.abc import Iterator

from settext.commands.binding import Binder, Call
from settext.commands.party import speaker_key
from settext.commands.values import Nested
from settext.markup.errors import SetTextError
from settext.markup.source import Key, Span
from settext.markup.tokens import Command


def calls_in(text: str, span: Span, binder: Binder) -> Iterator[tuple[Call, Span]]:
    """Yield each sound command, also inside parameters. Faults are reported in their own right."""
    try:
        tokens = binder.tokenize(text, span)
    except SetTextError:
        return
    for token in tokens:
        if not isinstance(token, Command):
            continue
        try:
            call = binder.bind(token)
        except SetTextError:
            continue
        yield call, token.span
        for part in call.references():
            if isinstance(part, Nested):
                yield from calls_in(part.text, token.span.shifted(part.offset), binder)


def speaker_named_by(call: Call) -> Key | None:
    """Return who speaks after a command, or in its bubble, if it says."""
    names_one = call.spec.action in ("tail", "next", "blank", "minibubble")
    if not (names_one and (speaker := call.arguments.get("speaker"))):
        return None
    by = call.spec.presets.get("by")
    return speaker_key(speaker.name, by if isinstance(by, str) else None)
