"""The rules that need a translation's source. `check/comparing` finds their faults."""

from enum import StrEnum

from settext.check.findings import Finding, Rule, Severity
from settext.core.errors import first_few


class Undone(StrEnum):
    """The ways in which a text is not translated yet."""

    SAME = "the same as in the source"
    EMPTY = "empty"
    FOR_REVIEW = "marked for review"
    ABSENT = "not in the catalog"


_FILES_NAMED = 10
_LACKS_NAMED = 5


def _missing_files(group: list[Finding]) -> str | None:
    names = first_few([each.item for each in group], _FILES_NAMED)
    is_long = len(group) > _FILES_NAMED
    return f"{len(group)} files of the source are missing: {names}" if is_long else None


def _undone(group: list[Finding]) -> str | None:
    message = f"{len(group):,} texts are {group[0].group}, and this is the first"
    return message if len(group) > 1 else None


MISMATCH = Rule(
    "translation-mismatch",
    Severity.ERROR,
    "With `--against SOURCE`: the translation lacks a file, line, field or value of the source, "
    "or has one too many; its jumps, checks, prompts, scenes or changes of state differ; a comma "
    "cuts a bubble or a label; or a name or keyword was translated. Words, boxes, layout, style "
    "and the order of values may differ freely, and a speaker may be any that the source knows. "
    "In a catalog: a translation that the build cannot use.",
    "Copy the source's commands, in the same order and on the same line.",
    title="The translation does not match its source",
    meaning="Words are yours to change, but the game also needs the source's lines, commands and "
    "values. Here one is missing, added or changed, so the game would do something else or show "
    "the wrong text.",
    remedy="Compare what is marked, and copy the source's commands exactly. Keep each text on the "
    "line that it has in the source.",
    remedy_in_catalog="Compare what is marked, and copy the source's commands and values exactly. "
    "Until then, players see the source's words here.",
    summary=_missing_files,
)

OUTDATED = Rule(
    "source-changed",
    Severity.WARNING,
    "In a catalog: a translation is of words that the source has changed or removed since they "
    "were extracted, so the build does not use it.",
    "Run 'settext extract' again. It keeps the translation, and marks it for review.",
    title="The source has changed",
    meaning="These words were changed or removed in the source after you got them, so your "
    "translation may no longer fit, or be used.",
    remedy="Ask whoever sent you this report for an updated catalog, and send them yours. Your "
    "translations are kept, and those to look at again are marked.",
)

UNTRANSLATED = Rule(
    "untranslated",
    Severity.NOTE,
    "With `--against SOURCE`: a box, option, bubble or field has the source's own words or, in a "
    "catalog, is absent, empty or marked for review. One note counts each kind; `--each` names "
    "them all.",
    "Translate it, unless it reads the same in your language.",
    title="Not translated yet",
    meaning="Players would see the source's words here.",
    remedy="Translate the text, unless it reads the same in your language.",
    remedy_in_catalog="Translate the text, unless it reads the same in your language. If it is "
    'marked for review ("Needs work" or "fuzzy"), read it again and clear the mark. If it is not '
    "in your catalog, ask for an updated one.",
    summary=_undone,
)


def _lacking(group: list[Finding]) -> str | None:
    message = f"{group[0].group}, which {len(group):,} translations lack, and this is the first"
    return message if len(group) > _LACKS_NAMED else None


def _guess(code: str, severity: Severity, title: str, meaning: str, remedy: str) -> Rule:
    """Make a rule whose findings may be right as they are."""
    accept = f"{remedy} If it is right, add 'accept: {code}' to the unit's notes."
    explanation = f"With `--against SOURCE`: {meaning[0].lower()}{meaning[1:]}"
    return Rule(code, severity, explanation, accept, title, meaning, remedy, accept)


TERM_DIFFERS = _guess(
    "term-differs",
    Severity.WARNING,
    "A name is not the one in the glossary",
    "The source names an item, a place, a character or another term, and the translation does not "
    "have that term's translation in any form. Players may not know what is meant.",
    "Use the same name here as elsewhere.",
)._replace(summary=_lacking)

TWO_TRANSLATIONS = _guess(
    "two-translations",
    Severity.NOTE,
    "One sentence has two translations",
    "The same speaker says the same thing elsewhere, and it is translated in other words there. "
    "Replies of up to three words may differ, and so may punctuation and the endings of words.",
    "Choose one translation for both.",
)

NUMBER_DIFFERS = _guess(
    "number-differs",
    Severity.WARNING,
    "A number has changed",
    "A number of the source is gone, and the translation has another. Numbers may be written as "
    "words, in other digits or with other separators.",
    "Write the source's number.",
)

LOST_QUESTION = _guess(
    "lost-question-mark",
    Severity.NOTE,
    "A question mark is lost",
    "The source asks a question, and the translation has no question mark of any script. Languages "
    "that ask without one, such as Japanese and Thai, are left alone.",
    "End the question with its mark.",
)

DOUBLED_SPACE = _guess(
    "doubled-space",
    Severity.NOTE,
    "A space is doubled",
    "The translation shows two spaces in a row, and the source does not.",
    "Remove one of the spaces.",
)
