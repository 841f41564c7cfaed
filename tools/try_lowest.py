"""Run tests with the lowest versions that pyproject.toml permits, from a temporary folder.

python tools/try_lowest.py          the tests of pygame and the examples, and of ICU and HarfBuzz
python tools/try_lowest.py tests    any arguments of pytest

Use the Python of the tests' environment. It must be 3.11 or 3.12, for which all have wheels.
"""

import os
import subprocess
import sys
import tempfile
import tomllib
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
EXTRAS = ("hyphenate", "preview", "pygame", "unity", "xlsx")
TEXT_TESTS = ("test_breaking.py", "test_draw.py", "test_fonts.py", "test_yarn_markup.py")


def lowest_versions():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    extras = (each for name in EXTRAS for each in project["optional-dependencies"][name])
    return [
        each.replace(">=", "==") for each in (*project["dependencies"], *extras) if ">=" in each
    ]


def usual_tests():
    return [
        path
        for path in sorted((ROOT / "tests").rglob("test_*.py"))
        if path.name in TEXT_TESTS or "pygame" in path.read_text("utf-8")
    ]


def main(arguments):
    with tempfile.TemporaryDirectory() as folder:
        install = [sys.executable, "-m", "pip", "install", "-q", "--no-compile", "--target", folder]
        subprocess.run([*install, "--no-warn-conflicts", *lowest_versions()], check=True)
        paths = os.pathsep.join(filter(None, (folder, os.environ.get("PYTHONPATH"))))
        tests = [sys.executable, "-m", "pytest", *(arguments or usual_tests())]
        return subprocess.run(tests, cwd=ROOT, env=os.environ | {"PYTHONPATH": paths}).returncode


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
