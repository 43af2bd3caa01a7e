"""Turns a Python function into C for the texts of one length, with samples that the C must agree with."""

from __future__ import annotations

import hashlib
import inspect
import operator
import random
import string
import traceback
from collections.abc import Callable
from typing import Any

from .._errors import Error
from .emit import source_of
from .integers import Untraceable, context
from .machine import Machine, place_in

_ALPHABETS = [
    text.encode("latin-1")
    for text in (
        string.ascii_lowercase,
        string.ascii_uppercase,
        string.digits,
        string.ascii_letters + string.digits + "_-./\\ ",
        "aZ_./\\ ",
        "/09:@AZ[`az{",  # the edges of the ranges that functions test for
        string.printable,
        "\x00\x01\x7f\x80\xfe\xff",
        "".join(map(chr, range(256))),
    )
]


def sample_texts(length: int) -> list[bytes]:
    if length == 1:
        return [bytes([byte]) for byte in range(256)]
    choose = random.Random(length).choices
    return list(dict.fromkeys([bytes(choose(one, k=length)) for one in _ALPHABETS * 3] + [b"\xff" * length]))


class Tracer:
    def __init__(self, function: Callable[[bytes], int], bits: int) -> None:
        self.function, self.bits = function, bits
        self.name = f"{getattr(function, '__name__', type(function).__name__)}()"
        self._require_a_digest()

    def digest(self, text: bytes) -> int:
        try:
            result = self.function(text)
        except Exception as error:
            error.__dict__.setdefault("__notes__", []).append(f"quern gave {self.name} the text {text!r}")
            raise
        return self._checked(result, text)

    def _checked(self, result: Any, text: bytes) -> int:
        if not hasattr(result, "__index__"):
            raise Error(f"{self.name} must return an int, but gives {type(result).__name__} for the text {text!r}")
        value = operator.index(result)
        if not -(1 << self.bits - 1) <= value < 1 << self.bits:
            raise Error(f"{self.name} gives {value:#x} for the text {text!r}, which has over {self.bits} bits")
        return value % (1 << self.bits)

    def samples(self, length: int) -> list[tuple[bytes, int]]:
        samples = []
        for text in sample_texts(length):
            try:
                result = self.function(text)
            except Exception:  # it has no digest for that text
                continue
            samples.append((text, self._checked(result, text)))
        return samples

    def _require_a_digest(self) -> None:
        if any(self.samples(length) for length in (1, 2, 3, 4, 8, 13, 16)):
            return
        try:
            self.function(b"fig")
        except Exception as error:
            frame, line = list(traceback.walk_tb(error.__traceback__))[-1]
            place = f"{place_in(frame.f_code, line)}: " if frame.f_globals is not globals() else ""
            hint = '; it is given bytes, so wrap one that takes a str: lambda name: mine(name.decode("latin-1"))'
            is_about_str = isinstance(error, TypeError | AttributeError)
            message = f"{place}{self.name} raises for the text b'fig', as for every sample: {error!r}"
            raise Error(message + hint * is_about_str) from error

    def trace(self, length: int) -> tuple[str, list[tuple[bytes, int]]]:
        samples = self.samples(length)
        code = getattr(inspect.unwrap(self.function), "__code__", None)
        context.place = place_in(code, None) if code else ""
        try:
            return source_of(Machine(length).trace(self.function), self.bits), samples
        except Untraceable as refusal:
            place = refusal.place or context.place
            raise Error(f"{place}{': ' if place else ''}cannot trace {self.name}: {refusal}") from None

    def identity(self) -> str:
        """Tells functions apart by what they do, wherever they are written. Constants stand for what only a long and
        rare text would show."""
        traces = [self.trace(length) for length in range(9)]
        samples = [self.samples(length) for length in (13, 16, 17, 33, 65, 255)]
        constants = _constants_in(getattr(self.function, "__code__", None))
        return hashlib.sha256(repr((traces, samples, constants)).encode()).hexdigest()


def _constants_in(value: Any) -> list[str]:
    if inspect.iscode(value):
        value = value.co_consts
    if isinstance(value, tuple | frozenset):
        return sorted({text for one in value for text in _constants_in(one)})
    return [repr(value)] if isinstance(value, bytes | int) else []
