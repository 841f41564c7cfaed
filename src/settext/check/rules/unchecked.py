from settext.check.findings import Rule, Severity

RULE = Rule(
    "unchecked",
    Severity.WARNING,
    "The checker reached its limit on the ways of arriving at this line, with different sizes, "
    "effects or text kept in the box. Some of the line's boxes were not measured.",
    "Clear the box, or reset the size, before jumping to this line.",
    "",
)
