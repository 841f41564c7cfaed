"""Passages, their marks, and the histories, as plain data."""

from collections.abc import Callable, Mapping
from dataclasses import fields
from typing import Any

from settext.bugfables.backtracking import GameHistory
from settext.bugfables.names import speaker_name
from settext.core.chain import Chain
from settext.core.errors import UsageError
from settext.core.source import Source, Span
from settext.core.state import Change
from settext.fonts.font import Sprite
from settext.layout.passage import Feed, Look, Passage, Run, StoryLine, Style
from settext.markup.events import Event, StoryCommand, event_class
from settext.markup.marks import CloseBubbles, HistoryLock, Mark, OpenBubble, Pause, SkipRule, Wait
from settext.markup.setup import History
from settext.markup.spec import CommandSpec
from settext.runtime.history import ReadHistory
from settext.runtime.saves import schema
from settext.runtime.saves.schema import Data, read_value, write_value
from settext.runtime.typist import Progress

NOWHERE = Span(Source("", "<saved>"))
_INSERTED = NOWHERE.pin()


def is_inserted(run: Run) -> bool:
    return run.span.pinned and bool(run.text) and not run.feed and not run.sprite


class PassageWriter:
    def __init__(self) -> None:
        self.styles, self.looks = schema.Table(), schema.Table()

    def style(self, style: Style) -> int:
        return self.styles.number(schema.written(style, schema.STYLE))

    def look(self, look: Look) -> int:
        data = schema.written(look, schema.LOOK)
        if look.speaker_name != speaker_name(look.speaker):
            data["speaker_name"] = look.speaker_name
        return self.looks.number(data)

    def passage(self, passage: Passage, *, with_marks: bool = False) -> Data:
        runs = [self._run(run) for run in passage.runs]
        marks, origin = passage.marks if with_marks else (), passage.origin
        return schema.filled(
            {
                "id": passage.id,
                "text": passage.content,
                "line": _write_line(origin) if isinstance(origin, StoryLine) else None,
                "runs": None if runs == [[len(passage.content), 0]] else runs,
                "look": self.look(passage.look) or None,
                "earlier_looks": [[end, self.look(look)] for end, look in passage.earlier_looks],
                "marks": [[offset, *self._mark(mark)] for offset, mark in marks],
            }
        )

    def _run(self, run: Run) -> list[object]:
        more = schema.filled({"ruby": run.ruby, "inserted": is_inserted(run)})
        if run.sprite:
            more["sprite"] = schema.written(run.sprite, schema.SPRITE)
        if run.feed:
            more["feed"] = schema.written(run.feed, schema.FEED)
        return [len(run.text), self.style(run.style), *([more] if more else [])]

    def _mark(self, mark: Mark) -> tuple[str, object]:
        match mark:
            case Look():
                return "look", self.look(mark)
            case Change():
                return "change", write_value(list(mark), f"state.{mark.bank}")
            case Event():
                return "event", self.event(mark)
            case Pause():
                return "pause", schema.written(mark, schema.PAUSE)
            case SkipRule():
                return "signal", mark.value
            case HistoryLock():
                return "lock", mark.reason
            case OpenBubble():
                return "bubble", self.bubble(mark)
            case CloseBubbles():
                return "close", schema.written(mark, schema.CLOSING)
            case Wait():
                return "wait", mark.value

    def bubble(self, bubble: OpenBubble) -> Data:
        says = [[self.passage(it, with_marks=True), until] for it, until in bubble.passages]
        return {"says": says, **schema.written(bubble, schema.BUBBLE)}

    def event(self, event: Event) -> Data:
        if isinstance(event, StoryCommand):
            return {"command": event.command, "text": event.text}
        return {"command": event.command, "fields": write_value(vars(event), event.command)}

    def progress(self, progress: Progress) -> Data:
        bubbles = [[self.bubble(bubble), since] for bubble, since in progress.bubbles.values()]
        more = {"look": self.look(progress.look), "bubbles": bubbles, "effects": progress.effects}
        more["confirmed"] = None if progress.confirmed == progress.offset else progress.confirmed
        return schema.written(progress, schema.TYPING) | schema.filled(more)

    def history(self, history: History) -> Data:
        if isinstance(history, GameHistory):
            texts = schema.filled({"diagstring": history.diagstring, "tempdiag": history.tempdiag})
            return texts | schema.written(history, schema.BACKTRACKING)
        assert isinstance(history, ReadHistory)
        passages = [self.passage(passage) for passage in history.passages]
        return schema.filled({"passages": passages, "showing": history.showing})

    def tables(self) -> Data:
        """Return the styles and looks that all the rest names by position."""
        return {"styles": self.styles.rows, "looks": self.looks.rows}


class PassageReader:
    def __init__(self, document: Data, commands: Mapping[str, CommandSpec]) -> None:
        styles = document.get("styles", ())  # A story that has said nothing has none.
        self.styles = [Style(**schema.read(each, schema.STYLE)) for each in styles]
        self.looks = list(map(_look, document["looks"]))
        self._commands = commands

    def passage(self, data: Data) -> Passage:
        text, runs, start = data.get("text", ""), [], 0
        for length, style, *more in data.get("runs", [[len(text), 0]] if text else []):
            runs.append(_run(text[start : start + length], self.styles[style], *more))
            start += length
        earlier = tuple((end, self.looks[look]) for end, look in data.get("earlier_looks", ()))
        marks = tuple((offset, self._mark(*mark)) for offset, *mark in data.get("marks", ()))
        look = self.looks[data.get("look", 0)]
        origin = _read_line(data["id"], data["line"]) if "line" in data else data.get("id", "")
        return Passage(text, tuple(runs), look, earlier, marks, origin)

    def _mark(self, kind: str, data: Any) -> Mark:
        readers: dict[str, Callable[[Any], Mark]] = {
            "look": self.looks.__getitem__,
            "change": lambda data: Change(*read_value(data)),
            "event": self.event,
            "pause": lambda data: Pause(**schema.read(data, schema.PAUSE)),
            "signal": SkipRule,
            "lock": HistoryLock,
            "bubble": self.bubble,
            "close": lambda data: CloseBubbles(**schema.read(data, schema.CLOSING)),
            "wait": Wait,
        }
        return readers[kind](data)

    def bubble(self, data: Data) -> OpenBubble:
        says = tuple((self.passage(passage), until) for passage, until in data["says"])
        return OpenBubble(says, **schema.read(data, schema.BUBBLE))

    def event(self, data: Data) -> Event:
        name, commands = data["command"], self._commands
        if "text" in data:
            return StoryCommand(name, data["text"])
        if name.lower() not in commands:
            raise UsageError(f"this dialogue uses the command '{name}'; declare it again")
        kind, saved = event_class(commands[name.lower()]), read_value(data["fields"])
        # A host's command may have gained or lost a parameter since.
        return kind(**{field.name: saved.get(field.name) for field in fields(kind)})

    def progress(self, typing: Data) -> Progress:
        bubbles = [(self.bubble(each), since) for each, since in typing.get("bubbles", ())]
        return Progress(
            **schema.read(typing, schema.TYPING),
            confirmed=typing["confirmed"] if "confirmed" in typing else typing.get("offset", 0),
            look=self.looks[typing["look"]],
            bubbles={each.number: (each, since) for each, since in bubbles},
            effects=dict(typing.get("effects", {})),
        )

    def history(self, data: Data, is_game: bool) -> History:
        if is_game:
            entries, live = data.get("diagstring", []), [data.get("tempdiag", "")]
            rest = schema.read(data, schema.BACKTRACKING)
            return GameHistory(diagstring=entries, accumulated=live, **rest)
        passages = Chain.of(map(self.passage, data.get("passages", ())))
        return ReadHistory(passages, tuple(data["showing"]) if "showing" in data else None)


def _write_line(line: StoryLine) -> Data:
    more = schema.filled({"tags": line.tags, "attributes": line.attributes})
    return {"values": line.values, **more}


def _read_line(line_id: str, data: Data) -> StoryLine:
    from settext.yarn.markup import Attribute

    attributes = tuple(Attribute(*each) for each in data.get("attributes", ()))
    values = tuple((digest, value) for digest, value in data["values"])
    return StoryLine(line_id, tuple(data.get("tags", ())), attributes, values)


def _look(data: Data) -> Look:
    look = schema.read(data, schema.LOOK)
    return Look(**look, speaker_name=data.get("speaker_name", speaker_name(look["speaker"])))


def _run(text: str, style: Style, more: Data | None = None) -> Run:
    if not more:
        return Run(text, style, NOWHERE)
    sprite = Sprite(**schema.read(more["sprite"], schema.SPRITE)) if "sprite" in more else None
    feed = Feed(**schema.read(more["feed"], schema.FEED)) if "feed" in more else None
    span = _INSERTED if more.get("inserted") else NOWHERE
    return Run(text, style, span, sprite, more.get("ruby", ""), feed)
