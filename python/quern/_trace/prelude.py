"""Built-in functions that branch or call back, in plain Python. The machine traces these in their place."""

from __future__ import annotations

import zlib
from collections.abc import Callable, Iterable
from typing import Any

from . import texts

_MISSING = object()
_CRC_TABLE = tuple(zlib.crc32(bytes([byte]), 0xFFFFFFFF) ^ 0xFFFFFFFF for byte in range(256))


def crc32(data: bytes, value: int = 0) -> int:
    value = ~value & 0xFFFFFFFF
    for byte in data:
        value = _CRC_TABLE[(value ^ byte) & 255] ^ value >> 8
    return value ^ 0xFFFFFFFF


def adler32(data: bytes, value: int = 1) -> int:
    low, high = value & 0xFFFF, value >> 16 & 0xFFFF
    for byte in data:
        low += byte
        high += low
    return high % 65521 << 16 | low % 65521


def reduce(function: Callable[[Any, Any], Any], items: Any, initial: Any = _MISSING) -> Any:
    items = tuple(items) if initial is _MISSING else (initial, *items)
    result = items[0]
    for item in items[1:]:
        result = function(result, item)
    return result


def mapped(function: Callable[..., Any], *sources: Iterable[Any]) -> tuple[Any, ...]:
    return tuple(function(*items) for items in zip(*sources, strict=False))


def filtered(function: Callable[[Any], Any] | None, items: Iterable[Any]) -> tuple[Any, ...]:
    return tuple(item for item in items if (item if function is None else function(item)))


def least(*items: Any) -> Any:
    return reduce(lambda a, b: b if b < a else a, items[0] if len(items) == 1 else items)


def greatest(*items: Any) -> Any:
    return reduce(lambda a, b: b if b > a else a, items[0] if len(items) == 1 else items)


def _blanks(text: Any) -> Any:
    return " \t\n\v\f\r\x1c\x1d\x1e\x1f\x85\xa0" if isinstance(text, str) else b" \t\n\v\f\r"


def lstrip(text: Any, characters: Any = None) -> Any:
    for at, one in enumerate(text):
        if one not in (_blanks(text) if characters is None else characters):
            return text[at:]
    return text[:0]


def rstrip(text: Any, characters: Any = None) -> Any:
    return lstrip(text[::-1], characters)[::-1]


def strip(text: Any, characters: Any = None) -> Any:
    return rstrip(lstrip(text, characters), characters)


def removeprefix(text: Any, prefix: Any) -> Any:
    return text[len(prefix) :] if text.startswith(prefix) else text


def removesuffix(text: Any, suffix: Any) -> Any:
    return text[: len(text) - len(suffix)] if text.endswith(suffix) else text


def partition(text: Any, separator: Any) -> tuple[Any, Any, Any]:
    for at in range(len(text)):
        if text[at:].startswith(separator):
            return text[:at], separator, text[at + len(separator) :]
    return text, text[:0], text[:0]


def rpartition(text: Any, separator: Any) -> tuple[Any, Any, Any]:
    after, found, before = partition(text[::-1], separator[::-1])
    return before[::-1], found[::-1], after[::-1]


def split_once(text: Any, separator: Any) -> list[Any]:
    before, found, after = partition(text, separator)
    return [before, after] if found else [text]


def rsplit_once(text: Any, separator: Any) -> list[Any]:
    before, found, after = rpartition(text, separator)
    return [before, after] if found else [text]


def replace(text: Any, old: Any, new: Any) -> Any:
    if len(old) == len(new) == 1:
        return texts.swap(text, old, new)
    if not old:
        return new + new.join(text[at : at + 1] for at in range(len(text))) + (new if text else old)
    result, covered = text[:0], 0
    for at in range(len(text)):
        if covered:
            covered -= 1
        elif text[at:].startswith(old):
            result, covered = result + new, len(old) - 1
        else:
            result += text[at : at + 1]
    return result
