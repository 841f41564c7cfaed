import gc
import json
import os
import warnings
from itertools import count
from math import ceil
from pathlib import Path
from typing import NamedTuple

import pytest
from browser import chromium, listening, page, restartable, serve, spawn  # noqa: F401
from support import SHARE, thinned

from settext.cli.main import main

os.environ["SDL_VIDEODRIVER"] = os.environ["SDL_AUDIODRIVER"] = "dummy"
# Without bytecode, each command and server that a test starts would compile settext anew.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
# As the command sets it. Python's own threshold makes the tests an eighth slower.
gc.set_threshold(100_000)
# No test cuts the power, and waiting for the disk is a seventh of the time of one that types.
os.fsync = lambda descriptor: None

SAMPLE_GAME = Path(__file__).parents[2] / "shared" / "sample-game"
_NUMBERS = count()


@pytest.hookimpl(wrapper=True)
def pytest_xdist_auto_num_workers():
    """A worker that has the browser's tests mostly waits, and leaves its core to another."""
    return (yield) + 1


def pytest_collection_modifyitems(config, items):
    """Have each worker start with the longest tests, so that none is left alone with one.

    A worker gets an equal stretch of the list. The last takes the sample game, which keeps a core
    busy while the others wait for their browsers.
    """
    workers = getattr(config, "workerinput", {}).get("workercount", 1)
    if workers < 2:
        return
    browsing = [it for it in items if "chromium" in it.fixturenames]
    playing = [it for it in items if "sample_game" in it.fixturenames]
    starts = [*(browsing[at :: workers - 1] for at in range(workers - 1)), playing]
    first, share = {*browsing, *playing}, len(items) / workers
    items[:] = [it for it in items if it not in first]
    for worker, tests in enumerate(starts):
        at = ceil(worker * share)
        items[at:at] = tests


def pytest_collection_finish():
    gc.freeze()  # The modules and the tests stay to the end.


class Result(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)

    @property
    def json_lines(self):
        return [json.loads(line) for line in self.out.splitlines()]


@pytest.fixture
def sample_game():
    """The folder of a real script with its words scrambled, which is kept beside the checkout."""
    if not SAMPLE_GAME.is_dir():
        pytest.skip("the sample game is not beside this checkout")
    gc.disable()  # Looking through a whole game for cycles takes seconds.
    yield SAMPLE_GAME
    gc.enable()


@pytest.fixture
def sample_part(sample_game, tmp_path):
    """The sample game for a slow test: its tables, and outside CI only some of its maps."""
    if SHARE == 1:
        return sample_game
    maps, part = sorted(sample_game.glob("*/Maps/*")), tmp_path.parent / "game"
    for path in (*sample_game.glob("*/*.txt"), *thinned(maps)):
        (copy := part / path.relative_to(sample_game)).parent.mkdir(parents=True, exist_ok=True)
        copy.write_bytes(path.read_bytes())
    return part


@pytest.fixture
def tmp_path(tmp_path_factory):
    """It has no siblings, which pytest lists to name the next and settext searches."""
    folder = tmp_path_factory.getbasetemp() / f"test-{next(_NUMBERS)}" / "folder"
    folder.mkdir(parents=True)
    return folder


@pytest.fixture(autouse=True)
def state_home(tmp_path_factory, monkeypatch):
    """No test touches the real user's drafts, or meets those of another test."""
    folder = tmp_path_factory.getbasetemp() / f"state-{os.urandom(6).hex()}"
    monkeypatch.setenv("XDG_STATE_HOME", str(folder))
    return folder / "settext"


@pytest.fixture
def cli(capsys, tmp_path, monkeypatch):
    """Runs the command in an empty folder. Returns its status, output and errors."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments):
        with warnings.catch_warnings():
            status = main([str(each) for each in arguments])
        return Result(status, *capsys.readouterr())

    return run


@pytest.fixture
def game_folder(tmp_path):
    """A small data folder, written for these tests."""
    menu = [f"menu {row}" for row in range(280)]
    menu[:2], menu[5:7] = ["seed", "seeds"], ["Aye", "Nay"]
    files = {
        "CommonDialogue": ["Common zero.", "Common one.|goto,-1|", "|end|"],
        "MenuText": menu,
        "Items": ["Leaf@old@A leaf.@a", "Acorn@old@An acorn.@an"],
        "BadgeName": ["Luck@Lucky.@the"],
        "AreaNames": ["Meadow"],
        "LoreText": ["Title@Long ago."],
        "Maps/TestRoom": ["Test room zero."],
        "Maps/Mill": ["Mill zero.|next|Two.", "", "Mill two.|goto,-2|"],
    }
    folder = tmp_path / "Data" / "Dialogues0"
    (folder / "Maps").mkdir(parents=True)
    for name, lines in files.items():
        (folder / f"{name}.txt").write_bytes("\r\n".join(lines).encode())
    return folder
