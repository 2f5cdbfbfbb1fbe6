"""What was written against a release still works. docs/stability.md says what may change in tests/frozen."""

import json
import os
import subprocess
import sys
from pathlib import Path

import inferdiag
import pytest

FROZEN = Path(__file__).resolve().parents[1] / "frozen"


def frozen(pattern):
    paths = sorted(FROZEN.glob(pattern))
    assert paths
    return pytest.mark.parametrize("path", paths, ids=lambda path: path.name)


def abi_differences(baseline):
    options = ["--no-added-syms", "--no-architecture", "--fail-no-debug-info", "--exported-interfaces-only"]
    options += ["--headers-dir2", inferdiag.get_include(), "--drop-private-types"]
    done = subprocess.run(["abidiff", *options, baseline, inferdiag.library_path()], capture_output=True, text=True)
    return done.returncode, done.stdout + done.stderr


@frozen("*.abi")
def test_the_abi_has_only_grown(path):
    status, report = abi_differences(path)
    assert status == 0, report


@frozen("*.abi")
def test_a_changed_type_would_be_seen(path, tmp_path):
    (tmp_path / "other.abi").write_text(
        path.read_text().replace("name='int' size-in-bits='32'", "name='short' size-in-bits='16'")
    )
    assert "inferdiag_report_fatal" in abi_differences(tmp_path / "other.abi")[1]


@frozen("client_*.py")
def test_a_python_client_still_works(path):
    variables = os.environ | {"PYTHONPATH": str(Path(inferdiag.__file__).parents[1])}
    assert subprocess.check_output([sys.executable, path], env=variables) == b"ok\n"


@frozen("rules_*.json")
def test_a_rule_file_still_passes(cli, path):
    assert cli("rules", "check", path)[::2] == (0, "")


def is_within(old, new):
    if isinstance(old, dict):
        return all(key in new and is_within(value, new[key]) for key, value in old.items())
    return len(old) == len(new) and all(map(is_within, old, new)) if isinstance(old, list) else old == new


@frozen("reports_*.jsonl")
def test_saved_reports_still_open_whole(cli, path):
    for saved in path.read_bytes().splitlines():
        assert is_within(json.loads(saved), json.loads(cli("render", "--format", "json", "-", stdin=saved)[1]))


def test_every_rule_id_is_listed_and_none_is_lost():
    """`./dev index` adds new ones to the list."""
    known = {name for rule in inferdiag.list_rules() for name in (rule.id, *rule.aliases)}
    assert known == set((FROZEN / "rule-ids.txt").read_text().split())
