"""One box through several conversations: both languages, closing, and prompts in saves."""

import pytest
from catalogs import catalog_of

from settext import Controls, Dialogue, Script, SetTextError
from settext.draw import Painter

STORY = """title: Start
---
<<declare $name = "Ann">>
Mira: Name? #input:name #maxlength:5
Mira: Well? #timeout:4
-> One
-> Two
    Mira: Second.
-> Three
Mira: Again?
-> Yes
-> No
<<set $is_over = true>>
===
"""


@pytest.fixture
def story(tmp_path):
    (tmp_path / "story.yarn").write_text(STORY, encoding="utf-8")
    return Script.load(tmp_path / "story.yarn")


def after(box, *actions):
    for action in actions:
        box.update(1)
        box.press(action)
    box.update(1)
    return box


def reloaded(box, script):
    return Controls(Dialogue.load(box.dialogue.save(), script=script))


@pytest.mark.parametrize(
    "options",
    [
        {"reversible": ["pile", "color"]},
        {"handles": ["pile", "color"]},
        {"commands": {"sound": "name:text"}},
    ],
)
def test_a_storys_commands_do_no_harm_to_settext(story, options):
    box = Controls("Hi", **options)
    box.show(story["Start"])
    script = Script(["Hi"])
    for text in "Hi", script[0]:
        box.show(text)
        bark = box.bark(text)
        box.configure(width=9)
        assert (after(box).text, bark.text) == ("Hi", "Hi")
    assert reloaded(box, script).text == "Hi"


def test_a_box_for_settext_scripts_is_told_of_a_misspelt_command():
    with pytest.raises(SetTextError, match="'batle' is not a command"):
        Controls(Script(["Hi"])[0], handles=["batle"])
    assert Dialogue("Hi", reversible=["pile"]).settle() == []


def test_close_ends_a_conversation_and_leaves_barks(story):
    box, painter = after(Controls(story["Start"])), Painter(lambda it: it)
    assert box.takes_entry and painter.draw(box, (640, 360))
    box.backlog.open()
    box.close()
    assert not (box.active or box.takes_entry or box.text or box.press("confirm"))
    assert box.update(99) == painter.draw(box, (640, 360)) == []
    assert "is_over" not in box.state.vars
    bark = box.bark("Ho")
    box.close()
    box.show("Hi")
    assert (after(box).text, bark.text) == ("Hi", "Ho")
    assert [each.text for each in box.backlog] == ["Name?", "Hi"]


def test_a_story_has_no_caller(story):
    asked = []
    box, painter = Controls(story["Start"]), Painter(lambda it: it, speakers=asked.append)
    box.configure(catalog=catalog_of())
    painter.draw(box, (640, 360))
    painter.draw(after(box), (640, 360))
    assert set(asked) == {"Mira"}


@pytest.mark.parametrize(("typed", "said"), [("Zoë", "Zoë!"), ("", "!")])
def test_a_save_has_what_is_typed(story, typed, said):
    box = after(Controls(story["Start"]), *["erase"] * 3)
    box.type(typed)
    box = reloaded(reloaded(box, story), story)
    box.type("!")
    assert after(box, "confirm").state.strings["name"] == said


def test_a_save_has_the_cursor_and_the_next_prompt_does_not(story):
    box = after(Controls(story["Start"]), "confirm")
    box.press("down")
    headless = Dialogue.load(box.dialogue.save(), script=story)
    headless.update(5)
    assert headless.box.text == "Second."
    box = after(reloaded(box, story), "confirm")
    assert "Second." in box.text
    assert "Yes" in after(reloaded(after(box, "confirm"), story)).text


@pytest.mark.parametrize(("text", "name"), [(None, "seed"), ("Hi", "seed"), ("Hi", "rules")])
def test_configure_names_what_it_cannot_change(text, name):
    with pytest.raises(SetTextError, match=f"cannot change '{name}'"):
        Controls(text).configure(**{name: "fit"})
