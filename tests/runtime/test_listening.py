"""What a dialogue tells its listener, and can recount."""

import pytest

from settext import Dialogue

SCRIPT = [
    "|tail,Mira|Hi.|next,Odo|Tea?|prompt,yesno,1,1|",
    "Who?|letterprompt,0,2,@Name,5|",
    "Bye.",
]


class Notes(list):
    def box_cleared(self, box):
        self.append(box.text)

    def answered(self, answer):
        self.append((answer.kind, answer.text))


@pytest.mark.parametrize("rules", ["fit", "game"])
def test_boxes_and_answers_are_told_once_and_can_be_recounted_after_loading(rules):
    dialogue = Dialogue(SCRIPT[0], script=SCRIPT, rules=rules)
    dialogue.listener = notes = Notes()
    for step in (dialogue.confirm, lambda: dialogue.choose(1), lambda: dialogue.enter("Pip")):
        dialogue.settle()
        step()
    dialogue.settle()
    assert notes == ["Hi.", ("chosen", "No"), "Tea?", ("entered", "Pip"), "Who?"]
    earlier, _ = Dialogue.load(dialogue.save(), script=SCRIPT).recount()
    assert [each.text for each in earlier] == ["Hi.", "Tea?", "No", "Who?", "Pip"]
    assert [each.passage.speaker for each in earlier[:2]] == ["Mira", "Odo"]
