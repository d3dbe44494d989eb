"""Chooses the type in which a formula is computed. A result is narrowed once, at its end."""

import operator
from collections.abc import Callable, Collection, Iterator

from tilecore.errors import TilecoreError
from tilecore.generator.formula import COMPARISONS, Call, Formula, Node, has_minus
from tilecore.generator.spec import Attribute

FLOATS = {"f16", "bf16", "f32", "f64"}
# Wrapping after each of these gives the same result as wrapping at the end.
_MODULAR = {"add", "sub", "mul", "neg", "fma"}
_ON_INTEGERS = {*_MODULAR, *COMPARISONS, "div", "pow", "min", "max", "abs", "relu", "where"}
_IN_SCALAR_C = {*_MODULAR, "div", "pow", "sqrt", "exp", "log", "sin", "cos", "tanh"}
_MOST_BITS = 1023  # A double holds any constant that is folded.
# On whole numbers. None where the result is not one, or would take long to find.
_FOLDS: dict[str, Callable[..., int | None]] = {
    "neg": operator.neg,
    "add": operator.add,
    "sub": operator.sub,
    "mul": operator.mul,
    "fma": lambda x, y, addend: x * y + addend,
    "div": lambda x, y: x // y if y and x % y == 0 else None,
    "pow": lambda x, y: x**y if 0 <= y <= _MOST_BITS else None,
}


def _fold(node: Node) -> Node:
    if not isinstance(node, Call):
        return node
    operands = tuple(map(_fold, node.operands))
    if node.function in _FOLDS and all(isinstance(each, int) for each in operands):
        result = _FOLDS[node.function](*operands)
        if result is not None and result.bit_length() <= _MOST_BITS:
            return result
    return Call(node.function, operands, node.depth)


def folded(formula: Formula) -> Formula:
    """With its arithmetic on whole numbers done, exactly."""
    return Formula(formula.text, {name: _fold(node) for name, node in formula.assignments.items()})


def is_scalar(node: Node) -> bool:
    """Whether plain C computes it, as one number for the whole tensor."""
    if isinstance(node, Call):
        return node.function in _IN_SCALAR_C and all(map(is_scalar, node.operands))
    return isinstance(node, int | float | Attribute)


def _is_fractional(node: Node) -> bool:
    if isinstance(node, Call):
        if node.function == "div" and is_scalar(node):
            return True
        if node.function == "pow":
            exponent = node.operands[1]
            return (isinstance(exponent, int) or is_scalar(node)) and has_minus(exponent)
        return node.function not in _ON_INTEGERS
    return isinstance(node, float) or (isinstance(node, Attribute) and node.kind == "float")


def _holds(dtype: str, scalar: Node) -> bool:
    """Whether the type is known to hold the scalar exactly, or wide enough to be trusted to."""
    bits = int(dtype[1:])
    if not isinstance(scalar, int):
        return dtype in ("i32", "i64")
    if dtype == "f16":
        return abs(scalar) <= 2048
    return bool(0 <= scalar < 2**bits if dtype[0] == "u" else abs(scalar) < 2 ** (bits - 1))


def _on_tiles(node: Node) -> Iterator[Node]:
    """The node and those below it, without the parts of scalars."""
    yield node
    for operand in node.operands if isinstance(node, Call) and not is_scalar(node) else ():
        yield from _on_tiles(operand)


def work_type(formula: Formula, inputs: Collection[str], outputs: Collection[str]) -> str:
    """For one signature, given the types of the tensors that the formula uses."""
    values = folded(formula).assignments.values()
    nodes = [node for value in values for node in _on_tiles(value)]
    types = {*inputs, *outputs}
    functions = [node.function for node in nodes if isinstance(node, Call) and not is_scalar(node)]
    scalars = [node for node in nodes if is_scalar(node)]
    only = next(iter(types)) if len(types) == 1 else ""
    fits = only not in ("", "bool", "bf16") and all(_holds(only, scalar) for scalar in scalars)

    if types & FLOATS or any(map(_is_fractional, folded(formula).nodes())):
        if only == "f16" and fits and len(functions) <= 1:
            return only
        return "f64" if "f64" in types or {*inputs} & {"i32", "u32", "i64", "u64"} else "f32"
    modular = _MODULAR.issuperset(functions)
    for each in scalars:
        if not modular and isinstance(each, int) and not -(2**63) <= each < 2**63:
            raise TilecoreError(
                f"--compute: {each} does not fit int64, so on integers it goes only with +, - "
                "and *; write it with a point to compute in floats"
            )
    if fits and (modular or len(functions) == 1):
        return only
    if "u64" in types and not modular:
        raise TilecoreError(
            "--compute: on uint64 a formula is one operation, or only +, - and *, "
            "since there is no wider type for its intermediate values"
        )
    narrow = not types & {"u32", "i64", "u64"} and all(_holds("i32", each) for each in scalars)
    return "i32" if narrow else "i64"
