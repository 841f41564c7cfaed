"""The field of a name or a number."""

import pytest
from painting import colors
from panels import ACCENT, BLACK, PIXEL_PALETTE, SMALL, Stage


def field(entry="", composition="", length=6, language="en", **settings):
    settings = {**SMALL, "reduced_motion": True, **settings}
    stage = Stage(f"|letterprompt,0,0,0,{length}|", options={"language": language}, **settings)
    stage.controls.type(entry)
    stage.controls.compose(composition)
    return stage


def columns(stage, color):
    """Return where in the field a colour is, and how much of it."""
    image, (x, y, width, height) = stage.picture(), stage.painter.entry_rect
    counts = {
        at: sum(image.getpixel((x + at, y + down)) == color for down in range(height))
        for at in range(width)
    }
    return {at: count for at, count in counts.items() if count}


def caret(stage):
    [x] = [x for x, count in columns(stage, ACCENT).items() if count > 5]
    return x


def blanks(stage):
    after = [x for x in columns(stage, BLACK) if x > caret(stage)]
    return sum(x - 1 not in after for x in after)


def test_the_caret_follows_what_is_typed_spaces_too():
    places = [caret(field(entry)) for entry in ("", "P", "Pi", "Pi ", "Pi\u3000 ")]
    assert places[0] == 0 and places == sorted(set(places))


def test_the_caret_blinks_and_shows_at_each_key():
    stage = field(reduced_motion=False)
    stage.controls.type("a")
    stage.draw()
    stage.wait(0.8)
    assert not columns(stage, ACCENT)
    stage.controls.type("b")
    assert columns(stage, ACCENT)


@pytest.mark.parametrize(
    ("entry", "left"), [("", 6), ("ab", 4), ("e\u0301a\u0308", 4), ("abcdef", 0)]
)
def test_blanks_count_graphemes(entry, left):
    assert blanks(field(entry)) == left


def test_a_composition_is_underlined_up_to_the_caret():
    stage = field("Pi", "ppa")
    underlined = list(columns(stage, ACCENT))
    assert underlined == list(range(underlined[0], caret(field("Pippa")) + 1))
    assert abs(underlined[0] - caret(field("Pi"))) <= 1  # Kerning
    assert blanks(stage) == 1


@pytest.mark.parametrize("size", [(320, 180), (120, 180)])
def test_a_long_entry_shows_its_end_in_a_frame_that_stands_still(size):
    empty, long = (field(entry, length=200, size=size) for entry in ("", "W" * 150))
    before, after = empty.picture(), long.picture()
    rect = long.painter.entry_rect
    assert rect == empty.painter.entry_rect and long.screen.contains(rect)
    assert caret(long) > rect.width - 16
    for image in (before, after):
        image.paste(BLACK, (rect.x, rect.y, rect.right, rect.bottom))
    assert before.tobytes() == after.tobytes()


@pytest.mark.filterwarnings("ignore:no font has")
@pytest.mark.parametrize("language", ["en", "he"])
def test_a_right_to_left_name_grows_from_the_right(language):
    one, three = (field(entry, language=language) for entry in ("ש", "שרה"))
    assert one.picture() and one.painter.entry_rect.width > caret(one) > caret(three) > 30


def test_an_empty_field_starts_where_the_language_does():
    stage = field(language="ar")
    assert caret(stage) == stage.painter.entry_rect.width - 1
    assert caret(field("Pip", language="ar")) == caret(field("Pip"))


def test_the_rectangle_goes_with_the_prompt():
    stage = field("Pip", "a")
    assert colors(stage.picture()) <= PIXEL_PALETTE and stage.painter.option_rects == {}
    stage.controls.compose("")
    stage.wait(1)
    stage.press("confirm")
    stage.wait(1)
    assert stage.painter.entry_rect is None


def test_a_number_runs_from_the_left_in_every_language():
    stage = Stage(
        "|numberprompt,0,4,0,0|", options={"language": "ar"}, reduced_motion=True, **SMALL
    )
    stage.controls.type("12")
    assert stage.picture() and 0 < caret(stage) < 20 and blanks(stage) == 2


def test_render_starts_an_entry_with_no_more_letters_than_it_takes(cli, tmp_path):
    for name in ("Wren", "Wrenna"):
        text = "--text", "Who?|letterprompt,0,0,@N,4|", "--set", f"string.0={name}"
        assert cli("render", *text, "-o", f"{name}.png").status == 0
    assert (tmp_path / "Wren.png").read_bytes() == (tmp_path / "Wrenna.png").read_bytes()
