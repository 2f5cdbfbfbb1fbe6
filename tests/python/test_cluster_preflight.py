"""Checking a launch on a cluster whose nodes are given as JSON, without Ray."""

import json

import inferdiag
import pytest
from launch_support import A100, CONFIG, HEADS, T4, TOO_FEW, finding, machine_fixture, problems  # noqa: F401

RAY = "--distributed-executor-backend ray"
SHORT = "cluster-too-few-devices"
TAKEN = "gpu-free-memory-below-fraction"
UNINSPECTED = "cluster-node-not-inspected"
SLOW = {"name": "slow", "problem": "no answer"}
DEAD = {"name": "dead", "problem": "gone", "facts": {"node_dead": True}}


def node(name, *cards, used_mib=(0,), **more):
    devices = [
        {"vendor": "nvidia", "name": card, "memory_mib": mib, "free_mib": mib - used_mib[index % len(used_mib)]}
        for index, (card, mib) in enumerate(cards)
    ]
    return {"name": name, "devices": {"devices": devices}, **more, "facts": {"here": True, **more.get("facts", {})}}


def pair(**of_second):
    return [node("a", A100, A100), node("b", A100, A100, **of_second)]


def judge(flags, nodes, **request):
    request = {"engine": "vllm@0.11.1", "model_config": CONFIG} | request
    return inferdiag.preflight(f"vllm serve acme/small {flags}", nodes=nodes, **request)


def names(answer):
    return [it.name for it in answer.differences]


def test_devices_count_together_and_a_head_without_any_is_normal():
    answer = judge(f"{RAY} -tp 4", [node("head", versions={"torch": "1.0"}), *pair()])
    assert (answer.verdict, answer.findings, answer.differences) == ("ok", [], [])
    assert [(it.name, len(it.devices)) for it in answer.nodes] == [("head", 0), ("a", 2), ("b", 2)]


def test_too_few_devices_fail_only_if_no_more_can_come():
    answer = judge(f"{RAY} -tp 8", pair())
    assert problems(answer) == {SHORT: "error"}
    assert answer.suggested_command.endswith(" 4")
    assert problems(judge(f"{RAY} -tp 8", [*pair(), DEAD])) == {SHORT: "error", UNINSPECTED: "warning"}
    assert problems(judge(f"{RAY} -tp 8", [*pair(), SLOW])) == {SHORT: "warning", UNINSPECTED: "warning"}
    assert problems(judge(f"{RAY} -tp 8", pair(), facts={"cluster_may_grow": True})) == {SHORT: "warning"}
    assert judge(f"{RAY} -tp 8", [node("a"), node("b")]).verdict == "unknown"


@pytest.mark.parametrize("nodes", [[SLOW], [DEAD], [*pair(), SLOW], [*pair(), DEAD]])
def test_a_node_that_was_not_inspected_is_never_ok(nodes):
    answer = judge(f"{RAY} -tp 2", nodes)
    assert (answer.verdict, answer.nodes[-1].problem) == ("warn", nodes[-1]["problem"])
    assert finding(answer, UNINSPECTED).title.endswith(nodes[-1]["name"])


def test_an_error_in_the_launch_fails_even_with_uninspected_nodes():
    assert problems(judge(f"{RAY} -tp 3", [*pair(), SLOW]))[HEADS] == "error"
    assert judge(f"{RAY} --dtype bfloat16", [node("a", T4)]).verdict == "fail"
    assert judge(f"{RAY} --dtype bfloat16", [node("a", T4), SLOW]).verdict == "warn"


def test_an_unfit_node_fails_the_launch_only_if_it_is_needed():
    nodes = [node("new", A100, A100), node("old", T4, T4)]
    needed, spare = (judge(f"{RAY} --dtype bfloat16 -tp {size}", nodes) for size in (4, 2))
    assert (needed.verdict, spare.verdict) == ("fail", "warn")
    assert needed.findings[0].title.startswith("on old: ")
    assert (needed.findings[0].origin.host, needed.facts["device"]) == ("old", "Tesla T4")
    assert judge(f"{RAY} --dtype float16 -tp 4", nodes).verdict == "warn"
    assert names(needed) == ["device", "device_free_mib", "device_memory_mib"]


def test_one_busy_device_does_not_rule_out_its_node():
    nodes = pair(used_mib=(60000, 0))
    assert problems(judge(f"{RAY} -tp 4", nodes))[TAKEN] == "error"
    assert problems(judge(f"{RAY} -pp 3", nodes))[TAKEN] == "warning"
    assert problems(judge(f"{RAY} -pp 3", pair(used_mib=(60000,))))[TAKEN] == "error"


def test_free_memory_differs_only_beyond_a_tolerance():
    assert names(judge(f"{RAY} -tp 4", pair(used_mib=(900,)))) == []
    (difference,) = judge(f"{RAY} -tp 4", pair(used_mib=(0, 6000))).differences
    assert {side.value: side.nodes for side in difference.sides} == {"75920": ["b"], "81920": ["a"]}


def test_a_launch_that_leaves_ray_out_is_told_to_use_it():
    nodes = [node(name, A100, A100, facts={"scheduler": "ray", "resource.GPU": 2}) for name in "ab"]
    answer = judge("-tp 4", nodes)
    assert problems(answer) == {TOO_FEW: "error"}
    assert answer.suggested_command.endswith(RAY)
    assert judge("-tp 4", nodes, engine="vllm@0.10.1").verdict == "ok"
    assert judge("-tp 4", [*nodes, node("big", *[A100] * 4)]).verdict == "warn"


def test_nodes_that_each_run_the_command():
    flags = "-tp 4 --nnodes 2 --master-addr 10.0.0.1"
    assert judge(flags, pair()).verdict == "ok"
    assert problems(judge(flags, pair()[:1]))[SHORT] == "error"
    assert problems(judge(flags, [node("a", *[A100] * 3), node("b", A100)]))["cluster-too-few-nodes"] == "warning"


def test_ray_and_the_tools_may_disagree_on_the_devices():
    def offering(name, count, *cards):
        return node(name, *cards, facts={"scheduler": "ray", "resource.GPU": count})

    whole = offering("a", 2, A100, A100)
    assert problems(judge(f"{RAY} -tp 4", [whole, offering("b", 0, A100, A100)])) == {
        "cluster-devices-not-offered": "warning"
    }
    answer = judge(f"{RAY} -tp 4", [whole, offering("b", 2)])
    assert (answer.verdict, "cluster-node-lists-no-device" in problems(answer)) == ("warn", True)


def test_only_a_nodes_own_mask_hides_its_devices_from_ray(machine):
    machine.setenv("CUDA_VISIBLE_DEVICES", "")
    command = f"CUDA_VISIBLE_DEVICES=0 vllm serve m {RAY} -tp 4"
    assert inferdiag.preflight(command, nodes=pair(), model_config=CONFIG).verdict == "ok"
    assert problems(judge(f"{RAY} -tp 4", pair(variables={"CUDA_VISIBLE_DEVICES": "1"}))) == {SHORT: "error"}


def test_the_launch_inherits_the_callers_variables(machine):
    flags = f"{RAY} -tp 4 --max-model-len 9000"
    assert judge(flags, pair()).verdict == "fail"
    machine.setenv("VLLM_ALLOW_LONG_MAX_MODEL_LEN", "1")
    assert judge(flags, pair()).verdict != "fail"


def test_differences_warn_only_a_launch_that_spans_nodes_and_show_no_secret():
    variables = {"NCCL_ALGO": "Ring", "NCCL_API_KEY": "hunter2", "UCX_PROXY": "http://me:hunter2@proxy"}
    nodes = pair(versions={"torch": "2.9.0"}, variables=variables)
    answer = judge(f"{RAY} -tp 4", nodes)
    assert problems(answer) == {"cluster-software-differs": "warning", "cluster-variables-differ": "warning"}
    assert "hunter2" not in answer.to_json()
    alone = judge("-tp 2", nodes)
    assert (alone.verdict, names(alone)) == ("ok", ["env.NCCL_ALGO", "torch_version"])
    assert names(inferdiag.preflight(nodes=nodes)) == names(alone)


def surveyed(name, command):
    report = inferdiag.preflight(command, nodes=[{"name": name, "here": True, "versions": {"vllm": "0.11.1"}}])
    return {"name": name, "report": report.to_dict()}


def test_a_model_that_is_missing_damaged_or_different_on_a_node(machine):
    machine.cards(A100, A100)
    command = f"vllm serve {machine.home}/models/acme {RAY} -tp 4"
    without = surveyed("b", command)
    folder = machine.model()
    whole, same = surveyed("a", command), surveyed("b", command)
    machine.model(config=CONFIG | {"vocab_size": 64000})
    other = surveyed("b", command)
    machine.model()
    (folder / "model-00002-of-00002.safetensors").unlink()
    damaged = surveyed("b", command)

    def beside(second, flags=""):
        return inferdiag.preflight(command + flags, nodes=[whole, second])

    assert (beside(same).verdict, beside(same).facts["engine_version"]) == ("ok", "0.11.1")
    assert problems(beside(without)) == {"model-path-not-found": "error"}
    assert beside(without).findings[0].title.startswith("on b: ")
    relative = f"vllm serve ./elsewhere {RAY} -tp 2"
    assert inferdiag.preflight(relative, nodes=[surveyed("a", relative)]).verdict == "unknown"
    assert beside(without, " --load-format dummy").verdict != "fail"
    assert (problems(beside(other)), names(beside(other))) == ({"cluster-models-differ": "warning"}, ["model_config"])
    assert problems(beside(damaged)) == {"model-weights-not-found": "error"}
    assert names(beside(damaged)) == ["model_files"]


def test_a_node_that_will_download_the_model_borrows_its_shape(machine):
    machine.cards(A100, A100)
    command = f"vllm serve acme/small {RAY} -tp 4"
    without = surveyed("b", command)
    machine.cached(".cache/huggingface/hub")
    assert inferdiag.preflight(command, nodes=[surveyed("a", command), without]).verdict == "ok"


def test_a_node_sends_only_what_matters_for_a_launch(machine):
    for name in ["NCCL_SOCKET_IFNAME", "CUDA_VISIBLE_DEVICES", "NCCL_TOKEN", "EDITOR"]:
        machine.setenv(name, "0")
    asked = {"name": "a", "here": True, "versions": {"torch": "2.8.0", "leftpad": "1.0"}}
    facts = inferdiag.preflight("vllm serve m", nodes=[asked]).facts
    sent = {name for name in facts if name.startswith("node.env.")}
    assert sent == {"node.env.NCCL_SOCKET_IFNAME", "node.env.CUDA_VISIBLE_DEVICES"}
    assert (facts["node.torch_version"], "node.leftpad_version" in facts) == ("2.8.0", False)


def test_the_text_shows_nodes_and_differences_in_both_languages_and_is_saved_whole():
    nodes = [node("head"), *(node(f"w{number}", A100) for number in range(7)), SLOW]
    nodes[3]["variables"] = {"NCCL_ALGO": "\x1b[31mRing"}
    answer = judge(f"{RAY} -tp 4", nodes)
    text = answer.render(width=200)
    assert "w0, w1, w2, w3 and 3 more: 1 x NVIDIA A100-SXM4-80GB, at least 80.0 GiB free" in text
    for part in ["head: no accelerator", "slow: not inspected: no answer", "Ring` on w2; none on w0"]:
        assert part in text
    assert "\x1b" not in text
    assert inferdiag.Preflight.from_json(json.dumps(answer.to_dict())).render(width=200) == text
    assert "slow: 未能检查：no answer" in str(judge(f"{RAY} -tp 4", nodes, lang="zh"))


@pytest.mark.parametrize(
    ("nodes", "message"),
    [
        ([], "cannot be empty"),
        ([{"name": "a"}], "needs exactly one of"),
        ([SLOW, SLOW], "is already the name of an earlier node"),
        ([SLOW, {"name": "a", "here": True}], "must be the only one"),
        ([{"name": "a", "report": {"facts": {}}}], "must be the result of a preflight"),
        ([node("a", ("A100", 2**50))], "is not a size"),
        ([SLOW | {"gpus": 2}], "gpus"),
    ],
)
def test_bad_nodes_are_refused(nodes, message):
    with pytest.raises(ValueError, match=message):
        judge("", nodes)


def test_nodes_exclude_a_device():
    with pytest.raises(ValueError, match="have their own devices"):
        judge("", pair(), device="A100")
