"""Saving into a catalog from the page: marks, the next unit, and changes on disk meanwhile."""

from pathlib import Path

import pytest
from catalogs import ALL_FORMATS, extract, records, state, translate
from editing import type_over
from support import work_of
from translator import Translator, boxes, write

LINES = ["|tail,1|The mill has stopped.", "Yes.", "Will you look?", "Yes.", "Thank you."]


def opened(cli, file="pl.po", lines=LINES, **options):
    extract(cli, file, lines, "--language", "pl")
    return Translator(file, "a.txt", **options)


@ALL_FORMATS
def test_saving_accepts_a_marked_unit_even_unchanged_and_a_translator_can_mark_one(cli, file):
    extract(cli, file, ["Stop the mill.", "Go."], "--language", "pl")
    translate(file, "Zatrzymaj.")
    translator = opened(cli, file, ["Stop the old mill.", "Go."])
    unit = translator.view()["shown"]["unit"]
    assert (unit["status"], unit["previous"]) == ("review", "Stop the mill.")
    assert boxes(translator.view())[1] == ["Zatrzymaj."]
    translator.save()
    translator.translate("a:1#1", "Idź.", review="1")
    assert state(file) == ["Stop the old mill.=Zatrzymaj.", "?Go.=Idź."]
    assert (records(file)[0].previous, translator.drafts()) == ("", [])
    translator.translate("a:1#1", "Idźcie. ")
    translator.view("a:0#1")
    translator.save(review="1")
    assert state(file) == ["?Stop the old mill.=Zatrzymaj.", "Go.=Idźcie."]


def test_enter_goes_across_files_wraps_round_and_says_what_is_next(cli):
    write({"d/a.txt": ["|tail,1|One.", "Two."], "d/b.txt": ["|tail,1|Three.|sound,x| Four."]})
    cli("extract", "d", "-o", "pl.po")
    translator = Translator("pl.po", "d")
    translator.type("a:1#1", "Dwa.")
    assert translator.enter() == "b:0#1"
    translator.type("b:0#1", "Trzy.")
    assert (translator.enter(), translator.notice[:17]) == ("b:0#1", "Saved, but faulty")
    assert translator.counts() == {"translated": 1, "empty": 1, "faulty": 1}
    files = translator.view()["catalog"]["files"]
    assert [(it["name"], it["counts"]) for it in files] == [
        ("a.txt", {"empty": 1, "translated": 1}),
        ("b.txt", {"faulty": 1}),
    ]
    assert [it["id"] for it in translator.view(only="todo")["lines"]] == ["a:0#1", "b:0#1"]
    translator.type("b:0#1", "Trzy.|1| Cztery.")
    assert translator.enter() == "a:0#1"
    assert (translator.enter(), translator.notice) == ("a:0#1", "This is the only unit left to do.")
    translator.type("a:0#1", "Raz.")
    assert translator.enter() == "a:0#1"
    assert translator.notice == "No unit is left to do. Next: settext build d pl.po -o pl-built"


@ALL_FORMATS
def test_a_change_to_another_entry_is_no_obstacle_and_one_to_this_is_a_conflict(cli, file):
    translator = opened(cli, file)
    translator.type("a:1#1", "Tak.")
    translate(file, "Młyn stoi.")
    assert translator.save() == []
    translator.type("a:0#1", "Młyn stanął.")
    translate(file, "Młyn nie miele.")
    assert (translator.enter(), translator.save()) == ("a:0#1", ["conflict"])
    assert translator.save(force="1", overwrite="Młyn nie miele.") == []
    assert state(file)[:2] == ["The mill has stopped.=Młyn stanął.", "Yes.=Tak."]


@pytest.mark.parametrize("change", [{"needs_review": True}, {"notes": "Wrong!"}])
def test_a_mark_or_note_that_the_translator_has_not_seen_is_not_saved_over(cli, change):
    translator = opened(cli)
    translator.translate("a:0#1", "Stoi.")
    translator.type("a:0#1", "Stanął.")
    translate("pl.po", "Stoi.", **change)
    assert translator.save() == ["conflict"]
    assert "mark or notes" in translator.view()["selection"]["why"]


def test_a_mark_that_came_just_now_is_not_accepted_unseen(cli):
    translator = opened(cli)
    translator.translate("a:0#1", "Stoi.")
    translate("pl.po", "Stoi.", needs_review=True)
    assert translator.enter() == "a:0#1"
    assert translator.notice == "Not saved: this unit has changed on disk; look at it first."
    assert state("pl.po")[0].startswith("?")


@pytest.mark.parametrize(
    ("text", "read_only", "notice"),
    [
        (" ", False, "An empty unit cannot be marked for review."),
        ("Stoi.", True, "Not saved: This preview was started with --read-only."),
        ("Stoi.\ud800", False, "Not saved: U+D800 is only half of a letter"),
    ],
)
def test_a_mark_is_refused_as_a_save_is_and_the_draft_stays(cli, text, read_only, notice):
    translator = opened(cli, read_only=read_only)
    before = Path("pl.po").read_bytes()
    translator.type("a:0#1", text)
    translator.save(review="1")
    assert translator.notice.startswith(notice)
    assert (Path("pl.po").read_bytes(), translator.drafts()) == (
        before,
        [("a:0#1", text, "edited")],
    )


@ALL_FORMATS
def test_drafts_follow_their_units_through_an_extract_and_a_restart(cli, tmp_path, file):
    translator = opened(cli, file, state=tmp_path / "state")
    for id, text in {
        "a:0#1": "Stoi.",
        "a:1#1": "Tak.",
        "a:3#1": "Owszem.",
        "a:4#1": "Dzięki.",
    }.items():
        translator.type(id, text)
    extract(cli, file, ["Yes.", "New.", "|tail,1|The old mill has stopped.", *LINES[1:4]])
    expected = [
        ("a:2#1", "Stoi.", "conflict"),
        ("a:3#1", "Tak.", "edited"),
        ("a:4#1", "Dzięki.", "stranded"),
        ("a:5#1", "Owszem.", "edited"),
    ]
    assert sorted(translator.drafts()) == expected
    translator = Translator(file, "a.txt", tmp_path / "state")
    assert sorted(translator.drafts()) == expected
    assert translator.save(all="1").count("conflict") == 1
    assert [each.translation for each in records(file)] == ["", "", "", "Tak.", "", "Owszem."]
    selection = translator.view("a:2#1")["selection"]
    assert (selection["status"], selection["source_then"]) == ("edited", "The mill has stopped.")
    assert translator.save() == []
    assert state(file)[2] == "The old mill has stopped.=Stoi."


@pytest.mark.parametrize("is_extracted", [True, False])
@pytest.mark.parametrize("is_typed", [True, False])
def test_a_reworded_source_is_shown_and_then_enter_saves(cli, is_extracted, is_typed):
    translator = opened(cli)
    translator.type("a:2#1", "Zerkniesz?") if is_typed else translator.view("a:2#1")
    write({"a.txt": ["New.", *LINES[:2], "Will you look now?", *LINES[3:]]})
    if is_extracted:
        cli("extract", "a.txt", "-o", "pl.po")
    if is_typed:
        assert translator.save() == ["conflict"]  # Nobody has seen the new source yet.
    assert translator.view()["selection"]["source_then"] == "Will you look?"
    translator.type("a:3#1", "Zerkniesz teraz?")
    assert translator.enter() == "a:4#1"
    assert "Will you look now?=Zerkniesz teraz?" in state("pl.po")
    assert translator.view("a:3#1")["selection"]["source_then"] is None


@pytest.mark.parametrize("is_extracted", [True, False])
@pytest.mark.parametrize("is_typed", [True, False])
def test_a_removed_unit_leads_to_the_next_to_do(cli, is_extracted, is_typed):
    translator = opened(cli)
    translator.translate("a:3#1", "Tak.")
    translator.translate("a:2#1", "Zerkniesz?")
    if is_typed:
        translator.type("a:2#1", "Spojrzysz?")
    write({"a.txt": [*LINES[:2], *LINES[3:]]})
    if is_extracted:
        cli("extract", "a.txt", "-o", "pl.po")
    view = translator.view()
    if is_typed:
        assert view["selection"]["status"] == "stranded"
        assert translator.enter() == "a:3#1"
        assert translator.drafts() == [("a:2#1", "Spojrzysz?", "stranded")]
    else:
        assert (view["removed"], view["shown"]["unit"]["source"]) == ("a:2#1", "Thank you.")


def test_a_draft_follows_a_twin_in_a_story_whose_ids_stay(cli):
    first, second = ["Tired?", "Tell me.", "I am.", "Rest."], ["Keeper?", "I am.", "Good."]
    write({"s.yarn": ["title: A", "---", *first, *second, "==="]})
    cli("extract", "s.yarn", "-o", "pl.po")
    translator = Translator("pl.po", "s.yarn")
    translator.type(records("pl.po")[5].id, "To ja.")
    write({"s.yarn": ["title: A", "---", *second, *first, "==="]})
    cli("extract", "s.yarn", "-o", "pl.po")
    assert translator.save() == []
    assert state("pl.po")[:2] == ["Keeper?=", "I am.=To ja."]


def test_a_draft_of_one_twin_is_not_saved_over_the_other(cli):
    translator = opened(cli, lines=["|tail,1|One.", "Yes.", "Yes.", "Two."])
    translator.type("a:2#1", "Tak.")
    extract(cli, "pl.po", ["|tail,1|One.", "Yes.", "Two."])
    assert translator.view()["selection"]["status"] != "edited"
    translator.enter()
    assert "Yes.=Tak." not in state("pl.po")


def test_what_only_the_source_or_only_the_catalog_has_is_said(cli):
    translator = opened(cli)
    translate("pl.po", "Stoi.", "Tak.", "Zerkniesz?", "Tak.", "Dzięki.")
    write({"a.txt": ["|tail,1|The mill turns.", *LINES[1:4], "", "Yes.", "Brand new."]})
    before = Path("pl.po").read_bytes()
    assert translator.counts() == {"translated": 2, "review": 2, "missing": 2}
    units = {id: translator.view(id)["shown"]["unit"] for id in ("a:0#1", "a:5#1", "a:6#1")}
    assert units["a:0#1"]["previous"] == "The mill has stopped."
    assert units["a:6#1"]["why"] == "The catalog lacks this unit."
    view = translator.type("a:6#1", "Nowość.")
    assert (boxes(view)[1], translator.save()) == (["Nowość."], ["other"])
    assert "run settext extract" in view["errors"]["text"]
    assert Path("pl.po").read_bytes() == before
    cli("extract", "a.txt", "-o", "pl.po")
    assert translator.save() == []
    assert "Brand new.=Nowość." in state("pl.po")


def test_a_string_table_takes_a_line_with_its_speaker_and_a_new_lock(cli):
    story = ["title: A", "---", "Odo: Hello. #line:a", "Odo: Bye. #line:b", "==="]
    write({"s.yarn": story})
    cli("extract", "s.yarn", "-o", "pl.csv", "--string-table", "--language", "pl")
    translator, before = Translator("pl.csv", "s.yarn"), Path("pl.csv").read_bytes()
    assert boxes(translator.type("line:a", "Odo: Cześć."))[1] == ["Cześć."]
    assert translator.enter() == "line:b"
    assert Path("pl.csv").read_bytes() == before.replace(b"Hello.", "Cześć.".encode())
    write({"s.yarn": [each.replace("Hello", "Good day") for each in story]})
    assert translator.view("line:a")["shown"]["unit"]["status"] == "review"
    translator.save()
    assert translator.counts() == {"translated": 1, "empty": 1}
    assert "source-changed" not in cli("check", "pl.csv", "--against", "s.yarn").out


def test_a_draft_follows_an_untagged_line_whose_id_changes(cli):
    story = ["title: A", "---", "Hello there.", "Bye.", "==="]
    write({"s.yarn": story})
    cli("extract", "s.yarn", "-o", "pl.po")
    translator = Translator("pl.po", "s.yarn")
    translator.type(old := records("pl.po")[1].id, "Pa.")
    write({"s.yarn": ["title: B", *story[1:]]})
    cli("extract", "s.yarn", "-o", "pl.po")
    assert translator.save() == []
    assert records("pl.po")[1].id != old
    assert state("pl.po") == ["Hello there.=", "Bye.=Pa."]


def test_read_only_writes_nothing_and_still_goes_on(cli):
    extract(cli, "pl.po", LINES)
    translate("pl.po", "Stoi.", needs_review=True)
    translator, before = opened(cli, read_only=True), Path("pl.po").read_bytes()
    translator.view("a:0#1")
    assert translator.enter() == "a:1#1"
    translator.type("a:1#1", "Tak.")
    assert translator.enter(review="1") == "a:2#1"
    assert Path("pl.po").read_bytes() == before


def test_a_broken_catalog_keeps_the_drafts_until_it_is_mended(cli):
    translator, before = opened(cli), Path("pl.po").read_bytes()
    translator.type("a:0#1", "Stoi.")
    Path("pl.po").write_bytes(before + b'\nmsgid "open')
    assert "between two quotes" in translator.view()["errors"]["file"]
    assert translator.save() == ["other"]
    Path("pl.po").write_bytes(before)
    assert translator.save() == []


def test_a_save_reads_neither_the_catalog_nor_the_source_again(cli):
    extract(cli, "pl.xlsx", [f"Line {n}." for n in range(100)], "--language", "pl")
    Translator("pl.xlsx", "a.txt").translate("a:1#1", "Raz.")  # This imports all that is needed.
    work_of_opening = work_of(lambda: Translator("pl.xlsx", "a.txt").view())
    (translator := Translator("pl.xlsx", "a.txt")).type("a:0#1", "Stoi.")
    assert work_of(lambda: (translator.save(), translator.view())) < 0.4 * work_of_opening
    assert translator.counts() == {"translated": 2, "empty": 98}


def test_a_space_at_the_end_of_an_earlier_save_is_no_conflict(cli):
    translator = opened(cli)
    for id, text in ("a:2#1", "a "), ("a:3#1", "1"), ("a:2#1", "b"):
        translator.translate(id, text)
    assert translator.view("a:2#1")["selection"]["text"] == "b"
    translator.translate("a:2#1", "c")
    assert [each.translation for each in records("pl.po")][2:4] == ["c", "1"]


def test_typing_goes_on_from_a_saved_space_after_a_restart(cli, tmp_path):
    translator = opened(cli, state=tmp_path / "state")
    translator.translate("a:2#1", "a ")
    held = translator.view()["selection"]
    translator = Translator("pl.po", "a.txt", tmp_path / "state")
    translator.anchor = type_over(translator.preview, held, "a b")
    assert translator.save() == []
    assert records("pl.po")[2].translation == "a b"


def test_an_old_source_is_not_shown_again_once_the_unit_is_saved(cli):
    translator = opened(cli)
    translator.view("a:2#1")
    write({"a.txt": [*LINES[:2], "Will you look now?", *LINES[3:]]})
    cli("extract", "a.txt", "-o", "pl.po")
    assert translator.view()["selection"]["source_then"] == "Will you look?"
    translator.translate("a:3#1", "Tak.")
    translator.translate("a:2#1", "Zerkniesz teraz?")
    assert translator.view("a:2#1")["selection"]["source_then"] is None


def test_with_nothing_left_to_do_enter_says_what_still_holds_back_the_build(cli):
    translator = opened(cli, lines=["|tail,1|One.", "Two."])
    translator.translate("a:0#1", "Raz.")
    translator.translate("a:1#1", "Dwa.")
    write({"a.txt": ["|tail,1|One.", "Two.", "Something new."]})
    translator.enter()
    assert (
        translator.notice == "No unit is left to do until you run: settext extract a.txt -o pl.po"
    )
    stale = translator.view("a:2#1", only="stale")["lines"]
    assert [(it["id"], it["status"]) for it in stale] == [("a:2#1", "missing")]
    translator.type("a:0#1", "Jeden.")
    translator.view("a:1#1")
    translator.enter()
    assert translator.notice == "No unit is left to do, but 1 unsaved: Ctrl+Shift+S saves all."
