"""A story is edited under a save or a state: no effect or `once` comes twice, or is skipped."""

import json
from pathlib import Path

import pytest
from support import warns
from yarn_running import node

from settext import Controls, Dialogue, LostPlaceError, Script, SetTextError, State

pytestmark = pytest.mark.filterwarnings("error")

RELEASED = json.loads((Path(__file__).parents[1] / "data/stories-2/cases.json").read_text("utf-8"))
PAY = "<<set $gold += 100>>"


@pytest.fixture
def story(tmp_path):
    def load(text, name="story.yarn"):
        """`;` parts lines, and `Title=` after a bar starts a node."""
        if not text.startswith("title:"):
            bodies = (each.split("=", 1) for each in f"Start={text}".split("|"))
            text = "".join(node(body, title) for title, body in bodies)
        path = tmp_path / name
        path.parent.mkdir(exist_ok=True)
        path.write_text(text.replace(";", "\n"), "utf-8")
        return Script.load(path)

    return load


def play(dialogue, picks=(), until=None, times=1):
    """Return what is said, and the options that can be chosen. The default pick is the last."""
    seen, picks, last = [], list(picks), None
    while dialogue.settle() is not None and not dialogue.finished:
        if dialogue.box.text and last != (last := len(dialogue.history)):
            seen.append(dialogue.box.text)
        if seen.count(until) == times:
            break
        if prompt := dialogue.prompt:
            seen.append(
                [it if on else None for it, on in zip(prompt.options, prompt.enabled, strict=True)]
            )
            dialogue.choose(picks.pop(0) if picks else len(prompt.options) - 1)
        else:
            dialogue.confirm()
    return seen


def saved_at(script, until="Here", times=1, picks=()):
    dialogue = Dialogue(script["Start"], font="cells")
    play(dialogue, picks, until, times)
    assert dialogue.box.text == until
    return dialogue.save()


def gold_after(saved, script):
    try:
        dialogue = Dialogue.load(saved, script=script)
    except LostPlaceError:
        return None
    play(dialogue)
    return dialogue.state.vars.get("gold", 0)


def with_pay(shape, *slots, pay=PAY):
    return shape.format_map({it: pay if it in slots else "" for it in "abcde"})


CHAIN = (
    "{a};One;<<jump Mid>>|Mid={b};Here;{c};On;<<jump End>>|End={d};Two;<<detour Far>>|Far={e};Bye"
)
DETOURS = (
    "<<detour Pre>>;{b};<<detour Mid>>;{d};<<detour End>>|Pre={a};One|Mid=Here;{c};On|End={e};Bye"
)
LOOP = (
    "{a};One;<<jump Mid>>|Mid={b};Here;{c};On;<<jump End>>"
    '|End={d};Two;{e};<<if visited_count("End") < 2>>;<<jump Start>>;<<endif>>'
)


@pytest.mark.parametrize("new", "abcde")
@pytest.mark.parametrize("old", "abcde")
@pytest.mark.parametrize(
    ("shape", "lap", "total"), [(CHAIN, 1, 100), (DETOURS, 1, 100), (LOOP, 1, 300), (LOOP, 2, 300)]
)
def test_a_moved_effect_gives_the_right_total_or_is_refused(story, shape, lap, total, old, new):
    saved = saved_at(story(with_pay(shape, old)), times=lap)
    saved = Dialogue.load(saved, script=story(with_pay(shape, old))).save()
    has_crossed = (old in "ab") != (new in "ab")
    gold = gold_after(saved, story(with_pay(shape, new)))
    assert gold in ((total, None) if has_crossed else (total,))


def test_a_move_is_noticed_though_a_twin_of_the_effect_is_removed_too(story):
    shape = (
        "{a};One;<<jump Mid>>|Mid=<<if false>>;{b};Never;<<endif>>;Here;<<jump End>>"
        "|End={c};Two;<<if false>>;<<jump Mid>>;<<endif>>"
    )
    saved = saved_at(story(with_pay(shape, "b", "c")))
    assert gold_after(saved, story(with_pay(shape, "c"))) == 100
    assert gold_after(saved, story(with_pay(shape, "a"))) is None


@pytest.mark.parametrize(
    ("old", "new", "gold"),
    [
        (with_pay(CHAIN), with_pay(CHAIN, "a"), 0),
        (with_pay(CHAIN), with_pay(CHAIN, "e"), 100),
        (with_pay(CHAIN, "a", "d"), with_pay(CHAIN, "d"), 200),
        (with_pay(CHAIN, "a", "d"), with_pay(CHAIN, "a"), 100),
        (with_pay(CHAIN, "a", "d"), with_pay(CHAIN, "a", "d", pay="<<set $gold += 5>>"), 105),
        (with_pay(CHAIN, "a"), with_pay(CHAIN, "a").replace("Mid", "New").replace("End", "Z"), 100),
        (with_pay(DETOURS, "a"), with_pay(DETOURS, "a").replace("Pre", "New"), 100),
        (with_pay(CHAIN, "a"), with_pay(CHAIN, "d", pay="<<set $gold += 5>>"), None),
        (with_pay(CHAIN, "a", pay="<<give 1>>"), with_pay(CHAIN, "d", pay="<<give 1>>"), None),
        # To a node that is new, or that only the game starts.
        (f"Here;On;{PAY}", f"<<detour New>>;Here;On|New={PAY}", None),
        (f"{PAY};Here;On|Other=Hi", f"Here;On|Other={PAY};Hi", None),
        (
            f"<<jump B>>|B=Here;<<jump C>>|C={PAY};Hi",
            f"<<jump C>>|C={PAY};Hi;<<jump B>>|B=Here;On",
            None,
        ),
        # From a part of an earlier node that is still to run.
        (
            f'<<if not visited("B")>>;<<jump B>>;<<endif>>;{PAY}|B=Here;<<jump Start>>',
            f'<<if not visited("B")>>;<<jump B>>;<<endif>>|B={PAY};Here;<<jump Start>>',
            None,
        ),
        (
            f'<<if not visited("B")>>;{PAY};<<jump B>>;<<else>>;<<endif>>|B=Here;<<jump Start>>',
            f'<<if not visited("B")>>;<<jump B>>;<<else>>;{PAY};<<endif>>|B=Here;<<jump Start>>',
            None,
        ),
    ],
)
def test_only_an_effect_that_may_have_crossed_loses_the_place(story, old, new, gold):
    assert gold_after(saved_at(story(old)), story(new)) == gold


def test_a_deleted_node_is_not_taken_for_one_like_it(story):
    other = "|Mill=Hello;Here;Flour?;Bye"
    saved = saved_at(story("<<jump Inn>>|Inn=Hello;Here;Beds?;Bye" + other))
    with pytest.raises(LostPlaceError, match="that node is gone"):
        Dialogue.load(saved, script=story("<<jump Mill>>" + other))


@pytest.mark.parametrize("rest", ["Then sleep.", "-> Then sleep."])
def test_a_repeated_line_is_not_taken_for_the_twin_that_has_its_id(story, cli, tmp_path, rest):
    old = f"Tired?;I am.;{rest}"
    dialogue = Dialogue.load(saved_at(story(old), "I am."), script=story(old))
    old_id = dialogue.passage.id
    story(f"The keeper?;I am.;{old}")
    cli("tag", str(tmp_path / "story.yarn"), "--write")
    text = (
        (tmp_path / "story.yarn")
        .read_text()
        .replace(f"I am. #line:{old_id}", f"Who? #line:{old_id}")
    )
    script = story(text)
    loaded = Dialogue.load(dialogue.save(), script=script)
    assert loaded.box.text == "I am."
    assert script.story.lines[loaded.passage.id].span.source.line == 6
    assert play(loaded)[1:] in (["Then sleep."], [["Then sleep."]])


def test_the_history_follows_its_lines_and_a_removed_line_leaves_its_twin_alone(story):
    saved = saved_at(story("Tired?;I am.;Good.;Here;On"))
    script = story("The keeper?;I am.;Tired?;I am.;Good.;Here;On")
    said = Dialogue.load(saved, script=script).history[1]
    assert script.story.lines[said.id].span.source.line == 6
    saved = saved_at(story("Tired?;I am.;Good.;The keeper?;I am.;On"), "I am.")
    script = story("Tired?;Good.;The keeper?;I am.;On")
    loaded = Dialogue.load(saved, script=script)
    assert loaded.passage.id not in script.story.lines
    assert play(loaded) == ["I am.", "Good.", "The keeper?", "I am.", "On"]


def test_twins_that_nothing_tells_apart_lose_the_place(story):
    saved = saved_at(story("A;Here;B"))
    with pytest.raises(LostPlaceError):
        Dialogue.load(saved, script=story("A;Here;Here;B"))


def test_a_last_line_that_is_not_certain_keeps_its_words(story):
    saved = saved_at(story("A;Here"))
    script = story("A;Here;Here")
    loaded = Dialogue.load(saved, script=script)
    assert (loaded.passage.id, play(loaded)) == ("", ["Here"])


def test_a_node_that_calls_itself_loads_at_each_depth(story):
    text = f"{PAY};Here;<<if $gold < 300>>;<<detour Start>>;<<endif>>;Back"
    for depth in (1, 2, 3):
        assert gold_after(saved_at(story(text), times=depth), story(f"New;{text}")) == 300


def test_saves_of_the_release_go_on_unless_the_pay_may_have_crossed(story):
    paid, unpaid = RELEASED["paid"], RELEASED["unpaid"]
    for case, other in ((paid, unpaid), (unpaid, paid)):
        saved, text = json.dumps(case["save"]), case["story"]
        assert gold_after(saved, story(text)) == 100
        assert gold_after(saved, story(text.replace("Your pay.", "New.\nYour pay!"))) == 100
        assert gold_after(saved, story(other["story"])) is None
    saved = json.dumps(paid["save"])
    assert gold_after(saved, story(paid["story"].replace("100", "5"))) == 100
    assert gold_after(saved, story(paid["story"].replace(PAY, ""))) == 100


def test_a_save_of_the_release_finds_the_repeated_line_in_its_box(story):
    case = RELEASED["asked"]
    script = story(case["story"].replace("Tired?", "Cold?\nI am.\nTired?"))
    loaded = Dialogue.load(json.dumps(case["save"]), script=script)
    assert script.story.lines[loaded.passage.id].span.source.line == 8
    assert play(loaded) == ["I am.", ["Why?"], "Because."]


REWARD = f"-> The rewrad <<once>>;    {PAY};-> Leave"
FIXED = REWARD.replace("rewrad", "reward")


def again(story, old, new, start="Start", name="story.yarn"):
    """Play one version with the first option, and then another with only the state."""
    state = State()
    play(Dialogue(story(old)["Start"], state=state), [0])
    state = State(*json.loads(json.dumps([state.flags, state.vars, state.strings])))
    return play(Dialogue(story(new, name)[start], state=state))


@pytest.mark.parametrize(
    ("old", "new", "seen"),
    [
        (REWARD, FIXED, [[None, "Leave"]]),
        (REWARD, f"-> Other news <<once>>;{FIXED}", [["Other news", None, "Leave"]]),
        (REWARD, f"-> The rewrad <<once>>;    No.;{REWARD}", [["The rewrad", None, "Leave"]]),
        (REWARD, REWARD.replace("<<once>>", "<<once>> #line:r"), [[None, "Leave"]]),
        (
            REWARD,
            "-> Ask about the mill <<once>>;    Ah.;-> Leave",
            [["Ask about the mill", "Leave"]],
        ),
        (REWARD, "-> Leave;-> Go", [["Leave", "Go"]]),
        ("A;Wlecome in. <<once>>;B", "A;New. <<once>>;Welcome in. <<once>>;B", ["A", "New.", "B"]),
        ("A;Hi <<once>>;B", "X;Hi <<once>>;A;Hi <<once>>;B", ["X", "Hi", "A", "B"]),
        (
            "A;-> Gift <<once>>;-> Go;    <<stop>>;B;<<stop>>;C;-> Gift <<once>>;-> Stay;D",
            "C;-> Gift <<once>>;-> Stay;D",
            ["C", ["Gift", "Stay"], "D"],
        ),
        (
            "-> News? <<once>>;    Rain.;-> Go|Inn=-> News? <<once>>;    Beds.",
            "<<jump Inn>>|Inn=-> News? <<once>>;    Beds.",
            [["News?"], "Beds."],
        ),
        ("=> Nice wether. <<once>>;B", "=> Nice weather. <<once>>;B", ["B"]),
        (
            "<<once>>;Wlecome in.;<<endonce>>",
            "<<once>>;New.;<<endonce>>;<<once>>;Welcome in.;<<endonce>>",
            ["New."],
        ),
        ("<<once>>;A;<<endonce>>;B", "<<once if true>>;A;<<endonce>>;B", ["B"]),
        (
            node("A;B;C", "Start", "when: once"),
            node("New", "Start", "when: once") + node("A;B;D", "Start", "when: once if true"),
            ["New"],
        ),
        (
            '<<if not visited("Inn")>>;<<detour Inn>>;<<endif>>;B|Inn=Beds.',
            '<<if not visited("Pub")>>;<<detour Pub>>;<<endif>>;B|Pub=Beds.',
            ["B"],
        ),
    ],
)
def test_what_was_used_follows_its_text(story, old, new, seen):
    assert again(story, old, new) == seen


def test_once_outlasts_a_new_title_or_file_name(story):
    assert again(story, REWARD, node(FIXED, "Shop"), "Shop") == [[None, "Leave"]]
    assert again(story, REWARD, FIXED, name="other.yarn") == [[None, "Leave"]]
    assert again(story, REWARD, node(FIXED, "Shop"), "Shop", "2/story.yarn") == [[None, "Leave"]]


def test_once_stays_with_its_line_when_a_twin_is_tagged_with_its_id(story, cli, tmp_path):
    state, old = State(), "A;Hi <<once>>;B"
    play(Dialogue(story(old)["Start"], state=state))
    story(f"X;Hi <<once>>;{old}")
    cli("tag", str(tmp_path / "story.yarn"), "--write")
    start = Script.load(tmp_path / "story.yarn")["Start"]
    assert play(Dialogue(start, state=state)) == ["X", "Hi", "A", "B"]
    assert play(Dialogue(start, state=state)) == ["X", "A", "B"]


def test_a_corrected_option_stays_shut_in_an_open_prompt(story):
    text = "Well?;-> The rewrad <<once>>;    <<jump Start>>;-> Leave"
    saved = saved_at(story(text), "Well?", 2, [0])
    script = story(text.replace("rewrad", "reward"))
    loaded = Dialogue.load(saved, script=script)
    assert (loaded.prompt.options, loaded.prompt.enabled) == (
        ["The reward", "Leave"],
        [False, True],
    )
    assert play(Dialogue(script["Start"], state=loaded.state))[1] == [None, "Leave"]


@pytest.mark.parametrize(
    ("new", "seen"),
    [
        ("-> Gift <<once>>;-> Gift <<once>>;-> Leave", [[None, None, "Leave"]]),
        ("-> Xyz <<once>>;-> Leave", [[None, "Leave"]]),
        ("-> Abc <<once>>;-> Xyz <<once>>;-> Leave", [[None, None, "Leave"]]),
        ("<<jump Shop>>|Shop=Hi;-> Gift <<once>>;-> Go", ["Hi", [None, "Go"]]),
    ],
)
def test_a_doubtful_once_counts_as_used_with_a_warning(story, new, seen):
    with warns("OnceWarning", match=r"story.yarn:\d+:8: .* counts as used"):
        assert again(story, "-> Gift <<once>>;-> Leave", new) == seen


def test_what_a_group_has_said_follows_its_text(story):
    state, options = State(), {"saliency": "best_least_recently_seen"}
    for first, said in (("Nice wether.", "Nice wether."), ("Nice weather.", "Cold.")):
        assert play(Dialogue(story(f"=> {first};=> Cold.")["Start"], state=state, **options)) == [
            said
        ]


def test_stories_that_share_a_state_keep_their_own_once(story):
    state = State()
    words = {"a/story.yarn": "Apples", "b/story.yarn": "Boots", "a/other.yarn": "Cider"}
    starts = {it: story(f"-> {it} <<once>>;-> Leave", name)["Start"] for name, it in words.items()}
    for label, start in starts.items():
        assert play(Dialogue(start, state=state), [0]) == [[label, "Leave"]]
    for start in starts.values():
        assert play(Dialogue(start, state=state)) == [[None, "Leave"]]


@pytest.mark.parametrize(
    ("name", "fresh"), [("used", ["Hush."]), ("used, edited and played again", [])]
)
def test_a_state_of_the_release_means_what_it_meant(story, name, fresh):
    def played(text, state=None):
        state = state or State(**json.loads(json.dumps(RELEASED[name]["state"])))
        return play(Dialogue(story(text)["Start"], state=state)), state

    seen, state = played(RELEASED[name]["story"])
    assert seen == [[None, "Leave"]]
    assert played(RELEASED[name]["story"].replace("rewrad", "reward"), state)[0] == seen
    assert played(RELEASED["used, edited and played again"]["story"])[0] == [*fresh, *seen]


def test_a_damaged_outline_in_the_state_is_named(story):
    state, start = State(), story(REWARD)["Start"]
    play(Dialogue(start, state=state), [0])
    state.strings = {key: text[:40] for key, text in state.strings.items()}
    with pytest.raises(SetTextError, match=r"story.yarn:Start'\] is damaged"):
        play(Dialogue(start, state=state))


def test_the_backlog_keeps_the_words_that_were_read_as_the_history_does(story):
    dialogue = Dialogue(story("It has stopped. #line:a;Why?")["Start"])
    play(dialogue, until="Why?")
    loaded = Dialogue.load(dialogue.save(), script=story("It has not stopped. #line:a;Why?"))
    assert loaded.history[0].text == Controls(loaded).backlog[0].text == "It has stopped."


def test_no_line_is_lost_after_a_hold_under_a_line_that_has_grown(story):
    body = "{} #line:a;<<fight>>;Won.;Bye."
    dialogue = Dialogue(
        story(body.format("Go."))["Start"], font="cells", width=9, height=1, handles=["fight"]
    )
    dialogue.settle()
    dialogue.confirm()
    patched = story(body.format("Go on. Hit it. Hard."))
    loaded = Dialogue.load(dialogue.save(), script=patched)
    loaded.resume()
    assert play(Dialogue.load(loaded.save(), script=patched)) == ["Won.", "Bye."]
