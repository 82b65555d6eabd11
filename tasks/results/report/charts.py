"""The charts that both kinds of report have. They count every row of the result."""

from nearkin import sql
from nearkin.tasks.common.database import Connection, fetch
from nearkin.tasks.results.names import Name
from nearkin.tasks.results.report.content import Bar, Chart, Link
from nearkin.tasks.results.report.lists import Lists
from nearkin.tasks.results.report.rows import RowSet

BANDS = 8
ROWS_NAMED = 8


def distances(db: Connection, table: str) -> Chart:
    bands = db.rows(sql.render("report/distances", table=table, bands=BANDS))
    firsts, pairs = (sum(band[column] for band in bands) for column in (2, 3))
    width = bands[0][1] - bands[0][0] if bands else 0
    digits = next((digits for digits in range(2, 9) if width >= 2 * 10**-digits), 3)
    bars = [
        Bar(f"{low:,.{digits}f}" + f" to {high:,.{digits}f}" * (high > low), [first / firsts, listed / pairs])
        for low, high, first, listed in bands
    ]
    note = "The share of pairs at each distance." if bars else "No pair is listed."
    return Chart("How near the lists are", note, bars, "{:.0%}", ["rank 1", "all ranks"])


def listings(db: Connection, lists: Lists) -> Chart:
    """Of lists that have `times_listed`."""
    rows = lists.members
    query = sql.render("report/listings", names=rows.names.query, most=ROWS_NAMED)
    [counts] = fetch(db, query, {"listed": lists.times_listed}).to_pylist()
    note = f"The {rows.names.noun}s in the most lists. In none: {counts['unlisted']:,} of {rows.total:,}"
    examples = [Link(Name(row["id"], row["label"]), rows.key) for row in counts["examples"]]
    note += "." if not examples else ", such as" if counts["unlisted"] > len(examples) else ", namely"
    bars = [Bar(Link(Name(row["id"], row["label"]), rows.key), [row["times"]]) for row in counts["most"]]
    return Chart("Listed everywhere, or nowhere", note, bars, examples=examples)


def loneliest(db: Connection, rows: RowSet) -> Chart:
    found = db.rows(sql.render("report/loneliest", names=rows.names.query, most=ROWS_NAMED))
    [(listing,)] = db.rows("select count(*) from result.neighbours where rank = 1")
    note = f"The {rows.key} whose nearest neighbour is farthest away." if found else "Each list starts at distance 0."
    note += f" With no neighbour: {rows.total - listing:,} of {rows.total:,}."
    bars = [Bar(Link(Name(id, label), rows.key), [distance]) for id, label, distance in found]
    return Chart("Hardest to match", note, bars, "{:,.3f}")
