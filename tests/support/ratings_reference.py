"""Ratings by the book: plain Python over dictionaries, with exact fractions. It shares no code with nearkin."""

import math
from collections import defaultdict
from fractions import Fraction


def vectors(ratings, side, measure):
    rows, columns = defaultdict(dict), defaultdict(list)
    for (user, item), rating in ratings.items():
        own, other = (user, item) if side == "users" else (item, user)
        rows[own][other] = Fraction(str(rating))
        columns[other].append(rows[own][other])
    if measure == "adjusted_cosine":
        means = {other: sum(values) / len(values) for other, values in columns.items()}
        return {own: {other: value - means[other] for other, value in row.items()} for own, row in rows.items()}
    return rows


def distance(a, b, measure, shrinkage=0):
    shared = a.keys() & b.keys()
    n, gaps = len(shared), [abs(a[key] - b[key]) for key in shared]
    differences = {
        "manhattan": sum(gaps),
        "euclidean": math.sqrt(sum(gap**2 for gap in gaps)),
        "mean_absolute": sum(gaps) / n,
        "mean_squared": sum(gap**2 for gap in gaps) / n,
    }
    if measure in differences:
        return float(differences[measure])
    if measure == "pearson":
        a, b = ({key: row[key] - sum(row[key] for key in shared) / n for key in shared} for row in (a, b))
    if measure == "jaccard":
        a, b = dict.fromkeys(a, 1), dict.fromkeys(b, 1)
    xy, xx, yy = sum(a[key] * b[key] for key in shared), *(sum(x * x for x in row.values()) for row in (a, b))
    if not xx or not yy:
        return None
    similarity = xy / (xx + yy - xy) if "jaccard" in measure else xy / math.sqrt(xx * yy)
    return float(1 - similarity * n / (n + shrinkage))


def neighbours(ratings, side, measure, k, min_overlap=2, shrinkage=0):
    """(source, target, rank, distance, overlap), from a dictionary of (user, item) to rating."""
    rows, listed = vectors(ratings, side, measure), []
    for source, a in sorted(rows.items()):
        pairs = []
        for target, b in rows.items():
            overlap = len(a.keys() & b.keys())
            if target != source and overlap >= min_overlap and (d := distance(a, b, measure, shrinkage)) is not None:
                pairs.append((round(d + 1e-13, 9), -overlap, target))
        listed += [(source, t, rank, d, -o) for rank, (d, o, t) in enumerate(sorted(pairs)[:k], 1)]
    return listed
