"""A translated file beside its source: which lines belong together, and how they differ."""

from bisect import bisect_right
from collections.abc import Iterator
from contextlib import suppress
from functools import cache, cached_property
from itertools import groupby
from pathlib import Path

from settext.bugfables.tables import FIELD_NAMES, Use
from settext.check.comparing import strings
from settext.check.comparing.strings import KnownNames, bare_words, commands_in, needs_translating
from settext.check.findings import Finding, TextRange
from settext.check.rules.translation import MISMATCH, UNTRANSLATED, Undone
from settext.core.alignment import Link
from settext.core.errors import SetTextError, excerpt
from settext.core.lists import grouped
from settext.core.matching import Verdict
from settext.core.source import Key, Place, Source, Span
from settext.markup.binding import Binder
from settext.script.script import Script
from settext.script.texts import field_uses, file_key, is_settext
from settext.translation.importing import line_pairs
from settext.translation.units import Unit, file_name, units_in_line

_SHIFT = ", which gives every later line the wrong id"
_START = Link(range(0), range(0))


class Comparison:
    def __init__(self, script: Script, original: Script, binder: Binder) -> None:
        self._script, self.original, self._binder = script, original, binder
        self._names = KnownNames(script, original, binder)
        self._name = file_name(original)
        self._units_in = cache(self._find_units)
        self._links: list[Link] = []
        self._filled: list[Link] = []
        """The links that have lines of the translation."""
        self._wanted: dict[Key, Source] = {}
        """The source's text for each line of `aligned` that can be compared."""
        self.aligned = script
        """The translation with each line under the id of its source, and at its own place."""
        if not is_settext(script):
            return
        if script.is_toml or original.is_toml:
            self._wanted = {each: original.source(each) for each in original if each in script}
        else:
            self._align()

    def _align(self) -> None:
        script, original = self._script, self.original
        ours, theirs = ([each.source(at).text for at in each] for each in (script, original))
        self._links = line_pairs(original, script, self._binder)
        self._filled = [link for link in self._links if link.translated]
        lines: dict[Key, Source] = {}
        for there, here, _ in self._links:
            for at in there:
                lines[at] = Source("", script.path, here.start + 1, 1, at)
            parts = ours[here.start : here.stop]
            # An Enter inside a command leaves nothing that can be read. A lost bar must be told.
            odd = [part.count("|") % 2 for part in parts]
            if here and there and (sum(odd) % 2 or not any(odd)):
                lines[there[0]] = lines[there[0]]._replace(text="\n".join(parts))
                text = "".join(theirs[there.start : there.stop])
                self._wanted[there[0]] = original.source(there[0])._replace(text=text)
        if any(here != there and there for there, here, _ in self._links):
            for at in range(len(lines), len(theirs)):
                lines[at] = Source("", script.path, len(ours) + 1, 1, at)
            own = range(max(len(theirs), self._links[-1].translated.stop), len(ours))
            self.aligned = script.with_lines(lines | {at: script.source(at) for at in own})

    def _link_of(self, line_id: Key) -> Link | None:
        """Return a line's link if lines have shifted. Empty lines at the end follow on."""
        if self.aligned is self._script:
            return None
        at = int(line_id)
        before = bisect_right(self._filled, at, key=lambda link: link.translated.start)
        there, here, verdict = link = self._filled[before - 1] if before else _START
        following = range(there.stop + at - here.stop, len(self.original))
        return link if at in here else Link(following, range(0), verdict)

    def id_at(self, line_id: Key) -> Key | None:
        """Return the id in `aligned` of one of the file's lines; None if it is one too many."""
        return next(iter(link.source), None) if (link := self._link_of(line_id)) else line_id

    def is_guess(self, line_id: Key) -> bool:
        return bool((link := self._link_of(line_id)) and link.verdict is Verdict.DOUBTFUL)

    def original_of(self, line_id: Key) -> Source | None:
        """Return the source's text for one of the file's lines."""
        at = self.id_at(line_id)
        return self.original.source(at) if at is not None and at in self.original else None

    def mismatches(self, only: Key | None = None) -> Iterator[Finding]:
        found = [*self._missing_keys(), *self._shifts()]
        former = tuple(self._unpaired_mismatches()) if found else ()
        yield from (each._replace(stands_for=former) for each in found)
        for line_id, theirs in self._wanted.items():
            ours = self.aligned.source(line_id)
            if only in (None, line_id) and ours.text != theirs.text:
                for finding in self._differences(ours, theirs):
                    yield finding._replace(original=theirs)

    def _missing_keys(self) -> Iterator[Finding]:
        if self._links or not is_settext(self._script):
            return
        below = 1
        for line_id in self.original:
            if line_id in self._script:
                ours = self._script.source(line_id)
                below = (ours.place(len(ours.text)).line or 0) + 1
            elif self.original[line_id].strip():
                yield self._missing(line_id, below, "")

    def _missing(self, line_id: Key, line: int, consequence: str) -> Finding:
        theirs = self.original.source(line_id)
        text = f"'{excerpt(theirs.text)}'" if theirs.text.strip() else "it is empty"
        message = f"id {line_id} of the source is missing{consequence}: {text}"
        place = Place(self._script.path, line, 1, line_id)
        advice = f"Put it back here, from {theirs.path}:{theirs.line}."
        lost = _lost(theirs, place, message, "Put it back at this line.")
        return lost._replace(tool_advice=advice, original=theirs)

    def _shifts(self) -> Iterator[Finding]:
        last = max((there.stop for there, here, _ in self._links if here and there), default=0)
        for verdict, stretch in groupby(self._links, lambda link: link.verdict):
            links = list(stretch)
            if verdict is Verdict.SAME:
                yield from self._shifts_in(links, last)
                continue
            first, end = links[0].translated.start + 1, links[-1].translated.stop
            where = f"lines {first} to {end}" if first < end else f"line {first}"
            advice = f"Compare {where} with the source, to see what is out of step."
            near = tuple(Place(self._script.path, line) for line in range(first - 1 or 1, end + 2))
            for each in self._shifts_in(links, last):
                message = f"{each.message} (a guess: the fault is in or beside {where})"
                see = f" See {it.path}:{it.line}." if (it := each.original) else ""
                yield each._replace(
                    message=message, hint=advice, tool_advice=advice + see, may_be_at=near
                )

    def _shifts_in(self, links: list[Link], last: int) -> Iterator[Finding]:
        script = self._script
        for is_extra, run in groupby(links, lambda link: not link.source):
            pairs = list(run)
            for there, here, _ in pairs[:1] if is_extra else pairs:
                shift = _SHIFT if there.stop < last else ""
                if is_extra:
                    which = "this line is" if len(pairs) == 1 else f"{len(pairs)} lines here are"
                    advice = "Remove it, or join it to the line above. Write |line| for a break."
                    message = f"{which} not in the source{shift}"
                    place, length = _whole(script.source(here[0]))
                    yield Finding(place, MISMATCH, message, hint=advice, length=length)
                elif not here and (shift or self.original[there[0]].strip()):
                    line = here.start + 1 if shift else max(here.start, there[0]) + 1
                    yield self._missing(there[0], line, shift)
                elif len(here) > 1:
                    message = f"a stray Enter has cut this line off the one above{shift}"
                    advice = "Join the lines again. Write |line| for a break."
                    place, theirs = script.source(here[1]).place(), self.original.source(there[0])
                    yield Finding(place, MISMATCH, message, hint=advice, length=0, original=theirs)
                elif len(there) > 1:
                    text = excerpt(self.original[there[1]])
                    message = f"the source's id {there[1]} has run into this{shift}: '{text}'"
                    advice = "Press Enter where its translation starts, or add it below."
                    place, theirs = script.source(here[0]).place(), self.original.source(there[1])
                    yield _lost(theirs, place, message, advice)._replace(
                        length=None, original=theirs
                    )

    def _unpaired_mismatches(self) -> Iterator[Place]:
        """Yield where lines differ if they go by id alone, as the first release's baselines do."""
        script = self._script
        for line_id in self.original:
            theirs = self.original.source(line_id)
            if line_id not in script:
                if theirs.text.strip():
                    yield Place(script.path, max(len(script), 1), 1, line_id)
                continue
            ours = script.source(line_id)
            if any(self._lacks(ours, theirs)):
                yield ours.place()
                continue
            with suppress(SetTextError):
                sides = [[*commands_in(it.text, Span(it), self._binder)] for it in (ours, theirs)]
                is_sound = all(each.call for side in sides for each in side)
                if is_sound and any(strings.logic_differences(sides[0], sides[1], ours.place())):
                    yield ours.place()

    def _lacks(self, ours: Source, theirs: Source) -> Iterator[Finding]:
        """Yield what is wrong with the line as a whole, or with the number of its fields."""
        uses = field_uses(self._script) or ()
        mine, wanted = ours.text.split("@"), theirs.text.split("@")
        if theirs.text.strip() and not ours.text.strip():
            message = f"this line is empty, and the source's is '{excerpt(theirs.text)}'"
            yield _lost(theirs, ours.place(), message, "Translate it, or copy the source's line.")
            return
        names = FIELD_NAMES.get(file_key(self._script.path), ())
        advice = "An @ ends a field. Keep one for each that the source has, and add none."
        for index, (use, field) in enumerate(zip(uses, theirs.fields(), strict=False)):
            is_needed = use is not Use.NOT_MARKUP and names[index] != "article"
            is_blank = index >= len(mine) or (is_needed and not mine[index].strip())
            if field.text.strip() and is_blank:
                message = f"field {index + 1} of the source is missing: '{excerpt(field.text)}'"
                yield _lost(field, ours.place(len(ours.text)), message, advice)
        if uses and len(mine) > max(len(wanted), len(uses)):
            message = f"this row has {len(mine)} fields, and the source's has {len(wanted)}"
            yield Finding(ours.place(), MISMATCH, message, hint=advice)

    def _differences(self, ours: Source, theirs: Source) -> Iterator[Finding]:
        uses = field_uses(self._script)
        if lacks := list(self._lacks(ours, theirs)):
            yield from lacks
        elif not uses:
            yield from strings.differences(ours, theirs, self._names)
        elif "\n" not in ours.text:
            for use, mine, wanted in zip(uses, ours.fields(), theirs.fields(), strict=False):
                if use is not Use.NOT_MARKUP:
                    yield from strings.differences(mine, wanted, self._names)
                if use in (Use.OTHER, Use.QUEST):
                    yield from strings.page_differences(mine, wanted)

    def untranslated(self, only: Key | None = None) -> tuple[list[Finding], int]:
        """Return a note for each unit whose words are the source's, and how many have words."""
        found, total = [], 0
        for line_id in self._wanted if only is None else self._wanted.keys() & {only}:
            ours, theirs = self.aligned.source(line_id), self.original.source(line_id)
            units, wanted = self._units_in(line_id)
            known = {bare_words(unit.text) for unit in wanted}
            # Breaks that were added since may have made other boxes of the same words.
            is_copy = strings.is_copy(ours, theirs)
            for unit in units:
                if needs_translating(words := bare_words(unit.text)):
                    total += 1
                    if words in known or (is_copy and not unit.depth):
                        message = f"'{excerpt(unit.text)}' is as in the source"
                        found.append(Finding(unit.place, UNTRANSLATED, message, Undone.SAME))
        return found, total

    def _find_units(self, line_id: Key) -> tuple[list[Unit], list[Unit]]:
        """Return the translation's units and the source's, which in a copied line are the same."""
        ours = theirs = units_in_line(self.aligned, line_id, self._binder, self._name)
        if self.aligned[line_id] != self.original[line_id]:
            theirs = units_in_line(self.original, line_id, self._binder, self._name)
        return ours, theirs

    @cached_property
    def paired_units(self) -> list[tuple[Unit, Unit]]:
        """Each unit with the source's. A line or field whose boxes differ counts as one unit."""
        pairs: list[tuple[Unit, Unit]] = []
        for line_id in self._wanted:
            mine, wanted = (grouped(units, _field) for units in self._units_in(line_id))
            for ours, theirs in ((mine[it], wanted[it]) for it in wanted if it in mine):
                if [it.id for it in ours] == [it.id for it in theirs]:
                    pairs += zip(ours, theirs, strict=True)
                else:
                    pairs.append((_as_one(ours), _as_one(theirs)))
        return pairs


def _field(unit: Unit) -> str:
    return unit.id.rpartition("#")[0]


def _as_one(units: list[Unit]) -> Unit:
    return units[0]._replace(text="\n".join(unit.text for unit in units))


def _lost(theirs: Source, place: Place, message: str, hint: str) -> Finding:
    return Finding(place, MISMATCH, message, hint=hint, length=0, counterpart=_whole(theirs))


def _whole(text: Source) -> TextRange:
    return TextRange(text.place(), len(text.text))


def missing_file(path: Path, original: Script) -> Finding:
    first = next((text for each in original if (text := original[each].strip())), "")
    return Finding(
        Place(str(path)),
        MISMATCH,
        "this file of the source is missing",
        hint="Translate a copy of the source's file, and save it under this name.",
        tool_advice=f"Translate a copy of {original.path}, which starts with '{excerpt(first)}'. "
        "If your mod holds only the files that it changes, name the rest with --base.",
        group="files",
        item=path.name,
    )
