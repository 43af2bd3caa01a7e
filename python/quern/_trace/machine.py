"""Runs a function's bytecode on a text of one length whose bytes are unknown.

Where the bytes decide a branch, both ways are taken. The way that is furthest behind always goes next, so ways meet
again as soon as they can, and are joined there.
"""

from __future__ import annotations

import dis
import functools
import inspect
from collections import Counter
from types import CodeType, FunctionType, MethodType
from typing import Any

from . import instructions, operations, prelude, texts
from .integers import Int, NeedsValue, Number, Untraceable, all_of, context, equal, negate, select
from .state import UNBOUND, Closure, Ref, State, is_concrete, items_of, joined
from .texts import Text

MAX_DEPTH = 60
MAX_NODES = 300_000
MAX_WAYS = 300
CALLS = {"CALL", "CALL_KW", "CALL_METHOD", "CALL_FUNCTION", "CALL_FUNCTION_KW", "CALL_FUNCTION_EX"}
HANDLERS = {"PUSH_EXC_INFO", "SETUP_FINALLY", "SETUP_WITH"}


def place_in(code: CodeType, line: int | None) -> str:
    return f"{code.co_filename}, line {line or code.co_firstlineno}"


class _Listing:
    """What is known of some bytecode before it runs."""

    def __init__(self, code: CodeType) -> None:
        self.instructions = [
            one._replace(argval=code.co_consts[one.arg or 0]) if one.opname == "KW_NAMES" else one
            for one in dis.get_instructions(code)
        ]
        self.names = [
            one.argrepr if one.opname == "CALL_INTRINSIC_1" else one.opname.replace("_BORROW", "")
            for one in self.instructions
        ]
        lines = {offset: line for start, end, line in code.co_lines() for offset in range(start, end, 2)}
        self.places = [place_in(code, lines.get(one.offset)) for one in self.instructions]
        self.is_users = code.co_filename != prelude.__file__
        for name, place in zip(self.names, self.places, strict=True):
            if name in HANDLERS:
                raise Untraceable("try and with are not traced", place if self.is_users else None)

        numbers = {one.offset: number for number, one in enumerate(self.instructions)}
        jumps = dis.hasjrel + dis.hasjabs
        self.targets = {at: numbers[one.argval] for at, one in enumerate(self.instructions) if one.opcode in jumps}
        self.after_loop = self._places_after_loops()

    def _places_after_loops(self) -> dict[int, float]:
        """By the target of a jump backwards: where its ways wait for the others. An outer loop's is later."""
        ends = {target: at for at, target in self.targets.items() if target <= at}
        heads = {start: start for start in ends}

        def is_while(start: int) -> bool:
            return next(name for name in self.names[start:] if name != "EXTENDED_ARG") != "FOR_ITER"

        for start in sorted(ends):
            for other, end in sorted(ends.items()):
                if start < other <= ends[start] < end:
                    ends[start] = end
                    if is_while(start) and is_while(other) and instructions.VERSION < (3, 14):
                        heads[other] = heads[start]  # these versions enter one `while` at two places
        return {start: end + 1 / (2 + heads[start]) for start, end in ends.items()}


_listing_of = functools.lru_cache(256)(lambda code, _: _Listing(code))  # equal code may be in several files


def _closure_of(function: FunctionType) -> Closure:
    parts = function.__defaults__ or (), function.__kwdefaults__, function.__closure__ or ()
    return Closure(function.__code__, function.__globals__, *parts)


def _variables_of(closure: Closure, arguments: list[Any], keywords: dict[str, Any]) -> dict[str, Any]:
    code = closure.code
    positional = code.co_varnames[: code.co_argcount]
    names = code.co_varnames[: code.co_argcount + code.co_kwonlyargcount]
    variables = dict(zip(reversed(positional), reversed(closure.defaults), strict=False))
    variables |= closure.keyword_defaults or {}
    variables |= dict(zip(positional, arguments, strict=False))
    variables |= {name: value for name, value in keywords.items() if name in names}
    if variables.keys() != set(names):
        raise TypeError(f"{code.co_name}() lacks an argument")
    rest = list(code.co_varnames[len(names) :])
    if code.co_flags & inspect.CO_VARARGS:
        variables[rest.pop(0)] = tuple(arguments[len(positional) :])
    elif len(arguments) > len(positional):
        raise Untraceable(f"{code.co_name}() is traced with at most {len(positional)} arguments")
    others = {name: value for name, value in keywords.items() if name not in names}
    if code.co_flags & inspect.CO_VARKEYWORDS:
        variables[rest.pop(0)] = others
    elif others:
        raise Untraceable(f"{code.co_name}() is not traced with the argument {next(iter(others))}")
    return variables | dict(zip(code.co_freevars, closure.cells, strict=True))


def _pop_call(name: str, count: int, state: State) -> tuple[Any, list[Any], dict[str, Any]]:
    has_one_slot = instructions.VERSION < (3, 11) and name != "CALL_METHOD"
    if name == "CALL_FUNCTION_EX":
        keywords = state.stack.pop() if count & 1 or instructions.VERSION >= (3, 14) else UNBOUND
        keywords = {} if keywords is UNBOUND else keywords
        arguments = list(items_of(state.plain(state.stack.pop())))
    else:
        names = state.stack.pop() if name.endswith("_KW") else state.keywords
        state.keywords = ()
        keywords = dict(zip(names, state.pop(len(names)), strict=True))
        arguments = state.pop(count - len(names))
    function, *owner = (one for one in state.pop(1 if has_one_slot else 2) if one is not UNBOUND)
    return function, owner + arguments, keywords


def _add_way(ways: list[State], new: State) -> None:
    for number, old in enumerate(ways):
        if (both := joined(new, old)) is not None:
            ways[number] = both
            return
    ways.append(new)


class Machine:
    def __init__(self, length: int) -> None:
        self.length = length
        self.steps_left = 1_000_000 + 10_000 * length
        self.max_ways = MAX_WAYS + 2 * length
        self.depth = 0

    def trace(self, function: Any) -> Number:
        """Its result, for each text on which it does not raise."""
        context.nodes_left = MAX_NODES
        text = Text(Int("byte", (), 0, 255, at) for at in range(self.length))
        result: Number | None = None
        for way in self._attempt(State(), lambda state: self._call(state, function, [text], {})):
            if not isinstance(value := way.stack[0], int | Int):
                raise Untraceable("it may return something that is no int")
            result = value if result is None else select(all_of(way.guard), value, result)
        return 0 if result is None else result

    def _call(self, state: State, function: Any, arguments: list[Any], keywords: dict[str, Any]) -> list[State]:
        """The ways on, each with the result on its stack."""
        if isinstance(function, functools.partial):
            return self._call(state, function.func, [*function.args, *arguments], function.keywords | keywords)
        if isinstance(function, MethodType):
            return self._call(state, function.__func__, [function.__self__, *arguments], keywords)
        is_fixed = is_concrete([getattr(function, "owner", function), *arguments, *keywords.values()])
        if is_fixed and isinstance(function, FunctionType):
            result = function(*arguments, **keywords)
            state.stack.append(items_of(result) if inspect.isgenerator(result) else result)
            return [state]
        if not is_fixed:
            function, arguments = operations.in_python(state, function, arguments)
            if hasattr(function, "cache_info"):
                return self._call(state, function.__wrapped__, arguments, keywords)
            if isinstance(method := inspect.getattr_static(type(function), "__call__", None), FunctionType):
                return self._call(state, method, [function, *arguments], keywords)
        if function is texts.swap:
            state.stack.append(function(*arguments))
        elif not isinstance(function, FunctionType | Closure):
            state.stack.append(operations.call_built_in(state, function, arguments, keywords))
        else:
            closure = function if isinstance(function, Closure) else _closure_of(function)
            ends = self._run(closure, _variables_of(closure, arguments, keywords), state)
            ways = [state.where(*end.guard) for end in ends] if len(ends) != 1 else [state]
            for way, end in zip(ways, ends, strict=True):
                way.heap = end.heap
                way.stack += end.stack
            return ways
        return [state]

    def _run(self, closure: Closure, variables: dict[str, Any], caller: State) -> list[State]:
        if self.depth == MAX_DEPTH:
            raise Untraceable(f"calls may nest {MAX_DEPTH} deep")
        listing = _listing_of(closure.code, closure.code.co_filename)
        start = State(variables=variables, heap=caller.heap.copy())
        for name in closure.code.co_cellvars if instructions.VERSION < (3, 11) else ():
            variables[name] = start.store(Ref(), variables.get(name, UNBOUND))
        place = context.place
        self.depth += 1
        try:
            ends = self._follow(closure, listing, start)
        finally:
            self.depth -= 1
        context.place = place
        return ends

    def _follow(self, closure: Closure, listing: _Listing, start: State) -> list[State]:
        waiting: dict[float, list[State]] = {0: [start]}  # by instruction, or between two after a loop
        ends: list[State] = []
        passes: Counter[int] = Counter()
        while waiting:
            ways = waiting.pop(position := min(waiting))
            if position % 1:
                for way in ways:
                    _add_way(waiting.setdefault(way.at, []), way)
                continue
            at = int(position)
            if len(ways) == 1 and not waiting and not ends:
                ways[0].guard = ()
            if listing.is_users:
                context.place = listing.places[at]
            self.steps_left -= len(ways)
            if self.steps_left < 0:
                raise Untraceable(f"it takes too many steps for a text of {self.length} bytes")
            nexts = [
                new for way in ways for new in self._attempt(way, lambda state: self._step(closure, listing, state))
            ]
            if len(nexts) > len(ways):
                passes[at] += 1
                if passes[at] > 200 + 70 * self.length:
                    raise Untraceable("this loop goes on for as long as the bytes say, with no bound in sight")
            for way in nexts:
                if way.at < 0:
                    _add_way(ends, way)
                elif way.at <= at:
                    waiting.setdefault(listing.after_loop[way.at], []).append(way)
                else:
                    _add_way(met := waiting.setdefault(way.at, []), way)
                    if len(met) > self.max_ways:
                        raise Untraceable(f"the bytes lead here in over {self.max_ways} ways that cannot be joined")
        return ends

    def _attempt(self, state: State, step: Any) -> list[State]:
        """A way on which the function raises just ends: no text that takes it has a digest."""
        at, stack, keywords = state.at, state.stack.copy(), state.keywords
        try:
            return step(state)  # type: ignore[no-any-return]
        except (TypeError, AttributeError, OverflowError, RecursionError) as error:  # a symbolic value may cause these
            raise Untraceable(str(error).replace("'Int'", "'int'").replace("'Text'", "'bytes'")) from None
        except NeedsValue as needed:
            number = needed.number
        except Untraceable:
            raise
        except Exception:
            return []
        if number.high - number.low >= self.max_ways:
            raise Untraceable(f"this count or position depends on the text, and may have over {self.max_ways} values")
        state.at, state.stack, state.keywords = at, stack, keywords
        ways = []
        try:
            for value in range(int(number.low), int(number.high) + 1):
                context.values[number.serial] = value
                ways += self._attempt(state.where(equal(number, value)), step)
        finally:
            del context.values[number.serial]
        return ways

    def _step(self, closure: Closure, listing: _Listing, state: State) -> list[State]:
        at = state.at
        name, instruction = listing.names[at], listing.instructions[at]
        state.at += 1
        if name in CALLS:
            return self._call(state, *_pop_call(name, instruction.arg or 0, state))
        if name == "RAISE_VARARGS":
            return []
        if name in ("RETURN_VALUE", "RETURN_CONST"):
            result = state.stack.pop() if name == "RETURN_VALUE" else instruction.argval
            is_generator = closure.code.co_flags & inspect.CO_GENERATOR
            return [State(-1, [state.yielded if is_generator else result], heap=state.heap, guard=state.guard)]
        if name == "FOR_ITER":
            state.at = state.at if instructions.next_item(state) else listing.targets[at]
        elif "JUMP" in name and "_IF_" in name:
            return self._branch(name, state, listing.targets[at])
        elif name.startswith("JUMP"):
            state.at = listing.targets[at]
        else:
            instructions.execute(name, instruction, state, closure.globals)
        return [state]

    @staticmethod
    def _branch(name: str, state: State, target: int) -> list[State]:
        condition = instructions.condition_of_jump(name, state)
        if isinstance(condition, int):
            taken, passed = ([state], []) if condition else ([], [state])
        else:
            taken, passed = [state.where(condition)], [state.where(negate(condition))]
        for way in taken:
            way.at = target
        for way in passed if name.endswith("OR_POP") else ():
            way.stack.pop()
        return taken + passed
