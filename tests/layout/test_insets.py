"""Text flows in the room that a portrait leaves."""

import pytest
from painting import Stage, block, boxes_in, with_portraits
from support import STYLES, random_markup, seeds

from settext import Cells, Dialogue, Wait, wrap
from settext.draw import Character, Theme

ROOM = {"font": Cells(), "width": 20}
NUNITO = Dialogue("").box.area.font
PAINTER = with_portraits(Mira=(8, 0), Odo=(0, 6))


def settled(text, *keys, painter=PAINTER, **options):
    dialogue = painter.fitted(Dialogue(text, **ROOM, **options))
    dialogue.settle()
    for key in keys:
        getattr(dialogue, key)()
        dialogue.settle()
    return dialogue


def placed(box):
    return [(line.x, line.text) for line in box.lines]


@pytest.mark.parametrize(
    ("text", "language", "lines"),
    [
        ("|tail,Mira|The mill has stopped.", "en", [(8, "The mill has"), (8, "stopped.")]),
        ("|tail,Odo|The mill has stopped.", "en", [(0, "The mill has"), (0, "stopped.")]),
        ("|tail,Pip|The mill is at rest.", "en", [(0, "The mill is at rest.")]),
        ("|tail,Mira||center|Stop", "en", [(12, "Stop")]),
        ("|tail,Odo||center|Stop", "en", [(5, "Stop")]),
        # A right-to-left language swaps the portraits' sides.
        ("|tail,Mira|שלום", "he", [(8, "שלום")]),
        ("|tail,Odo|שלום", "he", [(16, "שלום")]),
    ],
)
def test_lines_stand_in_the_room_that_is_left(text, language, lines):
    [box] = boxes_in(PAINTER, text, language=language, **ROOM)
    assert (placed(box), box.area.width) == (lines, 20)


def test_another_room_takes_a_further_box():
    text = "|tail,Mira|Well?|tail,Odo| The mi\u00adll.|tail,Pip| Oh.|tail,Bo| Ah."
    assert [(box.speaker, placed(box)) for box in boxes_in(PAINTER, text, **ROOM)] == [
        ("Mira", [(8, "Well?")]),
        ("Odo", [(0, "The mill.")]),
        ("Bo", [(0, "Oh. Ah.")]),
    ]


def test_a_portrait_never_stands_on_the_words_of_the_speaker_before():
    dialogue = settled("|tail,Odo|Well?|tail,Mira||break| No.")
    assert (dialogue.box.speaker, placed(dialogue.box)) == ("Odo", [(0, "Well?")])
    dialogue.confirm()
    dialogue.settle()
    assert (dialogue.box.speaker, placed(dialogue.box)) == ("Mira", [(8, "No.")])
    assert dialogue.wait is Wait.CLOSE


def test_text_that_changes_after_a_wait_goes_on_in_the_same_room():
    text = "|tail,Odo|Hm.|break| |tail,Mira|Hi,|break| |string,0|.|break||tail,Odo| Oh."
    dialogue = settled(text, "confirm")
    dialogue.state.strings[0] = "old man of the mill"
    dialogue.confirm()
    dialogue.settle()
    assert placed(dialogue.box) == [(8, "Hi, old man"), (8, "of the mill.")]
    dialogue.confirm()
    dialogue.settle()
    assert placed(dialogue.box) == [(0, "Oh.")]


def test_history_follows_configure_and_a_save_holds_no_insets():
    dialogue = settled("|tail,Mira|One.|next,Odo|Two.", "confirm", "back")
    assert placed(dialogue.box) == [(8, "One.")]
    assert placed(Dialogue.load(dialogue.save()).box) == [(0, "One.")]
    narrow = with_portraits(Mira=(2, 0))
    assert placed(narrow.fitted(Dialogue.load(dialogue.save())).box) == [(2, "One.")]
    dialogue.configure(width=30)
    assert placed(dialogue.box) == [(8, "One.")]
    with_portraits().fitted(dialogue)
    assert placed(dialogue.box) == [(0, "One.")]


def test_labels_bubbles_and_the_games_rules_have_none():
    text = "|minibubble,@Oh,caller|Tea?|prompt,yesno,0,0|"
    options = {"script": ["No."], "painter": with_portraits(caller=(8, 0))}
    dialogue = settled(text, **options)
    boxes = dialogue.box, dialogue.bubbles[0].box, dialogue.prompt.labels[0]
    assert [box.lines[0].x for box in boxes] == [8, 0, 0]
    assert placed(settled(text, rules="game", **options).box) == [(0, "Tea?")]


@pytest.mark.parametrize("settings", [{}, {"rect": (0, 100, 320, 80), "text_size": 12}])
def test_a_host_can_narrow_a_box_past_the_room_that_a_portrait_had(settings):
    theme = Theme(characters={"Mira": Character(portraits={"calm": block("red", 40, 40)})})
    narrowed = Stage("|tail,Mira|Hi", theme=theme, **settings)
    narrowed.picture()
    assert narrowed.dialogue.box.area.sides_for("Mira")[0] > 2
    narrowed.controls.configure(width=2)
    narrow = Stage("|tail,Mira|Hi", options={"width": 2}, theme=theme, **settings)
    assert narrowed.picture() == narrow.picture()


@pytest.mark.parametrize("name", ["insets", "slack", "icon_widths", "line_spacing"])
def test_what_only_a_painter_knows_is_no_option(name):
    with pytest.raises(TypeError, match=name):
        Dialogue("Hi", **{name: 1})


@pytest.mark.parametrize("seed", seeds(60))
def test_no_letter_is_lost_or_covered(seed):
    text = random_markup(seed, [*STYLES, "|size,9|", *["|tail,Mira|", "|tail,Odo|"] * 4])
    boxes = boxes_in(with_portraits(NUNITO, Mira=(3, 0), Odo=(0, 2.5)), text)
    assert all(boxes[0].area.sides_for(each) != (0, 0) for each in ("Mira", "Odo"))

    def letters(boxes):
        return "".join("".join(box.text for box in boxes).split())

    assert letters(boxes) == letters(wrap(text))
    for box in boxes:
        left, right = box.area.sides_for(box.speaker)
        for line in filter(lambda line: line.text, box.lines):
            assert left - 1e-6 <= line.x <= box.area.width - right - line.width + 1e-6
            assert max(run.style.size_y for run in line.runs) <= box.area.height
