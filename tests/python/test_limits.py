"""Input that is huge, damaged or no log at all, and files that are not files."""

import gzip
import itertools
import json
import os
import random
import resource
import signal
import subprocess
import threading
import zlib

import pytest

CAUSE = "kv-cache-smaller-than-context"
MB = 10**6
MEMORY_CAP = 200 * MB
# Only so that a hang fails the test.
PATIENCE_S = 600


@pytest.fixture
def program(root):
    return root / "build" / "bin" / "inferdiag"


@pytest.fixture
def capped(program):
    """Diagnoses a stream of chunks with the program's whole address space capped."""

    def run(*parts):
        with subprocess.Popen(
            [program, "diagnose", "--format", "json"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (MEMORY_CAP, MEMORY_CAP)),
        ) as child:
            size = sum(map(child.stdin.write, itertools.chain(*parts)))
            output = child.communicate(timeout=PATIENCE_S)[0]
        report = json.loads(output.decode())
        assert child.returncode == (report["status"] != "no_failure")
        assert report["bytes_scanned"] == size
        return report

    return run


def repeated(text, size):
    block = text * (MB // len(text) + 1)
    return itertools.repeat(block, -(-size // len(block)))


def chatter(size):
    line = "(APIServer pid=101) INFO 03-14 09:21:10 [async_llm.py:{}] Added request cmpl-{:032x}-0.\n"
    generator = random.Random(1)
    return repeated("".join(line.format(n % 7, generator.getrandbits(128)) for n in range(10_000)).encode(), size)


def notes(report):
    return [note["id"] for note in report["notes"]]


def test_a_cause_is_found_amid_chatter(capped, crash):
    report = capped(chatter(100 * MB), [crash.read_bytes()], chatter(100 * MB))
    assert report["root_cause"]["id"] == CAUSE


@pytest.mark.parametrize("filler", [b"x", b"token ", b"\0", "显".encode()], ids=["letters", "words", "NULs", "Chinese"])
def test_a_cause_is_found_after_a_huge_line(capped, crash, filler):
    report = capped(repeated(filler, 100 * MB), [b"\n", crash.read_bytes()])
    assert (report["root_cause"]["id"], report["root_cause"]["evidence"][0]["line"]) == (CAUSE, 13)
    assert "long-line" in notes(report)


@pytest.mark.parametrize(
    "message", [b"INFO 03-14 09:19:00 [a.py:1] ready to work", b"Traceback (most recent call last):"]
)
def test_a_cause_is_found_after_half_a_million_processes(capped, crash, message):
    lines = (b"(Worker_TP%d pid=%d) %s\n" % (pid, pid, message) for pid in range(1000, 501_000))
    cause = capped(lines, [crash.read_bytes()])["root_cause"]
    assert (cause["id"], cause["evidence"][0]["line"]) == (CAUSE, 500_012)


def test_an_endless_traceback_is_a_failure_whether_or_not_it_ends(capped):
    def traceback():
        yield b"Traceback (most recent call last):\n"
        yield from (b'  File "/srv/m%d.py", line 1, in f\n    run()\n' % number for number in range(500_000))

    assert capped(traceback())["status"] != "no_failure"
    assert capped(traceback(), [b"KeyError: 'end'\n"])["root_cause"]["evidence"][0]["text"] == "KeyError: 'end'"


def test_a_gzip_bomb_is_read_in_bounded_memory(capped, crash):
    packer = zlib.compressobj(1, wbits=16 + zlib.MAX_WBITS)
    bomb = b"".join(map(packer.compress, repeated(b"x", MEMORY_CAP + 50 * MB))) + packer.flush()
    assert capped([gzip.compress(crash.read_bytes()), bomb])["root_cause"]["id"] == CAUSE


@pytest.mark.parametrize(
    "junk",
    [random.Random(1).randbytes(MB), bytes(MB), b"\x1f\x8b" + random.Random(2).randbytes(MB), b"\xff\xfe\x00\xd8" * 99],
    ids=["random", "NULs", "false gzip", "false UTF-16"],
)
def test_what_is_no_text_is_neither_a_failure_nor_healthy(cli, junk):
    status, out, err = cli("diagnose", "--format", "json", stdin=junk)
    assert status == 2
    assert json.loads(out)["status"] == "inconclusive" if out else err.startswith("inferdiag: <stdin>: ")


def test_every_record_of_random_bytes_is_json(cli):
    records = cli("parse", "-", stdin=random.Random(3).randbytes(MB // 10))[1].split("\n")[:-1]
    assert max(json.loads(record)["line"] for record in records) > 100


def test_a_hole_of_nuls_hides_nothing(cli, crash):
    # copytruncate leaves one, with no line feed after it, when the writer does not append.
    error = crash.read_bytes().splitlines(keepends=True)[11]
    assert cli("diagnose", stdin=bytes(5000) + error)[1].startswith(f"error[{CAUSE}]")


def test_gzip_that_is_cut_anywhere_is_said_to_be(cli, crash):
    whole = gzip.compress(crash.read_bytes())
    for size in range(2, len(whole), 37):
        status, out, _ = cli("diagnose", "--format", "json", stdin=whole[:size])
        assert status != 0, size
        assert "damaged-gzip" in notes(json.loads(out)), size


def test_a_gbk_log_is_diagnosed_and_shown_in_utf8(cli, crash):
    log = crash.read_text().replace("acme-32b", "通义千问").replace("59392.", "59392. 显存不足").encode("gbk")
    # `cli` decodes strictly.
    assert json.loads(cli("diagnose", "--format", "json", stdin=log)[1])["root_cause"]["id"] == CAUSE
    assert cli("diagnose", stdin=log)[1].startswith(f"error[{CAUSE}]")


@pytest.mark.parametrize("mark", ["\ufeff", ""], ids=["mark", "no mark"])
@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be"])
def test_utf16_is_read_or_refused_by_name(cli, crash, encoding, mark):
    status, out, err = cli("diagnose", stdin=(mark + crash.read_text()).encode(encoding))
    assert "UTF-16" in err if status == 2 else out.startswith(f"error[{CAUSE}]")


def test_a_fifo_is_read_to_its_end(cli, crash, tmp_path):
    fifo = tmp_path / "fifo"
    os.mkfifo(fifo)
    threading.Thread(target=fifo.write_bytes, args=[crash.read_bytes()], daemon=True).start()
    assert cli("diagnose", fifo)[1].startswith(f"error[{CAUSE}]")


@pytest.mark.parametrize("name", ["config.json", "model.safetensors", "model.safetensors.index.json"])
def test_a_fifo_in_a_model_is_not_waited_for(program, tmp_path, name):
    os.mkfifo(tmp_path / name)
    for other in {"config.json", "model.safetensors"} - {name}:
        (tmp_path / other).write_text('{"model_type": "llama"}')
    assert subprocess.run([program, "model", tmp_path], capture_output=True, timeout=20).returncode in (0, 2)


@pytest.mark.parametrize("command", [["diagnose"], ["parse"], ["render"], ["rules", "check"], ["devices", "--from"]])
def test_a_symlink_loop_is_named(cli, tmp_path, command):
    (tmp_path / "a").symlink_to("b")
    (tmp_path / "b").symlink_to("a")
    assert cli(*command, tmp_path / "a") == (2, "", f"inferdiag: {tmp_path}/a: Too many levels of symbolic links\n")


@pytest.mark.parametrize("command", [["diagnose", "-"], ["parse", "-"], ["rules", "list"]])
def test_a_closed_output_pipe_ends_quietly(cli, crash, command):
    reader, writer = os.pipe()
    os.close(reader)
    with os.fdopen(writer, "wb") as pipe:
        status, _, err = cli(*command, stdin=crash.read_bytes(), stdout=pipe)
    assert (status, err) == (-signal.SIGPIPE, "")


def test_a_full_disk_is_not_success(cli):
    with open("/dev/full", "wb") as full:
        status, _, err = cli("diagnose", stdin=b"INFO:     Application startup complete.\n", stdout=full)
    assert status == 2
    assert err.startswith("inferdiag: ")
