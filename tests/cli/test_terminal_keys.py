"""The terminal's keys, on a clock of our own."""

import pytest
from prompt_toolkit.key_binding import KeyPress
from prompt_toolkit.keys import Keys
from screens import screen_after, style_of
from yarn_running import node

from settext import Controls
from settext.cli.terminal import Keyboard

CHOICE = "A long question, which takes a while to type.|prompt,yesno,0,0|"
NAME = "A long question, which takes a while to type.|letterprompt,0,0,@N,9|"


def play(text, *steps):
    """A step is a key, or hundredths of a second.

    Telling a held key from an answer is an algorithm of its own. Through the command, each of
    these thousands of frames would be drawn too.
    """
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


def test_auto_advance_and_the_backlog(cli):
    def shown(*keys):
        arguments = "--text", "|tail,Mira|One.|next|Two.|next|" + CHOICE
        return screen_after(cli, arguments, "u", *[1] * 6, "l", *keys, columns=60, rows=7).plain

    assert "backlog" in (newest := shown()) and "long question" in newest and "One." not in newest
    assert "One." in shown(*["\x1b[D"] * 9)


@pytest.mark.parametrize(("keys", "times"), [((), 2), (("l",), 1)])
def test_speakers_have_the_themes_names(cli, tmp_path, keys, times):
    (tmp_path / "theme.toml").write_text('names = { Mira = "Lamplighter" }')
    arguments = "--text", "|tail,Mira|One.|minibubble,@Hm,Mira|", "--theme", "theme.toml"
    shown = screen_after(cli, arguments, 0.5, *keys).plain
    assert shown.count("Lamplighter") == times and "Mira" not in shown


def test_a_bubble_comes_once_above_its_options_with_its_underline_and_strike(cli, tmp_path):
    (tmp_path / "a.yarn").write_text(node("Gull: [u]Fish[/u] or [s]chips[/s]? #bubble\n-> Yes"))
    screen = screen_after(cli, ["a.yarn"], 9)
    shown = screen.plain
    assert shown.count("Gull") == 1
    assert shown.index("Fish") < shown.index("chips") < shown.index("Yes")
    assert (style_of(screen, "Fish"), style_of(screen, "chips")) == ("underline", "strike")


def test_w_and_s_select_as_in_a_window():
    assert play(CHOICE, "s", 1).dialogue.prompt
    assert play(CHOICE, 300, "s").text.endswith("(2 / 2)")
    assert play(CHOICE, 300, "s", "w").text.endswith("(1 / 2)")
    assert play(CHOICE, "l", "s").backlog.is_open


@pytest.mark.parametrize(("setting", "shows"), [("grey", True), ("hide", False)])
def test_a_theme_can_hide_the_options_that_are_not_enabled(cli, tmp_path, setting, shows):
    (tmp_path / "a.yarn").write_text(node("Well?\n-> Secret <<if false>>\n-> Yes\n-> No"))
    (tmp_path / "theme.toml").write_text(f'disabled_options = "{setting}"')
    shown = screen_after(cli, ["a.yarn", "--theme", "theme.toml"], 9).plain
    assert ("Secret" in shown) == shows and "> Yes" in shown


def test_x_cancels_a_prompt_as_in_a_window():
    text = "Well?|prompt,map,0,2,0,0,@Tea,@Cake,$1|"
    assert play(text, 300).dialogue.prompt
    assert play(text, 300, "x", 1).dialogue.prompt is None
    assert play(text, "x", 50, *["x", 4] * 12, 100).dialogue.prompt


@pytest.mark.parametrize("key", ["x", "s", "Z"])
def test_no_key_that_hurries_types_a_name_while_it_is_held(key):
    controls = play(NAME, key, 50, *[key, 4] * 12, 100)
    assert controls.dialogue.prompt and entry(controls) == ""


@pytest.mark.parametrize("label", ["水車小屋の水車が止まってしまった", "well-known-and-well-loved"])
def test_a_long_option_gains_no_spaces(cli, tmp_path, label):
    (tmp_path / "a.yarn").write_text(node(f"Well?\n-> {label}\n-> No"), encoding="utf-8")
    assert f"> {label}" in screen_after(cli, ["a.yarn", "--width", "20"], 9).plain


def test_the_backlog_of_a_narrow_terminal_shows_all_of_an_answer(cli, tmp_path):
    (tmp_path / "a.yarn").write_text(node("Well?\n-> Take me to the mills\n-> No\nFine."))
    shown = screen_after(cli, ["a.yarn"], 9, 1, "\r", 9, "l", columns=26).plain
    assert "backlog" in shown and "mills" in shown and "│ mills" not in shown


def test_an_entry_has_a_blank_for_each_letter_that_it_still_takes(cli):
    shown = screen_after(cli, ["--text", "|letterprompt,0,0,@N,4|"], 9, "e\u0301", 1).plain
    assert "> e\u0301___\n" in shown.replace("_ ", "_\n")
