"""The terminal's keys, on a clock of our own."""

import pytest
from prompt_toolkit.key_binding import KeyPress
from prompt_toolkit.keys import Keys
from rich.console import Console
from yarn_running import script_of

from settext import Controls
from settext.cli.terminal import Keyboard, screen
from settext.draw import Theme

CHOICE = "A long question, which takes a while to type.|prompt,yesno,0,0|"
NAME = "A long question, which takes a while to type.|letterprompt,0,0,@N,9|"


def play(text, *steps):
    """A step is a key, or hundredths of a second."""
    controls = Controls(text, script=["Done."], font="cells")
    keyboard = Keyboard(controls)
    for step in (1, *steps):
        if isinstance(step, str):
            keyboard.press(KeyPress(step))
        for _ in range(0 if isinstance(step, str) else step):
            keyboard.pass_time(0.01)
            controls.update(0.01)
    return controls


def entry(controls):
    """Return what has been typed, which a screen reader is told after the caption."""
    return controls.text.partition("\nN")[2].removeprefix(" ") if controls.takes_entry else ""


@pytest.mark.parametrize("text", [CHOICE, NAME])
@pytest.mark.parametrize("key", [Keys.Enter, " ", "z", Keys.Escape])
@pytest.mark.parametrize(("delay", "step"), [(8, 8), (25, 25), (25, 3), (50, 8), (66, 4)])
def test_a_mashed_or_held_key_neither_answers_nor_types(text, key, delay, step):
    controls = play(text, key, delay, *[key, step] * 12, 100)
    assert controls.dialogue.prompt and entry(controls) == ""


@pytest.mark.parametrize("steps", [(45, Keys.Enter, 17), (90, Keys.Enter), (Keys.Down, Keys.Enter)])
def test_a_deliberate_answer_counts(steps):
    assert play(CHOICE, Keys.Enter, *steps).dialogue.prompt is None


def test_a_name_may_start_with_the_confirm_key():
    assert entry(play(NAME, "z", 50, "z", 5, "o")) == "zo"
    assert entry(play(NAME, "z", 5, "Z")) == "Z"


def test_auto_advance_and_the_backlog():
    def shown(*steps):
        console = Console(width=60)
        controls = play("|tail,Mira|One.|next|Two.|next|" + CHOICE, "u", 600, "l", *steps)
        with console.capture() as captured:
            console.print(screen(controls, "", "", [], Theme(), rows=7))
        return captured.get()

    assert "long question" in shown() and "One." not in shown()
    assert "One." in shown(*[Keys.Left] * 9)


@pytest.mark.parametrize(("keys", "times"), [((), 2), (("l",), 1)])
def test_speakers_have_the_themes_names(keys, times):
    console, theme = Console(width=60), Theme(names={"Mira": "Lamplighter"})
    controls = play("|tail,Mira|One.|minibubble,@Hm,Mira|", 50, *keys)
    with console.capture() as captured:
        console.print(screen(controls, "", "", [], theme))
    assert captured.get().count("Lamplighter") == times and "Mira" not in captured.get()


def test_a_bubble_comes_once_above_its_options_with_its_underline_and_strike(cli):
    line = script_of("Gull: [u]Fish[/u] or [s]chips[/s]? #bubble\n-> Yes")["Start"]
    controls, console = Controls(line, font="cells"), Console(width=80, color_system="standard")
    controls.update(9)
    with console.capture() as captured:
        console.print(screen(controls, "", "", [], Theme()))
    shown = captured.get()
    assert shown.count("Gull") == 1
    assert shown.index("\x1b[4mFish") < shown.index("\x1b[9mchips") < shown.index("Yes")
