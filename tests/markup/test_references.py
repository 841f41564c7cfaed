"""The quick scan for the lines that a text names finds what binding every command finds."""

from contextlib import suppress

import pytest

from settext import SetTextError
from settext.bugfables.rules import GAME_DIALECT
from settext.markup.commands import binder_for
from settext.markup.tokens import CommandToken
from settext.markup.values import FIT_DIALECT, LineRef


@pytest.mark.parametrize("dialect", [FIT_DIALECT, GAME_DIALECT])
def test_no_command_that_leads_somewhere_is_passed_over(dialect):
    binder, leading = binder_for(dialect), set()
    for name, spec in binder.commands.items():
        for form in spec.forms:
            words = [
                "yesno,1,2" if each.kind == "options" else (*each.keywords, "1")[0] for each in form
            ]
            text, expected = f"|{','.join([name, *words])}|", []
            with suppress(SetTextError):
                [token] = binder.tokenize(text)
                assert isinstance(token, CommandToken)
                expected = list(binder.bind(token).references())
            found = list(binder.references_in(text))
            assert [each[:2] for each in found] == [(0, each) for each in expected], text
            for _, line, at in found:
                assert not isinstance(line, LineRef) or text[at:].startswith(str(line.id)), text
            leading |= {name for _ in expected}
    assert {"goto", "call", "prompt", "minibubble"} <= leading


def test_faults_are_passed_over():
    references_in = binder_for(FIT_DIALECT).references_in
    [(offset, found, at)] = references_in("|goto,| |nonsense,1| | GOTO ,2|")
    assert isinstance(found, LineRef)
    assert (offset, found.id, at) == (21, 2, 8)
    assert not list(references_in("|goto,2| |"))
