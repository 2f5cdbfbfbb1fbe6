"""These tests share one cluster and run in order. It starts healthy, then loses a worker, and then a node."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import inferdiag
import pytest
from launch_support import A100, CONFIG, problems
from ray_support import PATIENCE, Cluster, assign_files, call, crash_a_worker, is_connected, join, living, wait_until

ROOT = Path(__file__).resolve().parents[2]
WHOLE = ["head", "a", "b"]
RAY = "--distributed-executor-backend ray"
START = "INFO 01-02 03:00:00 [api.py:1] vLLM API server version 0.9.1\n"


@pytest.fixture(scope="module")
def cluster():
    with Cluster(ROOT / "build" / "python") as it:
        it.add("head", cpus=1)
        for name, variables in [("a", {"NCCL_SOCKET_IFNAME": "lo"}), ("b", {"CUDA_VISIBLE_DEVICES": "0,1"})]:
            path = f"{it.environment['PYTHONPATH']}:{it.folder / name / 'site'}"
            node = it.add(name, gpus=2, PYTHONPATH=path, NCCL_AUTH_TOKEN=f"hunter2{name}", **variables)
            node.cards(A100, A100)
            node.cached("hub")
        it.add("bare", PYTHONPATH=str(it.folder / "bare"))
        yield it


@pytest.fixture
def joined(cluster):
    if not cluster.run(is_connected):
        cluster.run(join)
    return cluster


def preflight(cluster, flags, **options):
    options = {"engine": "vllm@0.11.1", "nodes": WHOLE, "timeout": PATIENCE} | options
    return cluster.run(call, "preflight", flags and f"vllm serve acme/small {RAY} {flags}", **options)


def diagnose(cluster, *paths, **options):
    return cluster.run(call, "diagnose", *paths, **{"nodes": WHOLE, "timeout": PATIENCE} | options)


def sides(answer):
    return {it.name: {tuple(side.nodes): side.value for side in it.sides} for it in answer.differences}


def missing(report):
    return next((note.title for note in report.notes if note.id == "logs-missing"), None)


def test_it_connects_for_the_call_and_probes_each_node(cluster):
    answer = preflight(cluster, "-tp 4", address=cluster.address)
    assert not cluster.run(is_connected)
    assert [(node.name, len(node.devices), node.problem) for node in answer.nodes] == [
        ("a", 2, None),
        ("b", 2, None),
        ("head", 0, None),
    ]
    assert sides(answer) == {"env.NCCL_SOCKET_IFNAME": {("a",): "lo", ("b",): None}}
    assert answer.verdict == "warn"
    assert problems(answer).keys() == {"cluster-variables-differ", "loopback-interface-on-several-nodes"}
    assert answer.memory.weight_bytes > 0
    assert "hunter2" not in answer.to_json()


def test_the_launch_is_checked_against_the_whole_cluster(joined):
    answer = preflight(joined, "-tp 8")
    assert (answer.verdict, answer.findings[0].id) == ("fail", "cluster-too-few-devices")
    assert "needs 8 devices, and the cluster has 4" in answer.findings[0].title
    assert answer.suggested_command.endswith(" 4")


def test_a_nodes_visible_devices_count_although_ray_empties_the_variable(joined):
    joined.nodes["b"].cards(A100, A100, A100, A100)
    answer = preflight(joined, "-tp 8")
    joined.nodes["b"].cards(A100, A100)
    assert "the cluster has 4" in answer.findings[0].title


def test_nodes_differ_in_software_memory_and_model(joined, tmp_path):
    a, b = joined.nodes["a"], joined.nodes["b"]
    for node, version in [(a, "2.8.0"), (b, "2.9.0")]:
        node.write("site/torch.py", "raise SystemExit('imported')")
        for package in ["torch", "leftpad"]:
            node.write(f"site/{package}-{version}.dist-info/METADATA", f"Name: {package}\nVersion: {version}\n")
    b.cards(A100, A100, used_mib=6000)
    b.cached("hub", config=CONFIG | {"num_hidden_layers": 8})
    (tmp_path / "start.sh").write_text(f"vllm serve acme/small {RAY} -tp 4\n")
    found = sides(preflight(joined, None, launch=tmp_path / "start.sh"))
    b.cards(A100, A100)
    b.cached("hub")
    for node in (a, b):
        shutil.rmtree(node.home / "site")
    assert found.keys() == {"env.NCCL_SOCKET_IFNAME", "torch_version", "device_free_mib", "model_config"}
    assert found["torch_version"] == {("a",): "2.8.0", ("b",): "2.9.0"}
    assert found["model_config"]["b",].endswith(" num_hidden_layers=8")


def test_a_node_without_inferdiag_or_with_other_knowledge_is_reported(joined):
    answer = preflight(joined, "-tp 4", nodes=None)
    assert problems(answer)["cluster-node-not-inspected"] == "warning"
    assert {node.name: node.problem for node in answer.nodes}["bare"] == "inferdiag is not installed there"

    stand_in = "__version__ = '0.0.1'\nclass Catalog:\n    knowledge_version = '1999-01-01'\n"
    joined.nodes["bare"].write("inferdiag.py", stand_in)
    assert "inferdiag 0.0.1 (knowledge 1999-01-01" in missing(diagnose(joined, nodes=None))


def test_a_healthy_session_has_no_failure(joined):
    report = diagnose(joined)
    assert (report.status, missing(report)) == ("no_failure", None)


def test_a_shared_folder_gives_the_answer_of_reading_it_in_one_place(joined, tmp_path, crash):
    (tmp_path / "ranks").mkdir()
    shutil.copy(crash, tmp_path / "engine.log")
    shutil.copy(crash, tmp_path / ".engine.log.swp")
    (tmp_path / "ranks" / "rank1.log").write_text(START + "RuntimeError: Engine core initialization failed.\n")
    report = diagnose(joined, tmp_path, tmp_path / "*.log", lang="zh")
    assert report.status == "diagnosed"
    assert report == inferdiag.diagnose_file(tmp_path, lang="zh")


def test_a_link_that_was_not_followed_makes_the_result_inconclusive(joined, tmp_path, crash):
    (tmp_path / "engine.log").write_text(START)
    (tmp_path / "ranks").symlink_to(crash.parent)
    report = diagnose(joined, tmp_path)
    assert report.status == "inconclusive"
    assert f"{tmp_path}/ranks was not followed" in missing(report)


@pytest.mark.parametrize("name", [".rank0.log", ".worker.err", ".nfs0001", ".gitignore", "._engine.log"])
def test_a_hidden_file_is_treated_as_in_a_local_scan(joined, tmp_path, crash, name):
    (tmp_path / "engine.log").write_text(START)
    shutil.copy(crash, tmp_path / name)
    assert diagnose(joined, tmp_path).status == inferdiag.diagnose_file(tmp_path).status


def test_each_node_scans_its_own_files_with_the_sites_rules(joined, site_rules, tmp_path):
    logs = {"a": START, "b": START + "RuntimeError: gadget 7 jammed\n"}
    in_one_place = inferdiag.Scanner(catalog=inferdiag.Catalog(site_rules))
    for name, log in logs.items():
        path = joined.nodes[name].write("logs/engine.log", log)
        in_one_place.add_evidence(str(path), host=name)
        in_one_place.feed_path(path)
    (tmp_path / "site.json").write_text(json.dumps(site_rules))

    report = diagnose(joined, "$NODE_HOME/logs", rules=[tmp_path], nodes=["a", "b"])
    assert (report.root_cause.title, report.root_cause.origin.host) == ("gadget 7 is jammed", "b")
    assert report == in_one_place.finish()
    assert "head" in missing(diagnose(joined, "$NODE_HOME/logs"))


def test_bad_calls_are_refused(joined):
    with pytest.raises(inferdiag.InputError, match="no node has a file at /no/such"):
        diagnose(joined, "/no/such")
    with pytest.raises(inferdiag.NotFoundError, match="no node 'c'"):
        diagnose(joined, nodes=["a", "c"])
    with pytest.raises(ValueError, match="timeout"):
        diagnose(joined, timeout=0)
    with pytest.raises(ValueError, match="already connected"):
        diagnose(joined, address=joined.address)
    with pytest.raises(inferdiag.RulesError):
        diagnose(joined, rules=[{"schema": 1, "rule": []}])


def test_it_starts_no_cluster(cluster):
    script = "import inferdiag.ray; inferdiag.ray.diagnose()"
    variables = cluster.environment | {"RAY_ADDRESS": "local"}
    done = subprocess.run([sys.executable, "-c", script], env=variables, capture_output=True, text=True)
    assert "ValueError: the address 'local' would start a cluster" in done.stderr


def test_a_worker_that_crashes_is_found_in_the_sessions_logs(joined):
    assert "died" in joined.run(crash_a_worker, "b")
    report = diagnose(joined)
    cause = report.root_cause
    assert cause.id == "segmentation-fault"
    assert Path(cause.evidence[0].file).match("worker-*.err")
    # All the nodes see this folder.
    in_one_place = inferdiag.diagnose_file(joined.session_logs).root_cause
    assert (cause.id, cause.count, cause.evidence) == (in_one_place.id, in_one_place.count, in_one_place.evidence)


def test_the_ray_data_example_groups_an_archive(joined, tmp_path, crash):
    for pod in range(3):
        shutil.copy(crash, tmp_path / f"pod-{pod}.log")
    (tmp_path / "other.log").write_text(START + "torch.OutOfMemoryError: CUDA out of memory. Tried to allocate 2 GiB\n")
    (tmp_path / "well.log").write_text(START + "INFO:     Application startup complete.\n")
    command = [sys.executable, ROOT / "examples" / "triage_ray_data.py", tmp_path]
    variables = joined.environment | {"RAY_ADDRESS": joined.address}
    done = subprocess.run(command, env=variables, capture_output=True, encoding="utf-8", timeout=PATIENCE)
    assert done.returncode == 0, done.stderr
    assert str(inferdiag.triage(tmp_path)) in done.stdout


def patiently(ask, others_answered):
    """Uses the shortest time limit that the running nodes can meet on this machine."""
    return next(answer for answer in map(ask, [4, 16, 64, 256]) if others_answered(answer))


def test_a_slow_node_is_reported_and_the_rest_go_on(joined, crash):
    with joined.nodes["b"].stopped():
        answer = patiently(
            lambda seconds: preflight(joined, "-tp 4", timeout=seconds),
            lambda answer: [node.name for node in answer.nodes if node.problem] == ["b"],
        )
        report = patiently(
            lambda seconds: diagnose(joined, crash, timeout=seconds),
            lambda report: missing(report).count("answer") == 1,
        )
    assert answer.nodes[1].problem.startswith("no answer within")
    assert (answer.verdict, problems(answer)["cluster-node-not-inspected"]) == ("warn", "warning")
    assert report.root_cause.id == "kv-cache-smaller-than-context"
    assert "b (no answer within" in missing(report)


def test_a_dead_node_is_reported_and_its_devices_do_not_count(joined, crash):
    joined.nodes["b"].kill()
    wait_until(lambda: "b" not in joined.run(living))
    answer = preflight(joined, "-tp 4")
    assert (answer.verdict, answer.nodes[1].problem) == ("fail", "the node is dead")
    assert problems(answer)["cluster-too-few-devices"] == "error"
    assert preflight(joined, "-tp 2").verdict == "warn"
    assert "b (the node is dead)" in missing(diagnose(joined, crash))


def test_files_on_several_machines_are_told_apart_and_those_on_a_share_are_not(cluster):
    nodes = {
        "a": [("/logs/raylet.out", "one", 1, 7, 100), ("/share/engine.log", "one", 2, 9, 300)],
        "a2": [("/mounted/raylet.out", "one", 1, 7, 101)],
        "b": [("/logs/raylet.out", "two", 1, 7, 200), ("/share/engine.log", "two", 3, 9, 300)],
    }
    assert cluster.run(assign_files, nodes) == {
        "a": {"/logs/raylet.out": "address of a", "/share/engine.log": None},
        "b": {"/logs/raylet.out": "b"},
    }
