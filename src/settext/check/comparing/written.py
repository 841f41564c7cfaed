"""A string's commands in one flat list, those inside bubbles and labels included."""

from collections.abc import Iterator
from typing import NamedTuple

from settext.check.findings import Stretch
from settext.core.errors import SetTextError, UnclosedCommandError
from settext.core.source import Place, Span
from settext.markup.binding import Binder, Call
from settext.markup.tokens import Command
from settext.markup.values import Nested, Role


class Written(NamedTuple):
    token: Command
    call: Call | None
    """None if the command is faulty, which is reported in its own right."""

    @property
    def name(self) -> str:
        return self.token.name.strip().lower()

    @property
    def stretch(self) -> Stretch:
        return Stretch(self.place(), len(self.token.text))

    def place(self, parameter: int | None = None) -> Place:
        """Return where the command starts, or the comma before one of its parameters."""
        if parameter is None:
            return self.token.span.place
        before = ",".join([self.token.name, *self.token.arguments[:parameter]])
        return self.token.span.shifted(len(before) + 1).place


def commands_in(text: str, span: Span, binder: Binder) -> Iterator[Written]:
    """Raises where a bar is lost, since words and commands cannot be told apart then."""
    for token in binder.tokenize(text, span):
        if not isinstance(token, Command):
            continue
        try:
            call = binder.bind(token)
        except UnclosedCommandError:
            raise
        except SetTextError:
            yield Written(token, None)
            continue
        yield Written(token, call)
        for part in call.references():
            if isinstance(part, Nested) and part.role is not Role.CALL:
                yield from commands_in(part.text, token.span.shifted(part.offset), binder)
