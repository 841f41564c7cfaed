"""examples/pyglet_box.py, drawn by OpenGL with no screen."""

import ctypes.util
import runpy
from pathlib import Path

import pyglet
import pytest
from clips import write_clip
from PIL import Image, ImageChops
from support import skip_outside_ci

from settext.draw import Painter

EXAMPLE = Path(__file__).parents[1] / "examples" / "pyglet_box.py"


@pytest.fixture
def game():
    if not ctypes.util.find_library("EGL"):
        skip_outside_ci("OpenGL without a screen needs EGL")
    pyglet.options.headless, pyglet.options.audio = True, ("silent",)
    window = runpy.run_path(EXAMPLE)["Game"]()
    window.dispatch_events()
    window.update(5)
    yield window
    window.close()


def send(game, *event):
    game.dispatch_event(*event)
    game.dispatch_events()


def press(game, name):
    for kind in ("on_key_press", "on_key_release"):
        send(game, kind, getattr(pyglet.window.key, name), 0)
    game.update(5)


def picture(game):
    """Draw on a texture, since a window without a screen has only 16 bits of colour."""
    texture, target = pyglet.image.Texture.create(*game.size), pyglet.image.Framebuffer()
    target.attach_texture(texture)
    target.bind()
    game.on_draw()
    target.unbind()
    pixels = texture.get_image_data().get_bytes("RGBA", -4 * game.width)
    return Image.frombytes("RGBA", game.size, pixels).convert("RGB")


def has_red(image):
    return (0xEE, 0x0B, 0x0B) in {color for _, color in image.getcolors(image.width * image.height)}


def test_it_draws_what_pillow_does(game):
    drawn = picture(game)
    expected = Image.new("RGB", game.size, drawn.getpixel((0, 0)))
    for part, corner in Painter(lambda part: part).draw(game.controls, game.size):
        expected.paste(part, corner, part)
    assert has_red(drawn)
    assert max(most for _, most in ImageChops.difference(drawn, expected).getextrema()) <= 3


def test_a_word_waves(game):
    before = picture(game)
    game.update(0.15)
    changed = ImageChops.difference(before, picture(game))
    x, y, width, height = game.painter.drawn_rect
    assert changed.crop((x + 100, y, x + width // 2, y + height // 2)).getbbox()
    assert not changed.crop((x, y, x + 100, y + height)).getbbox()


def test_keys_go_back_and_choose(game):
    press(game, "ENTER")
    asking = picture(game)
    assert not has_red(asking)
    press(game, "LEFT")
    assert "haunted" in game.controls.text and picture(game) != asking
    press(game, "ENTER")
    press(game, "DOWN")
    changed = ImageChops.difference(asking, picture(game))
    x, y, width, height = game.painter.option_rects[1]
    assert changed.crop((x, y, x + width, y + height)).getbbox()
    press(game, "ENTER")
    assert game.controls.text == "Mira: Oh dear."


def test_only_a_click_on_an_option_answers(game):
    press(game, "ENTER")
    picture(game)
    x, y, width, height = game.painter.option_rects[1]
    for point in (5, 5), (x + width // 2, game.height - y - height // 2):
        assert game.controls.dialogue.prompt
        send(game, "on_mouse_motion", *point, 1, 1)
        send(game, "on_mouse_press", *point, pyglet.window.mouse.LEFT, 0)
        game.update(5)
    assert game.controls.text == "Mira: Oh dear."


def test_a_clip_plays_pauses_and_stops(game, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_clip("voice/en/start.2.wav")
    controls, clips, play = game.controls, [], game.controls.play_clip
    controls.play_clip = lambda *given: clips.append(play(*given)) or clips[-1]
    press(game, "ENTER")
    [clip] = clips
    for controls.hidden in True, False:
        assert clip.playing is not controls.hidden
    press(game, "ENTER")
    assert not clip.playing
