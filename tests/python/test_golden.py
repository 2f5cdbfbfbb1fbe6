"""Whole outputs against the recorded ones in tests/golden/expected. `./dev golden` records them again."""

import golden
import pytest


@pytest.mark.parametrize("case", golden.CASES)
def test_the_output_is_as_recorded(root, case):
    for path, output in golden.outputs_of(root / "build", case).items():
        assert output == path.read_text(encoding="utf-8"), f"{path} differs; if you meant that, run ./dev golden"


def test_each_recorded_folder_is_a_case():
    assert sorted(path.name for path in golden.EXPECTED.iterdir()) == sorted(golden.CASES)
