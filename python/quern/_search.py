"""Searches: for passwords, names, near digests and proofs of work."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from typing import TYPE_CHECKING, Any, TypeAlias

from . import _arguments as arguments
from . import _core
from ._arguments import File, Files, HashLike, Target, Targets, Text, Texts, hash_of, several
from ._errors import Error
from ._hash import Hash
from ._results import (
    AuditOutcome,
    BestOutcome,
    CommitOutcome,
    FindOutcome,
    GuessOutcome,
    Hit,
    Identification,
    Verdict,
)
from ._run import RunOptions, run

if TYPE_CHECKING:
    from typing_extensions import Unpack

OnHit: TypeAlias = Callable[[Hit], object] | None
Sets: TypeAlias = Text | Iterable[Text] | None


def find(
    hash: HashLike,
    targets: Targets,
    *patterns: Text,
    words: Texts | None = None,
    sets: Sets = None,
    rules: Files | None = None,
    typos: int = 0,
    skip: int = 0,
    limit: int | None = None,
    all: bool = False,
    known: Texts | None = None,
    min_chance: float = 0,
    potfile: File | bool = False,
    outfile: File | None = None,
    loopback: bool = False,
    brute_force: bool = False,
    decimal: bool = False,
    hex_salt: bool = False,
    username: bool = False,
    digest_mask: str | None = None,
    on_hit: OnHit = None,
    keep_hits: bool = True,
    **options: Unpack[RunOptions],
) -> FindOutcome:
    """Looks for texts with these digests, among the candidates of some patterns or words.

    A target is a digest in hex, as an int or as raw bytes; "digest:salt"; a stored password hash; or the Path of a file
    of them. `words` is any iterable of texts, or the Path of a list; in a pattern it is ?w. `sets` are ?1 to ?8.
    `all` reports every hit of a target, and `known` names rank them. `potfile=True` is the command's potfile.
    """
    hash = hash_of(hash)
    request = arguments.targets_of(hash, targets, decimal) | arguments.candidates_of(patterns, words, sets, rules)
    arguments.require_candidates(request)
    request |= arguments.range_of(skip, limit) | arguments.known_of(known)
    request |= dict(hash=hash, typos=typos, all=all, min_chance=min_chance, loopback=loopback, brute_force=brute_force)
    request |= dict(potfile=arguments.place_of(potfile, "potfile"), outfile=outfile, on_hit=on_hit, keep_hits=keep_hits)
    request |= dict(hex_salt=hex_salt, username=username, digest_mask=digest_mask)
    return run(FindOutcome, _core.find, request, options)


def show(
    hash: HashLike, targets: Targets, *, potfile: File | bool = True, unsolved: bool = False, username: bool = False
) -> list[Hit]:
    """The targets that a potfile solves or, with `unsolved`, those that it does not."""
    hash = hash_of(hash)
    request = arguments.targets_of(hash, targets) | dict(hash=hash, unsolved=unsolved, username=username)
    return run(FindOutcome, _core.show, request | dict(potfile=arguments.place_of(potfile, "potfile")), {}).hits


def guess(
    hash: HashLike,
    targets: Targets,
    *patterns: Text,
    known: Texts | None = None,
    word_files: Files | None = None,
    limit: int | None = None,
    min_chance: float = 0.5,
    all: bool = False,
    outfile: File | None = None,
    decimal: bool = False,
    digest_mask: str | None = None,
    on_hit: OnHit = None,
    **options: Unpack[RunOptions],
) -> GuessOutcome:
    """Recovers names from small hashes, by learning from `known` names. Without `seconds` or `limit` it takes a minute.

    In a pattern such as "VO_Miller_?w", ?w is words of the model's choice. `word_files` give it more words.
    """
    hash = hash_of(hash)
    request = arguments.targets_of(hash, targets, decimal) | arguments.known_of(known) | arguments.range_of(0, limit)
    request |= dict(hash=hash, patterns=patterns, word_files=several(word_files), min_chance=min_chance, all=all)
    request |= dict(outfile=outfile, digest_mask=digest_mask, on_hit=on_hit)
    return run(GuessOutcome, _core.guess, request, options)


def audit(
    files: Files,
    *,
    hash: HashLike | None = None,
    words: Texts | None = None,
    min_length: int = 0,
    max_guesses: int | None = None,
    show_passwords: bool = False,
    report: File | None = None,
    **options: Unpack[RunOptions],
) -> AuditOutcome:
    """Tells which of your own accounts have weak passwords. Without `seconds` it takes up to 10 minutes.

    `hash` is for hashes that do not name their scheme, and `words` are the organisation's own terms. `report` gets a
    page of HTML. No password is kept or shown without `show_passwords`.
    """
    word_files, own_words = arguments.texts_of(words, "words")
    request: dict[str, Any] = dict(target_files=several(files), word_files=word_files, words=list(own_words or ()))
    request |= dict(hash=_hash_or_none(hash), min_length=min_length, max_guesses=max_guesses)
    return run(AuditOutcome, _core.audit, request | dict(show_passwords=show_passwords, report=report), options)


def _hash_or_none(hash: HashLike | None) -> Hash | None:
    return None if hash is None else hash_of(hash)


def _contest(hash: HashLike, target: Target, sentence_words: int | None, longest_suffix: int) -> dict[str, Any]:
    hash = hash_of(hash)
    if len(lines := arguments.targets_of(hash, target)["targets"]) != 1:
        raise Error("the target must be one digest")
    sentences = None if sentence_words is None else dict(sentence_words=sentence_words, longest_suffix=longest_suffix)
    return dict(hash=hash, target=lines[0], sentences=sentences)


def near(
    hash: HashLike,
    target: Target,
    *patterns: Text,
    words: Texts | None = None,
    sets: Sets = None,
    sentence_words: int | None = None,
    longest_suffix: int = 5,
    within: int | None = None,
    all: bool = False,
    skip: int = 0,
    limit: int | None = None,
    on_hit: OnHit = None,
    keep_hits: bool = True,
    **options: Unpack[RunOptions],
) -> BestOutcome:
    """Looks for the digest that differs from `target` in the fewest bits. Each hit beats the one before.

    With `sentence_words`, candidates are sentences from the file `words`. `within` ends the search at that distance.
    """
    request = _contest(hash, target, sentence_words, longest_suffix) | arguments.candidates_of(patterns, words, sets)
    arguments.require_candidates(request)
    request |= arguments.range_of(skip, limit) | dict(within=within, all=all, on_hit=on_hit, keep_hits=keep_hits)
    return run(BestOutcome, _core.near, request, options)


def score(
    hash: HashLike,
    target: Target,
    entry: Text,
    *,
    within: int | None = None,
    words: File | None = None,
    sentence_words: int = 12,
    longest_suffix: int = 5,
) -> Verdict:
    """One entry's distance from `target`, and with a file of `words`, whether it is one of the contest's sentences."""
    request = _contest(hash, target, None if words is None else sentence_words, longest_suffix)
    return run(Verdict, _core.score, request | dict(entry=entry, within=within, word_files=several(words)), {})


def pow(
    *patterns: Text,
    hash: HashLike | None = None,
    hashcash: str | None = None,
    shallenge: str | None = None,
    header: str | bytes | None = None,
    bits: int | None = None,
    trailing_bits: int | None = None,
    prefix: str | None = None,
    ends: str | None = None,
    first: bool = False,
    all: bool = False,
    words: Texts | None = None,
    sets: Sets = None,
    skip: int = 0,
    limit: int | None = None,
    on_hit: OnHit = None,
    keep_hits: bool = True,
    **options: Unpack[RunOptions],
) -> BestOutcome:
    """Does a proof of work, by SHA-256 unless the puzzle has its own hash.

    Give patterns, or one puzzle: the resource of a `hashcash` stamp, a `shallenge` user, or a block's `header`. The
    goals `bits`, `trailing_bits`, `prefix` and `ends` add up; without any, each lower digest is a hit.
    """
    request = arguments.candidates_of(patterns, words, sets) | arguments.range_of(skip, limit)
    if hashcash is None and shallenge is None and header is None:
        arguments.require_candidates(request)
    request |= dict(
        hashcash=hashcash, shallenge=shallenge, header=header.hex() if isinstance(header, bytes) else header
    )
    request |= dict(hash=_hash_or_none(hash), bits=bits, trailing_bits=trailing_bits, prefix=prefix, ends=ends)
    return run(
        BestOutcome, _core.pow, request | dict(first=first, all=all, on_hit=on_hit, keep_hits=keep_hits), options
    )


def check_pow(
    text: Text,
    *,
    hash: HashLike | None = None,
    bits: int | None = None,
    trailing_bits: int | None = None,
    prefix: str | None = None,
    ends: str | None = None,
) -> Verdict:
    """Checks a stamp, a SHAllenge entry or a header in hex; or any text, against a goal."""
    request = dict(
        text=text, hash=_hash_or_none(hash), bits=bits, trailing_bits=trailing_bits, prefix=prefix, ends=ends
    )
    return run(Verdict, _core.check_pow, request, {})


def vanity_commit(
    prefix: str, *, repository: File = ".", ref: str = "HEAD", dry_run: bool = False, **options: Unpack[RunOptions]
) -> CommitOutcome:
    """Gives a git commit an id with this prefix, in which _ is any digit."""
    request = dict(prefix=prefix, repository=repository, ref=ref, dry_run=dry_run)
    return run(CommitOutcome, _core.vanity_commit, request, options)


def identify(pairs: File, *, hash: HashLike | None = None, decimal: bool = False) -> Identification:
    """The built-in hashes that fit a file of (digest, name) pairs; or how many of the pairs your own `hash` fits."""
    return run(Identification, _core.identify, dict(pairs=pairs, hash=_hash_or_none(hash), decimal=decimal), {})


def _listing(patterns: Iterable[Text], words: Files | None, sets: Sets, rules: Files | None) -> dict[str, Any]:
    request = arguments.candidates_of(patterns, None, sets, rules) | dict(word_files=several(words))
    arguments.require_candidates(request)
    return request


def count(*patterns: Text, words: Files | None = None, sets: Sets = None, rules: Files | None = None) -> int:
    """The exact number of candidates. `words` are files."""
    return run(int, lambda request: _core.count(request)["candidates"], _listing(patterns, words, sets, rules), {})


def candidates(
    *patterns: Text,
    words: Files | None = None,
    sets: Sets = None,
    rules: Files | None = None,
    skip: int = 0,
    limit: int | None = None,
) -> Iterator[str]:
    """The candidates, in the order in which `skip` and `limit` count them. `words` are files."""
    request = _listing(patterns, words, sets, rules) | arguments.range_of(skip, limit)
    left = run(int, lambda request: _core.count(request)["candidates"], request, {})

    def batches(start: int, left: int, size: int = 256) -> Iterator[str]:
        while left > 0:
            yield from run(list[str], _core.candidates, request | arguments.range_of(start, min(size, left)), {})
            start, left, size = start + size, left - size, min(4 * size, 1 << 18)

    return batches(skip, left)
