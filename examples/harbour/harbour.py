"""A pixel-art game of 320 by 180, whose dialogue and menu are one Yarn story in two DialogueBoxes.

Left and Right walk, Enter talks, and Tab opens the menu, also in mid-sentence. In a dialogue, Left
goes back, L opens the backlog, Ctrl skips what you have read, and H hides the box. To see a font of
yours, such as a BMFont, name it on the command line. Needs: pip install ".[examples]"
"""

import json
import sys
from pathlib import Path

import art
import fontpkg_noto_kufi_arabic
import pygame
import voices

from settext import Dialogue, Script, State
from settext.draw import Character, Frame, Theme
from settext.pygame import DialogueBox

HERE = Path(__file__).parent
ARABIC_FONT = Path(fontpkg_noto_kufi_arabic.__file__).parent / "files/NotoKufiArabic[wght].ttf"
BARKS = {"Mira": "MiraAlone", "Gull": "Gull", "Odo": "OdoAlone"}


def make_theme():
    def portraits(draw):
        return {each: draw(each) for each in ("calm", "happy", "worried")}

    rope = Frame(image=art.frame(), borders=4, tiled=True, ink=art.CREAM)
    page = 52, 26, 216, 126
    letter = Frame(
        image=art.paper(), borders=8, tiled=True, ink=art.INK, rect=page, keeps_lines=True
    )
    return Theme(
        pixel=True,
        frames={0: rope, "letter": letter},
        padding=(4, 1),
        accent=art.GOLD,
        colors={"clue": art.GOLD},
        icons={"coin": art.coin()},
        characters={
            "Mira": Character(color=art.GOLD, portraits=portraits(art.mira)),
            "Odo": Character(
                color="#8fd0ff", bleep=voices.bleep(330), portraits=portraits(art.odo), side="right"
            ),
        },
    )


class Harbour:
    def __init__(self, home, fonts=(), read=()):
        """`home` is the folder for saves and voice clips."""
        self.home, self.fonts, self.story = home, fonts, Script.load(HERE / "story.yarn")
        self.scenery, self.people, self.time = art.scenery(), art.people(), 0.0
        self.world = {"x": 120, "sardines": 0, "has_oil": False, "is_lit": False}
        headers = {title: self.story.headers(title) for title in self.story}
        self.places = {title: int(each["x"]) for title, each in headers.items() if "x" in each}
        theme, clips = make_theme(), home / "voice" / "{id}.{language}.wav"
        voices.record(HERE / "story.yarn", clips)
        self.box = DialogueBox(
            self.story["Start"],
            rect=(4, 120, 312, 57),
            text_size=12,
            theme=theme,
            speakers=lambda name: self.rect_of(name).midtop if name in self.people else None,
            font=fonts,
            read=read,
            voice=clips,
            saliency="best_least_recently_seen",
            rollback=True,
            reversible=["pile"],
            on_rollback=self.undo,
        )
        self.menu = DialogueBox(
            text_size=10,
            theme=theme.replace(choices=(90, 8, 140, 110), line_spacing=1.3),
            font=[ARABIC_FONT],
            backlog_size=0,
            rollback=True,
            functions={"is_saved": lambda slot: self.file_of(slot).exists()},
        )

    def rect_of(self, name):
        x = {**self.places, "you": self.world["x"], "Gull": 173}[name]
        return self.people[name].get_rect(midbottom=(x, 93 if name == "Gull" else 107))

    def handle_event(self, event):
        key = event.key if event.type == pygame.KEYDOWN else None
        if key == pygame.K_TAB:
            self.menu.show(self.story["Options"])
        elif self.menu.active:
            self.menu.handle_event(event)
        elif self.box.handle_event(event):
            pass
        elif key == pygame.K_h:
            self.box.hidden = self.box.active and not self.box.hidden
        elif key == pygame.K_RETURN and not self.box.active:
            for title, x in self.places.items():
                if abs(x - self.world["x"]) < 28:
                    self.box.barks.clear()
                    self.box.show(self.story[title])

    def update(self, seconds):
        self.time += seconds
        for event in self.menu.update(seconds):
            self.obey(event)
        if self.menu.active:
            return
        for event in self.box.update(seconds):
            self.obey(event)
        if not self.box.active:
            self.walk(seconds)

    def walk(self, seconds):
        keys = pygame.key.get_pressed()
        x = self.world["x"] + 70 * seconds * (keys[pygame.K_RIGHT] - keys[pygame.K_LEFT])
        self.world["x"] = pygame.math.clamp(x, 8, 312)
        for name, title in BARKS.items():
            if abs(self.rect_of(name).centerx - x) < 80:
                self.box.bark(self.story[title])  # It plays once, until you have been away.

    def obey(self, event):
        """Carry out one of the commands that settext.toml declares."""
        match event.command:
            case "pile":
                self.world["sardines"] += event.count
            case "give_oil":
                self.world["has_oil"] = True
            case "light":
                self.world.update(has_oil=False, is_lit=True)
            case "save":
                self.save(event.slot)
            case "load":
                self.load(event.slot)
            case "text_size":
                self.box.text_size = event.pixels
            case "language":
                self.set_language(event.tag)
            case "choice_time":
                self.box.choice_time = event.factor
            case "auto":
                self.box.auto_advance = not self.box.auto_advance

    def undo(self, events):
        self.world["sardines"] -= sum(event.count for event in events)

    def set_language(self, tag):
        catalog = tag != "en" and HERE / f"story.{tag}.po"
        self.box.configure(catalog=catalog, font=[ARABIC_FONT] if tag == "ar" else self.fonts)
        self.menu.configure(catalog=catalog)

    def file_of(self, slot):
        return self.home / f"slot{slot}.json"

    def save(self, slot):
        box = self.box
        talk = {"dialogue": box.dialogue.save()} if box.active else {"state": box.state.save()}
        self.file_of(slot).write_text(json.dumps({"world": self.world, **talk}))

    def load(self, slot):
        box, saved = self.box, json.loads(self.file_of(slot).read_text())
        if "dialogue" in saved:
            language = {"catalog": box.catalog or False, "font": box.font}
            box.show(Dialogue.load(saved["dialogue"], script=self.story, **language))
        else:
            box.state = State.load(saved["state"])
            box.barks.clear()
            box.close()
        self.world, box.hidden = saved["world"], False

    def draw(self, screen):
        screen.blit(self.scenery, (0, 0))
        art.draw_light(screen, self.time, self.world["is_lit"])
        for name, picture in self.people.items():
            screen.blit(picture, self.rect_of(name))
        hand = self.rect_of("you").move(-2, -3).midright
        art.draw_goods(screen, self.world["sardines"], self.world["has_oil"] and hand)
        self.box.draw(screen)
        self.menu.draw(screen)


def main():
    pygame.init()
    pygame.display.set_caption("Harbour - Tab: menu, Left: back, L: backlog, Ctrl: skip read text")
    window = pygame.display.set_mode((1280, 720), pygame.RESIZABLE)
    home = Path(pygame.system.get_pref_path("settext", "harbour"))
    read_file = home / "read.json"
    read = json.loads(read_file.read_text()) if read_file.exists() else ()
    harbour = Harbour(home, sys.argv[1:], read)
    screen, clock = pygame.Surface(art.SIZE), pygame.Clock()
    gamepads = []  # A gamepad sends events only while its object lives.
    while not pygame.event.get(pygame.QUIT):
        for event in pygame.event.get(exclude=pygame.QUIT):
            if event.type == pygame.JOYDEVICEADDED:
                gamepads.append(pygame.Joystick(event.device_index))
            harbour.handle_event(event)
        harbour.update(clock.tick(60) / 1000)
        harbour.draw(screen)
        factor = max(min(window.get_width() // 320, window.get_height() // 180), 1)
        scaled = pygame.transform.scale_by(screen, factor)
        window.fill("black")
        window.blit(scaled, scaled.get_rect(center=window.get_rect().center))
        pygame.display.flip()
    read_file.write_text(json.dumps(sorted(harbour.box.read)))


if __name__ == "__main__":
    main()
