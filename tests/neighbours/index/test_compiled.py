"""The cache of compiled code, on a small package of its own that has this project's name."""

import os
import shutil
import subprocess
import sys

import pytest

from nearkin.tasks.common import compiled

KERNEL = """
from nearkin.compiled import compiled
from nearkin.parts import scaled

@compiled
def answer(x):
    return scaled(x)
"""
PARTS = "from nearkin.compiled import inlined\nfrom nearkin.constants import BY\n\nscaled = inlined(lambda x: x * BY)\n"


@pytest.fixture
def package(tmp_path):
    folder = tmp_path / "nearkin"
    folder.mkdir()
    shutil.copy(compiled.__file__, folder)
    for name, text in {"__init__": "", "kernel": KERNEL, "parts": PARTS, "constants": "BY = 2"}.items():
        (folder / f"{name}.py").write_text(text)
    return folder


def run(package, **variables):
    """The kernel's answer for 3, and what was said on the way."""
    env = {name: value for name, value in os.environ.items() if not name.startswith(("NUMBA", "XDG"))} | variables
    words = [sys.executable, "-Bc", "from nearkin.kernel import answer; print(answer(3))"]
    done = subprocess.run(words, cwd=package.parent, env=env, capture_output=True, text=True)
    assert not done.returncode, done.stderr
    return int(done.stdout), done.stderr


def test_the_cache_outlives_damage_but_not_a_change(package):
    assert run(package)[0] == 6
    for ending in ("nbi", "nbc"):
        [file] = package.glob(f"__pycache__/*.{ending}")
        file.write_bytes(b"")
        answer, said = run(package)
        assert answer == 6 and "Compiling" in said
    assert run(package) == (6, "")
    (package / "constants.py").write_text("BY = 5")
    assert run(package)[0] == 15


def test_with_nowhere_to_write_it_compiles_and_says_what_would_help(package):
    (package / "__pycache__").touch()  # a file in a folder's place stops even root
    answer, said = run(package, HOME=str(package / "__pycache__"))
    assert answer == 6 and "NUMBA_CACHE_DIR" in said
