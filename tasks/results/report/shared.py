"""The parts that the reports of both kinds of result have."""

from nearkin import sql
from nearkin.tasks.common.database import Connection
from nearkin.tasks.results.names import Name, Names
from nearkin.tasks.results.report.page import MAX_CELLS, MAX_RANK, MAX_ROWS, Chart, Row


def count(db: Connection, table: str) -> int:
    [(rows,)] = db.rows(f"select count(*) from {table}")
    return rows


def sample(db: Connection, names: Names, k: int, columns: int) -> tuple[dict[str, Row], str]:
    """Empty rows by id, few enough for a quick page, and the words that say so."""
    size = max(1, min(MAX_ROWS, MAX_CELLS // (min(k, MAX_RANK) * columns)))
    drawn = db.rows(sql.render("report/sample", names=names.query, size=size))
    notes = []
    if (total := count(db, f"({names.query})")) > size:
        notes.append(f"To stay quick, this report holds a sample of {size:,} of the {total:,} {names.noun}s.")
        notes.append("For any other, run nearkin show.")
    if k > MAX_RANK:
        notes.append(f"Each list here stops at rank {MAX_RANK} of {k:,}.")
    return {id: Row(str(Name(id, label))) for id, label in drawn}, " ".join(notes)


def spread(db: Connection) -> Chart:
    bands = db.rows(sql.render("report/spread", bands=25))
    middles, *counts = ([band[column] for band in bands] for column in range(3))
    shares = [[100 * pairs / sum(each) for pairs in each] for each in counts]
    note = "How far away the nearest neighbour is, and how far all the listed ones are."
    series = list(zip(["rank 1", "all ranks"], shares, strict=True))
    return Chart(
        "Spread of distances", note if bands else "No pair is listed.", middles, series, "% of pairs", "distance"
    )


def listings(db: Connection, names: Names, table: str, column: str) -> Chart:
    query = sql.render("report/listings", names=names.query, table=table, column=column)
    [(total, unlisted, examples, most)] = db.rows(query)
    note = f"The {names.noun}s in the most lists. In none: {unlisted:,} of {total:,}"
    if examples:
        note += (", such as " if unlisted > len(examples) else ", namely ") + "; ".join(str(Name(*e)) for e in examples)
    labels, times = [str(Name(id, label)) for id, label, _ in most], [times for *_, times in most]
    return Chart("Listed everywhere, or nowhere", f"{note}.", labels, [("lists", times)], "lists")
