"""The ids of a result's table, and the labels to print beside them."""

from dataclasses import dataclass

from nearkin import sql
from nearkin.schemas.errors import JobError
from nearkin.schemas.wording import quoted
from nearkin.tasks.common.database import Connection


def named(id: str, label: str | None) -> str:
    return f"{id} {label}" if label and label != id else id


@dataclass(frozen=True)
class Names:
    noun: str
    """What one row is, such as "source" or "user"."""
    query: str
    """Gives `id` and `label`."""

    def of(self, db: Connection, id: str) -> str:
        """The id with its label. An unknown id is a JobError that suggests others."""
        if found := db.rows(f"from ({self.query}) where id = {sql.literal(id)}"):
            return named(*found[0])
        alike = db.rows(sql.render("results/alike", names=self.query, wanted=id))
        others = ", ".join(f"{quoted(other)} ({quoted(label)})" if label else quoted(other) for other, label in alike)
        raise JobError(f"The result has no {self.noun} with the id {quoted(id)}. The most alike are {others}.")

    def first(self, db: Connection) -> str:
        [(id,)] = db.rows(f"select id from ({self.query}) limit 1")
        return id
