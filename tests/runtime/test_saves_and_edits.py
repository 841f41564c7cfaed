"""A save goes on in a script that was edited since, or says that it cannot."""

import json
import random
from collections import Counter
from pathlib import Path

import pytest
from support import BOTH_RULES, seeds, settled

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
    files = {"CommonDialogue": common, "Maps/Mill": mill, "Maps/TestRoom": barn}
    for name, lines in files.items():
        (path / f"Dialogues0/{name}.txt").write_text("\n".join(lines), "utf-8")
    return Script.load(path)


@pytest.mark.parametrize("start", ["|goto,-2|", "|common,1|", "|getfrommap,0,1|"])
def test_common_lines_and_other_maps_are_followed(tmp_path, start):
    old = ["Other.", "Stay a whle.|next|Tea?|prompt,yesno,-3,-1|", "Here it is."]
    new = ["Other.", "New.", "Stay a while.|next|Tea?|prompt,yesno,-4,-1|", "Here it is."]
    saved = settled(game_folder(tmp_path / "old", old, [start], old)["Mill:0"]).save()
    game = game_folder(tmp_path / "new", new, [start], new)
    for script in (game, game.map("Mill")):
        assert played_on(Dialogue.load(saved, script=script))[1:] == ["Tea?", "Here it is."]


def test_a_named_line_is_followed_by_its_name_or_its_text():
    saved = settled(Script({"a": "Hi.|next|Bye.", "b": "Other."})["a"]).save()
    assert played_on(Dialogue.load(saved, script={"a": "Yo!|next|Ciao."})) == ["Yo!", "Ciao."]
    assert played_on(Dialogue.load(saved, script={"z": "Hi.|next|Bye."})) == ["Hi.", "Bye."]
    with pytest.raises(LostPlaceError, match="id 'a'"):
        Dialogue.load(saved, script={"z": "Hi.|next|Bye!"})


def test_twins_that_changed_places_are_not_mistaken_for_each_other():
    old = ["|goto,2|", "Sure?|prompt,yesno,3,3|", "Sure?|prompt,yesno,4,4|", "Sold.", "Bought."]
    with pytest.raises(LostPlaceError, match="id 2"):
        patched(old, ["|goto,1|", old[2], old[1], *old[3:]])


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


# Each letter in braces is a spot for an effect. The save stands after "Your pay."

PAY = [
    "{a}Come in.|next||call,3||call,-1||goto,1|",
    "{d}Your pay.|next|{e}Count it.|call,4||next||goto,2|",
    "{g}Off you go.|next||common,1|",
    "{b}Sit.",
    "{f} All there?",
    "Nice day.",
]
PAY_COMMON = ["{c}Well.", "{h}Bye."]
BEHIND, AHEAD = "abcd", "efgh"


def paying(lines=PAY, **amounts):
    spots = dict.fromkeys(BEHIND + AHEAD, "") | {at: f"|money,{n}|" for at, n in amounts.items()}
    lines, common = ([line.format(**spots) for line in file] for file in (lines, PAY_COMMON))
    return Script(lines, tables={"CommonDialogue": common})


def at_the_pay(script, **options):
    dialogue = settled(script[0], **options)
    while dialogue.box.text != "Your pay.":
        dialogue.confirm()
        dialogue.settle()
    return dialogue.save()


def total(saved, script):
    try:
        dialogue = Dialogue.load(saved, script=script)
    except LostPlaceError:
        return "lost"
    played_on(dialogue)
    return dialogue.state.money


@BOTH_RULES
@pytest.mark.parametrize("then", ["as saved", "saved again", "saved after an edit", "resized"])
@pytest.mark.parametrize("source", BEHIND + AHEAD)
def test_an_effect_that_moves_between_lines_runs_once_or_loses_the_place(rules, then, source):
    script = paying(**{source: 100})
    saved = at_the_pay(script, rules=rules)
    if then == "saved after an edit":
        script = paying([line.replace("Come in", "Come on in") for line in PAY], **{source: 100})
    if then != "as saved":
        dialogue = Dialogue.load(saved, script=script)
        if then == "resized":
            dialogue.configure(width=9)
        saved = dialogue.save()
    for spot in BEHIND + AHEAD:
        has_crossed = (spot in BEHIND) != (source in BEHIND)
        assert total(saved, paying(**{spot: 100})) == ("lost" if has_crossed else 100), spot


@pytest.mark.parametrize(
    ("old", "new", "money"),
    [
        ({}, {"a": 100}, 0),
        ({}, {"g": 100}, 100),
        ({"a": 100}, {}, 100),
        ({"g": 100}, {}, 0),
        ({"a": 100}, {"a": 100, "g": 100}, 200),
        ({"a": 100, "g": 5}, {"a": 150, "g": 7}, 107),
        ({"a": 100}, {"g": 150}, "lost"),
        ({"a": 100, "g": 5}, {"a": 5, "g": 100}, "lost"),
    ],
)
def test_effects_may_be_added_removed_and_changed_in_place(old, new, money):
    assert total(at_the_pay(paying(**old)), paying(**new)) == money


@pytest.mark.parametrize(
    ("one", "other"),
    [
        (
            ["|goto,1|", "Here.|money,100||next||goto,2|", "Your pay.|next||goto,3|", "Bye."],
            ["|goto,2|", "Here.|money,100||next||goto,3|", "Your pay.|next||goto,1|", "Bye."],
        ),
        (
            ["|call,2||goto,1|", "Your pay.|next|Bye.", "|money,100|"],
            ["|goto,1|", "Your pay.|next|Bye.|call,2|", "|money,100|"],
        ),
        (
            ["|money,100||goto,1|", "Your pay.|next|Again?|prompt,yesno,2,0|", "Bye."],
            ["|goto,1|", "Your pay.|next|Again?|prompt,yesno,2,0|", "Bye.|money,100|"],
        ),
        (
            ["|minibubble,@Hi{money}100{,1||goto,1|", "Your pay.|next|Bye."],
            ["|minibubble,@Hi,1||goto,1|", "Your pay.|next|Bye.|money,100|"],
        ),
        (
            ["|money,100|Your pay.|next|Bye.", "The next day."],
            ["Your pay.|next|Bye.", "|money,100|The next day."],
        ),
    ],
    ids=["linked anew", "a moved call", "in a loop", "in a bubble", "another conversation"],
)
def test_an_effect_does_not_cross_the_place_by_another_way(one, other):
    assert total(at_the_pay(Script(one)), one) == 100
    assert total(at_the_pay(Script(one)), other) == "lost"
    assert total(at_the_pay(Script(other)), one) == "lost"


def test_a_line_that_is_entered_beyond_the_typed_letters_has_not_run():
    old = ["|money,100|Your pay, and more words.|goto,1,keep|", " Again?|prompt,yesno,2,0|", "Bye."]
    dialogue = Dialogue(Script(old)[0])
    dialogue.update(0.1)
    new = [old[0].removeprefix("|money,100|"), "|money,100|" + old[1], old[2]]
    assert total(dialogue.save(), new) == "lost"


def test_an_effect_that_moved_past_the_last_box_does_not_run_again():
    saved = at_the_pay(Script(["|money,100|Your pay."]))
    assert total(saved, ["Your pay.|next|Bye.|money,100|"]) == 100


def test_a_save_grows_with_the_lines_entered_and_not_with_how_often():
    dialogue = settled(Script(["|addvar,0,1||checkvar,0,2000,1||goto,0|", "Done.|next|Bye."])[0])
    assert (dialogue.state.vars[0], dialogue.box.text) == (2000, "Done.")
    assert [file["entered"] for file in json.loads(dialogue.save())["files"]] == [[1, 0]]


def test_an_effect_of_a_line_long_past_does_not_run_again():
    old = [f"Step {n}.|next||goto,{n + 1}|" for n in range(30)] + ["Your pay.|next|Bye."]
    saved = at_the_pay(Script(["|money,100|" + old[0], *old[1:]]))
    assert total(saved, ["|money,100|" + old[0], *old[1:-1], old[-1] + "!"]) == 100
    assert total(saved, [*old[:-1], old[-1] + "|money,100|"]) == "lost"


# The release wrote these. Never write them again with newer code.
FORMAT_2 = json.loads((Path(__file__).parents[1] / "data/saves-2/edits.json").read_text("utf-8"))


def edited(script, edits):
    """Replace text throughout, and then put the lines in an order, with new ones among them."""
    for old, new in edits.items():
        script = (
            [script[at] if type(at) is int else at for at in new]
            if old == "order"
            else [line.replace(old, new) for line in script]
        )
    return script


@pytest.mark.parametrize(
    ("name", "edits", "boxes"),
    [
        ("tea", {}, ["Some tea?", "Here it is."]),
        ("tea", {"tea?": "more tea?", "Here it": "There it"}, ["Some more tea?", "There it is."]),
        (
            "tea",
            {"whle": "while", "2,3": "3,4", "order": [0, "New.", 1, 2, 3, 4]},
            ["Some tea?", "Here it is."],
        ),
        (
            "tea",
            {"whle": "while", "morning": "day", "2,3": "3,4", "order": ["New.", 0, 1, 2, 3, 4]},
            ["Some tea?", "Here it is."],
        ),
        ("tea", {"order": [0, 4, 2, 3, 1]}, ["Some tea?", "Here it is."]),
        ("tea", {"order": [0, 2, 3, 4]}, None),
        ("twin", {}, ["I am.", "Well.", "Then open up."]),
        (
            "twin",
            {"goto,5": "goto,7", "goto,4": "goto,6", "order": ["A.", "B.", 0, 1, 2, 3, 4, 5]},
            ["I am.", "Well.", "Then open up."],
        ),
        ("twin", {"goto,4": "goto,3", "order": [0, 1, 2, 4, 5]}, None),
        ("sibling", {"order": ["First.", 2, "Last.", "Very last."]}, None),
        ("sibling", {"pear": "pear!", "order": ["First.", 2, "Last.", "Very last."]}, None),
    ],
)
def test_a_save_of_format_2_follows_an_edit(name, edits, boxes):
    saved, script = json.dumps(FORMAT_2[name]["saved"]), edited(FORMAT_2[name]["script"], edits)
    if boxes:
        assert played_on(Dialogue.load(saved, script=script)) == boxes
    else:
        with pytest.raises(LostPlaceError, match="is gone"):
            Dialogue.load(saved, script=script)


@pytest.mark.parametrize(
    ("name", "edits", "money"),
    [
        ("paid", {}, 100),
        ("paid", {"|money,100|": ""}, 100),
        ("paid", {"money,100": "money,150"}, 100),
        ("paid", {"|money,100|": "", "Your": "|money,100|Your"}, 100),
        ("paid", {"|money,100|": "", "Count": "|money,100|Count"}, "lost"),
        ("paid", {"|money,100|": "", "Off": "|money,100|Off"}, "lost"),
        ("unpaid", {}, 100),
        ("unpaid", {"Your": "|money,5|Your"}, 100),
        ("unpaid", {"|money,100|": "", "Count": "|money,100|Count"}, 100),
        ("unpaid", {"|money,100|": "", "Your": "|money,100|Your"}, "lost"),
        ("unpaid", {"|money,100|": "", "Come": "|money,100|Come"}, "lost"),
    ],
)
def test_an_effect_runs_once_after_a_save_of_format_2(name, edits, money):
    case = FORMAT_2[name]
    assert total(json.dumps(case["saved"]), edited(case["script"], edits)) == money


def test_a_save_of_format_2_follows_a_name():
    saved = json.dumps(FORMAT_2["named"]["saved"])
    loaded = Dialogue.load(saved, script={"new": "Hm.", "tea": "Do sit.|next|Farewell."})
    assert played_on(loaded) == ["Do sit.", "Farewell."]


@pytest.mark.parametrize("is_mended", [False, True])
@pytest.mark.parametrize("version", [2, 3])
def test_a_translated_line_is_followed(tmp_path, version, is_mended):
    case, file, catalog = FORMAT_2["translated"], tmp_path / "Inn.txt", tmp_path / "de.po"
    file.write_text("\n".join(case["script"]), "utf-8")
    catalog.write_text(case["catalog"], "utf-8")
    saved = json.dumps(case["saved"])
    if version == 3:
        saved = settled(Script.load(file)[1], catalog=catalog).save()
    typo = {"whle": "while" if is_mended else "whle"}
    file.write_text("\n".join(edited(["New.", *case["script"]], typo)), "utf-8")
    catalog.write_text(
        *edited([case["catalog"]], typo | {"Inn:2": "Inn:3", "Inn:1": "Inn:2"}), "utf-8"
    )
    loaded = Dialogue.load(saved, script=Script.load(file), catalog=catalog)
    assert played_on(loaded) == ["Bleib doch.", "Leb wohl."]


OLD_SAVES = json.loads((Path(__file__).parents[1] / "data/saves-1/cases.json").read_text("utf-8"))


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
    found = [goes_on_after_edits(rules, seed) for seed in seeds(150)]
    assert 0.75 < sum(found) / len(found) < 1
