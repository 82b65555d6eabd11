"""Gives the proposed attributes their weights, scales and names, from a sample of the rows."""

from dataclasses import replace
from typing import Any

from nearkin.schemas.errors import JobError
from nearkin.schemas.job import parse_job
from nearkin.schemas.job.neighbours import MAX_ATTRIBUTES, NeighboursJob
from nearkin.tasks.common.options import Options
from nearkin.tasks.ingest.sheet import folded
from nearkin.tasks.propose.combined import taxonomy
from nearkin.tasks.propose.guess import Guess, Proposal
from nearkin.tasks.propose.profile import short_name
from nearkin.tasks.tune.balance import BALANCED, balanced_weights
from nearkin.tasks.tune.linkage import LINKED, linking_weights
from nearkin.tasks.tune.sample import sampled
from nearkin.tasks.tune.trial import Changes, changed

_UNBALANCED = "The weights are equal, as `nearkin check` finds faults. Mend them, and `nearkin tune` balances them."
_IF_DIFFERENT = "If the tables list different things, `nearkin init --different` gives each column a like say."
_SCALES = {"log": "a long tail, so ratios count", "rank": "outliers would flatten it, so places count"}
_AMOUNTS = ("numeric", "date", "ordinal", "location", "interval")
OFTEN_BLANK = 0.05
LEAST_LINKING_WEIGHT = 0.08


def weighted(
    proposal: Proposal, plain: list[Guess], linking: list[Guess], options: Options, *, doubtful: bool
) -> Proposal:
    """With the attributes of `linking` if the tables prove to list the same things, and else with those of `plain`."""
    plain = _skipping_blanks(_limited(plain, MAX_ATTRIBUTES), sparingly=True)
    linking = _skipping_blanks(_limited(linking, MAX_ATTRIBUTES - sum(g.used for g in plain)), sparingly=False)
    linking = [replace(guess) for guess in linking]  # the two lists share guesses, which are told apart by identity
    # One sample serves both, so that large tables are read only once more.
    tried = {f"{place}": guess for place, guess in enumerate(linking + plain) if guess.used}
    keys: dict[str, Any] = {key: proposal.keys[key] for key in ("source", "target", "metric") if key in proposal.keys}
    keys |= {"attributes": {key: _with_columns(guess) for key, guess in tried.items()}}
    job = parse_job(keys | {"on_bad_rows": "quarantine", "max_bad_share": 0.5})
    assert isinstance(job, NeighboursJob)
    try:
        job, trial = sampled(job, options)
    except JobError as error:
        # A fault of one attribute, such as two units, costs only that attribute.
        faults = dict(fault.splitlines()[0].partition(": ")[::2] for fault in error.faults)
        mended = {g: g.unreadable(why) for key, g in tried.items() if (why := faults.get(f"attributes.{key}"))}
        if 0 < len(mended) < len(tried):
            plain, linking = ([mended.get(guess, guess) for guess in guesses] for guesses in (plain, linking))
            return weighted(proposal, plain, linking, options, doubtful=doubtful)
        return _finished(proposal, plain if any(guess.used for guess in plain) else linking, _UNBALANCED)

    def only(guesses: list[Guess]) -> NeighboursJob:
        return changed(job, {key: {"weight": 0} for key, guess in tried.items() if guess not in guesses})

    changes: Changes | None = linking_weights(only(linking), trial, doubtful=doubtful) if linking else None
    chosen, note = (linking, LINKED) if changes else (plain if any(g.used for g in plain) else linking, BALANCED)
    if changes:
        proposal.remarks.append(_IF_DIFFERENT)
    levels = taxonomy(chosen)
    changes = changes or balanced_weights(only(chosen), trial, [key for key in tried if tried[key] in levels])
    found = {
        guess: _changed(guess, job.attributes[key], changes[key]) for key, guess in tried.items() if key in changes
    }
    for guess, own in found.items():
        if note == LINKED and own.keys.get("weight", 1) < LEAST_LINKING_WEIGHT:
            found[guess] = guess.left_out("it does not tell matches from runners-up")
        elif note == BALANCED and guess in levels:
            own.note = "a level of a taxonomy, so it leads"
    return _finished(proposal, [found.get(guess, guess) for guess in chosen], note)


def _limited(guesses: list[Guess], most: int) -> list[Guess]:
    beyond = set([guess for guess in guesses if guess.used][most:])
    return [g.left_out(f"a job has at most {MAX_ATTRIBUTES:,} attributes") if g in beyond else g for g in guesses]


def _skipping_blanks(guesses: list[Guess], *, sparingly: bool) -> list[Guess]:
    """A blank amount costs as much as the greatest difference, which would keep its row out of every list.

    `sparingly`, blanks are skipped only where they are common and most attributes have few: a nearly empty row would
    otherwise be near to all the others.
    """
    used = [guess for guess in guesses if guess.used]
    blanks = {guess: guess.blank_share for guess in used}
    if sparingly:
        skipping = [guess for guess in used if guess.type in _AMOUNTS and blanks[guess] >= OFTEN_BLANK]
        skipping = skipping if len(skipping) <= len(used) / 2 else []
    else:
        skipping = [guess for guess in used if guess.type != "text" and blanks[guess]]
    return [replace(guess, keys=guess.keys | {"missing": "skip"}) if guess in skipping else guess for guess in guesses]


def _with_columns(guess: Guess) -> dict[str, Any]:
    """The keys, for an attribute of another name."""
    own = {} if "lat" in guess.keys else {"source": guess.columns[0].name, "target": guess.columns[0].name}
    return guess.keys | {side: column for side, column in own.items() if side not in guess.keys}


def _changed(guess: Guess, spec: Any, changes: Any) -> Guess:
    scale = getattr(spec, "scale", "range")
    numbers = {key: int(value) if value % 1 == 0 else value for key, value in changes.items() if value != 1}
    if scale == "range":
        return replace(guess, keys=guess.keys | numbers)
    return replace(
        guess, keys=guess.keys | {"scale": scale} | numbers, note=f"{guess.note}; {_SCALES[scale]}".lstrip("; ")
    )


def _finished(proposal: Proposal, guesses: list[Guess], note: str) -> Proposal:
    """Gives each attribute a name of its own. One that is named after its column keeps that name if it can."""
    names: dict[Guess, str] = {}
    for guess in sorted((g for g in guesses if g.used), key=lambda g: len(g.columns) > 1 or "target" in g.keys):
        taken = set(map(folded, names.values()))
        stem = short_name(guess.name)
        candidates = [stem, f"{stem}_{guess.type}", *(f"{stem}_{number}" for number in range(2, len(names) + 2))]
        names[guess] = next(name for name in candidates if folded(name) not in taken)
    named = [g if names.get(g, g.name) == g.name else replace(g, name=names[g], keys=_with_columns(g)) for g in guesses]
    return replace(proposal, guesses=named, notes=proposal.notes | {"attributes": note})
