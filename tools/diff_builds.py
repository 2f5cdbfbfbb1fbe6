"""Diagnoses each file under a folder with two builds of inferdiag, and shows where they disagree.

A disagreement is of one of three kinds:
  verdict  the status, the outcome, the root cause's id or its line, or the exit status
  fields   any other value in the JSON, such as a fact or a consequence
  wording  only sentences, such as a title or the text of a fix

The exit status is 0 if the builds agree or differ only in wording, 1 if they disagree, and 2 if the call is wrong.

Example: ./dev diff HEAD build/bin/inferdiag ~/logs
"""

from __future__ import annotations

import argparse
import difflib
import json
import os
import re
import shutil
import subprocess
import sys
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any

REPOSITORY = Path(__file__).resolve().parents[1]
KINDS = ("verdict", "fields", "wording")
VERDICT = re.compile(r"exit_status|error|status|outcome|root_cause(\.id|\.evidence\[0\]\.(file|line))?")
WORDING = re.compile(r".*\.(title|explanation|why|meaning|reason|cost)|.*(fixes|experiments|ruled_out)\[\d+\]\.text")
TIME_LIMIT_SECONDS = 300
ABSENT = "(absent)"


class UsageError(Exception):
    pass


@dataclass(frozen=True)
class Change:
    kind: str
    path: str  # Such as root_cause.fixes[0].text
    description: str


def build_revision(commit: str, repository: Path) -> Path:
    """Builds the program of a commit in build/diff, unless an earlier call has done so."""
    folder = repository / "build" / "diff" / commit
    program = folder / "build" / "bin" / "inferdiag"
    if not program.exists():
        print(f"Building {commit[:10]} in {folder}", file=sys.stderr)
        shutil.rmtree(folder, ignore_errors=True)
        (folder / "source").mkdir(parents=True)
        commands = [
            ["git", "-C", str(repository), "archive", "--output", str(folder / "source.tar"), commit],
            ["tar", "-xf", "source.tar", "-C", "source"],
            ["cmake", "-S", "source", "-B", "build", "-G", "Ninja", "-DCMAKE_BUILD_TYPE=Release"],
            ["cmake", "--build", "build", "--target", "inferdiag_cli"],
        ]
        for command in commands:
            if subprocess.run(command, cwd=folder, stdout=2).returncode != 0:
                raise UsageError(f"cannot build {commit[:10]}: `{' '.join(command)}` failed")
    return program


def find_program(name: str, repository: Path = REPOSITORY) -> Path:
    """`name` is the path of a program, or a git revision."""
    if Path(name).is_file() and os.access(name, os.X_OK):
        return Path(name).resolve()
    command = ["git", "-C", str(repository), "rev-parse", "--verify", "--end-of-options", name + "^{commit}"]
    found = subprocess.run(command, capture_output=True, text=True)
    if found.returncode != 0:
        raise UsageError(f"{name} is neither a program nor a git revision")
    return build_revision(found.stdout.strip(), repository)


def diagnose(program: Path, file: Path, form: str, language: str) -> tuple[int | str, str, str]:
    """The exit status, the output and the error output."""
    command = [str(program), "diagnose", "--format", form, "--lang", language, "--", str(file)]
    try:
        done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, timeout=TIME_LIMIT_SECONDS)
    except subprocess.TimeoutExpired:
        return "timed out", "", ""
    return done.returncode, done.stdout.decode(errors="replace"), done.stderr.decode(errors="replace")


def report_of(program: Path, file: Path, language: str) -> dict[str, Any]:
    """The JSON report with the exit status added. If the program printed no report, its error message instead."""
    status, output, errors = diagnose(program, file, "json", language)
    try:
        return {"exit_status": status, **json.loads(output)}
    except ValueError:
        return {"exit_status": status, "error": errors.strip()}


def differing_values(old: object, new: object, path: str = "") -> Iterator[tuple[str, object, object]]:
    if isinstance(old, dict) and isinstance(new, dict):
        for key in old | new:
            yield from differing_values(old.get(key, ABSENT), new.get(key, ABSENT), f"{path}.{key}" if path else key)
    elif isinstance(old, list) and isinstance(new, list):
        for index in range(max(len(old), len(new))):
            items = (side[index] if index < len(side) else ABSENT for side in (old, new))
            yield from differing_values(next(items), next(items), f"{path}[{index}]")
    elif old != new:
        yield path, old, new


def show(value: object) -> str:
    """On one line. JSON escapes the control characters that a log may hold, so they cannot reach the terminal."""
    if isinstance(value, dict) and "id" in value:
        value = value["id"]
    text = ABSENT if value is ABSENT else json.dumps(value, ensure_ascii=False)
    return text if len(text) <= 400 else text[:400] + "..."


def kind_of(path: str, old: object, new: object) -> str:
    both_are_text = all(isinstance(value, str) and value is not ABSENT for value in (old, new))
    if both_are_text and (path == "error" or WORDING.fullmatch(path)):
        return "wording"
    return "verdict" if VERDICT.fullmatch(path) else "fields"


def compare(old: Path, new: Path, file: Path, form: str, language: str) -> list[Change]:
    """The changes for one file, the most serious first."""
    reports = [report_of(program, file, language) for program in (old, new)]
    versions = [report.pop("knowledge_version", "") for report in reports]
    changes = [
        Change(kind_of(path, before, after), path, f"{show(before)} -> {show(after)}")
        for path, before, after in differing_values(reports[0], reports[1])
    ]
    if form != "json":
        before_lines, after_lines = (
            diagnose(program, file, form, language)[1].replace(version, "").replace("><", ">\n<").splitlines()
            for program, version in zip((old, new), versions)
        )
        if lines := list(difflib.unified_diff(before_lines, after_lines, n=0, lineterm=""))[2:]:
            changes.append(Change("wording", f"{form} output", "".join(f"\n    {line}" for line in lines)))
    return sorted(changes, key=lambda change: KINDS.index(change.kind))


def printable(text: str) -> str:
    return "".join(it if it.isprintable() or it == "\n" else ascii(it)[1:-1] for it in text)


def print_changes(changes: dict[Path, list[Change]], least_kind: str) -> None:
    shown_kinds = KINDS[: KINDS.index(least_kind) + 1]
    for kind in shown_kinds:
        for file, found in changes.items():
            if found and found[0].kind == kind:
                lines = [f"  {it.path}: {it.description}" for it in found if it.kind in shown_kinds]
                print(printable("\n".join([f"{kind}: {file}", *lines])), end="\n\n")


def print_summary(changes: dict[Path, list[Change]]) -> None:
    files_by_field = Counter(
        field for found in changes.values() for field in {(it.kind, re.sub(r"\[\d+\]", "[]", it.path)) for it in found}
    )
    for (kind, path), count in sorted(files_by_field.items(), key=lambda it: (KINDS.index(it[0][0]), -it[1], it[0])):
        print(f"{count:6} {kind:8} {printable(path)}")
    files = Counter(found[0].kind if found else "same" for found in changes.values())
    print(
        f"{len(changes)} files: {files['verdict']} with another verdict, {files['fields']} with other fields changed, "
        f"{files['wording']} with only the wording changed, {files['same']} the same"
    )


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser("./dev diff", description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("old", metavar="OLD", help="the path of an inferdiag program, or a git revision to build")
    parser.add_argument("new", metavar="NEW", help="the same for the other build")
    parser.add_argument("folder", metavar="FOLDER", type=Path, help="each file under it is diagnosed by itself")
    formats = ("json", "text", "markdown", "html")
    parser.add_argument("--format", choices=formats, default="json", help="compare this output as well as the JSON")
    parser.add_argument("--lang", choices=("en", "zh"), default="en", help="the language of the reports (default: en)")
    parser.add_argument("--show", choices=KINDS, default="fields", help="the least kind to list (default: fields)")
    return parser.parse_args()


def main() -> int:
    options = parse_arguments()
    files = sorted(path for path in options.folder.rglob("*") if path.is_file())
    try:
        if not files:
            raise UsageError(f"{options.folder} is not a folder with files in it")
        old, new = find_program(options.old), find_program(options.new)
        with ThreadPoolExecutor(os.cpu_count()) as pool:
            found = pool.map(lambda file: compare(old, new, file, options.format, options.lang), files)
            changes = dict(zip(files, found))
    except (UsageError, OSError) as error:
        print(f"./dev diff: {error}", file=sys.stderr)
        return 2
    print_changes(changes, options.show)
    print_summary(changes)
    return int(any(change.kind != "wording" for found in changes.values() for change in found))


if __name__ == "__main__":
    sys.exit(main())
