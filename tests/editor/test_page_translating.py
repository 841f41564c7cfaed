"""A translator's work in a real browser, from the first unit to the built files."""

import shlex
import shutil
from pathlib import Path

import pytest
from browser import expect_boxes, held, open_page, settle
from catalogs import extract, state, translate
from playwright.sync_api import expect
from translator import write

MOD = Path(__file__).parents[2] / "examples/mod/Dialogues0"


def translate_unit(page, source, text, key="Enter"):
    expect(page.locator("#unit-source .markup")).to_have_text(source)
    page.keyboard.type(text)
    page.keyboard.press(key)


def next_command(page):
    return shlex.split(page.locator("#unit-done .to-type code").inner_text())[1:]


def test_a_translation_from_its_first_unit_to_built_files_by_keyboard(cli, serve, page):
    shutil.copytree(MOD, "Dialogues0")
    write({"Dialogues0/Maps/Pond.txt": ["|tail,1|Hello, |string,0|.|sound,Splash| Oh!"]})
    cli("extract", "Dialogues0", "-o", "pl.po", "--language", "pl")
    open_page(page, serve("pl.po", "--against", "Dialogues0"))
    expect(page.locator("#progress")).to_contain_text("0 of 6 translated")

    page.keyboard.type("Do widzenia!")
    expect_boxes(page, "Come again!", "Do widzenia!")
    page.keyboard.press("Enter")
    translate_unit(page, "The wheel has stopped.", "Stoi.", "Control+u")
    translate_unit(page, "Will you look at it?", "Rzucisz okiem?")
    expect(page.locator("#unit-source")).to_contain_text("We waited")
    page.keyboard.insert_text("Czekamy nad rzeka na cmy i motyle. " * 4)
    page.keyboard.press("Enter")
    translate_unit(page, "It turns again. Thank you!", "Rusza!")
    translate_unit(page, "Hello, |string,0|.|1| Oh!", "Hej!", "Control+i")
    page.keyboard.press("Enter")
    expect(page.locator("#unit-status")).to_have_text("Faulty")
    expect(page.locator("#findings")).to_contain_text("|string,0| is missing")
    page.keyboard.type(" ")
    page.keyboard.press("Control+i")
    page.keyboard.press("Enter")
    expect(page.locator("#unit-status")).to_have_text("For review")
    page.keyboard.press("Enter")
    expect(page.locator("#notice")).to_contain_text("No unit is left to do")
    expect(page.locator("#progress")).to_contain_text("6 of 6 translated")

    assert cli(*next_command(page)).status == 0
    built = Path("pl-built/Dialogues0")
    assert (built / "CommonDialogue.txt").read_bytes().strip() == b"Do widzenia!"
    assert (built / "Maps/Pond.txt").read_bytes() == b"|tail,1|Hej!|sound,Splash| |string,0|"
    first, long, _, last = (built / "Maps/Mill.txt").read_bytes().splitlines()
    assert first == b"|checktrue,20,3|Stoi.|next|Rzucisz okiem?|prompt,yesno,1,-1|"
    assert long.startswith(b"|flag,20,true|Czekamy") and b"|next|" in long
    assert last == b"Rusza!"


def test_a_story_is_translated_and_then_plays(cli, serve, page):
    lines = ["<<declare $gold = 3>>", "Odo: You have {$gold}.", "-> Buy", "    Odo: [b]Sold[/b]!"]
    write({"story.yarn": ["title: Start", "---", *lines, "==="]})
    cli("extract", "story.yarn", "-o", "pl.csv", "--language", "pl")
    open_page(page, serve("story.yarn", "--catalog", "pl.csv"))
    translate_unit(page, "Odo", "Otto")
    translate_unit(page, "You have {0}.", "Masz ", "Control+i")
    expect_boxes(page, "You have 3.", "Masz 3")
    page.keyboard.press("Enter")
    translate_unit(page, "Buy", "Kupuję")
    translate_unit(page, "[b]Sold[/b]!", "", "Control+b")
    expect(page.locator("#text")).to_have_value("[b]Sold[/b]!")
    translate_unit(page, "[b]Sold[/b]!", " Tak!")
    expect(page.locator("#unit-done")).to_contain_text("catalog='pl.csv'")
    played = cli(*next_command(page), "--keys", "choose:0").out
    assert all(each in played for each in ("Otto", "Masz 3", "Kupuję", "Sold! Tak!"))
    page.keyboard.press("Control+Enter")
    expect(page.locator("#spoken")).to_contain_text("Sold! Tak!")


def test_what_is_typed_ahead_of_the_server_goes_to_its_own_unit(cli, serve, page):
    extract(cli, "pl.po", ["|tail,1|One.", "Two.", "Three."])
    open_page(page, serve("pl.po", "--against", "a.txt"))
    with held(page, "edit"):
        page.keyboard.type("Raz.\nDwa.\nTrzy.\n")
    expect(page.locator("#progress")).to_contain_text("3 of 3 translated")
    assert state("pl.po") == ["One.=Raz.", "Two.=Dwa.", "Three.=Trzy."]


def test_rows_pasted_ahead_of_the_server_are_joined_in_the_units_own_markup(cli, serve, page):
    write({"story.yarn": ["title: Start", "---", "One.", "Two.", "==="]})
    cli("extract", "story.yarn", "-o", "pl.po", "--language", "pl")
    open_page(page, serve("story.yarn", "--catalog", "pl.po"))
    with held(page, "view"):
        page.keyboard.press("Alt+ArrowDown")
        page.keyboard.insert_text("Dwa\nrazy.")
    expect_boxes(page, "Two.", "Dwa razy.")
    expect(page.locator("#text")).to_have_value("Dwa razy.")


def test_a_marked_unit_shows_what_changed_and_the_filter_finds_it(cli, serve, page):
    extract(cli, "pl.po", ["|tail,1|One.", "The <b>red</b> mill.", "Three."])
    translate("pl.po", "Raz.", "Czerwony.", "Trzy.")
    extract(cli, "pl.po", ["|tail,1|One.", "The <b>old</b> mill.", "Three."])
    open_page(page, serve("pl.po", "--against", "a.txt"))
    expect(page.locator("#unit-briefing .differs")).to_have_text(["red", "old"])
    expect(page.locator("#unit-source")).to_contain_text("<b>old</b>")
    page.click("#only-review")
    expect(page.locator("#lines li")).to_have_count(1)
    page.keyboard.press("Control+s")
    expect(page.locator("#unit-status")).to_have_text("Translated")
    assert state("pl.po")[1] == "The <b>old</b> mill.=Czerwony."


def test_an_extract_meanwhile_moves_the_draft_and_enter_saves_for_the_new_source(cli, serve, page):
    extract(cli, "pl.po", ["|tail,1|The red mill.", "Two."])
    open_page(page, serve("pl.po", "--against", "a.txt"))
    page.keyboard.type("Czerwony.")
    settle(page)
    extract(cli, "pl.po", ["New.", "|tail,1|The old mill.", "Two."])
    expect(page.locator("#unit-briefing .differs")).to_have_text(["red", "old"])
    page.keyboard.press("Enter")
    expect(page.locator("#unit-source .markup")).to_have_text("Two.")
    assert state("pl.po") == ["New.=", "The old mill.=Czerwony.", "Two.="]


def test_work_goes_on_at_the_next_unit_when_the_open_one_is_removed(cli, serve, page):
    extract(cli, "pl.po", ["|tail,1|One.", "Two.", "Three."])
    open_page(page, serve("pl.po", "--against", "a.txt") + "#id=a:1%231")
    extract(cli, "pl.po", ["|tail,1|One.", "Three."])
    expect(page.locator("#notice")).to_contain_text("a:1#1 is no longer in the source")
    translate_unit(page, "Three.", "Trzy.")
    expect(page.locator("#unit-source .markup")).to_have_text("One.")
    assert state("pl.po") == ["One.=", "Three.=Trzy."]


def test_the_page_finds_an_overflow_far_down_and_does_not_say_that_all_is_done(cli, serve, page):
    extract(cli, "pl.po", [f"|tail,1|Line {number}." for number in range(200)])
    translate("pl.po", *["Tak."] * 199, "W" * 30)
    open_page(page, serve("pl.po", "--against", "a.txt"))
    expect(page.locator("#only-overflowing")).to_have_text("Too long 1")
    expect(page.locator("#unit-done")).to_contain_text("1 translation is too long for its box")
    page.keyboard.press("Enter")
    expect(page.locator("#unit-status")).to_have_text("Too long")
    page.fill("#text", "Nie.")
    page.keyboard.press("Enter")
    expect(page.locator("#unit-done")).to_contain_text("All units are translated")


def test_commands_read_as_typed_in_right_to_left_text_until_the_caret_enters(cli, serve, page):
    write({"story.yarn": ["title: Start", "---", "[b]Oil[/b], 10[icon=coin/]", "==="]})
    cli("extract", "story.yarn", "-o", "ar.po", "--language", "ar")
    open_page(page, serve("ar.po", "--against", "story.yarn"))
    page.keyboard.insert_text("[b]زيت[/b] المصباح، 10[icon=coin/]")
    settle(page)
    labels = page.locator("#upright span")
    expect(labels).to_have_text(["[b]", "[/b]", "[icon=coin/]"])
    covered = page.locator("#marks .command").last.bounding_box()
    assert labels.last.bounding_box() == pytest.approx(covered, abs=1)
    page.locator("#text").evaluate("area => area.setSelectionRange(8, 8)")
    expect(labels).to_have_text(["[b]", "[icon=coin/]"])
    page.fill("#text", "[b]Olej[/b]")
    expect(labels).to_have_count(0)


def test_a_placeholder_is_offered_as_often_as_the_source_has_it(cli, serve, page):
    extract(cli, "pl.po", ["|tail,1|It is |shaky|hot|shaky| now."])
    open_page(page, serve("pl.po", "--against", "a.txt"))
    for words in ("Jest ", "goraco", "."):
        page.keyboard.type(words)
        page.keyboard.press("Control+i")
    expect(page.locator("#text")).to_have_value("Jest |shaky|goraco|shaky|.")


def test_a_space_typed_before_a_save_is_there_for_the_next_word(cli, serve, page):
    write({"a.txt": ["It is a new team."]})
    cli("extract", "a.txt", "-o", "pl.po", "--language", "pl")
    open_page(page, serve("pl.po", "--against", "a.txt"))
    page.keyboard.type("To jest ")
    page.keyboard.press("Control+s")
    expect(page.locator("#save-status")).to_have_text("Saved")
    page.keyboard.type("nowy ")
    with held(page, "save"):
        page.keyboard.press("Control+s")
        page.keyboard.type("zespol")
    expect_boxes(page, "It is a new team.", "To jest nowy zespol")
    page.keyboard.press("Control+s")
    expect(page.locator("#save-status")).to_have_text("Saved")
    assert state("pl.po") == ["It is a new team.=To jest nowy zespol"]


def test_a_storys_markup_is_what_play_takes_for_markup(cli, serve, page):
    write({"story.yarn": ["title: Start", "---", "<b>Oil</b>", "==="]})
    cli("extract", "story.yarn", "-o", "ar.po", "--language", "ar")
    open_page(page, serve("ar.po", "--against", "story.yarn"))
    page.keyboard.insert_text(r"<color=red>زيت المصباح</color> <ah> \[1\] \\[br/] ")
    # A phone's keyboard sends this, and no key.
    page.locator("#text").evaluate(
        "it => it.dispatchEvent(new InputEvent('beforeinput', {inputType: 'insertLineBreak'}))"
    )
    settle(page)
    expect(page.locator("#marks .command")).to_have_text(
        ["<color=red>", "</color>", *["[br/]"] * 2]
    )
    expect(page.locator("#editor")).to_have_attribute("dir", "rtl")
