"""The game's 219 commands, in groups, and the rich text that some dialects add."""

from settext.markup.table import flow, state, text, world
from settext.markup.table import text as rich

GROUPS = {
    "Lines and sizes": text.LAYOUT,
    "Style": text.STYLE,
    "Speakers, boxes and bubbles": text.BOXES,
    "Typing": text.TYPING,
    "Inserts": text.INSERTS,
    "Flow": flow.FLOW,
    "Checks": flow.CHECKS,
    "Prompts": flow.PROMPTS,
    "Flags and variables": state.SLOTS,
    "Items and quests": state.BELONGINGS,
    "Questions for the host": world.QUESTIONS,
    "Characters": world.CHARACTERS,
    "Camera and screen": world.CAMERA,
    "Sound": world.SOUND,
    "Scenes": world.SCENES,
    "Shops, stats and menus": world.PROGRESS,
    "Rendering hints": world.RENDERING,
    "Without effect": flow.INERT,
}

COMMANDS = {spec.name: spec for group in GROUPS.values() for spec in group}
RICH_COMMANDS = {spec.name: spec for spec in rich.RICH_TEXT}
