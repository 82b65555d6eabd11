"""What a user knows about good neighbours: a label that they share, a table of good pairs, or ratings."""

from dataclasses import dataclass
from pathlib import Path

from nearkin.schemas.errors import JobError
from nearkin.schemas.job.inputs import Input
from nearkin.schemas.job.neighbours import NeighboursJob
from nearkin.schemas.wording import quoted
from nearkin.tasks.ingest.sheet import folded
from nearkin.tasks.neighbours.attributes import encoder_for
from nearkin.tasks.neighbours.attributes.base import SIDES


@dataclass(frozen=True)
class Evidence:
    label: str | None = None
    pairs: str | None = None
    ratings: str | None = None
    columns: str | None = None
    """Of `pairs` or `ratings`, with commas between them."""
    holdout: float = 0.2
    seed: int = 0

    def __post_init__(self) -> None:
        rules = {
            "Give only one of --label, --pairs and --ratings.": [self.label, self.pairs, self.ratings].count(None) >= 2,
            "--columns names the columns of --pairs or --ratings. Add one of them.": self.table or not self.columns,
            "--holdout must lie between 0 and 1, such as 0.2.": 0 < self.holdout < 1,
        }
        if faults := [rule for rule, met in rules.items() if not met]:
            raise JobError(*faults)

    @property
    def given(self) -> bool:
        return self.label is not None or self.table is not None

    @property
    def option(self) -> str:
        return "--label" if self.label is not None else "--pairs" if self.pairs else "--ratings"

    @property
    def table(self) -> Input | None:
        path = self.pairs or self.ratings
        return Input(path=path if "://" in path else str(Path(path).resolve())) if path else None


def without_label(job: NeighboursJob, label: str | None) -> tuple[NeighboursJob, list[str]]:
    """The job without the attributes that read the label, which would give the answer away, and their names."""
    if label is None:
        return job, []
    for key, columns in {"within": job.within, "differ": job.differ, "boost": job.boost}.items():
        if folded(label) in map(folded, columns):
            raise JobError(f"The label {quoted(label)} is in the job's `{key}`, which gives it away. Remove it there.")
    names = [
        name
        for name, spec in job.attributes.items()
        if any(folded(need.column) == folded(label) for side in SIDES for need in encoder_for(name, spec).needs(side))
    ]
    others = {name: spec for name, spec in job.attributes.items() if name not in names}
    if not any(spec.weight for spec in others.values()):
        raise JobError(f"The label {quoted(label)} is the job's only attribute. Add the attributes to compare by.")
    return job.model_copy(update={"attributes": others}), names


def is_one_table(job: NeighboursJob) -> bool:
    """Whether a source and a target with the same id are the same thing."""
    return job.drops_self or job.model_copy(update={"exclude_self": None}).drops_self
