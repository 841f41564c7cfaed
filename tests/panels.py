"""A painter and controls on a screen of Pillow's, for the tests of choices, bubbles and backlog."""

import re

from PIL import Image
from pygame import Rect

from settext import Controls
from settext.draw import Painter, Theme

SCRIPT = ["Done."]
SMALL = {"size": (320, 180), "text_size": 11, "theme": Theme(pixel=True)}
GROUND = (95, 143, 124, 255)
ACCENT = (232, 135, 43, 255)
BLACK = (0, 0, 0, 255)
PAPER, BORDER, CURSOR_EDGE = (255, 250, 240, 255), (74, 52, 38, 255), (136, 84, 38, 255)
PIXEL_PALETTE = {GROUND, ACCENT, BLACK, PAPER, BORDER, CURSOR_EDGE}


def asking(labels, question="|tail,Mira|Which will it be?"):
    fields = ["0"] * len(labels) + [f"@{label}" for label in labels]
    return f"{question}|prompt,map,0,{len(labels)},{','.join(fields)}|"


def option_rect(box, index, size=(960, 540)):
    """Return where a `DialogueBox` that has no `rect` draws an option on a screen of this size."""
    settings = {name: getattr(box, name) for name in ("theme", "text_size", "scale", "position")}
    painter = Painter(lambda image: image, **settings)
    painter.draw(box, size)
    return Rect(painter.option_rects[index])


class Stage:
    def __init__(self, text, size=(960, 540), options=(), seconds=30, **settings):
        self.size, self._settings = size, settings
        self.painter = self.twin()
        options = dict(options) if hasattr(text, "script") else {"script": SCRIPT, **dict(options)}
        self.controls = Controls(**options)
        self.painter.fit(self.controls, size)
        if text is not None:
            self.show(text, seconds)

    def twin(self):
        """Return a new painter with the same settings."""
        return Painter(lambda image: image, **self._settings)

    def show(self, text, seconds=30):
        self.controls.show(text)
        self.painter.fit(self.controls)
        self.wait(seconds)

    def wait(self, seconds):
        self.controls.update(seconds)
        return self.draw()

    def press(self, *actions):
        for action in actions:
            self.controls.press(action)
            self.controls.release(action)
            self.draw()

    @property
    def selected(self):
        """The option under the cursor, as a screen reader is told."""
        return int(re.search(r"\((\d+) / \d+\)$", self.controls.text)[1]) - 1

    def finish(self):
        """Go through to the end, taking the option under the cursor."""
        dialogue = self.controls.dialogue
        while not dialogue.finished:
            if dialogue.prompt:
                dialogue.choose(self.selected)
            else:
                dialogue.confirm()
            self.controls.update(60)

    def draw(self):
        return self.painter.draw(self.controls, self.size)

    def picture(self):
        image = Image.new("RGBA", self.size, GROUND)
        for picture, place in self.draw():
            image.alpha_composite(picture, place)
        return image

    def inked(self, blits):
        """Return the rectangle of each picture's pixels, shadows apart."""
        for picture, (x, y) in blits:
            if box := picture.getchannel("A").point(lambda alpha: 255 * (alpha > 80)).getbbox():
                yield Rect(x + box[0], y + box[1], box[2] - box[0], box[3] - box[1])

    @property
    def screen(self):
        return Rect(0, 0, *self.size)
