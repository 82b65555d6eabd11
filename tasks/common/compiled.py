"""Numba compilation with a cache that is never stale. Import this only where a compiled search is certain to run."""

import zlib
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path
from typing import Any

import numba
from numba.core.caching import FunctionCache
from numba.core.runtime import rtsys


@cache
def _digest(folder: Path) -> int:
    return zlib.crc32(b"".join(path.read_bytes() for path in sorted(folder.glob("*.py"))))


class _Cache(FunctionCache):
    def load_overload(self, sig: Any, target_context: Any) -> Any:
        """Numba's own first imports its whole compiler, which takes a quarter of a second and is seldom needed."""
        rtsys.initialize(target_context)
        with self._guard_against_spurious_io_errors():
            return self._load_overload(sig, target_context)


def compiled(function: Callable[..., Any] | None = None, **options: Any) -> Any:
    """Compiles a function on first use, without the GIL, and keeps the machine code on disk."""
    if function is None:
        return partial(compiled, **options)
    # Numba notices a change in a function's own file only. Naming the cache for the whole folder covers its callees.
    function.__qualname__ += f"_{_digest(Path(function.__code__.co_filename).parent):08x}"
    dispatcher: Any = numba.njit(function, nogil=True, error_model="numpy", **options)
    dispatcher._cache = _Cache(function)
    return dispatcher


# For hot loops. They allocate nothing, and so pay for no reference counting on the arrays that they pass around.
kernel = partial(compiled, _nrt=False)
inlined = numba.njit(error_model="numpy", forceinline=True, _nrt=False)  # type: ignore[call-overload]
