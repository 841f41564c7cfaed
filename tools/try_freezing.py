"""Freeze the games of tools/games from a wheel built here, with no flags, and run them.

Each runs from another folder, with its sources gone, and no Python or font on the system.
It must draw the same pixels as it did before it was frozen.
"""

import os
import shutil
import subprocess
import sys
import tempfile
import venv
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from PIL import Image

ROOT = Path(__file__).resolve().parents[1]
BUILDS = [("story", "--onefile"), ("story", "--onedir"), ("own_font", "--onedir")]
STEPS = {"story": ["start", "resume"], "own_font": ["start"]}
PICTURES = {"story": {"english", "japanese", "choices"}, "own_font": {"own_font"}}
CLUE_COLOR = (0xD0, 0, 0)

NEVER_USED = ("settext.cli", "settext.check", "settext.editor", "settext.freezing")
NEVER_USED += ("settext.exploration", "settext.lsp", "rich", "prompt_toolkit", "flask", "tkinter")
LEFT_OUT = {
    "story": (*NEVER_USED, "numpy", "openpyxl", "pyphen"),
    "own_font": (*NEVER_USED, "noto_cjk_sans_jp_regular"),
}


def run(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, **options)
    if done.returncode:
        sys.exit(f"{' '.join(map(str, command))} failed:\n{done.stdout}{done.stderr}")
    return done.stdout


def install(folder):
    """Return the folder of programs of an environment that has more than any one game uses."""
    venv.create(folder / "env")
    programs = folder / "env" / ("Scripts" if os.name == "nt" else "bin")
    pip = sys.executable, "-m", "pip"
    run(*pip, "wheel", "--no-deps", "-w", folder, ROOT)
    wheel = f"{next(folder.glob('*.whl'))}[cjk,hyphenate,preview,pygame,xlsx]"
    run(*pip, "--python", folder / "env", "install", "--no-compile", wheel, "numpy", "pyinstaller")
    return programs


def lay_out(games, programs):
    shutil.copytree(ROOT / "tools" / "games", games)
    own = games / "own_font"
    shutil.copy(next(programs.parent.rglob("freesansbold.ttf")), own / "mine.ttf")
    run(programs / "settext", "extract", own / "lines.toml", "-o", own / "de.xlsx")


def play(game, command, home, out):
    """Return the pictures that a game draws, each step being a process of its own."""
    out.mkdir()
    (out / "fonts.conf").write_text("<fontconfig/>")
    bare = {"PATH": "", "SDL_VIDEODRIVER": "dummy", "FONTCONFIG_FILE": str(out / "fonts.conf")}
    bare |= {name: os.environ[name] for name in ("SYSTEMROOT", "TEMP") if name in os.environ}
    for step in STEPS[game]:
        run(*command, step, out, cwd=home, env=bare)
    return {name: Image.open(out / f"{name}.png").convert("RGB") for name in PICTURES[game]}


def check_contents(game, program, programs):
    listing = run(programs / "pyi-archive_viewer", "--list", "--recursive", "--brief", program)
    names = [line.strip() for line in listing.splitlines()]
    names += [path.as_posix().partition("_internal/")[2] for path in program.parent.rglob("*")]
    for unwanted in LEFT_OUT[game]:
        if found := [
            name for name in names if f"{name.replace('/', '.')}.".startswith(f"{unwanted}.")
        ]:
            sys.exit(f"{game} does not use {unwanted}, but has {found[0]}")
    for wanted in ("settext.runtime.dialogue", "fontpkg_nunito/LICENSE"):
        if wanted not in names:
            sys.exit(f"{game} lacks {wanted}")


def main(folder):
    programs, games = install(folder), folder / "games"
    lay_out(games, programs)
    expected = {
        game: play(game, [programs / "python", f"{game}.py"], games / game, folder / game)
        for game in STEPS
    }
    for name in ("english", "japanese"):
        if CLUE_COLOR not in {color for _, color in expected["story"][name].getcolors(1 << 24)}:
            sys.exit(f"the {name} picture lacks the word in the theme's colour")

    def freeze(build):
        game, form = build
        home = shutil.copytree(games / game, games / f"{game}{form}")
        run(
            programs / "pyinstaller",
            *([form] if form == "--onefile" else []),
            f"{game}.py",
            cwd=home,
        )
        return (home / "dist").rename(folder / f"{game}{form}")

    with ThreadPoolExecutor() as pool:
        built = list(pool.map(freeze, BUILDS))
    shutil.rmtree(games)
    for (game, form), dist in zip(BUILDS, built, strict=True):
        files = [path for path in dist.rglob("*") if path.is_file() and not path.is_symlink()]
        program = next(path for path in files if path.name in (game, f"{game}.exe"))
        megabytes = sum(path.stat().st_size for path in files) / 1e6
        check_contents(game, program, programs)
        if game == "own_font":
            shutil.rmtree(next(dist.rglob("fontpkg_nunito")))
        for name, picture in play(
            game, [program], folder / "env", folder / f"from{dist.name}"
        ).items():
            if picture.tobytes() != expected[game][name].tobytes():
                sys.exit(f"{game} {form} draws {name} otherwise than before it was frozen")
        print(f"{game} {form} works, in {megabytes:.0f} MB")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        main(Path(name))
