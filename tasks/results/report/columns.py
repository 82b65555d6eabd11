"""Decides which values of the sources and targets a neighbours report shows, under which attribute."""

from collections.abc import Sequence

from nearkin.schemas.job.attributes import FreeText
from nearkin.schemas.job.neighbours import NeighboursJob
from nearkin.tasks.neighbours.attribute import Attribute
from nearkin.tasks.neighbours.attributes.base import Side
from nearkin.tasks.results.report.content import ValueColumn
from nearkin.tasks.results.texts import attribute_text, column_text

MARKS = {"text": "words", "meaning": "words", "tags": "tags"}


class ShownValues:
    """`texts` is the SQL for each value to store, by table. One table that is compared with itself has one set."""

    def __init__(self, job: NeighboursJob, attributes: Sequence[Attribute]) -> None:
        self._target_table = "target" if job.target else "source"
        self.texts: dict[str, list[str]] = {"source": [], self._target_table: []}
        weighted = [attribute for attribute in attributes if attribute.weight]
        self.columns = [
            ValueColumn(
                attribute.name,
                self._value(attribute, attributes, "source"),
                self._value(attribute, attributes, "target"),
                weighted.index(attribute) if attribute.weight else None,
                marks=MARKS.get(attribute.spec.type),
            )
            for attribute in attributes
            if not (attribute.is_rule and attribute.name in job.attributes)
        ]
        compared = {column for attribute in attributes for column in attribute.columns("target")}
        for name in dict.fromkeys([*job.boost, *job.at_most]):
            if name not in compared:
                place = self._stored(self._target_table, column_text(self._target_table, name))
                self.columns.append(ValueColumn(name, None if job.target else place, place))

    def _value(self, attribute: Attribute, attributes: Sequence[Attribute], side: Side) -> int | None:
        """A text over several columns shows only those that no narrower attribute shows. A vector shows nothing."""
        columns = attribute.columns(side)
        if isinstance(attribute.spec, FreeText):
            before = sorted(attributes, key=lambda other: len(other.columns(side)))
            shown = {column for other in before[: before.index(attribute)] for column in other.columns(side)}
            columns = [column for column in columns if column not in shown]
        if not columns or attribute.spec.type == "vector":
            return None
        table = "source" if side == "source" else self._target_table
        return self._stored(table, attribute_text(attribute, table, columns))

    def _stored(self, table: str, text: str) -> int:
        if text not in self.texts[table]:
            self.texts[table].append(text)
        return self.texts[table].index(text)
