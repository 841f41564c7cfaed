"""The values in a save, such as passages and events, as plain data.

A `Codec` says how one kind of value is written and read, and `record` makes one from a list of
fields. So a new field is one keyword there, and a save that lacks it gets its default. These
defaults are the format, and stay as they are when those of a class change. Only `Memory` declares
its own, so that a new command has one place to go.
"""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import fields
from functools import partial
from typing import Any, NamedTuple

from settext.core.errors import UsageError
from settext.core.source import Source, Span
from settext.core.state import Change
from settext.core.stored import Data, filled, read_value, write_value
from settext.fonts.font import Sprite
from settext.layout.passage import Feed, Look, Passage, Run, StoryLine, Style
from settext.markup.commands.boxes import with_speaker
from settext.markup.events import Event, StoryCall, StoryCommand, event_class
from settext.markup.marks import CloseBubbles, HistoryLock, Mark, OpenBubble, Pause, SkipRule, Wait
from settext.markup.spec import CommandSpec
from settext.markup.stage import Memory, StageCheckpoint
from settext.runtime.typist import Progress

NOWHERE = Span(Source("", "<saved>"))
_REQUIRED = object()


class Codec(NamedTuple):
    write: Callable[[Any], Any]
    read: Callable[..., Any]
    default: Any = _REQUIRED
    """The data that a record leaves out, and reads in place of what is not there."""


def _frozen(value: Any) -> Any:
    return tuple(map(_frozen, value)) if isinstance(value, list) else value


PLAIN = Codec(lambda value: value, _frozen)


def record(kind: Callable[..., Any], /, **codecs: Any) -> Codec:
    """Each keyword is a field, with its `Codec` or, if JSON can hold it as it is, its default.

    It writes an object or a dict. Further keywords to `read` go to `kind`.
    """
    own = {
        name: each if isinstance(each, Codec) else PLAIN._replace(default=each)
        for name, each in codecs.items()
    }
    defaults = {name: it.default for name, it in own.items() if it.default is not _REQUIRED}

    def write(thing: object) -> Data:
        values = thing if isinstance(thing, dict) else {name: getattr(thing, name) for name in own}
        data = ((name, it.write(values[name])) for name, it in own.items() if name in values)
        return {name: value for name, value in data if value != own[name].default}

    def read(data: Data, **others: Any) -> Any:
        data = defaults | data
        return kind(**{name: it.read(data[name]) for name, it in own.items()} | others)

    return Codec(write, read)


def list_of(item: Codec, kind: Callable[[Iterable[Any]], Any] = tuple) -> Codec:
    return Codec(lambda it: list(map(item.write, it)), lambda it: kind(map(item.read, it)), [])


def pairs_of(first: Codec, second: Codec) -> Codec:
    return list_of(
        Codec(
            lambda pair: [first.write(pair[0]), second.write(pair[1])],
            lambda pair: (first.read(pair[0]), second.read(pair[1])),
        )
    )


def table(item: Codec, rows: list[Data]) -> Codec:
    """Records that recur stand once in `rows`, and are written as their position there."""
    records, positions = list(map(item.read, rows)), dict[str, int]()

    def number(thing: object) -> int:
        position = positions.setdefault(repr(row := item.write(thing)), len(rows))
        if position == len(rows):
            rows.append(row)
            records.append(thing)
        return position

    return Codec(number, records.__getitem__)


STYLE = record(
    Style,
    color=0,
    size_x=1.0,
    size_y=1.0,
    glitchy=0,
    shadow=None,
    **dict.fromkeys(("wavy", "shaky", "rainbow", "fade", "centered", "single"), False),
    **dict.fromkeys(("bold", "italic", "underline", "strike"), False),
    seconds_per_letter=0.02,
)
LOOK = record(
    Look,
    speaker="caller",
    frame=0,
    hidden=False,
    backdrop=None,
    expression=None,
    is_name_translated=False,
    in_bubble=False,
)
_MEMORY = record(Memory, **Memory.fields_for("save"))._replace(default={})
_SPRITE = record(Sprite, kind="icon", name="", scale=1.0)
_FEED = record(Feed, spacing=None, to_top=False)
_BUBBLE = record(OpenBubble, number=0, seconds=None, x=None, y=None)


class Codecs:
    """Those that share one save's tables of styles and looks, and need the host's commands."""

    def __init__(self, commands: Mapping[str, CommandSpec], document: Data | None = None) -> None:
        self.tables = {name: (document or {}).get(name, []) for name in ("styles", "looks")}
        self.style = table(STYLE, self.tables["styles"])
        self.look = table(Codec(_write_look, _read_look), self.tables["looks"])
        self.event = Codec(_write_event, partial(_read_event, commands))
        self.passage = Codec(self._write_passage, self._read_passage)
        """Of one that was read, whose marks have happened."""
        self.live_passage = Codec(self._write_live_passage, self._read_passage)
        self._earlier_looks = pairs_of(PLAIN, self.look)
        says = pairs_of(self.live_passage, PLAIN)
        bubble = Codec(
            lambda it: {"says": says.write(it.passages), **_BUBBLE.write(it)},
            lambda data: _BUBBLE.read(data, passages=says.read(data["says"])),
        )
        change = Codec(
            lambda it: write_value(list(it), f"state.{it.bank}"),
            lambda data: Change(*read_value(data)),
        )
        self._marks: dict[str, tuple[type, Codec]] = {
            "look": (Look, self.look),
            "change": (Change, change),
            "event": (Event, self.event),
            "pause": (Pause, record(Pause, seconds=0.0, forced=False, stops_skip=False)),
            "signal": (SkipRule, Codec(lambda it: it.value, SkipRule)),
            "lock": (HistoryLock, Codec(lambda it: it.reason, HistoryLock)),
            "bubble": (OpenBubble, bubble),
            "close": (CloseBubbles, record(CloseBubbles, numbers=(), wait=False)),
            "wait": (Wait, Codec(lambda it: it.value, Wait)),
        }
        self.stage = record(
            StageCheckpoint, style=self.style, look=self.look, unread=False, memory=_MEMORY
        )
        self.checkpoint = record(dict, has_begun=True, text_speed=1.0)
        """The optional fields of a `Checkpoint`. They are written beside those of `progress`."""
        opened = pairs_of(bubble, PLAIN)
        self.progress = record(
            Progress,
            **dict.fromkeys(("offset", "settled_bubbles", "letters_typed", "clearings"), 0),
            **dict.fromkeys(("now", "due", "reading_time", "time_used"), 0.0),
            **dict.fromkeys(("delay_is_forced", "skipping", "unread"), False),
            confirmed=PLAIN,
            may_skip=True,
            locked_by=None,
            previous_answer=None,
            pending_answer=None,
            awaited_bubbles=(),
            look=self.look,
            effects=Codec(dict, dict, {}),
            bubbles=opened._replace(
                write=lambda it: opened.write(it.values()),
                read=lambda data: {it[0].number: it for it in opened.read(data)},
            ),
        )

    def _write_passage(self, passage: Passage) -> Data:
        runs, origin = list(map(self._write_run, passage.runs)), passage.origin
        return filled(
            {
                "id": passage.id,
                "text": passage.content,
                "line": _write_line(origin) if isinstance(origin, StoryLine) else None,
                "runs": None if runs == [[len(passage.content), 0]] else runs,
                "look": self.look.write(passage.look) or None,
                "earlier_looks": self._earlier_looks.write(passage.earlier_looks),
            }
        )

    def _write_live_passage(self, passage: Passage) -> Data:
        data, marks = self._write_passage(passage), [self._write_mark(*it) for it in passage.marks]
        return data | filled({"marks": marks})

    def _read_passage(self, data: Data) -> Passage:
        text, runs, start = data.get("text", ""), [], 0
        for length, *rest in data.get("runs", [[len(text), 0]] if text else []):
            runs.append(self._read_run(text[start : start + length], *rest))
            start += length
        earlier = self._earlier_looks.read(data.get("earlier_looks", ()))
        marks = tuple((at, self._marks[kind][1].read(it)) for at, kind, it in data.get("marks", ()))
        look = self.look.read(data.get("look", 0))
        origin = _read_line(data["id"], data["line"]) if "line" in data else data.get("id", "")
        return Passage(text, tuple(runs), look, earlier, marks, origin)

    def _write_mark(self, offset: int, mark: Mark) -> list[object]:
        name = next(name for name, (kind, _) in self._marks.items() if isinstance(mark, kind))
        return [offset, name, self._marks[name][1].write(mark)]

    def _write_run(self, run: Run) -> list[object]:
        more = filled({"ruby": run.ruby, "inserted": is_inserted(run)})
        if run.sprite:
            more["sprite"] = _SPRITE.write(run.sprite)
        if run.feed:
            more["feed"] = _FEED.write(run.feed)
        return [len(run.text), self.style.write(run.style), *([more] if more else [])]

    def _read_run(self, text: str, style: int, more: Data | None = None) -> Run:
        more = more or {}
        sprite = _SPRITE.read(more["sprite"]) if "sprite" in more else None
        feed = _FEED.read(more["feed"]) if "feed" in more else None
        span = NOWHERE.pin() if more.get("inserted") else NOWHERE
        return Run(text, self.style.read(style), span, sprite, more.get("ruby", ""), feed)


def is_inserted(run: Run) -> bool:
    return run.span.pinned and bool(run.text) and not run.feed and not run.sprite


def _write_look(look: Look) -> Data:
    data: Data = LOOK.write(look)
    is_usual = look.speaker_name == with_speaker(look, look.speaker).speaker_name
    return data if is_usual else data | {"speaker_name": look.speaker_name}


def _read_look(data: Data) -> Look:
    look: Look = LOOK.read(data)
    usual = with_speaker(look, look.speaker).speaker_name
    return look._replace(speaker_name=data.get("speaker_name", usual))


def _write_event(event: Event) -> Data:
    if isinstance(event, StoryCommand):
        return {"command": event.command, "text": event.text}
    if isinstance(event, StoryCall):
        return {"command": event.command, "arguments": event.arguments}
    return {"command": event.command, "fields": write_value(vars(event), event.command)}


def _read_event(commands: Mapping[str, CommandSpec], data: Data) -> Event:
    name = data["command"]
    if "text" in data:
        return StoryCommand(name, data["text"])
    if "arguments" in data:
        return StoryCall(name, tuple(data["arguments"]))
    if name.lower() not in commands:
        raise UsageError(f"this dialogue uses the command '{name}'; declare it again")
    kind, saved = event_class(commands[name.lower()]), read_value(data["fields"])
    # A host's command may have gained or lost a parameter since.
    return kind(**{field.name: saved.get(field.name) for field in fields(kind)})


def _write_line(line: StoryLine) -> Data:
    return {"values": line.values} | filled({"tags": line.tags, "attributes": line.attributes})


def _read_line(line_id: str, data: Data) -> StoryLine:
    from settext.yarn.markup import Attribute  # Plain play needs no Yarn.

    attributes = tuple(Attribute(*each) for each in data.get("attributes", ()))
    return StoryLine(line_id, tuple(data.get("tags", ())), attributes, _frozen(data["values"]))
