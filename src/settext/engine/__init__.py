"""Runs markup: state, the interpreter, the histories, the rule sets, `Dialogue`.

Nothing here reads a clock or a key, or keeps state outside the objects that it hands out.
"""

from settext.engine import handlers  # noqa: F401 - importing registers them with the interpreter
