"""The page never shows one thing's results under another's name."""

import shutil

import pytest
from browser import expect_boxes, held, open_line, open_page, pick, save_by_rename, settle, write
from playwright.sync_api import expect

WIDE = "We waited by the water until extraordinarily overwhelming numbers of moths came."


def open_mill(page, address):
    open_page(page, f"{address}#file=Maps/Mill.txt&line=0")
    expect_boxes(page, "Mill zero.", "Two.")


def expect_nothing_shown(page):
    expect_boxes(page)
    expect(page.locator("#text")).to_have_value("")
    expect(page.locator("#text")).not_to_be_editable()
    for part in ("#findings", "#fix", "#links"):
        expect(page.locator(part)).to_be_hidden()


def test_bad_state_is_shown_at_its_entry_and_the_rest_goes_on(page, serve, game_folder):
    open_mill(page, serve(game_folder))
    write(page, WIDE)
    expect(page.locator("#fix")).to_be_visible()
    page.fill("#state", "flag.5\nflag.99999=true")
    expect(page.locator("#state-notes b")).to_have_text(["flag.5", "flag.99999=true"])
    pick(page, 2)
    expect(page.locator(".scene img").first).to_have_attribute("alt", "Mill two.")
    expect(page.locator("#fix")).to_be_hidden()
    expect(page.locator("#error")).to_be_hidden()
    expect(page.locator("#state-warning")).to_be_visible()


def test_a_language_that_lacks_the_line(page, serve, game_folder):
    (german := game_folder.with_name("Dialogues4") / "Maps").mkdir(parents=True)
    (german / "Mill.txt").write_text("Mühle.")
    open_mill(page, serve(game_folder.parent))
    expect(page.locator("#language option")).to_have_count(2)
    pick(page, 2)
    page.select_option("#language", "de")
    expect(page.locator("#language-error")).to_contain_text("id 2")
    expect_nothing_shown(page)
    page.select_option("#language", "en")
    expect(page.locator("#text")).to_have_value("Mill two.|goto,-2|")
    expect(page.locator("#language-error")).to_be_hidden()


def test_files_are_followed_when_replaced_renamed_deleted_or_emptied(page, serve, game_folder):
    open_mill(page, serve(game_folder))
    aside = game_folder.rename(game_folder.parents[1] / "aside")
    expect(page.locator("#file-error")).to_be_visible()
    expect_nothing_shown(page)
    shutil.copytree(aside, game_folder)
    expect_boxes(page, "Mill zero.", "Two.")
    save_by_rename(game_folder / "Maps" / "Mill.txt", "Mill zero.|next|Three.\n\nMill two.")
    expect_boxes(page, "Mill zero.", "Three.")

    renamed = (game_folder / "Maps" / "Mill.txt").rename(game_folder / "Maps" / "Wheel.txt")
    expect(page.locator("#place")).to_have_text("Maps/Wheel.txt, id 0")
    expect(page.locator("#file")).to_have_value("Maps/Wheel.txt")
    content = renamed.read_bytes()
    renamed.unlink()
    expect(page.locator("#file-error")).to_contain_text("Wheel.txt")
    expect(page.locator("#file option:checked")).to_have_text("Maps/Wheel.txt (missing)")
    expect(page.locator("#lines li")).to_have_count(0)
    expect_nothing_shown(page)
    renamed.write_bytes(content)
    expect_boxes(page, "Mill zero.", "Three.")

    (game_folder / "CommonDialogue.txt").write_text("")
    page.select_option("#file", "CommonDialogue.txt")
    expect(page.locator("#file-error")).to_contain_text("CommonDialogue.txt")
    expect_nothing_shown(page)
    expect(page.locator("#lines li")).to_have_count(0)


def test_the_selection_follows_what_changed_while_the_server_was_down(
    page, restartable, game_folder
):
    open_mill(page, restartable(game_folder))
    pick(page, 2)
    restartable.stop()
    file = (game_folder / "Maps" / "Mill.txt").rename(game_folder / "Maps" / "Wheel.txt")
    file.write_text(f"New.\n{file.read_text()}")
    open_page(page.context.new_page(), restartable(game_folder))
    page.bring_to_front()
    expect(page.locator("#place")).to_have_text("Maps/Wheel.txt, id 3")
    expect(page.locator("#text")).to_have_value("Mill two.|goto,-2|")


def test_seven_tabs_all_keep_up(page, serve):
    address = serve()
    tabs = [page, *(page.context.new_page() for _ in range(6))]
    for tab in tabs:
        open_page(tab, address)
    write(tabs[-1], "From the last.")
    for tab in tabs:
        expect_boxes(tab, "From the last.")


def test_a_late_answer_is_pending_and_never_shown_for_another_line(page, serve, game_folder):
    open_mill(page, serve(game_folder))
    write(page, WIDE)
    with held(page, "view"):
        with page.expect_request("**/api/view"):
            page.keyboard.type("!")
        expect(page.locator("#panes")).to_have_attribute("aria-busy", "true")
        expect(page.locator("#copy")).to_be_disabled()
        expect(page.locator("#try")).to_be_disabled()
        page.click("#line-2")
        expect(page.locator("#place")).to_have_text("Maps/Mill.txt, id 2")
        expect(page.locator("#fix")).to_be_hidden()
        page.evaluate("""
            window.seen = [];
            const note = () => seen.push(...[...document.images].map((image) => image.alt));
            new MutationObserver(note).observe(panes, {childList: true});
        """)
    settle(page)
    assert page.evaluate("seen[0]") == "Mill two."
    expect(page.locator("#lines .edited")).to_contain_text("We waited")


def test_edits_count_in_other_lines_and_a_failed_view_takes_boxes_down(page, serve, tmp_path):
    (tmp_path / "Mill.txt").write_text("Old.\nFirst.|goto,0|")
    open_line(page, serve("Mill.txt", "--rules", "fit"), "New.")
    pick(page, 1)
    expect_boxes(page, "First.", "New.")

    page.route("**/api/view", lambda it: it.fulfill(status=500, json={"error": "It broke."}))
    page.fill("#text", "Newer.")
    expect(page.locator("#error")).to_have_text("It broke.")
    expect_boxes(page)
    expect(page.locator("#text")).to_have_value("Newer.")
    page.unroute("**/api/view")
    expect_boxes(page, "Newer.")


@pytest.mark.parametrize("opened", ["Dialogues4", "."])
def test_a_source_opens_on_the_translation(page, serve, game_folder, opened):
    (german := game_folder.with_name("Dialogues4")).mkdir()
    (german / "AreaNames.txt").write_text("Wiese")
    open_page(page, serve(game_folder.parent / opened, "--against", game_folder))
    expect_boxes(page, "Meadow", "Wiese")


def test_a_reload_keeps_every_input(page, serve, game_folder):
    shutil.copytree(game_folder, game_folder.with_name("Dialogues4"))
    open_mill(page, serve(game_folder.parent))
    chosen = {"#rules": "fit", "#language": "de", "#compare": "rules"}
    typed = {"#state": "flag.5=true\nstring.0=A & B #1", "#search": "mill t"}
    for part, value in chosen.items():
        page.select_option(part, value)
    for part, value in typed.items():
        page.fill(part, value)
    page.reload()
    expect(page.locator(".pane h3")).to_have_text(["game rules, de", "fit rules, de"])
    expect(page.locator("#count")).to_have_text("1 hit")
    assert {part: page.input_value(part) for part in chosen | typed} == chosen | typed


@pytest.mark.parametrize("opened", [(), ("Mill.txt",)])
def test_without_language_folders_a_text_is_laid_out_for_any(page, serve, tmp_path, opened):
    (tmp_path / "Mill.txt").write_text("Shut.")
    open_line(page, serve(*opened, "--rules", "game"), WIDE)
    english = page.locator(".scene img").first.get_attribute("alt")
    expect(page.locator("#language")).to_be_hidden()
    page.select_option("#layout", label="Japanese (ja)")
    for _ in ("chosen", "reloaded"):
        expect(page.locator(".pane h3")).to_have_text("game rules, ja")
        expect(page.locator(".scene img").first).not_to_have_attribute("alt", english)
        expect(page.locator("#text")).to_have_value(WIDE)
        page.reload()
    page.select_option("#layout", label="automatic")
    expect_boxes(page, english)
