"""The one family of errors. Each names its cause and, where there is one, its place."""

from collections.abc import Iterable, Sequence
from typing import Any, Self

from settext.core.source import Place


class SetTextError(Exception):
    """A fault in a script, file or option."""

    code = "error"

    def __init__(self, cause: str, place: Place | None = None) -> None:
        super().__init__(cause)
        self.cause = cause
        self.place = place

    def at(self, place: Place) -> Self:
        """Give the error this place, unless it has a nearer one."""
        self.place = self.place or place
        return self

    def __str__(self) -> str:
        return f"{self.place}: {self.cause}" if self.place else self.cause


class UnclosedCommandError(SetTextError):
    code = "unclosed-command"


class UnknownCommandError(SetTextError):
    code = "unknown-command"


class BadArgumentError(SetTextError):
    code = "bad-argument"


class MissingLineError(SetTextError, LookupError):
    code = "missing-line"


class NotAtHandError(MissingLineError):
    """The line may well exist, in a file that was not loaded."""


class RunawayError(SetTextError):
    """The script would never end, or is past one of the limits."""

    code = "endless-loop"


class FileError(SetTextError):
    """A file cannot be read, or does not hold what it should."""

    def __init__(self, cause: str, place: Place | None = None, *, plain: str = "") -> None:
        super().__init__(cause, place)
        self.plain = plain or cause
        """For someone who has the file, but no settext. Any advice follows a semicolon."""


class UsageError(SetTextError, ValueError):
    """An option or a call makes no sense."""


class OptionError(UsageError):
    """Names the option at fault, so that its line in `settext.toml` can be the place."""

    def __init__(self, option: str, cause: str) -> None:
        super().__init__(cause)
        self.option = option


class LostPlaceError(SetTextError):
    """A saved dialogue's place is not in today's script for certain. The rest of it is here."""

    def __init__(
        self,
        cause: str,
        place: Place | None = None,
        state: Any = None,
        history: Sequence[Any] = (),
        events: Sequence[Any] = (),
    ) -> None:
        super().__init__(cause, place)
        self.state = state
        """The saved `State`."""
        self.history = list(history)
        """The passages that were read, as `Dialogue.history` has them."""
        self.events = list(events)
        """Those that typing had reached, and the host had not collected."""

    def __str__(self) -> str:
        return self.cause  # It names the line, as it was when it was saved.


def excerpt(text: str, limit: int = 60) -> str:
    """Shorten a user's text for quoting in a message."""
    return text if len(text) <= limit else text[: limit - 3] + "..."


Field = tuple[object, ...]
"""The keys that lead to a value, such as `("frames", 0, "fill")`."""


class FieldError(UsageError):
    def __init__(self, field: Field, fault: str) -> None:
        self.field = ".".join(map(str, field))
        super().__init__(f"{excerpt(self.field, 80)} {fault}")


def refusal(field: Field, wanted: str, value: object) -> FieldError:
    return FieldError(field, f"must be {wanted}, not {excerpt(repr(value))}")


def of_type(field: Field, value: Any, kind: Any, wanted: str) -> Any:
    if not isinstance(value, kind):
        raise refusal(field, wanted, value)
    return value


def require(name: str, value: object, is_right: bool, wanted: str) -> None:
    if not is_right:
        raise refusal((name,), wanted, value)


_CONTROLS = {code: chr(0x2400 + code) for code in range(0x20) if code != ord("\n")}
_CONTROLS |= dict.fromkeys(range(0x7F, 0xA0), "\ufffd")


def printable(text: str) -> str:
    """Return text with each control character but the line feed as a one-cell picture."""
    return text if text.isprintable() else text.translate(_CONTROLS)


_WORDS = "no one two three four five six seven eight nine ten eleven twelve"


def count(number: int, noun: str) -> str:
    return f"{number} {_plural(number, noun)}"


def spelt(number: int, noun: str) -> str:
    """Return "three letters", but "40 letters"."""
    words = _WORDS.split()
    return f"{words[number] if number < len(words) else number} {_plural(number, noun)}"


def first_few(names: Sequence[str], most: int = 5) -> str:
    more = len(names) - most
    return ", ".join(names[:most]) + f" and {more} more" * (more > 0)


def _plural(number: int, noun: str) -> str:
    return noun if number == 1 else f"{noun}s"


def suggestion(name: str, known: Iterable[str], otherwise: str = "", form: str = "'{}'") -> str:
    """Return the end of a message: an offer of the nearest known name, if one is near."""
    from difflib import get_close_matches

    if nearest := get_close_matches(name[:80], known, n=1):
        return f"; did you mean {form.format(excerpt(nearest[0], 80))}?"
    return otherwise and f"; {otherwise}"
