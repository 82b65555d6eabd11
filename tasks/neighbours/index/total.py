"""A lower bound on the weighted Minkowski distance to each lane of a block, raised to its power. Exact in a leaf.

Where attributes may be left out, a node takes the least sum of costs over the greatest sum of weights.
"""

import numpy as np

from nearkin.tasks.common.compiled import inlined
from nearkin.tasks.neighbours.index import bounds, exact
from nearkin.tasks.neighbours.index.arrays import Loose, Metric, Scratch, Sources, Targets
from nearkin.tasks.neighbours.index.bounds import Block, lanes_with
from nearkin.tasks.neighbours.index.lanes import (
    Lanes,
    bit_count,
    broadcast,
    converted,
    first_bit,
    larger,
    load,
    smaller,
    where,
)
from nearkin.tasks.neighbours.index.layout import ALL, BLANK, LANES, NEUTRAL, POINTS, VALUE, Slot
from nearkin.tasks.neighbours.index.nearest import Cut, promising


@inlined
def weights_of(targets: Targets, metric: Metric, source: np.ndarray) -> tuple[float, float]:
    """The weight that counts for this source with every target, and the most that can count with any."""
    certain = most = 0.0
    for slot in targets.slots:
        if not np.isnan(source[slot.probe]):
            most = max(most, slot.weight) if metric.supremum else most + slot.weight
            if slot.status < 0:
                certain = max(certain, slot.weight) if metric.supremum else certain + slot.weight
    return certain, most


@inlined
def _add(metric: Metric, total: Lanes, term: Lanes) -> Lanes:
    return larger(total, term) if metric.supremum else total + term


@inlined
def _raised(distance: Lanes, power: float) -> Lanes:
    if power != int(power):
        return distance**power
    raised = distance
    for _ in range(1, int(power)):
        raised = raised * distance
    return raised


@inlined
def _plain(
    targets: Targets, scratch: Scratch, metric: Metric, block: Block, source: np.ndarray, enough: float
) -> Lanes:
    """The attributes with no options to heed, in loops of their own because most attributes are such."""
    total = broadcast(0.0)
    for pack in targets.packs:
        wanted = np.float64(source[pack.probe]).view(np.uint64)
        shared = converted(bit_count(load(targets.words, block.words + pack.word * LANES) & wanted), np.float64)
        total = total + (source[pack.probe + 1] - shared) * pack.weight
    if not np.isnan(scratch.sketch[0]):
        cosine = bounds.cosine(scratch, block, len(scratch.ahead) - 1)
        sketched = total + larger(scratch.sketch[0] - cosine * scratch.sketch[1], 0.0)
        if block.number < targets.shape.nodes or not sketched <= enough:
            return sketched
    for attribute in range(targets.plain_bits, targets.plain):
        if (attribute - targets.plain_bits) % 8 == 0 and not total <= enough:
            break
        slot = targets.slots[attribute]
        if not np.isnan(source[slot.probe]):
            distance = bounds.line(targets, block, slot, source, slot.probe)
            total = total + distance * (distance * slot.weight if metric.power == 2 else broadcast(slot.weight))
    return total


@inlined
def _nearest_probe(
    targets: Targets,
    sources: Sources,
    scratch: Scratch,
    block: Block,
    slot: Slot,
    source: np.ndarray,
    exactly: int,
    loose: Loose,
) -> Lanes:
    """The least over the source's probes of the bound or, if `exactly` names any lanes, of their distances."""
    nearest = broadcast(1.0)
    for probe in range(slot.probe, slot.probe + slot.probes * slot.width, slot.width):
        if np.isnan(source[probe]):
            continue
        if loose is None or slot.form < POINTS:
            distance = bounds.tight_bound(targets, block, slot, source, probe)
        elif exactly:
            lanes = exactly
            while lanes:
                lane = first_bit(lanes)
                scratch.lanes[lane] = exact.distance(targets, sources, scratch, block.low + lane, slot, source, probe)
                lanes &= lanes - 1
            distance = load(scratch.lanes, 0)
        else:
            distance = bounds.loose_bound(targets, sources, scratch, block, slot, source, probe)
        nearest = smaller(distance, nearest)
    return nearest


@inlined
def totals(
    targets: Targets,
    sources: Sources,
    scratch: Scratch,
    metric: Metric,
    block: Block,
    source: np.ndarray,
    weights: tuple[float, float],
    cut: Cut,
    lanes: int,
    loose: Loose,
) -> tuple[Lanes, int]:
    """Bounds for ALL lanes or the distances of some, and the lanes that may still get past the cut."""
    certain, most = weights
    enough = cut.limit * (most if metric.normalise else 1.0)
    total, counted = _plain(targets, scratch, metric, block, source, enough), broadcast(certain)
    alive = lanes & ((1 << targets.shape.sizes[block.number]) - 1) & (total <= enough)
    for attribute in range(targets.plain, len(targets.slots)):
        if not alive:
            break
        slot = targets.slots[attribute]
        if np.isnan(source[slot.probe]):
            continue
        distance = _nearest_probe(targets, sources, scratch, block, slot, source, 0 if lanes == ALL else alive, loose)
        if slot.leniency != 1:
            distance = smaller(distance * (distance * (1 - 1 / slot.leniency) + 1 / slot.leniency), 1.0)
        if slot.status >= 0:
            left_out = int(source[slot.probe - 1]) << slot.status_shift
            filled = lanes_with(targets, block, slot.status, (VALUE | NEUTRAL) << slot.status_shift)
            distance = where(lanes_with(targets, block, slot.status, left_out), 0.0, where(filled, distance, 1.0))
            counts = lanes_with(targets, block, slot.status, (VALUE | BLANK | NEUTRAL) << slot.status_shift ^ left_out)
            counted = where(counts, _add(metric, counted, broadcast(slot.weight)), counted)
            alive &= filled if slot.limit < np.inf else -1
        total = _add(metric, total, _raised(distance, metric.power) * slot.weight)
        alive &= (distance <= slot.limit) & (total <= enough)
    if not alive:
        return total, 0
    if certain < most:
        alive &= counted > 0.0
    share = total if not metric.normalise else total / counted if certain < most else total * (1 / certain)
    return share, alive & promising(cut, share, targets.cells, block.low)
