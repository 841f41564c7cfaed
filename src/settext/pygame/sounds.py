"""Plays the bleeps that a theme gives as files."""

import pygame

from settext.markup.errors import UsageError
from settext.markup.source import Place


class Sounds:
    def __init__(self) -> None:
        self._loaded: dict[tuple[str, object], pygame.mixer.Sound] = {}

    def play(self, path: str) -> None:
        """With no mixer, as on a machine without speakers, do nothing."""
        mixer = pygame.mixer.get_init() if pygame.mixer else None
        if not mixer:
            return
        if (path, mixer) not in self._loaded:
            try:
                self._loaded[path, mixer] = pygame.mixer.Sound(path)
            except (OSError, pygame.error) as error:
                raise UsageError(f"cannot load this bleep: {error}", Place(path)) from None
        self._loaded[path, mixer].play()
