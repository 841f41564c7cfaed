"""The preview on Yarn stories."""

import pytest

from settext.preview.server import Preview
from settext.preview.workspace import Workspace

START = "title: Start\n---\n<<declare $gold = 0>>\nOdo: You have {$gold}.\n<<jump Far>>\n==="
GROUP = "title: Far\nwhen: $gold > 0\n---\nRich.\n===\n\ntitle: Far\nwhen: always\n---\nPoor.\n==="


@pytest.fixture(params=[("a.yarn", False), ("a.yarn", True), ("p.yarnproject", True), ("", True)])
def preview(request, tmp_path):
    opened, has_project = request.param
    (folder := tmp_path / "my tale").mkdir()
    (folder / "a.yarn").write_text(START, newline="\r\n")
    (folder / "b.yarn").write_text(GROUP, newline="\r\n")
    if has_project:
        (folder / "p.yarnproject").write_text("{}")
    return Preview(lambda: Workspace(folder / opened, None, None, {}))


def boxes(view):
    return [box["text"] for box in view["panes"][0]["boxes"]]


def test_nodes_are_its_lines(preview):
    assert preview.files({})["files"] == ["a.yarn", "b.yarn"]
    assert [each["id"] for each in preview.lines({"file": "b.yarn"})["lines"]] == ["Far", "Far (2)"]
    assert preview.line({"file": "a.yarn", "line": "Start"})["text"] == START
    assert boxes(preview.view({"file": "b.yarn", "line": "Far"})) == ["Rich."]


def test_state_and_links(preview):
    view = preview.view({"file": "a.yarn", "line": "Start", "state": "gold=3"})
    assert boxes(view) == ["You have 3.", "Rich."]
    assert [(it["label"], it["file"], it["id"]) for it in view["links"]] == [
        ("Goes on to", "b.yarn", "Far"),
        ("Goes on to", "b.yarn", "Far (2)"),
    ]


def test_an_edit_is_checked_with_the_rest_of_the_story(preview):
    text = "title: Far\nwhen: always\n---\n{$gold}\n<<jump Strat>>\n==="
    view = preview.view({"file": "b.yarn", "line": "Far (2)", "text": text})
    assert [(it["code"], it["offset"]) for it in view["findings"]] == [
        ("missing-node", text.index("Strat"))
    ]
    assert "did you mean" in view["panes"][0]["message"]
