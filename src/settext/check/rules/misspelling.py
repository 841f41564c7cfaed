"""What the rules say of a name that may be misspelt."""

from collections.abc import Iterable

from settext.markup.errors import excerpt


def suggestion(name: str, known: Iterable[str]) -> str:
    """Return the end of a message that offers the nearest known name, if one is near."""
    from difflib import get_close_matches

    nearest = get_close_matches(name[:80], known, n=1)
    return f"; did you mean '{excerpt(nearest[0], 40)}'?" if nearest else ""
