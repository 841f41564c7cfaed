"""The backlog as it is drawn."""

from itertools import pairwise

import pytest
from painting import colors, where
from panels import ACCENT, GROUND, PIXEL_PALETTE, SMALL, Stage, asking
from pygame import Rect
from support import work_of

from settext import Script
from settext.draw import Character, Theme

OLDEST = 10**9


def read(passages, **settings):
    """Return a stage with its backlog open after these have been read."""
    stage = Stage("|next|".join(passages), **{**SMALL, **settings})
    stage.finish()
    stage.controls.backlog.open()
    return stage


def numbered(count, tall_every=0):
    """Each has a colour of its own, which tells whether it is in view."""
    sizes = [2 if tall_every and n % tall_every < 4 else 1 for n in range(count)]
    return [f"|color,#{n:04x}01||size,{size}|Line" for n, size in enumerate(sizes)]


def in_view(stage):
    """Return the numbers of the passages that show, from the top down."""
    column = stage.picture().crop((0, 0, 60, stage.size[1])).tobytes()
    pixels = zip(column[::4], column[1::4], column[2::4], strict=True)
    return list(dict.fromkeys(red * 256 + green for red, green, blue in pixels if blue == 1))


def test_it_opens_on_the_newest_when_no_dialogue_runs():
    shown = in_view(read(numbered(30)))
    assert len(shown) > 6 and shown == list(range(30 - len(shown), 30))


def test_it_draws_before_any_dialogue():
    stage = Stage(None, **SMALL)
    assert stage.draw() == []
    stage.controls.backlog.open()
    assert len(colors(stage.picture()) - {GROUND}) == 2


def test_it_scrolls_by_line_and_wheel_and_stops_at_both_ends():
    stage = read(numbered(30))
    stage.press("down", "up")
    assert in_view(stage)[-1] == 28
    stage.controls.scroll(-1)
    assert in_view(stage)[-1] == 25
    stage.controls.scroll(-50)
    top = in_view(stage)
    assert top == list(range(len(top))) and stage.controls.backlog.scroll == 30 - len(top)
    stage.press("up", "down")
    assert in_view(stage)[-1] == top[-1] + 1
    stage.controls.scroll(50)
    assert in_view(stage)[-1] == 29


def test_pages_pass_over_no_line():
    stage = read(numbered(60, tall_every=15))
    for key, end in ("back", 0), ("forward", 59):
        seen = set(in_view(stage))
        for _ in range(30):
            if end not in in_view(stage):
                stage.press(key)
            seen |= set(in_view(stage))
        assert seen == set(range(60))


def test_after_a_jump_to_the_oldest_it_scrolls_to_the_newest_line_by_line():
    stage = read(numbered(40))
    stage.controls.backlog.scroll_by(OLDEST)
    top = in_view(stage)
    assert top[0] == 0
    for last in range(top[-1] + 1, 40):
        stage.press("down")
        assert in_view(stage)[-1] == last
    assert stage.controls.backlog.scroll == 0


def test_the_work_does_not_grow_with_the_backlog():
    def work(count):
        stage, amounts = read(numbered(count)), []
        for step in (0, 1, 5, OLDEST, -1):
            stage.controls.backlog.scroll_by(step)
            amounts.append(work_of(stage.draw))
        return amounts

    work(60)  # This draws the letters, which are kept.
    few, many = work(60), work(1000)
    assert all(it < 1.05 * same for it, same in zip(many, few, strict=True))
    assert few[1] < few[0] / 4


def test_the_bar_shows_where_it_is():
    def thumb():
        image, rect = stage.picture(), stage.painter.backlog.rect
        bar = image.crop((rect.right - 14, rect.y + 14, rect.right, rect.bottom - 14))
        return next(n for n, blue in enumerate(bar.getchannel("B").tobytes()) if blue == ACCENT[2])

    stage, places = read(numbered(60)), []
    for step in (0, 25, OLDEST):
        stage.controls.backlog.scroll_by(step)
        places.append(thumb())
    assert places[0] > places[1] > places[2]


@pytest.mark.parametrize("change", ["text_size", "theme", "screen"])
def test_it_keeps_its_place_through_a_change(change):
    stage = read(numbered(60))
    stage.controls.backlog.scroll_by(30)
    before = in_view(stage)
    if change == "screen":
        stage.size = 200, 100
    else:
        value = {"text_size": 22, "theme": Theme(pixel=True, line_spacing=2.5)}[change]
        setattr(stage.painter, change, value)
    after = in_view(stage)
    assert after[-1] == before[-1] and len(after) < len(before)
    stage.press("down")
    assert in_view(stage)[-1] == before[-1] + 1


def test_names_have_their_colours_and_passages_their_styles():
    theme = Theme(pixel=True, characters={"Mira": Character(color="#123456")})
    stage = read(["|tail,Mira|A |color,1|red|color,0| |icon,heart|"], theme=theme)
    assert {(0x12, 0x34, 0x56, 255), (238, 11, 11, 255), (240, 70, 90, 255)} <= colors(
        stage.picture()
    )


def test_ruby_shows():
    assert len(read(["|ruby,base,top|"]).draw()) == len(read(["base"]).draw()) + 3


@pytest.mark.parametrize(("language", "is_on_left"), [("en", True), ("ar", False)])
def test_a_choice_is_marked_where_the_language_starts(language, is_on_left):
    image = read([asking(["Yes", "No"], "Well?")], options={"language": language}).picture()
    halves = image.crop((0, 0, 160, 180)), image.crop((160, 0, 320, 180))
    assert [ACCENT in colors(half) for half in halves] == [is_on_left, not is_on_left]
    assert colors(image) == PIXEL_PALETTE


@pytest.mark.parametrize("rules", ["fit", "game"])
@pytest.mark.parametrize("text", ["Some words " * 60, "m" * 200, "|size,30|Huge", "a|line,90|b"])
def test_any_passage_stays_in_the_panel(rules, text):
    stage = read([text, text], options={"rules": rules})
    for _ in range(6):
        inked, panel = list(stage.inked(stage.draw())), stage.painter.backlog.rect
        assert len(inked) > 1 and all(Rect(panel).contains(each) for each in inked)
        stage.press("back")


def test_the_games_breaks_give_way_to_the_panels():
    stage = read(["word " * 40], options={"rules": "game"}, size=(640, 360))
    assert (
        max(each.right for each in list(stage.inked(stage.draw()))[1:])
        > 0.9 * stage.painter.backlog.rect.right
    )


def test_options_under_it_take_no_click_and_come_back_as_they_were():
    stage = Stage(asking([f"Item {n}" for n in range(30)]), **SMALL)
    stage.press(*["down"] * 12, "up")
    rects = dict(stage.painter.option_rects)
    stage.press("backlog")
    assert stage.painter.option_at(*rects[11][:2]) is None
    stage.press("backlog")
    assert stage.painter.option_rects == rects


@pytest.mark.parametrize("size", [1000, 4])
def test_the_backlog_knows_where_conversations_start(size):
    stage = Stage(None, **SMALL)
    log, starts = stage.controls.backlog, [False, False, True, False, True, False, False]
    log.size = size
    for text in "A|next|B", "A|next|B":
        stage.show(text)
        stage.finish()
    stage.show(asking(["Yes", "No"]))
    assert log.starts_conversation(-1)
    stage.finish()
    assert [log.starts_conversation(n) for n in range(len(log))] == [False, *starts[-size:][1:]]


def test_a_new_conversation_has_a_rule_and_its_name_again():
    def rows_of(*texts):
        stage = Stage(None, **SMALL)
        for text in texts:
            stage.show(text)
            stage.finish()
        stage.controls.backlog.open()
        image = stage.picture()
        rows = [colors(image.crop((18, y, 280, y + 1))) for y in range(9, 170)]
        named = [ACCENT in row for row in rows]
        names = sum(now and not before for before, now in pairwise([False, *named]))
        return names, sum(len(row) == 1 and row != rows[-1] for row in rows)

    assert rows_of("|tail,Mona|One.|next|Two.") == (1, 0)
    assert rows_of("|tail,Mona|One.", "|tail,Mona|Two.") == (2, 1)


@pytest.mark.parametrize("language", ["en", "ar"])
def test_narration_stands_out_from_the_speech_before_it(language, tmp_path):
    word = {"en": "Word", "ar": "كلمة"}[language]
    story = f"title: A\n---\nMira: [color=1]{word}[/color]\n[color=2]{word}[/color]\n===\n"
    (tmp_path / "a.yarn").write_text(story, "utf-8")
    stage = Stage(Script.load(tmp_path)["A"], **SMALL, options={"language": language})
    stage.finish()
    stage.controls.backlog.open()
    image = stage.picture().convert("RGB")
    speech, narration = (where(image, Theme().color(n)[:3])[0] for n in (1, 2))
    assert speech - narration == {"en": 10, "ar": -10}[language]


def test_a_long_name_wraps_and_loses_no_letter():
    name = "Her Serene Highness Wilhelmina of the Seven Windward Isles and Environs"
    stage = read(["|tail,Mira|."], theme=Theme(pixel=True, names={"Mira": name}))
    assert len(stage.draw()) == len(name.replace(" ", "")) + 2
