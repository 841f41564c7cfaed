"""The live player, driven through a pseudo-terminal."""

import os
import re
import select
import signal
import sys
import time

import pytest

termios = pytest.importorskip("termios", reason="needs a Unix pseudo-terminal")
pty = pytest.importorskip("pty")

ESCAPES = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]")


class Terminal:
    def __init__(self, *arguments, **environment):
        self.pid, self.fd = pty.fork()
        if self.pid == 0:
            termios.tcsetwinsize(0, (24, 80))
            settings = {
                k: v for k, v in os.environ.items() if k not in ("NO_COLOR", "COLUMNS", "LINES")
            }
            settings |= {"TERM": "xterm-256color", "PYTHONUTF8": "1", **environment}
            os.execve(
                sys.executable, [sys.executable, "-m", "settext", "play", *arguments], settings
            )
        self.everything = b""

    def expect(self, text, after=""):
        """Send keys, and read until the text has been drawn."""
        os.write(self.fd, after.encode())
        start, deadline = len(self.everything), time.monotonic() + 30
        while text not in ESCAPES.sub("", self.everything[start:].decode(errors="replace")):
            assert time.monotonic() < deadline and self._read(), self.everything[start:][-2000:]

    def _read(self):
        try:
            if select.select([self.fd], [], [], 0.1)[0]:
                self.everything += (data := os.read(self.fd, 65536))
                return bool(data)
        except OSError:
            return False
        return True

    def finish(self, keys):
        os.write(self.fd, keys.encode())
        deadline = time.monotonic() + 30
        while self._read():
            assert time.monotonic() < deadline
        modes = termios.tcgetattr(self.fd)[3]
        os.close(self.fd)
        assert modes & termios.ECHO and modes & termios.ICANON
        assert self.everything.rfind(b"\x1b[?1049l") > self.everything.rfind(b"\x1b[?1049h")
        assert self.everything.rfind(b"\x1b[?25h") > self.everything.rfind(b"\x1b[?25l")
        assert b"Traceback" not in self.everything
        return os.waitstatus_to_exitcode(os.waitpid(self.pid, 0)[1])


def test_the_demo_forwards_and_back():
    terminal = Terminal()
    terminal.expect("Enter confirm")
    terminal.expect("must be on it.", after="x")
    terminal.expect("copper", after="\rx")
    terminal.expect("history 1 / 2", after="\x1b[D")
    terminal.expect("this is the first box", after="b")
    terminal.expect("> The silver bell", after="\rf")
    terminal.expect("> The copper bell", after="\x1b[B")
    assert terminal.finish("\r") == 0
    assert b"shine" in ESCAPES.sub("", terminal.everything.decode()).encode()
    assert re.search(rb"\x1b\[31mcopper", terminal.everything)


def test_resize_no_color_and_ctrl_c():
    terminal = Terminal("--text", "|color,1|one two three four five six seven last", NO_COLOR="1")
    terminal.expect("more")
    termios.tcsetwinsize(terminal.fd, (12, 24))
    os.kill(terminal.pid, signal.SIGWINCH)
    terminal.expect("│ seven last")
    assert terminal.finish("\x03") == 130
    assert b"[31m" not in terminal.everything


def test_typing_an_answer(tmp_path):
    (tmp_path / "a.txt").write_text("Who?|letterprompt,0,1,@Name,5|\nHi |string,0|!|break||nope|")
    terminal = Terminal(str(tmp_path / "a.txt"))
    terminal.expect("Name > _____")
    terminal.expect("more", after="Bxq\x7f\x7fq\r")
    assert b"Hi Bq!" in terminal.everything
    assert terminal.finish("\r") == 2


def test_a_resized_terminal_lays_the_box_out_again():
    terminal = Terminal("--text", "The old mill wheel turns when the brook runs fast.|next|Bye")
    terminal.expect("runs fast.", after="x")
    termios.tcsetwinsize(terminal.fd, (24, 16))
    terminal.expect("│ The old")
    terminal.expect("│ runs fast. │", after="\rx")
    terminal.expect("history", after="b")
    assert terminal.finish("q") == 0


def test_a_story_with_entry_a_timed_choice_and_rollback(tmp_path):
    body = "Who? #input:name\nRun, {$name}! #timeout:200\n"
    body += "-> Go\n  <<boom>>\n  Gone.\n-> Stay\n  Stayed."
    (tmp_path / "a.yarn").write_text(f'title: Start\n---\n<<declare $name = "">>\n{body}\n===\n')
    terminal = Terminal(str(tmp_path / "a.yarn"), "--rollback", "--choice-time", "3")
    terminal.expect("> ___")
    terminal.expect("━ 59", after="Bo\r")
    terminal.expect("Stayed.", after="\x1b[B\r")
    terminal.expect("> Stay  (chosen before)", after="xb")
    terminal.expect("Gone.", after="\x1b[A\r")
    terminal.expect("> Go  (chosen before)", after="xb")
    terminal.expect("> Bo__", after="b")
    assert terminal.finish("\x03") == 130


def test_a_transcript_shows_ruby_in_options_and_adds_no_spaces_to_a_bubble(cli, tmp_path):
    words = "水車小屋の水車が止まってしまったので見に行ってください"
    lines = f"|minibubble,@{words},A||prompt,map,0,1,0,1|"
    (tmp_path / "a.txt").write_text(f"{lines}\n|ruby,港,みなと|\n", encoding="utf-8")
    shown = cli("play", "a.txt", "--line", "0", "--language", "ja").out
    assert words in shown and "0) 港(みなと)" in shown
