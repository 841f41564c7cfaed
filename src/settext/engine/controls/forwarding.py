"""Lets an object show attributes of its parts, and its options, as its own."""

from typing import Any, Generic, TypeVar, cast

from settext.markup.errors import UsageError

_CONFIGURABLE = ("width", "height", "font", "language", "catalog", "breaking", "hyphenate")

_T = TypeVar("_T")


class Forwarded(Generic[_T]):
    """An attribute that parts of an object hold under the same name."""

    def __init__(self, *parts: str) -> None:
        self._parts = parts

    def __set_name__(self, owner: type, name: str) -> None:
        self._name = name

    def __get__(self, whole: object, owner: type | None = None) -> _T:
        value: Any = self if whole is None else getattr(getattr(whole, self._parts[0]), self._name)
        return cast(_T, value)

    def __set__(self, whole: object, value: _T) -> None:
        for part in self._parts:
            setattr(getattr(whole, part), self._name, value)


def with_options_as_attributes(owner: type[_T]) -> type[_T]:
    """Make `box.font = x` mean `box.configure(font=x)`, where it would else be ignored."""

    def attribute(name: str) -> property:
        def change(whole: Any, value: object) -> None:
            if value is None and name != "catalog":
                raise UsageError(f"{name} cannot be set to None; give the value to use")
            whole.configure(**{name: False if value is None else value})

        return property(lambda whole: whole.options.get(name), change)

    for name in _CONFIGURABLE:
        setattr(owner, name, attribute(name))
    return owner
