"""What was typed stays as it was, whatever the host changes before `configure` or a save."""

import pytest
from support import BOTH_RULES

from settext import Dialogue, State

SCRIPT = ["Elsewhere.|money,5|"]


@BOTH_RULES
@pytest.mark.parametrize("is_saved", [False, True])
@pytest.mark.parametrize("seconds", [0.5, 9])
@pytest.mark.parametrize(
    "command",
    [
        *("|var,0|", "|string,0|", "|currency,var,0|"),
        *("|checktrue,1,0|", "|checkmoney,1,0|", "|checkvar,0,123456,0|"),
    ],
)
def test_a_value_or_check_that_typing_has_passed_stays(rules, is_saved, seconds, command):
    text = f"Well {command} then, " + "that is a great many for one so young, " * 3
    state = State(vars={0: 5}, strings={0: "Sam"}, money=1)
    dialogue = Dialogue(text, script=SCRIPT, state=state, rules=rules, width=6)
    dialogue.update(seconds)
    before = dialogue.box.text, dialogue.passage.text
    state.vars[0], state.strings[0], state.flags[1], state.money = 123456, "Bartholomew", True, 0
    if is_saved:
        dialogue = Dialogue.load(dialogue.save(), script=SCRIPT)
    else:
        dialogue.configure(width=6.001)
    assert (dialogue.box.text, dialogue.passage.text) == before
