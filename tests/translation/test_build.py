"""`settext build`: what it writes, and what it leaves alone."""

import json
import os
import shlex
import shutil
import tomllib
import unicodedata
from pathlib import Path

import pytest
from translator import Translator

from settext import Script, wrap
from settext.translation.files import read_catalog

WIDE = "We waited by the water until extraordinarily overwhelming numbers of moths came."
FIXED = WIDE.replace("of moths", "|line|of moths")
SOURCE = "Data/Dialogues0"


def write(path, content):
    path = Path(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


def catalog(translations, language="pl", review=()):
    """Write a PO file. Its entries are found by their source text."""
    text = f'msgid ""\nmsgstr "Language: {language}\\n"\n'
    for number, pair in enumerate(translations.items()):
        source, translation = (json.dumps(each, ensure_ascii=False) for each in pair)
        flags = "#, fuzzy\n" * (pair[0] in review)
        text += f'\n{flags}msgctxt "{number}"\nmsgid {source}\nmsgstr {translation}\n'
    return write("pl.po", text)


def tree(folder, hidden=False):
    files = (each for each in Path(folder).rglob("*") if each.is_file())
    return {
        each.relative_to(folder).as_posix(): each.read_bytes()
        for each in files
        if hidden or each.name[0] != "."
    }


@pytest.fixture
def build(cli, game_folder):
    def run(translations, *options, source=SOURCE, out="out", **more):
        return cli("build", source, catalog(translations, **more), "-o", out, *options)

    return run


@pytest.mark.parametrize("source", ["Data", SOURCE, SOURCE + "/Maps"])
@pytest.mark.parametrize("options", [[], ["--no-fix"]])
def test_nothing_translated_gives_the_source(build, source, options):
    write(
        SOURCE + "/Maps/Cave/Deep.bytes", f"\ufeff|wait,1|{WIDE}\r\r\n\n|oops\r".encode("utf-16-le")
    )
    write(SOURCE + "/Maps/Plain.txt", "No script, for all we know: é".encode("cp1252"))
    assert build({}, *options, source=source).status == 0
    assert tree("out") == tree(source)


def test_units_are_counted_and_only_sound_ones_are_used(build):
    translations = {"Mill zero.": "Młyn.", "Two.": "Dwa.", "Mill two.": "|end|", "Gone": "Brak"}
    result = build(translations, review=["Two."])
    assert result.status == 1
    assert "units: 1 translated, 295 empty, 1 for review, 1 faulty" in result.out
    assert "settext check pl.po --against Data/Dialogues0" in result.out
    assert "1 translation of words that the source lacks" in result.out
    # A busy machine also gets a count of the files.
    told = [row for row in result.err.splitlines() if not row.startswith("translating: ")]
    assert told[0].startswith("pl.po:") and "(Mill:2#1)" in result.err
    assert tree("out")["Maps/Mill.txt"].decode() == "Młyn.|next|Two.\r\n\r\nMill two.|goto,-2|"
    told = build(translations, "--json", review=["Two."]).json
    assert told["units"] == {"translated": 1, "empty": 295, "for_review": 1, "faulty": 1}
    assert told["written"] == []


def test_a_catalog_of_another_source_is_refused(build):
    result = build({"Elsewhere": "Gdzie indziej"})
    assert result.status == 2 and "is that its source?" in result.err and not tree(".").get("out")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("end", ["\n", "\r\n"])
def test_a_line_file_keeps_its_encoding_and_line_ends(build, encoding, end):
    source = write("a.txt", f"One{end}Café{end}".encode(encoding))
    assert build({"One": "Żuk"}, source=source, out="b.txt").status == 0
    assert Path("b.txt").read_bytes() == f"Żuk{end}Café{end}".encode(encoding)


def test_a_legacy_encoding_is_built_as_utf_8(build):
    write("old/Mill.txt", "Café\nOne|end|".encode("cp1252"))
    write("old/Pond.txt", "Été|end|".encode("cp1252"))
    write("old/Plain.txt", "Thé".encode("cp1252"))
    assert build({"One": "Żuk"}, "--encoding", "cp1252", source="old").status == 0
    texts = {name: data.decode("utf-8-sig") for name, data in tree("out").items()}
    assert texts == {"Mill.txt": "Café\nŻuk|end|", "Pond.txt": "Été|end|", "Plain.txt": "Thé"}


@pytest.mark.parametrize("spelling", ['"One"', "'One'", '"""\nOne"""', "'''One'''", r'"\u004Fne"'])
@pytest.mark.parametrize("words", ["Żuk", 'it\'s "so" \\', "a\nb", "'''", 'end"'])
@pytest.mark.parametrize("end", ["\n", "\r\n"])
def test_a_toml_script_keeps_all_but_its_strings(build, spelling, words, end):
    before, after = "# One\n[a]  \nb = { c = 'Stays', d = ", " }  # One\ne = 'Stays'"
    before, spelling, after = (each.replace("\n", end) for each in (before, spelling, after))
    source = write("a.toml", before + spelling + after)
    assert build({"One": words}, source=source, out="b.toml").status == 0
    text = Path("b.toml").read_bytes().decode()
    assert text.startswith(before) and text.endswith(after)
    assert tomllib.loads(text)["a"]["b"]["d"] == words
    assert "\n" not in text.replace(end, "")


def test_a_folder_of_ones_own_scripts(cli):
    write("story/one/a.toml", 'start = "One"')
    write("story/b.txt", "One|next|Two")
    write("pl.csv", "id,source,translation\na:start#1,One,Raz\nb:0#1,One,Raz")
    assert cli("build", "story", "pl.csv", "-o", "out").status == 0
    assert tree("out") == {"one/a.toml": b'start = "Raz"', "b.txt": b"Raz|next|Two"}


def test_a_file_goes_into_a_folder_that_exists(build):
    Path("out").mkdir()
    for name in ("a.txt", "b.txt"):
        build({"One": "Raz"}, source=write(name, "One"))
    assert tree("out") == {"a.txt": b"Raz", "b.txt": b"Raz"}


def test_breaks_go_only_into_what_was_translated(build):
    write(SOURCE + "/Maps/Mill.txt", f"{WIDE}|next|One|next|{WIDE}\n{WIDE}")
    for _ in range(2):
        assert "added breaks to 1 line" in build({"One": WIDE}).out
        assert tree("out")["Maps/Mill.txt"].decode() == f"{WIDE}|next|{FIXED}|next|{WIDE}\n{WIDE}"
    build({"One": WIDE}, "--no-fix")
    assert b"|line|" not in tree("out")["Maps/Mill.txt"]


def test_breaks_mind_translated_words_from_other_files(build, cli):
    write(SOURCE + "/Maps/Mill.txt", "One |menu,5| two")
    result = build({"One |menu,5| two": WIDE.replace("overwhelming", "|menu,5|"), "Aye": "w" * 12})
    assert "added breaks to 1 line" in result.out
    assert cli("check", "out", "--select", "too-wide,too-tall").status == 0


def test_in_another_slot_all_text_is_fitted(build, cli):
    write(SOURCE + "/Maps/Mill.txt", "Many small words go by, one after the other. " * 2 + "|end|")
    assert "added breaks" in build({}, out="Dialogues3").out
    assert cli("check", "Dialogues3", "--select", "too-wide,too-tall").status == 0


@pytest.mark.parametrize(
    ("language", "source", "out", "options", "heading", "folder"),
    [
        ("pl", SOURCE, "out", [], "pl, slot: Dialogues0", "out"),
        ("uk", SOURCE, "Dialogues6", [], "uk, slot: Dialogues6", "Dialogues6"),
        ("uk", SOURCE, "out", ["--slot", 6], "uk, slot: Dialogues6", "out"),
        ("uk", "Data", "out", ["--slot", "ru"], "uk, slot: Dialogues6", "out/Dialogues6"),
        ("de", "Data", "out", [], "de, slot: Dialogues0", "out/Dialogues0"),
        ("de", SOURCE, "out", [], "de", "out"),
        ("de", SOURCE, "Dialogues0", ["--language", "cs"], "cs, slot: Dialogues0", "Dialogues0"),
    ],
)
def test_the_targets_slot_and_language(build, language, source, out, options, heading, folder):
    result = build({"Two.": WIDE}, *options, source=source, out=out, language=language)
    assert f"language: {heading}\n" in result.out
    assert (FIXED.encode() in tree(folder)["Maps/Mill.txt"]) == heading.endswith("Dialogues0")


def test_a_slot_against_the_folders_name_is_refused(build):
    assert "is in slot 6" in build({}, "--slot", 0, out="Dialogues6").err


def test_the_settings_beside_the_catalog_hold_elsewhere(cli, game_folder):
    write("Data/settext.toml", "")
    write("work/settext.toml", "english_break_fix = true")
    cli("build", SOURCE, catalog({"Two.": WIDE}).rename("work/pl.po"), "-o", "out")
    assert WIDE.encode() in tree("out")["Maps/Mill.txt"]


def test_the_mods_settings_hold(build):
    write("mod/settext.toml", "english_break_fix = true\nwidth = 10.5")
    build({"Two.": WIDE}, out="mod/Dialogues0")
    assert WIDE.encode() in tree("mod")["Dialogues0/Maps/Mill.txt"]


def test_an_overflow_that_is_left_is_told(build):
    result = build({"Two.": "w" * 60})
    assert result.status == 1 and "1 overflow that no break mends" in result.out


def test_changed_files_only_and_stale_ones_go(build):
    write("out/readme.md", "Mine")
    build({"Two.": "Dwa."})
    said = build({"Two.": "Dwa.", "Meadow": "Łąka"}, "--changed").out
    assert "2 files in out: 1 written" in said and "removed" in said
    assert tree("out").keys() == {"readme.md", "Maps/Mill.txt", "AreaNames.txt"}
    write("out/AreaNames.txt", "Edited")
    assert "so it stays" in build({"Two.": "2."}, "--changed").err
    assert tree("out")["AreaNames.txt"] == b"Edited" and b"2." in tree("out")["Maps/Mill.txt"]


@pytest.mark.parametrize(("is_built", "cause"), [(True, "edited"), (False, "not written by")])
@pytest.mark.parametrize(
    ("source", "out"), [(SOURCE, "out"), (SOURCE + "/Maps/Mill.txt", "out/Maps/Mill.txt")]
)
def test_a_persons_file_is_never_overwritten(build, is_built, cause, source, out):
    if is_built:
        build({"Two.": "Dwa."}, source=source, out=out)
    write("out/Maps/Mill.txt", "Mine")
    before = tree("out", hidden=True)
    result = build({"Two.": "2.", "Meadow": "Łąka"}, source=source, out=out)
    assert result.status == 2 and cause in result.err
    assert tree("out", hidden=True) == before


def test_a_built_file_that_was_moved_and_linked_is_a_persons(build):
    build({"Two.": "Dwa."}, "--changed")
    moved = Path("out/Maps/Mill.txt").rename("Mill.txt")
    Path("out/Maps/Mill.txt").symlink_to(moved.absolute())
    assert build({"Two.": "2."}, "--changed").status == 2
    assert build({}, "--changed").status == 0 and b"Dwa." in moved.read_bytes()


def test_a_copy_of_the_source_is_not_taken_over(build):
    write("out/AreaNames.txt", "Meadow")
    assert build({"Two.": "Dwa."}).status == build({"Two.": "Dwa."}, "--changed").status == 0
    assert tree("out")["AreaNames.txt"] == b"Meadow"


@pytest.mark.parametrize("out", [SOURCE, SOURCE + "/out", "linked", "base/out"])
def test_source_and_base_are_never_written_to(build, out):
    write("base/CommonDialogue.txt", "Hi")
    Path("linked").mkdir()
    Path("linked/Maps").symlink_to(Path(SOURCE, "Maps").absolute())
    before = tree("Data", hidden=True)
    result = build({"Two.": "Dwa."}, "--base", "base", out=out)
    assert result.status == 2 and "never writes into" in result.err
    assert tree("Data", hidden=True) == before


@pytest.mark.parametrize("record", ["", "[]", '{"version": 1, "files": {"../a.txt": ""}}'])
def test_a_damaged_record(build, record):
    write("out/.settext-build", record)
    assert "unreadable" in build({}).err


@pytest.mark.parametrize("step", ["fsync", "replace"])
@pytest.mark.parametrize("is_built", [True, False])
@pytest.mark.parametrize("failure", [OSError(28, "No space left"), KeyboardInterrupt()])
def test_a_failure_leaves_all_as_it_was(build, monkeypatch, step, is_built, failure):
    if is_built:
        build({"Two.": "Dwa.", "Luck": "Los"}, "--changed")
    before, calls, real = tree("out", hidden=True), [], getattr(os, step)

    def failing(*arguments):
        calls.append(arguments)
        if len(calls) == 3:
            raise failure
        return real(*arguments)

    monkeypatch.setattr(os, step, failing)
    assert build({"Two.": "2.", "Meadow": "Łąka"}, "--changed").status in (2, 130)
    assert tree("out", hidden=True) == before and Path("out").exists() == is_built


def test_a_mod_is_built_without_its_base(build):
    write("mod/Dialogues0/Maps/Mill.txt", "One |menu,5|")
    assert build({"One |menu,5|": "Raz |menu,5|"}, "--base", "Data", source="mod").status == 0
    assert tree("out") == {"Dialogues0/Maps/Mill.txt": b"Raz |menu,5|"}


@pytest.mark.parametrize("words", ["Późno", "Її йод", "がぱ", "한글", "Việt"])
def test_accents_that_were_typed_apart_are_joined(build, words):
    name_kanji = "\ufa10"
    build({"Two.": unicodedata.normalize("NFD", words) + name_kanji}, "--no-fix")
    assert (words + name_kanji).encode() in tree("out")["Maps/Mill.txt"]


@pytest.mark.parametrize(
    ("source", "rows", "unused"),
    [
        ("007\nTrue", "a:0#1,7,Bond\na:1#1,TRUE,Prawda", 0),
        ("New\nNew too\nYes\nNo", "a:0#1,Yes,Tak\na:1#1,Yes,Ano\na:3#1,No,Nie", 1),
    ],
)
def test_a_translation_is_unused_if_no_unit_takes_it(cli, source, rows, unused):
    sheet = write("pl.csv", "id,source,translation\n" + rows)
    result = cli("build", write("a.txt", source), sheet, "-o", "b.txt", "--json")
    assert result.json["unused"] == unused


def test_a_mod_for_another_slot_holds_no_file_that_is_untranslated(build):
    write(SOURCE + "/Maps/Pond.txt", f"|tail,1|{WIDE} {WIDE}")
    build({"Two.": "Два."}, out="whole/Dialogues6", language="uk")
    assert b"|next|" in tree("whole/Dialogues6")["Maps/Pond.txt"]
    build({"Two.": "Два."}, "--changed", out="mod/Dialogues6", language="uk")
    assert list(tree("mod/Dialogues6")) == ["Maps/Mill.txt"]


def test_a_data_folder_is_built_straight_into_a_language_folder(build):
    build({"Two.": "Два."}, "--changed", source="Data", out="mod/Dialogues6", language="uk")
    assert list(tree("mod")) == ["Dialogues6/Maps/Mill.txt"]


def test_the_commands_that_a_build_suggests_run_as_printed(build, cli):
    words = {"Two.": "Два |1|", "Mill zero.": "ш" * 70}
    built = build(words, "--changed", out="Bug Fables/Dialogues6", language="uk").out
    check, fix = (shlex.split(it.partition("\n")[0]) for it in built.split("with: settext ")[1:])
    for command, finding in ((check, "has no |1|"), (fix, "too-wide")):
        result = cli(*command)
        assert finding in result.out and "slot: Dialogues6" in result.out


@pytest.mark.parametrize("folder", ["mod/Dialogues4", "out"])
@pytest.mark.parametrize(
    ("part", "out"),
    [("Maps", ""), ("Maps", "Maps"), ("Maps/Mill.txt", ""), ("Maps/Mill.txt", "Maps/Mill.txt")],
)
def test_a_part_is_built_into_the_whole(build, folder, part, out):
    build({"Two.": "Dwa."}, "--no-fix", out=folder)
    before = tree(folder)
    result = build({"Two.": "2."}, "--no-fix", source=f"{SOURCE}/{part}", out=Path(folder, out))
    assert result.status == 0
    assert tree(folder) == before | {"Maps/Mill.txt": before["Maps/Mill.txt"].replace(b"Dwa", b"2")}
    assert build({"Two.": "Dwa."}, "--no-fix", out=folder).status == 0 and tree(folder) == before


@pytest.mark.parametrize("part", ["Maps", "Maps/Mill.txt"])
def test_the_whole_is_built_over_a_part(build, part):
    build({"Two.": "Dwa."}, "--changed", source=f"{SOURCE}/{part}", out="mod/Dialogues0")
    assert list(tree("mod")) == ["Dialogues0/Maps/Mill.txt"]
    assert build({"Meadow": "Łąka"}, "--changed", out="mod/Dialogues0").status == 0
    assert list(tree("mod")) == ["Dialogues0/AreaNames.txt"]


def test_only_a_file_that_the_source_has_lost_is_removed(build):
    for name in ("story/one/a.txt", "story/b.txt", "story/c.txt"):
        write(name, "One|end|")
    build({}, source="story")
    build({}, source="story/one")
    assert tree("out").keys() == {"one/a.txt", "a.txt", "b.txt", "c.txt"}
    os.remove("story/c.txt")
    build({}, source="story")
    assert tree("out").keys() == {"one/a.txt", "b.txt"}


@pytest.mark.parametrize("step", ["replace", "remove"])
@pytest.mark.parametrize("call", [1, 2, 3])
def test_ctrl_c_right_after_a_step(build, monkeypatch, step, call):
    build({"Two.": "Dwa.", "Luck": "Los", "Meadow": "Pole"}, "--changed")
    calls, real = [], getattr(os, step)

    def interrupted(*arguments):
        calls.append(real(*arguments))
        if len(calls) == call:
            raise KeyboardInterrupt

    monkeypatch.setattr(os, step, interrupted)
    assert build({"Two.": "2.", "Meadow": "Łąka"}, "--changed").status == 130
    assert not list(Path("out").rglob("*.part"))
    assert build({"Two.": "II."}, "--changed").status == 0
    assert list(tree("out")) == ["Maps/Mill.txt"]


@pytest.mark.parametrize("call", [1, 2, 3])
def test_a_build_that_was_killed_can_be_run_again(build, monkeypatch, call):
    build({"Two.": "Dwa.", "Luck": "Los"}, "--changed")
    calls, real = [], os.replace

    def copying(*arguments):
        calls.append(real(*arguments))
        if len(calls) == call:
            shutil.copytree("out", "killed")

    monkeypatch.setattr(os, "replace", copying)
    build({"Two.": "2.", "Meadow": "Łąka"}, "--changed")
    assert build({"Two.": "II."}, "--changed", out="killed").status == 0
    assert tree("killed", hidden=True).keys() == {"Maps/Mill.txt", ".settext-build"}


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("مرحبا", "cannot draw"),
        ("שלום", "cannot draw"),
        ("किताब", "cannot draw"),
        ("|plural,5,kot,koty,kotów|", "'kotów' never shows"),
    ],
)
def test_what_the_game_does_not_show_is_not_done(build, cli, words, cause):
    result = build({"Two.": words}, "--json")
    assert result.status == 1 and result.json["units"]["translated"] == 0
    assert cause in result.json["faults"][0]["message"]
    assert cause in cli("check", "pl.po", "--against", SOURCE).out
    result = cli("check", write("a.txt", words))
    assert result.status == 1 and cause in result.out
    assert build({"Two.": words}, "--rules", "fit", "--json").json["units"]["translated"] == 1


def test_a_lone_carriage_return_starts_no_id(cli):
    source = write("a.txt", "One\rmore\nTwo")
    assert "a.txt:1:4" in cli("check", source, "--select", "not-shown").out
    write("pl.csv", "id,source,translation\na:1#1,Two,Dwa")
    assert cli("build", source, "pl.csv", "-o", "b.txt").status == 0
    assert Path("b.txt").read_bytes() == b"One\rmore\nDwa"
    cli("extract", source, "-o", "new.csv")
    assert "a:1#1,whoever starts a:1,Two" in Path("new.csv").read_text("utf-8")


@pytest.mark.parametrize("name", ["additem", "removeitem"])
def test_an_item_command_may_be_bare_but_not_half_filled(cli, name):
    assert cli("check", "--text", f"|{name}|Done.").status == 0
    assert "lacks a parameter" in cli("check", "--text", f"|{name},0|Done.").out


def test_the_source_is_not_compared_with_itself(build, cli):
    build({"Two.": "Dwa."}, out="Data/Dialogues4")
    found = cli("check", "Data", "--against", SOURCE, "--select", "untranslated", "--json").json
    assert {Path(each["path"]).parts[1] for each in found} == {"Dialogues4"}


ROWS = Path(__file__).parents[1] / "data" / "rows-1"


@pytest.mark.parametrize("name", ["pl.po", "pl.csv"])
def test_a_finished_catalog_of_the_first_release_stays_finished(cli, name):
    shutil.copytree(ROWS, ".", dirs_exist_ok=True)
    for _ in range(2):
        assert cli("check", name, "--against", "Dialogues0", "--json").json == []
        result = cli("build", "Dialogues0", name, "-o", "out", "--json").json
        assert result["units"]["translated"] == sum(result["units"].values())
        assert tree("out") == tree(ROWS / "out")
        total = cli("extract", "Dialogues0", "-o", name, "--json").json["total"]
        assert total == {"translated": 15, "review": 0, "empty": 0, "obsolete": 0}
    entries = {each.id: each[1:3] for each in read_catalog(name).entries}
    assert entries["AreaDesc:0#2"] == ("Wet.", "Mokro.")
    assert cli("build", "Dialogues0", catalog({"Cold.": "Brr."}), "-o", "out").status == 0


def test_an_article_is_left_out_or_added(cli, game_folder):
    write(SOURCE + "/Items.txt", "Leaf@@A leaf.@a\nSalt@@Salty.@ \nTea@@Hot.\nOil@@Fat.@")
    rows = ["0.article#1,a,-", "1.article#1,-,das", "2.article#1,-,der", "3.article#1,-,ein"]
    write("de.csv", "id,source,translation\n" + "\n".join(f"Items:{row}" for row in rows))
    assert cli("build", SOURCE, "de.csv", "-o", "Dialogues4").status == 0
    built = "Leaf@@A leaf.@\nSalt@@Salty.@das\nTea@@Hot.@der\nOil@@Fat.@ein"
    assert tree("Dialogues4")["Items.txt"].decode() == built
    assert cli("check", "Dialogues4", "--against", SOURCE).status == 0
    cli("extract", SOURCE, "-o", "again.po", "--from", "Dialogues4")
    taken = [it.translation for it in read_catalog("again.po").entries if it.translation]
    assert taken[:4] == ["-", "das", "der", "ein"]
    line = Script.load(write(SOURCE + "/Maps/Shop.txt", "(|anstring,0|)(|anstring,2|)"))[0]
    assert wrap(line, catalog="de.csv")[0].text == "()(der)"


def test_pages_and_articles_in_the_editor(cli):
    shutil.copytree(ROWS, ".", dirs_exist_ok=True)
    translator = Translator("pl.po", "Dialogues0")
    assert translator.view("AreaDesc:0#1")["shown"]["unit"]["status"] == "missing"
    cli("extract", "Dialogues0", "-o", "pl.po")
    translator = Translator("pl.po", "Dialogues0")
    assert translator.counts() == {"translated": 15}
    translator.translate("Items:1.article#1", "ta")
    translator.translate("Items:0.article#1", "-")
    translator.translate("AreaDesc:0#2", "-")
    translator.translate("CommonDialogue:0#1", "مرحبا")
    assert translator.counts() == {"translated": 14, "faulty": 1}
    cli("build", "Dialogues0", "pl.po", "-o", "out")
    assert tree("out")["Items.txt"] == b"Listek@old@To listek.@\nSol@old@Slona.@ta\n"
    assert tree("out")["AreaDesc.txt"].startswith(b"Zielono.\nSucho")
