"""A file in which all the processes of one launch share their log records.

The file has no name, so it disappears with the process that created it, even after SIGKILL. Other processes open it
through /proc, which allows only the same user. They open it for each use, so no descriptor or lock has to survive a
fork.
"""

from __future__ import annotations

import contextlib
import enum
import json
import os
import struct
import time
from collections.abc import Iterator

from .._incident import Entry

_VARIABLE = "_INFERDIAG_JOURNAL"
_HEADER = struct.Struct("=Bd")  # The phase, and when it began.
_LIMIT_BYTES = 8 << 20
_START_BYTES = 1 << 20  # The part that is kept when the journal is full. It says what was launched.


class Phase(enum.IntEnum):
    STARTING = 0
    SERVING = 1
    FAILED = 2
    STOPPING = 3


class Journal:
    """The methods raise OSError after the process that created the journal has exited."""

    def __init__(self, path: str, target: str) -> None:
        self._path = path
        self._target = target

    @classmethod
    def create(cls) -> Journal:
        """Creates a journal. This process's descendants find it through an environment variable."""
        name = f"inferdiag-{os.urandom(8).hex()}"
        try:
            descriptor = os.memfd_create(name)
        except (AttributeError, OSError):  # Some builds of Python lack it, and some sandboxes forbid it.
            import tempfile

            descriptor, temporary = tempfile.mkstemp(prefix=name)
            os.unlink(temporary)
        os.fchmod(descriptor, 0o600)
        # Do not use getpid(), because /proc may belong to another PID namespace.
        path = f"/proc/{os.readlink('/proc/self')}/fd/{descriptor}"
        journal = cls(path, os.readlink(path))
        journal.enter(Phase.STARTING)
        os.environ[_VARIABLE] = f"{path}:{journal._target}"
        return journal

    @classmethod
    def inherited(cls) -> Journal | None:
        path, _, target = os.environ.get(_VARIABLE, "").partition(":")
        journal = cls(path, target)
        try:
            journal.phase()
        except (OSError, ValueError, struct.error):
            return None
        return journal

    def phase(self) -> tuple[Phase, float]:
        """The launch's phase, and for how many seconds it has lasted."""
        with self._open(os.O_RDONLY) as file:
            phase, since = _HEADER.unpack(os.read(file, _HEADER.size))
        return Phase(phase), time.monotonic() - since

    def enter(self, phase: Phase) -> None:
        with self._open(os.O_WRONLY) as file:
            os.write(file, _HEADER.pack(phase, time.monotonic()))

    def clear(self) -> None:
        with self._open(os.O_WRONLY) as file:
            os.ftruncate(file, _HEADER.size)
        self.enter(Phase.STARTING)

    def append(self, phase: Phase, entry: Entry) -> None:
        with self._open(os.O_WRONLY | os.O_APPEND) as file:
            size = os.fstat(file).st_size
            if size > _LIMIT_BYTES and phase in (Phase.STARTING, Phase.SERVING):
                os.ftruncate(file, _START_BYTES)
            elif size > 2 * _LIMIT_BYTES:  # After a failure the earliest entries matter most, so drop new ones.
                return
            lines = entry.lines
            if len(lines) > _START_BYTES:
                lines = f"{lines[: _START_BYTES // 2]}\n{lines[-_START_BYTES // 2 :]}"
            # A single write keeps entries from interleaving. The leading line feed ends a truncated entry.
            os.write(file, b"\n" + json.dumps([phase, lines, entry.is_error]).encode())

    def entries(self) -> Iterator[tuple[Phase, Entry]]:
        with self._open(os.O_RDONLY) as file:
            content = os.pread(file, os.fstat(file).st_size, _HEADER.size)
        for row in content.split(b"\n"):
            try:
                phase, lines, is_error = json.loads(row)
            except ValueError:
                continue
            yield Phase(phase), Entry(lines, is_error)

    @contextlib.contextmanager
    def _open(self, flags: int) -> Iterator[int]:
        # The variable may have outlived its process, or been copied to another host. Then the path is another file.
        if "inferdiag-" not in self._target or os.readlink(self._path) != self._target:
            raise FileNotFoundError(self._path)
        file = os.open(self._path, flags)
        try:
            yield file
        finally:
            os.close(file)
