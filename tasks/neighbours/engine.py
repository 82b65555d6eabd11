"""`--engine auto`: estimates which engine is quicker. Both give the same rows."""

import sys
from collections.abc import Sequence

from nearkin.tasks.common.options import Options
from nearkin.tasks.neighbours.attribute import Attribute

LOAD_SECONDS = 0.45
"""To import Numba and load the compiled search."""
BUILD_SOURCES = 3
"""Building the index takes about as long as cross joining this many sources."""


class EngineChoice:
    def __init__(self, attributes: Sequence[Attribute], targets: int, options: Options) -> None:
        self.targets, self.options = targets, options
        self.pair_seconds = (4 + sum(attribute.encoder.nanoseconds for attribute in attributes)) * 1e-9
        self.source_seconds = targets * self.pair_seconds
        """What a cross join takes for one source, on one thread."""
        self.forgone = 0.0

    def takes_index(self, sources: int, k: int, again: bool) -> bool:
        """Once what the index would have saved so far, these sources included, pays for starting it."""
        if self.options.engine != "auto":
            return self.options.engine == "index"
        # A shortlisted pair costs more than a cross joined one: it is searched for, and its features are gathered.
        saving = self.source_seconds - 0.5e-6 - min(k, self.targets) * (100e-9 + 2 * self.pair_seconds)
        self.forgone += saving * max(1, sources / self.options.threads) * (1000 if again else 1)
        loading = 0.003 if "nearkin.tasks.neighbours.index.walk" in sys.modules else LOAD_SECONDS
        return self.forgone > loading + BUILD_SOURCES * self.source_seconds
