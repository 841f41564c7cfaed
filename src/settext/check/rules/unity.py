"""The rule for tags in angle brackets that a story made for Unity has, and that have no effect."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from settext import yarn
from settext.check.findings import Finding, Rule, Severity
from settext.core.errors import excerpt

if TYPE_CHECKING:
    from settext.check.story_checker import CheckedLine, CheckedStory

_TYPEWRITERS = {"wave", "shake", "wiggle", "bounce", "rainb", "rainbow", "fade", "wait", "speed"}
"""Tags of Unity's typewriter add-ons, which are often left open."""


def _idle_tags(story: "CheckedStory") -> Iterator[Finding]:
    told = set()
    for line in (each for each in story.lines if "<" in each.written.text):
        for kind, finding in _in_line(line):
            if kind not in told:
                told.add(kind)
                yield finding


def _in_line(checked: "CheckedLine") -> Iterator[tuple[str, Finding]]:
    line, parser, markup = checked.written, yarn.line_parser, yarn.markup
    cut = parser.TAG.match("#".join([line.text, *line.tags[:1]]), line.text.rindex("<"))
    if cut and cut.end() > len(line.text):
        message = "the # of this colour starts a hashtag, which cuts the line short; write \\#"
        yield line.id, Finding(checked.place_at(cut.start()), UNITY_TAG, message)
    if not checked.pieces:
        return
    markers = {each.start: each for each in checked.markers}
    in_forms = {
        at for it in checked.markers if it.name in parser.CHOICES for at in range(it.start, it.end)
    }
    for tag in parser.TAG.finditer(line.text):
        name, marker = tag["name"].lower(), markers.get(tag.start())
        kind = f"<{excerpt(name)}>"
        if marker and marker.name in markup.STYLE_TAGS:
            parts = [part for each in marker.properties.values() for part in each.parts]
            value = "".join(it.text if isinstance(it, parser.PlainText) else "%" for it in parts)
            if "{" in tag[0] or markup.tag_changes(marker.name, value):
                continue
            kind = excerpt(tag[0])
            message = f"{kind} has no value that can be used, so it is left out"
        elif marker and marker.name not in ("br", "<noparse>"):
            message = f"Unity's {kind} has no effect here, so it is left out"
        elif name in parser.UNITY_TAGS and tag.start() in in_forms:
            kind, message = "in a form", f"{kind} shows as it is written inside a marker's form"
        elif (
            name
            and name not in parser.UNITY_TAGS
            and (tag["closes"] or tag["value"] or name in _TYPEWRITERS)
        ):
            message = f"{kind} looks like a tag, but shows as it is written"
        else:
            continue
        yield kind, Finding(checked.place_at(tag.start()), UNITY_TAG, message, length=len(tag[0]))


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
