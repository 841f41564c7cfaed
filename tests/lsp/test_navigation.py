"""Definitions, references, the outline and renaming, through a real client."""

import json

import pytest
from lsprotocol import types
from pygls.exceptions import JsonRpcException

A = """\
title: Start
---
<<declare $gold = 0>>
Mira: 🌾 The Mill wants $gold. {$gold} // Mill
How much? #input:gold
-> Mill <<if visited("Mill") and not $golden>>
    <<jump Mill>>
===
"""
B = """\
title: Mill
when: $gold > 2
---
Yes.
Yes.
-> Go <<if $gold > 3>> #loud // Mill
    <<detour {"Mill"}>>
Bye. #line:bye
===
"""
TOML = (
    'start = "\\"gold\\" |var,gold||goto,shop|"\nshop = """\n|setvar,gold,3||flag,gold,true|"""\n'
)


@pytest.fixture
def story(editor):
    editor.write("b.yarn", B)
    editor.open("a.yarn", A)
    return editor


def ask(editor, method, name, before, **more):
    kind = types.METHOD_TO_TYPES[method := f"textDocument/{method}"][2]
    at = editor.position(name, before)
    return editor.ask(method, kind(text_document=editor.id(name), position=at, **more))


def places(locations):
    return [(it.uri.rpartition("/")[2], it.range.start.line) for it in locations]


def references(editor, name, before, *, with_declaration=False):
    context = types.ReferenceContext(with_declaration)
    return places(ask(editor, "references", name, before, context=context))


def renamed(editor, name, before, new_name):
    """Return the text of each file that changes."""
    texts = {}
    for uri, edits in ask(editor, "rename", name, before, new_name=new_name).changes.items():
        if (file := uri.rpartition("/")[2]) not in editor.texts:
            editor.open(file)
        texts[file] = editor.edited(file, edits)
    return texts


def test_definitions_and_references_cross_files(story):
    assert places(ask(story, "definition", "a.yarn", "Mill>>")) == [("b.yarn", 0)]
    assert places(ask(story, "definition", "a.yarn", "gold\n")) == [("a.yarn", 2)]
    assert not ask(story, "definition", "a.yarn", "Mill wants")
    assert references(story, "a.yarn", "Mill>>") == [("a.yarn", 5), ("a.yarn", 6), ("b.yarn", 6)]
    assert ("b.yarn", 0) in references(story, "a.yarn", "Mill>>", with_declaration=True)


def test_highlights_tell_reading_from_writing(story):
    found = ask(story, "documentHighlight", "a.yarn", "gold}")
    assert [(story.text_in("a.yarn", it.range), it.kind) for it in found] == [
        ("$gold", types.DocumentHighlightKind.Write),
        ("$gold", types.DocumentHighlightKind.Read),
        ("gold", types.DocumentHighlightKind.Write),
    ]


def test_a_line_file_leads_to_its_neighbours(editor, game_folder):
    editor.open(mill := "Data/Dialogues0/Maps/Mill.txt")
    assert places(ask(editor, "definition", mill, "-2")) == [("CommonDialogue.txt", 1)]
    editor.open(common := "Data/Dialogues0/CommonDialogue.txt")
    assert references(editor, common, "one.") == [("Mill.txt", 2)]
    editor.type(mill, "|flag,5,true|")
    with pytest.raises(JsonRpcException, match="only names"):
        ask(editor, "prepareRename", mill, "5")


def test_the_outline_has_nodes_or_lines(story):
    def outline(name):
        params = types.DocumentSymbolParams(story.id(name))
        return story.ask(types.TEXT_DOCUMENT_DOCUMENT_SYMBOL, params)

    story.type("a.yarn", A + "title: Half\n---\n<<if")
    start, half = outline("a.yarn")
    assert (start.name, half.name) == ("Start", "Half")
    assert story.text_in("a.yarn", start.range) == A.strip()
    assert story.text_in("a.yarn", half.selection_range) == "Half"
    story.open("Dialogues0/Maps/Mill.txt", "|color,1|Hello.\n\nBye.\n")
    found = outline("Dialogues0/Maps/Mill.txt")
    assert [(it.name, it.detail) for it in found] == [("0", "Hello."), ("2", "Bye.")]


def test_renaming_a_node_leaves_equal_words(story):
    assert story.text_in("a.yarn", ask(story, "prepareRename", "a.yarn", 'ill")')) == "Mill"
    assert renamed(story, "a.yarn", "Mill>>", "水車") == {
        "a.yarn": A.replace('"Mill"', '"水車"').replace("jump Mill", "jump 水車"),
        "b.yarn": B.replace('"Mill"', '"水車"').replace("title: Mill", "title: 水車"),
    }


@pytest.mark.parametrize("new_name", ["coins", "$coins"])
def test_renaming_a_variable_follows_input_and_when(story, new_name):
    a = A.replace("$gold =", "$coins =").replace("$gold}", "$coins}").replace(":gold", ":coins")
    expected = {"a.yarn": a, "b.yarn": B.replace("$gold", "$coins")}
    assert renamed(story, "a.yarn", "$gold}", new_name) == expected


@pytest.mark.parametrize(
    ("before", "new_name", "more", "cause"),
    [
        ("Mill wants", "Dam", "", "no node"),
        ("Mill>>", "Old Mill", "", "cannot be its name"),
        ("Mill>>", "Start", "", "Start is taken .a.yarn:1:8"),
        ("$gold}", "golden", "", "taken"),
        ("$gold}", "🌾", "", "cannot be its name"),
        ("Mill>>", "Dam", '<<jump {"Mi" + "ll"}>>', "only play can tell.*c.yarn:3"),
        ("Mill>>", "Dam", "{visited($where)}", "only play can tell"),
        ("Mill>>", "Dam", "<<jump Mill>", "a fault may hide.*c.yarn:3"),
        ("$gold}", "coins", "<<set $gold>>", "a fault may hide"),
        ("$gold}", "coins", "<<declare $gold = 1>>", "a fault may hide"),
    ],
)
def test_a_rename_that_would_not_be_whole_is_refused(story, before, new_name, more, cause):
    story.open("c.yarn", f"title: C\n---\n{more}\n===\n")
    with pytest.raises(JsonRpcException, match=cause):
        renamed(story, "a.yarn", before, new_name)


def test_a_file_that_is_not_read_with_the_story_stops_a_rename(story):
    story.write("other.yarn", "title: Start\n---\n<<declare $gold = 1>>\n===\n")
    assert renamed(story, "a.yarn", "$gold}", "coins").keys() == {"a.yarn", "b.yarn"}
    story.write("other.yarn", "title: Start\n---\nYou have {$gold + 1}.\n===\n")
    with pytest.raises(JsonRpcException, match=r"beside this story.*other.yarn:3"):
        renamed(story, "a.yarn", "$gold}", "coins")


def test_a_fault_elsewhere_does_not_stop_a_rename(story):
    story.open("c.yarn", "title: C\n---\n<<set $golden>>\n===\n")
    assert renamed(story, "a.yarn", "$gold}", "coins").keys() == {"a.yarn", "b.yarn"}


@pytest.mark.parametrize(
    ("setting", "before", "allowed"),
    [
        ('entry_nodes = ["Mi*"]', "Mill>>", "Mine"),
        ('host_sets = ["$gold", "$coins"]', "$gold}", "coins"),
        ('host_sets = ["var.go*"]', "$gold}", "goods"),
        ("vars = {gold = 9, coins = 9}", "$gold}", "coins"),
    ],
)
def test_a_name_stays_one_that_the_settings_list(story, setting, before, allowed):
    story.write("settext.toml", f"[check]\n{setting}\n")
    with pytest.raises(JsonRpcException, match=f"to {setting.split()[0]} first .settext.toml:2"):
        renamed(story, "a.yarn", before, "Other")
    assert len(renamed(story, "a.yarn", before, allowed)) == 2


def test_a_title_that_the_game_is_handed_is_pointed_out(story):
    story.open("c.yarn", "title: C\n---\n<<queue Mill>> // Start\n<<queue Mills>>\n===\n")
    assert "c.yarn" not in renamed(story, "a.yarn", "Mill>>", "Dam")
    assert "<<queue>> in C still says Mill" in story.client.messages.pop().message


def test_voiced_lines_keep_their_ids(story, cli):
    def ids():
        found = cli("tag", ".", "--json").json["changes"]
        return [it["after"] for it in found if it["path"] == "b.yarn"]

    story.write("settext.toml", 'voice = "voice/{id}.ogg"\n')
    tagged = ids()
    text = renamed(story, "a.yarn", "Mill>>", "Dam")["b.yarn"]
    assert text.splitlines()[3:6] == tagged


def test_a_catalog_outlives_a_rename(story, cli):
    story.write("b.yarn", B.replace("when: $gold > 2\n", "").replace('<<detour {"Mill"}>>', ""))
    cli("extract", ".", "-o", "de.po", "--language", "de")
    catalog = story.folder / "de.po"
    text = catalog.read_text(encoding="utf-8")
    for word in ("Ja.", "Doch."):
        text = text.replace('"Yes."\nmsgstr ""', f'"Yes."\nmsgstr "{word}"', 1)
    catalog.write_text(text, encoding="utf-8")
    for name, text in renamed(story, "a.yarn", "Mill>>", "Dam").items():
        story.write(name, text)
    shown = json.dumps(cli("wrap", ".", "--id", "Dam", "--catalog", "de.po").out)
    assert "Ja." in shown
    assert "Doch." in shown


def test_toml_names(editor):
    editor.write("other.toml", 'hi = "|checkvar,atleast,gold,2,hi|"\n')
    editor.open("s.toml", TOML)
    assert places(ask(editor, "definition", "s.toml", "shop|")) == [("s.toml", 1)]
    assert places(ask(editor, "definition", "s.toml", "gold|")) == [("s.toml", 2)]
    assert renamed(editor, "s.toml", "gold|", "coins") == {
        "s.toml": TOML.replace("var,gold", "var,coins"),
        "other.toml": 'hi = "|checkvar,atleast,coins,2,hi|"\n',
    }
    for name in ("money", "v3", "add", "a,b"):
        with pytest.raises(JsonRpcException, match="cannot be its name"):
            renamed(editor, "s.toml", "gold|", name)
    for text, cause in {
        'hi = "|checkvar,pick,gold,hi|"': "only play",
        'hi = "|setvar,gold|"': "a fault may hide",
        'hi = "|var,gold|': "cannot be read",
    }.items():
        editor.type("other.toml", text)
        with pytest.raises(JsonRpcException, match=cause):
            renamed(editor, "s.toml", "gold|", "coins")


LINES = """start = "|goto,shop.menu||call,hi|"
hi = "The menu says hi."
[shop]
"menu" = '''
|prompt,shop.menu=menu,hi=No||checktrue,met,shop.menu|'''
"""


def test_a_toml_line_is_renamed_at_its_key_or_at_a_use(editor):
    editor.write("other.toml", 'hi = "|goto,hi|"\n')
    editor.open("s.toml", LINES)
    moved = {"s.toml": LINES.replace("shop.menu", "shop.list").replace('"menu"', '"list"')}
    assert renamed(editor, "s.toml", 'menu" =', "list") == moved
    assert renamed(editor, "s.toml", "shop.menu", "shop.list") == moved
    hello = LINES.replace(",hi", ",hello").replace("hi =", "hello =")
    assert renamed(editor, "s.toml", "hi =", "hello") == {"s.toml": hello}
    for name in ("shop", "a.b", "start", "é", "3", "yesno", "map", "main"):
        with pytest.raises(JsonRpcException, match="cannot be its name"):
            renamed(editor, "s.toml", "hi =", name)
    with pytest.raises(JsonRpcException, match="by this name"):
        renamed(editor, "s.toml", "start", "begin")
    for more, cause in {'list = "x"': "is taken", 'x = "open': "cannot be read"}.items():
        editor.type("s.toml", LINES + more)
        with pytest.raises(JsonRpcException, match=cause):
            renamed(editor, "s.toml", "shop.menu", "list")
    editor.write("settext.toml", 'voice = "{id}.ogg"')
    with pytest.raises(JsonRpcException, match="voice clips"):
        renamed(editor, "s.toml", "hi =", "hello")
