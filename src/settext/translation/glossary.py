"""A source's terms: the names in the game's tables, the speakers, and those of `settext.toml`.

The glossary is made from the source alone, and asks for translations as it needs them, so one
serves every version of a catalog. No dictionary is used. A name is found by its capitals, and its
translation by the stems of its words.
"""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cached_property, lru_cache
from typing import Any, NamedTuple

from settext.bugfables.names import PLACEHOLDER
from settext.core.languages import UNSPACED, for_language, language_tag
from settext.fonts.font import count_words
from settext.markup.commands import LINE_BREAKS
from settext.markup.tokens import COMMAND, command_name
from settext.translation.catalog import is_name_id
from settext.translation.pairing import AnyUnit
from settext.translation.units import VALUES
from settext.yarn.line_parser import CHOICES, MARKUP, TAG, tag_name

TERM_FIELDS = {
    "items.name": "item",
    "badgename.name": "medal",
    "skills.name": "skill",
    "enemytattle.name": "enemy",
    "discoveries.name": "discovery",
    "boardquests.author": "character",
    "areanames": "place",
}
_ROW = re.compile(r":\d+(\.\w+)?#1$")
_SAMPLE = 20
"""How many of the units that name a term show whether translators keep it as it is."""

_WIDE = rf"{UNSPACED}\uac00-\ud7af"  # Korean writes its particles on to the word.
WORD = re.compile(rf"[+{_WIDE}]|[^\W_{_WIDE}]+")
"""Where spaces do not tell words or their particles apart, each letter counts as one.

So does a plus, which tells `Defense +` from plain defense.
"""
_PLURAL = re.compile(r"(?<=.[^aeiou])(?:ies|ie|y)$|(?<=..[sxzho])es?$|(?<=..[^s])s$")
_VES = re.compile("(?<=ea|oa|ie|[eo]l|ni|wi)(?:ves|fe)$")
_STOP = re.compile("[.!?,]")
_IN_SENTENCE = re.compile(r"[\w,;◆]\s*[(\"“„«']?$")
_BETWEEN_SENTENCES = re.compile(r"(?<=[^.][.!?؟])\s+(?=\S)|(?<=[。！？])\s*(?=\w)")
_MARKUP = re.compile(rf"\\(.)|{MARKUP}")
_FORM = re.compile(r'(?<!value)=(?:"([^"]*)"|([^\s/\]]+))')

TranslationOf = Callable[[str], str | None]
"""Gives the translation that is in use for a unit's id."""


def plain_settext(text: str, forms: slice = slice(None)) -> str:
    """Return a unit's words, with these forms of a plural, and a sign for each value."""

    def shown(command: re.Match[str]) -> str:
        name, given = command_name(command[0]), command[0][1:-1].partition(",")[2].split(",")
        if name in ("plural", "ruby"):
            return "/".join(given[1:][forms]) if name == "plural" else given[0]
        return "\n" if name in LINE_BREAKS else "◆" * (name in VALUES or name == "anstring")

    return PLACEHOLDER.sub("◆", COMMAND.sub(shown, text))


def markup_name(markup: str) -> str:
    """Return the name of the marker that something opens or closes, as a `Marker` has it."""
    tag = TAG.fullmatch(markup)
    return f"<{tag_name(tag)}>" if tag else re.split(r"[^\w-]", markup.lstrip("[/ "))[0]


def plain_yarn(text: str, forms: slice = slice(None)) -> str:
    def shown(markup: re.Match[str]) -> str:
        if (name := markup_name(markup[0])) in CHOICES:
            return "/".join(map("".join, _FORM.findall(markup[0])[forms]))
        if name in ("br", "<br>"):
            return "\n"
        return markup[1] or "◆" * markup[0].endswith(("}", "/]"))

    return re.sub(r"\{\d+\}", "◆", _MARKUP.sub(shown, text))


PLAIN = {"settext": plain_settext, "yarn": plain_yarn}


def word_counts(units: Iterable[AnyUnit], syntax: str, language: str) -> dict[str, int]:
    """Return the words of each unit's source, by id. Of a plural's forms, one is read."""
    return {it.id: count_words(PLAIN[syntax](it.text, slice(-1, None)), language) for it in units}


def with_sentences(words: str) -> dict[int | None, str]:
    """Return a text under None, and its sentences by number if it has several."""
    parts = _BETWEEN_SENTENCES.split(words)
    return {None: words, **dict(enumerate(parts if parts[1:] else ()))}


def kind_of(id: str) -> str | None:
    """Say what a unit is the name of, if it is a name."""
    return "character" if is_name_id(id) else TERM_FIELDS.get(_ROW.sub(r"\1", id).lower())


class Term(NamedTuple):
    text: str
    kind: str
    """Such as `item` or `character`."""
    ids: tuple[str, ...] = ()
    """The units that are this term and no more."""
    given: tuple[str, ...] = ()
    """The translations that the settings allow."""


class Glossary:
    def __init__(
        self,
        units: Iterable[tuple[str, str, str]],
        plain: Callable[[str], str],
        own: Mapping[str, Any],
        language: str,
    ) -> None:
        """Each unit is an id, a text and a speaker. `own` is the `[terms]` table."""
        self.plain, self.language = plain, language
        self.words, self.speakers = dict[str, str](), dict[str, str]()
        ids, kinds = defaultdict[str, list[str]](list), dict[str, str]()
        for id, text, speaker in units:
            self.words[id], self.speakers[id] = (words := plain(text).strip()), speaker
            if (kind := kind_of(id)) or words in own:
                ids[words].append(id)
                kinds.setdefault(words, kind or "term")
        kinds = dict.fromkeys(filter(None, self.speakers.values()), "character") | kinds
        self.terms: list[Term] = []
        self._by_words = defaultdict[tuple[str, ...], list[Term]](list)
        self._lengths = defaultdict[str, set[int]](set)
        for text, kind in (dict.fromkeys(own, "term") | kinds).items():
            if own.get(text) is False or sum(map(str.isalpha, text)) < 2 or "◆" in text:
                continue
            by_tag = {language_tag(tag): forms for tag, forms in own.get(text, {}).items()}
            forms = for_language(by_tag, language) or ()
            given = (forms,) if isinstance(forms, str) else tuple(forms)
            defining = tuple(id for id in ids[text] if kind_of(id) or not given)
            self.terms.append(term := Term(text, kind, defining, given))
            key = tuple(map(_singular, _words_of_name(text)))
            self._by_words[key].append(term)
            self._lengths[key[0]].add(len(key))
        self._own, self.names = own, {term.text for term in self.terms}

    def terms_in(self, id: str) -> list[Term]:
        """Return those that a unit names. Of two that overlap, the longer counts."""
        text = self.words[id]
        keys = tuple(map(_singular, WORD.findall(text)))
        if self._lengths.keys().isdisjoint(keys):
            return []
        words, found, end = list(WORD.finditer(text)), dict[str, Term](), 0
        for at, key in enumerate(keys):
            for length in sorted(self._lengths.get(key, ()), reverse=True) if at >= end else ():
                terms = self._by_words.get(keys[at : at + length], ())
                run = words[at : at + length]
                if named := [it for it in terms if self._is_named(it, run)]:
                    written = text[run[0].start() : run[-1].end()]
                    term = next((it for it in named if it.text == written), named[0])
                    found[term.text], end = term, at + length
                    break
        return [term for term in found.values() if id not in term.ids]

    def _is_named(self, term: Term, words: list[re.Match[str]]) -> bool:
        """Tell the item Key from any key, and from the word at the start of a sentence."""
        text, start, own = words[0].string, words[0].start(), _words_of_name(term.text)
        if _STOP.search(text, start, words[-1].end()) and not _STOP.search(term.text):
            return False
        if len(own) > 1:
            pairs = zip(own[1:], words[1:], strict=True)
            return all(it[0][0].isupper() for name, it in pairs if name[0].isupper())
        if not own[0][0].isupper():
            return term.text in self._own or not own[0].islower()
        if (word := words[0][0])[0].islower():
            return False
        is_marked = not word.isupper() and _IN_SENTENCE.search(text, max(start - 4, 0), start)
        return bool(is_marked) or _singular(word) not in self._common_words

    @cached_property
    def repeats(self) -> dict[tuple[str, str], list[tuple[str, int | None]]]:
        """By words and speaker, where they stand: as a whole unit, or as its nth sentence."""
        places = defaultdict(list)
        for id, words in self.words.items():
            for at, part in with_sentences(words).items():
                places[" ".join(part.split()), self.speakers[id]].append((id, at))
        return places

    @cached_property
    def _common_words(self) -> set[str]:
        words = set(WORD.findall("\n".join(self.words.values())))
        return {_singular(word) for word in words if word.islower()}

    @cached_property
    def _uses(self) -> dict[str, list[str]]:
        uses = defaultdict(list)
        for id in self.words:
            for term in self.terms_in(id):
                uses[term.text].append(id)
        return uses

    def translations(self, term: Term, translation_of: TranslationOf) -> list[str]:
        """Return the allowed ones. A term that has none stays as it is, if most lines keep it."""
        own = (" ".join(self.plain(it).split()) for it in map(translation_of, term.ids) if it)
        if forms := list(dict.fromkeys(filter(WORD.search, (*term.given, *own)))):
            return forms
        uses = ((id, translation_of(id)) for id in self._uses.get(term.text, [])[:_SAMPLE])
        done = [words for id, it in uses if it and (words := self.plain(it)) != self.words[id]]
        kept = sum(has_form(words, term.text) for words in done)
        return [term.text] if kept >= max(3, len(done) * 0.75) else []

    def as_tbx(self, translation_of: TranslationOf, source_language: str, language: str) -> bytes:
        """Return the terms as TermBase eXchange, the format of Weblate's glossaries."""
        from xml.etree.ElementTree import Element, SubElement, indent, tostring  # Slow to load.

        root = Element("martif", {"type": "TBX", "xml:lang": source_language})
        about = SubElement(SubElement(SubElement(root, "martifHeader"), "fileDesc"), "sourceDesc")
        SubElement(about, "p").text = "settext"
        body = SubElement(SubElement(root, "text"), "body")
        for term in self.terms:
            if term.kind == "character" and not (term.ids or term.given or term.text in self._uses):
                continue  # Players never read this speaker's name.
            entry = SubElement(body, "termEntry")
            SubElement(entry, "descrip", type="definition").text = term.kind
            forms = self.translations(term, translation_of) or [""]
            for tag, texts in ((source_language, [term.text]), (language, forms)):
                side = SubElement(entry, "langSet", {"xml:lang": tag})
                for text in texts:  # XML cannot hold control characters.
                    SubElement(SubElement(side, "tig"), "term").text = re.sub("[\0-\37]", " ", text)
        indent(root)
        return bytes(tostring(root, "UTF-8", xml_declaration=True))


@lru_cache(maxsize=1 << 16)
def _singular(word: str) -> str:
    """Return what a word shares with its English plural."""
    return _PLURAL.sub(lambda end: "y" * (end[0][0] in "iy"), _VES.sub("f", word.casefold()))


def _words_of_name(name: str) -> list[str]:
    words = WORD.findall(name)
    return words[1:] if words[1:] and words[0].lower() == "the" else words


# Finding a term's translation in a translated sentence

_VOWELS = "aeiouyаеиоуыэюяіїєαεηιουω"
_ENDING = re.compile(rf"(?<=..)[{_VOWELS}ь]+$|(?<=...)[{_VOWELS}][rsnmσ]$")
_LAST_SYLLABLE = re.compile(rf"(.+?)([aeoео]?)([^{_VOWELS}]*)")
_SOFTENED = {"k": "[kc]", "g": "(?:g|d?z)", "t": "[tc]", "h": "[hz]", "к": "[кцч]", "г": "[гзж]"}


def folded(text: str) -> str:
    """Drop case and accents, which change with a word's form: `Apfel`, `Äpfel`; `miód`, `miodu`."""
    letters = unicodedata.normalize("NFKD", text.casefold().replace("ł", "l").replace("ı", "i"))
    return unicodedata.normalize("NFC", re.sub("[\u0300-\u036f\xad]", "", letters))


def has_form(words: str, name: str) -> bool:
    """Say whether a text has each word of a name, in any order, inflected or in a compound."""
    text = folded(words)
    return all(stem.search(text) for stem in _stems(name))


@lru_cache(maxsize=1 << 13)
def _stems(name: str) -> list[re.Pattern[str]]:
    words = [it for it in re.split(r"[\s\-‐'’・·.,:!?()\"«»„“”「」]+", name) if it]
    # Articles and prepositions change with the sentence.
    small = {it for it in words if len(it) < 4 and it.islower()} | {
        it for it in words[:-1][:1] if it.lower() in _ARTICLES
    }
    return [re.compile("|".join(_spellings(folded(it)))) for it in {*words} - small or words]


_ARTICLES = {"the", "der", "die", "das", "el", "la", "los", "las", "le", "les", "l", "il", "o", "a"}


def _spellings(word: str) -> Iterator[str]:
    if word == word.upper():  # It has no case, and particles are written on to it.
        yield r"\s*".join(map(re.escape, re.sub("^ال|ة$", "", word) or word))
        return
    yield re.escape(word) + r"\b"
    stem = _ENDING.sub("", word)
    found = _LAST_SYLLABLE.fullmatch(stem)
    head, vowel, tail = found.groups() if found else (stem, "", "")
    # The last vowel may change or drop out, and the last consonant soften: `zamek`, `zamku`.
    middle = "(?:i?[aeoеоь])?" if vowel and tail else vowel
    last = _SOFTENED.get(tail[-1:], re.escape(tail[-1:]))
    head = head.removesuffix("i") if vowel and tail else head
    between = "(?:i?e|[ео])?" * (len(tail) > 1)
    yield r"\b" * (len(stem) < 4) + re.escape(head) + middle + re.escape(tail[:-1]) + between + last
