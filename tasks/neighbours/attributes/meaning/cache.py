"""Keeps the vectors of texts between runs, so that a run embeds only the texts that are new.

Each model has an SQLite file, which several runs can use at once. It holds hashes of the texts, and not the texts.
"""

import logging
import os
import sqlite3
import time
from collections.abc import Iterable, Sequence
from contextlib import closing
from hashlib import blake2b
from pathlib import Path
from typing import Any

import numpy as np
import platformdirs

from nearkin import sql

log = logging.getLogger("nearkin")
KEPT_DAYS = 60


class EmbeddingCache:
    """A cache that cannot be read or written costs time, and stops nothing."""

    def __init__(self, model_sha256: str) -> None:
        folder = Path(os.environ.get("NEARKIN_CACHE") or platformdirs.user_cache_dir("nearkin"), "embeddings")
        self.path, self.today = folder / f"{model_sha256[:32]}.sqlite", int(time.time() // 86_400)
        self.is_broken = False

    def get(self, texts: Sequence[str]) -> list[np.ndarray | None]:
        """Each text's vector, if it is known. SQLite takes up to 32,766 texts at once."""
        keys = list(map(_key, texts))
        among = f"key in ({', '.join('?' * len(keys))})"
        found = dict(self._execute(f"select key, vector from embeddings where {among}", [keys]))
        self._execute(f"update embeddings set used = {self.today} where used < {self.today - 7} and {among}", [keys])
        return [np.frombuffer(found[key], np.float32) if key in found else None for key in keys]

    def add(self, texts: Sequence[str], vectors: np.ndarray) -> None:
        rows = ((_key(text), self.today, vector.tobytes()) for text, vector in zip(texts, vectors, strict=True))
        self._execute("insert or replace into embeddings values (?, ?, ?)", rows)

    def drop_unused(self) -> None:
        self._execute("delete from embeddings where used < ?", [[self.today - KEPT_DAYS]])

    def _execute(self, query: str, parameters: Iterable[Sequence[object]]) -> list[Any]:
        """Runs the query once for each set of parameters, in one transaction."""
        if self.is_broken:
            return []
        try:
            self.path.parent.mkdir(0o700, parents=True, exist_ok=True)
            with closing(sqlite3.connect(self.path, timeout=60)) as db, db:
                db.executescript(sql.render("neighbours/embeddings"))
                return [row for values in parameters for row in db.execute(query, values)]
        except (OSError, sqlite3.Error) as error:
            self.is_broken = True
            log.warning("%s cannot be used (%s), so every run embeds all its texts.", self.path, error)
            return []


def _key(text: str) -> bytes:
    return blake2b(text.encode(), digest_size=16).digest()
