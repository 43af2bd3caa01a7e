"""CPython's instructions from 3.10 to 3.14, but for calls and returns. Bytecode is there even where source is not."""

from __future__ import annotations

import builtins
import operator
import sys
from collections.abc import Callable
from dataclasses import replace
from dis import Instruction
from types import CellType
from typing import Any

from . import operations
from .integers import Int, Number, Untraceable, negate
from .operations import truth
from .state import UNBOUND, Closure, Cursor, Opaque, Ref, State, is_concrete, items_of
from .texts import Text

VERSION = sys.version_info[:2]

NO_EFFECT = {"NOP", "RESUME", "PRECALL", "EXTENDED_ARG", "NOT_TAKEN", "COPY_FREE_VARS", "GEN_START"}
OLD_OPERATORS = {"ADD": "+", "SUBTRACT": "-", "MULTIPLY": "*", "TRUE_DIVIDE": "/", "FLOOR_DIVIDE": "//", "MODULO": "%"}
OLD_OPERATORS |= {"POWER": "**", "LSHIFT": "<<", "RSHIFT": ">>", "AND": "&", "OR": "|", "XOR": "^"}
UNARY: dict[str, Callable[[Any], Any]] = {
    "UNARY_NEGATIVE": operator.neg,
    "UNARY_POSITIVE": operator.pos,
    "INTRINSIC_UNARY_POSITIVE": operator.pos,
    "UNARY_INVERT": operator.invert,
    "UNARY_NOT": lambda value: negate(truth(value)),
    "TO_BOOL": truth,
    "LIST_TO_TUPLE": tuple,
    "INTRINSIC_LIST_TO_TUPLE": tuple,
    "GET_ITER": lambda value: Cursor(items_of(value)),
}
COMMON_CONSTANTS = (AssertionError, NotImplementedError, tuple, all, any)
FUNCTION_PARTS = {1: "defaults", 2: "keyword_defaults", 4: None, 8: "cells", 16: None}
CHANGES_STATE = "a hash may not change what is outside it"
REFUSALS = {
    "STORE_GLOBAL": CHANGES_STATE,
    "STORE_ATTR": "attributes cannot be set",
    "IMPORT_NAME": "import is not traced; do it outside the function",
    "MAP_ADD": "a dict comprehension is not traced; do it outside the function",
    "SET_ADD": "a set comprehension is not traced; do it outside the function",
}


def condition_of_jump(name: str, state: State) -> Number:
    value = state.stack[-1] if name.endswith("OR_POP") else state.stack.pop()
    if name.endswith("NONE"):
        return (value is None) != name.endswith("NOT_NONE")
    condition = truth(state.plain(value))
    return condition if "TRUE" in name else negate(condition)


def next_item(state: State) -> bool:
    """FOR_ITER. False at the end."""
    cursor = state.stack.pop()
    if not isinstance(cursor, Cursor):  # a generator's source, in some versions
        cursor = Cursor(items_of(state.plain(cursor)))
    if cursor.position < len(cursor.items):
        state.stack += Cursor(cursor.items, cursor.position + 1), cursor.items[cursor.position]
        return True
    if VERSION >= (3, 12):
        state.stack += cursor, None  # for END_FOR
    return False


def _bound(value: Any) -> Any:
    if value is UNBOUND:
        raise LookupError("a variable has no value")
    return value


def _formatted(value: Any, conversion: Callable[[Any], str] | None, specification: Any) -> Any:
    if is_concrete([value, specification]):
        return format(value if conversion is None else conversion(value), specification)
    is_plain = isinstance(value, Text) and value.is_str and conversion in (None, str) and specification == ""
    return value if is_plain else Opaque()


def _with_part(closure: Closure, flag: int, part: Any) -> Closure:
    name = FUNCTION_PARTS[flag]
    return closure if name is None else replace(closure, **{name: part})


def _move(name: str, instruction: Instruction, state: State, namespace: dict[str, Any]) -> bool:
    """Between the stack and variables. False for any other instruction."""
    stack, variables, argument, count = state.stack, state.variables, instruction.argval, instruction.arg or 0
    match name:
        case "LOAD_FAST" | "LOAD_FAST_CHECK" | "LOAD_CLOSURE":
            stack.append(_bound(variables.get(argument, UNBOUND)))
        case "STORE_FAST":
            variables[argument] = stack.pop()
        case "LOAD_CONST" | "LOAD_SMALL_INT":
            stack.append(argument)
        case "LOAD_FAST_LOAD_FAST":
            stack += (_bound(variables.get(one, UNBOUND)) for one in argument)
        case "STORE_FAST_LOAD_FAST":
            variables[argument[0]] = stack.pop()
            stack.append(_bound(variables.get(argument[1], UNBOUND)))
        case "STORE_FAST_STORE_FAST":
            for one in argument:
                variables[one] = stack.pop()
        case "LOAD_FAST_AND_CLEAR":
            stack.append(variables.pop(argument, UNBOUND))
        case "DELETE_FAST":
            variables.pop(argument, None)
        case "LOAD_GLOBAL":
            if VERSION >= (3, 11) and count & 1:
                stack.append(UNBOUND)
            stack.append(namespace[argument] if argument in namespace else getattr(builtins, argument))
        case "MAKE_CELL":
            variables[argument] = state.store(Ref(), variables.get(argument, UNBOUND))
        case "LOAD_DEREF":
            cell = variables[argument]
            stack.append(cell.cell_contents if isinstance(cell, CellType) else _bound(state.load(cell)))
        case "STORE_DEREF":
            if isinstance(variables[argument], CellType):
                raise Untraceable(CHANGES_STATE)
            state.store(variables[argument], stack.pop())
        case "LOAD_ASSERTION_ERROR" | "LOAD_COMMON_CONSTANT":
            stack.append(COMMON_CONSTANTS[count])
        case "PUSH_NULL":
            stack.append(UNBOUND)
        case "RETURN_GENERATOR":
            stack.append(None)
        case "POP_TOP" | "POP_ITER" | "END_FOR":
            state.pop(2 if name == "END_FOR" and VERSION == (3, 12) else 1)
        case "COPY" | "DUP_TOP":
            stack.append(stack[-(count or 1)])
        case "DUP_TOP_TWO":
            stack += stack[-2:]
        case "SWAP":
            stack[-1], stack[-count] = stack[-count], stack[-1]
        case "ROT_TWO" | "ROT_THREE" | "ROT_FOUR" | "ROT_N":
            depth = {"ROT_TWO": 2, "ROT_THREE": 3, "ROT_FOUR": 4}.get(name, count)
            stack.insert(len(stack) - depth, stack.pop())
        case "YIELD_VALUE":  # a generator is run to its end at once
            state.yielded += (stack[-1],)
            stack[-1] = None
        case "KW_NAMES":
            state.keywords = argument
        case _:
            return False
    return True


def _compute(name: str, instruction: Instruction, state: State) -> bool:
    stack, count = state.stack, instruction.arg or 0
    family, _, old_operator = name.partition("_")
    match name:
        case "BINARY_SUBSCR" | "BINARY_OP" if name == "BINARY_SUBSCR" or instruction.argrepr == "[]":
            stack.append(operations.subscript(state, *state.pop(2)))
        case "BINARY_OP":
            stack.append(operations.binary(state, instruction.argrepr, *state.pop(2)))
        case _ if family in ("BINARY", "INPLACE") and old_operator in OLD_OPERATORS:
            symbol = OLD_OPERATORS[old_operator] + "=" * (family == "INPLACE")
            stack.append(operations.binary(state, symbol, *state.pop(2)))
        case "COMPARE_OP":
            stack.append(operations.COMPARISONS[instruction.argval](*map(state.plain, state.pop(2))))
        case _ if name in UNARY:
            stack.append(UNARY[name](state.plain(stack.pop())))
        case "CONTAINS_OP":
            item, container = map(state.plain, state.pop(2))
            found = operations.contains(container, item)
            stack.append(negate(found) if count else found)
        case "IS_OP":
            a, b = state.pop(2)
            if any(isinstance(x, Int | Text) and isinstance(y, Int | Text | int) for x, y in ((a, b), (b, a))):
                raise Untraceable("compare these with ==, not with `is`")
            stack.append((a is b) != bool(count))
        case "BINARY_SLICE":
            container, start, stop = state.pop(3)
            stack.append(operations.subscript(state, container, slice(start, stop)))
        case "STORE_SUBSCR" | "STORE_SLICE":
            value, container, *key = state.pop(3 if name == "STORE_SUBSCR" else 4)
            operations.assign(state, container, key[0] if name == "STORE_SUBSCR" else slice(*key), value)
        case "LOAD_ATTR" | "LOAD_METHOD":
            stack.append(operations.attribute(stack.pop(), instruction.argval))
            if name == "LOAD_METHOD" or (VERSION >= (3, 12) and count & 1):
                stack.append(UNBOUND)
        case "UNPACK_SEQUENCE":
            if len(items := items_of(state.plain(stack.pop()))) != count:
                raise ValueError("it unpacks another number of values")
            stack += reversed(items)
        case "UNPACK_EX":
            items = items_of(state.plain(stack.pop()))
            if (start := count & 255) > (stop := len(items) - (count >> 8)):
                raise ValueError("it unpacks too few values")
            stack += reversed([*items[:start], state.adopt(list(items[start:stop])), *items[stop:]])
        case _:
            return False
    return True


def _build(name: str, instruction: Instruction, state: State, namespace: dict[str, Any]) -> bool:
    stack, count = state.stack, instruction.arg or 0
    match name:
        case "BUILD_TUPLE":
            stack.append(tuple(state.pop(count)))
        case "BUILD_LIST":
            stack.append(state.adopt(state.pop(count)))
        case "BUILD_SLICE":
            stack.append(slice(*state.pop(count)))
        case "BUILD_SET":
            stack.append(frozenset(state.pop(count)))
        case "BUILD_MAP":
            items = state.pop(2 * count)
            stack.append(dict(zip(items[::2], items[1::2], strict=True)))
        case "BUILD_CONST_KEY_MAP":
            *values, keys = state.pop(count + 1)
            stack.append(dict(zip(keys, values, strict=True)))
        case "LIST_APPEND" | "LIST_EXTEND":
            more = (stack.pop(),) if name == "LIST_APPEND" else items_of(state.plain(stack.pop()))
            state.store(stack[-count], state.load(stack[-count]) + more)
        case "SET_UPDATE" | "DICT_UPDATE" | "DICT_MERGE":
            other = stack.pop()
            stack[-count] = stack[-count] | (frozenset(other) if name == "SET_UPDATE" else dict(other))
        case "FORMAT_VALUE" | "FORMAT_SIMPLE" | "FORMAT_WITH_SPEC":
            specification = stack.pop() if count & 4 or name == "FORMAT_WITH_SPEC" else ""
            stack.append(_formatted(state.plain(stack.pop()), (None, str, repr, ascii)[count & 3], specification))
        case "CONVERT_VALUE":
            stack.append(_formatted(state.plain(stack.pop()), instruction.argval, ""))
        case "BUILD_STRING":
            parts = state.pop(count)
            stack.append(Opaque() if any(isinstance(one, Opaque) for one in parts) else sum(parts, Text((), True)))
            if is_concrete(parts):
                stack[-1] = "".join(parts)
        case "MAKE_FUNCTION":
            closure = Closure(state.pop(2 if VERSION < (3, 11) else 1)[0], namespace)
            for flag in (8, 4, 2, 1):
                closure = _with_part(closure, flag, stack.pop()) if count & flag else closure
            stack.append(closure)
        case "SET_FUNCTION_ATTRIBUTE":
            part, closure = state.pop(2)
            stack.append(_with_part(closure, count, part))
        case _:
            return False
    return True


def execute(name: str, instruction: Instruction, state: State, namespace: dict[str, Any]) -> None:
    """An instruction that goes on to the next."""
    if not (
        name in NO_EFFECT
        or _move(name, instruction, state, namespace)
        or _compute(name, instruction, state)
        or _build(name, instruction, state, namespace)
    ):
        unknown = f"this is not traced (it has the instruction {name} of Python {VERSION[0]}.{VERSION[1]})"
        raise Untraceable(REFUSALS.get(name, unknown))
