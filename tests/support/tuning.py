import shutil

import pytest


@pytest.fixture
def flats(examples, tmp_path, monkeypatch):
    """Works in a copy of the example."""
    shutil.copytree(examples / "flats", tmp_path, dirs_exist_ok=True, ignore=shutil.ignore_patterns("*.duckdb"))
    monkeypatch.chdir(tmp_path)
    return tmp_path
