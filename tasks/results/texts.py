"""SQL that gives a stored row's values as text, for people to read."""

from collections.abc import Sequence

from nearkin import sql
from nearkin.schemas.job.neighbours import NeighboursJob
from nearkin.tasks.neighbours.attribute import Attribute, column_text
from nearkin.tasks.neighbours.contributions import id_column


def attribute_text(attribute: Attribute, side: str, columns: Sequence[str]) -> str:
    """The attribute's value in the table `source` or `target`, from these of its columns."""
    return attribute.encoder.shown([column_text(side, column) for column in columns])


def texts_query(job: NeighboursJob, side: str, texts: Sequence[str] = ()) -> str:
    """The query for `id`, `label` and these texts (`text0`, `text1`, ...) of the source or the target."""
    rows = getattr(job, side) or job.source
    return sql.render("results/names", table=side, id=id_column(rows), label=rows.label, texts=texts)
