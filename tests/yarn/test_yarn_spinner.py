"""Our own stories, against what `tools/yarn_spinner/record.py` saw Yarn Spinner show."""

import json
from pathlib import Path

from settext import Dialogue, Script, SetTextError, Wait

DATA = Path(__file__).parents[1] / "data" / "yarn-spinner"
RECORDED = json.loads((DATA / "transcripts.json").read_text("utf-8"))


def transcript(body, folder):
    """Play to the end, always taking the first option that is enabled."""
    (folder / "story.yarn").write_text(f"title: Start\n---\n{body}\n===\n", "utf-8")
    try:
        script = Script.load(folder / "story.yarn")
    except SetTextError:
        return ["(refused)"]
    rows, said = [], 0
    try:
        dialogue = Dialogue(script["Start"])
        while True:
            rows += [f"<<{event.text}>>" for event in dialogue.settle()]
            if dialogue.finished:
                return rows
            passage = dialogue.passage
            if passage and dialogue.wait is not Wait.PAGE and len(dialogue.history) == said:
                said += 1
                speaker = "" if passage.speaker is None else f"({passage.speaker}) "
                rows.append(speaker + passage.text)
            if prompt := dialogue.prompt:
                options = zip(prompt.options, prompt.enabled, strict=True)
                rows += [("-> " if enabled else "-x ") + label for label, enabled in options]
                dialogue.choose(list(prompt.enabled).index(True))
            else:
                dialogue.confirm()
    except SetTextError:
        return [*rows, "(error)"]


ON_PURPOSE = {
    "{10000000} {1 / 100000}": ["10000000 0.00001"],
    "{1 / 0}": ["(error)"],
    "{5.5 % 2}": ["1.5"],
    "{decimal(4.51)}": ["0.51"],
    '{number("1,5")}': ["(error)"],
    '{format("{0:D3}", 5)}': ["005"],
    '{format("{0:E2}", 1234)}': ["(error)"],
    r'{"a\"b"}': ['a"b'],
    '{"Al: [b]x[/b]"}': ["Al: [b]x[/b]"],
    "{.5}": ["0.5"],
    "a\u3000": ["a\u3000"],
    "Al : hi": ["(Al) hi"],
    "At 10:30 we go": ["At 10:30 we go"],
    ":hi": [":hi"],
    '{""}': [],
    r"\\[b]a[/b]": [r"\a"],
    "[size=150%]a[/size]": ["a"],
    "a[pause/] b": ["a b"],
    '[select value=c a="x" other="o"/]': ["o"],
    r'[select value=a a="5\\%"/]': ["5%"],
    '[plural value=-1 one="a" other="b"/]': ["a"],
    "<<go a >>": ["<<go a>>"],
    "<<go a > b>> #c": ["<<go a > b>>"],
}
"""What we show instead. The manual lists each of these."""


def test_every_story_is_recorded_and_every_difference_is_one():
    assert (DATA / "stories.txt").read_text("utf-8").strip("\n").split("\n\n") == list(RECORDED)
    assert [body for body, ours in ON_PURPOSE.items() if RECORDED[body] == ours] == []


def test_stories_play_as_in_yarn_spinner(tmp_path, recwarn):
    assert {body: transcript(body, tmp_path) for body in RECORDED} == RECORDED | ON_PURPOSE
    assert {each.category.__name__ for each in recwarn} <= {"MarkupWarning"}
