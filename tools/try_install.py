"""Install settext into a clean environment outside the checkout, and use it there.

python tools/try_install.py wheel    from a wheel built here
python tools/try_install.py git      from this checkout's last commit, as a git URL
"""

import os
import subprocess
import sys
import tempfile
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
TALL = "One|line|two|line|three|line|four."
USES = [
    (["play"], 0, "night ferry"),
    (["wrap", "--rules", "game", "--text", TALL], 0, "too tall"),
    (["check", "lines.txt"], 1, "too-tall"),
    (["render", "lines.txt", "-o", "boxes.png"], 0, "wrote boxes.png"),
    (["play", "--window"], 2, "settext[pygame]"),
    (["preview"], 2, "settext[preview]"),
    (["import", "game", "out"], 2, "settext[unity]"),
]


def main(origin: str) -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        venv.create(folder / "env", with_pip=True)
        programs = folder / "env" / ("Scripts" if os.name == "nt" else "bin")
        pip = [programs / "python", "-m", "pip", "-q", "--disable-pip-version-check"]
        if origin == "wheel":
            subprocess.run([*pip, "wheel", "--no-deps", "-w", folder, ROOT], check=True)
        project = next(folder.glob("*.whl")) if origin == "wheel" else f"git+{ROOT.as_uri()}"
        subprocess.run([*pip, "install", project], check=True)

        (folder / "lines.txt").write_text(TALL)
        for arguments, status, expected in USES:
            command = [programs / "settext", *arguments]
            result = subprocess.run(command, cwd=folder, capture_output=True, text=True)
            output = result.stdout + result.stderr
            if result.returncode != status or expected not in output:
                sys.exit(f"settext {' '.join(arguments)} exited {result.returncode}:\n{output}")
    print(f"the {origin} install works")


if __name__ == "__main__":
    main(sys.argv[1])
