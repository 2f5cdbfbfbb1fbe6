"""Which node scans which log, and putting their results together."""

from __future__ import annotations

from collections.abc import Mapping

from ._ray_cluster import Answer, Node
from ._ray_node import Listing, LogFile
from .errors import InputError
from .scanning import Scanner


def share_out(listings: Mapping[Node, Listing], node_count: int) -> dict[Node, dict[str, str | None]]:
    """Gives each file to the first node that sees it, with the host that wrote it if that can be told."""
    machines = {file.machine for listing in listings.values() for file in listing.files}
    shares: dict[Node, dict[str, str | None]] = {}
    for views in _views_of_each_file(listings):
        node, file = views[0]
        host = None
        if node_count > 1 and all(other == node for other, _ in views):
            host = node.name
        elif len(machines) > 1 and all(other.machine == file.machine for _, other in views):
            host = node.address
        shares.setdefault(node, {})[file.path] = host
    return shares


def _views_of_each_file(listings: Mapping[Node, Listing]) -> list[list[tuple[Node, LogFile]]]:
    files = []
    seen: dict[tuple[object, ...], list[tuple[Node, LogFile]]] = {}
    for node, listing in listings.items():
        for file in listing.files:
            # Nodes see one file through one kernel, or through a network file system, which keeps no device numbers.
            local, remote = (file.machine, file.device, file.inode), (file.path, file.inode, file.modified_ns)
            views = seen[local] = seen[remote] = seen.get(local) or seen.get(remote) or []
            if not views:
                files.append(views)
            views.append((node, file))
    return files


def merge_node(scanner: Scanner, node: Node, listed: Answer, scanned: Answer) -> None:
    """Adds what the node found, and says what of it is missing. `scanned` is empty if others read its files."""
    listing: Listing = listed.value or Listing([], {})
    missing = dict(listing.faults)
    problem = listed.problem or scanned.problem
    if scanned.value is not None:
        try:
            scanner.merge(scanned.value, "its result")
        except InputError as error:
            problem = str(error)
    if problem or not (listing.files or missing):
        missing[node.name] = problem or "it has no such file"
    for source, why in missing.items():
        scanner.add_evidence(source, host=node.name, missing=why)
        scanner.end_source(source)
