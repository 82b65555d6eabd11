"""Each attribute has a like say, whatever its range, and however many columns repeat it."""

import numpy as np
import pyarrow as pa
import pytest
from pyarrow.csv import read_csv

import nearkin
from nearkin.tasks.propose import guess_job


def weights(table):
    return {name: keys.get("weight", 1) for name, keys in guess_job({"source": {"data": table}})["attributes"].items()}


def test_repeated_columns_share_the_root_of_their_number():
    random = np.random.default_rng(0)
    alone, shared = random.random((2, 500))
    found = weights(
        {"alone": alone, "colour": random.choice(list("rgb"), 500)} | {f"x{n}": shared * n for n in range(1, 10)}
    )
    # Two uniform values lie a third of their range apart.
    assert (found["colour"], found["alone"]) == (1, pytest.approx(1.5 * 3, rel=0.05))
    assert found["x1"] == found["x9"] == pytest.approx(found["alone"] / 3, rel=0.05)


def test_a_sample_keeps_the_range_of_the_whole_table():
    random = np.random.default_rng(0)
    wide = random.random(30_000)
    wide[12_345] = 2.5
    found = weights({"narrow": random.random(30_000), "wide": wide})
    assert found["wide"] == pytest.approx(2.5 * found["narrow"], rel=0.1)


@pytest.mark.parametrize("as_path", [True, False])
def test_a_taxonomy_leads(as_path):
    random = np.random.default_rng(0)
    kind = random.integers(24, size=600)
    levels = {"department": kind // 12, "category": kind // 3, "type": kind}
    levels = {name: [f"{name} {code}" for code in codes] for name, codes in levels.items()}
    columns = {"path": list(map(" > ".join, zip(*levels.values(), strict=True)))} if as_path else levels
    columns |= {name: random.choice([f"{name}{n}" for n in range(30)], 600) for name in ("maker", "pack", "colour")}
    lists = nearkin.neighbours(pa.table({"id": np.arange(600)} | columns))
    sources, targets = (kind[lists[side].to_numpy()] // 3 for side in ("source_id", "target_id"))
    assert (sources != targets).mean() < 0.01


def test_real_diamonds_have_neighbours_of_a_like_price(real_data):
    diamonds = read_csv(real_data / "diamonds.csv")
    logs = np.log(np.append(1, diamonds["price"]))
    rows = diamonds.drop_columns("price").take(np.random.default_rng(0).permutation(len(diamonds))[:8000])
    lists = nearkin.neighbours(rows).sort_by("source_id")
    sources, targets = (logs[lists[side].to_numpy()].reshape(-1, 10) for side in ("source_id", "target_id"))
    assert abs((targets - sources).mean(axis=1)).mean() < 0.15
