"""What a translator can take with one key: other units' translations, and a plural to fill in."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from functools import lru_cache
from itertools import islice

from settext.bugfables.names import PLACEHOLDER
from settext.core.languages import CLDR_ORDER, plural_index
from settext.core.matching import likeness
from settext.editor import Json
from settext.markup.setup import Setup
from settext.markup.tokens import COMMAND, command_name
from settext.project.document.interface import CatalogSource, CatalogUnit, Placeholder
from settext.translation.glossary import WORD
from settext.yarn.line_parser import MARKUP
from settext.yarn.markup import categories_of_whole_numbers, form_name

_COMPARED = 24
_COMMON = 300
"""A word that more texts have says little about which of them are similar."""
_COMMANDS = {
    "settext": re.compile(f"{COMMAND.pattern}|{PLACEHOLDER.pattern}"),
    "yarn": re.compile(rf"(?<!\\)(?:{MARKUP})"),
}
_PLURAL = re.compile(
    r"\|\s*(?i:plural)\s*,[^,|]*,|\[\s*(plural|ordinal)\s.*?(value\s*=\s*[^\s/\]]+)"
)


class TranslationMemory:
    """It knows only the source, so it outlasts every edit and save."""

    def __init__(self, source: CatalogSource) -> None:
        self._glossary, self._commands = source.glossary, _COMMANDS[source.syntax]
        self._units = defaultdict[str, list[CatalogUnit]](list)
        self._having = defaultdict[str, list[str]](list)
        for unit in source.units:
            self._units[self._glossary.words[unit.id]].append(unit)
        for words in self._units:
            for word in set(WORD.findall(words.lower())):
                self._having[word].append(words)
        self._near, self._likeness = lru_cache(8)(self._near_to), lru_cache(256)(likeness)

    def _near_to(self, words: str) -> list[str]:
        """Return the texts that share its rarer words, the likeliest first."""
        holders = sorted((self._having[it] for it in set(WORD.findall(words.lower()))), key=len)
        shared = Counter({words: len(holders) + 1})
        shared.update(
            it for at, each in enumerate(holders) if at < 2 or len(each) <= _COMMON for it in each
        )
        return sorted(shared, key=lambda it: (-shared[it], abs(len(it) - len(words)), it))[:_COMMON]

    def similar(
        self, unit: CatalogUnit, has_text: Callable[[str], object]
    ) -> Iterator[tuple[float, CatalogUnit]]:
        """Yield the translated units like this one, each with its likeness."""
        own = self._glossary.words[unit.id]
        found = (
            (words, [it for it in self._units[words] if it.id != unit.id and has_text(it.id)])
            for words in self._near(own)
        )
        for words, units in islice((each for each in found if each[1]), _COMPARED):
            if score := self._likeness(own, words):
                yield from ((score, other) for other in units)

    def adapted(self, translation: str, theirs: str, ours: str) -> str:
        """Return the translation of one source with no command that is wrong for another."""
        old, new = self._kinds_in(theirs), self._kinds_in(ours)
        if not (gone := [it for it in old if it not in new]):
            return translation
        pairs = zip(gone, (it for it in new if it not in old), strict=False)
        swaps = {one: other for one, other in pairs if old[one] == new[other]}

        def kept(command: re.Match[str]) -> str:
            words = self._glossary.plain(command[0]).replace("◆", "")
            plural = _PLURAL.match(command[0])
            is_ours = command[0] in new or words == "\n" or (plural and plural[0] in ours)
            return command[0] if is_ours else words or swaps.get(command[0], "")

        return self._commands.sub(kept, translation)

    def _kinds_in(self, text: str) -> dict[str, str]:
        """One with no name, such as a value, goes by its first sign."""
        return {it[0]: command_name(it[1] or it[0][0]) for it in self._commands.finditer(text)}


def to_insert(placeholder: Placeholder, shown: Setup) -> Json:
    """A plural gets a blank for each form of the target language, and is known by its start."""
    text, language = placeholder.text, shown.area.language
    told = {**placeholder._asdict(), "start": text, "written": text}
    if not (plural := _PLURAL.match(text)):
        return told
    numbers, start = range(200), plural[0]
    if marker := plural[1]:
        start, needed = f"[{marker} {plural[2]}", categories_of_whole_numbers(marker, language)
        names = [name for name in CLDR_ORDER if name in (*needed, "other")]
        blank = next(it for it in ("% ", "%", "") if it in text) + "…"
        text = start + "".join(f' {name}="{blank}"' for name in names) + "/]"
        taken = (
            form_name(marker, {**dict.fromkeys(names, ""), "value": it}, language) for it in numbers
        )
        forms = [*map(names.index, taken)]
    elif shown.binder.dialect.has_rich_text:
        count = len(categories_of_whole_numbers("plural", language))
        forms = [plural_index(number, language, count) for number in numbers]
    else:
        forms = [number != 1 for number in numbers]
    count = len(names) if marker else max(forms) + 1
    examples = ([str(it) for it in numbers if forms[it] == form][:3] for form in range(count))
    meaning = "Forms for " + " / ".join(", ".join(each) or "fractions" for each in examples)
    text = text if marker else start + ",".join("…" * count) + "|"
    return {**told, "text": text, "meaning": meaning, "start": start}
