"""The harbour's sounds. It has no actors, so it makes a clip of babble for each voiced line."""

import math
import re
import wave
from array import array
from functools import cache
from random import Random

import pygame

RATE = 11025
PITCHES = {"Mira": 260, "Gull": 620}
"""Who has a voice. Odo has none, so his lines bleep."""
VOWELS = (800, 1200), (500, 1900), (320, 2300), (500, 900), (350, 800)
"""The two frequencies that stand out in a, e, i, o and u."""


@cache
def syllable(pitch, vowel):
    overtones = [
        (each, sum(1 / (1 + ((each - peak) / 150) ** 2) for peak in vowel))
        for each in range(pitch, 3000, pitch)
    ]
    samples, length = array("h"), RATE // 7
    for at in range(length):
        level = sum(share * math.sin(math.tau * each * at / RATE) for each, share in overtones)
        samples.append(round(1500 * level * math.sin(math.pi * at / length)))
    return samples.tobytes()


def record(story_file, pattern):
    """Write a clip for each line and language, to the path that the box will look for."""
    lines = re.findall(r"(\w+): (.*?) #.*?line:(\w+)", story_file.read_text(encoding="utf-8"))
    for language in ("en", "ja", "ar"):
        for speaker, words, line_id in lines:
            if speaker in PITCHES:
                path = pattern.parent / pattern.name.format(language=language, id=line_id)
                babble(path, PITCHES[speaker], len(words.split()) + 1)


def babble(path, pitch, syllables):
    dice = Random(path.name)
    path.parent.mkdir(exist_ok=True)
    with wave.open(str(path), "wb") as clip:
        clip.setparams((1, 2, RATE, 0, "NONE", ""))
        for _ in range(syllables):
            clip.writeframes(syllable(pitch * dice.choice((7, 8, 9)) // 8, dice.choice(VOWELS)))


def bleep(pitch):
    if not pygame.mixer.get_init():
        return None
    rate, _, channels = pygame.mixer.get_init()
    tone = (1500 * math.sin(math.tau * pitch * at / rate) for at in range(rate // 30))
    samples = array("h", (round(each) for each in tone for _ in range(channels)))
    return pygame.mixer.Sound(buffer=samples)
