"""Small generated stories, explored and also played in every way."""

import re
from random import Random

import pytest
from support import thinned

from settext import Dialogue, Script, SetTextError, State, explore
from settext.yarn.machine import Machine

SEEDS = thinned(seed for seed in range(25, 47) if seed not in (27, 34))
"""Those two have too many states for a brute force that replays each from the start."""


class UnansweredError(Exception):
    """Chance or the host has to give one of these values."""


def yarn_story(seed):
    """Its numbers stay small, so that trying everything ends."""
    chance, ids = Random(seed), iter(range(1000))
    titles = ["Start", "A", "B", "C"]

    def test():
        simple = ["$a", "not $b", "$n > 1", "$n == 1", "$m == 0", "$m < $n", 'visited("A")']
        more = [
            "4 / ($m - 2) > 1",
            "lucky()",
            "dice(3) > $n",
            "dice(3) == 2",
            "$a and $n > 0",
            "$b or $m == 2",
        ]
        return chance.choice(simple * 2 + more)

    def line():
        return f"Text{chance.choice(['', '', ' {$n}', ' {$m}'])}"

    def block(depth):
        for _ in range(chance.randint(1, 3)):
            kind = chance.choice("llsssogiijd" if depth < 2 else "lssj")
            if kind == "l":
                yield f"{line()} #line:l{next(ids)}"
            elif kind == "s":
                sets = ["$a to true", "$a to false", "$b to not $b", "$m to $n", "$n to 0"]
                sets += ["$n to ($n + 1) % 3", "$m to 2", "$m to dice(3)"]
                yield f"<<set {chance.choice(sets)}>>"
            elif kind in "og":
                for _ in range(chance.randint(1, 3)):
                    condition = chance.choice(["", "", "<<once>>", f"<<if {test()}>>"])
                    yield f"{'->' if kind == 'o' else '=>'} {line()} {condition} #line:l{next(ids)}"
                    yield from (f"    {each}" for each in block(depth + 1))
                yield "<<beep>>"
            elif kind == "i":
                yield f"<<if {test()}>>"
                yield from block(depth + 1)
                yield "<<else>>"
                yield from block(depth + 1)
                yield "<<endif>>"
            else:
                yield f"{line()} #line:l{next(ids)}"
                yield "<<detour D>>" if kind == "d" else f"<<jump {chance.choice(titles)}>>"

    declared = "".join(f"<<declare ${it}>>\n" for it in ("a=false", "b=false", "n=0", "m=0"))
    nodes = {title: "\n".join(block(0)) for title in titles}
    nodes["D"] = f"{declared}<<if {test()}>>\nAside #line:aside\n<<set $b to true>>\n<<endif>>"
    text = "".join(f"title: {title}\n---\n{body}\n===\n" for title, body in nodes.items())
    text = text.replace("title: C", f"title: C\nwhen: {test()}")
    return f"{text}title: C\nwhen: once\n---\nMember #line:member\n<<jump A>>\n===\n"


def settext_story(seed):
    chance, names = Random(seed), ["start", "a", "b", "c", "d", "e", "f"]

    def line(name):
        def target():
            return chance.choice(names)

        commands = [
            *("flag,x,true", "flag,x,false", "flag,y,true", "setvar,n,0", "setvar,n,2"),
            *("setvar,m,1", "addvar,n,vm,/", "var,n", "var,m,vn"),
            *(f"checktrue,x,{target()}", f"checkflag,y,{target()}", f"checkvar,n,2,{target()}"),
            f"checkvar,atleast,m,1,{target()}",
        ]
        middle = "".join(f"|{it}|" for it in chance.choices(commands, k=chance.randint(1, 3)))
        prompt = f"|prompt,map,0,2,{target()},{target()},@Yes,@No|"
        jumps = [f"|goto,{target()}|", f"|goto,random,{target()},{target()}|"]
        return f"<{name}>|next|{middle}" + chance.choice(["", *jumps, prompt, prompt])

    return "".join(f'{name} = "{line(name)}"\n' for name in names)


def hand_over_chance(dialogue, answer, monkeypatch):
    """Let `answer` pick among the values of each draw. Seeds might never give them all."""

    def draw(usual):
        return answer(*{bool: (False, True), float: (1.0, 2.0, 3.0), int: (0, 1)}[type(usual)])

    dialogue._player.take_answers(draw)
    # A group may take any member that is open, whatever the saliency.
    monkeypatch.setattr(Machine, "_pick", lambda _, members: answer(*range(len(members))))


def brute_force(script, starts, monkeypatch):
    """Return the lines that show, the places of faults, and whether some state has no end."""
    lines, faults, follows, ends = set(), set(), {}, set()
    answers = []

    def answer(*values):
        if not answers:
            raise UnansweredError(*values)
        return answers.pop(0)

    options = {"functions": {"lucky": bool}} if script.is_story else {}

    def key_of(dialogue, is_opened):
        state = dialogue.state
        numbers = {k: min(v, 1) if ":" in k else v for k, v in state.vars.items() if v}
        prompt = dialogue.prompt and (*dialogue.prompt.ids, *dialogue.prompt.enabled)
        shown = dialogue.passage and (dialogue.passage.id, dialogue.passage.text)
        # A detour's caller is not to be seen, so the line before stands for it.
        is_aside = shown and shown[0] == "aside"
        caller = is_aside and dialogue.history[-1].id
        flags = sorted(k for k, v in state.flags.items() if v)
        return repr(
            (shown, prompt, str(dialogue.wait), caller, flags, sorted(numbers.items()), is_opened)
        )

    def play(moves):
        state, dialogue = State(), None
        for move, answers[:] in moves:
            try:
                if isinstance(move, str):
                    dialogue = Dialogue(script[move], state=state, **options)
                    hand_over_chance(dialogue, answer, monkeypatch)
                elif move is None:
                    dialogue.confirm()
                else:
                    lines.add(dialogue.prompt.ids[move])
                    dialogue.choose(move)
                dialogue.settle()
                while dialogue.wait == "host":
                    dialogue.resume()
                    dialogue.settle()
            except SetTextError as fault:
                faults.add(fault.place[1:3])
            if passage := dialogue.passage:
                lines.update(
                    [passage.id] if script.is_story else re.findall("<(.*)>", passage.text)
                )
        return dialogue

    waiting = [(None, [(start, ())]) for start in starts]
    for before, moves in waiting:
        try:
            dialogue = play(moves)
        except UnansweredError as asked:
            *earlier, (move, given) = moves
            waiting += ((before, [*earlier, (move, (*given, it))]) for it in asked.args)
            continue
        is_opened = any(move == starts[0] for move, _ in moves)
        key = key_of(dialogue, is_opened)
        follows.setdefault(before, set()).add(key)
        if key not in follows:
            follows[key] = set()
            if dialogue.finished:
                ends.add(key)
                nexts = starts[is_opened:]
            elif dialogue.prompt:
                nexts = [at for at, is_on in enumerate(dialogue.prompt.enabled) if is_on]
            else:
                nexts = [None]
            waiting += ((key, [*moves, (move, ())]) for move in nexts)
    while more := {key for key, others in follows.items() if key not in ends and others & ends}:
        ends |= more
    return lines, faults, bool(follows.keys() - ends - {None})


def compare(cli, path, starts):
    script = Script.load(path)
    with pytest.MonkeyPatch.context() as monkeypatch:
        lines, faults, has_trap = brute_force(script, starts, monkeypatch)
    found = explore(script, starts=starts)
    assert found.complete and not found.undecided
    everything = set(script.story.lines if script.is_story else script)
    assert {it.id for it in found.unreached} == everything - lines
    assert {it.place[1:3] for it in found.findings if it.code != "trap"} == faults
    assert any(it.code == "trap" for it in found.findings) == has_trap
    for finding in found.findings:
        status, out, errors = cli("play", str(path), "--keys", finding.keys)
        if finding.code == "trap":
            assert status == 0 and ("(Stopped" in out or "come round" in out)
        else:
            assert status == 2 and f"{finding.place}: error: {finding.message}" in errors
    for states in (3, 40):
        partial = explore(script, starts=starts, states=states)
        assert not {it.id for it in partial.unreached} & lines
        assert has_trap or all(it.code != "trap" for it in partial.findings)


@pytest.mark.parametrize("seed", SEEDS)
def test_yarn_agrees_with_brute_force(cli, tmp_path, seed):
    (path := tmp_path / "story.yarn").write_text(yarn_story(seed))
    compare(cli, path, ["Start", "B"] if seed % 3 == 0 else ["Start"])


@pytest.mark.parametrize("seed", SEEDS)
def test_settext_agrees_with_brute_force(cli, tmp_path, seed):
    (path := tmp_path / "story.toml").write_text(settext_story(seed))
    compare(cli, path, ["start", "b"] if seed % 3 == 0 else ["start"])
