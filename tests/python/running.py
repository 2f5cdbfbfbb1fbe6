"""Controls a running program. Tests wait for its output, and advance a fake engine by writing to its input."""

import contextlib
import os
import select
import signal
import subprocess
import sys
import time

# Only a failing test waits this long.
DEADLINE = 60
# Long enough for the program to take a snapshot of a quiet log. Only tests that expect no report wait this long.
SNAPSHOT_SECONDS = 2.5

CAUSE = "kv-cache-smaller-than-context"
HEADLINE = f"error[{CAUSE}]".encode()
LOADING = b"INFO 03-14 09:20:15 [gpu_model_runner.py:1953] Starting to load model /models/acme...\n"
READY = b"INFO:     Application startup complete.\n"
SERVED = b'INFO:     127.0.0.1:50000 - "POST /v1/completions HTTP/1.1" 200 OK\n'
BAD_REQUEST = (
    b"ERROR 03-14 09:30:00 [serving_chat.py:200] ValueError: This model's maximum context length is 4096 tokens. "
    b"However, you requested 5000 tokens (4000 in the messages, 1000 in the completion). "
    b"Please reduce the length of the messages or completion.\n"
    b'INFO:     127.0.0.1:50000 - "POST /v1/chat/completions HTTP/1.1" 400 Bad Request\n'
)
FATAL = (
    b"ValueError: To serve at least one request with the models's max seq len (131072), (16.00 GiB KV cache is "
    b"needed, which is larger than the available KV cache memory (7.25 GiB).\n"
)

PRELUDE = f"""
import os, select, signal, sys, time
LOADING, READY, SERVED, FATAL = {(LOADING, READY, SERVED, FATAL)!r}
def write(stream, data):
    while data:
        data = data[os.write(stream, data):]
def out(data): write(1, data)
def err(data): write(2, data)
def wait(): os.read(0, 1)
"""


def engine(script):
    """The command of a fake engine. Its wait() returns at the test's next step()."""
    return [sys.executable, "-I", "-S", "-c", PRELUDE + script]


def eventually(holds):
    end = time.monotonic() + DEADLINE
    while not (value := holds()):
        assert time.monotonic() < end, "it never came about"
        time.sleep(0.01)
    return value


def fake_t4(folder):
    """Puts a fake Tesla T4, and a `vllm` that prints what it was given, in a folder at the start of PATH."""
    programs = {
        "nvidia-smi": "echo 'index, uuid, name, memory.total [MiB], memory.used [MiB], memory.free [MiB], "
        "driver_version, compute_cap, mig.mode.current'\n"
        "echo '0, GPU-1a2b3c4d, Tesla T4, 15360 MiB, 0 MiB, 15360 MiB, 580.65.06, 7.5, [N/A]'\n"
        ': > "$0.ran"',
        "vllm": 'echo "started: supervised=$INFERDIAG_SUPERVISED shown=$INFERDIAG_PREFLIGHT_SHOWN" >&2',
    }
    for name, script in programs.items():
        (folder / name).write_text(f"#!/bin/sh\n{script}\n")
        (folder / name).chmod(0o755)
    return {"PATH": f"{folder}:{os.environ['PATH']}", "CUDA_VISIBLE_DEVICES": "0"}


class Running:
    """A process in its own session. If `terminal` is the master of its pty, that output is read as `out`."""

    def __init__(self, command, terminal=None, **options):
        pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
        self.process = subprocess.Popen(list(map(str, command)), bufsize=0, start_new_session=True, **pipes | options)
        self.pid = self.process.pid
        self.out, self.err = bytearray(), bytearray()
        self.input = terminal or self.process.stdin
        streams = [(terminal or self.process.stdout, self.out), (self.process.stderr, self.err)]
        self._open = {stream: text for stream, text in streams if stream}

    def _read(self):
        for stream in select.select(list(self._open), [], [], 0.01)[0]:
            data = b""
            with contextlib.suppress(OSError):  # A pty ends with EIO.
                data = os.read(stream.fileno(), 1 << 20)
            self._open[stream].extend(data)
            if not data:
                del self._open[stream]

    def until(self, holds):
        end = time.monotonic() + DEADLINE
        while not holds():
            over = not self._open and self.process.poll() is not None
            assert not over or holds(), f"it ended first: {self.out[-2000:]} {self.err[-2000:]}"
            assert time.monotonic() < end, f"it never came about: {self.out[-2000:]} {self.err[-2000:]}"
            self._read()

    def expect(self, text):
        self.until(lambda: text in self.err or text in self.out)

    def listen(self, seconds=SNAPSHOT_SECONDS):
        end = time.monotonic() + seconds
        self.until(lambda: time.monotonic() > end)

    def step(self):
        self.input.write(b"\n")

    def signal(self, number):
        self.process.send_signal(number)

    def close_output(self):
        del self._open[self.process.stdout]
        self.process.stdout.close()

    def finish(self):
        """Waits for the process and its streams to end, and returns the exit status."""
        self.until(lambda: not self._open and self.process.poll() is not None)
        return self.process.returncode

    def __enter__(self):
        return self

    def __exit__(self, *error):
        with contextlib.suppress(ProcessLookupError):
            os.killpg(self.pid, signal.SIGKILL)
        self.process.__exit__(*error)


@contextlib.contextmanager
def starter(root, environment, *subcommand):
    """Yields a function that starts the program. Afterwards, ends every process that it started."""
    inherited = {name: value for name, value in environment.items() if not name.startswith("INFERDIAG_")}
    with contextlib.ExitStack() as stack:

        def start(*arguments, under=(), env=(), **options):
            command = [*under, root / "build" / "bin" / "inferdiag", *subcommand, *arguments]
            return stack.enter_context(Running(command, env=inherited | dict(env), **options))

        yield start
