"""Testing and factoring Mersenne numbers, 2**exponent - 1. A `folder` gets results.txt, proofs and witnesses."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Any, Literal, TypeAlias

from . import _core
from ._arguments import File, Files, decimal, several
from ._errors import Error
from ._results import Outcome, Pm1Outcome, PrimeOutcome, TrialOutcome, WitnessOutcome, WorkLine
from ._run import RunOptions, run

if TYPE_CHECKING:
    from typing_extensions import Unpack

Arithmetic: TypeAlias = Literal["auto", "fp64", "integer"]


def _number(exponent: int, factors: Iterable[int] = ()) -> dict[str, Any]:
    return dict(exponent=decimal(exponent, "exponent"), factors=[decimal(one, "a factor") for one in several(factors)])


def prime(
    exponent: int,
    *,
    lucas_lehmer: bool = False,
    wagstaff: bool = False,
    factors: Iterable[int] = (),
    iterations: int | None = None,
    residue_type: int | None = None,
    shift: int | None = None,
    proof_power: int | None = None,
    folder: File | None = None,
    user: str = "",
    computer: str = "",
    arithmetic: Arithmetic = "auto",
    **options: Unpack[RunOptions],
) -> PrimeOutcome:
    """Tests 2**exponent - 1, or what known `factors` leave of it; with `wagstaff`, (2**exponent + 1) / 3.

    The test is the probable-prime test, unless `lucas_lehmer` is set. `iterations` stops it there, with no verdict.
    """
    request = _number(exponent, factors) | dict(lucas_lehmer=lucas_lehmer, wagstaff=wagstaff, iterations=iterations)
    request |= dict(residue_type=residue_type, shift=shift, proof_power=proof_power, arithmetic=arithmetic)
    return run(PrimeOutcome, _core.prime, request | dict(folder=folder, user=user, computer=computer), options)


def verify_proof(proof: File, *, arithmetic: Arithmetic = "auto", **options: Unpack[RunOptions]) -> PrimeOutcome:
    """Checks the proof of a probable-prime test. One that does not hold has a `rejection`."""
    return run(PrimeOutcome, _core.verify_proof, dict(proof=proof, arithmetic=arithmetic), options)


def pm1(
    exponent: int,
    *,
    b1: int | None = None,
    b2: int | None = None,
    factored_bits: float | None = None,
    tests_saved: float = 1,
    factors: Iterable[int] = (),
    folder: File | None = None,
    user: str = "",
    computer: str = "",
    arithmetic: Arithmetic = "auto",
    **options: Unpack[RunOptions],
) -> Pm1Outcome:
    """Looks for factors by Pollard's P-1 method. Missing bounds are chosen by `factored_bits` and `tests_saved`."""
    request = _number(exponent, factors) | dict(b1=b1, b2=b2, factored_bits=factored_bits, tests_saved=tests_saved)
    request |= dict(folder=folder, user=user, computer=computer, arithmetic=arithmetic)
    return run(Pm1Outcome, _core.pm1, request, options)


def trial_factor(
    exponent: int,
    bits: int,
    *,
    factored_bits: int = 1,
    k_range: tuple[int, int] | None = None,
    folder: File | None = None,
    user: str = "",
    computer: str = "",
    arithmetic: Arithmetic = "auto",
    **options: Unpack[RunOptions],
) -> TrialOutcome:
    """Finds every prime factor from 2**factored_bits to 2**bits; or only those 2kP+1 with k from `first` to `last`."""
    if k_range is not None and len(several(k_range)) != 2:
        raise Error("k_range must be a pair: (first, last)")
    request = _number(exponent) | dict(bits=bits, factored_bits=factored_bits)
    request |= dict(k_range=k_range and ":".join(map(str, k_range)), arithmetic=arithmetic)
    return run(TrialOutcome, _core.trial_factor, request | dict(folder=folder, user=user, computer=computer), options)


def verify_witnesses(files: Files, *, classes: int | None = None, **options: Unpack[RunOptions]) -> WitnessOutcome:
    """Checks the witness files of trial factoring, and does some `classes` of each again."""
    return run(WitnessOutcome, _core.verify_witnesses, dict(files=several(files), classes=classes), options)


def gimps_work(
    folder: File,
    *,
    wait: bool = False,
    user: str = "",
    computer: str = "",
    proof_power: int | None = None,
    arithmetic: Arithmetic = "auto",
    on_result: Callable[[str], object] | None = None,
    **options: Unpack[RunOptions],
) -> Outcome:
    """Does the lines of a folder's worktodo.txt, and may `wait` for more. Callbacks come from other threads."""
    request: dict[str, Any] = dict(folder=folder, wait=wait, user=user, computer=computer, proof_power=proof_power)
    return run(Outcome, _core.gimps_work, request | dict(arithmetic=arithmetic, on_result=on_result), options)


def gimps_status(folder: File, **options: Unpack[RunOptions]) -> list[WorkLine]:
    """The lines of a folder, in the order in which they are taken. It changes nothing there."""
    return run(list[WorkLine], _core.gimps_status, dict(folder=folder), options)
