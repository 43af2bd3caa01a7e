"""The `quern` command, which is a program inside the package."""

import os
import signal
import sys
from typing import NoReturn


def main() -> NoReturn:
    for number in (signal.SIGPIPE, signal.SIGXFSZ):  # Python ignores these, and a program would inherit that
        signal.signal(number, signal.SIG_DFL)
    os.execv(os.path.join(os.path.dirname(__file__), "bin", "quern"), ["quern", *sys.argv[1:]])


if __name__ == "__main__":
    main()
