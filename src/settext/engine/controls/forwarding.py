"""Lets an object show an attribute of its parts as its own."""

from typing import Any, Generic, TypeVar, cast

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
