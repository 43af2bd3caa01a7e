"""Starts the `quern` command, a program inside the package. Importing the package would take four times as long."""

import os
import signal
import sys
from glob import escape, glob


def announce_nvrtc() -> None:
    """That of NVIDIA's wheels lies where no loader looks. The last colon keeps the system's own in the search."""
    patterns = "nvidia/cuda_nvrtc/lib/libnvrtc.so.*", "nvidia/cu[0-9]*/lib/libnvrtc.so.*"
    folders = [escape(folder) for folder in sys.path if os.path.isabs(folder) and ":" not in folder]
    if found := [path for folder in folders for pattern in patterns for path in glob(os.path.join(folder, pattern))]:
        os.environ.setdefault("QUERN_LIBNVRTC", ":".join(found) + ":")


def main() -> None:
    announce_nvrtc()
    for number in (signal.SIGPIPE, signal.SIGXFSZ):  # Python ignores these, and a program would inherit that
        signal.signal(number, signal.SIG_DFL)
    packages = os.path.dirname(os.path.dirname(__file__))
    os.execv(os.path.join(packages, "quern", "bin", "quern"), ["quern", *sys.argv[1:]])
