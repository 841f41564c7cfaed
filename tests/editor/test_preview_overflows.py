"""A catalog's progress counts the translations that no break keeps in their boxes."""

from pathlib import Path

from catalogs import extract, translate
from translator import Translator, write

WIDE = "W" * 30
MANY = [f"|tail,1|Line {number}." for number in range(144)]  # Three requests measure them.


def too_long(translator):
    while translator.preview.revision({})["is_busy"]:
        pass
    rows = translator.view(only="overflowing")["lines"]
    return [row["id"] for row in rows if row["status"] == "overflowing"]


def test_a_unit_that_overflows_is_left_to_do_until_it_is_shortened(cli):
    extract(cli, "pl.po", ["|tail,1|One.", "Two."], "--language", "pl")
    translator = Translator("pl.po", "a.txt")
    translator.type("a:0#1", WIDE)
    assert (translator.enter(), translator.notice[:19]) == ("a:0#1", "Saved, but too long")
    assert translator.enter() == "a:1#1"
    translator.type("a:1#1", "The build breaks this one. " * 9)
    assert translator.enter() == "a:0#1"
    assert translator.counts() == {"translated": 1, "overflowing": 1}
    translator.type("a:0#1", "Raz.")
    translator.enter()
    assert translator.notice.startswith("No unit is left to do. Next")


def test_a_long_catalog_is_not_called_done_before_it_is_measured(cli):
    extract(cli, "pl.po", MANY, "--language", "pl")
    translate("pl.po", *["Tak."] * (len(MANY) - 1), WIDE)
    translator = Translator("pl.po", "a.txt")
    first = translator.view()
    assert not first["catalog"]["is_measured"]
    translator.enter()
    assert "still being measured" in translator.notice
    assert too_long(translator) == [f"a:{len(MANY) - 1}#1"]
    assert translator.view()["revision"] != first["revision"]
    translate("pl.po", WIDE, *["Tak."] * (len(MANY) - 1))
    assert too_long(translator) == ["a:0#1"]


def test_a_save_measures_the_units_that_share_its_box(cli):
    lines = ["|tail,1|One|goto,1,keep|", "Two", *MANY]
    extract(cli, "pl.po", lines, "--language", "pl")
    translate("pl.po", "W", "W" * 12, *["Tak."] * len(MANY))
    translator = Translator("pl.po", "a.txt")
    assert too_long(translator) == []
    translator.translate("a:0#1", "W" * 12)
    assert "(id a:1#1)" in cli("check", "pl.po", "--against", "a.txt").out
    assert too_long(translator) == ["a:1#1"]


def test_a_word_from_a_table_can_push_a_unit_out_of_its_box(cli):
    menu, common = ["Potion"], ["Take|menu,0|", *MANY]
    write({"Dialogues0/MenuText.txt": menu, "Dialogues0/CommonDialogue.txt": common})
    cli("extract", "Dialogues0", "-o", "pl.po", "--language", "pl")
    translate("pl.po", "|menu,0|" + "W" * 12, *["Tak."] * len(MANY), "W")
    translator = Translator("pl.po", "Dialogues0")
    assert too_long(translator) == []
    translator.translate("MenuText:0#1", "W" * 12)
    assert too_long(translator) == ["CommonDialogue:0#1"]


def test_files_of_both_formats_are_measured_together(cli):
    write({"town/a.txt": ["|tail,1|One."], "town/b.toml": ['start = "|tail,1|Two."']})
    cli("extract", "town", "-o", "pl.po", "--language", "pl")
    translate("pl.po", WIDE, "Dwa.")
    assert too_long(Translator("pl.po", "town")) == ["a:0#1"]


def test_codes_that_the_project_ignores_do_not_count(cli):
    Path("settext.toml").write_text('[check]\nignore = ["too-wide"]')
    extract(cli, "pl.po", ["|tail,1|One."], "--language", "pl")
    translate("pl.po", WIDE)
    assert Translator("pl.po", "a.txt").counts() == {"translated": 1}


def test_a_broken_line_of_the_source_does_not_hide_the_others(cli):
    extract(cli, "pl.po", ["|tail,1|One.", "|size,x|Two.|goto,9|"], "--language", "pl")
    translate("pl.po", WIDE, "Dwa.")
    assert too_long(Translator("pl.po", "a.txt")) == ["a:0#1"]
