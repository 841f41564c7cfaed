"""The page's editor: undo, the caret, Enter, input methods, and typing ahead of the server."""

import pytest
from browser import expect_boxes, held, open_line, open_page, pick, save_by_rename, settle, write
from playwright.sync_api import expect

WIDE = "We waited by the water until extraordinarily overwhelming numbers of moths came."


@pytest.fixture
def mill(tmp_path):
    (path := tmp_path / "Mill.txt").write_text("Zero.\nOne.\nTwo.")
    return path


@pytest.fixture
def text(page):
    return page.locator("#text")


def caret(page):
    return page.evaluate("[text.selectionStart, text.selectionEnd]")


def test_try_it_and_undo_edits_can_be_undone(page, serve, mill, text):
    open_line(page, serve(mill, "--rules", "game"), WIDE)
    page.click("#try")
    fixed = text.input_value()
    assert "|line|" in fixed
    page.click("#revert")
    expect(text).to_have_value("Zero.")
    page.click("#notice >> text=Undo")
    expect(text).to_have_value(fixed)
    page.keyboard.press("Control+z")
    expect(text).to_have_value(WIDE)
    page.keyboard.press("Control+Shift+z")
    expect(text).to_have_value(fixed)


def test_each_line_has_its_own_undo(page, serve, mill, text):
    open_line(page, serve(mill), "Naught.")
    page.keyboard.press("Alt+ArrowDown")
    expect(text).to_have_value("One.")
    page.keyboard.insert_text(" More.")
    for _ in range(3):
        page.keyboard.press("Control+z")
        page.evaluate("document.execCommand('undo')")
    settle(page)
    expect(text).to_have_value("One.")
    page.keyboard.press("Alt+ArrowUp")
    expect(text).to_have_value("Naught.")
    page.click("#undo")
    expect_boxes(page, "Zero.")


def test_enter_and_pasted_breaks_become_commands(page, serve, mill, text):
    open_line(page, serve(mill), "a\nb\n")
    expect(text).to_have_value("a|line|b")
    for key in ("Enter", "c", "Shift+Enter", "d", "Control+s"):
        page.keyboard.press(key)
    expect_boxes(page, "a\nb\nc", "d")
    expect(page.locator("#save-status")).to_have_text("Saved")
    assert mill.read_text() == "a|line|b|line|c|next|d\nOne.\nTwo."


def test_typing_before_a_line_has_arrived_goes_to_that_line(page, serve, mill, text):
    open_page(page, serve(mill))
    with held(page, "view"):
        page.click("#line-1")
        expect_boxes(page)
        page.keyboard.type(" More.")
        page.keyboard.press("Control+s")
        page.keyboard.press("Alt+ArrowDown")
        page.keyboard.type(" And")
    expect(text).to_have_value("Two. And")
    page.keyboard.type(" on.")
    expect_boxes(page, "Two. And on.")
    assert mill.read_text() == "Zero.\nOne. More.\nTwo."


def test_typing_after_leaving_a_line_and_returning_loses_no_key(page, serve, mill, text):
    open_page(page, serve(mill))
    text.focus()
    with held(page, "edit"):
        away_and_back = ["Alt+ArrowDown", "Alt+ArrowUp"]
        for key in ("a", "b", *away_and_back, "c", "Control+s", *away_and_back, "d"):
            page.keyboard.press(key)
    expect_boxes(page, "Zero.abcd")
    expect(page.locator("#save-status")).to_have_text("Unsaved")
    assert mill.read_text() == "Zero.abc\nOne.\nTwo."


def test_early_typing_for_a_line_that_has_gone_is_handed_back(page, serve, mill):
    open_page(page, serve(mill))
    with held(page, "view"):
        page.click("#line-2")
        page.keyboard.type("Precious.")
        save_by_rename(mill, "Zero.")
    expect(page.locator("#error")).to_contain_text("no such line")
    expect(page.locator("#text")).to_have_value("Precious.")
    pick(page, 0)
    page.click("#unsaved")
    page.click("#drafts >> text=Drop")
    expect(page.locator("#draft-list")).to_contain_text("no unsaved edits")
    page.keyboard.press("Control+z")
    expect(page.locator("#draft-list .stranded pre")).to_have_text("Precious.")
    assert mill.read_text() == "Zero."


def test_the_caret_and_scrolling_survive_a_refresh(page, serve, mill, text):
    lines = [f"Line {each}." for each in range(200)]
    mill.write_text("\n".join(lines))
    open_line(page, serve(mill), "Many words here.|next|" * 150)
    scrolled = "['lines', 'editor', 'showing'].map((id) => document.getElementById(id))"
    page.evaluate(f"text.setSelectionRange(5, 10); {scrolled}.forEach((it) => it.scrollTop = 300)")
    save_by_rename(mill, "\n".join([*lines, "Last."]))
    expect(page.locator("#count")).to_have_text("201 lines")
    assert page.evaluate(f"{scrolled}.map((it) => it.scrollTop)") == [300] * 3
    assert caret(page) == [5, 10]
    expect(text).to_be_focused()


@pytest.mark.parametrize("is_early", [False, True])
def test_a_composition_survives_answers(page, serve, mill, text, is_early):
    open_page(page, serve(mill))
    session = page.context.new_cdp_session(page)

    def compose(letters):
        ends = dict.fromkeys(["selectionStart", "selectionEnd"], len(letters))
        session.send("Input.imeSetComposition", {"text": letters, **ends})

    text.focus()
    if is_early:
        with page.expect_response("**/api/view"), held(page, "view"):
            page.keyboard.press("Alt+ArrowDown")
            compose("に")
    else:
        pick(page, 1)
        text.focus()
        compose("に")
        save_by_rename(mill, "New.\nZero.\nOne.\nTwo.")
        expect(page.locator("#place")).to_have_text("Mill.txt, id 2")
    compose("にほん")
    session.send("Input.insertText", {"text": "日本"})
    settle(page)
    expect(text).to_have_value("One.日本")


def test_direction_goes_by_the_words_and_marks_wrap_as_the_text_does(page, serve, mill, text):
    open_page(page, serve(mill))
    samples = {
        "|color,1|مرحبا بكم في |wavy|الطاحونة ": "rtl",
        "「水車」、|wavy|（回る）。abc": "ltr",
    }
    for sample, direction in samples.items():
        write(page, sample * 12)
        expect(text).to_have_css("direction", direction)
        page.evaluate("text.style.height = 0")
        assert page.evaluate("text.scrollHeight - marks.offsetHeight") in (-1, 0, 1)
        page.evaluate("text.style.height = ''")


def test_the_boxes_are_in_view_while_typing_in_a_small_window(page, serve, mill, text):
    page.set_viewport_size({"width": 400, "height": 700})
    open_line(page, serve(mill), f"{WIDE}|next|" * 5 + "The en")
    page.keyboard.type("d.")
    for part in ("#editor", "#save", "img[alt='The end.']"):
        expect(page.locator(part)).to_be_in_viewport(ratio=0.99)
