"""Runs each cmocka program, so that one report covers the unit tests and the system tests."""

import os
import re
from pathlib import Path

import pytest

from lab import paths
from lab.process import run

PROGRAMS = sorted(path.stem for path in Path(__file__).parent.glob("test_*.c"))


@pytest.mark.parametrize("name", PROGRAMS)
def test_program(name, tmp_path):
    if name.startswith("test_real_") and not os.environ.get("IBMOND_TEST_DATA"):
        pytest.skip("IBMOND_TEST_DATA does not name the folder of third-party test data")
    program = paths.require(paths.BUILD / "unit" / name, "make unit-tests")
    env = {"UBSAN_OPTIONS": "print_stacktrace=1",
           "IBMOND_TEST_DATA": os.path.abspath(os.environ.get("IBMOND_TEST_DATA", ""))}
    result = run([program], env, cwd=tmp_path, check=False)
    output = result.stdout + result.stderr
    assert result.returncode == 0, output
    assert re.search(r"PASSED  \] [1-9]", output), output


def test_a_program_writes_among_no_other_files(tmp_path):
    (tmp_path / "lines").write_text("mine")
    result = run([paths.BUILD / "unit" / "test_util"], cwd=tmp_path, check=False)
    assert result.returncode == 1 and "empty directory" in result.stderr
    assert (tmp_path / "lines").read_text() == "mine"
