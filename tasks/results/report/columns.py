"""Decides which values of the sources and targets a neighbours report shows, under which attribute."""

from collections.abc import Sequence

from nearkin.schemas.job.attributes import FreeText
from nearkin.schemas.job.neighbours import NeighboursJob
from nearkin.tasks.neighbours.attribute import Attribute, column_text
from nearkin.tasks.neighbours.attributes.base import SIDES, Side
from nearkin.tasks.results.report.content import ValueColumn
from nearkin.tasks.results.texts import attribute_text

MARKS = {"text": "words", "meaning": "words", "tags": "tags"}


class ShownValues:
    """`texts` is the SQL for each value to store, by table. One table that is compared with itself has one set."""

    def __init__(self, job: NeighboursJob, attributes: Sequence[Attribute]) -> None:
        self._attributes = attributes
        self._tables: dict[Side, str] = {"source": "source", "target": "target" if job.target else "source"}
        self._labels: dict[Side, str | None] = {"source": job.source.label, "target": (job.target or job.source).label}
        self.texts: dict[str, list[str]] = {table: [] for table in self._tables.values()}
        self.columns = [self._column(a) for a in attributes if not (a.is_rule and a.name in job.attributes)]
        self.compares_labels = any(
            isinstance(a.spec, FreeText) and self._labels["target"] in a.columns("target") for a in attributes
        )
        compared = {column for attribute in attributes for column in attribute.columns("target")}
        for name in dict.fromkeys([*job.boost, *job.at_most]):
            if name not in compared:
                place = self._stored(self._tables["target"], column_text(self._tables["target"], name))
                self.columns.append(ValueColumn(name, None if job.target else place, place))

    def _column(self, attribute: Attribute) -> ValueColumn:
        weighted = [other for other in self._attributes if other.weight]
        shown = {side: self._shown(attribute, side) for side in SIDES}
        own, other = (self._value(attribute, side, shown[side]) for side in SIDES)
        column = ValueColumn(attribute.name, own, other, marks=MARKS.get(attribute.spec.type))
        column.part = weighted.index(attribute) if attribute.weight else None
        if column.marks == "words" and any(shown[side] != attribute.columns(side) for side in SIDES):
            unit = getattr(attribute.spec, "tokens", "meaning")
            read = " with ".join(dict.fromkeys(" + ".join(attribute.columns(side)) for side in SIDES))
            cells = " + ".join(dict.fromkeys(name for side in SIDES for name in shown[side]))
            column.meaning = f"Compares {read}, by {unit}." + f" Its cells show only {cells}." * bool(cells)
        return column

    def _shown(self, attribute: Attribute, side: Side) -> list[str]:
        """A text leaves out the label, and the columns that a narrower attribute shows. A vector shows nothing."""
        if not isinstance(attribute.spec, FreeText):
            return [] if attribute.spec.type == "vector" else attribute.columns(side)
        by_width = sorted(self._attributes, key=lambda other: len(other.columns(side)))
        elsewhere = {column for other in by_width[: by_width.index(attribute)] for column in other.columns(side)}
        return [column for column in attribute.columns(side) if column not in {*elsewhere, self._labels[side]}]

    def _value(self, attribute: Attribute, side: Side, columns: list[str]) -> int | None:
        table = self._tables[side]
        return self._stored(table, attribute_text(attribute, table, columns)) if columns else None

    def _stored(self, table: str, text: str) -> int:
        if text not in self.texts[table]:
            self.texts[table].append(text)
        return self.texts[table].index(text)
