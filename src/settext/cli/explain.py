"""Say what one of check's codes means. With no code, list them."""

import textwrap
from argparse import ArgumentParser, Namespace

from settext.check.checker import known_codes
from settext.check.rules import RULES
from settext.cli.output import say
from settext.core.errors import excerpt


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("code", nargs="?", help="such as too-wide")


def run(arguments: Namespace) -> int:
    if arguments.code is None:
        for rule in RULES.values():
            say(f"{rule.code:22}{rule.severity}")
        return 0
    known_codes([arguments.code])
    rule = RULES[arguments.code]
    example = [f"Example: {excerpt(rule.example, 90)}"] if rule.example else []
    parts = [
        f"{rule.code} ({rule.severity})",
        rule.explanation,
        *example,
        f"What to do: {rule.advice}",
    ]
    say("\n\n".join(textwrap.fill(part, 88) for part in parts))
    return 0
