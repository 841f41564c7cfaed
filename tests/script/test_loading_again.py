"""`Script.load` keeps what the maps of a folder share, and still sees every change."""

import builtins
import os
import time
from pathlib import Path

import pytest

from settext import Script


@pytest.fixture(params=[0, 60], ids=["just written", "settled"])
def maps(request, game_folder, monkeypatch):
    """A file that has only just been written is not kept at all, so both cases are tried."""
    time.sleep(0.06 * bool(request.param))  # The clock of the file system moves on too.
    now = time.time_ns
    monkeypatch.setattr(time, "time_ns", lambda: now() + request.param * 10**9)
    return game_folder / "Maps"


@pytest.mark.parametrize("maps", [60], indirect=True)
def test_a_second_map_neither_lists_the_folder_nor_reads_the_tables(maps, monkeypatch):
    assert Script.load(maps / "Mill.txt")[-1] == "Common zero."
    touched = []

    def noting(function):
        return lambda path, *rest: touched.append(Path(path).name) or function(path, *rest)

    with monkeypatch.context() as patch:
        for module, name in [(builtins, "open"), (os, "listdir"), (os, "scandir")]:
            patch.setattr(module, name, noting(getattr(module, name)))
        line = Script.load(maps / "TestRoom.txt")[-1]
    assert (line, touched) == ("Common zero.", ["TestRoom.txt"])


def test_the_next_load_sees_a_change_that_keeps_size_and_date(maps):
    common = maps.parent / "CommonDialogue.txt"
    earlier, before = Script.load(maps / "Mill.txt"), common.stat()
    assert earlier[-1] == "Common zero."
    common.write_bytes(common.read_bytes().replace(b"zero", b"nil."))
    if os.name == "posix":
        os.utime(common, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert (Script.load(maps / "Mill.txt")[-1], earlier[-1]) == ("Common nil..", "Common zero.")


def test_the_next_load_sees_new_files_and_settings(maps):
    settings = maps.parent / "settext.toml"
    assert Script.load(maps / "Mill.txt").table("Skills") is None
    (maps.parent / "Skills.txt").write_bytes("Café".encode("cp1252"))
    settings.write_text('encoding = "cp1252"')
    assert Script.load(maps / "Mill.txt").table("Skills")[0] == "Café"
    settings.write_text('encoding = "cp1251" # Cyrillic')
    assert Script.load(maps / "Mill.txt").table("Skills")[0] == "Cafй"
