"""From what a caller finds natural to what the module reads."""

from __future__ import annotations

import io
import operator
import os
from collections.abc import Iterable, Iterator
from typing import Any, TypeAlias

from . import _core
from ._errors import Error
from ._hash import Hash

Text: TypeAlias = str | bytes
File: TypeAlias = str | os.PathLike[str]
Files: TypeAlias = File | Iterable[File]
HashLike: TypeAlias = Hash | str | int
Target: TypeAlias = str | int | bytes
Targets: TypeAlias = Target | os.PathLike[str] | Iterable[Target | os.PathLike[str]]
Texts: TypeAlias = os.PathLike[str] | Iterable[Text]


def hash_of(hash: HashLike) -> Hash:
    if callable(hash):
        raise Error("a function becomes a hash through quern.Hash.from_function(function, bits=...)")
    if not isinstance(hash, Hash | str | int):
        raise Error(f"a hash must be a name or a quern.Hash, not {type(hash).__name__}")
    return hash if isinstance(hash, Hash) else Hash(hash)


def several(value: Any) -> list[Any]:
    """One thing may stand for a list of it."""
    is_one = isinstance(value, str | bytes | bytearray) or not isinstance(value, Iterable)
    return [] if value is None else [value] if is_one else list(_lines(value))


def _lines(items: Iterable[Any]) -> Iterator[Any]:
    """An open file gives its lines without their ends."""
    if not isinstance(items, io.IOBase):
        return iter(items)
    return (line.rstrip("\r\n" if isinstance(line, str) else b"\r\n") for line in items)


def decimal(number: int | None, name: str) -> str | None:
    if number is not None and (not hasattr(number, "__index__") or operator.index(number) < 0):
        raise Error(f"{name} must be an int of 0 or more, not {number!r}")
    return None if number is None else str(operator.index(number))


def targets_of(hash: Hash | None, targets: Targets, is_decimal: bool = False) -> dict[str, Any]:
    lines: list[Text] = []
    files = []
    for target in several(targets):
        if isinstance(target, os.PathLike):
            files.append(target)
        elif isinstance(target, str):
            lines.append(target)
        elif isinstance(target, bytes) and (hash is None or 8 * len(target) == hash.bits + -hash.bits % 8):
            lines.append(str(int.from_bytes(target, "big")) if is_decimal else target.hex())
        elif isinstance(target, bytes):
            lines.append(target)
        elif not hasattr(target, "__index__"):
            raise Error(f"a target must be str, int, bytes or a Path, not {type(target).__name__}")
        elif hash is None:
            raise Error("a target that is a number needs `hash`, for its width")
        else:
            lines.append(str(int(hash._spell(target), 16)) if is_decimal else hash._spell(target))
    if not lines and not files:
        raise Error("there are no targets")
    return {"targets": lines, "target_files": files, "decimal": is_decimal}


def texts_of(texts: Texts | None, name: str) -> tuple[list[Any], Iterator[Text] | None]:
    """Files, or else the texts themselves."""
    if texts is None or isinstance(texts, os.PathLike):
        return several(texts), None
    if isinstance(texts, str | bytes) or not isinstance(texts, Iterable):
        raise Error(f"{name} must be a list or another iterable of texts, or the pathlib.Path of a file of them")
    if isinstance(texts, list | tuple) and texts and isinstance(texts[0], os.PathLike):
        return list(texts), None
    return [], _lines(texts)


def known_of(known: Texts | None) -> dict[str, Any]:
    files, names = texts_of(known, "known")
    return {"known_files": files, "known": list(names or ())}


def candidates_of(
    patterns: Iterable[Any], words: Texts | None, sets: Any, rules: Files | None = None
) -> dict[str, Any]:
    files, iterator = texts_of(words, "words")
    request = {"patterns": [one for pattern in patterns for one in several(pattern)], "sets": several(sets)}
    return request | {"word_files": files, "words": iterator, "rule_files": several(rules)}


def require_candidates(request: dict[str, Any]) -> None:
    if not request["patterns"] and not request["word_files"] and request["words"] is None:
        raise Error('there are no candidates; give a pattern such as "?l?{1,6}", or `words`')


def range_of(skip: int | None, limit: int | None) -> dict[str, Any]:
    return {"skip": decimal(skip or None, "skip"), "limit": decimal(limit, "limit")}


def place_of(choice: File | bool, name: str) -> Any:
    """True is the command's own place, and False none."""
    return _core.fact(name) if choice is True else choice or None
