"""This machine's devices and saved jobs."""

from __future__ import annotations

import logging

from . import _core
from ._arguments import File, place_of
from ._results import Device, Job, load, text_of


def devices() -> list[Device]:
    """Each device that compiles and runs a kernel, the CPU included. The logger "quern" is told why any is absent."""
    found = _core.devices(True)
    for note in found["notes"]:
        logging.getLogger("quern").info("%s", text_of(note))
    return load(list[Device], found["devices"])


def jobs(checkpoints: File | None = None) -> list[Job]:
    """The jobs that have a checkpoint, by default in the command's folder. The one saved last comes last."""
    return load(list[Job], _core.jobs(place_of(checkpoints or True, "checkpoint_folder")))


def forget(job: Job) -> None:
    """Deletes a job's checkpoints, with the texts that it has recovered."""
    _core.forget(job.checkpoint)
