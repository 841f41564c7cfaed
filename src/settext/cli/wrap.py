"""Print each box with its lines and their widths, and mark those that leave the box."""

from argparse import ArgumentParser, Namespace

from settext.bugfables.rules import organise_lines
from settext.bugfables.tables import TEXT_AREAS
from settext.cli.options import add_source_arguments, pick_lines
from settext.cli.output import label_text, line_text, report, say, say_json
from settext.core.errors import NotAtHandError, SetTextError, UsageError
from settext.layout.box import Box, Line
from settext.markup.values import Role
from settext.project.picking import PickedLines
from settext.runtime.options import start_of
from settext.script.script import ScriptLine
from settext.script.texts import ScriptText


def add_arguments(parser: ArgumentParser) -> None:
    add_source_arguments(parser)
    parser.add_argument(
        "--markup", action="store_true", help="print the string that OrganiseLines returns"
    )


def run(arguments: Namespace) -> int:
    if arguments.source is None and arguments.text is None:
        raise UsageError("name a file or folder, give --text, or use - for standard input")
    picked = pick_lines(arguments)
    if arguments.markup and not picked.is_settext:
        raise UsageError("--markup shows what the game does to SetText, and this is a Yarn story")
    if not (arguments.json or arguments.markup):
        say(picked.heading())
    results: list[object] | None = [] if arguments.json else None
    status = 0
    for line in picked.texts():
        # One faulty line should not hide the rest of a file.
        try:
            (_print_markup if arguments.markup else _print_boxes)(picked, line, results)
        except SetTextError as error:
            if isinstance(error, NotAtHandError) and not picked.is_one_line:
                report(error, "note")
            else:
                report(error)
                status = 2
    if arguments.json:
        say_json(results)
    return status


def _identity(line: ScriptText) -> dict[str, object]:
    return {"path": line.source.path, "id": line.source.line_id}


def _print_markup(picked: PickedLines, line: ScriptText, results: list[object] | None) -> None:
    role = picked.role(line)
    source, setup, placing = start_of(picked.line(line), role, {**picked.options, "rules": "game"})
    area, game, size = setup.area, setup.game, 1.0
    if role in TEXT_AREAS:
        area, size, opening = placing.area, placing.style.size_x, placing.opening
        source = source._replace(text=opening + source.text, column=source.column - len(opening))
    markup = organise_lines(
        ScriptLine.of(source, setup.script),
        area.width,
        size=size,
        font=area.font,
        language=game.slot,
        english_break_fix=game.english_break_fix,
        paused=game.paused,
        shop=game.shop,
        key_labels=game.key_labels,
        state=picked.state,
    )
    if results is not None:
        results.append({**_identity(line), "markup": markup})
    else:
        say(markup if picked.is_one_line else f"\n{picked.name(line)}\n{markup}")


def _print_boxes(picked: PickedLines, line: ScriptText, results: list[object] | None) -> None:
    boxes, question, fault = picked.reading(line)
    role = picked.role(line)
    for number, box in enumerate(boxes, 1):
        if results is not None:
            lines = [_line_json(box, each) for each in box.lines]
            results.append(_identity(line) | {"role": role, "speaker": box.speaker, "lines": lines})
            continue
        speaker = f" ({box.look.speaker_name})" if box.look.speaker_name else ""
        place = "" if role is Role.BOX else f" ({role})"
        say(f"\n{picked.name(line)}{place}, box {number}{speaker}")
        for each in box.lines:
            say(f"{each.width:7.2f}  {line_text(each)}{_marks(box, each)}".rstrip())
    if fault:
        raise fault
    if question and results is None:
        shown = question.labels[: question.timeout.shown] if question.timeout else question.labels
        options = (
            label_text(label.runs) + (" (not enabled)" if index in question.disabled else "")
            for index, label in enumerate(shown)
        )
        say(f"{'':9}({question.kind} prompt) {' / '.join(options)}".rstrip())


def _line_json(box: Box, line: Line) -> dict[str, object]:
    too_wide, too_tall = bool(box.excess_width(line)), bool(box.excess_height(line))
    return {"text": line.text, "width": line.width, "too_wide": too_wide, "too_tall": too_tall}


def _marks(box: Box, line: Line) -> str:
    excess = box.excess_width(line)
    wide = f"  <- too wide by {excess:.2f}" if excess else ""
    return wide + ("  <- too tall: below the box" if box.excess_height(line) else "")
