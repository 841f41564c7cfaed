"""A save goes on in a script that was edited since, or says that it cannot."""

import json
import random
from collections import Counter
from pathlib import Path

import pytest
from support import BOTH_RULES, settled

from settext import Dialogue, LostPlaceError, Markup, Script, SetTextError, State

TEA = ["Hello.|next|Some tea?|prompt,yesno,1,2|", "Here it is.|money,1|", "What a pity."]
TEA_RENUMBERED = ["New.", "Hello.|next|Some tea?|prompt,yesno,3,2|", TEA[2], TEA[1]]


def played_on(dialogue):
    """Return what shows at each wait, taking the first option of each prompt."""
    boxes = []
    dialogue.settle()
    while not dialogue.finished:
        boxes.append(dialogue.box.prose())
        dialogue.choose(0) if dialogue.prompt else dialogue.confirm()
        dialogue.settle()
    return boxes


def patched(old, new, confirms=0, **options):
    dialogue = settled(Script(old)[0], *["confirm"] * confirms, **options)
    return Dialogue.load(dialogue.save(), script=new)


@BOTH_RULES
@pytest.mark.parametrize(
    ("old", "new", "confirms", "boxes"),
    [
        ("Helo.|next|Godbye.", "Hello.|next|Goodbye.", 0, ["Hello.", "Goodbye."]),
        ("Hi.|next|Godbye.", "Hi.|next|Goodbye.", 1, ["Goodbye."]),
        ("Hi.|next|Bye.", "Hi.|next|Bye.|next|Wait!", 1, ["Bye.", "Wait!"]),
        ("Hi.|next|Well.|next|Bye.", "Hi.|next|Well.", 1, ["Well."]),
        ("Hi.|next|Well.|next|Bye.", "Oh!|next|Hi.|next|Well.|next|Bye.", 1, ["Well.", "Bye."]),
        ("Hi.|next|Well.|next|Bye.", "Hi.|next|Bye.", 1, ["Well.", "Bye."]),
        (
            "Hm.|next|Hm.|next|Hm.|next|Go",
            "Hm.|next|Hm.|next|Hm.|next|Go!",
            1,
            ["Hm.", "Hm.", "Go!"],
        ),
        ("Helo|break| you.", "Hello|break| you!", 0, ["Hello", "Hello you!"]),
        ("Hi.|next|Tea?|next|Bye.", "Salut.|next|Du lait ?|next|Ciao.", 1, ["Du lait ?", "Ciao."]),
        ("|var,0| peras|addvar,0,1|", "|var,0| pears|addvar,0,1|", 0, ["0 pears"]),
        (
            "|checktrue,1,1|Who ar you?|flag,1,true|",
            "|checktrue,1,1|Who are you?|flag,1,true|",
            0,
            ["Who are you?"],
        ),
    ],
)
def test_todays_text_shows(rules, old, new, confirms, boxes):
    assert played_on(patched([old, "Again."], [new, "Again."], confirms, rules=rules)) == boxes


@pytest.mark.parametrize("anchor", ["|wait,0.01|", ""])
def test_typing_goes_on_in_a_mended_box(anchor):
    dialogue = Dialogue(Script(["|money,1|Good|wait,0.01| morning, miler.|money,2|"])[0])
    dialogue.update(0.15)
    loaded = Dialogue.load(
        dialogue.save(), script=[f"|money,1|Good{anchor} morning, miller.|money,2|"]
    )
    assert loaded.box.text == dialogue.box.text == "Good morn"
    assert (played_on(loaded), loaded.state.money) == (["Good morning, miller."], 3)


@BOTH_RULES
@pytest.mark.parametrize("confirms", [0, 1])
@pytest.mark.parametrize(
    "start", [Script(TEA)[0], TEA[0], "Well.|next|Some tea?|prompt,yesno,1,2|", "|call,0|"]
)
def test_yes_runs_the_right_line_after_renumbering(rules, confirms, start):
    saved = settled(start, *["confirm"] * confirms, script=TEA, rules=rules).save()
    loaded = Dialogue.load(saved, script=TEA_RENUMBERED)
    assert played_on(Dialogue.load(loaded.save(), script=TEA))[-1] == "Here it is."
    assert (played_on(loaded)[-2:], loaded.state.money) == (["Some tea?", "Here it is."], 1)


def test_inserted_markup_that_is_running_is_renumbered():
    state = State(strings={0: Markup("Wait.|next||goto,1|")})
    old = ["|string,0|", "The right one."]
    assert played_on(patched(old, [old[0], "Wrong.", old[1]], state=state))[-1] == old[1]


def test_a_line_that_took_over_the_id_and_the_text_is_not_taken():
    old = ["|goto,2|", "Sure?|prompt,yesno,3,3|", "Sure?|prompt,yesno,4,4|", "Sold.", "Bought."]
    new = ["|goto,3|", "New.", "Sure?|prompt,yesno,4,4|", "Sure?|prompt,yesno,5,5|", *old[3:]]
    assert played_on(patched(old, new)) == ["Sure?", "Bought."]


def game_folder(path, common, mill, barn):
    (path / "Dialogues0/Maps").mkdir(parents=True)
    files = {"CommonDialogue": common, "Maps/Mill": mill, "Maps/AntTunnels": barn}
    for name, lines in files.items():
        (path / f"Dialogues0/{name}.txt").write_text("\n".join(lines), "utf-8")
    return Script.load(path)


@pytest.mark.parametrize("start", ["|goto,-2|", "|common,1|", "|getfrommap,{map},1|"])
def test_common_lines_and_other_maps_are_followed(tmp_path, start):
    from settext.script.recognition import map_names

    start = start.format(map=map_names().index("AntTunnels"))
    old = ["Other.", "Stay a whle.|next|Tea?|prompt,yesno,-3,-1|", "Here it is."]
    new = ["Other.", "New.", "Stay a while.|next|Tea?|prompt,yesno,-4,-1|", "Here it is."]
    saved = settled(game_folder(tmp_path / "old", old, [start], old)["Mill:0"]).save()
    game = game_folder(tmp_path / "new", new, [start], new)
    for script in (game, game.map("Mill")):
        assert played_on(Dialogue.load(saved, script=script))[1:] == ["Tea?", "Here it is."]


def test_a_named_line_is_followed_by_its_name_or_its_text():
    saved = settled(Script({"a": "Hi.|next|Bye.", "b": "Other."})["a"]).save()
    assert played_on(Dialogue.load(saved, script={"a": "Yo!|next|Ciao."})) == ["Yo!", "Ciao."]
    assert played_on(Dialogue.load(saved, script={"z": "Hi.|next|Bye!"})) == ["Hi.", "Bye!"]


GIFT = "Take this.|next|You got a {}!|additem,0,{}||next|Use it well."


@pytest.mark.parametrize(
    "new",
    [
        ["Nothing like it."],
        [GIFT.format("pear", 2)],
        [GIFT.format("pear!", 2)],
        ["Take this.|next|You got a plum!|next|Use it well.|additem,0,1|"],
        ["Take this.|next|You got a plum!|next|Use it well.|additem,0,3|"],
    ],
    ids=["gone", "only a sibling", "only an edited sibling", "moved effect", "changed and moved"],
)
def test_an_uncertain_place_is_an_error_that_keeps_state_and_history(new):
    old = [GIFT.format("plum", 1), "Between.", GIFT.format("pear", 2)]
    saved, own = settled(Script(old)[0], "confirm").save(), State()
    with pytest.raises(LostPlaceError, match="id 0 of the script, 'Take this") as raised:
        Dialogue.load(saved, script=["First.", *new, "Last.", "Very last."], state=own)
    lost = raised.value
    assert isinstance(lost, SetTextError)
    assert (lost.state is own, own.items) == (True, [1])
    assert [each.text for each in lost.history] == ["Take this."]


def test_an_effect_is_not_skipped():
    with pytest.raises(LostPlaceError, match="place in it"):
        patched(["Take it.|next|Here.|money,5|"], ["Take it.|money,5||next|Here."])


@pytest.mark.parametrize(("confirms", "boxes"), [(0, ["Bye."]), (1, [])])
def test_a_dialogue_at_its_end_needs_no_place(confirms, boxes):
    assert played_on(patched(["Bye.|money,1|"], [], confirms)) == boxes


OLD_SAVES = json.loads((Path(__file__).parent / "data/saves-1/cases.json").read_text("utf-8"))


@BOTH_RULES
@pytest.mark.parametrize(
    ("name", "edits", "boxes"),
    [
        ("choice", {"Tea?": "Teas?", ",2,1,2,": ",2,2,3,"}, ["Teas?", "Here."]),
        ("next", {"Two.": "Too.", "Four": "For"}, ["Too.", "Three.", "Three. For."]),
        ("mid-pause", {"then": "than", "Go.": "Run."}, ["Well than.", "Run."]),
        ("in a call", {"call,1": "call,2", "two": "too"}, ["Say: one", "too. Done.", "End."]),
    ],
)
def test_a_save_of_format_1_follows_an_edit(rules, name, edits, boxes):
    [case] = [it for it in OLD_SAVES["cases"] if (it["rules"], it["name"]) == (rules, name)]
    script = ["A new first line.", *case["script"]]
    for old, new in edits.items():
        script = [line.replace(old, new) for line in script]
    assert played_on(Dialogue.load(json.dumps(case["saved"]), script=script)) == boxes


# Random edits. A story is a list of lines; a line is a list of boxes, and leads to another line.

WORDS = [
    *("mill", "wheel", "river", "lantern", "barn", "sack", "hill", "road"),
    *("bread", "soup", "night", "crow", "gate", "well", "rye", "oak"),
]


class Story:
    def __init__(self, dice):
        self.dice, self.boxes_made = dice, 0
        self.lines = [self.new_line() for _ in range(5)]
        self.start = self.lines[0]
        for line, following in zip(self.lines, self.lines[1:], strict=False):
            line["to"] = following

    def new_box(self):
        self.boxes_made += 1
        return {"slot": self.boxes_made, "words": self.dice.sample(WORDS, 3)}

    def new_line(self):
        boxes = [self.new_box() for _ in range(self.dice.randint(1, 4))]
        return {"boxes": boxes, "to": None, "asks": self.dice.random() < 0.5}

    def number(self, line):
        return next(at for at, each in enumerate(self.lines) if each is line)

    def script(self):
        return Script([self.markup(line) for line in self.lines])

    def markup(self, line):
        boxes = [f"|addvar,{it['slot']},1|{' '.join(it['words'])}" for it in line["boxes"]]
        if line["to"] is None:
            return "|next|".join(boxes)
        to = self.number(line["to"])
        return "|next|".join(boxes) + (
            f"|prompt,yesno,{to},{to}|" if line["asks"] else f"|next||goto,{to}|"
        )

    def route(self):
        line = self.start
        while line:
            yield from line["boxes"]
            line = line["to"]

    def edit(self):
        dice = self.dice
        line = dice.choice(self.lines)
        boxes, at = line["boxes"], dice.randrange(len(line["boxes"]))
        match dice.choice(["typo", "typo", "box", "no box", "move box", "line", "no line", "move"]):
            case "typo":
                boxes[at]["words"][dice.randrange(3)] += "s"
            case "box":
                boxes.insert(dice.randint(0, len(boxes)), self.new_box())
            case "no box" if len(boxes) > 1:
                del boxes[at]
            case "move box":
                boxes.insert(dice.randrange(len(boxes)), boxes.pop(at))
            case "line":
                self.lines.insert(dice.randrange(len(self.lines)), self.new_line())
            case "no line" if line is not self.start:
                del self.lines[self.number(line)]
                for each in self.lines:
                    each["to"] = line["to"] if each["to"] is line else each["to"]
            case "move":
                dice.shuffle(self.lines)


def goes_on_after_edits(rules, seed):
    """Return whether the place was found. If it was, check all that follows."""
    dice = random.Random(seed)
    story = Story(dice)
    before = [box["slot"] for box in story.route()]
    dialogue = Dialogue(story.script()[0], rules=rules)
    reached = dice.randrange(len(before))
    for _ in range(reached):
        dialogue.settle()
        dialogue.choose(0) if dialogue.prompt else dialogue.confirm()
    dialogue.update(dice.choice([0.1, 9]))
    saved, was_closing = dialogue.save(), dialogue.wait == "close"
    for _ in range(dice.randint(1, 4)):
        story.edit()
    try:
        loaded = Dialogue.load(saved, script=story.script())
    except LostPlaceError as lost:
        assert lost.state == dialogue.state
        return False
    shown, runs = played_on(loaded), Counter(loaded.state.vars)
    today = {box["slot"]: " ".join(box["words"]) for box in story.route()}
    assert max(runs.values()) == 1
    assert all(runs[slot] for slot in before if slot in today)
    to_come = [
        text for slot, text in today.items() if runs[slot] and slot not in before[: reached + 1]
    ]
    assert shown[1:] == to_come or (before[reached] not in today and shown == to_come)
    if before[reached] in today and not was_closing:
        assert shown[0] == today[before[reached]]
    return True


@BOTH_RULES
def test_after_random_edits_todays_text_shows_and_each_effect_runs_once(rules):
    found = [goes_on_after_edits(rules, seed) for seed in range(150)]
    assert 0.75 < sum(found) / len(found) < 1
