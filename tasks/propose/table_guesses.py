"""What is guessed of one table alone: its id, its label and its columns' types."""

from typing import Any

from nearkin import sql
from nearkin.schemas.queries import as_subquery
from nearkin.tasks.ingest.sheet import folded
from nearkin.tasks.propose.combined import combine
from nearkin.tasks.propose.guess import Guess
from nearkin.tasks.propose.names import LONG_TEXT, PRODUCT_CODE, guess_id, name_columns
from nearkin.tasks.propose.profile import Column
from nearkin.tasks.propose.tables import Profile
from nearkin.tasks.propose.types import guess_type


class TableGuesses:
    """One table: its keys with the id and the label, the columns of its rows' names, and a guess for each other."""

    def __init__(self, found: Profile) -> None:
        id = found.keys.get("id", guess_id(found.columns))
        self.names = name_columns(found.columns, id, found.keys.get("label"))
        texts = [
            c for c in found.columns if 1.8 <= c.length < LONG_TEXT and c.variety > 0.9 and guess_type(c).type == "text"
        ]
        label = next((c.name for c in self.names or texts if c.name != id), None)
        self.keys: dict[str, Any] = (
            found.keys | {"id": id} | ({"label": label} if label and "label" not in found.keys else {})
        )
        numbered = "no column of ids is filled in and free of repeats, so the rows are numbered"
        self.notes, self.label = found.notes + [numbered] * (id is None), found.table.label
        # An id that is a product's code may well stand in the other table too.
        others = [c for c in found.columns if folded(c.name) != folded(id or "") or c.named(PRODUCT_CODE)]
        self.guesses = combine([_guess(column, found, id) for column in others if column not in self.names])

    def clean(self, guesses: list[Guess]) -> None:
        """Adds the `sql` that these guesses need."""
        if parts := [f"{guess.cleaning} as {sql.name(guess.columns[0].name)}" for guess in guesses if guess.cleaning]:
            rows = f"({as_subquery(self.keys['sql'])})" if self.keys.get("sql") else "input"
            self.keys["sql"] = f"select * replace ({', '.join(parts)}) from {rows}"


def _guess(column: Column, found: Profile, id: str | None) -> Guess:
    guess = guess_type(column)
    if column.name == id:
        return guess.identifier("it is the id")
    if guess.used and column.name in found.of_variants and not column.named(r"(.* )?(price|cost|grams|weight)"):
        return guess.left_out("it differs between the variants of a product")
    return guess
