"""What all long calls share: their options, their callbacks and their status line."""

from __future__ import annotations

import atexit
import logging
import sys
import threading
import warnings
from collections.abc import Callable
from typing import Any, TypedDict, TypeVar

from . import _core, _progress
from ._arguments import File, place_of, several
from ._errors import Error, RunWarning
from ._hash import Failures
from ._results import Progress, hit_of, load, text_of

T = TypeVar("T")

_log = logging.getLogger("quern")
# A compiler cannot be interrupted, and Ctrl-C should not wait for one.
MAX_WAIT_SECONDS = 0.2
atexit.register(_core.wait_for_background_work)


class RunOptions(TypedDict, total=False):
    """The keywords that every long call takes."""

    seconds: float | None  # stop after this much work
    devices: str | list[str] | None  # such as "cpu", "cuda:1" or "all"; by default every GPU, or else the CPU
    checkpoints: File | bool  # their folder; by default the command's
    checkpoint_seconds: float  # the most work that a crash may lose
    fresh: bool  # forget the job's checkpoint
    progress: bool | None  # the status line; by default on a terminal and in a notebook
    progress_seconds: float
    on_progress: Callable[[Progress], object] | None
    on_end: Callable[[Any], object] | None  # gets the outcome however the run ends, before its checkpoint is deleted
    stop: threading.Event | None  # lets another thread or a callback end the run
    shard: tuple[int, int] | None  # (index, count): one of so many disjoint parts, from 0
    seed: int | None
    duty: float  # the share of the time in which devices work
    slice_seconds: float | None
    max_celsius: float | None
    max_memory: int | None  # in bytes, for each device


def _warn(message: str) -> None:
    level, frame = 1, sys._getframe()
    while frame.f_back is not None and frame.f_globals.get("__package__") == __package__:
        level, frame = level + 1, frame.f_back
    warnings.warn(message, RunWarning, stacklevel=level)


class _Run:
    def __init__(self, options: RunOptions, failures: list[BaseException]) -> None:
        self.options, self.failures = options, failures
        self.line = _progress.line_for(options.get("progress"))
        self.notes: list[str] = []  # a run that is over at once shows none

    def wiping(self, callback: Any, convert: Callable[[Any], Any]) -> Callable[[Any], None] | None:
        def call(raw: Any) -> None:
            if self.line is not None:
                self.line.wipe()
            callback(convert(raw))

        if callback is not None and not callable(callback):
            raise Error(f"a callback must be a function, not {type(callback).__name__}")
        return None if callback is None else call

    def on_note(self, raw: bytes) -> None:
        _log.info("%s", text_of(raw))
        self.notes.append(text_of(raw).replace("--fresh", "fresh=True"))

    def on_progress(self, raw: Any) -> None:
        if (callback := self.wiping(self.options.get("on_progress"), lambda one: load(Progress, one))) is not None:
            callback(raw)
        while self.notes and self.line is not None:
            self.line.note(self.notes.pop(0))
        if self.line is not None:
            self.line.show(_progress.describe(load(Progress, raw)))

    def should_stop(self) -> bool:
        stop = self.options.get("stop")
        return bool(self.failures) or (stop is not None and stop.is_set())

    def fields(self, kind: Any, request: dict[str, Any]) -> dict[str, Any]:
        options = self.options
        place = options.get("checkpoints", True)
        devices = several(options.get("devices"))
        if not all(isinstance(one, str) for one in devices):
            raise Error('devices must be named as in "cpu" or "cuda:0"')
        if (shard := options.get("shard")) is not None and (not isinstance(shard, tuple | list) or len(shard) != 2):
            raise Error("shard must be a pair: (index, count)")
        if not isinstance(options.get("stop"), threading.Event | None):
            raise Error("stop must be a threading.Event")
        return {
            "progress_seconds": 10 if isinstance(self.line, _progress.Log) else 0.5,
            **options,
            **request,
            "devices": ",".join(devices),
            "checkpoint_folder": place_of(place, "checkpoint_folder"),
            "needs_checkpoints": place is not True,  # a home that cannot be written is only a warning
            "max_wait_seconds": MAX_WAIT_SECONDS,
            "should_stop": self.should_stop,
            "on_note": self.on_note,
            "on_warning": self.wiping(_warn, text_of),
            "on_progress": self.on_progress if self.line is not None or options.get("on_progress") else None,
            "on_hit": self.wiping(request.get("on_hit"), hit_of),
            "on_result": self.wiping(request.get("on_result"), text_of),
            "events": self.wiping(options.get("on_end"), lambda raw: load(kind, raw)),
        }


def run(kind: type[T], function: Callable[[Any], Any], request: dict[str, Any], options: RunOptions) -> T:
    """Calls a function of the module, which gives a `kind`."""
    if unknown := options.keys() - RunOptions.__optional_keys__:
        raise TypeError(f"{sys._getframe(1).f_code.co_name}() got an unexpected keyword argument {min(unknown)!r}")
    hash, last_words = request.get("hash"), None
    with (Failures() if hash is None else hash._failures).raised() as failures:
        one = _Run(options, failures)
        try:
            raw = function(one.fields(kind, request | {"hash": hash and hash._inner}))
            if isinstance(raw, dict) and "ending" in raw:
                last_words = f"{_progress.describe(load(Progress, raw['progress']))} | {text_of(raw['ending'])}"
        finally:
            if one.line is not None:
                one.line.close(last_words)
    return load(kind, raw)
