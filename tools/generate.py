"""Write the files that come from the command table and the rules. A test fails if one is stale."""

from pathlib import Path

from settext.bugfables.limits import CHOICES, LIMITS
from settext.check.rules import RULES
from settext.core.errors import excerpt
from settext.markup.binding import describe
from settext.markup.commands import COMMANDS, GROUPS, RICH_COMMANDS
from settext.markup.events import class_name, event_fields
from settext.markup.kinds import KINDS
from settext.markup.spec import CommandSpec, Delivery, Parameter

ROOT = Path(__file__).resolve().parents[1]
MARK = "<!-- From here on, tools/generate.py writes this page. -->\n"

_DELIVERIES = {
    Delivery.EVENT: "Event",
    Delivery.HOLD: "Holding event",
    Delivery.QUESTION: "Question",
}


def _cell(text: str) -> str:
    return text.replace("|", "\\|")


def _parameter(parameter: Parameter) -> str:
    notes = [parameter.kind]
    if parameter.default:
        notes.append(f"default {parameter.default}")
    if parameter.limits:
        notes.append(f"`game`: {' and '.join(parameter.limits)}")
    return f"{parameter.name} ({', '.join(notes)})"


def _row(spec: CommandSpec) -> str:
    forms = "<br>".join(f"`{describe(spec.name, form)}`" for form in spec.forms)
    kinds = {
        _parameter(each): None
        for form in spec.forms
        for each in form
        if (each.limits or not each.keywords) and each.name != "_" and each.kind != "options"
    }
    summary = spec.summary
    if spec.delivery in _DELIVERIES:
        summary += f" {_DELIVERIES[spec.delivery]}: `{class_name(spec.name)}`."
    return f"| {_cell(forms)} | {_cell(', '.join(kinds))} | {_cell(summary)} |"


def commands_page() -> str:
    lines = ["## Kinds of parameter", "", "| Kind | Takes |", "|---|---|"]
    lines += [f"| {name} | {_cell(kind.description)} |" for name, kind in KINDS.items()]
    lines += ["", "## Limits under `game`", "", "| Limit | Must be |", "|---|---|"]
    lines += [f"| {name} | {limit.wanted} |" for name, limit in LIMITS.items()]
    lines += [f"| {name} | {choice.description} |" for name, choice in CHOICES.items()]
    for title, group in {"Rich text, under `fit`": RICH_COMMANDS.values(), **GROUPS}.items():
        lines += ["", f"## {title}", "", "| Forms | Parameters | What it does |", "|---|---|---|"]
        lines += map(_row, group)
    return "\n".join(lines) + "\n"


def rules_page() -> str:
    sections = []
    for rule in RULES.values():
        example = f"```text\n{excerpt(rule.example, 90)}\n```\n\n" if rule.example else ""
        heading = f"### {rule.code} ({rule.severity})"
        sections.append(f"{heading}\n\n{rule.explanation}\n\n{example}{rule.advice}\n")
    return "\n".join(sections)


def events_stub() -> str:
    text = "# Written by tools/generate.py from the command table.\n\n"
    text += "from dataclasses import dataclass\n\n"
    for name in ("Event", "StoryCall", "StoryCommand"):
        text += f"from settext.markup.events import {name} as {name}\n"
    for spec in COMMANDS.values():
        if spec.delivery is not Delivery.NONE:
            fields = "".join(f"\n    {name}: {kind}" for name, kind in event_fields(spec).items())
            text += f"\n@dataclass(frozen=True)\nclass {class_name(spec.name)}(Event):"
            text += f"{fields or ' ...'}\n"
    return text


def generated_files() -> dict[Path, str]:
    files = {ROOT / "src/settext/events.pyi": events_stub()}
    for name, content in (("commands", commands_page()), ("checks", rules_page())):
        path = ROOT / "docs" / f"{name}.md"
        files[path] = f"{path.read_text('utf-8').partition(MARK)[0]}{MARK}\n{content}"
    return files


if __name__ == "__main__":
    for path, content in generated_files().items():
        path.write_text(content, "utf-8", newline="\n")
