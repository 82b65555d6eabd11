"""The report of a ratings job."""

from nearkin import sql
from nearkin.tasks.results.names import Names, named
from nearkin.tasks.results.ratings import RatingsResult
from nearkin.tasks.results.report.page import MAX_RANK, Chart, Entry, Page, Row
from nearkin.tasks.results.report.shared import count, listings, sample, spread


def ratings_page(reader: RatingsResult) -> Page:
    db, job = reader.db, reader.job
    users, items, ratings = (count(db, f"result.{table}") for table in ("users", "items", "ratings"))
    facts = [("users", f"{users:,}"), ("items", f"{items:,}"), ("ratings", f"{ratings:,}")]
    facts.append(("sparsity", f"{1 - ratings / (users * items):.2%}"))
    subtitle = f"Neighbours of {job.neighbours_of}" + (f" by {job.measure.replace('_', ' ')}" if job.measure else "")
    charts = [_activity(reader, reader.users), _activity(reader, reader.items), spread(db)]

    if job.recommend:
        rows, sampled = sample(db, reader.users, job.recommend, columns=5)
        parts = _recommendations(reader, rows)
        caption, measure = "What is recommended to this user, and why.", "score"
        columns = ["prediction", "support", "basis", "why"]
        charts.append(listings(db, reader.items, "recommendations", "item_id"))
    else:
        rows, sampled = sample(db, reader.sources, job.k, columns=5)
        query = sql.render("report/overlaps", names=reader.targets.query, ids=rows, ranks=MAX_RANK)
        for source_id, target_id, label, distance, overlap in db.rows(query):
            rows[source_id].listed.append(Entry(named(target_id, label), distance, [distance], [f"{overlap:,}"]))
        caption, measure = "Its neighbours, and how many ratings each shares with it.", "distance"
        parts, columns = ["distance"], ["overlap"]
        charts.append(listings(db, reader.targets, "neighbours", "target_id"))
    return Page(subtitle, facts, sampled, caption, measure, parts, columns, list(rows.values()), charts)


def _recommendations(reader: RatingsResult, rows: dict[str, Row]) -> list[str]:
    """Fills in the users' lists, and returns the bases that occur in them. A bar has the colour of its basis."""
    listed = [row for row in reader.stored.reasons(list(rows)).to_pylist() if row["rank"] <= MAX_RANK]
    bases = sorted({row["basis"] for row in listed}, reverse=True)
    for row in listed:
        predicted = ["", ""] if row["prediction"] is None else [f"{row['prediction']:.1f}", f"{row['support']:,}"]
        parts = [row["score"] if basis == row["basis"] else 0 for basis in bases]
        entry = Entry(
            named(row["item_id"], row["label"]), row["score"], parts, [*predicted, row["basis"], row["reason"]]
        )
        rows[row["user_id"]].listed.append(entry)
    return bases


def _activity(reader: RatingsResult, names: Names) -> Chart:
    bands = reader.db.rows(sql.render("report/activity", table=f"{names.noun}s"))
    labels = [f"{low:,}" if low == high else f"{low:,} to {high:,}" for low, high, _ in bands]
    note = f"How many {names.noun}s have how many ratings. The fewer ratings, the less sure the neighbours."
    nouns = f"{names.noun}s"
    return Chart(f"Ratings for each {names.noun}", note, labels, [(nouns, [n for *_, n in bands])], nouns)
