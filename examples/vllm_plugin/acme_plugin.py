"""A vLLM plugin that loads custom kernels, and explains a failure to load them. Install it with `pip install .`."""

import ctypes
import logging
import os

import inferdiag

logger = logging.getLogger("vllm.acme")


def register() -> None:
    """Loads the library that ACME_KERNELS names. A failure is only a warning, unless ACME_REQUIRED is set."""
    library = os.environ.get("ACME_KERNELS")
    if not library:
        return
    if os.environ.get("ACME_REQUIRED"):
        # If the exception ends the program, its diagnosis is the last thing printed.
        with inferdiag.FailureGuard():
            ctypes.CDLL(library)
        return
    try:
        ctypes.CDLL(library)
    except OSError as error:
        cause = inferdiag.diagnose_exception(error).root_cause
        advice = f" {cause.fixes[0].text}" if cause and cause.fixes else ""
        logger.warning("going on without Acme's kernels: %s.%s", cause.title if cause else error, advice)
