"""Finds out what some elementwise nodes compute, however they spell it, by trying them."""

from collections.abc import Iterator

import numpy as np

from tilecore.model.graph import Allowance, Array, Value, ancestors, within
from tilecore.model.ops.elementwise import ELEMENTWISE

MOST_NODES = 16  # The longest spelling of GELU has 10.


def sole_sources(y: Value, bending: bool = False) -> Iterator[Value]:
    """Each value that y is an elementwise function of, and of nothing else. The nearest first.
    With `bending`, only those from which more than arithmetic leads there."""
    frontier, bends = {y}, False
    for _ in range(MOST_NODES):
        latest = max(
            frontier, key=lambda value: value.producer.place if value.producer else (-1, 0)
        )
        if not (node := latest.made_by(*ELEMENTWISE)):
            return
        frontier.remove(latest)
        frontier |= {value for value in node.inputs if value and value.scalar() is None}
        if any(value.data is not None or value.shape != y.shape for value in frontier):
            return
        bends |= node.op not in ("Add", "Sub", "Mul", "Div")
        if len(frontier) == 1 and (bends or not bending):
            yield next(iter(frontier))


def evaluate(y: Value, source: Value, points: Array) -> Array:
    """What y would be, if its source held the points."""
    arrays = {source: points}
    for node in ancestors(
        [y], lambda value: value is source or value is (y.producer and y.producer.guard)
    ):
        assert node.evaluate
        operands = [
            arrays[v] if v in arrays else np.asarray(v.scalar(), v.dtype) for v in node.inputs if v
        ]
        with within(allowance=Allowance(0)):  # Nothing here is kept.
            arrays[node.output] = node.evaluate(*operands)
    return arrays[y]
