"""Printing, in such a way that a script's text stays text."""

import errno
import io
import os
import sys
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from importlib.util import find_spec
from typing import Any, TextIO, TypeVar

from settext.core.errors import FileError, SetTextError, UsageError, printable
from settext.core.files import how_to_get
from settext.core.source import Place
from settext.layout.box import Box, Line
from settext.layout.passage import Run
from settext.markup.events import Event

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


def on_one_line(text: str) -> str:
    """A line feed in a file's name or a message must not start a line of output."""
    return text.replace("\n", "\u240a")


def say_diff(path: str, changes: Iterable[tuple[int, str, str]]) -> None:
    """Each change is a line's number, and its text before and after."""
    say(f"--- {on_one_line(path)}\n+++ {on_one_line(path)}")
    for line, before, after in changes:
        say(f"@@ -{line} +{line} @@\n-{before}\n+{after}")


def say_json(value: object) -> None:
    import json

    print(json.dumps(value))


def report(error: SetTextError, severity: str = "error") -> None:
    sys.stdout.flush()
    # A line feed in a file's name must not start a line, where CI would obey it.
    message = on_one_line(f"{error.place or 'settext'}: {severity}: {error.cause}")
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
    return " ".join("".join(map(run_text, runs)).split())


def box_text(box: Box) -> str:
    return box.prose(run_text)


def event_text(event: Event) -> str:
    fields = (f"{name}={value!r}" for name, value in vars(event).items() if value is not None)
    return " ".join([event.command, *fields])


def command_line(*words: str) -> str:
    """Spell a command of ours for the user's shell."""
    import shlex
    import subprocess

    join = subprocess.list2cmdline if os.name == "nt" else shlex.join
    return f"settext {join(words)}"


# Windows says "invalid argument" of a pipe whose reader has gone.
_READER_GONE = (errno.EPIPE, errno.EINVAL)


class Output:
    """A stream that drops whatever follows its first failure."""

    def __init__(self, stream: TextIO) -> None:
        self._stream = stream
        self.failure: OSError | None = None
        """Why text was lost. A reader that has seen enough, as `head` does, is no failure."""
        if isinstance(stream, io.TextIOWrapper):
            encoding = stream.encoding if stream.isatty() else "utf-8"
            stream.reconfigure(encoding=encoding, errors="backslashreplace")

    def write(self, text: str) -> int:
        try:
            self._stream.write(text)
        except OSError as error:
            self._give_up(error)
        return len(text)

    def flush(self) -> None:
        try:
            self._stream.flush()
        except OSError as error:
            self._give_up(error)

    def _give_up(self, error: OSError) -> None:
        if error.errno not in _READER_GONE:
            self.failure = error
        # What is still buffered must go somewhere, or Python complains again on exit.
        with open(os.devnull, "wb") as nowhere:
            os.dup2(nowhere.fileno(), self._stream.fileno())

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)


def _unusable(mode: str) -> Any:
    """Stand in for a closed stream: it fails on use, and no file of ours can take its number."""
    wrong_way = os.O_WRONLY if mode == "r" else os.O_RDONLY
    return open(os.open(os.devnull, wrong_way), mode, closefd=False)


def require_output() -> None:
    """Raise if any text for standard output has been lost."""
    sys.stdout.flush()
    if isinstance(sys.stdout, Output) and (failure := sys.stdout.failure):
        raise FileError(f"cannot write it: {failure.strerror}", Place("<stdout>"))


@contextmanager
def guarded_streams() -> Iterator[None]:
    sys.stdin = sys.stdin or _unusable("r")
    output, errors = Output(sys.stdout or _unusable("w")), Output(sys.stderr or _unusable("w"))
    with redirect_stdout(output), redirect_stderr(errors):
        try:
            yield
        finally:
            output.flush()
            errors.flush()


Item = TypeVar("Item")

_QUIET_SECONDS = 0.7


def progress(items: Sequence[Item], doing: str, *, into_logs: bool = True) -> Iterator[Item]:
    """Yield the items, and count them on standard error once that takes a while."""
    is_live = sys.stderr.isatty()
    due, has_shown = time.monotonic() + _QUIET_SECONDS, False
    for done, item in enumerate(items):
        if (is_live or into_logs) and time.monotonic() >= due:
            print(
                f"{doing}: {done} of {len(items)}", end="\r" if is_live else "\n", file=sys.stderr
            )
            due, has_shown = time.monotonic() + (0.1 if is_live else 3), True
        yield item
    if has_shown:
        print(f"{doing}: {len(items)} of {len(items)}", file=sys.stderr)


def require(module: str, extra: str, purpose: str) -> None:
    if find_spec(module) is None:
        raise UsageError(f"{purpose} needs settext[{extra}]; {how_to_get(extra, module)}")
