"""A few thousand of a job's rows, prepared as a run prepares them, to measure its attributes on."""

import numpy as np
import pyarrow as pa

from nearkin import sql
from nearkin.schemas.job.attributes import Numeric, Text
from nearkin.schemas.job.neighbours import NeighboursJob
from nearkin.schemas.tables import ColumnSpec
from nearkin.tasks.common.arrays import to_numpy
from nearkin.tasks.common.database import connect, fetch
from nearkin.tasks.common.options import Options
from nearkin.tasks.ingest import ROW, Table
from nearkin.tasks.neighbours.attribute import Attribute
from nearkin.tasks.neighbours.attributes import encoder_for
from nearkin.tasks.neighbours.attributes.base import Side
from nearkin.tasks.neighbours.attributes.numeric import halves
from nearkin.tasks.neighbours.work import NeighboursWork
from nearkin.tasks.tune.scales import choose_scale
from nearkin.tasks.tune.trial import Trial, changed, without_picks

MOST_ROWS, LEAST_ROWS = 4_000, 400
"""Of one table. Two tables give the same share of their rows, within these limits."""
SEED = 7_309_475
"""Not 0 or 42: a generated column may hold those seeds' very numbers, and the sample would be its lowest rows."""


def sampled(job: NeighboursJob, options: Options) -> tuple[NeighboursJob, Trial]:
    """The job without its rules and with a `scale` where one is called for, and a sample of its rows."""
    free = changed(without_picks(job), {name: {"required": None} for name in job.attributes})
    free = free.model_copy(update={"within": [], "differ": [], "exclude": None})
    with connect(options) as db:
        work = NeighboursWork(free, db, options)
        work.ingest()
        work.validate()
        target = work.tables["target" if job.target else "source"]
        extremes = _choose_scales(work, target, job)
        share = MOST_ROWS / max(work.tables[side].rows for side in ("source", "target") if side in work.tables)
        _thin(work, target, "target", share, extremes)
        if job.target:
            _thin(work, work.tables["source"], "source", share, [])
        prepared = work.prepare()
        sources = pa.concat_tables(work.partitions())
    specs = {attribute.name: attribute.spec for attribute in work.attributes}
    return free.model_copy(update={"attributes": specs}), Trial(sources, prepared, options)


def _choose_scales(work: NeighboursWork, target: Table, job: NeighboursJob) -> list[int]:
    """Sets the scales that the job leaves open. Returns the rows that the attributes' ranges depend on."""
    extremes: list[int] = []
    for place, attribute in enumerate(work.attributes):
        needs = [need for need in attribute.needs("target") if need.kind in ("number", "date", "endpoint")]
        for column in target.read(needs) if needs else []:
            rows, values = np.flatnonzero(to_numpy(column.is_valid())), halves(column.drop_null())
            extremes += rows[[values.argmin(), values.argmax()]].tolist() if len(rows) else []
            spec = job.attributes[attribute.name]
            # A range, a hard match or a number for `required` was chosen with the present scale in mind.
            if isinstance(spec, Numeric) and spec.match.endswith("soft") and not (spec.range or spec.required):
                scale = choose_scale(values * 2, may_take_logs=spec.type == "numeric")
                if "scale" not in spec.model_fields_set and scale != spec.scale:
                    scaled = attribute.spec.model_copy(update={"scale": scale})
                    work.attributes[place] = Attribute(place, encoder_for(attribute.name, scaled), work.job)
    return extremes


def _thin(work: NeighboursWork, table: Table, side: Side, share: float, kept: list[int]) -> None:
    """Removes all but this share of the table's rows, and those at the places `kept`."""
    count = max(round(share * table.rows), LEAST_ROWS)
    if count >= table.rows:
        return
    lots = np.random.default_rng(SEED).random(table.rows)
    # Two random samples of large tables would hold no row's match, so rows with like names are drawn together.
    if work.job.target and (name := next((a for a in work.attributes if isinstance(a.spec, Text)), None)):
        texts = pa.table({"text": name.encoder.combine(table.read(name.needs(side)))})
        drawn = to_numpy(fetch(work.db, sql.render("tune/name_lots"), {"texts": texts})[0], np.nan)
        lots = np.where(np.isnan(drawn), lots, drawn)
    removed = np.setdiff1d(np.argpartition(lots, count)[count:], np.unique(kept), assume_unique=True)
    [rows] = table.read([ColumnSpec(ROW, "any", side)])
    table.remove(to_numpy(rows)[removed])
