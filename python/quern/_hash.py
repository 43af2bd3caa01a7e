"""Hash functions: built in, from source, or traced from Python."""

from __future__ import annotations

import contextlib
import operator
from collections.abc import Callable, Iterator
from typing import Any, TypeVar

from . import _core
from ._errors import Error
from ._results import text_of

T = TypeVar("T")


class Failures:
    """Carries what a traced function raises, on whatever thread, to the calls that are using it."""

    def __init__(self) -> None:
        self._lists: dict[int, list[BaseException]] = {}

    def reporting(self, function: Callable[[Any], T]) -> Callable[[Any], T]:
        def wrapper(argument: Any) -> T:
            try:
                return function(argument)
            except BaseException as error:
                for errors in list(self._lists.values()):
                    errors.append(error)
                raise

        return wrapper

    @contextlib.contextmanager
    def raised(self) -> Iterator[list[BaseException]]:
        """The library knows only the message, so its Error gives way to the exception itself."""
        errors: list[BaseException] = []
        self._lists[id(errors)] = errors
        try:
            yield errors
        except Error:
            if not errors:
                raise
        finally:
            del self._lists[id(errors)]
        if errors:
            raise errors[0]


class Hash:
    """A name such as "sha1", a hashcat mode, an expression such as "md5(sha1(x) + salt)", or a scheme of stored
    passwords such as "bcrypt". "auto" is whichever scheme each target says that it is."""

    def __init__(self, name: str | int) -> None:
        self._adopt(_core.hash_named(str(name) if isinstance(name, int) else name), Failures())

    def _adopt(self, inner: _core.Hash, failures: Failures, bits: int | None = None) -> None:
        self._inner, self._failures = inner, failures
        name, digest_bytes = _core.describe_hash(inner)
        self.name: str = text_of(name)
        self.bits: int = bits or 8 * digest_bytes  # 0 for a scheme

    @classmethod
    def from_source(cls, source: str, *, file_name: str = "source", function: str = "") -> Hash:
        """A function in C, C++, C# or Java. `function` chooses among several."""
        hash = cls.__new__(cls)
        request = {"source": source, "file_name": file_name, "function": function}
        hash._adopt(_core.hash_from_source(request), Failures())
        return hash

    @classmethod
    def from_function(cls, function: Callable[[bytes], int], *, bits: int) -> Hash:
        """Traces a function from bytes to an int of up to 64 bits, so that any device can run it. A negative result
        stands for its two's complement. The function itself confirms each hit."""
        from ._trace import Tracer  # most programs never need it

        if not callable(function):
            raise Error(f"from_function takes a function, not {type(function).__name__}")
        if not isinstance(bits, int) or not 1 <= bits <= 64:
            raise Error(f"bits must be from 1 to 64, not {bits!r}")
        tracer, failures, hash = Tracer(function, bits), Failures(), cls.__new__(cls)
        request = {"name": tracer.name, "identity": tracer.identity(), "bits": bits}
        request |= {"compute": failures.reporting(tracer.digest), "trace": failures.reporting(tracer.trace)}
        with failures.raised():
            hash._adopt(_core.hash_from_function(request), failures, bits)
        return hash

    def digest(self, text: str | bytes, salt: str | bytes | None = None) -> str:
        """In hex, computed on the host. A scheme gives a stored hash, with a random salt unless one is given."""
        with self._failures.raised():
            digest = _core.digest({"hash": self._inner, "text": text, "salt": salt})
        return text_of(digest)

    def _spell(self, number: int) -> str:
        """A digest that is given as a number, with or without a sign."""
        number = operator.index(number)
        if self.bits == 0:
            raise Error(f"a target of {self.name} is a stored hash, not a number")
        if not -(1 << self.bits - 1) <= number < 1 << self.bits:
            raise Error(f"the target {number:#x} has more than the hash's {self.bits} bits")
        return f"{number % (1 << self.bits):0{(self.bits + 7) // 8 * 2}x}"

    def __repr__(self) -> str:
        return f"Hash({self.name!r})"


def hash_names() -> list[str]:
    """The names of the built-in hashes and schemes."""
    return list(map(text_of, _core.fact("hash_names")))
