"""The lists that `init`'s job gives on public data with known answers, beside short scikit-learn scripts."""

import subprocess
import time
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.sparse import hstack
from sklearn.ensemble import HistGradientBoostingRegressor
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.neighbors import NearestNeighbors
from sklearn.preprocessing import OneHotEncoder, StandardScaler

import nearkin
from benchmarks.measure import DATA, NEARKIN

K = 10
SCORED = 5_000
"""Of one table's rows, so many have their lists scored. Their neighbours come from the whole table."""
Cells = dict[str, str]


def _row(table: str, measure: str, ours: str, script: str, theirs: str) -> Cells:
    return {"table": table, "measure": measure, "nearkin": ours, "scikit-learn": theirs, "its script": script}


def _nearkin(*words: object) -> None:
    subprocess.run([NEARKIN, *map(str, words)], check=True, capture_output=True)


def _trigrams(source: pd.Series, target: pd.Series) -> np.ndarray:
    """The place of each source's nearest target."""
    tfidf = TfidfVectorizer(analyzer="char_wb", ngram_range=(3, 3)).fit(pd.concat([source, target]))
    return np.asarray((tfidf.transform(source) @ tfidf.transform(target).T).argmax(axis=1)).ravel()


def matching(name: str) -> Iterator[Cells]:
    paths = [DATA / "matching" / name / f"{file}.csv" for file in ("a", "b", "matches")]
    a, b, matches = (pd.read_csv(path, dtype=str).fillna("") for path in paths)

    def found(pairs: pd.DataFrame) -> str:
        return f"{len(pairs.merge(matches)) / matches.source_id.nunique():.3f}"

    texts = [(a.iloc[:, 1], b.iloc[:, 1]), [side.iloc[:, 1:].agg(" ".join, axis=1) for side in (a, b)]]
    theirs = [found(pd.DataFrame({"source_id": a.id, "target_id": b.id.to_numpy()[_trigrams(*own)]})) for own in texts]
    ours = found(nearkin.neighbours(*paths[:2], k=1).to_pandas())
    yield _row(name, "true match first", ours, "TF-IDF of 3-grams, of the title / the whole row", " / ".join(theirs))
    if name == "abt_buy":
        paired = found(nearkin.neighbours(*paths[:2], k=1, pool=30, capacity=1).to_pandas())
        yield _row(name, "true matches paired, with `capacity: 1`", paired, "", "")


def _scaled(table: pd.DataFrame) -> object:
    """Numbers in standard deviations, beside one-hot categories."""
    numbers = table.select_dtypes("number")
    parts = [OneHotEncoder().fit_transform(table.drop(columns=numbers.columns).astype(str))]
    features = hstack(parts + ([StandardScaler().fit_transform(numbers)] if numbers.size else [])).tocsr()
    return features.toarray() if features.shape[1] < 1000 else features


def _words(table: pd.DataFrame) -> object:
    return TfidfVectorizer().fit_transform(table.astype(str).fillna("").agg(" ".join, axis=1))


_SCRIPTS = {_scaled: "StandardScaler, OneHotEncoder, NearestNeighbors", _words: "TF-IDF of the row, NearestNeighbors"}


def within(
    name: str, table: pd.DataFrame, measure: str, score: Callable[[np.ndarray, np.ndarray], str], script: Callable
) -> Cells:
    """`score` takes the places of some rows, and those of each one's K neighbours. The first column is the id."""
    rows = np.random.default_rng(0).permutation(len(table))[:SCORED]
    features = script(table.iloc[:, 1:])
    found = NearestNeighbors(n_neighbors=K + 1).fit(features).kneighbors(features[rows], return_distance=False)
    theirs = np.array([own[own != row][:K] for row, own in zip(rows, found, strict=True)])

    lists = nearkin.neighbours(table, k=K).to_pandas()
    places = pd.Index(table.iloc[:, 0])
    ours = np.zeros((len(table), K), int)
    ours[places.get_indexer(lists.source_id), lists["rank"] - 1] = places.get_indexer(lists.target_id)
    return _row(name, measure, score(rows, ours[rows]), _SCRIPTS[script], score(rows, theirs))


def _differing(labels: pd.Series) -> Callable[[np.ndarray, np.ndarray], str]:
    codes = pd.factorize(labels)[0]
    return lambda rows, lists: f"{(codes[lists] != codes[rows, None]).mean():.1%}"


def tables() -> Iterator[Cells]:
    diamonds = pd.read_csv(DATA / "diamonds.csv").sample(8_000, random_state=0)
    logs = np.log(diamonds.pop("price").to_numpy())

    def error(rows: np.ndarray, lists: np.ndarray) -> str:
        return f"{abs(logs[lists].mean(axis=1) - logs[rows]).mean():.3f}"

    yield within("diamonds, 8,000 rows", diamonds, "error of the mean log `price` (hidden)", error, _scaled)
    adult = pd.read_csv(DATA / "adult.csv")
    yield within("adult", adult, "another `income` (hidden)", _differing(adult.pop("income")), _scaled)
    grocery = pd.read_parquet(DATA / "grocery_products.parquet")
    yield within("grocery", grocery, "another `product_category`", _differing(grocery.product_category), _scaled)
    packages = pd.read_parquet(DATA / "debian_packages.parquet")
    yield within("debian_packages", packages, "another `section` (hidden)", _differing(packages.pop("section")), _words)


def prices(folder: Path) -> Cells:
    """A fifth of the diamonds reach neither `tune` nor the target."""
    diamonds = pd.read_csv(DATA / "diamonds.csv")
    held = np.random.default_rng(0).random(len(diamonds)) < 0.2
    known, new, job, tuned, out = (folder / name for name in ("known.csv", "new.csv", "a.yaml", "b.yaml", "prices.csv"))
    diamonds[~held].to_csv(known, index=False)
    diamonds[held].drop(columns="price").to_csv(new, index=False)
    _nearkin("init", new, known, "--out", job)
    start = time.perf_counter()
    _nearkin("tune", job, "--label", "price", "--out", tuned)
    seconds = time.perf_counter() - start
    _nearkin("run", tuned, "--direct")
    _nearkin("predict", tuned.with_suffix(".duckdb"), "--label", "price", "--out", out)

    features = diamonds.drop(columns=["id", "price"]).astype(dict.fromkeys(["cut", "color", "clarity"], "category"))
    boosted = HistGradientBoostingRegressor(random_state=0).fit(features[~held], diamonds.price[~held])
    estimates = pd.read_csv(out).prediction.to_numpy(), boosted.predict(features[held])
    ours, theirs = (f"{abs(own - diamonds.price[held]).mean():.0f}" for own in estimates)
    measure = f"mean absolute error of held-out prices, after `tune --label price` ({seconds:.0f} s)"
    return _row("diamonds", measure, ours, "HistGradientBoostingRegressor", theirs)


def rows(folder: Path) -> Iterator[Cells]:
    if DATA.is_dir():
        for name in ("abt_buy", "amazon_google", "dblp_acm"):
            yield from matching(name)
        yield from tables()
        yield prices(folder)
