"""Says when a `--set` can make no difference. The command runs all the same."""

from collections.abc import Iterable
from itertools import chain

from settext.check.unread import why_unread, with_neighbours
from settext.cli.output import report
from settext.core.errors import UsageError, excerpt
from settext.runtime.setup import Setup
from settext.runtime.stub_host import why_inapplicable
from settext.script.script import Script


def note_idle_assignments(assignments: Iterable[str], setup: Setup, text: str | None) -> None:
    for assignment in assignments:
        flag = f"--set {excerpt(assignment)}"
        scripts = chain([Script([text or ""])], with_neighbours(setup.script))
        if cause := why_inapplicable(assignment, setup.rules.dialect):
            report(UsageError(f"{flag} cannot apply: {cause}"), "warning")
        elif remark := why_unread(assignment, scripts, setup.binder):
            report(UsageError(f"{flag}: {remark}"), "note")
