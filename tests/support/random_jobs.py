"""Seeded random neighbours jobs, with blanks, heavy ties, repeated rows and every option."""

import random

import pyarrow as pa
from support.random_attributes import DRAWS, respelled, some
from support.reference import Reference
from support.reference_types import fold

# Sources and targets. The last two give the index some depth.
SIZES = [(3, 1), (6, 5), (12, 40), (12, 40), (8, 400), (5, 2000)]


class RandomJob:
    def __init__(self, seed):
        rng = self.rng = random.Random(seed)
        sources, targets = rng.choice(SIZES)
        self.one_table = rng.random() < 0.35
        self.types = {"id": pa.string(), "site": pa.string(), "kept": pa.bool_()}
        self.source = [{} for _ in range(targets if self.one_table else sources)]
        self.target = self.source if self.one_table else [{} for _ in range(targets)]
        self.compared = []
        """The source's columns that the job reads."""
        # The seeds take the types in turn, so that a few of them cover all.
        kinds = [list(DRAWS)[seed % len(DRAWS)], *rng.choices(list(DRAWS), k=rng.choice([0, 1, 2, 3, 6]))]
        attributes = {f"{kind}{i}": self._attribute(f"{kind}{i}", kind, i == 0) for i, kind in enumerate(kinds)}
        for rows in [self.source] if self.one_table else [self.source, self.target]:
            self._finish(rows, sources)
        self.keys = {"attributes": attributes, **self._rules()}
        self.compared += self.keys.get("within", []) + self.keys.get("differ", [])

    def _attribute(self, name, kind, is_first):
        rng = self.rng
        options, draw, arrow_type = DRAWS[kind](rng)
        options |= {"type": kind} | some(rng, weight=rng.choice([0.01, 0.5, 2, 30] + [0] * (not is_first)))
        for key, values in (("leniency", [0.1, 0.6, 2, 50]), ("missing", ["skip", "penalise"])):
            if rng.random() < 0.25:
                options[key] = rng.choice(values)
        if rng.random() < 0.12:
            options["required"] = rng.choice([True, 0.25, 0.5, 1])
        blank = None
        if arrow_type == pa.string() and rng.random() < 0.2:
            blank = options["missing_value"] = "?"
        columns = [name]
        if kind == "location":
            columns = options["lat"], options["lon"] = f"{name}_lat", f"{name}_lon"
        if kind == "interval":
            columns = options["source"] = options["target"] = [f"{name}_from", f"{name}_to"]
        if kind in ("text", "meaning") and rng.random() < 0.3:
            columns = options["source"] = options["target"] = [f"{name}_title", f"{name}_body"]
            draw = lambda one=draw: (one(), one())  # noqa: E731
        self._fill(self.target, columns, draw, arrow_type, blank)
        if self.one_table and rng.random() < 0.8:
            self.compared += columns
            return options | (self._map(kind, arrow_type, draw, []) if len(columns) == 1 else {})
        if self.one_table or rng.random() < 0.2:
            columns = [f"wanted_{column}" for column in columns]
            options["source"] = columns if len(columns) > 1 else columns[0]
        self.compared += columns
        aliases = ["comfy"] if arrow_type == pa.string() else []
        options |= self._map(kind, arrow_type, draw, aliases) if len(columns) == 1 else {}
        in_source = [draw] * 3 + [lambda: "Comfy"] * ("comfy" in options.get("map", {}))
        self._fill(self.source, columns, lambda: rng.choice(in_source)(), arrow_type, blank)
        return options

    def _map(self, kind, arrow_type, draw, aliases):
        if kind == "meaning" or pa.types.is_list(arrow_type) or self.rng.random() < 0.75:
            return {}
        values = [value for value in (draw() for _ in range(8)) if fold(value)]
        if not values:
            return {}
        # Whether "y" as a key also maps "yes" is no part of the contract.
        keys = aliases if kind in ("boolean", "hierarchy", "tags", "text") else [*aliases, values[0]]
        return {"map": {key: self.rng.choices(values, k=self.rng.randint(1, 3)) for key in keys}}

    def _fill(self, rows, columns, draw, arrow_type, blank):
        blanks = self.rng.choice([0, 0, 0.1, 0.5])
        self.types |= dict.fromkeys(columns, arrow_type)
        for row in rows:
            cells = draw() if len(columns) > 1 else [draw()]
            row |= {c: blank if self.rng.random() < blanks else cell for c, cell in zip(columns, cells, strict=True)}

    def _finish(self, rows, kept):
        """Repeats rows, names them, and keeps few enough sources for the reference to be quick."""
        rng = self.rng
        repeats = rng.choice([0, 0, 0.3, 0.9])
        for i, (row, number) in enumerate(zip(rows, rng.sample(range(2 * len(rows)), len(rows)), strict=True)):
            if rng.random() < repeats:
                row |= rng.choice(rows[:20])
            site = respelled(rng, rng.choice(["east", "east", "west", "far"])) if rng.random() < 0.9 else None
            row |= {"id": rng.choice(["", "", "0", "é"]) + str(number + 1), "site": site, "kept": i < kept}

    def _rules(self):
        rng = self.rng
        keys = {"k": rng.choice([1, 3, 10, 70]), "metric": rng.choice(["euclidean", "manhattan", "supremum", 1.5, 7])}
        pairs = [
            {"source_id": s["id"], "target_id": rng.choice(self.target)["id"]}
            for s in self.source[:3]
            for _ in self.target
        ]
        rare = {
            "normalise": False,
            "missing": "skip",
            "max_distance": rng.choice([0, 0.25, 0.5, 0.7]),
            rng.choice(["within", "differ"]): ["site"],
            "exclude": {"data": [*pairs, {"source_id": "nobody", "target_id": "nothing"}]},
            "exclude_self": not self.one_table,
        }
        return keys | {key: value for key, value in rare.items() if rng.random() < 0.2}

    def reference(self):
        kept = [row for row in self.source if row["kept"]]
        return Reference(kept, self.target, **{"exclude_self": self.one_table} | self.keys)

    def arguments(self):
        """The keywords for `nearkin.neighbours`."""
        source = self._table(self.source)
        tables = {"source": source, "target": None if self.one_table else self._table(self.target)}
        if not all(row["kept"] for row in self.source):
            tables = {"source": {"data": source, "where": "kept"}, "target": source}
        return tables | _with_arrow(self.keys)

    def _table(self, rows):
        return pa.table({name: pa.array([row[name] for row in rows], self.types[name]) for name in rows[0]})


def _with_arrow(keys):
    if "data" in keys:
        return {"data": pa.Table.from_pylist(keys["data"], pa.schema((name, pa.string()) for name in keys["data"][0]))}
    return {key: _with_arrow(value) if isinstance(value, dict) else value for key, value in keys.items()}
