"""What `nearkin evaluate` finds, for either kind of job: tables of figures, with a row for each method."""

from dataclasses import dataclass, field
from typing import Any

Figures = dict[str, dict[str, float | None]]
"""By method and then by measure. None where there is nothing to take a mean of."""


@dataclass(frozen=True)
class Section:
    """One table of figures."""

    heading: str
    methods: Figures
    about: dict[str, Any]
    """What the heading and the notes say, as keys and values for a program."""
    notes: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Evaluation:
    k: int
    counts: dict[str, int]
    notes: list[str]
    """The lines that come before the tables."""
    sections: list[Section]

    def figure(self, method: str, measure: str, **about: Any) -> float:
        """The one figure in the sections whose `about` has these values."""
        sections = [section for section in self.sections if about.items() <= section.about.items()]
        [found] = [value for each in sections if (value := each.methods.get(method, {}).get(measure)) is not None]
        return found

    def as_json(self, sections_key: str) -> dict[str, Any]:
        sections = [each.about | {"notes": each.notes, "methods": each.methods} for each in self.sections]
        return self.counts | {"k": self.k, "notes": self.notes, sections_key: sections}
