"""Drafts and the selection follow their text, and nothing typed is lost."""

import json
import shutil
import sys
from pathlib import Path

import pytest
from editing import boxes, drafts_folder, drafts_of, pick, refusals, start, type_in, type_over
from translator import Translator

RELEASED = Path(__file__).parents[1] / "data/drafts-1"


@pytest.fixture
def folder(tmp_path):
    (folder := tmp_path / "Dialogues0").mkdir()
    return folder


@pytest.fixture(params=["running", "restarted"])
def later(request, tmp_path):
    """Gives the preview that looks at a changed disk: the same one, or a new one."""

    def preview_after(preview):
        return preview if request.param == "running" else start(preview.path, tmp_path / "state")

    return preview_after


def write(file, letters):
    """A letter is a line, and `_` an empty one."""
    file.write_text("".join(f"{each * 6}\n".replace("_", "") for each in letters))


def test_three_edits_and_the_selection_follow_an_inserted_line(folder, tmp_path, later):
    write(file := folder / "MenuText.txt", "ab_cd")
    preview = start(folder, tmp_path / "state")
    anchors = [type_in(preview, "", id, f"typed {id}") for id in (1, 2, 3)]
    write(file, "xab_cd")
    preview = later(preview)
    assert [preview.view({"anchor": it})["selection"]["id"] for it in anchors] == ["2", "3", "4"]
    assert refusals(preview) == []
    assert file.read_text().split("\n")[1:6] == ["a" * 6, "typed 1", "typed 2", "typed 3", "d" * 6]


@pytest.mark.parametrize(
    ("before", "id", "after", "new_id", "status"),
    [
        ("abc", 2, "bc", 1, "edited"),
        ("abcd", 0, "bcda", 3, "edited"),
        ("a_bcde", 1, "cdea_b", 4, "edited"),
        ("abc", 1, "abcb", 1, "edited"),
        ("a___b", 2, "xya___b", 4, "edited"),
        ("a___b", 3, "ax__b", 3, "edited"),
        ("__cc", 1, "__ccc", 1, "edited"),
        ("abc", 1, "abbc", 1, "conflict"),
        ("a___b", 2, "a____b", 2, "conflict"),
        ("a___b", 3, "a__b", 2, "conflict"),
        ("a_b", 1, "axb_", 3, "conflict"),
        ("abc", 1, "axc", 1, "conflict"),
        ("abcd", 1, "axcdb", 4, "conflict"),
        ("abc", 1, "ac", 1, "stranded"),
        ("a_b_", 1, "ab_", 1, "stranded"),
        ("abc", 1, "", 1, "stranded"),
    ],
)
def test_a_line_is_followed_or_held_back(
    folder, tmp_path, later, before, id, after, new_id, status
):
    write(file := folder / "MenuText.txt", before)
    preview = start(folder, tmp_path / "state")
    type_in(preview, "", id, "typed")
    write(file, after)
    preview = later(preview)
    assert drafts_of(preview) == [("MenuText.txt", str(new_id), "typed", status)]
    if status != "edited":
        assert len(refusals(preview)) == 1 and "typed" not in file.read_text()
        write(file, before)
        assert drafts_of(preview) == [("MenuText.txt", str(id), "typed", "edited")]


def test_a_line_that_is_reworded_and_shifted_is_a_conflict(folder):
    (file := folder / "MenuText.txt").write_text("The mill is shut.\nBye.\n")
    preview = start(folder)
    type_in(preview, "", 0, "typed")
    file.write_text("Hello!\nThe mill is shut today.\nBye.\n")
    assert drafts_of(preview) == [("MenuText.txt", "1", "typed", "conflict")]


def test_a_keystroke_that_races_the_disk_lands_on_its_text(folder):
    write(file := folder / "MenuText.txt", "ab_c")
    preview = start(folder)
    selections = [pick(preview, "", id) for id in (0, 1, 2)]
    write(file, "xay__c")
    for selection in selections:
        preview.view({"anchor": selection["anchor"]})
        type_over(preview, selection, "typed")
    assert [(it[1], it[3]) for it in drafts_of(preview)] == [
        ("1", "edited"),
        ("2", "conflict"),
        ("3", "conflict"),
    ]


def test_a_keystroke_reaches_a_restarted_server(folder):
    write(file := folder / "MenuText.txt", "ab__")
    preview = start(folder)
    line, empty = pick(preview, "", 1), pick(preview, "", 3)
    write(file, "xab__")
    preview = start(folder)
    type_over(preview, line, "ty")
    type_over(preview, {**line, "text": "ty"}, "typed")
    type_over(preview, empty, "filled")
    assert [it[1:] for it in drafts_of(preview)] == [
        ("2", "typed", "edited"),
        ("3", "filled", "conflict"),
    ]


@pytest.mark.parametrize(
    ("after", "id", "status"),
    [
        ('new = "N"\nshop = "Buy!"\nbye = "Bye."', "shop", "edited"),
        ('[town]\nshop = "Buy!"\nbye = "Bye."', "town.shop", "edited"),
        ('a = "Buy!"\nb = "Buy!"\nbye = "Bye."', "a", "conflict"),
        ('shop = "Sell!"\nbye = "Buy!"', "shop", "conflict"),
        ('bye = "Buy!"', "shop", "stranded"),
    ],
)
def test_a_toml_key_is_followed(tmp_path, later, after, id, status):
    (file := tmp_path / "a.toml").write_text('shop = "Buy!"\nbye = "Bye."')
    preview = start(file, tmp_path / "state")
    type_in(preview, "", "shop", "typed")
    file.write_text(after)
    assert drafts_of(later(preview)) == [("a.toml", id, "typed", status)]


def test_a_yarn_node_is_followed(tmp_path, later):
    def node(title, words):
        return f"title: {title}\nwhen: always\n---\n{words}\n===\n"

    (file := tmp_path / "a.yarn").write_text(node("A", "One.") + node("B", "Two."))
    preview = start(file, tmp_path / "state")
    type_in(preview, "", "A", "first")
    type_in(preview, "", "B", "second")
    file.write_text(node("A", "New.") + node("A", "One.") + node("C", "Two."))
    assert sorted(drafts_of(later(preview))) == [
        ("a.yarn", "A (2)", "first", "edited"),
        ("a.yarn", "C", "second", "conflict"),
    ]


NODES = {
    "a": "title: Mira\nwhen: once\n---\nMira: A stranger! What shall I call you?\n===",
    "b": "title: Mira\nwhen: $met\n---\nMira: Any luck with the lantern?\n===",
    "B": "title: Mira\nwhen: $met\n---\nMira: Any luck with the old lantern?\n===",
    "c": "title: Mira\nwhen: $lit\n---\nMira: Light at last! Thank you.\n===",
    "C": "title: Mira\nwhen: $lit\n---\nMira: Light at last! Thank you, friend.\n===",
    "x": "title: Mira\nwhen: $rain\n---\nMira: Come in, quickly.\n===",
    "o": "title: Odo\n---\nOdo: Hm.\n===",
}
CHANGED, DOUBTFUL = "has changed on disk", "may not be the text"


@pytest.mark.parametrize(
    ("before", "id", "after", "new_id", "why"),
    [
        ("abco", "Mira (2)", "aco", "Mira (2)", "no longer in"),
        ("abco", "Mira (2)", "aCo", "Mira (2)", "no longer in"),
        ("bco", "Mira", "co", "Mira", "no longer in"),
        ("abco", "Mira (2)", "bcao", "Mira", ""),
        ("abco", "Mira (2)", "axbco", "Mira (3)", ""),
        ("abco", "Mira (2)", "bo", "Mira", ""),
        ("abco", "Mira (2)", "aBco", "Mira (2)", CHANGED),
        ("abco", "Mira (2)", "axBco", "Mira (3)", CHANGED),
        ("abco", "Mira (2)", "acBo", "Mira (3)", CHANGED),
        ("bo", "Mira", "xBo", "Mira (2)", CHANGED),
        ("abco", "Mira (2)", "axco", "Mira (2)", DOUBTFUL),
    ],
)
def test_a_node_of_a_group_is_followed(tmp_path, later, before, id, after, new_id, why):
    (file := tmp_path / "a.yarn").write_text("\n".join(map(NODES.get, before)))
    preview = start(file, tmp_path / "state")
    anchor = type_in(preview, "", id, mine := NODES["b"].replace("luck", "news"))
    file.write_text(text := "\n".join(map(NODES.get, after)))
    preview = later(preview)
    selection = preview.view({"anchor": anchor})["selection"]
    assert selection["id"] == new_id and why in (selection["why"] or "")
    assert len(refusals(preview)) == bool(why)
    assert file.read_text() == (text if why else text.replace(NODES["b"], mine))


def test_consent_to_overwrite_a_change_does_not_cover_a_later_doubt(folder):
    write(file := folder / "MenuText.txt", "abc")
    preview = start(folder)
    anchor = type_in(preview, "", 1, "typed")
    write(file, "axc")
    seen = pick(preview, anchor=anchor)
    write(file, "axyc")
    consent = {"anchor": anchor, "force": "1", "overwrite": "x" * 6}
    assert DOUBTFUL in refusals(preview, **consent, why=seen["why"])[0][1]
    assert refusals(preview, **consent, why=pick(preview, anchor=anchor)["why"]) == []


def test_renumbered_jumps_do_not_pass_a_draft_to_the_next_line(folder):
    (file := folder / "MenuText.txt").write_text("A.\n|goto,4|\nB.\n|goto,5|\nC.\nD.")
    preview = start(folder)
    type_in(preview, "", 3, "typed")
    file.write_text("New.\nA.\n|goto,5|\nB.\n|goto,6|\nC.\nD.")
    assert drafts_of(preview) == [("MenuText.txt", "4", "typed", "conflict")]


@pytest.mark.parametrize(
    ("name", "after", "id"),
    [("a.txt", "xab_cb", "5"), ("z.txt", "ab_cb", "4"), ("z.txt", "xab_cb", "5")],
)
def test_a_selection_without_a_draft_is_followed(folder, tmp_path, later, name, after, id):
    (folder / "settext.toml").write_text('scripts = ["*.txt"]')
    write(file := folder / "a.txt", "ab_cb")
    write(folder / "copy.txt", "ab_cb")
    preview = start(folder, tmp_path / "state")
    seen = {key: pick(preview, "a.txt", 4)[key] for key in ("anchor", "file", "id")}
    write(file.rename(folder / name), after)
    preview = later(preview)
    assert [preview.view(seen)["selection"][key] for key in ("file", "id")] == [name, id]
    preview.edit({**seen, "was": "b" * 6, "text": "typed"})
    assert drafts_of(preview) == [(name, id, "typed", "edited")]


@pytest.mark.parametrize(
    ("files", "name", "status"),
    [
        ({}, "a.txt", "stranded"),
        ({"new.txt": "xy"}, "a.txt", "stranded"),
        ({"one.txt": "abc", "two.txt": "abc"}, "one.txt", "conflict"),
    ],
)
def test_a_deleted_files_draft_goes_to_no_other(folder, tmp_path, later, files, name, status):
    (folder / "settext.toml").write_text('scripts = ["*.txt"]')
    write(folder / "a.txt", "abc")
    write(folder / "copy.txt", "abc")
    preview = start(folder, tmp_path / "state")
    type_in(preview, "a.txt", 1, "typed")
    for each, letters in files.items():
        write(folder / each, letters)
    (folder / "a.txt").unlink()
    assert drafts_of(later(preview)) == [(name, "1", "typed", status)]


def test_what_is_kept_for_selections_is_bounded_and_spares_a_drafts_version(folder, tmp_path):
    write(file := folder / "MenuText.txt", "ab_c_d")
    preview = start(folder, tmp_path / "state")
    type_in(preview, "", 4, "typed")
    for count in range(70):
        file.write_text(f"Take {count}.")
        pick(preview)
    for name in ("selections", "versions"):
        assert len(list(drafts_folder(tmp_path / "state").with_name(name).iterdir())) < 55
    write(file, "ab_c_d")
    assert drafts_of(start(folder, tmp_path / "state"))[0][1:] == ("4", "typed", "edited")


MIRA = "title: Mira\nwhen: always\n---\nAny luck?\n===\n"


@pytest.mark.parametrize(
    ("name", "old", "new", "id", "status"),
    [
        ("lines.txt", "", "", "3", "edited"),
        ("lines.txt", "", "Cold?\nI am.\n", "5", "edited"),
        ("lines.txt", "I am.\nGood", "Good", "3", "stranded"),
        ("keys.toml", "", 'cart = "Buy!"\n', "stall", "edited"),
        ("keys.toml", 'stall = "Buy!"', "", "stall", "stranded"),
        ("nodes.yarn", "", MIRA.replace("luck", "news"), "Mira (3)", "edited"),
        ("nodes.yarn", MIRA, "", "Mira (2)", "conflict"),
        ("units.txt", "", "", "units:3#1", "edited"),
        ("units.txt", "", "Cold?\nI am.\n", "units:5#1", "edited"),
        ("units.txt", "I am.\nGood", "Good", "units:3#1", "conflict"),
    ],
)
def test_drafts_of_version_1_are_followed(tmp_path, name, old, new, id, status):
    shutil.copytree(RELEASED, tmp_path, dirs_exist_ok=True)
    shutil.copytree(RELEASED / "drafts", drafts_folder(state := tmp_path / "state"))
    for each in drafts_folder(state).iterdir():
        each.write_text(each.read_text().replace("PROJECT", tmp_path.as_posix()))
    (file := tmp_path / name).write_text(file.read_text().replace(old, new, 1))
    for _ in "as it was kept", "as it is kept again":
        if name == "units.txt":
            preview = Translator(tmp_path / "pl.po", file, state).preview
        else:
            preview = start(file, state)
        [(_, now, text, verdict)] = drafts_of(preview)
        assert (now, verdict) == (id, status)
    assert len(refusals(preview)) == (status != "edited")
    saved = (tmp_path / "pl.po" if name == "units.txt" else file).read_text()
    assert (text in saved) == (status == "edited")


def test_a_renamed_file_is_followed_and_a_deleted_one_is_waited_for(game_folder, tmp_path, later):
    shutil.copytree(game_folder, game_folder.with_name("Dialogues4"))
    preview, maps = start(game_folder.parent, tmp_path / "state"), game_folder / "Maps"
    anchor = type_in(preview, "Maps/Mill.txt", 2, "typed")
    (maps / "Mill.txt").rename(maps / "Barn.txt")
    preview = later(preview)
    assert drafts_of(preview) == [("Maps/Barn.txt", "2", "typed", "edited")]
    data = (maps / "Barn.txt").read_bytes()
    (maps / "Barn.txt").unlink()
    preview = later(preview)
    view = preview.view({"anchor": anchor, "language": "en"})
    assert (view["selection"]["status"], view["lines"], view["shown"]) == ("stranded", [], None)
    (maps / "Barn.txt").write_bytes(data)
    assert refusals(preview) == [] and (maps / "Barn.txt").read_text().endswith("typed")


@pytest.mark.parametrize("aside", ["Mill.txt~", ".Mill.txt.swp", "Mill.txt.tmp", "sedA1b2"])
def test_a_save_by_rename_with_a_look_in_the_middle(game_folder, aside):
    preview, mill = start(game_folder), game_folder / "Maps" / "Mill.txt"
    selected = pick(preview, "Maps/Mill.txt", 0)["anchor"]
    type_in(preview, "Maps/Mill.txt", 2, "typed")
    text = mill.read_text()
    mill.rename(mill.with_name(aside))
    preview.view({"anchor": selected})
    mill.write_text(f"New.\n{text}")
    assert drafts_of(preview) == [("Maps/Mill.txt", "3", "typed", "edited")]
    selection = preview.view({"anchor": selected})["selection"]
    assert (selection["file"], selection["id"]) == ("Maps/Mill.txt", "1")


def test_a_file_that_was_opened_alone_is_followed(tmp_path):
    write(file := tmp_path / "a.txt", "ab")
    preview = start(file, tmp_path / "state")
    type_in(preview, "", 1, "typed")
    renamed = file.rename(tmp_path / "b.txt")
    assert drafts_of(start(renamed, tmp_path / "state")) == [("b.txt", "1", "typed", "edited")]
    assert refusals(preview) == []
    assert renamed.read_text().endswith("typed\n") and not file.exists()
    assert pick(preview)["file"] == "b.txt"


def test_the_selection_is_found_in_a_file_that_is_opened_under_a_new_name(tmp_path):
    write(file := tmp_path / "a.txt", "abc")
    seen = {"anchor": pick(start(file, tmp_path / "state"), "", 1)["anchor"], "id": "1"}
    write(renamed := file.rename(tmp_path / "b.txt"), "xabc")
    assert pick(start(renamed, tmp_path / "state"), "a.txt", **seen)["id"] == "2"


def test_a_draft_says_so_if_its_file_is_there_but_not_open(tmp_path):
    (folder := tmp_path / "game").mkdir()
    for name in ("a.txt", "b.txt"):
        (folder / name).write_text("One.|next|\nTwo.\n")
    type_in(start(folder, tmp_path / "state"), "a.txt", 1, "typed")
    (folder / "a.txt").write_text("One.\nTwo.\n")  # Nothing marks it as a script now.
    assert "preview that file" in refusals(start(folder, tmp_path / "state"))[0][1]
    assert refusals(start(folder / "a.txt", tmp_path / "state")) == []
    assert (folder / "a.txt").read_text() == "One.\ntyped\n"


def test_two_tabs_in_one_line_lose_nothing(folder, tmp_path):
    write(folder / "MenuText.txt", "a")
    preview = start(folder, tmp_path / "state")
    seen = pick(preview)
    type_over(preview, seen, "fir")
    type_over(preview, seen, "first")  # The answer to the last was lost.
    assert pick(preview)["others"] == []
    anchor = type_over(preview, seen, "second", "two")
    assert refusals(preview) == []
    preview = start(folder, tmp_path / "state")
    assert (pick(preview)["saved"], pick(preview)["others"]) == ("second", ["first"])
    preview.discard({"anchor": anchor, "others": "1"})
    assert drafts_of(preview) == []


def test_two_previews_share_the_drafts_of_a_file(game_folder, tmp_path):
    mill, state = game_folder / "Maps" / "Mill.txt", tmp_path / "state"
    whole, alone = start(game_folder, state), start(mill, state)
    unrelated = start(game_folder / "Items.txt", state)
    selected, revision = pick(alone, "", 0), alone.revision({})
    type_in(whole, "Maps/Mill.txt", 0, "one")
    assert alone.revision({}) != revision
    type_in(alone, "", 2, "two")
    assert alone.view({"anchor": selected["anchor"]})["selection"]["text"] == "one"
    assert [it[2] for it in drafts_of(whole)] == ["one", "two"] and drafts_of(unrelated) == []
    assert refusals(whole) == []
    assert drafts_of(alone) == [] and list(drafts_folder(state).iterdir()) == []


def test_unsaved_edits_count_where_they_are_jumped_to(game_folder):
    for opened, name in ((game_folder, "Maps/Mill.txt"), (game_folder / "Maps/Mill.txt", "")):
        preview = start(opened)
        type_in(preview, "CommonDialogue.txt", 1, "Typed.")
        view = preview.view({"file": name, "id": "2", "query": "typed"})
        assert boxes(view)[-1].endswith("Typed.") and view["search"]["total"] == 1


@pytest.mark.parametrize(
    "damage", [b"", b'{"version": 1, "text": "my wo', b"[]", b'{"version": 1}']
)
def test_a_damaged_draft_is_kept_aside(folder, tmp_path, damage):
    write(folder / "MenuText.txt", "ab")
    drafts = drafts_folder(state := tmp_path / "state")
    preview = start(folder, state)
    anchor = type_in(preview, "", 0, "one")
    type_in(preview, "", 1, "two")
    (drafts / f"{anchor}.json").write_bytes(damage)
    preview = start(folder, state)
    assert [it[2] for it in drafts_of(preview)] == ["two"]
    [aside] = drafts.glob("*.damaged")
    assert aside.read_bytes() == damage and str(aside) in preview.view({})["notices"][0]


def test_a_draft_is_private_and_a_newer_one_is_left_alone(folder, tmp_path):
    write(folder / "MenuText.txt", "a")
    drafts = drafts_folder(state := tmp_path / "state")
    anchor = type_in(start(folder, state), "", 0, "one")
    record = json.loads((file := drafts / f"{anchor}.json").read_text())
    assert (record["version"], record["text"], record["started_from"]) == (2, "one", "aaaaaa")
    if sys.platform != "win32":
        assert [each.stat().st_mode & 0o777 for each in (drafts, file)] == [0o700, 0o600]
    file.write_text(json.dumps({**record, "version": 3}))
    assert "newer settext" in start(folder, state).view({})["notices"][0] and file.exists()


def test_the_page_is_told_while_drafts_cannot_be_kept(folder, tmp_path):
    write(folder / "MenuText.txt", "ab")
    (obstacle := tmp_path / "state").write_text("")
    preview = start(folder, obstacle)
    type_in(preview, "", 0, "one")
    type_in(preview, "", 1, "two")
    assert "will not outlive" in preview.view({})["notices"][0]
    obstacle.unlink()
    assert preview.view({})["notices"] == []
    shutil.rmtree(obstacle)
    assert len(drafts_of(preview)) == len(drafts_of(start(folder, obstacle))) == 2
