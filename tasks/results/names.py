"""The ids of a result's table and their labels, and how a row is found by either."""

from dataclasses import dataclass
from typing import NamedTuple

from nearkin import sql
from nearkin.schemas.errors import JobError
from nearkin.schemas.wording import listed, quoted
from nearkin.tasks.common.database import Connection


class Name(NamedTuple):
    id: str
    label: str | None = None

    def __str__(self) -> str:
        return f"{self.id} {self.label}" if self.label and self.label != self.id else self.id

    def quoted(self) -> str:
        return f"{quoted(self.id)} ({quoted(self.label)})" if self.label else quoted(self.id)


@dataclass(frozen=True)
class Names:
    noun: str
    """What one row is, such as "source" or "user"."""
    query: str
    """Gives `id` and `label`."""

    def by_id(self, db: Connection, id: str) -> Name | None:
        found = db.rows(f"from ({self.query}) where id = {sql.literal(id)}")
        return Name(*found[0]) if found else None

    def by_label(self, db: Connection, label: str) -> Name | None:
        """A label that several rows have is a JobError that lists their ids."""
        found = db.rows(sql.render("results/labelled", names=self.query, wanted=label))
        if len(found) > 1:
            ids = listed([id for id, _ in found])
            raise JobError(f"{len(found):,} {self.noun}s are called {quoted(label)}. Give one of their ids: {ids}.")
        return Name(*found[0]) if found else None

    def of(self, db: Connection, wanted: str) -> Name:
        """The row with this id or, failing that, this label. If there is none, a JobError suggests others."""
        if found := self.by_id(db, wanted) or self.by_label(db, wanted):
            return found
        others = ", ".join(name.quoted() for name in self.alike(db, wanted))
        advice = f"The most alike are {others}." if others else "It has none at all."
        raise JobError(f"The result has no {self.noun} with the id {quoted(wanted)}, or with that label. {advice}")

    def alike(self, db: Connection, wanted: str, *, containing: bool = False) -> list[Name]:
        """The few rows most like this text. With `containing`, only those whose id or label holds it."""
        found = db.rows(sql.render("results/alike", names=self.query, wanted=wanted))
        return [Name(id, label) for id, label, holds_it in found if holds_it or not containing]

    def first(self, db: Connection) -> str | None:
        return next((id for (id,) in db.rows(f"select id from ({self.query}) limit 1")), None)
