"""The status line of a run, on a terminal or in a notebook."""

from __future__ import annotations

import shutil
import sys
from typing import Any

from ._results import Progress


def _short(number: float) -> str:
    for prefix in ("", " k", " M", " G", " T", " P", " E"):
        if number < 999.5:
            return f"{float(number):.3g}{prefix}"
        number /= 1000
    return f"{number * 1e21:.3g}"


def _duration(seconds: float) -> str:
    for unit, size in (("years", 31557600), ("days", 86400), ("h", 3600), ("min", 60)):
        if seconds >= 2 * size:
            return f"{seconds / size:.3g} {unit}"
    return f"{seconds:.0f} s"


def describe(progress: Progress) -> str:
    parts = [f"{_short(min(progress.tested, 10**300))} done", f"{_short(progress.rate)}/s"]
    if progress.seconds_left < 3e10:
        parts += f"{progress.fraction:.2%}", f"{_duration(progress.seconds_left)} left"
    return "quern: " + ", ".join(parts) + "".join(f" | {device.id}" for device in progress.devices)


class Line:
    """On standard error. It is wiped before anything else may be printed."""

    def __init__(self) -> None:
        self._is_shown = False

    def show(self, text: str) -> None:
        self._is_shown = True
        print(f"\r{text[: shutil.get_terminal_size().columns - 1]}\x1b[K", end="", file=sys.stderr, flush=True)

    def wipe(self) -> None:
        if self._is_shown:
            print("\r\x1b[K", end="", file=sys.stderr, flush=True)
        self._is_shown = False

    def note(self, text: str) -> None:
        self.wipe()
        print(f"quern: {text}", file=sys.stderr)

    def close(self, last: str | None) -> None:
        self.wipe()


class Log(Line):
    """For a standard error that is a file."""

    def show(self, text: str) -> None:
        print(text, file=sys.stderr, flush=True)


class Cell(Line):
    """One output of a notebook's cell, which is updated in place."""

    def __init__(self) -> None:
        super().__init__()
        self._handle: Any = None

    def show(self, text: str) -> None:
        if self._handle is None:
            self._handle = sys.modules["IPython.display"].display({"text/plain": text}, raw=True, display_id=True)
        else:
            self._handle.update({"text/plain": text}, raw=True)

    def close(self, last: str | None) -> None:
        if self._handle is not None:
            self.show(last or "quern: stopped")


def line_for(is_wanted: bool | None) -> Line | None:
    if is_wanted is False or sys.stderr is None:
        return None
    if "IPython.display" in sys.modules and hasattr(sys.modules["IPython"].get_ipython(), "kernel"):
        return Cell()
    return Line() if sys.stderr.isatty() else Log() if is_wanted else None
