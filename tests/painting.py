"""A painter and its controls on a screen that is a Pillow image."""

from PIL import Image, ImageChops

from settext import Cells, Controls, Dialogue
from settext.draw import Character, Painter, Theme

GROUND = (10, 90, 10)
LONG = (
    "The mill has stopped, and nobody in the village knows why. Go down the lane, cross the "
    "brook, and see what the miller is up to. Come back before dark, and tell me all about it."
)
ARABIC = "توقفت الطاحونة ولا أحد يعرف السبب"


class Stage:
    def __init__(self, text, screen=(320, 180), options=None, **settings):
        self.screen, self.controls = screen, Controls(**options or {})
        self.painter = Painter(lambda image: image, reduced_motion=True, **settings)
        self.painter.fit(self.controls, screen)
        self.dialogue = self.controls.show(text)

    def picture(self, ground=GROUND, mode="RGB"):
        """Type the box out, and draw it."""
        self.controls.update(20)
        image = Image.new("RGBA", self.screen, ground)
        for stamp, at in self.painter.draw(self.controls, self.screen):
            image.alpha_composite(stamp, at)
        return image.convert(mode)


def block(color, width, height):
    return Image.new("RGB", (width, height), color)


def with_portraits(font=None, **sides):
    """Return a painter whose portraits take so much of the font's units, as (left, right)."""
    characters = {}
    for speaker, (left, right) in sides.items():
        portrait = block("red", round((left + right) * 12 / (font or Cells()).em), 8)
        characters[speaker] = Character(portraits={0: portrait}, side="left" if left else "right")
    theme = Theme(pixel=True, padding=0, characters=characters)
    return Painter(lambda image: image, theme=theme, text_size=12)


def boxes_in(painter, text, **options):
    """As `wrap`, in the text area that a painter gives. The text may wait only between boxes."""
    dialogue, boxes = painter.fitted(Dialogue(text, **options)), []
    dialogue.settle()
    while not dialogue.finished:
        boxes.append(dialogue.box)
        dialogue.confirm()
        dialogue.settle()
    return boxes


def where(image, color):
    """Return the left, top, right and bottom of the pixels in a colour, or None."""
    red, green, blue = ImageChops.difference(image, block(color, *image.size)).split()
    distance = ImageChops.lighter(ImageChops.lighter(red, green), blue)
    return distance.point(lambda value: 255 * (value == 0)).getbbox()


def colors(image):
    return {color for _, color in image.getcolors(image.width * image.height)}
