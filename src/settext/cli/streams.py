"""Keeps trouble with a standard stream from cutting work short or falsifying the exit status."""

import errno
import io
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from typing import Any, TextIO

from settext.markup.errors import FileError
from settext.markup.source import Place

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
