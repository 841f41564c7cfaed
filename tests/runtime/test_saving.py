"""A dialogue goes to JSON and back."""

import json
import random
from dataclasses import dataclass, field
from pathlib import Path

import pytest
from support import BOTH_RULES, FLOW, STYLES, random_markup, seeds, settled

from settext import Cells, Dialogue, Markup, Script, SetTextError, State, WidthTable

pytestmark = pytest.mark.filterwarnings("ignore:no font has")

SCRIPT = ["Left.|goto,random,1,2|", "Up |string,0|.", "Down.|nope|", "in|next|side|addvar,1,1|"]
EXTRAS = [
    *("|minibubble,@Hi{blank{ho,1|", "|waitminibubble|", "|prompt,yesno,0,1|", "|additem,0,1|"),
    *("|movewait,1|", "|checkpos,x,2,1|", "|call,3|", "|var,0|", "|goto,3,end|"),
    *("|sstring,0|", "|string,0,true|", "|breakend|", "|fwait,0.2|", "|noskip|", "|hide|"),
]
RICH = {"game": [], "fit": ["|bold|", "|italic|", "|color,#c0392b|", "|ruby,講義,こうぎ|", "||"]}


def step(dialogue, key, seconds):
    try:
        if dialogue.held:
            dialogue.resume()
        elif dialogue.prompt and key == "confirm":
            dialogue.choose(0)
        elif key:
            getattr(dialogue, key)()
        events = dialogue.settle() if seconds is None else dialogue.update(seconds)
    except SetTextError as fault:
        events = repr(fault), fault.place
    return events, *view(dialogue)


def view(dialogue):
    return (
        *(dialogue.box, dialogue.wait, dialogue.bubbles, dialogue.prompt, dialogue.held),
        *(dialogue.state, dialogue.trace, dialogue.can_back, dialogue.history_position),
        [(each.id, each.text, each.speaker) for each in dialogue.history],
    )


def letters_typed(saved):
    return json.loads(saved).get("typing", {}).get("letters_typed", 0)


def check_saving_at_every_point(rules, seed):
    dice = random.Random(seed)
    text = random_markup(seed, [*STYLES, *FLOW * 3, *EXTRAS, *RICH[rules]])
    state = State(strings={0: Markup("|wavy|x"), "name": "|"})
    options = {"rules": rules, "language": "de", "width": 6, "handles": ["movewait", "checkpos"]}
    kept = Dialogue(text, state=state, script=SCRIPT, seed=seed, **options)
    reloaded = Dialogue.load(kept.save(), script=SCRIPT)
    for key in dice.choices(["confirm", "confirm", "confirm", "back", None], k=14):
        seconds = dice.choice([None, None, 0, 0.07, 0.3])
        assert step(reloaded, key, seconds) == step(kept, key, seconds), text
        saves = kept.save(), reloaded.save()
        assert letters_typed(saves[0]) == letters_typed(saves[1]), text
        reloaded = Dialogue.load(dice.choice(saves), script=SCRIPT)
        assert view(reloaded) == view(kept), text


@BOTH_RULES
def test_a_dialogue_saved_at_any_point_goes_on_identically(rules):
    for seed in seeds(40):
        check_saving_at_every_point(rules, seed)


def test_a_save_counts_the_letters_that_were_typed():
    dialogue = Dialogue("Unmistakably")
    dialogue.update(0.1)
    assert 0 < letters_typed(dialogue.save()) == len(dialogue.box.text) < 12


@BOTH_RULES
def test_files_of_version_1_still_open(rules):
    saved = (Path(__file__).parents[1] / "data" / f"saved-{rules}-1.json").read_bytes()
    dialogue = Dialogue.load(saved, script=SCRIPT)
    assert (dialogue.box.text, dialogue.history_position) == ("One \ufffc.", (1, 2))
    assert (dialogue.state.money, dialogue.state.strings) == (5, {0: "Mira"})
    while not dialogue.prompt:
        dialogue.confirm()
        dialogue.settle()
    dialogue.choose(1)
    dialogue.settle()
    assert dialogue.box.text == "Up Mira."


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda text: text[:-40], "damaged"),
        (lambda text: text.replace("Two", "Too"), "damaged"),
        (lambda text: text.replace('"version": 3', '"version": 4'), "newer"),
        (lambda text: text.replace('"version": 3', '"version": 0'), "older"),
        (lambda text: text.replace('"version": 3', '"version": 1'), "damaged"),
        (lambda text: "[]", "not a saved dialogue"),
        (lambda text: b"\xff\x00\x01", "damaged"),
        (lambda text: "[" * 100_000, "damaged"),
    ],
)
def test_a_damaged_or_newer_file_is_refused(damage, message):
    with pytest.raises(SetTextError, match=message):
        Dialogue.load(damage(settled("One|next|Two").save()))


def test_a_file_may_be_reformatted():
    saved = json.dumps(json.loads(settled("One").save()), indent=2, sort_keys=True)
    assert Dialogue.load(saved.replace("\n", "\r\n").encode("utf-8-sig")).box.text == "One"


def test_whole_numbers_may_be_rewritten_with_a_point():
    saved = settled("One|money,3||next|Two|next|Three", "confirm").save()
    dialogue = Dialogue.load(json.dumps(json.loads(saved, parse_int=float)))
    dialogue.back()
    assert (dialogue.box.text, repr(dialogue.state.money)) == ("One", "3")


def test_a_font_of_the_hosts_has_to_be_passed():
    font = WidthTable({}, 0.5)
    saved = settled("One", font=font).save()
    assert Dialogue.load(saved, font=font).box.lines[0].width == 1.5
    assert Dialogue.load(saved, font=WidthTable({}, 0.6)).box.lines[0].width == 1.8
    with pytest.raises(SetTextError, match="pass that font again"):
        Dialogue.load(saved)
    saved = settled("One", font=Cells(scalable=False)).save()
    assert not Dialogue.load(saved).box.area.font.scalable


def test_other_rules_and_bad_keywords_are_refused():
    saved = settled("One").save()
    with pytest.raises(SetTextError, match="saved under the fit rules"):
        Dialogue.load(saved, rules="game")
    with pytest.raises(TypeError, match="widht"):
        Dialogue.load(saved, widht=3)


@BOTH_RULES
@pytest.mark.parametrize(
    "changes",
    [{"width": 7}, {"font": "cells"}, {"height": 5}, {"language": "de"}, {"breaking": "greedy"}],
    ids=str,
)
def test_new_options_lay_the_dialogue_out_anew(rules, changes):
    text = "Good evening to you, miller of the old mill.|money,2||next|So we came by the long road."
    loaded = Dialogue.load(settled(text, "confirm", rules=rules).save(), **changes)
    fresh = settled(text, "confirm", rules=rules, **changes)
    assert (loaded.box.lines, loaded.wait, loaded.state.money) == (fresh.box.lines, fresh.wait, 2)
    for each in (loaded, fresh):
        each.back()
    assert loaded.box.lines == fresh.box.lines


def test_speed_handles_and_commands_are_kept():
    options = {"commands": {"rain": ["days:int"]}, "handles": ["rain"]}
    dialogue = settled("One|next||rain,2|Two", **options)
    dialogue.text_speed = 2.5
    loaded = Dialogue.load(dialogue.save())
    loaded.confirm()
    assert (loaded.text_speed, loaded.held.days) == (2.5, 2)
    loaded = Dialogue.load(dialogue.save(), handles=[])
    loaded.confirm()
    assert ([each.days for each in loaded.settle()], loaded.box.text) == ([2], "Two")


@dataclass
class Farm(State):
    hens: int = 0
    plots: dict = field(default_factory=dict)


def test_a_subclass_of_state_is_filled():
    plots = {(1, 2): {"rye"}, "7": [Markup("|wavy|")], 7: None, "$x": 1.5}
    state = Farm(hens=3, money=4, quests={9: 0, 10: 0, 2: 0})
    state.name, state.plots = "Dell", plots
    saved = json.dumps(json.loads(settled("One", state=state).save()), sort_keys=True)
    own = Farm(flags={"stale": True})
    assert Dialogue.load(saved, state=own).state is own
    assert (own, own.name, list(own.quests)) == (state, "Dell", [9, 10, 2])
    assert type(own.plots["7"][0]) is Markup
    for given in (None, State()):
        with pytest.raises(SetTextError, match=r"pass state=Farm\(\)"):
            Dialogue.load(saved, state=given)


@pytest.mark.parametrize("value", [object(), float("nan"), Path("x"), b"x"], ids=type)
def test_a_value_that_json_cannot_hold_is_named(value):
    with pytest.raises(SetTextError, match=r"state\.plots\['a'\] holds .* cannot be saved"):
        settled("One", state=Farm(plots={"a": value})).save()


@BOTH_RULES
def test_two_hundred_boxes_take_under_50_kb(rules):
    lines = [
        f"|color,1|Box {n}|color,0| tells of the mill, the wheel and the river.|next|"
        f"And so does the one after box {n}, in other words.|goto,{n + 1}|"
        for n in range(100)
    ]
    dialogue = settled(lines[0], script=[*lines, "Done."], rules=rules)
    while dialogue.box.text != "Done.":
        dialogue.confirm()
        dialogue.settle()
    assert len(dialogue.history) == 200
    assert len(dialogue.save()) < 50_000


def test_no_path_is_saved(tmp_path):
    (tmp_path / "story.toml").write_text('start = "One|next|Two|next||nope|"')
    (tmp_path / "widths.json").write_text('{"widths": {}}')
    script, font = Script.load(tmp_path / "story.toml"), tmp_path / "widths.json"
    saved = settled(script["start"], "confirm", font=font).save()
    assert tmp_path.name not in saved
    assert Dialogue.load(saved, script=script, font=font).history[0].id == "story:start#1"
