"""A small font, written out as a BMFont in each format or as a TrueType file, and ways to draw."""

import struct

from painting import boxes_in
from PIL import Image

from settext.draw import Frame, Painter, Theme, View

INK, GROUND = (200, 40, 20, 255), (250, 250, 250, 255)
# Each letter's rows, and how many of them hang below the baseline.
LETTERS = {
    "A": (".#. #.# ### #.# #.#", 0),
    "V": ("#.# #.# #.# #.# .#.", 0),
    "H": ("#.# #.# ### #.# #.#", 0),
    "a": (".## #.# .##", 0),
    "g": (".## #.# .## ..# ##.", 2),
    "é": ("..# ... ### ##. .##", 0),
}
SIZE, LINE_HEIGHT, BASE = 8, 9, 6


def write_bmfont(folder, form="text", name="tiny", paint=None, mode="RGBA", info="", common=""):
    """Write it on two pages. `paint` gives the pixel for `#` or `.` and the letter's number."""
    paint = paint or (lambda mark, number: (255, 255, 255, 255 * (mark == "#")))
    pages = [Image.new(mode, (16, 8), paint(".", 0)) for _ in range(2)]
    chars = [(32, 0, 0, 0, 0, 0, 0, 3, 0, 15)]
    for number, (letter, (art, below)) in enumerate(LETTERS.items()):
        rows, x = art.split(), number // 2 * 4
        for y, row in enumerate(rows):
            for offset, mark in enumerate(row):
                pages[number % 2].putpixel((x + offset, y), paint(mark, number))
        channel = 1 << number % 4 if "packed=1" in common else 15
        top = BASE - len(rows) + below
        chars.append((ord(letter), x, 0, 3, len(rows), 0, top, 4, number % 2, channel))
    files = [f"{name} {number}.png" for number in range(2)]
    for page, file in zip(pages, files, strict=True):
        page.save(folder / file)

    names = ["id", "x", "y", "width", "height", "xoffset", "yoffset", "xadvance", "page", "chnl"]
    tags = [
        ("info", {"face": "Tiny", "size": -SIZE} | dict(f.split("=") for f in info.split())),
        (
            "common",
            {"lineHeight": LINE_HEIGHT, "base": BASE} | dict(f.split("=") for f in common.split()),
        ),
        *(("page", {"id": number, "file": file}) for number, file in enumerate(files)),
        *(("char", dict(zip(names, char, strict=True))) for char in chars),
        ("kerning", {"first": ord("A"), "second": ord("V"), "amount": -1}),
    ]
    if form == "binary":
        blocks = [
            struct.pack("<hBBH8B", -SIZE, 0x40, 0, 100, 1, *[0] * 7) + b"Tiny\0",
            struct.pack("<5H5B", LINE_HEIGHT, BASE, 16, 8, 2, 0, 0, 4, 4, 4),
            "".join(f"{file}\0" for file in files).encode(),
            b"".join(struct.pack("<I4H3h2B", *char) for char in chars),
            struct.pack("<IIh", ord("A"), ord("V"), -1),
        ]
        data = b"BMF\3" + b"".join(
            struct.pack("<BI", kind, len(block)) + block for kind, block in enumerate(blocks, 1)
        )
    else:

        def field(key, value):
            return f'{key}="{value}"' if form == "xml" or key == "file" else f"{key}={value}"

        lines = [" ".join([tag, *(field(*each) for each in row.items())]) for tag, row in tags]
        if form == "xml":
            lines = ['<?xml version="1.0"?>', "<font>", *(f"<{e}/>" for e in lines), "</font>"]
        data = "\n".join([*lines, ""]).encode()
    (path := folder / f"{name}.fnt").write_bytes(data)
    return path


def write_pixel_ttf(folder, size=12, drop=0, bold=False):
    """Write it as squares in an em of 1,000 units, `drop` units below where they belong.

    The bold one differs only in saying that it is.
    """

    def units(pixels):
        return round(pixels * 1000 / size)

    def steps(values):
        return b"".join(
            struct.pack(">h", b - a) for a, b in zip([0, *values], values, strict=False)
        )

    glyphs = [b"", b""]
    for art, below in LETTERS.values():
        rows = art.split()[::-1]
        points = [
            (units(x + right), units(y - below + up) - drop)
            for y, row in enumerate(rows)
            for x, mark in enumerate(row)
            if mark == "#"
            for right, up in ((0, 0), (0, 1), (1, 1), (1, 0))
        ]
        xs, ys = zip(*points, strict=True)
        ends = range(3, len(points), 4)
        data = struct.pack(f">5h{len(ends)}HH", len(ends), 0, min(ys), max(xs), max(ys), *ends, 0)
        glyphs.append(data + b"\1" * len(points) + steps(xs) + steps(ys))
    offsets = [sum(map(len, glyphs[:end])) for end in range(len(glyphs) + 1)]
    codes = sorted((ord(letter), number) for number, letter in enumerate([" ", *LETTERS], 1))
    tables = {
        b"cmap": struct.pack(">4HI2H3I", 0, 1, 3, 10, 12, 12, 0, 16 + 12 * 7, 0, 7)
        + b"".join(struct.pack(">3I", code, code, number) for code, number in codes),
        b"glyf": b"".join(glyphs),
        b"head": struct.pack(">I8xIHH24xH4x2h", 0x10000, 0x5F0F3CF5, 0, 1000, bold, 1, 0),
        b"hhea": struct.pack(">I30xH", 0x10000, len(glyphs)),
        b"hmtx": struct.pack(">Hh", units(4), 0) * len(glyphs),
        b"loca": struct.pack(f">{len(offsets)}I", *offsets),
        b"maxp": struct.pack(">IH", 0x5000, len(glyphs)),
    }
    head, body = struct.pack(">IH6x", 0x10000, len(tables)), b""
    for tag, table in tables.items():
        head += struct.pack(">4s3I", tag, 0, 12 + 16 * len(tables) + len(body), len(table))
        body += table + bytes(-len(table) % 4)
    (path := folder / f"squares-{size}.ttf").write_bytes(head + body)
    return path


def boxes(text, font, pixels=300, lines=8, **options):
    width = pixels * font.em / font.grid
    painter = Painter(lambda image: image, theme=Theme(pixel=True), text_size=font.grid)
    return boxes_in(painter, text, font=font, width=width, height=lines, **options)


def letters(box, pixel, em, theme=None, time=None, margin=0, ground=GROUND, **view):
    """List the pictures of a box that has no frame, with its text `margin` from the corner."""
    frame = Frame(fill=ground, ink=INK, image=Image.new("RGBA", (1, 1)), borders=0)
    bare = {"frames": {0: frame, -1: frame}, "padding": margin, "more_mark": False}
    theme = (theme or Theme()).replace(pixel=pixel, **bare)
    painter = Painter(lambda image: image, theme=theme, text_size=em, reduced_motion=time is None)
    box = box._replace(look=box.look._replace(frame=-1))
    return painter.paint(View(box, time=time or 0, seed=1, letter_age=lambda offset: time, **view))


def drawn(box, pixel=True, em=None, margin=8, **options):
    """Return a box's letters on nothing, with a margin all round."""
    area = box.area
    em = em or area.font.grid
    size = round(area.box_width * em / area.font.em), round(area.height * area.leading * em)
    image = Image.new("RGBA", (size[0] + 2 * margin, size[1] + 2 * margin))
    for picture, at in letters(box, pixel, em, margin=margin, **options):
        image.alpha_composite(picture, at)
    return image


def art(image):
    """Return the rows of a picture's ink."""
    alpha = image.crop(image.getbbox()).getchannel("A")
    marks = "".join({0: ".", 255: "#"}.get(value, "?") for value in alpha.tobytes())
    return [marks[start : start + alpha.width] for start in range(0, len(marks), alpha.width)]


def enlarged(rows, factor):
    return ["".join(mark * factor for mark in row) for row in rows for _ in range(factor)]


def colors(image):
    return {color for _, color in image.getcolors(image.width * image.height) if color[3]}
