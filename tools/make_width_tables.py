"""Write the tables of advances for the open fonts that the game uses.

    python tools/make_width_tables.py BubblegumSans_400Regular.ttf BalsamiqSans_400Regular.ttf

The fonts are in the npm packages @expo-google-fonts/bubblegum-sans and
@expo-google-fonts/balsamiq-sans.
"""

import json
import sys
from pathlib import Path

import uharfbuzz as hb

DATA = Path(__file__).parent.parent / "src" / "settext" / "bugfables" / "data"


def write_table(font_path: str) -> None:
    face = hb.Face(hb.Blob.from_file_path(font_path))
    font = hb.Font(face)
    family = face.get_name(hb.OTNameIdPredefined.FONT_FAMILY)
    letters_by_advance: dict[int, str] = {}
    for code in sorted(face.unicodes):
        if code >= ord(" "):
            advance = font.get_glyph_h_advance(font.get_nominal_glyph(code))
            letters_by_advance[advance] = letters_by_advance.get(advance, "") + chr(code)
    table = {
        "family": family,
        "units_per_em": face.upem,
        "advances": dict(sorted(letters_by_advance.items())),
    }
    target = DATA / f"{family.lower().replace(' ', '-')}.json"
    target.write_text(json.dumps(table, ensure_ascii=False, indent=0) + "\n", encoding="utf-8")
    print(target.name)


if __name__ == "__main__":
    for argument in sys.argv[1:]:
        write_table(argument)
