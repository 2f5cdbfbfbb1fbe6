"""Dependencies point one way."""

import re


def includes(folder):
    sources = [*folder.rglob("*.cc"), *folder.rglob("*.h")]
    return {name for path in sources for name in re.findall(r'#include "(\w+)/', path.read_text())}


def test_a_folder_of_the_library_uses_only_those_above_it_in_the_architecture(root):
    order = re.findall(r"^\| `lib/(\w+)/`", (root / "docs" / "architecture.md").read_text(), re.MULTILINE)
    assert sorted(order) == sorted(path.name for path in (root / "lib").iterdir() if path.is_dir())
    for place, folder in enumerate(order):
        assert includes(root / "lib" / folder) <= set(order[: place + 1]), folder


def test_the_program_and_the_bindings_use_only_the_public_headers(root):
    assert includes(root / "cli") | includes(root / "bindings") <= {"inferdiag", "supervisor"}
