from collections.abc import Iterator
from itertools import zip_longest

from settext.check.findings import Problem, Rule, Severity
from settext.commands.binding import Binder, Call
from settext.commands.table import flow, state, world
from settext.commands.values import Choices, LineRef, Nested, Role
from settext.markup.errors import SetTextError, excerpt
from settext.markup.source import Key, Place, Source, Span
from settext.markup.tokens import Command
from settext.script.script import Script
from settext.script.texts import Use, field_uses, is_settext

_GROUPS = (
    *(flow.FLOW, flow.CHECKS, flow.PROMPTS, state.SLOTS, state.BELONGINGS),
    *(world.QUESTIONS, world.SCENES, world.PROGRESS),
)
_FREE = {"next", "blank", "break", "halt"}
_BINDING = {spec.name for group in _GROUPS for spec in group} - _FREE | {"call"}


class _Labels:
    """Labels may be worded freely, but those that are lines must stay with their options."""

    def __init__(self, options: Choices) -> None:
        self.labels = options.labels

    def __eq__(self, other: object) -> bool:
        pairs = zip(self.labels, other.labels, strict=False) if isinstance(other, _Labels) else ()
        return all(a == b for a, b in pairs if isinstance(a, LineRef) and isinstance(b, LineRef))


def _meaning(call: Call) -> object:
    """Return what a command does to flow and state, without its wording; None if nothing."""
    spec, arguments = call
    sets_variable = spec.name == "var" and arguments["value"] is not None
    if not (spec.name in _BINDING or spec.action == "host" or sets_variable):
        return None
    if spec.name == "call":
        return "call", arguments["line"]
    values = [
        (value.lines, value.cancel, _Labels(value))
        if isinstance(value, Choices)
        else _without_offsets(value)
        for name, value in arguments.items()
        if name != "caption"
    ]
    return "end" if spec.name == "breakend" else spec.action, dict(spec.presets), values


def _without_offsets(value: object) -> object:
    if type(value) is tuple:
        return [each.text if isinstance(each, Nested) else each for each in value]
    return value


def _steering(text: str, span: Span, binder: Binder) -> Iterator[tuple[object, Command]]:
    for token in binder.tokenize(text, span):
        if isinstance(token, Command):
            call = binder.bind(token)
            if meaning := _meaning(call):
                yield meaning, token
            for part in call.references():
                if isinstance(part, Nested) and part.role is not Role.CALL:
                    yield from _steering(part.text, token.span.shifted(part.offset), binder)


def _compare(ours: Source, theirs: Source, binder: Binder) -> Iterator[Problem]:
    try:
        pairs = list(
            zip_longest(*(_steering(each.text, Span(each), binder) for each in (ours, theirs)))
        )
    except SetTextError:
        return  # Reported in its own right, and it makes a comparison meaningless.
    for mine, wanted in pairs:
        if mine and wanted and mine[0] == wanted[0]:
            continue
        if mine is None:
            yield Problem(
                ours.place(len(ours.text)), f"the source's {excerpt(wanted[1].text)} is missing"
            )
        else:
            instead = excerpt(wanted[1].text) if wanted else "nothing more"
            yield Problem(
                mine[1].span.place, f"{excerpt(mine[1].text)} stands where the source has {instead}"
            )
        return


def compare(
    script: Script, original: Script, binder: Binder, only: Key | None = None
) -> Iterator[Problem]:
    if not is_settext(script):
        return
    uses = field_uses(script) or ()
    for line_id in (each for each in original if only in (None, each)):
        theirs = original.source(line_id)
        if line_id not in script:
            if theirs.text.strip():
                place = Place(script.path, max(len(script), 1), 1, line_id)
                yield Problem(place, f"line {line_id} of the source is missing", line_id)
            continue
        ours = script.source(line_id)
        our_fields, their_fields = ours.text.split("@"), theirs.text.split("@")
        wanted = [index for index, text in enumerate(their_fields[: len(uses)]) if text.strip()]
        lacking = [
            index
            for index in wanted
            if index >= len(our_fields)
            or (uses[index] is not Use.NOT_MARKUP and not our_fields[index].strip())
        ]
        if theirs.text.strip() and not ours.text.strip():
            yield Problem(ours.place(), "this line is empty, and the source's is not")
        elif lacking:
            yield Problem(
                ours.place(len(ours.text)), f"field {lacking[0] + 1} of the source is missing"
            )
        elif uses and len(our_fields) > max(len(their_fields), len(uses)):
            message = (
                f"this row has {len(our_fields)} fields, and the source's has {len(their_fields)}"
            )
            yield Problem(ours.place(), message)
        else:
            yield from _compare(ours, theirs, binder)


RULE = Rule(
    "translation-mismatch",
    Severity.ERROR,
    "With `--against SOURCE`: the translation lacks a file, line or field of the source, or its "
    "jumps, checks, prompts, scenes and changes of state differ. Words, boxes, speakers, layout "
    "and style may differ freely.",
    "Copy the source's commands, in the same order and on the same line.",
    "",
)
