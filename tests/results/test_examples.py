"""The examples in data/ give the reference's rows, and keep what their pages promise."""

import pytest
from support.example_jobs import reference_for
from support.reference import listed

WHERE = {
    "recipes": lambda row: True,
    "resumes": lambda row: row["status"] == "open",
    "televisions": lambda row: row["in_stock"] == "yes",
}


@pytest.mark.parametrize("name", WHERE)
def test_an_example_equals_the_reference(example, examples, name):
    result, reference = example(name), reference_for(examples / name / "job.yaml", WHERE[name])
    assert listed(result.neighbours) == reference.neighbours()

    rows = result.sql("select source_id, target_id, attribute, distance, share from contributions where distance >= 0")
    found = {(s, t, attribute): (d, share) for s, t, attribute, d, share in map(dict.values, rows.to_pylist())}
    assert found == {key: pytest.approx(values) for key, values in reference.contributions().items()}


def values(result, source_id, column):
    """A column of one source's neighbours, by rank."""
    joined = f"neighbours join target on target_id = {result.job.target.id}"
    return result.sql(f"select {column} from {joined} where source_id = ? order by rank", [source_id])[0].to_pylist()


def test_no_cook_gets_what_they_cannot_eat(example):
    assert values(example("recipes"), "p1", "diet") == ["vegan"] * 5
    assert values(example("recipes"), "p2", "nuts") == [False] * 5
    assert set(values(example("recipes"), "p7", "diet")) == {"fish", "vegetarian", "vegan"}


def test_skills_that_an_opening_does_not_ask_for_cost_nothing(example):
    skills = example("resumes").explain("c01", "j01").attributes.to_pylist()[0]
    assert (skills["attribute"], skills["distance"]) == ("skills", 0)
    assert set(skills["source_value"].split("|")) > set(skills["target_value"].split("|"))


def test_no_opening_is_filled_abroad_or_applied_for(example):
    assert values(example("resumes"), "c01", "opening_id") == ["j01", "j02", "j03"]
    assert values(example("resumes"), "c09", "country") == ["IE"] * 3


def test_asking_for_42_inches_still_lists_the_40_inch_set_lower_down(example):
    assert values(example("televisions"), "s1", "inches")[:3] == [42, 43, 40]
