"""A Yarn story through `Dialogue` and `wrap`."""

import gc
import json
import re
import subprocess
import sys
import weakref

import pytest
from screens import screen_after, style_of
from support import lower_limit, warns

from settext import Controls, Dialogue, Script, SetTextError, State, Wait, events, wrap
from settext.draw import Painter, View

SHOP = """\
<<declare $gold = 0>>
Odo: You have {$gold} [plural value={$gold} one="coin" other="coins" /]. #line:shop1 #calm
-> A lantern. <<if $gold >= 10>>
    <<set $gold -= 10>>
    <<sound till>>
    Odo: [wavy]Hardly[/wavy] used.
-> Any news? <<once>>
    None.
-> A horse. <<if $gold >= 500>>
-> Goodbye. #leaves
"""


@pytest.fixture
def start(tmp_path):
    def node(body):
        (tmp_path / "story.yarn").write_text(f"title: Start\n---\n{body}\n===\n", "utf-8")
        return Script.load(tmp_path / "story.yarn")["Start"]

    return node


def settled(node, **options):
    dialogue = Dialogue(node, **options)
    dialogue.settle()
    return dialogue


def test_a_line_is_a_passage_and_stays_for_its_options(start):
    dialogue = settled(start(SHOP), state=State(vars={"gold": 12}))
    passage = dialogue.passage
    assert (passage.id, passage.speaker, passage.tags) == ("shop1", "Odo", ("calm",))
    assert (dialogue.box.text, dialogue.box.speaker) == ("You have 12 coins.", "Odo")
    assert dialogue.prompt.enabled == [True, True, False, True]
    assert dialogue.prompt.tags == ((), (), (), ("leaves",))
    dialogue.choose(0)
    assert [(each.command, each.text) for each in dialogue.settle()] == [("sound", "sound till")]
    assert (dialogue.state.vars["gold"], dialogue.wait) == (2, Wait.CLOSE)
    assert [run.style.wavy for run in dialogue.passage.runs] == [True, False]
    dialogue.back()
    assert dialogue.box.text == "You have 12 coins."
    dialogue.confirm()
    dialogue.confirm()
    assert dialogue.finished
    assert [each.text for each in dialogue.history] == ["You have 12 coins.", "Hardly used."]


def test_the_line_stays_across_what_runs_before_the_options(start):
    dialogue = settled(start("Well?\n<<set $asked = true>>\n-> Yes"))
    assert (dialogue.wait, dialogue.state.flags) == (Wait.NEXT, {})
    dialogue.confirm()
    assert (dialogue.box.text, dialogue.prompt.options) == ("Well?", ["Yes"])
    assert dialogue.state.flags == {"asked": True}


def test_with_no_option_enabled_the_line_waits_and_play_falls_through(start):
    dialogue = settled(start("Well?\n-> Yes <<if false>>\nNothing, then."))
    assert (dialogue.box.text, dialogue.wait) == ("Well?", Wait.NEXT)
    dialogue.confirm()
    dialogue.settle()
    assert (dialogue.box.text, dialogue.box.speaker) == ("Nothing, then.", None)


def test_bars_and_values_are_text_and_unknown_markup_is_for_the_host(start):
    node = start('<<declare $name = "">>\nA |next| [glow hue=3]{$name}[/glow]')
    passage = settled(node, state=State(strings={"name": "[b]|end|: {0}"})).passage
    assert passage.text == "A |next| [b]|end|: {0}"
    assert passage.attributes == (("glow", 9, 22, {"hue": 3}),)


def test_a_function_is_called_once_and_only_when_play_gets_there(start):
    calls = []
    functions = {"roll": lambda: calls.append(1) or len(calls)}
    dialogue = settled(start("One.\n{roll() + 0}\n-> {roll() + 0}"), functions=functions)
    assert not calls
    dialogue.confirm()
    dialogue.settle()
    dialogue.configure(width=5)
    assert (dialogue.box.text, dialogue.prompt.options, len(calls)) == ("1", ["2"], 2)


def test_a_function_and_the_story_see_each_others_changes(start):
    state = State()
    functions = {"double": lambda: state.vars.update(n=state.vars["n"] * 2)}
    node = start("<<set $n = 2>>\n<<call double()>>\n<<set $n += 1>>\n{$n}")
    assert settled(node, state=state, functions=functions).box.text == "5"


def test_a_handled_command_holds_and_what_follows_sees_the_hosts_change(start):
    node = start("<<declare $n = 0>>\n<<fadeOut {1 + 1}>>\nNow {$n}.")
    dialogue = settled(node, handles=["fadeOut"])
    assert (dialogue.wait, dialogue.held.text) == (Wait.HOST, "fadeOut 2")
    dialogue.state.vars["n"] = 7
    dialogue.resume()
    dialogue.settle()
    assert dialogue.box.text == "Now 7."


def test_a_command_that_nobody_declared_has_a_public_class(start):
    assert Dialogue(start("<<sound till>>")).settle() == [
        events.StoryCommand("sound", "sound till")
    ]
    assert "StoryCommand" in events.__all__


def test_a_declared_command_is_typed_even_if_settext_has_its_name(start):
    commands = {"sound": "name:text volume:float=1", "walkTo": "x:int y:int"}
    node = start('<<sound "a, b|c">>\n<<walkTo 1 {1 + 1}>>')
    sound, walk = Dialogue(node, commands=commands).settle()
    assert (sound.command, sound.name, sound.volume) == ("sound", "a, b|c", 1.0)
    assert (walk.command, walk.x, walk.y) == ("walkTo", 1, 2)


@pytest.mark.parametrize("written", ["walk", "walk far", "walk 1 2"])
def test_a_command_that_does_not_fit_its_declaration_is_an_error_at_its_place(start, written):
    dialogue = settled(start(f"Go.\n<<{written}>>"), commands={"walk": "x:int"})
    with pytest.raises(SetTextError, match=rf"story.yarn:4:\d+: .*<<{written}>>"):
        dialogue.confirm()
    assert dialogue.finished


def test_wait_pauses_and_what_follows_it_happens_after(start):
    dialogue = Dialogue(start("<<one>>\n<<wait 2>>\n<<set $late = true>>\n<<two>>\nHi."))
    assert [each.command for each in dialogue.update(0)] == ["one"]
    assert (dialogue.update(1.9), dialogue.wait, dialogue.state.flags) == ([], None, {})
    assert [each.command for each in dialogue.update(0.1)] == ["two"]
    assert (dialogue.box.text, dialogue.state.flags) == ("H", {"late": True})


@pytest.mark.parametrize("body", ["<<jump Start>>", "<<wait 0>>\n<<jump Start>>"])
def test_a_loop_with_no_line_meets_the_limit(start, body, monkeypatch):
    lower_limit(monkeypatch, "commands", 500)
    with pytest.raises(SetTextError, match="500 commands"):
        settled(start(body))


def test_a_fault_in_the_options_comes_after_the_line_is_read(start):
    dialogue = settled(start("Well?\n-> {1 / 0}"))
    assert (dialogue.box.text, dialogue.wait) == ("Well?", Wait.NEXT)
    with pytest.raises(SetTextError, match="zero"):
        dialogue.confirm()


def test_wrap_reads_to_the_first_prompt_and_leaves_the_state(start):
    state = State()
    node = start("<<set $n = 2>>\nOdo: Take {$n} of these.\n<<wait 1>>\nWell?\n-> Yes\nLater.")
    boxes = wrap(node, state=state, font="cells", width=10)
    assert [box.text for box in boxes] == ["Take 2 of\nthese.", "Well?"]
    assert state == State()


def test_with_no_player_a_loop_ends_when_it_repeats(cli, start):
    node = start("Again.\n<<jump Start>>")
    assert [box.text for box in wrap(node)] == ["Again."]
    played = cli("play", node.script.path).out
    assert played.count("Again.") == 1 and "has come round to where it was" in played
    node = start('Again.\n<<if visited_count("Start") < 2>>\n<<jump Start>>\n<<endif>>')
    assert len(wrap(node)) == 3


def test_a_loop_of_timed_waits_is_a_runaway_to_wrap_as_to_play(cli, start, monkeypatch):
    lower_limit(monkeypatch, "commands", 100)
    path = start("<<wait 1>>\n<<jump Start>>").script.path
    for result in (cli("wrap", path, "--id", "Start"), cli("play", path)):
        assert result.status == 2 and "ran with no wait for input" in result.err


def test_an_option_that_is_not_enabled_cannot_be_chosen(cli, start):
    dialogue = settled(start(SHOP))
    with pytest.raises(SetTextError, match="not enabled"):
        dialogue.choose(0)
    controls, visited = Controls(dialogue), []

    def selected():
        return int(re.search(r"\((\d) / \d\)$", controls.text)[1]) - 1

    for action in (None, "down", "down", "up", "up"):
        if action:
            controls.press(action)
            controls.release(action)
        visited.append(selected())
    assert visited == [1, 3, 1, 3, 1]
    controls.point(2)
    assert selected() == 1
    assert "None." in cli("play", start(SHOP).script.path, "--keys", "confirm").out


def test_an_option_that_is_not_enabled_is_grey_and_takes_no_click(start, cli):
    def drawn(can):
        node = start("<<declare $can = true>>\n-> Stay\n-> Go <<if $can>>")
        controls = Controls(settled(node, state=State(flags={"can": can})))
        painter = Painter(lambda image: image)
        last_letters = painter.paint(View.of(controls))[-1][0]
        screen = screen_after(cli, ["story.yarn", "--set", f"$can={str(can).lower()}"], 9)
        is_faint = last_letters.getchannel("A").getextrema()[1] < 128
        return list(painter.option_rects), is_faint, "dim" in style_of(screen, "Go")

    assert drawn(True) == ([0, 1], False, False)
    assert drawn(False) == ([0], True, True)


def test_every_option_of_settext_is_enabled():
    assert settled("|prompt,yesno,0,0|", script=["A"]).prompt.enabled == [True, True]


def test_a_folder_and_a_project_are_one_story(tmp_path):
    (tmp_path / "more").mkdir()
    (tmp_path / "a.yarn").write_text("title: Start\n---\n<<jump End>>\n===\n")
    (tmp_path / "more" / "b.yarn").write_text("title: End\n---\nDone.\n===\n")
    assert [box.text for box in wrap(Script.load(tmp_path)["Start"])] == ["Done."]
    project = {"projectFileVersion": 3, "sourceFiles": ["**/*.yarn"], "baseLanguage": "de"}
    (tmp_path / "game.yarnproject").write_text(json.dumps(project))
    script = Script.load(tmp_path / "game.yarnproject")
    assert sorted(script) == ["End", "Start"]
    assert Dialogue("End", script=script).box.area.language == "de"
    with pytest.raises(SetTextError, match="no node 'Stat'; did you mean 'Start'"):
        script["Stat"]


def test_a_long_title_is_suggested_whole(tmp_path):
    title = "Chapter_Three_Harbour_Master_Asks_About_The_Lantern"
    story = f"title: Start\n---\n<<jump {title}s>>\n===\ntitle: {title}\n---\nHi.\n===\n"
    (tmp_path / "story.yarn").write_text(story)
    with pytest.raises(SetTextError, match=f"did you mean '{title}'"):
        wrap(Script.load(tmp_path / "story.yarn")["Start"])


def test_a_story_that_is_loaded_after_each_edit_does_not_pile_up(start):
    scripts = weakref.WeakSet()
    for edit in range(100):
        node = start(f"Edit {edit}.")
        wrap(node)
        scripts.add(node.script)
    gc.collect()
    assert len(scripts) <= 32


def test_the_game_rules_refuse_a_story(start):
    with pytest.raises(SetTextError, match="Yarn story, which the game rules cannot play"):
        Dialogue(start("Hi."), rules="game")


def test_settext_alone_imports_nothing_of_yarn():
    program = (
        "import sys, settext; d = settext.Dialogue('Hi'); d.settle();"
        "settext.Dialogue.load(d.save()); print([m for m in sys.modules if 'yarn' in m])"
    )
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "[]\n"


def test_declared_variables_are_in_the_state_from_the_start(start):
    declared = {
        "gold": 5,
        "kept": 1,
        "rate": 0.5,
        "met": "false",
        "who": '"Pip"',
        "rich": "$gold > 5",
    }
    body = "".join(f"<<declare ${name} = {value}>>\n" for name, value in declared.items())
    node, state = start(body + "{$gold} {$rich} {$undeclared + 1}"), State(vars={"kept": 0})
    wrap(node, state=state)
    assert state == State(vars={"kept": 0})
    dialogue = Dialogue(node, state=state)
    assert state == State({"met": False}, {"gold": 5, "kept": 0, "rate": 0.5}, {"who": "Pip"})
    state.vars["gold"] += 1
    dialogue.settle()
    assert dialogue.box.text == "6 True 1"


@pytest.mark.parametrize(
    "words",
    [
        "[wait=1] a",
        "[b]a",
        "a[/b]",
        "[...]",
        "[a b:c]",
        "[select value=x a=b/]",
    ],
)
def test_a_line_with_bad_markup_shows_as_written_and_play_goes_on(start, words):
    node = start(f"Odo: {{1 + 1}} \\[ {words}\n-> Pip: {words}\n{words}\n[b]On[/b].")
    with warns("MarkupWarning", match=r"story\.yarn:\d:\d+: .* as it is written") as warned:
        dialogue = Dialogue.load(settled(node).save(), script=node.script)
        passage = dialogue.passage
        assert (passage.speaker, passage.text, passage.attributes) == ("Odo", f"2 [ {words}", ())
        assert dialogue.prompt.options == [f"Pip: {words}"]
        dialogue.choose(0)
        assert (dialogue.passage.speaker, dialogue.passage.text) == (None, words)
    assert len({str(each.message) for each in warned}) == 3
    dialogue.settle()
    dialogue.confirm()
    assert dialogue.passage.text == "On."


@pytest.mark.parametrize(
    ("words", "name"),
    [
        ("[size=120]b[/size]", "size"),
        ("[size={100 + 20}]b[/size]", "size"),
        ("[icon id=3/] b", "icon"),
        ("[pause]b[/pause]", "pause"),
        ("[ruby]b[/ruby]", "ruby"),
    ],
)
def test_a_marker_that_we_cannot_follow_is_left_to_the_host(start, words, name):
    node = start(f"Odo: [b]a[/b] {words} [pause=100/]c")
    with warns("MarkupWarning", match=r"story\.yarn:3:15: .* the marker is left out"):
        passage = Dialogue.load(settled(node).save(), script=node.script).passage
    assert (passage.speaker, passage.text) == ("Odo", "a b c")
    assert [each.name for each in passage.attributes] == ["b", name, "pause"]
    assert [run.text for run in passage.runs if run.style != passage.runs[-1].style] == ["a"]


@pytest.mark.parametrize("name", ["Mary Ann", 'A" 9 "B', "", "a\\", "a,b|c", "\0"])
@pytest.mark.parametrize("written", ["{$name}", '"{$name}"'])
def test_a_value_stays_one_argument_of_a_declared_command(start, name, written):
    node = start(f'<<declare $name = "">>\n<<greet {written} {{1 + 1}}>>')
    commands = {"greet": "who:text times:int=1"}
    [event] = Dialogue(node, state=State(strings={"name": name}), commands=commands).settle()
    assert (event.who, event.times) == (name, 2)


def test_a_value_may_be_a_whole_command(start):
    [event] = Dialogue(start('<<{"walk 3"}>>'), commands={"walk": "steps:int"}).settle()
    assert event.steps == 3


@pytest.mark.parametrize(
    "options",
    [
        {"handles": "fade"},
        {"handles": [events.StoryCommand]},
        {"handles": [3]},
        {"functions": [len]},
    ],
)
def test_handles_or_functions_of_the_wrong_shape_are_refused_at_once(start, options):
    with pytest.raises(SetTextError, match=next(iter(options))):
        Dialogue(start("<<fade>>"), **options)


@pytest.mark.parametrize("handles", [[], ["step"]])
def test_a_long_cutscene_does_not_pile_up_in_the_line_before_it(start, handles):
    cutscene = "".join(f"<<step {number}>>\n<<wait 1>>\n" for number in range(50))
    dialogue = settled(start(f"Look [pause/] there.\n{cutscene}-> Oh"), handles=handles)
    dialogue.confirm()
    steps = dialogue.settle()
    while dialogue.held:
        dialogue.resume()
        steps += dialogue.settle()
    assert [each.text for each in steps] == [f"step {number}" for number in range(50)]
    assert dialogue.box.text == "Look there." and len(dialogue.passage.marks) < 3
