"""The installed library, and the checkout as part of another CMake project."""

import json
import os
import subprocess
from pathlib import Path

import inferdiag
import pytest

ROOT = Path(__file__).resolve().parents[2]
CAUSE = "kv-cache-smaller-than-context"


def run(*words, **variables):
    return subprocess.check_output(list(map(str, words)), env=os.environ | variables, text=True)


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    folder = tmp_path_factory.mktemp("installed")
    run("cmake", "--install", ROOT / "build", "--prefix", folder / "first")
    # Offline hosts get a copy of the tree, so nothing in it may depend on where it was put.
    return (folder / "first").rename(folder / "moved")


def test_the_installed_program_runs_and_loads_few_libraries(prefix):
    assert inferdiag.__version__ in run(prefix / "bin" / "inferdiag", "--version")
    loaded = run("ldd", prefix / "bin" / "inferdiag")
    assert [name for name in ("libinferdiag", "libre2", "libarchive", "libicu") if name in loaded] == []


def test_the_library_has_its_soname(prefix):
    assert "soname: [libinferdiag.so.1]" in run("readelf", "-d", prefix / "lib" / "libinferdiag.so", LC_ALL="C")


def test_the_licence_and_the_schemas_come_along(prefix):
    assert {"LICENSE", "NOTICE", "diagnosis.schema.json"} <= {path.name for path in (prefix / "share").rglob("*")}


def test_the_examples_build_with_find_package(prefix, crash, tmp_path):
    run("cmake", "-S", ROOT / "examples", "-B", tmp_path, "-G", "Ninja", f"-DCMAKE_PREFIX_PATH={prefix}")
    run("cmake", "--build", tmp_path)
    for example in ("diagnose_c", "diagnose_cpp"):
        assert run(tmp_path / example, crash).startswith(CAUSE)


def test_a_c_program_builds_with_pkg_config(prefix, crash, tmp_path):
    flags = run("pkg-config", "--cflags", "--libs", "inferdiag", PKG_CONFIG_PATH=f"{prefix}/lib/pkgconfig").split()
    run("cc", ROOT / "examples" / "diagnose.c", *flags, "-o", tmp_path / "diagnose")
    assert run(tmp_path / "diagnose", crash, LD_LIBRARY_PATH=f"{prefix}/lib").startswith(CAUSE)


def test_add_subdirectory_leaks_no_flag_test_or_installed_file(tmp_path):
    """Only configures; `./dev release-check` also builds it."""
    run("cmake", "-S", ROOT / "tests" / "release" / "parent", "-B", tmp_path, "-DCMAKE_EXPORT_COMPILE_COMMANDS=ON")
    entries = json.loads((tmp_path / "compile_commands.json").read_text())
    [command] = [entry["command"].split() for entry in entries if entry["file"].endswith("examples/diagnose.c")]
    assert command[1 : command.index("-o")] == [f"-I{ROOT}/include"]
    assert "Total Tests: 0" in run("ctest", "--test-dir", tmp_path, "-N")
    run("cmake", "--install", tmp_path, "--prefix", tmp_path / "prefix")
    assert not (tmp_path / "prefix").exists()
