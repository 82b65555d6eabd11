"""The report of a neighbours job."""

from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from nearkin import sql
from nearkin.schemas.errors import JobError
from nearkin.tasks.common.arrays import to_numpy
from nearkin.tasks.common.database import fetch
from nearkin.tasks.neighbours.contributions import id_column
from nearkin.tasks.neighbours.pairs import Pairs
from nearkin.tasks.results.names import Names
from nearkin.tasks.results.neighbours import NeighboursResult
from nearkin.tasks.results.report import charts
from nearkin.tasks.results.report.columns import ShownValues
from nearkin.tasks.results.report.content import Bar, Chart, Figure, ListKind
from nearkin.tasks.results.report.document import Report
from nearkin.tasks.results.report.lists import Lists, rank_notice, share_codes, stored_pairs, times_listed
from nearkin.tasks.results.report.rows import MAX_ROWS, RowSet, choice_notice, choose
from nearkin.tasks.results.report.unlisted import why_no_neighbours
from nearkin.tasks.results.shares import shares
from nearkin.tasks.results.texts import texts_query
from nearkin.tasks.results.where import ids_where

MAX_BARS = 12
DISTANCES_AT_ONCE = 2**22
NO_PICKS = "The targets near enough to be picked for this row had no `capacity` left."


class NeighboursReport:
    def __init__(self, reader: NeighboursResult, where: str | None) -> None:
        self.db, self.job, self.features, self.table = reader.db, reader.job, reader.features, reader.list_table()
        self.values = ShownValues(self.job, self.features.attributes)
        among = ids_where(self.db, "source", id_column(self.job.source), where) if where else None
        if among is not None and not len(among):
            raise JobError(f"No source meets the condition `{where}`.")
        self.sources = self._rows("source", "source" if self.job.target else "row", among)
        self.targets = self._rows("target", "target") if self.job.target else self.sources
        self.notices = choice_notice(self.sources, among, where)
        if self.job.target and (self.notices or self.targets.total > MAX_ROWS):
            self.targets.chosen = self.targets.chosen[:0]
            self.notices.append("Of the targets, it holds those in these sources' lists.")

    def _rows(self, side: str, noun: str, among: pa.Array | None = None) -> RowSet:
        return choose(self.db, f"{noun}s", Names(noun, texts_query(self.job, side, self.values.texts[side])), among)

    def build(self) -> Report:
        lists = [self._lists(table) for table in dict.fromkeys([self.table, "neighbours"])]
        lists[0].times_listed = times_listed(self.db, self.table, "target_id")
        listed = [each.pairs["member"] for each in lists]
        self.targets.load(self.db, listed)
        if self.job.target:
            self.sources.load(self.db, [])
            self.targets.chosen = self.targets.ids
        sources, targets = self._features("source", self.sources), self._features("target", self.targets)
        mean_shares = [self._split(each, sources, targets) for each in lists]
        self._explain_empty(lists, sources)
        drivers = self._drivers(mean_shares[0])

        pairs = pc.sum(lists[0].times_listed["times"], min_count=0).as_py()
        sets = [self.sources, self.targets] if self.job.target else [self.sources]
        facts = {rows.key: f"{rows.total:,}" for rows in sets} | {"listed pairs": f"{pairs:,}"}
        facts[f"{self.targets.key} in a list"] = f"{len(lists[0].times_listed) / self.targets.total:.0%}"
        others = [charts.distances(self.db, self.table), charts.listings(self.db, lists[0])]
        others += [charts.loneliest(self.db, self.sources), *self._blanks()]
        notices = self.notices + rank_notice(lists, self.job.k)
        shares_ids = bool(self.job.target) and self.job.drops_self
        return Report(self._subtitle(), facts, notices, sets, lists, [drivers, *others], shares_ids)

    def _subtitle(self) -> str:
        job = self.job
        metric = job.metric.capitalize() if isinstance(job.metric, str) else f"Minkowski (r = {job.metric:g})"
        if not job.has_picks:
            return f"Each row's {job.k:,} nearest by {metric} distance"
        keys = ", ".join(key for key in ("diversity", "boost", "at_most", "capacity") if getattr(job, key))
        return (
            f"{job.k:,} picks from each row's {job.pool_size:,} nearest by {metric} distance"
            + f", with {keys}" * bool(keys)
        )

    def _lists(self, table: str) -> Lists:
        query = f"select source_id as owner, target_id as member, * exclude (source_id, target_id) from result.{table}"
        pairs = stored_pairs(self.db, query, self.sources)
        caption = "Each cell gives its share of the distance, and is darker the more it adds."
        caption += " Shared words are marked." * any(column.marks for column in self.values.columns)
        kind = ListKind(
            table, "Nearest", caption, "distance", self.values.columns, marks_names=self.values.compares_labels
        )
        kind.scale = float(np.median(to_numpy(pairs["distance"]))) if len(pairs) else 0
        if table == "picks":
            kind = replace(kind, title="Picks", caption=f"The list that users get. {caption}", figures=self._figures())
        elif self.job.has_picks:
            kind.caption = f"The nearest, before any are picked. {caption}"
        kind.reverse_title = "Listed by" if table == self.table else None
        return Lists(kind, self.sources, self.targets, pairs)

    def _figures(self) -> list[Figure]:
        job = self.job
        optional = [
            (job.boost, Figure("boost", "boost", 3, "What the boosted columns take off the distance.", False)),
            (job.diversity, Figure("spread", "spread", 3, "The distance to the nearest earlier pick.", False)),
            (job.boost or job.diversity, Figure("score", "score", 3, "The lowest score is picked next.", False)),
        ]
        rank = Figure("neighbour_rank", "by distance", 0, "Its rank by distance alone.")
        return [rank, *(figure for is_used, figure in optional if is_used)]

    def _features(self, side: str, rows: RowSet) -> pa.Table:
        """In the order of the page's rows."""
        query = f"from result.internal.{side} semi join wanted on {side}_id = id"
        found = fetch(self.db, query, {"wanted": rows.rows.select(["id"])})
        return found.take(pc.index_in(rows.ids, found[f"{side}_id"]))

    def _split(self, lists: Lists, sources: pa.Table, targets: pa.Table) -> np.ndarray:
        """Sets each pair's shares. Returns each attribute's mean share of the pairs that are not at 0."""
        attributes, pairs = self.features.weighted, lists.pairs
        lists.shares, sums = np.zeros((len(attributes), len(pairs)), np.uint8), np.zeros(len(attributes))
        if len(pairs):
            scorer = Pairs(self.job, attributes, sources, targets, self.features.options)
            owners, members = self.sources.places(pairs["owner"]), self.targets.places(pairs["member"])
            totals, step = to_numpy(pairs["distance"]), DISTANCES_AT_ONCE // len(attributes)
            for part in (slice(start, start + step) for start in range(0, len(pairs), step)):
                apart = scorer.apart(owners[part], members[part], self.features.options.threads)
                split = shares(self.job, attributes, apart, totals[part])
                lists.shares[:, part], sums = share_codes(split), sums + split.sum(axis=1)
        return sums / (sums.sum() or 1)

    def _explain_empty(self, lists: list[Lists], sources: pa.Table) -> None:
        def without(each: Lists) -> pa.Array:
            return self.sources.chosen.filter(pc.invert(pc.is_in(self.sources.chosen, each.pairs["owner"])))

        nearest = lists[-1]
        nearest.why_empty = why_no_neighbours(self.features, sources.take(self.sources.places(without(nearest))))
        for picks in lists[:-1]:
            picks.why_empty = dict.fromkeys(without(picks).to_pylist(), NO_PICKS) | nearest.why_empty

    def _drivers(self, mean_shares: np.ndarray) -> Chart:
        """Also puts the columns that explain most first, and gives them their colours in that order."""
        columns = self.values.columns
        columns.sort(key=lambda column: 1 if column.part is None else -mean_shares[column.part])
        bars = []
        for colour, column in enumerate(columns):
            if column.part is not None and mean_shares[column.part]:
                column.colour = colour
                bars.append(Bar(column.name, [float(mean_shares[column.part])], colour))
        note = "Each attribute's mean share of a listed pair's distance" + (
            ", in this report." if self.notices else "."
        )
        note += f" These are the first {MAX_BARS} of {len(bars)}." * (len(bars) > MAX_BARS)
        note = note if bars else "No listed pair differs in any attribute."
        return Chart("What drives the ranking", note, bars[:MAX_BARS], "{:.1%}")

    def _blanks(self) -> list[Chart]:
        attributes = self.features.attributes[: len(self.job.attributes)]
        features = {"source": [a.s for a in attributes], "target": [a.t for a in attributes]}
        sides = list(features) if self.job.target else ["target"]
        blank = [self.db.rows(sql.render("report/blanks", table=side, columns=features[side]))[0] for side in sides]
        bars = [Bar(a.name, own) for a, *own in zip(attributes, *blank, strict=True) if any(own)]
        bars.sort(key=lambda bar: -max(bar.values))
        note = "A blank source value asks for nothing. A blank target value costs 1, unless the job skips it."
        return [Chart("Blanks", note, bars[:MAX_BARS], "{:.1%}", sides if self.job.target else [])] if bars else []
