"""Random attributes. Each function gives a type's options, a way to draw a cell, and the cells' Arrow type."""

from datetime import date, time, timedelta

import pyarrow as pa
from support import models

MATCHES = ["equal_soft"] * 3 + ["min_soft", "max_soft", "equal_hard", "min_hard", "max_hard"]
WORDS = [
    "the",
    "run",
    "runs",
    "running",
    "cook",
    "cooked",
    "data",
    "red",
    "café",
    "CAFÉ",
    "Straße",
    "strasse",
    "naïve",
    "हिन्दी",
    "東京",
    "京都",
    "x_1",
    "42",
    "c++",
    "houses",
    "house",
]


def some(rng, **options):
    """Each option, half of the time."""
    return {key: value for key, value in options.items() if rng.random() < 0.5}


def respelled(rng, text):
    """The same value once it is folded."""
    return rng.choice([text] * 6 + [text.upper(), f" {text} ", text.replace("a", "ａ")])


def numeric(rng):
    draw = rng.choice(
        [
            lambda: float(rng.randint(0, 3)),
            lambda: float(rng.randint(-20, 20)),
            lambda: rng.gauss(0, 5),
            lambda: 1e9 + rng.randint(0, 1000) / 8,
            lambda: rng.paretovariate(0.7),
            lambda: 7.0,
        ]
    )
    low, high = sorted((draw(), draw()))
    options = {"match": rng.choice(MATCHES)} | some(rng, scale=rng.choice(["log", "rank"]))
    if options.get("scale") == "log" and low > 1e8:  # their logarithms differ in the last few bits only
        options["scale"] = "rank"
    return options | (some(rng, range=[low, high]) if low < high else {}), draw, pa.float64()


def dates(rng):
    days = rng.choice([3, 400, 30_000])
    options = {"match": rng.choice(MATCHES)} | some(
        rng, range=["1969-12-31", "1970-07-01"], scale=rng.choice(["log", "rank"])
    )
    return options, lambda: date(1969, 12, 30) + timedelta(rng.randint(0, days)), pa.date32()


def ordinal(rng):
    names = ["low", "fair", "mid", "great", "top"][: rng.randint(1, 5)]
    levels = rng.choice([names, {name: rng.choice([-1, 0, 0.5, 2, 9]) for name in names}])
    return {"levels": levels, "match": rng.choice(MATCHES)}, lambda: respelled(rng, rng.choice(names)), pa.string()


def categorical(rng):
    names = ["none", "na", "no", "007", "7", "it's", *(f"a{i}" for i in range(300))][: rng.choice([2, 3, 6, 70, 300])]
    pairs = {frozenset(rng.sample(names[:8], 2)) for _ in range(4)}
    pairs = [[*pair, rng.choice([0, 0.25, 0.8, 1])] for pair in sorted(map(sorted, pairs))]
    options = some(rng, pairs=pairs, prevalent=names[0])
    return options, lambda: respelled(rng, rng.choice(rng.choice([names, names[:2]]))), pa.string()


def boolean(rng):
    options = {"match": rng.choice(MATCHES), "asymmetric": rng.random() < 0.5}
    if rng.random() < 0.5:
        return options, lambda: rng.random() < 0.3, pa.bool_()
    return options, lambda: rng.choice(["true", "False", "yes", "no", "Y", "n", "t", "f", "1", "0"]), pa.string()


def hierarchy(rng):
    options = some(rng, match="under")
    if rng.random() < 0.4:
        names = [f"a{i}" for i in range(rng.choice([1, 4, 30, 900]))]
        reach, tops = rng.choice([8, 900]) if len(names) < 900 else 900, rng.randint(1, 3)
        parents = [None if i < tops else rng.choice(names[max(0, i - reach) : i]) for i in range(len(names))]
        options["tree"] = {"data": [{"child": c, "parent": p} for c, p in zip(names, parents, strict=True)]}
        return options, lambda: respelled(rng, rng.choice(names)), pa.string()
    options |= some(rng, separator="/")
    parts, tops, depth = "abcdefgh"[: rng.choice([1, 2, 8])], rng.choice(["a", "abc"]), rng.randint(0, 4)

    def draw():
        path = [rng.choice(tops) if rng.random() < 0.97 else "z", *rng.choices(parts, k=rng.randint(0, depth))]
        return options.get("separator", ">").join(respelled(rng, part) for part in path)

    return options, draw, pa.string()


def tags(rng):
    options = {"measure": rng.choice(["jaccard", "dice", "cosine", "coverage", "avoid"])}
    if options["measure"] == "coverage":
        options |= some(rng, coverage_of="target")
    names = [f"tag {i}" for i in range(rng.choice([2, 8, 200]))]

    def draw():
        return [respelled(rng, name) for name in rng.choices(rng.choice([names, names[:4]]), k=rng.randint(0, 5))]

    if rng.random() < 0.3:
        return options, draw, pa.list_(pa.string())
    options |= some(rng, separator=";")
    return options, lambda: options.get("separator", "|").join(draw()), pa.string()


def text(rng):
    options = {"measure": rng.choice(["cosine", "extended_jaccard", "jaccard"])}
    options |= some(rng, weighting=rng.choice(["count", "log_tfidf"]), tokens="characters")
    options |= some(rng, language=rng.choice(["none", "german", "french"]))
    words = (WORDS + [f"w{i}" for i in range(500)])[: rng.choice([5, len(WORDS), 500])]
    longest = rng.choice([7, 7, 150]) if len(words) == 500 else 7
    zipf = [1 / place for place in range(1, len(words) + 1)]
    return (
        options,
        lambda: rng.choice([" ", ", ", "-"]).join(
            rng.choices(words, zipf, k=rng.choice([rng.randint(0, 7)] * 4 + [longest]))
        ),
        pa.string(),
    )


def vector(rng):
    width, steps = rng.choice([1, 2, 5, 24]), rng.choice([1, 64])
    # Eighths are the same in single and double precision.
    return {}, lambda: [rng.randint(-steps, steps) / 8 for _ in range(width)], pa.list_(pa.float64())


def spelling(rng):
    letters, longest = rng.choice(["ab", "abcdeé東ßA"]), rng.choice([2, 9])
    return {}, lambda: "".join(rng.choices(letters, k=rng.randint(0, longest))), pa.string()


def location(rng):
    draw = rng.choice(
        [
            lambda: (rng.uniform(-90, 90), rng.uniform(-180, 180)),
            lambda: (51.5 + rng.randint(0, 3) / 100, rng.randint(-2, 2) / 100),
            lambda: (rng.uniform(-18, -16), rng.choice([-1, 1]) * rng.uniform(179, 180)),
            lambda: rng.choice([(90.0, 0.0), (rng.uniform(89, 90), rng.uniform(-180, 180))]),
        ]
    )
    return some(rng, max_km=rng.choice([2, 150, 30_000])), draw, pa.float64()


def interval(rng):
    options = {"measure": rng.choice(["gap", "coverage", "jaccard"])}
    if options["measure"] == "coverage":
        options |= some(rng, coverage_of="target")
    steps = rng.choice([1, 5, 23])
    end, arrow_type = rng.choice(
        [
            (lambda: float(rng.randint(-steps, steps)), pa.float64()),
            (lambda: rng.gauss(0, 5), pa.float64()),
            (lambda: date(2027, 1, 1) + timedelta(rng.randint(0, steps)), pa.date32()),
            (lambda: time(rng.randint(0, steps), rng.choice([0, 30])), pa.time64("us")),
        ]
    )
    in_order = list if pa.types.is_time(arrow_type) else sorted
    return options, lambda: in_order([end(), end()]), arrow_type


def meaning(rng):
    def draw():
        return " ".join(rng.choices(models.WORDS[3:], k=rng.randint(0, 3)))

    return {"model": models.tiny_model()}, draw, pa.string()


TYPES = numeric, ordinal, categorical, boolean, hierarchy, tags, text, vector, spelling, location, interval, meaning
DRAWS = {"date": dates} | {draw.__name__: draw for draw in TYPES}
