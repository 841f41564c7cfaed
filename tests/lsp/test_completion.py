"""Completion, help and colours. In each text, ‸ is the cursor."""

import json

import pytest
from lsprotocol import types
from support import COMMANDS

THEME = """
[colors]
clue = "#123456"
[icons]
key = "key.png"
[frames.letter]
[characters.Mira.portraits]
happy = "a.png"
[characters.Odo.portraits]
sly = "b.png"
"""
SETTINGS = """
rules = "fit"
theme = "theme.toml"
scripts = ["*.txt"]
[commands]
pile = "count:int side:word(left|right)?"
[check]
host_sets = ["icon.lamp", "icon.item_*"]
"""
DEFINITIONS = {
    "version": 1,
    "commands": [
        {
            "yarnName": "shake",
            "documentation": "Shakes the <img src=x> camera.",
            "parameters": [
                {"name": "force", "type": "number", "documentation": "How hard."},
                {"name": "loop", "type": "bool", "defaultValue": "false"},
            ],
        }
    ],
    "functions": [{"yarnName": "has_item", "documentation": "Looks in the bag.", "parameters": []}],
}
OTHER = """title: Mill
---
<<declare $gold = 5>>
<<enum Food>>
<<case Apple>>
<<endenum>>
<<enum Mood>>
<<case Calm>>
<<endenum>>
Old Tom: The mill has stopped.
<<fade_out>>
===
"""


@pytest.fixture
def at(editor):
    """Type a line into a script, and return the file's name and the cursor's position."""
    editor.write("theme.toml", THEME)
    editor.write("settext.toml", SETTINGS)
    editor.write("host.ysls.json", json.dumps(DEFINITIONS))
    editor.write("other.yarn", OTHER)
    editor.write("other.txt", "|flag,met,true||tail,Gull|Hi.|setvar,gold,1|\n")

    def type(name, line):
        text = {
            "a.yarn": f"title: Start\n---\n{line}\n===\n",
            "header.yarn": f"title: Head\n{line}\n---\nHi.\n===\n",
            "a.txt": f"{line}\nGo |color,1|away|color,0|.|end|\n",
            "a.toml": f'start = "Caf\\u00e9 {line}"\nshop = "Buy!|end|"\n',
        }[name]
        if name not in editor.texts:
            editor.write(name, text.replace(line, "Hi.|next|"))
        editor.texts[None] = text
        position = editor.position(None, "‸") if "‸" in text else None
        del editor.texts[None]
        editor.type(name, text.replace("‸", ""))
        return editor.id(name), position

    return type


def offered(editor, place):
    items = editor.ask(types.TEXT_DOCUMENT_COMPLETION, types.CompletionParams(*place))
    return {item.label: item for item in items}


# A line, what it is once the first name is taken, other names on offer, and some that are not.
CASES = {
    "a.txt": [
        ("😀 |col‸", "😀 |color", "color bold pile", ""),
        ("Hi |co‸there|next|", "Hi |colorthere|next|", "color", ""),
        ("|co‸mmon,1|", "|color,1|", "color", ""),
        ("|color,‸", "|color,clue", "clue", "color"),
        ("|icon,‸|", "|icon,key|", "key heart lamp", "item_*"),
        ("|setvar,‸", "|setvar,add", "add sub gold", "met"),
        ("|setvar,add,g‸", "|setvar,add,gold", "gold", "add"),
        ("|flag,met, ‸", "|flag,met, true", "true false", "met"),
        ("|checktrue,x@-m‸", "|checktrue,x@-met", "met", ""),
        ("|goto,‸", "|goto,1", "1 0 random", "2"),
        ("|prompt,yesno,0,‸", "|prompt,yesno,0,1", "1", "yesno"),
        ("|tail,‸", "|tail,Gull", "Gull Mira this", ""),
        ("|anim,Odo,‸", "|anim,Odo,sly", "sly", "happy"),
        ("|pile,3,‸", "|pile,3,left", "left right", ""),
    ],
    "a.toml": [("|goto,s‸", "|goto,shop", "shop start", "")],
    "a.yarn": [
        ("<<ju‸", "<<jump", "jump endif pile shake fade_out", ""),
        ("<<jump ‸", "<<jump Mill", "Mill Start", "$gold"),
        ("  <<detour St‸art>>", "  <<detour Mill>>", "Mill", ""),
        ("<<jump {$‸", "<<jump {$gold", "$gold", "Mill"),
        ('-> 😀 <<if visited("M‸")>>', '-> 😀 <<if visited("Mill")>>', "Mill", "$gold"),
        ("<<set $g‸", "<<set $gold", "$gold", "dice"),
        ("<<if (1 > ‸", "<<if (1 > dice", "dice $gold has_item Food true", ""),
        ("日本語 {$‸}", "日本語 {$gold}", "$gold", ""),
        ("<<set $a to Food.‸", "<<set $a to Food.Apple", "Apple", "Calm"),
        ("<<if $a == .‸", "<<if $a == .Calm", "Calm Apple", ""),
        ("<<shake 2 ‸>>", "<<shake 2 true>>", "true", ""),
        ("<<pile 2 l‸", "<<pile 2 left", "left", ""),
        ("=> Old T‸", "=> Old Tom", "Old_Tom Mira", ""),
        ("Hi [wa‸there", "Hi [wavythere", "wavy icon pile", "<b>"),
        ("[b]Hi[/‸", "[b]Hi[/b", "b", ""),
        ("Mira: [expression=‸", "Mira: [expression=happy", "happy", "sly"),
        ("[icon=‸/]", "[icon=key/]", "key heart", ""),
        ('[plural value={$‸} one="a"/]', '[plural value={$gold} one="a"/]', "$gold", ""),
        ("Hi. #‸", "Hi. #timeout:", "timeout: bubble", ""),
        ("Odo: Hi. #expression:‸", "Odo: Hi. #expression:sly", "sly", "happy"),
        ("Hi. #frame:l‸", "Hi. #frame:letter", "letter", ""),
        ("Hi. #input:‸", "Hi. #input:gold", "gold", ""),
    ],
    "header.yarn": [
        ("frame: ‸", "frame: letter", "letter", ""),
        ("when: $‸", "when: $gold", "$gold", ""),
    ],
}


@pytest.mark.parametrize("name", CASES)
def test_half_typed_text_is_completed(editor, at, name):
    for line, completed, present, absent in CASES[name]:
        items = offered(editor, at(name, line))
        names = [each.replace("Old_", "Old ") for each in present.split()]
        assert items.keys() >= set(names) and not items.keys() & absent.split(), line
        expected = editor.texts[name].replace(line.replace("‸", ""), completed, 1)
        assert editor.edited(name, [items[names[0]].text_edit]) == expected


def test_nothing_is_offered_among_words(editor, at):
    for line in ("|next|Hi,‸", "|nonsense,‸", "|wait,1,‸"):
        assert not offered(editor, at("a.txt", line)), line
    quiet = ("Odo: Well,‸", r"Odo: \[‸", "// <<‸", "<<stop>>‸", '<<if $a == "$‸', "<<wait 0.‸")
    for line in (*quiet, "-> O‸"):
        assert not offered(editor, at("a.yarn", line)), line


def test_a_line_file_has_the_commands_of_the_game_by_default(editor, at):
    editor.write("settext.toml", 'scripts = ["*.txt"]')
    items = offered(editor, at("a.txt", "|‸"))
    assert items.keys() == COMMANDS.keys() and len(items) == 219
    assert all(it.detail.startswith(f"|{name}") and it.documentation for name, it in items.items())
    assert not offered(editor, at("a.txt", "|icon,‸"))
    speakers = offered(editor, at("a.txt", "|tail,3||tail,-4||tail,‸|"))
    assert (speakers["3"].detail, speakers["-4"].detail) == (None, "Vi")


def test_lines_and_nodes_show_their_words(editor, at):
    assert offered(editor, at("a.txt", "|goto,‸"))["1"].detail == "Go away."
    assert offered(editor, at("a.yarn", "<<jump ‸"))["Mill"].detail.endswith("has stopped.")


def test_the_signature_marks_the_parameter_being_typed(editor, at):
    for name, line, label, parameter in [
        ("a.txt", "|setvar,add,gold,1‸", "|setvar,add/sub,SLOT,VALUE|", "VALUE"),
        ("a.txt", "|flag,m‸", "|flag,SLOT,VALUE|", "SLOT"),
        ("a.txt", "|goto,random,1,2,‸", "|goto,random,LINE_ID...|", "LINE_ID..."),
        ("a.yarn", "<<shake 1 ‸", "<<shake FORCE [LOOP]>>", "LOOP"),
        ("a.yarn", '{format("a,b", dice(6)‸', "format(String, Any): String", "Any"),
    ]:
        params = types.SignatureHelpParams(*at(name, line))
        help = editor.ask(types.TEXT_DOCUMENT_SIGNATURE_HELP, params)
        signature = help.signatures[help.active_signature]
        start, end = signature.parameters[help.active_parameter].label
        assert (signature.label, signature.label[start:end]) == (label, parameter)


def test_hover_explains_the_name_or_the_call(editor, at):
    for name, line, *words in [
        ("a.txt", "|W‸ait,1|", "|wait,SECONDS|", COMMANDS["wait"]),
        ("a.txt", "|pile,‸1|", "COUNT: A whole number", "SIDE: left or right"),
        ("a.yarn", "<<sh‸ake 1>>", r"Shakes the \<img src=x\> camera.", "FORCE: Number: How hard."),
        ("a.yarn", "<<if ‸has_item()>>", "Looks in the bag."),
        ("a.yarn", "Hi {$go‸ld}.", "<<declare $gold = 5>>"),
        ("a.yarn", "Hi. #‸timeout:3", "How many seconds"),
    ]:
        hover = editor.ask(types.TEXT_DOCUMENT_HOVER, types.HoverParams(*at(name, line)))
        assert all(each in hover.contents.value for each in words), line


def colors(editor, file, name):
    """Return each token's text and type."""
    legend = editor.client.server_capabilities.semantic_tokens_provider.legend.token_types
    params = types.SemanticTokensParams(file)
    data = editor.ask(types.TEXT_DOCUMENT_SEMANTIC_TOKENS_FULL, params).data
    line = column = 0
    for index in range(0, len(data), 5):
        down, right, length, kind, _ = data[index : index + 5]
        line, column = line + down, right if down else column + right
        ends = types.Position(line, column), types.Position(line, column + length)
        yield f"{editor.text_in(name, types.Range(*ends))}={legend[kind]}"


@pytest.mark.parametrize(
    ("name", "line", "expected"),
    [
        (
            "a.toml",
            "😀|tail,Mira|a||b|wait,0.5|",
            "|tail,=macro Mira=class |=macro |wait,=macro 0.5=number |=macro |end|=macro",
        ),
        ("a.toml", "|icon,ke", "|icon,=macro ke=string |end|=macro"),
        (
            "a.yarn",
            "Odo: 😀 [b]{$gold}[/b] \\[a] #x //y\n<<jump Mill>>\n->No <<if dice(6)",
            "title:=keyword Start=namespace ---=keyword Odo=class [b]=function {=macro "
            "$gold=variable }=macro [/b]=function #x=comment //y=comment <<jump =keyword "
            "Mill=namespace >>=keyword ->=keyword <<if =keyword dice=function (=operator "
            "6=number )=operator ====keyword",
        ),
    ],
)
def test_markup_is_colored_and_words_are_not(editor, at, name, line, expected):
    file, _ = at(name, line)
    assert " ".join(colors(editor, file, name)) == expected


def test_commands_keep_their_color_where_a_string_is_folded(editor):
    editor.open("b.toml", 'a = """Hi.|next|\\\n  |blank|Bye.|end|\\\n"""\n')
    expected = ["|next|=macro", "|blank|=macro", "|end|=macro"]
    assert list(colors(editor, editor.id("b.toml"), "b.toml")) == expected


@pytest.mark.parametrize(
    "typed",
    [
        'new = "😀|goto,s',
        "new = '|goto,s",
        'new = """\r\nHi.\r\n|goto,s',
        'oops\nshop = "Again"\nx = 1\ny = "\\q"\nnew = "|goto,s|"',
    ],
)
def test_toml_that_does_not_parse_has_completion_and_colors(editor, typed):
    editor.open("b.toml", 'start = "|end|"')
    editor.type("b.toml", f'shop = "|next|"\n{typed}\n[sea]\nshop = """\n|blank|"""\n')
    at = editor.position("b.toml", ",s")
    items = offered(editor, (editor.id("b.toml"), types.Position(at.line, at.character + 2)))
    assert items.keys() == {"shop", "new", "sea.shop"}
    assert editor.text_in("b.toml", items["shop"].text_edit.range) == "s"
    found = set(colors(editor, editor.id("b.toml"), "b.toml"))
    assert {"|next|=macro", "|goto,=macro", "|blank|=macro"} <= found
    assert "not valid TOML" in editor.findings("b.toml")[0].message
