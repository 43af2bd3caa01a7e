"""One way through a function, and how two ways are joined where they meet again."""

from __future__ import annotations

import itertools
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from types import CodeType
from typing import Any

from .integers import Int, Number, Symbolic, Untraceable, all_of, bit_or, select
from .texts import Text, as_text

MAX_ITEMS = 1 << 16
ENDLESS = (itertools.count, itertools.cycle, itertools.repeat)

UNBOUND: Any = object()  # a variable without a value, and what CPython calls NULL


class Ref(Symbolic):
    """A list, a bytearray or a cell that the function has made. Each way has its own contents for it, in its heap."""

    __slots__ = ()


class Opaque(Symbolic):
    """A message or an exception, which is good only for raising."""

    __slots__ = ()


@dataclass(frozen=True, eq=False, repr=False)
class Cursor(Symbolic):
    items: tuple[Any, ...]
    position: int = 0


@dataclass(frozen=True, eq=False, repr=False)
class Closure(Symbolic):
    code: CodeType
    globals: dict[str, Any]
    defaults: tuple[Any, ...] = ()
    keyword_defaults: dict[str, Any] | None = None
    cells: tuple[Any, ...] = ()


@dataclass(frozen=True, eq=False, repr=False)
class Method(Symbolic):
    owner: Any
    name: str


@dataclass
class State:
    at: int = 0  # the next instruction
    stack: list[Any] = field(default_factory=list)
    variables: dict[str, Any] = field(default_factory=dict)
    heap: dict[int, tuple[Ref, Any]] = field(default_factory=dict)  # by id; a list is a tuple here, a bytearray a Text
    guard: tuple[Number, ...] = ()  # the texts that meet all these conditions come this way
    yielded: tuple[Any, ...] = ()
    keywords: tuple[str, ...] = ()  # of the next call

    def where(self, *conditions: Number) -> State:
        copies = self.stack.copy(), self.variables.copy(), self.heap.copy()
        return replace(self, stack=copies[0], variables=copies[1], heap=copies[2], guard=self.guard + conditions)

    def pop(self, count: int) -> list[Any]:
        items = self.stack[len(self.stack) - count :]
        del self.stack[len(self.stack) - count :]
        return items

    def load(self, ref: Ref) -> Any:
        return self.heap[id(ref)][1]

    def store(self, ref: Ref, contents: Any) -> Ref:
        self.heap[id(ref)] = ref, contents
        return ref

    def plain(self, value: Any) -> Any:
        """What Python's own code can work on."""
        if isinstance(value, Cursor):
            return value.items[value.position :]
        if not isinstance(value, Ref):
            return value
        contents = self.load(value)
        return contents if isinstance(contents, Text) else list(contents)

    def adopt(self, value: Any) -> Any:
        """Of a new value. Ways cannot share a list or an iterator, since one would change it for the others."""
        if isinstance(value, list | bytearray):
            return self.store(Ref(), tuple(value) if isinstance(value, list) else Text(value))
        return items_of(value) if isinstance(value, Iterator) and not isinstance(value, ENDLESS) else value


def items_of(iterable: Any) -> tuple[Any, ...]:
    items = tuple(itertools.islice(iterable, MAX_ITEMS + 1))
    if len(items) > MAX_ITEMS:
        raise Untraceable(f"a loop may have {MAX_ITEMS} passes")
    return items


def is_concrete(value: Any) -> bool:
    if isinstance(value, tuple | list):
        return all(map(is_concrete, value))
    if isinstance(value, slice):
        return is_concrete((value.start, value.stop, value.step))
    return not isinstance(value, Symbolic)


def _can_join(a: Any, b: Any) -> bool:
    if a is b or a is UNBOUND or b is UNBOUND or (isinstance(a, int | Int) and isinstance(b, int | Int)):
        return True
    if isinstance(a, tuple) and isinstance(b, tuple):
        return len(a) == len(b) and all(map(_can_join, a, b))
    if isinstance(a, Cursor) and isinstance(b, Cursor):
        return a.position == b.position and _can_join(a.items, b.items)
    first, second = as_text(a), as_text(b)
    if first is None or second is None:
        return isinstance(a, range) and isinstance(b, range) and a == b
    return first.is_str == second.is_str and len(first) == len(second)


def _either(condition: Number, a: Any, b: Any) -> Any:
    if a is b or b is UNBOUND:  # reading an unbound variable raises, so it may have any value
        return a
    if a is UNBOUND:
        return b
    if isinstance(a, int | Int):
        return select(condition, a, b)
    if isinstance(a, tuple):
        return tuple(_either(condition, *pair) for pair in zip(a, b, strict=True))
    if isinstance(a, Cursor):
        return Cursor(_either(condition, a.items, b.items), a.position)
    text = as_text(a)
    if text is None or (is_concrete([a, b]) and a == b):
        return a
    return text.like(_either(condition, text.codes, text.codes_of(b)))


def joined(a: State, b: State) -> State | None:
    """Of two ways at one instruction, unless their values have different shapes."""
    if not (
        _can_join((a.yielded, *a.stack), (b.yielded, *b.stack))
        and all(_can_join(value, b.variables.get(name, UNBOUND)) for name, value in a.variables.items())
        and all(_can_join(entry, b.heap.get(key, UNBOUND)) for key, entry in a.heap.items())
    ):
        return None
    shared = 0
    while shared < min(len(a.guard), len(b.guard)) and a.guard[shared] is b.guard[shared]:
        shared += 1
    is_a = all_of(a.guard[shared:])
    yielded, *stack = _either(is_a, (a.yielded, *a.stack), (b.yielded, *b.stack))
    variables = {name: _either(is_a, value, b.variables.get(name, UNBOUND)) for name, value in a.variables.items()}
    heap = {key: _either(is_a, entry, b.heap.get(key, UNBOUND)) for key, entry in a.heap.items()}
    guard = (*a.guard[:shared], bit_or(is_a, all_of(b.guard[shared:])))
    return State(a.at, stack, b.variables | variables, b.heap | heap, guard, yielded, a.keywords)
