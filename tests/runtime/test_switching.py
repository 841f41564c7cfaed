"""Switching language at any moment equals having started in that language."""

import random
from pathlib import Path

import pytest
from catalogs import catalog_of, records
from support import BOTH_RULES, WORDS, seeds

from settext import Dialogue, Script, State, Wait

PIECES = [
    *("|next|", "|next|", "|next,-4|", "|break|", "|blank|", "|wait,0.1|", "|wait,0.1||blank|"),
    *("|sound,ding|", "|addvar,0,1|", "|money,3|", "|flag,1,true|", "|flag,1,false|", "|tail,-5|"),
    *("|color,1|", "|wavy|", "|line|", "|size,0.8|", "|icon,24|", "|hide|", "|additem,0,1|"),
    *("|var,0|", "|string,0|", "|sstring,1|", "|currency,var,0|", "|itemname,1,1|", "|menu,0|"),
    *("|call,6|", "|call,7|", "|checktrue,1,{}|", "|checkmoney,4,{}|", "|checkinvqtd,0,2,{}|"),
    *("|battle,1|", "|minibubble,@Over here,-4|", "|minibubble,8,-5|", "|waitminibubble|"),
]
ENDINGS = [
    *("|goto,{}|", "|goto,{},keep|", "|prompt,yesno,{},1|", "|common,0|", "|break||end|"),
    *("|prompt,map,0,2,{},2,@Very well,8|", "|letterprompt,0,{},@Your name,9|"),
    *("|numberprompt,0,2,{},3|", "|pickitem,0,2,false,false,{},4|"),
]
TABLES = {
    "CommonDialogue": ["A common line.|next|And |var,0| more."],
    "MenuText": ["berry", "berries", "", "", "", "Yes", "No"],
    "Items": ["Leaf@@Green.@a", "Honey drop@@Sweet.@a"],
}


def random_script(dice):
    def line():
        parts = [
            dice.choice(PIECES) if dice.random() < 0.3 else dice.choice(WORDS[:14]) + " "
            for _ in range(dice.randint(2, 30))
        ]
        # A word and a wait come first, so that no circle of jumps runs away.
        text = "So|break|" + "".join(parts) + dice.choice(ENDINGS)
        return text.format(*[dice.randrange(6) for _ in range(text.count("{}"))])

    called = ["the |sound,a|old mill", "one|break| two|next|three |addvar,0,2|", "Not now"]
    return Script([*(line() for _ in range(6)), *called], tables=TABLES)


def units_in(script, cli):
    """Write the script and its tables as files, and return what `extract` finds in them."""
    Path("Dialogues0/Maps").mkdir(parents=True)
    for name, lines in {"Maps/Mill": [script[each] for each in script], **TABLES}.items():
        Path(f"Dialogues0/{name}.txt").write_text("\n".join(lines), "utf-8")
    assert cli("extract", "Dialogues0", "--rules", "fit", "-o", "all.po").status == 0
    return [(each.id.removeprefix("Mill:"), each.source) for each in records("all.po")]


def pseudo_catalog(units, language, change):
    """Change the words between the commands; some units stay untranslated."""
    entries = []
    for number, (id, text) in enumerate(units):
        parts = text.split("|")
        parts[::2] = [change(part) if part.strip() else part for part in parts[::2]]
        entries.append((id, text, "|".join(parts), "review" * (number % 9 == 8)))
    return catalog_of(*entries, language=language)


class Player:
    """Answers, and changes the state, by how many waits of the script itself it has passed."""

    def __init__(self, script, seed, **options):
        self.script, self.seed, self.events, self.passed = script, seed, [], 0
        state = State(strings={0: "Pip"}, items=[0])
        self.dialogue = Dialogue(script[0], state=state, seed=1, handles=["battle"], **options)

    def collect(self, events):
        self.events += [each.command if each.command == "minibubble" else each for each in events]

    def step(self):
        dialogue, dice = self.dialogue, random.Random(f"{self.seed} {self.passed}")
        if dialogue.wait in (None, Wait.PAGE, Wait.FINISHED):
            dialogue.confirm()
            return
        self.passed += 1
        if dice.random() < 0.4:
            dialogue.state.vars[0] = dice.randrange(30)
            dialogue.state.strings[0] = dice.choice(["Ann", "Bo"])
            dialogue.state.flags[1] = dice.random() < 0.5
        if dialogue.held:
            dialogue.resume()
        elif not dialogue.prompt:
            dialogue.confirm()
        elif dialogue.prompt.labels:
            dialogue.choose(dice.randrange(len(dialogue.prompt.labels)))
        else:
            dialogue.enter("12")

    def view(self):
        """Go to the script's next wait, and return all that shows there."""
        dialogue = self.dialogue
        while dialogue.in_history:
            dialogue.confirm()
        self.collect(dialogue.settle())
        while dialogue.wait is Wait.PAGE:
            dialogue.confirm()
            self.collect(dialogue.settle())
        # Past a wait inside it, the live passage is only a forecast.
        is_whole = dialogue.passage and dialogue.wait not in (Wait.BREAK, Wait.HOST)
        passages = dialogue.history + [dialogue.passage] * bool(is_whole)
        return {
            "passages": [(each.id, each.text, each.look, styles(each)) for each in passages],
            "wait": dialogue.wait,
            "last letters": dialogue.box.text.strip()[-2:],
            "game's fields": dialogue.trace,
            "options": dialogue.prompt and dialogue.prompt.options,
            "state": dialogue.state,
            "events": self.events,
            "passed": self.passed,
        }


def styles(passage):
    return [run.style for run in passage.runs for _ in run.text]


@BOTH_RULES
@pytest.mark.parametrize("seed", seeds(25))
def test_switching_at_random_moments_equals_having_started_in_that_language(cli, rules, seed):
    dice = random.Random(seed)
    script = random_script(dice)
    units = units_in(script, cli)
    catalogs = [
        False,
        pseudo_catalog(units, "pl", lambda words: words.upper() + "i tak dalej "),
        pseudo_catalog(units, "de", lambda words: words[::2].swapcase() + "ß "),
    ]
    options = {"rules": rules, **({"font": "cells", "width": 18} if rules == "fit" else {})}
    straight = [Player(script, seed, catalog=each, **options) for each in catalogs]
    current = dice.randrange(3)
    player = Player(script, seed, catalog=catalogs[current], **options)
    for _ in range(14):
        for _ in range(dice.randrange(4)):
            dialogue, action = player.dialogue, dice.random()
            if dice.random() < 0.6:
                player.collect(dialogue.update(dice.choice([0, 0.05, 0.3, 1, 20])))
            if dialogue.wait is Wait.PAGE and dice.random() < 0.5:
                dialogue.confirm()
            if rules == "fit" and dice.random() < 0.2:
                dialogue.back()
            current = dice.randrange(3) if action < 0.8 else current
            if action < 0.5:
                dialogue.configure(catalog=catalogs[current])
            else:
                saved = dialogue.save()
                player.dialogue = Dialogue.load(saved, script=script, catalog=catalogs[current])
        views = [each.view() for each in straight]
        assert player.view() == views[current]
        for each in (player, *straight):
            each.step()
