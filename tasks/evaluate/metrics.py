"""How good predictions and top lists are, against held-out ratings."""

import numpy as np

from nearkin.tasks.common.sparse import Csr, batches, column_counts, lengths, row_codes, transposed, with_data

DIVERSITY_LISTS = 500


def rmse(predicted: np.ndarray, actual: np.ndarray) -> float:
    return float(np.sqrt(np.mean((predicted - actual) ** 2)))


def mae(predicted: np.ndarray, actual: np.ndarray) -> float:
    return float(np.mean(abs(predicted - actual)))


def accuracy(listed: Csr, gains: Csr, users: np.ndarray, length: int) -> dict[str, float]:
    """The means over the users of `accuracies`."""
    return _means(*accuracies(listed, gains, users, length))


def accuracies(listed: Csr, gains: Csr, users: np.ndarray, length: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each user's precision, recall and nDCG.

    `listed` holds the ranks, and `gains` what each held-out item is worth. Each of `users` has such an item.
    """
    gains = gains[users]
    hits = with_data(listed, 1 / np.log2(1 + listed.data))[users].multiply(gains).tocsr()
    owners = row_codes(gains)
    best_first = gains.data[np.lexsort((-gains.data, owners))]
    places = np.arange(gains.nnz) - gains.indptr[owners]
    ideal = np.bincount(owners, best_first / np.log2(2 + places) * (places < length))
    found = lengths(hits)
    return found / length, found / lengths(gains), hits.sum(axis=1) / ideal


def by_chance(relevant: np.ndarray, choices: np.ndarray, length: int) -> dict[str, float]:
    """What a random order scores on average, where each user has so many relevant items among so many choices."""
    listed, chance = np.minimum(choices, length).astype(int), relevant / choices
    gains = np.cumsum(1 / np.log2(2 + np.arange(length)))
    ndcg = chance * gains[listed - 1] / gains[np.minimum(relevant, length) - 1]
    return _means(chance * listed / length, listed / choices, ndcg)


def _means(precision: np.ndarray, recall: np.ndarray, ndcg: np.ndarray) -> dict[str, float]:
    return {"precision": float(precision.mean()), "recall": float(recall.mean()), "nDCG": float(ndcg.mean())}


def novelty(listed: Csr, training: Csr) -> float:
    """The mean, over the listed pairs, of −log₂ of the share of users who rated the item (adding 1 to both counts)."""
    shares = (column_counts(training) + 1) / (np.count_nonzero(lengths(training)) + 1)
    return float(-np.log2(shares)[listed.indices].sum() / max(listed.nnz, 1))


def diversity(listed: Csr, training: Csr) -> float:
    """The mean cosine distance between two items of one list, by who rated them, over evenly spread lists."""
    users = np.flatnonzero(lengths(listed) > 1)
    if not len(users):
        return 0.0
    counts = column_counts(training)
    units = transposed(with_data(training, counts[training.indices] ** -0.5))
    distances = []
    users = users[:: -(-len(users) // DIVERSITY_LISTS)]
    for part in batches(users, np.full(len(users), training.shape[0]), 5e6):
        chosen = with_data(listed[part], np.ones(listed[part].nnz))
        # The cosines between all of a list's unit vectors add up to the squared length of their sum.
        cosines = (chosen @ units).power(2).sum(axis=1) - chosen @ (counts > 0)
        distances.append(1 - cosines / (lengths(chosen) * (lengths(chosen) - 1.0)))
    return float(np.concatenate(distances).mean())
