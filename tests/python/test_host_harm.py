"""A Python program may exit, fork or run out of disk space while the library is working."""

import resource
import subprocess

import pytest
from running import FATAL, HEADLINE, engine
from test_hooks import python

AT_WORK = """
import threading, time
LOG = "INFO 01-02 03:00:00 [a.py:1] step\\n" * 500 + "RuntimeError: CUDA out of memory.\\n"
scanner = inferdiag.Scanner()
def work():
    while True: {call}
for _ in range(3): threading.Thread(target=work, daemon=True).start()
time.sleep(0.1)
"""


@pytest.mark.parametrize(
    "call",
    [
        "inferdiag.diagnose(LOG)",
        "scanner.feed(LOG)",
        "scanner.snapshot().render('html')",
        "list(inferdiag.parse(LOG))",
        "inferdiag.compat(device='T4', dtype='bf16')",
    ],
)
def test_python_exits_normally_while_a_daemon_thread_is_inside(call):
    assert [python(AT_WORK.format(call=call)) for _ in range(3)] == [(0, "")] * 3


FORKING = """
import os, signal, threading, warnings
warnings.simplefilter("ignore")
logger = logging.Logger("engine")
handler = inferdiag.DiagnosisHandler()
logger.addHandler(handler)
def chatter():
    while True: logger.info("step\\n" * 20000)
threading.Thread(target=chatter, daemon=True).start()
for _ in range(30):
    if (child := os.fork()) == 0:
        signal.alarm(20)
        logger.error("RuntimeError: CUDA out of memory. Tried to allocate 2.00 GiB")
        os._exit(handler.snapshot().root_cause.id != "gpu-out-of-memory")
    assert os.waitpid(child, 0)[1] == 0
"""


def test_a_child_can_log_though_another_thread_was_in_the_handler_at_the_fork():
    assert python(FORKING) == (0, "")


def test_a_report_that_cannot_be_written_leaves_the_earlier_one_and_is_printed(root, tmp_path):
    (tmp_path / "report").write_text("earlier")
    done = subprocess.run(
        [root / "build/bin/inferdiag", "run", "--report", "report", "--", *engine("out(FATAL); sys.exit(3)")],
        cwd=tmp_path,
        capture_output=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100)),
    )
    assert (done.returncode, done.stdout, HEADLINE in done.stderr) == (3, FATAL, True)
    assert b"report: File too large" in done.stderr
    assert [(it.name, it.read_text()) for it in tmp_path.iterdir()] == [("report", "earlier")]
