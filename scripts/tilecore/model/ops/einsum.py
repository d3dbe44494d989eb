"""Einstein's notation, as transposes, sums and matrix products."""

import math
import re
from collections.abc import Sequence

from tilecore.model.graph import Value
from tilecore.model.ops import moving, products, reducing
from tilecore.model.refusal import require

Term = tuple[Value, list[str]]  # with a label for each axis


def _labels(text: str, unnamed: int) -> list[str]:
    """The axes of an ellipsis are numbered from the last, as they broadcast."""
    head, dots, tail = text.partition("...")
    return [*head, *(str(-n) for n in range(unnamed * bool(dots), 0, -1)), *tail]


def _arranged(term: Term, *groups: Sequence[str]) -> Value:
    x, labels = term
    return moving.transpose(x, [labels.index(label) for group in groups for label in group])


def _simplified(term: Term, needed: set[str]) -> Term:
    """Takes the diagonal of a repeated label, and sums over those that nothing else needs."""
    x, labels = term
    while repeated := next((label for label in labels if labels.count(label) > 1), None):
        first = labels.index(repeated)
        second, length = labels.index(repeated, first + 1), x.shape[first]
        require(x.shape[second] == length, "a label has two lengths")
        rest = [axis for axis in range(x.rank) if axis not in (first, second)]
        x = moving.transpose(x, [*rest, first, second])
        x = moving.cut(moving.reshape(x, (*x.shape[:-2], -1)), -1, slice(None, None, length + 1))
        labels = [*(labels[axis] for axis in rest), repeated]
    summed = [axis for axis, label in enumerate(labels) if label not in needed]
    return moving.squeeze(reducing.reduce("Sum", x, summed), summed), [
        each for each in labels if each in needed
    ]


def _product(a: Term, b: Term, needed: set[str]) -> Term:
    a, b = _simplified(a, needed | {*b[1]}), _simplified(b, needed | {*a[1]})
    shared = [label for label in a[1] if label in b[1]]
    batch, summed = (
        [label for label in shared if (label in needed) == kept] for kept in (True, False)
    )
    rows, cols = ([label for label in term[1] if label not in shared] for term in (a, b))
    left, right = _arranged(a, batch, rows, summed), _arranged(b, batch, summed, cols)
    lead = len(batch)
    heights, widths = left.shape[lead : lead + len(rows)], right.shape[lead + len(summed) :]
    y = products.matmul(
        moving.reshape(left, (*left.shape[:lead], math.prod(heights), -1)),
        moving.reshape(right, (*right.shape[:lead], -1, math.prod(widths))),
    )
    return moving.reshape(y, (*y.shape[:lead], *heights, *widths)), batch + rows + cols


def einsum(equation: str, operands: Sequence[Value]) -> Value:
    left, arrow, right = equation.replace(" ", "").partition("->")
    texts = left.split(",")
    legible = all(re.fullmatch(r"[a-zA-Z]*(\.\.\.)?[a-zA-Z]*", text) for text in (*texts, right))
    require(
        legible and len(texts) == len(operands), "its equation does not suit its inputs", equation
    )
    unnamed = [
        x.rank - len(text.replace("...", "")) for x, text in zip(operands, texts, strict=True)
    ]
    terms = [(x, _labels(text, n)) for x, text, n in zip(operands, texts, unnamed, strict=True)]
    if not arrow:
        right = "..." + "".join(sorted(c for c in left if c.isalpha() and left.count(c) == 1))
    wanted = _labels(right, max(unnamed))
    fits = all(x.rank == len(labels) for x, labels in terms) and len({*wanted}) == len(wanted)
    fits = fits and {*wanted} <= {label for _, labels in terms for label in labels}
    require(fits, "its equation does not suit its inputs", equation)
    result, *rest = terms
    while rest:
        result = _product(result, rest.pop(0), {*wanted}.union(*(labels for _, labels in rest)))
    return _arranged(_simplified(result, {*wanted}), wanted)
