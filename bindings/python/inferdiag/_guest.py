"""How the hooks behave in someone else's program: the operator's settings, and what becomes of their own faults."""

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
    """INFERDIAG_MODE. A wrong value counts as `warn`, and `logger` is told."""
    value = os.environ.get("INFERDIAG_MODE", "").strip().lower() or "warn"
    if value in MODES:
        return cast(Mode, value)
    if logger:
        warn_once(logger, f"INFERDIAG_MODE must be warn, strict or off, not {value!r}; using warn")
    return "warn"


def is_supervised() -> bool:
    """Whether `inferdiag run` is the parent, which sees more and so prints the diagnosis itself."""
    return os.environ.get("INFERDIAG_SUPERVISED") == "1"


def findings_already_shown() -> list[str]:
    return os.environ.get("INFERDIAG_PREFLIGHT_SHOWN", "").split(",")


def language() -> Language:
    """That of the locale's name, as for the command line."""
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
        # The built-in knowledge knows this prefix, and takes the line for no evidence.
        logger.warning("inferdiag hook: %s", " ".join(mask_secrets(text).split()))


@contextlib.contextmanager
def harmless(logger: logging.Logger, task: str) -> Iterator[None]:
    """Turns a fault of ours into a warning. Only a process's first is logged, since the rest tend to follow from it."""
    try:
        yield
    except Exception as fault:
        warn_once(logger, f"could not {task} ({type(fault).__name__}: {fault}); the engine is not affected")
