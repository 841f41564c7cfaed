"""Print one workload's CPU seconds as JSON: `python timing.py NAME GAME_FOLDER [SCALE]`."""

import gc
import json
import os
import sys
import time
import tracemalloc
from pathlib import Path

from workloads import editing, frames, playing, wrapping
from workloads.growth import GROWING

os.environ |= {"SDL_VIDEODRIVER": "dummy", "QT_QPA_PLATFORM": "offscreen"}

NAMED = vars(wrapping) | vars(frames) | vars(editing) | playing.PLAYING


def _seconds(work):
    start = time.process_time()
    work()
    return time.process_time() - start


def main(name, game, scale=None):
    work = GROWING[name](Path(game), int(scale)) if scale else NAMED[name](Path(game))
    result = {"cold": _seconds(work)}
    if not name.endswith("_loop"):  # It takes seconds, and is warm after its first box.
        result["warm"] = _seconds(work)
    if scale:
        gc.collect()  # Empties the free lists, whose reuse tracemalloc does not see.
        tracemalloc.start()
        work()
        result["bytes"] = tracemalloc.get_traced_memory()[1]
    print(json.dumps(result))


if __name__ == "__main__":
    main(*sys.argv[1:])
