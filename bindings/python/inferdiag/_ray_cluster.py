"""Lists the nodes of a Ray cluster, and runs a function on each of them with a time limit."""

from __future__ import annotations

import contextlib
import os
import time
from collections import Counter
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from . import __version__
from .catalog import Catalog
from .errors import NotFoundError

try:
    import ray
    from ray.util.scheduling_strategies import NodeAffinitySchedulingStrategy
except ModuleNotFoundError as error:
    raise ModuleNotFoundError("inferdiag.ray needs Ray: pip install 'inferdiag[ray]'", name=error.name) from error

MOST_PROBLEM_CHARACTERS = 300


@dataclass(frozen=True)
class Node:
    id: str
    name: str
    address: str
    alive: bool


@dataclass(frozen=True)
class Reply:
    value: Any = None
    problem: str | None = None
    dead: bool = False


@contextlib.contextmanager
def connected(address: str | None) -> Iterator[None]:
    """Uses the caller's connection to Ray, or connects until the block ends. It never starts a cluster."""
    if ray.is_initialized():
        if address is not None:
            raise ValueError("Ray is already connected, so do not pass an address")
        yield
        return
    if address in (None, "auto"):
        address = os.environ.get("RAY_ADDRESS")
    if address == "local":
        raise ValueError("the address 'local' would start a cluster; pass the address of a running cluster")
    ray.init(address or "auto", log_to_driver=False, configure_logging=False)
    try:
        yield
    finally:
        ray.shutdown()


class Cluster:
    """The nodes that Ray currently knows, including dead ones, sorted by name."""

    def __init__(self, wanted: Collection[str] | None, rules: Sequence[Mapping[str, Any]]) -> None:
        self._rules = rules
        entries = ray.nodes()  # type: ignore[no-untyped-call]
        uses = Counter(entry["NodeName"] for entry in entries)
        self.resources: dict[Node, dict[str, float]] = {}
        unmatched = set(wanted or ())
        for entry in entries:
            name, node_id, address = entry["NodeName"], entry["NodeID"], entry["NodeManagerAddress"]
            node = Node(node_id, name if uses[name] == 1 else f"{name}/{node_id[:8]}", address, entry["Alive"])
            aliases = {node.name, name, node_id, address, entry["NodeManagerHostname"]}
            unmatched -= aliases
            if wanted is None or not aliases.isdisjoint(wanted):
                self.resources[node] = entry["Resources"]
        if unmatched:
            raise NotFoundError(f"the cluster has no node {min(unmatched)!r}")
        self.nodes = sorted(self.resources, key=lambda node: node.name)

    def call(self, function: str, arguments: Mapping[Node, Mapping[str, Any]], seconds: float) -> dict[Node, Reply]:
        """Runs a `_ray_node` function on the nodes in parallel. Each node's reply has a value or a problem."""
        deadline = time.monotonic() + seconds
        # The task asks for no resources, so it can run on a node that an engine has filled.
        task = ray.remote(num_cpus=0, max_retries=0)(_make_task())
        release = (__version__, Catalog().knowledge_version)
        pending = {
            node: task.options(scheduling_strategy=NodeAffinitySchedulingStrategy(node.id, soft=False)).remote(
                release, self._rules, function, own
            )
            for node, own in arguments.items()
            if node.alive
        }
        if pending:
            # Wait for all together, so that the other results are fetched while a slow node is still working.
            ray.wait(list(pending.values()), num_returns=len(pending), timeout=max(seconds, 0))
        return {node: _reply(pending.get(node), deadline, seconds) for node in arguments}


def _reply(reference: Any, deadline: float, seconds: float) -> Reply:  # noqa: ANN401
    dead = Reply(problem="the node is dead", dead=True)
    if reference is None:
        return dead
    try:
        value, problem = ray.get(reference, timeout=max(deadline - time.monotonic(), 0))
    except ray.exceptions.GetTimeoutError:
        ray.cancel(reference)
        return Reply(problem=f"no answer within {seconds:.3g} s")
    except (ray.exceptions.NodeDiedError, ray.exceptions.TaskUnschedulableError):
        return dead
    except ray.exceptions.RayError as error:
        value, problem = None, f"{type(error).__name__}: {error}"
    return Reply(value, problem and problem.partition("\n")[0][:MOST_PROBLEM_CHARACTERS])


def _make_task() -> Callable[[tuple[str, str], Sequence[Any], str, Mapping[str, Any]], tuple[Any, str | None]]:
    """Returns the task. Ray sends a nested function's code, so it also runs on a node without inferdiag.

    The task never raises, because Ray would write the exception to the logs that are being diagnosed.
    """

    def inferdiag_on_node(
        release: tuple[str, str], rules: Sequence[Any], function: str, arguments: Mapping[str, Any]
    ) -> tuple[Any, str | None]:
        try:
            import inferdiag

            own = (inferdiag.__version__, inferdiag.Catalog().knowledge_version)
            if own != release:
                return None, "the node has inferdiag {} (knowledge {}), but needs {} ({})".format(*own, *release)
            from inferdiag import _ray_node

            return getattr(_ray_node, function)(inferdiag.Catalog(*rules), **arguments), None
        except Exception as error:
            if isinstance(error, ModuleNotFoundError) and error.name == "inferdiag":
                return None, "inferdiag is not installed there"
            return None, f"{type(error).__name__}: {error}"

    return inferdiag_on_node
