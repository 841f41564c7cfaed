"""Playing from a catalog, and what a switch does at each kind of moment."""

import json
import random

import pytest
from catalogs import catalog_of
from support import BOTH_RULES, files_opened, seeds, settled, transcript, work_of

from settext import Controls, Dialogue, Script, SetTextError, State, Wait, wrap


def catalog(words, language="de"):
    return catalog_of(*(("", *pair) for pair in words.items()), language=language)


def write_po(path, words, language="de"):
    header = (
        f'msgid ""\nmsgstr "Content-Type: text/plain; charset=UTF-8\\nLanguage: {language}\\n"\n'
    )
    entries = [
        f'msgctxt "{source}"\nmsgid "{source}"\nmsgstr "{theirs}"\n'
        for source, theirs in words.items()
    ]
    path.write_text("\n".join([header, *entries]), encoding="utf-8")
    return path


def texts(dialogue):
    return [each.text for each in dialogue.history]


COUNTING = {"One.": "Eins.", "Two.": "Zwei.", "Three.": "Drei."}
GERMAN = catalog(COUNTING)
THREE = "One.|next|Two.|next|Three."


# Playing.


@BOTH_RULES
def test_all_that_shows_is_translated(tmp_path, rules):
    folder = tmp_path / "Dialogues0"
    (folder / "Maps").mkdir(parents=True)
    for name, text in {
        "CommonDialogue": "Bye.",
        "MenuText": "berry\nberries",
        "Items": "Leaf@@Green.@a",
        "Maps/TestRoom": "far",
        "Maps/Mill": "Hi.|minibubble,@Psst,-4||next||itemname,0,0||goto,1|\n"
        "|sstring,0| |call,2| |getfrommap,0,0| |currency,2||prompt,map,0,2,-1,-1,@Go,2|\nnear",
    }.items():
        (folder / f"{name}.txt").write_text(text)
    mill = folder / "Maps" / "Mill.txt"
    words = {"Hi.": "Tag.", "Psst": "He, du", "Leaf": "Blatt", "near": "nah", "far": "fern"}
    words |= {"berries": "Beeren", "Go": "Ja, los", "Bye.": "Ade."}
    played = transcript(Script.load(mill)[0], "choose:0", catalog=catalog(words), rules=rules)
    assert "He, du" in played
    assert "[Tag.]" in played
    assert played.endswith("[Blatt nah fern 2 Beeren] {Ja, los,nah} [Ade.] .")


def test_a_plain_string_that_is_a_line_takes_that_lines_translation():
    twins = catalog_of(("0#1", "Well", "Nun"), ("1#1", "Well", "Brunnen"))
    script = Script(["Well", "|sound,a|Well"])
    assert wrap("|sound,a|Well", script=script, catalog=twins)[0].text == "Brunnen"
    assert wrap("Two.", catalog=GERMAN)[0].text == "Zwei."


def test_units_that_are_not_ready_keep_the_sources_words():
    entries = [("", "One.", ""), ("", "Two.", "Zwei.", "review")]
    entries += [("", "Three.", "Drei|money,9|."), ("", "Four.", "Vier.")]
    boxes = wrap(THREE + "|next|Four.", catalog=catalog_of(*entries))
    assert [box.text for box in boxes] == ["One.", "Two.", "Three.", "Vier."]


def test_only_the_lines_that_play_are_translated():
    def work(unplayed):
        """Return that of a first and a second play."""
        script = Script(["One.|goto,2|", "Two.|next|" * unplayed, "Three."])
        return [work_of(lambda: wrap(script[0], catalog=GERMAN)) for _ in range(2)]

    work(1)
    first, second = work(500)
    assert [first, second] == work(1) and second < first / 2


def test_a_file_is_read_once_and_again_when_it_has_changed(tmp_path):
    path = write_po(tmp_path / "de.po", COUNTING)
    with files_opened() as opened:
        assert [settled("One.", catalog=it).box.text for it in (path, str(path))] == ["Eins."] * 2
    assert opened.count(path) == 1
    dialogue = settled("One.", catalog=str(path))
    write_po(path, {"One.": "Nummer eins."})
    assert wrap("One.", catalog=str(path))[0].text == "Nummer eins."
    dialogue.configure(catalog=path)
    assert dialogue.box.text == "Nummer eins."


@pytest.mark.parametrize(("bad", "cause"), [("no.po", "no.po"), (True, "a file's path"), (3, "3")])
def test_a_bad_catalog_is_refused_and_the_dialogue_goes_on(bad, cause):
    dialogue = settled(THREE)
    with pytest.raises(SetTextError, match=cause):
        dialogue.configure(catalog=bad)
    assert (dialogue.box.text, dialogue.wait) == ("One.", Wait.NEXT)


def test_a_fault_is_placed_in_the_sources_line():
    with pytest.raises(SetTextError) as error:
        wrap(Script(["One.|next||goto,7|"])[0], catalog=catalog({"One.": "Nummer eins."}))
    assert error.value.place.column == 11


def test_the_language_follows_the_words():
    dialogue = settled(THREE, language="fr")
    languages = []
    for change in ({"catalog": GERMAN}, {"language": "nl"}, {"width": 9}, {"catalog": False}):
        dialogue.configure(**change)
        languages.append(dialogue.box.area.language)
    assert languages == ["de", "nl", "nl", "fr"]
    assert settled(THREE, catalog=GERMAN, language="pl").box.area.language == "pl"


def test_the_command_line_takes_a_catalog(cli, tmp_path):
    path, script = write_po(tmp_path / "de.po", COUNTING), tmp_path / "lines.txt"
    script.write_text(THREE)
    for command in (["play"], ["wrap"], ["wrap", "--markup"]):
        assert "Zwei." in cli(*command, script, "--catalog", path).out
    cli("render", script, "--catalog", path, "--line", "0", "-o", tmp_path / "played.png")
    cli("render", "--text", "Eins.|next|Zwei.|next|Drei.", "-o", tmp_path / "typed.png")
    assert (tmp_path / "played.png").read_bytes() == (tmp_path / "typed.png").read_bytes()


# Switching.


@BOTH_RULES
def test_in_mid_typing_the_passage_starts_again_without_its_effects(rules):
    words = catalog({"Take|1| this|2| and|3| that.": "Nimm|1| dies|2| und|3| das."})
    dialogue = settled("Take|break| this|money,2| and|money,2| that.", rules=rules)
    dialogue.confirm()
    dialogue.update(0.1)
    assert dialogue.state.money == 2
    dialogue.configure(catalog=words)
    assert (dialogue.box.text, dialogue.wait) == ("", None)
    dialogue.update(0.02)
    dialogue.configure(width=9)
    dialogue = Dialogue.load(dialogue.save(), catalog=words)
    assert dialogue.box.text == "Ni"
    dialogue.settle()
    assert (dialogue.box.text, dialogue.wait) == ("Nimm dies und das.", Wait.CLOSE)
    assert dialogue.state.money == 4


def test_calls_that_change_places_have_each_effect_once():
    script = Script(["Say |call,1| or |call,2|", "|sound,a|yes", "|sound,b|no"])
    dialogue = Dialogue(script[0])
    heard = dialogue.update(0.08)
    dialogue.configure(catalog=catalog({"Say |call,1| or |call,2|": "|call,2| oder |call,1|"}))
    assert [each.name for each in heard] == ["a"]
    assert [each.name for each in dialogue.settle()] == ["b"]
    assert dialogue.box.text == "no oder yes"


def test_history_has_the_values_of_then_in_the_new_languages_plural():
    source = "|var,0| |plural,v0,day,days|, |string,0|."
    polish = catalog({source: "|string,0|: |var,0| |plural,v0,dzień,dni,dniów|."}, "pl")
    state = State(vars={0: 5}, strings={0: "Pip"})
    dialogue = settled(f"|tail,Mira|{source}|next|Go.", "confirm", state=state)
    state.vars[0], state.strings[0] = 1, "Bo"
    dialogue = Dialogue.load(dialogue.save())
    dialogue.configure(catalog=polish)
    assert [(each.speaker, each.text) for each in dialogue.history] == [("Mira", "Pip: 5 dniów.")]


def test_a_change_that_the_host_made_before_a_resize_is_not_undone_by_a_switch():
    script = Script(["|money,1|One.|checkmoney,2,1||checktrue,0,2|", "Two.", "Three."])
    dialogue = Dialogue(script[0], state=State(money=1))
    dialogue.update(0.02)
    dialogue.state.flags[0] = True
    dialogue.configure(width=9)
    dialogue.settle()
    assert dialogue.box.text == "One.Three."
    dialogue.configure(catalog=GERMAN)
    assert dialogue.box.text == "Eins.Drei."


def test_words_that_move_across_a_pause_are_still_read():
    script = Script(["Wait|wait,1| |sound,a|for it|wait,1||goto,1|", "Two.|next|Three."])
    words = catalog({**COUNTING, "Wait|1| |2|for it": "|1||2|Warte"})
    dialogue = settled(script[0])
    dialogue.configure(catalog=words)
    assert (texts(dialogue), dialogue.box.text) == (["Warte"], "Zwei.")


@BOTH_RULES
def test_the_player_stays_in_the_history(rules):
    dialogue = settled(THREE, "confirm", "confirm", "back", "back", rules=rules)
    dialogue.configure(catalog=GERMAN)
    seen = []
    while not dialogue.finished:
        seen.append(dialogue.box.text)
        dialogue.confirm()
        dialogue.settle()
    assert seen == ["Eins.", "Zwei.", "Drei."]


def test_a_prompt_keeps_its_entry():
    dialogue = settled("One.|letterprompt,0,0,@Two.,9|", script=["|string,0|"])
    controls = Controls(dialogue)
    controls.type("Pi")
    dialogue.configure(catalog=GERMAN)
    assert dialogue.prompt.caption.text == "Zwei." and controls.text.endswith("\nZwei. Pi")


def test_a_hold_can_be_resumed_at_once():
    dialogue = settled("One.|battle,1||next|Two.", handles=["battle"])
    dialogue.configure(catalog=catalog({"One.": "Eins, " * 60}))
    dialogue.resume()
    assert (dialogue.settle(), dialogue.wait) == ([], Wait.NEXT)


@BOTH_RULES
def test_an_open_bubble_changes_its_words(rules):
    dialogue = settled("|minibubble,@Two.{halt{,-4|One.|next|Three.", "confirm", rules=rules)
    dialogue.configure(catalog=GERMAN)
    assert [each.box.text for each in dialogue.bubbles] == ["Zwei."]


def test_a_finished_dialogue_stays_finished_and_raises_no_fault_again():
    dialogue = settled("One.|next|Two.|goto,5|")
    with pytest.raises(SetTextError):
        dialogue.confirm()
        dialogue.settle()
    dialogue.configure(catalog=GERMAN)
    assert (dialogue.settle(), dialogue.finished) == ([], True)
    assert texts(Dialogue.load(dialogue.save(), catalog=False)) == ["One.", "Two."]


# Saves.


def test_a_save_names_its_catalog_and_needs_it_again(tmp_path):
    saved = settled(THREE, "confirm", catalog=write_po(tmp_path / "de.po", COUNTING)).save()
    assert tmp_path.name not in saved
    with pytest.raises(SetTextError, match=r"played from de\.po; pass that catalog again"):
        Dialogue.load(saved)
    dialogue = Dialogue.load(saved, catalog=False)
    assert (texts(dialogue), dialogue.box.text) == (["One."], "Two.")
    assert dialogue.box.area.language == "en"


@BOTH_RULES
def test_a_save_changes_language_in_a_renumbered_script(rules):
    saved = settled(
        Script(["One.|next||goto,1,keep|", "Two.|next|Three."])[0],
        "confirm",
        rules=rules,
        catalog=GERMAN,
    ).save()
    patched = ["New.", "One.|next||goto,2,keep|", "Two.|next|Three."]
    dialogue = Dialogue.load(saved, script=patched, catalog=False)
    assert (texts(dialogue)[0], dialogue.box.text) == ("One.", "Two.")


def test_after_an_edit_of_what_was_read_the_history_stays_as_it_was():
    saved = settled(Script(["One.|goto,1|", "Two.|next|Three."])[0], "confirm", "confirm").save()
    patched = ["Zero.|next|One.|goto,1|", "Two.|next|Three."]
    switched = Dialogue.load(saved, script=patched)
    switched.configure(catalog=GERMAN)
    for dialogue in (switched, Dialogue.load(saved, script=patched, catalog=GERMAN)):
        assert (texts(dialogue), dialogue.box.text) == (["One.", "Two."], "Drei.")


@BOTH_RULES
def test_two_hundred_translated_boxes_take_under_50_kb(rules):
    box = "Box |var,0| tells of the mill, the wheel and the river."
    words = catalog({box: "Kasten |var,0| erzählt von der Mühle, dem Rad und dem Fluss."})
    script = Script([f"|addvar,0,1|{box}|next||goto,{n + 1},keep|" for n in range(201)])
    saved = settled(script[0], *["confirm"] * 200, rules=rules, catalog=words).save()
    assert len(json.loads(saved)["journal"]["stretches"]) == 201
    assert len(saved) < 50_000


def test_a_save_grows_in_step_with_lists_and_dicts_that_are_read_as_they_grow():
    script = Script(["|cberrytotal| |medaltotal||checkregional,x,0,true||next||goto,0|"])

    def played(rounds):
        dialogue = settled(script[0])
        for number in range(rounds):
            state = dialogue.state
            state.regional_flags[number] = state.crystal_berries[number] = True
            state.medals.append(number)
            dialogue.confirm()
            dialogue.settle()
        return dialogue

    assert len(played(200).save()) < 2.2 * len(played(100).save())
    dialogue = Dialogue.load(played(5).save(), script=script, catalog=GERMAN)
    assert texts(dialogue) == [f"{number} {number}" for number in range(5)]


@pytest.mark.parametrize("seed", seeds(5))
def test_a_switch_knows_lists_and_dicts_as_they_were_after_any_change(seed):
    dice = random.Random(seed)
    script = Script(["One.|next||cberrytotal| |medaltotal||checkitem,0,1,1||goto,0|", "|goto,0|"])
    dialogue = settled(script[0])
    for _ in range(40):
        state, numbers = dialogue.state, dice.sample(range(4), dice.randrange(5))
        state.crystal_berries = {number: dice.random() < 0.7 for number in numbers}
        state.medals, state.items = numbers, sorted(numbers)
        dialogue.confirm()
        dialogue.settle()
        if dice.random() < 0.3:
            dialogue = Dialogue.load(dialogue.save(), script=script)
    expected = [each.replace("One.", "Eins.") for each in texts(dialogue)]
    dialogue.configure(catalog=GERMAN)
    assert texts(dialogue) == expected


def test_a_switch_writes_nothing_through_a_state_that_stands_for_the_game():
    wallet, writes = [0], []

    class GameState(State):
        money = property(lambda _: wallet[0], lambda _, amount: wallet.__setitem__(0, amount))

    class Flags(dict):
        def __setitem__(self, key, value):
            writes.append(key)
            super().__setitem__(key, value)

    state = GameState(money=5, flags=Flags(met=True))
    script = Script(["|checktrue,met,1|", "|var,0,money||var,0||next||money,3|One.|next|Two."])
    dialogue = settled(script[0], "confirm", "confirm", state=state)
    dialogue.configure(catalog=GERMAN)
    assert (texts(dialogue), state.money, writes) == (["5", "Eins."], 8, [])


def test_one_word_for_the_currency_holds_all_the_plurals_of_a_language():
    words = {"words.currency_one": "coin", "words.currency_many": "coins"}
    script = Script({"a": "|currency,21|, |currency,var,purse|, |currency,5|", **words})
    russian = catalog({"coin": "монета", "coins": "|plural,amount,монета,монеты,монет|"}, "ru")
    [box] = wrap(script["a"], catalog=russian, state=State(vars={"purse": 3}))
    assert box.prose() == "21 монета, 3 монеты, 5 монет"


def test_a_plural_that_is_spelt_like_currency_keeps_the_sources_words():
    polish = catalog({"|var,purse| coins": "|var,purse| |plural,var,purse,a,b,c|"}, "pl")
    assert wrap("|var,purse| coins", catalog=polish)[0].text == "0 coins"


def test_a_list_of_catalogs_serves_a_game_of_several_scripts(tmp_path):
    (tmp_path / "story.yarn").write_text("title: Start\n---\nOdo: Hello.\n===\n", "utf-8")
    unnamed = catalog_of(("speaker:Odo", "Odo", ""))
    story = catalog_of(("speaker:Odo", "Odo", "Otto"), ("", "Hello.", "Hallo."))
    both = [unnamed, write_po(tmp_path / "signs.po", {"Closed": "Zu"}), story]
    assert settled("Closed", catalog=both).box.text == "Zu"
    dialogue = settled(Script.load(tmp_path / "story.yarn")["Start"])
    dialogue.configure(catalog=both)
    assert (dialogue.box.look.speaker_name, dialogue.box.text) == ("Otto", "Hallo.")
    assert dialogue.box.area.language == "de"


def test_the_catalogs_of_a_list_are_of_one_language():
    with pytest.raises(SetTextError, match=r"pl\.po.*it is in pl, and an earlier .* in de"):
        Dialogue("Hi", catalog=[catalog({}), catalog({}, "pl")])
