"""`inferdiag run` as a parent: the engine and its caller should not be able to tell that it is there."""

import fcntl
import json
import os
import pty
import random
import resource
import signal
import struct
import subprocess
import termios
import time
from pathlib import Path

import pytest
from running import CAUSE, FATAL, HEADLINE, SERVED, engine, eventually, starter

PASSED_ON = [signal.SIGHUP, signal.SIGINT, signal.SIGQUIT, signal.SIGTERM, signal.SIGUSR1, signal.SIGUSR2]
# An engine that prints each signal it gets, and exits when its input ends. It uses a wakeup descriptor, because a
# handler would merge repeated signals.
LISTENER = f"""
arrivals, wakeup = os.pipe2(os.O_NONBLOCK)
signal.set_wakeup_fd(wakeup)
for number in {[*map(int, PASSED_ON), int(signal.SIGALRM)]}: signal.signal(number, lambda *_: None)
out(b"up;")
while arrivals in select.select([arrivals, 0], [], [])[0]:
    out(signal.Signals(os.read(arrivals, 1)[0]).name.encode() + b";")
"""


def default_signals():
    """Restores the default handlers, because the test runner's parent may ignore some signals."""
    for number in PASSED_ON:
        signal.signal(number, signal.SIG_DFL)


@pytest.fixture
def run(root, environment):
    with starter(root, environment, "run") as start:
        yield lambda *arguments, **options: start(*arguments, **{"preexec_fn": default_signals} | options)


def resize(terminal, rows, columns):
    fcntl.ioctl(terminal, termios.TIOCSWINSZ, struct.pack("4H", rows, columns, 0, 0))


@pytest.fixture
def on_terminal(run):
    master, slave = pty.openpty()

    def control():
        default_signals()
        fcntl.ioctl(0, termios.TIOCSCTTY, 0)

    with open(master, "r+b", 0) as terminal, open(slave, "r+b", 0) as theirs:
        resize(terminal, 30, 100)
        modes = termios.tcgetattr(theirs)
        modes[3] = modes[3] & ~termios.ECHO | termios.NOFLSH
        termios.tcsetattr(theirs, termios.TCSANOW, modes)

        def start(script, **options):
            streams = dict.fromkeys(["stdin", "stdout", "stderr"], theirs) | options
            with theirs:
                return run("--", *engine(script), terminal=terminal, preexec_fn=control, **streams)

        yield start


def children(parent):
    found = []
    for path in Path("/proc").glob("[0-9]*/stat"):
        try:
            if int(path.read_bytes().rpartition(b")")[2].split()[1]) == parent:
                found.append(int(path.parent.name))
        except OSError:
            continue
    return found


def worker_of(running):
    """The engine has printed its own pid first."""
    running.expect(b"\n")
    others = set(children(running.pid)) - {int(running.out.split()[0])}
    (worker,) = (pid for pid in others if Path(f"/proc/{pid}/comm").read_text() != "signal-witness\n")
    return worker


@pytest.mark.parametrize(
    "data",
    [b"", b"no final line feed", bytes(range(256)) + b"\r\n\x1b[31m\xff\xfe", random.Random(5).randbytes(1 << 19)],
    ids=["nothing", "unfinished", "binary", "large"],
)
def test_both_streams_pass_unchanged(run, tmp_path, data):
    (tmp_path / "data").write_bytes(data)
    running = run("--", *engine("data = open('data', 'rb').read(); out(data); err(data[::-1])"), cwd=tmp_path)
    assert running.finish() == 0
    assert running.out == data
    assert running.err == data[::-1]


def test_streams_that_go_to_one_place_keep_their_order(run):
    running = run("--", *engine("for n in range(4000): write(1 + n % 2, b'%d\\n' % n)"), stderr=subprocess.STDOUT)
    assert running.finish() == 0
    assert running.out == b"".join(b"%d\n" % n for n in range(4000))


def test_an_unfinished_line_is_not_held_back(run):
    running = run("--", *engine("out(b'10%'); wait(); err(b'20%'); wait()"))
    for text in [b"10%", b"20%"]:
        running.expect(text)
        running.step()
    assert (running.finish(), running.out, running.err) == (0, b"10%", b"20%")


def test_input_and_arguments_reach_the_engine(run):
    words = ["--help", "--", "", "a b", "$HOME", "模型"]
    running = run("--", "sh", "-c", 'printf "[%s]" "$@"; cat', "sh", *words)
    running.input.write(b"\x00\xffinput")
    running.input.close()
    assert running.finish() == 0
    assert running.out == "".join(f"[{word}]" for word in words).encode() + b"\x00\xffinput"


def test_the_engine_inherits_the_callers_descriptors_and_no_others(run):
    script = "out(repr([n for n in range(64) if os.path.exists(f'/proc/self/fd/{n}')]).encode())"
    with open(os.devnull) as extra:
        running = run("--", *engine(script), pass_fds=[extra.fileno()])
        assert (running.finish(), running.out.decode()) == (0, repr([0, 1, 2, extra.fileno()]))


def test_closed_standard_streams_do_no_harm(run):
    assert (
        run("--", *engine("out(FATAL); sys.exit(7)"), under=["sh", "-c", 'exec "$@" <&- >&- 2>&-', "sh"]).finish() == 7
    )


@pytest.mark.parametrize(
    ("script", "status"),
    [("exit 0", 0), ("exit 3", 3), ("exit 255", 255), ("kill -TERM $$", 143), ("kill -KILL $$", 137)],
)
def test_the_exit_status_is_passed_on(run, script, status):
    assert run("--", "sh", "-c", script).finish() == status


def test_the_end_is_seen_though_the_caller_blocked_sigchld(run):
    def block():
        signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGCHLD])

    assert run("--", *engine("sys.exit(3)"), preexec_fn=block).finish() == 3


@pytest.mark.parametrize(("name", "status", "cause"), [("absent", 127, "not found"), ("plain", 126, "denied")])
def test_a_command_that_cannot_run_gets_a_shells_status(run, tmp_path, name, status, cause):
    (tmp_path / "plain").touch()
    running = run("--", tmp_path / name)
    assert running.finish() == status
    first = running.err.decode().splitlines()[0]
    assert str(tmp_path / name) in first
    assert cause in first


@pytest.mark.parametrize("arguments", [[], ["--"], ["--stall-after", "0", "--", "true"]])
def test_a_wrong_call_gets_status_2(run, arguments):
    running = run(*arguments)
    assert (running.finish(), running.out) == (2, b"")
    assert running.err


def test_each_signal_is_passed_on_once(run):
    running = run("--", *engine(LISTENER))
    expected = b"up;"
    for number in [*PASSED_ON, signal.SIGALRM, signal.SIGTERM]:
        running.expect(expected)
        running.signal(number)
        expected += number.name.encode() + b";"
    running.expect(expected)
    running.step()
    assert (running.finish(), running.out) == (0, expected)


def test_a_signal_is_passed_on_while_nobody_reads_the_output(run, tmp_path):
    script = """
signal.signal(signal.SIGTERM, lambda *_: (open("stopped", "w"), os._exit(5)))
while select.select([], [1], [], 0.5)[1]: out(b"." * 1023 + b"\\n")
open("full", "w")
wait()
"""
    running = run("--", *engine(script), cwd=tmp_path)
    eventually((tmp_path / "full").exists)
    running.signal(signal.SIGTERM)
    eventually((tmp_path / "stopped").exists)
    assert running.finish() == 5


@pytest.mark.parametrize("first", ["", "os.setpgid(0, 0)"], ids=["same group", "own group, as under timeout(1)"])
def test_ctrl_c_arrives_once(on_terminal, first):
    running = on_terminal(first + LISTENER)
    running.expect(b"up;")
    running.input.write(b"\x03")
    running.expect(b"SIGINT;")
    # A second SIGINT would be passed on before this.
    running.signal(signal.SIGUSR1)
    running.expect(b"SIGUSR1;")
    running.step()
    assert running.finish() == 0
    assert running.out.startswith(b"up;SIGINT;SIGUSR1;")


def test_nohup_applies_to_the_supervisor_and_the_engine(run):
    script = "out(signal.getsignal(signal.SIGHUP).name.encode()); wait()"
    running = run("--", *engine(script), under=["nohup"])
    running.expect(b"SIG_")
    os.killpg(running.pid, signal.SIGHUP)
    running.step()
    assert (running.finish(), running.out, running.err) == (0, b"SIG_IGN", b"")


def test_the_engine_is_stopped_if_the_supervisor_is_killed(run, tmp_path):
    script = "signal.signal(signal.SIGTERM, lambda *_: (open('stopped', 'w'), os._exit(0))); out(b'up'); wait()"
    running = run("--", *engine(script), cwd=tmp_path)
    running.expect(b"up")
    running.signal(signal.SIGKILL)
    assert running.finish() == -signal.SIGKILL
    eventually((tmp_path / "stopped").exists)


def test_as_pid_1_it_reaps_orphans_and_passes_on_sigterm(run):
    unshare = ["unshare", "--pid", "--fork", *(["--map-root-user"] if os.geteuid() else [])]
    trial = subprocess.run(["env", *unshare, "true"], capture_output=True, text=True)
    if trial.returncode != 0:
        pytest.skip(f"this system gives no PID namespace: {trial.stderr.strip()}")
    script = """
assert os.getppid() == 1
for orphan in map(int, os.popen("for n in 1 2 3 4 5; do (sleep 0.1; exit 9) & echo $!; done").read().split()):
    try:
        while True:  # A zombie can still be signalled.
            os.kill(orphan, 0)
            time.sleep(0.01)
    except ProcessLookupError:
        out(b"reaped;")
wait()
"""
    running = run("--", *engine(script), under=unshare)
    running.expect(b"reaped;" * 5)
    (supervisor,) = children(running.pid)
    os.kill(supervisor, signal.SIGTERM)
    assert running.finish() == 143


def test_on_a_terminal_the_engine_has_one_of_the_same_size(on_terminal):
    script = """
def show(): out(b"%dx%d;" % tuple(os.get_terminal_size(2)))
signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGWINCH])
out(b"%d%d%d\\r50%%\\n" % tuple(map(os.isatty, range(3))))
show()
while os.get_terminal_size(1).columns == 100: signal.sigwait([signal.SIGWINCH])
show()
"""
    running = on_terminal(script)
    running.expect(b"100x30;")
    resize(running.input, 50, 132)
    assert (running.finish(), running.out) == (0, b"111\r50%\r\n100x30;132x50;")


def test_only_the_stream_that_is_a_terminal_becomes_one(on_terminal):
    running = on_terminal("err(b'%d%d\\n' % (os.isatty(1), os.isatty(2)))", stderr=subprocess.PIPE)
    assert (running.finish(), running.err) == (0, b"10\n")


def test_a_terminal_gets_the_last_bytes_and_then_the_diagnosis(on_terminal):
    running = on_terminal("out(SERVED * 3000 + FATAL); os._exit(1)")
    assert running.finish() == 1
    output, report = running.out.split(FATAL.replace(b"\n", b"\r\n"), 1)
    assert output.count(b"200 OK\r\n") == 3000
    assert HEADLINE in report


@pytest.mark.parametrize("place", ["pipe", "file"])
def test_an_orphan_that_holds_the_streams_is_neither_awaited_nor_harmed(run, tmp_path, place):
    script = """
signal.signal(signal.SIGPIPE, signal.SIG_DFL)
if os.fork(): sys.exit(4)
wait()
out(SERVED * 3000 + b"last")
open("survived", "w")
"""
    log = tmp_path / "log"
    with log.open("wb") as file:
        running = run("--", *engine(script), cwd=tmp_path, stdout=file if place == "file" else subprocess.PIPE)
    running.until(lambda: running.process.poll() is not None)
    running.step()
    assert running.finish() == 4
    assert (tmp_path / "survived").exists()
    eventually(lambda: (running.out if place == "pipe" else log.read_bytes()) == SERVED * 3000 + b"last")


def test_an_orphan_that_outruns_a_slow_reader_is_not_awaited(run):
    running = run("--", *engine("if os.fork(): wait(); os._exit(4)\nwhile True: out(SERVED * 1000)"))
    running.expect(SERVED)
    # At this reader's pace, this is several times more than the supervisor's longest wait lets through.
    for reads in range(150):
        if reads == 5:  # By now both pipes are full.
            running.step()
        if running.process.poll() is not None:
            break
        running.process.stdout.read(1 << 16)
        time.sleep(0.1)
    else:
        pytest.fail("it is still waiting for the orphan")
    assert running.process.returncode == 4


@pytest.mark.parametrize(("handling", "status"), [("SIG_DFL", 141), ("SIG_IGN", 6)])
def test_the_engine_learns_that_its_reader_has_gone(run, handling, status):
    script = f"""
signal.signal(signal.SIGPIPE, signal.{handling})
try:
    while True: out(SERVED)
except BrokenPipeError:
    err(b"still heard")
    sys.exit(6)
"""
    running = run("--", *engine(script))
    running.expect(b"200 OK")
    running.close_output()
    assert running.finish() == status
    assert running.err.startswith(b"still heard") == (handling == "SIG_IGN")


def test_a_full_disk_does_not_end_the_engine(run):
    with open("/dev/full", "wb") as full:
        running = run("--", *engine("out(SERVED * 3000); err(FATAL); sys.exit(3)"), stdout=full)
    assert running.finish() == 3
    assert HEADLINE in running.err


# More than the socket to the worker holds.
FLOOD = "out(b'%d\\n' % os.getpid()); wait(); out(SERVED * {lines}); err(FATAL); wait(); sys.exit(3)"


@pytest.mark.parametrize("number", [signal.SIGSTOP, signal.SIGKILL], ids=["stopped", "killed"])
def test_the_engine_and_its_status_outlast_the_worker(run, number):
    running = run("--", *engine(FLOOD.format(lines=10_000)))
    worker = worker_of(running)
    engine_pid = running.out.decode().strip()
    os.kill(worker, number)
    running.step()
    running.expect(FATAL)
    running.step()
    eventually(lambda: not Path("/proc", engine_pid).exists())
    # A stopped worker is given 15 seconds, which a signal cuts short.
    running.until(lambda: running.signal(signal.SIGTERM) or running.process.poll() is not None)
    assert running.finish() == 3
    assert running.out.count(b"200 OK\n") == 10_000
    assert b"inferdiag: the diagnosis did not finish\n" in running.err


def burst(run, script, **options):
    """Runs `script` while the worker is stopped, and returns the saved report. DOTS is 20 MB."""
    start = "DOTS = (b'.' * 9999 + b'\\n') * 2000; out(b'%d\\n' % os.getpid()); wait()\n"
    command = engine(start + script + "\nerr(b'end'); wait(); sys.exit(3)")
    running = run("--report", "report.json", "--format", "json", "--", *command, **options)
    worker = worker_of(running)
    os.kill(worker, signal.SIGSTOP)
    running.step()
    running.until(lambda: b"end" in running.err)
    os.kill(worker, signal.SIGCONT)
    running.step()
    assert running.finish() == 3
    assert running.out.count(b"." * 9999) == 2000 * script.count("DOTS")
    return json.loads((options["cwd"] / "report.json").read_bytes())


def test_a_burst_neither_stalls_the_engine_nor_loses_its_cause(run, tmp_path):
    report = burst(run, "out(DOTS); out(FATAL); out(DOTS); out(DOTS)", cwd=tmp_path)
    assert (report["root_cause"]["id"], report["root_cause"]["evidence"][0]["line"]) == (CAUSE, 2002)
    assert report["notes"] == []


def without_room_on_disk():
    default_signals()
    resource.setrlimit(resource.RLIMIT_FSIZE, (1 << 20, 1 << 20))


def test_a_burst_with_no_room_keeps_its_errors_and_says_what_was_skipped(run, tmp_path):
    script = "out(DOTS); out(DOTS); out(FATAL); out(DOTS); out(DOTS)"
    report = burst(run, script, cwd=tmp_path, preexec_fn=without_room_on_disk)
    assert (report["root_cause"]["id"], report["root_cause"]["evidence"][0]["line"]) == (CAUSE, 4002)
    assert "lines-skipped" in [note["id"] for note in report["notes"]]


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
@pytest.mark.parametrize("sender", ["group", "timeout"])
def test_a_signal_to_the_whole_group_arrives_once(run, number, sender):
    running = run("--", *engine(LISTENER))
    running.expect(b"up;")
    for count in range(1, 4):
        if sender == "timeout":  # timeout(1) signals its child, and then the group.
            running.signal(number)
        os.killpg(running.pid, number)
        running.until(lambda count=count: running.out.count(b"SIG") >= count)
        running.listen(0.4)
    running.input.close()
    running.finish()
    assert running.out == b"up;" + f"{number.name};".encode() * 3


@pytest.mark.parametrize("option", ["--rules", "--report", "--termination-log", "--cgroup-root"])
def test_a_bad_path_never_stops_the_engine(run, tmp_path, option):
    path = tmp_path / "absent" / "file"
    running = run(option, path, "--", *engine("out(FATAL); sys.exit(3)"))
    assert (running.finish(), running.out) == (3, FATAL)
    assert option == "--cgroup-root" or str(path) in running.err.decode()
    assert option == "--rules" or HEADLINE in running.err


def test_broken_rules_never_stop_the_engine(run, tmp_path):
    (tmp_path / "site.json").write_text("{")
    running = run("--rules", tmp_path / "site.json", "--preflight", "strict", "--", "echo", "served")
    assert (running.finish(), running.out) == (0, b"served\n")
    assert b"site.json: not valid JSON" in running.err
