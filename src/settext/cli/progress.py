"""Shows how far long work has come."""

import sys
import time
from collections.abc import Iterator, Sequence
from typing import TypeVar

Item = TypeVar("Item")

_QUIET_SECONDS = 0.7


def progress(items: Sequence[Item], doing: str, *, into_logs: bool = True) -> Iterator[Item]:
    """Yield the items, and count them on standard error once that takes a while."""
    is_live = sys.stderr.isatty()
    due, has_shown = time.monotonic() + _QUIET_SECONDS, False
    for done, item in enumerate(items):
        if (is_live or into_logs) and time.monotonic() >= due:
            print(
                f"{doing}: {done} of {len(items)}", end="\r" if is_live else "\n", file=sys.stderr
            )
            due, has_shown = time.monotonic() + (0.1 if is_live else 3), True
        yield item
    if has_shown:
        print(f"{doing}: {len(items)} of {len(items)}", file=sys.stderr)
