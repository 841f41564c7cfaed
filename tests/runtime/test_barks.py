"""Barks play by themselves, beside whatever the box shows."""

import pytest

from settext import Controls, Dialogue, Script, SetTextError

STORY = """title: Gull
---
<<declare $fish = 2>>
Gull: {$fish} fish! #line:fish
<<flap>>
<<wait 1>>
Tom: Shoo. #line:shoo
<<set $fish += 1>>
===
title: Cry
---
=> Gull: Once. <<once>>
=> Gull: Again.
===
title: Ask
---
<<flap>>
Tom: Well?
-> Yes
===
title: Fight
---
<<fight>>
===
title: Talk
---
Mira: Coming?
-> Yes
    <<set $comes = true>>
Mira: Good.
===
"""


@pytest.fixture
def story(tmp_path):
    (tmp_path / "story.yarn").write_text(STORY, encoding="utf-8")
    return Script.load(tmp_path / "story.yarn")


def showing(box):
    return [(bark.speaker, bark.text) for bark in box.barks if bark.text]


def watched(box, seconds, each_frame=lambda: None):
    """Return each change of what shows, with the commands in between."""
    seen, last = [], []
    for _ in range(round(seconds * 20)):
        each_frame()
        seen += [event.command for event in box.update(0.05)]
        if (now := showing(box)) != last:
            seen.append(last := now)
    return seen


@pytest.mark.parametrize("rules", ["fit", "game"])
def test_a_bark_goes_away_by_itself_and_takes_no_input(rules):
    box = Controls(rules=rules)
    bark = box.bark("Fresh fish!", speaker="Ada")
    box.update(0.5)
    assert (bark.speaker, bark.text, box.active) == ("Ada", "Fresh fish!", False)
    assert not box.press("confirm")
    box.update(3)
    assert bark.finished
    assert (list(box.barks), list(box.backlog), box.read) == ([], [], set())


def test_a_node_goes_on_by_itself_with_the_state_of_the_box(story):
    box = Controls()
    box.bark(story["Gull"], speaker="Ada")
    assert watched(box, 6) == [[("Gull", "2 fish!")], "flap", [], [("Tom", "Shoo.")], []]
    box.bark(story["Gull"])
    assert watched(box, 1) == [[("Gull", "3 fish!")]]


@pytest.mark.parametrize("text", ["Hello there.", "Hello there.|end|", "Hello there.|blank|"])
@pytest.mark.parametrize(("speed", "is_there"), [(1, True), (3, False)])
def test_a_line_stays_for_long_enough_to_be_read(text, speed, is_there):
    box = Controls(auto_speed=speed)
    box.bark(text)
    watched(box, 1.5)
    assert bool(showing(box)) == is_there


def test_a_call_in_every_frame_plays_once_until_the_calls_pause(story):
    box, seen = Controls(), []
    for _ in range(3):
        seen += watched(box, 5, lambda: box.bark(story["Cry"])) + watched(box, 0.5)
    assert seen == [[("Gull", "Once.")], [], *[[("Gull", "Again.")], []] * 2]


def test_a_later_bark_replaces_only_that_of_the_same_speaker(story):
    box = Controls()
    box.bark(story["Gull"])
    box.bark("Ahoy.", speaker="Ada")
    box.update(0.1)
    box.bark("Ouch!", speaker="Gull")
    assert watched(box, 6)[0] == [("Ada", "Ahoy."), ("Gull", "Ouch!")]
    box.bark(story["Gull"])
    assert watched(box, 1) == [[("Gull", "2 fish!")]]


def test_a_bark_that_was_stopped_can_start_again_at_once():
    box = Controls()
    first = box.bark("Ahoy.")
    box.update(0.5)
    first.stop()
    assert not box.barks and not box.bark("Ahoy.").finished


@pytest.mark.parametrize(("node", "error"), [("Ask", ":18:.*ask"), ("Fight", ":23:.*'fight'")])
def test_options_and_holds_are_errors_that_lose_nothing_else(story, node, error):
    box = Controls(handles=["fight"], reversible=["flap"], text_speed=100)
    box.bark(story[node])
    box.bark("Ahoy.", speaker="Ada")
    with pytest.raises(SetTextError, match=f"story.yarn{error}"):
        box.update(0.5)
    assert watched(box, 0.5) == [*["flap"] * (node == "Ask"), [("Ada", "Ahoy.")]]


@pytest.mark.parametrize("arguments", [{"text": None}, {"text": "Hi", "speaker": (3, 4)}])
def test_wrong_arguments_are_refused(arguments):
    with pytest.raises(SetTextError, match=list(arguments)[-1]):
        Controls().bark(**arguments)


def test_barks_stand_still_while_hidden_and_under_the_backlog():
    box = Controls()
    bark = box.bark("Ahoy.")
    box.hidden = True
    box.update(10)
    box.hidden = False
    box.backlog.open()
    box.update(10)
    assert not bark.finished
    box.backlog.close()
    box.update(10)
    assert bark.finished


def test_a_bark_leaves_rollback_and_saves_alone_and_a_load_ends_it(story):
    box = Controls()
    dialogue = box.show(story["Talk"])
    box.update(2)
    dialogue.choose(0)
    box.bark(story["Gull"])
    assert "flap" in watched(box, 6) and dialogue.can_rollback
    assert dialogue.rollback() == [] and dialogue.prompt
    box.bark(story["Gull"])
    assert watched(box, 0.5) == [[("Gull", "3 fish!")]]
    box.show(Dialogue.load(dialogue.save(), script=story))
    assert watched(box, 1) == []


def test_a_catalog_applies_at_once(story, tmp_path):
    catalog = tmp_path / "de.csv"
    catalog.write_text("language,id,text\nde,line:fish,Gull: {0} Fische!\n", encoding="utf-8")
    box = Controls()
    box.bark(story["Gull"])
    box.update(0.5)
    box.catalog = catalog
    assert watched(box, 0.2) == [[("Gull", "2 Fische!")]]


def test_each_line_is_announced_once_and_bleeps(story):
    said, begun, bleeps = [], [], []
    box = Controls(on_text=said.append, on_passage=begun.append, on_bleep=bleeps.append)
    box.bark(story["Gull"])
    box.bark("Ahoy there.", speaker="Ada")
    watched(box, 6)
    assert said == ["Gull: 2 fish!", "Ahoy there.", "Tom: Shoo."]
    assert len(begun) == 3 and set(bleeps) == {"Gull", "Ada", "Tom"}


class Clip:
    def __init__(self, path, volume):
        self.playing, self.calls = True, []

    def __getattr__(self, name):
        return lambda *arguments: self.calls.append(name)


def test_a_bark_waits_for_its_clip_which_follows_the_box(story, tmp_path):
    (tmp_path / "fish.ogg").touch()
    clips, bleeps = [], []
    box = Controls(voice=tmp_path / "{id}.ogg", on_bleep=bleeps.append)
    box.play_clip = lambda *arguments: clips.append(Clip(*arguments)) or clips[-1]
    box.bark(story["Gull"])
    assert watched(box, 10) == [[("Gull", "2 fish!")]] and not bleeps
    box.hidden = True
    box.hidden, box.voice_volume = False, 0.5
    clips[0].playing = False
    assert watched(box, 1) == [[("Gull", "2 fish!")], "flap", []]
    box.barks.clear()
    box.bark(story["Gull"])
    box.update(0.1)
    box.barks.clear()
    assert [clip.calls for clip in clips] == [["pause", "resume", "set_volume", "stop"], ["stop"]]


def test_a_slow_frame_does_not_replay_a_bark_that_is_asked_for_in_every_frame():
    said = []
    box = Controls(on_passage=said.append)
    for seconds in [0.05, 5, 0.05, 0.3, 0.05]:
        box.bark("Hi", speaker="Gull")
        box.update(seconds)
    assert len(said) == 1


def test_a_line_in_a_conversation_ends_its_speakers_bark(story):
    box = Controls()
    box.bark("Hm.", speaker="Mira")
    box.bark("Ho.", speaker="Tom")
    box.update(0.1)
    box.show(story["Talk"])
    box.update(0.1)
    assert showing(box) == [("Tom", "Ho.")]


def test_two_speakers_can_share_a_node_that_names_one(story):
    box = Controls()
    box.bark(story["Cry"], speaker="a")
    box.bark(story["Cry"], speaker="b")
    box.bark(story["Gull"], speaker="c")
    box.update(0.1)
    assert [speaker for speaker, _ in showing(box)] == ["a", "b", "Gull"]
