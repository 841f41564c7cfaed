import json
import random
import subprocess
import sys

import pytest
from lsprotocol import types

LONG = "word " * 60 + "end."


def node(body, title="Start"):
    return f"title: {title}\n---\n{body}\n===\n"


def marked(editor, name):
    return [(it.code, editor.text_in(name, it.range)) for it in editor.findings(name)]


def fixes(editor, name):
    whole = types.Range(types.Position(0, 0), types.Position(99, 0))
    params = types.CodeActionParams(editor.id(name), whole, types.CodeActionContext([]))
    actions = editor.ask(types.TEXT_DOCUMENT_CODE_ACTION, params)
    return [editor.edited(name, it.edit.changes[editor.uri(name)]) for it in actions]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.txt", f"One|next|two|colr,1|\n{LONG}|goto,9|\n|color,x|☃|next|\n"),
        ("a.toml", 'start = "One|next||goto,shpo||next|"\nshop = "|checkflag,met,start|Hi|wavy"\n'),
        ("a.yarn", node("<<set $a to>>\nHi [b\n<<jump Nowhere>>\n{$gold}")),
    ],
)
def test_findings_are_those_of_check(editor, cli, name, text):
    editor.open(name, "|next|" if name == "a.txt" else 'start = ""')
    editor.type(name, text)
    found = editor.findings(name)
    editor.write(name, text)
    expected = cli("check", name, "--json").json
    assert len(expected) > 1
    severities = {1: "error", 2: "warning", 3: "note"}
    assert [(it.range.start, it.code, severities[it.severity], it.message) for it in found] == [
        (
            types.Position(it["line"] - 1, it["column"] - 1),
            it["code"],
            it["severity"],
            # Only a check of all files can say which slot has all of their letters.
            f"{it['message']}\n{it['advice'].partition(' No slot')[0]}",
        )
        for it in expected
    ]


@pytest.mark.parametrize(
    ("name", "text", "code", "piece"),
    [
        ("a.txt", "\ufeff😀日本|colr,1||next||next|\r\n", "unknown-command", "|colr,1|"),
        ("a.txt", "A|next|\u2028\f|next|\r\n😀|colr,1|\r\n", "unknown-command", "|colr,1|"),
        ("a.toml", 'start = "\\u00e9\\"😀|colr,\\u0031|"', "unknown-command", "|colr,\\u0031|"),
        ("a.toml", 'start = """\r\nA\\\r\n  b\r\n😀|colr,1|"""', "unknown-command", "|colr,1|"),
        ("a.yarn", "\ufeff" + node("😀日 {$gold +}").replace("\n", "\r\n"), "yarn-syntax", "}"),
    ],
)
def test_ranges_count_as_the_editor_does(editor, name, text, code, piece):
    editor.open(name, text)
    assert (code, piece) in marked(editor, name)


def test_toml_that_does_not_parse_says_where_and_recovers(editor):
    editor.open("a.toml", 'start = "Hi"\n')
    editor.type("a.toml", 'start = "Hi"\nshop = "open\n')
    [fault] = editor.findings("a.toml")
    assert fault.range.start.line == 1 and "not valid TOML" in fault.message
    editor.type("a.toml", 'start = "Hi|colr|"\n')
    assert marked(editor, "a.toml") == [("unknown-command", "|colr|")]


@pytest.mark.parametrize(
    ("name", "text", "code"),
    [
        ("new.txt", "Hi|colr,1|", "unknown-command"),
        ("no/folder/new.yarn", node("<<jump Nowhere>>"), "missing-node"),
    ],
)
def test_a_file_that_is_not_on_disk(editor, name, text, code):
    editor.type(name, text)
    assert [it.code for it in editor.findings(name)] == [code]
    editor.close(name)
    assert editor.published(name, lambda found: not found) == []


def test_other_files_are_ignored(editor):
    others = ["README.txt", "requirements.txt", "pyproject.toml", "notes.txt"]
    for name in others:
        editor.open(name, "a | b" if name == "notes.txt" else 'start = "|next||colr||next|"')
    editor.open("a.txt", "|next|")
    editor.findings("a.txt")
    assert not {*map(editor.uri, others)} & editor.client.diagnostics.keys()
    editor.write("settext.toml", 'scripts = ["notes.txt"]')
    assert marked(editor, "notes.txt") == [("unclosed-command", "|")]


def test_settings_are_followed_on_disk(editor):
    editor.open("a.txt", "Hi|next||colr|there|next|")
    assert editor.findings("a.txt")
    editor.write("settext.toml", '[check]\nignore = ["unknown-command"]')
    assert editor.published("a.txt", lambda found: not found) == []  # With no word from the editor.
    editor.write("settext.toml", "[check")
    [fault] = editor.findings("a.txt")
    assert "settext.toml" in fault.message and "not valid TOML" in fault.message


def test_a_story_follows_its_other_files(editor):
    editor.write("act2/b.yarn", node("Hi", "Mill"))
    editor.open("act1/a.yarn", node("<<jump Mill>>"))
    assert marked(editor, "act1/a.yarn") == []
    editor.type("act2/b.yarn", node("Hi", "Pond"))
    assert [it.code for it in editor.published("act1/a.yarn", bool)] == ["missing-node"]
    editor.close("act2/b.yarn")
    assert marked(editor, "act1/a.yarn") == []
    (editor.folder / "act2/b.yarn").rename(editor.folder / "act2/b.old")
    assert [it.code for it in editor.findings("act1/a.yarn")] == ["missing-node"]


def test_a_new_file_joins_its_story_before_it_is_saved(editor):
    editor.open("a.yarn", node("<<jump Mill>>"))
    editor.type("act2/new.yarn", node("Hi\n<<jump Start>>", "Mill"))
    assert editor.findings("a.yarn") == editor.findings("act2/new.yarn") == []


def test_a_yarn_project_says_which_files_are_one_story(editor):
    editor.write("p/a.yarnproject", '{"projectFileVersion": 3, "sourceFiles": ["**/*.yarn"]}')
    editor.write("outside.yarn", node("Hi", "Mill"))
    editor.open("p/a.yarn", node("<<jump Mill>>"))
    assert marked(editor, "p/a.yarn") == [("missing-node", "Mill")]
    editor.write("p/act2/b.yarn", node("Hi", "Mill"))
    assert marked(editor, "p/a.yarn") == []


def test_stories_that_repeat_a_title_are_kept_apart(editor):
    editor.write("two/b.yarn", node("Hi"))
    editor.open("one/a.yarn", node("Hi"))
    editor.open("two/b.yarn")
    assert editor.findings("one/a.yarn") == editor.findings("two/b.yarn") == []


def test_an_edit_in_a_map_shows_in_the_common_lines(editor, game_folder):
    common, mill = "Data/Dialogues0/CommonDialogue.txt", "Data/Dialogues0/Maps/Mill.txt"
    editor.open(common, "One|line|two.\n")
    editor.open(mill, "Hi.|next||goto,-1|\n")
    assert editor.findings(common) == []
    editor.type(mill, "A|line|b|line|c|goto,-1,keep|\n")
    assert [it.code for it in editor.published(common, bool)] == ["too-tall"]


def test_rechecking_finds_what_a_whole_check_does(editor, new_editor, game_folder):
    pieces = ["word ", LONG[:70], "|line|", "|next|", "|colr|", "|menu,0|", "|size,2|"]
    pieces += [f"|goto,{id}{keep}|" for id in (-2, -1, 0, 1, 2, 3) for keep in ("", ",keep")]
    pieces += ["|call,-1|", "|call,2|", "|prompt,map,0.5,2,1,-2,@A,@B|"]
    paths = [game_folder / f"{it}.txt" for it in ("CommonDialogue", "Maps/Mill", "MenuText")]
    chance, lines, seen = random.Random(3), {path: ["word"] * 4 for path in paths}, set()
    with new_editor() as afresh:
        for _ in range(60):
            edited, at = lines[chance.choice(paths[:2] * 3 + paths)], chance.randrange(4)
            new = "".join(chance.choices(pieces, k=3))
            edited[at : at + (chance.random() < 0.9)] = [new]
            for path, it in reversed(lines.items()):
                afresh.type(path, text := "\n".join(it))
                if editor.texts.get(path) != text:
                    editor.type(path, text)
            for path in paths[:2]:
                found = editor.findings(path)
                assert found == afresh.findings(path)
                seen |= {it.code for it in found}
            for path in paths:
                afresh.close(path)
    assert {"too-tall", "unknown-command"} <= seen


@pytest.mark.parametrize(
    ("name", "text", "slip", "meant"),
    [
        ("a.txt", "😀colr|next||Colr,1|A|next|", "Colr", "color"),
        ("a.toml", 'start = "shpo\\n|goto,shpo|"\nshop = ""', ",shpo", ",shop"),
        ("a.toml", 'start = "|flag,met,true||checkflag,mett,start|"', "mett", "met"),
        ("a.yarn", node("<<jump Strat>>"), "Strat", "Start"),
        ("a.yarn", node("<<jmup Start>>"), "jmup", "jump"),
        ("a.yarn", node("<<declare $golden = 1>>\n😀 {$goldne}"), "$goldne", "$golden"),
    ],
)
def test_did_you_mean_is_a_quick_fix(editor, name, text, slip, meant):
    editor.open(name, text)
    assert fixes(editor, name) == [text.replace(slip, meant)]


@pytest.mark.parametrize(
    "line", ["[color=golld]Hi[/color] #line:golld-1", "Hi. #line:golld #frame:golld"]
)
def test_a_quick_fix_leaves_a_lines_id_alone(editor, line):
    editor.write("theme.toml", '[frames.gold]\n[colors]\ngold = "#fc0"')
    editor.write("settext.toml", 'theme = "theme.toml"')
    editor.open("a.yarn", node(line))
    mended = line.replace("=golld", "=gold").replace("frame:golld", "frame:gold")
    assert fixes(editor, "a.yarn") == [node(mended)]


def test_a_tag_is_mended_and_not_the_same_word_in_its_line(editor):
    editor.write("theme.toml", "[frames.letter]")
    editor.write("settext.toml", 'theme = "theme.toml"')
    editor.open("a.yarn", node("Two letters came. #frame:letters"))
    assert fixes(editor, "a.yarn") == [node("Two letters came. #frame:letter")]


def test_the_breaks_of_fix_are_a_quick_fix(editor, cli):
    editor.open("a.txt", f"Hi|next|\r\n{LONG}\r\n")
    [fixed] = fixes(editor, "a.txt")
    cli("fix", "a.txt", "--write")
    assert fixed == (editor.folder / "a.txt").read_bytes().decode() != editor.texts["a.txt"]


@pytest.mark.parametrize(
    ("home", "is_searched"), [("", False), ("elsewhere", False), ("/no", True)]
)
def test_the_home_folder_is_not_searched(new_editor, tmp_path, monkeypatch, home, is_searched):
    monkeypatch.setenv("HOME", str(tmp_path / home))
    with new_editor() as editor:
        editor.write("deep/b.yarn", node("Hi", "B"))
        editor.open("a.yarn", node("<<jump B>>"))
        assert [it.code for it in editor.findings("a.yarn")] == ["missing-node"] * (not is_searched)


def test_without_pygls_it_says_what_to_install(cli, monkeypatch):
    monkeypatch.setitem(sys.modules, "pygls", None)
    result = cli("lsp")
    assert (result.status, result.out) == (2, "") and "settext[lsp]" in result.err


def test_a_late_cancellation_is_not_logged():
    messages = [
        {"id": 1, "method": "initialize", "params": {"capabilities": {}}},
        {"method": "$/cancelRequest", "params": {"id": 1}},
        {"id": 2, "method": "shutdown"},
        {"method": "exit"},
    ]
    bodies = (json.dumps({"jsonrpc": "2.0", **it}).encode() for it in messages)
    sent = b"".join(b"Content-Length: %d\r\n\r\n%s" % (len(it), it) for it in bodies)
    done = subprocess.run([sys.executable, "-m", "settext", "lsp"], input=sent, capture_output=True)
    assert (done.returncode, done.stderr, done.stdout.count(b'"result"')) == (0, b"", 2)


def test_an_unsaved_jump_brings_in_the_file_that_it_leads_to(editor):
    editor.write("b.yarn", node("Hello.", "Help"))
    editor.write("c.yarn", node("With a title twice, the folder is not one story."))
    editor.open("a.yarn", node("Hi."))
    for title, codes in ("Help", []), ("Nowhere", ["missing-node"]):
        editor.type("a.yarn", node(f"<<jump {title}>>"))
        assert [it.code for it in editor.findings("a.yarn")] == codes


def test_unsaved_text_that_cannot_be_read_stops_only_its_file(editor):
    editor.open("mill.toml", 'start = "Saved."')
    editor.open("room.toml", 'start = "Saved.|colr,1|"')
    editor.type("mill.toml", 'start = "ok"\n= 1')
    assert [it.range.start for it in editor.findings("mill.toml")] == [types.Position(1, 0)]
    assert marked(editor, "room.toml") == [("unknown-command", "|colr,1|")]


def test_findings_follow_the_unsaved_length_of_the_common_lines(editor, game_folder):
    mill, common = (game_folder / it for it in ("Maps/Mill.txt", "CommonDialogue.txt"))

    def codes():
        return [it.code for it in editor.findings(mill)]

    editor.open(mill)
    assert codes() == []
    editor.type(common, "Only one.")
    assert codes() == ["missing-line"]
    editor.close(common)
    assert codes() == []
    editor.type(common, "Only one.")
    editor.type(mill, "\n\n|goto,-1|")
    assert codes() == []
