"""Takes out of a translated line the breaks that only served layout. A build adds its own."""

import re
from collections.abc import Sequence
from itertools import accumulate, pairwise
from typing import NamedTuple

from settext.core.alignment import align

NEXT = "|next|"

_LINE = re.compile(r"\|(?:pause|unpause|shop|library)?line\|", re.IGNORECASE)
_VALUE = re.compile(r"\|(s?string|var|call|menu|button|icon|currency)\b", re.IGNORECASE)
_COMMAND = re.compile(r"(\|[^|]*\|)")
_COLOR = re.compile(r"\|color,([^|]*)\|", re.IGNORECASE)
_UNSPACED = re.compile(r"[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3000-\u9fff\uff00-\uffef]")
_SENTENCE_END = re.compile(r"[.!?…。！？~♪—-]\W*$")
_NEARBY = 12
"""How many of a translation's breaks are tried for one of the source's."""


def bare(text: str) -> str:
    """Return a text without spaces and line breaks, for comparing."""
    return "".join("".join(_split(text, _LINE)).split())


def _split(text: str, command: re.Pattern[str]) -> list[str]:
    """Split at a command, and not at a word that stands between two others."""
    parts: list[list[str]] = [[]]
    for token in _COMMAND.split(text):
        if command.fullmatch(token):
            parts.append([])
        else:
            parts[-1].append(token)
    return ["".join(each) for each in parts]


def joined(parts: Sequence[str]) -> str:
    """Join what a break divided, with a space where the language has one."""
    result, last = [], ""
    for part in parts:
        words = _as_shown(part)
        first = words[:1]
        is_tight = last in "-—/" or _UNSPACED.search(last + first)
        if first.strip() and last.strip() and not is_tight:
            result.append(" ")
        result.append(part.lstrip(" ") if last == " " else part)
        last = words[-1:] or last
    return "".join(result)


def _as_shown(text: str) -> str:
    """Return a text with a letter for each value, a space for each break, and no other command."""
    return _COMMAND.sub(
        lambda found: "x" if _VALUE.match(found[0]) else " " * found[0].endswith("line|"), text
    )


class _Break(NamedTuple):
    command: str
    share: float
    """Of the text, before it."""
    follows_space: bool
    is_midway: bool

    def distance(self, other: "_Break") -> float:
        spacing = 0.6 * (self.follows_space != other.follows_space)
        ending = 0.2 * (self.is_midway != other.is_midway)
        return abs(self.share - other.share) + spacing + ending + (self.command != other.command)


def _breaks(text: str) -> list[_Break]:
    parts = _split(text, _LINE)
    commands = (token for token in _COMMAND.findall(text) if _LINE.fullmatch(token))
    ends = list(accumulate(len(bare(part)) for part in parts))
    return [
        _Break(command, end / (ends[-1] or 1), _ends_in_space(part), _ends_midway(part))
        for command, part, end in zip(commands, parts, ends, strict=False)
    ]


def without_layout_lines(translation: str, source: str) -> str:
    """Where the source has breaks, keep their likes, and any other that looks deliberate."""
    parts, found, wanted = _split(translation, _LINE), _breaks(translation), _breaks(source)
    if len(found) <= len(wanted):
        return translation
    kept = {
        at
        for at, each in enumerate(found)
        if wanted and bare(parts[at]) and not (each.follows_space or each.is_midway)
    }
    start = 0
    for number, model in enumerate(wanted):
        free = range(start, len(found) - len(wanted) + number + 1)[:_NEARBY]
        best = min((found[at].distance(model), at) for at in free)[1]
        kept.add(best)
        start = best + 1
    cuts = sorted(kept)
    lines = [joined(parts[a + 1 : b + 1]) for a, b in pairwise([-1, *cuts, len(found)])]
    commands = [*(found[at].command for at in cuts), ""]
    return "".join(line + command for line, command in zip(lines, commands, strict=True)).strip()


def _ends_in_space(text: str) -> bool:
    return _as_shown(text).endswith(" ")


def with_boxes_joined(translation: str, source: str) -> tuple[str, bool]:
    """Leave as many `next`s as the source has. Also say whether it is certain which to leave."""
    pattern = re.compile(re.escape(NEXT), re.IGNORECASE)
    boxes, wanted = _split(translation, pattern), _split(source, pattern)
    if len(boxes) <= len(wanted):
        return translation, len(boxes) == len(wanted)
    cuts, is_certain = _true_cuts(boxes, wanted)
    groups = [boxes[start:end] for start, end in pairwise([0, *cuts, len(boxes)])]
    colors = set(_COLOR.findall(source))
    return NEXT.join(joined(_in_one_box(group, colors)) for group in groups), is_certain


def _true_cuts(boxes: list[str], wanted: list[str]) -> tuple[list[int], bool]:
    """Return the boxes at which the source's boxes start."""
    if len(wanted) == 1:
        return [], True
    # `fix` cuts after a space, and a cut within a sentence is hardly the source's. Nor was a cut
    # added where there are no words on one side.
    for seems_added in (_ends_in_space, _ends_midway):
        kinds = [
            [
                at
                for at in range(1, len(side))
                if not (seems_added(side[at - 1]) and bare(_COMMAND.sub("", side[at])))
            ]
            for side in (boxes, wanted)
        ]
        if len(kinds[0]) == len(kinds[1]) == len(wanted) - 1:
            return kinds[0], True
    if bare("".join(boxes)) == bare("".join(wanted)):
        ends = {end: at for at, end in enumerate(accumulate(len(bare(box)) for box in boxes), 1)}
        cuts = [ends.get(end, 0) for end in accumulate(len(bare(box)) for box in wanted[:-1])]
        if all(cuts):
            return cuts, True
    links = align(wanted, boxes)
    return [link.translated.start for link in links for at in link.source if at], False


def _ends_midway(text: str) -> bool:
    words = _COMMAND.sub("", text).strip()
    return bool(words) and not _SENTENCE_END.search(words[-8:])


def _in_one_box(boxes: list[str], source_colors: set[str]) -> list[str]:
    """`next` resets the colour, so a split box restates it, also one that was set elsewhere."""
    result: list[str] = []
    color = "0"
    for box in boxes:
        opening = _COLOR.match(box)
        own = [each for each in _COLOR.findall(box) if each not in source_colors]
        if opening and result and (opening[1] == color != "0" or own == [opening[1]]):
            result.append(box[opening.end() :])
        else:
            result.append("|color,0|" * (color != "0" and not opening) + box)
        color = ["0", *_COLOR.findall(box)][-1]
    return result
