"""The preview's page, in a real browser: what it shows of a line."""

import sys

import pytest
from browser import expect_boxes, open_line, open_page, write
from editing import start
from playwright.sync_api import expect

WIDE = "We waited by the water until extraordinarily overwhelming numbers of moths came."


def test_typing_shows_boxes_findings_and_a_fix(page, serve):
    open_line(page, serve(), "One|next|Two |nxt|")
    expect(page.locator("main")).to_contain_text("did you mean 'next'")
    expect(page.locator("#marks .error")).to_have_text("|nxt|")
    page.fill("#text", WIDE)
    expect(page.locator("#findings")).to_contain_text("too-wide")
    page.select_option("#compare", "rules")
    expect(page.locator(".pane h3")).to_have_text(["game rules, en", "fit rules, en"])
    page.click("#try")
    expect(page.locator("#findings")).to_have_text("None.")
    assert "|line|" in page.input_value("#text")


def test_state_and_language(page, serve):
    open_line(page, serve("--language", "ru"), "|string,0|: |currency,var,0|")
    page.fill("#state", "string.0=Mira\nvar.0=3")
    expect_boxes(page, "Mira: 3 ягоды")
    page.fill("#state", "var.0=many")
    expect(page.locator("#state-notes")).to_contain_text("must be a whole number")


def test_a_translators_slips_show_at_their_lines(tmp_path):
    (tmp_path / "en.txt").write_text("Hi.|goto,2|\nSo.|minibubble,@Yes.,-4|\nBye.|end|")
    (tmp_path / "pl.txt").write_text("Hej.|goto,2|\n\nNo.|minibubble,@No, tak.,-4|\nBye.|end|")
    preview = start(tmp_path / "pl.txt", against=tmp_path / "en.txt")

    def findings(line, text=None):
        selection = {"anchor": preview.view({"id": str(line)})["selection"]["anchor"]}
        if text:
            preview.edit({**selection, "text": text})
        found = preview.view(selection)["shown"]["findings"]
        return [(each["offset"], each["message"][:20]) for each in found]

    assert findings(0) == []
    assert findings(1) == [(0, "this line is not in ")]
    assert findings(2) == [(18, "this comma cuts the ")]
    assert findings(2, text="No.|minibubble,@No} tak.,-4|") == []
    assert findings(3) == [(0, "'Bye.' is as in the ")]


def test_a_source_opens_beside_its_translation(page, serve, tmp_path):
    (tmp_path / "en.txt").write_text("Hello|flag,1,true|")
    (tmp_path / "de.txt").write_text("Hallo")
    page.goto(serve("de.txt", "--against", "en.txt"))
    expect(page.locator("#findings")).to_contain_text("translation-mismatch")
    expect_boxes(page, "Hello", "Hallo")
    expect(page.locator("#source-markup")).to_have_text("Hello|flag,1,true|")
    page.select_option("#compare", "")
    page.reload()
    expect_boxes(page, "Hallo")


def test_text_stays_text_even_in_a_narrow_window(page, serve, tmp_path):
    name = "a&amp;'b.txt" if sys.platform == "win32" else "<img src=x>&amp;\"'.txt"
    text = '<script>document.title=1</script><b>&lt;"|<i>|'
    (tmp_path / name).write_text(text)
    page.set_viewport_size({"width": 360, "height": 700})
    page.goto(serve(name))
    expect(page.locator("#findings")).to_contain_text("'<i>' is not a command")
    expect(page.locator("#place")).to_have_text(f"{name}, id 0")
    expect(page.locator("#lines li")).to_contain_text("<script>document.title=1</script><b>&lt;")
    assert page.evaluate("document.documentElement.scrollWidth") == 360


def test_a_tattle_is_shown_in_battle(page, serve, tmp_path):
    words = " ".join(["The old mill wheel turns all day."] * 2)
    (tmp_path / "EnemyTattle.txt").write_text(f"Moth@Pages@a|battlesize,0.5,0.5||line|{words}")
    page.goto(serve("EnemyTattle.txt"))
    expect_boxes(page, f"a\n{words}")


def test_edits_outlast_a_change_of_language_and_settings_are_watched(page, serve, game_folder):
    german = game_folder.with_name("Dialogues4")
    german.mkdir()
    (german / "AreaNames.txt").write_text("Wiese")
    settings = game_folder.parents[1] / "settext.toml"
    settings.write_text("")
    open_line(page, serve(game_folder.parent), "Edited")
    for language, text in (("de", "Wiese"), ("en", "Edited")):
        page.select_option("#language", language)
        expect(page.locator("#text")).to_have_value(text)
    settings.write_text('rules = "fit"')
    expect(page.locator(".pane h3")).to_have_text("fit rules, en")


@pytest.mark.filterwarnings("ignore:.*closes nothing that is open")
def test_a_story_is_edited_and_followed(page, serve, tmp_path):
    start = "title: Start\n---\nOdo: Well?\n-> Buy <<if false>>\n-> Go\n    <<jump Road>>\n==="
    (tmp_path / "a.yarn").write_text(f"{start}\ntitle: Road\n---\nAway.\n===\n")
    open_page(page, serve("a.yarn"))
    expect(page.locator("#text")).to_have_value(start)
    write(page, start.replace("Well?", "Well[/b]"))
    expect(page.locator("#findings")).to_contain_text("bad-markup")
    page.click("#links button")
    expect(page.locator("#place")).to_have_text("a.yarn, node Road")
