"""A real Ray cluster on loopback. The cluster and its driver run in a separate process that the tests control."""

import contextlib
import multiprocessing
import os
import signal
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from unittest import mock

from launch_support import Machine

PATIENCE = 300


def wait_until(condition):
    deadline = time.monotonic() + PATIENCE
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.2)


def processes():
    """The pid, parent and session of each live process."""
    for pid in filter(str.isdigit, os.listdir("/proc")):
        with contextlib.suppress(OSError):
            state, parent, _group, session = Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2].split()[:4]
            if state != "Z":
                yield int(pid), int(parent), int(session)


def send(number, pids):
    for pid in pids:
        with contextlib.suppress(ProcessLookupError):
            os.kill(pid, number)
    return pids


class Node(Machine):
    """A raylet with its own folder, vendor tools and environment variables."""

    def __init__(self, home):
        self.home = home
        self.raylet = None
        for tool in self.TOOLS:
            self.tool(tool, "exit 1")

    def pids(self):
        return [pid for pid, parent, _ in processes() if self.raylet in (pid, parent)]

    def kill(self):
        send(signal.SIGKILL, self.pids())

    @contextlib.contextmanager
    def stopped(self):
        pids = send(signal.SIGSTOP, self.pids())
        try:
            yield
        finally:
            send(signal.SIGCONT, pids)


class Cluster(contextlib.ExitStack):
    def __init__(self, package):
        super().__init__()
        # The path must be short, because it contains sockets.
        self.folder = Path(self.enter_context(tempfile.TemporaryDirectory(prefix="ray", dir="/tmp")))
        self.environment = {
            **{name: value for name, value in os.environ.items() if name.startswith(("LD_", "ASAN_", "UBSAN_"))},
            "HOME": str(self.folder),
            "PATH": os.defpath,
            "PYTHONPATH": str(package),
            "PYTHONUTF8": "1",
            "RAY_TMPDIR": str(self.folder),
            "RAY_AUTH_MODE": "token",
            "RAY_USAGE_STATS_ENABLED": "0",
            # Otherwise Ray replaces 127.0.0.1 with the machine's address, which it finds from the route to a public
            # one.
            "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",
            # Empties CUDA_VISIBLE_DEVICES in a task with no GPU, as older releases do by default.
            "RAY_ACCEL_ENV_VAR_OVERRIDE_ON_ZERO": "1",
            # Ray should soon declare a killed node dead, but not a paused node or one on a busy machine.
            "RAY_health_check_period_ms": "500",
            "RAY_health_check_timeout_ms": str(PATIENCE * 1000),
            "RAY_agent_register_timeout_ms": str(PATIENCE * 1000),
            "RAY_raylet_start_wait_time_s": str(PATIENCE),
            "RAY_worker_register_timeout_seconds": str(PATIENCE),
            "RAY_memory_monitor_refresh_ms": "0",
        }
        self.nodes = {}
        context = multiprocessing.get_context("spawn")
        self.driver = self.enter_context(ProcessPoolExecutor(1, context, become_driver, (self.environment,)))
        self.session = self.run(os.getpid)
        self.callback(wait_until, lambda: not send(signal.SIGKILL, self.pids()))

    def pids(self):
        return [pid for pid, _, session in processes() if session == self.session]

    def run(self, function, *arguments, **options):
        return self.driver.submit(function, *arguments, **options).result(PATIENCE)

    def add(self, name, *, cpus=0, gpus=0, **variables):
        """The first node is the head."""
        node = self.nodes[name] = Node(self.folder / name)
        own = {"PATH": f"{node.home}/bin:{os.defpath}", "HF_HOME": str(node.home), "NODE_HOME": str(node.home)}
        node.raylet, self.address, logs = self.run(add_node, name, cpus, gpus, own | variables)
        self.session_logs = Path(logs)
        return node


# The rest runs in the driver.
real = None


def become_driver(environment):
    os.setsid()
    os.environ.clear()
    os.environ.update(environment)
    os.chdir(environment["HOME"])


def add_node(name, cpus, gpus, variables):
    import ray.cluster_utils

    global real
    real = real or ray.cluster_utils.Cluster()
    # With the dashboard and usage statistics both off, Ray still starts a process that asks the clouds' metadata
    # addresses where it runs, and tells its makers that the statistics are off.
    with mock.patch("ray._private.node.Node.start_api_server"), mock.patch.dict(os.environ, variables):
        node = real.add_node(
            wait=False,
            node_name=name,
            node_ip_address="127.0.0.1",
            num_cpus=cpus,
            num_gpus=gpus,
            include_dashboard=False,
            include_log_monitor=False,
            no_monitor=True,
            object_store_memory=80 * 2**20,
            plasma_directory=os.environ["HOME"],
        )
    return node.all_processes["raylet"][0].process.pid, real.address, node.get_logs_dir_path()


def call(name, *arguments, **options):
    import inferdiag.ray

    return getattr(inferdiag.ray, name)(*arguments, **options)


def join():
    import ray

    ray.init(real.address, log_to_driver=False)


def is_connected():
    import ray

    return ray.is_initialized()


def living():
    import ray

    return {node["NodeName"]: node["NodeID"] for node in ray.nodes() if node["Alive"]}


def crash_a_worker(name):
    """Crashes a worker on that node with a real segmentation fault, and returns the driver's error."""
    import ray
    from ray.util.scheduling_strategies import NodeAffinitySchedulingStrategy

    class Worker:
        def execute_model(self):
            import ctypes
            import resource

            resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
            ctypes.string_at(0)

    there = NodeAffinitySchedulingStrategy(living()[name], soft=False)
    worker = ray.remote(num_cpus=0, scheduling_strategy=there)(Worker).remote()
    try:
        return ray.get(worker.execute_model.remote())
    except ray.exceptions.RayActorError as error:
        return str(error)


def assign_files(files_of_nodes):
    from inferdiag import _ray_cluster, _ray_logs, _ray_node

    listings = {
        _ray_cluster.Node(name, name, f"address of {name}", True): _ray_node.Listing(
            [_ray_node.LogFile(*file) for file in files], {}
        )
        for name, files in files_of_nodes.items()
    }
    return {node.name: share for node, share in _ray_logs.assign_files(listings, len(listings)).items()}
