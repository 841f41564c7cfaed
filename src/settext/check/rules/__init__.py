"""Every rule. `settext explain`, the report and docs/checks.md are written from these.

To add a check, define a `Rule` in one of this folder's modules, beside the function that finds it.
Write `yarn.tree` and import none of Yarn's modules, so that a check of SetText starts without them.
"""

from settext.check.findings import Rule
from settext.check.rules import display, faults, files, spelling, stories, translation, unity, voice

RULES = {
    rule.code: rule
    for module in (faults, display, files, translation, voice, stories, spelling, unity)
    for rule in vars(module).values()
    if isinstance(rule, Rule)
}
