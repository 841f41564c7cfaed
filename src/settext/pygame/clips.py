"""Plays voice clips on channels that are added to the mixer, so the game keeps all of its own."""

import pygame

from settext.core.errors import UsageError
from settext.core.source import Place

_last_clips: dict[int, "_Clip"] = {}
"""By the number of each channel that was added."""


def load_sound(path: str, kind: str) -> "pygame.mixer.Sound":
    try:
        return pygame.mixer.Sound(path)
    except (OSError, pygame.error) as error:
        raise UsageError(f"cannot load this {kind}: {error}", Place(path)) from None


def play_clip(path: str, volume: float) -> "_Clip | None":
    """With no mixer, as on a machine without speakers, do nothing."""
    if not (pygame.mixer and pygame.mixer.get_init()):
        return None
    sound, count = load_sound(path, "voice clip"), pygame.mixer.get_num_channels()
    number = next((at for at, clip in _last_clips.items() if not clip.playing), count)
    pygame.mixer.set_num_channels(max(count, number + 1))
    sound.set_volume(volume)
    pygame.mixer.Channel(number).play(sound)
    _last_clips[number] = _Clip(sound, number)
    return _last_clips[number]


class _Clip:
    """Once it has ended, its channel may have another sound, or the mixer may be gone."""

    def __init__(self, sound: "pygame.mixer.Sound", channel: int) -> None:
        self._sound, self._channel = sound, channel

    @property
    def playing(self) -> bool:
        has_channel = pygame.mixer.get_init() and self._channel < pygame.mixer.get_num_channels()
        return bool(has_channel) and pygame.mixer.Channel(self._channel).get_sound() is self._sound

    def pause(self) -> None:
        if self.playing:
            pygame.mixer.Channel(self._channel).pause()

    def resume(self) -> None:
        if self.playing:
            pygame.mixer.Channel(self._channel).unpause()

    def stop(self) -> None:
        if self.playing:
            self._sound.stop()

    def set_volume(self, volume: float) -> None:
        if self.playing:
            self._sound.set_volume(volume)
