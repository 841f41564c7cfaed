"""What is not used is not imported."""

import subprocess
import sys

GAME = """
import sys
from settext import Dialogue, Script
from settext.cli.main import main

script = Script(["One.|next|Two.|goto,1|", "Three."])
dialogue = Dialogue(script[0], catalog=False)
dialogue.settle()
dialogue.configure(width=8, language="de")
Dialogue.load(dialogue.save(), script=script).confirm()
main(["wrap", "--text", "Hi"])
main(["play", "--text", "Hi"])
assert not (loaded := [name for name in sys.modules if ".translation" in name]), loaded
"""


def test_a_game_with_no_catalog_loads_nothing_for_translating():
    result = subprocess.run([sys.executable, "-c", GAME], input="", capture_output=True, text=True)
    assert result.returncode == 0, result.stderr


TOOL = """
import sys
from settext.cli.main import main

main(["wrap", "--text", "Hi"])
assert {"settext.runtime.dialogue", "settext.yarn.tree"}.isdisjoint(sys.modules)
main(["check", "--text", "Hi"])
assert "settext.yarn.tree" not in sys.modules
import settext
assert "Dialogue" in dir(settext) and settext.Dialogue("Hi").wait is None
"""


def test_wrapping_loads_nothing_for_playing():
    result = subprocess.run([sys.executable, "-c", TOOL], capture_output=True, text=True)
    assert result.returncode == 0, result.stderr
