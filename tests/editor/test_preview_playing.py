"""The server's side of the page's player, on a clock that the tests set."""

import base64
import io
import json
from itertools import pairwise
from pathlib import Path

import pytest
from editing import boxes, start
from PIL import Image

pytestmark = pytest.mark.usefixtures("cli")

QUESTION = "Well?|prompt,yesno,0,1|"
ANSWERS = ["Yes it is.", "No it is not."]
PLAYS_KEPT = 16


def preview_of(lines, rules="fit", pixel=False, name="a.txt"):
    Path("look.toml").write_text(f"pixel = {json.dumps(pixel)}")
    Path("settext.toml").write_text(f'rules = "{rules}"\ntheme = "look.toml"')
    Path(name).write_text("\n".join(lines), "utf-8")
    return start(name)


def step(preview, token, *inputs):
    return preview.step({"play": token, "inputs": json.dumps(inputs)})


class Page:
    """Steps a play as a page does, and says which prompt it has shown."""

    def __init__(self, text, script=ANSWERS, field="", **options):
        self.preview, self.place = preview_of([*script, text], **options), {"id": str(len(script))}
        self.token = self.preview.play({**self.place, "field": field})["play"]
        self.now, self.said, self.events, self.stamps = 0.0, [], [], {}
        self.frame, self._unsent = {"prompt": None}, []

    def do(self, kind, after=0.0, **fields):
        """Have something happen that the server hears of only at the next step."""
        self.now += after
        self._unsent.append({"kind": kind, "at": self.now, **fields})
        return self

    def step(self, after=0.0):
        inputs, self._unsent = [*self.do("time", after)._unsent], []
        before, self.frame = self.frame, step(self.preview, self.token, *inputs)
        self.said += self.frame["said"]
        self.events += self.frame["events"]
        for number in self.frame["forget"]:
            del self.stamps[number]
        self.stamps |= {int(number): url for number, url in self.frame["stamps"].items()}
        assert {number for number, _, _ in self.frame["blits"]} <= self.stamps.keys()
        was, number = ((each["prompt"] or {}).get("number", 0) for each in (before, self.frame))
        if was != number:
            self.do("shown", number=number)
        return self

    def wait(self, seconds=1.0):
        for _ in range(round(seconds * 10)):
            if self.frame.get("wait") != "finished":  # The page asks no more then.
                self.step(0.1)
        return self

    def rects(self):
        """Yield the left, top, right and bottom of the ink of each picture in the frame."""
        for number, x, y in self.frame["blits"]:
            data = base64.b64decode(self.stamps[number].partition(",")[2])
            left, top, right, bottom = Image.open(io.BytesIO(data)).convert("RGBA").getbbox()
            yield x + left, y + top, x + right, y + bottom

    def last_option(self):
        """Return where the last letter is drawn."""
        *_, (left, top, right, bottom) = self.rects()
        width, height = self.frame["size"]
        return {"x": (left + right) / 2 / width, "y": (top + bottom) / 2 / height}


@pytest.mark.parametrize("pixels", [0, 368, 1400, 10**9])
@pytest.mark.parametrize("pixel", [False, True])
def test_a_click_takes_the_option_under_it_and_none_beside(pixels, pixel):
    page = Page(QUESTION, pixel=pixel).do("resize", x=pixels).wait()
    assert page.do("click", x=0.01, y=0.01).wait().frame["wait"] == "prompt"
    assert page.do("point", **page.last_option()).step().frame["prompt"]["selected"] == 1
    assert page.do("click", **page.last_option()).wait().said[-1] == ANSWERS[1]


@pytest.mark.parametrize("gap", [0.05, 0.2, 0.39])
@pytest.mark.parametrize("batch", [1, 3, 30])
def test_hurrying_never_answers_however_the_presses_arrive(gap, batch):
    page = Page("One.|next|" + QUESTION)
    for number in range(1, 61):
        page.do("press", gap, action="confirm")
        if number % batch == 0:
            page.step()
    assert page.frame["wait"] == "prompt"
    assert page.wait().do("press", action="confirm").wait().said[-1] == ANSWERS[0]


def test_a_prompt_is_new_from_when_the_page_shows_it():
    page = Page(QUESTION)
    for _ in range(5):
        page.do("press", 0.5, action="confirm")  # Slow presses at a picture that stands still.
    assert page.do("time", 0.5).step().frame["wait"] == "prompt"
    assert page.do("press", 0.1, action="confirm").step().frame["wait"] == "prompt"


@pytest.mark.parametrize("then", ["A|next|B", "|prompt,yesno,1,1|", "|end|"])
def test_what_was_meant_for_an_answered_prompt_does_nothing(then):
    alone = Page(QUESTION, script=[then, "Later."]).wait().do("choose", number=0).wait()
    page = Page(QUESTION, script=[then, "Later."]).wait()
    place = page.last_option()
    page.do("choose", number=0).do("choose", 0.5, number=0).do("click", 0.5, **place)
    page.do("press", 0.5, action="confirm").do("enter", text="A").wait()
    assert (page.said, page.frame["wait"]) == (alone.said, alone.frame["wait"])


@pytest.mark.parametrize("index", [-1, 2, 10**30])
def test_an_option_that_is_not_there_answers_nothing(index):
    assert Page(QUESTION).wait().do("choose", number=index).wait().frame["wait"] == "prompt"


def test_a_button_that_comes_under_a_clicking_mouse_is_guarded():
    page = Page(QUESTION)
    while not page.frame["prompt"]:
        page.do("press", 0.2, action="confirm").step()
    for _ in range(5):
        assert page.do("choose", 0.35, number=1, repeat=True).step().frame["wait"] == "prompt"
    assert page.wait().do("choose", number=1, repeat=True).wait().said[-1] == ANSWERS[1]


def test_a_composition_shows_and_keeps_the_keys():
    page = Page("|letterprompt,0,0,@Name,8|").wait().do("enter", text="A").wait()
    plain = len(page.frame["blits"])
    page.do("enter", text="A", composing="mi").do("press", 0.5, action="confirm").step(0.5)
    assert page.frame["prompt"]["entry"] == "A" and len(page.frame["blits"]) >= plain + 2


def test_an_entry_is_the_fields_text_as_far_as_the_prompt_allows():
    page = Page("|numberprompt,0,3,0,0|").wait()
    assert page.do("enter", text="1a２345").step().frame["prompt"]["entry"] == "123"
    assert page.do("enter", text="13").step().frame["prompt"]["entry"] == "13"


@pytest.mark.parametrize("action", ["rollback", "back"])
def test_an_answer_is_taken_back_past_a_command(action):
    page = Page(QUESTION, script=["Yes.", "|battlewon,0|No."]).wait()
    assert not page.frame["can_rollback"]
    assert page.do("choose", number=1).wait().frame["can_rollback"]
    prompt = page.do("press", action=action).do("release", action=action).wait().frame["prompt"]
    assert (prompt["previous"], prompt["selected"], page.events) == (1, 1, ["battlewon"])
    assert page.do("choose", number=0).wait().said[-1] == "Yes."


def test_commands_go_on_at_once():
    page = Page("A" + "|battlewon,0|" * 3 + "B").wait()
    assert (page.said[-1], page.events) == ("AB", ["battlewon"] * 3)


def test_the_page_keeps_only_so_many_pictures():
    boxes = [f"|spd,0||color,#{n:02x}0000|abcdefghijklm nopqrstuvwxyz" for n in range(0, 200, 5)]
    page, most = Page("|next|".join([*boxes, boxes[0]]), pixel=True), 0
    for _ in range(len(boxes) + 1):
        most = max(most, len(page.wait().stamps))
        page.do("press", action="confirm")
    assert most == 1000


@pytest.mark.parametrize("rules", ["fit", "game"])
@pytest.mark.parametrize("pixel", [False, True])
def test_lines_break_as_in_the_still_pictures(rules, pixel):
    text = "We waited by the water until ever so many of the moths came, and it is as it is. "
    page = Page(text * (2 if rules == "fit" else 1), rules=rules, pixel=pixel)
    still = boxes(page.preview.view(page.place))[0]
    page.do("resize", x=368).wait(4)
    assert page.said[0].split() == still.split()
    # Each letter is a picture, and a line ends where the next one lies further left.
    _frame, *letters, _more_mark = page.rects()
    lengths = [1]
    for (left, *_), (following, *_) in pairwise(letters):
        lengths += [0] * (following < left)
        lengths[-1] += 1
    assert lengths == [len(line.replace(" ", "")) for line in still.splitlines()]


def test_text_that_leaves_its_box_stays_in_the_picture():
    fitting, spilling = (
        Page("A" + "|line|A" * lines, rules="game").wait().frame["size"] for lines in (2, 7)
    )
    assert spilling[0] == fitting[0]
    assert spilling[1] > fitting[1]
    page = Page("A" + "|line|A" * 7 + "|next|B", rules="game").wait()
    assert page.do("press", action="confirm").wait().frame["size"] == spilling


def test_a_box_that_grows_with_its_text_stays_in_the_picture():
    row = "Name@A" + "|line|A" * 20 + "@Odo"
    page = Page(row, script=[], name="BoardQuests.txt").wait(3)
    _, tops, _, bottoms = zip(*page.rects(), strict=True)
    assert len(set(tops)) > 20 and 0 <= min(tops) < max(bottoms) <= page.frame["size"][1]


def test_the_play_that_was_silent_for_longest_makes_room():
    preview = preview_of(["One."])
    watched, silent = (preview.play({})["play"] for _ in range(2))
    for _ in range(PLAYS_KEPT - 1):
        assert "blits" in step(preview, watched)
        preview.play({})
    assert step(preview, silent) == {"lost": True}


def test_a_play_that_has_ended_is_let_go():
    preview = preview_of(["A|end|"])
    token = preview.play({})["play"]
    assert step(preview, token, {"kind": "time", "at": 0.5})["wait"] == "finished"
    assert step(preview, token) == {"lost": True}


@pytest.mark.parametrize(
    "given",
    [
        1,
        {"kind": "time"},
        {"kind": "time", "at": "1"},
        {"kind": "time", "at": float("nan")},
        {"kind": "time", "at": 10**400},
        {"kind": "press", "at": 0, "action": ["jump"]},
        {"kind": "enter", "at": 0, "text": 1},
    ],
)
def test_inputs_that_make_no_sense_are_a_fault_in_words(given):
    preview = preview_of(["One."])
    assert step(preview, preview.play({})["play"], given)["fault"]
