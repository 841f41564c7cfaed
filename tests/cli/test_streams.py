"""The exit status and the output when streams and paths misbehave."""

import os
import subprocess
import sys

import pytest

from settext import Script, SetTextError

WIDE = "We waited by the water until extraordinarily overwhelming numbers of moths came."
COMMANDS = [
    ["check", "--text", "Hi"],
    ["check", "--text", "Hi", "--json"],
    ["fix", "--text", "Hi"],
    ["wrap", "--text", "Hi"],
    ["play", "--text", "Hi"],
    ["render", "--text", "Hi", "-o", "a.png"],
    ["explain"],
    ["--version"],
    ["check", "--help"],
]

on_posix = pytest.mark.skipif(os.name != "posix", reason="needs a POSIX shell and links")


@pytest.fixture
def process(tmp_path):
    """Runs the command as a process of its own, with a shell's redirections."""

    def run(*arguments, redirect="", **options):
        shell = ["sh", "-c", f'exec "$@" {redirect}', "sh"] if redirect else []
        options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, **options}
        command = [*shell, sys.executable, "-m", "settext", *arguments]
        return subprocess.run(command, cwd=tmp_path, **options)

    return run


@pytest.fixture
def abandoned_pipe():
    reader, writer = os.pipe()
    os.close(reader)
    yield writer
    os.close(writer)


@pytest.mark.parametrize(
    ("command", "text", "status"),
    [("check", "Hi", 0), ("check", f"{WIDE}\n" * 80, 1), ("wrap", "Hi\n" * 400 + "|nxt|", 2)],
    ids=["clean", "findings", "late fault"],
)
def test_a_reader_that_leaves_changes_no_status(
    process, abandoned_pipe, tmp_path, command, text, status
):
    (tmp_path / "a.txt").write_text(text)
    assert process(command, "a.txt", stdout=abandoned_pipe, stderr=abandoned_pipe).returncode == (
        status
    )


def test_fix_finishes_after_its_reader_has_left(process, abandoned_pipe, tmp_path):
    names = [f"{number}.txt" for number in range(12)]
    for name in names:
        (tmp_path / name).write_text(f"{WIDE}\n" * 10)
    result = process("fix", "--write", *names, stdout=abandoned_pipe)
    assert (result.returncode, result.stderr) == (0, b"")
    assert all("|line|" in (tmp_path / name).read_text() for name in names)


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs /dev/full")
@pytest.mark.parametrize("arguments", COMMANDS, ids=" ".join)
def test_a_full_disk_is_a_failure(process, arguments):
    result = process(*arguments, redirect=">/dev/full")
    assert result.returncode == 2
    assert result.stderr == b"<stdout>: error: cannot write it: No space left on device\n"


@on_posix
@pytest.mark.parametrize(
    ("arguments", "redirect", "status", "error"),
    [
        (["check", "--text", WIDE], ">&-", 2, b"<stdout>: error: cannot write it"),
        (["check", "--text", WIDE], "2>&-", 1, b""),
        (["check", "missing.txt", "--json"], "2>&-", 2, b""),
        (["check", "--no-such-option"], "2>&-", 2, b""),
        (["check", "-"], "<&-", 2, b"<stdin>: error: cannot read it"),
        (["play", "--text", "Hi"], "<&-", 0, b""),
        (["play", "--text", "Hi"], "<&- >&- 2>&-", 2, b""),
    ],
)
def test_closed_streams(process, arguments, redirect, status, error):
    result = process(*arguments, redirect=redirect)
    assert (result.returncode, result.stderr.rpartition(b": ")[0]) == (status, error)
    assert b"error" not in result.stdout


def test_redirected_output_is_utf8_whatever_the_code_page(process):
    arguments = ["wrap", "--font", "cells", "--text", "üПривет|break||нет|"]
    result = process(*arguments, env=os.environ | {"PYTHONIOENCODING": "cp1252"})
    assert "üПривет" in result.stdout.decode() and "'нет'" in result.stderr.decode()


@pytest.mark.parametrize(
    "settings",
    [
        r'font = "a\u0000.ttf"',
        r'font = "a\u0000.json"',
        'rules = "game"\n' + r'game_fonts.default = { file = "\u0000/a.ttf", size = 9 }',
    ],
)
def test_nul_in_a_fonts_path(cli, tmp_path, settings):
    (tmp_path / "settext.toml").write_text(settings)
    result = cli("wrap", "--text", "Hi")
    assert result.status == 2 and "has a NUL character" in result.err


def test_nul_in_a_pictures_path(cli, tmp_path):
    (tmp_path / "a.toml").write_text(r'icons.a = "a\u0000.png"')
    assert "has a NUL" in cli("render", "--text", "Hi", "-o", "a.png", "--theme", "a.toml").err


@pytest.mark.parametrize("path", ["a\0.txt", "a\0/b.txt"])
def test_nul_in_a_scripts_path(path):
    with pytest.raises(SetTextError, match="has a NUL character"):
        Script.load(path)


@on_posix
def test_output_replaces_only_ordinary_files(cli, tmp_path):
    os.mkfifo(tmp_path / "a.png")
    assert "no ordinary file" in cli("render", "--text", "Hi", "-o", "a.png").err
    assert (tmp_path / "a.png").is_fifo()


def test_a_wildcard_for_one_source(cli, game_folder):
    assert "Mill zero." in cli("wrap", game_folder / "Maps" / "M*.txt").out
    assert "2 files match" in cli("wrap", game_folder / "Maps" / "*.txt").err
