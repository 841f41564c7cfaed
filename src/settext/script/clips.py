"""Which file holds a line's voice, by a pattern such as `voice/{language}/{id}.ogg`."""

import glob
import os
import re
from collections.abc import Iterator

from settext.core.files import located
from settext.layout.passage import Passage

PATTERN = 'a path with {id} and perhaps {language}, such as "voice/{language}/{id}.ogg"'

# Windows takes the names at the end for devices, whatever follows their dot.
_UNSAFE = re.compile(
    r"(?<=\w)([:#])(?=\w)|[^\w-]|^(?=(?:con|prn|aux|nul|com\d|lpt\d)(?:$|[:#])).", re.IGNORECASE
)


def is_pattern(text: str) -> bool:
    fields = set(re.findall(r"\{\{|\}\}|\{\w*\}|[{}]", text))
    return "{id}" in fields and fields <= {"{id}", "{language}", "{{", "}}"}


def clip_id(passage: Passage) -> str:
    """A shadow has its source's. A string that is in no script has none."""
    shadowed = (tag.removeprefix("shadow:") for tag in passage.tags if tag.startswith("shadow:"))
    return next(shadowed, "" if passage.id.startswith("#") else passage.id)


def file_name(id: str) -> str:
    """`Mill:3#2` gives `Mill.3.2`. Any other sign but `-` and `_` is written as in a URL."""
    return _UNSAFE.sub(lambda it: "." if it[1] else "%" + it[0].encode().hex("%").upper(), id)


def clip_paths(pattern: str, id: str, language: str) -> Iterator[str]:
    """Yield where a clip may be: under `de-AT`, and then under `de`."""
    while id and language:
        yield pattern.format(id=file_name(id), language=file_name(language))
        language = language.rpartition("-")[0]


def find_clip(pattern: str, id: str, language: str) -> str | None:
    paths = (os.fspath(located(each)) for each in clip_paths(pattern, id, language))
    return next(filter(os.path.isfile, paths), None)


def wildcard(pattern: str, language: str = "*") -> str:
    return glob.escape(pattern).format(id="*", language=language)
