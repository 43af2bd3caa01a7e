"""Finds the NVRTC of NVIDIA's wheels, which lies where no loader looks."""

import os
import sys
from glob import escape, glob


def announce() -> None:
    """Unless the user has chosen one. The last colon keeps the system's own, for a driver that these do not fit."""
    patterns = "nvidia/cuda_nvrtc/lib/libnvrtc.so.*", "nvidia/cu[0-9]*/lib/libnvrtc.so.*"
    folders = [escape(folder) for folder in sys.path if os.path.isabs(folder) and ":" not in folder]
    if found := [path for folder in folders for pattern in patterns for path in glob(os.path.join(folder, pattern))]:
        os.environ.setdefault("QUERN_LIBNVRTC", ":".join(found) + ":")
