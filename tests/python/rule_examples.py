"""The examples in the built-in rules, as material for properties."""

import json
from pathlib import Path

KNOWLEDGE = Path(__file__).resolve().parents[2] / "lib" / "knowledge"


def examples(role):
    """Each is a rule's id and the lines that it matches. Those that stand for outside evidence are no logs."""
    for file in sorted(KNOWLEDGE.rglob("*.json")):
        for rule in json.loads(file.read_text()).get("rules", []):
            for example in rule["examples"]["match"] if rule["role"] == role else []:
                log = example["log"]
                lines = (log if isinstance(log, str) else "\n".join(log)).split("\n")
                if not any(line.startswith("observed: ") for line in lines):
                    yield rule["id"], lines


def text_of(lines):
    return "".join(line + "\n" for line in lines)
