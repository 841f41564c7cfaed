"""What the page shows of a unit: its own boxes as the build gives them, and check's findings."""

import json
from pathlib import Path

import pytest
from catalogs import extract, records, translate
from translator import Translator, boxes, write

from settext import wrap

GAME = {
    "game/Dialogues0/CommonDialogue.txt": ["Come again!", "Perhaps."],
    "game/Dialogues0/MenuText.txt": ["seed", "seeds", "Start"],
    "game/Dialogues0/Items.txt": ["Leaf@old@Press |menu,2| to eat it.@a"],
    "game/Dialogues0/Discoveries.txt": ["The mill@First page.{|color,1|Second page."],
    "game/Dialogues0/Maps/Mill.txt": [
        "|checktrue,20,1||tail,-4|It has stopped.|sound,Thud| Look, |string,0|.|next|"
        "Will you?|minibubble,@Hush.,-5||prompt,map,0.5,2,2,-1,@Yes.,-2|",
        "|size,0.6||color,2|It turns, and |goto,3,keep|",
        "Good.|end|Never seen.",
        "all is well.",
    ],
}
STORY = [
    "title: Start",
    "---",
    "<<declare $gold = 7>>",
    "<<if $gold > 100>>",
    "Odo: You have {$gold} [b]coins[/b]. #line:rich // Impressed",
    "-> Buy #line:buy",
    "-> Steal <<if $gold < 0>> #line:steal",
    "    Odo: Thief! #line:thief",
    "<<endif>>",
    "Bye. #line:bye",
    "===",
]
LONG = "To jest bardzo długie zdanie i ciągnie się bez końca. " * 3


@pytest.fixture
def game(cli):
    write(GAME)
    assert cli("extract", "game/Dialogues0", "-o", "pl.po", "--language", "pl").status == 0
    return Translator("pl.po", "game/Dialogues0")


@pytest.fixture
def story(cli):
    write({"story.yarn": STORY})
    assert cli("extract", "story.yarn", "-o", "pl.po", "--language", "pl").status == 0
    return Translator("pl.po", "story.yarn")


def findings(view):
    return {(it["code"], it["offset"] + 1, it["message"]) for it in view["shown"]["findings"]}


def findings_of_check(cli, source, id):
    found = json.loads(cli("check", "pl.po", "--against", source, "--json").out)
    return {(it["code"], it["column"], it["message"]) for it in found if it["id"] == id}


@pytest.mark.parametrize(
    ("id", "source"),
    [
        ("Mill:0#2", "Will you?"),
        ("Mill:0#2.bubble1", "Hush."),
        ("Mill:0#2.option1", "Yes."),
        ("CommonDialogue:1#1", "Perhaps."),
        ("Items:0.name#1", "Leaf"),
        ("Discoveries:0.description#2", "Second page."),
    ],
)
def test_the_live_box_is_the_units_own(game, id, source):
    assert boxes(game.type(id, "Tak, to ja.")) == [[source], ["Tak, to ja."]]


def test_a_unit_on_another_branch_has_the_style_and_the_words_that_lead_into_it(cli, game):
    def box_of(translator, id):
        (box,) = translator.view(id)["shown"]["panes"][0]["boxes"]
        return box["text"], box["image"]

    words = "It turns, and all is well."
    styles = ["|size,0.6||color,2|", "|size,0.6|", "|color,2|"]
    extract(cli, "alone.po", [style + words for style in styles], "--language", "pl")
    alone = Translator("alone.po", "a.txt")
    same, *others = (box_of(alone, f"a:{id}#1") for id in range(3))
    assert box_of(game, "Mill:3#1") == same not in others and same[0] == words


def test_the_live_box_has_the_builds_breaks(cli, game):
    shown = boxes(game.type("CommonDialogue:0#1", LONG))[1]
    game.save()
    assert cli("build", "game/Dialogues0", "pl.po", "-o", "built", "--changed").status == 0
    (file,) = Path("built").rglob("*.txt")
    built = file.read_text("utf-8").split("\n")[0]
    assert "|next|" in built
    assert shown == [box.text for box in wrap(built, rules="game", language="pl", slot=0)]


def test_the_slot_decides_the_box(game):
    japanese = Translator("pl.po", "game/Dialogues0", slot="3")
    assert japanese.view()["shown"]["panes"][1]["title"].endswith("pl, in Dialogues3")


def test_unfinished_words_show_though_the_build_would_refuse_them(game):
    view = game.type("Mill:0#1", "Stoi. Patrz |col")
    assert boxes(view)[1] == ["Stoi. Patrz"]
    assert [it["code"] for it in view["shown"]["findings"]] == ["translation-mismatch"]
    game.type("Mill:0#1", "Stoi.|1| |string,0|!")
    assert boxes(game.view(state="string.0=Ola"))[1] == ["Stoi. Ola!"]


@pytest.mark.parametrize(
    ("id", "text", "code"),
    [
        ("Mill:0#1", "Stoi. |string,1|", "translation-mismatch"),
        ("Mill:0#2", f"No 𝒜 {'W' * 40} tak", "too-wide"),
        ("Mill:0#2", "Will you?", "untranslated"),
        ("Mill:0#2", "A |goto,2|co?", "translation-mismatch"),
        ("Mill:0#2.bubble1", "Cicho {sza}", "translation-mismatch"),
        ("Mill:3#1", "W" * 70, "too-wide"),
        ("Items:0.description#1", "Jedz |menu,2| " + LONG * 2, "too-tall"),
        ("Items:0.name#1", "A@B", "translation-mismatch"),
    ],
)
def test_findings_are_those_of_check(cli, game, id, text, code):
    typed = findings(game.type(id, text))
    game.save()
    assert typed == findings(game.view()) == findings_of_check(cli, "game/Dialogues0", id)
    assert code in {each[0] for each in typed}


def test_a_tables_translated_words_count_where_they_are_inserted(cli, game):
    game.translate("MenuText:2#1", "W" * 50)
    game.translate(id := "Items:0.description#1", "Jedz |menu,2|.")
    assert {each[0] for each in findings_of_check(cli, "game/Dialogues0", id)} == {"too-wide"}
    assert findings(game.view()) == findings_of_check(cli, "game/Dialogues0", id)


def test_the_translator_is_told_who_speaks_and_what_the_numbers_are(cli, game):
    translate("pl.po", "a", notes="Ask Ola")
    assert game.view(records("pl.po")[0].id)["shown"]["unit"]["notes"] == "Ask Ola"
    unit = game.view("Mill:0#1")["shown"]["unit"]
    assert (unit["speaker"], unit["file"], unit["line"]) == ("Vi", "Maps/Mill.txt", 1)
    assert unit["room"].startswith("box, 3 lines")
    assert [it["text"] for it in unit["placeholders"]] == ["|1|", "|string,0|"]
    assert unit["placeholders"][0]["meaning"].startswith("|sound,Thud| Plays")
    assert [it["source"] for it in unit["after"]] == ["Will you?", "Hush."]


def test_play_goes_on_in_translation_with_unsaved_words(game):
    game.type("Mill:3#1", "gra.")
    game.type("Mill:1#1", "Kręci się i")
    assert game.played()["said"] == ["Kręci się i gra."]


def test_a_speakers_name_shows_on_their_box(cli):
    write({"a.toml": ['start = "|tail,Mira|Hello."']})
    cli("extract", "a.toml", "-o", "pl.po", "--language", "pl")
    translator = Translator("pl.po", "a.toml")
    plain = translator.view("a:start#1")["shown"]["panes"][1]["boxes"]
    view = translator.type("speaker:Mira", "Mirka")
    named = translator.view("a:start#1")["shown"]["panes"][1]["boxes"]
    assert view["shown"]["panes"][1]["boxes"] == named != plain
    assert translator.played()["said"] == ["Mirka: Hello."]


def test_a_storys_units_show_and_play_whichever_branch_they_are_on(story):
    view = story.type("line:rich", "Masz {0} [b]monet[/b].")
    assert boxes(view) == [["You have 7 coins."], ["Masz 7 monet."]]
    unit = view["shown"]["unit"]
    assert (unit["speaker"], unit["comment"]) == ("Odo", "Impressed")
    assert unit["placeholders"][0]["meaning"] == "The value of $gold."
    assert boxes(story.view(state="gold=2"))[1] == ["Masz 2 monet."]
    assert boxes(story.type("line:steal", "Kradnę")) == [["Steal"], ["Kradnę"]]
    frame = story.played()
    assert frame["said"] == ["Odo: Masz 7 monet.\nBuy (1 / 2)"]
    options = [(each["label"], each["enabled"]) for each in frame["prompt"]["options"]]
    assert options == [("Buy", True), ("Kradnę", True)]


def test_a_storys_findings_are_those_of_check(cli, story):
    view = story.type("line:rich", "Masz {1} monet.")
    story.save()
    assert findings(view) == findings_of_check(cli, "story.yarn", "line:rich") != set()
    assert boxes(story.type("line:rich", "Masz"))[1] == ["Masz"]


def test_search_finds_sources_translations_and_ids(game):
    game.type("Mill:3#1", "Już |wavy|gra|wavy|.")

    def hits(query):
        return [it["id"] for it in game.view(query=query)["search"]["lines"]]

    assert hits("już gra") == hits("is WELL") == hits("mill:3") == ["Mill:3#1"]


@pytest.mark.parametrize(
    ("arguments", "advice"),
    [
        (["pl.po"], "settext preview pl.po --against SOURCE"),
        (["--catalog", "pl.po"], "settext preview pl.po --against SOURCE"),
        (["pl.po", "--against", "de.po"], "name one catalog and one source"),
        (["pl.po", "--against", "other.txt"], "Items.txt: settext preview pl.po --against SOURCE"),
        (["story.yarn", "--catalog", "pl.po"], "none of its entries is of words in"),
        (["de.po", "--against", "game"], "settext extract game -o de.po"),
        (["pl.po", "--against", "nowhere"], "nowhere"),
    ],
)
def test_a_catalog_without_its_source_is_told_what_to_type(cli, game, arguments, advice):
    write({"other.txt": ["|tail,1|Something else."], "story.yarn": STORY})
    result = cli("preview", *arguments)
    assert result.status == 2
    assert advice in result.err


def test_the_letters_that_the_font_lacks_are_one_finding(game):
    (finding,) = game.type("Mill:0#2", "No, gęś?")["shown"]["findings"]
    assert (finding["code"], finding["offset"]) == ("missing-glyph", 5)
    assert "ę (U+0119), ś (U+015B)" in finding["message"]


def test_a_name_that_only_speaks_in_a_bubble_shows_on_that(cli):
    write({"a.toml": ['start = "Hello.|minibubble,@Squawk!,Gull| Bye.|next|Well."']})
    cli("extract", "a.toml", "-o", "pl.po", "--language", "pl")
    assert boxes(Translator("pl.po", "a.toml").type("speaker:Gull", "Mewa"))[1] == ["Squawk!"]


@pytest.mark.parametrize("typed", ["Tak [/wav]", "Tak [wa", "Tak {", "Tak \\"])
def test_a_storys_box_keeps_up_with_markup_that_cannot_be_read(cli, typed):
    write({"story.yarn": ["title: Start", "---", "Yes. #line:a", "==="]})
    cli("extract", "story.yarn", "-o", "pl.po", "--language", "pl")
    assert boxes(Translator("pl.po", "story.yarn").type("line:a", typed))[1] == [typed]


def test_advice_names_no_flag_that_only_check_has(cli):
    extract(cli, "pl.po", ["|tail,1|Six."], "--language", "pl")
    (finding,) = Translator("pl.po", "a.txt").type("a:0#1", "Sześć.")["shown"]["findings"]
    assert finding["code"] == "missing-glyph" and "--each" not in finding["advice"]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.txt", "|tail,1|Well, |string,0|, |shaky|take|shaky| it."),
        ("a.yarn", "title: A\n---\nWell, [icon=coin/], [b]take[/b][br/]it.\n==="),
    ],
)
def test_the_list_shows_where_a_value_stands(cli, name, text):
    write({name: [text]})
    cli("extract", name, "-o", "pl.po", "--language", "pl")
    assert Translator("pl.po", name).view()["lines"][0]["text"] == "Well, ◇, take it."
