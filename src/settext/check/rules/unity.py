"""The rule for tags in angle brackets that a story made for Unity has, and that have no effect."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from settext.check.findings import Finding, Rule, Severity
from settext.core.errors import SetTextError, excerpt
from settext.script.settings import Settings

if TYPE_CHECKING:
    from settext.yarn.tree import Line, Story

_TYPEWRITERS = {"wave", "shake", "wiggle", "bounce", "rainb", "rainbow", "fade", "wait", "speed"}
"""Tags of Unity's typewriter add-ons, which are often left open."""


def _idle_tags(story: "Story", settings: Settings) -> Iterator[Finding]:
    told = set()
    for line in (each for each in story.lines.values() if "<" in each.text):
        for kind, finding in _in_line(line):
            if kind not in told:
                told.add(kind)
                yield finding


def _in_line(line: "Line") -> Iterator[tuple[str, Finding]]:
    # Imported here, to keep Yarn out of the start of a check of SetText.
    from settext.yarn.line_parser import TAG, UNITY_TAGS, Marker, PlainText, RawText, pieces_of
    from settext.yarn.markup import CHOICES, STYLE_TAGS, tag_changes

    raw = RawText.of(line)
    cut = TAG.match("#".join([line.text, *line.tags[:1]]), line.text.rindex("<"))
    if cut and cut.end() > len(line.text):
        message = "the # of this colour starts a hashtag, which cuts the line short; write \\#"
        yield line.id, Finding(raw.span_at(cut.start()).place, UNITY_TAG, message)
    try:
        markers = {each.start: each for each in pieces_of(raw) if isinstance(each, Marker)}
    except SetTextError:
        return
    in_forms = {
        at for it in markers.values() if it.name in CHOICES for at in range(it.start, it.end)
    }
    for tag in TAG.finditer(line.text):
        name, marker = tag["name"].lower(), markers.get(tag.start())
        kind = f"<{excerpt(name)}>"
        if marker and marker.name in STYLE_TAGS:
            parts = [part for each in marker.properties.values() for part in each.parts]
            value = "".join(it.text if isinstance(it, PlainText) else "%" for it in parts)
            if "{" in tag[0] or tag_changes(marker.name, value):
                continue
            kind = excerpt(tag[0])
            message = f"{kind} has no value that can be used, so it is left out"
        elif marker and marker.name not in ("br", "<noparse>"):
            message = f"Unity's {kind} has no effect here, so it is left out"
        elif name in UNITY_TAGS and tag.start() in in_forms:
            kind, message = "in a form", f"{kind} shows as it is written inside a marker's form"
        elif (
            name
            and name not in UNITY_TAGS
            and (tag["closes"] or tag["value"] or name in _TYPEWRITERS)
        ):
            message = f"{kind} looks like a tag, but shows as it is written"
        else:
            continue
        yield kind, Finding(raw.span_at(tag.start()).place, UNITY_TAG, message, length=len(tag[0]))


UNITY_TAG = Rule(
    "unity-tag",
    Severity.WARNING,
    "In Yarn: a tag in angle brackets, as Unity's rich text has them, has no effect. Each kind of "
    "tag is reported once.",
    "Write a marker in its place, such as [wavy] or [icon=heart/], or accept this in a baseline.",
    title="A tag in angle brackets has no effect",
    meaning="This tag was written for Unity. The text shows without its effect.",
    remedy="Use a marker in square brackets in its place, here and wherever else the tag stands.",
    in_story=_idle_tags,
)
