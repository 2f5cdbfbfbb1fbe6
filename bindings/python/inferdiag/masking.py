"""Masking for a program's own text."""

from __future__ import annotations

from . import _native
from ._arguments import Data, data_bytes


def mask_secrets(text: Data) -> str:
    """The text with MASKED_SECRET for each key, token and password in it, found as in a report."""
    return _native.mask_secrets(data_bytes(text))
