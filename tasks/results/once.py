"""A cached property that threads can share."""

import threading
from functools import cached_property
from typing import Any, TypeVar

T = TypeVar("T")


class once(cached_property[T]):
    """Works out its value on first use. Other threads that ask meanwhile wait for it, and do not repeat the work."""

    def __get__(self, instance: Any, owner: type | None = None) -> Any:
        if instance is None:
            return self
        with vars(instance).setdefault(f"_{self.attrname}_lock", threading.Lock()):
            return super().__get__(instance, owner)
