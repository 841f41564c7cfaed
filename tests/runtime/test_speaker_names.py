"""Speakers' names are extracted, checked and played in a catalog's words."""

import polib
import pytest
from support import settled

from settext import Dialogue, Script
from settext.draw import Theme
from settext.translation.files import read_catalog

TALK = 'start = "|tail,Mira|Hello.|minibubble,@Oh,Pip||next,Odo|Yes.|next,7|So.|next,null|End."\n'
STORY = "title: start\n---\nMira: Hello.\nOdo: Yes.\n===\n"
THEME = '[characters.Mira]\nname = "Mira [the Lamplighter]"\n'


@pytest.fixture(params=["talk.toml", "talk.yarn"])
def source(request, tmp_path):
    (tmp_path / "settext.toml").write_text('theme = "theme.toml"\n')
    (tmp_path / "theme.toml").write_text(THEME)
    (tmp_path / request.param).write_text(TALK if request.param.endswith("toml") else STORY)
    return request.param


def names(path="de.po"):
    entries = read_catalog(path).entries
    return {it.id: it.source for it in entries if it.id[:8] == "speaker:" and not it.is_obsolete}


def translate(cli, source, **names):
    assert cli("extract", source, "-o", "de.po", "--language", "de").status == 0
    file = polib.pofile("de.po")
    for entry in file:
        key = entry.msgctxt.removeprefix("speaker:")
        entry.msgstr = names.get(key, "Ja." if key == entry.msgctxt else key)
    file.save()


def findings(cli, source):
    found = cli("check", "de.po", "--against", source, "--json").json
    return [(each["id"], each["code"]) for each in found]


def test_extract_writes_each_name_once_as_the_theme_has_it(cli, source):
    cli("extract", source, "-o", "de.po")
    assert names() == (
        {"speaker:Mira": "Mira [the Lamplighter]", "speaker:Pip": "Pip", "speaker:Odo": "Odo"}
        if source == "talk.toml"
        else {"speaker:Mira": r"Mira \[the Lamplighter\]", "speaker:Odo": "Odo"}
    )


@pytest.mark.parametrize("catalog", ["de.po", "de.csv", "de.xlsx"])
def test_files_share_their_speakers(cli, tmp_path, catalog):
    (tmp_path / "text").mkdir()
    for name in ("a.txt", "b.txt"):
        (tmp_path / "text" / name).write_text("|tail,Mira|Hello.|next,-4|Yes.\n")
    for source in ("text", "text/a.txt"):
        assert cli("extract", source, "-o", catalog).status == 0
        assert names(catalog) == {"speaker:Mira": "Mira"}


def test_a_number_and_the_caller_have_the_names_that_a_theme_gives(cli, tmp_path):
    (tmp_path / "settext.toml").write_text('theme = "theme.toml"\n')
    theme = '[names]\n7 = "Guard"\n[characters.caller]\nname = { en = "Narrator", fr = "Voix" }\n'
    (tmp_path / "theme.toml").write_text(theme)
    (tmp_path / "talk.toml").write_text('start = "Once.|next,7|Halt."\n')
    translate(cli, "talk.toml", **{"7": "Wache", "caller": "Stimme"})
    assert names() == {"speaker:caller": "Narrator", "speaker:7": "Guard"}
    dialogue = settled(Script.load("talk.toml")["start"])
    dialogue.configure(catalog="de.po")
    assert dialogue.box.look.speaker_name == "Stimme"
    dialogue.confirm()
    assert (dialogue.box.speaker, dialogue.box.look.speaker_name) == (7, "Wache")


@pytest.mark.parametrize(
    ("language", "tag"), [("en", "en-GB"), ("fr-CA", "fr_CA"), ("zh-Hant-TW", "zh-Hant")]
)
def test_extract_takes_the_name_that_the_box_shows(cli, tmp_path, language, tag):
    (tmp_path / "settext.toml").write_text(f'theme = "theme.toml"\nlanguage = "{language}"\n')
    (tmp_path / "theme.toml").write_text(f'[characters.Mira]\nname = {{ {tag} = "Myra" }}\n')
    (tmp_path / "talk.toml").write_text('start = "|tail,Mira|Hello."\n')
    box = settled(Script.load("talk.toml")["start"]).box
    assert Theme.load("theme.toml").name(box.look, box.area.language) == "Myra"
    cli("extract", "talk.toml", "-o", "de.po")
    assert names() == {"speaker:Mira": "Myra"}


def test_the_game_shows_no_names(cli, tmp_path, game_folder):
    (tmp_path / "a.txt").write_text("|tail,Mira|Hello.\n")
    next(game_folder.rglob("CommonDialogue.txt")).write_text("|tail,Mira|Hello.\n")
    assert cli("extract", "a.txt", "-o", "a.po", "--rules", "game").status == 0
    assert cli("extract", game_folder, "-o", "b.po", "--rules", "fit").status == 0
    assert names("a.po") == names("b.po") == {}


@pytest.mark.parametrize("name", ["Mira die Hüterin", "Mira"])
def test_a_switch_renames_the_speaker_in_history_too(cli, source, name):
    translate(cli, source, Mira=name, Odo="Otto")
    script = Script.load(source)
    dialogue = settled(script["start"], "confirm")

    def shown(dialogue):
        looks = dialogue.history[0].look, dialogue.box.look
        return [(look.speaker, look.speaker_name, look.is_name_translated) for look in looks]

    dialogue.configure(catalog="de.po")
    loaded = Dialogue.load(dialogue.save(), script=script, catalog="de.po")
    assert shown(dialogue) == shown(loaded) == [("Mira", name, True), ("Odo", "Otto", True)]
    dialogue.configure(catalog=False)
    assert shown(dialogue) == [("Mira", "Mira", False), ("Odo", "Odo", False)]


def test_a_bubble_has_the_name_and_the_host_the_key(cli, tmp_path):
    (tmp_path / "talk.toml").write_text(TALK)
    translate(cli, "talk.toml", Pip="Piep")
    dialogue = Dialogue(Script.load("talk.toml")["start"], catalog="de.po")
    [event] = dialogue.settle()
    assert (event.speaker, dialogue.bubbles[0].box.look.speaker_name) == ("Pip", "Piep")


def test_check_follows_the_themes_name(cli, source, tmp_path):
    translate(cli, source, Odo="")
    assert [it for it in findings(cli, source) if "speaker" in it[0]] == [
        ("speaker:Odo", "untranslated")
    ]
    (tmp_path / "theme.toml").write_text(THEME.replace("Lamplighter", "Miller"))
    assert ("speaker:Mira", "source-changed") in findings(cli, source)
    cli("extract", source, "-o", "de.po")
    [mira] = [each for each in read_catalog("de.po").entries if each.id == "speaker:Mira"]
    assert (mira.translation, mira.needs_review) == ("Mira", True)


def test_check_reports_commands_in_a_name_and_a_speaker_who_is_gone(cli, tmp_path):
    (tmp_path / "talk.toml").write_text(TALK)
    translate(cli, "talk.toml", Mira="|color,1|Mira")
    (tmp_path / "talk.toml").write_text(TALK.replace("Pip", "Odo"))
    assert findings(cli, "talk.toml") == [
        ("speaker:Mira", "translation-mismatch"),
        ("speaker:Pip", "source-changed"),
    ]


def test_build_keeps_the_keys(cli, tmp_path):
    (tmp_path / "talk.toml").write_text(TALK)
    translate(cli, "talk.toml", Odo="Otto")
    result = cli("build", "talk.toml", "de.po", "-o", "de.toml")
    assert "|next,Odo|Ja." in (tmp_path / "de.toml").read_text()
    assert result.status == 0
    assert "the source lacks" not in result.out
    assert "play with the catalog" in result.out
