"""Play our test stories in Yarn Spinner itself, and record what it shows.

python tools/yarn_spinner/record.py DLLS

DLLS is the folder Runtime/DLLs of YarnSpinnerTool/YarnSpinner-Unity; the transcripts are from its
version 3.2.7. This needs Mono's `mcs` and `mono`, which Debian has in `mono-devel`.
"""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

HERE = Path(__file__).resolve().parent
DATA = HERE.parents[1] / "tests" / "data" / "yarn-spinner"
BREAK = "\x1e"


def transcripts(bodies, dlls):
    """Return the rows that each body of a node `Start` shows."""
    stories = (f"title: Start\n---\n{body}\n===\n".replace("\n", BREAK) for body in bodies)
    with tempfile.TemporaryDirectory() as folder:
        player = Path(folder, "Player.exe")
        names = ("YarnSpinner", "YarnSpinner.Compiler", "Yarn.Google.Protobuf")
        references = [f"-r:{dlls / name}.dll" for name in names]
        build = ["mcs", f"-out:{player}", "-r:Facades/netstandard.dll", *references]
        subprocess.run([*build, HERE / "Player.cs"], check=True)
        answers = subprocess.check_output(
            ["mono", player],
            input="\n".join(stories),
            encoding="utf-8",
            env={**os.environ, "MONO_PATH": str(dlls)},
        )
    rows = [answer.split(BREAK)[:-1] for answer in answers.split("\n")[:-1]]
    return dict(zip(bodies, rows, strict=True))


def main():
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    bodies = (DATA / "stories.txt").read_text("utf-8").strip("\n").split("\n\n")
    recorded = transcripts(bodies, Path(sys.argv[1]).resolve())
    text = json.dumps(recorded, ensure_ascii=False, indent=1)
    (DATA / "transcripts.json").write_text(text + "\n", "utf-8")


if __name__ == "__main__":
    main()
