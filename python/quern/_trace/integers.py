"""Integers that depend on the text. Each stands for Python's exact value, however large, and has bounds on it."""

from __future__ import annotations

import itertools
import math
import threading
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NoReturn, TypeAlias

Number: TypeAlias = "int | Int"
Bound: TypeAlias = "int | float"  # a float only for infinity

HUGE = 1 << 256  # bounds beyond it are infinite, or a chain of squares would fill the memory


class Untraceable(Exception):
    """Why a function cannot be traced."""

    def __init__(self, reason: str, place: str | None = None) -> None:
        super().__init__(reason)
        self.place = place


class NeedsValue(Exception):
    """An integer is used as a count or in a slice. The machine tries the instruction again, with each of its values."""

    def __init__(self, number: Int) -> None:
        self.number = number


class _Context(threading.local):
    def __init__(self) -> None:
        self.place = ""  # the line that is being traced
        self.nodes_left = math.inf
        self.values: dict[int, int] = {}  # by serial, for the instruction that is being tried again


context = _Context()
_serials = itertools.count()


class Symbolic:
    """Depends on the text. Whatever would need to see its value is refused, so that no C code can misread it."""

    __slots__ = ()

    def _refuse(self, *_: object) -> NoReturn:
        raise Untraceable("this needs a value that does not depend on the text")

    def __bool__(self) -> bool:
        self._refuse()

    def __hash__(self) -> int:
        self._refuse()

    def __eq__(self, other: object) -> Any:
        self._refuse()

    def __repr__(self) -> str:
        self._refuse()


def _binary(function: Callable[[Number, Number], Any], is_swapped: bool = False) -> Callable[[Int, Any], Any]:
    def method(self: Int, other: Any) -> Any:
        if isinstance(other, float):
            raise Untraceable("floats are not traced")
        if not isinstance(other, int | Int):
            return NotImplemented
        return function(other, self) if is_swapped else function(self, other)

    return method


def bounds(a: Number) -> tuple[Bound, Bound]:
    if isinstance(a, Int):
        return a.low, a.high
    return (min(a, HUGE) if a > -HUGE else -math.inf), (max(a, -HUGE) if a < HUGE else math.inf)


def make(op: str, operands: tuple[Number, ...], low: Bound, high: Bound, detail: Any = None) -> Number:
    if low == high:
        return int(low)
    low, high = (min(low, HUGE) if low > -HUGE else -math.inf), (max(high, -HUGE) if high < HUGE else math.inf)
    return Int(op, operands, low, high, detail)


def fits(a: Number, bits: int) -> bool:
    """Whether an unsigned word holds it."""
    low, high = bounds(a)
    return low >= 0 and high < 1 << bits


def assume(a: Number, low: int, high: int) -> Number:
    """For a value with which Python would raise if it were out of that range."""
    least, most = bounds(a)
    if least > high or most < low:
        raise ValueError(f"a value must be from {low} to {high}")
    return a if low <= least and most <= high else make("same", (a,), max(low, least), min(high, most))


def add(a: Number, b: Number) -> Number:
    if isinstance(a, int):
        a, b = b, a
    if isinstance(b, int) and (b == 0 or isinstance(a, int)):
        return a if b == 0 else a + b
    (a_low, a_high), (b_low, b_high) = bounds(a), bounds(b)
    return make("+", (a, b), a_low + b_low, a_high + b_high)


def subtract(a: Number, b: Number) -> Number:
    if isinstance(b, int):
        return add(a, -b)
    a_low, a_high = bounds(a)
    return make("-", (a, b), a_low - b.high, a_high - b.low)


def multiply(a: Number, b: Number) -> Number:
    if isinstance(a, int) and isinstance(b, int):
        return a * b
    corners = [x * y if x and y else 0 for x in bounds(a) for y in bounds(b)]
    return make("*", (a, b), min(corners), max(corners))


def _span(*numbers: Number) -> tuple[Bound, Bound]:
    """The bounds of all that has no more bits than these."""
    ends = [end for number in numbers for end in bounds(number)]
    size = max(math.inf if isinstance(end, float) else 1 << (end if end >= 0 else ~end).bit_length() for end in ends)
    return (-size if min(ends) < 0 else 0), size - 1


def bit_and(a: Number, b: Number) -> Number:
    if isinstance(a, int):
        a, b = b, a
    if isinstance(a, int) and isinstance(b, int):
        return a & b
    if isinstance(b, int) and b >= 0 and b & (b + 1) == 0 and fits(a, b.bit_length()):
        return a
    tops = [high for low, high in (bounds(a), bounds(b)) if low >= 0]
    return make("&", (a, b), *((0, min(tops)) if tops else _span(a, b)))


def _bitwise(op: str, a: Number, b: Number) -> Number:
    if isinstance(a, int):
        a, b = b, a
    if isinstance(a, int) and isinstance(b, int):
        return a | b if op == "|" else a ^ b
    return a if isinstance(b, int) and b == 0 else make(op, (a, b), *_span(a, b))


def bit_or(a: Number, b: Number) -> Number:
    return _bitwise("|", a, b)


def bit_xor(a: Number, b: Number) -> Number:
    return _bitwise("^", a, b)


def shift_left(a: Number, count: Number) -> Number:
    count = assume(count, 0, HUGE)
    if isinstance(count, int) and count == 0:
        return a
    fewest, most = bounds(count)
    factors = 1 << int(min(fewest, 256)), (1 << int(most) if most < 256 else math.inf)
    corners = [x * y if x else 0 for x in bounds(a) for y in factors]
    return make("<<", (a, count), min(corners), max(corners))


def shift_right(a: Number, count: Number) -> Number:
    count = assume(count, 0, HUGE)
    if isinstance(count, int) and count == 0:
        return a
    corners = [x if isinstance(x, float) else x >> int(min(y, 512)) for x in bounds(a) for y in bounds(count)]
    return make(">>", (a, count), min(corners), max(corners))


def less(a: Number, b: Number) -> Number:
    if isinstance(a, int) and isinstance(b, int):
        return a < b
    (a_low, a_high), (b_low, b_high) = bounds(a), bounds(b)
    return a_high < b_low if a_high < b_low or a_low >= b_high else make("<", (a, b), 0, 1)


def equal(a: Number, b: Number) -> Number:
    if isinstance(a, int) and isinstance(b, int):
        return a == b
    (a_low, a_high), (b_low, b_high) = bounds(a), bounds(b)
    return a is b if a is b or a_high < b_low or b_high < a_low else make("==", (a, b), 0, 1)


def negate(a: Number) -> Number:
    """Python's `not`."""
    if isinstance(a, int) or not fits(a, 1):
        return equal(a, 0)
    return a.operands[0] if a.op == "not" else make("not", (a,), 0, 1)


def is_set(a: Number) -> Number:
    return a if fits(a, 1) else negate(equal(a, 0))


def all_of(conditions: Sequence[Number]) -> Number:
    result: Number = True
    for condition in conditions:
        result = bit_and(result, condition)
    return result


def any_of(conditions: Sequence[Number]) -> Number:
    result: Number = False
    for condition in conditions:
        result = bit_or(result, condition)
    return result


def _consequences(condition: Number, holds: bool, depth: int = 4) -> Iterator[tuple[Number, Bound, Bound]]:
    """Bounds that follow from a condition."""
    if isinstance(condition, int) or depth == 0:
        return
    if condition.op == "<":
        a, b = condition.operands if holds else reversed(condition.operands)
        yield a, -math.inf, bounds(b)[1] - holds
        yield b, bounds(a)[0] + holds, math.inf
    elif condition.op in ("not", "&" if holds else "|"):
        for part in condition.operands:
            if fits(part, 1):
                yield from _consequences(part, holds != (condition.op == "not"), depth - 1)


def _bounds_where(a: Number, condition: Number, holds: bool) -> tuple[Bound, Bound]:
    low, high = bounds(a)
    for subject, least, most in _consequences(condition, holds):
        if a is subject:
            low, high = max(low, least), min(high, most)
        elif isinstance(a, Int) and a.op == "+" and a.operands[0] is subject:
            offset = bounds(a.operands[1])
            low, high = max(low, least + offset[0]), min(high, most + offset[1])
    return low, high


def select(condition: Number, if_set: Number, if_zero: Number) -> Number:
    """The condition is 0 or 1."""
    if isinstance(condition, int):
        return if_set if condition else if_zero
    if equal(if_set, if_zero) is True:
        return if_set
    ways = _bounds_where(if_set, condition, True), _bounds_where(if_zero, condition, False)
    return make("?", (condition, if_set, if_zero), min(ways[0][0], ways[1][0]), max(ways[0][1], ways[1][1]))


def absolute(a: Number) -> Number:
    low, high = bounds(a)
    if low >= 0:
        return a
    return assume(select(less(a, 0), subtract(0, a), a), 0, int(min(max(-low, high), HUGE)))


def _product_modulo(a: Number, b: Number, modulus: int) -> Number:
    """Of two remainders. One that no word holds is made by doubling."""
    if fits(product := multiply(a, b), 64):
        return product
    if bounds(a)[1] < bounds(b)[1]:
        a, b = b, a

    def reduced(number: Number) -> Number:
        return assume(select(less(number, modulus), number, add(number, -modulus)), 0, modulus - 1)

    product = 0
    for bit in reversed(range(int(bounds(b)[1]).bit_length())):
        product = reduced(add(reduced(add(product, product)), select(bit_and(shift_right(b, bit), 1), a, 0)))
    return product


def _congruent_word(a: Int, modulus: int) -> Number:
    """Takes the remainder inside sums and products, as far as is needed to keep each within 64 bits."""
    done: dict[int, Number] = {}
    waiting = [a]

    def word_of(part: Number) -> Number:
        return part % modulus if isinstance(part, int) else done.get(part.serial, part)

    def is_wide(part: Number) -> bool:
        return isinstance(part, Int) and not fits(part, 64) and part.serial not in done

    while waiting:
        node = waiting[-1]
        if node.low < 0 and node.high - node.low < (1 << 64) - modulus:
            done[waiting.pop().serial] = add(node, -(int(node.low) // modulus) * modulus)
            continue
        is_shift = node.op == "<<" and isinstance(node.operands[1], int)
        if (node.op not in ("+", "-", "*", "?", "same") and not is_shift) or modulus > 1 << 63:
            raise Untraceable("this takes the remainder of a number that may have over 64 bits; mask it first")
        if wide := [part for part in node.operands if isinstance(part, Int) and is_wide(part)]:
            waiting.append(wide[0])
            continue
        x, y = word_of(node.operands[0]), word_of(node.operands[-1])
        if is_shift:
            y = pow(2, int(bounds(node.operands[1])[0]), modulus)
        if node.op == "same":
            word = x
        elif node.op == "?":
            word = select(node.operands[0], word_of(node.operands[1]), y)
        elif node.op == "-":
            word = add(modulo(x, modulus), subtract(modulus, modulo(y, modulus)))
        elif not fits(word := add(x, y) if node.op == "+" else multiply(x, y), 64):
            x, y = modulo(x, modulus), modulo(y, modulus)
            word = add(x, y) if node.op == "+" else _product_modulo(x, y, modulus)
        done[waiting.pop().serial] = word
    return done[a.serial]


def _divisor(b: Number) -> Number:
    if isinstance(b, int) and b == 0:
        raise ZeroDivisionError
    if not fits(b, 64):
        raise Untraceable("this divides by a number that may be negative, or have over 64 bits")
    return assume(b, 1, HUGE)


def modulo(a: Number, b: Number) -> Number:
    if isinstance(b, int):
        if isinstance(a, int):
            return a % b
        if b < 0:
            return subtract(0, modulo(subtract(0, a), -b))
        if b != 0 and b & (b - 1) == 0:
            return bit_and(a, b - 1)
        if not fits(a, 64):
            a = _congruent_word(a, int(bounds(_divisor(b))[0]))
    b = _divisor(b)
    if not fits(a, 64):
        raise Untraceable("this divides a number that may be negative, or have over 64 bits, by one from the text")
    return a if less(a, b) is True else make("%", (a, b), 0, min(bounds(a)[1], bounds(b)[1] - 1))


def floor_divide(a: Number, b: Number) -> Number:
    low, high = bounds(a)
    if isinstance(b, int) and b != 0:
        if b < 0:
            return floor_divide(subtract(0, a), -b)
        if b & (b - 1) == 0:
            return shift_right(a, b.bit_length() - 1)
        if isinstance(low, int) and low < 0:
            return add(floor_divide(add(a, -(low // b) * b), b), low // b)
    b = _divisor(b)
    if not fits(a, 64):
        raise Untraceable("this divides a number that may have over 64 bits, or a negative one by one from the text")
    return make("/", (a, b), low // bounds(b)[1], high // bounds(b)[0])


def power(base: Number, exponent: Number, modulus: Number | None = None) -> Number:
    if isinstance(exponent, Int):
        if exponent.low < 0 or not isinstance(base, int) or isinstance(modulus, Int) or exponent.high > 1024:
            return power(base, exponent.__index__(), modulus)
        return look_up([pow(base, one, modulus) for one in range(int(exponent.high) + 1)], exponent)
    if exponent < 0:
        raise Untraceable("negative powers are not traced")
    result: Number = 1
    for digit in f"{exponent:b}":
        result = multiply(multiply(result, result), base if digit == "1" else 1)
        result = result if modulus is None else modulo(result, modulus)
    return result


def look_up(table: Sequence[int], index: Number) -> Number:
    """The index is not negative."""
    index = assume(index, 0, len(table) - 1)
    if isinstance(index, int):
        return table[index]
    entries = table[: int(index.high) + 1]
    least, most = min(entries), max(entries)
    if least >= 0 and most < 1 << 64:
        return make("[]", (index,), least, most, tuple(entries))
    if most - least >= 1 << 64:
        raise Untraceable("this table has entries of over 64 bits")
    return add(look_up([entry - least for entry in entries], index), least)


class Int(Symbolic):
    """A node of the trace. Its operands are older, and so have lower serials."""

    __slots__ = ("detail", "high", "low", "op", "operands", "place", "serial")

    def __init__(self, op: str, operands: tuple[Number, ...], low: Bound, high: Bound, detail: Any = None) -> None:
        self.op, self.operands, self.low, self.high, self.detail = op, operands, low, high, detail
        self.serial = next(_serials)
        self.place = context.place
        context.nodes_left -= 1
        if context.nodes_left < 0:
            raise Untraceable("it takes too many operations")

    __add__, __radd__ = _binary(add), _binary(add, True)
    __sub__, __rsub__ = _binary(subtract), _binary(subtract, True)
    __mul__, __rmul__ = _binary(multiply), _binary(multiply, True)
    __floordiv__, __rfloordiv__ = _binary(floor_divide), _binary(floor_divide, True)
    __mod__, __rmod__ = _binary(modulo), _binary(modulo, True)
    __and__, __rand__ = _binary(bit_and), _binary(bit_and, True)
    __or__, __ror__ = _binary(bit_or), _binary(bit_or, True)
    __xor__, __rxor__ = _binary(bit_xor), _binary(bit_xor, True)
    __lshift__, __rlshift__ = _binary(shift_left), _binary(shift_left, True)
    __rshift__, __rrshift__ = _binary(shift_right), _binary(shift_right, True)
    __pow__, __rpow__ = _binary(power), _binary(power, True)
    __lt__, __gt__ = _binary(less), _binary(less, True)
    __ge__, __le__ = _binary(lambda a, b: negate(less(a, b))), _binary(lambda a, b: negate(less(b, a)))
    __eq__, __ne__ = _binary(equal), _binary(lambda a, b: negate(equal(a, b)))
    __hash__ = Symbolic.__hash__

    def __truediv__(self, other: object) -> NoReturn:
        raise Untraceable("floats are not traced; // divides integers")

    __rtruediv__ = __truediv__

    def __divmod__(self, other: Number) -> tuple[Number, Number]:
        return floor_divide(self, other), modulo(self, other)

    def __neg__(self) -> Number:
        return subtract(0, self)

    def __pos__(self) -> Number:
        return self

    def __invert__(self) -> Number:
        return make("^", (self, -1), -1 - self.high, -1 - self.low)

    def __abs__(self) -> Number:
        return absolute(self)

    def __index__(self) -> int:
        if self.serial not in context.values:
            raise NeedsValue(self)
        return context.values[self.serial]
