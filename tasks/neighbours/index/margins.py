"""How far the search's distance for a pair can be from SQL's, as they round differently and add in different orders."""

from collections.abc import Sequence

from nearkin.tasks.neighbours.index.arrays import Metric
from nearkin.tasks.neighbours.index.build import Term
from nearkin.tasks.neighbours.index.forms import Form
from nearkin.tasks.neighbours.index.probes import QueryFeatures

LAST_PLACE = 2.0**-52


def with_margins(metric: Metric, terms: Sequence[Term], queries: Sequence[QueryFeatures]) -> Metric:
    steepest = 1 / min(1, *(term.leniency for term in terms))
    if metric.normalise:  # no distance is above 1
        return metric._replace(margin=Form.error * steepest)

    # Distances grow with the weights. One margin for the greatest would leave every small distance in doubt.
    counted = [(term, wanted) for term, wanted in zip(terms, queries, strict=True) if term.weight]
    rounded = [term for term, wanted in counted if term.leniency != 1 or not term.form.is_binary(wanted.values)]
    weights = [term.weight for term, _ in counted]
    if not rounded and metric.power in (1, 2) and all(map(float.is_integer, weights)) and sum(weights) < 2**53:
        return metric  # sums of whole numbers are exact
    errors = sum(term.form.error * term.weight ** (1 / metric.power) for term in rounded)
    return metric._replace(
        margin=(Form.error + 2 * errors) * steepest, relative_margin=(len(counted) + 6) * LAST_PLACE * steepest
    )
