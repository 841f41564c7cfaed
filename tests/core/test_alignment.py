"""Which text of a translation belongs to which of its source, and that every tool agrees."""

import random
import re
from pathlib import Path

import pytest
from catalogs import records
from editing import start, type_in, use_small_pictures
from pseudo import pseudo
from support import seeds

from settext.core.alignment import Piece, align
from settext.core.matching import Verdict

COMMANDS = ["", "", "|next,-4|", "|next,-5|", "|line|", "|anim,-4,Happy|", "|end|"]


def sentences(dice, count):
    words = ["mill", "river", "has", "stopped", "the", "go", "keeper", "again"]
    return [
        f"Say{at} {' '.join(dice.choices(words, k=dice.randint(1, 14)))}{dice.choice('..!?')}"
        for at in range(count)
    ]


def sure(links):
    return [(list(a), list(b)) for a, b, verdict in links if verdict is Verdict.SAME and a and b]


def test_every_text_is_in_one_link_and_in_order():
    dice = random.Random(1)
    for _ in range(300):
        sides = [dice.choices(["", "a", "Bb.", *"cdefgh"], k=dice.randrange(12)) for _ in "st"]
        links = align(*sides)
        for side, texts in enumerate(sides):
            assert [at for link in links for at in link[side]] == list(range(len(texts)))


@pytest.mark.parametrize(("growth", "has_stops"), [(0.4, True), (1.6, True), (1, False)])
def test_texts_in_step_are_certain_in_any_language(growth, has_stops):
    dice = random.Random(2)
    source = sentences(dice, 200)
    translated = [
        "X" * round(len(each) * growth * dice.uniform(0.7, 1.3)) + each[-1] * has_stops
        for each in source
    ]
    assert sure(align(source, translated)) == [([at], [at]) for at in range(200)]


@pytest.mark.parametrize(
    "order",
    [
        [*range(10), *range(11, 40), None, *range(40, 60)],
        [*range(10), *range(25, 60)],
        [*range(20)],
        [*range(10), *range(16, 30), *range(10, 16), *range(30, 60)],
    ],
    ids=["lost and added", "a block lost", "cut short", "a block moved"],
)
def test_plain_texts_are_paired_rightly_or_in_doubt(order):
    source = sentences(random.Random(3), 60)
    links = sure(align(source, ["Uwaga." if at is None else pseudo(source[at]) for at in order]))
    assert all(ours == [order[at] for at in theirs] for ours, theirs in links)
    assert len(links) > len(order) / 2


def test_neighbours_that_changed_places_are_in_doubt():
    source = ["Good day.", "Who?", "The mill has stopped again.", "Go and see."]
    translated = [pseudo(source[at]) for at in (0, 2, 1, 3)]
    assert not {1, 2} & {ours[0] for ours, _ in sure(align(source, translated))}


def test_words_that_are_equal_by_chance_shift_nothing():
    source = sentences(random.Random(4), 60)
    translated = [*map(pseudo, source)]
    source[5], translated[5], source[50], translated[50] = "Gift", "Geschenk", "Poison", "Gift"
    assert sure(align(source, translated)) == [([at], [at]) for at in range(60)]


def test_a_gap_too_large_to_search_is_in_order_in_doubt_and_cheap():
    reads = []
    source = sentences(random.Random(5), 3000)
    links = align(source, [*map(pseudo, source[:1000])], lambda it: reads.append(it) or Piece(it))
    assert not sure(links) and len(reads) < 4 * 4000
    assert all(link.source == link.translated for link in links[:990])


def write(source, translated):
    for folder, lines in (("en", source), ("pl", translated)):
        Path(folder).mkdir(exist_ok=True)
        Path(folder, "a.txt").write_text("\n".join(lines), "utf-8")
    use_small_pictures(Path())
    return start(Path("pl"), against="en")


def source_pane(preview, line):
    asked = {"file": "a.txt", "id": str(line), "compare": "source"}
    return preview.view(asked)["shown"]["panes"][0]


@pytest.mark.parametrize("seed", seeds(8))
def test_check_the_editor_and_extract_pair_lines_alike(cli, seed):
    dice = random.Random(seed)
    source = [each + dice.choice(COMMANDS) for each in sentences(dice, 12)]
    lines = [*map(pseudo, source)]
    for at in dice.sample(range(9), 2):
        cut = lines[at].split(" ", 1)
        joined, lost, added = [lines[at] + lines[at + 1]], [lines[at + 1]], ["Uwaga."]
        changes = [*cut, lines[at + 1]], joined, lost, added + lines[at : at + 2]
        lines[at : at + 2] = dice.choice(changes)
    # Each line gets a value that the source lacks, so that `check` says what it pairs it with.
    lines = [f"|var,{at}|{line}" for at, line in enumerate(lines)]
    preview = write(source, lines)

    panes = [source_pane(preview, at).get("markup") for at in range(len(lines))]
    in_editor = {at: source.index(text) for at, text in enumerate(panes) if text}
    in_check = {
        int(value[1]): each["id"]
        for each in cli("check", "pl", "--against", "en", "--json").json
        if (value := re.match(r"\|var,(\d+)\| is not in", each["message"]))
    }
    cli("extract", "en", "-o", "pl.po", "--from", "pl")
    in_catalog = {
        int(at): int(re.match(r"Say(\d+)", each.source)[1])
        for each in records("pl.po")
        for at in re.findall(r"\|var,(\d+)", each.translation)
        if each.source
    }
    assert in_editor == in_check == in_catalog and len(in_editor) >= 9


SOURCE = ["|tail,1|Hello.|flag,1,true|", "|tail,2|The mill.|flag,2,true|", "Bye.|end|"]


@pytest.mark.parametrize(
    ("line", "typed"),
    [
        (1, "|tail,2|Mlyn.|li|flag,2,true|"),
        (1, "|tail,2|Mlyn.||flag,2,true|"),
        (1, "x"),
        (1, ""),
        (2, ""),
    ],
)
def test_the_editor_keeps_the_source_while_a_line_is_typed(cli, line, typed):
    preview = write(SOURCE, ["|tail,1|Hej.", "|tail,2|Mlyn.|flag,2,true|", "Pa.|end|"])
    type_in(preview, "a.txt", line, typed)
    assert source_pane(preview, line)["markup"] == SOURCE[line]


def test_the_editor_says_where_the_source_is_a_guess(cli):
    preview = write(["One.", "Two.", "Six.", *SOURCE], ["Raz.", "Dwa.", *map(pseudo, SOURCE)])
    titles = [source_pane(preview, line)["title"].partition(":")[0] for line in (0, 3)]
    assert titles == ["Source (a guess)", "Source, id 4"]
