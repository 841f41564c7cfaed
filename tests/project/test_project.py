"""Unsaved text is laid over the disk, and files are read again only when they have changed."""

import time
from pathlib import Path

from editing import boxes, start, type_in
from support import files_opened, work_of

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


def test_a_file_is_read_once(game_folder, monkeypatch):
    now = time.time_ns  # A file that has only just been written is read again, to be sure.
    monkeypatch.setattr(time, "time_ns", lambda: now() + 60 * 10**9)
    preview = start(game_folder)
    assert boxes(view(preview, MILL, 0)) == ["Mill zero.", "Two."]
    with files_opened() as opened:
        type_in(preview, ROOM, 0, "Typed.")
        assert boxes(view(preview, MILL, 0)) == ["Mill zero.", "Two."]
    assert game_folder / MILL not in opened
    (game_folder / MILL).write_text("Changed.")
    assert boxes(view(preview, MILL, 0)) == ["Changed."]


def test_results_are_kept_until_a_file_that_they_depend_on_changes(game_folder):
    (game_folder / MILL).write_text("Zero.\n\n|goto,-2|" + "\n|goto,-3|" * 100)
    (game_folder / COMMON).write_text("Zero.\nOne.\nTwo.")
    preview = start(game_folder)

    def work_after_typing_in(file):
        type_in(preview, file, 0, "Typed.")
        return work_of(view, preview, MILL, 2)

    assert codes(preview, MILL, 2) == []
    assert work_after_typing_in(ROOM) < 0.7 * work_after_typing_in(COMMON)
