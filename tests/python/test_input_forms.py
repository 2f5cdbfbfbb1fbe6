"""A log gives the same answer however it was packed or exported, and what was not read is never called healthy."""

import bz2
import gzip
import io
import json
import lzma
import os
import struct
import zipfile

import inferdiag
import pytest
from export_forms import ARCHIVES, EXPORTS, document, iso, json_lines, plain, table, tarred, timed, zipped, zstd

FORMS = ARCHIVES | EXPORTS
CAUSE = "gpu-out-of-memory"
ERROR = "torch.OutOfMemoryError: CUDA out of memory. Tried to allocate 2.00 GiB."
TRACEBACK = ["Traceback (most recent call last):", '  File "/srv/vllm/worker.py", line 7, in load', "    fill()", ERROR]
HEALTHY = [
    "INFO 01-02 03:00:00 [api_server.py:1] vLLM API server version 0.10.1",
    "INFO 01-02 03:00:01 [gpu_model_runner.py:2] Starting to load model /models/acme...",
    "INFO:     Application startup complete.",
]
# Read backwards, the later error would be the cause.
FAILED = [*HEALTHY[:2], *TRACEBACK, *TRACEBACK[:3], "OSError: [Errno 98] Address already in use"]


def warnings(report):
    return {note.id: note.title for note in report.notes if note.severity == "warning"}


@pytest.mark.parametrize("form", FORMS)
def test_every_format_gives_the_same_answer_as_the_plain_log(form, tmp_path):
    data = FORMS[form](FAILED)
    (tmp_path / "saved").write_bytes(data)
    scanner = inferdiag.Scanner()
    for at in range(0, len(data), 7):
        scanner.feed(data[at : at + 7])
    for report in inferdiag.diagnose(data), inferdiag.diagnose_file(tmp_path / "saved"), scanner.finish():
        assert (report.root_cause.id, report.root_cause.evidence[0].text) == (CAUSE, ERROR)
        assert (report.facts["engine_version"], warnings(report)) == ("0.10.1", {})


@pytest.mark.parametrize("form", ["CSV", "newest first", "CloudWatch"])
@pytest.mark.parametrize("line_end", [b"\r\n", b"\r"])
@pytest.mark.parametrize("length", [0, 4000])
def test_an_export_may_have_any_line_ends(form, line_end, length):
    data = EXPORTS[form]([*FAILED[:2], *[FAILED[1]] * length, *FAILED[2:]])
    report = inferdiag.diagnose(line_end.join(data.splitlines()) + line_end)
    assert (report.root_cause.id, report.facts["engine_version"]) == (CAUSE, "0.10.1")


@pytest.mark.parametrize("form", FORMS)
def test_no_format_turns_a_healthy_log_into_a_failure(form):
    report = inferdiag.diagnose(FORMS[form](HEALTHY))
    assert (report.status, report.outcome) == ("no_failure", "running")


@pytest.mark.parametrize("form", FORMS)
def test_a_snapshot_and_an_export_include_buffered_text(form):
    scanner, other = inferdiag.Scanner(), inferdiag.Scanner()
    scanner.feed(FORMS[form](FAILED))
    other.merge(scanner.export())
    assert scanner.snapshot() == other.finish() == scanner.finish()


@pytest.mark.parametrize("form", EXPORTS)
def test_evidence_has_the_line_number_of_the_file(form):
    data = EXPORTS[form](FAILED)
    line = data.split(b"\n")[inferdiag.diagnose(data).root_cause.evidence[0].line - 1]
    assert b"OutOfMemoryError" in line or str(list(b"OutOf"))[1:-1].encode() in line


@pytest.mark.parametrize("form", FORMS)
def test_a_file_that_is_cut_short_is_never_healthy(form):
    data = FORMS[form](FAILED)
    if form in ARCHIVES or data.lstrip().startswith((b"{\n", b"[\n")):
        for size in range(40, len(data) - 4, 23):
            report = inferdiag.diagnose(data[:size])
            # A list of separate documents may end between two of them.
            assert report.status != "no_failure" or data[:size].rstrip().endswith(b"\n}"), size
    else:
        assert inferdiag.diagnose(data[:-3]).status != "no_failure"


@pytest.mark.parametrize(
    "record",
    [
        {"level": "error", "message": "the worker failed", "exc_info": "\n".join(TRACEBACK)},
        {"levelname": "ERROR", "msg": "the worker failed", "exc_text": "\n".join(TRACEBACK)},
        {"event": "the worker failed", "level": "error", "exception": "\n".join(TRACEBACK)},
        {"message": "the worker failed", "error": {"stack_trace": "\n".join(TRACEBACK)}},
        {"body": "the worker failed", "attributes": {"exception.stacktrace": "\n".join(TRACEBACK)}},
    ],
)
def test_a_traceback_may_be_in_a_second_member(record):
    data = json_lines([{"level": "info", "message": HEALTHY[0]}, record])
    evidence = inferdiag.diagnose(data).root_cause.evidence[0]
    assert (evidence.line, evidence.text) == (2, ERROR)


@pytest.mark.parametrize("form", ["table", "lines", "document"])
def test_a_site_can_name_its_own_members(form):
    names = {"acme_node": "host", "acme_rank": "rank", "acme_said": "message"}
    prefix = {"id": "acme", "kind": "transport", "pattern": r'\{"acme_', "json_fields": names, "examples": ['{"acme_']}
    catalog = inferdiag.Catalog({"schema": 1, "prefixes": [prefix]})
    rows = [("west", "3", line) for line in FAILED]
    records = [dict(zip(names, row)) for row in rows]
    data = {"table": table(names, rows), "lines": json_lines(records), "document": document(records)}[form]
    cause = inferdiag.diagnose(data, catalog=catalog).root_cause
    assert (cause.id, cause.origin.host, cause.origin.rank) == (CAUSE, "west", 3)
    assert [record.message for record in inferdiag.parse(data, catalog=catalog)].count(ERROR) == 1


def test_each_member_is_a_named_source(cli, tmp_path):
    members = {"节点/api.log": plain(HEALTHY), "节点/core.log.1.gz": gzip.compress(plain(FAILED)), "._api.log": b"\0\5"}
    (tmp_path / "logs.zip").write_bytes(zipped(members))
    status, out, _ = cli("diagnose", "--format", "json", tmp_path / "logs.zip", LC_ALL="C")
    evidence = json.loads(out)["root_cause"]["evidence"][0]
    assert (status, evidence["file"], evidence["line"]) == (1, f"{tmp_path}/logs.zip/节点/core.log.1.gz", 6)
    files = {record.file for record in inferdiag.parse(zipped(members))}
    assert files == {"节点/api.log", "节点/core.log.1.gz"}


def test_nothing_is_unpacked_to_disk(cli, tmp_path):
    (tmp_path / "logs.tar").write_bytes(tarred({f"{tmp_path}/absolute.log": plain(FAILED), "../up.log": plain(FAILED)}))
    assert cli("diagnose", tmp_path / "logs.tar", TMPDIR=str(tmp_path))[0] == 1
    assert os.listdir(tmp_path) == ["logs.tar"]


def nested(data, depth):
    return data if depth == 0 else zipped({"inner": nested(data, depth - 1)})


def encrypted(data):
    """A zip file that is only marked as encrypted, because Python cannot encrypt one."""
    packed = bytearray(zipped({"server.log": data}))
    for magic, offset in (b"PK\3\4", 6), (b"PK\1\2", 8):
        struct.pack_into("<H", packed, packed.index(magic) + offset, 1)
    return bytes(packed)


def bomb(_):
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr("a.zst", zstd(b"\n" + b"x" * 2**24) * 40)
    return out.getvalue()


UNREAD = {
    "7z": (lambda log: b"7z\xbc\xaf\x27\x1c\0\4" + bytes(99), "format-not-read", "7z"),
    "RAR": (lambda log: b"Rar!\x1a\7\1\0" + bytes(99), "format-not-read", "RAR"),
    "screenshot": (lambda log: zipped({"error.png": b"\x89PNG\r\n\x1a\n" + bytes(99)}), "format-not-read", "error.png"),
    "password": (encrypted, "archive-encrypted", "server.log"),
    "link": (lambda log: tarred({"0.log": "/var/lib/containers/a.log"}), "link-not-followed", "0.log"),
    "cut xz": (lambda log: lzma.compress(log)[:-30], "damaged-input", "saved"),
    "cut bzip2": (lambda log: bz2.compress(log)[:-30], "damaged-input", "saved"),
    "cut JSON": (lambda log: document({"events": [{"message": HEALTHY[0]}] * 9})[:-30], "damaged-input", "saved"),
    "deep": (lambda log: nested(log, 5), "archive-too-deep", "limit of 4"),
    "many": (lambda log: zipped({str(n): b"" for n in range(10_001)}), "archive-too-many-files", "limit of 10000"),
    "bomb": (bomb, "input-too-large", "limit of 512"),
}


@pytest.mark.parametrize("kind", UNREAD)
def test_what_was_not_read_is_named_with_the_reason(cli, tmp_path, kind):
    save, notice, words = UNREAD[kind]
    (tmp_path / "saved").write_bytes(save(plain(HEALTHY)))
    (tmp_path / "server.log").write_bytes(plain(HEALTHY))
    status, out, _ = cli("diagnose", "--format", "json", tmp_path)
    report = inferdiag.Report.from_json(out)
    assert (status, report.status) == (2, "inconclusive")
    assert words in warnings(report)[notice]
    assert "saved" in warnings(report)[notice]

    (tmp_path / "server.log").write_bytes(plain(FAILED))
    report = inferdiag.diagnose_file(tmp_path)
    assert (report.status, report.root_cause.id, notice in warnings(report)) == ("diagnosed", CAUSE, True)


def test_archives_are_read_as_deep_as_the_limit():
    assert inferdiag.diagnose(nested(plain(FAILED), 4)).root_cause.id == CAUSE


@pytest.mark.parametrize(
    ("name", "make", "notice"),
    [
        ("ranks", lambda path: path.symlink_to(path.parents[1]), "link-not-followed"),
        ("gone.log", lambda path: path.symlink_to("nowhere"), "file-not-read"),
        (".rank0.log", lambda path: path.write_bytes(plain(FAILED)), "hidden-log-not-read"),
        ("pipe", os.mkfifo, "format-not-read"),
    ],
)
def test_what_a_folder_leaves_out_is_named(tmp_path, name, make, notice):
    (tmp_path / "server.log").write_bytes(plain(HEALTHY))
    make(tmp_path / name)
    report = inferdiag.diagnose_file(tmp_path)
    assert (report.status, name in warnings(report)[notice]) == ("inconclusive", True)


def test_a_link_within_the_input_hides_nothing(tmp_path):
    (tmp_path / "session_1").mkdir()
    (tmp_path / "session_1" / "server.log").write_bytes(plain(HEALTHY))
    (tmp_path / "session_latest").symlink_to("session_1")
    assert inferdiag.diagnose_file(tmp_path).status == "no_failure"
    packed = tarred({"session_1/server.log": plain(HEALTHY), "session_latest": "/tmp/ray/session_1"})
    assert inferdiag.diagnose(packed).status == "no_failure"


@pytest.mark.parametrize("data", [b"It will not start.\n", b'{"model_type": "llama"}\n', b"a,b\n1,2\n", zipped({})])
def test_a_file_with_no_log_is_inconclusive(cli, tmp_path, data):
    (tmp_path / "saved").write_bytes(data)
    status, out, _ = cli("diagnose", tmp_path / "saved")
    assert (status, out.partition("\n")[0]) == (2, f"warning[no-log-found]: no log was found in {tmp_path}/saved")


def test_lines_that_are_fed_without_line_feeds_are_not_called_healthy():
    scanner = inferdiag.Scanner()
    for line in [HEALTHY[0], "the rest of the story"]:
        scanner.feed(line)
    report = scanner.finish()
    assert (report.status, list(warnings(report))) == ("inconclusive", ["no-line-feeds"])


@pytest.mark.parametrize("prefix", ["", "2026-01-02T03:00:00Z "])
def test_tracebacks_that_read_upwards_show_the_order_where_times_do_not(prefix):
    assert inferdiag.diagnose(plain(prefix + line for line in FAILED[:1:-1])).root_cause.id == CAUSE


def test_a_table_whose_header_cannot_be_read_is_still_put_in_order():
    rows = plain(f"{iso(at)},{line}" for at, line in timed(FAILED)[::-1])
    assert inferdiag.diagnose("时间,内容\n".encode("gbk") + rows).root_cause.id == CAUSE


def test_interleaved_tracebacks_of_ranks_are_not_reversed():
    lines = [(rank, line) for rank in range(3) for line in (FAILED[2:6] if rank == 0 else FAILED[6:])]
    # Each rank's heading comes just after the first frame of the rank before it.
    lines = [lines[index] for index in (0, 1, 4, 2, 5, 8, 3, 9, 6, 7, 10, 11)]
    report = inferdiag.diagnose(plain(f"[rank{rank}]: {line}" for rank, line in lines))
    assert report.root_cause.id == CAUSE


def test_logs_of_ranks_whose_clocks_differ_are_not_reversed():
    skewed = [(at - (5000 if number % 2 else 0), line) for number, (at, line) in enumerate(timed(FAILED))]
    assert inferdiag.diagnose(plain(f"{iso(at)} {line}" for at, line in skewed)).root_cause.id == CAUSE
