"""Named levels in an order."""

import numpy as np
import pyarrow as pa

from nearkin.schemas.errors import JobError
from nearkin.schemas.job.attributes import Ordinal
from nearkin.schemas.tables import Check
from nearkin.tasks.neighbours.attributes.line import LineEncoder
from nearkin.tasks.neighbours.attributes.words import Vocabulary, casefolded


class OrdinalEncoder(LineEncoder[Ordinal]):
    def __init__(self, name: str, spec: Ordinal) -> None:
        super().__init__(name, spec)
        self.levels = Vocabulary(map(casefolded, spec.levels))
        if len(self.levels) < len(spec.levels):
            raise JobError(f"{self.key}.levels has a blank or repeated level (letter case aside). List each once.")
        steps = spec.levels.values() if isinstance(spec.levels, dict) else range(len(spec.levels))
        self.positions = np.fromiter(steps, float)
        self.low, self.high = float(self.positions.min()), float(self.positions.max())

    def checks(self) -> list[Check]:
        return [
            Check(self.levels.knows, "not levels", f"Add them to {self.key}.levels in the job, or correct the rows.")
        ]

    def encode(self, values: pa.Array) -> pa.Array:
        codes = self.levels.encode(values)
        return pa.array(self.positions.take(codes, mode="clip"), mask=codes < 0)
