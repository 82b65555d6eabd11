"""Top lists with their reasons: a user's stored list, or a new one for a basket. Threads may share all of it."""

import warnings
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import lru_cache
from itertools import pairwise
from numbers import Real
from typing import Any

import numpy as np
import pyarrow as pa

from nearkin import sql
from nearkin.schemas.errors import JobError
from nearkin.schemas.job.common import MAX_K
from nearkin.schemas.job.ratings import MAX_RATING
from nearkin.schemas.tables import ColumnSpec
from nearkin.schemas.wording import listed
from nearkin.tasks.common.arrays import whole
from nearkin.tasks.common.database import Connection
from nearkin.tasks.common.rounding import DECIMALS
from nearkin.tasks.common.sparse import Csr, numbers
from nearkin.tasks.ingest.parsing.values import Style
from nearkin.tasks.ratings.basket import Baskets
from nearkin.tasks.ratings.data.matrix import codes_of
from nearkin.tasks.ratings.data.reading import COUNT, RATING
from nearkin.tasks.ratings.fitted import Fitted
from nearkin.tasks.ratings.lists.top_lists import BASES
from nearkin.tasks.ratings.reasons import Reasons
from nearkin.tasks.results.once import once
from nearkin.tasks.results.where import ids_where
from nearkin.tasks.validate import read_validated_row

Items = Mapping[Any, Any] | Iterable[Any] | str | int
"""Ids, or ratings by id."""
CONDITIONS_KEPT = 64
_SCHEMA = pa.schema(
    {"rank": "int32", "item_id": "string", "label": "string", "score": "float64"}
    | {"prediction": "float64", "support": "int32", "basis": "string", "reason": "string"}
)


class StoredLists:
    def __init__(self, fitted: Fitted, db: Connection) -> None:
        self.fitted, self.db, self.reasons, self.calls = fitted, db, Reasons(fitted), 0

    def of_users(self, users: Sequence[str]) -> pa.Table:
        """Their rows of `recommendations`, with `label` and `reason`."""
        return self._explained(self.db.table(sql.render("ratings/stored_lists", users=users)))

    def of_user(self, user: str) -> pa.Table:
        """After the first call, all lists are kept in memory."""
        self.calls += 1
        if self.calls == 1:
            return self.of_users([user])
        rows, spans = self._all
        return self._explained(rows[slice(*spans.get(user, (0, 0)))])

    @once
    def _all(self) -> tuple[pa.Table, dict[str, tuple[int, int]]]:
        rows = self.db.table(sql.render("ratings/stored_lists", users=None)).combine_chunks()
        edges = _edges(rows)
        return rows, dict(zip(rows["user_id"].take(edges[:-1]).to_pylist(), pairwise(edges.tolist()), strict=True))

    def _explained(self, rows: pa.Table) -> pa.Table:
        users, items, scores, reasons = numbers(rows["user"]), numbers(rows["item"]), numbers(rows["score"]), []
        for start, stop in pairwise(_edges(rows)):
            voters = {kind: _row(taste, users[start]) for kind, taste in self.fitted.tastes.items()}
            own = dict(zip(*(part.tolist() for part in _row(self.fitted.ratings, users[start])), strict=True))
            reasons += self.reasons(voters, own, items[start:stop], scores[start:stop])
        added = {"label": self.fitted.items["label"].take(items), "reason": pa.array(reasons, pa.string())}
        return pa.table({name: added[name] if name in added else rows[name] for name in ["user_id", *_SCHEMA.names]})


class BasketLists:
    def __init__(self, fitted: Fitted, db: Connection, reasons: Reasons, id_of: Callable[[str], str | None]) -> None:
        """`id_of` finds an item by its label."""
        self.fitted, self.job, self.db, self.reasons, self.id_of = fitted, fitted.job, db, reasons, id_of
        self.ids, self.labels = whole(fitted.items["id"]), whole(fitted.items["label"])
        self.codes = {id: code for code, id in enumerate(self.ids.to_pylist())}
        self.baskets, self.bases = Baskets(fitted), pa.array(BASES)
        self.meeting = lru_cache(CONDITIONS_KEPT)(self._meeting)

    def __call__(self, items: Items, k: int | None, where: str | None) -> pa.Table:
        k = self.job.recommend if k is None else k
        if not (isinstance(k, int | np.integer) and 1 <= k <= MAX_K):
            raise JobError(f"k is {k}. Give a whole number from 1 to {MAX_K:,}.")
        given = self._coded(items)
        codes = np.array(sorted(given), np.int32)
        ratings = np.array([given[code] for code in codes.tolist()], float)
        (_, found, ranks, scores), bases, predictions, tastes = self.baskets(
            codes, ratings, int(k), self.meeting(where) if where else None
        )
        voters = {kind: (taste.indices, taste.data) for kind, taste in sorted(tastes.items())}
        own = {code: rating for code, rating in given.items() if rating is not None}
        places, blank = pa.array(found), [None] * len(found)
        columns = [ranks, self.ids.take(places), self.labels.take(places), scores.round(DECIMALS)]
        columns += (
            [predictions.damped(self.fitted.choices.damping), predictions.support] if predictions else [blank] * 2
        )
        columns += [self.bases.take(bases), self.reasons(voters, own, found, scores)]
        return pa.Table.from_arrays(columns, schema=_SCHEMA)

    def _meeting(self, where: str) -> np.ndarray:
        return codes_of(self.ids, ids_where(self.db, "items", "item_id", where)) >= 0

    def _coded(self, items: Items) -> dict[int, float | None]:
        """Each known item's rating or count. The unknown ones are named in a warning."""
        explicit = self.job.ratings.explicit
        if not hasattr(items, "keys"):
            ids = [items] if isinstance(items, str) or not isinstance(items, Iterable) else items
            items = dict.fromkeys(ids) if explicit else Counter(ids)
        given, unknown = {}, []
        for item, value in dict(items).items():  # type: ignore[arg-type]
            code = self.codes.get(id := str(item))
            if code is None and (code := self.codes.get(self.id_of(id))) is None:
                unknown.append(id)
            elif (rating := self._rating(id, value)) != 0 or explicit:
                given[code] = rating if explicit else rating or 1
        if unknown:
            outcome = "They are passed over." if len(unknown) > 1 else "It is passed over."
            outcome = outcome if given else "These are the popular items instead."
            warnings.warn(f"The result has no item {listed(unknown)}. {outcome}", stacklevel=5)
        return given

    def _rating(self, id: str, value: object) -> float | None:
        least = -MAX_RATING if self.job.ratings.explicit else 0
        if value is None or (isinstance(value, Real) and least <= float(value) <= MAX_RATING):
            return None if value is None else float(value)
        spec = ColumnSpec(f"item {id}", "number", "recommend", checks=[RATING if least else COUNT])
        return read_validated_row([(spec, value, [Style("."), Style(",")])])[0][0].as_py()


def _edges(rows: pa.Table) -> np.ndarray:
    """Where each user's rows start, and where the last one's end."""
    return np.flatnonzero(np.diff(numbers(rows["user"]), prepend=-1, append=-1))


def _row(rows: Csr, row: int) -> tuple[np.ndarray, np.ndarray]:
    own = slice(rows.indptr[row], rows.indptr[row + 1])
    return rows.indices[own], rows.data[own]
