import json
import shlex

import pytest

from settext import Script, SetTextError, explore


def story(start, **others):
    nodes = {"Start": start, **others}
    return "".join(f"title: {title}\n---\n{body}\n===\n" for title, body in nodes.items())


@pytest.fixture
def explored(cli, tmp_path):
    """Explores a file, and makes sure that the keys of each error lead `play` to it."""

    def run(text, *flags, settings="", name="story.yarn"):
        (tmp_path / name).write_text(text, "utf-8")
        (tmp_path / "settext.toml").write_text(settings)
        status, out, errors = cli("explore", name, "--json", *flags)
        assert out, errors
        found = json.loads(out)
        assert status == bool(found["findings"] or found["unreached"])
        for it in found["findings"]:
            played = cli("play", name, "--keys", it["keys"])
            if it["code"] == "trap":
                assert played.status == 0 and (
                    "(Stopped" in played.out or "come round" in played.out
                )
            elif it["code"] != "endless-loop":
                fault = f"{it['line']}:{it['column']}: error: {it['message']}\n"
                assert played.status == 2 and played.err.endswith(fault), it["keys"]
        found["texts"] = [it["text"] for it in found["unreached"]]
        found["keys"] = [it["keys"] for it in found["findings"]]
        return found

    return run


SHOP = story("""<<declare $gold = 0>>
-> Work
    <<set $gold += 20>>
-> Rest
What now?
-> Sword <<if $gold >= 50>>
    Sharp.
-> Leave""")


def test_an_option_that_costs_more_than_can_be_earned(explored):
    found = explored(SHOP)
    assert (found["complete"], found["lines"], found["texts"]) == (True, 6, ["Sword", "Sharp."])
    assert explored(SHOP, "--again")["texts"] == []
    assert explored(SHOP, settings='[check]\nhost_sets = ["$gold"]')["texts"] == []


def test_an_error_has_the_shortest_plain_keys(explored):
    found = explored(
        story("""<<declare $eggs = 0>>
-> Chat
    <<jump Start>>
-> Take an egg
    <<set $eggs += 1>>
    Each gets {6 / (2 - $eggs)}.
    <<jump Start>>
-> Leave""")
    )
    assert (found["complete"], found["keys"]) == (True, ["choose:1,choose:1"])


def test_a_fallback_is_reached_by_running_out_of_time(explored):
    options = "-> Freeze #fallback\n    {1 / 0}\n-> Run\n    {2 / 0}"
    assert explored(story(f"Quick! #timeout:2\n<<shake>>\n{options}"))["keys"] == [
        "timeout",
        "choose:0",
    ]
    assert explored(story(f"Quick! #timeout:2\nOr not.\n{options}"))["keys"] == [
        "choose:0",
        "choose:1",
    ]


@pytest.mark.parametrize("test", ["-$n * 3 == 123", "bool($n * 3 - 123) == false"])
def test_arithmetic_on_a_value_of_the_game_rules_no_line_out(explored, test):
    text = story(f"<<declare $n = 0>>\n<<if {test}>>\nJust so.\n<<endif>>")
    found = explored(text, settings='[check]\nhost_sets = ["$n"]')
    assert (found["texts"], [it["text"] for it in found["undecided"]]) == ([], ["Just so."])


def test_the_search_goes_on_for_shorter_keys(explored):
    start = "<<set $near to false>>\n-> Far\n-> Near\n    <<set $near to true>>\n"
    found = explored(story(f"{start}<<set $x to ($near or (a() and b())) and 1 / 0 > 1>>"))
    assert found["keys"] == ["choose:1"]


def test_a_trap_is_reported_once_at_its_entrance(explored):
    start = "-> Leave\n-> Jump\n    <<jump Pit>>\n-> Slip\n    <<jump Pit>>"
    pit = "<<set $tries += 1>>\n-> Wait\n-> Climb <<if $tries < 0>>\n    <<stop>>\n<<jump Pit>>"
    found = explored(story(start, Pit=pit))
    assert [(it["code"], it["node"], it["keys"]) for it in found["findings"]] == [
        ("trap", "Pit", "choose:1")
    ]
    assert (found["complete"], found["texts"]) == (True, ["Climb"])


@pytest.mark.parametrize("pit", ["<<set $n += 1>>\nRound {$n}.", "=> A\n=> B", "{dice(6)}"])
def test_keys_stop_in_a_trap_that_has_no_prompt(explored, pit):
    found = explored(story("-> Leave\n-> Slip\n    <<jump Pit>>", Pit=f"{pit}\n<<jump Pit>>"))
    assert found["keys"] == ["choose:1,next:5"]


def test_a_start_key_plays_on_past_next(cli, tmp_path):
    (tmp_path / "story.yarn").write_text(story("A\nB\nC\nD", Other="Elsewhere."))
    assert "Elsewhere." in cli("play", "story.yarn", "--keys", "next:1,start:Other").out


def test_waiting_for_the_game_is_no_endless_loop(explored):
    text = story("<<wait 1>>\n<<if not $done>>\n<<jump Start>>\n<<endif>>\nDone.")
    found = explored(text)
    assert (found["complete"], found["texts"], found["findings"]) == (True, [], [])


def test_unreached_lines_name_the_variables_that_bar_them(explored, cli):
    start = """<<declare $lit = false>>
<<set $room to "hall">>
<<set $met to true>>
Hello.
<<if $met>>
Again.
<<endif>>
<<if $room == "attic">>
<<jump Attic>>
<<endif>>
-> Read <<if $lit>>
-> Never <<if false>>
-> Leave"""
    found = explored(story(start, Attic="Dust."))
    barred = {it["text"]: it["barred_by"] for it in found["unreached"]}
    assert barred == {"Read": ["$lit"], "Never": [], "Dust.": ["$room"]}
    setting = cli("explore", "story.yarn").out.partition("settext.toml:\n")[2].splitlines()[0]
    assert explored(story(start, Attic="Dust."), settings=f"[check]\n{setting}")["texts"] == [
        "Never"
    ]
    [line] = explore(Script({"start": "|checktrue,won,prize|", "prize": "Yours."})).unreached
    assert line.barred_by == ("flag.won",)


def test_typed_text_is_trimmed(explored):
    found = explored(story('Name? #input:name\n<<if $name == " x ">>\nSpaced.\n<<endif>>'))
    assert found["texts"] == ["Spaced."]


def test_smart_variables_are_scanned_once(explored):
    chain = "".join(f"<<declare $v{n} = $v{n + 1} + $v{n + 1}>>\n" for n in range(40))
    found = explored(story(f"{chain}<<declare $v40 = 1>>\n<<stop>>\n{{$v0}} <<if $v0 > 1>>"))
    assert (found["complete"], found["texts"]) == (True, ["{$v0}"])


def test_a_loop_with_no_wait(explored):
    [finding] = explored(story("Hi.\n<<jump A>>", A="<<jump B>>", B="<<jump A>>"))["findings"]
    assert finding["code"] == "endless-loop"


FLAGS = "\n".join(f"-> Yes\n    <<set $f{n} to true>>\n-> No\nNext {n}." for n in range(30))
TESTS = "\n".join(f"<<if $f{n}>>\nSeen {n}.\n<<endif>>" for n in range(30))
HUB = "\n".join(f"-> Topic {n} <<once>>\n    <<jump Start>>" for n in range(20))
NEVER = "<<declare $never = false>>\n<<if $never>>\nNever.\n<<endif>>"


@pytest.mark.parametrize(
    "body",
    [
        f"{FLAGS}\n{TESTS}",
        f"{HUB}\nThat is all.",
        f"{HUB}\n-> Leave",
        "<<set $n += 1>>\nRound {$n}.\n-> Again\n    <<jump Start>>\n-> Leave <<if $n > 200>>",
        "<<set $n to $n * 2 + 1>>\n=> A {$n}\n=> B\n-> Again\n    <<jump Start>>\n-> Leave",
    ],
    ids=["flags", "hub that runs out", "hub", "counter", "only shown"],
)
def test_the_usual_shapes_end_complete(explored, body):
    found = explored(story(f"{body}\n{NEVER}"), "--states", "20000")
    assert (found["complete"], found["texts"], found["findings"]) == (True, ["Never."], [])
    assert found["unreached"][0]["barred_by"] == ["$never"]


def test_what_the_budget_leaves_is_undecided_and_not_unreached(explored, cli):
    far = "<<set $n += 1>>\n-> Again\n    <<jump Start>>\n-> Far <<if $n * $n == 250000>>\n-> Leave"
    found = explored(story(f"{far}\n{NEVER}"), "--states", "500")
    assert (found["complete"], found["texts"]) == (False, ["Never."])
    assert [it["text"] for it in found["undecided"]] == ["Far"]
    out = cli("explore", "story.yarn", "--states", "500").out
    assert "not complete" in out and "1 line neither reached nor ruled out" in out
    assert explored(story(far))["complete"]


@pytest.mark.parametrize(
    ("setting", "condition"),
    [
        ("", "dice(20) == 13 and random() > 0.99"),
        ("", "dice(6) + dice(6) == 12"),
        ("", 'weather() == "rain, then \\"sun\\"" and luck() > 1 and luck() < 1.5'),
        ("", '$given == " a,, \\\\"'),
        ("<<set $won to false>>\n<<wait 1>>", "$won"),
        ("", "has(true) == 1 and has(false) != 0"),
        ("", "score() > 100000000000000000000"),
        ("Name? #input:name", '$name == "Wren, the bold,"'),
        ("<<declare $age = 0>>\nAge? #input:age", "$age > 99"),
        ("<<set $won to false>>\nReady?\n<<minigame>>", "$won"),
        ("<<if not $won>>\n" + "Long words. " * 40 + "\n<<else>>\n<<stop>>\n<<endif>>", "$won"),
        ("=> A\n=> B <<if true>>\n=> C\n    <<set $c to true>>", "$c"),
        ("Quick! #timeout:2\n-> Late #fallback\n    <<set $late to true>>\n-> Run", "$late"),
        ("<<enum Sky>>\n<<case Sun>>\n<<case Fog>>\n<<endenum>>", "$sky == Sky.Fog"),
    ],
)
def test_keys_replay_the_host_and_chance(explored, setting, condition):
    text = story(f"{setting}\n<<if {condition}>>\n<<jump Unwritten>>\n<<endif>>")
    found = explored(text, settings='[check]\nhost_sets = ["$won"]')
    assert found["complete"] and [it["code"] for it in found["findings"]] == ["missing-node"]


def test_the_host_names_nodes_that_exist(explored):
    found = explored(story("<<jump {where()}>>", End="Bye."), "--start", "Start")
    assert (found["complete"], found["texts"], found["findings"]) == (True, [], [])
    assert explored(story('<<jump {"Room" + where()}>>', RoomA="Hi."))["findings"] == []


def test_a_die_has_only_its_sides(explored):
    assert explored(story("<<if dice(6) > 6>>\nSeven.\n<<endif>>"))["texts"] == ["Seven."]


def test_state_carries_over_between_starts_even_past_a_fault(explored):
    guard = "<<if $met and $key>>\n{1 / 0}\n<<endif>>\n<<set $met to true>>"
    text = story("<<set $key to true>>\n<<jump Unwritten>>", Guard=guard)
    assert len(explored(text)["keys"][1].split(",")) == 3
    found = explored(text, settings='[check]\nentry_nodes = ["Guard"]')
    assert (found["starts"], found["findings"]) == (["Guard"], [])


def test_a_circle_that_nothing_leads_to_is_started(explored):
    text = story("Hi.", Buy="-> Back\n    <<jump Shop>>\n-> Go", Shop="<<jump Buy>>")
    assert explored(text)["starts"] == ["Start", "Buy"]


@pytest.mark.parametrize(
    "start",
    [
        "|goto,random,fine,fine,bad|",
        "|numberprompt,n,2,count,fine|",
        "|pickitem,0,n,false,false,count,fine|",
        "|checkmoney,30,fine|A|next||checkinvqtd,0,full,bad|",
        "|checktrue,won,fine|A|next|B|next||checktrue,won,bad|",
        "A|next||ask,bad|",
        "|checkinvqtd,0,full,fine||additem,0,7||checkinvqtd,0,full,bad|",
    ],
)
def test_settext_keys_replay_the_host_and_chance(explored, start):
    text = f'start = "{start}"\nfine = "Fine."\ncount = "|checkvar,n,42,bad|"\n'
    settings = '[commands]\nask = "line:line"\n[check]\nhost_sets = ["flag.won"]'
    text += 'bad = "|addvar,x,vzero,/|"'
    found = explored(text, "--start", "start", name="lines.toml", settings=settings)
    assert found["complete"] and [it["node"] for it in found["findings"]] == ["bad"]


def test_a_game_may_have_set_any_flag():
    lines = ["|checktrue,5,1||checktrue,5,2|No.", "|tail,3|Yes, yes.", "Never."]
    found = explore(Script(lines), rules="game")
    assert found.complete and [it.id for it in found.unreached] == [2]
    assert found.speakers["3"] == (1, 2)
    assert [it.id for it in explore(Script(lines)).unreached] == [1, 2]


def test_a_list_may_hold_any_item():
    start = "|checkinvqtd,0,0,poor||removeitem,0,egg||checkinvqtd,0,0,last|"
    found = explore(Script({"start": start, "poor": "None.", "last": "Your last."}))
    assert found.unreached == []


def test_words_by_speaker_and_the_map(explored, cli, tmp_path):
    found = explored(story("Mira: It's [b]late[/b], friend.\nMira: Go.\n猫: 今日は晴れです。"))
    assert found["speakers"] == {"Mira": {"lines": 2, "words": 4}, "猫": {"lines": 1, "words": 4}}
    pytest.importorskip("pygraphviz")
    assert cli("explore", "story.yarn", "--map", "map.svg").status == 0
    assert "Start" in (tmp_path / "map.svg").read_text("utf-8")


@pytest.mark.parametrize(
    ("line", "speaker", "words"),
    [
        ('Odo: Ask [select value={$who} m="him" f="her"/] now.', "Odo", 3),
        ("Odo: Not [b closed.", "Odo", 3),
        ("{$who}: Good day.", "{$who}", 2),
        ("Sir {$who}: Good day.", "Sir {$who}", 2),
        ('[character name="{$who}"/]Good day.', "{$who}", 2),
    ],
)
def test_a_line_counts_for_whoever_says_it_in_play(explored, line, speaker, words):
    found = explored(story(f'<<declare $who = "m">>\n{line}'))
    assert found["speakers"] == {speaker: {"lines": 1, "words": words}}


@pytest.mark.parametrize("command", ["<<{$name} hard>>", "<<sh{$rest} hard>>", "<<shake {$rest}>>"])
def test_a_command_is_held_to_its_declaration_however_its_name_is_made(explored, command):
    text = story(f'<<declare $name = "shake">>\n<<declare $rest = "ake">>\n{command}')
    [finding] = explored(text, settings='[commands]\nshake = "n:int"')["findings"]
    assert finding["code"] == "bad-argument"


@pytest.mark.parametrize(
    ("text", "flags"),
    [
        (story("Café {1 / 0}"), ["--encoding", "cp1252"]),
        ("|setvar,0,1||goto,7|", ["--rules", "game", "--paused", "--key-labels", ",,,,,,,,,"]),
    ],
)
def test_the_command_that_replays_a_finding_has_the_same_options(cli, tmp_path, text, flags):
    name = "a.yarn" if text.startswith("title") else "a.txt"
    (tmp_path / name).write_text(text, "cp1252")
    finding, command, *_ = cli("explore", name, *flags).out.splitlines()
    assert all(flag in command for flag in flags)
    assert cli(*shlex.split(command)[1:]).err.endswith(finding.rpartition(": ")[2] + "\n")


@pytest.mark.parametrize("step", ["+= 1", "= $n + 1", "= 1 + $n", "= $n - -1"])
def test_a_count_is_followed_however_it_is_written(explored, step):
    more = f"-> More\n    <<set $n {step}>>\n    <<jump Start>>"
    text = story(f"<<declare $n = 0>>\n{more}\n-> Less <<if $n < 0>>\n-> Leave <<if $n > 1>>")
    found = explored(text, "--states", "3000")
    assert (found["complete"], found["texts"]) == (True, ["Less"])


@pytest.mark.parametrize(
    ("text", "unreached"),
    [
        ("|setvar,1,2||setvar,3,2||checkvar,1,v3,1|", []),
        ("|setvar,3,2||checkvar,1,var3,1|", ["Equal."]),
        ("|setvar,1,2||checkvar,1,money,1|", []),
        ("|addvar,a,3||addvar,b,5||checkvar,a,b,1|", ["Equal."]),
    ],
)
def test_a_variable_is_compared_with_another_as_in_play(explored, text, unreached):
    settings = '[check]\nentry_nodes = ["start"]'
    text = f'start = "{text[:-2]}equal|"\nequal = "Equal."'
    assert explored(text, name="s.toml", settings=settings)["texts"] == unreached


def test_a_count_that_no_argument_names_rules_no_line_out():
    lines = ["|librarybook||librarybook||checkvar,15,5,1|", "Five."]
    assert explore(Script(lines), starts=[0], rules="game").unreached == []


@pytest.mark.parametrize(
    ("command", "slot"), [("librarybook", 15), ("completequest,1", 47), ("giveitem,3,0,3", 14)]
)
def test_a_loop_of_such_a_count_ends_complete(command, slot):
    loop = f"|checkvar,{slot},3,1||checkvar,{slot},-1,2||next||goto,0|"
    found = explore(Script([f"|{command}||goto,3|", "Three.", "Never.", loop]), states=500)
    assert (found.complete, [line.text for line in found.unreached]) == (True, ["Never."])


def test_bad_input_is_refused(cli, tmp_path):
    (tmp_path / "story.yarn").write_text(story("{dice(6)}"))
    for flags in (["--states", "0"], ["--start", "Strat"]):
        assert cli("explore", "story.yarn", *flags).status == 2
    (tmp_path / "fr.po").write_text('msgid "Hi"\nmsgstr "Salut"\n')
    assert "is a catalog" in cli("explore", "fr.po").err
    for keys in ("answer:six", "set:nothing=1", "next:0", "resume:maybe", "start:Strat"):
        assert cli("play", "story.yarn", "--keys", keys).status == 2
    with pytest.raises(SetTextError, match="a Script"):
        explore("story.yarn")
