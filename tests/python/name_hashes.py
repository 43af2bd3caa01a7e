"""Hashes as people write them in Python. Each is its own oracle."""

import ctypes
import functools
import itertools
import operator
import struct
import zlib

MASK = 0xFFFFFFFF
ALL = []


def hash_of(bits):
    return lambda function: ALL.append((function, bits)) or function


def rotl(x, r, bits=32):
    return (x << r | x >> bits - r) & (1 << bits) - 1


def crc_entry(value):
    for _ in range(8):
        value = value >> 1 ^ 0xEDB88320 if value & 1 else value >> 1
    return value


CRC = [crc_entry(byte) for byte in range(256)]


@hash_of(32)
def djb2(name):
    h = 5381
    for c in name:
        h = (h * 33 ^ c) & MASK
    return h


@hash_of(32)
def lowered_joaat(name):
    h = 0
    for c in name:
        if ord("A") <= c <= ord("Z"):
            c += 32
        elif c == 92:
            c = 47
        h = (h + c) % 2**32
        h = (h + (h << 10)) % 2**32
        h ^= h >> 6
    h += h << 3
    h ^= (h & MASK) >> 11
    return (h + (h << 15)) & MASK


@hash_of(64)
def fnv_masked_once(name):
    h = 0xCBF29CE484222325
    for c in name.lower():
        h = (h ^ c) * 0x100000001B3
    return h & (1 << 64) - 1


@hash_of(32)
def crc_by_table(name):
    crc = MASK
    for i in range(len(name)):
        crc = CRC[(crc ^ name[i]) & 0xFF] ^ crc >> 8
    return ~crc & MASK


@hash_of(16)
def crc_by_bits(name):
    crc = 0xFFFF
    for byte in name:
        crc ^= byte << 8
        for _ in range(8):
            if crc & 0x8000:
                crc = crc << 1 ^ 0x1021
            else:
                crc <<= 1
    return crc & 0xFFFF


@hash_of(32)
def murmur3(name, seed=7):
    h, blocks = seed, len(name) // 4
    for i in range(blocks):
        (k,) = struct.unpack_from("<I", name, 4 * i)
        h ^= rotl(k * 0xCC9E2D51 & MASK, 15) * 0x1B873593 & MASK
        h = (rotl(h, r=13) * 5 + 0xE6546B64) & MASK
    if tail := name[4 * blocks :]:
        h ^= rotl(int.from_bytes(tail, "little") * 0xCC9E2D51 & MASK, 15) * 0x1B873593 & MASK
    h ^= len(name)
    for shift, factor in ((16, 0x85EBCA6B), (13, 0xC2B2AE35)):
        h = (h ^ h >> shift) * factor & MASK
    return h ^ h >> 16


@hash_of(32)
def java_signed(name):
    h = 0
    for character in name.decode("latin-1"):
        h = (31 * h + ord(character)) & MASK
        if h >= 2**31:
            h -= 2**32
    return h


@hash_of(32)
def through_ctypes(name):
    h = 0
    for c in name:
        h = ctypes.c_int32((h << 5) - h + ctypes.c_int8(c).value).value
        h ^= h >> 7
    return abs(h)


@hash_of(30)
def polynomial(name):
    return sum((c - 96) * 131**i for i, c in enumerate(name, 1)) % 1_000_000_007


@hash_of(61)
def mersenne_modulus(name):
    return functools.reduce(lambda h, c: (h * 1_000_003 + c) % (2**61 - 1), name, 1 << 55)


@hash_of(28)
def elf(name):
    h = i = 0
    while i < len(name):
        if name[i] == 0:
            break
        h = (h << 4) + name[i] & MASK
        i += 1
        if not (high := h & 0xF0000000):
            continue
        h = (h ^ high >> 24) & ~high
    return h


@hash_of(32)
def of_a_str(name):
    text = name.decode("ascii").replace("\\", "/").upper()
    h = len(text)
    for character in reversed(text):
        if character in "_ ":
            continue
        h = h * 65599 + (int(character) if character.isdigit() else ord(character)) & MASK
    return h


@hash_of(32)
def without_extension(name):
    dot = name.rfind(b".")
    return zlib.crc32((name[:dot] if dot >= 0 else name).lower() + b"\0")


class TooShort(Exception):
    pass


def require_length(length):
    if length < 2:
        raise TooShort


@hash_of(32)
def of_the_stem(name):
    require_length(len(name))
    return djb2(name.split(b"/", 1)[-1].rsplit(b".", 1)[0])


@hash_of(32)
def trimmed(name):
    return zlib.adler32(name.strip().removesuffix(b"Z").replace(b"_", b""))


@hash_of(64)
def with_a_state(name):
    state = [1, 2, 3, 4]
    data = bytearray(name)
    data.append(0x80)

    def stir(amount):
        nonlocal total
        total += amount

    total = 0
    for i, (c, key) in enumerate(zip(data, itertools.cycle(b"key"))):
        state[c & 3] ^= rotl(state[i % 4] * 0x9E37 + (c ^ key) & 0xFFFF, c % 15 + 1, 16)
        if (c > 100 and c % 2) or c in (48, 49):
            stir(max(c, 111))
    return functools.reduce(operator.or_, [word << 16 * i for i, word in enumerate(state)]) ^ total


@hash_of(24)
def pearson(name):
    table = [(151 * i + 7) % 256 for i in range(256)]
    lanes = []
    for lane in range(3):
        h = lane
        for c in name:
            h = table[h ^ DIGITS.get(c, c)]
        lanes.append(h)
    return int.from_bytes(bytes(lanes), "big")


DIGITS = {48 + i: i * i for i in range(10)}


@hash_of(48)
def base_37(name):
    value = 0
    for c in name[:9]:
        if c not in b"abcdefghijklmnopqrstuvwxyz":
            raise ValueError(f"{c} is no letter")
        value = value * 37 + b"_abcdefghijklmnopqrstuvwxyz".index(c)
    return value


@hash_of(32)
def with_floors(name):
    h = -5
    for c in name:
        quotient, remainder = divmod(h - 300 * c, 7)
        h = (quotient + remainder * c) % -100003 // 3 >> (c & 1)
    return h


@hash_of(32)
def with_a_table_by_length(name):
    table = CRC[len(name) : len(name) + 8]
    return sum(table[c & 7] * (i + 1) for i, c in enumerate(name)) & MASK


@hash_of(8)
def with_counted_loops(name):
    h = 0
    for c in name:
        for step in range(c & 3):
            h += step + c
        while c:
            h, c = h * 3 + (c & 1), c >> 1
    return h % 256


class Seeded:
    def __init__(self, seed):
        self.seed = seed

    def __call__(self, name):
        return functools.reduce(self.step, map(lambda c: c | 32, name), self.seed)

    def step(self, h, c):
        return (h * 16777619 ^ c) & MASK


ALL += [(Seeded(99), 32), (functools.partial(murmur3, seed=1), 32), (zlib.crc32, 32)]
