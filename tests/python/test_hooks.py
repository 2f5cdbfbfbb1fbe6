import logging
import os
import pickle
import subprocess
import sys
import textwrap
from pathlib import Path

import inferdiag
import pytest

OOM = "CUDA out of memory. Tried to allocate 2.00 GiB"
OOM_ID = inferdiag.diagnose(f"RuntimeError: {OOM}").root_cause.id
WRAPPER = "Engine core initialization failed. See root cause above."
LLAMA = {
    "architectures": ["LlamaForCausalLM"],
    "model_type": "llama",
    "hidden_size": 256,
    "intermediate_size": 256,
    "num_attention_heads": 4,
    "num_hidden_layers": 2,
    "max_position_embeddings": 512,
    "vocab_size": 256,
}
ON_A_T4 = {"device": "T4", "engine": "vllm@0.10.1", "model_config": LLAMA}


@pytest.fixture(autouse=True)
def _plain_settings(monkeypatch):
    for name in ("INFERDIAG_MODE", "INFERDIAG_SUPERVISED", "INFERDIAG_PREFLIGHT_SHOWN"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("LC_ALL", "C.UTF-8")
    monkeypatch.setattr("inferdiag._hook_safety._has_warned", False)


def python(code, *path, **variables):
    """Runs a program, and returns its exit status and both its streams."""
    folders = os.pathsep.join(map(str, [Path(inferdiag.__file__).parents[1], *path]))
    done = subprocess.run(
        [sys.executable, "-c", f"import inferdiag, logging, sys\n{textwrap.dedent(code)}"],
        env=os.environ | {"PYTHONPATH": folders} | variables,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        timeout=60,
    )
    return done.returncode, done.stdout


def raised(exception, cause=None):
    try:
        raise exception from cause
    except BaseException as caught:
        return caught


def test_the_hooks_are_not_imported_with_the_package():
    code = "import sys, inferdiag; print({'logging', 'multiprocessing', 'inferdiag.hooks'} & set(sys.modules))"
    folder = Path(inferdiag.__file__).parents[1]
    assert subprocess.check_output([sys.executable, "-S", "-c", code], cwd=folder, text=True) == "set()\n"
    assert all(hasattr(inferdiag, name) for name in inferdiag.__all__)


def test_an_exception_is_diagnosed_by_its_chain():
    report = inferdiag.diagnose_exception(raised(RuntimeError(WRAPPER), raised(RuntimeError(OOM))))
    assert report.root_cause.id == OOM_ID
    assert report.root_cause.evidence[0].line is None


def test_odd_exceptions():
    class Unprintable(Exception):
        def __str__(self):
            raise ValueError

    loop = RuntimeError(OOM)
    loop.__context__ = loop
    assert inferdiag.diagnose_exception(loop).root_cause.id == OOM_ID
    assert inferdiag.diagnose_exception(raised(Unprintable())).root_cause
    assert inferdiag.diagnose_exception(raised(ValueError("\udc80"))).status == "unrecognized"
    with pytest.raises(TypeError):
        inferdiag.diagnose_exception(OOM)


def test_the_handler_reports_a_cause_once():
    logger = logging.Logger("acme")
    reports = []

    def on_failure(report):
        reports.append(report)
        logger.error("%s", report.root_cause.evidence[0].text)

    handler = inferdiag.DiagnosisHandler(on_failure=on_failure)
    logger.addHandler(handler)
    logger.info("starting")
    assert handler.snapshot().status == "no_failure"
    for _ in range(2):
        logger.error("rank failed", exc_info=raised(RuntimeError(OOM)))
    assert [report.root_cause.id for report in reports] == [OOM_ID]
    assert handler.snapshot().root_cause.id == OOM_ID


def test_the_guard_uses_logged_errors_only_if_the_exception_is_a_wrapper():
    for exception, status in ((RuntimeError(WRAPPER), "diagnosed"), (KeyError("acme"), "unrecognized")):
        guard = inferdiag.FailureGuard()
        with pytest.raises(type(exception)), guard:  # noqa: PT012
            logging.getLogger("acme").error("rank failed", exc_info=raised(RuntimeError(OOM)))
            raise exception
        assert guard.report.status == status
        assert type(pickle.loads(pickle.dumps(exception))) is type(exception)


def test_the_guard_prints_its_diagnosis_last_and_once():
    status, output = python(f"""
        import atexit
        atexit.register(print, "goodbye")
        with inferdiag.FailureGuard(), inferdiag.FailureGuard():
            raise RuntimeError({OOM!r})
    """)
    assert status == 1
    assert output.index("Traceback") < output.index("goodbye") < output.index(f"error[{OOM_ID}]")
    assert output.count("\ninferdiag: ") == 1
    assert output.splitlines()[-1].startswith("inferdiag: ")


def test_the_guard_explains_an_exit_by_what_was_logged():
    status, output = python(f"""
        with inferdiag.FailureGuard():
            logging.error("RuntimeError: %s", {OOM!r})
            sys.exit(3)
    """)
    assert status == 3
    assert f"error[{OOM_ID}]" in output


@pytest.mark.parametrize(
    ("ending", "variables"),
    [
        ("sys.exit(0)", {}),
        ("raise KeyboardInterrupt", {}),
        (f"raise OSError({OOM!r})", {}),
        (f"raise RuntimeError({OOM!r})", {"INFERDIAG_MODE": "off"}),
        (f"raise RuntimeError({OOM!r})", {"INFERDIAG_SUPERVISED": "1"}),
    ],
)
def test_the_guard_prints_nothing_without_a_fatal_failure(ending, variables):
    code = f"try:\n  with inferdiag.FailureGuard(): {ending}\nexcept OSError: pass"
    assert "inferdiag: " not in python(code, **variables)[1]


def test_the_guard_leaves_logging_unconfigured():
    code = "with inferdiag.FailureGuard():\n  logging.basicConfig(format='<%(message)s>'); logging.warning('hi')"
    assert python(code) == (0, "<hi>\n")


def test_a_clean_launch_is_one_line(caplog):
    caplog.set_level(logging.INFO)
    assert inferdiag.check_launch("vllm serve m --dtype float16", mode="strict", **ON_A_T4).verdict != "fail"
    assert len(caplog.records) == 1


def test_a_launch_that_cannot_work(caplog, monkeypatch):
    command = "vllm serve m --dtype bfloat16"
    assert inferdiag.check_launch(command, mode="off", **ON_A_T4) is None
    result = inferdiag.check_launch(command, **ON_A_T4)
    assert result.verdict == "fail"
    assert f"error[{result.findings[0].id}]" in caplog.records[0].getMessage()
    assert inferdiag.diagnose(caplog.text).status == "no_failure"

    caplog.clear()
    monkeypatch.setenv("INFERDIAG_MODE", "strict")
    monkeypatch.setenv("INFERDIAG_PREFLIGHT_SHOWN", ",".join(finding.id for finding in result.findings))
    with pytest.raises(inferdiag.PreflightError) as refusal:
        inferdiag.check_launch(command, **ON_A_T4)
    assert not caplog.records
    assert pickle.loads(pickle.dumps(refusal.value)).preflight == result
    assert inferdiag.diagnose_exception(refusal.value).root_cause.id == "preflight-refused-launch"


def test_our_own_errors_give_one_warning(caplog, tmp_path):
    for _ in range(2):
        assert inferdiag.check_launch("vllm serve m", mode="strict", devices_from=tmp_path / "absent") is None
    assert [record.levelname for record in caplog.records] == ["WARNING"]
    assert inferdiag.diagnose(caplog.text).status == "no_failure"


def test_a_wrong_mode(caplog, monkeypatch):
    with pytest.raises(ValueError, match="mode"):
        inferdiag.check_launch("vllm serve m", mode="loud")
    monkeypatch.setenv("INFERDIAG_MODE", "loud")
    assert inferdiag.check_launch("vllm serve m --dtype bfloat16", **ON_A_T4).verdict == "fail"
    assert "INFERDIAG_MODE" in caplog.records[0].getMessage()


def test_the_example_plugin(root):
    arguments = ("import acme_plugin; acme_plugin.register()", root / "examples" / "vllm_plugin")
    assert python(*arguments) == (0, "")
    status, output = python(*arguments, ACME_KERNELS="libacme.so.3")
    assert status == 0
    assert output.startswith("going on without Acme's kernels: ")
    status, output = python(*arguments, ACME_KERNELS="libacme.so.3", ACME_REQUIRED="1")
    assert status == 1
    assert output.splitlines()[-1].startswith("inferdiag: diagnosed")
