"""A saved position is found again in an edited story, or is said to be lost.

These drive the algorithm alone, which can also stop after a command.
"""

import json
from random import Random

import pytest
from support import SHARE, seeds
from yarn_running import node

from settext import State
from settext.core.errors import LostPlaceError, UsageError
from settext.core.source import Source
from settext.yarn.loading import load_story
from settext.yarn.machine import Delay, Machine, Offer, Order, Position, statement_at
from settext.yarn.places import describe, find
from settext.yarn.values import Variables, text_of


def story_of(text):
    return load_story(Source(text if text.startswith("title:") else node(text), "story.yarn"))


def machine_for(story, position=None):
    return Machine(story, position or Position(entering="Start"), Variables(State()))


def shown(step):
    if isinstance(step, Offer):
        return [
            shown(it) if on else None for it, on in zip(step.options, step.enabled, strict=True)
        ]
    if isinstance(step, Order):
        return f"<<{step.text}>>"
    if isinstance(step, Delay):
        return step.seconds
    return step.line.text.format(*map(text_of, step.values))


def rest_of(machine):
    """Play to the end, always taking the first option that is enabled."""
    seen = []
    while (step := machine.step()) is not None:
        seen.append(shown(step))
        if isinstance(step, Offer):
            machine.choose(step.enabled.index(True))
    return seen


def saved_at(story, wanted):
    machine = machine_for(story)
    while shown(step := machine.step()) != wanted:
        if isinstance(step, Offer):
            machine.choose(0)
    return json.loads(json.dumps(describe(story, machine.position, {}, [])))


def resumed(old, new, at="Here"):
    story = story_of(new.replace(";", "\n"))
    position = find(story, saved_at(story_of(old.replace(";", "\n")), at)).position
    machine = machine_for(story, position=position)
    if offer := machine.offer():
        machine.choose(0)
        return [shown(offer), *rest_of(machine)]
    line = statement_at(story, position)
    return [line and line.text, *rest_of(machine)]


@pytest.mark.parametrize(
    ("old", "new", "rest"),
    [
        ("A;Here;B", "A;Here;B", ["Here", "B"]),
        ("A;Here;B", "X;A;Y;Here;Z;B", ["Here", "Z", "B"]),
        ("A;Here;B", "Here", ["Here"]),
        ("A;Here;B", "A;Other;B", ["Other", "B"]),
        ("A;Here;B", "A;New;Here now;B", ["Here now", "B"]),
        ("A;Here;B", "A;B", [None, "B"]),
        ("Here;B", "B", [None, "B"]),
        ("A;Here;B", "A #line:a;Here #line:h;B #line:b", ["Here", "B"]),
        ("A;Here #line:h;B", "X;Y;Other #line:h;Z", ["Other", "Z"]),
        ("A;Here #line:h;B", "A;New #line:n;B", [None, "New", "B"]),
        ("A;<<pay>>;Here;B", "Here;A;<<pay>>;B", ["Here", "B"]),
        ("A;Here;B", "A;<<if true>>;Here;<<endif>>;B", ["Here", "B"]),
        ("Here;B;Here;C", "X;Here;B;Here;C", ["Here", "B", "Here", "C"]),
        ("-> a;  Here;  B;-> b;C", "-> z;-> aa;  Here;  B;-> b;  D;C", ["Here", "B", "C"]),
        ("-> a;  <<pay>>;Here;B", "-> a;  <<pay>>;B", [None, "B"]),
        ("=> Here;  A;B", "=> New;=> Here;  A;B", ["Here", "A", "B"]),
        (
            "A;Here #line:h;B",
            node("A") + node("Moved #line:h;C", "Other"),
            ["Moved", "C"],
        ),
        (
            node("<<detour Old>>;C") + node("A;Here;B", "Old"),
            node("X;<<detour New>>;C") + node("A;Here;B", "New"),
            ["Here", "B", "C"],
        ),
        (
            node("Here;B", "Start", "when: always"),
            node("X;Y", "Start", "when: always") + node("Here;B", "Start", "when: always"),
            ["Here", "B"],
        ),
    ],
)
def test_play_goes_on_after_an_edit(old, new, rest):
    assert resumed(old, new) == rest


def test_options_are_found_by_those_that_are_left():
    new = "X;-> n;  N;-> b;  B;Y;-> q"
    assert resumed("-> a;-> b;  B", new, ["a", "b"]) == [["n", "b"], "N", "Y", ["q"]]


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("A;Here;B", "A;X;Y;B"),
        ("A;Here;B", node("X", "Other")),
        ("A;Here;<<pay>>;B", "A;<<pay>>;Here;B"),
        ("<<pay 1>>;Here;B", "Here;B;<<pay 2>>"),
        ("<<pay>>;Here;<<pay>>", "Here;<<pay>>;<<pay>>"),
        ("<<if true>>;<<pay>>;<<endif>>;Here", "Here;<<if true>>;<<pay>>;<<endif>>"),
        ("A;-> a;  Here;-> b;B", "A;-> b;B"),
    ],
)
def test_a_place_that_is_not_certain_is_lost(old, new):
    with pytest.raises(LostPlaceError, match="saved at 'Here' in node 'Start'"):
        resumed(old, new)


def test_what_was_passed_over_stays_so_in_the_next_save():
    second, third = story_of("Here\nB\n<<pay>>\nC"), story_of("X\nHere\nB\n<<pay>>\nC")
    position = find(second, saved_at(story_of("<<pay>>\nHere\nB\nC"), "Here")).position
    position = find(third, describe(second, position, {}, [])).position
    assert rest_of(machine_for(third, position=position)) == ["B", "C"]


@pytest.mark.parametrize(
    "damage",
    [{"path": [9]}, {"path": []}, {"outline": ["3 line a"]}, {"outline": 1}, {"done": [[7]]}],
)
def test_a_damaged_place_is_refused(damage):
    story = story_of("A\nHere")
    data = saved_at(story, "Here")
    data["frames"][0] |= damage
    with pytest.raises(UsageError, match="damaged"):
        find(story, data)


def random_rows(chance, tagged):
    """Return units of a story, each a few rows. Every line and command has a number of its own."""
    numbers = iter(range(1000))

    def row():
        n = next(numbers)
        return f"<<do{n % 3} {n}>>" if chance.random() < 0.3 else f"L{n}" + f" #line:{n}" * tagged

    def unit():
        if (roll := chance.random()) < 0.7:
            return [row()]
        if roll < 0.85:
            return ["<<if true>>", row(), row(), "<<else>>", row(), "<<endif>>"]
        return [f"-> O{next(numbers)}", f"  {row()}", f"  {row()}", "<<wait 1>>"]

    return [unit() for _ in range(10)], unit


def text_of_units(units):
    return "\n".join(row for unit in units for row in unit)


@pytest.mark.parametrize("tagged", [False, True])
def test_after_random_edits_nothing_runs_twice_and_no_command_is_missed(tagged):
    found = 0
    for seed in seeds(200):
        chance = Random(seed)
        units, new_unit = random_rows(chance, tagged)
        old = story_of(text_of_units(units))
        whole = [it for it in rest_of(machine_for(old)) if isinstance(it, str)]
        at = chance.randrange(len(whole))
        for _ in range(chance.randint(1, 3)):
            edit, index = chance.choice("armw"), chance.randrange(len(units))
            if edit == "w":
                units[index] = [row.replace("L", "Reworded L") for row in units[index]]
            moved = units.pop(index) if edit in "rm" else new_unit()
            if edit in "am":
                units.insert(chance.randrange(len(units) + 1), moved)
        new = story_of(text_of_units(units))
        try:
            position = find(new, saved_at(old, whole[at])).position
        except LostPlaceError:
            continue
        found += 1
        rest = rest_of(machine_for(new, position=position))
        assert not [it for it in whole[: at + 1] if it in rest], seed
        left = rest_of(machine_for(new))
        assert all(it in rest for it in whole[at + 1 :] if it[0] == "<" and it in left), seed
    assert found > 160 * SHARE
