"""Draw the manual's pictures: with `settext render`, by playing the harbour, and in Chromium.

Name pictures to redraw only those.
"""

import os
import sys
import tempfile
from importlib import import_module
from pathlib import Path

import pygame

from settext.cli.main import main

IMAGES = Path(__file__).resolve().parents[1] / "docs" / "images"

STORY = (
    "|tail,Mira|The ferryman only asks which bell rang last. It was the |color,1|copper|color,0| "
    "one.|next,Odo|Sorry, I was |wavy|having a little nap|wavy|.|line|Which one? |icon,heart|"
)
LONG = (
    "We waited by the water until extraordinarily overwhelming numbers of moths came, and then "
    "we went home."
)
EFFECT = "|wavy|What a lovely day!|next|The |color,1|copper|color,0| bell|wavy| rang."
EDIT = "|next,-4|And |wavy|then|wavy| what?|prompt,map,0,2,3,-1,@Tell the rest,@Another day|"

PHOTOGRAPHS = {
    "preview.png": (["mod"], "file=Maps/Mill.txt&id=1&compare=rules", EDIT),
    "translating.png": (["mill.pl.po", "--against", "mod/Dialogues0"], "", "Zapraszam ponownie!"),
    "map.png": (["harbour"], "file=story.yarn&id=Shop", "", True),
}

PICTURES = {"story.gif": ["--text", STORY, "--keys", "confirm,back,confirm", "--scale", "0.9"]}
for name, flag in {"game": "--rules", "greedy": "--breaking", "best": "--breaking"}.items():
    PICTURES[f"breaking-{name}.png"] = ["--text", LONG, flag, name, "--scale", "0.45"]
for rules in ("game", "fit"):
    small = ["--rules", rules, "--scale", "0.6"]
    PICTURES[f"history-{rules}.png"] = [
        "--text",
        f"{EFFECT}|next|Oh.",
        "--keys",
        "confirm,confirm,back",
        *small,
    ]


def harbour_sheet():
    sys.path.insert(0, str(IMAGES.parents[1] / "examples" / "harbour"))
    os.environ["SDL_VIDEODRIVER"] = "dummy"
    pygame.display.init()  # Walking reads the keyboard.
    # Each is a language, where the player stands, a node, and the answers, of which None confirms.
    scenes = [
        ("en", 120, "Start", [None, None, "Zoë"]),
        ("en", 170, None, []),
        ("en", 56, "Bottle", [None] * 3),
        ("en", 222, "Sardines", ["6"]),
        ("ja", 120, "Mira", []),
        ("ar", 222, "Shop", []),
    ]
    sheet = pygame.Surface((642, 544))
    for index, (language, x, node, answers) in enumerate(scenes):
        with tempfile.TemporaryDirectory() as home:
            game = import_module("harbour").Harbour(Path(home))
            game.set_language(language)
            game.box.reduced_motion = True
            game.world["x"], game.box.state.vars["coins"] = x, 15 * (x > 200)
            game.box.close()
            dialogue = node and game.box.show(game.story[node])
            for answer in answers:
                game.update(5)
                dialogue.enter(answer) if answer else dialogue.confirm()
            for _ in range(45 if node else 25):
                game.update(0.05)
        game.draw(sheet.subsurface(index % 2 * 322, index // 2 * 182, 320, 180))
    return pygame.transform.scale_by(sheet, 2)


def photograph_editor(path, arguments, address, typed, with_map=False):
    """The examples with an unsaved edit, served and opened as the browser tests do it."""
    sys.path.insert(0, str(IMAGES.parents[1] / "tests"))
    browser = import_module("browser")
    with tempfile.TemporaryDirectory() as home, browser.sync_playwright() as playwright:
        serve = browser.Servers(IMAGES.parents[1] / "examples", home)
        chromium = playwright.chromium.launch(executable_path=browser.chromium_path())
        page = chromium.new_page(viewport={"width": 1360, "height": 700})
        try:
            browser.open_page(page, f"{serve(*arguments)}#{address}")
            browser.write(page, page.input_value("#text") + typed)
            if with_map:
                page.click("#show-map")
                page.wait_for_selector("#map svg")
            page.screenshot(path=path)
        finally:
            serve.stop()


def draw(name):
    if name == "harbour.png":
        pygame.image.save(harbour_sheet(), IMAGES / name)
    elif name in PHOTOGRAPHS:
        photograph_editor(IMAGES / name, *PHOTOGRAPHS[name])
    else:
        main(["render", "-o", str(IMAGES / name), *PICTURES[name]])


if __name__ == "__main__":
    for name in sys.argv[1:] or ["harbour.png", *PICTURES, *PHOTOGRAPHS]:
        draw(name)
