"""The strings and names in compiled code, which tell what it may use."""

from collections.abc import Iterable, Iterator
from types import CodeType


def _constants(value: object) -> Iterator[object]:
    yield value
    if isinstance(value, CodeType | tuple | frozenset):
        for part in value.co_consts if isinstance(value, CodeType) else value:
            yield from _constants(part)


def strings_in(modules: Iterable[CodeType]) -> set[str]:
    """Return the literals, the fixed parts of f-strings, and the keywords of calls."""
    return {each for each in _constants(tuple(modules)) if isinstance(each, str)}


def names_in(module: CodeType) -> set[str]:
    """Return the globals, attributes and imports."""
    functions = (each for each in _constants(module) if isinstance(each, CodeType))
    return {part for each in functions for name in each.co_names for part in name.split(".")}
