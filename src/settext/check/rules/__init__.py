"""Every rule. `settext explain`, the report and docs/checks.md are written from these.

To add a check, define a `Rule` in one of this folder's modules, beside the function that finds it.
"""

from settext.check.findings import Rule
from settext.check.rules import display, faults, files, stories, translation, unity, voice

RULES = {
    rule.code: rule
    for module in (faults, display, files, translation, voice, stories, unity)
    for rule in vars(module).values()
    if isinstance(rule, Rule)
}
