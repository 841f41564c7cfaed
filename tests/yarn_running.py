"""Writes a story into the current folder, and plays it."""

from pathlib import Path

from settext import Dialogue, Script


def node(body, title="Start", *headers):
    return "\n".join((f"title: {title}", *headers, "---", body, "===", ""))


def script_of(text):
    assert not Path("pyproject.toml").exists(), "change to a temporary folder first"
    Path("story.yarn").write_text(text if text.startswith("title:") else node(text), "utf-8")
    return Script.load("story.yarn")


def rest_of(dialogue):
    """Return each command, line and list of options. Take the first option that is enabled."""
    seen, said = [], len(dialogue.history)
    while True:
        seen += [f"<<{event.text}>>" for event in dialogue.settle() if hasattr(event, "text")]
        if dialogue.finished:
            return seen
        if dialogue.passage and len(dialogue.history) == said:
            seen.append(dialogue.passage.text)
            said += 1
        if prompt := dialogue.prompt:
            options = zip(prompt.options, prompt.enabled, strict=True)
            seen.append([label if is_enabled else None for label, is_enabled in options])
            dialogue.choose(prompt.enabled.index(True))
        else:
            dialogue.confirm()


def play(text, state=None, seed=0, **options):
    return rest_of(Dialogue(script_of(text)["Start"], state=state, seed=seed, **options))
