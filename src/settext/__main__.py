import sys

from settext.cli.main import program

sys.exit(program())
