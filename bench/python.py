"""The Python package's figures in docs/performance.md: python bench/python.py [DEVICE [SECONDS]]"""

import hashlib
import json
import os
import signal
import statistics
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterable

import quern

DEVICE = sys.argv[1] if len(sys.argv) > 1 else "cpu"
SECONDS = float(sys.argv[2]) if len(sys.argv) > 2 else 5
ABSENT, MASK = hashlib.md5(b"not in the space").hexdigest(), "?a?{9}"


def mask_in_python(seconds: float) -> float:
    return quern.find("md5", ABSENT, MASK, devices=DEVICE, seconds=seconds, checkpoints=False).progress.rate


def mask_in_the_command(seconds: float) -> float:
    command = [sys.executable, "-m", "quern", "find", "-m", "md5", ABSENT, MASK, "--device", DEVICE, "--json"]
    command += ["--time", f"{seconds}s", "--potfile-disable", "--restore-disable", "--quiet"]
    return float(json.loads(subprocess.run(command, stdout=subprocess.PIPE).stdout.splitlines()[-1])["rate"])


def seconds_of(call: Callable[[], object]) -> float:
    start = time.perf_counter()
    call()
    return time.perf_counter() - start


def words_a_second(words: Callable[[], Iterable[str]], count: int) -> float:
    return count / min(seconds_of(lambda: quern.find("md5", ABSENT, words=words(), devices=DEVICE)) for _ in range(2))


def seconds_to_interrupt() -> float:
    threading.Timer(0.5, os.kill, [os.getpid(), signal.SIGINT]).start()
    start = time.perf_counter() + 0.5
    try:
        mask_in_python(60)
    except KeyboardInterrupt:
        return time.perf_counter() - start
    raise RuntimeError("the search was not interrupted")


def main() -> None:
    mask_in_python(1.5)  # fills the kernel cache
    command, python = mask_in_the_command(SECONDS), mask_in_python(SECONDS)
    print(f"MD5 mask: the command {command / 1e6:,.0f} MH/s, Python {python / 1e6:,.0f} MH/s ({python / command:.1%})")
    words = [f"fig{i}" for i in range(5_000_000)]
    print(f"words of a list: {words_a_second(lambda: words, len(words)) / 1e6:.1f} M a second")
    target = hashlib.md5(b"fig7").hexdigest()
    times = [seconds_of(lambda: quern.find("md5", target, "?l?{1,4}?d", devices="cpu")) for _ in range(10)]
    second, median = 1000 * times[1], 1000 * statistics.median(times)
    print(f"a small search on the CPU: {second:.0f} ms the second time, and a median of {median:.0f} ms")
    print(f"Ctrl-C: {1000 * seconds_to_interrupt():.0f} ms")


if __name__ == "__main__":
    main()
