"""Writing Yarn in the page."""

import pytest
from browser import expect_boxes, held, open_line, open_page, pick, settle
from playwright.sync_api import expect

START, END = "title: Start\n---\nHello.\n===", "title: End\n---\nBye.\n==="
NEW = "title: New\n---\nFresh\n==="


@pytest.fixture
def story(tmp_path):
    (path := tmp_path / "a.yarn").write_bytes(f"{START}\n{END}\n".encode())
    return path


@pytest.mark.parametrize("key", ["Control+s", "Control+Shift+s"])
@pytest.mark.parametrize("both", [f"{START}\n{NEW}", f"{NEW}\n{START}"])
def test_typing_goes_on_in_a_new_node_through_its_save(page, serve, story, both, key):
    open_line(page, serve(story), both)
    page.evaluate("at => text.setSelectionRange(at, at)", both.index("Fresh") + 5)
    with held(page, "save"):
        page.keyboard.press(key)
        page.keyboard.type(" bread")
    expect(page.locator("#place")).to_have_text("a.yarn, node New")
    settle(page)
    expect(page.locator("#save-status")).to_have_text("Unsaved")
    page.keyboard.type("!")
    page.keyboard.press(key)
    expect(page.locator("#save-status")).to_have_text("Saved")
    assert story.read_text() == f"{both}\n{END}\n".replace("Fresh", "Fresh bread!")


def test_a_fault_in_an_unsaved_new_node_leaves_the_others_their_boxes(page, serve, story):
    open_line(page, serve(story), f"{START}\n{NEW}".replace("Fresh", "<<if"))
    pick(page, 1)
    expect_boxes(page, "Bye.")
