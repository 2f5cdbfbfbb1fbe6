"""usage: tidy.py BUILD_FOLDER FILE...

Runs clang-tidy on the files, with their flags from the folder's compile_commands.json.

Nearly all of clang-tidy's time goes on the same third-party headers, so a target's files in one folder are read
together, as one main file. One that is blamed there may only clash with a neighbour, so it is judged again apart."""

from __future__ import annotations

import json
import os
import re
import shlex
import subprocess
import sys
import tempfile
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]


def run(file: Path, flags: list[str]) -> str:
    """What clang-tidy says, if it fails."""
    command = ["clang-tidy", "--quiet", f"--config-file={ROOT / '.clang-tidy'}", str(file), "--", *flags]
    done = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, errors="replace")
    return "" if done.returncode == 0 else f"{done.stdout}{file}: clang-tidy ended with {done.returncode}\n"


def blamed_together(files: list[Path], flags: list[str]) -> tuple[list[Path], list[Path]]:
    """The files that have a finding, and those of which nothing can be said."""
    lines = [(file, line) for file in files for line in file.read_bytes().splitlines()]
    with tempfile.NamedTemporaryFile(suffix=files[0].suffix) as joined:
        joined.write(b"".join(line + b"\n" for _, line in lines))
        joined.flush()
        output = run(Path(joined.name), [*flags, "-iquote", str(files[0].parent), "-ferror-limit=0"])
    places = re.findall(r"^(.+?):(\d+):\d+: error: ", output, re.MULTILINE)
    blamed = {lines[int(number) - 1][0] for name, number in places if name == joined.name}
    # Code that does not compile is not checked, and a finding in a header is nobody's in particular.
    unsure = "[clang-diagnostic-" in output or (output and not places) or any(name != joined.name for name, _ in places)
    return sorted(blamed), [file for file in files if unsure and file not in blamed]


def tidy(files: list[Path], flags: list[str]) -> str:
    if len(files) <= 1:
        return run(files[0], flags) if files else ""
    groups = blamed_together(files, flags)
    if files in groups:
        groups = files[::2], files[1::2]
    return "".join(tidy(group, flags) for group in groups)


def main() -> int:
    build = Path(sys.argv[1])
    wanted = {Path(name).resolve() for name in sys.argv[2:]}
    batches: dict[tuple[Path, tuple[str, ...]], list[Path]] = defaultdict(list)
    for entry in json.loads((build / "compile_commands.json").read_text()):
        file = Path(entry["file"]).resolve()
        if file in wanted:
            words = shlex.split(entry["command"])
            output = words.index("-o")
            # The folder of the object file tells both the target and the source's folder.
            batches[Path(words[output + 1]).parent, tuple(words[1:output])].append(file)
    if unbuilt := wanted.difference(*batches.values()):
        raise SystemExit(f"no target compiles {', '.join(map(str, sorted(unbuilt)))}")
    largest_first = sorted(batches, key=lambda key: -len(batches[key]))
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        findings = "".join(pool.map(lambda key: tidy(batches[key], list(key[1])), largest_first))
    print(findings, end="")
    return 1 if findings else 0


if __name__ == "__main__":
    sys.exit(main())
