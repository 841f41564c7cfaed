from settext.check.findings import Plain, Rule, Severity

RULE = Rule(
    "unchecked",
    Severity.WARNING,
    "The checker reached its limit on the ways of arriving at this line, with different sizes, "
    "effects or text kept in the box. Some of the line's boxes were not measured.",
    "Clear the box, or reset the size, before jumping to this line.",
    "",
    Plain(
        "A text was only partly measured",
        "So many ways lead to this text that not all could be tried. It may overflow on one of "
        "the others.",
        "Look at it in the game. Or start it with |blank|, which clears the box.",
    ),
)
