"""Reads and prunes PyInstaller's graph of who imports whom."""

import re
from collections.abc import Sequence
from pathlib import Path
from types import CodeType
from typing import Any

from settext.freezing.words import names_in

# These import numpy where it happens to be installed, and work without it.
_WORK_WITHOUT_NUMPY = ("pygame", "PIL")
_PYGAME_ARRAYS = {"surfarray", "sndarray"}


def _package(node: Any) -> str:
    return str(node.identifier).partition(".")[0]


def is_imported(graph: Any, module: str) -> bool:
    return graph.find_node(module) is not None


def font_packages(graph: Any) -> set[str]:
    """Return those that the game imports of the family that our default font comes in."""
    return {name for name in map(_package, graph.nodes()) if name.startswith("fontpkg_")}


def game_code(graph: Any, folders: Sequence[str]) -> list[CodeType]:
    """Return the scripts, and the modules that are imported from the game's own folders."""

    def is_own(node: Any) -> bool:
        homes = (Path(folder, _package(node)) for folder in folders)
        file = Path(re.sub(r"\.pyw?$", "", node.filename))
        return type(node).__name__ == "Script" or any(map(file.is_relative_to, homes))

    return [node.code for node in graph.nodes() if node.code and is_own(node)]


def drop_unused_numpy(graph: Any) -> None:
    """numpy is 40 MB. It stays if any other module imports it, or uses pygame's arrays."""
    nodes = list(graph.nodes())
    others = (node for node in nodes if _package(node) not in ("pygame", "numpy"))
    if any(node.code and names_in(node.code) & _PYGAME_ARRAYS for node in others):
        return
    for node in nodes:
        if _package(node) in _WORK_WITHOUT_NUMPY:
            for imported in list(graph.outgoing(node)):
                if imported and _package(imported) == "numpy":
                    graph.removeReference(node, imported)
