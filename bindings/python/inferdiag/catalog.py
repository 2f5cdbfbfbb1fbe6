"""Catalogs: the rules and other knowledge that a scan uses."""

from __future__ import annotations

import json
from collections.abc import Mapping
from typing import Any

from . import _native
from ._arguments import Language, Path, is_chinese, path_bytes
from .results import Explanation, Rule


class Catalog:
    """The built-in knowledge plus the given rules. A rule replaces a built-in entry that has the same id.

    Each item of `rules` is a rule file, a folder of rule files, or a file's content as a dict. With `check`, the rules'
    examples are run. A catalog is immutable, so threads may share it.
    """

    def __init__(self, *rules: Path | Mapping[str, Any], check: bool = False) -> None:
        self._native = _native.Catalog()
        if not rules:
            return
        builder = _native.Builder()
        for number, source in enumerate(rules, start=1):
            if isinstance(source, Mapping):
                builder.add_json(json.dumps(dict(source)), f"argument {number}")
            else:
                builder.add_path(path_bytes(source))
        if check:
            builder.check()
        self._native = builder.build()

    @classmethod
    def installed(cls) -> Catalog:
        """A catalog with the rules of installed packages. Each `inferdiag.rules` entry point is a path or a dict."""
        from importlib import metadata  # Slow to import.

        # entry_points() cannot select a group before Python 3.10.
        points = [point for package in metadata.distributions() for point in package.entry_points]
        ours = sorted((point for point in points if point.group == "inferdiag.rules"), key=lambda point: point.name)
        return cls(*(point.load() for point in ours))

    @property
    def knowledge_version(self) -> str:
        return self._native.knowledge_version()

    def explain(self, id_or_code: str | int, *, lang: Language = "en") -> Explanation:
        """Describes a rule, or a vendor's error code."""
        return Explanation(json.loads(self._native.explain(str(id_or_code), is_chinese(lang))))

    def list_rules(self, *, lang: Language = "en") -> list[Rule]:
        return [Rule(rule) for rule in json.loads(self._native.list_rules(is_chinese(lang)))["rules"]]


def explain(id_or_code: str | int, *, lang: Language = "en", catalog: Catalog | None = None) -> Explanation:
    """Describes a rule, or a vendor's error code."""
    return (catalog or Catalog()).explain(id_or_code, lang=lang)


def list_rules(*, lang: Language = "en", catalog: Catalog | None = None) -> list[Rule]:
    """All the rules, in order of id."""
    return (catalog or Catalog()).list_rules(lang=lang)
