"""Writes a trace as C, in words of 32 and 64 bits.

Python's integers never wrap, but the low bits of a sum or a product follow from the low bits of its operands. So a pass
from the digest backwards finds how many low bits of each node are needed. A node that needs over 64, and may have so
many, is refused.
"""

from __future__ import annotations

from .integers import Int, Number, Untraceable, bounds

ALL = 65  # more than any word has


def _exact_width(a: Number) -> int | None:
    """That of the narrowest word, signed or not, that holds it."""
    low, high = bounds(a)
    for width in (32, 64):
        if (low >= 0 and high < 1 << width) or (low >= -(1 << width - 1) and high < 1 << width - 1):
            return width
    return None


def _is_signed(a: Number) -> bool:
    return bounds(a)[0] < 0


def _needs_of_operands(node: Int, bits: int) -> tuple[int, ...]:
    last = node.operands[-1] if node.operands else 0
    match node.op:
        case "+" | "-" | "*" | "|" | "^" | "same":
            return bits, bits
        case "&":
            sizes = [
                high.bit_length() if low >= 0 and isinstance(high, int) else ALL
                for low, high in map(bounds, node.operands)
            ]
            return (min(bits, sizes[1]), bits) if sizes[1] <= sizes[0] else (bits, min(bits, sizes[0]))
        case "<<":
            return max(bits - last, 1) if isinstance(last, int) else bits, ALL
        case ">>":
            return int(min(bits + bounds(last)[1], ALL)), ALL
        case "?":
            return ALL, bits, bits
    return ALL, ALL


class _Writer:
    def __init__(self, result: Number, bits: int) -> None:
        self.nodes: dict[int, Int] = {}
        waiting = [result]
        while waiting:
            if isinstance(node := waiting.pop(), Int) and node.serial not in self.nodes:
                self.nodes[node.serial] = node
                waiting += node.operands
        self.names = {serial: f"v{number}" for number, serial in enumerate(sorted(self.nodes))}
        self.tables: dict[tuple[int, ...], str] = {}
        self.needs: dict[int, int] = {}
        self._find_needs(result, bits)

    def _find_needs(self, result: Number, bits: int) -> None:
        askers: dict[int, Int] = {}  # the operation that looks above the low bits
        if isinstance(result, Int):
            self.needs[result.serial] = bits
        for serial in reversed(self.names):
            node = self.nodes[serial]
            need = self.needs[serial] = min(self.needs[serial], _exact_width(node) or ALL)
            if need == ALL:
                reason = "this needs the high bits of a number that may have over 64; mask it first"
                raise Untraceable(reason, askers[serial].place)
            for operand, wanted in zip(node.operands, _needs_of_operands(node, need), strict=False):
                if isinstance(operand, Int) and wanted > self.needs.get(operand.serial, 0):
                    self.needs[operand.serial] = wanted
                    askers[operand.serial] = node if wanted > need else askers.get(serial, node)
                elif isinstance(operand, Int):
                    self.needs.setdefault(operand.serial, 1)

    def width(self, a: Number) -> int:
        if isinstance(a, int):
            return _exact_width(a) or 64
        return 32 if self.needs[a.serial] <= 32 else 64

    def word(self, a: Number, width: int) -> str:
        if isinstance(a, int):
            return f"{a % (1 << width):#x}{'u' if width == 32 else 'ull'}"
        name = self.names[a.serial]
        if self.width(a) == width:
            return name
        return f"(u64)(i32){name}" if width == 64 and _is_signed(a) else f"(u{width}){name}"

    def whole(self, node: Int) -> list[str]:
        """Its operands, in a type that holds them all."""
        lows, highs = zip(*map(bounds, node.operands), strict=True)
        for width in (32, 64):
            if min(lows) >= 0 and max(highs) < 1 << width:
                return [self.word(a, width) for a in node.operands]
            if min(lows) >= -(1 << width - 1) and max(highs) < 1 << width - 1:
                return [f"(i{width}){self.word(a, width)}" for a in node.operands]
        raise Untraceable("this compares numbers that differ by over 64 bits; mask them first", node.place)

    def shift(self, node: Int) -> str:
        a, count = node.operands
        if isinstance(a, int) and node.op == ">>" and _exact_width(a) is None:
            raise Untraceable("this shifts a number of over 64 bits by an amount from the text", node.place)
        width = self.width(node) if node.op == "<<" else self.width(a)
        keeps_sign = node.op == ">>" and _is_signed(a)
        value = f"{f'(i{width})' if keeps_sign else ''}{self.word(a, width)}"
        beyond = f"{value} >> {width - 1}" if keeps_sign else "0"
        if bounds(count)[0] >= width:
            return beyond
        amount = self.word(count, self.width(count))
        shifted = f"{value} {node.op} (u32){amount}"
        return shifted if bounds(count)[1] < width else f"{amount} < {width} ? {shifted} : {beyond}"

    def expression(self, node: Int) -> str:
        width, operands = self.width(node), node.operands
        match node.op:
            case "byte":
                return f"text[{node.detail}]"
            case "[]":
                return f"{self.tables.setdefault(node.detail, f't{len(self.tables)}')}[{self.word(operands[0], 32)}]"
            case "<<" | ">>":
                return self.shift(node)
            case "<" | "==" | "%" | "/":
                return f" {node.op} ".join(self.whole(node))
            case "not":
                return f"{self.word(operands[0], 32)} ^ 1u"
            case "?":
                return f"{self.word(operands[0], 32)} ? " + " : ".join(self.word(a, width) for a in operands[1:])
            case "&" if isinstance(operands[1], int) and ~operands[1] % (1 << self.needs[node.serial]) == 0:
                operands = operands[:1]  # a mask that keeps all that is needed would only hide the step from inversion
        return f" {node.op} ".join(self.word(a, width) for a in operands)


def source_of(result: Number, bits: int) -> str:
    """A function that gives the result's low bits."""
    writer = _Writer(result, bits)
    nodes = [writer.nodes[serial] for serial in writer.names]
    body = [f"  u{writer.width(node)} {writer.names[node.serial]} = {writer.expression(node)};\n" for node in nodes]
    tables = [
        f"const u{32 if max(table) < 1 << 32 else 64} {name}[] = {{{', '.join(map(hex, table))}}};\n"
        for table, name in writer.tables.items()
    ]
    width = 32 if bits <= 32 else 64
    mask = f" & {writer.word((1 << bits) - 1, width)}" if bits != width else ""
    body.append(f"  return {writer.word(result, width)}{mask};\n")
    return "".join([*tables, f"u{width} hash(bytes text) {{\n", *body, "}\n"])
