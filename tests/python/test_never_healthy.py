"""Nothing that is put before or round the example of a cause may turn it into `no_failure`."""

import json
import random
import re

import inferdiag
import pytest
from export_forms import ARCHIVES, EXPORTS
from rule_examples import examples, text_of

# An error in somebody's sentence counts only in a text that holds no log.
CAUSES = [
    (rule, lines)
    for rule, lines in examples("cause")
    if not any("`" in it and it.endswith(".") and ":" not in it for it in lines)
]
# After a server has started or was told to stop, some causes are rightly none: "Killed" is then the clean-up.
NOISE = [lines for _, lines in examples("noise") if inferdiag.diagnose(text_of(lines)).outcome == "unknown"]
HEADER = "INFO 01-02 03:04:05 [logger.py:41] "
PROMPTS = [
    HEADER + "Received request a: prompt: 'why is the sky blue?', params: SamplingParams(n=1)",
    HEADER + 'Received request b: prompt: "what\'s this?", params: SamplingParams(n=1)',
    "[2025-01-02 03:04:05] Receive: obj=GenerateReqInput(text=['a', 'b'], rid=7)",
    "Prompt: 'Hello, my name is', Generated text: ' Ann'",
    '{"role": "user", "content": "what is a Traceback?"}',
]
OTHER_LINES = [
    "Failed to read the memory size. Falling back to torch.",
    "Exception ignored in: <function Pool.__del__ at 0x7f00>",
    "error[acme-jam]: the gadget is jammed",
    'time=2025-01-02T03:04:05.678Z level=WARN source=a.go:1 msg="slow disk" path="/a b"',
    '{"time": "2025-01-02T03:04:05Z", "level": "warning", "message": "slow disk"}',
    "2025-01-02T03:04:05.678901234Z stdout P a piece of a long line",
    "WARNING 01-02 03:04:05 [a.py:1] Traceback (most recent call last):",
    "Loading shards:  50% Completed | 1/2 [00:01<00:01,  1.00s/it]",
    "timestamp,message",
    "```text",
    "<html>",
]
TRIALS = 4


def after_noise(lines, generator):
    return [*generator.choice(NOISE), *lines]


def between_prompts(lines, generator):
    return [generator.choice(PROMPTS), *lines, generator.choice(PROMPTS)]


def after_a_cut_line(lines, generator):
    whole = generator.choice([*PROMPTS, *OTHER_LINES, generator.choice(NOISE)[0]])
    return [whole[: int(len(whole) * generator.uniform(0.5, 0.99))], *lines, generator.choice(PROMPTS)]


def without_times(lines, generator):
    time = r"(?:time=)?\[?(?:\d{4}[-/])?\d\d[-/]\d\d[ T]\d\d:\d\d:\d\d[\d.,]*(?:Z|[+-][\d:]+)?\]? ?"
    return [re.sub(time, "", line, count=1) for line in lines]


def called_healthy(save):
    """The rules whose example, as `save` makes a file of it, gets `no_failure`."""
    found = {}
    for rule, lines in CAUSES:
        generator = random.Random(rule)  # So that a new rule does not change what is done to the others.
        for data in {save(lines, generator) for _ in range(TRIALS)}:
            if inferdiag.diagnose(data).status == "no_failure":
                found[rule] = data
    return found


@pytest.mark.parametrize("change", [after_noise, between_prompts, after_a_cut_line, without_times])
def test_other_lines_hide_no_cause(change):
    assert called_healthy(lambda lines, generator: text_of(change(lines, generator))) == {}


def test_no_wrapping_hides_a_cause():
    forms = [*EXPORTS.values(), ARCHIVES["zip"], ARCHIVES["rotated in tar.gz"]]
    assert called_healthy(lambda lines, generator: generator.choice(forms)(lines)) == {}


@pytest.mark.parametrize("join", [" ".join, "#012".join, repr], ids=["spaces", "syslog", "list"])
def test_a_traceback_on_one_line_hides_no_cause(join):
    frames = ["Traceback (most recent call last):", '  File "/srv/a.py", line 7, in load', "    fill()"]
    line = join([HEADER + "Loading", *frames, "RuntimeError: CUDA out of memory. Tried to allocate 2.00 GiB"])
    assert inferdiag.diagnose(line + "\n").root_cause.id == "gpu-out-of-memory"


def test_no_error_reply_hides_a_cause():
    def reply(lines, generator):
        text = "\n".join(line for line in lines if "start success" not in line)
        body = generator.choice([{"detail": text}, {"error": {"message": text}}, {"object": "error", "message": text}])
        return json.dumps(body, indent=generator.choice([None, 2]))

    assert called_healthy(reply) == {}


def test_lines_without_their_line_feeds_hide_no_cause():
    healthy = []
    for rule, lines in CAUSES:
        scanner = inferdiag.Scanner()
        for line in [HEADER + "Reading the config", *lines]:
            scanner.feed(line)
        if scanner.finish().status == "no_failure":
            healthy.append(rule)
    assert healthy == []
