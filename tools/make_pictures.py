"""Draw the manual's pictures, with `settext render` and by playing the harbour."""

import sys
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


if __name__ == "__main__":
    pygame.image.save(harbour_sheet(), IMAGES / "harbour.png")
    for name, arguments in PICTURES.items():
        main(["render", "-o", str(IMAGES / name), *arguments])
