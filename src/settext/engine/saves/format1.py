"""Brings a save of format 1 up to format 2. It is read as plain data.

Format 1 is the first release's objects, each with its class under "$". Its interpreter stood at
the end of a stretch, and what typing had yet to reach of that stretch was a queue of cues.
"""

from typing import Any

from settext.engine.saves import schema
from settext.engine.saves.envelope import Data
from settext.engine.saves.format1_boxes import Boxes, event_of
from settext.engine.saves.pieces import is_in_its_line, write_level, write_source, write_token
from settext.engine.saves.states import write_value
from settext.layout.game_breaker import FEED
from settext.markup.source import Markup, Source, Span
from settext.markup.tokens import Bar, Command, Text, Token, untokenize

_TOKENS: dict[str, type[Token]] = {"Text": Text, "Bar": Bar, "Command": Command}
_ENUMS = ("Role", "Wait", "PromptKind")
_CONTEXT: Data = {
    **dict.fromkeys(("paused", "shop", "battle", "english_break_fix"), False),
    "screen": "",
    "height": 3,
    "key_labels": "UpArrow DownArrow LeftArrow RightArrow C X Z V Escape Enter".split(),  # noqa: SIM905
}


def migrated(content: Data) -> Data:
    shared: list[Any] = []
    shared.extend(_plain(each, shared) for each in content["shared"])
    saved, options = _plain(content["dialogue"], shared), content["options"]
    cursor, typist, history = saved["cursor"], saved["typist"], saved["history"]
    boxes, lines = Boxes(typist["area"], keeps_breaks=history["$"] == "GameHistory"), schema.Table()

    def number(source: Source) -> int:
        return lines.number(write_source(source))

    levels = [(list(map(_token, each["tokens"])), each["index"]) for each in cursor["frames"]]
    passed, stop = list(map(_token, cursor["passed"])), cursor["stop"]
    if saved["fault"] and levels:  # Its command is run again, and raises it again.
        levels[-1], stop = (levels[-1][0], max(levels[-1][1] - 1, 0)), None
        passed = passed[:-1]
    levels = levels or [(passed, len(passed))]
    memory = cursor | {name: tuple(cursor[name].items()) for name in ("names", "open_bubbles")}
    place = {
        "style": boxes.style(cursor["style"]),
        "look": boxes.look(cursor["look"]),
        "unread": cursor["unread"],
        "memory": schema.written(memory, schema.MEMORY),
        "wait": stop and stop["wait"],
    }
    passages, offset = boxes.live(typist, saved["pen"], is_waiting=saved["at_rest"])
    opening, held = None, stop and stop["event"]
    if not stop or stop["wait"] != "finished":
        if len(levels) == len(passages) == 1 and (first := boxes.first_run):
            tokens = _from(_span(first["span"]), passed)
            pieces = write_level([*tokens, *levels[0][0][levels[0][1] :]], 0, number)
            # What has run has values in place of the commands that inserted them.
            for piece in pieces[: len(write_level(tokens, 0, number))]:
                piece |= {} if "to" in piece or "feed" in piece else {"stands_in": True}
            start = {"style": boxes.style(first["style"]), "look": passages[0].get("look", 0)}
            opening = tokens and {**place, **start, "wait": None, "levels": [pieces]}
        place |= {
            "levels": [write_level(*level, number) for level in levels],
            "command": stop and stop["command"] and write_token(_token(stop["command"]), number),
            "held": held and event_of(held),
            "passed": boxes.keeps_breaks and untokenize(passed),
            "spent": [cursor["commands_run"], cursor["characters_entered"]],
        }

    playing = {"has_begun": cursor["stop"] is not None, "is_waiting": saved["at_rest"]}
    bubbles = [[boxes.bubble(each), since] for each, since in typist["bubbles"].values()]
    typing = schema.written(typist | {"offset": offset}, schema.TYPING) | playing
    state = {name: value for name, value in saved["state"].items() if name != "$"}
    return schema.filled(
        {
            "options": _options(options) | ({"handles": [held["command"]]} if held else {}),
            "area": {name: options[name] for name in ("font", "language", "width")},
            "role": cursor["role"],
            "state": {name: write_value(value, name) for name, value in state.items()},
            "lines": lines.rows,
            "place": schema.filled(place),
            "opening": opening and schema.filled(opening),
            "passages": passages,
            "typing": typing | {"look": boxes.look(typist["look"]), "bubbles": bubbles},
            "events": list(map(event_of, saved["events"])),
            "history": _history(history, boxes),
            "styles": boxes.styles.rows,
            "looks": boxes.looks.rows,
        }
    )


def _plain(data: Any, shared: list[Any]) -> Any:
    """Undo the wrapping of containers and shared values. Objects stay dicts."""
    if isinstance(data, list):
        return [_plain(each, shared) for each in data]
    if not isinstance(data, dict):
        return data
    kind = data["$"]
    if kind == "shared":
        return shared[int(data["is"])]
    if kind in _ENUMS:
        return data["value"]
    if wrap := {"Markup": Markup, "dict": dict, "tuple": tuple, "deque": list}.get(kind):
        return wrap(_plain(data["is"], shared))
    return {name: _plain(each, shared) for name, each in data.items()}


def _span(data: Data) -> Span:
    source = [data["source"][name] for name in ("text", "path", "line", "column", "line_id")]
    return Span(Source(*source), data["start"], data["pinned"])


def _token(data: Data) -> Token:
    token: Token = _TOKENS[data["$"]](data["text"], _span(data["span"]))
    return FEED if token == FEED else token


def _from(start: Span, passed: list[Token]) -> list[Token]:
    """Return the tokens that have run since a letter, if they are all of its line."""
    for index in range(len(passed) - 1, -1, -1):
        token = passed[index]
        if token.span.pinned:
            continue
        if token.span.source != start.source or not is_in_its_line(token):
            break
        if token.span == start:
            return passed[index:]
    return []


def _options(saved: Data) -> Data:
    """Format 1 has every option settled. Those that were the defaults count as not given."""
    is_game, is_cells = saved["rules"] == "game", saved["font"].startswith("terminal cells")
    width = 9.75 if is_game and saved["language"] == "en" else None if is_cells else 10.5
    usual = _CONTEXT | {"width": width, "box_width": max(saved["width"], 11.0 * is_game)}
    kept = {name: saved[name] for name in ("rules", "font", "language")}
    return kept | schema.written(saved, usual) | {"breaking": "greedy"}


def _history(history: Data, boxes: Boxes) -> Data:
    if boxes.keeps_breaks:
        texts = {"diagstring": history["diagstring"], "tempdiag": "".join(history["accumulated"])}
        return texts | schema.written(history, schema.BACKTRACKING)
    passages = list(map(boxes.passage, history["boxes"]))
    back = history["steps_back"]
    return {"passages": passages} | ({"showing": [len(passages) - back, 0]} if back else {})
