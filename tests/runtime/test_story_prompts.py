"""What tags, headers and markers give a story: timed choices, entry and events in mid-line."""

from dataclasses import dataclass

import pytest
from catalogs import catalog_of
from support import warns
from yarn_running import node, script_of

from settext import Controls, Dialogue, SetTextError, State, Wait


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def start(body, **options):
    dialogue = Dialogue(script_of(node(body))["Start"], seed=1, **options)
    dialogue.settle()
    return dialogue


def reloaded(dialogue, body, **options):
    return Dialogue.load(dialogue.save(), script=script_of(node(body)), **options)


def timed(*tags):
    options = (f"-> {name} {tag}\n    Took {name}." for name, tag in zip("ABC", tags, strict=True))
    return "Before.\nQuick! #timeout:3\n" + "\n".join(options)


def at_choice(body):
    dialogue = start(body)
    dialogue.confirm()
    dialogue.settle()
    return dialogue


@pytest.mark.parametrize(
    ("tags", "shown", "taken"),
    [
        (("", "", ""), "ABC", "A"),
        (("<<if false>>", "", ""), "ABC", "B"),
        (("", "#default", ""), "ABC", "B"),
        (("#fallback", "", ""), "BC", "A"),
        (("#fallback", "", "#default"), "BC", "C"),
        (("#fallback", "", "<<if false>> #default"), "BC", "A"),
        (("<<if false>> #fallback", "#fallback", ""), "C", "B"),
        (("<<if false>>", "<<if false>>", "#fallback"), "ABC", "C"),
    ],
)
def test_a_timed_choice_takes_the_default_the_fallback_or_the_first(tags, shown, taken):
    dialogue = at_choice(timed(*tags))
    assert (dialogue.prompt.options, dialogue.prompt.seconds_left) == (list(shown), 3)
    dialogue.update(2.5)
    assert dialogue.prompt.seconds_left == pytest.approx(0.5)
    dialogue.update(0.5)
    dialogue.settle()
    assert (dialogue.prompt, dialogue.box.text) == (None, f"Took {taken}.")


def test_a_shown_option_keeps_its_body_when_one_before_it_is_hidden():
    dialogue = at_choice(timed("#fallback", "#line:b", "#line:c"))
    assert dialogue.prompt.ids == ("b", "c")
    with pytest.raises(SetTextError, match="there is no option 2"):
        dialogue.choose(2)
    dialogue.choose(0)
    dialogue.settle()
    assert dialogue.box.text == "Took B."


@pytest.mark.parametrize("frames", [1, 7, 600])
def test_the_clock_starts_after_the_last_letter_whatever_the_frame_rate(frames):
    dialogue = Dialogue(script_of(node("Quick #timeout:3\n-> A\n  " + "x" * 20))["Start"])
    for _ in range(frames):
        dialogue.update((5 * 0.02 + 3 + 0.11) / frames)
    assert dialogue.box.text == "x" * 6


def test_the_clock_stops_in_the_history_in_the_backlog_and_while_hidden():
    controls = Controls(at_choice(timed("", "", "")))
    controls.update(0)
    controls.update(1)
    for action in ("back", "backlog"):
        controls.press(action)
        controls.update(10)
        controls.press("confirm")
    controls.hidden = True
    controls.update(10)
    controls.hidden = False
    controls.press("down")
    controls.update(1.5)
    assert controls.dialogue.prompt.seconds_left == pytest.approx(0.5)
    controls.update(5)
    assert [each.text for each in controls.backlog][-2:] == ["B", "Took B."]


def test_the_player_can_stretch_the_clock_or_turn_it_off():
    controls = Controls(at_choice(timed("#fallback", "", "")), choice_time=2)
    dialogue = controls.dialogue
    controls.update(0)
    controls.update(2)
    assert (dialogue.prompt.seconds, dialogue.prompt.seconds_left) == (6, 4)
    controls.choice_time = 0
    controls.update(100)
    assert (dialogue.prompt.options, dialogue.prompt.seconds_left) == (["B", "C", "A"], None)
    controls.press("up")
    controls.press("confirm")
    controls.update(1)
    assert [each.text for each in controls.backlog][-2:] == ["A", "Took A."]
    with pytest.raises(SetTextError, match="choice_time must be"):
        controls.choice_time = -1


def test_a_hidden_option_is_in_no_backlog_and_a_rollback_gives_the_whole_time_again():
    body = timed("#fallback", "", "")
    controls = Controls(at_choice(body))
    controls.update(0)
    controls.update(4)
    for each in controls, Controls(reloaded(controls.dialogue, body)):
        assert [entry.text for entry in each.backlog] == ["Before.", "Quick!", "Took A."]
        each.dialogue.rollback()
        assert (each.dialogue.prompt.seconds_left, each.dialogue.prompt.previous) == (3, None)


def test_the_time_left_survives_a_save_another_size_and_another_language():
    body = timed("", "", "").replace("#timeout", "#line:quick #timeout")
    dialogue = at_choice(body)
    dialogue.update(1)
    dialogue = reloaded(dialogue, body)
    dialogue.configure(width=8)
    dialogue.configure(catalog=catalog_of(("quick", "Quick!", "Schnell!")))
    assert (dialogue.box.text, dialogue.prompt.seconds_left) == ("Schnell!", 2)


def test_the_cursor_of_a_later_prompt_does_not_answer_after_a_rollback():
    controls = Controls(start("Quick! #timeout:3\n-> A\nNow?\n-> B\n-> C"))
    dialogue = controls.dialogue
    controls.update(5)
    controls.press("down")
    dialogue.text_speed = 2
    controls.update(1)
    dialogue.rollback()
    dialogue.update(5)
    assert dialogue.prompt.options == ["B", "C"]


@pytest.mark.parametrize("answer", [lambda it: it.choose(0), lambda it: it.update(3)])
def test_a_limit_is_for_the_first_options_under_its_line(answer):
    dialogue = start("Quick! #timeout:3\n<<sound tick>>\n-> A\n-> Z #fallback\n\n-> B")
    dialogue.confirm()
    assert dialogue.prompt.seconds == 3
    answer(dialogue)
    assert (dialogue.prompt.options, dialogue.prompt.seconds) == (["B"], None)


ENTRY = """<<declare $name = "">>
<<declare $age = 0>>
Name? #input:name #maxlength:5
Age? #input:age
{$name} will be {$age + 1}."""


def test_a_line_asks_for_text_or_a_number_by_the_variables_type():
    dialogue = start(ENTRY)
    assert (dialogue.box.text, dialogue.prompt.kind) == ("Name?", "letters")
    with pytest.raises(SetTextError, match="longer than the 5"):
        dialogue.enter("Adelaide")
    dialogue.enter("[b]|")
    dialogue.settle()
    dialogue = reloaded(dialogue, ENTRY)
    for wrong in ("", "x"):
        with pytest.raises(SetTextError, match="number"):
            dialogue.enter(wrong)
    dialogue.enter(7)
    assert dialogue.settle() == []
    assert (dialogue.box.text, dialogue.state.vars["age"]) == ("[b]| will be 8.", 7)
    backlog = Controls(reloaded(dialogue, ENTRY)).backlog
    assert [each.text for each in backlog if each.kind == "entered"] == ["[b]|", "7"]
    dialogue.rollback()
    assert (dialogue.prompt.entry, dialogue.state.vars["age"]) == ("7", 0)


@pytest.mark.parametrize(
    ("tag", "cause"),
    [("#timeout:soon", "#timeout takes seconds"), ("#input:lit", r"\$lit is neither")],
)
def test_a_tag_that_makes_no_sense_is_left_out(tag, cause):
    with warns("MarkupWarning", match=cause):
        prompt = start(f"<<declare $lit = true>>\nWell? {tag}\n-> A").prompt
    assert (prompt.options, prompt.seconds) == (["A"], None)


BOOM = {"boom": "size:int shake:bool=false"}
BLAST = "One [boom size=1/]two[boom=2 shake=true/] three.[boom size=3/] #line:blast\nAfter."


def begun(body=BLAST, **options):
    return Dialogue(script_of(node(body))["Start"], commands=BOOM, **options)


def test_a_declared_marker_is_an_event_at_its_letter():
    dialogue, seen = begun(), []
    while dialogue.wait is None:
        seen += [(it.size, it.shake, len(dialogue.box.text)) for it in dialogue.update(0.01)]
    # The letter after a marker is due at the same moment.
    assert seen == [(1, False, 5), (2, True, 9), (3, False, 14)]


@pytest.mark.parametrize("seconds", [0, 0.07, 0.13, 5])
@pytest.mark.parametrize("move", ["skip", "save", "size", "language", "edit", "back"])
def test_none_is_lost_or_repeated(move, seconds):
    dialogue = begun()
    seen = dialogue.update(seconds)
    if move == "language":
        source = BLAST.partition(" #")[0]
        words = source.replace("One ", "").replace("three", "drei und vier")
        dialogue.configure(catalog=catalog_of(("blast", source, words)))
    elif move == "size":
        dialogue.configure(width=1.5, height=1)
    elif move in ("save", "edit"):
        dialogue = reloaded(dialogue, BLAST if move == "save" else BLAST[4:])
    else:
        getattr(dialogue, move)()
    while not dialogue.finished:
        dialogue.confirm()
        seen += dialogue.update(0.05)
    assert [each.size for each in seen] == [1, 2, 3]


def test_other_markers_are_no_events():
    commands = {"boom": "", "pause": ""}
    dialogue = Dialogue(
        script_of(node("[bang/][boom]A[/boom][pause/]"))["Start"], commands=commands
    )
    assert (dialogue.settle(), dialogue.wait) == ([], Wait.CLOSE)
    with warns("MarkupWarning", match=r"write \[boom size=… shake=…/\]"):
        assert begun("A[boom big=1/]").settle() == []


def test_an_option_is_drawn_without_its_speaker():
    prompt = start("-> You: Yes.\n-> You: No.\n-> Leave").prompt
    assert [label.text for label in prompt.labels] == ["Yes.", "No.", "Leave"]
    assert prompt.options == ["You: Yes.", "You: No.", "Leave"]
    prompt = start("-> Rope: 5 coins\n-> Lamp: 9 coins").prompt
    assert [label.text for label in prompt.labels] == prompt.options
    assert prompt.options == ["Rope: 5 coins", "Lamp: 9 coins"]


def test_a_nodes_headers_are_readable():
    story = script_of(node("A\n<<jump Mill>>", "Start", "music: rain") + node("B", "Mill"))
    dialogue = Dialogue(story["Start"])
    assert story.headers("Start") == dialogue.headers == {"title": "Start", "music": "rain"}
    dialogue.settle()
    dialogue.confirm()
    assert dialogue.headers == {"title": "Mill"}


@dataclass
class Hero(State):
    seen: frozenset = frozenset()


def test_a_state_is_saved_between_conversations():
    state = start("Hello. <<once>>").state
    state.items, state.quests = [3, "rope"], {9: 1, 2: 0}
    loaded = State.load(state.save().encode("utf-8-sig"))
    assert loaded == state and list(loaded.quests) == [9, 2]
    assert start("Hello. <<once>>", state=loaded).finished
    assert State.load(State().save()) == State()

    saved = Hero(seen=frozenset("ab")).save()
    assert Hero.load(saved) == Hero(seen=frozenset("ab"))
    for text, cause in [
        (saved, "call Hero.load"),
        (saved[:-9], "not whole JSON"),
        (saved.replace('"a"', '"c"'), "has changed"),
        (start("A").save(), "not a saved state"),
    ]:
        with pytest.raises(SetTextError, match=cause):
            State.load(text)


def test_a_slow_frame_takes_no_time_from_a_choice_that_it_brings_into_view():
    body = "Q #timeout:3\n-> A\nR #timeout:3\n-> B\nOver."
    box = Controls(script_of(node(body))["Start"])
    box.update(10)
    assert box.dialogue.prompt.seconds_left == pytest.approx(2.95)
    box.update(1)
    assert box.dialogue.prompt.seconds_left == pytest.approx(1.95)
    box.show(reloaded(box.dialogue, body))
    box.update(10)
    assert box.dialogue.prompt.seconds_left == pytest.approx(1.9)
    box.update(10)
    assert box.dialogue.prompt.options == ["B"]


def test_a_confirm_that_comes_just_too_late_does_not_pass_the_next_line():
    box = Controls(script_of(node("Q #timeout:1\n-> A\nOw\nNext"))["Start"])
    for seconds in (1, 1.1, 0.2):
        box.update(seconds)
    for expected in ("Ow", "Next"):
        box.press("confirm")
        box.update(1)
        assert box.text == expected


def test_a_name_is_trimmed_and_spaces_alone_are_none():
    box = Controls(script_of(node("Who? #input:name\nHi."))["Start"])
    box.update(1)
    box.type("  ")
    box.press("confirm")
    with pytest.raises(SetTextError, match="at least one letter"):
        box.dialogue.enter(" ")
    box.type("A B ")
    box.press("confirm")
    box.update(1)
    assert box.state.strings["name"] == "A B"
