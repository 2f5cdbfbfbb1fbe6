"""tools/diff_builds.py, which is `./dev diff`."""

import subprocess
import sys

import diff_builds
import pytest


@pytest.fixture
def program(root):
    return root / "build" / "bin" / "inferdiag"


@pytest.fixture
def logs(tmp_path, crash):
    folder = tmp_path / "logs"
    (folder / "below").mkdir(parents=True)
    (folder / "below" / "crash.log").write_bytes(crash.read_bytes())
    (folder / "well.log").write_text("INFO:     Application startup complete.\n")
    return folder


@pytest.fixture
def edited(tmp_path, program):
    """Makes a stand-in for another build: the real program, with its output passed through a sed script."""

    def make(script):
        path = tmp_path / "edited"
        path.write_text(f"#!/bin/bash\nset -o pipefail\n'{program}' \"$@\" | sed -E '{script}'\n")
        path.chmod(0o755)
        return path

    return make


def diff(*arguments):
    done = subprocess.run([sys.executable, diff_builds.__file__, *arguments], capture_output=True, encoding="utf-8")
    return done.returncode, done.stdout + done.stderr


def summary(verdict=0, fields=0, wording=0, same=1):
    return (
        f"2 files: {verdict} with another verdict, {fields} with other fields changed, "
        f"{wording} with only the wording changed, {same} the same\n"
    )


def test_another_knowledge_version_is_no_difference(program, edited, logs):
    other = edited(r"s/[0-9]{4}[-.][0-9]{2}[-.][0-9]{2}[-+.][0-9a-f]{6,}/newer/")
    assert b"newer" in subprocess.run([other, "diagnose", "--format", "html", logs], capture_output=True).stdout
    assert diff(program, other, logs, "--format", "html") == (0, summary(same=2))


@pytest.mark.parametrize(
    ("script", "line"),
    [
        ('s/"diagnosed"/"unrecognized"/', 'status: "diagnosed" -> "unrecognized"'),
        ('s/"died"/"hung"/', 'outcome: "died" -> "hung"'),
        ('s/"id": "kv-[a-z-]+"/"id": "acme"/', "root_cause.id: "),
        ('s/"line": 12,/"line": 13,/', "root_cause.evidence[0].line: 12 -> 13"),
        ('s/"status": "diagnosed"/broken/', 'status: "diagnosed" -> (absent)'),
    ],
)
def test_a_change_of_verdict(program, edited, logs, script, line):
    status, out = diff(program, edited(script), logs)
    assert (status, out.endswith(summary(verdict=1))) == (1, True), out
    assert out.startswith(f"verdict: {logs}/below/crash.log\n")
    assert f"\n  {line}" in out


def test_a_change_of_another_field(program, edited, logs):
    status, out = diff(program, edited('s/"engine_version": "0.10.1"/"engine_version": "1\\\\u001b"/'), logs)
    assert (status, out.endswith(summary(fields=1))) == (1, True), out
    assert r'facts.engine_version: "0.10.1" -> "1\u001b"' in out


def test_wording_is_counted_and_is_listed_only_on_request(program, edited, logs):
    other = edited('/"root_cause": \\{/,/"count"/s/"title": "/"title": "哎呀，/')
    status, out = diff(program, other, logs)
    assert (status, out) == (0, "     1 wording  root_cause.title\n" + summary(wording=1))
    assert '-> "哎呀，' in diff(program, other, logs, "--show", "wording")[1]


def test_a_format_and_a_language_can_be_chosen(program, edited, logs):
    other = edited("s/= 方案/= 办法/")
    assert diff(program, other, logs, "--format", "text")[1] == summary(same=2)
    assert diff(program, other, logs, "--lang", "zh")[1] == summary(same=2)
    assert "+   = 办法 1" in diff(program, other, logs, "--format", "text", "--lang", "zh", "--show", "wording")[1]


def test_a_wrong_call(program, logs):
    assert diff(program, "no-such-thing", logs) == (
        2,
        "./dev diff: no-such-thing is neither a program nor a git revision\n",
    )
    assert diff(program, program, logs / "absent")[0] == 2


def test_a_revision_is_built_once(tmp_path):
    def commit(word):
        (tmp_path / "word").write_text(word)
        for command in (["add", "word", "CMakeLists.txt"], ["commit", "-qm", word]):
            identity = ["-c", "user.name=Test", "-c", "user.email=test@example.com", "-c", "commit.gpgsign=false"]
            subprocess.run(["git", "-C", tmp_path, *identity, *command], check=True)

    subprocess.run(["git", "init", "-q", tmp_path], check=True)
    (tmp_path / "CMakeLists.txt").write_text(
        "cmake_minimum_required(VERSION 3.20)\nproject(acme NONE)\n"
        "add_custom_target(inferdiag_cli ${CMAKE_COMMAND} -E copy ${PROJECT_SOURCE_DIR}/word bin/inferdiag)\n"
    )
    commit("first")
    commit("second")
    built = diff_builds.find_program("HEAD~1", tmp_path)
    assert (built.read_text(), diff_builds.find_program("HEAD", tmp_path).read_text()) == ("first", "second")
    built.write_text("kept")
    assert diff_builds.find_program("HEAD~1", tmp_path).read_text() == "kept"
