"""Parses logs into records."""

from __future__ import annotations

import json
import os
from collections.abc import Iterator

from . import _native
from ._arguments import Data, Path, data_bytes
from .catalog import Catalog
from .errors import FileError, InputError
from .results import Record

# Use small chunks, because all of a chunk's records are in memory at once and gzip can expand 1000 times.
_CHUNK_BYTES = 1 << 12


def _records(json_lines: str) -> list[Record]:
    # splitlines() would also split at characters that a message may contain.
    return [Record(json.loads(line)) for line in json_lines.split("\n") if line]


_UNREAD = "a part of it could not be read; a diagnosis says why"


class Parser:
    """Splits each log line into its prefixes and its message. `feed` and `finish` return the completed records."""

    def __init__(self, *, catalog: Catalog | None = None) -> None:
        self._native = _native.Parser((catalog or Catalog())._native)

    def feed(self, chunk: Data) -> list[Record]:
        return _records(self._native.feed(data_bytes(chunk)))

    def finish(self) -> list[Record]:
        return _records(self._native.finish())

    @property
    def input_damaged(self) -> bool:
        """Whether part of the input was unreadable. Input that was cut short is detected only after `finish`."""
        return self._native.input_damaged()


def parse(text: Data, *, catalog: Catalog | None = None) -> list[Record]:
    """Returns the records of a log."""
    parser = Parser(catalog=catalog)
    records = parser.feed(text) + parser.finish()
    if parser.input_damaged:
        raise InputError(_UNREAD)
    return records


def parse_file(path: Path, *, catalog: Catalog | None = None) -> Iterator[Record]:
    """Yields the records of a file, reading it as they are needed."""
    parser = Parser(catalog=catalog)
    try:
        with open(path, "rb") as file:
            while chunk := file.read(_CHUNK_BYTES):
                yield from parser.feed(chunk)
    except OSError as error:
        raise FileError(f"{os.fsdecode(path)}: {error.strerror}") from error
    yield from parser.finish()
    if parser.input_damaged:
        raise InputError(f"{os.fsdecode(path)}: {_UNREAD}")
