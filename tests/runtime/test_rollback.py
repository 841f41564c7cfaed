"""Taking answers back, in both languages."""

import json
import random
from collections import UserDict

import pytest
from catalogs import catalog_of
from support import seeds
from yarn_running import node, script_of

from settext import Controls, Dialogue, Script, SetTextError, State, events

SHOP = node(
    """<<declare $gold = 20>>
Odo: You have {$gold}. #line:purse
-> Lantern #line:lantern
    <<set $gold -= 10>>
    <<set $lit to true>>
    Odo: Mind the flame. #line:flame
-> Sword #line:sword
    <<give sword>>
    Odo: Mind the edge.
-> Gossip <<once>>
    <<detour News>>
-> Dice
    Odo: {dice(1000000)}
-> Bell
    <<sound bell>>
    <<call ring(2, "loud")>>
    Odo: Yes?
-> Oath #norollback
    Odo: Sworn.
<<jump Start>>"""
) + node("=> Odo: Rain.\n=> Odo: Sun.", "News")
LANTERN, SWORD, GOSSIP, DICE, BELL, OATH = range(6)
HOST = {"functions": {"ring": lambda times, how: True}}

STALL = [
    "You have |var,0|.|next|Well?|prompt,map,0,4,1,2,3,4,@Earn,@Take,@Ring,@Name|",
    "|addvar,0,5||flag,1,true|Earned.|next||goto,0|",
    "|additem,0,7||money,3|Taken.|next||goto,0|",
    "|sound,bell|Rung.|next||goto,0|",
    "Who?|letterprompt,0,0,@Name,8|",
]


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def to_prompt(dialogue):
    seen = dialogue.settle()
    while not (dialogue.prompt or dialogue.finished):
        dialogue.confirm()
        seen += dialogue.settle()
    return seen


def after(dialogue, *answers):
    to_prompt(dialogue)
    for answer in answers:
        (dialogue.enter if isinstance(answer, str) else dialogue.choose)(answer)
        to_prompt(dialogue)
    return dialogue


def shop(*answers, **options):
    return after(Dialogue(script_of(SHOP)["Start"], seed=1, **HOST, **options), *answers)


def stall(*answers, **options):
    return after(Dialogue(Script(STALL)[0], seed=1, **options), *answers)


def all_of(dialogue):
    history = [each.text for each in dialogue.history]
    prompt = dialogue.prompt
    return dialogue.state, history, dialogue.box.prose(), prompt.options, prompt.enabled


@pytest.mark.parametrize(("begin", "answers"), [(shop, (0, 2, 0)), (stall, (0, 1, 3, "Ada"))])
def test_each_rollback_returns_to_one_prompt_earlier(begin, answers):
    dialogue = begin(*answers)
    for count in reversed(range(len(answers))):
        assert dialogue.can_rollback and dialogue.rollback() == []
        assert all_of(dialogue) == all_of(begin(*answers[:count]))
        assert dialogue.settle() == []
    assert not dialogue.can_rollback and dialogue.rollback() == []


def test_the_earlier_answer_is_marked_until_the_next():
    dialogue = stall(1, 3, "Ada")
    dialogue.rollback()
    assert dialogue.prompt.entry == "Ada"
    dialogue.rollback()
    assert Dialogue.load(dialogue.save(), script=STALL).prompt.previous == 3
    assert after(dialogue, 0).prompt.previous is None


def test_it_works_while_typing_in_the_history_and_at_the_end():
    for move in (lambda it: it.update(0.05), to_prompt, lambda it: (to_prompt(it), it.back())):
        dialogue = after(Dialogue("A|next|B|prompt,yesno,0,0|", script=["Very well.|next|Bye."]))
        dialogue.choose(0)
        move(dialogue)
        dialogue.rollback()
        assert (dialogue.box.text, dialogue.prompt.options) == ("B", ["Yes", "No"])


def test_what_the_host_changed_meanwhile_stays():
    dialogue = shop(LANTERN)
    state = dialogue.state
    state.vars["gold"] += 3
    state.flags["lit"], state.strings["hat"] = False, "red"
    dialogue.rollback()
    assert dialogue.state is state
    assert (state.vars, state.flags, state.strings) == (
        {"gold": 23},
        {"lit": False},
        {"hat": "red"},
    )


@pytest.mark.parametrize(
    ("change", "left"),
    [("+= 2", 11), ("to $a + 2", 11), ("to 3", 13), ("*= 3", 13), ("to $a * 2 + 1", 13)],
)
def test_only_a_step_is_taken_off_what_the_host_has_set(change, left):
    dialogue = after(
        Dialogue(script_of(node(f"<<set $a to 1>>\n-> Go\n<<set $a {change}>>"))["Start"]), 0
    )
    dialogue.state.vars["a"] += 10
    dialogue.rollback()
    assert dialogue.state.vars["a"] == left


@pytest.mark.parametrize(
    "use_up", [lambda it: it.items.clear(), lambda it: vars(it).update(money=1)]
)
def test_a_gift_that_the_host_has_used_up_cannot_be_had_twice(use_up):
    dialogue = stall(1)
    assert (dialogue.state.items, dialogue.state.money, dialogue.can_rollback) == ([7], 3, True)
    use_up(dialogue.state)
    assert not dialogue.can_rollback


def test_nor_can_an_amount_that_the_host_has_spent():
    state = State(vars=UserDict(gold=5))
    dialogue = after(Dialogue(script_of("-> Beg\n<<set $gold += 10>>")["Start"], state=state), 0)
    for left, is_open in (10, True), (9, False):
        state.vars["gold"] = left
        assert (dialogue.can_rollback, state.vars["gold"]) == (is_open, left)


def test_a_removed_item_goes_back_to_its_place():
    script = ["|removeitem,0,2||removeitemat,0,0||removeitem,0,9|Gone."]
    state = State(items=[1, 2, 3])
    dialogue = after(Dialogue("|prompt,yesno,0,0|", script=script, state=state), 0)
    assert state.items == [3]
    dialogue.rollback()
    assert state.items == [1, 2, 3]


def test_chance_repeats():
    dialogue, rolls = shop(), set()
    for _ in range(3):
        rolls.add(after(dialogue, DICE).history[-1].text)
        dialogue.rollback()
    assert len(rolls) == 1


@pytest.mark.parametrize(
    ("begin", "answer", "reversible"),
    [(shop, SWORD, []), (shop, BELL, ["sound"]), (shop, BELL, ["ring"]), (stall, 2, [])],
)
def test_it_passes_no_command_and_no_call(begin, answer, reversible):
    dialogue = begin(0, answer, 0, reversible=reversible)
    dialogue.rollback()
    assert dialogue.prompt.previous == 0 and not dialogue.can_rollback


def test_it_tells_which_reversible_commands_it_passed():
    sound, call = events.StoryCommand("sound", "sound bell"), events.StoryCall("ring", (2, "loud"))
    dialogue = shop(BELL, reversible=["Sound", "ring"])
    loaded = Dialogue.load(dialogue.save(), script=script_of(SHOP), **HOST)
    # The function ran before `update` had returned the sound.
    assert dialogue.rollback() == loaded.rollback() == [sound, call]

    dialogue.choose(BELL)  # The host has not collected the sound, so it need not know.
    assert (dialogue.rollback(), dialogue.settle()) == ([call], [])
    assert [each.command for each in stall(2, reversible=[events.Sound]).rollback()] == ["sound"]


def test_a_load_can_take_reversible_back():
    saved = stall(2, reversible=["sound"]).save()
    assert not Dialogue.load(saved, script=STALL, reversible=[]).can_rollback


def test_reversible_names_commands():
    with pytest.raises(SetTextError, match="'color' is not a command that reaches the host"):
        Dialogue("", reversible=["color"])
    with pytest.raises(SetTextError, match="reversible must be a list"):
        Controls(reversible="sound")


@pytest.mark.parametrize(
    "body", ["-> A #norollback", "Sure? #norollback\n-> A", "-> A\nSworn. #norollback"]
)
def test_a_writer_can_forbid_it(body):
    story = script_of(node(f"-> First\nOne.\n{body}\nTwo.\n-> B\nThree."))
    dialogue = after(Dialogue(story["Start"]), 0, 0, 0)
    dialogue.rollback()
    assert dialogue.prompt.options == ["B"] and not dialogue.can_rollback


def test_lockbacktrack_and_the_games_rules_forbid_it():
    for line in (
        "|lockbacktrack|A",
        "|end||lockbacktrack|A|break|",
        "|lockbacktrack||end|A|break|",
    ):
        assert not after(Dialogue("|prompt,yesno,0,0|", script=[line]), 0).can_rollback
    assert not stall(0, rules="game").can_rollback


def test_it_goes_back_a_hundred_answers_at_most():
    dialogue = shop(*[LANTERN] * 103)
    assert len(dialogue.save()) < 100_000
    while dialogue.can_rollback:
        dialogue.rollback()
    assert dialogue.state.vars["gold"] == 20 - 3 * 10


def test_they_add_little_to_the_save_of_a_long_story():
    words = "\n".join(f"Line {{$a + {n}}}." for n in range(9))
    rooms = (node(f"{words}\n-> On\n<<jump R{n + 1}>>", f"R{n}") for n in range(150))
    story = script_of("".join(rooms) + node("-> End", "R150"))
    saved = after(Dialogue(story["R0"]), *[0] * 150).save()
    assert len(json.loads(saved)["rollback"]) < len(saved) / 4
    dialogue = Dialogue.load(saved, script=story)
    dialogue.rollback(), dialogue.rollback()
    assert dialogue.headers["title"] == "R148"


def test_an_items_name_follows_the_language(tmp_path):
    (tmp_path / "a.toml").write_text('ask = "|pickitem,0,ask,ask|"\n[items]\n1 = "Tea"\n2 = "Rope"')
    german = catalog_of(("", "Tea", "Tee"), ("", "Rope", "Seil"))
    line = Script.load(tmp_path / "a.toml")["ask"]
    dialogue = after(Dialogue(line, state=State(items=[1, 2])), 0, 1)
    dialogue.configure(catalog=german)
    names = [dialogue.state.strings.get(0)]
    while dialogue.can_rollback:
        dialogue.rollback()
        names.append(dialogue.state.strings.get(0))
    assert names == ["Seil", "Tee", None]


def test_a_save_keeps_it_through_an_edit_that_moves_no_key():
    saved = shop(LANTERN).save()
    edited = script_of(SHOP.replace("You have", "You own"))
    dialogue = Dialogue.load(saved, script=edited, **HOST)
    dialogue.rollback()
    assert (dialogue.box.text, dialogue.state.vars["gold"]) == ("You own 20.", 20)


def test_a_save_gives_it_up_where_an_edit_leaves_it_in_doubt():
    saved = shop(GOSSIP).save()
    dialogue = Dialogue.load(saved, script=script_of(SHOP.replace("Gossip", "Gossip!")), **HOST)
    assert not dialogue.can_rollback and not dialogue.prompt.enabled[GOSSIP]

    story = node("-> A\n<<jump Next>>") + node("Hello.\n-> B", "Next")
    saved = after(Dialogue(script_of(story)["Start"]), 0).save()
    dialogue = Dialogue.load(saved, script=script_of(story.replace("-> A\n", "")))
    assert not dialogue.can_rollback and dialogue.prompt.options == ["B"]

    broken = script_of(story.replace("-> A", "-> A <<if 1 / $none > 0>>"))
    assert not Dialogue.load(saved, script=broken).can_rollback


def test_paging_back_past_a_choice_offers_it_again():
    told = []
    line = script_of(SHOP)["Start"]
    controls = Controls(line, rollback=True, on_rollback=told.append, **HOST)
    dialogue = after(controls.dialogue, DICE, LANTERN)
    controls.press("back")
    assert (dialogue.box.text, told) == ("Mind the flame.", [])
    controls.press("back")
    assert (dialogue.in_history, dialogue.prompt.previous, told) == (False, LANTERN, [[]])
    assert [each.kind for each in controls.backlog] == ["said", "chosen", "said", "said"]

    controls.press("back"), controls.press("back")
    assert controls.text.endswith("Dice (4 / 6)")
    assert [each.text for each in controls.backlog] == ["You have 20."]


def test_paging_back_only_reads_by_default_and_past_a_command():
    for rollback, answer in (False, LANTERN), (True, SWORD):
        controls = Controls(script_of(SHOP)["Start"], rollback=rollback, **HOST)
        dialogue = after(controls.dialogue, answer)
        controls.press("back"), controls.press("back")
        assert (dialogue.box.text, dialogue.history_position) == ("You have 20.", (1, 3))


GERMAN = catalog_of(
    ("purse", "Odo: You have {0}.", "Odo: Du hast {0}."),
    ("lantern", "Lantern", "Laterne"),
    ("", "Earned.", "Verdient."),
    ("", "Well?", "Nun?"),
)


@pytest.mark.parametrize("seed", seeds(12))
@pytest.mark.parametrize("is_story", [True, False])
def test_any_mix_ends_as_if_only_the_last_choices_had_been_made(is_story, seed):
    dice, kept, gifts, words = random.Random(seed), [], 0, False
    script = script_of(SHOP) if is_story else Script(STALL)
    options = {"reversible": ["sound", "ring"], **HOST} if is_story else {"reversible": ["sound"]}

    def begin():
        controls = Controls(Dialogue(script["Start" if is_story else 0], seed=seed, **options))
        to_prompt(controls.dialogue)
        return controls

    controls, heard = begin(), 0
    for _ in range(40):
        dialogue, roll = controls.dialogue, dice.random()
        if roll < 0.45:
            enabled = [at for at, is_on in enumerate(dialogue.prompt.enabled) if is_on]
            kept.append(dice.choice(enabled) if enabled else dice.choice(["Ada", "Bo"]))
            (dialogue.choose if enabled else dialogue.enter)(kept[-1])
            heard += sum(each.command == "sound" for each in to_prompt(dialogue))
        elif roll < 0.75:
            is_open = bool(kept) and not (is_story and kept[-1] in (SWORD, OATH))
            assert dialogue.can_rollback == is_open
            heard -= sum(each.command == "sound" for each in dialogue.rollback())
            del kept[len(kept) - is_open :]
        elif roll < 0.85:
            saved = json.dumps(json.loads(dialogue.save()), sort_keys=True)
            controls.show(Dialogue.load(saved, script=script, catalog=words, **options))
        elif roll < 0.9:
            dialogue.configure(width=dice.choice([2, 5, 10]), height=dice.choice([1, 3]))
        elif roll < 0.95:
            dialogue.configure(catalog=(words := not words and GERMAN))
        else:
            dialogue.state.vars["gifts"] = gifts = gifts + 1
        to_prompt(controls.dialogue)

    straight = begin()
    after(straight.dialogue, *kept).state.vars.update({"gifts": gifts} if gifts else {})
    for each in (controls, straight):
        each.dialogue.configure(width=10, height=3, catalog=GERMAN)
        to_prompt(each.dialogue)
    assert all_of(controls.dialogue) == all_of(straight.dialogue)
    assert [each.text for each in controls.backlog] == [each.text for each in straight.backlog]
    assert heard == kept.count(BELL if is_story else 2)
