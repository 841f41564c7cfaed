"""A Yarn story that is saved, laid out anew or switched to another language, at any moment."""

import random

import pytest
from support import seeds

from settext import Dialogue, LostPlaceError, Script, SetTextError, State, Wait

STORY = """\
title: Start
---
<<declare $gold = 12>>
<<open>>
Odo: You have {$gold} coins, [pause=200/] and you threw a {dice(1000)}. Is that not a lot? #line:a
-> A lantern. <<if $gold >= 10>> #line:b
    <<set $gold -= 10>>
    <<fade 2>>
    Odo: [wavy]Hardly[/wavy] [glow]used[/glow]. #line:c #smug
-> Any news? <<once>> #line:d
    <<detour Rumours>>
-> Throw {dice(1000)}. <<if dice(2) == 1>> #line:e
    <<wait 0.5>>
    <<set $gold += 1>>
    <<clink>>
-> Goodbye. #line:f
    <<stop>>
<<jump Start>>
===
title: Rumours
---
=> The mill has stopped. #line:g
=> The well is dry. #line:h
<<wait 0.3>>
<<walk 3>>
Odo: That is all. #line:i
<<set $gold += 5>>
-> Thanks. #line:j
===
"""
GERMAN = {
    "a": (
        "You have {0} coins, [pause=200/] and you threw a {1}. Is that not a lot?",
        "{1}, [pause=200/] {0}!",
    ),
    "b": ("A lantern.", "Eine Laterne."),
    "c": ("[wavy]Hardly[/wavy] [glow]used[/glow].", "[wavy]Kaum[/wavy] [glow]benutzt[/glow]."),
}
OPTIONS = {"font": "cells", "width": 20, "height": 2, "handles": ["fade"]}
OPTIONS["commands"] = {"walk": "steps:int"}


@pytest.fixture
def story(tmp_path):
    def load(text=STORY):
        (tmp_path / "story.yarn").write_text(text, "utf-8")
        return Script.load(tmp_path / "story.yarn")

    return load


@pytest.fixture
def german(tmp_path):
    entries = [
        f'msgctxt "line:{name}"\nmsgid "{source}"\nmsgstr "{words}"\n'
        for name, (source, words) in GERMAN.items()
    ]
    head = 'msgid ""\nmsgstr "Language: de\\nContent-Type: text/plain; charset=UTF-8\\n"\n'
    (tmp_path / "de.po").write_text("\n".join([head, *entries]), "utf-8")
    return tmp_path / "de.po"


def act(dialogue, chance):
    """Do what a player or host might. Return the events, which a key leaves uncollected."""
    action, pick = chance.randrange(6), chance.randrange(4)
    if action < 2:
        return dialogue.update((0, 0.05, 0.2, 1)[pick])
    if dialogue.held:
        dialogue.resume()
    elif action == 2 and pick == 0:
        dialogue.back()
    elif prompt := dialogue.prompt:
        index = pick % 3 % len(prompt.options)
        dialogue.choose(index if prompt.enabled[index] else prompt.enabled.index(True))
    else:
        dialogue.confirm()
    return []


def seen(dialogue):
    passages = [dialogue.passage, *dialogue.history]
    said = [it and (it.id, it.speaker, it.text, it.tags, it.attributes) for it in passages]
    asked = dialogue.prompt and (dialogue.prompt.options, dialogue.prompt.enabled)
    shown = dialogue.box.text, dialogue.box.look, dialogue.history_position
    return said, asked, shown, dialogue.wait, dialogue.held, dialogue.state


@pytest.mark.parametrize("seed", seeds(12))
def test_saving_or_configuring_at_every_moment_changes_nothing(story, seed):
    script = story()
    plain, loaded, configured = (Dialogue(script["Start"], seed=seed, **OPTIONS) for _ in range(3))
    chances = [random.Random(seed) for _ in range(3)]
    for _ in range(80):
        loaded = Dialogue.load(loaded.save(), script=script)
        configured.configure(width=20)
        assert seen(loaded) == seen(configured) == seen(plain)
        events = list(map(act, (plain, loaded, configured), chances))
        assert events[1] == events[2] == events[0]
    assert len(plain.history) > 1


def play_out(dialogue, meddle):
    """Take the same options whatever the pace. Return the events, the lines and the state."""
    events, picks = [], [0, 1, 0, 3]
    while not dialogue.finished:
        dialogue = meddle(dialogue)
        if dialogue.prompt:
            dialogue.choose(picks.pop(0))
        elif dialogue.held:
            dialogue.resume()
        elif dialogue.wait:
            dialogue.confirm()
        else:
            events += dialogue.update(0.11)
    return events + dialogue.settle(), [each.id for each in dialogue.history], dialogue.state


@pytest.mark.parametrize("seed", seeds(12))
def test_no_effect_is_lost_or_repeated_by_a_switch_or_another_box(story, german, seed):
    script, chance = story(), random.Random(seed)

    def meddle(dialogue):
        catalog, width = chance.choice([german, False]), chance.randrange(8, 40)
        if (way := chance.randrange(12)) == 0:
            return Dialogue.load(dialogue.save(), script=script, catalog=catalog, width=width)
        if way < 3:
            dialogue.configure(**({"catalog": catalog} if way == 1 else {"width": width}))
        return dialogue

    plain, meddled = (Dialogue(script["Start"], seed=seed, **OPTIONS) for _ in range(2))
    assert play_out(meddled, meddle) == play_out(plain, lambda dialogue: dialogue)


@pytest.mark.parametrize("seed", seeds(24))
def test_a_save_survives_new_reworded_and_moved_lines(story, seed):
    chance = random.Random(seed)
    rows = STORY.replace("Hardly", "Barely").replace("That is all.", "No more.").splitlines()
    for number in range(4):
        at = chance.choice([at for at, row in enumerate(rows) if row.startswith(("Odo", "<<w"))])
        rows.insert(at, f"New. #line:new{number}")
    nodes = "".join(row + "\n" for row in rows).split("===\n")[:2]
    script, edited = story(), story("".join(node + "===\n" for node in reversed(nodes)))
    left = [chance.randrange(40)]

    def meddle(dialogue):
        left[0] -= 1
        return Dialogue.load(dialogue.save(), script=edited) if left[0] == -1 else dialogue

    plain, meddled = (Dialogue(script["Start"], seed=seed, **OPTIONS) for _ in range(2))
    events, lines, state = play_out(meddled, meddle)
    assert left[0] < 0
    old_lines = [line for line in lines if not line.startswith("new")]
    assert (events, old_lines, state) == play_out(plain, lambda dialogue: dialogue)


def at_the_prompt(script, **options):
    dialogue = Dialogue(script["Start"], seed=1, **options)
    dialogue.settle()
    return dialogue


def test_after_an_edit_the_box_and_its_options_are_todays_with_the_values_that_showed(story):
    dialogue = at_the_prompt(story())
    thrown = dialogue.passage.text.split()[8].rstrip(".")
    dialogue.state.vars["gold"] = 0
    edited = STORY.replace(
        "You have {$gold} coins, [pause=200/] and you threw a {dice(1000)}.",
        "{dice(1000)} for {$gold}.",
    )
    edited = edited.replace("-> A lantern.", "-> A rope. #line:rope\n-> A lamp.")
    loaded = Dialogue.load(dialogue.save(), script=story(edited))
    assert loaded.box.text == f"{thrown} for 12. Is that not a lot?"
    assert loaded.prompt.options[:2] == ["A rope.", "A lamp."]
    assert loaded.prompt.enabled[:2] == [True, False]


@pytest.mark.parametrize("rest", ["Go and see.", "-> Why?"])
def test_a_line_with_no_tag_shows_as_it_is_reworded(story, rest):
    text = f"title: Start\n---\nOdo: The mill has stoped.\n{rest}\n===\n"
    saved = at_the_prompt(story(text)).save()
    loaded = Dialogue.load(saved, script=story(text.replace("stoped", "stopped")))
    assert loaded.box.text == "The mill has stopped."


def test_a_prompt_whose_options_are_all_shut_today_falls_through(story):
    text = "title: Start\n---\nWell? #line:a\n-> Yes <<if true>> #line:b\nOn.\n===\n"
    saved = at_the_prompt(story(text)).save()
    loaded = Dialogue.load(saved, script=story(text.replace("true", "false")))
    assert (loaded.box.text, loaded.wait) == ("Well?", Wait.NEXT)
    loaded.confirm()
    loaded.settle()
    assert loaded.box.text == "On."


def test_a_lost_place_gives_back_the_state_and_the_events(story):
    dialogue = at_the_prompt(story(), handles=["fade"])
    dialogue.choose(0)
    with pytest.raises(LostPlaceError) as lost:
        Dialogue.load(dialogue.save(), script=story("title: Other\n---\nHm.\n===\n"))
    assert lost.value.state == State(vars={"gold": 2})
    assert [event.text for event in lost.value.events] == ["fade 2"]


def test_a_save_needs_its_own_kind_of_script(story):
    with pytest.raises(SetTextError, match="saved from a Yarn story"):
        Dialogue.load(at_the_prompt(story()).save())
    with pytest.raises(SetTextError, match="saved from SetText"):
        Dialogue.load(Dialogue("Hi.").save(), script=story())


def test_a_switch_puts_the_history_in_the_new_words_with_the_old_values(story, german):
    script = story()
    dialogue = at_the_prompt(script, catalog=german)
    first = dialogue.box.text
    assert first.endswith(", 12!") and dialogue.prompt.options[0] == "Eine Laterne."
    dialogue.choose(0)
    dialogue.settle()
    loaded = Dialogue.load(dialogue.save(), script=script, catalog=False)
    dialogue.configure(catalog=False)
    for each in (dialogue, loaded):
        assert (each.box.text, each.box.speaker) == ("Hardly used.", "Odo")
        assert each.history[0].text.startswith("You have 12 coins")
    loaded.configure(catalog=german)
    assert (loaded.history[0].text, loaded.box.text) == (first, "Kaum benutzt.")


def test_another_language_picks_its_own_plurals_in_the_history_too(story):
    line = '{0} [plural value={0} one="one" other="other" /]'
    dialogue = at_the_prompt(story(f"title: Start\n---\n{line}\n{line}\n===\n"))
    dialogue.confirm()
    dialogue.settle()
    dialogue.configure(language="fr")
    assert [dialogue.history[0].text, dialogue.box.text] == ["0 one", "0 one"]


def test_a_fraction_is_kept_in_the_state_and_in_a_save(story):
    script = story("title: Start\n---\n<<set $a += 0.25>>\n<<set $b = $a * 4>>\nHm.\n===\n")
    saved = at_the_prompt(script, state=State(vars={"a": 1.5})).save()
    assert repr(Dialogue.load(saved, script=script).state.vars) == "{'a': 1.75, 'b': 7}"


def test_a_variable_that_was_declared_since_the_save_is_in_the_state(story):
    saved = at_the_prompt(story(), state=State(vars={"gold": 3})).save()
    edited = story(STORY.replace("<<open>>", "<<declare $luck = 7>>\n<<open>>"))
    assert Dialogue.load(saved, script=edited).state.vars == {"gold": 3, "luck": 7}


@pytest.mark.parametrize("tag", ["", " #line:new"])
@pytest.mark.parametrize(
    "shape",
    [
        "Odo: WORDS\n-> Why?",
        "=> Odo: WORDS\n-> Why?",
        "Odo: WORDS\n<<set $a = 1>>\n<<if $a == 1>>\n-> Why?\n<<endif>>",
        "Odo: WORDS\n<<fade>>\nOn.",
        "Odo: WORDS\n<<jump Ask>>\n===\ntitle: Ask\n---\n-> Why?",
    ],
)
def test_the_line_in_the_box_is_reworded_though_play_has_gone_past_it(story, shape, tag):
    text = f"title: Start\n---\n{shape}\n===\n"
    dialogue = at_the_prompt(story(text.replace("WORDS", "[b]{2}[/b] left.")), handles=["fade"])
    if dialogue.wait is Wait.NEXT:
        dialogue.confirm()
        dialogue.settle()
    assert dialogue.prompt or dialogue.held
    edited = story(text.replace("WORDS", "You may have {2} of them." + tag))
    loaded = Dialogue.load(dialogue.save(), script=edited)
    assert (loaded.box.text, loaded.wait) == ("You may have 2 of them.", dialogue.wait)


def test_a_removed_line_above_options_is_not_taken_for_the_one_before_it(story):
    text = "title: Start\n---\nOdo: Take the red one.\nOdo: Take the blue one.\n-> Why?\n===\n"
    dialogue = at_the_prompt(story(text))
    dialogue.confirm()
    dialogue.settle()
    edited = story(text.replace("Odo: Take the blue one.\n", ""))
    assert Dialogue.load(dialogue.save(), script=edited).box.text == "Take the blue one."


@pytest.mark.parametrize("options", [["Yes, do", "No.", "Maybe"], ["Yes, do"]])
def test_a_prompt_survives_when_its_options_are_all_reworded_and_differ_in_number(story, options):
    def text(*rows):
        return "\n".join(["title: Start\n---\nTea?", *rows, "Good.\n===\n"])

    saved = at_the_prompt(story(text("-> Yes do", "-> No"))).save()
    rows = [f"-> {option}" for option in options]
    assert Dialogue.load(saved, script=story(text(*rows))).prompt.options == options
    with pytest.raises(LostPlaceError):
        Dialogue.load(saved, script=story(text(*rows, "And then?", "-> Home")))
