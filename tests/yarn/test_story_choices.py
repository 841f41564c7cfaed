"""The options that were chosen in a story, in the backlog of its save."""

import pytest

from settext import Controls, Dialogue, Script

STORY = """title: Start
---
-> Knock {2 + 1} times #line:knock
Odo: Yes? #line:yes
-> Leave #line:leave
-> Ask #line:ask
<<wait 0.1>>
-> Insist #line:insist
Odo: Well. #line:well
Odo: Tea? #line:tea
-> Please #line:please
<<fade>>
===
"""
ALL = ["Knock 3 times", "Yes?", "Ask", "Insist", "Well.", "Tea?", "Please"]


@pytest.fixture
def script(tmp_path):
    (tmp_path / "story.yarn").write_text(STORY, "utf-8")
    return Script.load(tmp_path / "story.yarn")


def step(dialogue):
    if dialogue.prompt:
        dialogue.choose(len(dialogue.prompt.options) - 1)
    elif dialogue.held:
        dialogue.resume()
    else:
        dialogue.confirm()
    dialogue.settle()


def entries(controls):
    return [(each.kind, each.text) for each in controls.backlog]


def test_a_save_has_the_backlog_that_was_played(script):
    played = Controls(Dialogue(script["Start"], handles=["fade"]))
    loaded = played.dialogue
    played.dialogue.settle()
    while not played.dialogue.finished:
        loaded = Dialogue.load(loaded.save(), script=script)
        step(played.dialogue)
        step(loaded)
        assert entries(Controls(Dialogue.load(loaded.save(), script=script))) == entries(played)
    assert [text for _, text in entries(played)] == ALL


def test_saved_choices_follow_the_language(script, tmp_path):
    (tmp_path / "de.po").write_text(
        'msgid ""\nmsgstr "Language: de\\n"\n\n'
        'msgctxt "line:knock"\nmsgid "Knock {0} times"\nmsgstr "{0}-mal klopfen"\n'
    )
    dialogue = Dialogue(script["Start"])
    dialogue.settle()
    step(dialogue)
    dialogue.configure(width=8)
    controls = Controls(Dialogue.load(dialogue.save(), script=script, catalog=tmp_path / "de.po"))
    assert entries(controls)[0] == ("chosen", "3-mal klopfen")
    controls.dialogue.configure(catalog=False)
    assert entries(controls)[0] == ("chosen", "Knock 3 times")
