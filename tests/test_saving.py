"""A dialogue goes to JSON and back."""

import json
import random
from pathlib import Path

import pytest
from support import BOTH_RULES, FLOW, STYLES, random_markup, settled

from settext import Cells, Dialogue, Markup, SetTextError, State, WidthTable

pytestmark = pytest.mark.filterwarnings("ignore:no font has")

SCRIPT = ["Left.|goto,random,1,2|", "Up |string,0|.", "Down.|nope|"]
EXTRAS = ["|minibubble,@Hi{blank{ho,1|", "|prompt,yesno,0,1|", "|movewait,1|", "|additem,0,1|"]


def step(dialogue, key):
    try:
        if dialogue.held:
            dialogue.resume()
        elif dialogue.prompt and key == "confirm":
            dialogue.choose(0)
        else:
            getattr(dialogue, key)()
        events = dialogue.update(0.3) if key == "back" else dialogue.settle()
    except SetTextError as fault:
        events = repr(fault), fault.place
    return (
        events,
        dialogue.box,
        dialogue.wait,
        dialogue.bubbles,
        dialogue.state,
        dialogue.trace,
        dialogue.can_back,
    )


@BOTH_RULES
def test_a_dialogue_saved_at_any_point_goes_on_identically(rules):
    options = {"script": SCRIPT, "handles": ["movewait"]}
    for seed in range(25):
        text = random_markup(seed, [*STYLES, *FLOW * 2, *EXTRAS])
        state = State(strings={0: Markup("|wavy|x"), "name": "|"})
        kept = Dialogue(text, rules=rules, language="de", width=6, state=state, **options)
        reloaded = Dialogue.load(kept.save(), **options)
        for key in random.Random(seed).choices(["confirm", "confirm", "back"], k=12):
            assert step(reloaded, key) == step(kept, key)
            reloaded = Dialogue.load(reloaded.save(), **options)


@BOTH_RULES
def test_files_of_version_1_still_open(rules):
    saved = (Path(__file__).parent / "data" / f"saved-{rules}-1.json").read_bytes()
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
        (lambda text: text.replace('"version": 1', '"version": 2'), "newer"),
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


def test_the_font_has_to_be_the_same():
    font = WidthTable({}, 0.5)
    saved = settled("One", font=font).save()
    assert Dialogue.load(saved, font=font).box.lines[0].width == 1.5
    with pytest.raises(SetTextError, match="pass that font again"):
        Dialogue.load(saved)
    with pytest.raises(SetTextError, match="pass that font again"):
        Dialogue.load(saved, font=WidthTable({}, 0.6))
    saved = settled("One", font=Cells(scalable=False)).save()
    assert not Dialogue.load(saved).box.area.font.scalable
