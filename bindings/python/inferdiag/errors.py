"""The exceptions that inferdiag raises. A wrong argument raises a plain ValueError or TypeError."""

from __future__ import annotations

from . import _native


class Error(Exception):
    """The base class of inferdiag's errors. The message says what went wrong and where."""


class FileError(Error, OSError):
    """A file could not be read."""


class InputError(Error, ValueError):
    """The input is not usable, such as an empty log or a malformed saved report."""


class RulesError(Error, ValueError):
    """A bad rule file."""


class NotFoundError(Error, LookupError):
    """No such rule or error code."""


def from_status(status: int, message: str) -> Exception:
    """The exception for a status of the C ABI."""
    kinds: dict[int, type[Exception]] = {
        _native.INVALID_ARGUMENT: ValueError,
        _native.IO_ERROR: FileError,
        _native.BAD_INPUT: InputError,
        _native.BAD_RULES: RulesError,
        _native.NOT_FOUND: NotFoundError,
        _native.OUT_OF_MEMORY: MemoryError,
    }
    return kinds.get(status, Error)(message)
