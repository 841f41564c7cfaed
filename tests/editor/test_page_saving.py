"""Saving from the page, and what becomes of typed text when files and the server come and go."""

from urllib.parse import urlsplit

import pytest
from browser import expect_boxes, held, open_line, open_page, pick, save_by_rename, settle, write
from playwright.sync_api import expect

LINES = ["The mill is shut.", "Come back at dawn.", "Bring some grain.", "Mind the wheel."]


@pytest.fixture
def mill(tmp_path):
    (path := tmp_path / "Mill.txt").write_bytes("\r\n".join(LINES).encode())
    return path


def expect_status(page, words):
    expect(page.locator("#save-status")).to_have_text(words)


def expect_text(page, text):
    expect(page.locator("#text")).to_have_value(text)


def test_saving_changes_only_the_edited_text(page, serve, tmp_path):
    cases = [
        ("Mill.txt", "\ufeffShut.\r\nOpen.\r\n", "Shut.", "Zu.|line|Später."),
        ("Items.txt", "Leaf@old@A leaf.@a\nNut@old@A nut.@a", "A leaf.", "A green leaf."),
        ("a.toml", '# Mill\n[lines]\nshut = "Shut."  # at night\nopen = "Open."\n', "Shut.", "Zu."),
        ("a.yarn", "title: Start\r\n---\r\nOdo: Shut.\r\n===\r\n", "Shut.", "Zu."),
    ]
    (tmp_path / "settext.toml").write_text('scripts = ["*.txt", "a.toml"]')
    for name, content, _, _ in cases:
        (tmp_path / name).write_bytes(content.encode())
    open_page(page, serve("."))
    for name, content, old, new in cases:
        page.select_option("#file", name)
        settle(page)
        expect_status(page, "Saved")
        page.fill("#text", page.input_value("#text").replace(old, new))
        expect_status(page, "Unsaved")
        page.keyboard.press("Control+s")
        expect_status(page, "Saved")
        assert (tmp_path / name).read_bytes() == content.replace(old, new).encode()


def test_every_way_to_say_save(page, serve, mill):
    open_page(page, serve(mill))
    keys = [{"key": "s", "metaKey": True}, {"key": "S"}, {"key": "ы"}, {"key": "Ы"}]
    for index, key in enumerate([*keys, None]):
        page.fill("#text", f"Try {index}.")
        expect_status(page, "Unsaved")
        if key:
            held_keys = {"ctrlKey": "metaKey" not in key, "code": "KeyS"}
            page.dispatch_event("#text", "keydown", key | held_keys)
        else:
            page.click("#save")
        expect_status(page, "Saved")
        assert mill.read_text().splitlines() == [f"Try {index}.", *LINES[1:]]


def test_a_row_that_lost_a_field_is_saved_only_when_confirmed(page, serve, tmp_path):
    (items := tmp_path / "Items.txt").write_text("Leaf@old@A leaf.@a")
    open_line(page, serve(items), "Leaf@old@A leaf.@a@b")
    page.keyboard.press("Control+s")
    expect(page.locator("#refusal")).to_contain_text("Not saved")
    assert items.read_text() == "Leaf@old@A leaf.@a"
    page.click("text=Save anyway")
    expect_status(page, "Saved")
    assert items.read_text() == "Leaf@old@A leaf.@a@b"


def test_drafts_and_selection_follow_their_text_through_a_save_by_rename(page, serve, mill):
    open_page(page, serve(mill))
    for index in (1, 2, 3):
        pick(page, index)
        write(page, f"{LINES[index]} Now.")
    save_by_rename(mill, "\r\n".join(["A new first line.", *LINES]))
    expect(page.locator("#place")).to_have_text("Mill.txt, id 4")
    expect(page.locator("#file-line")).to_have_text("line 5 of the file")
    page.reload()
    expect_text(page, "Mind the wheel. Now.")
    expect(page.locator("#lines .edited b")).to_have_text(["2", "3", "4"])
    expect(page.locator("#file option")).to_have_text("● Mill.txt")
    expect(page.locator("#unsaved")).to_have_text("3 unsaved")
    page.click("#save-all")
    expect(page.locator("#notice")).to_contain_text("Saved 3 edits.")
    edited = [f"{line} Now." for line in LINES[1:]]
    assert mill.read_text().splitlines() == ["A new first line.", LINES[0], *edited]
    expect(page.locator("#lines .edited")).to_have_count(0)


def test_a_conflict_shows_both_versions_and_every_way_out(page, serve, mill):
    open_line(page, serve(mill), "The mill is open.")
    save_by_rename(mill, "\n".join(["The old mill is shut.", *LINES[1:]]))
    expect_status(page, "Changed on disk")
    versions = page.locator("#conflict pre")
    expect(versions).to_have_text(["The mill is open.", "The old mill is shut."])
    expect(page.locator("#conflict .differs")).to_have_text(["open", "old", "shut"])
    page.keyboard.press("Control+s")
    expect(page.locator("#notice")).to_contain_text("Mill.txt, id 0 is not saved")
    write(page, "The mill is open now.")
    expect(versions.first).to_have_text("The mill is open now.")
    assert mill.read_text().startswith("The old mill is shut.")

    page.click("text=Take the disk’s")
    expect_status(page, "Saved")
    expect_boxes(page, "The old mill is shut.")
    page.keyboard.press("Control+z")
    expect_status(page, "Changed on disk")
    page.click("text=Save mine")
    expect_status(page, "Saved")
    assert mill.read_text().splitlines() == ["The mill is open now.", *LINES[1:]]


def test_a_stranded_edit_can_be_copied_dropped_and_brought_back(page, serve, game_folder):
    open_page(page, serve(game_folder))
    page.select_option("#file", "Maps/Mill.txt")
    settle(page)
    write(page, "Hard work.")
    (game_folder / "Maps" / "Mill.txt").unlink()
    expect_status(page, "Gone from disk")
    expect_text(page, "Hard work.")
    expect_boxes(page)
    page.click("text=Drop it")
    expect(page.locator("#unsaved")).to_have_text("0 unsaved")
    expect_text(page, "")
    page.keyboard.press("Control+z")
    expect_status(page, "Gone from disk")

    page.select_option("#file", "Items.txt")
    page.click("#unsaved")
    expect(page.locator("#draft-list .stranded")).to_contain_text("Maps/Mill.txt, id 0")
    page.click("#drafts >> text=Copy")
    expect(page.locator("#notice")).to_contain_text("Copied")
    assert page.evaluate("navigator.clipboard.readText()") == "Hard work."
    page.click("#drafts >> text=Drop")
    expect(page.locator("#draft-list")).to_contain_text("no unsaved edits")
    page.click("text=Bring back")
    expect(page.locator("#draft-list .stranded")).to_contain_text("Hard work.")
    page.click("#drafts >> text=Open")
    expect_text(page, "Hard work.")


def test_text_typed_while_the_server_is_gone_is_sent_when_it_is_back(page, spawn, mill):
    address = spawn(mill)
    open_page(page, address)
    pick(page, 1)
    spawn.stop()
    page.keyboard.type(" Or at noon.")
    expect(page.locator("#trouble")).to_contain_text(f"--port {urlsplit(address).port}")
    expect(page.locator("#panes")).to_have_attribute("aria-busy", "true")
    page.keyboard.press("Alt+ArrowDown")
    page.keyboard.type(" Please.")
    assert page.evaluate("!dispatchEvent(new Event('beforeunload', {cancelable: true}))")
    again = spawn(mill)
    assert urlsplit(again).port == urlsplit(address).port and again != address
    open_page(page.context.new_page(), again)
    page.bring_to_front()
    expect_boxes(page, "Bring some grain. Please.")
    expect(page.locator("#trouble")).to_be_hidden()
    assert page.evaluate("dispatchEvent(new Event('beforeunload', {cancelable: true}))")
    page.keyboard.press("Control+Shift+s")
    expect_status(page, "Saved")
    assert mill.read_text().splitlines()[1:3] == [f"{LINES[1]} Or at noon.", f"{LINES[2]} Please."]


def test_text_over_the_limit_stays_in_the_editor_with_the_reason(page, serve, mill):
    open_line(page, serve(mill), "Short.")
    page.fill("#text", "long " * 60_000)
    expect(page.locator("#error")).to_contain_text("limit")
    page.keyboard.press("Control+s")
    expect(page.locator("#notice")).to_contain_text("Not saved")
    assert len(page.input_value("#text")) == 300_000
    page.keyboard.press("Control+z")
    settle(page)
    expect_text(page, "Short.")
    expect(page.locator("#error")).to_be_hidden()
    assert mill.read_text().splitlines() == LINES


def test_two_tabs_typing_in_one_line_lose_neither_text(page, serve, mill):
    open_page(page, address := serve(mill))
    open_page(other := page.context.new_page(), address)
    with held(page, "view"), held(page, "edit"):
        page.fill("#text", "From the first.")
        write(other, "From the second.")
    expect(page.locator("#others pre")).to_have_text("From the second.")
    expect_text(other, "From the first.")
    page.click("text=Forget it")
    expect(page.locator("#others")).to_be_hidden()
    expect_text(page, "From the first.")


def test_a_refusal_goes_when_its_cause_does(page, serve, tmp_path):
    (path := tmp_path / "a.toml").write_text('start = "Hello."\n')
    open_line(page, serve(path), "Typed.")
    save_by_rename(path, 'start = "Hello."\nbroken = "\n')
    expect_status(page, "File cannot be read")
    expect(page.locator("#stranded")).to_contain_text("read: a.toml, line 2 of the file")
    page.keyboard.press("Control+s")
    expect(page.locator("#notice")).to_contain_text("not saved")
    save_by_rename(path, 'start = "Hello."\n')
    expect_status(page, "Unsaved")
    expect(page.locator("#refusal")).to_be_hidden()
    expect(page.locator("#notice")).to_be_empty()


def test_an_old_address_locks_no_tab_out_and_the_new_one_loses_no_text(page, restartable, mill):
    old, other = restartable(mill), page.context.new_page()
    open_page(other, old)
    open_page(page, old)
    pick(page, 1)
    restartable.stop()
    new = restartable(mill)
    page.keyboard.type(" Or at noon.")
    expect(page.locator("#trouble")).to_contain_text("with its key")
    page.on("dialog", lambda it: it.accept())
    open_page(page, new)
    open_page(other, old)
    other.reload()
    pick(other, 1)
    expect_text(other, f"{LINES[1]} Or at noon.")
    page.keyboard.press("Control+Shift+s")
    expect_status(other, "Saved")
    assert mill.read_text().splitlines()[1] == f"{LINES[1]} Or at noon."


def test_read_only_says_so_and_what_is_typed_is_kept_but_never_saved(page, restartable, mill):
    open_line(page, restartable(mill, "--read-only"), "Only a trial.")
    expect_status(page, "Edited, read-only")
    expect(page.locator("#why-read-only")).to_contain_text("--read-only")
    expect(page.locator("#save:visible, #save-all:visible")).to_have_count(0)
    page.keyboard.press("Control+s")
    expect(page.locator("#notice")).to_contain_text("--read-only")
    assert mill.read_text().splitlines() == LINES
    restartable.stop()
    open_page(page, restartable(mill))
    pick(page, 1)
    write(page, "Meant.")
    page.keyboard.press("Control+Shift+s")
    expect_status(page, "Saved")
    assert mill.read_text().splitlines() == [LINES[0], "Meant.", *LINES[2:]]
    open_page(page, restartable(mill, "--read-only"))
    expect_text(page, "Only a trial.")
