"""Writing Yarn in the page."""

import pytest
from browser import expect_boxes, held, open_line, open_page, pick, save_by_rename, settle, write
from playwright.sync_api import expect

START, END = "title: Start\n---\nHello.\n===", "title: End\n---\nBye.\n==="
NEW = "title: New\n---\nFresh\n==="


@pytest.fixture
def story(tmp_path):
    (path := tmp_path / "a.yarn").write_bytes(f"{START}\n{END}\n".encode())
    return path


@pytest.mark.parametrize("both", [f"{START}\n{NEW}", f"{NEW}\n{START}"])
def test_typing_goes_on_in_a_new_node_through_its_save(page, serve, story, both):
    (other := story.with_name("b.yarn")).write_text(story.read_text().replace(": ", ": B"))
    open_page(page, serve(story.parent))
    for key, path, prefix in ("Control+s", story, ""), ("Control+Shift+s", other, "B"):
        typed, end = (text.replace(": ", f": {prefix}") for text in (both, END))
        page.select_option("#file", path.name)
        settle(page)
        write(page, typed)
        page.evaluate("at => text.setSelectionRange(at, at)", typed.index("Fresh") + 5)
        with held(page, "save"):
            page.keyboard.press(key)
            page.keyboard.type(" bread")
        expect(page.locator("#place")).to_have_text(f"{path.name}, node {prefix}New")
        settle(page)
        expect(page.locator("#save-status")).to_have_text("Unsaved")
        page.keyboard.type("!")
        page.keyboard.press(key)
        expect(page.locator("#save-status")).to_have_text("Saved")
        assert path.read_text() == f"{typed}\n{end}\n".replace("Fresh", "Fresh bread!")


def test_a_fault_in_an_unsaved_new_node_leaves_the_others_their_boxes(page, serve, story):
    open_line(page, serve(story), f"{START}\n{NEW}".replace("Fresh", "<<if"))
    pick(page, 1)
    expect_boxes(page, "Bye.")


def test_typing_starts_in_the_node_tab_indents_and_enter_keeps_indentation(page, serve, story):
    open_page(page, serve(story))
    page.focus("#text")
    page.keyboard.type("\n-> Yes\n")
    page.keyboard.press("Tab")
    page.keyboard.type("Good.\nVery good.\n")
    page.keyboard.press("Shift+Tab")
    page.keyboard.type("-> No")
    text = START.replace("Hello.", "Hello.\n-> Yes\n    Good.\n    Very good.\n-> No")
    expect(page.locator("#text")).to_have_value(text)
    for key in ("Home", "Shift+ArrowUp", "Shift+ArrowUp", "Shift+Tab"):
        page.keyboard.press(key)
    expect(page.locator("#text")).to_have_value(text.replace("    ", ""))
    for key in ("Control+z", "Escape", "Tab"):
        page.keyboard.press(key)
    expect(page.locator("#revert")).to_be_focused()
    for key in ("Shift+Tab", "Shift+Tab"):
        page.keyboard.press(key)
    expect(page.locator("#text")).not_to_be_focused()
    expect(page.locator("#text")).to_have_value(text)


def test_a_deleted_nodes_draft_is_not_passed_off_as_another_of_its_group(page, serve, tmp_path):
    one, two, three, other = (
        f"title: Mira\nwhen: $day == {at}\n---\n{words}\n===\n"
        for at, words in enumerate(["A stranger!", "Any luck?", "Light at last!", "So rich!"])
    )
    (file := tmp_path / "a.yarn").write_text(one + two + three)
    open_page(page, serve(file) + "#id=Mira (2)")
    write(page, two.replace("luck", "news").strip())
    save_by_rename(file, one + three)
    expect(page.locator("#save-status")).to_have_text("Gone from disk")
    expect(page.locator("#lines [aria-selected=true]")).to_have_count(0)
    save_by_rename(file, one + other + three)
    expect(page.locator("#conflict")).to_contain_text("may not be the text")
    expect(page.locator("#conflict pre").first).to_contain_text("So rich!")
    page.get_by_role("button", name="Save mine here anyway").click()
    expect(page.locator("#save-status")).to_have_text("Saved")
    assert file.read_text() == one + two.replace("luck", "news") + three


def test_an_empty_file_takes_nodes_and_a_save_keeps_the_new_row(page, serve, story):
    story.write_text("")
    open_page(page, serve(story))
    page.click("#text")
    for node in (f"{START}\n", END):
        page.keyboard.type(node)
        page.keyboard.press("Control+s")
        expect(page.locator("#save-status")).to_have_text("Saved")
    expect_boxes(page, "Bye.")
    assert story.read_text().strip() == f"{START}\n{END}"


def test_a_finding_at_a_rows_end_is_in_view_numbered_and_mended_in_its_row(page, serve, story):
    ways = "".join(f"-> Way {at}\n    <<jump End>>\n" for at in range(20))
    text = f"{END}\n" + START.replace("Hello.", f"{ways}Hello {{1 + 2\nGo.")
    story.write_text(text)
    page.set_viewport_size({"width": 1366, "height": 650})
    open_page(page, serve(story))
    pick(page, 1)
    expect(finding := page.locator("#findings .error")).to_be_in_viewport(ratio=1)
    expect(finding).to_contain_text("line 47")
    finding.click()
    mark, row = page.locator("#marks .error"), page.locator("#rows .error")
    expect(mark).to_have_text("2")
    expect(mark).to_be_in_viewport()
    assert row.evaluate("it => it.parentNode.start + [...rows.children].indexOf(it)") == 47
    assert abs(mark.bounding_box()["y"] - row.bounding_box()["y"]) < 6
    page.keyboard.type("}")
    page.keyboard.press("Control+s")
    expect(page.locator("#save-status")).to_have_text("Saved")
    assert story.read_text() == text.replace("+ 2", "+ 2}")


def test_a_finding_marks_only_what_is_at_fault(page, serve, story):
    story.write_text(START.replace("Hello.", "😀[color=nope]Hello[/color]"), encoding="utf-8")
    open_page(page, serve(story))
    expect(page.locator("#marks .warning")).to_have_text("[color=nope]")
