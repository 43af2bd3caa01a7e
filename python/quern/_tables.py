"""Rainbow tables, in RainbowCrack's format."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from . import _arguments as arguments
from . import _core
from ._arguments import File, Files, HashLike, Targets, hash_of, several
from ._results import FindOutcome, Table, TableCheck, TableOutcome, TablePlan
from ._run import RunOptions, run
from ._search import OnHit

if TYPE_CHECKING:
    from typing_extensions import Unpack


def make_table(
    hash: HashLike,
    charset: str,
    min_length: int,
    max_length: int,
    *,
    chain_length: int,
    chains: int,
    index: int = 0,
    part: int = 0,
    folder: File = ".",
    perfect: bool = False,
    charsets: File | None = None,
    **options: Unpack[RunOptions],
) -> TableOutcome:
    """Makes a table, from rtgen's arguments. `charset` is a name such as "loweralpha", or one in `charsets`."""
    request: dict[str, Any] = dict(hash=hash_of(hash), charset=charset, min_length=min_length, max_length=max_length)
    request |= dict(chain_length=chain_length, chains=chains, index=index, part=part, folder=folder, perfect=perfect)
    return run(TableOutcome, _core.make_table, request | dict(charsets=charsets), options)


def plan_tables(
    hash: HashLike,
    charset: str,
    min_length: int,
    max_length: int,
    *,
    success: float | None = None,
    chain_length: int = 0,
    chains: int = 0,
    index: int = 0,
    charsets: File | None = None,
    **options: Unpack[RunOptions],
) -> TablePlan:
    """What one table will cost and give; or, with a chance of `success` such as 0.99, the tables that reach it."""
    request: dict[str, Any] = dict(hash=hash_of(hash), charset=charset, min_length=min_length, max_length=max_length)
    request |= dict(success=success, chain_length=chain_length, chains=chains, index=index, charsets=charsets)
    return run(TablePlan, _core.plan_tables, request, options)


def _files_of(tables: Files, hash: HashLike | None, charsets: File | None) -> dict[str, Any]:
    return dict(tables=several(tables), hash=None if hash is None else hash_of(hash), charsets=charsets)


def find_in_tables(
    targets: Targets,
    tables: Files,
    *,
    hash: HashLike | None = None,
    charsets: File | None = None,
    potfile: File | bool = False,
    outfile: File | None = None,
    username: bool = False,
    on_hit: OnHit = None,
    **options: Unpack[RunOptions],
) -> FindOutcome:
    """Looks digests up in tables, or in folders of them. `hash` is needed for your own, or to choose among several."""
    request = _files_of(tables, hash, charsets)
    request |= arguments.targets_of(request["hash"], targets) | dict(username=username, on_hit=on_hit)
    request |= dict(potfile=arguments.place_of(potfile, "potfile"), outfile=outfile)
    return run(FindOutcome, _core.find_in_tables, request, options)


def check_tables(
    tables: Files, *, samples: int | None = None, hash: HashLike | None = None, charsets: File | None = None
) -> list[TableCheck]:
    """Reads each table whole, and computes `samples` of its chains again: by default those of about a second."""
    return run(list[TableCheck], _core.check_tables, _files_of(tables, hash, charsets) | dict(samples=samples), {})


def sort_tables(
    tables: Files,
    *,
    perfect: bool = False,
    hash: HashLike | None = None,
    charsets: File | None = None,
    **options: Unpack[RunOptions],
) -> list[Table]:
    """Sorts other tools' tables, or makes tables `perfect`, with one chain for each end."""
    return run(list[Table], _core.sort_tables, _files_of(tables, hash, charsets) | dict(perfect=perfect), options)
