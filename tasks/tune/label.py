"""The column that `--label` names: kept out of the attributes, and read as categories or as amounts."""

import numpy as np
import pyarrow as pa

from nearkin.schemas.errors import JobError
from nearkin.schemas.job.attributes import Categorical, Numeric
from nearkin.schemas.job.inputs import Rows
from nearkin.schemas.job.neighbours import NeighboursJob
from nearkin.schemas.tables import ColumnSpec
from nearkin.schemas.wording import quoted
from nearkin.tasks.common.arrays import to_numpy
from nearkin.tasks.common.database import connect
from nearkin.tasks.common.options import Options
from nearkin.tasks.ingest import ingest
from nearkin.tasks.ingest.sheet import folded
from nearkin.tasks.neighbours.attribute import Attribute
from nearkin.tasks.neighbours.attributes import encoder_for
from nearkin.tasks.neighbours.attributes.base import SIDES
from nearkin.tasks.neighbours.work import NeighboursWork
from nearkin.tasks.results.estimate import attributes_on, holds_amounts
from nearkin.tasks.tune.evidence import is_one_table
from nearkin.tasks.tune.trial import Trial
from nearkin.tasks.tune.truth import Amounts, Labels


class Label:
    def __init__(self, job: NeighboursJob, name: str, options: Options, *, categories: bool) -> None:
        self.name = name
        self.blanks = [blank for spec in attributes_on(job, name) for blank in spec.missing_value]
        self.job, self.notes = _without(job, name)
        """The job without what would give the label away."""
        values = self._read(job.target or job.source, options)
        self.is_amount = values is not None and not categories and holds_amounts(job, name, values)
        if self.is_amount:
            self.notes.append(f"The label {quoted(name)} holds amounts, so it is estimated and not matched.")
        self.scored = self.job
        """The job whose lists are scored. Sources that await their estimates have no label to learn from."""
        if job.target and values is not None and self._read(job.source, options) is None:
            alone = {"source": job.target, "target": None, "exclude": None, "exclude_self": None}
            self.scored = self.job.model_copy(update=alone)
            self.notes.append(f"The source has no {quoted(name)}, so the target's rows are compared with each other.")

    def _read(self, rows: Rows, options: Options) -> pa.Array | None:
        """None if the table has no such column, or nothing in it."""
        need = ColumnSpec(self.name, "any", "--label", self.blanks)
        with connect(options) as db:
            table = ingest(db, "labelled", rows, [need])
            [values] = table.read([need]) if self.name in table.names else [pa.nulls(0)]
        return values if values.null_count < len(values) else None

    def join(self, work: NeighboursWork) -> None:
        """Has the label read and prepared as an attribute is. No ranker is told of it."""
        spec = Numeric(type="numeric") if self.is_amount else Categorical(type="categorical")
        encoder = encoder_for(self.name, spec.model_copy(update={"missing_value": self.blanks}))
        encoder.key = "--label"
        self.attribute = Attribute(len(work.attributes), encoder, self.scored)
        work.attributes.append(self.attribute)

    def truth(self, trial: Trial) -> Labels | Amounts:
        features = trial.sources[self.attribute.s], trial.targets[self.attribute.t]
        sources, targets = (to_numpy(column.cast(pa.float64()), np.nan) for column in features)
        # A number's feature is half of it.
        return Amounts(2 * sources, 2 * targets) if self.is_amount else Labels(sources, targets)

    def check(self, trial: Trial) -> None:
        """Refuses a label from which nothing can be learnt."""
        truth = self.truth(trial)
        values, counts = np.unique(truth.targets[~np.isnan(truth.targets)], return_counts=True)
        if not len(values):
            problem = "is blank in the target, so it tells no neighbour from another"
        elif len(values) == 1:
            value = values[0] if self.is_amount else trial.prepared[self.attribute.state]["word"][0].as_py()
            problem = f"has only the value {quoted(value)} in the target, so it tells no neighbour from another"
        elif not self.is_amount and not np.isin(truth.sources, values[counts > is_one_table(self.scored)]).any():
            problem = "has no value that a source shares with another row of the target"
        else:
            return
        raise JobError(f"The label {quoted(self.name)} {problem}. Choose a column of amounts, or of groups.")


def _without(job: NeighboursJob, label: str) -> tuple[NeighboursJob, list[str]]:
    """The job without the attributes that read the label, and a note for each."""
    for key, columns in {"within": job.within, "differ": job.differ, "boost": job.boost}.items():
        if folded(label) in map(folded, columns):
            raise JobError(f"The label {quoted(label)} is in the job's `{key}`, which gives it away. Remove it there.")
    kept, notes = {}, []
    for name, spec in job.attributes.items():
        read = [need.column for side in SIDES for need in encoder_for(name, spec).needs(side)]
        if folded(label) not in map(folded, read):
            kept[name] = spec
        else:
            notes.append(f"The attribute {quoted(name)} reads the label, so it is left out.")
    if not any(spec.weight for spec in kept.values()):
        raise JobError(f"The label {quoted(label)} is the job's only attribute. Add the attributes to compare by.")
    return job.model_copy(update={"attributes": kept}), notes
