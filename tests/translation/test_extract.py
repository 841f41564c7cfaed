"""`settext extract`: what it writes, and that updating loses nothing."""

import random
import re
from pathlib import Path

import pytest
from catalogs import ALL_FORMATS, extract, records, state, translate
from support import seeds

from settext.translation.files import read_catalog


def test_a_unit_comes_with_what_a_translator_needs(cli):
    line = "|tail,-4|Hi|wait,1| |string,0| @EVENT@|minibubble,@Oh,-5||prompt,map,0,1,0,@Yes|"
    extract(cli, "pl.po", ["", line], "--language", "pt-br")
    text = Path("pl.po").read_text()
    assert '"Language: pt_BR\\n"' in text
    assert (
        "#. Speaker: Vi\n"
        "#. Room: box, 3 lines of about 36 letters; more takes a further box\n"
        "#. Placeholder |1|: |wait,1| Pauses, unless the player is skipping.\n"
        "#. Placeholder |string,0|: Inserts a string. clamp narrows it if too wide;\n"
        "#. … true has the game break lines anew.\n"
        "#. Placeholder @EVENT@: The game puts its own words here.\n"
        "#: a.txt:2\n"
        '#, placeholders:"|1|":r"[|]string.0[|]":"@EVENT@"\n'
        'msgctxt "a:1#1"\n'
        'msgid "Hi|1| |string,0| @EVENT@"\n'
    ) in text
    assert "Kabbu\n#. Room: bubble, 2 lines of about 15" in text and "option, one short" in text


@ALL_FORMATS
def test_a_data_folder_gives_its_first_language_and_progress_by_file(cli, game_folder, file):
    (game_folder.parent / "Dialogues4").mkdir()
    (game_folder.parent / "Dialogues4" / "MenuText.txt").write_text("Same")
    result = cli("extract", game_folder.parent, "-o", file, "--language", "de")
    assert "         0           0       3       5           5  Maps/Mill.txt" in result.out
    catalog = read_catalog(file)
    assert catalog.language == "de" and catalog.entries[0][:2] == ("AreaNames:0#1", "Meadow")
    assert str(game_folder).encode() not in Path(file).read_bytes()


@ALL_FORMATS
def test_an_update_keeps_moved_changed_and_removed_text(cli, file):
    extract(cli, file, ["The mill has stopped.", "Moved", "Gone", "Never done"])
    translate(file, "Młyn stanął.", "Przeniesione", "Znikło", notes="ask Ola")
    result = extract(cli, file, ["Moved", "", "", "", "The old mill has stopped."], "--json")
    assert state(file) == [
        "Moved=Przeniesione",
        "?The old mill has stopped.=Młyn stanął.",
        "~Gone=Znikło",
    ]
    assert result.json["files"] == {"a.txt": {"translated": 1, "review": 1, "empty": 0}}
    extract(cli, file, ["Gone", "Moved", "The old mill has stopped again."])
    assert state(file)[:2] == ["Gone=Znikło", "Moved=Przeniesione"]
    assert [(each.notes, each.previous) for each in records(file)] == [
        ("ask Ola", ""),
        ("ask Ola", ""),
        ("ask Ola", "The mill has stopped."),
    ]


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("Yes/Yes", "New/Yes/Yes", ["", "0", "1"]),
        ("A/Yes/B/Yes", "B/Yes", ["2", "3"]),
        ("A/Yes/B/Yes", "B/Yes/A/Yes", ["2", "3", "0", "1"]),
        ("A|next|Yes/B|next|Yes", "B|next|Yes/A|next|Yes", ["2", "3", "0", "1"]),
        ("A/Yes/Yes/B", "A/New/Yes/Yes/B", ["0", "", "1", "2", "3"]),
        ("A/Yes/Yes", "A//Yes", ["0", "2"]),
        ("A/Yes", "Yes/A/Yes", ["", "0", "1"]),
        ("A/Wholly other/B", "New/A/Nothing alike/B", ["", "0", "?1", "2"]),
        ("A/Good morning/B", "A/New/Good morning!/B", ["0", "", "?1", "2"]),
        ("10/A", "100/A", ["?0", "1"]),
    ],
)
def test_each_translation_follows_its_own_text(cli, old, new, expected):
    extract(cli, "pl.po", old.split("/"))
    translate("pl.po", *"0123")
    extract(cli, "pl.po", new.split("/"))
    live = [each for each in records("pl.po") if not each.is_obsolete]
    assert ["?" * each.needs_review + each.translation for each in live] == expected


@pytest.mark.parametrize("seed", seeds(12))
def test_no_series_of_edits_loses_a_translation(cli, seed):
    dice, file = random.Random(seed), ["pl.po", "pl.csv", "pl.xlsx"][seed % 3]
    texts = ["Yes", "No", "Yes|next|No", "The mill", "The mills", "Hi|next|Yes", ""]
    extract(cli, file, ["Start", *dice.choices(texts, k=8)])
    written = [f"t{number}" for number in range(len(records(file)))]
    translate(file, *written)
    for _ in range(4):
        lines = ["Start", *dice.choices(texts, k=dice.randint(1, 9))]
        extract(cli, file, lines)
        assert sorted(filter(None, (it.translation for it in records(file)))) == sorted(written)
        before = state(file)
        extract(cli, file, lines)
        assert state(file) == before


def test_named_lines_keep_their_translations_when_swapped(cli):
    Path("s.toml").write_text('[lines]\na = "Yes"\nb = "Yes"\n')
    assert cli("extract", "s.toml", "-o", "pl.po").status == 0
    translate("pl.po", "Tak", "No")
    Path("s.toml").write_text('[lines]\nb = "Yes"\naa = "Yes"\na = "Yes"\n')
    cli("extract", "s.toml", "-o", "pl.po")
    assert state("pl.po") == ["Yes=No", "Yes=", "Yes=Tak"]


def test_a_renamed_file_keeps_its_translations(cli):
    extract(cli, "pl.po", ["Yes", "Yes"])
    translate("pl.po", "Tak", "No")
    cli("extract", Path("a.txt").rename("b.txt"), "-o", "pl.po")
    assert [each[:3] for each in records("pl.po")] == [
        ("b:0#1", "Yes", "Tak"),
        ("b:1#1", "Yes", "No"),
    ]


def test_updating_one_map_leaves_the_others_in_the_catalog(cli, game_folder):
    cli("extract", game_folder, "-o", "pl.po")
    translate("pl.po", "Łąka")
    before = state("pl.po")
    assert cli("extract", game_folder / "Maps" / "Mill.txt", "-o", "pl.po").status == 0
    assert state("pl.po") == before


@pytest.mark.parametrize(
    ("file", "data", "cause"),
    [
        ("x.po", b"Dear diary", "x.po:1: error: this line cannot stand here"),
        ("x.po", b'msgid "Open"\nmsgstr "Otworz"\n', "no entry with an id"),
        ("x.po", b'msgctxt "a"\nmsgid "b"\nmsgstr "open\n', "x.po:3: error: a string must"),
        ("x.po", b'msgctxt "a"\nmsgid "b"\nmsgstr ""\n' * 2, "x.po:6: error: the id 'a'"),
        ("x.csv", b"name,age\n", "no row has the headings"),
        ("x.csv", b"id,source,translation\na#1,A,\na#1,B,\n", "x.csv:3: error: the id 'a#1'"),
        ("x.csv", b"id,source,translation\na#1,A,Nie, nie\n", "x.csv:2: error: this row has"),
        ("x.csv", b'id,source,translation\na#1,A,"Nie\nb#1,B,\n', "x.csv:2: error: a quote"),
        ("x.csv", b"id,source,translation\na#1,A,#NAME?\n", "x.csv:2:3: error: the translation"),
        ("x.csv", b"id,source,translation\na#1,A,\xe9\n", "CSV UTF-8"),
        ("x.xlsx", b"text", "no Excel workbook"),
        ("x.txt", b"text", ".po, .csv or .xlsx"),
    ],
)
def test_a_file_that_is_no_sound_catalog_is_left_alone(cli, file, data, cause):
    Path("a.txt").write_text("Hi")
    Path(file).write_bytes(data)
    result = cli("extract", "a.txt", "-o", file)
    assert result.status == 2 and cause in result.err and Path(file).read_bytes() == data


def test_an_unreadable_source_file_changes_nothing(cli, game_folder):
    cli("extract", game_folder, "-o", "pl.po")
    before = Path("pl.po").read_bytes()
    (game_folder / "Items.txt").write_bytes(b"\xff\xff")
    assert cli("extract", game_folder, "-o", "pl.po").status == 2
    assert Path("pl.po").read_bytes() == before


def test_an_unpaired_bar_is_reported(cli):
    result = extract(cli, "pl.po", ["Hi", "a |color,1 b"])
    assert "a.txt:2:" in result.err and "left out" in result.err


def test_a_translated_catalog_keeps_its_language(cli):
    extract(cli, "pl.csv", ["Hi"], "--language", "pl")
    translate("pl.csv", "Hej")
    assert "are in pl" in cli("extract", "a.txt", "-o", "pl.csv", "--language", "de").err
    assert "did you mean pl" in cli("extract", "a.txt", "-o", "x.po", "--language", "polish").err


def test_two_files_with_one_name_are_refused(cli):
    for folder in "ab":
        Path(folder).mkdir()
        Path(folder, "intro.txt").write_text("Hi|next|Bye")
    assert "the same ids" in cli("extract", ".", "-o", "pl.po").err


@pytest.mark.parametrize(
    ("settings", "options", "same_as"),
    [
        ("slot = 6", [], ["--slot", "6"]),
        ("width = 5", [], ["--width", "5"]),
        ("", ["--language", "de"], ["--slot", "4"]),
    ],
)
def test_translators_are_told_the_room_of_the_build(cli, game_folder, settings, options, same_as):
    def rooms(file, *options):
        assert cli("extract", game_folder, "-o", file, *options).status == 0
        return [line for line in Path(file).read_text("utf-8").splitlines() if "Room" in line]

    (game_folder.parent / "settext.toml").write_text("version = 1")
    plain, expected = rooms("a.po"), rooms("b.po", *same_as)
    Path("settext.toml").write_text(settings)
    assert rooms("c.po", *options) == expected != plain


@pytest.mark.parametrize(("language", "letter"), [("ja", "水"), ("ko", "물")])
def test_the_room_is_counted_in_the_letters_of_the_language(cli, language, letter):
    extract(cli, "x.po", ["|tail,1|One."], "--language", language)
    room = int(re.search(r"about (\d+) letters", Path("x.po").read_text("utf-8"))[1])
    for count, is_over in ((room * 3 // 4, False), (room * 5 // 4, True)):
        Path("b.txt").write_text("|tail,1|" + letter * count, "utf-8")
        assert ("too-wide" in cli("check", "b.txt", "--language", language).out) == is_over


def test_a_bubble_and_a_named_frame_are_not_called_a_box(cli):
    lines = "One. #line:a\nTwo. #bubble #line:b\nThree. #frame:letter #line:c"
    Path("a.yarn").write_text(f"title: A\n---\n{lines}\n===\n")
    assert cli("extract", "a.yarn", "-o", "a.po").status == 0
    rooms = [it for it in Path("a.po").read_text("utf-8").splitlines() if "Room: " in it]
    assert [each.split(" of ")[0].split(", whose")[0] for each in rooms] == [
        "#. Room: box, 3 lines",
        "#. Room: bubble, 4 lines",
        "#. Room: frame 'letter'",
    ]
