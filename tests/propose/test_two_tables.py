"""Two tables of the same things are linked, and two of different things are compared column by column."""

import numpy as np
import pyarrow as pa
import pytest
from pyarrow.csv import read_csv
from support.models import tiny_model

import nearkin
from nearkin.schemas.job import parse_job
from nearkin.tasks.common.options import Options
from nearkin.tasks.propose import guess_job, propose
from nearkin.tasks.propose.guess import Allowed
from nearkin.tasks.tune.sample import sampled


def words(random, count, length=3):
    syllables = [consonant + vowel for consonant in "bdfgklmnprstv" for vowel in "aeiou"]
    return ["".join(parts) for parts in random.choice(syllables, (count, length))]


def people(count):
    """The same people in the same order, with typing errors, blanks and other column names in the second table."""
    random = np.random.default_rng(0)
    first, last, towns = (random.choice(words(random, size), count).tolist() for size in (40, 60, 15))
    born = (np.datetime64("1940-01-01") + random.integers(20_000, size=count)).tolist()
    codes = [f"{code:05}" for code in random.integers(10**5, size=count)]

    def damaged(values):
        lots = random.random(count)
        typed = [v[:2] + v[3:] if lot < 0.3 and isinstance(v, str) else v for v, lot in zip(values, lots, strict=True)]
        return pa.array(typed, mask=lots > 0.8)

    ids = {"id": np.arange(count)}
    source = ids | {"given_name": first, "surname": last, "dob": born, "city": towns, "postcode": codes}
    source["balance"] = random.random(count)
    target = ids | {"full_name": damaged([f"{a} {b}" for a, b in zip(first, last, strict=True)])}
    target |= {
        "birth_date": damaged(born),
        "where": damaged(towns),
        "zip": damaged(codes),
        "balance": random.random(count),
    }
    return pa.table(source), pa.table(target)


def test_people_are_linked_through_typos_blanks_and_other_column_names():
    source, target = people(250)
    attributes = guess_job({"source": {"data": source}, "target": {"data": target}})["attributes"]
    paired = {keys["source"]: name for name, keys in attributes.items() if isinstance(keys.get("source"), str)}
    assert paired == {"dob": "birth_date", "city": "where", "postcode": "zip"}
    assert attributes.get("balance", {"weight": 0})["weight"] < attributes["birth_date"]["weight"] / 2
    lists = nearkin.neighbours(source, target, attributes=attributes, metric="manhattan", k=1)
    assert np.mean(np.equal(lists["source_id"], lists["target_id"])) > 0.93


def test_the_user_can_say_that_the_tables_list_different_things():
    source, target = people(250)
    found = propose({"source": {"data": source}, "target": {"data": target}}, Options(), Allowed(linking=False))
    used = {guess.name: guess for guess in found.guesses if guess.used}
    assert used["where"].type == "categorical"
    assert used["balance"].keys["weight"] == pytest.approx(4.5, rel=0.15)


def test_a_few_products_are_matched_by_codes_in_different_columns():
    codes = ["PS-LX350", "PS-LX250", "AM53/BK", "AM53/WH", "KX-TG10"]
    makers = ["Sony deck", "Sony deck", "Bose speaker", "Bose speaker", "Panasonic phone"]
    source = {"id": range(5), "name": makers, "model_no": codes, "price": [100, 200, 300, 400, 500]}
    titles = [f"{maker} {code.replace('-', '').replace('/', '')}" for maker, code in zip(makers, codes, strict=True)]
    target = {"id": range(5), "title": titles, "price": [160, 140, 360, 340, 500]}
    lists = nearkin.neighbours(pa.table(source), pa.table(target), k=1)
    assert lists["target_id"].to_pylist() == list(range(5))


def test_samples_of_large_tables_hold_each_others_matches():
    random = np.random.default_rng(0)
    names = [f"{a} {b}" for a, b in zip(words(random, 40_000), words(random, 40_000), strict=True)]
    table = pa.table({"id": np.arange(40_000), "name": names})
    tables = {"source": {"data": table}, "target": {"data": table.take(random.permutation(40_000))}}
    _, trial = sampled(parse_job(tables | {"attributes": {"name": "text"}}), Options())
    assert trial.shape == (4000, 4000)
    assert len(set(trial.sources["source_id"].to_pylist()) & set(trial.targets["target_id"].to_pylist())) > 3900


def test_like_numbers_do_not_make_two_tables_lists_of_the_same_things():
    random = np.random.default_rng(0)
    tables = [{"name": words(random, 200), "x": random.random(200), "y": random.random(200)} for _ in range(2)]
    attributes = guess_job({"source": {"data": tables[0]}, "target": {"data": tables[1]}})["attributes"]
    assert [attributes[name].get("leniency") for name in "xy"] == [None, None]
    assert attributes["x"]["weight"] == pytest.approx(4.5, rel=0.1)


RESUMES = {
    "id": ["a", "b"],
    "name": ["Ann Ash", "Bo Fox"],
    "summary": ["Has cooked pasta in a busy kitchen for years", "Drives a lorry across the country at night"],
    "pay_min": [20, 40],
    "pay_max": [30, 50],
    "free_from": ["2027-01-01", "2027-03-01"],
    "free_to": ["2027-06-01", None],
}
JOBS = {
    "id": ["x", "y", "z"],
    "title": ["Lorry driver", "Pasta cook", "Pasta cook in charge"],
    "description": [
        "Night shifts in a lorry, all over the country",
        *["Cook pasta in our small kitchen by the sea"] * 2,
    ],
    "pay_min": [35, 25, 70],
    "pay_max": [45, 35, 90],
    "start": ["2027-02-01"] * 3,
    "end": ["2027-09-01", "2027-10-01", "2027-10-01"],
}


def test_resumes_meet_job_descriptions():
    keys = guess_job({"source": {"data": RESUMES}, "target": {"data": JOBS}})
    assert {name: (own["type"], own["source"], own["target"]) for name, own in keys["attributes"].items()} == {
        "text": ("text", ["name", "summary"], ["title", "description"]),
        "pay": ("interval", ["pay_min", "pay_max"], ["pay_min", "pay_max"]),
        "period": ("interval", ["free_from", "free_to"], ["start", "end"]),
    }
    assert nearkin.neighbours({"data": RESUMES}, {"data": JOBS}, k=1)["target_id"].to_pylist() == ["y", "x"]


def test_a_minimum_is_met_by_any_range_that_reaches_it():
    seekers = {"id": ["a", "b"], "min_pay": [20, 45]}
    jobs = {"id": ["x", "y", "z"], "pay_min": [10, 30, 60], "pay_max": [15, 40, 70]}
    rows = nearkin.neighbours({"data": seekers}, {"data": jobs}).to_pylist()
    assert [row["source_id"] + row["target_id"] for row in rows if not row["distance"]] == ["ay", "az", "bz"]


@pytest.mark.parametrize("meaning", [False, True])
def test_meaning_is_offered_or_used(meaning, monkeypatch):
    monkeypatch.setattr("nearkin.tasks.propose.texts.MEANING", {"type": "meaning", "model": str(tiny_model())})
    found = propose({"source": {"data": RESUMES}, "target": {"data": JOBS}}, Options(), Allowed(meaning=meaning))
    used = {guess.type: guess.used for guess in found.guesses if guess.name == "text"}
    assert used == ({"meaning": True} if meaning else {"text": True, "meaning": False})


def test_amounts_in_two_units_cost_only_their_attribute(tmp_path):
    for name, unit in {"a": "kg", "b": "lb"}.items():
        (tmp_path / f"{name}.csv").write_text(f"id,mass,x\n1,2 {unit},1\n2,5 {unit},9\n3,6 {unit},4\n")
    with pytest.warns(UserWarning, match='"mass" is left out: .* is in kg'):
        assert nearkin.neighbours(tmp_path / "a.csv", tmp_path / "b.csv", k=1)["target_id"].to_pylist() == list("123")


def test_real_shops(real_data):
    folder = real_data / "matching" / "abt_buy"
    source, target, matches = (read_csv(folder / f"{name}.csv") for name in ("a", "b", "matches"))
    lists = nearkin.neighbours(source, target, k=1)
    assert len(lists.join(matches, ["source_id", "target_id"], join_type="inner")) / len(matches) >= 0.91
