"""What must hold for any markup, tried on seeded random strings."""

import contextlib
import random
import re
from pathlib import Path

import pytest
from support import BOTH_RULES, COMMANDS, FLOW, SHARE, STYLES, play_through, random_markup, seeds

from settext import Cells, Dialogue, Script, SetTextError, State, organise_lines, wrap

pytestmark = pytest.mark.filterwarnings("ignore:no font has")

SEEDS = range(150)


def letters(text):
    return re.sub(r"[\s\ufffc]", "", text)


@pytest.mark.parametrize("language", ["en", "de", "ru"])
def test_organise_lines_adds_only_breaks(language):
    for seed in SEEDS:
        text = random_markup(seed, [*STYLES, *FLOW, "\n"])
        result = organise_lines(text, 2 + seed % 9, language=language)
        assert result.replace("\n", "") == text.replace("\n", "")


def by_the_letter(text, limit, width_of, is_english):
    """The procedure for plain text, one character at a time, in hundredths of a unit."""
    result, word, line_width, word_width = "", "", 0, 0
    for letter in text:
        if letter != " ":
            word, word_width = word + letter, word_width + width_of(letter)
            continue
        line_width += 30
        if line_width + word_width > limit:
            result, line_width = result + "\n", 0 if is_english else word_width
        else:
            line_width += word_width
        result, word, word_width = result + word + " ", "", 0
    return result + "\n" * (line_width + word_width > limit) + word


@pytest.mark.parametrize("language", ["en", "de"])
def test_organise_lines_agrees_with_the_procedure_letter_by_letter(language):
    font = Dialogue("", rules="game").box.area.font

    def width_of(letter):
        return round(font.letter_width(letter) * 10_000) // 400 * 4

    for seed in SEEDS:
        text, limit = random_markup(seed, [" "]), 200 + 10 * seed
        expected = by_the_letter(text, limit, width_of, language == "en")
        assert organise_lines(text, limit / 100, language=language) == expected


@pytest.mark.parametrize(
    "font", [Cells(), Cells(scalable=False), None], ids=["cells", "terminal", "nunito"]
)
def test_fit_fits_and_loses_nothing(font):
    for seed in SEEDS:
        text = random_markup(seed, [*STYLES, *FLOW, "\n"], 60)
        width, height = (4 + seed % 20 if font else 1 + seed % 10), 1 + seed % 4
        boxes = wrap(text, font=font, width=width, height=height)
        for box in boxes:
            assert box.text.strip() and len(box.lines) <= height
            for line in box.lines:
                assert line.x > -1e-6 and line.x + line.width <= width + 1e-6
                assert line.bottom <= height
        shown = "".join(box.text for box in boxes)
        assert letters(shown) == letters(re.sub(r"\|[^|]*\|", "", text))


def test_under_fit_no_letter_moves():
    for seed in seeds(60):
        text = random_markup(seed, [*STYLES, "|break|", "|break|"])
        dialogue = Dialogue(text, font=Cells(), width=14, height=100)
        before = ()
        while not dialogue.finished:
            dialogue.update(0.05)
            lines = dialogue.box.lines
            for old, new in zip(before, lines[: len(before)], strict=True):
                assert new.text.startswith(old.text) and new.bottom == old.bottom
                assert new.x + new.width * (new.direction == "rtl") == old.x + old.width * (
                    old.direction == "rtl"
                )
            before = lines
            if dialogue.wait:
                dialogue.confirm()


def play(dialogue, press_back):
    """Return the boxes and events met outside the history, confirming unless told to go back."""
    seen, events = [], dialogue.settle()
    while not dialogue.finished:
        seen.append(dialogue.box)
        steps_back = 0
        while press_back() and dialogue.can_back:
            dialogue.back()
            steps_back += 1
            assert dialogue.in_history and not dialogue.settle()
        if not steps_back:
            dialogue.confirm()
        while dialogue.in_history:
            dialogue.confirm()
        if steps_back and dialogue.box == seen[-1] and not dialogue.trace:
            dialogue.confirm()  # Under fit, the last box has come back live.
        events += dialogue.settle()
    return seen, events, dialogue.state


@BOTH_RULES
def test_going_back_changes_nothing(rules):
    for seed in SEEDS:
        text, dice = random_markup(seed, [*STYLES, *FLOW * 3]), random.Random(seed)
        plain = play(Dialogue(text, rules=rules), lambda: False)
        assert play(Dialogue(text, rules=rules), lambda dice=dice: dice.random() < 0.6) == plain


@BOTH_RULES
def test_typing_does_not_depend_on_the_frame_rate(rules):
    for seed in seeds(30):
        text = random_markup(seed, [*STYLES, "|sound,ding|"])
        coarse, fine = Dialogue(text, rules=rules), Dialogue(text, rules=rules)
        events = [event for _ in range(90) for event in fine.update(1 / 180)]
        assert (coarse.update(0.5), coarse.box) == (events, fine.box)


ARGUMENTS = [
    *("0", "1", "2", "3", "-1", "-2", "-3", "9", "22", "999", "0.5", "1e38", "-1e38", "2147483647"),
    *("", " ", "x", "true", "false", "var", "v0", "money", "null", "this", "keep", "random", "pad"),
    *("clamp", "all", "map", "yesno", "full", "$0", "@a", "@{next{", "@{", "1@-2", "-", "*", "/"),
    *("a=b", "lock", "multi", "\0", "\ud800", "٣", "😀"),
]


def junk(dice):
    parts = []
    for _ in range(dice.randint(1, 6)):
        arguments = dice.choices(ARGUMENTS[: dice.choice([4, 4, 99])], k=dice.randint(0, 7))
        parts.append(f"|{','.join([dice.choice(list(COMMANDS)), *arguments])}|")
        parts.append(
            dice.choices(
                ["", "word ", "\n", "\r", "\u00ad", "\ud800", "|"], [9, 9, 1, 1, 1, 1, 0.2]
            )[0]
        )
    return "".join(parts)


def write_game(folder, files):
    (folder / "Maps").mkdir(parents=True)
    for name, lines in files.items():
        (folder / f"{name}.txt").write_text("\n".join(lines).replace("\0", ""), "utf-8", "replace")


@BOTH_RULES
def test_junk_raises_only_our_errors(cli, rules):
    finished = 0
    for seed in seeds(1500):
        dice = random.Random(seed)
        tables = {
            name: ["a@b@c@d"] * 3 for name in ("MenuText", "Items", "CommonDialogue")[: seed % 4]
        }
        lines = [junk(dice), "plain", "", "|end|"]
        script = Script(lines, tables=tables)
        state = State(items=[0, 1], strings={0: junk(dice)})
        keys = dice.choices(["choose:0", "enter:1", "cancel"], k=3)
        with contextlib.suppress(SetTextError):
            dialogue = Dialogue(junk(dice), rules=rules, script=script, state=state, seed=0)
            for _ in zip(range(20), play_through(dialogue, keys), strict=False):
                dialogue.back()
                assert isinstance(dialogue.box.text, str)
            finished += dialogue.finished
        if seed % 5 == 0:
            write_game(Path(str(seed), "Dialogues0"), {"Maps/Mill": lines, **tables})
            if re.search("[\0\ud800]", lines[0]):  # No script file can hold these.
                cli("check", "--text", lines[0], "--rules", rules, "--json")
    checked = cli("check", *Path().glob("*/*/Maps/Mill.txt"), "--rules", rules, "--json")
    assert checked.status == 1 and checked.json
    assert finished > 100 * SHARE


@pytest.mark.parametrize("language", ["en", "nl", "tr", "ca"])
def test_word_widths_from_pairs_of_letters_agree_with_shaping(language):
    font, dice = Dialogue("", language=language).box.area.font, random.Random(0)
    letters = [*map(chr, range(33, 127)), *"—‘’“”", *"fijlAVTo" * 5]
    for _ in range(5000):
        word = "".join(dice.choices(letters, k=dice.randint(1, 6)))
        advances = {cluster.start: cluster.advance for cluster in font.word_clusters(word)}
        shaped = [advances.get(index, 0) * font.em for index in range(len(word))]
        assert font.advances(word) == shaped
        assert font.word_width(word) == pytest.approx(sum(shaped) + font.space, abs=1e-9)
