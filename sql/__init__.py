"""Every query and macro, one step a file. The files are Jinja templates.

A user's text enters a query only as a parameter or through the filters `name` (an identifier) and `literal`.
"""

import math
import os
from functools import cache
from pathlib import Path

import jinja2


def name(identifier: str) -> str:
    return '"' + identifier.replace('"', '""') + '"'


def literal(value: str | float | bool | Path | None) -> str:
    if value is None:
        return "null"
    if isinstance(value, float):
        # With an exponent DuckDB reads a double, exactly. Without one it reads a decimal.
        digits = repr(float(value))
        return (digits if "e" in digits else f"{digits}e0") if math.isfinite(value) else f"'{digits}'::double"
    if isinstance(value, int):
        return str(value).lower()
    return "'" + str(value).replace("'", "''") + "'"


@cache
def _templates() -> jinja2.Environment:
    folder = Path(__file__).parent
    # Compiled templates are kept where Python keeps its own bytecode, if it can.
    compiled = folder / "__pycache__"
    templates = jinja2.Environment(
        loader=jinja2.FileSystemLoader(folder),
        bytecode_cache=jinja2.FileSystemBytecodeCache(str(compiled)) if os.access(compiled, os.W_OK) else None,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    templates.filters.update(name=name, literal=literal)
    return templates


def render(step: str, /, **values: object) -> str:
    """The text of `sql/<step>.sql`."""
    return _templates().get_template(f"{step}.sql").render(values)
