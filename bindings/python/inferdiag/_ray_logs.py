"""Decides which node scans each log file, and merges the nodes' results."""

from __future__ import annotations

from collections.abc import Mapping

from ._ray_cluster import Node, Reply
from ._ray_node import Listing, LogFile
from .errors import InputError
from .scanning import Scanner


def assign_files(listings: Mapping[Node, Listing], node_count: int) -> dict[Node, dict[str, str | None]]:
    """Assigns each file to the first node that can see it. Each path maps to the host that wrote it, if known."""
    machines = {file.machine for listing in listings.values() for file in listing.files}
    assigned: dict[Node, dict[str, str | None]] = {}
    for views in _views_of_each_file(listings):
        node, file = views[0]
        host = None
        if node_count > 1 and all(other == node for other, _ in views):
            host = node.name
        elif len(machines) > 1 and all(other.machine == file.machine for _, other in views):
            host = node.address
        assigned.setdefault(node, {})[file.path] = host
    return assigned


def _views_of_each_file(listings: Mapping[Node, Listing]) -> list[list[tuple[Node, LogFile]]]:
    files = []
    seen: dict[tuple[object, ...], list[tuple[Node, LogFile]]] = {}
    for node, listing in listings.items():
        for file in listing.files:
            # Two nodes can see the same file if they share a kernel or a network file system. Device numbers identify a
            # file only in the first case.
            local, remote = (file.machine, file.device, file.inode), (file.path, file.inode, file.modified_ns)
            views = seen[local] = seen[remote] = seen.get(local) or seen.get(remote) or []
            if not views:
                files.append(views)
            views.append((node, file))
    return files


def merge_node(scanner: Scanner, node: Node, listed: Reply, scanned: Reply) -> None:
    """Merges a node's result, and records which logs are missing. `scanned` is empty if other nodes read its files."""
    listing: Listing = listed.value or Listing([], {})
    missing = dict(listing.errors)
    problem = listed.problem or scanned.problem
    if scanned.value is not None:
        try:
            scanner.merge(scanned.value, "the node's result")
        except InputError as error:
            problem = str(error)
    if problem or not (listing.files or missing):
        missing[node.name] = problem or "the node has no such file"
    for source, why in missing.items():
        scanner.add_evidence(source, host=node.name, missing=why)
        scanner.end_source(source)
