"""Which files `fix`, `check` and the preview take, and what they say of the rest."""

import os
from pathlib import Path

import pytest
from editing import start

WIDE = "We waited by the water until extraordinarily overwhelming numbers of moths came."
TALL = "a|line|b|line|c|line|d"
MARKUP = f"Hi.|next|{WIDE}"

BACKUPS = [
    *("Mill - Copy.txt", "Mill - Copy (2).txt", "Mill - Kopie.txt", "Mill — копия.txt"),
    *("Mill - コピー.txt", "Mill copy 2.txt", "Mill (1).txt", "Mill (another copy).txt"),
    *("Copy of Mill.txt", "Mill.txt.bak", "Mill.bak.txt", "Mill_backup2.txt", "Mill_old.txt"),
    *("Mill.orig", "Mill~", "Mill.txt~", "#Mill.txt#", "Mill 2024-05-01.txt", "Items_old.txt"),
]
OTHER_KINDS = {
    **dict.fromkeys(["Plugin.cs", "lines.csv", "a.md", "Mill.txt.meta", "Makefile"], MARKUP),
    **dict.fromkeys(["LICENSE", "LICENSE-MIT.txt", "README", "ReadMe.txt", "COPYING"], MARKUP),
    "build": f"#!/bin/sh\necho a|wait|cat\n# {WIDE}",
    "deploy": f"ls | sort | uniq\n# {WIDE}",
    "table.txt": f"|name|size|color|\r\n|---|:--|---|\r\n{WIDE}",
    "bundle": f"UnityFS{chr(0) * 8}\n{MARKUP}",
    "Cargo.toml": '[package]\nname = "a|end|"',
}
TABLES_WITH_FIELDS = [
    *("Items", "BadgeName", "Skills", "CardText", "EnemyTattle", "BoardQuests"),
    *("Discoveries", "Synopsis", "LoreText"),
]

on_posix = pytest.mark.skipif(os.name != "posix", reason="needs links and permissions")


@pytest.fixture
def write(cli):
    def write_files(files):
        for name, text in files.items():
            Path(name).parent.mkdir(parents=True, exist_ok=True)
            Path(name).write_bytes(text.encode())

    return write_files


@pytest.fixture
def fixed(cli):
    """Runs `fix --write`. Returns the files that changed, having seen `check` name the same."""

    def contents():
        return {path.as_posix(): path.read_bytes() for path in Path().rglob("*") if path.is_file()}

    def run(*arguments):
        found = cli("check", *arguments, "--json", "--select", "too-wide,too-tall")
        before = contents()
        cli("fix", "--write", *arguments)
        changed = {name for name, data in contents().items() if data != before[name]}
        assert changed == {Path(each["path"]).as_posix() for each in found.out and found.json}
        return changed

    return run


@pytest.mark.parametrize("folder", ["story", "Dialogues0/Maps"])
@pytest.mark.parametrize("name", [*BACKUPS, *OTHER_KINDS])
def test_backups_and_other_files_are_never_written(cli, write, fixed, folder, name):
    other, mill = f"{folder}/{name}", f"{folder}/Mill.txt"
    write({other: OTHER_KINDS.get(name, MARKUP), mill: MARKUP})
    assert fixed(other) == set()
    assert cli("fix", other).status == cli("check", other).status == 2
    assert fixed(".") == {mill}
    result = cli("fix", ".", "--json")
    reason = "backup" if name in BACKUPS else "other-kind"
    assert result.json["passed_over"] == [{"path": str(Path(other)), "reason": reason}]
    assert result.status == 0 and f"passed over {Path(other)} (" in result.err


@pytest.mark.parametrize(
    "name", ["The old.txt", "hard copy.txt", "Chapter 2.txt", "news.txt", "Mill", "MILL.BYTES"]
)
def test_a_named_line_file_needs_no_commands(write, fixed, name):
    write({name: WIDE})
    assert fixed(".") == set()
    assert fixed(name) == {name}


@pytest.mark.parametrize(
    ("text", "is_script"),
    [
        ("|Color,1|a", True),
        ("Hello, |color,1friend|color,0|!|next|Goodbye.", True),
        ("a|next|b|nxt|c", True),
        ("a|stopsound|", True),
        ("", False),
        ("Write `|next|` for a new box.", False),
        ("id|name|price\n1|Leaf|3\n2|Acorn|5", False),
        ("a | b | c", False),
    ],
)
def test_what_plainly_holds_commands(write, fixed, text, is_script):
    write({"a.txt": f"{WIDE}\n{text}", "settext.toml": 'commands.stopsound = ""'})
    assert fixed(".") == ({"a.txt"} if is_script else set())


@pytest.mark.parametrize(("encoding", "status"), [("utf-16", 1), ("utf-16-le", 2), ("cp1252", 2)])
def test_a_script_is_known_in_any_encoding(cli, write, encoding, status):
    write({"good.txt": "a|end|"})
    Path("a.txt").write_bytes(f"ü{MARKUP}".encode(encoding))
    assert cli("check", ".").status == status


def test_the_games_files_are_known_by_name(write, fixed):
    known = ["Dialogues0/CardDialogue.txt", "Dialogues0/Maps/antbridge", "loose/TestRoom.bytes"]
    write(dict.fromkeys([*known, "Dialogues0/Maps/notes.txt", "Dialogues0/plans.txt"], WIDE))
    assert fixed(".") == set(known)


@pytest.mark.parametrize("name", TABLES_WITH_FIELDS)
def test_so_is_each_table_that_has_fields(cli, write, name):
    write({f"Dialogues0/{name}.txt": "a@b@c@d@e"})
    assert "1 file checked" in cli("check", ".").out


def test_a_translation_is_known_by_its_source(cli, write, fixed):
    write({"Dialogues0/Maps/Mill.txt": "a|end|", "Dialogues1/Maps/Mill.txt": WIDE * 3})
    assert fixed("Dialogues1") == {"Dialogues1/Maps/Mill.txt"}
    write({"en/a.txt": "a|flag,1,true|", "de/a.txt": "a", "en/b.txt": "b", "de/b.txt": "|money,1|"})
    found = cli("check", "de", "--against", "en", "--json").json
    assert [Path(each["path"]).name for each in found] == ["a.txt", "b.txt"]


def test_settings_list_scripts(write, fixed):
    listed = ["text/a.txt", "text/deep/b", "[x]/One.dlg", "two.lines", "NOTICE"]
    others = ["text/README", "text/a - Copy.txt", "text/c.cs", "d.txt", "two - Copy.lines"]
    write(dict.fromkeys([*listed, *others], WIDE))
    write({"settext.toml": r"""scripts = ["./Text/", '[x]\one.dlg', "**/*.lines", "NOTICE"]"""})
    assert fixed(".") == set(listed)


def test_a_bad_list_of_scripts(cli, write):
    write({"settext.toml": 'scripts = "a.txt"', "a.txt": "a"})
    result = cli("check", ".")
    assert result.status == 2 and "scripts must be a list of paths" in result.err


def test_everything_in_a_data_folder_is_taken_or_announced(cli, write):
    taken = ["story.toml", "Dialogues0/Maps/Act 1/Mill.txt", "extra/a.txt"]
    passed = ["Dialogues0 - Copy", "Dialogues0/Drafts", "Dialogues0/Maps/backup", "node_modules"]
    write({f"{folder}/Items.txt": "|nxt|" for folder in [*passed, ".git"]})
    write(dict.fromkeys(taken, 'a = "|end||nxt|"') | {"tool.toml": "[a]\nb = 1"})
    result = cli("check", ".", "--json", "--select", "unknown-command")
    assert [Path(each["path"]).as_posix() for each in result.json] == taken
    assert all(str(Path(name)) in result.err for name in [*passed, "tool.toml"])
    files = [each["name"] for each in start(".").view({})["files"]]
    assert files == ["Maps/Act 1/Mill.txt", "story.toml", "extra/a.txt"]


@pytest.mark.parametrize(
    "path", [".", "Dialogues3/Maps", "Dialogues3/Maps/Act", "Dialogues3/Maps/Act/Mill.txt"]
)
def test_a_map_in_a_folder_under_maps_has_its_language_and_common_lines(cli, write, path):
    write({"Dialogues3/CommonDialogue.txt": "a", "Dialogues3/Maps/Act/Mill.txt": "|goto,-2|"})
    out = cli("check", path).out
    assert "language: ja" in out and "CommonDialogue.txt has no id 1" in out


def test_a_language_picks_its_folder(write, fixed):
    write({f"Dialogues{number}/Maps/Mill.txt": TALL for number in (0, 4)})
    assert fixed(".", "--language", "de") == {"Dialogues4/Maps/Mill.txt"}


@on_posix
def test_many_files_are_announced_in_one_line_whatever_their_names(cli, write):
    write({f"{number}\n::error::.cs": "" for number in range(9)})
    write({"a.txt": "|end|"})
    [line] = cli("check", ".").err.splitlines()
    assert "and 4 more" in line


def test_wildcards(cli, write, fixed):
    write(dict.fromkeys(["[v2]/a.txt", "[v2]/a - Copy.txt", "[v2]/in/b.txt", "[v2]/c.bytes"], WIDE))
    assert fixed("[v2]/*.txt") == {"[v2]/a.txt"}
    assert fixed("**/?.txt") == {"[v2]/in/b.txt"}
    assert "a path is empty" in cli("fix", "--write", "").err
    result = cli("check", "[v2]/a.txt", "*.none")
    assert result.status == 2 and "*.none: error: no file matches" in result.err


@on_posix
def test_a_link_does_not_disguise_another_file(write, fixed):
    write({"LICENSE": WIDE, "elsewhere/a.txt": MARKUP, "mod/b.txt": MARKUP})
    Path("mod/AntBridge.txt").symlink_to("../LICENSE")
    Path("mod/more").symlink_to("../elsewhere")
    assert fixed("mod") == {"mod/b.txt"}


@on_posix
@pytest.mark.parametrize("command", ["check", "fix", "wrap", "play"])
@pytest.mark.parametrize("path", ["loop", "loop/a.txt", "Dialogues0"])
def test_a_loop_of_links(cli, write, command, path):
    write({"Dialogues0/CommonDialogue.txt": "a"})
    Path("loop").symlink_to("loop")
    Path("Dialogues0/Maps").symlink_to("Maps")
    result = cli(command, path)
    assert result.status == 2 and "error: cannot read it: Too many levels" in result.err


@on_posix
def test_a_link_to_a_folder_above_is_followed_once(cli, write):
    write({"a.txt": "|end|"})
    Path("Maps").symlink_to(".")
    assert "1 file checked: no findings\n" in cli("check", ".").out


@on_posix
def test_a_map_that_cannot_be_looked_at_is_not_left_out(cli, write):
    write({"Dialogues0/Maps/Mill.txt": "a|end|"})
    Path("Dialogues0/Maps/AntBridge.txt").symlink_to("gone.txt")
    Path("loop").symlink_to("loop")
    assert [cli(command, "Dialogues0").status for command in ("check", "fix", "wrap")] == [2] * 3
    view = start(".").view({})
    assert "Maps/Mill.txt" in [each["name"] for each in view["files"]]
    assert "loop" in view["notices"][0]


def refuse(monkeypatch, owner, function, name):
    """Permissions do not bind the superuser, so the refusal is staged."""
    original = getattr(owner, function)

    def refusing(*paths):
        if name in Path(paths[-1]).parts:
            raise PermissionError(13, "Permission denied")
        return original(*paths)

    monkeypatch.setattr(owner, function, refusing)


def test_what_could_not_be_written_is_left(cli, write, monkeypatch):
    write({"locked/a.txt": MARKUP, "open/b.txt": MARKUP})
    refuse(monkeypatch, os, "replace", "locked")
    result = cli("fix", ".", "--write")
    assert result.status == 2
    assert "1 line changed; 1 finding left; 1 path could not be read or written" in result.out
    assert cli("fix", ".", "--write", "--json").json["failed"] == [
        {"path": str(Path("locked/a.txt")), "message": "cannot write it: Permission denied"}
    ]


@pytest.mark.parametrize("command", ["check", "fix"])
def test_an_unreadable_folder_hides_no_other(cli, write, monkeypatch, command):
    write({"Dialogues0/CommonDialogue.txt": "a", "Dialogues0/Maps/Mill.txt": "", "z.txt": MARKUP})
    refuse(monkeypatch, Path, "iterdir", "Maps")
    result = cli(command, ".")
    assert result.status == 2 and "z.txt" in result.out and "1 path could not be read" in result.out
    assert result.err == f"{Path('Dialogues0/Maps')}: error: cannot read it: Permission denied\n"
