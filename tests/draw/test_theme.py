import subprocess
import sys

import pygame
import pytest
from PIL import Image
from support import settled

from settext import SetTextError
from settext.draw import Character, Frame, Theme

SQUARE = Image.new("RGB", (9, 9), (1, 2, 3))


def mira(**fields):
    return {"characters": {"Mira": Character(**fields)}}


@pytest.mark.parametrize(
    ("given", "field"),
    [
        ({"pixel": "yes"}, "pixel"),
        ({"padding": -1}, "padding"),
        ({"padding": (1, 2, 3)}, "padding"),
        ({"padding": "12"}, "padding"),
        ({"line_spacing": 12}, "line_spacing"),
        ({"line_spacing": float("nan")}, "line_spacing"),
        ({"name_plate": "top"}, "name_plate"),
        ({"tail": SQUARE}, "tail"),
        ({"choices": "middle"}, "choices"),
        ({"choices": (0, 0, 0, 10)}, "choices"),
        ({"disabled_options": "gray"}, "disabled_options"),
        ({"accent": None}, "accent"),
        ({"bleep": 3}, "bleep"),
        ({"bleep": "no such.wav"}, "bleep"),
        ({"cursor": b"PNG"}, "cursor"),
        ({"more_mark": 1}, "more_mark"),
        ({"name_frame": SQUARE}, "name_frame"),
        ({"icons": {"key": object()}}, "icons.key"),
        ({"icons": {"key": pygame.Surface((0, 4))}}, "icons.key"),
        ({"icons": [SQUARE]}, "icons"),
        ({"frames": {0: SQUARE}}, "frames.0"),
        ({"frames": {0: Frame(fill="reddish")}}, "frames.0.fill"),
        ({"frames": {0: Frame(borders=2)}}, "frames.0.borders"),
        ({"frames": {0: Frame(image=SQUARE, borders=(5, 1, 4, 1))}}, "frames.0.borders"),
        ({"characters": {"Mira": {"name": "Mira"}}}, "characters.Mira"),
        (mira(name=3), "characters.Mira.name"),
        (mira(name={"en": 3}), "characters.Mira.name.en"),
        (mira(color="golden"), "characters.Mira.color"),
        (mira(side="top"), "characters.Mira.side"),
        (mira(portraits=SQUARE), "characters.Mira.portraits"),
        (mira(portraits={"calm": None}), "characters.Mira.portraits.calm"),
        ({"paddin": 1}, "paddin"),
    ],
)
def test_a_wrong_value_is_refused_at_once_by_its_name(given, field):
    with pytest.raises(SetTextError) as caught:
        Theme().replace(**given)
    assert str(caught.value).startswith(field + " ")


@pytest.mark.parametrize(
    ("text", "told"),
    [
        ("\npadding = [1, 2, 3]", "2:11: padding must be"),
        ("pixle = true", "1:9: pixle is not a field of a theme; did you mean 'pixel'?"),
        ("[characters.Mira]\nside = 'up'", "2:9: characters.Mira.side must be"),
        ("[characters.Mira]\nportraits = {calm = 1}", "2:21: characters.Mira.portraits.calm"),
        ("[characters.Mira]\nbleep = 'no.wav'", "2:10: characters.Mira.bleep names"),
        ("[frames.0]\ntiled = 1", "2:9: frames.0.tiled must be"),
        ("[frames.9]", "1:1: frames.9 is no frame"),
        ("frames = 1", "1:10: frames must be"),
    ],
)
def test_a_fault_in_a_file_has_its_place(tmp_path, text, told):
    (tmp_path / "theme.toml").write_text(text)
    with pytest.raises(SetTextError) as caught:
        Theme.load(tmp_path / "theme.toml")
    assert f"theme.toml:{told}" in str(caught.value)


def test_a_file_has_every_field(tmp_path):
    SQUARE.save(tmp_path / "a.png")
    (tmp_path / "a.wav").touch()
    (tmp_path / "theme.toml").write_text("""
        pixel = true
        padding = [6, 4]
        line_spacing = 1.1
        name_plate = "right"
        tail = false
        choices = [1, 2, 30, 40]
        disabled_options = "hide"
        more_mark = false
        cursor = "a.png"
        bleep = "a.wav"
        name_frame = {image = "a.png", borders = 2}
        frames.0 = {image = "a.png", borders = [1, 2, 3, 4], tiled = true, tail = "a.png"}
        [characters.7]
        name = {en = "Mira", pt-BR = "Mirinha"}
        bleep = false
        portraits = {calm = "a.png", 3 = "a.png"}
    """)
    theme = Theme.load(tmp_path / "theme.toml")
    assert (theme.padding, theme.choices, theme.more_mark) == ((6, 4), (1, 2, 30, 40), False)
    assert theme.frame(0).borders == (1, 2, 3, 4) and theme.name_frame.borders == (2,) * 4
    assert theme.cursor.size == theme.frame(0).tail.size == (9, 9)
    assert list(theme.characters[7].portraits) == ["calm", "3"]
    assert (theme.bleep_of(7), theme.bleep_of("Odo")) == (None, tmp_path / "a.wav")
    assert theme.name(settled("|tail,7|Hi").box.look, "pt-BR") == "Mirinha"


def test_which_name_shows():
    theme = Theme(**mira(name={"en": "Lamplighter", "ja": "ミラ"}))
    look = settled("|tail,Mira|Hi").box.look
    names = [theme.name(look, language) for language in ("en-gb", "ja", "de")]
    assert names == ["Lamplighter", "ミラ", "Mira"]
    assert theme.replace(names={"Mira": "M."}).name(look, "de") == "M."
    assert theme.name(look._replace(speaker_name="灯", is_name_translated=True), "ja") == "灯"


def surfaces():
    alpha = pygame.Surface((2, 1), pygame.SRCALPHA)
    alpha.set_at((0, 0), (200, 100, 50, 128))
    yield alpha, 128
    for depth in (8, 24, 32):
        keyed = pygame.Surface((2, 1), depth=depth)
        if depth == 8:
            keyed.set_palette([(255, 0, 255), (200, 100, 50)])
        keyed.fill((255, 0, 255))
        keyed.set_at((0, 0), (200, 100, 50))
        keyed.set_colorkey((255, 0, 255))
        yield keyed, 255
    sheet = pygame.Surface((8, 8), pygame.SRCALPHA)
    sheet.set_at((3, 5), (200, 100, 50, 255))
    yield sheet.subsurface((3, 5, 2, 1)), 255


@pytest.mark.parametrize(("surface", "alpha"), list(surfaces()))
def test_a_surface_is_a_picture(surface, alpha):
    image = Theme(icons={"key": surface}).icons["key"]
    assert image.size == (2, 1)
    assert image.getpixel((0, 0)) == (200, 100, 50, alpha) and image.getpixel((1, 0))[3] == 0


def test_drawing_needs_no_pygame():
    code = "import sys, settext.draw as d; d.Theme(); sys.exit('pygame' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


@pytest.mark.parametrize("chunk", [b"IHDR", b"IDAT"])
def test_a_picture_with_a_damaged_chunk_is_refused_by_name(tmp_path, chunk):
    path = tmp_path / "cursor.png"
    Image.linear_gradient("L").resize((9, 9)).save(path)
    data = bytearray(path.read_bytes())
    data[data.index(chunk) - 1] = 0  # The last byte of its length.
    path.write_bytes(data)
    with pytest.raises(SetTextError, match=r"cursor\.png.*not a picture"):
        Theme(cursor=path)
