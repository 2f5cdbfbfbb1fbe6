"""Prints an index of the built-in rules. `./dev index` saves it as build/rule-index.md."""

from itertools import groupby

import inferdiag

INTRODUCTION = """\
# Rule index

Generated from the rules by `./dev index`. `inferdiag explain ID` gives a rule's explanation, fixes and sources, and
[rules.md](../docs/rules.md) says what the roles mean.
"""


def cell(text: str) -> str:
    return text.replace("|", "\\|").replace("<", "‹").replace(">", "›")


def main() -> None:
    rules = sorted(inferdiag.Catalog().list_rules(), key=lambda rule: rule.file)
    roles = sorted(rule.role for rule in rules)
    print(INTRODUCTION)
    print("Rules by role:", ", ".join(f"{role} {len(list(group))}" for role, group in groupby(roles)) + ".")
    for file, group in groupby(rules, key=lambda rule: rule.file):
        print(f"\n## {file}\n\n| id | role | category | title |\n|---|---|---|---|")
        for rule in group:
            print(f"| `{rule.id}` | {rule.role} | {rule.category} | {cell(rule.title)} |")


if __name__ == "__main__":
    main()
