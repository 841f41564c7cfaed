"""Record what settext makes of the examples and a game's script, to compare before and after.

python tools/record_output.py before [GAME_FOLDER]
python tools/record_output.py after [GAME_FOLDER] && diff -r before after

It writes transcripts, findings, catalogs, built files and pictures, and uses only the command line.
"""

import contextlib
import csv
import os
import re
import shutil
import sys
import tempfile
from pathlib import Path

from settext.cli.main import main

EXAMPLES = Path(__file__).resolve().parents[1] / "examples"
STORIES = ("village/village.yarn", "harbour/story.yarn")
KEYS = "confirm,confirm,back,confirm,confirm"


def record(out, name, *arguments):
    with (
        open(out / f"{name}.txt", "a", encoding="utf-8") as file,
        contextlib.redirect_stdout(file),
        contextlib.redirect_stderr(file),
    ):
        print("$", *arguments)
        print("exit", main([*map(str, arguments)]))


def lengthen(catalog):
    """Translate a sheet into longer words, so that a build has breaks to add."""
    with open(catalog, encoding="utf-8-sig", newline="") as file:
        header, *rows = csv.reader(file)
    for row in rows:
        row[3] = re.sub(r"(?<= )[a-z]{5,}(?= )", r"\g<0>en", row[2])
    with open(catalog, "w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([header, *rows])


def record_examples(out):
    for source in (*STORIES, "village.toml", "mod/Dialogues0/Maps/Mill.txt"):
        name = Path(source).stem + Path(source).suffix.replace(".", "-")
        record(out, name, "check", source, "--each")
        record(out, name, "wrap", source, "--seed", 1)
        record(out, name, "play", source, "--seed", 1, "--json")
        record(out, name, "play", source, "--seed", 1, "--keys", KEYS)
        record(out, name, "extract", source, "-o", f"{name}.csv")
        record(out, name, "render", source, "--seed", 1, "-o", f"{name}.png")
    for story, catalog in zip(STORIES, ("village.de.po", "story.ar.po"), strict=True):
        path = Path(story).with_name(catalog)
        record(out, "translated", "check", path, "--against", story)
        record(out, "translated", "render", story, "--catalog", path, "-o", f"{catalog}.png")
    record(out, "mod", "check", "mod/Dialogues4", "--against", "mod/Dialogues0", "--each")
    record(out, "demo", "render", "village.toml", "--seed", 1, "-o", "village.gif")


def record_game(out, game):
    shutil.copytree(game, "game", copy_function=shutil.copyfile)
    record(out, "findings", "check", "game", "--each", "--json")
    record(out, "fixes", "fix", "game", "--width", 8)
    for at, path in enumerate(sorted(Path("game").glob("*/Maps/*"))):
        for rules in ("game", "fit"):
            record(out, f"boxes-{rules}", "wrap", path, "--rules", rules, "--seed", 1)
            played = "play", path, "--rules", rules, "--id", 0, "--seed", 1, "--json"
            record(out, f"played-{rules}", *played, "--keys", KEYS)
            if at % 40 == 0:
                record(out, "drawn", "render", *played[1:-1], "-o", f"{path.stem}-{rules}.png")
    record(out, "built", "extract", "game", "-o", "game.csv", "--language", "de")
    lengthen("game.csv")
    record(out, "built", "build", "game", "game.csv", "-o", "built")
    shutil.move("built", out)


def record_all(out, game=None):
    out, game = Path(out).resolve(), game and Path(game).resolve()
    out.mkdir(parents=True)
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        shutil.copytree(EXAMPLES, ".", dirs_exist_ok=True)
        given = set(os.listdir())
        record_examples(out)
        if game:
            record_game(out, game)
        for made in set(os.listdir()) - given - {"game"}:
            shutil.copy(made, out)
    for log in out.glob("*.txt"):  # Progress is reported by the clock.
        log.write_text(re.sub(r"(?m)^[a-z ]+: \d+ of \d+\n", "", log.read_text("utf-8")), "utf-8")


if __name__ == "__main__":
    record_all(*sys.argv[1:])
