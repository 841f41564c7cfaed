"""Tells PyInstaller what a game that uses settext needs. No game imports this."""

from pathlib import Path


def hook_folders() -> list[str]:
    """PyInstaller finds this by the `pyinstaller40` entry point."""
    return [str(Path(__file__).with_name("hooks"))]
