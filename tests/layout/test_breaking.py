"""How `fit` chooses lines and boxes."""

import itertools
import random
import sys
from operator import sub

import pytest
from support import STYLES, random_markup, seeds

from settext import Cells, Dialogue, SetTextError, State, WidthTable, wrap
from settext.fonts.font import boundaries
from settext.layout import breaking as costs
from settext.layout.breaking import Space, best
from settext.layout.letters import place_letters
from settext.layout.measure import Fragments, measure_letters, measure_words

pytestmark = pytest.mark.filterwarnings("ignore:no font has")

SOUP = "We have walked all day and I would give anything for a bed, a bath and some soup."


def boxes(text, width, **options):
    return [box.text.split("\n") for box in wrap(text, font=Cells(), width=width, **options)]


def test_greedy_leaves_a_box_of_one_word_and_best_cuts_at_the_comma():
    assert boxes(SOUP, 26, breaking="greedy")[1] == ["soup."]
    assert boxes(SOUP, 26) == [
        ["We have walked all", "day and I would give", "anything for a bed,"],
        ["a bath and some soup."],
    ]


@pytest.mark.parametrize(
    ("text", "width", "language", "expected"),
    [
        ("It fits on one line.", 20, "en", [["It fits on one line."]]),
        (
            "The mill has stopped at last, sir.",
            29,
            "en",
            [["The mill has stopped at", "last, sir."]],
        ),
        ("Byl jsem v lese a doma", 11, "cs", [["Byl jsem", "v lese", "a doma"]]),
        ("Byl jsem v lese a doma", 11, "en", [["Byl jsem v", "lese a doma"]]),
        ("きょうはとてもいい天気ですね", 20, "ja", [["きょうはとてもいい", "天気ですね"]]),
        ("我们明天一起去图书馆看书", 16, "zh", [["我们明天一起去", "图书馆看书"]]),
    ],
)
def test_lines(text, width, language, expected):
    assert boxes(text, width, language=language) == expected


def test_a_title_ends_no_sentence():
    assert boxes("We all went to see Dr. Moth, who was out", 14, height=2)[0][-1] == "see Dr. Moth,"


@pytest.mark.parametrize("breaking", ["best", "greedy"])
def test_a_box_ends_only_where_a_line_may(breaking):
    text = (
        "Elle a fermé la porte du moulin et m'a dit : «\u00a0Qui a pris la clé\u00a0?\u00a0» "
        "Personne n'a répondu ce soir-là."
    )
    assert boxes(text, 24, language="fr", breaking=breaking)[-1][0].startswith("Personne")


@pytest.mark.parametrize("feed", ["\n", "\r\n", "\u2028", "\u2029", "\n\n"])
def test_a_line_feed_at_either_end_of_a_box_is_dropped(feed):
    assert boxes(f"One{feed}|next|{feed}Two{feed[-1]}2{feed}", 9) == [["One"], ["Two", "2"]]


def test_a_line_command_at_the_top_of_a_box_is_kept():
    assert boxes("|line|One", 9) == [["", "One"]]


@pytest.mark.parametrize(
    ("text", "language", "name", "direction"),
    [
        ("|string,0| وجد المفتاح!", "ar", "Sam", "rtl"),
        ("|string,0| وجد المفتاح!", "en", "Sam", "rtl"),
        ("|string,0| found the key!", "ar", "سام", "ltr"),
        ("Sam وجد", "ar", "", "rtl"),
        ("وجد Sam", "en", "", "ltr"),
        ("|string,0|!", "he", "Sam", "rtl"),
        ("123", "az-Arab", "", "rtl"),
    ],
)
def test_direction(text, language, name, direction):
    [box] = wrap(text, language=language, state=State(strings={0: name}))
    assert box.lines[0].direction == direction


def test_bidi_is_resolved_for_the_passage_and_not_the_line():
    [box] = wrap("שלום ab|line|12 cd", font=Cells(), language="he")
    letters = sorted(place_letters(box.lines[1], box.area), key=lambda letter: letter.x)
    assert "".join(letter.text for letter in letters) == "12 cd"


@pytest.mark.parametrize("breaking", ["best", "greedy"])
def test_hyphenation(breaking):
    options = {"language": "de", "hyphenate": True, "breaking": breaking}
    [box] = wrap("Das Donaudampfschiff fährt", font=Cells(), width=15, **options)
    assert (box.text, box.lines[0].width) == ("Das Donaudampf-\nschiff fährt", 15)
    assert box.prose() == "Das Donaudampfschiff fährt"


def test_best_hyphenates_only_where_it_pays():
    text = "Wir gingen gestern lange spazieren"
    assert "-" not in boxes(text, 29, language="de", hyphenate=True)[0][0]
    assert "-" in boxes(text, 29, language="de", hyphenate=True, breaking="greedy")[0][0]


def test_hyphenation_says_which_extra_it_needs(monkeypatch):
    monkeypatch.setitem(sys.modules, "pyphen", None)
    with pytest.raises(SetTextError, match=r"settext\[hyphenate\]"):
        Dialogue("a", hyphenate=True, language="lv")


def test_the_flags_and_the_settings_take_both_options(cli, tmp_path):
    arguments = "wrap", "--font", "cells", "--width", "26", "--text", SOUP
    assert "  soup.\n" in cli(*arguments, "--breaking", "greedy").out
    (tmp_path / "settext.toml").write_text('breaking = "greedy"\nhyphenate = true')
    assert "any-\n" in cli(*arguments[:4], "17", *arguments[5:]).out
    (tmp_path / "settext.toml").write_text('breaking = "good"')
    assert "settext.toml:1:13: error: breaking must be" in cli(*arguments).err


def test_ruby_takes_room_and_stays_whole():
    font = WidthTable({}, 1)
    [box] = wrap("朝|ruby,講義,こうぎのじかん|", font=font, width=4, language="ja")
    assert [(line.text, line.width, line.bottom) for line in box.lines] == [
        ("朝", 1, 1),
        ("講義", 3.5, 2.4),
    ]
    [box] = wrap("|ruby,講義,こうぎ|", font=Cells(scalable=False))
    assert (box.lines[0].width, box.lines[0].bottom) == (12, 1)


def test_ruby_stands_over_its_base_and_types_with_it():
    dialogue = Dialogue("a|ruby,bc,def|g")
    dialogue.update(0.02)
    [line] = dialogue.box.lines
    letters = place_letters(line, dialogue.box.area)
    reading = [letter for letter in letters if letter.rise]
    assert (line.text, "".join(letter.text for letter in reading)) == ("abc", "def")
    assert letters[1].x <= reading[0].x < reading[-1].x + reading[-1].width <= letters[-1].x + 1e-9


def test_bold_is_measured_as_bold():
    [plain], [bold] = wrap("Hello"), wrap("|bold|Hello")
    assert bold.lines[0].width > plain.lines[0].width


@pytest.mark.parametrize(
    "options", [{}, {"hyphenate": True}, {"breaking": "greedy"}, {"height": 20}]
)
def test_a_line_is_drawn_as_wide_as_it_was_measured(options):
    commands = [*STYLES, "|bold|", "|italic|", "|ruby,漢字,かんじです|", "\u00ad", "\u200b", "\n"]
    for seed in seeds(60):
        text, width = random_markup(seed, commands, 80), 1 + seed % 10
        for box in wrap(text, width=width, **options):
            assert not box.overflows and len(box.lines) <= box.area.height
            for line in box.lines:
                letters = [each for each in place_letters(line, box.area) if not each.rise]
                assert sum(each.width for each in letters) == pytest.approx(line.width, abs=1e-5)


WORDS = [
    *("a", "I", "of", "mill", "AVATAR", "office", "Wow!", "Yes.", "No,", "why?", "e.g.", "end.”"),
    *("“So", "(so)", "(1)", "2,", "10:", "it’s", "über", "привет.", "so),", "(", "!", "...", "—"),
    *("well-known", "and/or", '"Hm"', "3.5", "-7", "«oui»", "¿Qué?", "你好", ""),
]


def test_cached_words_measure_as_their_letters_do():
    area = wrap("a", width=3.5)[0].area
    for seed in seeds(600):
        dice = random.Random(seed)
        text = " ".join(["an extra old mill", *dice.choices(WORDS[: dice.choice([21, 99])], k=5)])
        passage = (
            wrap(text.replace(" ", dice.choice([" ", "|line|", " \n"]), 2))[0].lines[0].passage
        )
        quick, slow = measure_words(passage, area), measure_letters(passage, area)
        assert (quick.starts[:-1], quick.ends, quick.gaps) == (slow.starts, slow.ends, slow.gaps)
        widths = [list(map(sub, each.rights[1:], each.lefts)) for each in (quick, slow)]
        assert widths[0] == pytest.approx(widths[1])
        assert slow.gaps or quick.rights[1:] == pytest.approx(slow.rights[1:])


@pytest.mark.parametrize("language", ["en", "fr", "ja", "zh", "ko"])
def test_words_with_quotes_and_dots_break_where_unicode_says(language):
    area, dice = wrap("a", font="cells", width=19, language=language)[0].area, random.Random(0)
    before = ["", "", "", *"“‘\"'(", "“‘", "('", "“("]
    after = ["", "", "", *"”’\"').!", "?’", ".)", '",']
    for _ in range(2000):
        middles = dice.choices(["a", "a", "5", "it's", "...", ".5"], k=3)
        words = [dice.choice(before) + each + dice.choice(after) for each in middles]
        text = " ".join([*words[:1], "an extra old mill house", *words[1:]])
        if fragments := measure_words(wrap(text)[0].lines[0].passage, area):
            assert fragments.ends[1:] == boundaries(text, "Line", language), text


def cost_of(plan, fragments, space, prices):
    """Add a plan's costs up as the manual states them. None if it does not fit."""
    total, start, last = 0.0, 0, len(fragments.rights) - 1
    for box in plan:
        used = lines = 0
        for end in box:
            gap = fragments.gaps.get(start, 0) if lines else 0
            used, lines = used + gap + fragments.height(start, end), lines + 1 + int(gap)
            empty = 1 - (fragments.rights[end] - fragments.lefts[start]) / space.width
            if empty < 0 or used > space.height or lines > space.height:
                return None
            is_last, is_first = end == box[-1], end == box[0]
            cut = prices.cuts()[end] if is_last and end < last else 0
            if is_last and end < last:
                total += costs.FURTHER_BOX + cut
            if not is_last and end not in fragments.gaps:
                total += costs.RAGGED * empty**2 + prices.line_ends[end]
            elif is_last and (cut or is_first):
                total += costs.RAGGED * empty**2
            if prices.words[end - 1] == prices.words[start] and (is_last or end in fragments.gaps):
                is_short = empty > 1 - costs.SHORT and start not in fragments.gaps
                total += (
                    costs.ONE_WORD_BOX * is_last if is_first else costs.SHORT_LAST_LINE * is_short
                )
            start = end
    return total


def every_plan(last):
    for choices in itertools.product(("on", "line", "box"), repeat=last - 1):
        plan = [[]]
        for end, choice in enumerate(choices, 1):
            plan[-1] += [end] * (choice != "on")
            plan += [[]] * (choice == "box")
        plan[-1].append(last)
        yield plan


def random_problem(dice):
    last, width = dice.randint(2, 7), dice.randint(9, 20)
    is_ordinary = dice.random() < 0.6
    gaps = {at: dice.choice([0, 0, 1]) for at in range(1, last) if dice.random() < 0.15}
    gaps, lefts, rights, x = dict.fromkeys(gaps, 0) if is_ordinary else gaps, [], [0], 0
    for number in range(last):
        x += (width + 1) * (number in gaps)
        lefts.append(x)
        rights.append(x + dice.randint(1, 9))
        x = rights[-1] + 1
    heights = () if is_ordinary else dice.choices([1, 1, 0.5, 1.5], k=last)
    space = Space(width, dice.randint(1 + (not is_ordinary), 4))
    cuts = dice.choices([0, costs.CUT_AT_COMMA, costs.CUT_IN_CLAUSE], k=last + 1)
    words = list(itertools.accumulate(dice.choices([1, 1, 1, 0], k=last + 1)))
    line_ends = dice.choices([0, 2, 15, 25], [12, 1, 1, 1], k=last + 1)
    ends = range(last + 1)
    prices = costs.Prices(words, line_ends, lambda: cuts)
    return Fragments(ends, ends, lefts, rights, heights, gaps, {}), space, prices


def test_best_costs_no_more_than_any_other_way():
    for seed in seeds(500):
        problem = random_problem(random.Random(seed))
        found = (cost_of(plan, *problem) for plan in every_plan(len(problem[0].rights) - 1))
        least = min(cost for cost in found if cost is not None)
        assert cost_of(best(*problem), *problem) == pytest.approx(least), seed


@pytest.mark.parametrize("height", [1, 3, 40, 100_000])
def test_a_long_passage_loses_nothing(height):
    text = " ".join([SOUP] * 200)
    laid_out = wrap(text, font=Cells(), width=26, height=height)
    assert " ".join(box.prose() for box in laid_out) == text
    assert all(" " in box.text and not box.overflows for box in laid_out)


def test_a_long_passage_is_filled_as_its_parts_are():
    part = "A well-known mill stood by the river, and nobody went there.|line|It fell down."
    options = {"font": "cells", "width": 30, "height": 100_000, "breaking": "greedy"}
    [short], [long] = wrap(part, **options), wrap("|line|".join([part] * 200), **options)
    shapes = [[(line.text, line.width) for line in box.lines] for box in (short, long)]
    assert shapes[1] == shapes[0] * 200
