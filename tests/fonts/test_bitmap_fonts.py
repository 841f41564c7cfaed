"""BMFonts, and what else a game may pass as its font."""

import io
import subprocess
import sys

import pytest
from PIL import ImageFont
from pixel_fonts import INK, art, boxes, colors, drawn, enlarged, write_bmfont
from test_fonts import font_of

from settext import Dialogue, wrap
from settext.core.errors import FileError, UsageError
from settext.fonts.grid import on_grid

AV_GA = [
    ".#.#.#...........",
    "#.##.#...........",
    "####.#.....##..##",
    "#.##.#....#.#.#.#",
    "#.#.#......##..##",
    "............#....",
    "..........##.....",
]


def picture(path, text="AV ga", pixel=False):
    return drawn(boxes(text, font_of(path))[0], pixel)


@pytest.mark.parametrize("form", ["text", "xml", "binary"])
def test_each_format_draws_pages_offsets_and_kerning(tmp_path, form):
    font = font_of(path := write_bmfont(tmp_path, form))
    assert (font.name, font.native_size, font.line_height) == ("Tiny", 8, 9 / 8)
    assert font.pixels(wrap("AV ga", font=path)[0].lines[0].width) == 18
    assert art(picture(path)) == AV_GA
    assert colors(picture(path)) == {INK}


@pytest.mark.parametrize(
    ("mode", "inked", "blank"),
    [
        ("L", 255, 0),
        ("RGB", (255, 255, 255), (0, 0, 0)),
        ("LA", (255, 255), (0, 0)),
        ("RGBA", (0, 0, 0, 255), (0, 0, 0, 0)),
        ("RGBA", (255, 255, 255, 255), (0, 0, 0, 255)),
    ],
)
def test_plain_pages_take_the_colour_of_the_text(tmp_path, mode, inked, blank):
    path = write_bmfont(tmp_path, mode=mode, paint=lambda mark, _: inked if mark == "#" else blank)
    assert art(picture(path)) == AV_GA
    assert colors(picture(path)) == {INK}


def test_packed_letters_come_from_their_own_channels(tmp_path):
    def paint(mark, number):
        own = (2, 1, 0, 3)[number % 4]
        return tuple(255 * ((mark == "#") == (band == own)) for band in range(4))

    assert art(picture(write_bmfont(tmp_path, paint=paint, common="packed=1"))) == AV_GA


def test_coloured_letters_are_multiplied(tmp_path):
    def paint(mark, number):
        return (255, 0, 255, 255) if mark == "#" else (0, 0, 0, 255 * number)

    assert colors(picture(write_bmfont(tmp_path, paint=paint), "V")) == {
        (200, 0, 20, 255),
        (0, 0, 0, 255),
    }


def test_an_outline_in_the_same_channel_is_black(tmp_path):
    def paint(mark, number):
        return 255 if mark == "#" else 127 * number

    path = write_bmfont(tmp_path, paint=paint, mode="L", info="outline=1", common="alphaChnl=2")
    assert colors(picture(path, "V")) == {INK, (0, 0, 0, 255)}


def test_soft_edges_stay_as_painted_but_for_pixel_mode(tmp_path):
    path = write_bmfont(tmp_path, paint=lambda mark, _: (255, 255, 255, 200 * (mark == "#")))
    assert colors(picture(path)) == {(*INK[:3], 200)}
    assert colors(picture(path, pixel=True)) == {INK}


def test_sizes_are_whole_multiples(tmp_path):
    font = font_of(path := write_bmfont(tmp_path))
    assert [font.crisp_size(size) for size in (3, 8, 15, 16, 36)] == [8, 8, 8, 16, 32]
    assert art(picture(path, "|size,0.6|AV ga")) == AV_GA
    assert art(picture(path, "|size,1.7|AV ga")) == enlarged(AV_GA, 2)
    assert art(drawn(boxes("AV ga", on_grid(font, 24))[0], False)) == enlarged(AV_GA, 3)


def test_a_code_page_and_a_loose_accent_find_their_letters(tmp_path):
    wanted = art(picture(write_bmfont(tmp_path), "é"))
    assert wanted == ["..#", "...", "###", "##.", ".##"]
    assert art(picture(tmp_path / "tiny.fnt", "e\u0301")) == wanted
    russian = write_bmfont(tmp_path, name="ru", info="unicode=0 charset=RUSSIAN")
    assert art(picture(russian, "й")) == wanted


def test_a_chain_takes_each_letter_from_the_first_font_that_has_it(tmp_path):
    first, second = write_bmfont(tmp_path), write_bmfont(tmp_path, name="other")
    second.write_text(second.read_text().replace("id=72 ", "id=9829 "))
    outline = font_of(None, "en").faces[0].path
    letters = font_of([first, second, outline]).word_clusters("A♥x")
    assert [each.glyphs[0].face.path for each in letters] == [str(first), str(second), outline]
    assert colors(picture([first, second, outline], "A♥x")) == {INK}
    behind = wrap("♥", font=[outline, second])[0]
    assert art(drawn(behind, False, em=16)) == enlarged(["#.#", "#.#", "###", "#.#", "#.#"], 2)


def test_the_command_line_and_settings_take_one(cli, tmp_path):
    write_bmfont(tmp_path)
    (tmp_path / "lines.txt").write_text("HaH HaH HaH\n")
    # Two words are 27 pixels, and 8 pixels are 0.7 wide.
    assert "HaH HaH\n" in cli("wrap", "lines.txt", "--font", "tiny.fnt", "--width", 2.37).out
    (tmp_path / "settext.toml").write_text('font = "tiny.fnt"\n')
    assert "HaH HaH\n" in cli("wrap", "lines.txt", "--width", 2.37).out
    assert "HaH HaH" not in cli("wrap", "lines.txt", "--width", 2.36).out


def test_a_save_asks_for_it_again(tmp_path):
    path = write_bmfont(tmp_path)
    saved = Dialogue("AV ga", font=on_grid(font_of(path), 16)).save()
    assert Dialogue.load(saved, font=path).box.area.font.grid == 8
    with pytest.raises(UsageError, match="laid out in Tiny"):
        Dialogue.load(saved)


@pytest.mark.parametrize(
    ("form", "old", "new", "message"),
    [
        ("text", b"tiny 1", b"gone", r"fnt:4:1: its page 'gone.png': cannot read it"),
        ("text", b"tiny 1.png", b"tiny.fnt", r"fnt:4:1: its page 'tiny.fnt': .*not a picture"),
        ("text", b"id=86 x=0", b"id=86 x=o", r"fnt:7:1: x must be a number .* not 'o'"),
        ("text", b"id=86 x=0", b"id=86 x=nan", r"fnt:7:1: x must be a number"),
        ("text", b"id=86 x=0", b"id=86", r"fnt:7:1: this 'char' has no x"),
        ("text", b"id=86 x=0", b"id=86 x=16", r"fnt:7:1: char 86 lies outside 'tiny 1.png'"),
        ("text", b"page id=1", b"page id=2", r"fnt:7:1: char 86 is on page 1, which"),
        ("text", b"lineHeight=9", b"lineHeight=0", r"fnt:2:1: lineHeight must be at least 1"),
        ("text", b"common", b"", r"fnt: this is no BMFont"),
        ("xml", b"</font>", b"", r"fnt:\d+:1: its XML is damaged"),
        ("xml", b"tiny 0", b"gone", r"fnt:5:1: its page 'gone.png'"),
        ("binary", b"BMF\3", b"BMF\2", r"fnt: only version 3"),
        ("binary", b"\xff\xff", b"", r"fnt: the block at byte \d+ is cut short"),
    ],
)
def test_damage_is_located(tmp_path, form, old, new, message):
    path = write_bmfont(tmp_path, form)
    path.write_bytes(path.read_bytes().replace(old, new))
    with pytest.raises(FileError, match=message):
        wrap("A", font=path)


def test_a_file_cut_anywhere_is_read_or_refused(tmp_path):
    refused = 0
    for form in ("text", "xml", "binary"):
        data = write_bmfont(tmp_path, form).read_bytes()
        for end in range(0, len(data), 3):
            (path := tmp_path / f"{form}{end}.fnt").write_bytes(data[:end])
            try:
                assert wrap("AV", font=path)[0].text == "AV"
            except FileError:
                refused += 1
    assert refused > 400


def test_a_wrong_type_is_told_what_to_pass():
    import pygame.freetype

    pygame.font.init()
    pygame.freetype.init()
    for font, message in [
        (pygame.Font(None, 12), r"\.fnt file.*not pygame.font.Font; pass the path .* text_size"),
        (pygame.freetype.Font(None), "not pygame.*Font; pass the path"),
        (ImageFont.load_default(), "not PIL.ImageFont.*; pass the path"),
        (b"\0\1\0\0", "not bytes; write a font's data to a file"),
        (io.BytesIO(b"a\nb"), "not an open file; pass its path"),
        (["a.ttf", pygame.Font(None, 12)], "each font of a list must be a path, not pygame"),
        (("a.ttf", 12), "not 12; the size is the box's text_size"),
    ]:
        for call in (wrap, Dialogue):
            with pytest.raises(UsageError, match=message):
                call("Hello", font=font)


def test_ordinary_fonts_load_nothing_for_pixels():
    code = "import settext, sys; settext.wrap('Hi'); print({'PIL', 'pygame'} & {*sys.modules})"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


def test_a_key_cap_keeps_its_letters_sharp_without_pixel_mode(tmp_path):
    labels = ["", "", "", "", "HaH", "", "", "", "", ""]
    box = boxes("|button,4|", font_of(write_bmfont(tmp_path)), key_labels=labels)[0]
    assert drawn(box, pixel=False) == drawn(box, pixel=True)
    assert len(colors(drawn(box, pixel=False))) == 3


def test_a_size_far_beyond_the_line_height_is_not_believed(tmp_path):
    assert font_of(write_bmfont(tmp_path, info="size=32")).native_size == 9
