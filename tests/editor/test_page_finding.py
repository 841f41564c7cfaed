"""Finding a line in the page: the list, the search, links and keys."""

from browser import held, open_line, open_page, settle
from playwright.sync_api import expect


def test_search_marks_the_match_and_enter_opens_it(page, serve, tmp_path):
    lines = ["Nothing.", "😀 The |color,1|copper|color,0| bell rang.", "A copper bell again."]
    (tmp_path / "Mill.txt").write_text("\n".join(lines), encoding="utf-8")
    open_page(page, serve("Mill.txt"))
    expect(page.locator("#line-1 .words")).to_have_text("😀 The copper bell rang.")
    with held(page, "view"):
        page.keyboard.press("/")
        page.keyboard.type("Copper bell\n")
    expect(page.locator("#lines mark")).to_have_text(["copper bell"] * 2)
    expect(page.locator("#text")).to_have_value(lines[1])
    expect(page.locator("#text")).to_be_focused()
    selected = page.evaluate("text.value.slice(text.selectionStart, text.selectionEnd)")
    assert selected == "copper|color,0| bell"
    for key in ("Control+k", "ArrowDown", "Enter"):
        page.keyboard.press(key)
    expect(page.locator("#text")).to_have_value(lines[2])
    expect(page.locator("#text")).to_be_focused()
    page.fill("#search", "silver")
    expect(page.locator("#count")).to_have_text("Nothing found")


def test_long_names_show_where_they_differ_and_are_found(page, serve, tmp_path):
    start = "chapter_two_the_harbour_at_night_ferryman_"
    names = [start + end for end in ("angry_greeting", "calm_greeting", "calm_greeting_2")]
    (tmp_path / "a.toml").write_text("".join(f'{it} = "Hi."\n' for it in names))
    open_page(page, serve("a.toml"))
    expect(page.locator("#lines b")).to_have_text(names)
    expect(page.locator("#lines .own")).to_have_text(["angry_", "calm_"])
    cut = "(all) => all.filter((it) => it.scrollWidth > it.clientWidth).map((it) => it.className)"
    assert page.eval_on_selector_all("#lines .name span", cut) == ["shared"] * 3
    page.fill("#search", "calm")
    expect(page.locator("#lines b mark")).to_have_text(["calm"] * 2)


def test_links_and_the_listed_keys_lead_to_other_lines_and_back_returns(page, serve, game_folder):
    address = f"{serve(game_folder)}#file=Maps/Mill.txt"
    open_line(page, address, "Well?|prompt,map,0,2,2,-2,@Stay,@Leave|")
    expect(page.locator("#links button")).to_contain_text(
        ["“Stay” id 2", "CommonDialogue.txt, id 1"]
    )
    page.click("#links >> text=Leave")
    expect(page.locator("#text")).to_have_value("Common one.|goto,-1|")
    page.fill("#state", "flag.1=true")
    page.go_back()
    expect(page.locator("#place")).to_have_text("Maps/Mill.txt, id 0")
    expect(page.locator("#state")).to_have_value("flag.1=true")

    page.focus("#text")
    page.keyboard.press("F1")
    expect(page.get_by_role("dialog", name="Keys")).to_contain_text("previous and next line")
    for key in ("Escape", "Alt+ArrowDown", "Alt+ArrowDown", "Alt+ArrowDown", "Alt+ArrowUp"):
        page.keyboard.press(key)
    expect(page.locator("#place")).to_have_text("Maps/Mill.txt, id 1")
    expect(page.locator("#text")).to_be_focused()


def test_every_line_of_a_long_file_is_in_reach(page, serve, tmp_path):
    (tmp_path / "Long.txt").write_text("\n".join(f"Line {each}." for each in range(6000)))
    open_page(page, serve("Long.txt"))
    expect(page.locator("#count")).to_have_text("6,000 lines")
    assert page.locator("#lines li").count() < 200
    page.evaluate("lines.scrollTop = lines.scrollHeight / 2")
    page.click("#lines >> text=Line 3005.")
    expect(page.locator("#text")).to_have_value("Line 3005.")
    page.keyboard.press("End")
    settle(page)
    expect(page.locator("#place")).to_have_text("Long.txt, id 5999")
    expect(page.get_by_role("listbox").get_by_role("option", selected=True)).to_be_in_viewport()


def test_keys_that_outrun_the_search_go_to_its_hit(page, serve, tmp_path):
    (mill := tmp_path / "Mill.txt").write_bytes(b"Nothing.\nA bell.\nA gong.\nA big gong.")
    open_page(page, serve(mill))
    page.fill("#search", "bell")
    expect(page.locator("#count")).to_have_text("1 hit")
    with held(page, "view"):
        page.keyboard.press("Control+k")
        page.keyboard.type("gong")
        page.keyboard.press("ArrowDown")
        page.keyboard.type("\n Bongg")
        for key in ("Backspace", "Control+s", "Alt+ArrowDown", "!"):
            page.keyboard.press(key)
    expect(page.locator("#text")).to_have_value("A big gong.!")
    assert mill.read_bytes() == b"Nothing.\nA bell.\nA gong. Bong\nA big gong."
    with held(page, "view"):
        page.keyboard.press("Control+k")
        page.keyboard.type("silver\n bell")
    expect(page.locator("#search")).to_have_value("silver bell")
    expect(page.locator("#text")).to_have_value("A big gong.!")
    with held(page, "view"):
        for query in ("bell\n", "gong"):
            page.keyboard.press("Control+k")
            page.keyboard.type(query)
    expect(page.locator("#search")).to_have_value("gong")
    expect(page.locator("#text")).to_have_value("A bell.")


def test_the_closed_file_menu_shows_the_end_of_a_long_name(page, serve, tmp_path):
    for part in ("one", "two"):
        (tmp_path / f"the_harbour_at_night_with_the_ferryman_{part}.txt").write_text("|wavy|Hi.")
    page.set_viewport_size({"width": 400, "height": 700})
    open_page(page, serve("."))
    page.select_option("#file", index=1)
    expect(page.locator("#file-name bdi")).to_contain_text("_two.txt")
    name, menu = (page.locator(it).bounding_box() for it in ("#file-name bdi", "#file"))
    assert name["x"] < menu["x"] < name["x"] + name["width"] < menu["x"] + menu["width"] <= 400


def test_a_place_opens_in_its_language_and_a_notice_can_be_dismissed(page, serve, tmp_path):
    for slot in "01":
        (folder := tmp_path / f"Dialogues{slot}").mkdir()
        (folder / "CommonDialogue.txt").write_text(f"Hello|end|\nSlot {slot}")
    (tmp_path / "plain.txt").write_text("No commands.")
    open_page(page, serve("."))
    page.fill("#search", "Dialogues1/CommonDialogue.txt:2:3")
    page.press("#search", "Enter")
    expect(page.locator("#text")).to_have_value("Slot 1")
    assert page.evaluate("document.activeElement.selectionStart") == 2
    expect(page.locator("#notices")).to_contain_text("passed over plain.txt")
    page.click("#notices button")
    expect(page.locator("#notices")).to_be_empty()
