"""Unsaved text is laid over the disk, and files are read again only when they have changed."""

from pathlib import Path

import pytest
from editing import boxes, start, type_in

from settext import SetTextError
from settext.project.document import document_of
from settext.project.project import Project
from settext.script.links import link_graph

MILL, ROOM, COMMON = "Maps/Mill.txt", "Maps/TestRoom.txt", "CommonDialogue.txt"


def view(preview, file, id):
    return preview.view({"file": file, "id": str(id)})


def shown(preview, file, id):
    return view(preview, file, id)["shown"]


def codes(preview, file, id):
    return [each["code"] for each in shown(preview, file, id)["findings"]]


def targets(preview, file, id):
    return [each["text"] for each in shown(preview, file, id)["links"]]


def test_unsaved_text_is_seen_from_other_files_until_it_is_dropped(game_folder):
    preview = start(game_folder.parent)
    assert {MILL, COMMON} < {each["name"] for each in preview.view({})["files"]}
    assert shown(preview, MILL, 2)["guard"].startswith("game rules")
    before = boxes(view(preview, MILL, 2))
    assert "Common one." in before
    anchors = [type_in(preview, COMMON, 1, "Typed.")]
    assert boxes(view(preview, MILL, 2)) == ["Mill two.", "Typed."]
    anchors.append(type_in(preview, MILL, 2, "Two.|goto,-2|"))
    assert boxes(view(preview, MILL, 2)) == ["Two.", "Typed."]
    for anchor in anchors:
        preview.discard({"anchor": anchor})
    assert boxes(view(preview, MILL, 2)) == before


def test_a_change_to_what_has_been_read_is_noticed_once(game_folder):
    preview = start(game_folder)
    seen = [view(preview, MILL, 0)["revision"]]

    def has_changed():
        seen.append(preview.revision({})["revision"])
        return seen[-1] != seen[-2]

    (game_folder / "Maps" / ".Mill.txt.swp").write_text("An editor's own.")
    assert not has_changed()
    (game_folder / MILL).write_text("Changed.")
    assert has_changed() and not has_changed()
    (game_folder / "Maps" / "New.txt").write_text("New.")
    assert has_changed()


def test_a_yarn_file_gives_its_whole_story_with_its_faults(cli):
    Path("a.yarn").write_text("title: Start\n---\n<<jump Help>>\n===\n")
    Path("b.yarn").write_text("title: Help\n---\nHello.\n===\n")
    preview = start(".")
    assert [each["name"] for each in preview.view({})["files"]] == ["a.yarn", "b.yarn"]
    assert boxes(view(preview, "a.yarn", "Start")) == ["Hello."]
    assert codes(preview, "a.yarn", "Start") == codes(preview, "b.yarn", "Help") == []
    assert shown(preview, "a.yarn", "Start")["panes"][0]["title"].startswith("fit rules")
    type_in(preview, "b.yarn", "Help", "title: Other\n---\nHello.\n===")
    assert "missing-node" in codes(preview, "a.yarn", "Start")


def test_links_follow_the_unsaved_text_of_their_file_and_of_those_that_they_lead_to(game_folder):
    preview = start(game_folder)
    assert targets(preview, MILL, 2) == ["Common one."]
    anchor = type_in(preview, COMMON, 1, "Typed.")
    assert targets(preview, MILL, 2) == ["Typed."]
    preview.discard({"anchor": anchor})
    assert targets(preview, MILL, 2) == ["Common one."]
    assert targets(preview, COMMON, 1) == ["Common zero."]
    type_in(preview, MILL, 1, "Here.")
    type_in(preview, MILL, 2, "|goto,1|")
    assert targets(preview, MILL, 2) == ["Here."]
    type_in(preview, MILL, 2, "|getfrommap,0,0|")
    assert targets(preview, MILL, 2) == ["Test room zero."]
    type_in(preview, ROOM, 0, "Typed.")
    assert targets(preview, MILL, 2) == ["Typed."]


# The page cannot show these: it edits one entry at a time, in the files that it has opened.


def test_an_unsaved_jump_brings_in_the_file_that_it_leads_to(cli):
    first = Path("a.yarn")
    first.write_text("title: Start\n---\nHi.\n===\n")
    Path("b.yarn").write_text("title: Help\n---\nHello.\n===\n")
    saved = Project([first])
    assert list(saved.script(first)) == ["Start"]
    edited = saved.with_unsaved({first: "title: Start\n---\n<<jump Help>>\n===\n"})
    assert list(edited.script(first)) == ["Start", "Help"]


def test_a_file_is_read_once(game_folder):
    mill, room = game_folder / MILL, game_folder / ROOM
    project = Project([game_folder])
    assert project.script(mill)[0] == "Mill zero.|next|Two."
    mill.write_text("Changed.")
    assert project.with_unsaved({room: "Typed."}).script(mill)[0] == "Mill zero.|next|Two."
    assert Project([game_folder]).script(mill)[0] == "Changed."


def test_unsaved_text_that_cannot_be_read_stops_only_its_file(tmp_path):
    mill, room = tmp_path / "mill.toml", tmp_path / "room.toml"
    for path in mill, room:
        path.write_text('start = "Saved."')
    project = Project([tmp_path]).with_unsaved({mill: 'start = "ok"\n= 1'})
    with pytest.raises(SetTextError, match=r"mill\.toml:2:1"):
        project.script(mill)
    assert project.script(room)["start"] == "Saved."


def test_results_are_kept_until_a_file_that_they_depend_on_changes(game_folder):
    mill, room, common = (game_folder / name for name in (MILL, ROOM, COMMON))

    def links(project):
        return link_graph(project.script(mill), project.setup(mill).binder).links

    def found(project):
        return [each.finding.rule.code for each in document_of(project, mill).findings("2")]

    saved = Project([game_folder])
    assert links(saved)[0] is links(saved.with_unsaved({room: "Typed."}))[0]
    assert not links(saved.with_unsaved({common: ""}))
    shortened = saved.with_unsaved({common: "Only one."})
    assert (found(saved), found(shortened), found(saved)) == ([], ["missing-line"], [])
    assert found(shortened.with_unsaved({mill: "\n\n|goto,-1|"})) == []
