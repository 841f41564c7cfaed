"""A passage is laid out whole, typed by offset, remembered, and laid out again at will."""

import random

import pytest
from support import BOTH_RULES, FLOW, STYLES, random_markup, seeds, settled

from settext import Cells, Controls, Dialogue, Script, SetTextError, State, Wait, wrap
from settext.draw import picture
from settext.layout.letters import place_letters

pytestmark = pytest.mark.filterwarnings("ignore:no font has")


def test_the_live_passage_and_the_history():
    script = Script({"shop": "|tail,Odo|One two|break| three.|next,Mira|\nFour.\n|next|Five."})
    dialogue = Dialogue(script["shop"], font=Cells(), width=5, height=1)
    assert (dialogue.passage, dialogue.history) == (None, [])
    dialogue.settle()
    passage = dialogue.passage
    assert (passage.id, passage.speaker, passage.text) == ("shop#1", "Odo", "One two three.")
    while not dialogue.finished:
        dialogue.confirm()
    assert dialogue.passage is None
    assert [(each.id, each.speaker, each.text) for each in dialogue.history[1:]] == [
        ("shop#2", "Mira", "Four."),
        ("shop#3", "Mira", "Five."),
    ]


def test_the_games_passage_is_unbroken_and_knows_its_file(game_folder):
    text = "The old mill wheel turns when the brook runs fast."
    (game_folder / "Maps" / "Mill.txt").write_text(f"\n{text}|next|{text}")
    dialogue = settled(Script.load(game_folder)["Mill:1"], "confirm")
    assert (dialogue.passage.id, dialogue.passage.text) == ("Mill:1#2", text)
    assert "\n" in dialogue.box.text and [each.text for each in dialogue.history] == [text]


def letters_on_screen(box):
    return [
        (line.bottom, round(letter.x, 6), letter.text)
        for line in box.lines
        for letter in place_letters(line, box.area)
        if letter.offset < line.length - line.untyped and not letter.text.isspace()
    ]


def test_a_word_of_the_other_direction_does_not_jump_at_a_break():
    dialogue = settled("שלום Mira |break|Stone", language="he", font=Cells())
    before = letters_on_screen(dialogue.box)
    dialogue.confirm()
    dialogue.settle()
    assert letters_on_screen(dialogue.box)[: len(before)] == before
    assert dialogue.box.text == "שלום Mira Stone"


def test_a_word_with_a_hold_in_it_stays_whole():
    dialogue = settled("aaaa bbbb|movewait,1|cccc", font=Cells(), width=10, handles=["movewait"])
    assert dialogue.box.text == "aaaa\nbbbb"
    dialogue.resume()
    dialogue.settle()
    assert dialogue.box.text == "aaaa\nbbbbcccc"


def test_what_the_host_changes_at_a_wait_goes_on_from_the_pen():
    dialogue = settled("Hello |break||string,0| dear", font=Cells(), width=14)
    dialogue.state.strings[0] = "Mira Stone"
    dialogue.confirm()
    dialogue.settle()
    assert dialogue.box.text == "Hello Mira\nStone dear"


def test_no_letter_moves_or_is_lost_whatever_the_host_changes():
    commands = [*STYLES, *["|break|", "|string,0|", "|break||string,0|"] * 3]
    for seed in seeds(150):
        dice = random.Random(seed)
        dialogue = settled(random_markup(seed, commands), font=Cells(), width=14, height=4)
        read = []
        while dialogue.wait in (Wait.BREAK, Wait.PAGE):
            box, is_full = dialogue.box, dialogue.wait is Wait.PAGE
            dialogue.state.strings[0] = dice.choice(["", "x", "Mira Stone ", "שלום", "m" * 20])
            dialogue.confirm()
            dialogue.settle()
            starts = {line.start for each in (box, dialogue.box) for line in each.lines[:1]}
            if is_full or len(starts) > 1:
                read.append(box)
            else:
                before = letters_on_screen(box)
                assert letters_on_screen(dialogue.box)[: len(before)] == before, seed
        shown = [*read, dialogue.box]
        assert not any(box.overflows or len(box.lines) > 4 for box in shown), seed
        whole = dialogue.passage.text if dialogue.passage else ""
        assert "".join("".join(box.text.split()) for box in shown) == "".join(whole.split()), seed


@BOTH_RULES
def test_a_passage_without_end_can_be_played(rules):
    dialogue = settled(Script(["a |break||goto,0,keep|"])[0], *["confirm"] * 1500, rules=rules)
    assert dialogue.wait is Wait.BREAK or dialogue.wait is Wait.PAGE


def pauses(text, language="en"):
    """Return the text with a slash wherever typing pauses."""
    dialogue = Dialogue(text + "|next|", font=Cells(), width=200, language=language)
    dialogue.update(0)
    marked, before = "", ""
    while dialogue.wait is None:
        shown = dialogue.box.text
        marked += shown[len(before) :] or "/" * (not marked.endswith("/"))
        dialogue.update(0.03 if language == "ja" else 0.02)
        before = shown
    return marked.rstrip("/")


@pytest.mark.parametrize(
    ("marked", "language"),
    [
        ("Obst,/ z. B. Äpfel,/ d. h. Essen./ Gut", "de"),
        ("Это А. С. Пушкин,/ т. е. Поэт./ Это я./ Да", "ru"),
        ("Ask J. A. Smith./ So do I./ Yes", "en"),
        ("Well,/ it costs 3.75,/ or 1,000 at 10:30./ Go", "en"),
        ("I don’t know the well-known Dr. Moth or J. Bee", "en"),
        ('He said “Stop!”/ and "left" (so)./ Why?!/ Hm.../ no', "en"),
        ("Wait—/no -/ yes;/ e.g. this", "en"),
        ("¿Qué?/ ¡Sí!/ Ya", "es"),
        ("はい、/「そう。」/ね", "ja"),
    ],
)
def test_typing_pauses_where_a_reader_would(marked, language):
    assert pauses(marked.replace("/", ""), language) == marked


def looks(box):
    return box.speaker, box.lines


def the_rest(dialogue):
    """Return the history's boxes, and then every box and event to come."""
    events, past, waits = dialogue.settle(), [], []
    while dialogue.wait is Wait.PAGE:
        dialogue.confirm()
        events += dialogue.settle()
    while not dialogue.finished:
        if dialogue.wait in (Wait.NEXT, Wait.CLOSE):
            waits.append((looks(dialogue.box), dialogue.trace))
        if dialogue.wait is Wait.CLOSE:
            while dialogue.can_back:
                dialogue.back()
                past.append(looks(dialogue.box))
            while dialogue.in_history:
                dialogue.confirm()
        dialogue.confirm()
        events += dialogue.settle()
    return waits, past, events


@BOTH_RULES
def test_configure_gives_what_starting_with_those_options_would(rules):
    for seed in seeds(200):
        dice = random.Random(seed)
        text = random_markup(seed, [*STYLES, *FLOW * 2], 60)
        choices = {"width": 3 + seed % 9, "height": 1 + seed % 4, "language": "de"}
        choices |= {"font": Cells(), "breaking": "greedy", "hyphenate": True}
        changes = dict(dice.sample(sorted(choices.items()), dice.randint(1, 3)))
        changed, events = Dialogue(text, rules=rules), []
        for _ in range(dice.randint(0, 6)):
            events += changed.update(dice.choice([0.05, 0.3, 9]))
            if changed.wait not in (None, Wait.CLOSE):
                changed.confirm()
        changed.configure(**changes)
        waits, past, later_events = the_rest(changed)
        fresh = Dialogue(text, rules=rules, **changes)
        all_waits, all_past, all_events = the_rest(fresh)
        assert waits == all_waits[len(all_waits) - len(waits) :], seed
        assert (past, events + later_events) == (all_past, all_events), seed
        assert changed.state == fresh.state


def test_configure_keeps_the_letter_that_typing_is_at():
    dialogue = Dialogue("|money,5|The old mill |sound,a|wheel turns|money,1|", font=Cells())
    assert len(dialogue.update(0.25)) == 1
    dialogue.configure(width=12)
    assert (dialogue.box.text, dialogue.update(0)) == ("The old mill\nwhe", [])
    dialogue.configure(height=1)
    assert dialogue.box.text == "The old mill"
    dialogue.configure(width=40)
    assert (dialogue.settle(), dialogue.state.money) == ([], 6)


def test_configure_keeps_the_place_in_the_history():
    text = "One two. Three four. Five six.|next|Seven."
    dialogue = settled(text, *["confirm"] * 3, "back", "back", font=Cells(), width=11, height=1)
    assert dialogue.box.text == "Three four."
    dialogue.configure(width=21)
    assert (dialogue.box.text, dialogue.history_position) == ("One two. Three four.", (1, 3))
    dialogue.configure(width=11)
    assert dialogue.box.text == "Three four."


@BOTH_RULES
def test_configure_keeps_prompts_holds_and_bubbles(rules):
    text = "|minibubble,@Oh my{halt{,1||movewait,1||letterprompt,0,0,@Name,9|"
    dialogue = settled(text, script=["Hi"], handles=["movewait"], rules=rules)
    dialogue.configure(font=Cells())
    assert (dialogue.held.command, dialogue.settle()) == ("movewait", [])
    assert isinstance(dialogue.bubbles[0].box.area.font, Cells)
    dialogue.resume()
    controls = Controls(dialogue)
    controls.type("Mi")
    dialogue.configure(width=30)
    assert controls.text.endswith("Name Mi") and dialogue.prompt.caption.text == "Name"


def test_configure_does_not_change_what_was_read():
    state = State(vars={0: 1})
    dialogue = settled("You had |var,0|.|addvar,0,1||break|", state=state)
    dialogue.configure(width=3)
    assert (dialogue.box.prose(), state.vars) == ("You had 1.", {0: 2})


def test_a_bad_option_leaves_the_dialogue_as_it_was():
    dialogue = settled("One two")
    with pytest.raises(SetTextError, match="width must be"):
        dialogue.configure(width=-1)
    assert dialogue.box.text == "One two"


def settle_and_look(dialogue):
    """Return the events and cleared boxes on the way to the next wait, and the box that is left.

    Nothing public gives a box that is cleared with no wait, or the look that one was read with.
    """
    return dialogue._settle_with_log(), dialogue._player.typist.box_as_read


@BOTH_RULES
def test_wrap_gives_the_boxes_that_a_player_reads(rules):
    for seed in seeds(100):
        text = random_markup(seed, [*STYLES, *FLOW], 60)
        dialogue, read = Dialogue(text, rules=rules, width=6), []
        while not dialogue.finished:
            dialogue.confirm()
            passed, last = settle_and_look(dialogue)
            read += [each for each in passed if hasattr(each, "lines")]
        read += [] if last.is_empty else [last]
        assert list(map(looks, read)) == list(map(looks, wrap(text, rules=rules, width=6))), seed


def reloaded(dialogue):
    return Dialogue.load(dialogue.save(), script=["Elsewhere."])


def reconfigured(dialogue):
    dialogue.configure(width=dialogue.box.area.width + 0.001)
    return dialogue


@pytest.mark.parametrize("go_on", [reloaded, reconfigured])
def test_a_box_that_was_confirmed_does_not_come_back_during_a_pause(go_on):
    dialogue = settled("One two. |wait,1|Three.", font=Cells(), width=9, height=1)
    dialogue.confirm()
    dialogue.update(0.5)
    dialogue = go_on(dialogue)
    assert (dialogue.box.text, settle_and_look(dialogue)[0]) == ("", [])
    dialogue.back()
    assert (dialogue.box.text, dialogue.history_position) == ("One two.", (1, 2))


def test_a_host_that_keeps_changing_what_follows_is_not_forecast_to_the_end_each_time():
    dialogue = settled("word |var,0| |break|" * 200, font=Cells())
    assert dialogue.passage.text.count("word") == 200
    dialogue.state.vars[0] = 1
    dialogue.confirm()
    assert dialogue.passage.text.count("word") < 50
    while not dialogue.finished:
        dialogue.confirm()
    assert dialogue.history[0].text.count("word 1") == 199


@pytest.mark.parametrize("unseen", ["", "\u200b", "\u00ad"])
def test_a_box_has_the_speaker_of_its_last_letter_whatever_does_not_show(unseen):
    text = f"|tail,A|{unseen.join('abcd')}|tail,B|ef"
    dialogue = Dialogue(text)
    dialogue.settle()
    assert wrap(text)[0].speaker == dialogue.box.speaker == "B"


@pytest.mark.parametrize("space", ["\u00a0", "\u3000", "\t"])
def test_no_space_at_a_lines_end_pushes_its_letters_out_of_the_box(space):
    assert picture(wrap(f"ab{space}", language="he")[0]) == picture(wrap("ab", language="he")[0])
    assert picture(wrap(f"אב{space}", language="he")[0]) == picture(wrap("אב", language="he")[0])
