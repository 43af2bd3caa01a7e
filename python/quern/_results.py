"""What the functions return. A text that is not UTF-8 keeps its bytes as a file name does, by "surrogateescape"."""

from __future__ import annotations

import functools
import os
import typing
from dataclasses import dataclass, field
from pathlib import Path
from types import UnionType
from typing import Any, Literal, TypeVar

from ._errors import Error

T = TypeVar("T")


def text_of(data: bytes) -> str:
    return data.decode("utf-8", "surrogateescape")


@dataclass(slots=True, repr=False)
class Hit:
    """A result, which the host has computed again."""

    data: bytes
    digest: str  # in lower-case hex
    target: str = ""  # as a line of targets would have it
    user: str | None = None  # if the targets have users
    users: tuple[str, ...] = ()  # all of them, if `username=True` makes one hit stand for several
    rank: int = 0  # among its target's hits, from 1; or 0 without known names
    chance: float = 0  # of being the true name, if it has a rank
    distance: int = 0  # from `near`: the bits that differ
    bits: int = 0  # from `pow`: its zero bits

    @property
    def text(self) -> str:
        return text_of(self.data)

    def __repr__(self) -> str:
        extras = (f", {name}={value!r}" for name in ("user", "distance", "bits") if (value := getattr(self, name)))
        chance = f", chance={self.chance:.3g}" if self.rank else ""
        return f"Hit(text={self.text!r}, digest={self.digest!r}{''.join(extras)}{chance})"


def hit_of(raw: tuple[Any, ...]) -> Hit:
    data, digest, target, user, users, *numbers = raw
    name = None if user is None else text_of(user)
    return Hit(data, digest.decode(), text_of(target), name, tuple(map(text_of, users)), *numbers)


@dataclass(frozen=True)
class DeviceStatus:
    id: str
    rate: float
    celsius: float | None
    watts: float | None
    is_cooling: bool


@dataclass(frozen=True)
class Progress:
    """How far a job has come, over all its runs. Only work that has passed its checks counts."""

    tested: int  # candidates, or steps
    space: int  # those of the whole job
    fraction: float
    seconds: float
    rate: float  # `tested` a second, in this run
    seconds_left: float  # infinite while the job may grow
    devices: list[DeviceStatus] = field(repr=False)


@dataclass(frozen=True)
class Outcome:
    """The end of a run. After "time" and "stopped", the same call goes on with the job, if it has a checkpoint."""

    ending: Literal["finished", "found", "time", "stopped", "failed"]
    progress: Progress = field(repr=False)
    resumed: bool = field(repr=False)
    warnings: list[str] = field(repr=False)
    checkpoint: Path | None = field(repr=False)


@dataclass(frozen=True)
class Skipped:
    """Lines of the input that could not be used, and files in a folder of lists."""

    targets: int
    names: int
    words: int
    rules: int
    masks: int
    files: int


@dataclass(frozen=True)
class SearchOutcome(Outcome):
    hits: list[Hit]
    skipped: Skipped = field(repr=False)


@dataclass(frozen=True)
class FindOutcome(SearchOutcome):
    targets: int
    solved: int
    hashed: int | None = field(repr=False)  # with meet in the middle or a slow hash, what was really computed


@dataclass(frozen=True)
class GuessOutcome(FindOutcome):
    expected_true: float  # among all targets' first answers


@dataclass(frozen=True)
class BestOutcome(SearchOutcome):
    best: Hit | None


@dataclass(frozen=True)
class CommitOutcome(BestOutcome):
    """Its hit has the commit as its text, and the new id as its digest."""

    previous_id: str


@dataclass(frozen=True)
class Verdict:
    """One text, as a contest or a puzzle would judge it. It is true if there is no objection."""

    hit: Hit
    objection: str | None

    def __bool__(self) -> bool:
        return self.objection is None


@dataclass(frozen=True)
class Account:
    user: str
    scheme: str
    verdict: Literal["empty", "weak", "not-found", "locked", "unsupported"]
    guesses: int  # that it withstood; for a weak one, those within which it fell
    kind: str  # of a weak password, such as "a word and a year"; or why it is unsupported
    password: str | None = field(repr=False)  # only with `show_passwords`
    shared_with: list[str]  # up to 100 of the other users with its password
    shared: int  # the number of them all
    is_obsolete: bool
    has_low_cost: bool
    has_lm_hash: bool


@dataclass(frozen=True)
class AuditOutcome(Outcome):
    accounts: list[Account] = field(repr=False)
    total: int
    weak: int  # with the empty ones


@dataclass(frozen=True)
class Fit:
    hash: str
    pairs: int


@dataclass(frozen=True)
class Identification:
    pairs: int  # that were tried
    fits: list[Fit]  # those that fit all, or else those that fit half
    first_miss: str


@dataclass(frozen=True)
class Table:
    path: Path
    chains: int


@dataclass(frozen=True)
class TableOutcome(Outcome):
    table: Table | None  # once it is whole
    success: float  # the chance that it holds any one text


@dataclass(frozen=True)
class TableCheck(Table):
    problem: str | None
    is_perfect: bool
    recomputed: int


@dataclass(frozen=True)
class PlannedTable:
    index: int
    chain_length: int
    chains: int


@dataclass(frozen=True)
class TablePlan:
    tables: list[PlannedTable]
    bytes: float
    seconds: float
    success: float


@dataclass(frozen=True)
class PrimeVerdict:
    is_prime: bool
    is_proven: bool  # and not just probable
    res64: str
    residue_type: int


@dataclass(frozen=True)
class PrimeOutcome(Outcome):
    exponent: int
    number: str  # such as "(2^11-1)/23"
    iteration: int
    errors: int  # checks that have failed, and whose work was redone
    res64: str  # the low 64 bits of the residue at `iteration`, in hex
    verdict: PrimeVerdict | None
    result: str = field(repr=False)  # GIMPS's line, in JSON
    proof_power: int = field(repr=False)
    rejection: str | None = field(repr=False)  # why a proof does not hold

    @property
    def is_prime(self) -> bool:
        """Raises if there is no verdict, so that a test that was cut short is never taken for a "no"."""
        if self.verdict is None:
            reason = self.rejection or f"the test stopped at iteration {self.iteration}"
            raise Error(f"there is no verdict on {self.number}: {reason}")
        return self.verdict.is_prime


@dataclass(frozen=True)
class Pm1Outcome(Outcome):
    exponent: int
    b1: int
    b2: int
    chance: float  # of a factor
    errors: int
    factors: list[int]  # new ones
    result: str = field(repr=False)


@dataclass(frozen=True)
class TrialOutcome(Outcome):
    exponent: int
    low_bits: int
    high_bits: int
    factors: list[int]
    is_whole: bool  # and not a range of k or a shard
    result: str = field(repr=False)
    witness_file: Path | None = field(repr=False)


@dataclass(frozen=True)
class WitnessVerdict:
    file: Path
    rejection: str | None
    exponent: int
    low_bits: int
    high_bits: int
    is_whole: bool
    witnesses: int
    classes: int
    classes_redone: int
    factors: list[int]


@dataclass(frozen=True)
class WitnessOutcome(Outcome):
    verdicts: list[WitnessVerdict]
    results: list[str]  # GIMPS's line for each range that valid parts make up


@dataclass(frozen=True)
class WorkLine:
    file: str
    text: str
    problem: str | None
    awaited_file: str | None
    exponent: int
    is_running: bool
    fraction: float
    seconds_left: float | None


@dataclass(frozen=True)
class Device:
    id: str  # as `devices=` spells it
    name: str
    is_gpu: bool
    compute_units: int
    memory_bytes: int
    pci_address: str


@dataclass(frozen=True)
class Job:
    id: str
    checkpoint: Path
    is_running: bool
    problem: str | None  # why it cannot be read
    progress: Progress
    started_in: Path | None
    command: list[str]  # empty for a job of a program


_hints_of = functools.cache(typing.get_type_hints)


def load(kind: type[T], raw: Any) -> T:
    """One of these classes, from the module's plain data."""
    return typing.cast(T, _load(kind, raw))


def _load(kind: Any, raw: Any) -> Any:
    if raw is None:
        return None
    if typing.get_origin(kind) in (UnionType, typing.Union):
        return _load(typing.get_args(kind)[0], raw)
    if isinstance(raw, list):
        item = typing.get_args(kind)[0]
        return list(map(hit_of, raw)) if item is Hit else [_load(item, one) for one in raw]
    if isinstance(raw, dict):
        return kind(**{name: _load(hint, raw[name]) for name, hint in _hints_of(kind).items()})
    if isinstance(raw, bytes):
        return Path(os.fsdecode(raw)) if kind is Path else _whole_number(raw) if kind is int else text_of(raw)
    return hit_of(raw) if kind is Hit else raw


def _whole_number(digits: bytes) -> int:
    """int() refuses over 4,300 digits, which the size of a space may have."""
    return int(digits) if len(digits) <= 500 else _whole_number(digits[:-500]) * (10**500) + int(digits[-500:])
