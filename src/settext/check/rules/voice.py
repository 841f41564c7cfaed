"""The rule that lists the lines which have yet to be recorded."""

import glob
import os
from collections.abc import Iterator

from settext import yarn
from settext.check.findings import Finding, Rule, Severity
from settext.check.survey import Survey
from settext.core.source import Place, Span
from settext.core.state import State
from settext.markup.setup import Setup
from settext.markup.values import Role
from settext.script.clips import clip_id, clip_paths, find_clip, wildcard
from settext.script.script import StoryScript
from settext.script.texts import texts_of


def missing_clips(setup: Setup) -> Iterator[Finding]:
    if not (pattern := setup.script.settings.voice):
        return
    language = setup.locale
    tags = {language.rsplit("-", cut)[0] for cut in range(language.count("-") + 1)}
    has_any = any(any(glob.iglob(wildcard(pattern, tag))) for tag in tags)
    voiced = _lines(setup.script) if isinstance(setup.script, StoryScript) else _boxes(setup)
    for id, place in dict(voiced).items():
        if id and not find_clip(pattern, id, language):
            path = next(clip_paths(pattern, id, language))
            drive, _ = os.path.splitdrive(os.getcwd())
            if not os.path.isabs(place.path) and path.startswith(drive):
                path = os.path.relpath(path)
            message = f"this has no voice clip at {path}"
            yield Finding(place, MISSING_CLIP, message, "" if has_any else language, subject=id)


def _lines(script: StoryScript) -> Iterator[tuple[str, Place]]:
    """Options have no voice, and a shadow has its source's."""
    options = yarn.tree.option_ids(script.story)
    for line in yarn.tree.all_of(yarn.tree.Line, script.story.nodes.values()):
        if line.text and not (line.shadow or line.id in options):
            yield line.id, line.span.place


def _boxes(setup: Setup) -> Iterator[tuple[str, Place]]:
    script, survey = setup.script, Survey(State(), goes_back=False)
    for text in texts_of(script, setup.binder):
        for shown in survey.walk(text, setup):
            start = shown.passage.origin
            is_box = shown.role is Role.BOX
            if is_box and isinstance(start, Span) and start.source.path == script.path:
                yield clip_id(shown.passage), start.place


def _none_recorded(group: list[Finding]) -> str:
    first = group[0]
    return f"no line has a clip in {first.group} yet; {first.message}"


MISSING_CLIP = Rule(
    "missing-clip",
    Severity.NOTE,
    "With `voice` in settext.toml: a line has no voice clip in the language that is checked. A "
    "language that has no clips at all gets one note.",
    "Record it under that name, unless it is meant to be silent.",
    title="A line has no voice",
    meaning="There is no recording of this line in this language, so players only read it.",
    remedy="Record it under the name that is given, unless it is meant to be silent.",
    in_file=missing_clips,
    in_story=lambda story: missing_clips(story.setup),
    summary=_none_recorded,
)
