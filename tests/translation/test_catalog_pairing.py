"""Which entry a unit takes from a catalog that is partial or out of date."""

from pathlib import Path

import pytest
from catalogs import ALL_FORMATS, extract, records, state, translate
from translator import Translator, write

from settext import Script, wrap

TWINS = ["Tired?", "I am.", "The keeper?", "I am."]
GAME = {
    "Dialogues0/Items.txt": ["Fine@x@A penalty.@a"],
    "Dialogues0/Maps/Mill.txt": ["How are you?|next,-4|Fine"],
}


def played(path, catalog):
    script = Script.load(path)
    return [box.text for each in script for box in wrap(script[each], catalog=catalog)]


def story(*lines):
    write({"s.yarn": ["title: Start", "---", *lines, "==="]})


@pytest.mark.parametrize("items", ["Fine@x@A penalty.@a", "Toll@x@A penalty.@a", ""])
def test_a_partial_catalog_leaves_other_files_alone(cli, items):
    write(GAME)
    cli("extract", "Dialogues0/Items.txt", "-o", "de.po")
    translate("de.po", "Bußgeld")
    write({"Dialogues0/Items.txt": [items]})
    cli("build", "Dialogues0", "de.po", "-o", "out/Dialogues4")
    assert Path("out/Dialogues4/Maps/Mill.txt").read_text() == "How are you?|next,-4|Fine"
    assert ("Bußgeld" in Path("out/Dialogues4/Items.txt").read_text()) == ("Fine" in items)
    assert played("Dialogues0/Maps/Mill.txt", "de.po") == ["How are you?", "Fine"]


@ALL_FORMATS
def test_every_tool_follows_twins_that_have_shifted(cli, file):
    extract(cli, file, TWINS)
    translate(file, "A", "Müde.", "B", "Der bin ich.")
    write({"a.txt": ["Hello.", "Oh.", *TWINS]})
    wanted = ["Hello.", "Oh.", "A", "Müde.", "B", "Der bin ich."]
    assert cli("build", "a.txt", file, "-o", "out.txt").status == 0
    assert Path("out.txt").read_text().split("\n") == played("a.txt", file) == wanted
    assert "source-changed" not in cli("check", file, "--against", "a.txt").out
    assert Translator(file, "a.txt").view("a:3#1")["selection"]["text"] == "Müde."


@ALL_FORMATS
def test_the_editor_saves_a_twin_into_its_own_entry(cli, file):
    extract(cli, file, ["Start", "Yes.", "Yes."])
    translate(file, "", "", "Doch.")
    write({"a.txt": ["New", "Start", "Yes.", "Yes."]})
    translator = Translator(file, "a.txt")
    assert translator.view("a:2#1")["selection"]["text"] == ""
    translator.translate("a:2#1", "Ja.")
    assert state(file) == ["Start=", "Yes.=Ja.", "Yes.=Doch."]


@ALL_FORMATS
def test_the_editor_accepts_a_translation_of_a_reworded_source(cli, file):
    extract(cli, file, ["The mill has stopped.", "Go."])
    translate(file, "Stoi.", "Idź.")
    write({"a.txt": ["New.", "Quite new.", "The old mill has stopped.", "Go."]})
    translator = Translator(file, "a.txt")
    unit = translator.view("a:2#1")["shown"]["unit"]
    assert (unit["status"], unit["previous"]) == ("review", "The mill has stopped.")
    translator.translate("a:2#1", "Stary stoi.")
    assert state(file) == ["The old mill has stopped.=Stary stoi.", "Go.=Idź."]
    assert played("a.txt", file)[2] == "Stary stoi."


def test_a_doubtful_twin_is_marked_by_every_tool(cli):
    extract(cli, "de.po", ["A", "Yes.", "Yes.", "B"])
    translate("de.po", "1", "Ja.", "Doch.", "2")
    write({"a.txt": ["A", "Yes.", "B"]})
    assert cli("build", "a.txt", "de.po", "-o", "o.txt", "--json").json["units"]["for_review"] == 1
    assert played("a.txt", "de.po") == ["1", "Yes.", "2"]
    assert "may be for another 'Yes.'" in cli("check", "de.po", "--against", "a.txt").out
    translator = Translator("de.po", "a.txt")
    translator.type("a:1#1", "Na.")
    assert translator.save() == ["other"]
    cli("extract", "a.txt", "-o", "de.po")
    assert state("de.po") == ["A=1", "?Yes.=Ja.", "B=2", "~Yes.=Doch."]


def test_a_removed_reply_does_not_translate_an_equal_one_elsewhere(cli):
    extract(cli, "de.po", [*TWINS, "Good.", "Bye."])
    translate("de.po", "A", "Müde.", "B", "Der bin ich.")
    extract(cli, "de.po", ["The keeper?", "I am.", "Good.", "Bye."])
    extract(cli, "de.po", ["The keeper?", "I am.", "Good.", "Ready?", "I am.", "Bye."])
    assert [it for it in state("de.po") if "I am" in it] == ["I am.=Der bin ich.", "?I am.=Müde."]


def test_text_follows_into_another_file_when_only_that_one_is_played(cli):
    write({"s/a.txt": ["One.", "The mill has stopped."], "s/b.txt": ["Two."]})
    write({"s/settext.toml": ['scripts = ["*.txt"]']})
    cli("extract", "s", "-o", "de.po")
    translate("de.po", "Eins.", "Sie steht.", "Zwei.")
    write({"s/a.txt": ["One."], "s/b.txt": ["Two.", "The mill has stopped.", "One."]})
    assert played("s/b.txt", "de.po") == ["Zwei.", "Sie steht.", "One."]


def test_catalogs_in_a_list_keep_to_their_own_scripts(cli):
    for name, translation in (("town", "Brunnen"), ("cave", "Nun")):
        write({f"{name}.txt": ["Well"]})
        cli("extract", f"{name}.txt", "-o", f"{name}.po")
        translate(f"{name}.po", translation)
    both = ["town.po", "cave.po"]
    assert played("town.txt", both) + played("cave.txt", both) == ["Brunnen", "Nun"]


@pytest.mark.parametrize("options", [["de.po"], ["de.xlsx"], ["de.csv", "--string-table"]])
@pytest.mark.parametrize("is_tagged", [False, True])
def test_a_new_twin_in_a_story_does_not_take_the_old_answer(cli, options, is_tagged):
    story("Are you tired?", "I am.")
    cli("extract", "s.yarn", "-o", *options)
    translate(options[0], "Müde?", "Bin ich.")
    story("Are you the keeper?", "I am.", "Are you tired?", "I am.")
    if is_tagged:
        cli("tag", "s.yarn", "--write")
    assert played("s.yarn", options[0]) == ["Are you the keeper?", "I am.", "Müde?", "Bin ich."]
    assert cli("extract", "s.yarn", "-o", *options, "--json").json["total"]["review"] == 0
    assert [each.translation for each in records(options[0])] == ["", "", "Müde?", "Bin ich."]


def test_tagged_twins_keep_their_translations_when_swapped(cli):
    story(*TWINS)
    cli("tag", "s.yarn", "--write")
    cli("extract", "s.yarn", "-o", "de.po")
    translate("de.po", "A", "1", "B", "2")
    tired, first, keeper, second = Path("s.yarn").read_text().split("\n")[2:6]
    story(tired, second, keeper, first)
    assert played("s.yarn", "de.po") == ["A", "2", "B", "1"]


@pytest.mark.parametrize("has_places", [True, False])
def test_a_sorted_sheet_of_a_story_still_tells_twins_apart(cli, has_places):
    story(*TWINS)
    cli("extract", "s.yarn", "-o", "de.csv")
    translate("de.csv", "A", "1", "B", "2")
    if has_places:
        cli("extract", "s.yarn", "-o", "de.csv")
        story(*TWINS, "New.")
    header, *rows = Path("de.csv").read_text("utf-8").splitlines()
    Path("de.csv").write_text("\n".join([header, *reversed(rows)]), "utf-8")
    assert played("s.yarn", "de.csv")[:4] == ["A", "1", "B", "2"]


def test_a_removed_file_does_not_translate_another_with_the_same_replies(cli):
    extract(cli, "de.po", ["Yes.|next|No.", "Thanks."])
    translate("de.po", "Ja.", "Nein.", "Danke.")
    Path("a.txt").unlink()
    write({"b.txt": ["Yes.|next|No.", "Bye."]})
    assert played("b.txt", "de.po") == ["Yes.", "No.", "Bye."]


@pytest.mark.parametrize("title", ["Start", "Gate"])
def test_one_story_does_not_take_a_reply_from_the_catalog_of_another(cli, title):
    story("Are you tired?", "I am.")
    cli("extract", "s.yarn", "-o", "inn.csv")
    translate("inn.csv", "Müde?", "Bin müde.")
    write({"gate/s.yarn": [f"title: {title}", "---", "Are you the keeper?", "I am.", "==="]})
    cli("extract", "gate", "-o", "gate.csv")
    for catalog in "inn.csv", ["inn.csv", "gate.csv"]:
        assert played("gate/s.yarn", catalog) == ["Are you the keeper?", "I am."]
    cli("extract", "gate", "-o", "inn.csv")
    assert "?I am.=Bin müde." in state("inn.csv")
