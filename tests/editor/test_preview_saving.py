"""Saving from the preview: what is written, and what is refused."""

import os
import sys

import pytest
from editing import drafts_of, pick, refusals, start, type_in

NODES = "// A tale\r\ntitle: A\r\n---\r\nOne.\n===\r\n\r\ntitle: B\r\n---\r\nTwo.\r\n==="
posix_only = pytest.mark.skipif(sys.platform == "win32", reason="needs links and modes")


@pytest.mark.parametrize(
    ("name", "before", "id", "text", "after"),
    [
        ("a.txt", "a\r\nb\nc", 1, "é", "a\r\né\nc"),
        ("a.txt", "a\rb\nc\r", 1, "x\u2028y", "a\rb\nx\u2028y\r"),
        ("Items.txt", "Leaf@old@A leaf.@a\n", 0, "Leaf@old@Green.@a", "Leaf@old@Green.@a\n"),
        ("a.toml", "# c\r\na = 'x' # d\r\n", "a", "it's\n", '# c\r\na = "it\'s\\n" # d\r\n'),
        ("a.toml", '#\r\na = """\nx\ny\r\n"""', "a", "x\nz\n", '#\r\na = """\nx\nz\r\n"""'),
        ("a.yarn", NODES, "B", "title: B\n---\nX\nY\n===", NODES.replace("Two.", "X\r\nY")),
        ("a.yarn", NODES, "A", "// A tale\ntitle: C\n---\nOne.\n===", NODES.replace(": A", ": C")),
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_every_other_byte_stays(tmp_path, name, before, id, text, after, encoding):
    (file := tmp_path / name).write_bytes(before.encode(encoding))
    preview = start(file)
    anchor = type_in(preview, name, id, text)
    assert preview.save({"anchor": anchor})["saved"] == [anchor]
    assert file.read_bytes() == after.encode(encoding)
    view = preview.view({"anchor": anchor})
    assert (view["selection"]["saved"], view["drafts"]) == (text, [])
    assert os.listdir(tmp_path) == [name]


def test_a_comment_may_follow_a_node(tmp_path):
    (file := tmp_path / "a.yarn").write_bytes(NODES.encode())
    preview = start(file)
    anchor = type_in(preview, "a.yarn", "A", "// A tale\ntitle: A\n---\nOne.\n===\n// Act two")
    assert refusals(preview, anchor=anchor) == []
    assert file.read_bytes() == NODES.replace("===\r", "===\r\n// Act two\r").encode()
    view = preview.view({"anchor": anchor})
    assert (view["selection"]["id"], view["drafts"]) == ("A", [])


def test_a_node_can_become_two_while_the_next_has_a_draft(tmp_path):
    (file := tmp_path / "a.yarn").write_bytes(NODES.encode())
    preview = start(file)
    type_in(preview, "a.yarn", "B", later := "title: B\n---\nLater.\n===")
    first = type_in(preview, "a.yarn", "A", "title: N\n---\nNew.\n===\ntitle: A\n---\nOld.\n===")
    assert refusals(preview, anchor=first) == []
    assert [line["id"] for line in preview.view({})["lines"]] == ["N", "A", "B"]
    assert preview.view({"anchor": first})["selection"]["id"] == "A"
    assert drafts_of(preview) == [("a.yarn", "B", later, "edited")]


@pytest.mark.parametrize(
    ("name", "before", "encoding", "id", "text", "cause"),
    [
        ("a.txt", "a\nb\n", None, 0, "x\ny", "line break"),
        ("a.txt", "a\nb\n", None, 0, "x\r", "line break"),
        ("a.txt", "a\nb\n", None, 0, "x\0", "NUL"),
        ("a.txt", "a\nb\n", None, 0, "x\ud83d", "U+D83D"),
        ("a.toml", "a = 'x'", None, "a", "x\udc00", "U+DC00"),
        ("a.txt", "a\nb", None, 1, "", "number of its lines"),
        ("a.txt", "a\nb\n", None, 0, "\ufeffx", "read back"),
        ("a.txt", "a\nb\n", "cp1252", 1, "żal", "cp1252, has no 'ż'"),
        ("a.txt", "a\nb\n", "shift_jis", 1, "¥5", "'¥' would read back"),
        ("a.yarn", NODES, None, "A", "title: A\n---\nOpen", "run into the next"),
    ],
)
def test_what_would_damage_the_file_is_refused(tmp_path, name, before, encoding, id, text, cause):
    (file := tmp_path / name).write_bytes(before.encode())
    preview = start(file, tmp_path / "state", encoding=encoding)
    type_in(preview, name, id, text)
    [(reason, message)] = refusals(preview)
    assert reason == "other" and cause in message
    assert file.read_bytes() == before.encode()
    assert drafts_of(start(file, tmp_path / "state")) == [(name, str(id), text, "edited")]


def test_saving_all_writes_what_it_can(tmp_path):
    (file := tmp_path / "a.txt").write_bytes(b"a\nb\nc\n")
    preview = start(file, encoding="cp1252")
    for id, text in enumerate(["é", "ż", "z"]):
        type_in(preview, "a.txt", id, text)
    assert len(refusals(preview)) == 1
    assert file.read_bytes() == b"\xe9\nb\nz\n"
    assert drafts_of(preview) == [("a.txt", "1", "ż", "edited")]


def test_a_row_gains_a_field_only_when_confirmed(game_folder):
    preview = start(game_folder)
    anchor = type_in(preview, "Items.txt", 0, "Leaf@old@A@leaf.@a")
    [(reason, message)] = refusals(preview)
    assert reason == "fields" and "from 4 to 5" in message
    assert refusals(preview, anchor=anchor, fields="1") == []
    assert (game_folder / "Items.txt").read_text().startswith("Leaf@old@A@leaf.@a\n")


def test_a_conflict_is_overwritten_only_as_it_was_seen(tmp_path):
    (file := tmp_path / "a.txt").write_text("a\nb\n")
    preview = start(file)
    anchor = type_in(preview, "a.txt", 1, "mine")
    file.write_text("A\ntheirs\n")
    assert refusals(preview)[0][0] == "conflict"
    seen = preview.view({"anchor": anchor})["selection"]
    assert (seen["text"], seen["saved"], seen["started_from"]) == ("mine", "theirs", "b")
    file.write_text("A\nnewer\n")
    assert refusals(preview, anchor=anchor, force="1", overwrite="theirs")[0][0] == "conflict"
    assert refusals(preview, anchor=anchor, force="1", overwrite="newer") == []
    assert file.read_text() == "A\nmine\n"


@posix_only
def test_a_link_and_a_mode_stay(tmp_path):
    (real := tmp_path / "real.txt").write_text("a\n")
    real.chmod(0o640)
    (link := tmp_path / "link.txt").symlink_to(real)
    preview = start(link)
    type_in(preview, "link.txt", 0, "b")
    assert refusals(preview) == []
    assert (link.is_symlink(), real.read_text(), real.stat().st_mode & 0o777) == (
        True,
        "b\n",
        0o640,
    )


def test_a_read_only_file_is_refused(tmp_path, monkeypatch):
    (file := tmp_path / "a.txt").write_text("a\n")
    preview = start(file)
    type_in(preview, "a.txt", 0, "b")
    monkeypatch.setattr(os, "access", lambda *_: False)  # A mode does not stop an administrator.
    assert refusals(preview) == [("other", "a.txt: cannot write it: it is read-only")]
    assert file.read_text() == "a\n" and len(drafts_of(preview)) == 1


@pytest.mark.parametrize("why", ["base's", "source", "--read-only", "playground"])
def test_what_is_never_written_to(game_folder, why):
    before = (file := game_folder / "AreaNames.txt").read_bytes()
    preview = start(
        None if why == "playground" else game_folder,
        base=why == "base's" and game_folder.parent,
        against=why == "source" and game_folder.parent,
        read_only=why == "--read-only",
    )
    anchor = type_in(preview, "", 0, "Changed")
    assert why in preview.view({"anchor": anchor})["saving"]["why_not"]
    assert why in refusals(preview, anchor=anchor, force="1", overwrite="Meadow")[0][1]
    assert file.read_bytes() == before and len(drafts_of(preview)) == 1


@posix_only
def test_no_link_leads_a_save_out_of_the_opened_folder(game_folder, tmp_path):
    (mod := tmp_path / "mod").mkdir()
    (mod / "Dialogues0").symlink_to(game_folder)
    preview = start(mod)
    type_in(preview, "AreaNames.txt", 0, "Changed")
    assert "outside what was opened" in refusals(preview)[0][1]
    assert (game_folder / "AreaNames.txt").read_text() == "Meadow"


def test_a_file_that_is_not_open_cannot_be_named(game_folder, tmp_path):
    (other := tmp_path / "other.txt").write_text("a\n")
    preview = start(game_folder)
    for name in (str(other), "../../other.txt"):
        preview.edit({"file": name, "id": "0", "was": "a", "text": "b"})
    assert len(refusals(preview)) == 2 and other.read_text() == "a\n"


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({}, 403),
        ({"Sec-Fetch-Site": "same-site"}, 403),
        ({"Origin": "http://localhost:81"}, 403),
        ({"Origin": "null"}, 403),
        ({"Origin": "{own}"}, 200),
        ({"Sec-Fetch-Site": "same-origin"}, 200),
    ],
)
def test_only_its_own_page_may_save(tmp_path, headers, status):
    (file := tmp_path / "a.txt").write_text("a\n")
    preview = start(file)
    type_in(preview, "a.txt", 0, "b")
    headers = {name: it.format(own=preview.origin) for name, it in headers.items()}
    answer = preview.post(
        "save", json={"all": "1"}, headers={"Preview-Key": preview.key, **headers}
    )
    assert answer.status_code == status
    assert pick(preview)["saved"] == ("b" if status == 200 else "a")
