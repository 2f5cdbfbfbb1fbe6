import json
import os
import signal
from pathlib import Path

import pytest
from running import BAD_REQUEST, CAUSE, FATAL, HEADLINE, LOADING, READY, SERVED, eventually, starter


@pytest.fixture
def log(tmp_path):
    path = tmp_path / "server.log"
    path.write_bytes(LOADING * 3)
    return path


@pytest.fixture
def follow(root, environment):
    def catches_sigterm(pid):
        status = Path(f"/proc/{pid}/status").read_text()
        return int(status.split("SigCgt:")[1].split()[0], 16) >> (signal.SIGTERM - 1) & 1

    with starter(root, environment, "diagnose", "--follow") as start:

        def begin(*arguments):
            running = start(*arguments, preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL))
            eventually(lambda: catches_sigterm(running.pid))
            return running

        yield begin


def append(path, data):
    with path.open("ab") as file:
        file.write(data)


def interrupt(running, number=signal.SIGTERM):
    running.signal(number)
    return running.finish()


def place(running):
    cause = json.loads(running.out)["root_cause"]
    return cause["id"], cause["evidence"][0]["file"], cause["evidence"][0]["line"]


def test_an_appended_error_is_reported_once_with_its_line(follow, log):
    running = follow(log)
    append(log, LOADING + FATAL)
    running.expect(HEADLINE)
    append(log, FATAL)
    assert (interrupt(running, signal.SIGINT), running.err) == (1, b"")
    assert running.out.count(HEADLINE) == 1
    assert f"{log}:5".encode() in running.out


def test_an_error_is_reported_amid_steady_output(follow, log):
    running = follow(log)
    append(log, FATAL)
    running.until(lambda: append(log, b"waiting\n") or HEADLINE in running.out)


def rename(log):
    log.rename(log.with_suffix(".1"))


def truncate(log):
    os.truncate(log, 0)


# A truncated file may be shorter or longer than it was when it is next seen.
@pytest.mark.parametrize(("rotate", "lines"), [(rename, 1), (Path.unlink, 1), (truncate, 0), (truncate, 40)])
def test_lines_count_from_1_after_a_rotation(follow, log, rotate, lines):
    running = follow("--format", "json", "--stall-after", "0.1", log)
    # Wait for the stall report, which shows that the old file has been read.
    running.expect(b"\n}\n")
    running.out.clear()
    rotate(log)
    append(log, LOADING.replace(b"09:20", b"09:21") * lines + FATAL)
    running.expect(CAUSE.encode())
    assert interrupt(running) == 1
    assert place(running) == (CAUSE, str(log), lines + 1)


def test_a_renamed_file_is_read_until_its_successor_has_text(follow, log):
    running = follow("--format", "json", log)
    rename(log)
    log.touch()
    append(log.with_suffix(".1"), FATAL)
    running.expect(CAUSE.encode())
    assert interrupt(running) == 1
    assert place(running) == (CAUSE, str(log), 4)


def test_all_that_was_written_before_an_interruption_is_read(follow, log):
    running = follow(log)
    running.signal(signal.SIGSTOP)
    os.waitpid(running.pid, os.WUNTRACED)
    append(log, LOADING * 5000 + FATAL)
    running.signal(signal.SIGTERM)
    assert interrupt(running, signal.SIGCONT) == 1
    assert HEADLINE in running.out


def test_a_stall_is_reported(follow, log):
    running = follow("--stall-after", "0.5", "--format", "json", log)
    running.expect(b"printed nothing")
    assert interrupt(running) == 1
    assert json.loads(running.out)["outcome"] == "hung"


def test_nothing_is_printed_for_a_healthy_server_until_the_interruption(follow, tmp_path):
    cases = {
        "empty": ([], b""),
        "loading": ([], LOADING),
        "idle": (["--stall-after", "0.5"], LOADING + READY + SERVED),
        "refusing": ([], LOADING + READY + BAD_REQUEST + SERVED),
    }
    followers = {}
    for name, (options, text) in cases.items():
        (tmp_path / name).write_bytes(text)
        followers[name] = follow(*options, "--format", "json", tmp_path / name)
    followers["empty"].listen()
    for name, running in followers.items():
        running.listen(0.05)
        assert running.out == b"", name
        status = interrupt(running)
        assert status == {"no_failure": 0, "inconclusive": 2}.get(json.loads(running.out)["status"], 1), name
        assert status == (2 if name == "empty" else 0) or name == "refusing"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--follow"], "one file"),
        (["--follow", "README.md", "dev"], "one file"),
        (["--follow", "nowhere.log"], "nowhere.log: No such file"),
        (["--follow", "examples"], "only a regular file"),
        (["--stall-after", "5", "README.md"], "--follow"),
    ],
)
def test_a_wrong_call_gets_status_2_and_a_message(cli, arguments, message):
    status, out, err = cli("diagnose", *arguments)
    assert (status, out) == (2, "")
    assert message in err
