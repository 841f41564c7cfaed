"""Says what to install when a subcommand needs an extra."""

from importlib.util import find_spec

from settext.markup.errors import UsageError


def require(module: str, extra: str, purpose: str) -> None:
    if find_spec(module) is None:
        command = f'pip install ".[{extra}]"'
        raise UsageError(f"{purpose} needs settext[{extra}]; in settext's folder, run: {command}")
