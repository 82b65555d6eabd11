"""How the explanation of a pair is laid out and worded."""

from typing import Any

from rich.progress_bar import ProgressBar

from nearkin.display.cells import Cells, cell, decimal, text
from nearkin.display.texts import text_attributes, text_cells
from nearkin.display.view import View
from nearkin.schemas.job import Job
from nearkin.schemas.job.neighbours import NeighboursJob
from nearkin.schemas.job.ratings import RatingsJob
from nearkin.schemas.wording import listed
from nearkin.tasks.neighbours.attributes.base import SIDES
from nearkin.tasks.neighbours.picks.verdict import PickVerdict
from nearkin.tasks.results.names import Name
from nearkin.tasks.results.pair import Pair

RATINGS_SHOWN = 20


def pair_view(pair: Pair, source: Name, target: Name, job: Job) -> View:
    title = f"{source} and {target}"
    if isinstance(job, RatingsJob):
        return _ratings_view(pair, title, "user" if job.neighbours_of == "items" else "item")
    verdicts = [_verdict(pair, "whose id comes first"), *_pick_verdict(pair, job)]
    rows, texts = pair.attributes.to_pylist(), text_attributes(job)
    own, other = (
        {row["attribute"]: row[f"{side}_value"] for row in rows if row["attribute"] in texts} for side in SIDES
    )
    cells = text_cells(own, other.values()), text_cells(other, own.values())
    return View(title, [_attribute(row, *cells) for row in rows], verdicts)


def _ratings_view(pair: Pair, title: str, rater: str) -> View:
    rows: list[Cells] = [
        {rater: text(Name(id, label), "cyan"), "source": text(f"{own:g}"), "target": text(f"{other:g}")}
        for id, label, own, other in map(dict.values, pair.attributes[:RATINGS_SHOWN].to_pylist())
    ]
    overlap = len(pair.attributes)
    shown = f", the first {RATINGS_SHOWN} shown" if overlap > RATINGS_SHOWN else ""
    verdict = _verdict(pair, "which shares more ratings or whose id comes first")
    return View(title, rows, [f"Overlap {overlap:,}{shown}. {verdict}"])


def _attribute(row: dict[str, Any], source_texts: Cells, target_texts: Cells) -> Cells:
    name, share = row["attribute"], row["share"]
    bar = ProgressBar(total=100, completed=round(100 * share), width=12, finished_style="bar.complete")
    return {
        "attribute": text(name, "cyan"),
        "source": source_texts.get(name) or cell(row["source_value"]),
        "target": target_texts.get(name) or cell(row["target_value"]),
        "distance": decimal(row["distance"]) or text("left out", "dim"),
        "weight": text(f"{row['weight']:g}"),
        "share": text(f"{share:.0%}" if share >= 0.005 else "<1%" if share else ""),
        "": bar if share else None,
    }


def _verdict(pair: Pair, tie_break: str) -> str:
    if pair.rank:
        return f"Distance {pair.distance:.3f}, rank {pair.rank}."
    if pair.dropped_by:
        why = "dropped by " + ", ".join(f"`{rule}`" for rule in pair.dropped_by)
    elif pair.distance is None:
        why = "the pair has no distance"
    elif pair.cut is None:
        why = "the list is empty"
    elif pair.distance == pair.cut:
        why = f"it ties with the last neighbour, {tie_break}"
    else:
        why = f"the list ends at {pair.cut:.3f}"
    return ("" if pair.distance is None else f"Distance {pair.distance:.3f}. ") + f"Not listed: {why}."


def _pick_verdict(pair: Pair, job: NeighboursJob) -> list[str]:
    pick = pair.pick
    if pick is None:
        return []
    if pick.neighbour_rank is None:
        return [f"Not picked: it is not in the pool of the {job.pool_size:,} nearest."]
    terms = f"distance {pair.distance:.3f}" + (f" − boost {pick.boost:.3f}" if job.boost else "")
    if job.diversity:
        terms = f"{1 - job.diversity:g} × " + (f"({terms})" if job.boost else terms)
    if pick.most_like is not None:
        terms += f" − {job.diversity:g} × spread {pick.spread:.3f} from the earlier pick {pick.most_like}"
    score = [f"Score {pick.score:.3f} = {terms}."] if job.boost or job.diversity else []
    return [f"{_outcome(pick)}. It is number {pick.neighbour_rank} in the pool.", *score]


def _outcome(pick: PickVerdict) -> str:
    if pick.rank:
        return f"Pick {pick.rank}"
    if not pick.limit:
        return f"Not picked, as the last pick scored {pick.cut:.3f}"
    others = listed(pick.taken_by, 5, quote=False)
    if pick.limit == "capacity":
        return "Kept out by `capacity`: " + (f"the target went to {others}" if others else "the target has none")
    return f"Kept out by `{pick.limit}`: the list already has {others}"
