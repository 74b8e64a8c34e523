"""numba's cache may cost time, but never a run."""

import os
import subprocess
import sys

import pytest

LOOPS = """
from linmed.core.compiled import kernel

@kernel
def double(x, by=2):
    return by * x

@kernel
def odd(x):
    return double(x) + 1

print(odd(20))
"""


@pytest.fixture
def run(tmp_path):
    (tmp_path / "loops.py").write_text(LOOPS)

    def run(**variables):
        inherited = {name: v for name, v in os.environ.items() if name != "NUMBA_CACHE_DIR"}
        command = [sys.executable, tmp_path / "loops.py"]
        return subprocess.check_output(command, env=inherited | variables, text=True)

    return run


@pytest.mark.parametrize("pattern", ["*.nbi", "*.nbc"])
def test_an_empty_cache_file_is_passed_over_and_mended(run, tmp_path, pattern):
    run()
    (file,) = tmp_path.glob(f"__pycache__/{pattern}")
    file.write_bytes(b"")
    assert run() == run() == "41\n"
    assert "data loaded" in run(NUMBA_DEBUG_CACHE="1")


def test_no_folder_needs_to_be_writable(run, tmp_path):
    (tmp_path / "__pycache__").touch()  # a file is in the way even of root
    assert run(XDG_CACHE_HOME=str(tmp_path / "__pycache__")) == "41\n"
