import json
import re
import subprocess
import sys

import inferdiag
import pytest
from rule_examples import examples, text_of


def entries(root, key):
    files = sorted((root / "lib" / "knowledge").rglob("*.json"))
    return [entry for file in files for entry in json.loads(file.read_text()).get(key, [])]


@pytest.fixture
def rules(root):
    return entries(root, "rules")


@pytest.fixture
def constraints(root):
    return entries(root, "constraints")


def texts(value):
    if isinstance(value, dict) and value.keys() == {"en", "zh"}:
        yield value
    elif isinstance(value, (dict, list)):
        for item in value.values() if isinstance(value, dict) else value:
            yield from texts(item)


def test_every_example_comes_out_as_its_rule_says(cli, rules, constraints):
    status, out, err = cli("rules", "check", "--format", "json", "lib/knowledge")
    assert (status, err) == (0, "")
    assert json.loads(out)["rules_checked"] == len(rules) + len(constraints)


def test_both_languages_use_the_same_values(rules, constraints):
    def names(text):
        return set(re.findall(r"\{([a-z_][\w.]*)[|}]", text))

    assert [text for text in texts(rules + constraints) if names(text["en"]) != names(text["zh"])] == []


def test_no_example_leaves_a_placeholder_or_a_cause_without_a_fix():
    stock = inferdiag.explain("unrecognized-error").rule.fixes[0].text[:20]
    faults = []
    for rule, lines in examples("cause"):
        cause = inferdiag.diagnose(text_of(lines)).root_cause
        if cause.fixes[0].text.startswith(stock) or "[[" in cause.title + cause.explanation:
            faults.append(rule)
    assert faults == []


def strings(value):
    if isinstance(value, (dict, list)):
        for item in value.values() if isinstance(value, dict) else value:
            yield from strings(item)
    elif value is not None:
        yield str(value)


def test_each_name_in_a_formula_is_derived_or_documented(root, constraints):
    # A misspelt fact has no value, so its constraint would just never hold.
    derivations = entries(root, "derivations")
    conditions = [entry.get("if") for owner in constraints + derivations for entry in [owner, *owner.get("fixes", [])]]
    formulas = re.sub(r"'[^']*'", " ", "\n".join(strings([conditions, [entry["facts"] for entry in derivations]])))
    known = {name for entry in derivations + entries(root, "architectures") for name in entry.get("facts", {})}
    known |= set(
        re.findall(r"[\w.]+", " ".join(re.findall(r"`[^`\n]+`", (root / "docs" / "constraints.md").read_text())))
    )
    known |= set(re.findall(r"\(\?P<(\w+)>", " ".join(strings(entries(root, "engines")))))
    known |= {"native." + entry["id"] for entry in entries(root, "data_types")}
    given_by_form = re.compile(r"(flag|env|config|rank_table)\..+|.+_version")
    names = set(re.findall(r"(?<![\w.])[A-Za-z_][\w.]*", formulas))
    assert sorted(name for name in names - known if not given_by_form.fullmatch(name)) == []


def test_the_rule_index_is_up_to_date(root, environment):
    variables = environment | {"PYTHONPATH": str(root / "build" / "python"), "PYTHONUTF8": "1"}
    index = subprocess.check_output([sys.executable, root / "tools" / "rule_index.py"], env=variables)
    assert index == (root / "docs" / "rule-index.md").read_bytes(), "run ./dev index"
