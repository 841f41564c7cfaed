"""Picks one unit's own boxes from all that its line shows."""

from collections.abc import Iterable, Iterator
from contextlib import suppress

from settext.building.builder import unit_extents
from settext.building.trial import Trial
from settext.check.survey import Shown
from settext.commands.values import Role
from settext.draw.view import View
from settext.engine.beside import Bubble, Prompt
from settext.engine.interpreter.loop import begin
from settext.engine.reading import read_through
from settext.engine.setup import Setup
from settext.engine.state import Pending, State
from settext.engine.waits import PromptKind
from settext.layout.box import Box
from settext.layout.passage import Look
from settext.markup.errors import SetTextError
from settext.markup.source import Source
from settext.markup.tokens import Command
from settext.translation.units import Unit
from settext.translation.vocabulary import Part, part_of

_OUT_OF_PARAMETER = str.maketrans("{}", "|,")


def views_of(unit: Unit, trial: Trial, state: State, like: Setup) -> list[View]:
    """Of the ways to a unit, take one on which it overflows, or else the first."""
    found = [
        (offsets, shown, main)
        for shown, main in _with_main_boxes(trial.shown(unit, state, like))
        if shown.pages and (offsets := trial.offsets_in(shown.pages[0], unit))
    ]
    found.sort(key=lambda each: not each[1].pages[0].overflows)
    chosen: dict[int, list[View]] = {}
    covered: set[int] = set()
    for offsets, shown, main in found:
        if covered.isdisjoint(offsets):
            covered |= offsets
            chosen[min(offsets)] = [_view(box, shown.role, main, like) for box in shown.pages]
    return [view for at in sorted(chosen) for view in chosen[at]] or _alone(
        unit, trial, state, like
    )


def _with_main_boxes(boxes: Iterable[Shown]) -> Iterator[tuple[Shown, list[Shown]]]:
    """Give each option the others of its prompt, and last the box that asks."""
    waiting: list[Shown] = []
    for shown in boxes:
        if shown.reading is None and shown.role is Role.LABEL:
            waiting.append(shown)
            continue
        theirs = [each for each in waiting if any(each.pages[0] is it for it in shown.beside)]
        for each in waiting:
            yield each, [*theirs, shown] if any(each is it for it in theirs) else []
        waiting = []
        yield shown, []
    yield from ((each, []) for each in waiting)


def _view(box: Box, role: Role, prompt: list[Shown], like: Setup) -> View:
    nothing = Box((), like.area, look=Look(None, hidden=True))
    if role is Role.BUBBLE:
        return View(nothing, [Bubble(box, 0, None)])
    if role is not Role.LABEL:
        return View(box)
    labels = [each.pages[0] for each in prompt[:-1]] or [box]
    selected = next(at for at, each in enumerate(labels) if each is box)
    asking = prompt[-1].pages[-1] if prompt and prompt[-1].pages else nothing
    return View(asking, (), Prompt(PromptKind.CHOICE, tuple(labels)), selected)


def _alone(unit: Unit, trial: Trial, state: State, like: Setup) -> list[View]:
    """Show words that no walk comes to: those of unknown room, a caption, or those after an end."""
    file = trial.files[unit.line.path]
    woven = file.woven[file.source.script.id_of(unit.line)]
    extent = unit_extents(woven).get(unit.id)
    text = woven.text[slice(*extent)] if extent else unit.line.text[slice(*unit.extent)]
    text = text.translate(_OUT_OF_PARAMETER) if unit.depth else _style_before(unit, like) + text
    has_role = unit.role is not Role.CALL and (unit.depth or unit.shown_in.has_room)
    role = unit.role if has_role else Role.BOX
    setup = file.shown._replace(area=like.area, script=file.shown.script.trusting())
    placing = setup.placing(role)
    stage = begin(Source(text), setup, placing, Pending(state), 0)
    return [_view(box, role, [], like) for box in read_through(stage, placing.area).boxes]


def _style_before(unit: Unit, setup: Setup) -> str:
    """Return the style commands of a unit's page that stand before it."""
    before = unit.line.text[unit.shown_in.source.column - unit.line.column : unit.extent[0]]
    for page_end in {"{", "}"} & set(unit.reserved):
        before = before.rpartition(page_end)[2]
    styles = []
    with suppress(SetTextError):
        for token in setup.binder.tokenize(before):
            if isinstance(token, Command) and "line" not in token.name:
                styles += [token.text] * (part_of(setup.binder.bind(token)) is Part.STYLE)
    return "".join(styles)
