"""A project is a snapshot of the disk, with unsaved text laid over it."""

from pathlib import Path

import pytest

from settext import SetTextError, wrap
from settext.project.document import document_of
from settext.project.project import Project
from settext.project.watch import Watch
from settext.script.links import link_graph


def text_of(line):
    return " ".join(box.text for box in wrap(line))


def test_unsaved_text_is_seen_from_other_files_and_not_by_the_saved_project(game_folder):
    mill, common = game_folder / "Maps" / "Mill.txt", game_folder / "CommonDialogue.txt"
    saved = Project([game_folder.parent])
    assert {mill, common} < set(saved.files) and saved.setup(mill).rules.name == "game"
    before = text_of(saved.script(mill)[2])
    assert "Common one." in before
    edited = saved.with_unsaved({common: "Zero.\nTyped."})
    assert text_of(edited.script(mill)[2]) == "Mill two. Typed."
    again = edited.with_unsaved({mill: "\n\nTwo.|goto,-2|"})
    assert text_of(again.script(mill)[2]) == "Two. Typed."
    assert text_of(saved.script(mill)[2]) == before


def test_a_file_is_read_once(game_folder):
    mill, room = game_folder / "Maps" / "Mill.txt", game_folder / "Maps" / "TestRoom.txt"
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


def test_a_watch_notices_a_change_to_what_a_project_has_read(game_folder):
    mill, watch = game_folder / "Maps" / "Mill.txt", Watch()
    with watch.listening():
        Project([game_folder]).script(mill)
    (game_folder / "Maps" / ".Mill.txt.swp").write_text("An editor's own.")
    assert not watch.has_changed()
    mill.write_text("Changed.")
    assert watch.has_changed() and not watch.has_changed()
    (game_folder / "Maps" / "New.txt").write_text("New.")
    assert watch.has_changed()


def test_a_yarn_file_gives_its_whole_story_with_its_faults(cli):
    first, second = Path("a.yarn"), Path("b.yarn")
    first.write_text("title: Start\n---\n<<jump Help>>\n===\n")
    second.write_text("title: Help\n---\nHello.\n===\n")
    saved = Project([Path()])
    assert saved.files == [first, second] and saved.script(first) is saved.script(second)
    assert list(saved.script(first)) == ["Start", "Help"] and not saved.script(first).faults
    assert saved.setup(first).rules.name == "fit"
    edited = saved.with_unsaved({second.absolute(): "title: Other\n---\nHello.\n===\n"})
    assert "missing-node" in [fault.code for fault in edited.script(first).faults]


def targets(project, path):
    setup = project.setup(path)
    return [link.target.text for link in link_graph(setup.script, setup.binder).links]


def test_links_are_kept_until_their_file_or_one_that_they_lead_to_changes(game_folder):
    mill, room = game_folder / "Maps" / "Mill.txt", game_folder / "Maps" / "TestRoom.txt"
    common = game_folder / "CommonDialogue.txt"

    def first_link(project):
        return link_graph(project.script(mill), project.setup(mill).binder).links[0]

    saved = Project([game_folder])
    assert first_link(saved) is first_link(saved.with_unsaved({room: "Typed."}))
    assert targets(saved.with_unsaved({common: "Zero.\nTyped."}), mill) == ["Typed."]
    assert targets(saved.with_unsaved({mill: "|goto,1|\nHere."}), mill) == ["Here."]
    assert targets(saved.with_unsaved({common: ""}), mill) == []
    assert targets(saved, mill) == ["Common one.|goto,-1|", "Common zero."]

    calling = saved.with_unsaved({mill: "|getfrommap,0,0|"})
    assert targets(calling, mill) == ["Test room zero."]
    assert targets(calling.with_unsaved({room: "Typed."}), mill) == ["Typed."]


def test_a_document_is_checked_with_the_unsaved_text_of_the_others(game_folder):
    mill, common = game_folder / "Maps" / "Mill.txt", game_folder / "CommonDialogue.txt"

    def codes(project):
        return [each.finding.rule.code for each in document_of(project, mill).findings("2")]

    saved = Project([game_folder])
    shortened = saved.with_unsaved({common: "Only one."})
    assert (codes(saved), codes(shortened), codes(saved)) == ([], ["missing-line"], [])
    assert codes(shortened.with_unsaved({mill: "\n\n|goto,-1|"})) == []
    [link] = document_of(saved.with_unsaved({common: "Zero.\nTyped."}), mill).links_from("2")
    assert link.document.texts[link.id] == "Typed."


def test_an_unsaved_jump_brings_in_the_file_that_it_leads_to(cli):
    first = Path("a.yarn")
    first.write_text("title: Start\n---\nHi.\n===\n")
    Path("b.yarn").write_text("title: Help\n---\nHello.\n===\n")
    saved = Project([first])
    assert list(saved.script(first)) == ["Start"]
    edited = saved.with_unsaved({first: "title: Start\n---\n<<jump Help>>\n===\n"})
    assert list(edited.script(first)) == ["Start", "Help"]
