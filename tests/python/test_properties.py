"""Changes to a log that must not change its root cause, tried on the example of every rule that names a cause."""

import gzip
import random

import inferdiag
import pytest
from rule_examples import examples, text_of

TRANSPORTS = [
    "llm-1  | ",
    "2025-01-02T03:04:05.678901234Z ",
    "2025-01-02T03:04:05.6Z stderr F ",
    "[pod/llm-0/server] ",
    "Jan 02 03:04:05 node1 serve[812]: ",
]
PROCESSES = ["(Worker_TP0 pid=7001) ", "\x1b[1;36m(EngineCore_0 pid=7001)\x1b[0;0m ", "[rank0]: "]
NO_SIGN_OF_RECOVERY = [
    '(APIServer pid=7000) INFO:     10.0.0.9:5100 - "GET /health HTTP/1.1" 200 OK',
    '(APIServer pid=7000) INFO:     10.0.0.9:5101 - "GET /metrics HTTP/1.1" 200 OK',
    '(APIServer pid=7000) INFO:     10.0.0.9:5102 - "GET /v1/models HTTP/1.1" 200 OK',
    "(APIServer pid=7000) INFO 01-02 03:04:05 [loggers.py:1] Engine 000: Avg prompt throughput: 0.0 tokens/s, "
    "Avg generation throughput: 0.0 tokens/s, Running: 0 reqs, Waiting: 0 reqs",
    "(APIServer pid=7000) DEBUG 01-02 03:04:05 [pool.py:1] 3 connections are idle",
]
CONSEQUENCES = [
    "RuntimeError: [/build/gloo/transport/tcp/pair.cc:534] Connection closed by peer [10.1.0.2]:4100",
    "ConnectionResetError: [Errno 104] Connection reset by peer",
    "TimeoutError: RPC call to execute_model timed out.",
]


def is_bare_log(lines):
    """One process's own output, with no prefix yet and no command or prose pasted round it."""
    records = list(inferdiag.parse(text_of(lines)))
    return [record.message for record in records] == [line.strip() for line in lines if line.strip()]


def interleaved(first, second, generator):
    turns = [iter(first)] * len(first) + [iter(second)] * len(second)
    generator.shuffle(turns)
    return [next(turn) for turn in turns]


def with_transport(lines, generator):
    prefix = generator.choice(TRANSPORTS)
    return [prefix + line for line in lines]


def with_process(lines, generator):
    prefix = generator.choice(PROCESSES) if is_bare_log(lines) else ""
    return [prefix + line for line in lines]


def with_no_sign_of_recovery(lines, generator):
    return interleaved(lines, generator.choices(NO_SIGN_OF_RECOVERY, k=6), generator) + NO_SIGN_OF_RECOVERY


def with_consequences_on_other_ranks(lines, generator):
    # With no prefix, an error's further lines could be anybody's.
    if len(lines) > 1 and not is_bare_log(lines):
        return lines
    lines = with_process(lines, generator)
    for rank in (5, 6, 7):
        error = generator.choice(CONSEQUENCES)
        traceback = ["Traceback (most recent call last):", '  File "/srv/a.py", line 1, in f', "    wait()", error]
        lines = interleaved(lines, [f"(Worker_TP{rank} pid=700{rank}) {line}" for line in traceback], generator)
    return lines


@pytest.mark.parametrize(
    "change", [with_transport, with_process, with_no_sign_of_recovery, with_consequences_on_other_ranks]
)
def test_the_root_cause_stays(change):
    changed = {}
    for rule, lines in examples("cause"):
        # Seeded by the rule, so that a new one does not change what is done to the others.
        log = text_of(change(lines, random.Random(rule)))
        cause = inferdiag.diagnose(log).root_cause
        if cause is None or cause.id != rule:
            changed[rule] = (cause and cause.id, log)
    assert changed == {}


@pytest.mark.parametrize(
    "save",
    [str.encode, lambda log: gzip.compress(log.encode()), lambda log: log.replace("\n", "\r\n").encode("utf-16")],
    ids=["plain", "gzip", "Windows"],
)
def test_the_report_does_not_depend_on_where_chunks_end(save):
    for rule, lines in examples("cause"):
        data = save(text_of(lines))
        cuts = sorted(random.Random(rule).choices(range(len(data)), k=8))
        scanner = inferdiag.Scanner()
        for begin, end in zip([0, *cuts], [*cuts, len(data)]):
            scanner.feed(data[begin:end])
        report = scanner.finish()
        assert (report.root_cause.id, report) == (rule, inferdiag.diagnose(data))
