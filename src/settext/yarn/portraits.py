"""The expressions that a line gives its speaker: `#expression:angry` and `[expression=angry/]`."""

from collections.abc import Iterable, Sequence

from settext.yarn.markup import Attribute
from settext.yarn.values import text_of

MARKER = "expression"


def tagged_expression(tags: Iterable[str]) -> str | None:
    named = [tag.removeprefix(f"{MARKER}:") for tag in tags if tag.startswith(f"{MARKER}:")]
    return named[-1] or None if named else None


def expression_of(marker: Attribute) -> str | None:
    """A marker that names none goes back to the usual portrait."""
    return text_of(marker.properties.get(MARKER, "")) or None


def expression_changes(
    attributes: Sequence[Attribute], first: str | None
) -> list[tuple[int, int, str | None]]:
    """Return, in order, each change's offset, the position of its marker, and the expression.

    A marker that encloses words holds only for those. Its end has the position -1.
    """
    changes: list[tuple[int, int, str | None]] = []
    enclosing: list[tuple[int, str | None]] = []
    """Each with its end, and the expression to go back to."""

    def close(offset: float) -> None:
        while enclosing and enclosing[-1][0] <= offset:
            end, before = enclosing.pop()
            changes.append((max(end, changes[-1][0]), -1, before))

    for position, marker in enumerate(attributes):
        if marker.name == MARKER:
            close(marker.start)
            if marker.end > marker.start:
                enclosing.append((marker.end, changes[-1][2] if changes else first))
            changes.append((marker.start, position, expression_of(marker)))
    close(float("inf"))
    return changes
