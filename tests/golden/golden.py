"""The golden outputs: what inferdiag prints for the files in inputs/, in each format and language.

tests/python/test_golden.py compares the build with expected/. After a change that you meant, run `./dev golden`, which
rewrites expected/, and read the difference with `git diff`. To add a case, add its input and a line to COMMANDS.

usage: golden.py BUILD_FOLDER
"""

import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

INPUTS = Path(__file__).resolve().parent / "inputs"
EXPECTED = INPUTS.parent / "expected"
LANGUAGES = ("en", "zh")
FORMATS = {"text": "txt", "json": "json", "markdown": "md", "html": "html"}

COMMANDS = {
    "vllm-out-of-memory": "diagnose logs/vllm-out-of-memory.log",
    "ascend-kernel-fault": "diagnose logs/ascend-kernel-fault.log",
    "hang": "diagnose logs/hang.log",
    "healthy": "diagnose logs/healthy.log",
    "unrecognized": "diagnose logs/unrecognized.log",
    "post": "diagnose logs/post.md",
    "inconclusive": "diagnose logs/no-log.txt",
    "nodes": "diagnose nodes",
    "preflight": "preflight --device T4 --count 2 --engine vllm@0.11.0 --model-config model/config.json"
    " -- vllm serve acme/small --dtype bfloat16 -tp 2",
    "compat": "compat --device T4 --dtype bfloat16 --engine vllm@0.11.0 --cuda 12.8",
    "compat-table": "compat --device 310P3",
    "devices": "devices --from nvidia-smi.csv",
    "model": "model model",
    "triage": "triage logs/hang.log logs/healthy.log logs/no-log.txt logs/post.md logs/unrecognized.log",
}
# The command line cannot describe a cluster, so this case is a Python program.
CLUSTER_PROGRAM = """
import json, pathlib, sys, inferdiag
nodes, config = (json.loads(pathlib.Path(name).read_bytes()) for name in ("cluster.json", "model/config.json"))
launch = "vllm serve acme/small -tp 2 --distributed-executor-backend ray"
result = inferdiag.preflight(launch.split(), nodes=nodes, model_config=config, engine="vllm@0.11.0", lang=sys.argv[2])
sys.stdout.buffer.write(result.render(sys.argv[1]).encode())
"""
CASES = [*COMMANDS, "preflight-cluster"]


def run(build, case, form, language):
    if case in COMMANDS:
        subcommand, *arguments = COMMANDS[case].split()
        command = [build / "bin" / "inferdiag", subcommand, "--format", form, "--lang", language, *arguments]
    else:
        command = [sys.executable, "-c", CLUSTER_PROGRAM, form, language]
    # No setting, tool or model cache of this machine may change the output.
    with tempfile.TemporaryDirectory() as empty:
        environment = {"HOME": empty, "PATH": empty, "PYTHONPATH": str(build / "python")}
        done = subprocess.run(command, cwd=INPUTS, env=environment, capture_output=True, encoding="utf-8")
    assert done.stdout, done.stderr
    return done.stdout


def tidy(output, form):
    """Takes out what changes with every edit of a rule or never changes, and lays the rest out for `git diff`."""
    output = re.sub(r"\d{4}[-.]\d\d[-.]\d\d[-+.][0-9a-f]{6,}", "KNOWLEDGE-VERSION", output)
    if form == "json":
        # An object of plain values goes on one line.
        flat_object = r'\{\n(?: *"\w+": (?:"(?:[^"\\]|\\.){0,100}"|[\w.-]+),?\n)+ *\}'
        return re.sub(flat_object, lambda found: re.sub(r"(,?)\n *", lambda it: it[1] and ", ", found[0]), output)
    if form == "html":
        output = re.sub(r"<head>.*(<title>.*?</title>)<style>.*</head>", r"\1", output, flags=re.DOTALL)
        output = re.sub(r"<script>.*</script>", "", output, flags=re.DOTALL)
        return re.sub(r"(?=<(?:header|section|footer|figure|h1|p|pre|li|tr|div|svg)[ >])", "\n", output)
    return output


def outputs_of(build, case):
    """Maps each of the case's files under expected/ to what the build prints for it."""
    return {
        EXPECTED / case / f"{language}.{suffix}": tidy(run(build, case, form, language), form)
        for form, suffix in FORMATS.items()
        for language in LANGUAGES
    }


def rewrite(build):
    outputs = {path: text for case in CASES for path, text in outputs_of(build, case).items()}
    shutil.rmtree(EXPECTED, ignore_errors=True)
    for path, text in outputs.items():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, encoding="utf-8")


if __name__ == "__main__":
    rewrite(Path(sys.argv[1]).resolve())
