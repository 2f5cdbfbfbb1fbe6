"""Preflight as a step of a launch: it warns or raises, and is otherwise never in the way."""

from __future__ import annotations

import logging
from collections.abc import Sequence
from typing import Any

from . import _guest
from .answers import Preflight
from .errors import Error
from .questions import preflight
from .results import Finding


class PreflightError(Error):
    """A launch that cannot work was stopped. `preflight` says why."""

    def __init__(self, message: str, preflight: Preflight) -> None:
        super().__init__(message)
        self.preflight = preflight

    def __reduce__(self) -> tuple[type[PreflightError], tuple[str, Preflight]]:
        return type(self), (str(self), self.preflight)


def check_launch(
    command: str | Sequence[str] | None = None,
    *,
    mode: _guest.Mode | None = None,
    logger: logging.Logger | None = None,
    **arguments: Any,  # noqa: ANN401
) -> Preflight | None:
    """Runs `preflight(command, **arguments)` and logs each finding, or one line if there is none.

    `mode` is INFERDIAG_MODE by default. With `strict`, a launch that cannot work raises PreflightError. Returns None
    with `off`, and if preflight itself fails, which is a warning.
    """
    logger = logger or logging.getLogger("inferdiag")
    mode = mode or _guest.mode(logger)
    if mode not in _guest.MODES:
        raise ValueError(f"mode must be 'warn', 'strict' or 'off', not {mode!r}")
    if mode == "off":
        return None
    result = None
    with _guest.harmless(logger, "check the launch"):
        result = preflight(command, **{"lang": _guest.language(), **arguments})
    if result is not None:
        act_on(result, mode, logger)
    return result


def act_on(result: Preflight, mode: _guest.Mode, logger: logging.Logger) -> None:
    has_problems = any(finding.severity != "note" for finding in result.findings)
    shown = Preflight.from_json(result.render("json", mask=True)) if has_problems else result
    _log(shown, logger)
    if result.verdict == "fail" and mode == "strict":
        errors = "; ".join(_headline(finding) for finding in shown.findings if finding.severity == "error")
        raise PreflightError(f"this launch cannot work: {errors} (INFERDIAG_MODE=warn tries it anyway)", result)


def _log(result: Preflight, logger: logging.Logger) -> None:
    # The built-in knowledge knows the prefix, and takes these lines for no evidence. So each finding is one line.
    problems = [finding for finding in result.findings if finding.severity != "note"]
    for finding in problems:
        if finding.id not in _guest.findings_already_shown():
            advice = f" Fix: {finding.fixes[0].text}" if finding.fixes else ""
            text = f"{finding.severity}{_headline(finding)}.{advice} More: inferdiag explain {finding.id}"
            logger.warning("inferdiag preflight: %s", " ".join(text.split()))
    if not problems:
        limit = " in what could be checked" if result.verdict == "unknown" else ""
        logger.info("inferdiag preflight: no problem found%s", limit)


def _headline(finding: Finding) -> str:
    return f"[{finding.id}] {finding.title}"
