import pytest
from lsprotocol import types

from settext import wrap

NARROW = 'rules = "fit"\nfont = "cells"\nwidth = 12\nheight = 2\n'
WORDS = "The mill has stopped. Go and see why."


def with_marks(editor, name):
    whole = types.Range(types.Position(0, 0), types.Position(99, 0))
    hints = editor.ask(
        types.TEXT_DOCUMENT_INLAY_HINT, types.InlayHintParams(editor.id(name), whole)
    )
    edits = [types.TextEdit(types.Range(it.position, it.position), it.label) for it in hints]
    return editor.edited(name, edits)


def hover(editor, name, before):
    params = types.HoverParams(editor.id(name), editor.position(name, before))
    found = editor.ask(types.TEXT_DOCUMENT_HOVER, params)
    return found and found.contents.value


@pytest.mark.parametrize(
    ("name", "marked"),
    [
        ("a.txt", "The mill has |color,1|↵stopped. ▼Go and see ↵why.|next|A|line|b."),
        ("a.txt", "😀😀😀😀😀😀↵日本語|next|"),
        ("a.txt", "The mill |goto,1,keep|\nhas ↵stopped."),
        ("a.toml", 'start = """\nTh\\u0065 mill \\\n  has ↵stopped. ▼Go and see ↵why."""'),
        (
            "a.yarn",
            "title: A\n---\n<<if false>>\n  Mira: The [b]mill[/b] has ↵stopped.\n<<endif>>\n",
        ),
    ],
)
def test_marks_stand_where_lines_and_boxes_break(editor, name, marked):
    editor.write("settext.toml", NARROW)
    editor.open(name, marked.replace("↵", "").replace("▼", ""))
    assert with_marks(editor, name) == marked


@pytest.mark.parametrize("settings", ["", 'rules = "game"'])
def test_a_line_file_is_marked_under_the_games_rules_as_it_is_checked(editor, settings):
    editor.write("settext.toml", settings)
    editor.open("a.txt", text := f"{WORDS} {WORDS} {WORDS}|next|")
    lines = with_marks(editor, "a.txt").removesuffix("|next|").split("↵")
    assert len(lines) > 1
    assert [it.strip() for it in lines] == [it.text for it in wrap(text, rules="game")[0].lines]
    assert hover(editor, "a.txt", "mill").endswith("rules: game, language: en")


def test_a_themes_portrait_moves_the_marks(editor):
    from PIL import Image

    editor.open("a.yarn", f"title: A\n---\nMira: {WORDS * 3}\n===\n")
    plain = with_marks(editor, "a.yarn")
    Image.new("RGB", (200, 200)).save(editor.folder / "mira.png")
    editor.write("theme.toml", '[characters.Mira]\nportraits = { calm = "mira.png" }')
    editor.write("settext.toml", 'theme = "theme.toml"')
    assert 0 < with_marks(editor, "a.yarn").index("↵") < plain.index("↵")


def test_hover_shows_the_boxes_as_text(editor):
    editor.write("settext.toml", NARROW)
    editor.open("a.yarn", f"title: A\n---\nMira: {WORDS}\n``` *b*\n===\n")
    assert hover(editor, "a.yarn", "mill") == (
        "```text\nMira:\n│ The mill has\n│ stopped.\n\n"
        "Mira:\n│ Go and see\n│ why.\n```\n\nrules: fit, language: en"
    )
    assert hover(editor, "a.yarn", "*b*").startswith("````text\n│ ``` *b*\n````")
    assert hover(editor, "a.yarn", "---") is None


def test_hover_on_a_command_has_its_help_too(editor):
    editor.open("a.txt", "Hi |color,1|there.")
    help, boxes = hover(editor, "a.txt", "olor").split("\n\n---\n\n")
    assert "|color," in help and "│ Hi there." in boxes


def test_a_story_has_marks_though_its_command_is_named_like_one_of_settext(editor):
    editor.write("settext.toml", 'font = "cells"\nwidth = 12\n[commands]\nsave = "slot:int"')
    editor.open("a.yarn", "title: A\n---\nThe mill has stopped.\n===\n")
    assert "The mill has ↵stopped." in with_marks(editor, "a.yarn")
