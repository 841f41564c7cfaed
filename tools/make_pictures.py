"""Draw the manual's pictures: with `settext render`, by playing the harbour, and in Chromium.

Name pictures to redraw only those.
"""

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
    sheet = pygame.Surface((642, 362))
    scenes = [("en", "", 0), ("en", "Shop", 0), ("ja", "Mira", 0), ("ar", "Mira", 1)]
    for index, (language, node, confirms) in enumerate(scenes):
        game = import_module("harbour").Harbour()
        game.set_language(language)
        game.box.reduced_motion = True
        if node == "Shop":
            game.state.vars["coins"], game.feet["you"] = 12, (220, 107)
        if node:
            game.box.show(game.story[node])
        for _ in range(confirms):
            game.update(3)
            game.box.dialogue.confirm()
        for _ in range(45):
            game.update(0.05)
        game.draw(sheet.subsurface(index % 2 * 322, index // 2 * 182, 320, 180))
    return pygame.transform.scale_by(sheet, 2)


def photograph_editor(path, arguments, address, typed):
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
