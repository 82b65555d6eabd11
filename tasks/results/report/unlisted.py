"""Says why a source of a neighbours job has no list."""

import pyarrow as pa
import pyarrow.compute as pc

from nearkin.tasks.results.features import StoredFeatures


def why_no_neighbours(features: StoredFeatures, sources: pa.Table) -> dict[str, str]:
    """By id, for these rows of the stored source."""
    job, reasons = features.job, {}
    blanks = {a.s: pc.is_null(sources[a.s]).to_pylist() for a in features.attributes}
    for row, id in enumerate(sources["source_id"].to_pylist()):
        filled = [attribute for attribute in features.attributes if not blanks[attribute.s][row]]
        rules = [
            a.requirement for a in features.attributes if a.is_rule or (a in filled and a.spec.required is not None)
        ]
        rules += ["exclude"] * bool(job.exclude)
        rules += [] if job.max_distance is None else [f"max_distance: {job.max_distance:g}"]
        if not any(attribute.weight for attribute in filled):
            reasons[id] = "Every value that the job compares is blank in this row, so no pair has a distance."
        elif rules:
            named = ", ".join(f"`{rule}`" for rule in rules)
            reasons[id] = f"No target passes the job's rules for this row: {named}. `nearkin explain` tries any pair."
        else:
            reasons[id] = "No other row has a value to compare with this one's."
    return reasons
