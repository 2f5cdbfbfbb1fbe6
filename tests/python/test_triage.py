import gzip
import json
import os
import pickle
import pty
import subprocess
import sys
from pathlib import Path

import inferdiag
import pytest

START = "INFO 01-02 03:00:00 [api.py:1] vLLM API server version 0.9.1\n"
HEALTHY = START + "INFO:     Application startup complete.\n"


def out_of_memory(pod):
    error = f"torch.OutOfMemoryError: CUDA out of memory. Tried to allocate {pod + 1}.5 {'MG'[pod % 2]}iB."
    return f"{START}(Worker_TP{pod % 8} pid={100 + pod}) {error}\n"


def key_error(key):
    return f'Traceback (most recent call last):\n  File "/srv/a.py", line 1, in f\n    run()\nKeyError: {key!r}\n'


@pytest.fixture
def fleet(tmp_path):
    folder = tmp_path / "fleet"
    (folder / "west").mkdir(parents=True)
    for pod in range(6):
        (folder / f"oom-{pod}.log").write_text(out_of_memory(pod))
    (folder / "west" / "oom.log.gz").write_bytes(gzip.compress(out_of_memory(9).encode()))
    for name, key in [("a", "gate"), ("b", "gate"), ("c", "down")]:
        (folder / "west" / f"{name}.log").write_text(key_error(key))
    (folder / "well.log").write_text(HEALTHY)
    return folder


def test_groups_come_by_size_with_the_fingerprints_of_diagnose(cli, fleet):
    status, out, err = cli("triage", fleet, "--format", "json")
    assert (status, err) == (1, "")
    result = json.loads(out)
    assert [(group["count"], group["status"]) for group in result["groups"]] == [
        (7, "diagnosed"),
        (2, "unrecognized"),
        (1, "unrecognized"),
    ]
    assert result["groups"][0]["engines"] == {"vllm": 7}
    assert result["no_failure"] == [str(fleet / "well.log")]
    for group in result["groups"]:
        assert {inferdiag.diagnose_file(file).root_cause.fingerprint for file in group["files"]} == {
            group["fingerprint"]
        }
    assert inferdiag.triage(fleet).to_dict() == result


def test_text_has_an_example_and_the_fix_and_is_saved_whole(cli, fleet):
    text = cli("triage", fleet)[1]
    assert text.startswith("7 files [")
    for part in ["oom-0.log:2", "Tried to allocate 1.5 MiB", "vllm (7)", "fix 1", "and 4 more"]:
        assert part in text
    assert text.endswith("inferdiag: 11 files: 10 with a failure, in 3 groups; 1 with no failure found\n")
    assert cli("render", "-", stdin=cli("triage", fleet, "--format", "json")[1].encode())[:2] == (1, text)
    assert "10 个有故障，共 3 组" in cli("triage", fleet, "--lang", "zh")[1]


def test_small_groups_get_a_line_each(cli, tmp_path):
    for size in range(1, 26):
        (tmp_path / f"{size:02}.log").write_text(key_error("x" * size))
    text = cli("triage", tmp_path)[1]
    assert text.count("-->") == 20
    assert "25.log:4" in text.partition("smaller groups")[2]


def test_what_cannot_be_read_is_listed_and_the_rest_go_on(fleet):
    (fleet / "empty.log").touch()
    (fleet / "prose.txt").write_text("Please see the screenshot.\n")
    (fleet / "cut.gz").write_bytes(gzip.compress(HEALTHY.encode() * 9)[:-8])
    (fleet / "gone.log").symlink_to("nowhere")
    (fleet / "loop.log").symlink_to("loop.log")
    (fleet / "west" / "up").symlink_to(fleet)
    os.mkfifo(fleet / "pipe")
    result = inferdiag.triage([fleet, fleet / "missing.log"])
    assert [group.count for group in result.groups] == [7, 2, 1]
    reasons = {Path(it.file).name: it.reason for it in result.unreadable}
    assert "damaged" in reasons.pop("cut.gz")
    assert reasons == {
        "empty.log": "the input is empty",
        "gone.log": "No such file or directory",
        "loop.log": "Too many levels of symbolic links",
        "missing.log": "No such file or directory",
        "pipe": f"a file of type FIFO cannot be read: {fleet}/pipe",
        "prose.txt": f"no log was found in {fleet}/prose.txt",
    }


@pytest.mark.skipif(os.geteuid() == 0, reason="root may read anything")
def test_a_forbidden_folder_is_listed(fleet):
    (fleet / "west").chmod(0)
    result = inferdiag.triage(fleet)
    (fleet / "west").chmod(0o700)
    assert [(it.file, it.reason) for it in result.unreadable] == [(str(fleet / "west"), "Permission denied")]
    assert [group.count for group in result.groups] == [6]


def test_a_file_that_vanishes_after_the_listing_is_listed(fleet):
    result = inferdiag.triage(fleet, progress=lambda *_: (fleet / "well.log").unlink(missing_ok=True))
    assert [it.file for it in result.unreadable] == [str(fleet / "well.log")]


def test_exit_status_without_groups(cli, fleet, tmp_path):
    assert cli("triage", fleet / "well.log", fleet / "missing.log")[0] == 0
    status, out, err = cli("triage", fleet / "missing.log")
    assert (status, err) == (2, "inferdiag: no file could be read as a log\n")
    assert "missing.log" in out
    (tmp_path / "bare").mkdir()
    assert cli("triage", tmp_path / "bare")[::2] == (2, "inferdiag: there are no files to triage\n")


def test_a_name_cannot_act_on_the_terminal_or_spoil_the_json(cli, tmp_path):
    (tmp_path / os.fsdecode(b"\x1b[2J\xff.log")).write_text(key_error("gate"))
    (tmp_path / "\x1b[2J.empty").touch()
    assert "\x1b" not in cli("triage", tmp_path)[1]
    assert inferdiag.triage(tmp_path).groups[0].files[0].endswith("\ufffd.log")


def test_progress_shows_on_a_terminal_and_is_wiped(root, environment, fleet):
    ours, theirs = pty.openpty()
    command = [root / "build" / "bin" / "inferdiag", "triage", fleet, "--format", "json"]
    done = subprocess.run(command, stdout=subprocess.PIPE, stderr=theirs, env=environment)
    os.close(theirs)
    shown = b""
    with open(ours, "rb", buffering=0) as terminal, pytest.raises(OSError, match="Input/output"):  # noqa: PT012
        while True:
            shown += terminal.read(4096)
    assert b"] 11/11 files" in shown
    assert shown.endswith(b"\r\x1b[K")
    assert json.loads(done.stdout)["kind"] == "triage"


def test_triages_and_reports_from_elsewhere_give_the_same_groups(fleet):
    merged, reported = inferdiag.Triager(), inferdiag.Triager()
    for file in sorted((path for path in fleet.rglob("*") if path.is_file()), reverse=True):
        part = inferdiag.Triager()
        part.add_log(file, file.read_bytes())
        merged.merge(pickle.loads(pickle.dumps(part.snapshot())))
        reported.add_report(file, inferdiag.diagnose_file(file))
    assert merged.snapshot() == reported.snapshot() == inferdiag.triage(fleet, jobs=3)
    with pytest.raises(inferdiag.InputError, match="language"):
        merged.merge(inferdiag.triage(fleet, lang="zh"))


def test_an_exception_from_progress_stops_the_work(fleet):
    def interrupt(_done, _total):
        raise KeyboardInterrupt

    triager = inferdiag.Triager()
    with pytest.raises(KeyboardInterrupt):
        triager.add_paths(fleet, jobs=2, progress=interrupt)
    assert triager.snapshot().groups == []


def test_memory_does_not_grow_with_the_logs(root, tmp_path):
    def peak_kib(files):
        for pod in range(files):
            (tmp_path / f"{pod}.log").write_text(HEALTHY + ("INFO:     " + "x" * 990 + "\n") * 200 + out_of_memory(pod))
        # In a process of its own, since a child's peak starts at its parent's size.
        measure = "import resource as r, subprocess, sys; subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL); "
        measure += "print(r.getrusage(r.RUSAGE_CHILDREN).ru_maxrss)"
        command = [root / "build" / "bin" / "inferdiag", "triage", "--jobs", "1", tmp_path]
        return int(subprocess.check_output([sys.executable, "-c", measure, *command]))

    few = peak_kib(10)
    assert peak_kib(100) - few < 4096


@pytest.mark.parametrize("command", [["explain", "507015"], ["rules", "list"], ["parse", "examples/crash.log"]])
def test_only_reports_come_as_markdown_or_html(cli, command):
    status, out, err = cli(*command, "--format", "html")
    assert (status, out) == (2, "")
    assert "{text,json}" in err
