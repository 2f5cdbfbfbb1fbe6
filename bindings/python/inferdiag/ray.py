"""Preflight and diagnosis across a running Ray cluster. Every node needs `inferdiag[ray]`."""

from __future__ import annotations

import glob
import json
import math
import os
import pathlib
import time
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Any, Union

from . import queries
from ._arguments import Language, Path, is_chinese
from ._ray_cluster import Cluster, Node, Reply, connected
from ._ray_logs import assign_files, merge_node
from ._ray_node import Listing
from .answers import Preflight
from .catalog import Catalog
from .errors import InputError
from .results import Report
from .scanning import Scanner

__all__ = ["diagnose", "preflight"]

Rules = Iterable[Union[Path, Mapping[str, Any]]]

# The facts that locate the model. They are sent to the nodes, because they may come from a config file that only this
# machine has.
_MODEL_FACTS = ("model", "model_revision", "model_cache")


def preflight(
    command: str | Sequence[str] | None = None,
    *,
    launch: Path | None = None,
    model_config: Path | Mapping[str, Any] | None = None,
    engine: str | None = None,
    versions: Mapping[str, str] | None = None,
    facts: Mapping[str, str | float | bool] | None = None,
    all_facts: bool = False,
    probe_timeout: float = 5.0,
    address: str | None = None,
    nodes: Collection[str] | None = None,
    timeout: float = 60.0,
    rules: Rules = (),
    lang: Language = "en",
) -> Preflight:
    """Checks a command, or the launch in a file, against the whole cluster. With neither, it compares the nodes.

    A node that does not answer within `timeout` seconds is listed in the result with a `problem`. `nodes` selects nodes
    by name, address or id. `rules` has the same meaning as for `Catalog`.
    """
    _check(timeout, nodes)
    documents = _read_rules(rules)
    catalog = Catalog(*documents)

    def check(described: list[dict[str, Any]], all_facts: bool) -> Preflight:
        return queries.preflight(
            command,
            launch=launch,
            model_config=model_config,
            engine=engine,
            versions=versions,
            facts=facts,
            nodes=described,
            all_facts=all_facts,
            probe_timeout=probe_timeout,
            lang=lang,
            catalog=catalog,
        )

    # This also rejects a malformed launch before any node is contacted.
    known = check([{"name": "none", "problem": "not asked yet"}], all_facts=True).facts
    model = {name: known[name] for name in _MODEL_FACTS if name in known}
    request = {"command": command, "engine": engine, "facts": model, "probe_timeout": probe_timeout}
    file = None if launch is None else pathlib.Path(os.fsdecode(launch))
    shared = {"request": request, "launch_file": file and (file.name, file.read_bytes())}
    with connected(address):
        cluster = Cluster(nodes, documents)
        answers = cluster.call("inspect_node", {node: {"name": node.name, **shared} for node in cluster.nodes}, timeout)
    return check([_describe(node, cluster.resources[node], answer) for node, answer in answers.items()], all_facts)


def _describe(node: Node, resources: Mapping[str, float], answer: Reply) -> dict[str, Any]:
    facts = {
        "scheduler": "ray",
        "node_dead": answer.dead,
        **{f"resource.{name}": resources[name] for name in resources},
    }
    return {"name": node.name, "report": answer.value, "problem": answer.problem, "facts": facts}


def diagnose(
    *paths: Path,
    address: str | None = None,
    nodes: Collection[str] | None = None,
    timeout: float = 120.0,
    rules: Rules = (),
    lang: Language = "en",
    explain_ranking: bool = False,
) -> Report:
    """Diagnoses the logs of all nodes as one incident: the files in `paths`, or else the Ray session's logs.

    Each node expands `~`, `$NAME` and wildcards itself, and scans its own files. The note "logs-missing" names each
    node that has no such file, or does not answer within `timeout` seconds.
    """
    _check(timeout, nodes)
    is_chinese(lang)
    documents = _read_rules(rules)
    wanted = [os.fsdecode(path) for path in paths]
    with connected(address):
        deadline = time.monotonic() + timeout
        cluster = Cluster(nodes, documents)
        # Use only half the time, so that a stuck node leaves the others time to scan.
        listed = cluster.call("list_logs", {node: {"paths": wanted} for node in cluster.nodes}, timeout / 2)
        listings: dict[Node, Listing] = {node: answer.value for node, answer in listed.items() if not answer.problem}
        if len(listings) == len(listed) and not any(it.files or it.errors for it in listings.values()):
            raise InputError(f"no node has a file at {', '.join(wanted) or 'the logs of its session'}")
        assigned = {node: {"hosts": hosts} for node, hosts in assign_files(listings, len(listed)).items()}
        scanned = cluster.call("scan_logs", assigned, deadline - time.monotonic())

    scanner = Scanner(catalog=Catalog(*documents))
    for node in cluster.nodes:
        merge_node(scanner, node, listed[node], scanned.get(node, Reply()))
    return scanner.finish(lang=lang, explain_ranking=explain_ranking)


def _check(timeout: float, nodes: Collection[str] | None) -> None:
    if not 0 < timeout < math.inf:
        raise ValueError(f"timeout must be a positive number of seconds, not {timeout!r}")
    if nodes is not None and (isinstance(nodes, str) or not nodes):
        raise ValueError("nodes must be a non-empty list of names")


def _read_rules(rules: Rules) -> list[Mapping[str, Any]]:
    """Reads the rule files into dicts that can be sent to the nodes, which may not have the files."""
    sources = [rules] if isinstance(rules, (str, bytes, os.PathLike, Mapping)) else list(rules)
    # Validate first, because the errors from Catalog name the file and the place in it.
    Catalog(*sources)
    documents: list[Mapping[str, Any]] = []
    for source in sources:
        if isinstance(source, Mapping):
            documents.append(dict(source))
            continue
        path = os.fsdecode(source)
        below = glob.glob(os.path.join(glob.escape(path), "**", "*.json"), recursive=True)
        documents += [json.loads(pathlib.Path(file).read_bytes()) for file in sorted(below) or [path]]
    return documents
