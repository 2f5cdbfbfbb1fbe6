"""Has the last word when a program ends of a failure: once, and after its traceback and exit handlers."""

from __future__ import annotations

import atexit
import contextlib
import io
import logging
import os
import sys
import threading
import time
from collections.abc import Callable
from types import TracebackType
from typing import Any, Optional

from . import _guest

# Given the exception that is ending the process, if one is, returns what to print, if anything.
Explainer = Callable[[Optional[BaseException]], Optional[str]]

# An engine that has failed may never get to its exit handlers, for want of a thread or a child that does not end.
_PATIENCE_SECONDS = 30.0
# The resource tracker ends with the last of the engine's workers, which take seconds to go on a busy host.
_TRACKER_SECONDS = 15.0

_explainers: list[Explainer] = []
_endings: dict[int, _Ending] = {}  # By pid, so that a forked child does not speak for its parent.


def explain_with(explainer: Explainer) -> None:
    if explainer not in _explainers:
        _explainers.insert(0, explainer)  # The latest is nearest to the failure.
    if os.getpid() not in _endings:
        _endings[os.getpid()] = _Ending()


def speak_now(text: str) -> None:
    """For a process that is about to kill itself."""
    if ending := _endings.get(os.getpid()):
        ending.say(text)


class _Ending:
    def __init__(self) -> None:
        self._pid = os.getpid()
        self._text: str | None = None
        self._has_explained = False
        self._turn = threading.Lock()  # Taken by the first to speak, and never given back.
        self._previous_hook = sys.excepthook
        sys.excepthook = self._on_uncaught
        atexit.register(_AfterExitHandlers(self._on_exit))
        multiprocessing = sys.modules.get("multiprocessing")
        if multiprocessing and multiprocessing.parent_process():
            from multiprocessing.util import Finalize

            Finalize(None, self._on_child_exit, exitpriority=-1000)

    def say(self, text: str) -> None:
        if _guest.is_supervised() or not self._turn.acquire(blocking=False):
            return
        for stream, output in ((sys.stdout, ""), (sys.stderr, f"\n{text}")):
            with contextlib.suppress(AttributeError, OSError, ValueError):  # It may be None, broken or closed.
                # The class's method, since vLLM replaces the object's with one that puts a prefix on each line.
                if isinstance(stream, io.TextIOWrapper):
                    type(stream).write(stream, output)
                else:
                    stream.write(output)
                stream.flush()

    def _explain(self, exception: BaseException | None) -> None:
        if self._has_explained:
            return
        self._has_explained = True
        with _guest.harmless(logging.getLogger("inferdiag"), "diagnose the failure"):
            self._text = next(filter(None, (explain(exception) for explain in _explainers)), None)

    def _on_uncaught(self, kind: type[BaseException], exception: BaseException, trace: TracebackType | None) -> None:
        self._previous_hook(kind, exception, trace)
        if os.getpid() != self._pid or hasattr(sys, "ps1") or sys.flags.inspect:  # A prompt outlives its exceptions.
            return
        self._explain(exception)
        if self._text:
            timer = threading.Timer(_PATIENCE_SECONDS, self.say, [self._text])
            timer.daemon = True
            with contextlib.suppress(RuntimeError):
                timer.start()

    def _on_exit(self) -> None:
        if os.getpid() == self._pid:
            self._explain(None)
            if self._text and not _guest.is_supervised():
                with contextlib.suppress(AttributeError, OSError):
                    _end_resource_tracker()
                self.say(self._text)

    def _on_child_exit(self) -> None:
        """A child of multiprocessing calls no excepthook, and only a spawned one runs exit handlers."""
        exception = sys.exc_info()[1]
        self._explain(None if isinstance(exception, SystemExit) else exception)
        if self._text and sys.modules["multiprocessing"].get_start_method(allow_none=True) != "spawn":
            self.say(self._text)


def _end_resource_tracker() -> None:
    """It would outlive the program, and warn of the dead engine's leaks below the diagnosis.

    Later versions of Python do the same as they exit, but wait without limit.
    """
    module: Any = sys.modules.get("multiprocessing.resource_tracker")
    tracker = module._resource_tracker
    if tracker._fd is None or tracker._pid is None:  # There is none, or it is another process's.
        return
    descriptor, pid, tracker._fd, tracker._pid = tracker._fd, tracker._pid, None, None
    os.close(descriptor)
    deadline = time.monotonic() + _TRACKER_SECONDS
    while os.waitpid(pid, os.WNOHANG)[0] == 0 and time.monotonic() < deadline:
        time.sleep(0.01)


class _AfterExitHandlers:
    """An exit handler that acts when atexit lets go of it, which is after all have run.

    Those registered before ours run after it, and they are the ones that stop the engine's processes, noisily.
    """

    def __init__(self, action: Callable[[], None]) -> None:
        self._action = action
        self._is_exiting = False

    def __call__(self) -> None:
        self._is_exiting = True

    def __del__(self) -> None:
        if self._is_exiting:
            self._action()
