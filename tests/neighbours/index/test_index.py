"""The index at sizes where it has depth, sorts its sources and merges rows. The SQL engine is the answer."""

import subprocess
import sys

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from support.reference import Reference, listed

import nearkin
from nearkin.tasks.common.arrays import row_bytes, taken
from nearkin.tasks.neighbours import shortlist
from nearkin.tasks.neighbours.index import dense, dot
from nearkin.tasks.neighbours.index.all_edits import AllEdits
from nearkin.tasks.neighbours.index.index import Index
from nearkin.tasks.neighbours.index.quantised import STEPS, ZERO, Grid
from nearkin.tasks.neighbours.index.widen import widen

NUMBER, CATEGORY = {"type": "numeric"}, {"type": "categorical"}


def table(**columns):
    rows = len(next(iter(columns.values())))
    return pa.table({"id": np.random.default_rng(0).permutation(rows).astype(str), **columns})


@pytest.fixture
def shortlists(monkeypatch):
    """The length of every shortlist that the index gives."""
    lengths, shortlist = [], Index.shortlist

    def watched(*arguments):
        found = shortlist(*arguments)
        lengths.extend(found[1])
        return found

    monkeypatch.setattr(Index, "shortlist", watched)
    return lengths


def agree(source, target, checked=40, **keys):
    """The index ranks every source, and the cross join the first few."""
    found = nearkin.neighbours(source, target, engine="index", **keys)
    expected = nearkin.neighbours(source[:checked], target, engine="sql", **keys)
    assert len(expected)
    assert listed(found[: len(expected)]) == listed(expected)
    assert len(found) == len(expected) or found["source_id"][len(expected)] not in source["id"][:checked]


def words(random, rows, vocabulary, most, joint):
    return [joint.join(f"w{n % vocabulary}" for n in random.zipf(1.2, random.integers(most + 1))) for _ in range(rows)]


COLUMNS = {
    "many codes": (lambda r, n: r.zipf(1.3, n) % 3000, CATEGORY | {"pairs": [[1, 900, 0.2]], "prevalent": 2}),
    "tags": (lambda r, n: words(r, n, 500, 6, "|"), {"type": "tags"}),
    "covered tags": (
        lambda r, n: words(r, n, 500, 6, "|"),
        {"type": "tags", "measure": "coverage", "coverage_of": "target"},
    ),
    "text": (lambda r, n: words(r, n, 3000, 20, " "), {"type": "text"}),
    "counted text": (
        lambda r, n: words(r, n, 3000, 20, " "),
        {"type": "text", "measure": "extended_jaccard", "weighting": "count"},
    ),
    "spelling": (lambda r, n: words(r, n, 50, 3, "é"), {"type": "spelling"}),
    "hierarchy": (lambda r, n: words(r, n, 6, 7, ">"), {"type": "hierarchy"}),
    "close vectors": (lambda r, n: list(1 + r.normal(0, 0.01, (n, 33))), {"type": "vector"}),
}


@pytest.mark.parametrize("weight", [0, 0.5])
@pytest.mark.parametrize("name", COLUMNS)
def test_a_deep_tree_gives_what_the_cross_join_gives(name, weight):
    random, (draw, options) = np.random.default_rng(1), COLUMNS[name]
    source, target = (table(v=draw(random, n), x=random.random(n), c=random.integers(5, size=n)) for n in (1100, 9000))
    attributes = {"v": options, "x": NUMBER | {"weight": weight}, "c": CATEGORY | {"weight": weight}}
    agree(source, target, checked=25, attributes=attributes)


@pytest.mark.parametrize("threads", [1, 3, 8])
def test_threads_share_the_sorting_of_the_tree(threads):
    random = np.random.default_rng(5)
    source, target = (table(x=random.exponential(size=n), c=random.zipf(2, n) % 9) for n in (200, 90_000))
    agree(source, target, checked=200, attributes={"x": NUMBER, "c": CATEGORY}, threads=threads)


@pytest.mark.parametrize("lists", [[[1, 2], [3, 4], [5, 6], [7, 8]], [[1], [2, 3], None, [4, 5, 6, 7]], [[]] * 4])
def test_taking_lists(lists):
    values = pa.array(lists, pa.large_list(pa.int32()))
    masked = pa.LargeListArray.from_arrays(values.offsets, values.values, mask=pa.array([False, False, True, False]))
    for whole in (values, masked):
        assert taken(whole[1:], pa.array([2, 1, 0, 2])).to_pylist() == [whole[i].as_py() for i in (3, 2, 1, 3)]


def test_the_bytes_of_each_row():
    bags = pa.array([{"terms": [1, 2], "name": "abc"}, None, {"terms": [], "name": ""}, {"terms": [3], "name": "é"}])
    assert row_bytes(pa.table({"bag": bags, "x": [0.0] * 4})[1:]).tolist() == [24, 24, 34]


def test_many_unrelated_numbers_are_bounded_by_a_sketch(monkeypatch):
    random, multiplied, multiply = np.random.default_rng(4), [], dense.multiply
    monkeypatch.setattr(dense, "multiply", lambda *given: (multiplied.append(len(given[2]) * 4), multiply(*given)))
    source = table(
        **{f"x{i}": pa.array(random.normal(size=300) * 2, mask=random.random(300) < 0.005) for i in range(30)}
    )
    target = table(**{f"x{i}": random.normal(size=5000) for i in range(30)})
    attributes = {f"x{i}": NUMBER | {"weight": 1 + i / 9} | ({"range": [-1, 2]} if i % 3 else {}) for i in range(30)}
    attributes["x1"]["match"] = "min_soft"
    agree(source, target, checked=300, attributes=attributes)
    assert sum(multiplied) > 300


@pytest.mark.parametrize(
    ("values", "options"),
    [
        ([1, 3], NUMBER | {"range": [0, 1024]}),  # 1/1024 is exactly half way between two roundings
        (["a", "b"], CATEGORY),
        (["red|round", "red|flat"], {"type": "tags"}),
    ],
)
@pytest.mark.parametrize("identical", [True, False])
def test_a_large_tie_is_a_short_list(shortlists, values, options, identical):
    rows = 20_000
    free = np.zeros(rows) if identical else np.arange(rows)
    attributes = {"v": options, "free": NUMBER | {"match": "min_soft"}}
    source = table(v=[0 if options["type"] == "numeric" else "red"] * 60, free=-np.arange(60))
    agree(source, table(v=values * (rows // 2), free=free), checked=3, attributes=attributes, metric="supremum")
    assert max(shortlists) == 10


def test_distances_too_large_to_round_safely_are_left_to_sql(shortlists):
    random = np.random.default_rng(2)
    source, target = (table(**{name: random.integers(3, size=n) for name in "abc"}, x=np.arange(n)) for n in (70, 3000))
    source = source.set_column(1, "a", [np.full(70, 0.3)])
    attributes = dict.fromkeys("abc", NUMBER | {"weight": 1e9}) | {"x": NUMBER | {"weight": 0}}
    agree(source, target, checked=70, attributes=attributes, metric="manhattan", normalise=False, threads=1)
    assert sum(shortlists) > 70 * 10 + len(target), "the buffer for the shortlists must overflow"


@pytest.mark.parametrize(("weight", "other"), [(1e5, NUMBER | {"match": "min_soft"}), (1e12, CATEGORY)])
@pytest.mark.parametrize("metric", ["manhattan", "euclidean"])
@pytest.mark.parametrize("kind", [0, 2])
def test_ties_under_a_large_weight_are_a_short_list(shortlists, weight, other, metric, kind):
    source, target = table(kind=[kind] * 60, free=-1 - np.arange(60)), table(kind=[0, 1] * 500, free=np.arange(1000))
    attributes = {"kind": CATEGORY | {"weight": weight}, "free": other}
    agree(source, target, checked=3, attributes=attributes, metric=metric, normalise=False)
    assert max(shortlists) == 10


@pytest.mark.parametrize("kinds", [3, 900])
def test_a_required_avoid_passes_over_whole_branches(kinds):
    random = np.random.default_rng(6)
    tags = [f"t{tag}" for tag in range(kinds)]
    source = table(v=["|".join(tags[skipped:]) for skipped in [0, 1, 2] * 20], x=random.random(60))
    target = table(v=random.choice(tags, 5000), x=random.random(5000))
    agree(
        source,
        target,
        checked=60,
        attributes={"v": {"type": "tags", "measure": "avoid", "required": True}, "x": NUMBER},
    )


@pytest.mark.parametrize(("kinds", "bytes_too"), [("ff", False), ("ff", True), ("fd", True), ("df", True)])
def test_long_vectors_are_bounded_by_their_principal_components(monkeypatch, kinds, bytes_too):
    random, lengths, multiply = np.random.default_rng(7), set(), dense.multiply
    monkeypatch.setattr(dense, "multiply", lambda *given: (lengths.add(2 * given[2].shape[1]), multiply(*given)))
    monkeypatch.setattr(shortlist, "CHUNK_BYTES", 500_000)
    if not bytes_too:
        monkeypatch.setattr(dot, "multiplies_bytes", lambda: False)
    turned = np.linalg.qr(random.normal(size=(64, 64)))[0] * 0.85 ** np.arange(64)[:, None]
    source, target = (table(v=list((random.normal(size=(4200, 64)) @ turned).astype(k))) for k in kinds)
    agree(source, target, checked=100, attributes={"v": {"type": "vector"}})
    assert max(lengths) <= 40


@pytest.mark.parametrize("grid", [Grid(), Grid(np.int8, 200), Grid(np.int8, 900)], ids=["16", "8", "8, clipped"])
def test_no_rounding_brings_a_bound_below_the_cosine(grid):
    if grid.kind is np.int8 and not dot.multiplies_bytes():
        pytest.skip("This processor cannot multiply bytes.")
    vectors = np.vstack([np.random.default_rng(9).normal(size=(50, 61)), np.eye(61)[:3], -np.eye(61)[:3], np.ones(61)])
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    shape = widen(np.array([[0, 57, 2], [0, 32, 1], [32, 57, 1]]), np.arange(57))
    rows, stop = np.zeros((60, 3 * 32), np.uint16), np.zeros(1, np.int64)
    dense.Cosines(grid.sources(vectors), dense.Packed(grid.targets(vectors), shape)).fill(np.arange(57), rows, stop)
    spare = (rows[:57, shape.places] - float(ZERO)) / STEPS - vectors @ vectors.T
    assert spare.min() >= 0
    assert grid.kind is np.int8 or spare.max() < 4e-4


def test_embeddings_are_multiplied_in_bytes(monkeypatch):
    if not dot.multiplies_bytes():
        pytest.skip("This processor cannot multiply bytes.")
    random, narrow, multiply = np.random.default_rng(10), set(), dense.multiply
    monkeypatch.setattr(dense, "multiply", lambda *given: (narrow.add(given[-1]), multiply(*given)))
    centres = random.normal(size=(350, 96))
    source, target = (table(v=list(np.tile(centres, (12, 1)) + random.normal(0, 0.5, (4200, 96)))) for _ in "st")
    agree(source, target, checked=100, attributes={"v": {"type": "vector"}})
    assert narrow == {True}


@pytest.mark.parametrize("measure", ["gap", "coverage", "jaccard"])
def test_times_of_day_with_open_ends(measure):
    random = np.random.default_rng(8)

    def times(rows):
        return pa.array(
            random.integers(48, size=rows, dtype=np.int32) * 1800, pa.time32("s"), random.random(rows) < 0.1
        )

    source, target = (table(start=times(n), end=times(n)) for n in (150, 1500))
    columns = {side: ["start", "end"] for side in ("source", "target")}
    agree(source, target, checked=150, attributes={"open": {"type": "interval", "measure": measure, **columns}})


def test_several_texts_together(real_data):
    rows = pq.read_table(real_data / "debian_packages.parquet")[::12]
    rows, text = table(**{name: rows[name] for name in ("package", "description")}), {"type": "text"}
    attributes = dict.fromkeys(["package", "description"], text | {"tokens": "characters"})
    attributes["words"] = text | dict.fromkeys(["source", "target"], "description")
    agree(rows[:1100], rows, checked=20, attributes=attributes, metric="manhattan")


def test_copies_of_a_target_make_up_for_excluded_ones():
    source, target = table(x=np.arange(60)), table(x=np.arange(3000) % 3)
    nearest = nearkin.neighbours(source[-1:], target, attributes={"x": NUMBER}, k=200, engine="sql")
    keys = {"attributes": {"x": NUMBER}, "exclude": nearest.select([0, 1]), "partition_rows": 55}
    agree(source, target, checked=60, **keys)


def test_the_edits_of_two_spellings_are_counted_ahead(monkeypatch, always_ahead):
    random, filled, fill = np.random.default_rng(11), set(), AllEdits.fill
    monkeypatch.setattr(AllEdits, "fill", lambda *given: (filled.add(given[0].slot["term"]), fill(*given)))
    source, target = (table(a=words(random, n, 50, 3, ""), b=words(random, n, 9, 25, "")) for n in (130, 1500))
    agree(source, target, checked=130, attributes={key: {"type": "spelling"} for key in "ab"}, missing="skip")
    assert filled == {0, 1}


@pytest.mark.parametrize("ahead", [False, True])
@pytest.mark.parametrize("letters", [list("abç日"), [chr(0x4E00 + i) for i in range(70)]])
def test_spellings_longer_than_a_machine_word(letters, ahead, request):
    if ahead:
        request.getfixturevalue("always_ahead")
    random = np.random.default_rng(3)
    names = ["".join(random.choice(letters, length)) for length in [1, 31, 32, 33, 63, 64, 65, 127, 128, 129, 200] * 2]
    rows, keys = table(name=names), {"attributes": {"name": {"type": "spelling"}}, "k": 3}
    expected = Reference(rows.to_pylist(), None, **keys).neighbours()
    assert listed(nearkin.neighbours(rows, engine="index", **keys)) == expected


def test_numbers_at_the_ends_of_the_doubles():
    rows = pa.table({"id": ["a", "b", "c"], "x": [-1.7e308, 0, 1.7e308]})
    for engine in ("sql", "index"):
        assert nearkin.neighbours(rows, attributes={"x": NUMBER}, engine=engine)["distance"][:2].to_pylist() == [0.5, 1]


def test_a_small_job_does_not_import_numba(examples, tmp_path):
    run = f"nearkin.run({str(examples / 'recipes' / 'job.yaml')!r}, out={str(tmp_path / 'r.duckdb')!r})"
    subprocess.run([sys.executable, "-c", f"import nearkin, sys; {run}; sys.exit('numba' in sys.modules)"], check=True)
