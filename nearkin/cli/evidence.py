"""What `tune` and `evaluate` share for a neighbours job."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from cyclopts import Parameter

from nearkin.cli.output import grid, say, text

if TYPE_CHECKING:
    from nearkin.tasks.tune.evaluation import Evaluation


@Parameter(name="*")
@dataclass(frozen=True)
class Known:
    """What is known of good neighbours.

    Parameters
    ----------
    label
        A column that neighbours should share.
    pairs
        A table of known good matches, such as clicks or hires.
    ratings
        A table of the sources' ratings of the targets or, for one table against itself, of users' ratings of its rows.
    columns
        Their columns, as SOURCE,TARGET or USER,ITEM,RATING, unless they are named as usual.
    """

    label: str | None = None
    pairs: str | None = None
    ratings: str | None = None
    columns: str | None = None


def print_evaluation(found: "Evaluation") -> None:
    say(*map(text, found.notes))
    say(text(f"Lists of up to {found.k:,} from {found.targets:,} targets, for {found.sources:,} sources."))
    for section in found.sections:
        which = "all" if section.sources == found.sources else "a sample of"
        title = {
            "all": f"Means over the {section.sources:,} sources with a known answer",
            "held out": f"Over the {section.sources:,} of them that `nearkin tune` holds out",
            "lists": f"The lists of {which} {section.sources:,} sources",
        }[section.title]
        rows = [
            {"list": text(name)}
            | {key: text("" if value is None else f"{value:#.4g}") for key, value in figures.items()}
            for name, figures in section.methods.items()
        ]
        say("", text(title, "bold"), grid(rows))
