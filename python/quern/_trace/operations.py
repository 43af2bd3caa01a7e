"""Python's operators and built-in functions, on values that may depend on the text."""

from __future__ import annotations

import binascii
import ctypes
import functools
import itertools
import operator
import re
import struct
import sys
import zlib
from collections.abc import Callable, Mapping, Sequence
from types import BuiltinFunctionType, MethodDescriptorType, SimpleNamespace
from typing import Any

from . import prelude, texts
from .integers import Int, Number, Symbolic, Untraceable, all_of, any_of, assume, bounds, fits, is_set, power, select
from .state import Method, Opaque, Ref, State, is_concrete, items_of
from .texts import Text, as_text, code_in, table_of, tabulate

BINARY: dict[str, Callable[[Any, Any], Any]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.truediv,
    "//": operator.floordiv,
    "%": operator.mod,
    "**": operator.pow,
    "<<": operator.lshift,
    ">>": operator.rshift,
    "&": operator.and_,
    "|": operator.or_,
    "^": operator.xor,
}
COMPARISONS: dict[str, Callable[[Any, Any], Any]] = {
    "<": operator.lt,
    "<=": operator.le,
    "==": operator.eq,
    "!=": operator.ne,
    ">": operator.gt,
    ">=": operator.ge,
}
CHANGES = {"append", "extend", "insert", "pop", "reverse", "clear", "remove", "sort", "add", "update", "setdefault"}
CHANGES_OUTER = "only a list or a bytearray that the function has made itself may be changed"


def truth(value: Any) -> Number:
    if isinstance(value, Int):
        return is_set(value)
    return len(value) != 0 if isinstance(value, Text) else bool(value)


def _contents_like(old: Any, items: Any) -> Any:
    return Text(assume(item, 0, 255) for item in items) if isinstance(old, Text) else tuple(items)


def binary(state: State, symbol: str, a: Any, b: Any) -> Any:
    if symbol.endswith("="):
        symbol = symbol[:-1]
        if isinstance(a, Ref):
            old = state.load(a)
            return state.store(a, _contents_like(old, BINARY[symbol](list(old), _operand(state.plain(b)))))
        if isinstance(a, list | bytearray | set | dict):
            raise Untraceable(CHANGES_OUTER)
    if symbol == "%" and isinstance(a, str | bytes) and not is_concrete(b):
        return Opaque()
    result = BINARY[symbol](state.plain(a), state.plain(b))
    return state.store(Ref(), result) if isinstance(a, Ref) and isinstance(result, Text) else state.adopt(result)


def _operand(value: Any) -> Any:
    return value if isinstance(value, int | Int) else list(items_of(value))


def contains(container: Any, item: Any) -> Number:
    if is_concrete(item) and is_concrete(container):
        return item in container
    if isinstance(container, range) and isinstance(item, Int) and container.step == 1:
        return all_of([item >= container.start, item < container.stop])
    if (text := as_text(container)) is not None:
        return texts.contains(text, item)
    return any_of([truth(item == one) for one in items_of(container)])


def _position(index: Int, length: int) -> Number:
    if index.low >= length or index.high < -length or length == 0:
        raise IndexError
    return assume(select(index < 0, index + length, index), 0, length - 1)


def subscript(state: State, container: Any, key: Any) -> Any:
    items = state.load(container) if isinstance(container, Ref) else container
    if isinstance(key, slice):
        part = items[key]
        return state.store(Ref(), part) if isinstance(container, Ref) else state.adopt(part)
    if is_concrete(key):
        return items[key]
    if isinstance(items, Mapping) and isinstance(key, Int | Text):
        return tabulate(key, items.__getitem__)
    if not isinstance(key, Int):
        raise Untraceable("an index must be a number or a character")
    return table_of([state.plain(item) for item in items_of(items)], _position(key, len(items)))


def assign(state: State, container: Any, key: Any, value: Any) -> None:
    if not isinstance(container, Ref):
        raise Untraceable(CHANGES_OUTER)
    old = state.load(container)
    items = list(old)
    if isinstance(key, Int) and all(isinstance(item, int | Int) for item in (value, *items)):
        position = _position(key, len(items))
        items = [select(position == place, value, item) for place, item in enumerate(items)]
    else:
        items[key] = state.plain(value) if isinstance(key, slice) else value
    state.store(container, _contents_like(old, items))


def attribute(owner: Any, name: str) -> Any:
    if isinstance(owner, Symbolic | bytes | str):
        return Method(owner, name)
    if name in CHANGES and isinstance(owner, list | bytearray | set | dict):
        raise Untraceable(CHANGES_OUTER)
    return getattr(owner, name)


def _signed(value: Any, bits: int) -> Any:
    return (value ^ 1 << bits - 1) - (1 << bits - 1)


def _from_bytes(data: Any, byteorder: str = "big", *, signed: bool = False) -> Any:
    codes = items_of(data)[:: {"little": 1, "big": -1}[byteorder]]
    # Remainders can be taken inside a sum, and bits followed through an OR.
    value = functools.reduce(
        operator.or_ if len(codes) <= 8 else operator.add,
        (assume(code, 0, 255) << 8 * place for place, code in enumerate(codes)),
        0,
    )
    return _signed(value, 8 * len(codes)) if signed and codes else value


def _to_bytes(value: Int, length: int = 1, byteorder: str = "big", *, signed: bool = False) -> Text:
    return Text([value >> 8 * place & 255 for place in range(length)][:: {"little": 1, "big": -1}[byteorder]])


def _bits_of(value: Int) -> tuple[Any, range]:
    magnitude = abs(value)
    if not fits(magnitude, 64):
        raise Untraceable("this counts the bits of a number that may have over 64")
    return magnitude, range(int(bounds(magnitude)[1]).bit_length())


def _bit_count(value: Int) -> Any:
    magnitude, places = _bits_of(value)
    return sum(magnitude >> place & 1 for place in places)


def _bit_length(value: Int) -> Any:
    magnitude, places = _bits_of(value)
    return sum(magnitude >= 1 << place for place in places)


def _unpack_from(format: str, buffer: Any, offset: int = 0) -> tuple[Any, ...]:
    if not re.fullmatch(r"[<>=!]([0-9]*[bBhHiIlLqQ])*|[0-9]*[bBhHiIlLqQ]", format):
        raise Untraceable("struct is traced for integers, after one of < > = !")
    order = format[0] if format[0] in "<>=!" else "@"
    byteorder = {"<": "little", ">": "big", "!": "big"}.get(order, sys.byteorder)
    data, values = buffer[offset:], []
    for count, letter in re.findall(r"([0-9]*)([a-zA-Z])", format):
        for _ in range(int(count or 1)):
            if len(data) < (size := struct.calcsize(order + letter)):
                raise ValueError("too few bytes")
            values.append(_from_bytes(data[:size], byteorder, signed=letter.islower()))
            data = data[size:]
    return tuple(values)


def _bytes(source: Any, *encoding: str) -> Text:
    if encoding:
        return texts.encode(source, *encoding)
    if isinstance(source, Int):
        return Text(bytes(source.__index__()))
    return _contents_like(Text(()), items_of(source))  # type: ignore[no-any-return]


def _ord(character: Any) -> Number:
    if not isinstance(character, Text) or len(character) != 1:
        raise TypeError("ord() takes one character")
    return character.codes[0]


def _int(value: Any, *base: int) -> Any:
    return value if isinstance(value, Int) else tabulate(value, lambda real: int(real, *base))


def _str(value: Any, *encoding: str) -> Any:
    if encoding:
        return texts.decode(value, *encoding)
    return value if isinstance(value, Text) and value.is_str else Opaque()


def _isinstance(value: Any, kinds: Any) -> bool:
    return isinstance(
        0 if isinstance(value, Int) else ("" if value.is_str else b"") if isinstance(value, Text) else value, kinds
    )


def _c_integer(kind: Any) -> Callable[[Int], SimpleNamespace]:
    bits, is_signed = 8 * ctypes.sizeof(kind), kind(-1).value < 0
    return lambda value: SimpleNamespace(value=_signed(value % (1 << bits), bits) if is_signed else value % (1 << bits))


# These only move values about, or use their operators.
_HARMLESS: tuple[Any, ...] = (
    *(abs, divmod, enumerate, len, list, range, reversed, slice, sum, tuple, zip, operator.invert, operator.neg),
    *(itertools.chain, itertools.cycle, itertools.islice, itertools.repeat, itertools.zip_longest),
    *BINARY.values(),
    *COMPARISONS.values(),
)
_BUILT_IN: dict[Any, Callable[..., Any]] = {
    **{function: function for function in _HARMLESS},
    **{
        kind: _c_integer(kind) for u in ("", "u") for n in (8, 16, 32, 64) for kind in [getattr(ctypes, f"c_{u}int{n}")]
    },
    all: lambda items: all_of([truth(item) for item in items]),
    any: lambda items: any_of([truth(item) for item in items]),
    bool: truth,
    bytearray: _bytes,
    bytes: _bytes,
    chr: lambda code: Text([assume(code, 0, 0x10FFFF)], is_str=True),
    int: _int,
    int.from_bytes: _from_bytes,
    isinstance: _isinstance,
    memoryview: _bytes,
    ord: _ord,
    pow: power,
    str: _str,
    struct.unpack: _unpack_from,
    struct.unpack_from: _unpack_from,
}
_IN_PYTHON: dict[Any, Callable[..., Any]] = {
    binascii.crc32: prelude.crc32,
    filter: prelude.filtered,
    functools.reduce: prelude.reduce,
    map: prelude.mapped,
    max: prelude.greatest,
    min: prelude.least,
    zlib.adler32: prelude.adler32,
    zlib.crc32: prelude.crc32,
}
_INT_METHODS = {"bit_count": _bit_count, "bit_length": _bit_length, "to_bytes": _to_bytes}
_TEXT_METHODS = {"decode", "encode", "endswith", "find", "join", "ljust", "lower", "rfind", "rjust", "startswith"}
_TEXT_METHODS |= {"translate", "upper"}
_TEXT_METHODS_IN_PYTHON = {
    "lstrip",
    "partition",
    "removeprefix",
    "removesuffix",
    "replace",
    "rpartition",
    "rstrip",
    "strip",
}


def in_python(state: State, function: Any, arguments: list[Any]) -> tuple[Any, list[Any]]:
    """The same call, of a function that the machine can follow, if there is one."""
    if isinstance(function, MethodDescriptorType) and arguments:  # such as str.lower
        function, arguments = Method(arguments[0], function.__name__), arguments[1:]
    if isinstance(function, Method):
        owner = as_text(state.plain(function.owner))
        if function.name in _TEXT_METHODS_IN_PYTHON and owner is not None:
            return getattr(prelude, function.name), [owner, *arguments]
        if function.name in ("split", "rsplit") and owner is not None:
            if not is_concrete(arguments) or arguments[1:] != [1] or not arguments[0]:
                raise Untraceable(f'{function.name} is traced with a separator and a count of 1, as in (b".", 1)')
            return getattr(prelude, f"{function.name}_once"), [owner, arguments[0]]
    elif isinstance(function, BuiltinFunctionType | type):
        function = _IN_PYTHON.get(function, function)
    return function, arguments


def _tabulated(function: Callable[..., Any], arguments: Sequence[Any]) -> Any:
    subject = next(one for one in arguments if not is_concrete(one))
    if code_in(subject) is None or not all(one is subject or is_concrete(one) for one in arguments):
        raise Untraceable("this is traced only for one byte or character of the text")
    return tabulate(subject, lambda real: function(*(real if one is subject else one for one in arguments)))


def _call_method(state: State, method: Method, arguments: list[Any], keywords: dict[str, Any]) -> Any:
    owner, name = state.plain(method.owner), method.name
    if isinstance(method.owner, Ref) and name in CHANGES | {"copy"}:
        items = list(owner)
        result = getattr(items, name)(*arguments, **keywords)
        contents = _contents_like(owner, items)
        state.store(method.owner, contents)
        return state.store(Ref(), contents) if name == "copy" else result
    arguments = [state.plain(one) for one in arguments]
    if is_concrete([owner, *arguments]):
        return state.adopt(getattr(owner, name)(*arguments, **keywords))
    if isinstance(owner, Int) and name in _INT_METHODS:
        return _INT_METHODS[name](owner, *arguments, **keywords)
    if (text := as_text(owner)) is not None and name in _TEXT_METHODS:
        return getattr(texts, name)(text, *arguments, **keywords)
    if name == "format":
        return Opaque()
    if not keywords and (is_concrete(owner) or (isinstance(owner, Text) and len(owner) == 1)):
        return _tabulated(lambda real, *rest: getattr(real, name)(*rest), [owner, *arguments])
    raise Untraceable(f"the method {name} is not traced")


def call_built_in(state: State, function: Any, arguments: list[Any], keywords: dict[str, Any]) -> Any:
    """Calls what is not written in Python."""
    if isinstance(function, Method):
        if isinstance(function.owner, Ref) and function.name == "extend":
            arguments = [state.plain(one) for one in arguments]
        return _call_method(state, function, arguments, keywords)
    name = getattr(function, "__name__", type(function).__name__)
    if function in (iter, next, print, input):
        raise Untraceable(f"{name}() is not traced")
    arguments = [state.plain(one) for one in arguments]
    if is_concrete([*arguments, *keywords.values()]):
        return state.adopt(function(*arguments, **keywords))
    if isinstance(function, type) and issubclass(function, BaseException):
        return Opaque()
    owner = getattr(function, "__self__", None)
    if isinstance(owner, dict | list | tuple | bytearray) and not keywords:
        return _tabulated(function, arguments)
    if isinstance(owner, struct.Struct) and name in ("unpack", "unpack_from"):
        return _unpack_from(owner.format, *arguments, **keywords)
    if function not in _BUILT_IN:
        raise Untraceable(f"{name}() is not traced")
    result = _BUILT_IN[function](*arguments, **keywords)
    return state.store(Ref(), result) if function is bytearray else state.adopt(result)
