import math
import re

import pytest

import nearkin
from nearkin.schemas.job.json_schema import job_schema


@pytest.fixture
def page(examples):
    return lambda name: (examples.parent / "docs" / name).read_text()


def test_sifarishs_formula_by_hand(page, tmp_path):
    section = page("job.md").partition("## Coming from sifarish")[2]
    for name, content in re.findall(r'```\w+ title="(.*?)"\n(.*?)```', section, re.DOTALL):
        (tmp_path / name).write_text(content)
    bent = {
        name: d / w + (1 - 1 / w) * d * d for name, d, w in [("minutes", 0.5, 2), ("spice", 0.5, 0.5), ("diet", 0.8, 1)]
    }
    total = round(math.hypot(*bent.values()), 9)
    with nearkin.run(tmp_path / "sifarish.yaml") as result:
        assert result.neighbours["distance"].to_pylist() == [total]
        assert {row["attribute"]: row["distance"] for row in result["contributions"].to_pylist()} == pytest.approx(bent)
    assert f"= {total}." in section
    for e in bent.values():
        assert f"{e:g} | {e * e:g} |" in section


def test_every_key_of_a_neighbours_job_is_documented(page, examples):
    manual = "".join(page(path.name) for path in (examples.parent / "docs").glob("*.md"))
    code = " ".join(re.findall(r"`([^`\n]+)`", manual))
    models = [model.get("anyOf", [model])[-1] for name, model in job_schema()["$defs"].items() if "Ratings" not in name]
    assert {key for model in models for key in model["properties"]} - set(re.findall(r"\w+", code)) == set()
