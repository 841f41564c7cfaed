"""The harbour's pixel art. None of it draws the dialogue box: it only makes pictures."""

import math
from random import Random

import pygame
from pygame.draw import circle, ellipse, line, lines, polygon

SIZE = 320, 180
HORIZON, PIER = 72, 106
INK, NIGHT, CREAM, GOLD = "#1d1530", "#2b2347", "#fff1d6", "#f7c04a"
SKY = "#2e2a5c", "#463571", "#6d3f80", "#a84f82", "#dd6b78", "#f69770", "#ffc480"
SEA = "#b85f7c", "#71487e", "#463a70", "#2f2f5e"
COLORS = {
    "k": INK,
    "w": CREAM,
    "y": GOLD,
    "Y": "#c9862f",
    "s": "#f2b48c",
    "h": "#8c3b34",
    "o": "#ef8b3c",
    "b": "#4f8fc9",
    "B": "#34568f",
    "g": "#69b06f",
    "G": "#3b7458",
    "r": "#d9484f",
    "l": "#b9b4cf",
    "n": NIGHT,
}


def blank(width, height):
    return pygame.Surface((width, height), pygame.SRCALPHA)


def sprite(rows):
    """Make a picture from rows of the letters in COLORS."""
    rows = rows.split()
    picture = blank(len(rows[0]), len(rows))
    for y, row in enumerate(rows):
        for x, letter in enumerate(row):
            picture.set_at((x, y), COLORS.get(letter, (0, 0, 0, 0)))
    return picture


def outlined(picture):
    shape = pygame.mask.from_surface(picture).to_surface(setcolor=INK, unsetcolor=(0, 0, 0, 0))
    result = blank(picture.get_width() + 2, picture.get_height() + 2)
    result.blits([*((shape, at) for at in [(0, 1), (2, 1), (1, 0), (1, 2)]), (picture, (1, 1))])
    return result


def frame():
    """A nine-slice with borders of 4 pixels, whose edges tile as a rope."""
    return sprite("""
        .kkkkkkkkkk. kyyYyyYYYyyk kywYYyyYYwyk kYYkkkkkkYYk kyYknnnnkYyk kyyknnnnkyyk
        kYyknnnnkyYk kYYknnnnkYYk kYYkkkkkkYYk kywYyyYYYwyk kyyYYyyYYyyk .kkkkkkkkkk.
    """)


def paper():
    """A nine-slice with borders of 8 pixels, whose edges tile as if torn."""
    sheet = blank(30, 30)
    sheet.fill("#e3bf8a")
    sheet.fill(CREAM, (2, 2, 26, 26))
    for nick in (10, 0, 3, 1), (15, 29, 4, 1), (0, 16, 1, 3), (29, 9, 1, 4):
        sheet.fill((0, 0, 0, 0), nick)
    return outlined(sheet)


def coin():
    return sprite("""
        ...yyyy... .yywwyyyY. .ywyyyyyY. ywyyyYyyyY ywyyyYyyyY
        yyyyyYyyyY yyyyyYyyyY .yyyyyyyY. .YYyyyYYY. ...YYYY...
    """)


def people():
    mira = """
        ...yyyy... ..yyyyyy.. YYYYYYYYYY .hhssssh.. .hhskskh.. .hhssss... ..hrrrr...
        ..yyyryy.. .yyyyyyyy. .yYyyyyYy. .sYyyyyYs. ..yyyyyy.. ..YYYYYY.. ...B..B... ...BB.BB..
    """
    odo = """
        .o.....o... .oo...oo... .ooooooo... .okookoo... .wwrwwoo... ..wwwoo.... .bbbbbbb..o
        bwwwwwwwb.o obbbbbbbo.o .wwwwwww.oo .bbbbbbboo. ..oo.oo....
    """
    you = """
        ..gggg.. .gggggg. .ggssss. .ggsksk. .Ggssss. ..gggg.. .gggggg. hgggggg. hgGgggs.
        .gggggg. .GGGGGG. ..h..h.. ..hh.hh.
    """
    gull = "..ww.... ykww.... ..wwll.. ..wllllk ...www.. ....y..."
    bottle = ".YY. .gg. gwwg gwwg gwwg GGGG"
    drawn = {"Bottle": bottle, "Mira": mira, "Odo": odo, "Gull": gull, "you": you}
    return {name: outlined(sprite(rows)) for name, rows in drawn.items()}


def eyes(face, expression, left, right, y):
    for x, inwards in ((left, 1), (right, -1)):
        if expression == "happy":
            lines(face, INK, False, [(x - 1, y + 2), (x, y + 1), (x + 1, y + 1), (x + 2, y + 2)])
            continue
        face.fill(INK, (x, y, 2, 4))
        face.set_at((x, y), CREAM)
        if expression == "worried":
            line(face, INK, (x - inwards + (inwards < 0), y - 2), (x + inwards + 1, y - 3))


def mira(expression):
    face = blank(38, 42)
    ellipse(face, "#8c3b34", (5, 10, 28, 27))
    ellipse(face, GOLD, (2, 33, 34, 22))
    line(face, "#c9862f", (19, 37), (19, 42))
    ellipse(face, "#f2b48c", (9, 11, 21, 22))
    polygon(face, "#8c3b34", [(8, 13), (21, 13), (14, 18), (9, 22)])
    polygon(face, "#d9484f", [(11, 32), (27, 32), (28, 35), (19, 37), (10, 35)])
    face.fill("#a83445", (23, 36, 4, 6))
    ellipse(face, GOLD, (7, 0, 24, 20), 0)
    face.fill("#f2b48c", (13, 15, 15, 6))
    polygon(face, "#8c3b34", [(7, 14), (20, 14), (14, 17), (10, 20), (7, 22)])
    ellipse(face, "#c9862f", (0, 9, 38, 7))
    ellipse(face, GOLD, (0, 8, 38, 6))
    line(face, "#c9862f", (9, 8), (28, 8))
    lines(face, CREAM, False, [(11, 5), (13, 3), (16, 2)])
    eyes(face, expression, 15, 24, 21)
    for x in (12, 26):
        face.fill("#e8837a", (x, 26, 3, 1))
    mouths = {
        "calm": [(18, 28), (19, 29), (21, 29), (22, 28)],
        "happy": [(18, 27), (22, 27), (21, 29), (19, 29), (18, 27), (20, 28)],
        "worried": [(18, 29), (19, 28), (21, 28), (22, 29)],
    }
    lines(face, "#8c3b34", False, mouths[expression])
    return outlined(face)


def odo(expression):
    face = blank(38, 42)
    ellipse(face, CREAM, (3, 31, 32, 26))
    for y, inset in ((34, 9), (38, 5)):
        face.fill("#4f8fc9", (inset, y, 38 - 2 * inset, 2))
    for side in (1, -1):
        ear = [(19 - side * x, y) for x, y in [(15, 16), (14, 2), (4, 10)]]
        polygon(face, "#ef8b3c", ear)
        polygon(face, "#e8837a", [(19 - side * x, y) for x, y in [(12, 12), (12, 6), (8, 10)]])
    ellipse(face, "#ef8b3c", (2, 9, 35, 25))
    ellipse(face, CREAM, (10, 22, 17, 12))
    for x in (15, 18, 21):
        face.fill("#b85a2b", (x, 10, 1, 5 if x == 18 else 3))
    eyes(face, expression, 11, 24, 18)
    polygon(face, "#d9484f", [(17, 23), (19, 23), (18, 24)])
    lines(face, INK, False, [(14, 26), (16, 27), (18, 25), (20, 27), (22, 26)])
    if expression == "happy":
        face.fill("#d9484f", (17, 27, 3, 3))
    for x, y in [(4, 24), (5, 27), (29, 24), (28, 27)]:
        face.fill("#b85a2b", (x, y, 5, 1))
    return outlined(face)


def bands(scene, colors, top, bottom):
    """Fill with stripes that dither into each other."""
    height = (bottom - top) / len(colors)
    for index, color in enumerate(colors):
        y = round(top + index * height)
        scene.fill(color, (0, y, SIZE[0], bottom - y))
        for x in range(0, SIZE[0], 2) if index else ():
            scene.set_at((x, y - 1), color)
            scene.set_at((x, y), colors[index - 1])


def scenery():
    scene, dice = pygame.Surface(SIZE), Random(4)
    bands(scene, SKY, 0, HORIZON)
    for _ in range(30):
        scene.set_at((dice.randrange(320), dice.randrange(28)), dice.choice([CREAM, "#8f86c0"]))
    circle(scene, CREAM, (196, HORIZON), 13)
    for x, y, width in [(120, 44, 44), (132, 41, 22), (226, 52, 52), (244, 49, 20)]:
        pygame.draw.rect(scene, "#f9a98a", (x, y, width, 4), border_radius=2)
    bands(scene, SEA, HORIZON, 128)
    scene.fill(SEA[-1], (0, 128, *SIZE))
    polygon(scene, "#543a73", [(244, 71), (268, 62), (284, 66), (304, 57), (320, 61), (320, 71)])

    polygon(scene, CREAM, [(30, 88), (34, 34), (46, 34), (50, 88)])
    for y, half in ((44, 7), (62, 8), (79, 9)):
        scene.fill("#d9484f", (40 - half, y, 2 * half + 1, 8))
    polygon(scene, "#8f6f94", [(30, 88), (34, 34), (35, 34), (33, 88)])
    scene.fill(INK, (31, 32, 19, 3))
    scene.fill(INK, (34, 22, 13, 10))
    scene.fill("#463571", (36, 24, 9, 8))
    polygon(scene, "#a83445", [(32, 22), (40, 14), (48, 22)])
    polygon(scene, NIGHT, [(0, 110), (0, 90), (22, 85), (56, 86), (70, 97), (76, 110)])

    for x in range(14, 320, 38):
        scene.fill(INK, (x, PIER, 5, 74))
    scene.fill("#7a4a3e", (0, PIER, 320, 6))
    scene.fill("#b9764f", (0, PIER, 320, 1))
    for x in range(5, 320, 13):
        scene.fill("#4a2c38", (x, PIER + 1, 1, 5))
    for x in (232, 282):
        scene.fill("#4a2c38", (x, 76, 2, 30))
    for stripe in range(10):
        awning = 228 + 6 * stripe, 70, 6, 9
        color = (CREAM, "#4f8fc9")[stripe % 2]
        pygame.draw.rect(scene, color, awning, 0, 0, 0, 0, 2, 2)
    scene.fill("#4a2c38", (260, 96, 22, 10))
    scene.fill("#b9764f", (259, 95, 24, 2))
    scene.fill("#4a2c38", (171, 92, 4, 14))
    return scene


def draw_light(screen, time, is_lit):
    """Draw the sun's path on the water, and the lighthouse's beam."""
    for row in range(9):
        width = round(22 - 1.5 * row + 5 * math.sin(2 * time + 1.9 * row))
        screen.fill(SKY[-1 - row // 4], (196 - width // 2, HORIZON + 1 + 3 * row, width, 1))
    if is_lit:
        beam, y = blank(*SIZE), 30 + 16 * math.sin(time / 2)
        polygon(beam, CREAM + "40", [(44, 27), (320, y - 18), (320, y + 18)])
        screen.blit(beam, (0, 0))
        screen.fill(GOLD, (36, 24, 9, 8))


def draw_goods(screen, sardines, oil_at):
    """Draw the pile on Odo's counter, and the oil if it is anywhere."""
    for index in range(sardines):
        fish = outlined(sprite("l.lll. .bbbkb"))
        screen.blit(fish, (260 + index % 3 * 7, 92 - index // 3 * 3))
    if oil_at:
        screen.blit(outlined(sprite(".h. .w. yyy yyy YYY")), oil_at)
