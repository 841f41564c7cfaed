"""Line files, game folders, TOML scripts and settings."""

import json

import pytest
from support import settled

from settext import Dialogue, Script, SetTextError, wrap

TEXT = "Größe\n\nthird\u2028still\x85third\n"


def rules_of(dialogue):
    return json.loads(dialogue.save())["options"]["rules"]


@pytest.mark.parametrize(
    "data",
    [
        TEXT.encode(),
        TEXT.encode("utf-8-sig"),
        TEXT.encode("utf-16"),
        b"\xfe\xff" + TEXT.encode("utf-16-be"),
        TEXT.replace("\n", "\r\n").encode(),
        TEXT[:-1].encode(),
    ],
)
def test_a_file_however_it_is_saved(tmp_path, data):
    (tmp_path / "a.txt").write_bytes(data)
    script = Script.load(tmp_path / "a.txt")
    assert [script[line_id] for line_id in script] == ["Größe", "", "third\u2028still\x85third"]


@pytest.mark.parametrize(
    ("encoding", "message"), [("cp1252", "a.txt:2:3: byte 0xF6 is not UTF-8"), ("utf-16-le", "")]
)
def test_other_bytes_name_the_cause_and_the_option(tmp_path, encoding, message):
    text = "a\nGröße" if encoding == "cp1252" else "a\nGross"
    (tmp_path / "a.txt").write_bytes(text.encode(encoding))
    with pytest.raises(SetTextError, match=f"{message}.*--encoding"):
        Script.load(tmp_path / "a.txt")
    assert Script.load(tmp_path / "a.txt", encoding=encoding.replace("-le", "le"))[1] == text[2:]


def test_a_file_over_the_limit(tmp_path):
    with (tmp_path / "a.txt").open("wb") as file:
        file.truncate((64 << 20) + 1)
    with pytest.raises(SetTextError, match="limit of 64 MB"):
        Script.load(tmp_path / "a.txt")


@pytest.mark.parametrize("ending", [".txt", ".BYTES", ""])
@pytest.mark.parametrize("case", [str.lower, str.upper])
def test_a_map_brings_its_folder(tmp_path, ending, case):
    folder = tmp_path / case("Dialogues4")
    (folder / case("Maps")).mkdir(parents=True)
    (folder / f"{case('CommonDialogue')}{ending}").write_text("Gemeinsam")
    (folder / case("Maps") / f"Mill{ending}").write_text("|goto,-1|")
    dialogue = settled(Script.load(folder / case("Maps") / f"Mill{ending}")[0])
    assert (dialogue.box.text, rules_of(dialogue), dialogue.box.area.language) == (
        "Gemeinsam",
        "game",
        "de",
    )


def test_a_map_opened_from_inside_its_folder(game_folder, monkeypatch):
    monkeypatch.chdir(game_folder / "Maps")
    assert Script.load("Mill.txt")[-1] == "Common zero."


def test_a_folder_holds_common_lines_and_maps(game_folder):
    script = Script.load(game_folder.parent)
    assert (script[1], script[-2], script["mill:2"]) == ("Common one.|goto,-1|",) * 2 + (
        "Mill two.|goto,-2|",
    )


def test_the_order_in_which_rules_are_chosen(game_folder):
    def rules(**options):
        return rules_of(Dialogue(Script.load(game_folder / "Maps" / "Mill.txt")[0], **options))

    assert rules() == "game"
    (game_folder.parent / "settext.toml").write_text('rules = "fit"')
    assert (rules(), rules(rules="game")) == ("fit", "game")


def test_a_toml_script(tmp_path):
    (tmp_path / "a.toml").write_text(
        'start = "|currency,2||goto,shop.hello,keep|"\n[words]\ncurrency_many = "coins"\n'
        '[shop]\nhello = """\n!\nab|nope|"""\n'
    )
    dialogue = Dialogue(Script.load(tmp_path / "a.toml")["start"])
    with pytest.raises(SetTextError, match=r"a\.toml:7:3: 'nope'"):
        dialogue.settle()
    assert dialogue.box.text == "2 coins!\nab"


def test_settings_declare_commands_and_layout(tmp_path):
    (tmp_path / "settext.toml").write_text(
        'font = "cells"\nwidth = 5\n[commands]\nstopsound = ""\n'
    )
    (tmp_path / "a.txt").write_text("one two|stopsound|")
    assert wrap(Script.load(tmp_path / "a.txt")[0])[0].text == "one\ntwo"


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ("\nwidht = 3", ":2:9: 'widht' is not a setting"),
        ('width = "wide"', ":1:10: width must be a number"),
        ("width = -1", ":1:9: width must be"),
        ('rules = "gaem"', ":1:10: rules must be"),
        ("version = 2", "newer"),
        ("width = ", ":1:9: not valid TOML"),
        ('[commands]\na = "b:c"', ":1:1: 'c' is not a kind"),
    ],
)
def test_bad_settings(tmp_path, settings, message):
    (tmp_path / "settext.toml").write_text(settings + "\n")
    (tmp_path / "a.txt").write_text("a")
    with pytest.raises(SetTextError, match=message):
        wrap(Script.load(tmp_path / "a.txt")[0])


def test_a_line_is_played_in_its_role():
    script = Script(
        ["|minibubble,1,2||prompt,map,0,1,3,2|", "Hm|halt|", "Label", "|call,4|", "called"]
    )
    roles = [settled(script[line_id], rules="game").role for line_id in script]
    assert roles == ["box", "bubble", "label", "box", "call"]


def test_a_bubble_of_a_line_in_a_circle_is_still_a_bubble():
    script = Script(["|call,2||halt|", "|minibubble,0,1||prompt,yesno,1,3|", "Hi", "Bye"])
    assert [settled(script[line_id]).role for line_id in (0, 1)] == ["bubble", "box"]


@pytest.mark.parametrize("encoding", ["cp932", "shift_jis", "utf-8-sig", "cp949"])
def test_encodings_by_their_usual_names(tmp_path, encoding):
    (tmp_path / "a.txt").write_bytes("水車".encode(encoding))
    assert Script.load(tmp_path / "a.txt", encoding=encoding)[0] == "水車"
    with pytest.raises(SetTextError, match="no known encoding"):
        Script.load(tmp_path / "a.txt", encoding="hex")


def test_a_text_that_is_in_no_file_goes_by_its_id():
    assert str(Script({5: "Hi"}).source(5).place()) == "<id 5>:1:1"
