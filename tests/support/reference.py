"""A neighbours job by brute force, in plain Python. It shares no code with nearkin, which is held to it.

A table is a list of dicts, and a job has the job file's keys, with `{"data": rows}` for `exclude` and `tree`.
"""

import math
from functools import cache

from support.reference_types import TYPES, fold, is_blank

LEFT_OUT = "left out"
BLANK_TARGET = "blank target"


def rounded(distance):
    return math.floor(distance * 1e9 + 0.50037) / 1e9


class Attribute:
    """One attribute, with the options that every type takes."""

    def __init__(self, name, options, targets, missing):
        self.name, self.options = name, options
        self.weight = options.get("weight", 1)
        self.skips = options.get("missing", missing) == "skip"
        required = options.get("required", False)
        self.limit = None if required is False else 0 if required is True else required
        self.type = TYPES[options["type"]](options)
        self.targets = [self.read(self.cell(row, "target")) for row in targets]
        self.type.fit(self.targets)
        self.map = {
            fold(value): [self.type.read(each) for each in (to if isinstance(to, list) else [to])]
            for value, to in options.get("map", {}).items()
        }

    def cell(self, row, side):
        if self.options["type"] == "location":
            lat, lon = self.options.get(side) or (self.options.get("lat", "lat"), self.options.get("lon", "lon"))
            return None if is_blank(row[lat]) or is_blank(row[lon]) else (row[lat], row[lon])
        columns = self.options.get(side, self.name)
        if isinstance(columns, str):
            return self.given(row[columns])
        return self.type.combine([self.given(row[column]) for column in columns])

    def given(self, value):
        blanks = self.options.get("missing_value", [])
        blanks = blanks if isinstance(blanks, list) else [blanks]
        return None if is_blank(value) or fold(value) in map(fold, blanks) else value

    def read(self, cell):
        return None if cell is None else self.type.read(cell)

    def distances(self, source):
        """For each target: d, LEFT_OUT or BLANK_TARGET."""
        cell = self.cell(source, "source")
        wanted = (cell is not None and self.map.get(fold(cell))) or [self.read(cell)]
        leniency = self.options.get("leniency", 1)

        @cache
        def to(t):
            if wanted == [None]:
                return LEFT_OUT
            if t is None:
                return BLANK_TARGET
            if t == self.type.uninformative and t in wanted:
                return LEFT_OUT
            d = max(0, min(1, *(self.type.distance(s, t) for s in wanted)))
            return min(1, d / leniency + (1 - 1 / leniency) * d * d)

        return [to(t) for t in self.targets]

    def fails(self, d):
        return self.limit is not None and d != LEFT_OUT and (d == BLANK_TARGET or d > self.limit + 1e-13)

    def counted(self, d):
        """The d that goes into the total, or None."""
        return None if d == LEFT_OUT or (d == BLANK_TARGET and self.skips) else 1 if d == BLANK_TARGET else d


class Reference:
    def __init__(self, source, target=None, *, attributes, id="id", **job):
        self.sources, self.targets, self.id, self.job = source, source if target is None else target, id, job
        self.drops_self = job.get("exclude_self", target is None)
        self.attributes = [
            Attribute(name, options, self.targets, job.get("missing", "penalise"))
            for name, options in attributes.items()
        ]
        metric = job.get("metric", "euclidean")
        self.r = {"manhattan": 1, "euclidean": 2, "supremum": math.inf}.get(metric, metric)
        exclude = job.get("exclude", {"data": []})
        self.excluded = {
            (str(row[exclude.get("source", "source_id")]), str(row[exclude.get("target", "target_id")]))
            for row in exclude["data"]
        }

    def terms(self, ds):
        """For each attribute that counts: the attribute, its d and its term of the total."""
        counted = ((attribute, attribute.counted(d)) for attribute, d in zip(self.attributes, ds, strict=True))
        return [(a, d, a.weight * (d if self.r == math.inf else d**self.r)) for a, d in counted if d is not None]

    def total(self, ds):
        terms = self.terms(ds)
        combine, root = (max, 1) if self.r == math.inf else (math.fsum, 1 / self.r)
        if not any(attribute.weight for attribute, _, _ in terms):
            return None
        divisor = combine(attribute.weight for attribute, _, _ in terms) if self.job.get("normalise", True) else 1
        return rounded((combine(term for _, _, term in terms) / divisor) ** root)

    def may_pair(self, source, target):
        ids = str(source[self.id]), str(target[self.id])
        if ids in self.excluded or (self.drops_self and ids[0] == ids[1]):
            return False

        def equal(column):
            s, t = source[column], target[column]
            return not (is_blank(s) or is_blank(t)) and fold(s) == fold(t)

        return all(map(equal, self.job.get("within", []))) and not any(map(equal, self.job.get("differ", [])))

    def nearest(self, source):
        """One source row's list, as (distance, target id, each attribute's d)."""
        total = cache(self.total)
        by_target = zip(*(attribute.distances(source) for attribute in self.attributes), strict=True)
        required = [(i, attribute) for i, attribute in enumerate(self.attributes) if attribute.limit is not None]
        found = []
        for target, ds in zip(self.targets, by_target, strict=True):
            if self.may_pair(source, target) and not any(attribute.fails(ds[i]) for i, attribute in required):
                distance = total(ds)
                if distance is not None and distance <= self.job.get("max_distance", math.inf):
                    found.append((distance, str(target[self.id]), ds))
        return sorted(found, key=lambda pair: pair[:2])[: self.job.get("k", 10)]

    def neighbours(self):
        """Sorted rows of (source id, target id, rank, distance)."""
        return [
            (str(source[self.id]), target_id, rank, distance)
            for source in sorted(self.sources, key=lambda row: str(row[self.id]))
            for rank, (distance, target_id, _) in enumerate(self.nearest(source), 1)
        ]

    def contributions(self):
        """(d, share) by (source id, target id, attribute), for the attributes that count in each listed pair."""
        found = {}
        for source in self.sources:
            for distance, target_id, ds in self.nearest(source):
                terms = self.terms(ds)
                parts = [term for _, _, term in terms]
                if self.r == math.inf:
                    parts = [float(math.isclose(term, max(parts), rel_tol=1e-12)) for term in parts]
                for (attribute, d, _), part in zip(terms, parts, strict=True):
                    found[str(source[self.id]), target_id, attribute.name] = d, part / sum(parts) if distance else 0
        return found


def listed(neighbours):
    """An Arrow table of neighbours in the form that `Reference.neighbours` gives."""
    columns = (neighbours[name].to_pylist() for name in ("source_id", "target_id", "rank", "distance"))
    return sorted(zip(*columns, strict=True), key=lambda row: (row[0], row[2]))
