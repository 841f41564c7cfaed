import csv
import hashlib
import io
from pathlib import Path

import catalogs
import pytest
from catalogs import catalog_of, records
from yarn_running import play, rest_of

from settext import Dialogue, Script, State
from settext.translation.files import read_catalog

SHOP = """title: Start
---
<<declare $gold = 1>>
Odo: You have {$gold} [plural value={$gold} one="coin" other="coins"/]. #line:shop1
Odo: A [b]fine[/b] day for a long walk. // Cheerful.
-> Yes. <<if $gold > 1>> #brave
    The door is on your left.
-> Yes.
The door is on your left. #shadow:door
The door is on your left. #line:door
===
"""
GERMAN = {
    "speaker:Odo": "Otto",
    4: 'Du hast [plural value={1} one="eine Münze" other="% Münzen"/].',
    5: "Achtung: ein [b]schöner[/b] Tag.",
    6: "Ja.",
    7: "Links.",
    8: "Jawohl.",
    10: "Linker Hand.",
}
SAID = [
    "Du hast 21 Münzen.",
    "Achtung: ein schöner Tag.",
    ["Ja.", "Jawohl."],
    *("Links.", "Linker Hand.", "Linker Hand."),
]


def write(text, name="shop.yarn"):
    Path(name).write_bytes(text.encode())


def translate(path, words):
    """Take each translation by its id, or by its line in the story."""
    catalogs.translate(path, *(words.get(it.id, words.get(it.line, "")) for it in records(path)))


def begin(path):
    story = Script.load("shop.yarn")
    return Dialogue(story[next(iter(story))], state=State(vars={"gold": 21}), catalog=path)


def speakers(path):
    """Return the key and the name of the speaker of the first two lines."""
    dialogue, found = begin(path), []
    for _ in range(2):
        dialogue.settle()
        found.append((dialogue.box.speaker, dialogue.box.look.speaker_name))
        dialogue.confirm()
    return found


def lines_of(cli, path):
    """Return the words of each line by its id."""
    cli("extract", path, "-o", "lines.po")
    lines = {each.id: each.source for each in records("lines.po") if each.id.startswith("line:")}
    Path("lines.po").unlink()
    return lines


def said(path):
    return rest_of(begin(path))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_tagging_adds_only_tags_and_keeps_the_ids(cli, encoding, end):
    text = SHOP.replace("===\n", "はい\u3000 \t\nSee {$gold}//x\n===").replace("\n", end)
    Path("shop.yarn").write_bytes(before := text.encode(encoding))
    lines = lines_of(cli, "shop.yarn")
    shown = cli("tag", "shop.yarn")
    assert "+-> Yes. <<if $gold > 1>> #brave #line:" in shown.out
    assert shown.out.endswith("6 lines would be tagged (add --write)\n")
    assert Path("shop.yarn").read_bytes() == before

    assert cli("tag", ".", "--write").status == 0
    assert lines_of(cli, "shop.yarn") == lines
    text = Path("shop.yarn").read_bytes().decode(encoding)
    for id in lines.keys() - {"line:shop1", "line:door"}:
        assert text.count(f" #{id}") == 1
        text = text.replace(f" #{id}", "")
    assert text.encode(encoding) == before
    assert cli("tag", "shop.yarn").out == "every line has its tag\n"


def test_a_faulty_story_is_not_tagged(cli):
    write(SHOP)
    write("title: Other\n---\nHello {\n===\n", "z.yarn")
    result = cli("tag", ".", "--write")
    assert (result.status, result.err[:9]) == (2, "z.yarn:3:")
    assert Path("shop.yarn").read_text() == SHOP


@pytest.mark.parametrize("name", ["de.po", "de.csv", "de.xlsx"])
def test_translations_outlast_tagging_and_edits(cli, name):
    write(SHOP)
    assert cli("extract", "shop.yarn", "-o", name, "--language", "de").status == 0
    translate(name, GERMAN)
    assert said(name) == SAID
    assert speakers(name)[1] == ("Odo", "Otto")
    found = cli("check", name, "--against", "shop.yarn", "--json").json
    assert [each["code"] for each in found] == ["two-translations"]  # The door's, on purpose.

    write(SHOP.replace("title: Start", "title: Shop").replace("---", "---\nYes.\nNew."))
    assert cli("extract", ".", "-o", name, "--json").json["total"]["translated"] == 7
    assert said(name)[2:] == SAID
    cli("tag", "shop.yarn", "--write")
    assert said(name)[2:] == SAID

    write(Path("shop.yarn").read_text().replace("A [b]fine[/b] day for a long walk", "Go"))
    assert said(name)[3] == "Go."
    assert "source-changed" in cli("check", name, "--against", ".").out
    total = cli("extract", ".", "-o", name, "--json").json["total"]
    assert total == {"translated": 6, "review": 1, "empty": 2, "obsolete": 0}


def test_a_reworded_untagged_line_keeps_its_translation_for_review(cli):
    write(SHOP)
    cli("extract", "shop.yarn", "-o", "de.po", "--language", "de")
    translate("de.po", GERMAN)
    write(SHOP.replace("long walk", "short walk"))
    cli("extract", "shop.yarn", "-o", "de.po")
    (entry,) = (each for each in read_catalog("de.po").entries if each.needs_review)
    assert (entry.source[-11:], entry.translation) == ("short walk.", GERMAN[5])


def test_tags_decide_when_lines_swap_their_words(cli):
    story = "title: Start\n---\n{} #line:a\n{} #line:b\n===\n"
    write(story.format("One.", "Two."))
    cli("extract", "shop.yarn", "-o", "de.po")
    translate("de.po", {3: "Eins.", 4: "Zwei."})
    write(story.format("Two.", "One."))
    cli("extract", "shop.yarn", "-o", "de.po")
    entries = read_catalog("de.po").entries
    assert [(it.translation, it.needs_review) for it in entries] == [
        ("Eins.", True),
        ("Zwei.", True),
    ]


SELECT = '[select value={$name} m="he" f="she"/]'


@pytest.mark.parametrize(
    ("source", "translation", "fault"),
    [
        ("Hi {$name}", "Hallo", "1: lacks {0}"),
        ("Hi {$name}", "Hallo {0} {1}", "11: has no {1}"),
        ("Hi {$name}", "Hallo {$name}", "7: value's number"),
        ("Odo: Hi {$name}", "Odo: Hallo {0", "12: value's number"),
        ("[b]Hi[/b]", "Hallo", "1: lacks [b]"),
        ("[b]Hi[/b]", "Ha[b]llo", "3: never closed"),
        ("Hi", "Ha[i]llo[/i]", "3: has no [i]"),
        ("[mood=sad/]Hi", "[mood=traurig/]Hallo", "1: lacks [mood=sad/]"),
        ("[door/]Hi", "[door/][door/]Hallo", "8: has no [door/]"),
        ("{$n} cats", '[plural value={0} one="% a" other="% b"/]', None),
        ("{$n} cats", "[plural value={0} one=a other=b/]", "1: lacks {0}"),
        ("{$n} cats", "{0} [plural value={0} one=a few=b/]", "5: needs many="),
        ("Hi {$name}", "[plural value={0} other=%/]", "15: no number"),
        ("{$name}: Hi", "Hallo {0}", "1: its speaker"),
        (SELECT, "[select value={0} m=er/]", "1: needs f="),
        (SELECT, "[select value={0} m=er w=sie other=es/]", "1: no form w="),
        (SELECT, "Alle", None),
        ("[b]Get up[/b]", "[b]Steh[/b] doch [b][ruby=x]auf[/ruby][/b] | \\{", None),
    ],
)
def test_a_translation_keeps_values_and_markup(cli, source, translation, fault):
    write(f'title: Start\n---\n<<declare $name = "m">>\n<<declare $n = 0>>\n{source}\n===\n')
    cli("extract", "shop.yarn", "-o", "ru.po", "--language", "ru")
    translate("ru.po", {5: translation})
    (id,) = lines_of(cli, "shop.yarn")
    assert (said("ru.po") == said(False)) == bool(fault)
    result = cli("check", "ru.po", "--against", ".", "--json", "--select", "translation-mismatch")
    assert result.status == bool(fault)
    if fault:
        column, cause = fault.split(": ")
        assert any(
            (it["column"], it["id"]) == (int(column), id) and cause in it["message"]
            for it in result.json
        )


def test_untranslated_words_keep_their_own_plurals(cli):
    said = play(SHOP, State(vars={"gold": 21}), catalog=catalog_of(), language="ru")
    assert said[0] == "You have 21 coins."


def test_a_value_that_a_translation_cannot_take_shows_the_source(cli):
    catalog = catalog_of(("line:a", "Hi {0}", "[plural value={0} other=%/]"))
    assert play('Hi {"x"} #line:a', catalog=catalog) == ["Hi x"]


def rows(path):
    return list(csv.DictReader(io.StringIO(Path(path).read_text("utf-8-sig"))))


def test_a_string_table_is_written_played_and_updated(cli):
    write(SHOP)
    cli("extract", "shop.yarn", "-o", "de.csv", "--language", "de", "--string-table")
    assert rows("de.csv")[-1] == {
        "language": "de",
        "id": "line:door",
        "text": "The door is on your left.",
        "file": "shop.yarn",
        "node": "Start",
        "lineNumber": "10",
        "comment": "",
        "lock": hashlib.sha256(b"The door is on your left.").hexdigest()[:8],
    }
    assert "6 of 6 untranslated" in cli("check", "de.csv", "--against", ".").out
    translate("de.csv", GERMAN | {5: f"Otto: {GERMAN[5]}"})
    assert said("de.csv") == SAID
    assert speakers("de.csv") == [("Odo", "Odo"), ("Odo", "Otto")]

    write(SHOP.replace("You have", "You own"))
    assert said("de.csv") == SAID
    assert "source-changed" in cli("check", "de.csv", "--against", ".").out
    cli("extract", "shop.yarn", "-o", "de.csv")
    assert rows("de.csv")[0]["text"] == f"(NEEDS UPDATE) {GERMAN[4]}"
    assert said("de.csv") == ["You own 21 coins.", *SAID[1:]]


def test_a_table_that_a_spreadsheet_saved_plays(cli):
    write(SHOP)
    table = "Our shop\r\nID;Text;Language\r\nshop1;Otto: {0} Taler;de\r\n;;Total\r\n"
    Path("de.csv").write_bytes(table.encode("utf-16"))
    assert "1 Taler" in cli("wrap", "shop.yarn", "--catalog", "de.csv").out
    cli("extract", "shop.yarn", "-o", "de.csv")
    assert Path("de.csv").read_text("utf-8-sig").startswith("Our shop\nID;Text;Language;")
    assert said("de.csv")[0] == "21 Taler"


def test_a_missing_letter_is_reported_at_its_unit(cli):
    write(SHOP)
    cli("extract", "shop.yarn", "-o", "de.po", "--language", "de")
    assert 'placeholders:"{0}"' in Path("de.po").read_text()
    translate("de.po", GERMAN | {10: "a | \u0378"})
    (finding,) = cli("check", "de.po", "--against", ".", "--json", "--ignore=two-translations").json
    assert (finding["code"], finding["id"], finding["column"]) == ("missing-glyph", "line:door", 5)


def test_a_table_without_locks_loses_nothing(cli):
    write("title: Start\n---\nA \\\\ \\{b\\} \\[ {1} #line:a\n===\n")
    table = "language,id,text,mine\nde,line:a,X \\ {y} \\[ {0} {7},keep\nde,line:gone,Fort,\n"
    write(table, "de.csv")
    assert said("de.csv") == ["X \\ {y} [ 1 {7}"]
    cli("extract", "shop.yarn", "-o", "de.csv")
    assert said("de.csv") == ["X \\ {y} [ 1 {7}"]
    assert [(row["id"], row["mine"]) for row in rows("de.csv")] == [
        ("line:a", "keep"),
        ("line:gone", ""),
    ]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("build shop.yarn de.po -o out", "catalog='de.po'"),
        ("build . de.po -o out", "catalog='de.po'"),
        ("extract shop.yarn -o de.po --string-table", "needs a .csv"),
        ("extract shop.yarn -o de.po --from shop.yarn", "--from takes SetText"),
        ("extract lines.txt -o table.csv", "is for a Yarn story"),
        ("check table.csv --against shop.yarn", "is that its source?"),
        ("check mixed.csv --against shop.yarn", "mixed.csv:3: error: this row is in fr"),
        ("tag lines.txt", "only Yarn stories"),
    ],
)
def test_refusals(cli, arguments, cause):
    write(SHOP)
    write("Hello.|next|You.", "lines.txt")
    write(table := "language,id,text\nde,line:x,Hallo\n", "table.csv")
    write(table + "fr,line:y,Salut\n", "mixed.csv")
    result = cli(*arguments.split())
    assert (result.status, cause in result.err) == (2, True)
    assert Path("table.csv").read_text() == table


PARTS = {
    "my tale/shop.yarn": SHOP,
    "my tale/the baker.yarn": "title: Baker\n---\nBread.\n===\n",
    "my tale/old town/inn.yarn": "title: Inn\n---\nBeds.\n===\n",
}


@pytest.mark.parametrize("part", [*PARTS, "my tale/old town"])
@pytest.mark.parametrize("output", ["d e.po", "de.csv", "de.csv --string-table", "project.po"])
def test_extracting_a_part_keeps_the_entries_of_the_rest(cli, part, output):
    Path("my tale/old town").mkdir(parents=True)
    for name, text in PARTS.items():
        write(text, name)
    if output == "project.po":
        write("{}", "my tale/p.yarnproject")
    name, _, flag = output.partition(" --")
    cli("extract", "my tale", "-o", name, "--language", "de", *[f"--{flag}"] * bool(flag))
    ids = [each.id for each in records(name)]
    translate(name, dict.fromkeys(ids, "Wort."))
    cli("extract", "my tale", "-o", name)
    before = Path(name).read_bytes()
    assert cli("extract", part, "-o", name).status == 0
    assert Path(name).read_bytes() == before
    assert "source-changed" not in cli("check", name, "--against", part).out

    Path("my tale/the baker.yarn").unlink()
    assert cli("extract", "my tale/shop.yarn", "-o", name, "--json").json["total"]["obsolete"] == 1


@pytest.mark.parametrize("has_project", [False, True])
@pytest.mark.parametrize("paths", [["the inn.yarn"], ["the inn.yarn", "./the inn.yarn"]])
def test_one_file_of_a_story_is_tagged_alone(cli, has_project, paths):
    write(SHOP)
    write("title: Inn\n---\n{$gold} beds.\n<<jump Start>>\n===\n", "the inn.yarn")
    if has_project:
        write("{}", "p.yarnproject")
    ids = set(lines_of(cli, "."))
    assert "1 line tagged" in cli("tag", *paths, "--write").out
    assert "beds. #line:" in Path("the inn.yarn").read_text()
    assert Path("shop.yarn").read_text() == SHOP and set(lines_of(cli, ".")) == ids
