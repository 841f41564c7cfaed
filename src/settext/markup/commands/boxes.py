"""Speakers, the frame, and bubbles."""

from functools import lru_cache

from settext.bugfables.names import speaker_key, speaker_name
from settext.core.errors import BadArgumentError, RunawayError
from settext.core.source import Key
from settext.layout.passage import Look, Passage
from settext.markup.commands.world import ANIM, send
from settext.markup.events import event_class
from settext.markup.interpreter import run_beside
from settext.markup.marks import (
    BUBBLES_KEPT,
    SECONDS_PER_BUBBLE_LETTER,
    CloseBubbles,
    OpenBubble,
    Pause,
)
from settext.markup.spec import Category, Delivery, Group
from settext.markup.stage import Stage
from settext.markup.values import LineRef, Nested, Role

BOXES = Group(Category.STAGING)

FRAME_NUMBERS = range(-1, 8)
_BUBBLE_LINGERS = 1.5


@BOXES.command("speaker:entity animation:label[transition]?")
def tail(stage: Stage, speaker: Key, animation: Key | None, by: str | None = None) -> None:
    """Names the speaker (`null` for none), who may also change animation."""
    speaker = speaker_key(speaker, by) if by else speaker
    expression = None if animation in (None, "instant") else str(animation)
    stage.history.wipe(stage.writer.style, "a named speaker")
    _set_speaker(stage, None if speaker == "null" else speaker, expression)
    if animation != "instant":
        stage.writer.reveal()
    if expression is not None:
        if speaker == "null":
            raise BadArgumentError("nobody (null) cannot be given an animation; use instant")
        if stage.guide.has_host:
            entity = dict(stage.memory.names).get(speaker, speaker)
            stage.writer.mark(event_class(ANIM)(entity, animation))  # type: ignore[call-arg]


BOXES.alias("gettail", "tail", "`tail`, with a number taken as a character's look.", by="look")
BOXES.alias(
    "tailextra",
    "tail",
    "`tail`, with a number counting the followers.",
    "speaker:entity[follower] animation:label[transition]?",
    by="follower",
)


def _set_speaker(stage: Stage, speaker: Key | None, expression: str | None = None) -> None:
    writer, setup = stage.writer, stage.setup
    look = with_speaker(writer.look, speaker, expression)
    writer.look = setup.with_translated_name(look) if setup.catalog else look
    writer.mark(writer.look)


def with_speaker(look: Look, speaker: Key | None, expression: str | None = None) -> Look:
    return _look(speaker, look[1:4], expression)


@lru_cache(maxsize=512)
def _look(speaker: Key | None, box: tuple[Key, bool, int | None], expression: str | None) -> Look:
    return Look(speaker, *box, speaker_name(speaker), expression)


@BOXES.command()
def faketail(stage: Stage) -> None:
    """Pauses as if the speaker changed."""
    stage.writer.mark(Pause(0.3, forced=True))
    stage.writer.reveal()


@BOXES.command("number:int name:text", category=Category.EFFECT)
def define(stage: Stage, number: int, name: str) -> None:
    """Gives a character's number a name."""
    stage.reader.charge(len(stage.memory.names))
    stage.memory.names = tuple((dict(stage.memory.names) | {name.strip(): number}).items())


@BOXES.command("frame:id _:int?")
def boxstyle(stage: Stage, frame: Key) -> None:
    """Picks the frame, 0 to 7; -1 is none. Under `fit`, it may be one that the theme names."""
    if isinstance(frame, str) or frame in FRAME_NUMBERS:
        stage.writer.set_look("frame", frame)
    if frame == -1:
        _set_speaker(stage, None)


@BOXES.command()
def hide(stage: Stage) -> None:
    """Hides the box, or shows it again. It also comes back after a speaker who is not `instant`,
    `faketail`, `giveitem`, `letterprompt`, regrouping followers, a battle or an arcade game."""
    stage.writer.set_look("hidden", not stage.writer.look.hidden)


@BOXES.command("color:0..9=4")
def backbox(stage: Stage, color: int) -> None:
    """Puts a see-through colour behind the text."""
    stage.writer.set_look("backdrop", color)


@BOXES.command(
    "text:bubble speaker:entity x:float y:float",
    "text:bubble speaker:entity y:float?",
    "text:bubble?",
    delivery=Delivery.EVENT,
    category=Category.EFFECT,
)
def minibubble(
    stage: Stage,
    text: LineRef | Nested | None,
    speaker: Key | None,
    x: float | None,
    y: float | None,
) -> None:
    """Has a character say something in a small bubble."""
    if text is None:
        return
    if speaker is None:
        raise BadArgumentError("a minibubble needs a speaker after its text")
    drafts, noted = run_beside(stage, stage.tokens_of(text), Role.BUBBLE)
    look = stage.setup.with_translated_name(with_speaker(Look(), speaker))
    passages, seconds = [], 0.0
    for passage in (draft.passage() for draft in drafts):
        pauses = tuple(each for each in passage.marks if isinstance(each[1], Pause))
        paused = sum(pause.seconds for _, pause in pauses)
        seconds += len(_spoken(passage)) * SECONDS_PER_BUBBLE_LETTER + (paused or _BUBBLE_LINGERS)
        passages.append((Passage(passage.content, passage.runs, look, (), pauses), seconds))
    memory, held = stage.memory, noted.skips_closing_wait
    stays = None if held else seconds + _BUBBLE_LINGERS * bool(paused)
    stage.writer.mark(OpenBubble(tuple(passages), memory.bubbles_shown, stays, x, y))
    memory.open_bubbles = (*memory.open_bubbles, (memory.bubbles_shown, held))[-BUBBLES_KEPT:]
    memory.bubbles_shown += 1
    send(stage, text="\n".join(_spoken(each) for each, _ in passages), speaker=speaker, x=x, y=y)


def _spoken(passage: Passage) -> str:
    """Return the text with the breaks that it has before layout."""
    text = "".join(["\n" if run.feed else run.text for run in passage.runs])
    return "\n".join([line.rstrip(" ") for line in text.split("\n")]).rstrip("\n")


@BOXES.command("index:int?")
def waitminibubble(stage: Stage, index: int | None) -> None:
    """Waits for every bubble, or one, to close."""
    shown = stage.memory.bubbles_shown
    if stage.setup.rules.dialect.has_game_limits and index is not None and not 0 <= index < shown:
        raise BadArgumentError(
            f"there is no bubble {index} to wait for: they count from 0, and {shown} came before"
        )
    closed = _close(stage, index)
    if any(closed.values()):
        raise RunawayError("this waits for a bubble that |halt| holds open, so it waits for ever")
    if closed:
        stage.writer.mark(CloseBubbles(tuple(closed), wait=True))
        stage.writer.unread = False


@BOXES.command("index:int?")
def destroyminibubble(stage: Stage, index: int | None) -> None:
    """Closes every bubble, or one."""
    stage.writer.mark(CloseBubbles(tuple(_close(stage, index))))


def _close(stage: Stage, index: int | None) -> dict[int, bool]:
    """Forget one open bubble, or all. Return whether each of them was held open."""
    opened = stage.memory.open_bubbles
    closed = {number: held for number, held in opened if index in (None, number)}
    stage.memory.open_bubbles = tuple(each for each in opened if each[0] not in closed)
    return closed
