"""A passage's keys say whether the player has read it."""

import pytest
from catalogs import catalog_of
from support import settled

from settext import Controls, Dialogue, Script, State


def script_at(path, *lines):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("\n".join(lines), encoding="utf-8")
    return Script.load(path)


def read_keys(dialogue):
    """Return what the live passage adds to `read`, without the stamps that start with ~."""
    controls = Controls(dialogue)
    controls.read.clear()
    controls.update(60)
    return tuple(sorted(each for each in controls.read if not each.startswith("~")))


def keys(text, *presses, **options):
    return read_keys(settled(text, *presses, **options))


@pytest.fixture
def project(tmp_path):
    (tmp_path / "settext.toml").write_text("")
    return tmp_path


@pytest.mark.parametrize("rules", ["fit", "game"])
def test_the_plain_key_is_the_id_whatever_the_values_and_the_size(project, rules):
    line = "Hi.|next|Well, |string,0|, |color,1|you have|color,0| |var,0|.|sound,a||next|Bye."
    start = script_at(project / "text" / "Mill.txt", line)[0]
    for state, width in [(State(), 3), (State(vars={0: 7}, strings={0: "Al"}), 30)]:
        assert keys(start, "confirm", state=state, rules=rules, width=width, height=9) == (
            "Mill:0#2",
        )


def test_strings_in_no_file_differ_by_their_words():
    starts = ["One.", "Two.", Script(["Three."])[0], Script(["Four."])[0]]
    assert len(set(map(keys, starts))) == 4
    german = catalog_of(("0#1", "One.", "Eins."))
    assert settled("One.", catalog=german).box.text == "Eins."
    assert keys("One.", catalog=german) == keys("One.")


@pytest.mark.parametrize("has_settings", [True, False])
def test_files_of_one_name_differ_by_their_folders(tmp_path, has_settings):
    if has_settings:
        (tmp_path / "settext.toml").write_text("")
    starts = [script_at(tmp_path / each / "Mill.txt", each)[0] for each in ("town", "cave")]
    assert list(map(keys, starts)) == [("town/Mill:0#1",), ("cave/Mill:0#1",)]
    assert {settled(each).passage.id for each in starts} == {"Mill:0#1"}


@pytest.mark.parametrize("folders", [("en", "de"), ("Dialogues0/Maps", "Dialogues4/Maps")])
def test_a_built_translation_has_the_keys_of_its_source(project, folders):
    starts = [script_at(project / each / "Mill.txt", "Hm.")[0] for each in folders]
    assert set(map(keys, starts)) == {("Mill:0#1",)}


def test_no_way_through_a_box_stands_for_words_that_it_did_not_show(project):
    first = "A |checktrue,1,1|B |checktrue,9,2||checktrue,2,1|C |checktrue,3,2|D"
    start = script_at(project / "Mill.txt", first, "X", "Y")[0]
    ways = {}
    for flag in range(4):
        dialogue = settled(start, state=State(flags={flag: True}))
        ways[dialogue.passage.text] = set(read_keys(dialogue))
    assert list(ways) == ["A B C D", "A X", "A B X", "A B C Y"]
    assert ways["A B C D"] == {"Mill:0#1"}
    for text, own in ways.items():
        assert not own <= set().union(*(ways[other] for other in ways if other != text))


def test_a_box_that_a_jump_cuts_short_has_one_key_in_every_language(project):
    start = script_at(project / "Mill.txt", "A |sound,a|B |checktrue,1,1|C", "X")[0]
    words = "|ruby,講,こう||1||color,1||2||ruby,義,ぎ|"
    catalog = catalog_of(("Mill:0#1", "A |1|B |2|C", words), language="ja")
    for flags, text in [({}, "講義"), ({1: True}, "講X")]:
        dialogue = settled(start, catalog=catalog, state=State(flags=flags))
        assert dialogue.passage.text == text
        assert read_keys(dialogue) == keys(start, state=State(flags=flags))


def test_a_called_line_does_not_stand_for_what_follows_it(project):
    script = script_at(project / "Mill.txt", "|call,2| A", "|call,2| B", "One|next|Two")
    assert not set(keys(script[1], "confirm")) <= {*keys(script[0]), *keys(script[0], "confirm")}


@pytest.mark.parametrize("seconds", [0.03, 9])
def test_keys_outlast_a_save_and_a_resize(project, seconds):
    script = script_at(project / "Mill.txt", "A |sound,a||checktrue,1,1|B", "X |string,0|Y")
    dialogue = Dialogue(script[0], state=State(flags={1: True}))
    dialogue.update(seconds)
    loaded = Dialogue.load(dialogue.save(), script=script)
    loaded.configure(width=5)
    assert read_keys(loaded) == read_keys(dialogue) == ("Mill:0#1<1", "Mill:1#1")


def test_a_story_goes_by_its_lines_ids(tmp_path):
    script = script_at(tmp_path / "a.yarn", "title: Start", "---", "Hi. #line:hi", "===")
    dialogue = settled(script["Start"])
    assert read_keys(dialogue) == (dialogue.passage.id,)
