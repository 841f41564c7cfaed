"""Makes one finding of many that have one cure. Baselines know them singly, so this comes after."""

from collections import defaultdict
from collections.abc import Callable, Container, Sequence
from functools import partial

from settext.check.findings import Finding
from settext.check.rules import missing_glyph, translation

_FILES_NAMED = 10
_NODES_NAMED = 10
EACH = " Add --each to see them one by one."


def gathered(findings: Sequence[Finding], singly: Container[str] = ()) -> list[Finding]:
    """Put each group's summary where its first finding stood, except for the codes in `singly`."""
    groups: dict[tuple[str, str], list[Finding]] = defaultdict(list)
    for finding in findings:
        if finding.group and finding.rule.code not in singly:
            groups[finding.rule.code, finding.group].append(finding)
    summaries = {
        key: summary for key, group in groups.items() if (summary := _SUMMARIES[key[0]](group))
    }
    result = []
    for finding in findings:
        if (key := (finding.rule.code, finding.group)) not in summaries:
            result.append(finding)
        elif finding is groups[key][0]:
            result.append(summaries[key])
    return result


def _letters(group: list[Finding]) -> Finding | None:
    if len(group) == 1:
        return None
    letters = sorted({each.item for each in group})
    lines = len({each.place[:2] for each in group})
    listed = ", ".join(f"{letter} (U+{ord(letter):04X})" for letter in letters)
    where = f"in {lines} lines from here on" if lines > 1 else "in this line"
    return _summary(group, f"{group[0].group} lacks letters that are used {where}: {listed}")


def _texts(group: list[Finding]) -> Finding | None:
    message = f"{len(group):,} texts are {group[0].group}, and this is the first"
    return _summary(group, message) if len(group) > 1 else None


def _files(group: list[Finding]) -> Finding | None:
    if len(group) <= _FILES_NAMED:
        return None
    names = ", ".join(each.item for each in group[:_FILES_NAMED])
    more = len(group) - _FILES_NAMED
    return _summary(group, f"{len(group)} files of the source are missing: {names} and {more} more")


def _nodes(group: list[Finding], most_singly: int) -> Finding | None:
    if len(group) <= most_singly:
        return None
    names = ", ".join(each.item for each in group[:_NODES_NAMED])
    if (more := len(group) - _NODES_NAMED) > 0:
        names += f" and {more:,} more"
    return _summary(group, f"{len(group):,} nodes are {group[0].group}: {names}")


def _summary(group: list[Finding], message: str) -> Finding:
    rule = group[0].rule
    return group[0]._replace(message=message, rule=rule._replace(advice=rule.advice + EACH))


_SUMMARIES: dict[str, Callable[[list[Finding]], Finding | None]] = {
    missing_glyph.RULE.code: _letters,
    translation.UNTRANSLATED.code: _texts,
    translation.MISMATCH.code: _files,
    "unreached-node": partial(_nodes, most_singly=_NODES_NAMED),
    "unnamed-node": partial(_nodes, most_singly=1),
}
