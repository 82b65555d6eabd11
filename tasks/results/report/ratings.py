"""The report of a ratings job."""

import json

import pyarrow as pa
import pyarrow.compute as pc

from nearkin import sql
from nearkin.schemas.errors import Faults, JobError
from nearkin.tasks.neighbours.attribute import column_text
from nearkin.tasks.results.names import Names
from nearkin.tasks.results.ratings import RatingsResult
from nearkin.tasks.results.report import charts
from nearkin.tasks.results.report.content import Bar, Chart, Figure, ListKind, ValueColumn
from nearkin.tasks.results.report.document import Report
from nearkin.tasks.results.report.lists import LEAST_RANKS, Lists, rank_notice, ranks_held, stored_pairs, times_listed
from nearkin.tasks.results.report.rows import RowSet, choice_notice, choose
from nearkin.tasks.results.where import ids_where

USERS_AT_ONCE = 2_000
MOST_ITEM_COLUMNS = 6
BASIS = Figure(
    "basis",
    "basis",
    meaning="What the figure rests on: `ratings`, the items' `content` or a `blend` of both. A `trending` item is"
    " popular of late. A `popular` one only fills a list that would be short.",
)
PREDICTION = Figure("prediction", "prediction", 1, "The rating that this user is expected to give.")
SUPPORT = Figure("support", "support", 0, "How many neighbours' ratings the prediction rests on. 0: only on averages.")


class RatingsReport:
    def __init__(self, reader: RatingsResult, where: str | None) -> None:
        self.reader, self.db, self.job = reader, reader.db, reader.job
        self.verb = "rated" if self.job.ratings.explicit else "chosen"
        among = self._meeting(where) if where else {}
        label = self.job.items and self.job.items.label
        own = [name for name in self.db.types("from result.items") if name not in ("item_id", "label", label)]
        self.item_columns = [ValueColumn(name, place, place) for place, name in enumerate(own[: 1 + MOST_ITEM_COLUMNS])]
        self.users = self._rows("user", ["ratings"], among.get("user"))
        self.items = self._rows("item", [column.name for column in self.item_columns], among.get("item"))
        self.items.order = "text0::bigint desc, id"
        self.notices = [
            n for rows in (self.users, self.items) for n in choice_notice(rows, among.get(rows.names.noun), where)
        ]

    def _meeting(self, where: str) -> dict[str, pa.Array]:
        """The condition chooses among the users, the items or both, as far as they have its columns."""
        found, faults = {}, Faults()
        for noun in ("user", "item"):
            with faults:
                found[noun] = ids_where(self.db, f"{noun}s", f"{noun}_id", where)
        if not found:
            faults.raise_any()
        if not any(map(len, found.values())):
            raise JobError(f"No {' or '.join(found)} meets the condition `{where}`.")
        return found

    def _rows(self, noun: str, columns: list[str], among: pa.Array | None) -> RowSet:
        texts = [column_text(f"{noun}s", column) for column in columns]
        query = sql.render("results/names", table=f"{noun}s", id=f"{noun}_id", label="label", texts=texts)
        rows = choose(self.db, f"{noun}s", Names(noun, query), among)
        rows.details = {"ratings": 0} if noun == "user" else {}
        return rows

    def build(self) -> Report:
        job, similar = self.job, self._similar()
        lists = [*([self._recommended()] if job.recommend else []), similar, self._history()]
        sets = [self.users, self.items] if job.recommend or job.neighbours_of == "users" else [self.items, self.users]
        for rows in sets:
            rows.load(self.db, [each.pairs["member"] for each in lists if each.members is rows])
        for each in lists:
            each.why_empty = self._why_empty(each)
        [(counts,)] = self.db.rows("select counts from result.runs order by run desc limit 1")
        counts = json.loads(counts)
        facts = {name: f"{counts[name]:,}" for name in ("users", "items", "ratings")}
        facts["sparsity"] = f"{counts['sparsity']:.2%}"
        subtitle = f"Neighbours of {job.neighbours_of}" + (
            f" by {job.measure.replace('_', ' ')}" if job.measure else ""
        )
        subtitle += f", and each user's top {job.recommend:,}" * bool(job.recommend)
        figures = [charts.listings(self.db, lists[0]), charts.distances(self.db, "neighbours")]
        figures += [self._activity("user"), self._activity("item")]
        notices = self.notices + rank_notice(lists[:1], job.recommend or job.k)
        return Report(subtitle, facts, notices, sets, lists, figures)

    def _recommended(self) -> Lists:
        users = self.users.chosen.to_pylist()
        parts = [users[start : start + USERS_AT_ONCE] for start in range(0, len(users) or 1, USERS_AT_ONCE)]
        pairs = pa.concat_tables(map(self.reader.reasons, parts)).rename_columns(
            {"user_id": "owner", "item_id": "member"}
        )
        pairs = pairs.filter(pc.field("rank") <= ranks_held(self.users))
        figures = [Figure("reason", "why"), *[PREDICTION, SUPPORT] * self.job.ratings.explicit, BASIS]
        caption = "What this user is recommended, and why. Scores compare only within one list."
        kind = ListKind("recommended", "Recommended", caption, "score", self._of_members(), figures, "Recommended to")
        times = times_listed(self.db, "recommendations", "item_id")
        return Lists(kind, self.users, self.items, pairs, times_listed=times)

    def _similar(self) -> Lists:
        of_items = self.job.neighbours_of == "items"
        rows, raters = (self.items, "users") if of_items else (self.users, "items")
        query = (
            "select source_id as owner, target_id as member, * exclude (source_id, target_id) from result.neighbours"
        )
        pairs = stored_pairs(self.db, query, rows)
        figures = [Figure("overlap", "overlap", 0, f"How many {raters} the two have in common.")]
        figures += [BASIS] * ("basis" in pairs.column_names)
        caption = f"The {rows.key} most like it."
        caption += f" The report holds the first {ranks_held(rows)} of {self.job.k}." * (self.job.k > ranks_held(rows))
        kind = ListKind("similar", f"Similar {rows.key}", caption, "distance", self.item_columns * of_items, figures)
        lists = Lists(kind, rows, rows, pairs)
        if not self.job.recommend:
            kind.reverse_title, lists.times_listed = "Listed by", times_listed(self.db, "neighbours", "target_id")
        return lists

    def _history(self) -> Lists:
        pairs = stored_pairs(self.db, sql.render("report/history", most=LEAST_RANKS), self.users)
        caption = f"Up to {LEAST_RANKS} of the items that this user has {self.verb}, the highest first."
        kind = ListKind("history", self.verb.capitalize(), caption, "rating", self._of_members(), digits=None)
        return Lists(kind, self.users, self.items, pairs)

    def _of_members(self) -> list[ValueColumn]:
        return [ValueColumn(column.name, None, column.other) for column in self.item_columns]

    def _why_empty(self, lists: Lists) -> dict[str, str]:
        rows, noun = lists.owners.rows, lists.owners.names.noun
        rows = rows.filter(pc.invert(pc.is_in(rows["id"], lists.pairs["owner"])))
        unrated = f"This {noun} has no ratings."
        if lists.kind.key == "recommended":
            unrated = rated = "Every item that may be recommended is one that this user has, or is excluded."
        else:
            rated = (
                f"No other {noun} shares at least {self.job.min_overlap:,} ratings with it (`min_overlap`)"
                " and has a distance to it by the job's measure."
            )
        counts = zip(rows["id"].to_pylist(), rows["text0"].to_pylist(), strict=True)
        return {id: unrated if ratings == "0" else rated for id, ratings in counts}

    def _activity(self, noun: str) -> Chart:
        bands = self.db.rows(sql.render("report/activity", table=f"{noun}s"))
        bars = [Bar(f"{low:,}" if low == high else f"{low:,} to {high:,}", [count]) for low, high, count in bands]
        note = f"How many {noun}s have how many ratings. The fewer ratings, the less sure the lists."
        return Chart(f"Ratings for each {noun}", note, bars)
