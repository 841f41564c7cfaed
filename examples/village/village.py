"""Walk with the arrow keys; press Enter beside someone to talk, and Tab to change the language.

The words are in village.yarn, and in German in village.de.po.
"""

import math
from array import array
from dataclasses import dataclass
from pathlib import Path

import pygame

from settext import Script, State
from settext.pygame import DialogueBox

WIDTH, HEIGHT, GROUND = 960, 600, 300
GERMAN = Path(__file__).with_suffix(".de.po")


@dataclass
class Critter:
    x: float
    color: str
    node: str = ""
    hop: float = 0.0

    def draw(self, screen):
        y = GROUND - 26 - 40 * math.sin(math.pi * self.hop)
        pygame.draw.ellipse(screen, "#4d7a5e", (self.x - 24, GROUND - 6, 48, 12))
        for side in (-1, 1):
            pygame.draw.line(
                screen, "#33261c", (self.x + 8 * side, y), (self.x + 18 * side, y - 42), 3
            )
        pygame.draw.aacircle(screen, "#33261c", (self.x, y), 28)
        pygame.draw.aacircle(screen, self.color, (self.x, y), 25)
        for side in (-1, 1):
            pygame.draw.aacircle(screen, "#33261c", (self.x + 9 * side, y - 4), 3)


class Village:
    def __init__(self):
        self.script = Script.load(Path(__file__).with_suffix(".yarn"))
        self.state = State()
        self.is_german = False
        self.box = DialogueBox(state=self.state, scale=0.9, on_bleep=make_bleep())
        self.player = Critter(100, "#f6c945")
        self.people = {
            "Mira": Critter(400, "#d9c2f0", "Mira"),
            "Odo": Critter(760, "#7cc4e8", "Odo"),
        }
        self.font = pygame.Font(None, 26)

    def neighbour(self):
        return next(
            (each for each in self.people.values() if abs(each.x - self.player.x) < 90), None
        )

    def handle_event(self, event):
        if event.type == pygame.KEYDOWN and event.key == pygame.K_TAB:
            self.is_german = not self.is_german
            self.box.configure(catalog=GERMAN if self.is_german else False)
        if self.box.handle_event(event) or self.box.active:
            return
        if (
            event.type == pygame.KEYDOWN
            and event.key == pygame.K_RETURN
            and (other := self.neighbour())
        ):
            self.box.show(self.script[other.node])
            self.box.speaker_x = round(other.x)

    def update(self, seconds):
        for event in self.box.update(seconds):
            if event.command == "hop":
                self.people[event.who].hop = 1.0
        for each in self.people.values():
            each.hop = max(each.hop - 2.5 * seconds, 0)
        if not self.box.active:
            keys = pygame.key.get_pressed()
            step = 320 * seconds * (keys[pygame.K_RIGHT] - keys[pygame.K_LEFT])
            self.player.x = pygame.math.clamp(self.player.x + step, 30, WIDTH - 30)

    def draw(self, screen):
        screen.fill("#3d4a7a")
        screen.fill("#5f9371", (0, GROUND - 20, WIDTH, HEIGHT))
        for post in (690, 822):
            screen.fill("#6b4a30", (post, GROUND - 130, 8, 120))
        for stripe in range(8):
            screen.fill(
                ("#e8604c", "#fff4e0")[stripe % 2], (680 + 20 * stripe, GROUND - 150, 20, 34)
            )
        for each in (*self.people.values(), self.player):
            each.draw(screen)
        if self.state.flags.get("has_lantern"):
            pygame.draw.aacircle(screen, "#fff3a8", (self.player.x + 34, GROUND - 22), 10)
        hint = "Enter: talk" if self.neighbour() else "Left and Right: walk"
        hint = "Enter: confirm    X: skip    Left: go back" if self.box.active else hint
        hint += "    Tab: English" if self.is_german else "    Tab: Deutsch"
        coins = self.state.vars.get("coins", 0)
        screen.blit(self.font.render(f"Coins: {coins}      {hint}", True, "white"), (16, 14))
        self.box.draw(screen)


def make_bleep():
    if not pygame.mixer.get_init():
        return None
    wave = (round(2500 * math.sin(sample / 24) * (1 - sample / 3000)) for sample in range(3000))
    sound = pygame.mixer.Sound(buffer=array("h", wave))
    return lambda speaker: sound.play()


def main():
    pygame.init()
    screen, clock, village = pygame.display.set_mode((WIDTH, HEIGHT)), pygame.Clock(), Village()
    while not pygame.event.get(pygame.QUIT):
        for event in pygame.event.get(exclude=pygame.QUIT):
            village.handle_event(event)
        village.update(clock.tick(60) / 1000)
        village.draw(screen)
        pygame.display.flip()


if __name__ == "__main__":
    main()
