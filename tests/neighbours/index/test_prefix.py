"""The search for one cosine of a few terms. The SQL engine is the answer."""

import numpy as np
import pyarrow as pa
import pytest
from support.reference import listed

import nearkin
from nearkin.tasks.neighbours import shortlist

TEXT = {"type": "text"}


def titles(seed, rows, vocabulary=900, most=6):
    """Some are blank, and some share no word with any other."""
    random = np.random.default_rng(seed)
    words = (random.zipf(1.15, random.integers(most + 1)) % vocabulary for _ in range(rows))
    texts = [
        " ".join(f"w{word}" for word in some) if row % 40 else f"only{seed}x{row}" for row, some in enumerate(words)
    ]
    return pa.table({"id": random.permutation(rows).astype(str), "v": texts})


@pytest.fixture
def trees(monkeypatch):
    built, index = [], shortlist.Index
    monkeypatch.setattr(shortlist, "Index", lambda *given: built.append(index(*given)) or built[-1])
    return built


def agree(*tables, **keys):
    found, expected = (listed(nearkin.neighbours(*tables, engine=engine, **keys)) for engine in ("index", "sql"))
    assert found == expected != []


@pytest.mark.parametrize(
    ("options", "keys"),
    [
        (TEXT, {}),
        (TEXT | {"weight": 3, "missing": "skip"}, {"metric": "manhattan", "k": 40}),
        (TEXT | {"weighting": "count"}, {"metric": "supremum", "k": 1}),
        (TEXT, {"max_distance": 0.5}),
        (TEXT, {"k": 5000, "partition_rows": 70}),
        ({"type": "tags", "measure": "cosine", "separator": " "}, {"metric": 3}),
    ],
)
def test_it_gives_what_the_cross_join_gives(trees, options, keys):
    agree(titles(1, 150), titles(2, 1200), attributes={"v": options}, **keys)
    assert not trees


def test_a_table_against_itself_with_excluded_pairs(trees):
    rows, keys = titles(3, 500), {"attributes": {"v": TEXT}}
    agree(rows, exclude=nearkin.neighbours(rows, k=3, engine="sql", **keys).select([0, 1]), **keys)
    assert not trees


def test_a_few_long_sources(trees):
    agree(titles(4, 20, most=300), titles(5, 1200), attributes={"v": TEXT})
    assert not trees


def test_many_long_sources_go_to_the_tree(trees):
    agree(titles(4, 40, most=300), titles(5, 1200), attributes={"v": TEXT})
    assert len(trees) == 1
