"""A choice that is made as the model runs. Only the chosen branch is launched."""

from collections.abc import Callable

from tilecore.model.graph import SCOPE, NeedsConstantError, Value, make, within
from tilecore.model.ops.elementwise import apply, invert
from tilecore.model.ops.moving import reshape
from tilecore.model.refusal import UnsupportedError, require


def choose(condition: Value, branch: Callable[[bool], list[Value]]) -> list[Value]:
    require((condition.dtype, condition.count) == ("bool", 1), "its condition is not one bool")
    if condition.data is not None:
        return branch(condition.scalar())
    outer, condition = SCOPE.get().guard, reshape(condition, ())
    with within(guard=None):  # Where the outer branch is not taken, both must still be false.
        guards = [apply("And", g, outer) if outer else g for g in (condition, invert(condition))]
    try:
        results = []
        for taken, guard in zip((True, False), guards, strict=True):
            with within(guard=guard):
                results.append(branch(taken))
        kinds = [", ".join(map(str, values)) for values in results]
        require(kinds[0] == kinds[1], "its branches differ in their results", " and ".join(kinds))
    except UnsupportedError as error:  # With a known condition, only one would have to work.
        unsettled = NeedsConstantError(condition, str(error))
        unsettled.origin = error.origin
        raise unsettled from None
    return [
        a if a is b else make("Merge", [a, b, *guards], a.dtype, a.shape)
        for a, b in zip(*results, strict=True)
    ]
