"""What `init` takes each column of one table for."""

import numpy as np
import pyarrow as pa
import pytest

import nearkin
from nearkin.tasks.propose import guess_job

ROWS = 300
random = np.random.default_rng(0)
PEOPLE = [f"{first} {last}" for first in ("Ann", "Bo", "Cy", "Di", "Ed") for last in ("Ash", "Cole", "Eng", "Fox")]


def drawn(*values):
    return [values[place] for place in random.integers(len(values), size=ROWS)]


def among(strays, values):
    return [*strays, *map(str, values[len(strays) :])]


def numeric(**keys):
    return {"type": "numeric", **keys}


def ordinal(*levels, **keys):
    return {"type": "ordinal", "levels": list(levels), **keys}


CATEGORY, COMMAS = {"type": "categorical"}, {"type": "tags", "separator": ","}
# Each column with the keys that it should get, but for its weight. None where it should be left out.
COLUMNS = {
    "Order": (np.arange(1, ROWS + 1), None),
    "PID": (random.integers(5 * 10**8, 10**9, ROWS), None),
    "isbn13": (9.78e12 + random.integers(10**9, size=ROWS), None),
    "work_id": (random.permutation(ROWS) * 7, None),
    "cover": ([f"https://example.org/m/{n % 200}.jpg" for n in range(ROWS)], None),
    "revenue": (np.exp(random.normal(17, 2, ROWS)).round(), numeric(scale="log")),
    "year": ([-720, *random.integers(1950, 2020, ROWS - 1)], numeric(scale="rank")),
    "height": (random.uniform(150, 200, ROWS), numeric()),
    "pool_area": ([0] * (ROWS - 20) + list(range(400, 800, 20)), numeric()),
    "frontage": ([None] * 50 + list(random.uniform(20, 90, ROWS - 50)), numeric(missing="skip")),
    "depth": (
        among(["#DIV/0!", "about 5"], random.integers(90, size=ROWS)),
        numeric(missing_value=["#DIV/0!", "about 5"]),
    ),
    "cost": (among([f"{n} or so" for n in range(14)], random.integers(90, size=ROWS)), numeric()),
    "doors": (drawn("2", "3", "4", "5more"), CATEGORY),
    "MSSubClass": (drawn(20, 60, 120), CATEGORY),
    "sold_date": (drawn(20240131, 20240201, 20251231), {"type": "date"}),
    "KitchenQual": (drawn("TA", "Gd", "Ex", "Po"), ordinal("Po", "Fa", "TA", "Gd", "Ex")),
    "BsmtQual": (drawn("TA", "Gd", "NA"), ordinal("TA", "Gd", missing_value=["NA"], missing="skip")),
    "garage": (drawn("No_Garage", "Good", "Very_Good", "Fair"), ordinal("No_Garage", "Fair", "Good", "Very_Good")),
    "age": (drawn("65+", "18-24", "25-64", "under 18"), ordinal("under 18", "18-24", "25-64", "65+")),
    "sex": (drawn("M", "F"), CATEGORY),
    "authors": (drawn(*PEOPLE, "Ann Ash, Bo Fox", "Cy Eng, Di Cole, Ed Ash"), COMMAS),
    "by": (drawn(*PEOPLE, "Ann Ash, Bo Fox", "Cy Eng, Di Cole", "Ed Ash, Ann Ash"), COMMAS),
    "author": (drawn("Austen, Jane", "Eco, Umberto", "Zola, Emile"), CATEGORY),
    "town": (drawn("Austin, Texas", "Dallas, Texas", "Reno, Nevada"), CATEGORY),
    "printed": (drawn("['a', 'b']", "['c']", "[]"), COMMAS),
    "shelves": (drawn("A > B, C > D", "C > D, A > B", "A > E"), COMMAS | {"path_separator": ">"}),
    "aisle": (drawn("Food, Drink > Tea", "Food, Drink > Jam", "Home > Cups"), {"type": "hierarchy", "separator": ">"}),
    "counts": (drawn([0, 0, 3], [1, 2, 2], [5, 0, 1]), {"type": "vector"}),
    "tag_ids": (drawn([1, 2], [2, 9], [4, 1]), {"type": "tags"}),
    "spot": (drawn("(52.49,13.4)", "(48.1, 11.58)", "POINT (2.35 48.85)"), {"type": "location"}),
    "takes": (drawn("00:30:00", "09:00:00", "15:00:00", "25:30:00"), numeric()),
}


@pytest.fixture(scope="module")
def guessed():
    table = pa.table({"id": np.arange(ROWS)} | {name: values for name, (values, _) in COLUMNS.items()})
    with pytest.warns(UserWarning) as warned:
        return guess_job({"source": {"data": table}}), [str(warning.message) for warning in warned]


@pytest.mark.parametrize("name", COLUMNS)
def test_a_column_gets_its_type(guessed, name):
    keys = guessed[0]["attributes"].get(name)
    assert (keys and {key: value for key, value in keys.items() if key != "weight"}) == COLUMNS[name][1]


def test_values_that_become_blank_are_warned_of(guessed):
    keys, warnings = guessed
    assert [warning.partition(" are not")[0] for warning in warnings] == [
        'The column "depth" has 2 values that',
        'The column "cost" has 14 values that',
    ]
    assert len(nearkin.neighbours(keys["source"], attributes=keys["attributes"], k=1)) == ROWS


def test_vectors_that_were_all_cut_short_are_no_tags():
    table = {"id": list("abc"), "size": [1, 5, 7], "v": [str(np.arange(2000.0) / n) for n in (1, 2, 3)]}
    with pytest.warns(UserWarning, match="cut short"):
        assert list(guess_job({"source": {"data": table}})["attributes"]) == ["size"]


def test_two_ends_are_an_interval_unless_one_ends_before_it_starts():
    low = np.arange(20) * 10
    columns = {"pay_min": low, "pay_max": low + 5, "from_floor": low, "to_floor": low[::-1]}
    columns |= {"job_start": ["Jan 2020"] * 19 + ["May 2020"], "job_end": ["Present"] * 18 + ["Mar 2022", "May 2023"]}
    columns |= {"opens": ["09:00", "22:00"] * 10, "closes": ["17:00", "02:00"] * 10}
    attributes = guess_job({"source": {"data": columns}})["attributes"]
    assert {name: keys.get("source", keys["type"]) for name, keys in attributes.items()} == {
        "pay": ["pay_min", "pay_max"],
        "from_floor": "numeric",
        "to_floor": "numeric",
        "job": ["job_start", "job_end"],
        "period": ["opens", "closes"],
    }


def test_an_infinite_date_is_blank_or_an_open_end():
    days = pa.array([0, 10, 2**31 - 1], pa.date32())
    table = {"id": list("abc"), "seen": days, "start": pa.array([0, 5, 9], pa.date32()), "end": days}
    with pytest.warns(UserWarning, match='"seen" has infinite values'):
        keys = guess_job({"source": {"data": table}})
    assert {name: own["type"] for name, own in keys["attributes"].items()} == {"seen": "date", "period": "interval"}
    assert len(nearkin.neighbours(keys["source"], attributes=keys["attributes"], k=1)) == 3


def test_a_name_is_the_label_and_is_compared():
    names = ["Sony PS-LX350", "Bose AM53", "Sony PSLX350 deck", "Bose AM-53 set"]
    table = {"id": list("abcd"), "title": names, "stock": ["y", "n", "n", "y"]}
    assert guess_job({"source": {"data": table}})["source"]["label"] == "title"
    assert nearkin.neighbours({"data": table}, k=1)["target_id"].to_pylist() == list("cdab")
