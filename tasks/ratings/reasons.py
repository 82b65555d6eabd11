"""The reason for each item of a top list, in words: the largest terms of its score."""

from collections.abc import Callable, Mapping, Sequence

import numpy as np
import pyarrow as pa

from nearkin.tasks.common.sparse import numbers
from nearkin.tasks.ratings.fitted import Fitted
from nearkin.tasks.ratings.models.recency import PERIODS

TERMS_SHOWN = 3
# A term is named if it has this share of the largest. One of content must also have that share of content's largest.
LEAST_SHARE, LEAST_CONTENT_SHARE = 0.05, 0.5

Voters = Mapping[str, tuple[np.ndarray, np.ndarray]]
"""For each kind of vote: one user's voters, and the user's taste for each."""
Term = tuple[tuple[str, int], float]
"""A kind of vote and a voter, and what they add to a score."""


class Reasons:
    """`fitted` comes from a result, whose users and items have labels."""

    def __init__(self, fitted: Fitted) -> None:
        self.fitted, self.explicit = fitted, fitted.job.ratings.explicit
        self.item_names = _names(fitted.items)
        self.user_names = _names(fitted.users) if fitted.job.measure and fitted.job.neighbours_of == "users" else []
        self.counts = numbers(fitted.items["ratings"])
        self.recent = numbers(fitted.items["recent"]) if "recent" in fitted.items.column_names else None

    def __call__(self, voters: Voters, own: Mapping[int, float], items: np.ndarray, scores: np.ndarray) -> list[str]:
        """For one user's list. `own` has the user's ratings, by item."""
        reasons = []
        for item, score, terms in zip(items.tolist(), scores.tolist(), self._largest(voters, items), strict=True):
            by_kind: dict[str, list[int]] = {}
            largest: dict[str, float] = {}
            for (kind, voter), part in terms if score > 0 else ():
                if part <= 0 or part < LEAST_SHARE * terms[0][1]:
                    break
                if kind != "content" or part >= LEAST_CONTENT_SHARE * largest.setdefault(kind, part):
                    by_kind.setdefault(kind, []).append(voter)
            if by_kind.keys() <= {"popular"}:
                reasons.append("{}: {}".format(*self._popular(item)))
            else:
                reasons.append("because " + "; ".join([self._phrase(*each, own, item) for each in by_kind.items()]))
        return reasons

    def _largest(self, voters: Voters, items: np.ndarray) -> list[list[Term]]:
        """Each item's largest terms, in falling order."""
        if not voters:
            return [[] for _ in items]
        parts = np.concatenate([self.fitted.scorer.terms(kind, *own, items) for kind, own in voters.items()]).T
        rows = [(kind, voter) for kind, (codes, _) in voters.items() for voter in codes.tolist()]
        order = np.argsort(-parts, axis=1, kind="stable")[:, :TERMS_SHOWN]
        sizes = parts[np.arange(len(items))[:, None], order]
        return [
            [(rows[row], part) for row, part in zip(*item, strict=True)]
            for item in zip(order.tolist(), sizes.tolist(), strict=True)
        ]

    def _phrase(self, kind: str, voters: list[int], own: Mapping[int, float], item: int) -> str:
        if kind == "popular":
            return f"it is {self._popular(item)[0]}"
        if kind == "profile":
            return "it matches your profile"
        if kind == "user":
            names = self._listed(self.user_names, voters, lambda user: self.fitted.ratings[user, item])
            return f"users like you {'rated' if self.explicit else 'chose'} it: {names}"
        verb = "rated" if self.explicit and not own.keys().isdisjoint(voters) else "chose"
        if kind == "repeat":
            return f"you {verb} it before"
        names = self._listed(self.item_names, voters, own.get)
        return {"content": "it is like", "sequence": "others went on to it from"}.get(kind, f"you {verb}") + f" {names}"

    def _listed(self, names: Sequence[str], voters: list[int], rating_of: Callable[[int], float | None]) -> str:
        words = []
        for voter in voters:
            rating = rating_of(voter) if self.explicit else None
            words.append(names[voter] if rating is None else f"{names[voter]} ({rating:.10g})")
        return f"{', '.join(words[:-1])} and {words[-1]}" if len(words) > 1 else words[0]

    def _popular(self, item: int) -> tuple[str, str]:
        """Such as "popular this week", and the count that bears it out."""
        words, count = "popular", self.counts[item]
        if self.recent is not None and self.recent[item]:
            words, count = f"popular {PERIODS.get(self.fitted.settings['recent_days'], 'lately')}", self.recent[item]
        return words, f"{'rated' if self.explicit else 'chosen'} by {count:,} {'user' if count == 1 else 'users'}"


def _names(side: pa.Table) -> list[str]:
    return side["label"].fill_null(side["id"]).to_pylist()
