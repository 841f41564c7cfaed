"""Imports a translation that exists as script files, unit by unit.

Its lines are paired with the source's, and the breaks that only made the text fit are taken out.
Then it is split into units as the source is. Whatever is in doubt is marked for review.
"""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import accumulate, pairwise, takewhile
from typing import NamedTuple

from settext.core.alignment import Link, Piece, align
from settext.core.errors import SetTextError
from settext.core.languages import UNSPACED_SIGN
from settext.core.lists import grouped
from settext.core.matching import Verdict
from settext.core.source import Key, Place, Source
from settext.markup.binding import Binder
from settext.markup.spec import Category
from settext.markup.tokens import COMMAND, CommandToken, Token, tokenize
from settext.markup.values import Role
from settext.script.links import link_graph, with_roles_of
from settext.script.script import Script
from settext.script.texts import field_uses
from settext.translation.applying import wording
from settext.translation.catalog import Entry
from settext.translation.glossary import plain_settext
from settext.translation.units import Unit, bound, file_name, units_in_line

_NEXT = "|next|"
_LINE = re.compile(r"\|(?:pause|unpause|shop|library)?line\|", re.IGNORECASE)
_COLOR = re.compile(r"\|color,([^|]*)\|", re.IGNORECASE)
_SENTENCE_END = re.compile(r"[.!?…。！？~♪—-]\W*$")
_NEARBY = 12
"""How many of a translation's breaks are tried for one of the source's."""
_FREE = re.compile(r"(next|blank|break)$|f?wait|mothfly")
"""The commands that translators add and drop, besides styles and grammar."""
_COMMANDS = re.compile(r"(?: *\|[^|]+\|)+")
_EDGE = 200
"""How far from a unit its styles are looked for."""

_SHIFTED = "the files' lines are out of step here"
_UNSURE = "the lines here differ so much from the source's that they may be out of step"
_OTHER_LOGIC = "this line's commands or fields are not the source's"
_OTHER_BOXES = "this line's boxes are not the source's"
_MOVED_COMMAND = "a command has moved into or out of the words"
_NO_PARTNER = "the source has no such line"
_UNPAIRED = "an unpaired bar"


class Imported(NamedTuple):
    """A translation for a unit, or else words that have none, which become an obsolete entry."""

    entry: Entry
    place: Place
    doubt: str = ""


class _PairedLine(NamedTuple):
    """A translated line, and the source's line that it stands for."""

    source_id: Key | None
    text: str
    place: Place
    doubt: str = ""


def imported_from(source: Script, translated: Script, binder: Binder) -> Iterator[Imported]:
    name, importer = file_name(source), _Importer(binder, bool(field_uses(source)))
    lines = list(_paired_lines(source, translated, binder))
    rejoined = {
        line.source_id: importer.rejoined(line.text, source.source(line.source_id).text)
        for line in lines
        if line.source_id is not None
    }
    # Read in the source's place, the translation's units get the source's ids.
    texts = {key: rejoined.get(key, ("", ""))[0] for key in source}
    standing_in = source.with_lines(
        {key: Source(text, source.path, *source.source(key)[2:5]) for key, text in texts.items()}
    )
    with_roles_of(source, standing_in)
    for source_id, text, place, doubt in lines:
        original = "" if source_id is None else source.source(source_id).text
        if text == original or not text.strip():
            continue
        lacks_units = source_id is None
        if source_id is not None:
            ours = units_in_line(source, source_id, binder, name)
            theirs = units_in_line(standing_in, source_id, binder, name)
            difference = rejoined[source_id][1]
            if not {unit.id for unit in theirs} <= {unit.id for unit in ours}:
                difference = difference or _OTHER_BOXES
            doubt = doubt or difference
            pairs = _paired_units(ours, theirs, is_alike=not difference)
            for unit, parts in pairs:
                if found := importer.translation(unit, parts):
                    entry = Entry(unit.id, unit.text, found[0], bool(doubt or found[1]))
                    yield Imported(entry, place, doubt or found[1])
            is_left = sum(len(parts) for _, parts in pairs) < len(theirs)
            lacks_units = is_left or importer.may_hide_words(text, original)
        if lacks_units:
            line_id = place.line_id if source_id is None else source_id
            whole = Entry(f"{name}:{line_id}#", original.strip(), text.strip(), is_obsolete=True)
            yield Imported(whole, place, doubt)


def with_imported(
    entries: Sequence[Entry], imported: Sequence[Imported]
) -> tuple[list[Entry], list[Imported]]:
    """Fill the empty entries, and keep rivals as obsolete. Also return what is new."""
    result = list(entries)
    places = {each.id: at for at, each in enumerate(entries) if not each.is_obsolete}
    known = {(each.source, _bare(each.translation)) for each in entries if each.is_obsolete}
    added = []
    for new, place, doubt in imported:
        old = None if new.is_obsolete else result[places[new.id]]
        if old and _bare(old.translation) == _bare(new.translation):
            continue
        if old and old.translation:
            new = new._replace(is_obsolete=True, needs_review=False)
            doubt = f"the catalog has another translation of {new.id}, which stays"
        if new.is_obsolete and (new.source, _bare(new.translation)) in known:
            continue
        note = f"Taken over: {doubt}." if doubt else ""
        if old and not new.is_obsolete:
            result[places[new.id]] = old._replace(
                translation=new.translation,
                needs_review=new.needs_review,
                notes="\n".join(filter(None, (old.notes, note))),
            )
        else:
            result.append(new._replace(notes=note))
        added.append(Imported(new, place, doubt))
    return result, added


def line_pairs(source: Script, translated: Script, binder: Binder) -> list[Link]:
    """Say which lines of a translated file belong to which of its source.

    At a file's end, empty lines are in no link, nor are added ones that the file leads to.
    """
    sides = [[script.source(at).text for at in script] for script in (source, translated)]
    if added := {at + 1 for at in range(len(source), len(translated)) if sides[1][at].strip()}:
        targets = (link.target for link in link_graph(translated, binder).links)
        if added <= {each.line for each in targets if each.path == translated.path}:
            del sides[1][len(source) :]
    for side in sides:
        while side and not side[-1].strip():
            side.pop()
    ours, theirs = ({*map(_spelling, "".join(side).split("|"))} for side in sides)
    shared = ours & theirs
    # Where a bar is lost, a command is known by its name and the bar that it has left.
    names = "|".join(map(re.escape, sorted(binder.commands, key=len, reverse=True)))
    command = rf"(?:{names})(?:,[^| ]{{0,99}})?"
    any_command = re.compile(rf"\|?((?<=\|){command}|{command}(?=\|))\|?")
    wording_only = Category.STYLE, Category.GRAMMAR
    free = {name for name, spec in binder.commands.items() if spec.category in wording_only}

    def read(line: str) -> Piece:
        parts, words, marks = line.split("|"), "", set[str]()
        if len(parts) % 2 == 0:
            parts = ["", "|", *any_command.split(line)]
        for at, part in enumerate(parts):
            if at % 2 == 0:
                words += part
                continue
            name = (spelling := _spelling(part)).partition(",")[0]
            if not (name in free or _FREE.match(spelling)):
                # What only one file has, such as a translated speaker, tells no lines apart.
                marks.add(spelling if spelling in shared else name)
        if "@" in words:
            marks.add("@" * words.count("@"))
        return Piece(words.strip(), frozenset(marks))

    return align(sides[0], sides[1], read)


def _spelling(command: str) -> str:
    return command.partition(",@")[0].replace(" ", "").lower()


def _bare(text: str) -> str:
    """Return a text without spaces and line breaks, for comparing."""
    return "".join("".join(_split(text, _LINE)).split())


def _split(text: str, command: re.Pattern[str]) -> list[str]:
    """Split at a command, and not at a word that stands between two others."""
    parts: list[list[str]] = [[]]
    for token in COMMAND.split(text):
        if command.fullmatch(token):
            parts.append([])
        else:
            parts[-1].append(token)
    return ["".join(each) for each in parts]


def _joined(parts: Sequence[str]) -> str:
    """Join what a break divided, with a space where the language has one."""
    result, last = [], ""
    for part in parts:
        words = plain_settext(part, forms=slice(1))
        first = words[:1]
        is_tight = last in "-—/" or re.search(UNSPACED_SIGN, last + first)
        if first.strip() and last.strip() and not is_tight:
            result.append(" ")
        result.append(part.lstrip(" ") if last in (" ", "\n") else part)
        last = words[-1:] or last
    return "".join(result)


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
    commands = (token for token in COMMAND.findall(text) if _LINE.fullmatch(token))
    ends = list(accumulate(len(_bare(part)) for part in parts))
    return [
        _Break(command, end / (ends[-1] or 1), _ends_in_space(part), _ends_midway(part))
        for command, part, end in zip(commands, parts, ends, strict=False)
    ]


def _without_layout_lines(translation: str, source: str) -> str:
    """Where the source has breaks, keep their likes, and any other that looks deliberate."""
    parts, found, wanted = _split(translation, _LINE), _breaks(translation), _breaks(source)
    if len(found) <= len(wanted):
        return translation
    kept = {
        at
        for at, each in enumerate(found)
        if wanted and _bare(parts[at]) and not (each.follows_space or each.is_midway)
    }
    start = 0
    for number, model in enumerate(wanted):
        free = range(start, len(found) - len(wanted) + number + 1)[:_NEARBY]
        best = min((found[at].distance(model), at) for at in free)[1]
        kept.add(best)
        start = best + 1
    cuts = sorted(kept)
    lines = [_joined(parts[a + 1 : b + 1]) for a, b in pairwise([-1, *cuts, len(found)])]
    commands = [*(found[at].command for at in cuts), ""]
    return "".join(line + command for line, command in zip(lines, commands, strict=True)).strip()


def _ends_in_space(text: str) -> bool:
    return plain_settext(text).endswith((" ", "\n"))


def _with_boxes_joined(translation: str, source: str) -> tuple[str, bool]:
    """Leave as many `next`s as the source has. Also say whether it is certain which to leave."""
    pattern = re.compile(re.escape(_NEXT), re.IGNORECASE)
    boxes, wanted = _split(translation, pattern), _split(source, pattern)
    if len(boxes) <= len(wanted):
        return translation, len(boxes) == len(wanted)
    cuts, is_certain = _true_cuts(boxes, wanted)
    groups = [boxes[start:end] for start, end in pairwise([0, *cuts, len(boxes)])]
    colors = set(_COLOR.findall(source))
    return _NEXT.join(_joined(_in_one_box(group, colors)) for group in groups), is_certain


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
                if not (seems_added(side[at - 1]) and _bare(COMMAND.sub("", side[at])))
            ]
            for side in (boxes, wanted)
        ]
        if len(kinds[0]) == len(kinds[1]) == len(wanted) - 1:
            return kinds[0], True
    if _bare("".join(boxes)) == _bare("".join(wanted)):
        ends = {end: at for at, end in enumerate(accumulate(len(_bare(box)) for box in boxes), 1)}
        cuts = [ends.get(end, 0) for end in accumulate(len(_bare(box)) for box in wanted[:-1])]
        if all(cuts):
            return cuts, True
    links = align(wanted, boxes)
    return [link.translated.start for link in links for at in link.source if at], False


def _ends_midway(text: str) -> bool:
    words = COMMAND.sub("", text).strip()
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
            result.append(box if opening or color == "0" else f"|color,0|{box}")
        color = ["0", *_COLOR.findall(box)][-1]
    return result


def _paired_lines(source: Script, translated: Script, binder: Binder) -> Iterator[_PairedLine]:
    theirs = [translated.source(key) for key in translated]
    if source.is_toml or translated.is_toml:
        for key, line in zip(translated, theirs, strict=True):
            place = line.place()._replace(line_id=key)
            source_id, doubt = (key, "") if key in source else (None, _NO_PARTNER)
            yield _PairedLine(source_id, line.text, place, doubt)
        return
    links = line_pairs(source, translated, binder)
    for there, here, verdict in links:
        if here:
            text, doubt = _joined([theirs[at].text for at in here]), ""
            if not there:
                doubt = _NO_PARTNER
            elif verdict is not Verdict.SAME or len(there) != len(here):
                in_step = _UNPAIRED if text.count("|") % 2 else _UNSURE
                doubt = in_step if there == here else _SHIFTED
            yield _PairedLine(there[0] if there else None, text, theirs[here[0]].place(), doubt)
    for line in theirs[links[-1].translated.stop if links else 0 :]:
        yield _PairedLine(None, line.text, line.place(), _NO_PARTNER)


def _paired_units(
    ours: Sequence[Unit], theirs: Sequence[Unit], *, is_alike: bool
) -> list[tuple[Unit, list[Unit]]]:
    """Pair by id, or else by order and length among the units of one kind."""

    def kind(unit: Unit) -> str:
        stem, _, numbers = unit.id.rpartition("#")
        return unit.id if is_alike else stem + re.sub(r"[\d.]", "", numbers)

    pairs, translated = [], grouped(theirs, kind)
    for name, left in grouped(ours, kind).items():
        right = translated[name]
        links = align([unit.text for unit in left], [unit.text for unit in right])
        pairs += [(left[a[0]], right[b.start : b.stop]) for a, b, _ in links if a and b]
    return pairs


class _Importer:
    def __init__(self, binder: Binder, is_table: bool) -> None:
        self._binder, self._is_table = binder, is_table
        self._faulty = {_UNPAIRED}
        self._key = cache(self._read_key)

    def _read_key(self, written: str) -> str:
        """Return a command's spelling without any words in it, or nothing if it is not logic."""
        command, key = bound(CommandToken(written, Source(written)), self._binder), written
        for each in sorted(command.nested(), key=lambda it: -it.offset):
            key = key[: each.offset] + key[each.offset + len(each.text) :]
        if command.fault:
            self._faulty.add(key)
            return key
        return key.lower() if command.is_logic and key.lower() != _NEXT else ""

    def _pieces(self, text: str) -> list[tuple[str, str]]:
        """Split a line into logic, each with its key, and what lies between, with none."""
        try:
            tokens = self._binder.tokenize(text)
        except SetTextError:
            return [("", ""), (text, _UNPAIRED), ("", "")]
        pieces: list[tuple[str, str]] = []
        between: list[str] = []
        for token in tokens:
            if isinstance(token, CommandToken):
                found = [(token.text, self._key(token.text))]
            elif self._is_table:
                found = [(it, "@" if it == "@" else "") for it in re.split("(@)", token.text)]
            else:
                found = [(token.text, "")]
            for written, key in found:
                if key:
                    pieces += [("".join(between), ""), (written, key)]
                    between = []
                else:
                    between.append(written)
        return [*pieces, ("".join(between), "")]

    def logic(self, text: str) -> tuple[str, ...]:
        return tuple(key for _, key in self._pieces(text) if key)

    def may_hide_words(self, text: str, source: str) -> bool:
        """Say whether logic that differs can hold words: a label, a field or a faulty command."""
        ours, theirs = Counter(self.logic(source)), Counter(self.logic(text))
        return any("@" in key or key in self._faulty for key in (ours - theirs) + (theirs - ours))

    def rejoined(self, text: str, source: str) -> tuple[str, str]:
        """Return a line with the source's boxes, and what is in doubt about that."""
        if text == source:
            return text, ""
        ours, theirs = self._pieces(source), self._pieces(text)
        keys = [key for _, key in theirs]
        if [key for _, key in ours] != keys or _UNPAIRED in keys:
            return text, _OTHER_LOGIC
        parts = [
            (written, True) if key else _with_boxes_joined(written, original)
            for (original, _), (written, key) in zip(ours, theirs, strict=True)
        ]
        is_certain = all(each for _, each in parts)
        return "".join(part for part, _ in parts), "" if is_certain else _OTHER_BOXES

    def translation(self, unit: Unit, parts: Sequence[Unit]) -> tuple[str, str] | None:
        """Return a unit's translation and what is in doubt about it, unless it is the source."""
        text, doubt = self._renumbered(unit, parts)
        if len(parts) == 1 and not unit.depth:
            text = self._with_edge_styles(text, unit, parts[0])
        if _bare(text) == _bare(unit.text):
            return None
        # A build can put breaks back only where the text area is known.
        if unit.role is not Role.LABEL:
            text = _without_layout_lines(text, unit.text)
        errors = wording(unit, text, self._binder).errors
        return text, errors[0].message if errors else doubt

    def _numbered(self, unit: Unit) -> list[str]:
        commands = (unit.line.text[start:end] for start, end in unit.numbered)
        return [each.lower() if unit.depth else "".join(self.logic(each)) for each in commands]

    def _renumbered(self, unit: Unit, parts: Sequence[Unit]) -> tuple[str, str]:
        """Give commands the source's numbers. Those that it lacks go, and those it has come."""
        wanted, found = self._numbered(unit), [key for it in parts for key in self._numbered(it)]
        text = _joined([part.text for part in parts])
        if wanted == found and len(parts) == 1:
            return text, ""
        keys, done, result = iter(found), 0, []
        for token in COMMAND.split(text):
            if not re.fullmatch(r"\|\d+\|", token):
                result.append(token)
            elif (key := next(keys, None)) in wanted[done : done + 20]:
                reached = wanted.index(key, done) + 1
                result += [f"|{number}|" for number in range(done + 1, reached + 1)]
                done = reached
        result += [f"|{number}|" for number in range(done + 1, len(wanted) + 1)]
        return "".join(result), _MOVED_COMMAND

    def _with_edge_styles(self, text: str, unit: Unit, translated: Unit) -> str:
        """Keep a style around the translation's words, unless the source has it there too."""
        (our_lead, our_trail), (lead, trail) = map(self._edge_styles, (unit, translated))
        whole = lead + text + trail
        if whole.startswith(our_lead) and whole.endswith(our_trail):
            return whole[len(our_lead) : len(whole) - len(our_trail)]
        return text

    def _edge_styles(self, unit: Unit) -> tuple[str, str]:
        """Return the styles right before a unit, and right after. Line breaks are left out."""
        start, end = unit.extent
        before = _COMMANDS.match(unit.line.text[max(start - _EDGE, 0) : start][::-1])
        after = _COMMANDS.match(unit.line.text[end : end + _EDGE])
        lead = self._styles(tokenize(before[0][::-1] if before else "")[::-1])[::-1]
        return "".join(lead), "".join(self._styles(tokenize(after[0] if after else "")))

    def _styles(self, tokens: Sequence[Token]) -> list[str]:
        commands = (bound(each, self._binder) for each in tokens if isinstance(each, CommandToken))
        styles = takewhile(lambda each: each.category is Category.STYLE, commands)
        return [each.text for each in styles if each.is_lasting_style]
