"""The errors of predicted ratings, beside those of the biases and of the mean."""

from collections.abc import Iterator

import numpy as np

from nearkin.tasks.common.sparse import Csr, column_counts, lengths, row_codes
from nearkin.tasks.evaluate import metrics
from nearkin.tasks.evaluate.evaluation import Figures, Section
from nearkin.tasks.ratings.model import Model
from nearkin.tasks.ratings.models.baseline import fit_biases
from nearkin.tasks.ratings.models.predictions import Predictor


def prediction_sections(model: Model, links: Csr, held: Csr, apart: bool) -> Iterator[Section]:
    training, users, items = model.ratings, row_codes(held), held.indices
    found = Predictor.of(training, model.baseline, links, model.job.neighbours_of)(users, items)
    biases = fit_biases(training, model.choices.user_shrinkage, model.choices.item_shrinkage)
    methods = {
        "nearkin": found.damped(model.choices.damping),
        "bias": np.clip(biases(users, items), *found.scale),
        "mean": np.full(held.nnz, biases.mean),
    }
    cold_user, cold_item = lengths(training)[users] == 0, column_counts(training)[items] == 0
    parts = {"all": np.ones(held.nnz, bool)}
    if apart:
        parts |= {"warm": ~cold_user & ~cold_item, "cold items": cold_item, "cold users": cold_user}
    for part, wanted in parts.items():
        if count := int(wanted.sum()):
            fell_back, actual = int((found.support[wanted] == 0).sum()), held.data[wanted]
            notes = [
                f"Over {count:,} held-out ratings.",
                f"Neighbours cover {1 - fell_back / count:.1%} of them, and {fell_back:,} fell back to the baseline.",
            ]
            errors: Figures = {
                name: {"RMSE": metrics.rmse(values[wanted], actual), "MAE": metrics.mae(values[wanted], actual)}
                for name, values in methods.items()
            }
            about = {"measures": "predictions", "part": part, "counts": {"ratings": count, "fell_back": fell_back}}
            yield Section("Predictions" if part == "all" else f"Predictions, {part}", errors, about, notes)
