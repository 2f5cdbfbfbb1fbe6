"""Diagnosing a program from inside it: an exception, a block of code, or a logger's records."""

from __future__ import annotations

import collections
import contextlib
import logging
import threading
from collections.abc import Callable, Iterable
from types import TracebackType

from . import _ending, _guest, _lines, _tap
from ._arguments import Language
from ._incident import Entry, diagnose_incident, is_interruption
from .catalog import Catalog
from .checking import PreflightError
from .plugins import _watch
from .results import Report
from .scanning import Scanner

_logger = logging.getLogger("inferdiag")

# Where a block leaves its diagnosis. Holding the exception instead would keep its frames, and their tensors, alive.
_DIAGNOSIS = "_inferdiag_diagnosis"
_KEPT_RECORDS = 1000


def diagnose_exception(exception: BaseException, *, lang: Language = "en", catalog: Catalog | None = None) -> Report:
    """Diagnoses an exception with its chain.

    Where the vLLM or SGLang plugin is active and the exception only says that another of the engine's processes
    failed, the cause is taken from that process.
    """
    if not isinstance(exception, BaseException):
        raise TypeError(f"expected an exception, not {type(exception).__name__}")
    return _diagnose((), exception, lang, catalog)


def _diagnose(
    entries: Iterable[Entry], exception: BaseException | None, lang: Language, catalog: Catalog | None
) -> Report:
    if (watch := _watch.active()) and (watch.has_failed() if exception is None else watch.concerns(exception)):
        return watch.diagnose(exception, lang=lang, catalog=catalog)
    return diagnose_incident(entries, exception, lang=lang, catalog=catalog)


class DiagnosisHandler(logging.Handler):
    """Scans the records that it is given, in bounded memory, and prints nothing.

    `on_failure` is called with the report when an error record gives the log a root cause, or another one.
    """

    def __init__(
        self,
        level: int | str = logging.NOTSET,
        *,
        on_failure: Callable[[Report], object] | None = None,
        lang: Language = "en",
        catalog: Catalog | None = None,
    ) -> None:
        super().__init__(level)
        self._catalog = catalog
        self._scanner = Scanner(catalog=catalog)
        self._on_failure = on_failure
        self._lang = lang
        self._reported: str | None = None
        self._reporting_thread: threading.Thread | None = None

    def snapshot(self) -> Report:
        """The diagnosis of the records so far."""
        self.acquire()
        try:
            return self._usable_scanner().snapshot(lang=self._lang)
        finally:
            self.release()

    def emit(self, record: logging.LogRecord) -> None:
        if self._reporting_thread is threading.current_thread():  # What `on_failure` logs is no evidence.
            return
        try:
            lines = _lines.of_record(record)
            self._usable_scanner().feed(
                _lines.from_process(lines, record.processName or "Process", record.process or 0)
            )
            if self._on_failure and record.levelno >= logging.ERROR:
                self._report_to(self._on_failure)
        except Exception:
            self.handleError(record)

    def _usable_scanner(self) -> Scanner:
        """A child that was forked while another thread was logging starts afresh."""
        if self._scanner._native.is_abandoned():
            self._scanner = Scanner(catalog=self._catalog)
        return self._scanner

    def _report_to(self, callback: Callable[[Report], object]) -> None:
        report = self.snapshot()
        if not report.root_cause or report.root_cause.fingerprint == self._reported:
            return
        self._reported = report.root_cause.fingerprint
        self._reporting_thread = threading.current_thread()
        try:
            callback(report)
        finally:
            self._reporting_thread = None


class FailureGuard:
    """Diagnoses the exception that leaves a `with` block, in the light of what was logged inside it.

    The exception goes on its way, and `report` has the diagnosis. If it ends the program, that is also the last thing
    printed. `sys.exit()` with a failing status counts, and Ctrl-C does not. `lang` is the locale's by default.
    """

    def __init__(self, *, lang: Language | None = None, catalog: Catalog | None = None) -> None:
        self.report: Report | None = None
        self._lang = lang or _guest.language()
        self._catalog = catalog
        # The start of a log says what was launched, and its end what went wrong.
        self._first: list[Entry] = []
        self._last: collections.deque[Entry] = collections.deque(maxlen=_KEPT_RECORDS)

    def __enter__(self) -> FailureGuard:
        self.report = None
        if _guest.mode() != "off":
            _tap.add(self._keep)
        return self

    def __exit__(
        self, kind: type[BaseException] | None, exception: BaseException | None, trace: TracebackType | None
    ) -> None:
        _tap.remove(self._keep)
        entries = [*self._first, *self._last.copy()]
        self._first.clear()
        self._last.clear()
        if exception is not None and _guest.mode() != "off":
            with _guest.harmless(_logger, "diagnose the failure"):
                self._on_exception(exception, entries)

    def _keep(self, record: logging.LogRecord) -> None:
        if record.levelno >= logging.INFO:
            entry = Entry(_lines.of_record(record), record.levelno >= logging.ERROR)
            (self._first if len(self._first) < _KEPT_RECORDS else self._last).append(entry)

    def _on_exception(self, exception: BaseException, entries: list[Entry]) -> None:
        is_exit = isinstance(exception, SystemExit)
        if is_interruption(exception) or (is_exit and getattr(exception, "code", None) in (None, 0)):
            return
        if not is_exit and not isinstance(exception, Exception):  # A cancelled task or a closed generator.
            return
        # An exit is the program's answer to the exception that it was handling, or else to what it has logged.
        report = _diagnose(entries, exception.__context__ if is_exit else exception, self._lang, self._catalog)
        if not report.root_cause:
            return
        self.report = report
        text = _guest.for_stderr(exception.preflight if isinstance(exception, PreflightError) else report)
        if is_exit:
            _ending.explain_with(lambda uncaught: None if uncaught else text)
            return
        with contextlib.suppress(AttributeError):  # A frozen dataclass.
            setattr(exception, _DIAGNOSIS, text)
        _ending.explain_with(_left_by_a_block)


def _left_by_a_block(uncaught: BaseException | None) -> str | None:
    # An exception that was handled and then `raise`d `from` is still the cause; one that is mere context is not.
    return getattr(uncaught, _DIAGNOSIS, None) or getattr(uncaught and uncaught.__cause__, _DIAGNOSIS, None)
