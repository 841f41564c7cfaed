"""Running a story: values, functions, flow, chance and limits."""

import re

import pytest
from support import ROOT
from yarn_running import node, play, rest_of, script_of

from settext import Dialogue, SetTextError, State


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize(
    ("expression", "text"),
    [
        ("1 / 3", "0.3333333"),
        ("0.1 + 0.2 == 0.3", "True"),
        ("1234567.5", "1234568"),
        ("1 / 100000", "0.00001"),
        ("100000 * 100000", "10000000000"),
        ("0 * -1", "0"),
        ("-7 % 3", "-1"),
        ("true xor true", "False"),
        ("false and 1 / 0 > 1", "False"),
        ('"a" + string(2)', "a2"),
        ('number("2.5") + number(true)', "3.5"),
        ('bool("TRUE")', "True"),
        ("round(2.5) + round(3.5)", "6"),
        ("round_places(3.14159, 2)", "3.14"),
        ("floor(-1.5) * ceil(1.5)", "-4"),
        ("inc(1) * inc(2.5) * dec(6) * dec(7.5)", "210"),
        ("decimal(4.51) == 0.51", "True"),
        ("int(-4.9)", "-4"),
        ('format("{0:F2}, {0:N0}, {0:0.###}, {0}", 1234.5)', "1234.50, 1,235, 1234.5, 1234.5"),
        ('format("{0:D3} {0:00} {0:P0}", 7)', "007 07 700%"),
    ],
)
def test_an_expression_shows_as(expression, text):
    assert play(f"{{{expression}}}") == [text]


_TABLE = (ROOT / "docs/yarn.md").read_text("utf-8").split("| For | Functions |")[1].split("\n\n")[0]
FUNCTIONS = re.findall(r"`(\w+)`(?! \| `)", _TABLE)
ARGUMENTS = {
    **dict.fromkeys(("visited", "visited_count", "has_any_content"), '"Start"'),
    **dict.fromkeys(("min", "max", "round_places", "random_range", "random_range_float"), "1, 1"),
    "format": '"Start", 1',
    "random": "",
}
RESULTS = {
    **dict.fromkeys(("visited", "has_any_content", "bool"), "true"),
    **dict.fromkeys(("string", "format", "format_invariant"), '""'),
}


@pytest.mark.parametrize("name", FUNCTIONS)
def test_every_standard_function_that_loads_also_runs(name):
    call = f"{name}({ARGUMENTS.get(name, 1)})"
    assert play(f"{{{call} == {RESULTS.get(name, 0)}}}") in (["True"], ["False"])


@pytest.mark.parametrize(
    ("body", "column", "cause"),
    [
        ("{1 / 0}", 4, "divides by zero"),
        ("{1 % 0}", 4, "divides by zero"),
        ('{number("x")}', 2, "not a number"),
        ('{number("inf")}', 2, "too large"),
        ('{bool("x")}', 2, "neither true nor false"),
        ("{dice(-1)}", 2, "no whole number"),
        ("{random_range(3, 1)}", 2, "no whole number"),
        ('{format("{1}", 1)}', 2, "other brace"),
        ("{1 + prise()}", 6, r"did you mean price\(\)"),
        ("{1 + price()}", 6, "returned None, but the story needs a Number"),
        ("{1 + price(2)}", 6, "raised TypeError"),
        ("{1 + $gold}", 6, r"state.vars\['gold'\] is 'ten'"),
        ('<<jump {"Sta" + "r"}>>', 1, "did you mean 'Start'"),
    ],
)
def test_a_fault_names_its_place_and_cause(body, column, cause):
    with pytest.raises(SetTextError, match=cause) as caught:
        play(body, State(vars={"gold": "ten"}), functions={"price": lambda: None})
    assert caught.value.place[:3] == ("story.yarn", 3, column)


def test_the_host_gets_whole_numbers_as_ints_and_a_call_needs_no_result():
    got = []
    play('<<call note(4 / 2, 0.5, "a")>>', functions={"note": lambda *given: got.extend(given)})
    assert repr(got) == "[2, 0.5, 'a']"


def test_variables_live_in_the_bank_of_their_type():
    state = State(vars={"gold": 12})
    play('<<declare $gold = 5>>\n<<set $gold -= 10>>\n<<set $a = true>>\n<<set $b = "x">>', state)
    assert (repr(state.vars["gold"]), state.flags, state.strings) == ("2", {"a": True}, {"b": "x"})


def test_options_that_fail_are_not_enabled_and_fall_through_if_all_do():
    text = "-> a <<if false>>\n-> b\n  B\nC\n-> d <<if false>>\n<<wait 0.5>>\nE"
    assert play(text) == [[None, "b"], "B", "C", "E"]


def test_a_wait_lasts_its_seconds():
    dialogue = Dialogue(script_of("<<wait 0.5>>\n<<bell>>\nE")["Start"])
    assert dialogue.update(0.49) == []
    assert [event.text for event in dialogue.update(0.02)] == ["bell"]


def test_only_options_that_can_be_chosen_follow_a_line():
    dialogue = Dialogue(script_of("A\n-> a <<if false>>\nB\n<<pay>>\n=> C\n-> c")["Start"])
    follows = []
    for _ in range(3):
        dialogue.settle()
        follows.append((dialogue.box.text, dialogue.prompt is not None))
        dialogue.confirm()
    assert follows == [("A", False), ("B", False), ("C", True)]


def test_chance_depends_on_the_seed_and_goes_on_from_a_save():
    text = "{dice(1000000)}\n{dice(1000000)}"
    first, second = play(text, seed=1)
    dialogue = Dialogue((script := script_of(text))["Start"], seed=1)
    dialogue.settle()
    assert rest_of(Dialogue.load(dialogue.save(), script=script)) == [first, second] != [first] * 2
    assert play(text, seed=2) != [first, second]


def test_a_group_says_every_line_before_any_twice_in_an_order_by_chance():
    orders = set()
    for seed in range(10):
        state = State()
        order = tuple(play("=> a\n=> b\n=> c", state, seed=seed)[0] for _ in range(3))
        assert sorted(order) == ["a", "b", "c"]
        orders.add(order)
    assert len(orders) > 1


@pytest.mark.parametrize(
    ("text", "limit"),
    [
        ("<<jump Start>>", "100,000 commands"),
        ("<<detour Start>>", "64 deep"),
        ('<<declare $s = "x">>\n<<set $s += $s>>\n<<jump Start>>', "1,000,000 characters"),
        (node("A", "Start", 'when: has_any_content("Start")'), "64 deep"),
        (
            "<<declare $v0 = 1>>\n{$v40}\n"
            + "\n".join(f"<<declare $v{n + 1} = $v{n} + $v{n}>>" for n in range(40)),
            "1,000,000 characters",
        ),
    ],
    ids=["jumps", "detours", "string", "conditions", "smart variables"],
)
def test_a_runaway_is_stopped_at_its_limit(text, limit):
    with pytest.raises(SetTextError, match=limit) as caught:
        play(text)
    assert caught.value.place.line


def once_blocks(*bodies):
    return "\n".join(f"<<once>>\n{body}\n<<endonce>>" for body in bodies)


@pytest.mark.parametrize(
    ("old", "new", "fresh"),
    [
        (once_blocks("A"), once_blocks("New", "A"), ["New"]),
        (once_blocks("A"), once_blocks("Reworded"), []),
        (once_blocks("A"), once_blocks("New", "Added\nA"), ["New"]),
        (once_blocks("A #line:a"), once_blocks("New", "Reworded #line:a"), ["New"]),
        (once_blocks("<<pay>>"), once_blocks("<<greet>>", "<<pay>>"), ["<<greet>>"]),
        (once_blocks("A") + "\n<<stop>>\n" + once_blocks("B"), once_blocks("B", "A"), ["B"]),
        (once_blocks("<<pay>>"), once_blocks("<<pay>>", "<<pay>>"), ["<<pay>>"]),
        (
            node("A", "Start", "when: once"),
            node("New", "Start", "when: once") + node("A", "Start", "when: once"),
            ["New"],
        ),
    ],
)
@pytest.mark.filterwarnings("ignore::settext.yarn.once.OnceWarning")
def test_once_outlasts_an_edit(old, new, fresh):
    state = State()
    play(old, state)
    assert play(new, state) == fresh
    assert play(new, state) == []
