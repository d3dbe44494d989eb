"""Gives each activation a place in one arena. Those that are never alive together may overlap."""

import itertools
import random
from collections.abc import Iterator

from tilecore.model.program import Program
from tilecore.model.views import Buffer

Lifetimes = dict[Buffer, tuple[int, int]]  # the first and last launch, in order of the first
Offsets = dict[Buffer, int]

VECTOR_ALIGNMENT = 16
ALIGNMENT_ALLOWANCE = 1.02
SEARCH_EFFORT = 300_000  # pairs of buffers looked at, over all tries


def lifetimes(program: Program) -> Lifetimes:
    states = [state.view for state in program.states]
    uses = [states + [port.view for port in program.inputs]]
    uses += [launch.views for launch in program.launches]
    uses += [states + [port.view for port in program.outputs]]
    lives: Lifetimes = {}
    for time, views in enumerate(uses):
        for buffer in (view.buffer for view in views if view.buffer.data is None):
            lives[buffer] = (lives.get(buffer, (time,))[0], time)
    return lives


def largest_live_set(lives: Lifetimes) -> int:
    """In bytes. No arena can be smaller."""
    starts = [(first, buffer.size) for buffer, (first, _) in lives.items()]
    ends = [(last + 1, -buffer.size) for buffer, (_, last) in lives.items()]
    return max(itertools.accumulate(change for _, change in sorted(starts + ends)), default=0)


def _rivals(lives: Lifetimes) -> dict[Buffer, list[Buffer]]:
    rivals: dict[Buffer, list[Buffer]] = {}
    alive: list[Buffer] = []
    for buffer, (first, _) in lives.items():
        alive = [other for other in alive if lives[other][1] >= first]
        rivals[buffer] = list(alive)
        for other in alive:
            rivals[other].append(buffer)
        alive.append(buffer)
    return rivals


def _place(
    order: list[Buffer], rivals: dict[Buffer, list[Buffer]], alignment: int, ceiling: int
) -> Offsets:
    """Each takes the lowest gap that fits. One that misses the floor hangs from the ceiling if it
    can, which keeps the free space of a chain of layers in one piece."""
    offsets: Offsets = {}
    for buffer in order:
        step = max(alignment, buffer.alignment)
        taken = sorted((offsets[b], offsets[b] + b.size) for b in rivals[buffer] if b in offsets)
        low = 0
        for start, end in taken:
            if low + buffer.size <= start:
                break
            low = max(low, -(-end // step) * step)
        high = (ceiling - buffer.size) // step * step
        hangs = 0 < low < high and all(end <= high for _, end in taken)
        offsets[buffer] = high if hangs else low
    return offsets


def _height(offsets: Offsets) -> int:
    return max((offset + buffer.size for buffer, offset in offsets.items()), default=0)


def _tries(lives: Lifetimes, alignment: int, goal: int) -> Iterator[Offsets]:
    rivals = _rivals(lives)
    yield _place(list(lives), rivals, alignment, goal)
    order = sorted(lives, key=lambda buffer: -buffer.size)
    chance = random.Random(0)
    for _ in range(1 + SEARCH_EFFORT // sum(len(others) + 8 for others in rivals.values())):
        offsets = _place(order, rivals, alignment, 0)
        yield offsets
        # One that sticks out chooses earlier next time.
        late = chance.choice([b for b in order if offsets[b] + b.size > goal])
        index = order.index(late)
        order.insert(chance.randrange(index + 1), order.pop(index))


def arrange(lives: Lifetimes) -> int:
    """Sets each buffer's offset, and returns the arena's size."""
    least = largest_live_set(lives)
    padded = {
        Buffer(-(-buffer.size // VECTOR_ALIGNMENT) * VECTOR_ALIGNMENT, 1): life
        for buffer, life in lives.items()
    }
    goal, alignment = largest_live_set(padded), VECTOR_ALIGNMENT
    if goal > least * ALIGNMENT_ALLOWANCE:
        goal, alignment = least, 1
    best: Offsets = {}
    for offsets in _tries(lives, alignment, goal):
        if not best or _height(offsets) < _height(best):
            best = offsets
        if _height(best) <= goal:
            break
    for buffer, offset in best.items():
        buffer.offset = offset
    return _height(best)
