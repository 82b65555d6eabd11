"""Explains any pair of a neighbours result, listed or not, from its stored features."""

from nearkin import sql
from nearkin.tasks.neighbours.contributions import contribution_values
from nearkin.tasks.neighbours.picks.verdict import PickVerdict, verdict
from nearkin.tasks.neighbours.ranker import NeighboursRanker
from nearkin.tasks.results.features import StoredFeatures
from nearkin.tasks.results.once import once
from nearkin.tasks.results.pair import Pair


class Explainer:
    def __init__(self, features: StoredFeatures) -> None:
        self.features, self.job, self.db = features, features.job, features.db
        # A Python function lives as long as the cursor that registered it, which a thread's own cursor may not.
        self._functions = self.db.cursor()
        for attribute in features.attributes:
            attribute.encoder.register(self._functions)
        values = contribution_values(self.job, features.attributes)
        pair = "(select $1 as source_id, $2 as target_id)"
        self._contributions = sql.render("neighbours/contributions", listed=pair, live=True, **values)

    def explain(self, source_id: str, target_id: str) -> Pair:
        """Both ids must be known."""
        ids = {"source_id": source_id, "target_id": target_id}
        with self.db.cursor() as db:
            db.execute("use result")
            [(*_, is_self, is_excluded)] = db.rows(sql.render("neighbours/rules", job=self.job, **ids))
            rows = db.table(self._contributions, [source_id, target_id])
        [(rank, _, cut)] = self.db.rows(sql.render("results/standing", **ids))
        distance, farthest = rows["total"][0].as_py(), self.job.max_distance
        rules = {
            a.requirement: drops for a, drops in zip(self.features.attributes, rows["dropped"].to_pylist(), strict=True)
        } | {
            "exclude_self": is_self,
            "exclude": is_excluded,
            "max_distance": distance is not None and farthest is not None and distance > farthest,
            "nothing counts": distance is None,
        }
        attributes = rows.drop_columns(["dropped", "total"]).slice(0, len(self.job.attributes))
        pick = self._pick(source_id, target_id) if self.job.has_picks else None
        dropped_by = [rule for rule, drops in rules.items() if drops]
        return Pair(source_id, target_id, distance, rank, cut, dropped_by, attributes, pick)

    @once
    def _ranker(self) -> NeighboursRanker:
        return self.features.ranker()

    def _pick(self, source_id: str, target_id: str) -> PickVerdict:
        source = self.db.table("from result.internal.source where source_id = ?", [source_id])
        [(row,)] = self.db.rows("select rowid from result.internal.target where target_id = ?", [target_id])
        picks = self.db.table("from result.picks where source_id = ? order by rank", [source_id])
        holders = "select source_id from result.picks where target_id = ? order by score, source_id"
        listed_by = [id for (id,) in self.db.rows(holders, [target_id])] if self.job.capacity else []
        assert self._ranker.picker
        pool = self._ranker.nearest(source, self.job.pool_size)
        return verdict(self.job, self._ranker.picker, pool, picks, row, listed_by)
