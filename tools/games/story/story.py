"""Saves a Yarn story in mid-conversation, or goes on from that save in Japanese.

python story.py start|resume FOLDER
"""

import sys
import warnings
from pathlib import Path

import pygame

from settext import Dialogue, Script, events
from settext.draw import Theme
from settext.pygame import DialogueBox

warnings.simplefilter("error", UserWarning)  # Such as for a letter that no font has.
step, out = sys.argv[1], Path(sys.argv[2])
screen = pygame.display.set_mode((640, 360))
script = Script.load("mill.yarn")
box = DialogueBox(theme=Theme.load("theme.toml"), reduced_motion=True)


def photograph(name):
    happened = box.update(9)
    screen.fill("black")
    box.draw(screen)
    pygame.image.save(screen, out / f"{name}.png")
    return happened


if step == "start":
    dialogue = box.show(script["Start"])
    hop, other = photograph("english")
    assert hop.who == "Mira" and isinstance(other, events.StoryCommand)
    (out / "save.json").write_text(dialogue.save(), "utf-8")
    assert Dialogue("Hello.", rules="game").settle() == []
else:
    language = "ja"
    catalog = Path(__file__).parent / "words" / f"{language}.po"
    saved = (out / "save.json").read_text("utf-8")
    dialogue = box.show(Dialogue.load(saved, script=script, catalog=catalog))
    photograph("japanese")
    assert "水車" in box.text
    dialogue.confirm()
    photograph("choices")
    assert list(dialogue.prompt.options) == ["はい", "いいえ"]
