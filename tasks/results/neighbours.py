"""The reader of a neighbours result."""

from nearkin.schemas.job.neighbours import NeighboursJob
from nearkin.tasks.common.database import Connection
from nearkin.tasks.common.options import Options
from nearkin.tasks.results.explain import Explainer
from nearkin.tasks.results.features import StoredFeatures
from nearkin.tasks.results.names import Names
from nearkin.tasks.results.once import once
from nearkin.tasks.results.pair import Pair
from nearkin.tasks.results.query import Queries
from nearkin.tasks.results.texts import texts_query


class NeighboursResult:
    """Each part is made when it is first needed, so that opening a result is quick."""

    def __init__(self, job: NeighboursJob, db: Connection, options: Options) -> None:
        self.job, self.db = job, db
        self.features = StoredFeatures(job, db, options)

    @once
    def sources(self) -> Names:
        return Names("source", texts_query(self.job, "source"))

    @once
    def targets(self) -> Names:
        return Names("target", texts_query(self.job, "target"))

    @once
    def queries(self) -> Queries:
        return Queries(self.features)

    @once
    def _explainer(self) -> Explainer:
        return Explainer(self.features)

    def explain(self, source_id: str, target_id: str) -> Pair:
        return self._explainer.explain(source_id, target_id)

    def list_table(self, neighbours: bool = False) -> str:
        """The table that holds the lists that users get, unless the plain `neighbours` are asked for."""
        return "picks" if self.job.has_picks and not neighbours else "neighbours"
