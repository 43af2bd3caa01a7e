"""Bytes and strings whose length is known, and whose contents depend on the text."""

from __future__ import annotations

import codecs
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

from .integers import (
    Int,
    Number,
    Symbolic,
    Untraceable,
    add,
    all_of,
    any_of,
    assume,
    bounds,
    equal,
    less,
    look_up,
    negate,
    select,
)

MAX_TABULATED = 1024


class Text(Symbolic):
    __slots__ = ("codes", "is_str")

    def __init__(self, codes: Iterable[Number], is_str: bool = False) -> None:
        self.codes, self.is_str = tuple(codes), is_str

    def like(self, codes: Iterable[Number]) -> Text:
        return Text(codes, self.is_str)

    def codes_of(self, other: object) -> tuple[Number, ...]:
        """Of a text of its own kind."""
        text = as_text(other)
        if text is None or text.is_str != self.is_str:
            raise TypeError(f"{'a str' if self.is_str else 'bytes'} is needed here")
        return text.codes

    def item(self, code: Number) -> Any:
        return self.like([code]) if self.is_str else code

    def __len__(self) -> int:
        return len(self.codes)

    def __iter__(self) -> Iterator[Any]:
        return map(self.item, self.codes)

    def __getitem__(self, index: int | slice) -> Any:
        return self.like(self.codes[index]) if isinstance(index, slice) else self.item(self.codes[index])

    def __add__(self, other: object) -> Text:
        return self.like(self.codes + self.codes_of(other))

    def __radd__(self, other: object) -> Text:
        return self.like(self.codes_of(other) + self.codes)

    def __mul__(self, count: int) -> Text:
        return self.like(self.codes * count)

    __rmul__ = __mul__

    def __eq__(self, other: object) -> Any:
        text = as_text(other)
        if text is None or text.is_str != self.is_str or len(text) != len(self):
            return False
        return all_of(list(map(equal, self.codes, text.codes)))

    def __ne__(self, other: object) -> Any:
        return negate(self == other)

    def __lt__(self, other: object) -> Number:
        others = self.codes_of(other)
        result: Number = len(self.codes) < len(others)
        for a, b in reversed(list(zip(self.codes, others, strict=False))):
            result = less(a, b) if result is False else select(equal(a, b), result, less(a, b))
        return result

    def __gt__(self, other: object) -> Number:
        return self.like(self.codes_of(other)) < self

    def __le__(self, other: object) -> Number:
        return negate(self > other)

    def __ge__(self, other: object) -> Number:
        return negate(self < other)

    __hash__ = Symbolic.__hash__


def as_text(value: object) -> Text | None:
    if isinstance(value, bytes | bytearray):
        return Text(value)
    if isinstance(value, str):
        return Text(map(ord, value), is_str=True)
    return value if isinstance(value, Text) else None


def code_in(value: object) -> Int | None:
    """The one symbolic integer that a number or a character is."""
    code = value.codes[0] if isinstance(value, Text) and len(value) == 1 else value
    return code if isinstance(code, Int) else None


def table_of(entries: Sequence[Any], index: Number) -> Any:
    """The entry at an index that is not negative. They must be integers, or texts or tuples of one length."""
    if all(isinstance(entry, int) for entry in entries):
        return look_up(entries, index)
    if all(isinstance(entry, int | Int) for entry in entries):
        result = entries[0]
        for place, entry in enumerate(entries[1:], 1):
            result = select(equal(index, place), entry, result)
        return result
    texts = [text for entry in entries if (text := as_text(entry)) is not None]
    if len(texts) == len(entries) and len({(len(text), text.is_str) for text in texts}) == 1:
        return texts[0].like(table_of([text.codes for text in texts], index))
    if all(isinstance(entry, tuple | list) and len(entry) == len(entries[0]) for entry in entries):
        return tuple(table_of(column, index) for column in zip(*entries, strict=True))
    raise Untraceable("the text chooses among values that are not all integers, or texts of one length")


def tabulate(subject: Int | Text, function: Callable[[Any], Any]) -> Any:
    """Applies a pure function to a small number or a character, by making a table of it."""
    code = code_in(subject)
    if code is None or code.high - code.low >= MAX_TABULATED:
        raise Untraceable(f"this is traced only for one character, or a number with up to {MAX_TABULATED} values")
    values = range(int(code.low), int(code.high) + 1)
    entries = {}
    for value in values:
        try:
            entries[value] = function(
                value if isinstance(subject, Int) else chr(value) if subject.is_str else bytes([value])
            )
        except (LookupError, ValueError):
            continue
    if not entries:
        raise ValueError("it raises for every text")
    filler = next(iter(entries.values()))
    return table_of([entries.get(value, filler) for value in values], add(code, -values[0]))


def _is_within(code: Number, first: int, last: int) -> Number:
    return all_of([less(first - 1, code), less(code, last + 1)])


def _with_case(text: Text, first: int, offset: int, method: Callable[[str], str]) -> Text:
    def changed(code: Number) -> tuple[Number, ...]:
        if not text.is_str or bounds(code)[1] < 128:
            return (select(_is_within(code, first, first + 25), add(code, offset), code),)
        if isinstance(code, Int) and method is str.upper:
            raise Untraceable('"ß".upper() has two characters; decode as ASCII, or call upper() on the bytes first')
        return text.codes_of(method(chr(code)) if isinstance(code, int) else tabulate(text.like([code]), method))

    return text.like(new for code in text.codes for new in changed(code))


def lower(text: Text) -> Text:
    return _with_case(text, ord("A"), 32, str.lower)


def upper(text: Text) -> Text:
    return _with_case(text, ord("a"), -32, str.upper)


def decode(text: Text, encoding: str = "utf-8", errors: str = "strict") -> Text:
    name = codecs.lookup(encoding).name
    if name == "iso8859-1" or (name in ("ascii", "utf-8") and all(bounds(code)[1] < 128 for code in text.codes)):
        return Text(text.codes, is_str=True)
    if name == "ascii" and errors == "strict":
        return Text((assume(code, 0, 127) for code in text.codes), is_str=True)
    raise Untraceable('only decode("ascii") and decode("latin-1") are traced, which give a character for each byte')


def encode(text: Text, encoding: str = "utf-8", errors: str = "strict") -> Text:
    name = codecs.lookup(encoding).name
    most = max((bounds(code)[1] for code in text.codes), default=0)
    if name in ("utf-16-le", "utf-16-be") and most < 0xD800:
        order = 1 if name.endswith("le") else -1
        return Text(half for code in text.codes for half in (code & 255, code >> 8)[::order])
    if name in ("ascii", "iso8859-1") and errors == "strict":
        return Text(assume(code, 0, 127 if name == "ascii" else 255) for code in text.codes)
    if name in ("ascii", "iso8859-1", "utf-8") and most < 128:
        return Text(text.codes)
    raise Untraceable(f"encoding these characters as {name} is not traced")


def translate(text: Text, table: Any) -> Text:
    return text.like(
        code
        for one in text.codes
        for code in text.codes_of(
            tabulate(text.like([one]), lambda real: real.translate(table))
            if isinstance(one, Int)
            else (chr(one) if text.is_str else bytes([one])).translate(table)
        )
    )


def swap(text: Text, old: Any, new: Any) -> Text:
    """`replace`, of one character by another."""
    return text.like(select(equal(code, text.codes_of(old)[0]), text.codes_of(new)[0], code) for code in text.codes)


def startswith(text: Text, starts: Any) -> Number:
    return any_of([text[: len(start)] == start for start in (starts if isinstance(starts, tuple) else [starts])])


def endswith(text: Text, ends: Any) -> Number:
    ends = ends if isinstance(ends, tuple) else [ends]
    return any_of([text[max(len(text) - len(end), 0) :] == end for end in ends])


def _matches(text: Text, part: Any) -> list[Number]:
    part = Text([part]) if isinstance(part, int | Int) and not text.is_str else text.like(text.codes_of(part))
    return [text[at : at + len(part)] == part for at in range(len(text) - len(part) + 1)]


def contains(text: Text, part: Any) -> Number:
    return any_of(_matches(text, part))


def _last_place(matches: Iterable[tuple[int, Number]]) -> Number:
    result: Number = -1
    for at, match in matches:
        result = select(match, at, result)
    return result


def find(text: Text, part: Any) -> Number:
    return _last_place(reversed(list(enumerate(_matches(text, part)))))


def rfind(text: Text, part: Any) -> Number:
    return _last_place(enumerate(_matches(text, part)))


def join(text: Text, parts: Iterable[Any]) -> Text:
    return text.like(code for i, part in enumerate(parts) for code in text.codes[: len(text) * i] + text.codes_of(part))


def ljust(text: Text, width: int, filler: Any = None) -> Text:
    return text.like(text.codes + ((32,) if filler is None else text.codes_of(filler)) * (width - len(text)))


def rjust(text: Text, width: int, filler: Any = None) -> Text:
    return ljust(text[::-1], width, filler)[::-1]  # type: ignore[no-any-return]
