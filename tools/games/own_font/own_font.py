"""Has a font of its own, and uses hyphenation, a workbook and pygame's numpy arrays.

python own_font.py start FOLDER
"""

import sys
from pathlib import Path

import pygame

from settext import Script, SetTextError
from settext.pygame import DialogueBox

HERE = Path(__file__).parent
screen = pygame.display.set_mode((640, 360))
options = {"catalog": HERE / "de.xlsx", "language": "de", "hyphenate": True, "width": 4}
box = DialogueBox(font="mine.ttf", reduced_motion=True, **options)
dialogue = box.show(Script.load(HERE / "lines.toml")["start"])
box.update(9)
box.draw(screen)
pygame.image.save(screen, Path(sys.argv[2], "own_font.png"))
assert dialogue.box.lines[0].text.endswith("-")
assert pygame.surfarray.array3d(screen).any()

try:
    Script.load(HERE / "absent.yarn")
except SetTextError as error:
    assert ('--add-data "absent.yarn:."' in str(error)) == hasattr(sys, "frozen")
else:
    sys.exit("absent.yarn is there")
