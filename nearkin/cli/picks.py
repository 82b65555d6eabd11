"""How `show` and `explain` print the effect of `diversity`, `boost`, `at_most` and `capacity`."""

from typing import TYPE_CHECKING, Any

from rich.text import Text

from nearkin.cli.output import decimal, ranked, text
from nearkin.schemas.wording import listed

if TYPE_CHECKING:
    from nearkin.schemas.job.neighbours import NeighboursJob
    from nearkin.tasks.results.pair import Pair


def pick_cells(row: dict[str, Any], job: "NeighboursJob") -> dict[str, Text | None]:
    return ranked(row) | {
        "boost": decimal(row["boost"]) if job.boost else None,
        "spread": decimal(row["spread"]),
        "score": decimal(row["score"]),
        "rank by distance": text(row["neighbour_rank"]),
    }


def pick_verdict(pair: "Pair", job: "NeighboursJob") -> list[Text]:
    pick = pair.pick
    if pick is None:
        return []
    if pick.neighbour_rank is None:
        return [text(f"Not picked: it is not in the pool of the {job.pool_size:,} nearest.")]
    terms = f"distance {pair.distance:.3f}" + (f" − boost {pick.boost:.3f}" if job.boost else "")
    if job.diversity:
        terms = f"{1 - job.diversity:g} × " + (f"({terms})" if job.boost else terms)
    if pick.most_like is not None:
        terms += f" − {job.diversity:g} × spread {pick.spread:.3f} from the earlier pick {pick.most_like}"
    score = [text(f"Score {pick.score:.3f} = {terms}.")] if job.boost or job.diversity else []
    return [text(f"{_outcome(pick)}. It is number {pick.neighbour_rank} in the pool."), *score]


def _outcome(pick: Any) -> str:
    if pick.rank:
        return f"Pick {pick.rank}"
    if not getattr(pick, "limit", None):
        return f"Not picked, as the last pick scored {pick.cut:.3f}"
    others = listed(pick.taken_by, 5, quote=False)
    if pick.limit == "capacity":
        return "Kept out by `capacity`: " + (f"the target went to {others}" if others else "the target has none")
    return f"Kept out by `{pick.limit}`: the list already has {others}"
