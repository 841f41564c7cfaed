"""Paths and options that a command cannot work with: it says why, exits 2 and writes nothing."""

from pathlib import Path

import pytest

NODE = "title: Start\n---\nHi.\n===\n"
FILES = {
    "a.txt": "Hi.|end|\n",
    "empty.toml": "",
    "one/empty.yarn": "",
    "one/a.yarn": NODE,
    "one/p.yarnproject": "{}",
    "two/b.yarn": NODE,
    "two/p.yarnproject": "{}",
    "Data/Dialogues0/CommonDialogue.txt": "Hi.\n",
    "Data/Dialogues1/CommonDialogue.txt": "Hola.\n",
}


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("check", "name a file or folder"),
        ("check bare", "there are no scripts in this folder"),
        ("check a.txt --html out.txt", "the report's name must end in .html"),
        ("check one --against a.txt", "a story is translated in a catalog"),
        ("check Data --language ja", "Data has no folder for the language 'ja'"),
        ("wrap Data --language ja", "it has no language 'ja', only en, es"),
        ("wrap a.txt --text Hi --id 0", "give --text or --id, not both"),
        ("wrap one --markup", "this is a Yarn story"),
        ("play empty.toml", "it has no lines"),
        ("play one/empty.yarn", "it has no nodes"),
        ("tag a.txt --write", "only Yarn stories have #line: tags"),
        ("extract one a.txt -o de.po", "a.txt: error: it is no Yarn story"),
        ("extract one two -o de.po", "it is of another story than"),
        ("extract one -o de.po --from a.txt", "for a story only catalogs"),
    ],
)
def test_a_refusal(cli, command, message):
    Path("bare").mkdir()
    for name, text in FILES.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(text)
    result = cli(*command.split())
    assert result.status == 2 and message in result.err
    assert {it.as_posix(): it.read_text() for it in Path().rglob("*") if it.is_file()} == FILES


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ("font = []", "1:8: error: font must be a path or a list of paths"),
        ("key_labels = [1]", "1:14: error: key_labels must be a list of strings"),
        ("height = true", "1:10: error: height must be a whole number"),
        ("commands = { a = 1 }", "1:12: error: each command must be given its parameters"),
        ("game_fonts = { ja = 1 }", "1:14: error: each game font must be written as"),
    ],
)
def test_a_setting_of_the_wrong_type(cli, settings, message):
    Path("settext.toml").write_text(settings)
    result = cli("wrap", "--text", "Hi")
    assert result.status == 2 and f"settext.toml:{message}" in result.err


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("selcet = []", "'selcet' is not in [check], which takes select, ignore"),
        ("ignore = [1]", "ignore must be a list of codes"),
        ("vars = { 0 = true }", "vars must be a table of whole numbers"),
        ("worst_string = 5", "worst_string must be a string"),
    ],
)
def test_a_fault_under_check_stops_only_the_check(cli, row, message):
    Path("settext.toml").write_text(f"[check]\n{row}\n")
    result = cli("check", "--text", "Hi")
    assert result.status == 2 and "settext.toml:2:" in result.err and message in result.err
    assert cli("wrap", "--text", "Hi").status == 0
