"""Adds the ratings, the model and the top lists to a result that holds the neighbours."""

from dataclasses import asdict

import numpy as np
import pyarrow as pa

from nearkin import sql
from nearkin.tasks.common.database import Connection
from nearkin.tasks.common.sparse import Csr, column_counts, lengths, numbers, to_table
from nearkin.tasks.ratings.data.matrix import Matrix
from nearkin.tasks.ratings.model import Model
from nearkin.tasks.ratings.models.evidence import Evidence
from nearkin.tasks.ratings.search.searcher import Searcher, links_of
from nearkin.tasks.ratings.top_lists import top_lists

CONTENT = ("content", "profile")


def publish(
    db: Connection, matrix: Matrix, described: dict[str, pa.Table], model: Model, allowed: np.ndarray
) -> dict[str, float]:
    job, ratings, baseline = model.job, matrix.ratings, model.baseline
    db.register("coded_users", _side(matrix.users, described.get("users"), lengths(ratings), baseline.users))
    coded_items = _side(matrix.items, described.get("items"), column_counts(ratings), baseline.items)
    db.register("coded_items", coded_items.append_column("allowed", pa.array(allowed)))
    db.register("coded_ratings", to_table(ratings, "user", "item", "rating"))
    settings = {"mean": baseline.mean} | asdict(model.choices)
    own = [key for key, rows in described.items() if rows.num_columns > 1]
    db.execute(sql.render("ratings/publish", settings=settings, own=own, neighbours_of=job.neighbours_of))
    if job.recommend:
        _recommend(db, model, allowed)

    (users, items), rows = ratings.shape, {}
    for name in ("neighbours", "recommendations"):
        [(rows[name],)] = db.rows(f"select count(*) from result.{name}")
    counts = {
        "users": users,
        "items": items,
        "ratings": ratings.nnz,
        "sparsity": 1 - ratings.nnz / (users * items or 1),
    }
    return counts | ({"blank_ratings": matrix.blanks} if matrix.blanks else {}) | rows


def stored_links(db: Connection, ratings: Csr, neighbours_of: str) -> Csr:
    return links_of(db.table("from result.internal.links"), ratings.shape[neighbours_of == "items"])


def _side(ids: pa.Array, described: pa.Table | None, counts: np.ndarray, terms: np.ndarray) -> pa.Table:
    columns = {
        "code": pa.array(np.arange(len(ids), dtype=np.int32)),
        "id": ids,
        "label": pa.nulls(len(ids), pa.string()) if described is None else described.column(0),
        "ratings": pa.array(counts.astype(np.int32)),
        "baseline": pa.FixedSizeListArray.from_arrays(pa.array(terms[:-1].ravel()), terms.shape[1]),
    }
    if described is not None and described.num_columns > 1:
        columns["own"] = described.remove_column(0).to_struct_array()
    return pa.Table.from_arrays(list(columns.values()), list(columns))


def _keep(db: Connection, evidence: Evidence) -> None:
    """Reasons are worked out from these when someone asks."""
    for name, rows in {"taste": evidence.taste, "votes": evidence.votes}.items():
        db.register("entries", to_table(rows, "row", "column", "weight"))
        db.execute(f"insert into result.internal.{name} select {sql.literal(evidence.kind)}, * from entries")


def _score_from(searcher: Searcher, evidence: list[Evidence], listed: pa.Table) -> np.ndarray:
    """The part of each listed pair's score that this evidence gives."""
    scores, pairs = np.zeros(len(listed)), listed.append_column("place", pa.array(np.arange(len(listed))))
    for part in evidence:
        taste, votes = to_table(part.taste, "user", "voter", "weight"), to_table(part.votes, "voter", "item", "weight")
        found = searcher.query("votes_for", {"listed": pairs, "taste": taste, "votes": votes})
        scores[numbers(found["place"])] += numbers(found["part"])
    return scores


def _recommend(db: Connection, model: Model, allowed: np.ndarray) -> None:
    job, ratings = model.job, model.ratings
    links = stored_links(db, ratings, job.neighbours_of)
    predictor, evidence = model.predictor(links), model.evidence(links)
    for part in evidence:
        _keep(db, part)
    users = np.arange(ratings.shape[0], dtype=np.int32)
    for listed in top_lists(model.searcher, ratings, evidence, column_counts(ratings), job.recommend, users, allowed):
        if model.predicts:
            found = predictor(numbers(listed["user"]), numbers(listed["item"]))
            listed = listed.append_column("prediction", pa.array(found.damped(model.choices.damping)))
            listed = listed.append_column("support", pa.array(found.support))
        by_content = _score_from(model.searcher, [part for part in evidence if part.kind in CONTENT], listed)
        db.register("listed", listed.append_column("by_content", pa.array(by_content)))
        db.execute(sql.render("ratings/recommend", predicts=model.predicts))
