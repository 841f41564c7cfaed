"""What the translator's view offers: like units' translations, terms and plurals."""

from pathlib import Path

import pytest
from browser import open_page, settle
from catalogs import extract, records, state, translate
from playwright.sync_api import expect
from translator import Translator, write

MILL = "The old mill has stopped turning."


def story(cli, file, lines, language="pl"):
    write({"s.yarn": ["title: Start", "---", "<<declare $n = 3>>", *lines, "==="]})
    assert cli("extract", "s.yarn", "-o", file, "--language", language).status == 0
    return Translator(file, "s.yarn")


def offers(translator, id, *keys):
    found = translator.view(id)["shown"]["unit"]["offers"]
    return [tuple(each[key] for key in ("text", *keys)) for each in found]


def test_equal_units_come_first_then_similar_ones_and_drafts_count(cli):
    lines = [MILL, MILL.replace("old", "new"), MILL, MILL, MILL, "The cat has gone.", MILL]
    extract(cli, "pl.po", lines, "--language", "pl")
    translate("pl.po", "", "Nowy stoi.", "Stoi.", "Stoi.", "Nie mieli.", "Kot.", "|flag,1,true|A")
    translator = Translator("pl.po", "a.txt")
    translator.view("a:4#1")
    translator.save(review="1")
    assert offers(translator, "a:0#1", "origin", "is_marked") == [
        ("Stoi.", "a:2#1 and 1 more", False),
        ("Nie mieli.", "a:4#1", True),
        ("Nowy stoi.", "a:1#1", False),
    ]
    translator.type("a:1#1", "Nowy młyn.")
    assert offers(translator, "a:0#1", "origin")[2] == ("Nowy młyn.", "a:1#1 · unsaved")
    assert translator.view()["selection"]["text"] == ""
    assert translator.view()["catalog"]["words"]["translated"] == 22


@pytest.mark.parametrize(
    ("theirs", "translation", "ours", "offered"),
    [
        (
            "Hello, |string,0|!",
            "|string,0|,|line|hej!",
            "Hello, |string,1|!",
            "|string,1|,|line|hej!",
        ),
        ("A |color,1|red|color,0| cat", "|color,1|Rudy|color,0| kot", "A red cat", "Rudy kot"),
        ("Hello, |String,0|!", "Hej, |String,0|!", "Hello, |string,1|!", "Hej, |string,1|!"),
        ("Oh|sound,A| no, dear", "O|1| nie", "Oh no, dear", "O nie"),
        ("Oh|sound,A| no, dear", "O|1| nie", "Oh|sound,B| no, dear", "O|1| nie"),
        ("My old |plural,1,a,b|", "|plural,1,x,y|", "My old |plural,1,a,c|", "|plural,1,x,y|"),
        ("Take |var,1| now", "|var,1| |plural,1,a,b|", "Take |var,2| now", "|var,2| a/b"),
    ],
)
def test_an_offer_has_none_of_the_other_units_commands(cli, theirs, translation, ours, offered):
    extract(cli, "pl.po", [theirs, ours], "--language", "pl")
    translate("pl.po", translation)
    assert offers(Translator("pl.po", "a.txt"), "a:1#1") == [(offered,)]


def test_nor_in_a_story(cli):
    translator = story(cli, "pl.po", ["Go [b]home[/b] now. #line:a", "Go home now. #line:b"])
    translator.type("line:a", "Do [b]domu[/b].")
    assert offers(translator, "line:b") == [("Do domu.",)]


def test_the_translation_that_a_merge_did_not_take_is_offered(cli):
    for file, text in (("pl.po", "Stoi."), ("ola.csv", "Nie mieli.")):
        extract(cli, file, [MILL], "--language", "pl")
        translate(file, text)
    cli("extract", "a.txt", "-o", "pl.po", "--from", "ola.csv")
    found = offers(Translator("pl.po", "a.txt"), "a:0#1", "origin")
    assert found == [("Nie mieli.", "Translation in ola.csv")]


def filled_in(cli, translator, id, source):
    """Return the plural that is offered, having seen that it passes once it is filled in."""
    (plural,) = translator.view(id)["shown"]["unit"]["placeholders"]
    translator.translate(id, "Mam " + plural["text"].replace("…", "x"))
    assert translator.view()["shown"]["findings"] == []
    assert cli("check", "t.po", "--against", source).status == 0
    return plural["text"], plural["meaning"].removeprefix("Forms for ")


@pytest.mark.parametrize(
    ("rules", "language", "blanks", "numbers"),
    [
        ("fit", "pl", "…,…,…", "1 / 2, 3, 4 / 0, 5, 6"),
        ("fit", "cs", "…,…,…", "1 / 2, 3, 4 / 0, 5, 6"),
        ("fit", "ja", "…", "0, 1, 2"),
        ("game", "pl", "…,…", "1 / 0, 2, 3"),
    ],
)
def test_a_plural_has_the_forms_of_the_language_and_rules(cli, rules, language, blanks, numbers):
    Path("settext.toml").write_text(f'rules = "{rules}"')
    extract(cli, "t.po", ["My |plural,3,cat,cats|"], "--language", language)
    found = filled_in(cli, Translator("t.po", "a.txt"), "a:0#1", "a.txt")
    assert found == (f"|plural,3,{blanks}|", numbers)


@pytest.mark.parametrize(
    ("marker", "language", "forms"),
    [
        (
            'plural value={$n} one="a cat" other="% cats"',
            "pl",
            'one="% …" few="% …" many="% …" other="% …"',
        ),
        ('ordinal one="%st" value={$n} other="%th"', "fr", 'one="%…" other="%…"'),
        ('ordinal value={$n} one="%st" two="%nd" other="%th"', "de", 'other="%…"'),
    ],
)
def test_so_has_a_storys(cli, marker, language, forms):
    translator = story(cli, "t.po", [f"My [{marker}/] #line:a"], language)
    text, _ = filled_in(cli, translator, "line:a", "s.yarn")
    assert text == f"[{marker.split()[0]} value={{0}} {forms}/]"


def test_a_tag_in_an_offer_does_not_become_a_value(cli):
    lines = ["The <b>old</b> mill has stopped #line:a", "The old mill has stopped {$n} #line:b"]
    (translator := story(cli, "pl.po", lines)).translate("line:a", "<b>Stary</b> stoi")
    assert offers(translator, "line:b") == [("Stary stoi",)]


@pytest.mark.parametrize("file", ["pl.po", "pl.csv", "pl.xlsx", "table.csv"])
def test_a_finding_is_accepted_for_good_and_the_notes_and_mark_stay(cli, file):
    if file == "table.csv":
        Path(file).write_text("language,id,text,file,node,lineNumber,lock,comment\n")
    translator = story(cli, file, ["Pay 30 coins. #line:a // At the gate"])
    translator.translate("line:a", "Daj 40 monet.", review="1")
    (finding,) = translator.type("line:a", "Daj 50 monet.")["shown"]["findings"]
    notes = records(file)[0].notes
    translator.save(accept=finding["can_accept"] and finding["code"])
    assert (translator.view()["shown"]["findings"], translator.drafts()) == ([], [])
    (entry,) = records(file)
    assert entry.notes == f"{notes}\naccept: number-differs".strip()
    assert (entry.translation, entry.needs_review) == ("Daj 50 monet.", True)


def test_offers_terms_and_a_plural_are_taken_by_key_or_click(cli, serve, page):
    Path("settext.toml").write_text('rules = "fit"\n[terms]\nmill = { pl = "młyn" }')
    lines = [MILL, MILL.replace("old", "<b>"), "My |plural,3,cat,cats|"]
    extract(cli, "pl.po", lines, "--language", "pl")
    translate("pl.po", "<i>Młyn stoi.", needs_review=True)
    open_page(page, serve("pl.po", "--against", "a.txt"))
    page.keyboard.press("Alt+ArrowDown")
    text, offer = page.locator("#text"), page.locator("#unit-offers button")
    expect(offer).to_contain_text("<i>Młyn stoi.For review")
    expect(offer.locator(".differs")).to_have_text("old")
    expect(text).to_have_value("")
    expect(page.locator("#editor:lang(pl) [spellcheck=true]")).to_be_focused()

    page.keyboard.press("Control+4")
    french = {"key": "&", "code": "Digit1", "ctrlKey": True}
    for typing in ({"altKey": True}, {"isComposing": True}):
        text.dispatch_event("keydown", french | typing)
    expect(text).to_have_value("młyn")
    text.dispatch_event("keydown", french)
    expect(text).to_have_value("<i>Młyn stoi.")
    page.keyboard.press("Control+z")
    expect(text).to_have_value("młyn")
    offer.click()
    page.keyboard.type("  A")
    page.click("#findings li:has-text('doubled-space') .accept")
    expect(page.locator("#unit-briefing")).to_contain_text("accept: doubled-space")
    page.keyboard.press("Enter")
    expect(page.locator("#unit-placeholders")).to_contain_text("Forms for 1")
    page.keyboard.press("Control+b")
    page.keyboard.type("kot")
    expect(text).to_have_value("My |plural,3,kot,…,…|")
    text.fill("")
    for form in ("kot", "koty", "kotów", ""):
        page.keyboard.press("Control+i")
        page.keyboard.type(form)
    page.keyboard.press("Enter")
    expect(page.locator("#words")).to_have_text("8 of 14 words")
    assert state("pl.po")[2].endswith("=|plural,3,kot,koty,kotów|")


def test_the_text_has_its_languages_direction_and_spelling(cli, serve, page):
    extract(cli, "ar.po", [MILL, "|checktrue,20,3||flag,3,true|Oh."], "--language", "ar")
    open_page(page, serve("ar.po", "--against", "a.txt"))
    expect(page.locator("#editor[lang=ar][dir=rtl] [spellcheck=true]")).to_be_visible()
    open_page(page, serve("a.txt"))
    expect(page.locator("#editor[lang=en][dir=ltr] [spellcheck=true]")).to_be_visible()
    page.keyboard.press("Alt+ArrowDown")
    settle(page)
    expect(page.locator("#text")).to_have_attribute("spellcheck", "false")
