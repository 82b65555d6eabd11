"""What a Result's methods return: the data, with a way to show it at the prompt and in Jupyter."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import pyarrow as pa

from nearkin.display.view import View
from nearkin.tasks.results.pair import Pair


class Displayed:
    view: Callable[[], View]
    """Lays it out. That is left until someone looks, so that a service does not pay for it."""

    def __repr__(self) -> str:
        return str(self.view())

    def _repr_html_(self) -> str:
        return self.view().html()


class RankedList(Displayed):
    """One list, best first. It has every member of its Arrow `table`, such as `to_pylist` and `to_pandas`."""

    def __init__(self, table: pa.Table, view: Callable[[], View]) -> None:
        self.table, self.view = table, view

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_") or name == "table":
            raise AttributeError(name)
        return getattr(self.table, name)

    def __dir__(self) -> list[str]:
        return ["table", *(name for name in dir(self.table) if not name.startswith("_"))]

    def __getitem__(self, key: Any) -> Any:
        return self.table[key]

    def __len__(self) -> int:
        return len(self.table)

    def __eq__(self, other: object) -> bool:
        return bool(self.table == (other.table if isinstance(other, RankedList) else other))

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        return self.table.__arrow_c_stream__(requested_schema)

    def __getstate__(self) -> dict[str, Any]:
        """The view is worked out now, since the result may be out of reach where the list is unpickled."""
        return {"table": self.table, "view": self.view()}

    def __setstate__(self, state: dict[str, Any]) -> None:
        self.table, self.view = state["table"], lambda: state["view"]


@dataclass(frozen=True, repr=False)
class Explanation(Displayed, Pair):
    view: Callable[[], View] = field(kw_only=True, compare=False)
