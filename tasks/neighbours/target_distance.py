"""The distance between two targets, by which `diversity` tells them apart."""

from typing import Any

import numpy as np

from nearkin.schemas.job.attributes import AttributeOptions
from nearkin.schemas.job.neighbours import NeighboursJob
from nearkin.tasks.common.options import Options
from nearkin.tasks.common.work import Tables
from nearkin.tasks.neighbours.attribute import attributes_of
from nearkin.tasks.neighbours.pairs import Pairs

_SYMMETRIC = {
    "match": {"min_soft": "equal_soft", "max_soft": "equal_soft", "under": "equal_soft"}
    | {"min_hard": "equal_hard", "max_hard": "equal_hard"},
    "coverage_of": {"target": "source"},
    "measure": {"coverage": "jaccard", "avoid": "jaccard"},
}


def _symmetric(spec: AttributeOptions) -> AttributeOptions:
    """The attribute as it applies to two targets: neither makes demands of the other, and blanks are left out."""
    update: dict[str, Any] = {"map": {}, "required": None, "missing": "skip"}
    update |= {key: others[own] for key, others in _SYMMETRIC.items() if (own := getattr(spec, key, "")) in others}
    return spec.model_copy(update=update)


class TargetDistance:
    def __init__(self, job: NeighboursJob, prepared: Tables, options: Options) -> None:
        specs = {name: _symmetric(spec) for name, spec in job.attributes.items()}
        job = job.model_copy(update={"attributes": specs, "within": [], "differ": []})
        attributes = [attribute for attribute in attributes_of(job, prepared) if attribute.weight]
        targets = prepared["target"]
        as_sources = targets.rename_columns({attribute.t: attribute.s for attribute in attributes})
        self.pairs = Pairs(job, attributes, as_sources, targets, options)

    def __call__(self, earlier: np.ndarray, later: np.ndarray) -> np.ndarray:
        """The distances between these rows of the target and those: 0 where no attribute counts."""
        return np.nan_to_num(self.pairs.totals(earlier, later))
