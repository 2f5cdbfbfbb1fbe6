import re
import subprocess
from pathlib import Path

import inferdiag


def exports(library):
    listing = subprocess.run(["nm", "-D", "--defined-only", library], capture_output=True, text=True, check=True)
    return {line.split()[-1] for line in listing.stdout.splitlines() if " A " not in line}


def test_the_library_exports_its_header_with_versions_and_nothing_else():
    header = Path(inferdiag.get_include(), "inferdiag", "inferdiag.h").read_text()
    declared = set(re.findall(r"^INFERDIAG_API .*?(inferdiag_\w+)\(", header, re.MULTILINE))
    assert "inferdiag_diagnose" in declared
    assert {re.sub(r"@@INFERDIAG_[\d.]+$", "@", name) for name in exports(inferdiag.library_path())} == {
        name + "@" for name in declared
    }


def test_the_python_module_exports_only_its_entry():
    assert exports(inferdiag._native.__file__) == {"PyInit__native"}
