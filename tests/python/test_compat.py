import json
import pickle

import inferdiag
import pytest
from launch_support import machine_fixture  # noqa: F401


@pytest.mark.parametrize(
    ("name", "vendor", "architecture"),
    [
        ("4090d", "nvidia", "sm_89"),
        ("NVIDIA GeForce RTX 4090 D", "nvidia", "sm_89"),
        ("rtx4090", "nvidia", "sm_89"),
        ("sm_89", "nvidia", "sm_89"),
        ("Tesla P40", "nvidia", "sm_61"),
        ("h20", "nvidia", "sm_90"),
        ("B200", "nvidia", "sm_100"),
        ("Jetson AGX Orin", "nvidia", "sm_87"),
        ("NVIDIA A800 80G...", "nvidia", "sm_80"),
        ("NVIDIA GeForce RTX 2080 ...", "nvidia", "sm_75"),
        ("NVIDIA RTX PRO 6000 Blac...", "nvidia", "sm_120"),
        ("MI300X", "amd", "gfx942"),
        ("Radeon RX 7900 XTX", "amd", "gfx1100"),
        ("Atlas 300I Duo", "ascend", "310P"),
        ("Ascend310P3", "ascend", "310P"),
        ("soc_version=202", "ascend", "310P"),
        ("910b3", "ascend", "A2"),
    ],
)
def test_names_resolve_as_printed_and_as_typed(name, vendor, architecture):
    assert {(it.vendor, it.architecture) for it in inferdiag.compat(name).readings} == {(vendor, architecture)}


@pytest.mark.parametrize(
    ("name", "vendor"),
    [
        ("Z100L", "hygon"),
        ("BW1100", "hygon"),
        ("Gaudi 3", "intel"),
        ("MLU370-X8", "cambricon"),
        ("MetaX C500", "metax"),
        ("MTT S4000", "mthreads"),
        ("BI-V150", "iluvatar"),
        ("Kunlunxin P800", "kunlunxin"),
        ("Enflame S60", "enflame"),
    ],
)
def test_each_vendor_is_in_the_catalogue_with_sources(name, vendor):
    readings = inferdiag.compat(name).readings
    assert {it.vendor for it in readings} == {vendor}
    assert all(it.sources for it in readings)


@pytest.mark.parametrize("device", ["Z100L", "310P3", "gfx906", "V100"])
def test_a_chip_without_bfloat16_is_told_to_use_float16(device):
    answer = inferdiag.compat(device, "bf16")
    assert (answer.verdict, answer.native) == ("unsupported", False)
    assert "use float16" in answer.reason


def test_the_layers_are_kept_apart():
    assert inferdiag.compat("RTX 4090 D", "fp8").verdict == "supported"
    build = {"engine": "vllm@0.5.3.post1", "quantization": "fbgemm_fp8"}
    answer = inferdiag.compat("RTX 4090 D", "fp8", cuda="12.1", **build)
    layers = answer.readings[0].layers
    assert (answer.verdict, answer.native) == ("unsupported", True)
    assert (layers.silicon.verdict, layers.toolkit.verdict) == ("supported", "unsupported")
    assert "12.4" in answer.reason
    assert layers.toolkit.findings[0].sources
    assert inferdiag.compat("RTX 4090 D", "fp8", cuda="12.4", **build).verdict == "supported"


def test_an_engine_may_fall_back():
    answer = inferdiag.compat("A100", "fp8", engine="vllm@0.11.1", quantization="fp8")
    layers = answer.readings[0].layers
    assert (answer.verdict, answer.native) == ("fallback", False)
    assert (layers.silicon.verdict, layers.engine.verdict) == ("unsupported", "fallback")
    assert layers.engine.findings[0].id == "fp8-runs-weight-only"


@pytest.mark.parametrize(
    ("device", "question", "verdict"),
    [
        ("H100", {"quantization": "awq"}, "supported"),
        ("V100", {"quantization": "awq"}, "unsupported"),
        ("H100", {"kv_cache_dtype": "fp8"}, "supported"),
        ("H100", {"kv_cache_dtype": "int8"}, "unsupported"),
        ("H100", {"attention_backend": "FLASH_ATTN"}, "supported"),
        ("A100", {"attention_backend": "FLASHMLA"}, "unsupported"),
        ("B200", {"cuda": "12.1"}, "unsupported"),
        ("H100", {"cuda": "12.8", "versions": {"driver": "470.82"}}, "unsupported"),
        ("910B3", {"versions": {"torch": "2.5.1", "torch-npu": "2.7.1"}}, "unsupported"),
    ],
)
def test_features_and_versions_are_checked(device, question, verdict):
    assert inferdiag.compat(device, engine="vllm@0.11.1", **question).verdict == verdict


def test_an_old_cann_gives_unknown():
    answer = inferdiag.compat("910B3", engine="vllm-ascend@0.11.0", versions={"cann": "8.0.RC1"})
    assert answer.verdict == "unknown"
    assert "CANN" in answer.reason


def test_an_ambiguous_name_is_answered_for_each_match():
    answer = inferdiag.compat("910B", "bfloat16")
    assert (answer.verdict, answer.native) == ("unknown", None)
    assert {it.architecture: it.native for it in answer.readings} == {"910": False, "A2": True}
    assert inferdiag.compat("910B", "float16").verdict == "supported"


def test_an_unknown_name_gets_similar_names():
    answer = inferdiag.compat("RTX 4091", "bfloat16")
    assert (answer.verdict, answer.native, answer.readings) == ("unknown", None, [])
    assert "NVIDIA GeForce RTX 4090" in answer.near_matches


def test_a_device_alone_gets_its_table(machine):
    types = inferdiag.compat("L40S").readings[0].types
    assert [types[name].native for name in ("tf32", "bfloat16", "fp8_e4m3", "nvfp4")] == [True, True, True, False]
    assert types["bfloat16"].evidence in ("primary", "derived", "secondary")
    status, out, _ = machine.run("compat", "--device", "L40S")
    assert status == 0
    assert all(name in out for name in types)


@pytest.mark.parametrize(
    ("arguments", "status", "verdict"),
    [
        ("--device H100 --dtype fp8", 0, "supported"),
        ("--device A100 --dtype fp8 --engine vllm --quantization fp8", 0, "fallback"),
        ("--device Acme9 --dtype fp8", 0, "unknown"),
        (
            "--device 4090d --dtype fp8 --engine vllm@0.5.3.post1 --quantization fbgemm_fp8 --cuda 12.1",
            1,
            "unsupported",
        ),
    ],
)
def test_only_unsupported_has_status_1(machine, arguments, status, verdict):
    found, out, _ = machine.run("compat", "--format", "json", *arguments.split())
    assert (found, json.loads(out)["verdict"]) == (status, verdict)


@pytest.mark.parametrize("arguments", ["--dtype fp8", "--device T4 --dtype fp7", "--device T4 --engine vllm@new"])
def test_a_wrong_question_has_status_2(machine, arguments):
    status, out, err = machine.run("compat", *arguments.split())
    assert (status, out) == (2, "")
    assert err


@pytest.mark.parametrize("lang", ["en", "zh"])
def test_a_saved_result_renders_the_same(machine, lang):
    answer = inferdiag.compat("910B", "bf16", engine="vllm", lang=lang)
    assert ("运算指令" in str(answer)) == (lang == "zh")
    assert pickle.loads(pickle.dumps(answer)) == answer
    assert inferdiag.Compatibility.from_json(answer.to_json()) == answer
    assert machine.run("render", machine.write("saved.json", answer.to_json()))[1] == str(answer)
    for view in [answer, answer.readings[0], answer.readings[0].layers, answer.readings[0].layers.engine]:
        assert view.to_dict().keys() <= set(dir(view))
