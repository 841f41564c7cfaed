"""Shaping, fallback, and where letters stand."""

import json
import warnings

import pytest

from settext import Dialogue, SetTextError, wrap
from settext.fonts.faces import packaged_font
from settext.fonts.shaped import MissingLetterWarning, ShapedFont
from settext.layout.letters import place_letters

CJK_FONT = packaged_font("noto_cjk_sans_jp_regular", "NotoSansCJKjp-Regular.otf")

SAMPLES = {
    "ja": "今日はいい天気ですね、「散歩」に行きましょうか。ちょっと待って。",
    "zh": "你好，世界！今天的天气非常好，我们去散步吧。",
    "ko": "오늘은 날씨가 정말 좋아요. 같이 산책할까요?",
    "th": "สวัสดีครับวันนี้อากาศดีมากที่สุดเลยนะครับ",
    "hi": "नमस्ते! यह क्षत्रिय किताब हिन्दी में लिखी गई है।",
    "ar": "مرحبا بالعالم (هذا اختبار) رقم 123 مع Python لا بأس",
    "he": "שלום עולם, מה שלומך Mira היום?",
    "en": "AVAToffice 👨‍👩‍👧 🇯🇵 ❤️ well-known waffles To Yo.",
}


def font_of(choice, language="en"):
    return Dialogue("", font=choice, language=language).box.area.font


def needs_fonts_for(text):
    if not all(map(font_of(None).can_draw, text)):
        pytest.skip("this machine has no font for this script")


def letters_of(text, **options):
    box = wrap(text, **options)[0]
    return place_letters(box.lines[0], box.area)


@pytest.mark.parametrize("language", SAMPLES)
def test_text_is_drawn_as_it_was_measured(language):
    needs_fonts_for(SAMPLES[language])
    boxes = wrap(SAMPLES[language], language=language, width=3.6)
    lines = [(line, box.area) for box in boxes for line in box.lines]
    assert len(lines) > 2
    for line, area in lines:
        letters = sorted(place_letters(line, area), key=lambda letter: letter.x)
        assert sum(letter.natural_width for letter in letters) == pytest.approx(
            line.width, abs=1e-5
        )
        assert letters[0].x == line.x and line.x + line.width <= 3.6 + 1e-6
        assert all(glyph.id for letter in letters for glyph in letter.glyphs)
        assert line.text[0] not in "。、」，！ょっ"


def test_thai_breaks_between_dictionary_words():
    lines = wrap(
        "สวัสดีครับวันนี้อากาศดี", font="cells", width=7, language="th", height=9, breaking="greedy"
    )[0].lines
    assert [line.text for line in lines] == ["สวัสดีครับ", "วันนี้", "อากาศดี"]


@pytest.mark.parametrize("word", ["AVATAR", "office", "اختبار", "किताब"])
def test_styling_moves_no_letter(word):
    needs_fonts_for(word)
    styled = f"{word[:2]}|color,1||wavy|{word[2:]}"
    assert [(each.x, each.glyphs) for each in letters_of(styled)] == [
        (each.x, each.glyphs) for each in letters_of(word)
    ]


def test_mixed_direction():
    needs_fonts_for("אבג")
    letters = sorted(letters_of("אב (ג) ab 12", language="he"), key=lambda letter: letter.x)
    assert "".join(letter.text for letter in letters) == "ab 12 )ג( בא"
    assert letters[-1].x + letters[-1].width == pytest.approx(10.5)
    assert letters[6].glyphs == letters_of("(")[0].glyphs


def test_arabic_keeps_its_joined_forms_while_typing():
    needs_fonts_for("ببب")
    dialogue = Dialogue("ببب")
    dialogue.update(0)
    line, area = dialogue.box.lines[0], dialogue.box.area
    assert line.text == "ب"
    assert place_letters(line, area)[0].glyphs != letters_of("ب")[0].glyphs


def test_under_game_letters_stand_at_the_tables_widths():
    font = wrap("a", rules="game")[0].area.font
    a, space, v = letters_of("A V", rules="game")
    assert (a.x, space.x, v.x) == (0, font.widths["A"], font.widths["A"] + 0.3)
    assert a.natural_width <= a.width + 1e-9


def test_a_missing_letter_is_told_once():
    font = ShapedFont((), "en")
    with warnings.catch_warnings(record=True) as told:
        warnings.simplefilter("always")
        letters = letters_of("\U0010fffd a\U0010fffd", font=font)
    assert [each.category for each in told] == [MissingLetterWarning]
    assert "U+10FFFD" in str(told[0].message) and "install" in str(told[0].message)
    assert letters[0].glyphs is None and letters[0].width > 0


def test_a_chain_of_font_files():
    a, kana = letters_of(
        "aあ", font=[packaged_font("fontpkg_nunito", "files", "Nunito-Italic[wght].ttf"), CJK_FONT]
    )
    assert [each.glyphs[0].face.family for each in (a, kana)] == ["Nunito", "Noto Sans CJK JP"]
    assert kana.width == pytest.approx(0.7)


@pytest.mark.parametrize(("size", "width"), [(None, 0.73), (80, 0.725)])
def test_a_font_file_under_game_follows_the_games_formula(size, width):
    assert wrap("あ", rules="game", font=CJK_FONT, font_size=size)[0].lines[0].width == width


def test_a_width_table_file(tmp_path):
    (tmp_path / "w.json").write_text(json.dumps({"widths": {"a": 1}, "default": 0.25}), "utf-8-sig")
    assert wrap("ab", font=tmp_path / "w.json")[0].lines[0].width == 1.25


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.ttf", "text", "no TrueType"),
        ("a.ttf", "", "no TrueType"),
        ("a.json", "{", "a.json:1:2"),
        ("a.json", '{"widths": {"a": "x"}}', "not a number"),
    ],
)
def test_a_bad_font(tmp_path, name, content, message):
    (tmp_path / name).write_text(content)
    with pytest.raises(SetTextError, match=message):
        wrap("a", font=tmp_path / name)
