"""Every rule. `settext explain` and docs/checks.md are written from these."""

from settext.check.rules import (
    faults,
    history_differs,
    missing_glyph,
    moved_id,
    never_set,
    open_effect,
    stories,
    too_many_letters,
    too_tall,
    too_wide,
    translation,
    unknown_color,
    unknown_expression,
)
from settext.check.rules import faults as unchecked

RULES = {
    rule.code: rule
    for rule in (
        *faults.FAULTS,
        too_wide.RULE,
        too_tall.RULE,
        missing_glyph.RULE,
        missing_glyph.NOT_SHOWN,
        too_many_letters.RULE,
        open_effect.RULE,
        unknown_color.RULE,
        unknown_expression.RULE,
        history_differs.RULE,
        never_set.RULE,
        moved_id.RULE,
        translation.MISMATCH,
        translation.OUTDATED,
        translation.UNTRANSLATED,
        unchecked.RULE,
        *stories.FAULTS,
    )
}
