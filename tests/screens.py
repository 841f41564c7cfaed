"""Runs the live `settext play` in this process, on a clock of our own, and reads its screen."""

import os
import signal
import sys
import time
from contextlib import redirect_stdout
from unittest.mock import patch

import pytest
from editing import Terminal
from rich.text import Text


def screen_after(cli, arguments, *steps, columns=80, rows=24):
    """Return the last frame as styled text. A step is a frame's keys, or its seconds."""
    pty = pytest.importorskip("pty", reason="needs a Unix pseudo-terminal")
    steps, now, printed, frames = list(steps), [0.0], Terminal(), []

    def next_frame(_):
        if not steps:
            frames.extend(printed.getvalue().split("\x1b[H"))
            raise KeyboardInterrupt
        if isinstance(step := steps.pop(0), str):
            os.write(keyboard, step.encode())
        else:
            now[0] += step

    (keyboard, terminal), handler = pty.openpty(), signal.getsignal(signal.SIGTERM)
    settings = {"TERM": "xterm", "COLORTERM": "truecolor", "NO_COLOR": ""}
    with (
        open(keyboard, "wb"),
        open(terminal, encoding="utf-8") as stdin,
        patch.object(sys, "stdin", stdin),
        patch.multiple(time, monotonic=lambda: now[0], sleep=next_frame),
        patch.dict(os.environ, settings, COLUMNS=str(columns), LINES=str(rows)),
        redirect_stdout(printed),
    ):
        result = cli("play", *arguments)
    signal.signal(signal.SIGTERM, handler)
    assert result.status == 130, result.err
    return Text.from_ansi(frames[-1])


def style_of(screen, words):
    """Return the style in which some words start."""
    at = screen.plain.index(words)
    return " ".join(str(each.style) for each in screen.spans if each.start <= at < each.end)
