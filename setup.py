"""Lists the packages, as setuptools finds none in folders that install under another name. See pyproject.toml."""

from pathlib import Path

from setuptools import setup

TOPS = {"nearkin": []} | {top: ["nearkin"] for top in ("flows", "schemas", "sql", "tasks")}
markers = [marker for top in TOPS for marker in Path(top).rglob("__init__.py")]
setup(packages=sorted({".".join([*TOPS[marker.parts[0]], *marker.parent.parts]) for marker in markers}))
