import hashlib
import itertools
import random
import string

import name_hashes
import pytest
import quern

CPU = {"devices": "cpu"}


def name_of(value):
    return getattr(value, "__name__", None)


def has_digest(function, text):
    try:
        function(text)
    except (ValueError, name_hashes.TooShort):
        return False
    return True


def check_search(function, bits, words):
    """Every word with a target's digest is a hit, and nothing else is."""
    words = sorted({word for word in words if has_digest(function, word)})
    targets = {function(word) for word in words[::3]}
    outcome = quern.find(quern.Hash.from_function(function, bits=bits), targets, words=words, all=True, **CPU)
    assert sorted(hit.data for hit in outcome.hits) == [word for word in words if function(word) in targets]


def random_words(seed, lengths):
    choose = random.Random(seed).choices
    alphabets = string.ascii_lowercase.encode(), b"abzAZ09_./\\ ", bytes(range(256))
    return [bytes(choose(alphabet, k=length)) for alphabet in alphabets * 6 for length in lengths]


@pytest.mark.parametrize(("function", "bits"), name_hashes.ALL[:4], ids=name_of)
def test_common_hashes_find_what_they_compute(function, bits):
    check_search(function, bits, random_words(1, [3, 11]))


@pytest.mark.long
@pytest.mark.parametrize(("function", "bits"), name_hashes.ALL, ids=name_of)
def test_all_hashes_find_what_they_compute(function, bits):
    check_search(function, bits, random_words(2, [0, 1, 2, 5, 14]))


def random_expression(choose, depth):
    if depth == 0:
        return choose(["h", "h", "g", "c", "c", "i", "3", "-7", "255", "0x9E3779B1", "0xFFFFFFFF", "(1 << 40)"])
    a, b, c = (random_expression(choose, depth - 1) for _ in range(3))
    divisor = choose([3, -5, 256, 65521, 2**32, 2**40 + 15, "(c + 1)"])
    count = choose([1, 5, 13, 31, 33, "(c & 7)", "(c >> 2)"])
    forms = [f"{a} {op} {b}" for op in ("+", "-", "*", "&", "|", "^", "<", ">=", "==", "and", "or")]
    forms += [f"{a} % {divisor}", f"{a} // {divisor}", f"{a} << {count}", f"{a} >> {count}", f"~{a}", f"-{a}"]
    forms += [f"{a} if {b} > {c} else {c}", f"abs({a})", f"min({a}, {b})", f"(5, -9, 1 << 35)[{a} % 5 - 2]"]
    return f"({choose(forms)})"


def check_random_functions(seeds):
    traced = 0
    for seed in seeds:
        choose = random.Random(seed).choice
        cut = choose(["& 0xFFFFFFFF", "% 1000003", "& 0xFFFF", "% 2**33 - 2**32", "& 2**64 - 1", ""])
        bits = choose([16, 32, 64])
        scope = {}
        exec(
            f"def mine(name):\n h, g = 1, -2\n for i, c in enumerate(name[:4]):\n"
            f"  h = {random_expression(choose, 2)} {cut}\n"
            f"  if {random_expression(choose, 1)} & 1: g = {random_expression(choose, 2)} % 1024 - 512\n"
            f" return (h ^ g) % 2**{bits}",
            scope,
        )
        try:
            check_search(scope["mine"], bits, random_words(seed, [3]))
            traced += 1
        except quern.Error as error:
            assert "cannot trace" in str(error), seed
    assert traced > len(seeds) / 2


def test_random_functions_are_exact_or_refused():
    check_random_functions(range(6))


@pytest.mark.long
def test_many_random_functions_are_exact_or_refused():
    check_random_functions(range(6, 300))


@pytest.mark.parametrize(("function", "bits"), name_hashes.ALL[:4:3], ids=name_of)
def test_a_traced_hash_is_inverted(function, bits):
    outcome = quern.find(quern.Hash.from_function(function, bits=bits), function(b"millers"), "?l?{7}", all=True, **CPU)
    assert "millers" in [hit.text for hit in outcome.hits]
    assert outcome.hashed < 26**7 / 100


def test_a_mask_gives_all_collisions():
    def weak(name):
        return sum(c * i for i, c in enumerate(name, 1)) % 251

    texts = map(bytes, itertools.product(b"0123456789", repeat=3))
    outcome = quern.find(quern.Hash.from_function(weak, bits=8), weak(b"123"), "?d?d?d", all=True, **CPU)
    assert sorted(hit.data for hit in outcome.hits) == [text for text in texts if weak(text) == weak(b"123")]


REFUSED = {
    "h = int(hashlib.md5(name).hexdigest()[:8], 16)": "md5",
    "h = (int.from_bytes(name, 'big') * 0x9E3779B97F4A7C15 >> 60) ^ 1": "mask it first",
    "h = int(sum(name) / 3)": "floats",
    "h = len(name.decode())": r'decode\("ascii"\)',
    "h = sum(name)\n  while h: h &= h - 1": "no bound|too many steps",
    "SEEN.append(name); h = 0": "only a list",
    "h = hash(name)": "hash",
}


@pytest.mark.parametrize("line", REFUSED)
def test_a_refusal_names_the_line(line):
    reason = REFUSED[line]
    scope = {"hashlib": hashlib, "SEEN": []}
    exec(compile(f"def mine(name):\n  {line}\n  return h & 0xFFFFFFFF", "mine.py", "exec"), scope)
    with pytest.raises(quern.Error, match=rf"mine\.py, line {2 + line.count(chr(10))}: cannot trace mine.*({reason})"):
        quern.Hash.from_function(scope["mine"], bits=32)


def test_a_wrong_function_is_named_with_its_text():
    calls = itertools.count().__next__
    with pytest.raises(quern.Error, match=r"disagrees with its trace on the text"):
        quern.Hash.from_function(lambda name: calls() & 255, bits=8)
    with pytest.raises(quern.Error, match=r"for the text b'.*over 8 bits"):
        quern.Hash.from_function(sum, bits=8)
    with pytest.raises(quern.Error, match=r"must return an int"):
        quern.Hash.from_function(bytes.hex, bits=8)
    with pytest.raises(quern.Error, match=r"test_trace\.py, line \d+: .*it is given bytes"):
        quern.Hash.from_function(lambda name: ord(name[0]), bits=8)


def test_the_function_itself_confirms_each_hit():
    key = [0]
    hash = quern.Hash.from_function(lambda name: name_hashes.djb2(name) ^ key[0], bits=32)
    key[0] = 1
    with pytest.raises(quern.Error, match="disagrees with its trace"):
        quern.find(hash, name_hashes.djb2(b"mill"), "?l?{4}", **CPU)
    key.clear()
    with pytest.raises(IndexError) as caught:
        quern.find(hash, name_hashes.djb2(b"mill"), "?l?{4}", **CPU)
    assert "the text b'" in caught.value.__notes__[0]


def test_a_refusal_at_a_later_length_comes_through():
    hash = quern.Hash.from_function(lambda name: len(name) if len(name) < 20 else int(name[0] / 2), bits=8)
    with pytest.raises(quern.Error, match=r"line \d+: cannot trace .*floats"):
        quern.find(hash, 1, "a" * 20 + "?d", **CPU)


def test_only_equal_functions_share_a_name():
    def name(function):
        return quern.Hash.from_function(function, bits=16).name

    assert name(lambda text: sum(text) & 0xFFFF) == name(lambda other: sum(other) & 0xFFFF)
    assert name(lambda text: sum(text) & 0xFFFF) != name(lambda text: 0 if text == b"fig" else sum(text) & 0xFFFF)
