"""How good the breaks are: `python breaks.py GAME_FOLDER`. It shares no code with the breakers.

- A *passage* is what one box would hold if boxes were tall enough for anything.
- A *cut* is the end of a box that is not the end of its passage, or a `|next|` that `fix` adds.
- A *word* is what stands between spaces, if it has a letter, a digit or a picture in it.
- A cut is *in mid-clause* unless one of . ! ? … , ; : or a dash comes before it. Closing quotes and
  brackets may come between.
- A box is *of one word, made by a cut* if it starts or ends at a cut and has at most one word.
- A box *ends in a short word* if its last line is one word, under a quarter of the width, with
  text above it. That counts even where the author's own `|line|` puts it there.
"""

import json
import re
import subprocess
import sys
from collections import Counter
from itertools import accumulate
from pathlib import Path

from corpus import boxes_of, script_lines

WIDTH = 8
PICTURE = "\ufffc"

_CLAUSE_END = re.compile(r"""([.!?…,;:–—]|\s-|--)["'”’»)\]\s]*$""")
_COMMAND = re.compile(r"(\|[^|]*\|)")
_INSERTS = {"button", "currency", "icon", "menu", "sstring", "string", "var"}
_CLEARS = {"blank", "goto", "next"}


def count_words(text):
    return sum(bool(re.search(rf"\w|{PICTURE}", each)) for each in text.split())


def is_mid_clause(text_before):
    return not _CLAUSE_END.search(text_before)


def _letters(text):
    return "".join(text.split())


def _ends_in_short_word(box):
    lines = [line for line in box.lines if line.text]
    return len(lines) > 1 and count_words(lines[-1].text) == 1 and lines[-1].width < WIDTH / 4


def wrap_quality(lines, breaking):
    counts = Counter()
    for line in lines:
        boxes = boxes_of(line, width=WIDTH, seed=0, breaking=breaking)
        texts = [box.prose() for box in boxes]
        tall = boxes_of(line, width=WIDTH, seed=0, breaking=breaking, height=100_000)
        passages = [_letters(box.prose()) for box in tall]
        if _letters("".join(texts)) != "".join(passages):
            sys.exit(f"The boxes' letters differ from the passages' in {line!r}")
        passage_ends = set(accumulate(map(len, passages), initial=0))
        end = 0
        for box, text in zip(boxes, texts, strict=True):
            start, end = end, end + len(_letters(text))
            is_cut = end not in passage_ends
            counts["boxes"] += 1
            counts["cuts"] += is_cut
            counts["mid-clause"] += is_cut and is_mid_clause(text)
            counts["one word"] += (is_cut or start not in passage_ends) and count_words(text) < 2
            counts["short word"] += _ends_in_short_word(box)
    return counts


def _name(command):
    return command.strip("|").partition(",")[0]


def _written_boxes(markup):
    """Return a line's text, split where a command clears the box or a table starts a new field."""
    boxes = [""]
    for index, part in enumerate(_COMMAND.split(markup)):
        if index % 2 == 0:
            first, *others = re.split("[@{]", part)
            boxes[-1] += first
            boxes += others
        elif _name(part) in _CLEARS:
            boxes.append("")
        elif _name(part) in _INSERTS:
            boxes[-1] += PICTURE
        elif _name(part).endswith("line"):
            boxes[-1] += " "
    return boxes


def fix_quality(changes):
    counts = Counter()
    for change in changes:
        before, after = change["before"], change["after"]
        for command in ("|line|", "|next|"):
            counts[command] += _COMMAND.findall(after).count(command)
            counts[command] -= _COMMAND.findall(before).count(command)
        old_ends = Counter(accumulate(len(_letters(box)) for box in _written_boxes(before)))
        boxes, end = _written_boxes(after), 0
        for index, box in enumerate(boxes):
            end += len(_letters(box))
            old_ends[end] -= 1
            if old_ends[end] < 0:
                counts["cuts"] += 1
                counts["mid-clause"] += is_mid_clause(box)
                counts["one word"] += min(map(count_words, boxes[index : index + 2])) < 2
    if counts["cuts"] != counts["|next|"]:
        sys.exit(f"Found {counts['cuts']} cuts for {counts['|next|']} added |next| commands")
    return counts


def _share(counts, part, whole):
    return f"{counts[part]:,} ({counts[part] / max(counts[whole], 1):.1%})"


def _row(name, cells, is_met=None, target=""):
    verdict = "" if is_met is None else f"{'met' if is_met else 'MISSED'} ({target})"
    print(f"{name:52}{''.join(f'{cell:>15}' for cell in cells)}  {verdict}".rstrip())


def print_wrap_quality(game):
    lines = script_lines(game)
    both = greedy, best = [wrap_quality(lines, breaking) for breaking in ("greedy", "best")]
    _row(f"\nquality of wrap, width {WIDTH}".ljust(53), ["greedy", "best"])
    cells = [each["one word"] for each in both]
    _row("boxes of one word, made by a cut", cells, best["one word"] <= 5, "5")
    _row("cuts", [each["cuts"] for each in both])
    for name, part, whole, most in [
        ("cuts in mid-clause", "mid-clause", "cuts", 0.2),
        ("boxes that end in a short word", "short word", "boxes", 0.02),
    ]:
        cells = [_share(each, part, whole) for each in both]
        _row(name, cells, best[part] <= best[whole] * most, f"{most:.0%}")
    cells = [f"{each['boxes']:,}" for each in both]
    _row("boxes in all", cells, best["boxes"] <= greedy["boxes"] * 1.01, "1% more")


def print_fix_quality(game):
    command = [sys.executable, "-m", "settext", "fix", "--json", game]
    done = subprocess.run(command, capture_output=True, encoding="utf-8")
    if done.returncode > 1 or not done.stdout:
        sys.exit(f"settext fix failed.\n{done.stderr}")
    report = json.loads(done.stdout)
    counts = fix_quality(report["changes"])
    print("\nquality of fix")
    _row("|line| added", [counts["|line|"]])
    _row("|next| added", [counts["|next|"]])
    _row("  that leave a box of one word", [counts["one word"]], not counts["one word"], "0")
    is_met = counts["mid-clause"] <= counts["cuts"] * 0.2
    _row("  that cut in mid-clause", [_share(counts, "mid-clause", "cuts")], is_met, "20%")
    _row("findings left", [len(report["unfixed"])])


if __name__ == "__main__":
    print_wrap_quality(Path(sys.argv[1]))
    print_fix_quality(Path(sys.argv[1]))
