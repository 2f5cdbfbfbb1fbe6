"""Converts Python arguments to the types that the native module takes."""

from __future__ import annotations

import os
from typing import Literal, Union

Data = Union[str, bytes, bytearray, memoryview]
Language = Literal["en", "zh"]
Path = Union[str, bytes, "os.PathLike[str]", "os.PathLike[bytes]"]


def data_bytes(data: Data) -> bytes:
    if isinstance(data, str):
        return data.encode(errors="replace")
    # Copy mutable data, because the native code reads it with the GIL released.
    return data if isinstance(data, bytes) else memoryview(data).tobytes()


def path_bytes(path: Path) -> bytes:
    encoded = os.fsencode(path)
    if b"\0" in encoded:
        raise ValueError("a path cannot contain a NUL character")
    return encoded


def is_chinese(lang: Language) -> bool:
    if lang not in ("en", "zh"):
        raise ValueError(f"lang must be 'en' or 'zh', not {lang!r}")
    return lang == "zh"
