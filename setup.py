"""Lists the packages, as setuptools finds none in folders that install under another name. See pyproject.toml."""

from pathlib import Path

from setuptools import setup

folders = [marker.parent for top in ("flows", "schemas", "sql", "tasks") for marker in Path(top).rglob("__init__.py")]
setup(packages=["nearkin", "nearkin.cli", *(".".join(["nearkin", *folder.parts]) for folder in folders)])
