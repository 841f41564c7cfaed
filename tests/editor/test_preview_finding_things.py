"""Search, links and State, in a browser."""

from browser import expect_boxes, open_page, settle
from playwright.sync_api import expect

SELECTED = "text => text.value.slice(text.selectionStart, text.selectionEnd)"


def test_a_phrase_is_marked_opened_and_selected(page, serve, game_folder):
    (game_folder / "Maps" / "Mill.txt").write_text("Zero.\n𝄞 A new |color,1|wheel!", "utf-8")
    open_page(page, serve(game_folder))
    page.fill("#search", "new wheel")
    expect(page.locator("#lines mark")).to_have_text("new wheel")
    page.press("#search", "Enter")
    expect(page.locator("#place")).to_contain_text("Maps/Mill.txt, id 1")
    settle(page)
    assert page.locator("#text").evaluate(SELECTED) == "new |color,1|wheel"


def test_an_option_is_followed_by_its_label_and_back(page, serve, tmp_path):
    (tmp_path / "a.toml").write_text('start = "So?|prompt,rest=Tell the rest|"\nrest = "Later."')
    open_page(page, serve("a.toml"))
    page.get_by_role("button", name="Tell the rest").click()
    expect_boxes(page, "Later.")
    page.get_by_role("button", name="Tell the rest").click()
    expect_boxes(page, "So?")


def test_a_bad_entry_of_state_leaves_boxes_and_findings(page, serve, game_folder):
    (game_folder / "ActionCommands.txt").write_text("|var,0| |color,1|left")
    open_page(page, serve(game_folder))
    page.fill("#state", "flag.99999=true\nvar.0=7")
    expect(page.get_by_text("the game has only flag.0 to flag.749")).to_be_visible()
    expect_boxes(page, "7 left")
    expect(page.locator("#findings")).to_have_text("None.")
