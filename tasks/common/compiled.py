"""Numba compilation with a cache that is never stale. Import this only where a compiled search is certain to run."""

import logging
import pickle
import re
import sys
import zlib
from collections.abc import Callable
from contextlib import suppress
from functools import cache, partial, wraps
from pathlib import Path
from typing import Any

import numba
from numba.core import event
from numba.extending import overload, register_jitable

_IMPORT = re.compile(rb"^from (nearkin[\w.]*) import (\([^)]*\)|.*)", re.MULTILINE)


@cache
def _source(module: str) -> tuple[int, frozenset[str]]:
    """A module's checksum, and the names of the modules of this package that it may import."""
    text = Path(str(sys.modules[module].__file__)).read_bytes()
    imports = [(home.decode(), re.findall(r"\w+", names.decode())) for home, names in _IMPORT.findall(text)]
    found = {module for home, names in imports for module in (home, *(f"{home}.{name}" for name in names))}
    return zlib.crc32(text), frozenset(found & sys.modules.keys())


def _digest(module: str) -> int:
    """Of a module and all that it imports. Numba itself notices a change in a function's own file only."""
    modules = {module}
    while further := {imported for name in modules for imported in _source(name)[1]} - modules:
        modules |= further
    checksums = [_source(name)[0] for name in sorted(modules)]
    return zlib.crc32(repr([*checksums, numba.config.BOUNDSCHECK]).encode())  # type: ignore[attr-defined]


@cache
def _announce(cached: bool) -> None:
    again = "Later runs skip this." if cached else "To do this only once, set NUMBA_CACHE_DIR to a writable folder."
    logging.getLogger("nearkin").warning("Compiling the search for this machine, which takes some seconds. %s", again)


class _Announcer(event.Listener):
    """Numba tells its listeners when it compiles a function, and not when it loads one from the cache."""

    def on_start(self, started: Any) -> None:
        dispatcher = started.data["dispatcher"]
        if dispatcher.py_func.__module__.startswith("nearkin.") and dispatcher.targetoptions.get("nogil"):
            _announce(dispatcher.stats.cache_path is not None)

    def on_end(self, ended: Any) -> None:
        pass


event.register("numba:compile", _Announcer())


def compiled(function: Callable[..., Any] | None = None, **options: Any) -> Any:
    """Compiles a function on first use, to run without the GIL. The machine code is kept on disk where it can be."""
    if function is None:
        return partial(compiled, **options)
    function.__qualname__ += f"_{_digest(function.__module__):08x}"  # Numba names the cache's files after this
    jit: Any = partial(numba.njit, function, nogil=True, error_model="numpy", no_cfunc_wrapper=True, **options)
    try:
        dispatcher = jit(cache=True)
    except RuntimeError:  # no folder is writable
        dispatcher = jit()

    @wraps(function)
    def call(*arguments: Any) -> Any:
        nonlocal dispatcher
        with suppress(OSError):
            try:
                return dispatcher(*arguments)
            except (EOFError, pickle.UnpicklingError):  # a damaged file, as after a power cut
                dispatcher.recompile()  # this empties the cache
                return dispatcher(*arguments)
        # The cache cannot be written or read. In the first case the function has been compiled all the same.
        dispatcher = dispatcher if dispatcher.signatures else jit()
        return dispatcher(*arguments)

    inner: Any = {"error_model": "numpy", **options}
    overload(call, jit_options=inner, strict=False)(lambda *_: function)  # so that compiled code can call it too
    return call


# For hot loops. They allocate nothing, and so pay for no reference counting on the arrays that they pass around.
kernel = partial(compiled, _nrt=False)
inlined: Callable[[Any], Any] = register_jitable(error_model="numpy", forceinline=True, _nrt=False)
"""For the parts of a kernel, which only compiled code calls."""
