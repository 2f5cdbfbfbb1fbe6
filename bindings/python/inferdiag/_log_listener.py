"""Passes every log record of this process to listeners.

This uses a record factory, because a handler would not work. Engines replace their handlers whenever they configure
logging, vLLM's logger does not propagate, and a handler on the root logger would make the program's own `basicConfig()`
do nothing.
"""

from __future__ import annotations

import logging
from collections.abc import Callable

Listener = Callable[[logging.LogRecord], None]

# A tuple is replaced and never changed, so logging needs no lock, and a fork cannot leave a lock held.
_listeners: tuple[Listener, ...] = ()
_installed = False


def add(listener: Listener) -> None:
    global _listeners, _installed
    _listeners += (listener,)
    if _installed:
        return
    _installed = True
    previous = logging.getLogRecordFactory()

    def make_record(*args: object, **kwargs: object) -> logging.LogRecord:
        record = previous(*args, **kwargs)
        for each in _listeners:
            try:
                each(record)
            except Exception:  # A malformed record, which logging itself reports.
                continue
        return record

    logging.setLogRecordFactory(make_record)


def remove(listener: Listener) -> None:
    # The factory stays installed, because other code may have wrapped it.
    global _listeners
    _listeners = tuple(each for each in _listeners if each != listener)
