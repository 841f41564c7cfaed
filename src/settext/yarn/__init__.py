"""Stories in Yarn: reading them, checking them and running them. Nothing here lays text out."""

from importlib import import_module
from types import ModuleType
from typing import TYPE_CHECKING

__all__ = ["faults", "library", "line_parser", "markup", "scanner", "tags", "tree"]

if TYPE_CHECKING:
    from settext.yarn import faults, library, line_parser, markup, scanner, tags, tree
else:

    def __getattr__(name: str) -> ModuleType:
        """Let the rules of `check` name `yarn.tree` and its like, which SetText never loads."""
        if name not in __all__:
            raise AttributeError(f"module '{__name__}' has no attribute '{name}'")
        return import_module(f"{__name__}.{name}")
