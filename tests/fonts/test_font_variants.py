"""Bold and italic fonts, and the widths of the pieces between line breaks."""

import os
import shutil
import warnings

import pytest
from support import skip_outside_ci
from test_fonts import CJK_FONT, SAMPLES, font_of

from settext import wrap
from settext.draw.glyphs import text_stamp
from settext.fonts.faces import installed_faces, packaged_font
from settext.fonts.shaped import ShapedFont

STYLES = [(False, False), (True, False), (False, True), (True, True)]


def source_of(font, letter, bold, italic):
    """Return the file that draws a letter, and whether it is thickened and slanted."""
    face = font.variant(bold, italic).word_clusters(letter)[0].glyphs[0].face
    made = face.font.synthetic_bold[0] > 0, face.font.synthetic_slant > 0
    return os.path.basename(face.path), *made


def width_of(text, **options):
    return wrap(text, **options)[0].lines[0].width


def installed(name):
    paths = [face.path for face in installed_faces() if os.path.basename(face.path) == name]
    return paths[0] if paths else skip_outside_ci(f"{name} is not installed")


def ink(font, text):
    mask = text_stamp(text, font, 100, (0, 0, 0, 255)).image.getchannel("A")
    return sum(mask.tobytes()), mask.getbbox()[2] - mask.getbbox()[0]


def test_each_variant_is_one_font():
    font = font_of(None, "en")
    assert len({id(font.variant(*style)) for style in STYLES * 2}) == 4
    assert font.variant(True, False).variant(False, False) is font
    assert font.variant(True, False).variant(False, True) is font.variant(False, True)


def test_nunito_has_its_own_bold_and_italic():
    font = font_of(None, "en")
    assert source_of(font, "a", True, False) == ("Nunito[wght].ttf", False, False)
    assert source_of(font, "a", True, True) == ("Nunito-Italic[wght].ttf", False, False)
    assert width_of("|bold|mill") > width_of("mill")
    for italic in (False, True):
        light, heavy = (ink(font.variant(bold, italic), "mill")[0] for bold in (False, True))
        assert heavy > 1.25 * light


def test_a_family_in_a_folder_or_a_chain(tmp_path):
    for folder in ("a", "b"):
        (tmp_path / folder).mkdir()
    regular = shutil.copy(installed("DejaVuSerif.ttf"), tmp_path / "a")
    for name in ("DejaVuSerif-Bold", "DejaVuSerifCondensed-Italic", "DejaVuSans-Oblique"):
        shutil.copy(installed(f"{name}.ttf"), tmp_path / "a")
    (tmp_path / "a" / "broken.ttf").write_text("no font")
    italic = shutil.copy(installed("DejaVuSerif-Italic.ttf"), tmp_path / "b")

    assert [source_of(font_of(regular), "a", *style) for style in STYLES] == [
        ("DejaVuSerif.ttf", False, False),
        ("DejaVuSerif-Bold.ttf", False, False),
        ("DejaVuSerif.ttf", False, True),
        ("DejaVuSerif-Bold.ttf", False, True),
    ]
    chain = font_of([regular, italic])
    assert source_of(chain, "a", False, True) == ("DejaVuSerif-Italic.ttf", False, False)
    assert source_of(chain, "a", True, True) == ("DejaVuSerif-Italic.ttf", True, False)


def test_a_letter_that_the_italic_lacks_is_slanted():
    font = font_of(installed("DejaVuSans.ttf"))
    assert source_of(font, "a", False, True) == (
        os.path.basename(installed("DejaVuSans-Oblique.ttf")),
        False,
        False,
    )
    assert source_of(font, "ب", False, True) == ("DejaVuSans.ttf", False, True)


def test_a_system_font_has_its_own_bold():
    installed("NotoSansThai-Bold.ttf")
    assert source_of(font_of(None, "th"), "ก", True, False) == (
        "NotoSansThai-Bold.ttf",
        False,
        False,
    )


def test_made_up_styles_are_drawn(tmp_path):
    font = font_of(
        shutil.copy(packaged_font("fontpkg_nunito", "files", "Nunito[wght].ttf"), tmp_path)
    )
    assert ink(font.variant(False, True), "I")[1] > ink(font, "I")[1] + 8
    if not CJK_FONT:
        skip_outside_ci("the cjk extra is not installed")
    font = font_of(CJK_FONT, "ja")
    assert ink(font.variant(True, False), "講")[0] > 1.25 * ink(font, "講")[0]


@pytest.mark.parametrize("style", STYLES)
def test_a_words_width_is_the_sum_of_its_advances(style):
    texts = [*SAMPLES.values(), "AVAST, To-Va!", "e\u0301\ta\u00adb 「1」。", "\ufdd0x\ufdd0", ""]
    font = font_of(None, "en").variant(*style)
    with warnings.catch_warnings(action="ignore"):
        for piece in (each for text in texts for each in (text, *text.split(), *text)):
            expected = sum(font.advances(piece + " "))
            assert font.word_width(piece) == pytest.approx(expected, abs=1e-12)


def test_japanese_is_as_wide_letter_by_letter():
    if not CJK_FONT:
        skip_outside_ci("the cjk extra is not installed")
    font, text = (
        font_of(CJK_FONT, "ja"),
        "「ようこそ、アトリエへ。ここでフィルムをつくったのです」",
    )
    apart = sum(width_of(letter, font=font, language="ja") for letter in text)
    assert apart == pytest.approx(sum(font.advances(text)))


def test_bold_does_not_borrow_the_widths_that_plain_has_measured():
    font = ShapedFont((), "en")
    assert font.ink_widths["mill"] < font.variant(True, False).ink_widths["mill"]
