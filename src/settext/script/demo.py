"""The story that plays when no script is given. It is valid under both rule sets."""

from pathlib import Path

from settext.core.files import read_text
from settext.script.formats import split_lines
from settext.script.script import Script


def demo_script() -> Script:
    script = Script(split_lines(read_text(Path(__file__).with_name("demo.txt"))))
    script.path = "<demo>"
    return script
