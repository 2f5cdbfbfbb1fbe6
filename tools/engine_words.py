"""Writes lib/knowledge/engine-words.txt: the words, and pairs of words, in the messages of engines and their libraries.

Masking shows a log's text only as far as it is made of these. The packages are downloaded and read, and never run.
usage: engine_words.py DOWNLOADS OUTPUT
"""

import ast
import collections
import errno
import itertools
import os
import re
import subprocess
import sys
import sysconfig
import warnings
import zipfile
from collections.abc import Iterator
from pathlib import Path

PACKAGES = [
    "flashinfer-python==0.7.8.post1",
    "huggingface_hub==2.9.0",
    "lmdeploy==0.18.0",
    "nvidia-cuda-runtime-cu12==12.9.79",
    "nvidia-nccl-cu12==2.32.7",
    "pydantic-core==2.50.5",
    "ray==2.61.0",
    "sglang==1.0.1",
    "torch-npu==2.15.0.post1",
    "torch==2.16.0",
    "transformers==5.27.1",
    "triton==3.9.0",
    "uvicorn==0.58.0",
    "vllm-ascend==0.23.0",
    "vllm==0.36.0",
    "xinference==4.1.0",
    "xllamacpp==2026.10.11549",
]
# The libraries whose messages reach a log. The others are mostly kernels and compilers.
LIBRARIES = re.compile(r"(?:lib(?:c10\w*|cudart|nccl|torch_(?:cpu|cuda|npu))|_pydantic_core|xllamacpp)\.[^/]*so[\d.]*$")
NOT_THE_PRODUCT = re.compile(
    r"(?:^|/)(?:tests?|testing|examples?|benchmarks?|eval|rllib|thirdparty|site-packages|idlelib)/"
)
LOGGING_CALL = re.compile(
    r"(?:debug|info|warn(?:ing)?|error|exception|critical|fatal)(?:_once|_rank0)?|\w*(?:Error|Exception)"
)
# A sentence with one of these is a person's, even if some message has it too.
PERSONAL = {"i", "me", "my", "mine", "myself", "dear", "hello", "hi", "he", "she", "his", "her", "him"}


def is_message(node: ast.AST) -> bool:
    if isinstance(node, ast.Call):
        return bool(LOGGING_CALL.fullmatch(getattr(node.func, "attr", getattr(node.func, "id", ""))))
    if isinstance(node, ast.Assign):
        return any(re.search("msg$|^error|^reason", getattr(target, "id", "")) for target in node.targets)
    return isinstance(node, (ast.Raise, ast.Assert))


def messages_in_python(source: bytes) -> Iterator[str]:
    try:
        tree = ast.parse(source)
    except (SyntaxError, ValueError):  # For another version of Python.
        return
    for node in filter(is_message, ast.walk(tree)):
        yield from (it.value for it in ast.walk(node) if isinstance(it, ast.Constant) and isinstance(it.value, str))


def messages_in_library(data: bytes) -> Iterator[str]:
    for found in re.finditer(rb"\0([\n -~]{12,600})(?=\0)", data):
        if re.search(rb"[a-z]{2} [a-z]{2,} [a-z]{2}", found[1]):
            yield found[1].decode()


def messages(wheels: list[Path]) -> Iterator[str]:
    yield from map(os.strerror, errno.errorcode)
    for binary in [Path(sys.executable), *Path(sysconfig.get_config_var("LIBDIR")).glob("libpython3*.so")]:
        yield from messages_in_library(binary.read_bytes())
    standard_library = Path(sysconfig.get_path("stdlib"))
    for path in standard_library.rglob("*.py"):
        if not NOT_THE_PRODUCT.search(str(path.relative_to(standard_library))):
            yield from messages_in_python(path.read_bytes())
    for wheel in wheels:
        with zipfile.ZipFile(wheel) as archive:
            for name in itertools.filterfalse(NOT_THE_PRODUCT.search, archive.namelist()):
                if name.endswith(".py"):
                    yield from messages_in_python(archive.read(name))
                elif LIBRARIES.search(name):
                    yield from messages_in_library(archive.read(name))


def main() -> None:
    downloads, output = map(Path, sys.argv[1:])
    pip = [sys.executable, "-m", "pip", "download", "-q", "--no-deps", "--only-binary", ":all:", "-d", str(downloads)]
    subprocess.run([*pip, *PACKAGES], check=True)
    warnings.simplefilter("ignore")
    words: collections.Counter[str] = collections.Counter()
    followers: dict[str, set[str]] = collections.defaultdict(set)
    for message in set(messages(sorted(downloads.glob("*.whl")))):
        text = re.sub(r"%[\d.]*l*[a-z]|https?://\S+", ";", message.lower()).replace("'", "")
        words.update(set(re.findall("[a-z]{2,24}|a", text)))
        for first, second in re.findall(r"(?<![\w/.])([a-z]+) (?=([a-z]+)(?![\w/]))", text):
            followers[first].add(second)
    # A word that only one message has is as likely somebody's name.
    known = {word for word, count in words.items() if count > 1} - PERSONAL
    lines = [" ".join([word, *sorted(followers[word] & known)]) for word in sorted(known)]
    heading = (
        "# Written by tools/engine_words.py. Each line has a word, and then the words that follow it in some message.\n"
    )
    output.write_text(heading + "\n".join(lines) + "\n")


if __name__ == "__main__":
    main()
