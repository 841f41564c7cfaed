"""What each command does. Importing this package gives the interpreter its handlers."""

from settext.engine.handlers import (
    belongings,
    boxes,
    checks,
    flow,
    inserts,
    prompts,
    rich,
    slots,
    text,
    world,
)

__all__ = [
    "belongings",
    "boxes",
    "checks",
    "flow",
    "inserts",
    "prompts",
    "rich",
    "slots",
    "text",
    "world",
]
