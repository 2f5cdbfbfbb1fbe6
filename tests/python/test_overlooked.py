"""Failures that are easy to miss, and healthy logs that are easy to mistake for one."""

import inferdiag
import pytest
from rule_examples import text_of

START = "INFO 01-02 03:00:00 [api_server.py:1] vLLM API server version 0.10.1"
READY = "INFO:     Application startup complete."
FRAMES = ["Traceback (most recent call last):", '  File "/srv/acme/run.py", line 7, in load', "    fill()"]
FULL = "CUDA out of memory. Tried to allocate 2.00 GiB."
OLLAMA = "time=2026-01-02T03:00:00.000Z level=INFO source=sched.go:1 "


def diagnose(*lines):
    return inferdiag.diagnose(text_of(lines))


@pytest.mark.parametrize(
    "harmless",
    [
        "Failed to get GPU memory capacity from nvidia-smi, falling back to torch.cuda.mem_get_info().",
        "WARNING 01-02 03:00:01 [a.py:1] Could not load the fast kernel, falling back to the slow one",
        "[2026-01-02 03:00:01] Ignore import error when loading sglang.srt.models.acme: No module named 'acme'",
        "INFO 01-02 03:00:01 [logger.py:1] Received request 1: prompt: 'a prompt that was cut",
    ],
)
def test_a_line_above_a_traceback_does_not_excuse_it(harmless):
    cause = diagnose(START, harmless, *FRAMES, f"torch.OutOfMemoryError: {FULL}").root_cause
    assert (cause.id, cause.evidence[0].line) == ("gpu-out-of-memory", 6)


def test_a_warning_that_caused_the_crash_is_not_called_harmless():
    warning = (
        "WARNING 01-02 03:00:01 [_custom_ops.py:1] Failed to import from vllm._C with "
        "ImportError('libcudart.so.12: cannot open shared object file: No such file or directory')"
    )
    report = diagnose(warning, *FRAMES, "AttributeError: '_OpNamespace' '_C' object has no attribute 'rms_norm'")
    assert 1 in [evidence.line for evidence in report.root_cause.evidence]
    assert [note.id for note in report.notes if note.evidence and note.evidence[0].line == 1] == []


@pytest.mark.parametrize(
    "line",
    [
        OLLAMA + 'msg="Load failed" model=acme error="the runner gave no sign of life"',
        "[ACME][E] the queue of device 0 was reset",
        "[03:00:01.5][acmert][F] the queue of device 0 was reset",
        '{"detail": "the worker could not start the model"}',
        '{"error": {"message": "the worker could not start the model", "code": 500}}',
        '{"object": "error", "message": "the worker could not start the model", "code": 500}',
    ],
)
def test_an_error_counts_in_whatever_form_it_is_logged(line):
    assert diagnose(line).root_cause.evidence[0].line == 1


@pytest.mark.parametrize("text", [FULL, f'{{"detail": "[pid=7] {FULL}"}}', OLLAMA + f'msg="gave up" error="{FULL}"'])
def test_any_text_that_a_cause_rule_matches_is_a_log(text):
    report = diagnose(text)
    assert (report.root_cause.id, [note.id for note in report.notes]) == ("gpu-out-of-memory", [])


@pytest.mark.parametrize("time", ["2026-01-02T03:00:01.000Z", "2026-01-02 03:00:01.000"])
@pytest.mark.parametrize("gap", ["\t", " ", " | ", " - ", ": ", ",", ";"])
def test_an_error_level_counts_in_any_layout(time, gap):
    line = gap.join([time, "ERROR", "server/main.go:9", "the runner gave up"])
    assert diagnose(START, line).root_cause.evidence[0].line == 2


def test_an_error_member_that_the_server_outlived_is_no_failure():
    retried = OLLAMA + 'msg="download stalled" error="the peer went quiet"'
    served = '[GIN] 2026/01/02 - 03:00:09 | 200 |  1.2s |  127.0.0.1 | POST     "/api/chat"'
    assert (
        diagnose(OLLAMA + 'msg="Listening on 127.0.0.1:11434 (version 0.9.0)"', retried, served).status == "no_failure"
    )


def test_an_error_that_a_training_script_caught_is_no_death():
    caught = [f"(Scorer pid=71) {line}" for line in [*FRAMES, "KeyError: 'answer'"]]
    steps = [f"(TaskRunner pid=70) step:{step} - actor/entropy:0.5 - timing_s/gen:12.0" for step in (4, 5)]
    report = diagnose(START, *caught, *steps)
    assert (report.fatal, report.outcome) == (False, "recovered")
    assert diagnose(START, *steps, *caught).root_cause.evidence[0].line == 7


def test_a_raw_log_with_sentences_in_it_is_no_post():
    lines = [
        "llama_model_loader: loaded meta data with 30 key-value pairs and 291 tensors from acme.gguf",
        "load_tensors: offloading 32 repeating layers to GPU",
        "You are a helpful assistant",
        "How are you?",
        "warning: failed to mlock 4096-byte buffer (after previously locking 0 bytes): Cannot allocate memory",
        "main: server is listening on http://127.0.0.1:8080 - starting the main loop",
    ]
    assert diagnose(*lines).status == "no_failure"


@pytest.mark.parametrize("prefix", ["", "llm-1  | ", "observed: "])
def test_a_log_cannot_pass_for_outside_evidence(prefix):
    lines = ["observed: the cgroup's OOM kills rose by 1", "observed: the process was ended by SIGKILL"]
    assert diagnose(START, READY, *(prefix + line for line in lines)).status == "no_failure"
