"""Keeps the hooks safe inside another program: reads the operator's settings, and turns our errors into warnings."""

from __future__ import annotations

import contextlib
import logging
import os
import sys
from collections.abc import Iterator
from typing import Literal, Protocol, cast

from ._arguments import Language
from .masking import mask_secrets

Mode = Literal["warn", "strict", "off"]
MODES = ("warn", "strict", "off")

_has_warned = False


class Renderable(Protocol):
    def render(self, *, mask: bool, color: bool, width: int) -> str: ...


def mode(logger: logging.Logger | None = None) -> Mode:
    """Reads INFERDIAG_MODE. An invalid value means `warn`, and is reported to `logger`."""
    value = os.environ.get("INFERDIAG_MODE", "").strip().lower() or "warn"
    if value in MODES:
        return cast(Mode, value)
    if logger:
        warn_once(logger, f"INFERDIAG_MODE must be warn, strict or off, not {value!r}; using warn")
    return "warn"


def is_supervised() -> bool:
    """Whether this process runs under `inferdiag run`, which sees more and prints the diagnosis itself."""
    return os.environ.get("INFERDIAG_SUPERVISED") == "1"


def findings_already_shown() -> list[str]:
    return os.environ.get("INFERDIAG_PREFLIGHT_SHOWN", "").split(",")


def language() -> Language:
    """The language of the locale, chosen in the same way as on the command line."""
    name = os.environ.get("LC_ALL") or os.environ.get("LC_MESSAGES") or os.environ.get("LANG", "")
    return "zh" if name.startswith("zh") else "en"


def for_stderr(result: Renderable) -> str:
    try:
        columns = os.get_terminal_size(sys.stderr.fileno()).columns
    except (AttributeError, OSError, ValueError):
        return result.render(mask=True, color=False, width=120)
    color = not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"
    return result.render(mask=True, color=color, width=min(max(columns or 120, 60), 160))


def warn_once(logger: logging.Logger, text: str) -> None:
    global _has_warned
    if not _has_warned:
        _has_warned = True
        # The built-in rules recognise this prefix, so the line is never mistaken for the engine's error.
        logger.warning("inferdiag hook: %s", " ".join(mask_secrets(text).split()))


@contextlib.contextmanager
def errors_as_warnings(logger: logging.Logger, task: str) -> Iterator[None]:
    """Logs an exception in the block as a warning. Only the first in a process is logged, as it often causes more."""
    try:
        yield
    except Exception as error:
        warn_once(logger, f"could not {task} ({type(error).__name__}: {error}); the engine is not affected")
