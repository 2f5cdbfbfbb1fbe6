"""usage: rule_ids.py LIST

Adds the built-in rules' ids and aliases to the list. It never removes an id, because ids are permanent."""

import sys
from pathlib import Path

import inferdiag

listing = Path(sys.argv[1])
ids = {name for rule in inferdiag.list_rules() for name in (rule.id, *rule.aliases)}
listing.write_text("".join(f"{name}\n" for name in sorted(ids.union(listing.read_text().split()))))
