"""The report of a neighbours job."""

import numpy as np

from nearkin import sql
from nearkin.tasks.neighbours.attribute import attributes_of
from nearkin.tasks.results.names import Name
from nearkin.tasks.results.neighbours import NeighboursResult
from nearkin.tasks.results.report.page import MAX_RANK, Chart, Entry, Page
from nearkin.tasks.results.report.shared import count, listings, sample, spread

COLOURS = 10
MAX_BARS = 20


def neighbours_page(reader: NeighboursResult) -> Page:
    db, job = reader.db, reader.job
    attributes = list(job.attributes)
    rows, sampled = sample(db, reader.sources, job.k, len(attributes))
    query = sql.render("report/pairs", names=reader.targets.query, ids=rows, ranks=MAX_RANK, attributes=attributes)
    pairs = db.rows(query)

    shares = np.array([[part[3] for part in parts] for *_, parts in pairs]).reshape(len(pairs), len(attributes))
    drive = 100 * shares.sum(axis=0) / (shares.sum() or 1)
    # Each attribute that matters gets a colour, and those that matter least share the last one.
    order = [int(place) for place in np.argsort(-drive, kind="stable") if drive[place]]
    groups = [[place] for place in order]
    if len(order) > COLOURS:
        groups[COLOURS - 1 :] = [order[COLOURS - 1 :]]

    stacks = [shares[:, group].sum(axis=1).tolist() for group in groups]
    for pair, (source_id, target_id, label, distance, parts) in enumerate(pairs):
        own, other, differences, _ = zip(*parts, strict=True)
        stack = [round(distance * part[pair], 6) for part in stacks]
        shades = [d and round(d, 2) for d in differences]
        rows[source_id].cells = [value or "" for value in own]
        rows[source_id].listed.append(
            Entry(str(Name(target_id, label)), distance, stack, [v or "" for v in other], shades)
        )

    note = "Each attribute's mean share of a listed pair's distance" + (", in the sample." if sampled else ".")
    bars = order[:MAX_BARS]
    drivers = Chart(
        "What drives the ranking",
        note if bars else "No listed pair differs in any attribute.",
        [attributes[place] for place in bars],
        [("share", drive[bars].tolist())],
        "% of the distance",
        keyed=True,
    )
    facts = {"sources": "source", "targets": "target", "listed pairs": "neighbours"}
    metric = job.metric.capitalize() if isinstance(job.metric, str) else f"Minkowski (r = {job.metric:g})"
    return Page(
        subtitle=f"Each row's {job.k:,} nearest by {metric} distance",
        facts=[(name, f"{count(db, f'result.{table}'):,}") for name, table in facts.items()],
        sampled=sampled,
        caption="Its neighbours, and what makes each distance. In the table, darker cells differ more.",
        measure="distance",
        parts=[attributes[group[0]] if len(group) == 1 else "the others" for group in groups],
        columns=attributes,
        rows=list(rows.values()),
        charts=[drivers, listings(db, reader.targets, "neighbours", "target_id"), spread(db), _blanks(reader)],
    )


def _blanks(reader: NeighboursResult) -> Chart:
    attributes = attributes_of(reader.job)[: len(reader.job.attributes)]
    features = {"source": [a.s for a in attributes], "target": [a.t for a in attributes]}
    percentages = {
        side: reader.db.rows(sql.render("report/blanks", table=side, columns=columns))[0]
        for side, columns in features.items()
    }
    most = np.maximum(*percentages.values())
    bars = [place for place in np.argsort(-most, kind="stable")[:MAX_BARS] if most[place]]
    note = "A blank source value asks for nothing. A blank target value costs 1, unless the job skips it."
    series = [(side, [each[place] for place in bars]) for side, each in percentages.items()]
    labels = [attributes[place].name for place in bars]
    return Chart("Blanks", note if bars else "No attribute has a blank.", labels, series, "% of rows")
