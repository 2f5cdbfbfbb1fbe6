"""Masks secrets in a program's own text."""

from __future__ import annotations

from . import _native
from ._arguments import Data, data_bytes


def mask_secrets(text: Data) -> str:
    """Returns the text with MASKED_SECRET in place of each key, token and password, as in a report."""
    return _native.mask_secrets(data_bytes(text))
