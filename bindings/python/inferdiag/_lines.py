"""Formats log records and exceptions as lines that a scanner can read."""

from __future__ import annotations

import logging
import time
import traceback
from collections.abc import Iterator


def of_record(record: logging.LogRecord) -> str:
    text = record.getMessage()
    if record.exc_info and record.exc_info[1] is not None:
        text += "\n" + _traceback(record.exc_info[1])
    elif record.exc_text:  # A record from a queue or a socket has only the exception's text.
        text += "\n" + record.exc_text
    moment = time.strftime("%Y-%m-%d %H:%M:%S", time.localtime(record.created))
    header = f"{moment},{int(record.msecs):03} {record.levelname} [{record.filename}:{record.lineno}] "
    return _prefixed(text, header)


def of_exception(exception: BaseException) -> str:
    return _traceback(exception)


def from_process(lines: str, name: str, pid: int) -> str:
    return _prefixed(lines, f"({name} pid={pid}) ")


def chain(exception: BaseException) -> Iterator[BaseException]:
    """Yields the exception and everything that led to it: causes, contexts, and the members of exception groups."""
    seen = set()
    pending: list[object] = [exception]
    while pending:
        link = pending.pop()
        if isinstance(link, BaseException) and id(link) not in seen:
            seen.add(id(link))
            yield link
            members = getattr(link, "exceptions", None)
            pending += [link.__cause__, link.__context__, *(members if isinstance(members, tuple) else ())]


def modules_in(exception: BaseException) -> Iterator[str]:
    """The names of the modules that the exception's chain passed through."""
    for link in chain(exception):
        for frame, _ in traceback.walk_tb(link.__traceback__):
            yield str(frame.f_globals.get("__name__"))


def _traceback(exception: BaseException) -> str:
    return "".join(traceback.format_exception(type(exception), exception, exception.__traceback__))


def _prefixed(text: str, prefix: str) -> str:
    return "".join(f"{prefix}{line}\n" for line in text.rstrip("\n").split("\n"))
