import sys

from nextplace.cli import main

sys.exit(main())
