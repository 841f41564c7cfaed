"""Measure settext and its peers in one run, and print the ratios. See docs/performance.md."""

import argparse
import compileall
import json
import os
import re
import runpy
import shutil
import subprocess
import sys
from functools import cache
from pathlib import Path

import breaks
from corpus import CACHE, branching_story, without_commands
from workloads.editing import REQUESTS
from workloads.frames import FRAMES
from workloads.growth import GROWING
from workloads.wrapping import COLUMNS

HERE = Path(__file__).resolve().parent
SETTEXT = Path(sys.executable).with_name("settext")

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("game", nargs="?", type=Path, default=HERE.parents[1] / "shared/sample-game")
parser.add_argument("--runs", type=int, default=5, help="the best of how many (default 5)")
parser.add_argument("--only", default="", help="rows whose name matches, as in 'Japanese|loop'")
ARGUMENTS = parser.parse_args()


def is_wanted(name):
    return re.search(ARGUMENTS.only, name, re.IGNORECASE)


@cache
def measure(name, *scale):
    command = [sys.executable, HERE / "timing.py", name, ARGUMENTS.game, *map(str, scale)]
    results = []
    for _ in range(ARGUMENTS.runs):
        done = subprocess.run(command, capture_output=True, text=True)
        if done.returncode:
            sys.exit(f"{name} failed; docs/performance.md says what to install.\n{done.stderr}")
        results.append(json.loads(done.stdout.splitlines()[-1]))
    return {key: min(result[key] for result in results) for key in results[0]}


def whole_process(*command, runs=1, prepare=lambda: None):
    """Return the least CPU seconds, and the peak megabytes."""
    times = []
    for _ in range(ARGUMENTS.runs * runs):
        prepare()
        child = subprocess.Popen(command, stdout=subprocess.DEVNULL)
        _, status, usage = os.wait4(child.pid, 0)
        times.append(usage.ru_utime + usage.ru_stime)
        child.returncode = os.waitstatus_to_exitcode(status)
        if child.returncode > 1:
            sys.exit(f"{command} failed")
    return min(times), usage.ru_maxrss / 1024


def row(name, ours, theirs, most, unit=1000, note=""):
    verdict = "" if most is None else f"{'met' if ours / theirs <= most else 'MISSED'} ({most:.2f})"
    figures = f"{ours * unit:11.3f}{theirs * unit:11.3f}{ours / theirs:8.3f}"
    print(f"{name:52}{figures}  {verdict} {note}".rstrip(), flush=True)


# Version 0.1.0 took 12.7 s to reach the limit, where Qt laid out as many boxes in 0.47 s.
FIRST_LOOP_RATIO = 27

PAIRS = [
    ("organise_lines, prose, cold : textwrap", "organise_prose", "textwrap_prose", "cold", 1 / 1.5),
    ("organise_lines, prose, warm : textwrap", "organise_prose", "textwrap_prose", "warm", 1 / 1.5),
    ("organise_lines, game, cold : textwrap", "organise_game", "textwrap_game", "cold", 1),
    ("wrap, game, cold : Qt", "wrap_game", "qt_game", "cold", 3),
    ("wrap, game, warm : Qt", "wrap_game", "qt_game", "warm", 2),
    ("wrap, Japanese, cold : Qt", "wrap_japanese", "qt_japanese", "cold", 3),
    ("wrap, Japanese, warm : Qt", "wrap_japanese", "qt_japanese", "warm", 2),
    ("wrap, prose, greedy, cold : Qt", "wrap_prose_greedy", "qt_prose", "cold", 1.5),
    ("wrap, prose, greedy, warm : Qt", "wrap_prose_greedy", "qt_prose", "warm", 1),
    ("wrap, prose, greedy, cold : Pango", "wrap_prose_greedy", "pango_prose", "cold", None),
    ("wrap, prose, best, cold : Qt", "wrap_prose_best", "qt_prose", "cold", None),
    ("wrap, prose, best, warm : Qt", "wrap_prose_best", "qt_prose", "warm", None),
    ("wrap, a loop to the limit : Qt", "wrap_loop", "qt_loop", "cold", FIRST_LOOP_RATIO / 5),
    ("frame : fblits", "box_frames", "fblits_frames", "warm", 2),
    ("frame without the box's picture : fblits", "box_frames_bare", "fblits_frames", "warm", None),
    ("frame, pixel art, portrait : fblits", "portrait_frames", "fblits_portrait_frames", "warm", 2),
    ("frame, pixel art, choices : fblits", "choices_frames", "fblits_choices_frames", "warm", 2),
    ("frame, pixel art, backlog : fblits", "backlog_frames", "fblits_backlog_frames", "warm", 2),
    ("frame, pixel art, typing : fblits", "typing_frames", "fblits_typing_frames", "warm", 3),
    *(
        (f"frame, {name} : fblits", f"{it}_frames", f"fblits_{it}_frames", "warm", 2)
        for name, it in (
            ("four barks, standing", "standing_barks"),
            ("four barks, walking", "walking_barks"),
            ("pixel art, four barks, standing", "standing_pixel_barks"),
            ("pixel art, four barks, walking", "walking_pixel_barks"),
            ("four barks, crowded", "crowded_barks"),
            ("pixel art, four barks, crowded", "crowded_pixel_barks"),
        )
    ),
    *(
        (f"playing {name} : with no checkpoints", name, f"{name}, no checkpoints", "warm", 1.1)
        for name in ("Yarn, typed", "SetText, typed", "Yarn, settled", "SetText, settled")
    ),
    ("backlog opens, 1,000 passages : 10", "open_long_backlog", "open_short_backlog", "cold", 1.2),
    ("frame : pygame_gui", "box_frames", "pygame_gui_frames", "warm", 1 / 20),
]


@cache
def checking_seconds():
    return whole_process(SETTEXT, "check", ARGUMENTS.game)[0]


def extract_rows(ending):
    catalog = CACHE / f"game.{ending}"
    command = SETTEXT, "extract", ARGUMENTS.game, "-o", catalog
    if is_wanted(name := f"settext extract, new {ending} : settext check"):
        seconds, _ = whole_process(*command, prepare=lambda: catalog.unlink(missing_ok=True))
        row(name, seconds, checking_seconds(), 3)
    if is_wanted(name := f"settext extract, update {ending} : settext check"):
        subprocess.run(command, capture_output=True, check=True)
        row(name, whole_process(*command)[0], checking_seconds(), 3)


def game_catalog(is_translated):
    import polib

    pseudo = runpy.run_path(str(HERE.parent / "tests" / "pseudo.py"))["pseudo"]
    (catalog := CACHE / "built.po").unlink(missing_ok=True)
    extract = SETTEXT, "extract", ARGUMENTS.game, "-o", catalog, "--language", "pl"
    subprocess.run(extract, capture_output=True, check=True)
    entries = polib.pofile(str(catalog))
    for entry in entries:
        entry.msgstr = pseudo(entry.msgid) if is_translated else ""
    entries.save()
    return catalog


def consistency_rows():
    from settext.check.comparing.consistency import CODES

    for kind in ("catalog", "files"):
        if is_wanted(name := f"settext check, {kind}, consistency : without"):
            path = game_catalog(True)
            if kind == "files":
                shutil.rmtree(out := CACHE / "built", True)
                build = SETTEXT, "build", ARGUMENTS.game, path, "-o", out
                subprocess.run(build, capture_output=True)
                path = out
            command = SETTEXT, "check", path, "--against", ARGUMENTS.game
            without, _ = whole_process(*command, "--ignore", ",".join(CODES))
            row(name, whole_process(*command)[0], without, 1.5)


def build_rows():
    out = CACHE / "built"
    for kind in ("untranslated", "longer words"):
        if is_wanted(name := f"settext build, {kind} : settext check"):
            catalog = game_catalog(kind != "untranslated")
            command = SETTEXT, "build", ARGUMENTS.game, catalog, "-o", out
            seconds, _ = whole_process(*command, prepare=lambda: shutil.rmtree(out, True))
            row(name, seconds, checking_seconds(), 3)


def preview_rows():
    """These have no peer. A request is set against its budget in seconds."""
    for workload, budget in [
        ("keystroke_in_map", 0.1),
        ("keystroke_in_common", 0.1),
        ("idle_poll", 0.005),
    ]:
        if is_wanted(name := f"preview, {workload.replace('_', ' ')} : budget"):
            row(name, measure(workload)["warm"] / REQUESTS, budget, 1)
    if is_wanted(name := "re-check after a one-line edit : full check"):
        row(name, measure("recheck")["warm"] / REQUESTS, measure("full_check")["warm"], 1 / 50)
    if is_wanted(name := "language server, keystroke : full check"):
        row(
            name, measure("lsp_keystroke")["warm"] / REQUESTS, measure("full_check")["warm"], 1 / 50
        )


def explore_row():
    if is_wanted(name := "settext explore, 1,000 lines : settext check"):
        (story := CACHE / "chapters.yarn").write_text(branching_story(), "utf-8")
        seconds, megabytes = whole_process(SETTEXT, "explore", story)
        peer, _ = whole_process(SETTEXT, "check", story)
        row(name, seconds, peer, 20, note=f"{megabytes:.0f} MB")


def main():
    CACHE.mkdir(exist_ok=True)
    # An installed package has its bytecode; a checkout may not.
    compileall.compile_dir(HERE.parent / "src", quiet=1)
    has_game = ARGUMENTS.game.is_dir()
    if not has_game:
        print(f"No game folder at {ARGUMENTS.game}; its rows are left out.")
    heading = f"best of {ARGUMENTS.runs}, in ms of CPU time"
    print(f"{heading:52}{'ours':>11}{'peer':>11}{'ratio':>8}  target")
    for name, ours, theirs, state, most in PAIRS:
        if is_wanted(name) and (has_game or "game" not in ours):
            unit = 1000 / FRAMES if "frames" in ours else 1000
            seconds = measure(ours)[state]
            note = f"{seconds:.1f} s" if "loop" in ours else ""
            row(name, seconds, measure(theirs)[state], most, unit, note)

    if has_game and is_wanted(name := "settext check, process : textwrap"):
        text = "\n".join(path.read_text("utf-8") for path in ARGUMENTS.game.rglob("*.txt"))
        (CACHE / "game.txt").write_text(without_commands(text), "utf-8")
        code = "import sys, textwrap\nfor line in open(sys.argv[1], encoding='utf-8'):"
        code += f" textwrap.wrap(line, {COLUMNS})"
        seconds, megabytes = whole_process(SETTEXT, "check", ARGUMENTS.game)
        peer, _ = whole_process(sys.executable, "-c", code, CACHE / "game.txt")
        row(name, seconds, peer, 8, note=f"{megabytes:.0f} MB")
    for ending in ("po", "csv", "xlsx") if has_game else ():
        extract_rows(ending)
    if has_game:
        build_rows()
        consistency_rows()
        preview_rows()
    explore_row()
    if is_wanted(name := "settext wrap --text Hi, process : python -c pass"):
        seconds, _ = whole_process(SETTEXT, "wrap", "--text", "Hi", runs=4)
        row(name, seconds, whole_process(sys.executable, "-c", "pass", runs=4)[0], 10)

    for kind in GROWING:
        if is_wanted(name := f"ten times: {kind}"):
            large, small = measure(kind, 10), measure(kind, 1)
            row(
                name,
                large["warm"],
                small["warm"],
                12,
                note=f"memory {large['bytes'] / small['bytes']:.1f}",
            )

    if has_game and is_wanted("quality of wrap"):
        breaks.print_wrap_quality(ARGUMENTS.game)
    if has_game and is_wanted("quality of fix"):
        breaks.print_fix_quality(ARGUMENTS.game)


if __name__ == "__main__":
    main()
