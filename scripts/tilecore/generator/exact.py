"""What a formula means on integers, for the reference alone.

The kernel's work type is chosen in precision.py. Nothing here comes from there, so a kernel that
moves integers to floats fails its test.
"""

from fractions import Fraction

from tilecore.generator.formula import COMPARISONS, Call, Formula, Node, Temporary, has_minus, walk
from tilecore.generator.spec import Attribute, Tensor

_ARITHMETIC = {"add", "sub", "mul", "div", "pow", "neg", "fma"}
_CLOSED = {*_ARITHMETIC, *COMPARISONS, "min", "max", "abs", "relu", "where"}
_LARGEST = 2**1023


def value(node: Node) -> Fraction | None:
    """Of arithmetic on whole numbers alone; None for all else, or beyond the range of a double."""
    if not isinstance(node, Call):
        return Fraction(node) if isinstance(node, int) else None
    known = [each for each in map(value, node.operands) if each is not None]
    match node.function, known if len(known) == len(node.operands) else []:
        case "neg", [x]:
            result = -x
        case "add", [x, y]:
            result = x + y
        case "sub", [x, y]:
            result = x - y
        case "mul", [x, y]:
            result = x * y
        case "fma", [x, y, addend]:
            result = x * y + addend
        case "div", [x, y] if y:
            result = x / y
        case "pow", [x, y] if x.denominator == y.denominator == 1 and 0 <= y < 1024:
            result = x ** int(y)
        case _:
            return None
    return result if abs(result) < _LARGEST else None


def _is_uniform(node: Node) -> bool:
    """Whether it is arithmetic with no tensor in it."""
    return not any(
        isinstance(each, Tensor | Temporary)
        or (isinstance(each, Call) and each.function not in _ARITHMETIC)
        for each in walk(node)
    )


def _is_whole(node: Node) -> bool:
    match node:
        case Attribute():
            return node.kind != "float"
        case Call("div") if _is_uniform(node):
            return (quotient := value(node)) is not None and quotient.denominator == 1
        case Call("pow", (_, exponent)):
            if (known := value(exponent)) is not None:
                return known >= 0
            return not (_is_uniform(node) and has_minus(exponent))
        case Call():
            return node.function in _CLOSED
    return not isinstance(node, float)


def has_whole_values(formula: Formula) -> bool:
    """Whether nothing in it is a fraction, given tensors of integers."""
    return all(map(_is_whole, formula.nodes()))
