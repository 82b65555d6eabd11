"""Each method against its formula on dense matrices."""

import numpy as np
import pytest
from scipy.sparse import csr_array

from nearkin.tasks.common.options import Options
from nearkin.tasks.ratings.models import ease, factors, low_rank, rp3beta, sequences
from nearkin.tasks.ratings.models.baseline import fit_biases
from nearkin.tasks.ratings.models.liking import RatingScale
from nearkin.tasks.ratings.search.products import Product
from nearkin.tasks.ratings.search.searcher import Searcher


def dense(users=40, items=25, share=0.3):
    draw = np.random.default_rng(0)
    return draw.integers(1, 6, (users, items)) * (draw.random((users, items)) < share) * 1.0


@pytest.fixture(params=["sql", "index"])
def searcher(request):
    return Searcher(Options(request.param, threads=3))


@pytest.mark.parametrize("n", [1, 7, 60])
def test_the_largest_products_break_ties_by_column(searcher, n):
    draw = np.random.default_rng(1)
    left, right = draw.integers(0, 3, (600, 9)), draw.integers(-1, 3, (9, 50))
    barred, allowed = draw.random((600, 50)) < 0.2, draw.random(50) < 0.8
    columns, values = searcher.largest(Product(csr_array(left), csr_array(right), csr_array(barred), allowed), n)
    for row, sums in enumerate(left @ right * ~barred * allowed):
        expected = sorted(np.flatnonzero(sums > 0), key=lambda column: -sums[column])[:n]
        assert columns[row][values[row] > 0].tolist() == expected
        assert values[row][: len(expected)].tolist() == sums[expected].tolist()


def test_rp3beta(searcher, monkeypatch):
    monkeypatch.setattr(rp3beta, "LINKS", 6)
    x = dense()
    damping = (x > 0).sum(axis=0) ** -0.4
    expected = x.T @ np.diag((x > 0).sum(axis=1) ** -0.7) @ x @ np.diag(damping)
    np.fill_diagonal(expected, 0)
    expected[expected < np.sort(expected)[:, [-6]]] = 0
    assert rp3beta.walk_links(searcher, csr_array(x), 0.7, damping).toarray() == pytest.approx(expected, rel=1e-5)


def test_ease_regresses_each_item_on_the_others():
    x = dense()
    links = ease.Ease(csr_array(x), (x > 0).sum(axis=0)).links(0.5, csr_array((25, 25))).toarray()
    ridge = 0.5 * (x**2).sum(axis=0).mean()
    for item in range(25):
        others = np.delete(x, item, axis=1)
        weights = np.linalg.solve(others.T @ others + ridge * np.eye(24), others.T @ x[:, item])
        assert links[:, item] == pytest.approx(np.insert(weights, item, 0), abs=1e-5)


def test_ease_leaves_rare_items_to_the_walk(monkeypatch):
    monkeypatch.setattr(ease, "MOST_ITEMS", 3)
    x = np.array([[1, 1, 0, 0], [1, 1, 1, 0], [0, 1, 1, 1], [1, 0, 1, 0], [1, 1, 0, 0]], float)
    links = ease.Ease(csr_array(x), (x > 0).sum(axis=0)).links(1, csr_array(1 - np.eye(4))).toarray()
    assert links[3, 0] == links[3, 1] == links[3, 2] > 0
    assert links[3].sum() == pytest.approx(links[2].clip(0).sum())
    assert not links[:, 3].any()


def test_low_rank_links_are_those_of_the_svd(monkeypatch):
    monkeypatch.setattr(low_rank, "ITEMS_PER_FACTOR", 15)
    monkeypatch.setattr(low_rank, "ITERATIONS", 12)
    draw = np.random.default_rng(0)
    x = 1.0 * (draw.random((200, 60)) < np.where(np.arange(200)[:, None] % 4 == np.arange(60) % 4, 0.7, 0.03))
    popularity = x.sum(axis=0)
    _, sigma, v = np.linalg.svd(x / x.sum(axis=1, keepdims=True) ** 0.25 / popularity**0.35)
    expected = v[:4].T @ np.diag(sigma[:4] ** -2) @ v[:4] * (popularity / popularity[:, None]) ** 0.35

    fitted, every = low_rank.fit_low_rank(csr_array(x), popularity, 1), np.arange(60)
    assert fitted.between(every, every) == pytest.approx(expected, abs=1e-3 * expected.max())
    scores = fitted.scores(csr_array(x), np.tile(every, (200, 1)))
    assert scores == pytest.approx(x @ expected, abs=1e-3 * (x @ expected).max())
    assert np.array_equal(low_rank.fit_low_rank(csr_array(x), popularity, 4).factors, fitted.factors)


def test_sequence_links(searcher):
    # The first user has items 2, 0 and 1 in turn. The second has 0, and then 1 and 2 at one moment.
    ratings, times = csr_array(np.ones((2, 3))), np.array([1, 2, 0, 0, 5, 5])
    links = sequences.sequence_links(searcher, ratings, times, 0.5, np.array([1, 1, 10])).toarray() / [1, 1, 10]
    assert links[1:].tolist() == [[0, 0, 0.5], [1, 0.5 + 0.5, 0]]
    assert sorted(links[0] - [0, 1, 0]) == [0, 0.5, 1]


def test_biases_are_the_ridge_solution():
    x = dense()
    users, items = np.nonzero(x)
    design = np.hstack([np.eye(40)[users], np.eye(25)[items]])
    centred = x[users, items] - x[users, items].mean()
    expected = np.linalg.solve(design.T @ design + np.diag([2] * 40 + [5] * 25), design.T @ centred)
    found = fit_biases(csr_array(x), 2, 5)
    assert [*found.users[:-1, 0], *found.items[:-1, 0]] == pytest.approx(expected, abs=1e-4)


def test_latent_factors_of_a_full_matrix_shrink_its_singular_values_by_the_penalty(monkeypatch):
    monkeypatch.setattr(factors, "SWEEPS", 150)
    draw = np.random.default_rng(0)
    x = 50 + draw.normal(size=(30, 3)) @ draw.normal(size=(3, 20)) + draw.normal(0, 0.1, (30, 20))
    biases = fit_biases(csr_array(x), 2, 2)
    residuals = x - biases.mean - biases.users[:-1] - biases.items[:-1].T
    u, sigma, v = np.linalg.svd(residuals, full_matrices=False)
    found = factors.add_factors(biases, csr_array(x), 6)
    expected = u @ np.diag((sigma - 6 * residuals.std()).clip(0)) @ v
    assert found.users[:-1, 1:] @ found.items[:-1, 1:].T == pytest.approx(expected, abs=1e-3)


def test_each_row_of_a_sparse_matrix_gets_its_ridge_regression():
    x, others = dense(share=0.08), np.random.default_rng(1).normal(size=(25, factors.FACTORS))
    assert {0, 1, 2} <= set((x > 0).sum(axis=1))
    for row, found in zip(x, factors.ridge_rows(csr_array(x), others, 3), strict=True):
        own = others[row > 0]
        assert found == pytest.approx(np.linalg.inv(own.T @ own + 3 * np.eye(factors.FACTORS)) @ own.T @ row[row > 0])


@pytest.mark.parametrize(
    ("ratings", "dislikes"),
    [
        ([1, 2, 3, 4, 5], [1, 2]),
        ([0.5, 2.5, 3, 5], [0.5, 2.5]),
        ([0, 4, 5, 10], [0, 4]),
        ([-1] * 9 + [1], [-1]),
        ([0] * 999 + [1], [0]),
        ([4, 5], []),
        ([3], []),
        ([1, 2, 3, 4, 5] * 100 + [55], [1, 2]),
        ([2**power for power in range(15)], []),
    ],
)
def test_a_dislike_is_low_for_the_scale(ratings, dislikes):
    scale = RatingScale.of(np.array(ratings, float), explicit=True)
    assert scale.levels[scale.levels < scale.middle].tolist() == dislikes
