"""A question that needs more boxes in the new language is read before it is answered."""

import pytest
from test_resizing import pages

from settext import Controls, Dialogue, Script, Wait

GERMAN = "Eins zwei. Drei vier. Und Tee?"
PAGES = ["Eins zwei.", "Drei vier.", "Und Tee?"]


@pytest.fixture(params=["settext", "yarn"])
def asked(request, tmp_path):
    """Return a dialogue at its prompt, and a catalog."""
    if request.param == "settext":
        (tmp_path / "ask.txt").write_text("Tea?|prompt,yesno,1,1|\nDone.")
        line, context = Script.load(tmp_path / "ask.txt")[0], 'msgctxt "ask:0#1"\n'
    else:
        story = "title: Start\n---\nTea? #line:tea\n-> Yes\n-> No\nDone.\n===\n"
        (tmp_path / "ask.yarn").write_text(story)
        line, context = Script.load(tmp_path / "ask.yarn")["Start"], 'msgctxt "line:tea"\n'
    (catalog := tmp_path / "de.po").write_text(
        f'msgid ""\nmsgstr "Language: de\\n"\n\n{context}msgid "Tea?"\nmsgstr "{GERMAN}"\n'
    )
    dialogue = Dialogue(line, font="cells", width=12, height=1)
    dialogue.settle()
    return dialogue, catalog, line.script


def test_the_question_is_paged_through_and_the_cursor_stays(asked):
    dialogue, catalog, _ = asked
    controls = Controls(dialogue)
    controls.point(1)
    dialogue.configure(catalog=catalog)
    controls.update(1)
    assert dialogue.prompt is None
    assert pages(dialogue) == PAGES
    assert dialogue.wait is Wait.PROMPT and controls.text.endswith("No (2 / 2)")


def test_a_host_may_answer_at_once(asked):
    dialogue, catalog, _ = asked
    dialogue.configure(catalog=catalog)
    dialogue.choose(0)
    dialogue.settle()
    assert (dialogue.box.text, dialogue.history[0].text) == ("Done.", GERMAN)


def test_switching_back_while_paging_shows_the_prompt(asked):
    dialogue, catalog, script = asked
    dialogue.configure(catalog=catalog)
    dialogue.confirm()
    loaded = Dialogue.load(dialogue.save(), script=script, catalog=False)
    dialogue.configure(catalog=False)
    for each in dialogue, loaded:
        assert (each.box.text, each.wait) == ("Tea?", Wait.PROMPT)


def test_a_save_goes_on_at_its_page(asked):
    dialogue, catalog, script = asked
    dialogue.configure(catalog=catalog)
    dialogue.confirm()
    assert pages(Dialogue.load(dialogue.save(), script=script, catalog=catalog)) == PAGES[1:]
