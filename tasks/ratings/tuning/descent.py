"""Coordinate descent over a grid of settings."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any

from nearkin.tasks.ratings.choices import Choices

Grid = Mapping[str, Sequence[Any]]
"""The values of each setting, in order."""


def descend(choices: Choices, grid: Grid, beats: Callable[[Choices, Choices], bool], rounds: int = 1) -> Choices:
    """Moves one setting at a time along its values, for as long as each step beats the last."""
    for name, values in [*grid.items()] * rounds:
        start = values.index(getattr(choices, name))
        for way in (values[start + 1 :], values[:start][::-1]):
            before = choices
            for value in way:
                if not beats(moved := replace(choices, **{name: value}), choices):
                    break
                choices = moved
            if choices != before:
                break
    return choices
