"""A dialogue box in pyglet, from the two parts that settext.pygame is made of too."""

import pyglet
from pyglet.window import key

from settext import Controls, Script
from settext.draw import Painter

LINES = {
    "start": "|tail,Mira|Hello, |wavy|traveller|wavy|! The mill is |color,1|haunted|color,0|."
    "|next|Press Left to read that again. Will you look?|prompt,yes=Of course,no=Not tonight|",
    "yes": "|rainbow|Wonderful!|rainbow| Take a lantern.",
    "no": "|shaky|Oh dear.|shaky|",
}
ACTIONS = {key.ENTER: "confirm", key.X: "skip", key.LEFT: "back", key.UP: "up", key.DOWN: "down"}
ACTIONS |= {key.L: "backlog", key.U: "auto"}


def sprite_of(picture):
    """pyglet's rows go upwards, and a negative pitch says that these do not."""
    pixels = picture.tobytes()
    image = pyglet.image.ImageData(*picture.size, "RGBA", pixels, pitch=-4 * picture.width)
    return pyglet.sprite.Sprite(image)


class Clip(pyglet.media.Player):
    """A voice clip. pyglet's player has `playing` and `pause` already."""

    resume = pyglet.media.Player.play

    def __init__(self, path, volume):
        super().__init__()
        self.queue(pyglet.media.load(path))
        self.set_volume(volume)
        self.play()

    def stop(self):
        self.pause()
        self.delete()

    def set_volume(self, volume):
        self.volume = volume


class Game(pyglet.window.Window):
    def __init__(self):
        super().__init__(960, 540, "settext in pyglet")
        pyglet.gl.glClearColor(0.56, 0.74, 0.56, 1)
        self.painter = Painter(sprite_of)
        self.controls = Controls(Script(LINES)["start"], voice="voice/{language}/{id}.wav")
        self.controls.play_clip = Clip
        self.painter.fit(self.controls, self.size)

    def on_key_press(self, symbol, modifiers):
        if symbol in ACTIONS:
            self.controls.press(ACTIONS[symbol])

    def on_key_release(self, symbol, modifiers):
        if symbol in ACTIONS:
            self.controls.release(ACTIONS[symbol])

    def on_mouse_motion(self, x, y, dx, dy):
        self.controls.point(self.painter.option_at(x, self.height - y))

    def on_mouse_press(self, x, y, button, modifiers):
        self.controls.click(self.painter.option_at(x, self.height - y))

    def update(self, seconds):
        for event in self.controls.update(seconds):
            print(event)
        if not self.controls.active:
            pyglet.app.exit()

    def on_draw(self):
        self.clear()
        for sprite, (x, y) in self.painter.draw(self.controls, self.size):
            sprite.position = x, self.height - y - sprite.height, 0
            sprite.draw()


if __name__ == "__main__":
    pyglet.clock.schedule_interval(Game().update, 1 / 60)
    pyglet.app.run()
