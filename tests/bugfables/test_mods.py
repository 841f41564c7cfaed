"""A mod holds only what it changes, and stands in one of the game's slots."""

import json
from pathlib import Path

import pytest
from editing import start
from support import with_checksum

from settext import Dialogue, Script, SetTextError, wrap

WIDE = "We waited by the water until extraordinarily overwhelming numbers of moths came."


def write(path, text):
    path = Path(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, "utf-8")
    return path


def layout(line, **options):
    return [[(each.text, each.width) for each in box.lines] for box in wrap(line, **options)]


@pytest.mark.parametrize("role", ["box", "bubble", "shop", "quest"])
@pytest.mark.parametrize(
    ("number", "slot", "language"),
    [(0, "en", "pl"), (0, "en", "de"), (6, "ru", "uk"), (3, "ja", "zh"), (4, "de", "en")],
)
def test_the_slot_decides_the_layout(tmp_path, number, slot, language, role):
    text = f"|currency,3| Ми чекали {WIDE}"
    line = Script.load(write(tmp_path / f"Dialogues{number}/Maps/Mill.txt", text))[0]
    options = {"rules": "game", "role": role}
    expected = layout(text, language=slot, **options)
    assert layout(line, language=language, **options) == expected
    assert layout(text, language=language, slot=number, **options) == expected
    if role == "box":
        assert layout(text, language=language, **options) != expected
    assert wrap(line, language=language)[0].area.language == language


def test_fit_knows_no_slots(tmp_path):
    line = Script.load(write(tmp_path / "Dialogues6/Maps/Mill.txt", "|plural,5,a,b,c|"))[0]
    [box] = wrap(line, rules="fit", language="en")
    assert (box.text, box.area.language) == ("b", "en")
    assert "slot" not in json.loads(Dialogue(line, rules="fit", language="en").save())["area"]


def test_the_language_decides_where_fix_breaks(cli):
    path = write("Dialogues3/Maps/Mill.txt", "สวัสดีครับวันนี้อากาศดี" * 3)
    [change] = cli("fix", path, "--language", "th", "--json").json["changes"]
    rest = change["after"].split("|line|")[1]
    assert rest.startswith(("สวัสดี", "ครับ", "วัน", "นี้", "อากาศ", "ดี"))


def test_settings_do_not_move_a_folder_to_another_slot(cli):
    write("settext.toml", 'slot = 6\nlanguage = "uk"')
    for path, slot in (("Dialogues0/Maps/Mill.txt", 0), ("Mill.txt", 6)):
        assert f"language: uk, slot: Dialogues{slot}" in cli("check", write(path, "Hi")).out


def test_a_slot_picks_its_folder(cli):
    write("Dialogues0/CommonDialogue.txt", "Hi")
    write("Dialogues6/CommonDialogue.txt", "Привіт")
    assert "Привіт" in cli("wrap", ".", "--language", "uk", "--slot", 6).out
    assert "1 file checked" in cli("check", ".", "--language", "uk", "--slot", 6).out


@pytest.mark.parametrize("options", [[], ["--language", 7], ["--language", "pl"]])
def test_a_slot_that_a_mod_adds(cli, options):
    result = cli("check", write("Dialogues7/Maps/Mill.txt", WIDE), *options)
    assert result.status == 0 and "slot: Dialogues7" in result.out


@pytest.mark.parametrize(
    ("option", "value", "advice"),
    [
        ("--language", "polish", "did you mean pl?"),
        ("--language", "Deutsch", "did you mean de?"),
        ("--language", "jp", "did you mean ja?"),
        ("--language", "xx", "a tag such as"),
        ("--language", "p l", "a tag such as"),
        ("--language", "9", "0 to 6"),
        ("--slot", "pl", "the N of a DialoguesN"),
    ],
)
def test_what_is_no_language_is_refused(cli, option, value, advice):
    for command in ("check", "wrap", "fix"):
        result = cli(command, "--text", "Hi", option, value)
        assert result.status == 2 and advice in result.err


@pytest.mark.parametrize(
    "language", ["pl", "pt_BR", "zh-Hant-TW", "fil", "tok", "qaa", "x-moth", "xx", "elvish", 6]
)
def test_languages(language):
    assert wrap("Hi", language=language)[0].text == "Hi"


def test_a_bad_language_in_the_settings_has_its_place(tmp_path):
    write(tmp_path / "settext.toml", '\nlanguage = "p l"')
    with pytest.raises(SetTextError, match=r"settext\.toml:2:13"):
        wrap(Script.load(write(tmp_path / "a.txt", "Hi"))[0])


@pytest.mark.parametrize("language", ['"xx"', '"elvish"', '"9"', "9"])
@pytest.mark.parametrize("rules", ["fit", "game"])
def test_the_settings_may_name_an_invented_language(cli, language, rules):
    write("settext.toml", f'language = {language}\nrules = "{rules}"')
    script = Script.load(write("a.txt", "Hi |currency,2|"))
    for command in ("check", "wrap", "fix", "play"):
        assert cli(command, "a.txt").status == 0
    saved = Dialogue(script[0]).save()
    for dialogue in (Dialogue.load(saved), Dialogue.load(saved, script=script)):
        dialogue.settle()
        assert dialogue.box.text.startswith("Hi") and dialogue.box.area.width == 10.5


def test_a_save_keeps_its_slot():
    dialogue = Dialogue(WIDE, rules="game", language="uk", slot=6)
    assert json.loads(Dialogue.load(dialogue.save()).save())["area"]["slot"] == "ru"


@pytest.mark.parametrize(("saved", "language"), [("polish", "polish"), ("9", "und")])
def test_a_save_in_what_is_no_language_still_opens(saved, language):
    document = json.loads(Dialogue(WIDE, rules="game", language="pl").save())
    document["options"]["language"] = document["area"]["language"] = saved
    dialogue = Dialogue.load(with_checksum(document))
    dialogue.settle()
    area = dialogue.box.area
    assert (area.language, area.width) == (language, 10.5)


@pytest.fixture(params=["mod/Dialogues0/Maps", "mod/Maps", "mod"])
def mod(request, game_folder, cli):
    """One map, which needs the base's common lines, menu and another map."""
    return write(f"{request.param}/Mill.txt", "Nowy |menu,5|.|next|Dwa.\n\nTrzy.|goto,-2|\n")


@pytest.mark.parametrize("base", ["Data", "Data/Dialogues0"])
def test_the_rest_comes_from_the_base(cli, mod, base):
    assert "Nowy Aye." in cli("wrap", mod, "--base", base).out
    whole = cli("wrap", "mod", "--base", base).out
    assert "Nowy Aye." in whole and "Test room" not in whole
    assert "Test room" in cli("play", "mod", "--line", "TestRoom:0", "--base", base).out
    assert cli("render", mod, "--line", 2, "--base", base, "-o", "a.png").status == 0
    assert "Aye" in cli("wrap", "--text", "|menu,5|", "--base", base).out
    assert start("mod", base=base).view({"query": "Nowy"})["search"]["total"] == 1
    write("mod/settext.toml", f'base = "../{base}"')
    assert wrap(Script.load(mod)[0])[0].text == "Nowy Aye."


def test_files_of_the_base_are_not_missing(cli, mod):
    check = ("check", "mod", "--against", "Data/Dialogues0", "--base", "Data")
    write(mod, "Nowy.|next|Dwa.\n\nTrzy.|goto,-2|\n")
    assert cli(*check[:-2]).status == 1
    assert cli(*check).status == 0
    write(mod, "Nowy.|next|Dwa.\n\nTrzy.|goto,-9|\n")
    assert "CommonDialogue.txt has no id 8" in cli(*check).out


def test_fix_never_writes_into_the_base(cli, game_folder):
    original = write(game_folder / "Maps/TestRoom.txt", WIDE)
    own = write("Dialogues0/Maps/Mill.txt", WIDE)
    write("settext.toml", 'base = "Data"')
    assert cli("fix", ".", "--write").status == 0
    assert "|line|" in own.read_text()
    assert "never written to" in cli("fix", original, "--write").err
    write("Data/settext.toml", "")
    assert "never written to" in cli("fix", own, "Data", "--write").err
    assert original.read_text() == WIDE


def test_a_base_brings_its_fonts_and_encoding(cli, game_folder):
    write("Data/widths.json", '{"widths": {}, "default": 1}')
    write("Data/settext.toml", 'game_fonts.default = { file = "widths.json", size = 100 }')
    write(game_folder / "MenuText.txt", "żuk")
    own = write("mod/Dialogues0/Maps/Mill.txt", "|menu,0|")
    assert "3.00  żuk" in cli("wrap", own, "--base", "Data", "--encoding", "cp1250").out


@pytest.mark.parametrize(("base", "cause"), [("nowhere", "is no folder"), ("empty", "no base")])
def test_a_base_that_is_none(cli, base, cause):
    Path("empty").mkdir()
    result = cli("check", write("Dialogues0/Maps/Mill.txt", "Hi"), "--base", base)
    assert result.status == 2 and cause in result.err


@pytest.mark.parametrize("command", ["wrap", "check"])
@pytest.mark.parametrize(("language", "advice"), [("polish", "mean pl?"), ("pl", "name a slot")])
def test_a_language_that_picks_no_folder(cli, command, language, advice):
    write("Dialogues0/CommonDialogue.txt", "Hi")
    write("Dialogues6/CommonDialogue.txt", "Привіт")
    assert advice in cli(command, ".", "--language", language).err
