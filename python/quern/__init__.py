"""Huge searches on GPUs and CPUs: passwords, the names behind hashes, proofs of work and Mersenne primes.

>>> import quern
>>> quern.find("md5", "04d8b0d72264ac23a02fdafcc5fb364e", "?l?{1,6}").hits[0].text
'fig'
"""

import _quern_command

from . import _core
from ._errors import Error, RunWarning
from ._hash import Hash, hash_names
from ._primes import gimps_status, gimps_work, pm1, prime, trial_factor, verify_proof, verify_witnesses
from ._results import (
    Account,
    AuditOutcome,
    BestOutcome,
    CommitOutcome,
    Device,
    DeviceStatus,
    FindOutcome,
    Fit,
    GuessOutcome,
    Hit,
    Identification,
    Job,
    Outcome,
    PlannedTable,
    Pm1Outcome,
    PrimeOutcome,
    PrimeVerdict,
    Progress,
    SearchOutcome,
    Skipped,
    Table,
    TableCheck,
    TableOutcome,
    TablePlan,
    TrialOutcome,
    Verdict,
    WitnessOutcome,
    WitnessVerdict,
    WorkLine,
)
from ._run import RunOptions
from ._search import audit, candidates, check_pow, count, find, guess, identify, near, pow, score, show, vanity_commit
from ._system import devices, forget, jobs
from ._tables import check_tables, find_in_tables, make_table, plan_tables, sort_tables

__all__ = [
    "Account",
    "AuditOutcome",
    "BestOutcome",
    "CommitOutcome",
    "Device",
    "DeviceStatus",
    "Error",
    "FindOutcome",
    "Fit",
    "GuessOutcome",
    "Hash",
    "Hit",
    "Identification",
    "Job",
    "Outcome",
    "PlannedTable",
    "Pm1Outcome",
    "PrimeOutcome",
    "PrimeVerdict",
    "Progress",
    "RunOptions",
    "RunWarning",
    "SearchOutcome",
    "Skipped",
    "Table",
    "TableCheck",
    "TableOutcome",
    "TablePlan",
    "TrialOutcome",
    "Verdict",
    "WitnessOutcome",
    "WitnessVerdict",
    "WorkLine",
    "audit",
    "candidates",
    "check_pow",
    "check_tables",
    "count",
    "devices",
    "find",
    "find_in_tables",
    "forget",
    "gimps_status",
    "gimps_work",
    "guess",
    "hash_names",
    "identify",
    "jobs",
    "make_table",
    "near",
    "plan_tables",
    "pm1",
    "pow",
    "prime",
    "score",
    "show",
    "sort_tables",
    "trial_factor",
    "vanity_commit",
    "verify_proof",
    "verify_witnesses",
]
__version__: str = _core.fact("version").decode()

_quern_command.announce_nvrtc()
