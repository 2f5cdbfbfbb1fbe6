"""Real engines, each in the environment that setup.sh made for it. They stay on loopback and download nothing."""

import contextlib
import json
import os
import re
import signal
import socket
import subprocess
import tempfile
import time
import urllib.error
import urllib.request
from pathlib import Path

import pytest
from expose import expose

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]
ENGINES = Path(os.environ.get("INFERDIAG_ENGINES", ROOT / "build" / "engines"))
PATIENCE_SECONDS = 600
OFFLINE = {
    "HF_HUB_OFFLINE": "1",
    "VLLM_NO_USAGE_STATS": "1",
    "RAY_USAGE_STATS_ENABLED": "0",
    "VLLM_HOST_IP": "127.0.0.1",
    "SGLANG_HOST_IP": "127.0.0.1",
    "GLOO_SOCKET_IFNAME": "lo",
}

T4 = "Tesla T4"


def smi(folder, *names):
    """Puts an `nvidia-smi` that lists these 15 GiB cards on the PATH of the launches in `folder`."""
    rows = [f"{index}, {name}, 15360 MiB, 0 MiB, 580.65.06" for index, name in enumerate(names)]
    table = "\n".join(["index, name, memory.total [MiB], memory.used [MiB], driver_version", *rows])
    program = folder / "bin" / "nvidia-smi"
    program.parent.mkdir(exist_ok=True)
    program.write_text(f"#!/bin/sh\ncat <<'END'\n{table}\nEND\n")
    program.chmod(0o755)


class Run:
    """A process group, with both of its streams in one file."""

    def __init__(self, command, environment, log, port):
        self.path = log
        self.port = port
        with open(log, "wb") as file:
            self.process = subprocess.Popen(
                command,
                env=environment,
                cwd=log.parent,
                stdin=subprocess.DEVNULL,
                stdout=file,
                stderr=file,
                start_new_session=True,
                # A shell's background job inherits an ignored SIGINT.
                preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
            )

    @property
    def log(self):
        return self.path.read_text(errors="replace")

    def wait(self):
        """Returns the exit status, after any remaining processes have finished printing."""
        status = self.process.wait(PATIENCE_SECONDS)
        deadline = time.monotonic() + 5
        with contextlib.suppress(ProcessLookupError):
            while time.monotonic() < deadline:
                os.killpg(self.process.pid, 0)
                time.sleep(0.1)
        return status

    def wait_for(self, pattern):
        deadline = time.monotonic() + PATIENCE_SECONDS
        while not (match := re.search(pattern, self.log)):
            assert self.process.poll() is None, self.log
            assert time.monotonic() < deadline, self.log
            time.sleep(0.2)
        return match

    def complete(self, prompt, **options):
        """The HTTP status of a completion."""
        body = json.dumps({"prompt": prompt, "max_tokens": 4, **options}).encode()
        url = f"http://127.0.0.1:{self.port}/v1/completions"
        request = urllib.request.Request(url, body, {"Content-Type": "application/json"})
        try:
            with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request, timeout=120) as reply:
                return reply.status
        except urllib.error.HTTPError as error:
            return error.code

    def diagnosis(self):
        """Returns inferdiag's diagnosis, or None. Checks that it was printed once, and last."""
        log = self.log
        endings = re.findall(r"(?m)^inferdiag: .*\n", log)
        if not endings:
            return None
        assert len(endings) == 1, log
        assert log.endswith(endings[0]), log
        return log[re.search(r"(?m)^error\[", log).start() :]

    def lines(self, text):
        return [line for line in self.log.splitlines() if text in line]


@pytest.fixture
def launch(tmp_path):
    """launch(ENGINE, PROGRAM, ARGUMENT..., VARIABLE=value...), in which "{port}" stands for a free one."""
    runs = []
    site = tmp_path / "site"
    expose(HERE / "rig" / "pyproject.toml", HERE / "rig", site)
    # Not under tmp_path, which is too long for the names of the engines' sockets.
    temporary = tempfile.TemporaryDirectory()

    def start(engine, program, *arguments, path=(), **variables):
        programs = ENGINES / engine / "bin"
        assert programs.is_dir(), f"run tests/engines/setup.sh {engine}"
        with socket.socket() as probe:
            probe.bind(("127.0.0.1", 0))
            port = probe.getsockname()[1]
        environment = {name: value for name, value in os.environ.items() if not name.startswith("INFERDIAG_")}
        environment.pop("PYTHONDONTWRITEBYTECODE", None)  # Compiling an engine anew takes minutes.
        environment |= OFFLINE | {
            "LC_ALL": "C.UTF-8",
            "PATH": f"{tmp_path / 'bin'}:{programs}:{os.environ['PATH']}",
            "PYTHONPATH": ":".join(map(str, [site, HERE / "rig", *path])),
            "TMPDIR": temporary.name,
            "HOME": str(ENGINES / engine / "home"),  # For the engines' caches.
        }
        command = [programs / program, *(str(word).replace("{port}", str(port)) for word in arguments)]
        runs.append(Run(command, environment | variables, tmp_path / f"{len(runs)}.log", port))
        return runs[-1]

    yield start
    for run in runs:
        with contextlib.suppress(ProcessLookupError):
            os.killpg(run.process.pid, signal.SIGKILL)
        run.process.wait()
    left = list(Path(temporary.name).glob("*inferdiag*"))
    temporary.cleanup()
    assert not left
    assert not [line for run in runs for line in run.lines("inferdiag hook:")]


@pytest.fixture
def model(tmp_path):
    """model(KEY=value...) is the folder of a tiny Llama with no weights, for `--load-format dummy`."""

    def make(**changes):
        folder = tmp_path / "model"
        folder.mkdir(exist_ok=True)
        words = ["<unk>", "<s>", "</s>", *(f"w{number}" for number in range(253))]
        config = {
            "architectures": ["LlamaForCausalLM"],
            "model_type": "llama",
            "hidden_size": 256,
            "intermediate_size": 256,
            "num_attention_heads": 4,
            "num_key_value_heads": 4,
            "num_hidden_layers": 2,
            "max_position_embeddings": 512,
            "vocab_size": len(words),
            "torch_dtype": "bfloat16",
        }
        tokenizer = {
            "version": "1.0",
            "added_tokens": [],
            "pre_tokenizer": {"type": "Whitespace"},
            "model": {"type": "WordLevel", "unk_token": "<unk>", "vocab": {w: n for n, w in enumerate(words)}},
        }
        special = {"tokenizer_class": "PreTrainedTokenizerFast", "bos_token": "<s>", "eos_token": "</s>"}
        for name, content in (("config", config | changes), ("tokenizer", tokenizer), ("tokenizer_config", special)):
            (folder / f"{name}.json").write_text(json.dumps(content))
        return folder

    return make
