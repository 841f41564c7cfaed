"""Terms, repeats, numbers, question marks and spaces, in catalogs and in translated files."""

import re
from pathlib import Path

import polib
import pytest
from catalogs import ALL_FORMATS, extract, translate
from editing import start
from translate.storage.tbx import tbxfile
from translator import Translator

from settext.translation.glossary import has_form

CODES = "term-differs,two-translations,number-differs,lost-question-mark,doubled-space"
DATA = Path(__file__).parents[1] / "data" / "consistency"


def found(cli, path, source, codes=CODES):
    result = cli("check", path, "--against", source, "--select", codes, "--each", "--json")
    assert result.status < 2, result.err
    return result.json


def codes_in(cli, pairs, language="de", file="a.txt"):
    text = "\n".join(source for source, _ in pairs)
    Path(file).write_text(f"title: A\n---\n{text}\n===\n" if "yarn" in file else text, "utf-8")
    Path("x.po").unlink(missing_ok=True)
    cli("extract", file, "-o", "x.po", "--language", language)
    entries = polib.pofile("x.po")
    words = iter(translation for _, translation in pairs)
    for entry in entries:
        entry.msgstr = "" if entry.msgctxt.startswith("speaker:") else next(words)
    entries.save()
    return [each["code"] for each in found(cli, "x.po", file)]


def game(folder, **files):
    Path(folder, "Maps").mkdir(parents=True, exist_ok=True)
    for name, lines in files.items():
        path = Path(folder, "Maps" if name in ("Mill", "Inn") else "", f"{name}.txt")
        path.write_text("\n".join(lines), "utf-8")


# A script that is really translated


def rows_of(name):
    rows = (DATA / f"{name}.txt").read_text("utf-8").splitlines()
    return [row.split(";") for row in rows if not row.startswith("#")]


def flagged(cli, half, language, change=lambda english, words: words):
    """Return the codes found for each English text, with the script played as a Yarn story."""
    rows, column = rows_of(half), 2 + (language == "de")
    tables = [it for it in rows if it[0] in ("Items", "BadgeName", "AreaNames", "EnemyTattle")]
    lines = [it for it in rows if it not in tables and it[0] != "speaker"]
    said = (f"{it[0] or 'Sign'}: {it[1]} #line:{at}" for at, it in enumerate(lines))
    Path("a.yarn").write_text("title: A\n---\n" + "\n".join(said) + "\n===\n", "utf-8")
    terms = (f'"{it[1]}".{language} = "{change(it[1], it[column])}"' for it in tables)
    Path("settext.toml").write_text("[terms]\n" + "\n".join(terms), "utf-8")
    Path("x.po").unlink(missing_ok=True)
    cli("extract", "a.yarn", "-o", "x.po", "--language", language)
    by_id = {f"line:{at}": it for at, it in enumerate(lines)}
    by_id |= {f"speaker:{it[1]}": it for it in rows if it[0] == "speaker"}
    entries = polib.pofile("x.po")
    for entry in entries:
        if row := by_id.get(entry.msgctxt):
            entry.msgstr = change(row[1], row[column])
    entries.save()
    return [(it["code"], by_id[it["id"]][1], it["message"]) for it in found(cli, "x.po", "a.yarn")]


@pytest.mark.parametrize(
    ("half", "language", "false_alarms", "planted", "missed"),
    [
        ("first-half", "pl", 3, 117, 5),
        ("first-half", "de", 1, 117, 10),
        ("second-half", "pl", 3, 79, 7),
        ("second-half", "de", 1, 79, 11),
    ],
)
def test_false_alarms_and_misses(cli, half, language, false_alarms, planted, missed):
    """The faults are planted by giving every term another name, and leaving the lines."""
    assert len(flagged(cli, half, language)) == false_alarms
    texts = [row[1] for row in rows_of(half)]
    renamed = {row[0]: row for row in rows_of("renamed") if row[0] in texts}

    def change(english, words):
        return renamed[english][2 + (language == "de")] if english in renamed else words

    findings = flagged(cli, half, language, change)
    seen = {(text, said.split("'")[1]) for code, text, said in findings if code == "term-differs"}
    faults = [
        (text, term)
        for term, pattern, *_ in renamed.values()
        for text in texts
        if re.search(pattern, text) and text != term
    ]
    assert (len(faults), sum(each not in seen for each in faults)) == (planted, missed)


# Terms


@pytest.mark.parametrize(
    ("name", "sentence", "other"),
    [
        ("Медовая капля", "У меня нет медовых капель.", "У меня нет медовых конфет."),
        ("Острый камень", "Ударь камнем, он острый.", "Ударь острым ножом."),
        ("꿀 방울", "꿀방울을 주세요.", "꿀사탕을 주세요."),
        ("ハチミツのしずく", "ハチミツのしずくをください。", "ハチミツのアメをください。"),
        ("Königin Bia", "Bias Ameisenköniginnenkrone", "Kaiserin Bia"),
        ("Le Vieux Moulin", "Va au vieux moulin.", "Va au vieux pont."),
        ("قطرة العسل", "أعطني قطرتين من عسل", "أعطني حلوى العسل"),
        ("Μύλος", "Η πόρτα του μύλου", "Η πόρτα του πύργου"),
        ("C++ (a*", "c++ (a*", "b"),
    ],
)
def test_a_name_is_known_in_its_forms(name, sentence, other):
    assert has_form(sentence, name)
    assert not has_form(other, name)


ENGLISH = {
    "Items": ["Honey Drop@x@Sweet.@a", "Key@x@Opens.@a"],
    "AreaNames": ["Old Mill"],
    "Mill": ["Take a |color,1|Honey Drop|color,0|.|next|Go to the Old Mill.", "Key point: a key."],
}
POLISH = {
    "Items": ["Kropla Miodu@x@Słodka.@a", "Klucz@x@Otwiera.@a"],
    "AreaNames": ["Stary Młyn"],
    "Mill": ["Weź |color,1|Cukierek|color,0|.|next|Idź do Starego|line|Młyna.", "Ważne: wytrych."],
}


def test_the_tables_are_a_glossary_for_files_and_for_a_catalog(cli):
    game("Dialogues0", **ENGLISH)
    game("Dialogues7", **POLISH)
    cli("extract", "Dialogues0", "-o", "pl.po", "--language", "pl", "--from", "Dialogues7")
    message = "the item 'Honey Drop' is 'Kropla Miodu', which this translation lacks"
    for path in ("pl.po", "Dialogues7", "Dialogues7/Maps/Mill.txt"):
        [finding] = found(cli, path, "Dialogues0")
        assert (finding["message"], finding["severity"]) == (message, "warning")
    assert "--write-baseline" in finding["advice"]
    assert cli("build", "Dialogues0", "pl.po", "-o", "out/Dialogues7").status == 0
    assert "Cukierek" in Path("out/Dialogues7/Maps/Mill.txt").read_text("utf-8")


def test_a_table_that_is_not_translated_yet_asks_for_nothing(cli):
    game("Dialogues0", **ENGLISH)
    game("Dialogues7", **ENGLISH | {"Mill": POLISH["Mill"]})
    assert found(cli, "Dialogues7", "Dialogues0") == []


def test_a_line_whose_boxes_differ_is_compared_whole(cli):
    game("Dialogues0", **ENGLISH | {"Mill": ["A Honey Drop is 30.|next|Well?"] * 2})
    lines = ["Kropla|next|Miodu: 30.|next|No?", "Kropla|next|Miodu: 50.|next|No?"]
    game("Dialogues7", **POLISH | {"Mill": lines})
    findings = found(cli, "Dialogues7", "Dialogues0", "term-differs,number-differs")
    assert [(it["code"], it["line"]) for it in findings] == [("number-differs", 2)]


def test_a_project_adds_terms_and_forms_and_takes_one_out(cli):
    game(
        "Dialogues0",
        **ENGLISH | {"Mill": ["A Honey Drop.|end|", "mana", "The Old Mill.", "Hm."]},
    )
    game("Dialogues7", **POLISH | {"Mill": ["Cukierek.|end|", "Moja moc.", "Wiatrak.", "Hm."]})
    Path("settext.toml").write_text(
        'language = "pl"\n[terms]\n"Honey Drop".pl = ["Drops", "Cukierek"]\n'
        'mana = { pl = "mana", de = "Moc" }\n"Old Mill" = false'
    )
    [finding] = found(cli, "Dialogues7", "Dialogues0")
    assert finding["message"].startswith("the term 'mana' is 'mana'")


@pytest.mark.parametrize("value", ['"Amt"', "true", "{ de = 3 }", "{ de = [] }"])
def test_a_faulty_term_is_named(cli, value):
    Path("a.txt").write_text("Hi.")
    Path("settext.toml").write_text(f"[terms]\nOffice = {value}")
    result = cli("check", "a.txt")
    assert result.status == 2
    assert "the term 'Office' must be" in result.err


def test_a_speaker_with_no_unit_is_to_stay_if_most_lines_keep_the_name(cli):
    lines = [f"|tail,-5|Go {it}, Kabbu." for it in ("on", "up", "in", "out")]
    game("Dialogues0", Mill=lines)
    game("Dialogues7", Mill=["Idź, Kabbu.", "Hop, Kabbu.", "Wejdź, Kabbu.", "Wyjdź, Żuku."])
    assert [it["line"] for it in found(cli, "Dialogues7", "Dialogues0")] == [4]


def test_a_name_is_found_in_the_plural_but_not_in_common_words(cli):
    items = ["Key", "Sour Berry", "Defense +"]
    lines = ["Two Keys.|end|", "Sour Berries!", "My Defense.", "A sour berry.", "Key men, a key."]
    game("Dialogues0", Items=[f"{it}@@Hm.@a" for it in items], Mill=lines)
    game("Dialogues7", Items=["Rzecz@@Hm.@a"] * 3, Mill=["Nic.|end|", *["Nic."] * 4])
    assert [it["line"] for it in found(cli, "Dialogues7", "Dialogues0")] == [1, 2]


def test_a_term_that_many_lines_lack_is_one_finding(cli):
    game("Dialogues0", **ENGLISH | {"Mill": [f"Take Key {it}.|end|" for it in range(9)]})
    game("Dialogues7", **POLISH | {"Mill": [f"Weź wytrych {it}.|end|" for it in range(9)]})
    [finding] = cli(
        "check", "Dialogues7", "--against", "Dialogues0", "--select", CODES, "--json"
    ).json
    assert "which 9 translations lack" in finding["message"]


def test_the_glossary_is_exported_as_tbx(cli):
    game("Dialogues0", **ENGLISH)
    game("Dialogues7", **POLISH)
    Path("settext.toml").write_text('[terms]\n"R&D <b>" = { pl = ["B+R", "Badania"] }\nHive = {}')
    command = "extract", "Dialogues0", "-o", "pl.po", "--language", "pl", "--from", "Dialogues7"
    assert cli(*command, "--glossary", "pl.tbx").status == 0
    units = tbxfile.parsefile("pl.tbx").units
    assert {it.source: (it.target, it.getnotes("definition")) for it in units} == {
        "R&D <b>": ("B+R", "term"),
        "Hive": ("", "term"),
        "Old Mill": ("Stary Młyn", "place"),
        "Honey Drop": ("Kropla Miodu", "item"),
        "Key": ("Klucz", "item"),
    }
    before = Path("pl.po").read_bytes()
    assert cli(*command, "--glossary", "pl.po").status == 2
    assert Path("pl.po").read_bytes() == before
    Path("own.tbx").write_text("<martif/>")
    assert "another program's glossary" in cli(*command, "--glossary", "own.tbx").err


# The other checks


@pytest.mark.parametrize(
    ("language", "source", "sound", "faulty", "code"),
    [
        ("de", "It costs 30.", "Dreißig, bitte.", "Es kostet 50.", "number-differs"),
        ("de", "10 HP, 5 TP", "5 TP, 10 KP", "10 KP, 10 TP", "number-differs"),
        ("fr", "1,000 or 2.5", "1\u202f000 ou 2,5", "100 ou 2,5", "number-differs"),
        ("ar", "Pay 30.", "ادفع ٣٠", "ادفع ٥٠", "number-differs"),
        ("ja", "Pay 35,000.", "３万５０００です", "５万です", "number-differs"),
        ("de", "At 9 pm.", "Um 21:00.", "Um 22:00.", "number-differs"),
        ("de", "Who?", "Wer?!", "Wer.", "lost-question-mark"),
        ("el", "Who?", "Ποιος;", "Ποιος.", "lost-question-mark"),
        ("ar", "Who?", "من؟", "من.", "lost-question-mark"),
        ("zh", "Well?", "好吗。", "好。", "lost-question-mark"),
        ("de", "Go on.", "Geh weiter.", "Geh  weiter.", "doubled-space"),
    ],
)
def test_what_may_differ_and_what_may_not(cli, language, source, sound, faulty, code):
    codes_in(cli, [(source, sound), (source + " ", faulty)], language, "a.yarn")
    findings = found(cli, "x.po", "a.yarn", code)
    assert [it["id"] for it in findings] == [polib.pofile("x.po")[1].msgctxt]


def test_markup_is_no_words_and_japanese_asks_without_a_mark(cli):
    pairs = [
        ("Is it |color,1|30|color,0|?", "|color,3|三十|color,0|ですか。"),
        ("A  b.", "あ  い"),
        ("A |var,1| b.", "あ |var,1| い"),
    ]
    assert codes_in(cli, pairs, "ja") == []
    assert codes_in(cli, [("A b.", "C |wavy| d.")], "ja") == ["doubled-space"]


@pytest.mark.parametrize("file", ["a.txt", "a.yarn"])
def test_a_sentence_has_one_translation_for_each_speaker(cli, file):
    def said(speaker, text):
        return f"{speaker}: {text}" if "yarn" in file else f"|tail,{speaker}|{text}"

    sentence = "I saw the miller today."
    pairs = [
        (said("Ann", sentence), "Spotkałam dziś młynarza."),
        (said("Ann", sentence), "Widziałam dziś młynarza."),
        (said("Ann", sentence), "Widziałem dziś młynarza!"),
        (said("Bob", sentence), "Młynarz tu był."),
        (said("Bob", "I see."), "Rozumiem."),
        (said("Bob", "I see."), "Aha."),
    ]
    assert codes_in(cli, pairs, "pl", file) == ["two-translations"]
    assert "is 'Widziałam dziś młynarza.' in" in found(cli, "x.po", file)[0]["message"]
    if file == "a.txt":
        cli("build", file, "x.po", "-o", "b.txt")
        assert [it["message"][-7:] for it in found(cli, "b.txt", file)] == ["b.txt:2"]


@pytest.mark.parametrize(
    ("source", "words", "is_found"),
    [
        ("Oh. We leave at first light.", "Ach. Wir gehen im Morgengrauen.", False),
        ("Oh. We leave at first light.", "Ach. Bei Tagesanbruch geht es los.", True),
        ("Oh. We leave at first light.", "Ach, bei Tagesanbruch geht es los.", False),
        ("We leave at|line|first light.", "Bei Tagesanbruch geht es los.", True),
        ("I see. Go on.", "Aha. Weiter.", False),
    ],
)
def test_a_sentence_is_known_among_others_and_across_a_break(cli, source, words, is_found):
    first = "I see. We leave at first light.", "Verstehe. Wir gehen im Morgengrauen."
    assert codes_in(cli, [first, (source, words)]) == ["two-translations"] * is_found


@pytest.mark.parametrize(
    ("name", "plural"), [("Dry Leaf", "Dry Leaves"), ("Knife", "Knives"), ("Cave", "Caves")]
)
def test_a_name_is_found_in_a_plural_in_ves(cli, name, plural):
    Path("settext.toml").write_text(f'[terms]\n"{name}".de = "Ding"')
    assert codes_in(cli, [(f"Two {plural}.", "Zwei Sachen.")]) == ["term-differs"]


# Accepting


@ALL_FORMATS
def test_a_note_accepts_a_finding_through_an_update(cli, file):
    extract(cli, file, ["Is it 30?"], "--language", "pl")
    translate(file, "To 50.")
    assert "add 'accept: number-differs'" in found(cli, file, "a.txt")[1]["advice"]
    translate(file, "To 50.", notes="Other coins.\nAccept:\xa0doubled-space, number-differs")
    extract(cli, file, ["New.", "Is it 30?"])
    assert [it["code"] for it in found(cli, file, "a.txt")] == ["lost-question-mark"]


def test_a_note_accepts_a_finding_in_another_format(cli):
    extract(cli, "pl.po", ["Is it 30?"], "--language", "pl")
    translate("pl.po", "To 50.", notes="accept: number-differs")
    cli("extract", "a.txt", "-o", "pl.csv", "--from", "pl.po")
    assert [it["code"] for it in found(cli, "pl.csv", "a.txt")] == ["lost-question-mark"]


def test_a_string_table_accepts_in_its_comment(cli):
    Path("a.yarn").write_text("title: A\n---\nOdo: It is 30. #line:a\n===\n")
    cli("extract", "a.yarn", "-o", "de.csv", "--language", "de", "--string-table")
    translate("de.csv", "Odo: Es sind 50.")
    assert [it["code"] for it in found(cli, "de.csv", "a.yarn")] == ["number-differs"]
    Path("de.csv").write_text(Path("de.csv").read_text("utf-8").rstrip() + "accept: number-differs")
    cli("extract", "a.yarn", "-o", "de.csv")
    assert found(cli, "de.csv", "a.yarn") == []


@pytest.mark.parametrize("file", ["a.txt", "a.yarn"])
def test_a_unit_has_its_findings_while_it_is_typed(cli, file):
    assert codes_in(cli, [("It is 30.", "Es sind 30.")], file=file) == []
    translator = Translator("x.po", file)
    [row] = translator.view()["lines"]
    [finding] = translator.type(row["id"], "Nur 50.")["shown"]["findings"]
    assert (finding["code"], finding["column"]) == ("number-differs", 5)
    translator.save()
    cli("check", "x.po", "--against", file, "--html", "report.html")
    assert "50" in re.findall(r"<mark[^>]*>(.*?)</mark>", Path("report.html").read_text("utf-8"))


def test_a_line_of_a_translated_file_has_its_findings(cli):
    game("Dialogues0", **ENGLISH)
    game("Dialogues7", **POLISH)
    preview = start("Dialogues7", against="Dialogues0")
    views = [preview.view({"file": "Maps/Mill.txt", "id": id}) for id in "01"]
    codes = [[it["code"] for it in view["shown"]["findings"]] for view in views]
    assert ["term-differs" in each for each in codes] == [True, False]
