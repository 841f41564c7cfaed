"""The preview on Yarn stories."""

import pytest
from editing import boxes, pick, start, type_in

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
    return start(folder / opened)


def test_nodes_are_its_lines(preview):
    view = preview.view({"file": "b.yarn"})
    assert [each["name"] for each in view["files"]] == ["a.yarn", "b.yarn"]
    assert [each["id"] for each in view["lines"]] == ["Far", "Far (2)"]
    assert pick(preview, "a.yarn", "Start")["text"] == START
    assert boxes(view) == ["Rich."]


def test_state_and_links(preview):
    view = preview.view({"file": "a.yarn", "id": "Start", "state": "gold=3"})
    assert boxes(view) == ["You have 3.", "Rich."]
    links = view["shown"]["links"]
    assert [(it["file"], it["id"]) for it in links] == [("b.yarn", "Far"), ("b.yarn", "Far (2)")]


def test_an_edit_is_checked_with_the_rest_of_the_story(preview):
    type_in(preview, "b.yarn", "Far", "title: Far\nwhen: $gold > 0\n---\nOne.\nTwo.\n===")
    text = "title: Far\nwhen: always\n---\n{$gold}\n<<jump Strat>>\n==="
    shown = preview.view({"anchor": type_in(preview, "b.yarn", "Far (2)", text)})["shown"]
    assert [(it["code"], it["offset"]) for it in shown["findings"]] == [
        ("missing-node", text.index("Strat"))
    ]
    assert "did you mean" in shown["panes"][0]["message"]


def test_an_unsaved_node_counts_where_it_is_jumped_to(preview):
    type_in(preview, "b.yarn", "Far (2)", "title: Far\nwhen: always\n---\nNo.\nPenniless.\n===")
    assert boxes(preview.view({"file": "a.yarn"})) == ["You have 0.", "No.", "Penniless."]


def test_an_unfinished_story_is_shown(preview):
    text = "title: Far\nwhen: always\n---\nHi, {$hero}.\n-> Go\n    <<jump Cave>>\n==="
    view = preview.view({"anchor": type_in(preview, "b.yarn", "Far (2)", text)})
    assert boxes(view) == ["Hi, $hero."]
    assert [it["code"] for it in view["shown"]["findings"]] == ["yarn-type", "missing-node"]


def test_an_unsaved_edit_brings_in_the_files_beside_a_loose_one(tmp_path):
    (tmp_path / "a.yarn").write_text("title: Start\n---\n<<jump Old>>\n===")
    (tmp_path / "old.yarn").write_text("title: Old\n---\nOld.\n===")
    (tmp_path / "help.yarn").write_text("title: Help\n---\n<<declare $cost = 4>>\nHelped.\n===")
    preview = start(tmp_path / "a.yarn")

    def seen(file, id, body):
        view = preview.view(
            {"anchor": type_in(preview, file, id, f"title: {id}\n---\n{body}\n===")}
        )
        return boxes(view), [it["code"] for it in view["shown"]["findings"]]

    assert seen("old.yarn", "Old", "<<jump Help>>") == (["Helped."], [])
    assert seen("old.yarn", "Old", "It is {$cost}.") == (["It is 4."], [])
    assert seen("a.yarn", "Start", "<<jump Help>>") == (["Helped."], [])
    # Nothing leads to this file now, and its draft still shows.
    assert seen("old.yarn", "Old", "Older.")[0] == ["Older."]
    (tmp_path / "help.yarn").write_text("title: Help\n---\nHelped again.\n===")
    assert boxes(preview.view({"file": "a.yarn"})) == ["Helped again."]


@pytest.mark.parametrize("fence", ["---", "-----", "--- // The body"])
def test_a_faulty_node_is_played_as_empty_however_its_body_opens(tmp_path, fence):
    faulty = f"title: Cave\ntags: a---b\n{fence}\n<<set $a to>>\n==="
    (tmp_path / "a.yarn").write_text(f"title: Start\n---\nHi.\n===\n{faulty}")
    view = start(tmp_path).view({})
    assert boxes(view) == ["Hi."]
    assert [it["text"] for it in view["lines"]] == ["Hi.", "<<set $a to>>"]


@pytest.mark.parametrize("opened", ["", "p.yarnproject"])
def test_a_project_makes_a_story_of_a_file_with_any_ending(tmp_path, cli, opened):
    (tmp_path / "a.txt").write_text(f"{START}\n{GROUP}")
    (tmp_path / "p.yarnproject").write_text('{"sourceFiles": ["*.txt"]}')
    view = start(tmp_path / opened).view({})
    assert boxes(view) == ["You have 0.", "Poor."]
    assert (view["files"], view["notices"]) == ([{"name": "a.txt", "is_story": True}], [])
    assert len(cli("uses", "Far", str(tmp_path / opened), "--json").json) == 3
    checked = cli("check", tmp_path / opened)
    assert "1 file checked" in checked.out and "passed over" not in checked.out + checked.err
