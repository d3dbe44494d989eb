"""Recurrent layers, unrolled. The inputs of all the steps take one product, before the first."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from tilecore.model.graph import Value
from tilecore.model.ops import moving
from tilecore.model.ops.elementwise import add, greater, mul, sub, where
from tilecore.model.ops.products import dense

# Placing a buffer in the arena costs by how many others are alive, so results join in stretches.
STEPS_STACKED = 64

Activation = Callable[[Value], Value]
# From a step's share of the inputs' product, and the states, to the next states. The first is h.
Cell = Callable[[Value, list[Value]], list[Value]]


def unroll(
    cell: Cell,
    inputs: Value,
    states: list[Value],
    backwards: bool = False,
    lengths: Value | None = None,
) -> tuple[Value, list[Value]]:
    """`inputs` is [steps, batch, ...]. Past its length, a sequence gives zeros and keeps its state.
    Returns every step's h, and the last states."""
    direction, stretches = -1 if backwards else 1, []
    steps = range(inputs.shape[0])[::direction]
    for start in range(0, len(steps), STEPS_STACKED):
        outputs = []
        for step in steps[start : start + STEPS_STACKED]:
            following = cell(moving.pick(inputs, 0, step), states)
            outputs.append(following[0])
            going = lengths and greater(moving.reshape(lengths, (-1, 1)), step)
            if going and (going.data is None or not going.data.all()):
                outputs[-1] = where(going, following[0], 0)
                following = [where(going, *pair) for pair in zip(following, states, strict=True)]
            states = following
        stretches.append(moving.stack(outputs[::direction], 0))
    return moving.concat(stretches[::direction], 0), states


def _unchanged(x: Value) -> Value:
    return x


@dataclass
class Lstm:
    """Its gates are in the order input, forget, cell, output."""

    recurrent: Activation  # from h to its share of the gates' sums
    gate: Activation
    cell: Activation
    output: Activation
    peepholes: Sequence[Value | None] = (None,) * 4
    prepare: Sequence[Activation] = (_unchanged,) * 4  # each gate's sum, for its activation
    limit_cell: Activation = _unchanged
    project: Activation = _unchanged
    derive: str = ""  # "input" or "forget": the gate that is one less the other

    def __call__(self, x: Value, states: list[Value]) -> list[Value]:
        h, c = states
        sums = moving.split_evenly(add(self.recurrent(h), x), 1, 4)

        def opened(index: int, state: Value) -> Value:
            peephole = self.peepholes[index]
            total = add(sums[index], mul(state, peephole)) if peephole else sums[index]
            return (self.cell if index == 2 else self.gate)(self.prepare[index](total))

        admit, keep = opened(0, c), opened(1, c)
        admit = sub(1, keep) if self.derive == "input" else admit
        keep = sub(1, admit) if self.derive == "forget" else keep
        c = self.limit_cell(add(mul(keep, c), mul(admit, opened(2, c))))
        return [self.project(mul(opened(3, c), self.output(c))), c]


@dataclass
class Gru:
    """Its gates are in the order update, reset, hidden."""

    recurrent: Value
    hidden_bias: Value | None
    gate: Activation
    hidden: Activation
    linear_before_reset: bool

    def __post_init__(self) -> None:
        size = self.recurrent.shape[1]
        self._of_gates, self._of_hidden = moving.split(self.recurrent, 0, [2 * size, size])

    def __call__(self, x: Value, states: list[Value]) -> list[Value]:
        (h,) = states
        x_gates, x_hidden = moving.split(x, 1, [2 * h.shape[1], h.shape[1]])
        update, reset = moving.split_evenly(self.gate(dense(h, self._of_gates, x_gates)), 1, 2)
        if self.linear_before_reset:
            past = mul(dense(h, self._of_hidden, self.hidden_bias), reset)
        else:
            past = dense(mul(reset, h), self._of_hidden, self.hidden_bias)
        news = self.hidden(add(past, x_hidden))
        return [add(mul(sub(h, news), update), news)]
