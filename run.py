"""Set this checkout up in .venv, the first time, and then run settext or its tests.

python3 run.py play      any settext command
python3 run.py test      the tests; further arguments go to pytest
"""

import hashlib
import os
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
ENVIRONMENT = ROOT / ".venv"
PYTHON = ENVIRONMENT / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
EXTRAS = {"test": "test", "preview": "preview", "import": "unity"}


def set_up(extra):
    wanted = hashlib.sha256((ROOT / "pyproject.toml").read_bytes() + bytes(ROOT)).hexdigest()
    receipt = ENVIRONMENT / f"installed-{extra or 'core'}"
    if receipt.exists() and receipt.read_text() == wanted:
        return
    print(f"Installing into {ENVIRONMENT}; this happens once.", file=sys.stderr)
    if not PYTHON.exists():
        venv.create(ENVIRONMENT)
    if not any(ENVIRONMENT.glob("installed-*")):  # It may be the user's own, or half made.
        subprocess.run([PYTHON, "-m", "ensurepip"], stdout=subprocess.DEVNULL)
    project = f".[{extra}]" if extra else "."
    install = [PYTHON, "-m", "pip", "install", "-q", "--disable-pip-version-check", "-e", project]
    if subprocess.run(install, cwd=ROOT, stdout=sys.stderr).returncode:
        sys.exit("pip could not install settext; its message is above.")
    receipt.write_text(wanted)


def main(arguments):
    if sys.version_info < (3, 11):  # noqa: UP036 - this file is what tells older Pythons so
        sys.exit("settext needs Python 3.11 or newer.")
    name = "".join(arguments[:1])
    set_up("pygame" if "--window" in arguments else EXTRAS.get(name))
    if any(each.lower().endswith(".xlsx") for each in arguments):
        set_up("xlsx")
    if name == "test":
        os.chdir(ROOT)
    module = (
        ["pytest", "-n", "auto", "--dist", "worksteal", *arguments[1:]]
        if name == "test"
        else ["settext", *arguments]
    )
    command = [str(PYTHON), "-m", *module]
    if os.name != "nt":
        os.execv(PYTHON, command)
    # Windows has no true exec. Ctrl-C reaches the child too, which needs time to tidy up.
    child = subprocess.Popen(command)
    try:
        return child.wait()
    except KeyboardInterrupt:
        return child.wait()


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
