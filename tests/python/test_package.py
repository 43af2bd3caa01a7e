import contextlib
import hashlib
import io
import itertools
import os
import pty
import re
import signal
import subprocess
import sys
import threading
import time
import types
import zlib
from pathlib import Path

import _quern_command
import pytest
import quern

CPU = {"devices": "cpu"}
ENDLESS = "md5", "0" * 32, "?a?{12}"
PAGE = Path(__file__).parents[2] / "docs" / "python.md"


def md5(data):
    return hashlib.md5(data).hexdigest()


def texts_of(outcome):
    return sorted(hit.text for hit in outcome.hits)


def test_the_manuals_examples_print_what_they_say(capsys):
    scope = {}
    for block in re.findall(r"^```python\n(.*?)^```", PAGE.read_text(), re.S | re.M):
        exec(compile(block.replace("seconds=1)", "seconds=0.1)"), PAGE.name, "exec"), scope)
        said = "\n".join(re.findall(r"# prints: (.*)", block))
        assert re.fullmatch(re.escape(said).replace(re.escape("..."), ".*"), capsys.readouterr().out.strip(), re.S)


def test_targets_may_be_hex_numbers_bytes_or_files():
    Path("targets").write_text(md5(b"dd") + "\n")
    targets = [md5(b"aa"), int(md5(b"bb"), 16), hashlib.md5(b"cc").digest(), Path("targets")]
    outcome = quern.find("md5", targets, "?l?l", **CPU)
    assert (texts_of(outcome), outcome.solved, outcome.ending) == (["aa", "bb", "cc", "dd"], 4, "found")
    assert zlib.crc32(b"ab") >= 2**31
    assert texts_of(quern.find("crc32", zlib.crc32(b"ab") - 2**32, "?l?l", **CPU)) == ["ab"]


def test_words_stay_as_they_are():
    words = [b"", b"$HEX[41]", b"a\nb", b"\xff\x00", "größe".encode(), b" ?d "]
    outcome = quern.find("md5", map(md5, words), words=[word.decode(errors="surrogateescape") for word in words], **CPU)
    assert sorted(hit.data for hit in outcome.hits) == sorted(words)
    assert texts_of(quern.find("md5", md5(b"fig"), words=io.StringIO("date\r\nfig\r\n"), **CPU)) == ["fig"]


def test_no_word_is_lost_between_batches():
    wanted = [0, 16383, 16384, 49999]
    outcome = quern.find("md5", [md5(b"%d" % i) for i in wanted], words=map(str, range(50000)), **CPU)
    assert texts_of(outcome) == list(map(str, wanted))


def test_a_potfile_is_used_only_if_named():
    quern.find("md5", md5(b"fig"), "?l?l?l", **CPU)
    assert quern.show("md5", md5(b"fig")) == []
    quern.find("md5", md5(b"fig"), "?l?l?l", potfile=True, **CPU)
    assert [hit.text for hit in quern.show("md5", [md5(b"fig"), md5(b"date")])] == ["fig"]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: quern.find("md55", "00", "?l"), "md55"),
        (lambda: quern.find("md5", "xyz", "?l"), "xyz|hex"),
        (lambda: quern.find("md5", [], "?l"), "no targets"),
        (lambda: quern.find("crc32", 1 << 32, "?l"), "32 bits"),
        (lambda: quern.find("md5", 0), "no candidates"),
        (lambda: quern.find("md5", 0, words="list.txt"), "Path"),
        (lambda: quern.find("md5", 0, words=Path("absent")), "absent"),
        (lambda: quern.find("md5", 0, words=[1], **CPU), "a word must be str or bytes, not int"),
        (lambda: quern.find("md5", 0, "?l", seconds="1"), "seconds must be a number"),
        (lambda: quern.find("md5", 0, "?l", typos=-1), "typos must be 0 or more"),
        (lambda: quern.find("md5", 0, "?l", devices="abacus"), "abacus"),
        (lambda: quern.find(len, 0, "?l"), "from_function"),
        (lambda: quern.Hash(b"\xff"), "ff"),
        (lambda: quern.prime(9), "9"),
        (lambda: quern.prime(9941, iterations=5, **CPU).is_prime, "no verdict"),
    ],
)
def test_bad_input_is_an_error_that_names_it(call, message):
    with pytest.raises(quern.Error, match=message):
        call()


def test_an_unknown_keyword_is_refused():
    with pytest.raises(TypeError, match=r"find\(\) got an unexpected keyword argument 'second'"):
        quern.find(*ENDLESS, second=1)


def test_a_skipped_line_is_a_warning():
    Path("targets").write_text(f"{md5(b'a')}\nnonsense\n")
    with pytest.warns(quern.RunWarning, match="2") as caught:
        assert quern.find("md5", Path("targets"), "?l", **CPU).skipped.targets == 1
    assert caught[0].filename == __file__


def test_exceptions_come_through_callbacks_and_generators():
    mine = KeyError("mine")

    def fail(*_):
        raise mine

    for keywords in (
        {"words": itertools.chain(["a"], map(fail, "b"))},
        {"words": ["fig"], "on_hit": fail},
        {"words": ["fig"], "on_end": fail},
        {"words": itertools.repeat("a"), "on_progress": fail, "progress_seconds": 0.01},
    ):
        with pytest.raises(KeyError) as caught:
            quern.find("md5", md5(b"fig"), **keywords, **CPU)
        assert caught.value is mine


def test_another_thread_runs_meanwhile_and_can_stop_the_search():
    stop = threading.Event()
    threading.Timer(0.1, stop.set).start()
    assert quern.find(*ENDLESS, stop=stop, seconds=30, **CPU).ending == "stopped"


def test_ctrl_c_saves_and_the_same_call_goes_on():
    timer = threading.Timer(0.01, os.kill, [os.getpid(), signal.SIGINT])

    def interrupt(progress):
        if progress.tested and timer.ident is None:
            timer.start()

    with pytest.raises(KeyboardInterrupt):
        quern.find(*ENDLESS, on_progress=interrupt, progress_seconds=0.05, seconds=30, **CPU)
    (job,) = quern.jobs()
    outcome = quern.find(*ENDLESS, seconds=0.05, **CPU)
    assert outcome.resumed and outcome.progress.tested > job.progress.tested > 0
    quern.forget(job)
    assert quern.jobs() == []


def test_ctrl_c_ends_the_reading_of_a_file():
    os.mkfifo("targets")

    def feed():
        with open("targets", "wb", buffering=0) as pipe, contextlib.suppress(BrokenPipeError):
            os.kill(os.getpid(), signal.SIGINT)
            for _ in range(3000):
                pipe.write(b"0" * 32 + b"\n")
                time.sleep(0.01)

    (feeder := threading.Thread(target=feed)).start()
    ends = []
    with pytest.raises(KeyboardInterrupt):
        quern.find("md5", Path("targets"), "?l", on_end=ends.append, **CPU)
    feeder.join()
    assert ends == []


def test_progress_shows_on_a_terminal(monkeypatch):
    screen, terminal = pty.openpty()
    with open(terminal, "w") as stream, open(screen, "rb", buffering=0) as shown:
        monkeypatch.setattr(sys, "stderr", stream)
        quern.find(*ENDLESS, seconds=0.1, progress_seconds=0.03, **CPU)
        print("end", end="", file=stream, flush=True)
        seen = b""
        while not seen.endswith(b"end"):
            seen += shown.read(1 << 16)
    assert re.search(rb"\rquern: .* done, .*/s.* \| cpu.*\r\x1b\[Kend", seen, re.S)


def test_progress_updates_one_output_of_a_notebook(monkeypatch):
    updates = []
    handle = types.SimpleNamespace(update=lambda data, raw: updates.append(data["text/plain"]))
    shell = types.SimpleNamespace(kernel=None)
    monkeypatch.setitem(sys.modules, "IPython", types.SimpleNamespace(get_ipython=lambda: shell))
    monkeypatch.setitem(sys.modules, "IPython.display", types.SimpleNamespace(display=lambda *_, **__: handle))
    quern.find(*ENDLESS, seconds=0.1, progress_seconds=0.03, **CPU)
    assert updates[-1].endswith("| time")


def test_candidates_are_counted_and_listed():
    assert quern.count("?1?{30}", sets="?l?d") == 36**30
    assert list(quern.candidates("?d?{4}", skip=10, limit=2000)) == [f"{i:04}" for i in range(10, 2010)]


def test_near_and_pow_agree_with_hashlib():
    def distance(text):
        return int(hashlib.sha1(text).hexdigest(), 16).bit_count()

    best = quern.near("sha1", 0, "?d?{3}", **CPU).best
    assert best.distance == distance(best.data) == min(distance(b"%03d" % i) for i in range(1000))
    assert quern.score("sha1", 0, best.text, within=best.distance)
    assert not quern.score("sha1", 0, best.text, within=best.distance - 1)
    first = next(i for i in itertools.count() if hashlib.sha256(b"fig%04d" % i).hexdigest().startswith("00"))
    assert quern.pow("fig?d?{4}", bits=8, first=True, **CPU).best.text == f"fig{first:04}"
    assert not quern.check_pow(f"fig{first - 1:04}", bits=8)


def test_a_commit_gets_its_id():
    git = ["git", "-c", "user.name=Ann", "-c", "user.email=ann@example.org", "-c", "commit.gpgSign=false"]
    for arguments in (["init", "-q"], ["commit", "-q", "--allow-empty", "-m", "Start"]):
        subprocess.run(git + arguments, check=True)
    id = quern.vanity_commit("abc", **CPU).hits[0].digest
    assert id.startswith("abc") and subprocess.check_output([*git, "rev-parse", "HEAD"], text=True).strip() == id


def test_a_hash_is_identified():
    Path("pairs").write_text("".join(f"{zlib.crc32(name.encode()):08x},{name}\n" for name in ("Fig", "date", "lime")))
    assert "crc32" in [fit.hash for fit in quern.identify("pairs", hash="crc32").fits]


def test_tables_are_planned_checked_and_sorted():
    table = quern.make_table("md5", "numeric", 1, 3, chain_length=10, chains=300, **CPU).table
    assert [(one.path, one.problem) for one in quern.check_tables(table.path, samples=5)] == [(table.path, None)]
    assert quern.sort_tables(table.path, perfect=True)[0].chains < 300
    assert quern.plan_tables("md5", "numeric", 1, 3, chain_length=10, chains=300, **CPU).bytes == 16 * 300


def test_factors_and_proofs_hold():
    found = quern.trial_factor(29, 20, folder=".", **CPU)
    assert found.factors == [233, 1103, 2089]
    assert quern.verify_witnesses(found.witness_file, **CPU).verdicts[0].rejection is None
    assert not quern.prime(1277, proof_power=2, folder=".", **CPU).is_prime
    assert quern.verify_proof(next(Path("proof").glob("*.proof")), **CPU).rejection is None


def test_a_gimps_folder_is_worked():
    Path("worktodo.txt").write_text("PRP=1,2,1279,-1\n")
    assert [line.exponent for line in quern.gimps_status(".", **CPU)] == [1279]
    results = []
    quern.gimps_work(".", on_result=results.append, proof_power=0, **CPU)
    assert results == Path("results.txt").read_text().splitlines() and '"status":"P"' in results[0].replace(" ", "")
    threading.Timer(0.2, os.kill, [os.getpid(), signal.SIGINT]).start()
    with pytest.raises(KeyboardInterrupt):
        quern.gimps_work(".", wait=True, seconds=30, **CPU)


def test_the_command_is_there():
    printed = subprocess.check_output([sys.executable, "-m", "quern", "hash", "-m", "md5", "fig"], text=True)
    assert printed.strip() == md5(b"fig")


def test_nvidias_wheel_comes_before_the_systems_nvrtc(monkeypatch, tmp_path):
    library = tmp_path / "nvidia/cuda_nvrtc/lib/libnvrtc.so.12"
    library.parent.mkdir(parents=True)
    library.touch()
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(os, "environ", {})
    _quern_command.announce_nvrtc()
    assert os.environ["QUERN_LIBNVRTC"].startswith(f"{library}:") and os.environ["QUERN_LIBNVRTC"].endswith(":")
