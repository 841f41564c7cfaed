"""`extract`, `build`, `check`, the editor and play say the same of a unit, in any format."""

from pathlib import Path

import pytest
from catalogs import ALL_FORMATS, extract, records, state, translate
from support import work_of
from translator import Translator, write

from settext import Script, SetTextError, wrap


@pytest.mark.parametrize("style", ["bold", "underline"])
def test_underline_is_a_style_and_no_line_break(cli, style):
    line = f"|{style}|Un|{style}|believable!"
    write({"a.toml": [f'start = "{line}"']})
    assert cli("extract", "a.toml", "-o", "pl.po", "--json").json["words"]["total"]["empty"] == 1
    assert records("pl.po")[-1].source == line


def test_an_import_keeps_a_space_where_a_break_follows_a_plural(cli):
    write({"b.txt": ["Mam |var,0| |plural,0,liść,liście||line|w torbie."]})
    extract(cli, "pl.po", ["I have |var,0| in my bag."], "--from", "b.txt")
    assert records("pl.po")[0].translation == "Mam |var,0| |plural,0,liść,liście| w torbie."


@pytest.mark.parametrize(
    ("source", "translation", "is_undone"),
    [
        ("|var,0| |plural,0,leaf,leaves|!", "|var,0| |plural,0,leaf,leaves|!", True),
        ("Oh, |var,0| |plural,0,leaf,leaves|!", "Oh, |var,0| |plural,0,Blatt,Blätter|!", False),
        ("@EVENT@!", "@EVENT@!", False),
    ],
)
def test_a_copy_is_known_by_the_words_that_the_player_reads(cli, source, translation, is_undone):
    extract(cli, "de.po", [source])
    translate("de.po", translation)
    assert cli("build", "a.txt", "de.po", "-o", "b.txt").status == 0
    for checked in ("de.po", "b.txt"):
        found = cli("check", checked, "--against", "a.txt", "--select", "untranslated", "--json")
        assert len(found.json) == is_undone, checked


@pytest.mark.parametrize("name", ["fishing.toml", "areadesc.toml", "Dialogues0/Maps/Credits.txt"])
def test_a_script_that_is_named_like_a_table_has_boxes(cli, name):
    line = "Hello {there}. " + "Word " * 40
    write({name: [f'start = "{line}"' if name.endswith("toml") else line]})
    assert cli("extract", name, "-o", "pl.po").status == 0
    assert records("pl.po")[-1].source == line.strip()
    assert "Room: box, " in Path("pl.po").read_text("utf-8")
    assert "too-tall" in cli("check", name, "--rules", "game").out


@ALL_FORMATS
def test_a_translation_of_spaces_is_empty(cli, file):
    extract(cli, file, ["Hello."])
    translate(file, "  ")
    assert extract(cli, file, ["Hello."], "--json").json["total"]["empty"] == 1
    extract(cli, "other.po", ["Hello."])
    translate("other.po", "Hej.")
    assert wrap(Script.load("a.txt")[0], catalog=[file, "other.po"])[0].text == "Hej."


@pytest.mark.parametrize("file", ["pl.po", "pl.csv"])
def test_an_update_leaves_a_translation_of_spaces(cli, file):
    extract(cli, file, ["Hello."])
    translate(file, "\u3000")
    extract(cli, file, ["Hello.", "New."])
    assert "\u3000" in Path(file).read_text("utf-8")


def test_a_build_refuses_files_that_would_share_their_entries(cli):
    write({"en/town/intro.txt": ["Hi.|next|Shop."], "en/wood/intro.txt": ["Run!|next|Wolves."]})
    cli("extract", "en/town", "-o", "pl.po")
    translate("pl.po", "Hej.", "Sklep.")
    for command in (
        ("extract", "en", "-o", "pl.po"),
        ("build", "en", "pl.po", "-o", "pl"),
        ("check", "pl.po", "--against", "en"),
    ):
        result = cli(*command)
        assert result.status == 2
        assert "it would get the same ids as" in result.out + result.err


@pytest.mark.parametrize("top", ["", "Dialogues0/Maps/"])
def test_namesakes_are_checked_against_their_own_sources(cli, top):
    for language, words in ("en", "Hello."), ("pl", "Hej."):
        for flag, folder in enumerate(("town", "wood")):
            write({f"{language}/{top}{folder}/intro.txt": [f"{words}|flag,{flag},true|"]})
    assert cli("check", "pl", "--against", "en", "--json").json == []


def test_a_name_may_have_a_number_sign(cli):
    write({"a.toml": ['start = "|tail,Guard #2|Halt."']})
    cli("extract", "a.toml", "-o", "pl.po", "--language", "pl")
    translate("pl.po", "Guard #2", "Stój.")
    assert cli("check", "pl.po", "--against", "a.toml", "--json").json == []


def test_the_editor_asks_only_for_markup_that_a_story_needs(cli):
    line = "<i>So</i> [b]very[/b] [nomarkup]good[/nomarkup]<sprite=1>."
    write({"a.yarn": ["title: Start", "---", f"{line} #line:a", "==="]})
    cli("extract", "a.yarn", "-o", "pl.po", "--language", "pl")
    translate("pl.po", "Tak [b]bardzo[/b] dobrze<sprite=1>.")
    assert cli("check", "pl.po", "--against", "a.yarn", "--json").json == []
    offered = Translator("pl.po", "a.yarn").view("line:a")["shown"]["unit"]["placeholders"]
    assert [it["text"] for it in offered if it["is_needed"]] == ["[b]", "[/b]", "<sprite=1>"]


def test_a_story_may_have_a_file_named_like_the_common_lines(cli):
    write({"story/CommonDialogue.yarn": ["title: Start", "---", "Hello.", "==="]})
    assert list(Script.load("story")) == ["Start"]
    assert cli("extract", "story", "-o", "story/CommonDialogue.po").status == 0
    assert list(Script.load("story")) == ["Start"]


def test_the_common_lines_of_a_game_may_have_any_ending(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write({"en/CommonDialogue.asset": ["Hi."], "en/MenuText.txt": ["berry"]})
    write({"en/Maps/Mill.txt": ["A |menu,0|."]})
    assert wrap(Script.load("en/Maps/Mill.txt")[0])[0].text == "A berry."


@pytest.mark.parametrize("folder", [".cache", "node_modules"])
def test_a_story_that_no_tool_reads_makes_no_story_of_a_folder(cli, folder):
    write({"en/a.txt": ["Hello.|next|Bye."], f"en/{folder}/b.yarn": ["title: A", "---", "==="]})
    assert cli("extract", "en", "-o", "pl.po").status == 0
    assert cli("build", "en", "pl.po", "-o", "pl").status == 0


def test_a_listed_script_is_no_catalog_whatever_its_ending(cli):
    write({"settext.toml": ['scripts = ["*.csv"]'], "a.csv": ["Hello."]})
    assert cli("check", "a.csv").status == 0
    assert cli("extract", "a.csv", "-o", "pl.po").status == 0
    translate("pl.po", "Hej.")
    assert cli("build", "a.csv", "pl.po", "-o", "b.csv").status == 0
    assert Path("b.csv").read_text() == "Hej."


def test_a_decimal_comma_is_refused_before_it_is_built(cli):
    extract(cli, "de.po", ["A |size,0.8|small|size,1| one."])
    translate("de.po", "Ein |size,0,8|kleines|size,1| Ding.")
    (found,) = cli("check", "de.po", "--against", "a.txt", "--json").json
    assert (found["column"], found["message"]) == (12, "this comma makes two parameters of 0,8")
    assert cli("build", "a.txt", "de.po", "-o", "b.txt").status == 1
    assert cli("check", "b.txt", "--against", "a.txt").status == 0


def test_an_import_keeps_a_space_after_a_plural_of_endings(cli):
    write({"b.txt": ["У меня |var,0| ягод|plural,0,а,ы,||line|в сумке."]})
    extract(cli, "ru.po", ["I have |var,0| berries in my bag."], "--from", "b.txt")
    assert records("ru.po")[0].translation == "У меня |var,0| ягод|plural,0,а,ы,| в сумке."


def test_a_field_in_capitals_is_no_placeholder(cli):
    write({"Dialogues0/Items.txt": ["Kiwi@x@FRUIT@a"], "Dialogues4/Items.txt": ["Kiwi@x@OBST@a"]})
    result = cli("check", "Dialogues4", "--against", "Dialogues0", "--select", "untranslated")
    assert "'Kiwi' is as in the source" in result.out and "1 of 2 untranslated" in result.out


@pytest.mark.parametrize(("top", "part"), [("Dialogues0", "Maps"), ("en", "town")])
def test_the_editor_and_check_find_the_same_translations_outdated(cli, top, part):
    files = {"CardDialogue": "Cards!", f"{part}/Mill": "It turns.", f"{part}/Pond": "So wet."}
    write({f"{top}/{name}.txt": [f"|wavy|{words}"] for name, words in files.items()})
    cli("extract", top, "-o", "pl.po", "--language", "pl")
    translate("pl.po", "Karty!", "Kreci sie.", "Mokro.")

    def outdated(source):
        found = cli("check", "pl.po", "--against", source, "--select", "source-changed", "--json")
        assert Translator("pl.po", source).counts().get("outdated", 0) == len(found.json)
        return [it["id"] for it in found.json]

    assert outdated(f"{top}/{part}") == outdated(f"{top}/{part}/Mill.txt") == []
    Path(top, part, "Pond.txt").unlink()
    assert outdated(top) == ["Pond:0#1"]


@pytest.mark.parametrize(
    ("top", "named"),
    [("", ""), ("Dialogues0/Maps/", ""), ("Dialogues0/Maps/", "Dialogues0/Maps")],
)
def test_a_namesake_in_another_folder_is_no_stand_in_for_a_missing_file(cli, top, named):
    write({f"en/{top}{folder}/intro.txt": ["Hello.|next|Bye."] for folder in ("town", "wood")})
    write({f"pl/{top}town/intro.txt": ["Hej.|next|Pa."]})
    (found,) = cli("check", f"pl/{named}", "--against", "en", "--json").json
    assert found["message"] == "this file of the source is missing"
    assert Path(found["path"]) == Path(f"pl/{top}wood/intro.txt")


def test_a_missing_table_belongs_in_the_translation_s_own_folder(cli):
    write({f"en/Dialogues0/{name}.txt": ["Hello."] for name in ("CommonDialogue", "MenuText")})
    write({"pl/Dialogues4/CommonDialogue.txt": ["Hej."]})
    (found,) = cli("check", "pl", "--against", "en", "--json").json
    assert Path(found["path"]) == Path("pl/Dialogues4/MenuText.txt")


@pytest.mark.parametrize("translation", ["Pa |mothfly,5|.", "Pa."])
def test_scribbles_are_the_translator_s(cli, translation):
    write({"b.txt": [translation]})
    extract(cli, "pl.po", ["Bye |mothfly,3|."], "--from", "b.txt")
    assert state("pl.po") == [f"Bye |mothfly,3|.={translation}"]
    for checked in ("pl.po", "b.txt"):
        assert cli("check", checked, "--against", "a.txt", "--json").json == []


@pytest.mark.parametrize("added", ["|plural,0,a,b|", "|italic|x|italic|", "|ruby,a,b|", "|line|x"])
def test_what_a_translator_may_add_puts_no_line_in_doubt(cli, added):
    write({"settext.toml": ['rules = "fit"']})
    write({"b.txt": ["Witaj, stary.", f"Mam |var,0| grusz{added}.", f"Dobrze{added}.", "A ty?"]})
    lines = ["Hello, my friend.", "I have |var,0| pears.", "Good.", "And you?"]
    assert extract(cli, "pl.po", lines, "--from", "b.txt", "--json").json["total"]["review"] == 0


@pytest.mark.parametrize("kind", [(), ("--string-table",)])
def test_a_failed_formula_is_never_played(cli, kind):
    write({"a.yarn": ["title: Start", "---", "Hello. #line:a", "\\#NAME? #line:b", "==="]})
    cli("extract", "a.yarn", "-o", "pl.csv", "--language", "pl", *kind)
    assert cli("check", "pl.csv", "--against", "a.yarn").status == 0
    translate("pl.csv", "#NAME?")
    with pytest.raises(SetTextError, match=r"pl\.csv:2:.*formula.*type it again"):
        wrap(Script.load("a.yarn")["Start"], catalog="pl.csv")


def test_one_region_may_fall_back_on_another_in_play_but_is_never_merged_with_it(cli):
    for path, language in ("a.po", "pt-BR"), ("b.po", "pt-PT"):
        extract(cli, path, ["Hello."], "--language", language)
    translate("b.po", "Olá.")
    assert wrap(Script.load("a.txt")[0], catalog=["a.po", "b.po"])[0].text == "Olá."
    assert "cannot be merged" in cli("build", "a.txt", "a.po", "b.po", "-o", "b.txt").err


@pytest.mark.parametrize(
    ("first", "second", "is_merged"),
    [
        *(("pl", "pl_PL", True), ("pl-PL", "pl", True), ("pt", "pt-BR", True)),
        *(("zh-Hant", "zh-Hant-TW", True), ("zh", "zh-CN", True)),
        *(("zh", "zh-TW", False), ("sr", "sr@latin", False), ("pl", "cs", False)),
    ],
)
def test_a_language_is_merged_with_a_region_that_writes_it_alike(cli, first, second, is_merged):
    for path, language in ("a.po", first), ("b.po", second):
        extract(cli, path, ["Hello."], "--language", language)
    translate("b.po", "Hej.")
    result = cli("extract", "a.txt", "-o", "a.po", "--from", "b.po")
    assert ("cannot be merged" not in result.err) == is_merged
    assert records("a.po")[0].translation == "Hej." * is_merged
    if is_merged:
        assert cli("extract", "a.txt", "-o", "b.po", "--language", first).status == 0
        assert wrap(Script.load("a.txt")[0], catalog=["a.po", "b.po"])[0].text == "Hej."


@pytest.mark.parametrize(
    ("name", "lines", "start", "faulty"),
    [
        ("a.txt", ["Hello."], 0, "Hej |var,3|."),
        ("a.yarn", ["title: Start", "---", "Hello. #line:a", "==="], "Start", "Hej {3}."),
    ],
)
def test_a_faulty_translation_gives_way_to_the_next_catalogs(cli, name, lines, start, faulty):
    write({name: lines})
    for path, words in ("a.po", faulty), ("b.po", "Cześć."):
        cli("extract", name, "-o", path, "--language", "pl")
        translate(path, words)
    assert wrap(Script.load(name)[start], catalog=["a.po", "b.po"])[0].text == "Cześć."


def test_a_part_is_built_though_only_other_files_are_translated(cli):
    write({"en/CommonDialogue.txt": ["Hello."], "en/Maps/Mill.txt": ["It turns.|next|Good."]})
    cli("extract", "en", "-o", "pl.po", "--language", "pl")
    translate("pl.po", "Hej.")
    assert cli("check", "pl.po", "--against", "en/Maps").status == 0
    assert cli("build", "en/Maps", "pl.po", "-o", "pl").status == 0


@pytest.mark.parametrize(
    ("name", "file", "speaker"),
    [
        ("a.toml", 'Start = "{}Hi."', "|tail,Mira|"),
        ("a.yarn", "title: Start\n---\n{}Hi.\n===", "Mira: "),
    ],
)
def test_a_speaker_who_has_come_back_has_their_name(cli, name, file, speaker):
    write({name: [file.format(speaker)]})
    cli("extract", name, "-o", "pl.po", "--language", "pl")
    translate("pl.po", "Mirka", "Hej.")
    write({name: [file.format("")]})
    cli("extract", name, "-o", "pl.po")
    write({name: [file.format(speaker)]})
    assert cli("check", "pl.po", "--against", name, "--json").json == []
    assert wrap(Script.load(name)["Start"], catalog="pl.po")[0].look.speaker_name == "Mirka"


def test_any_path_of_the_settings_may_have_backslashes(cli):
    write({"settext.toml": [r"theme = 'art\box.toml'"], "art/box.toml": ['names.Mira = "Miri"']})
    write({"a.toml": ['start = "|tail,Mira|Hi."']})
    assert cli("extract", "a.toml", "-o", "pl.po").status == 0
    assert records("pl.po")[0].source == "Miri"


def test_a_catalog_is_its_file_s_though_all_has_changed(cli):
    extract(cli, "pl.po", ["", "", "A tale of moths."])
    translate("pl.po", "Cmy.")
    write({"a.txt": ["Hello."]})
    assert "source-changed" in cli("check", "pl.po", "--against", "a.txt").out
    assert cli("build", "a.txt", "pl.po", "-o", "b.txt").status == 0
    assert Translator("pl.po", "a.txt").counts() == {"review": 1}


@pytest.mark.parametrize("ending", ["yarn", "toml"])
def test_a_text_that_moves_out_of_a_part_brings_no_file_into_it(cli, ending):
    def say(name, *lines):
        story = [f"title: {name}", "---", *lines, "==="]
        script = [f'{line[0]} = "|wavy|{line}"' for line in lines]
        write({f"en/{name}.{ending}": story if ending == "yarn" else script})

    say("a", "Hello there.", "The mill has stopped turning today.")
    say("b", "Goodbye now.")
    cli("extract", f"en/a.{ending}", "-o", "pl.po", "--language", "pl")
    translate("pl.po", "Hej.", "Mlyn stoi.")
    say("a", "Hello there.")
    say("b", "Goodbye now.", "The mill has stopped turning today.")
    for _ in range(2):
        result = cli("check", "pl.po", "--against", "en", "--select", "untranslated")
        assert f"leaves out b.{ending}" in result.out and "Goodbye" not in result.out
        assert cli("extract", f"en/a.{ending}", "-o", "pl.po", "--json").json["total"]["empty"] == 0


def test_a_catalog_with_no_references_has_nothing_outdated_beside_a_subfolder(cli):
    write({"en/Cards.txt": ["|wavy|Cards!"], "en/town/Mill.txt": ["|wavy|It turns."]})
    cli("extract", "en", "-o", "pl.po", "--language", "pl")
    translate("pl.po", "Karty!", "Kreci sie.")
    rows = Path("pl.po").read_text("utf-8").splitlines()
    write({"pl.po": [row for row in rows if not row.startswith("#:")]})
    assert cli("check", "pl.po", "--against", "en/town", "--json").json == []


def test_many_namesakes_take_work_in_proportion(cli):
    def work(count):
        for language, words in ("en", "Hello."), ("pl", "Hej."):
            write({f"{count}/{language}/{at}/talk.txt": [f"|wavy|{words}"] for at in range(count)})
        return work_of(cli, "check", f"{count}/pl", "--against", f"{count}/en")

    work(1)
    assert work(80) < 4.5 * work(20)


def test_a_speaker_in_common_makes_no_catalog_another_script_s(cli):
    write({"a.toml": ['start = "|tail,Mira|It turns."'], "b.toml": ['shop = "|tail,Mira|Tea?"']})
    cli("extract", "a.toml", "-o", "pl.po", "--language", "pl")
    translate("pl.po", "Mirka", "Obraca.")
    assert "is that its source?" in cli("build", "b.toml", "pl.po", "-o", "pl.toml").err
    assert "is that its source?" in cli("check", "pl.po", "--against", "b.toml").err


def translate_and_replace(cli, line):
    write({"a.toml": ['start = "It turns."']})
    cli("extract", "a.toml", "-o", "pl.po", "--language", "pl")
    translate("pl.po", "Obraca.")
    write({"a.toml": [line]})


def test_a_catalog_is_its_file_s_though_no_line_is_left(cli):
    translate_and_replace(cli, 'shop = "Welcome.|next|Tea?"')
    assert "no longer has 'It turns.'" in cli("check", "pl.po", "--against", "a.toml").out
    assert Translator("pl.po", "a.toml").counts() == {"missing": 2, "outdated": 1}


def test_a_part_stays_one_when_all_its_words_have_changed(cli):
    write({"en/a.toml": ['start = "Hello."'], "en/town/b.toml": ['start = "It turns."']})
    cli("extract", "en/town", "-o", "pl.po", "--language", "pl")
    translate("pl.po", "Obraca.")
    write({"en/town/b.toml": ['start = "Welcome.|next|Tea?"']})
    out = cli("check", "pl.po", "--against", "en", "--each").out
    assert "leaves out a.toml\n" in out and "Hello" not in out


def test_a_catalog_is_its_file_s_though_that_has_no_words_left(cli):
    translate_and_replace(cli, 'start = "|end|"')
    assert "no longer has 'It turns.'" in cli("check", "pl.po", "--against", "a.toml").out
