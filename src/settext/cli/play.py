"""Play a dialogue. With no source, play the demo. With no terminal, print a transcript."""

import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Callable
from typing import Unpack

from settext.cli.options import add_source_arguments, pick_lines
from settext.cli.output import box_text, event_text, line_text, report, require, say, say_json
from settext.core.errors import SetTextError
from settext.fonts.font import Cells
from settext.layout.box import Box
from settext.markup.events import Event
from settext.runtime.autoplay import (
    KEY_NAMES,
    KeyPress,
    Moment,
    autoplay,
    confirms_by_itself,
    conversations,
    parse_keys,
)
from settext.runtime.dialogue import Dialogue
from settext.runtime.options import DialogueOptions
from settext.runtime.prompts import Prompt
from settext.runtime.typist import Bubble

NameOf = Callable[[Box], str | None]
_PROMPT_FIELDS = ("kind", "options", "enabled")
_RARE_PROMPT_FIELDS = ("previous", "seconds")


def add_arguments(parser: ArgumentParser) -> None:
    add_source_arguments(parser)
    parser.add_argument("--keys", metavar="KEY,...", help=f"play without a person: {KEY_NAMES}")
    parser.add_argument(
        "--trace", action="store_true", help="show events and, under game, the backtracking fields"
    )
    parser.add_argument(
        "--rollback", action="store_true", help="paging back past a choice offers it again"
    )
    parser.add_argument(
        "--choice-time",
        type=float,
        default=1.0,
        metavar="FACTOR",
        help="on the time that a timed choice allows; 0 is no limit",
    )
    parser.add_argument("--window", action="store_true", help="play in a pygame window")
    parser.add_argument("--theme", metavar="FILE", help="a TOML file of colours and pictures")


def run(arguments: Namespace) -> int:
    picked = pick_lines(arguments)
    line = picked.first()
    keys = None if arguments.keys is None else parse_keys(arguments.keys)
    theme = arguments.theme or picked.script.settings.theme

    def start(**options: Unpack[DialogueOptions]) -> Dialogue:
        dialogue = picked.dialogue(line, **options)._without_host()
        dialogue.choice_time = arguments.choice_time
        return dialogue

    if arguments.window:
        require("pygame", "pygame", "--window")
        from settext.pygame.window import play_in_window

        play_in_window(start(), f"settext: {picked.heading()}", theme, arguments.rollback)
    elif keys is None and not arguments.json and sys.stdin.isatty() and sys.stdout.isatty():
        from settext.cli.terminal import play_in_terminal

        # Rules that lay text out for the screen it is on get the terminal's own font.
        width = arguments.width or Cells.default_width
        in_cells: DialogueOptions = {"font": Cells(scalable=False), "width": width}
        adapts = picked.setup.rules.adapts_to_screen
        dialogue = start(**(in_cells if adapts else {}))
        play_in_terminal(dialogue, picked.heading(), arguments.trace, theme, arguments.rollback)
    else:
        parts = conversations(keys)
        for number, (start_at, own_keys) in enumerate(parts, 1):
            if start_at is not None:
                picked.pick = picked.pick._replace(line=start_at, text=None)
                line = picked.first()
            dialogue, heading = start(), f"\n> start:{start_at}" if number > 1 else picked.heading()
            try:
                if arguments.json:
                    _print_json(dialogue, own_keys, arguments.trace)
                else:
                    _print_transcript(dialogue, own_keys, heading, arguments.trace, theme)
            except SetTextError as fault:
                if number == len(parts) or not dialogue.finished:
                    raise
                report(fault, "warning")  # The game goes on to its next conversation.
            if not dialogue.finished:
                break
            picked.state = dialogue.state
    return 0


def _print_json(dialogue: Dialogue, keys: list[KeyPress] | None, trace: bool) -> None:
    for moment in autoplay(dialogue, keys):
        if (dialogue.finished and not trace) or moment.is_repeat:
            break
        prompt = dialogue.prompt
        events = [entry for entry in moment.log if isinstance(entry, Event)]
        record = {
            "key": moment.key and str(moment.key),
            "wait": dialogue.wait,
            "lines": [line.text for line in dialogue._box_or_bubble.lines],
            "speaker": dialogue.box.speaker,
            "in_history": dialogue.in_history,
            "can_back": dialogue.can_back,
            "why_not_back": dialogue.why_not_back,
            "prompt": prompt and _prompt_json(prompt),
            "cleared": [entry.text for entry in moment.log if isinstance(entry, Box)],
            "events": [{"command": event.command, **vars(event)} for event in events],
        }
        say_json(record | dialogue.trace if trace else record)


def _prompt_json(prompt: Prompt) -> dict[str, object]:
    rare = (name for name in _RARE_PROMPT_FIELDS if getattr(prompt, name) is not None)
    return {name: getattr(prompt, name) for name in (*_PROMPT_FIELDS, *rare)}


def _print_transcript(
    dialogue: Dialogue, keys: list[KeyPress] | None, heading: str, trace: bool, theme: str | None
) -> None:
    name_of = _names_in(theme)
    say(heading)
    printed: Box | None = None  # The live box, if it has been printed.
    refusal, was_in_history = None, False
    for moment in autoplay(dialogue, keys):
        if moment.key and (trace or moment.key.is_answer or not confirms_by_itself(keys)):
            is_refused = moment.key.name == "back" and refusal
            say(f"\n> {moment.key}" + (f" (no going back: {refusal})" if is_refused else ""))
        if moment.is_repeat:
            say("\n(The dialogue has come round to where it was before.)")
            return
        for entry in moment.log:
            if isinstance(entry, Box):
                if not _is_same(entry, printed):
                    _print_box(entry, name_of)
                printed = None
            elif isinstance(entry, Event) and trace:
                say(f"  * {event_text(entry)}")
        box = dialogue._box_or_bubble
        if position := dialogue.history_position:
            _print_box(box, name_of, f"(history {position[0]} / {position[1]})")
        elif not _is_same(box, printed) or (was_in_history and not dialogue.finished):
            printed = dialogue._player.typist.box_as_read
            _print_box(printed, name_of)
        _print_bubbles(moment, name_of)
        if dialogue.prompt:
            _print_prompt(dialogue.prompt)
        if trace:
            for name, value in dialogue.trace.items():
                say(f"  {name} = {value!r}")
        refusal, was_in_history = dialogue.why_not_back, dialogue.in_history
    if dialogue.prompt and confirms_by_itself(keys):
        first = dialogue.prompt.first_selected
        answer = f"choose:{first}" if dialogue.prompt.labels else "enter:1"
        say(f"\n(Stopped at a prompt. To answer it, add a key, such as --keys {answer})")
    elif confirms_by_itself(keys) and not dialogue.finished:
        say("\n(Stopped after the last key.)")


def _names_in(theme_path: str | None) -> NameOf:
    if not theme_path:
        return lambda box: box.look.speaker_name
    from settext.draw.theme import Theme  # It is slow to load.

    theme = Theme.load(theme_path)
    return lambda box: theme.name(box.look, box.area.language)


def _print_bubbles(moment: Moment, name_of: NameOf) -> None:
    for entry in moment.log:
        if isinstance(entry, Bubble):
            words = " ".join(map(box_text, entry.boxes))
            say(f"    ({name_of(entry.box) or 'caller'}, in a bubble) {words}")


def _is_same(box: Box, printed: Box | None) -> bool:
    return printed is not None and box.lines == printed.lines


def _print_box(box: Box, name_of: NameOf, note: str = "") -> None:
    if box.is_empty and not note:
        return
    say()
    name, note = name_of(box), f"(in a bubble) {note}" if box.look.in_bubble else note
    if name or note:
        say(f"{name + ':' if name else ''} {note}".strip())
    for line in box.lines:
        is_outside = box.excess_width(line) or box.excess_height(line)
        say(f"  {line_text(line)}{'  <- outside the box' if is_outside else ''}".rstrip())


def _print_prompt(prompt: Prompt) -> None:
    for index, option in enumerate(map(box_text, prompt.labels)):
        disabled = " (not enabled)" if index in prompt.disabled else ""
        previous = " (chosen before)" if index == prompt.previous else ""
        say(f"    {index}) {option}{disabled}{previous}")
    if prompt.seconds:
        say(f"    ({prompt.seconds:g} s to choose)")
    if not prompt.labels:
        caption = f"{box_text(prompt.caption)} " if prompt.caption else ""
        say(f"    {caption}({prompt.kind}, up to {prompt.max_length})")
