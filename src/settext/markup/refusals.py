"""The one way to refuse a value that a program gives: "NAME must be WANTED, not VALUE"."""

from typing import Any

from settext.markup.errors import UsageError, excerpt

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
