"""What a user knows about good neighbours: a label that they share, a table of good pairs, or ratings."""

from dataclasses import dataclass
from pathlib import Path

from nearkin.schemas.errors import JobError
from nearkin.schemas.job.inputs import Input
from nearkin.schemas.job.neighbours import NeighboursJob


@dataclass(frozen=True)
class Evidence:
    label: str | None = None
    pairs: str | None = None
    ratings: str | None = None
    columns: str | None = None
    """Of `pairs` or `ratings`, with commas between them."""
    categories: bool = False
    """Whether a label of numbers is matched, and not estimated."""
    holdout: float = 0.2
    seed: int = 0

    def __post_init__(self) -> None:
        rules = {
            "Give only one of --label, --pairs and --ratings.": [self.label, self.pairs, self.ratings].count(None) >= 2,
            "--columns names the columns of --pairs or --ratings. Add one of them.": self.table or not self.columns,
            "--categories says how to read --label. Add that.": self.label is not None or not self.categories,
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


def is_one_table(job: NeighboursJob) -> bool:
    """Whether a source and a target with the same id are the same thing."""
    return job.drops_self or job.model_copy(update={"exclude_self": None}).drops_self
