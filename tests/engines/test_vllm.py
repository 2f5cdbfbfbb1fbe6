"""vLLM's official wheels, which are built for CUDA. With rig_gpu they get as far as their workers, and fail there."""

import textwrap

import pytest
from conftest import ROOT, T4, smi
from expose import expose

pytestmark = pytest.mark.parametrize("engine", ["vllm-new", "vllm-old"])

WRAPPER = "Engine core initialization failed"
# What the worker of each says on a machine with no driver.
CAUSES = {"vllm-new": "requires Triton", "vllm-old": "no NVIDIA driver"}


@pytest.fixture
def serve(launch, engine):
    def start(model, *arguments, **variables):
        command = ["vllm", "serve", model, "--host", "127.0.0.1", "--port", "{port}", "--load-format", "dummy"]
        return launch(engine, *command, "--enforce-eager", *arguments, RIG_PLATFORM="rig_gpu.Gpu", **variables)

    return start


@pytest.fixture
def script(launch, engine, model, tmp_path):
    def start(text, **variables):
        path = tmp_path / "host.py"
        make = f"def make():\n    return LLM({str(model())!r}, load_format='dummy', enforce_eager=True)\n"
        path.write_text(f"from vllm import LLM\n{make}{textwrap.dedent(text)}")
        return launch(engine, "python", path, RIG_PLATFORM="rig_gpu.Gpu", **variables)

    return start


def test_the_workers_cause_comes_last_and_once(serve, model, engine, tmp_path):
    smi(tmp_path, T4, T4)
    run = serve(model(), "--tensor-parallel-size", "2", "--dtype", "bfloat16", "--api-key", "sesame-1234")
    assert run.wait() == 1
    assert WRAPPER in run.log
    assert CAUSES[engine] in run.diagnosis()
    assert "sesame" not in run.diagnosis()
    [warning] = run.lines("inferdiag preflight: error[")
    assert "WARNING" in warning
    assert "bfloat16" in warning


def test_strict_stops_the_launch_before_any_process_starts(serve, model, tmp_path):
    smi(tmp_path, T4)
    run = serve(model(), "--dtype", "bfloat16", INFERDIAG_MODE="strict")
    assert run.wait() == 1
    assert "PreflightError: this launch cannot work" in run.log
    assert "EngineCore" not in run.log
    assert "bfloat16" in run.diagnosis()


def test_a_config_that_the_front_end_refuses(serve, model):
    run = serve(model(), "--max-model-len", "4096", VLLM_LOGGING_LEVEL="ERROR")
    assert run.wait() == 1
    assert run.diagnosis().startswith("error[context-length-above-model]")


def test_off(serve, model):
    run = serve(model(), "--max-model-len", "4096", INFERDIAG_MODE="off")
    assert run.wait() == 1
    assert "max_model_len" in run.log
    assert not run.lines("inferdiag/plugins")
    assert run.diagnosis() is None


def test_the_offline_class_with_a_spawned_core(script, engine):
    run = script("if __name__ == '__main__':\n    make()", VLLM_WORKER_MULTIPROC_METHOD="spawn")
    assert run.wait() == 1
    assert WRAPPER in run.log
    assert CAUSES[engine] in run.diagnosis()


def test_a_script_with_no_main_guard(script):
    run = script("make()", VLLM_WORKER_MULTIPROC_METHOD="spawn")
    assert run.wait() == 1
    assert "__main__" in run.diagnosis()


def test_a_program_that_survives_a_forked_core_can_ask_why(script, engine):
    run = script(
        """
        import inferdiag, torch
        try:
            make()
        except RuntimeError as error:
            print("CAUSE", inferdiag.diagnose_exception(error).root_cause.evidence[0].text)
        print("INITIALISED", torch.cuda.is_initialized())
        """,
        VLLM_WORKER_MULTIPROC_METHOD="fork",
    )
    assert run.wait() == 0
    assert run.diagnosis() is None
    assert CAUSES[engine] in run.lines("CAUSE")[0]
    assert "INITIALISED False" in run.log


def test_the_example_plugin_beside_ours(serve, model, tmp_path):
    example = ROOT / "examples" / "vllm_plugin"
    expose(example / "pyproject.toml", example, tmp_path / "site")
    run = serve(model(), path=[example], ACME_KERNELS="libacme.so.3", ACME_REQUIRED="1")
    assert run.wait() == 1
    assert "libacme.so.3" in run.diagnosis()


def test_under_the_supervisor_the_diagnosis_appears_once(launch, model, engine):
    command = ["vllm", "serve", model(), "--host", "127.0.0.1", "--port", "{port}", "--load-format", "dummy"]
    supervisor = ROOT / "build" / "bin" / "inferdiag"
    run = launch(engine, supervisor, "run", "--", *command, "--enforce-eager", RIG_PLATFORM="rig_gpu.Gpu")
    assert run.wait() == 1
    [headline] = [line for line in run.log.splitlines() if line.startswith("error[")]
    assert CAUSES[engine] in run.log[run.log.index(headline) :]
