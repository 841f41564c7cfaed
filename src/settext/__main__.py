import sys

from settext.cli.main import main

sys.exit(main())
