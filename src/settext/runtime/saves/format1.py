"""Brings a save of format 1 up to format 2. It is read as plain data.

Format 1 is the first release's objects, each with its class under "$". Its interpreter stood at
the end of a stretch, and what typing had yet to reach of that stretch was a queue of cues.
A record whose fields have kept their names is passed on whole, and its reader picks those.
"""

import re
from itertools import pairwise
from typing import Any

from settext.core.source import Markup, Source, Span
from settext.core.stored import Data, filled, write_value
from settext.layout.passage import Passage
from settext.markup.tokens import FEED, Bar, CommandToken, Text, Token, untokenize
from settext.runtime.saves import schema
from settext.runtime.saves.lines import is_in_its_line, write_level, write_source, write_token
from settext.runtime.saves.schema import PLAIN, table

_SOFT_HYPHEN = "\u00ad"
_SHORT_LINES = {"half": 0.5, "quarter": 0.25}
_COMMANDS_AFTER = re.compile(r"[ \u00ad\u200b]*(?:\|[^|]*\|\s*)*\n?")
_AUTHORS_BREAK = re.compile(r"\|\s*([a-z]*)line\s*(?:,\s*(\d*\.?\d+)|(?=[|,]))|\n", re.IGNORECASE)


def _event_of(event: Data) -> Data:
    return {"command": event["command"], "fields": write_value(event["is"], event["command"])}


class _Boxes:
    def __init__(self, area: Data, *, keeps_breaks: bool) -> None:
        self.tables: Data = {"styles": [], "looks": []}
        self.style = table(schema.STYLE, self.tables["styles"]).write
        self.look = table(schema.LOOK, self.tables["looks"]).write
        self.area, self.keeps_breaks = area, keeps_breaks
        """Whether lines were broken ahead by the game, as opposed to by a layout that is redone."""
        self.first_run: Data | None = None
        """Of the live passage."""

    def passage(self, box: Data) -> Data:
        joiner = _Joiner(self, box["look"])
        for line in box["lines"]:
            joiner.start_line(line)
            for run in line["runs"]:
                joiner.add(run)
        return joiner.passage()

    def bubble(self, bubble: Data) -> Data:
        said = [*bubble["earlier"], (bubble["box"], bubble["seconds"] or 0.0)]
        return bubble | {"says": [[self.passage(box), until] for box, until in said]}

    def live(self, typist: Data, pen: Data, *, is_waiting: bool) -> tuple[list[Data], int]:
        """Return the live passage and those queued after it, and how far the first is typed."""
        page, cues = typist["page"], typist["cues"]
        joiner, passages = _Joiner(self, typist["look_when_typed"]), []
        # The last line of the page is placed whole, and its untyped runs are among the cues too.
        left = page["typed"] - typist["run_offset"]
        for line, runs in zip(page["lines"], page["runs"], strict=True):
            joiner.start_line(line)
            for run in runs:
                if left > 0:
                    joiner.add(run)
                left -= len(run["text"])
        first, offset = joiner, None if is_waiting and cues else len(joiner.text)
        joiner.look = typist["look"]
        for index, cue in enumerate(cues):
            if cue["$"] == "Run":
                start = joiner.add(cue)
                if offset is None or (index == 0 and typist["run_offset"]):
                    offset = start + typist["run_offset"] if joiner is first else len(first.text)
            elif cue["$"] == "Placement":
                if not cue["extends"]:
                    joiner.start_line(cue["line"])
            elif cue["$"] == "PageTurn":
                joiner.turn_page()
            elif cue.get("value") == "clear":
                passages.append(joiner.passage())
                joiner = _Joiner(self, joiner.look)
            else:
                joiner.marks.append([len(joiner.text), *self._mark(cue)])
                joiner.look = cue if cue["$"] == "Look" else joiner.look
        joiner.catch_up_with(pen)
        self.first_run = first.first_run
        typed = offset if cues and offset is not None else len(first.text)
        return [*passages, joiner.passage()], typed

    def _mark(self, cue: Data) -> tuple[str, object]:
        match cue["$"]:
            case "Look":
                return "look", self.look(cue)
            case "Change":
                change = [cue[name] for name in ("operation", "bank", "key", "value")]
                return "change", write_value(change, cue["bank"])
            case "event":
                return "event", _event_of(cue)
            case "Pause":
                return "pause", cue
            case "Signal":
                return "signal", cue["value"]
            case "HistoryLock":
                return "lock", cue["reason"]
            case "Bubble":
                return "bubble", self.bubble(cue)
        return "close", cue


class _Joiner:
    """Joins lines into one passage again."""

    def __init__(self, boxes: _Boxes, look: Data) -> None:
        self.text, self.look = "", look
        self.marks: list[list[object]] = []
        self.first_run: Data | None = None
        self._boxes, self._runs = boxes, list[list[object]]()
        self._looks: list[tuple[int, int]] = []
        self._last_run: Data | None = None
        self._line: Data | None = None
        """The one that is being filled."""
        self._next_line: Data | None = None
        self._blank_lines = 0
        self._turns_page = False

    def start_line(self, line: Data) -> None:
        self._blank_lines += self._next_line is not None
        self._next_line = line

    def turn_page(self) -> None:
        self._turns_page = True

    def add(self, run: Data) -> int:
        """Add a run, after any break before it. Return its offset."""
        if line := self._next_line:
            height = 1.0 if self._boxes.keeps_breaks else line["height"]
            self._break(line["bottom"] - height, run)
            self._line, self._next_line = line, None
        start, look = len(self.text), self._boxes.look(self.look)
        if run["text"].strip() and (not self._looks or self._looks[-1][1] != look):
            self._looks.append((start, look))
        more = {"sprite": run["sprite"]} if run["sprite"] else {}
        if _is_added_hyphen(run, self._last_run):
            self._append(_SOFT_HYPHEN, run, {})
        else:
            inserted = filled({"inserted": run["span"]["pinned"]})
            self._append(run["text"], run, more or inserted)
        self.first_run, self._last_run = self.first_run or run, run
        return start

    def catch_up_with(self, pen: Data) -> None:
        """Add the breaks and spaces after the last letter, on which what follows depends."""
        if pen["open_line"] is None and self._last_run:
            self._blank_lines = pen["blank_lines"]
            self._break(pen["top"], None)
        for run in pen["indent"]:
            self.add(run)

    def _append(self, text: str, like: Data, more: Data) -> None:
        self.text += text
        self._runs.append([len(text), self._boxes.style(like["style"]), *([more] if more else [])])

    def _break(self, top: float, run: Data | None) -> None:
        """Go from the current line to one whose top is this far down."""
        last, line, boxes = self._last_run, self._line, self._boxes
        blanks, turns_page = self._blank_lines, self._turns_page
        self._blank_lines, self._turns_page = 0, False
        like = last or run
        if like is None or (line is None and top <= 0):
            return
        asked = _authors_spacing(last, run) if last and run else 1.0
        is_authors = bool(blanks) or asked is not None
        if not boxes.keeps_breaks:
            if is_authors:
                height = line["height"] if line else 1.0
                spacing = (top - (line["bottom"] - height if line else 0.0)) / (height or 1.0)
                spacing = (asked or 1.0) if turns_page else spacing
                feed = {} if spacing == 1 else {"spacing": round(spacing, 6)}
                self._append("\n", like, {"feed": feed})
            return
        down = top - (line["bottom"] - 1 if line else 0.0)
        feeds = blanks + (line is not None)
        is_icon = last and last["sprite"] and last["sprite"]["kind"] == "icon"
        if is_icon and line and line["width"] >= boxes.area["width"]:  # It breaks by itself.
            down, feeds = down - like["style"]["size_y"], feeds - 1
        for _ in range(feeds):
            spacing = down / feeds * boxes.area["leading"] / (like["style"]["size_y"] or 1.0)
            self._append("\n" * is_authors, like, {"feed": {"spacing": round(spacing, 6)}})

    def passage(self) -> Data:
        looks = self._looks or [(0, self._boxes.look(self.look))]
        earlier = [[end, look] for (_, look), (end, _) in pairwise(looks)]
        passage = {"id": _id_of(self.first_run), "text": self.text, "runs": self._runs}
        return filled(
            passage | {"look": looks[-1][1], "earlier_looks": earlier, "marks": self.marks}
        )


def _is_added_hyphen(run: Data, before: Data | None) -> bool:
    """Such a hyphen was pinned to the letters before it."""
    span = run["span"]
    is_pinned_to_text = before and before["span"] == span | {"pinned": False}
    return bool(run["text"] == "-" and span["pinned"] and is_pinned_to_text)


def _authors_spacing(before: Data, after: Data) -> float | None:
    """Return how far the script goes down between two runs, if their sources show that it does."""
    text, start = before["span"]["source"]["text"], before["span"]["start"]
    end = start if before["span"]["pinned"] else start + len(before["text"])
    following = _COMMANDS_AFTER.match(text, end)
    text, start = after["span"]["source"]["text"], after["span"]["start"]
    leading = re.search(r"(?:\n|(?:\|[^|]*\|)+) *$", text[max(start - 200, 0) : start])
    for between in (following, leading):
        if found := between and _AUTHORS_BREAK.findall(between[0]):
            return sum(float(lines or _SHORT_LINES.get(kind, 1)) for kind, lines in found)
    return None


def _id_of(run: Data | None) -> str:
    if run is None:
        return ""
    span = _span(run["span"])
    source = span.source._replace(path=span.source.path.replace("\\", "/"))  # As saved on Windows.
    return Passage("", (), origin=span._replace(source=source)).id


_TOKENS: dict[str, type[Token]] = {"Text": Text, "Bar": Bar, "Command": CommandToken}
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
    boxes, lines = _Boxes(typist["area"], keeps_breaks=history["$"] == "GameHistory"), list[Data]()
    number = table(PLAIN._replace(write=write_source), lines).write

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
        "memory": memory,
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
            "held": held and _event_of(held),
            "passed": boxes.keeps_breaks and untokenize(passed),
            "spent": [cursor["commands_run"], cursor["characters_entered"]],
        }

    playing = {"has_begun": cursor["stop"] is not None, "is_waiting": saved["at_rest"]}
    bubbles = [[boxes.bubble(each), since] for each, since in typist["bubbles"].values()]
    typing = typist | playing | {"offset": offset}
    state = {name: value for name, value in saved["state"].items() if name != "$"}
    return filled(
        {
            "options": _options(options) | ({"handles": [held["command"]]} if held else {}),
            "area": {name: options[name] for name in ("font", "language", "width")},
            "role": cursor["role"],
            "state": {name: write_value(value, name) for name, value in state.items()},
            "lines": lines,
            "place": filled(place),
            "opening": opening and filled(opening),
            "passages": passages,
            "typing": typing | {"look": boxes.look(typist["look"]), "bubbles": bubbles},
            "events": list(map(_event_of, saved["events"])),
            "history": _history(history, boxes),
            **boxes.tables,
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
    token: Token = _TOKENS[data["$"]](data["text"], *_span(data["span"]))
    return FEED if token == FEED else token


def _from(start: Span, passed: list[Token]) -> list[Token]:
    """Return the tokens that have run since a letter, if they are all of its line."""
    for index in range(len(passed) - 1, -1, -1):
        token = passed[index]
        if token.pinned:
            continue
        if token.source != start.source or not is_in_its_line(token):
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
    unusual = {name: saved[name] for name in usual if saved.get(name, usual[name]) != usual[name]}
    return kept | unusual | {"breaking": "greedy"}


def _history(history: Data, boxes: _Boxes) -> Data:
    if boxes.keeps_breaks:
        return history | {"tempdiag": "".join(history["accumulated"])}
    passages = list(map(boxes.passage, history["boxes"]))
    back = history["steps_back"]
    return {"passages": passages} | ({"showing": [len(passages) - back, 0]} if back else {})
