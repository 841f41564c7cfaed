"""Fonts on a pixel grid, and letters and small art with no smoothing."""

import struct
from pathlib import Path
from random import Random

import pytest
from painting import Stage, where
from PIL import Image, ImageOps
from pixel_fonts import (
    INK,
    art,
    boxes,
    colors,
    drawn,
    enlarged,
    write_bmfont,
    write_pixel_ttf,
)
from test_font_variants import installed
from test_fonts import CJK_FONT, font_of

from settext import Dialogue, wrap
from settext.draw import Frame, Theme, sprites
from settext.fonts.grid import on_grid
from settext.fonts.shaped import MissingLetterWarning, ShapedFont

SIZES = range(10, 17)
AGA = [".#.........", "#.#........", "###..##..##", "#.#.#.#.#.#", "#.#..##..##"]
AGA += ["......#....", "....##....."]


def picture(text, font, **options):
    return drawn(boxes(text, font)[0], **options)


def blots(image):
    """Count the patches of ink that touch no other, even at a corner."""
    left = {(x, y) for y, row in enumerate(art(image)) for x, at in enumerate(row) if at != "."}
    count = 0
    while left:
        count, edge = count + 1, [left.pop()]
        for x, y in edge:
            near = left & {(x + a, y + b) for a in (-1, 0, 1) for b in (-1, 0, 1)}
            left -= near
            edge += near
    return count


@pytest.mark.parametrize(("size", "drop"), [(8, 0), (12, 0), (12, 33), (16, 31), (11, 0)])
def test_a_pixel_font_comes_out_as_designed(tmp_path, size, drop):
    font = font_of(write_pixel_ttf(tmp_path, size, drop))
    assert (font.native_size, font.grid) == (size, None)
    for factor in (1, 2, 3):
        assert art(picture("Aga", on_grid(font, size * factor))) == enlarged(AGA, factor)
    theme = Theme(pixel=True, more_mark=False)
    stage = Stage("|boxstyle,-1|Aga", options={"font": font}, text_size=size + 3, theme=theme)
    assert art(stage.picture(ground=(0, 0, 0, 0), mode="RGBA")) == AGA


def test_a_grid_is_shared_and_can_be_left():
    font = font_of(None, "en")
    assert font.native_size is None
    assert on_grid(font, 12) is on_grid(on_grid(font, 16).variant(True, False), 12)
    assert on_grid(on_grid(font, 12), None) is font


def test_a_grid_survives_a_language_and_is_not_saved():
    font = on_grid(font_of(None, "en"), 12)
    dialogue = Dialogue("Hello", font=font)
    dialogue.configure(language="ja")
    assert (dialogue.box.area.font.grid, dialogue.box.area.font.language) == (12, "ja")
    assert Dialogue.load(dialogue.save()).box.area.font.name == font.name


def test_sizes_come_back_off_the_grid():
    font = font_of(None, "en")
    dialogue = Dialogue("|size,0.7|One|next||size,1.4|Two", font=on_grid(font, 12))
    dialogue.update(9)
    dialogue.confirm()
    dialogue.update(9)
    assert dialogue.box.lines[0].runs[0].style.size_x == 1
    dialogue.configure(font=font)
    assert dialogue.box.lines[0].runs[0].style.size_x == 1.4
    dialogue.back()
    assert dialogue.box.lines[0].runs[0].style.size_x == 0.7


@pytest.mark.parametrize("size", SIZES)
def test_hinted_letters_keep_their_dots_and_stand_apart_on_one_line(size):
    font = on_grid(font_of(None, "en"), size)
    assert blots(picture("minimum", font)) == 9
    assert blots(picture("jiffy, Wave!", font)) == 14
    assert blots(picture("|bold|hill", font)) == 5
    assert len({picture(letter, font).getbbox()[3] for letter in "eéènñuüH"}) == 1


def test_a_centred_line_is_spaced_as_any_other():
    font = on_grid(font_of(None, "en"), 11)
    for width in range(200, 206):
        centred = drawn(boxes("|center|illicit million", font, width)[0])
        assert art(centred) == art(picture("illicit million", font))


@pytest.mark.parametrize("size", SIZES)
def test_arabic_stays_joined(size):
    font = on_grid(font_of(installed("NotoSansArabic-Regular.ttf"), "ar"), size)
    for word in ("محمد", "سلسلها", "للعمل", "|bold|محمد", "|italic|لحمها"):
        assert blots(drawn(boxes(word, font, language="ar")[0])) == 1, word


@pytest.mark.filterwarnings("ignore:no font has")
@pytest.mark.parametrize("size", [8, 12, 15])
def test_no_line_is_drawn_wider_than_the_box(size):
    pieces = ["Wavy ", "jig, ", "well-known ", "fly", "灯台。", "|ruby,東,ひがし|", "\U000f0001"]
    pieces += ["|bold|", "|size,0.7|", "|size,1.6|", "|size,9,1|", "|size,1|", "|icon,heart|"]
    pieces += ["|button,9|", "|button,0|", "|center|"]
    font, chance = on_grid(font_of(CJK_FONT), size), Random(size)
    latin = on_grid(font_of(None, "en"), size)
    for _ in range(30):
        text, width = "A" + "".join(chance.choices(pieces, k=14)), chance.randrange(60, 140)
        for box in boxes(text, chance.choice([font, latin]), width, 4):
            for line in box.lines:
                pixels = line.width * size / font.em
                assert pixels == pytest.approx(round(pixels), abs=1e-3)
            image = drawn(box, margin=20)
            left, _, right, _ = image.getbbox()
            assert left >= 20 and right <= 20 + width, text
            assert "?" not in "".join(art(image))


@pytest.mark.filterwarnings("ignore:no font has")
@pytest.mark.parametrize("rules", ["fit", "game"])
@pytest.mark.parametrize(
    "start", ["", "|wavy|", "|shaky|", "|glitchy|", "|fadeletter|", "|size,0.8|", "|size,2,1|"]
)
def test_letters_have_one_colour(rules, start):
    font = {"font": on_grid(font_of(None, "en"), 12)} if rules == "fit" else {}
    box = wrap(f"{start}Quick fox \U000f0001", rules=rules, **font)[0]
    for time in (0.2, 0.45):
        assert colors(drawn(box, em=12, time=time)) == {INK}


def test_shadows_edges_and_dimming_are_solid():
    font = on_grid(font_of(None, "en"), 12)
    assert colors(picture("|bold||italic|Hi", font)) == {INK}
    assert colors(picture("|dropshadow,0.01,-0.01|Hi", font)) == {INK, (125, 125, 125, 255)}
    assert colors(picture("|color,#ffffff|Hi", font)) == {(255,) * 4, (82, 82, 82, 255)}
    in_history = picture("Hi", font, history_position=(1, 2)).crop((0, 0, 100, 100))
    assert colors(in_history) == {(222, 134, 123, 255)}


@pytest.mark.parametrize("size", [8, 12, 16, 24])
@pytest.mark.parametrize("sprite", ["icon,heart", "icon,146", "button,0", "button,4", "button,9"])
def test_small_art_has_a_few_solid_colours(size, sprite):
    found = colors(picture(f"|{sprite}|", on_grid(font_of(None, "en"), size)))
    assert 1 <= len(found) <= 3
    assert {color[3] for color in found} == {255}


@pytest.mark.parametrize(("side", "size", "drawn_side"), [(4, 13, 12), (8, 12, 8), (16, 12, 8)])
def test_a_themes_icon_is_scaled_by_a_whole_factor(side, size, drawn_side):
    icon = Image.new("RGBA", (side, side), "blue")
    icon.paste("red", (0, 0, side // 2, side))
    image = picture(
        "|icon,key|", on_grid(font_of(None, "en"), size), theme=Theme(icons={"key": icon})
    )
    counts = image.crop(image.getbbox()).getcolors()
    assert sorted(counts) == [(drawn_side**2 // 2, c) for c in ((0, 0, 255, 255), (255, 0, 0, 255))]


@pytest.mark.parametrize("side", range(1, 14))
def test_pointers_and_pills_are_symmetrical(side):
    for image in (sprites.pointer(side, INK, 1, True), sprites.pill(20, side, INK, 0.5, True)):
        image = image.crop(image.getbbox())
        assert image.tobytes() == ImageOps.mirror(image).tobytes()
        assert "?" not in "".join(art(image))


def test_ruby_takes_the_smallest_pixel_font(tmp_path):
    large = write_pixel_ttf(tmp_path, 12)
    small = write_bmfont(tmp_path, paint=lambda mark, _: (0, 255, 255, 255 * (mark == "#")))
    image = picture("|ruby,H,Aga|", on_grid(font_of([large, small]), 24))
    assert art(image.crop((0, 0, image.width, image.getbbox()[1] + 7))) == AGA
    assert colors(image) == {INK, (0, 40, 20, 255)}


@pytest.mark.parametrize("size", SIZES)
def test_ruby_touches_nothing(size):
    font = on_grid(font_of(CJK_FONT, "ja"), size)
    box = boxes("国語jg|line||ruby,魔法,ぱほうぐ|", font, language="ja")[0]
    rows = art(drawn(box))
    bands = "".join("#" if "#" in row else " " for row in rows).split()
    assert len(bands) == 3
    assert len(bands[1]) >= 7


def test_asking_for_letters_does_not_silence_the_warning():
    font = on_grid(ShapedFont((), "en"), 12)
    assert not any(map(font.can_draw, "\U000f0011\U000f0012\U000f0013"))
    with pytest.warns(MissingLetterWarning, match="F0014"):
        boxes("\U000f0014", font)


def test_a_font_in_a_collection_is_hinted_too(tmp_path):
    data = bytearray(Path(font_of(None, "en").faces[0].path).read_bytes())
    for record in range(12, 12 + 16 * data[5], 16):
        offset = slice(record + 8, record + 12)
        data[offset] = (int.from_bytes(data[offset]) + 16).to_bytes(4)
    (path := tmp_path / "one.ttc").write_bytes(b"ttcf" + struct.pack(">3I", 1 << 16, 1, 16) + data)
    assert art(picture("H", on_grid(font_of(path), 12))) == art(
        picture("H", on_grid(font_of(None, "en"), 12))
    )


def test_a_dark_colour_on_a_dark_frame_is_lightened_and_keeps_its_shape():
    font, dark = on_grid(font_of(None, "en"), 11), (41, 45, 53, 255)
    image = picture("|color,#c00000|stopped", font, ground=dark)
    assert art(image) == art(picture("stopped", font))
    ((red, green, blue, _),) = colors(image)
    assert red > 200 and 100 < green == blue < 160


def test_a_rainbow_moves_one_hue_along_at_a_time():
    box = boxes("|rainbow|l", on_grid(font_of(None, "en"), 12))[0]
    hues = [colors(drawn(box, time=(step + 0.5) / 14)).pop() for step in range(13)]
    assert len(set(hues)) == 12
    assert hues[0] == hues[12]


def test_a_name_in_a_stand_in_font_is_spaced_as_any_other_pixel_text():
    theme = Theme(pixel=True, name_frame=Frame(ink=INK))

    def name(**options):
        image = Stage("|tail,Wellington|.", options=options, theme=theme, text_size=11).picture()
        return image.crop(where(image, INK[:3]))

    assert name(font="cells") == name()


def test_a_pixel_font_is_emboldened_only_if_it_has_no_bold(tmp_path):
    (other := tmp_path / "bold").mkdir()
    regular, bold = write_pixel_ttf(tmp_path), write_pixel_ttf(other, bold=True)

    def shown(*chain):
        font = on_grid(wrap("A", font=chain)[0].area.font, 12)
        return art(picture("|bold|Aga", font))

    assert shown(regular, bold) == AGA != shown(regular)


def test_the_games_letters_are_not_emboldened_in_pixel_art(tmp_path):
    [box] = wrap("A", rules="game", font=write_pixel_ttf(tmp_path))
    assert art(drawn(box, em=12)) == [row[:3] for row in AGA[:5]]
