"""Parts of a translation, and their merge."""

import csv
import shutil
from pathlib import Path

import openpyxl
import polib
import pytest
from catalogs import ALL_FORMATS, extract, records, state, translate
from openpyxl.comments import Comment
from pseudo import pseudo
from translator import Translator

from settext import Dialogue, Script

LINES = ["The mill has stopped.", "Will you look at it?", "Thank you so much!"]


def write(files):
    for name, text in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(text, "utf-8")


def copy_of(cli, file, *translations, lines=LINES, language="pl", **how):
    extract(cli, file, lines, "--language", language)
    translate(file, *translations, **how)


def merge(cli, file, *others, source="a.txt"):
    result = cli("extract", source, "-o", file, "--from", *others, "--json")
    assert result.status == 0, result.err
    return result.json


def translations(file):
    return [each.translation for each in records(file)]


@ALL_FORMATS
def test_a_conflict_keeps_both_texts_and_once_settled_stays_so(cli, file):
    copy_of(cli, "a.csv", "Młyn\nstoi.", "Zajrzysz?", notes="Sure.")
    copy_of(cli, "b.po", "Stanął.", "Zajrzysz?", "Dzięki!", needs_review=True)
    told = merge(cli, file, "b.po", "--from", "a.csv")
    assert told["conflicts"] == ["a:0#1"]
    assert told["from"]["b.po"] == {"translated": 1, "review": 1, "obsolete": 0, "conflicts": 1}
    assert [(it.translation, it.needs_review) for it in records(file)] == [
        ("Młyn\nstoi.", True),
        ("Zajrzysz?", False),
        ("Dzięki!", True),
    ]
    rows = ["Sure.", "Translation in a.csv: Młyn\\nstoi.", "Translation in b.po: Stanął."]
    assert records(file)[0].notes.splitlines() == rows
    before = Path(file).read_bytes()
    merge(cli, file, "a.csv", "b.po", file)
    assert Path(file).read_bytes() == before

    merge(cli, "lead.po", file)
    lead = polib.pofile("lead.po")
    lead[0].msgstr, lead[0].fuzzy = "Stanął.", False
    lead.save()
    assert merge(cli, "lead.po", "a.csv", "b.po", file)["conflicts"] == []
    merge(cli, "a.csv", "lead.po")
    assert state("lead.po")[0] == state("a.csv")[0] == "The mill has stopped.=Stanął."


def test_parts_of_an_older_source_follow_it(cli):
    copy_of(cli, "old.csv", "Stoi.", "Zajrzysz?", "Dzięki!", notes="Mine.")
    lines = ["A new day begins.", LINES[0], "Will you look at it now?"]
    copy_of(cli, "new.po", "", "", "Zajrzysz teraz?", lines=lines)
    merge(cli, "one.po", "old.csv")
    assert state("one.po")[1:] == [
        "The mill has stopped.=Stoi.",
        "?Will you look at it now?=Zajrzysz?",
        "~Thank you so much!=Dzięki!",
    ]
    assert records("one.po")[2].previous == LINES[1]
    for _ in range(2):
        assert merge(cli, "new.po", "old.csv")["conflicts"] == []
        assert state("new.po")[2:] == [
            "Will you look at it now?=Zajrzysz teraz?",
            "~Thank you so much!=Dzięki!",
            "~Will you look at it?=Zajrzysz?",
        ]


def test_what_people_added_goes_into_the_notes(cli):
    copy_of(cli, "a.po")
    entries = polib.pofile("a.po")
    entries[0].flags.append("max-length:20")
    entries.save()
    copy_of(cli, "b.xlsx")
    book = openpyxl.load_workbook("b.xlsx")
    page = book.active
    page["M1"], page["M2"], page["E2"] = "Checked by", "QA", "urgent"
    page["D2"].comment = Comment("Too long?", "")
    book.save("b.xlsx")
    merge(cli, "pl.csv", "a.po", "b.xlsx")
    rows = {"Flag: max-length:20", "Checked by: QA", "Status: urgent", "Comment: Too long?"}
    assert {*records("pl.csv")[0].notes.splitlines()} == rows
    shutil.copy("a.po", "c.po")
    merge(cli, "c.po", "a.po")
    assert records("c.po")[0].notes == ""


@pytest.mark.parametrize(("one", "other"), [("pl", "de"), ("pt-BR", "pt-PT"), ("es-MX", "es-ES")])
def test_two_languages_are_refused(cli, one, other):
    copy_of(cli, "a.po", "A.", language=one)
    copy_of(cli, "b.csv", "", "B.", language=other)
    for command in "extract a.txt -o c.po --from a.po b.csv", "build a.txt a.po b.csv -o c.txt":
        result = cli(*command.split())
        assert result.status == 2 and f"b.csv: error: it is in {other}" in result.err
    assert not [*Path().glob("c.*")]


def test_a_build_picks_no_side(cli):
    copy_of(cli, "a.po", "Stoi.", "Zajrzysz?")
    copy_of(cli, "b.csv", "Nie miele.", "Zajrzysz?", "Dzieki!")
    result = cli("build", "a.txt", "a.po", "b.*", "-o", "out.txt")
    assert result.status == 1 and "translated differently in b.csv (a:0#1)" in result.err
    assert "13 words: 9 translated, 0 empty, 4 for review" in result.out
    assert Path("out.txt").read_text().splitlines() == [LINES[0], "Zajrzysz?", "Dzieki!"]


def test_an_update_or_a_merge_stays_within_a_part(cli):
    write({"s/a/one.txt": "|wavy|One.", "s/b/two.txt": "|wavy|Two.", "s/b/six.txt": "|wavy|Six."})
    cli("extract", "s", "-o", "all.po")
    translate("all.po", "1", "6", "2")
    before = Path("all.po").read_bytes()
    assert cli("extract", "s/b", "-o", "all.po").status == 0
    assert Path("all.po").read_bytes() == before
    told = cli("extract", "s/a", "s/*/t*", "-o", "part.csv", "--from", "all.po", "--json").json
    assert told["from"]["all.po"]["outside"] == 1
    assert state("part.csv") == ["One.=1", "Two.=2"]
    assert cli("extract", "--from", "all.po", "s/a/one.txt", "-o", "part.csv").status == 0
    assert state("part.csv") == ["One.=1", "Two.=2"]


STORY = {
    "s/inn.yarn": "title: Start\n---\nOdo: A bed?\n<<jump Shop>>\n===\n",
    "s/shop.yarn": "title: Shop\n---\nOdo: Some bread?\nMira: No.\n===\n",
}


@pytest.mark.parametrize("project", [{}, {"s/p.yarnproject": "{}"}])
def test_a_story_is_split_by_its_files(cli, project):
    write(STORY | project)
    assert "leaves out shop.yarn" in cli("extract", "s/inn.yarn", "-o", "inn.po").err
    cli("extract", "s/sh*.yarn", "-o", "shop.csv", "--language", "de")
    translate("inn.po", "Udo", "Ein Bett?")
    translate("shop.csv", "Udo", "Brot?", "Mia", "Nein.")
    merge(cli, "de.po", "inn.po", "shop.csv", source="s")
    assert translations("de.po") == ["Udo", "Ein Bett?", "Brot?", "Mia", "Nein."]
    merge(cli, "shop.csv", "de.po", source="s/shop.yarn")
    assert translations("shop.csv") == ["Udo", "Brot?", "Mia", "Nein."]
    assert cli("check", "inn.po", "--against", "s").status == 0
    dialogue = Dialogue(Script.load("s")["Shop"], catalog="shop.csv")
    dialogue.settle()
    assert dialogue.box.text == "Brot?"


def test_the_lines_of_a_removed_file_go_to_no_other(cli):
    write(STORY | {"s/mill.yarn": "title: Mill\n---\nOdo: Flour, at last.\n===\n"})
    cli("extract", "s/mill.yarn", "-o", "mill.po")
    translate("mill.po", "Udo", "Mehl.")
    Path("s/mill.yarn").unlink()
    merge(cli, "de.po", "mill.po", source="s")
    assert [it for it in state("de.po") if it[-1] != "="] == ["Odo=Udo", "~Flour, at last.=Mehl."]
    copy_of(cli, "other.po", "Nie.", lines=["No.", *LINES])
    result = cli("extract", "s", "-o", "pl.po", "--from", "other.po")
    assert result.status == 2 and "another script's" in result.err


def test_a_part_is_translated_in_the_editor(cli):
    write(STORY)
    cli("extract", "s/shop.yarn", "-o", "shop.po", "--language", "de")
    translator = Translator("shop.po", "s")
    translator.translate(records("shop.po")[1].id, "Brot?")
    assert translations("shop.po") == ["", "Brot?", "", ""]
    assert translator.counts() == {"translated": 1, "empty": 3}
    assert translator.view()["notices"] == ["this is a part, which leaves out inn.yarn"]


def test_a_check_counts_only_a_parts_files_and_names_the_others(cli):
    write({"s/a.txt": "One|next|Two words", "s/b.txt": "Three|next|Four"})
    cli("extract", "s/a.txt", "-o", "a.po", "--language", "de")
    translate("a.po", "Eins")
    write({"s/a.txt": "One|next|Two words\nNew"})
    out = cli("check", "a.po", "--against", "s", "--html", "a.html").out
    assert "leaves out b.txt" in out and "'New' is not in the catalog" in out
    assert "2 of 3 untranslated (3 of 4 words)" in out
    assert "2 of 3 texts (3 of 4 words)" in Path("a.html").read_text("utf-8")


def test_a_part_whose_file_has_no_commands_is_merged_built_and_checked(cli):
    write({"s/a.txt": "One|next|Two", "s/b.txt": "Three"})
    for name, text in ("a", "Eins"), ("b", "Drei"):
        cli("extract", f"s/{name}.txt", "-o", f"{name}.po", "--language", "de")
        translate(f"{name}.po", text)
    merge(cli, "de.csv", "a.po", "b.po", source="s")
    assert translations("de.csv") == ["Eins", "", "Drei"]
    cli("build", "s", "a.po", "b.po", "-o", "out")
    assert Path("out/b.txt").read_text("utf-8") == "Drei"
    assert cli("check", "b.po", "--against", "s").status == 0


@pytest.mark.parametrize("command", ["play", "render"])
def test_a_catalog_is_not_read_as_a_script(cli, command):
    copy_of(cli, "pl.po")
    result = cli(command, "pl.po", *["-o", "a.png"] * (command == "render"))
    assert result.status == 2 and "add --catalog pl.po" in result.err


def test_string_tables_merge_with_their_comments(cli):
    write(STORY)
    for name, text in ("a.csv", "Odo: Bett?"), ("b.csv", "Odo: Ein Bett?"):
        cli("extract", "s/inn.yarn", "-o", name, "--string-table", "--language", "de")
        translate(name, text)
    merge(cli, "a.csv", "b.csv", source="s")
    with open("a.csv", encoding="utf-8-sig", newline="") as text:
        row = next(csv.DictReader(text))
    assert row["text"] == "(NEEDS UPDATE) Odo: Bett?"
    assert row["comment"].endswith("Translation in b.csv: Odo: Ein Bett?")
    result = cli("extract", "s", "-o", "de.po", "--from", "a.csv")
    assert result.status == 2 and "other string tables" in result.err


@pytest.mark.parametrize(
    ("name", "text", "words"),
    [
        ("a.txt", "It's |wavy|al|color,1|ive|line||string,0| now, @EVENT@.", 3),
        ("a.txt", "猫が|color,1|魚|color,0|を食べる。", 5),
        ("a.yarn", '[b]Take[/b] {1}[br/]it [plural value={2} one="pie" other="pies"/]', 3),
    ],
)
def test_progress_counts_words_but_no_markup(cli, name, text, words):
    write({name: f"title: A\n---\n{text}\n===\n" if name == "a.yarn" else text})
    told = cli("extract", name, "-o", "de.po", "--json").json
    assert told["words"]["total"] == {"translated": 0, "review": 0, "empty": words}


def test_three_translators_share_the_sample_game_while_it_changes(cli, sample_game):
    shutil.copytree(sample_game / "Dialogues0", "Dialogues0", copy_function=shutil.copyfile)
    maps = Path("Dialogues0/Maps")
    maps.chmod(0o755)
    rest = [*sorted(maps.glob("*.txt")), *sorted(maps.parent.glob("*.txt"))]
    parts = {
        "items.po": ["Dialogues0/It*.txt"],
        "town.xlsx": ["Dialogues0/Maps/BugariaMainPlaza.txt"],
        "rest.csv": [it for it in rest if it.stem not in ("Items", "BugariaMainPlaza")],
    }
    work = []
    for file, paths in parts.items():
        assert cli("extract", *paths, "-o", file, "--language", "pl").status == 0
        entries, is_marked = records(file), file == "town.xlsx"
        # No two are alike, so each shows which unit it has ended up at.
        texts = [f"{pseudo(each.source)} {each.id}" for each in entries]
        translate(file, *texts, notes=file, needs_review=is_marked)
        work += [
            (it.source, text, file, is_marked) for it, text in zip(entries, texts, strict=True)
        ]

    edited = rest[0]
    lines = edited.read_text("utf-8").split("\n")
    plain = next(at for at, line in enumerate(lines) if line.endswith(("!", ".")))
    lines[plain] += " Really."
    edited.write_text("\n".join(["A line that is new.", *lines]), "utf-8")
    (maps / "BugariaMainPlaza.txt").rename(maps / "Plaza.txt")
    (removed := rest[1]).unlink()

    told = merge(cli, "pl.po", *parts, source="Dialogues0")
    entries = records("pl.po")
    assert told["conflicts"] == [] and len(work) > 7000
    assert [it.source for it in entries if not it.translation] == ["A line that is new."]
    found = [(it.previous or it.source, it.translation, it.notes) for it in entries if it.notes]
    assert sorted(found) == sorted(each[:3] for each in work)
    for entry in (each for each in entries if each.translation):
        assert entry.needs_review == (
            entry.notes == "town.xlsx" or entry.source.endswith(" Really.")
        )
        assert entry.is_obsolete == (f" {removed.stem}:" in entry.translation)
        if not entry.id.startswith((f"{edited.stem}:", "Plaza:")):
            assert entry.translation.endswith(f" {entry.id}")
