"""Amounts in different units are never compared as bare numbers."""

import pandas as pd
import pyarrow as pa
import pytest

import nearkin


def amounts(*values):
    return pa.table({"id": list("ab"), "x": values})


def nearest(source, target):
    found = nearkin.neighbours(amounts(*source), amounts(*target), attributes={"x": "numeric"}, k=1)
    return found["distance"].to_pylist()


@pytest.mark.parametrize(
    ("source", "target", "words"),
    [
        (["1.5 kg", "2 kg"], ["1500 g", "20 g"], "source is in kg, but .* target is in g"),
        (["$5", "$7"], ["5 €", "9 €"], r"in \$, but .* in €"),
        (["12%", "50%"], [0.12, 0.5], "target has no unit.*\n.*12% or 0.12%"),
        (["0.12", "1"], ["12%", "100%"], "source has no unit"),
    ],
)
def test_two_units_are_refused(source, target, words):
    with pytest.raises(nearkin.JobError, match=words):
        nearest(source, target)


@pytest.mark.parametrize(
    ("source", "target"),
    [
        (["$5", "7 USD"], ["US$5", "$7"]),
        (["5 min", "7 mins"], ["5 minutes", "7 minutes"]),
        ([5, 7], ["5 kg", "7 kg"]),
        (["5%", "7%"], [5, 7]),
        (["0.5%", "0.7%"], [0.5, 0.7]),
    ],
)
def test_one_unit_however_it_is_written(source, target):
    assert nearest(source, target) == [0, 0]


@pytest.mark.parametrize(("unit", "other"), [(" kg", " g"), (" €", " $"), ("%", " €")])
def test_a_query_has_the_columns_unit_or_none(unit, other, tmp_path):
    source, target = amounts(2, 4), amounts(f"2,5{unit}", f"4{unit}")
    job = {"source": {"data": source}, "target": {"data": target}, "attributes": {"x": "numeric"}, "k": 1}
    with nearkin.run(job, out=tmp_path / "r.duckdb") as result:
        for value in (2.5, "2.5", f"2.5{unit}"):
            assert result.query(x=value).to_pylist() == [{"target_id": "a", "rank": 1, "distance": 0}]
        with pytest.raises(nearkin.JobError, match=f"not a number in {unit.strip()}"):
            result.query(x=f"2.5{other}")
        for blank in (None, pd.NA, pd.NaT, float("nan")):
            assert not result.query(x=blank)


def test_a_map_hides_no_unit():
    attributes = {"x": {"type": "numeric", "map": {"light": 500}}}
    with pytest.raises(nearkin.JobError, match="is in kg, but"):
        nearkin.neighbours(amounts("1 kg", "light"), amounts("1000 g", "2 g"), attributes=attributes)
