"""Gives the brute-force reference a job file's tables."""

import csv

from ruamel.yaml import YAML
from support.reference import Reference


def read_rows(path):
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def reference_for(job_file, keeps_target=lambda row: True):
    """`keeps_target` stands in for the target's `where`."""
    job = YAML(typ="safe").load(job_file)
    for table in [job.get("exclude"), *(attribute.get("tree") for attribute in job["attributes"].values())]:
        if table:
            table["data"] = read_rows(job_file.parent / table["path"])
    source, target = (
        [row | {"id": row[table["id"]]} for row in read_rows(job_file.parent / table["path"])]
        for table in (job.pop("source"), job.pop("target"))
    )
    return Reference(source, list(filter(keeps_target, target)), **job)
