"""Printing, in such a way that a script's text stays text."""

import os
import sys
from collections.abc import Iterable

from settext.commands.events import Event
from settext.layout.box import Box, Line
from settext.layout.passage import Run
from settext.markup.errors import SetTextError
from settext.markup.printable import printable

_KEY_SIGNS = {
    "UpArrow": "↑",
    "DownArrow": "↓",
    "LeftArrow": "←",
    "RightArrow": "→",
    "Escape": "Es",
    "Enter": "↵",
    "": "●",
}


def say(text: str = "") -> None:
    print(printable(text))


def say_json(value: object) -> None:
    import json

    print(json.dumps(value))


def report(error: SetTextError, severity: str = "error") -> None:
    sys.stdout.flush()
    # A line feed in a file's name must not start a line, where CI would obey it.
    message = f"{error.place or 'settext'}: {severity}: {error.cause}".replace("\n", "\u240a")
    print(printable(message), file=sys.stderr)


def note(text: str) -> None:
    report(SetTextError(text), "note")


def show_warning(message: Warning | str, *where: object, **more: object) -> None:
    print(printable(f"settext: warning: {message}"), file=sys.stderr)


def run_text(run: Run) -> str:
    """Return a run for a terminal, with two cells of text for each picture."""
    if run.sprite is None:
        return printable(f"{run.text}({run.ruby})" if run.ruby else run.text)
    if run.sprite.kind == "button":
        label = str(run.sprite.name)
        sign = printable(_KEY_SIGNS.get(label, label[:1]))
    else:
        sign = "★" if run.sprite.kind == "star" else "◆"
    return sign.ljust(2) * len(run.text)


def line_text(line: Line) -> str:
    return "".join(map(run_text, line.typed_runs)).rstrip(" ")


def label_text(runs: Iterable[Run]) -> str:
    """Return an option that has not been laid out, on one line."""
    return " ".join("".join(run_text(run) if run.sprite else run.text for run in runs).split())


def box_text(box: Box) -> str:
    return box.prose(lambda run: run_text(run) if run.sprite else run.text)


def event_text(event: Event) -> str:
    fields = (f"{name}={value!r}" for name, value in vars(event).items() if value is not None)
    return " ".join([event.command, *fields])


def command_line(*words: str) -> str:
    """Spell a command of ours for the user's shell."""
    import shlex
    import subprocess

    join = subprocess.list2cmdline if os.name == "nt" else shlex.join
    return f"settext {join(words)}"
