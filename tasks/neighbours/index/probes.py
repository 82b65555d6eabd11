"""Turns sources into rows of probes: the numbers that the bounds take."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from nearkin.tasks.common.threads import in_parallel
from nearkin.tasks.neighbours.index.arrays import Metric, Targets
from nearkin.tasks.neighbours.index.build import Term
from nearkin.tasks.neighbours.index.layout import BITS, BLANK, LINE, NEUTRAL, POINTS, SEQUENCES, SLOT, Pools


@dataclass
class QueryFeatures:
    """One attribute of some sources."""

    values: Any
    """For the form's `probes`."""
    counts: np.ndarray | None
    """How many of the values are each source's, where that may be more than one."""
    blank: np.ndarray | None
    neutral: np.ndarray | None


def probes_of(
    terms: Sequence[Term],
    queries: Sequence[QueryFeatures],
    size: int,
    targets: Targets,
    metric: Metric,
    pools: Pools,
    threads: int,
) -> tuple[np.ndarray, Targets]:
    """A row for each source, and the targets with slots that say what stands where in it."""
    slots, columns = targets.slots.copy(), []
    for term, wanted, slot in zip(terms, queries, slots, strict=True):
        probes = term.form.probes(wanted.values, pools).astype(float, copy=False)
        slot["width"] = probes.shape[-1]
        probes = probes.reshape(len(probes), int(np.prod(probes.shape[1:])))
        if wanted.counts is not None:
            each = np.full((size, max(wanted.counts.max(), 1), probes.shape[1]), np.nan)
            each[np.arange(each.shape[1]) < wanted.counts[:, None]] = probes
            probes = each.reshape(size, -1)
        if wanted.blank is not None:
            probes[wanted.blank] = np.nan
        if slot["status"] >= 0:
            neutral = np.zeros(size) if wanted.neutral is None else wanted.neutral
            columns.append(BLANK * term.skips_blanks + NEUTRAL * neutral)
        slot["probe"], slot["probes"] = len(columns), probes.shape[1] // slot["width"]
        columns += list(probes.T)

    optionless = (slots["status"] < 0) & (slots["probes"] == 1) & (slots["leniency"] == 1) & np.isinf(slots["limit"])
    plain = optionless & (slots["form"] <= (LINE if metric.power in (1, 2) else BITS)) & (not metric.supremum)
    group = np.where(plain, slots["form"], 2 + (slots["form"] >= POINTS))
    bits, lines, tight = np.bincount(group, minlength=4).cumsum()[:3].tolist()
    ordered = slots[np.lexsort([-slots["weight"], slots["limit"], slots["form"], group])]
    packs = _packs(slots[group == BITS], columns)
    targets = targets._replace(
        slots=ordered, packs=packs, plain_bits=bits, plain=lines, tight=tight, spelled=SEQUENCES in slots["form"]
    )
    return _rows(columns, size, threads), targets


def _packs(slots: np.ndarray, columns: list[np.ndarray]) -> np.ndarray:
    """Adds their probes to the columns."""
    keys = sorted(set(slots[["word", "weight"]].tolist()))
    packs = np.zeros(len(keys), SLOT)
    for pack, (word, weight) in zip(packs, keys, strict=True):
        bits = [columns[slot["probe"]] for slot in slots if (slot["word"], slot["weight"]) == (word, weight)]
        pack["word"], pack["weight"], pack["probe"] = word, weight, len(columns)
        columns.append(np.add.reduce([np.fmax(bit, 0).astype(np.uint64) for bit in bits]).view(float))
        columns.append(np.add.reduce([bit >= 0 for bit in bits]))
    return packs


def _rows(columns: list[np.ndarray], size: int, threads: int) -> np.ndarray:
    rows, step = np.empty((size, len(columns))), 4096  # few enough rows at a time to stay in the processor's cache

    def copy(start: int) -> None:
        rows[start : start + step] = np.array([column[start : start + step] for column in columns], float).T

    in_parallel(copy, range(0, size, step), threads)
    return rows
