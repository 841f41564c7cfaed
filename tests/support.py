"""Helpers that several test files share."""

import cProfile
import hashlib
import json
import os
import random
import re
import sys
from collections import Counter
from contextlib import contextmanager
from functools import cache
from pathlib import Path

import pytest

from settext import Dialogue, Wait

ROOT = Path(__file__).parents[1]
_GAMES_COMMANDS = (ROOT / "docs/commands.md").read_text("utf-8").partition("## Lines and sizes")[2]
COMMANDS = dict(re.findall(r"^\| `\\\|(\w+).*\| (.*) \|$", _GAMES_COMMANDS, re.M))
"""The name and the summary of each of the game's commands, from the manual."""

_CHECKS = (ROOT / "docs/checks.md").read_text("utf-8")
SEVERITIES = dict(re.findall(r"^### (\S+) \((\w+)\)$", _CHECKS, re.M))
"""Of each of check's codes, from the manual."""
CODES_WITH_EXAMPLES = re.findall(r"^### (\S+) \(\w+\)\n\n.*\n\n```text", _CHECKS, re.M)

BOTH_RULES = pytest.mark.parametrize("rules", ["fit", "game"])


def skip_outside_ci(reason):
    """For what a contributor's machine may lack, and CI must have."""
    if os.environ.get("CI"):
        pytest.fail(reason)
    pytest.skip(reason)


_watchers = []


def _tell_watchers(event, arguments):
    if _watchers and event == "open" and not isinstance(arguments[0], int):
        _watchers[-1].append(Path(os.fsdecode(arguments[0])).absolute())


@cache
def _listen():
    sys.addaudithook(_tell_watchers)  # A hook cannot be removed.


@contextmanager
def files_opened():
    """Give a list that gets the path of each file that is opened, by whatever means."""
    _listen()
    _watchers.append(opened := [])
    try:
        yield opened
    finally:
        _watchers.pop()


@contextmanager
def warns(name, match=""):
    """As `pytest.warns`, for a class that the manual names without its module."""
    with pytest.warns(Warning) as caught:
        yield caught
    assert any(it.category.__name__ == name and re.search(match, str(it.message)) for it in caught)


SHARE = 1 if "CI" in os.environ else 1 / 5
"""How many of its seeds, or of the sample game's files, a test takes. CI takes them all."""


def thinned(cases):
    return list(cases)[:: round(1 / SHARE)]


def seeds(count):
    return thinned(range(count))


_LIMITS = {
    "commands": "settext.core.limits.COMMANDS",
    "boxes": "settext.core.limits.BOXES",
    "report's pictures": "settext.check.report.MOST_PICTURE_BYTES",
    "report's entries": "settext.check.report.MOST_BYTES",
}


def lower_limit(monkeypatch, name, value):
    """No option sets these limits, and reaching one as it is takes seconds."""
    monkeypatch.setattr(_LIMITS[name], value)


def work_of(function, *arguments):
    """Return how many calls a function makes: a measure of work that no other process disturbs."""
    with cProfile.Profile() as profile:
        function(*arguments)
    return sum(each.callcount for each in profile.getstats())


def with_checksum(document):
    """Return an edited save as text that loads."""
    content = json.loads(json.dumps(document), parse_int=float)
    del content["format"], content["version"], content["checksum"]
    checksum = hashlib.sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()
    return json.dumps({**document, "checksum": checksum})


def settled(text, *keys, **options):
    dialogue = Dialogue(text, **options)
    dialogue.settle()
    for key in keys:
        getattr(dialogue, key)()
        dialogue.settle()
    return dialogue


def transcript(text, keys=None, **options):
    """Return a play on one line: `[box]` at each wait, `{options}`, `<events>`, and `.` to end.

    `keys` are answers to the prompts, such as "choose:0,enter:Pip,cancel". All else is confirmed.
    """
    dialogue = Dialogue(text, seed=0, **options)
    answers = keys.split(",") if keys else []
    parts = []
    for _ in range(1000):
        for event in dialogue.settle():
            fields = (f"{name}={it!r}" for name, it in vars(event).items() if it is not None)
            parts.append("<" + " ".join([event.command, *fields]) + ">")
        parts.append("." if dialogue.finished else "[" + dialogue.box.text.replace("\n", "/") + "]")
        if prompt := dialogue.prompt:
            parts.append("{" + (",".join(prompt.options) or prompt.kind) + "}")
        if dialogue.finished or (prompt and not answers):
            return " ".join(parts)
        if prompt:
            answer(dialogue, answers.pop(0))
        elif dialogue.wait is Wait.HOST:
            dialogue.resume()
        else:
            dialogue.confirm()
    pytest.fail("the dialogue does not end")


def play_through(dialogue, keys, events=None):
    """Yield at each wait, up to the end, a prompt with no key left, or an endless loop."""
    keys, visits, events = list(keys), Counter(), [] if events is None else events
    while True:
        events += dialogue.settle()
        yield
        visits[place := (dialogue.box.text, dialogue.held and dialogue.held.command)] += 1
        if dialogue.finished or (dialogue.prompt and not keys) or visits[place] > len(keys) + 5:
            return
        if dialogue.prompt:
            answer(dialogue, keys.pop(0))
        elif dialogue.wait is Wait.HOST:
            dialogue.resume()
        else:
            dialogue.confirm()


def answer(dialogue, key):
    match key.split(":", 1):
        case "choose", index:
            dialogue.choose(int(index))
        case "enter", text:
            dialogue.enter(text)
        case ["cancel"]:
            dialogue.cancel()
        case _:
            raise ValueError(f"{key} is no answer")


WORDS = [
    *("a", "I", "of", "the", "mill", "wheel", "lantern", "extraordinarily", "well-known"),
    *("Wow!", "Yes.", "No,", "why?", "(so)", "über", "привет", "你好", "ありがとう。", "오늘은"),
    *("สวัสดี", "שלום", "مرحبا", "e\u0301", "👩\u200d🔬", "1000\u00a0x"),
]
STYLES = [
    *("|color,1|", "|color,0|", "|wavy|", "|shaky|", "|center|", "|wait,0.1|", "|stars,2|"),
    *("|size,2|", "|size,0.5|", "|size,1|", "|size,1.5,1|", "|line|", "|halfline|", "|line,2|"),
    *("|icon,24|", "|button,0|", "|button,4|"),
]
FLOW = [
    *("|next|", "|next|", "|next,-4|", "|break|", "|blank|"),
    *("|sound,ding|", "|addvar,0,1|", "|flip,caller|"),
]


def random_markup(seed, commands=STYLES, length=40):
    dice = random.Random(seed)
    parts = []
    for _ in range(dice.randint(1, length)):
        parts.append(dice.choice(commands if dice.random() < 0.25 else WORDS))
        parts.append(dice.choice(["", " ", " ", " ", " ", "  "]))
    return "".join(parts)
