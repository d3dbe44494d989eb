"""Writes a formula twice: as calls on tiles for the kernel, and as scalar C for the reference."""

import math
from collections.abc import Callable

from tilecore.errors import TilecoreError
from tilecore.generator import c_text, exact
from tilecore.generator.formula import (
    COMPARISONS,
    NEGATION,
    OPERATORS,
    Call,
    Node,
    Temporary,
    Variable,
    is_comparison,
)
from tilecore.generator.layout import Layout
from tilecore.generator.precision import FLOATS, folded, is_scalar
from tilecore.generator.spec import Attribute, Tensor

MAX_SCRATCH = 24  # With two buffers for each tensor, a tile still fits the smallest local buffer.

_INFIX = {name: (sign, binding) for sign, (name, binding) in OPERATORS.items() if name != "pow"}
_TIGHTEST = 9
_ON_DOUBLES = {
    "abs": "fabs({})",
    "round": "rint({})",
    "rsqrt": "(1 / sqrt({}))",
    "relu": "test_max({}, 0)",
    **{
        name: f"test_{name}({{}})"
        for name in (
            "min",
            "max",
            "sigmoid",
            "gelu",
            "gelu_tanh",
            "silu",
            "hard_swish",
            "leaky_relu",
        )
    },
}
_ON_INTEGERS = {
    "neg": "test_sub_int(0, {})",
    "relu": "test_max_int({}, 0)",
    **{
        name: f"test_{name}_int({{}})"
        for name in ("add", "sub", "mul", "div", "pow", "min", "max", "abs")
    },
}
_ON_UNSIGNED = {
    "neg": "(-{})",
    "add": "({} + {})",
    "sub": "({} - {})",
    "mul": "({} * {})",
    "fma": "({} * {} + {})",
    "pow": "whole_power({}, {})",
}
_EXACT_IN_DOUBLE = 2**53


def _wrapped(number: int) -> str:
    """As an int64_t."""
    return c_text.literal((number + 2**63) % 2**64 - 2**63)


class ScalarCode:
    """Expressions in double, or in int64_t. `read` gives the C for a variable's value."""

    def __init__(self, read: Callable[[Variable | Attribute], str], integer: bool = False) -> None:
        self._read = read
        self._integer = integer

    def text(self, node: Node, least_binding: int = 0) -> str:
        text, binding = self._bound(node)
        return text if binding >= least_binding else f"({text})"

    def _number(self, number: float) -> str:
        if self._integer:
            return _wrapped(int(number))
        if abs(number) > _EXACT_IN_DOUBLE:
            number = float(number)
        return "M_PI" if number == math.pi else c_text.literal(number)

    def _bound(self, node: Node) -> tuple[str, int]:
        if self._integer and (whole := exact.value(node)) is not None:
            node = int(whole)
        if isinstance(node, int | float):
            text = self._number(node)
            return text, NEGATION if text.startswith("-") else _TIGHTEST
        if not isinstance(node, Call):
            return self._read(node), _TIGHTEST
        special = _ON_INTEGERS if self._integer else _ON_DOUBLES
        match node.function, node.operands:
            case "neg", [x] if not self._integer:
                return f"-{self.text(x, _TIGHTEST)}", NEGATION
            case "fma", [x, y, addend]:
                product = Call("mul", (x, y), node.depth)
                return self._bound(Call("add", (product, addend), node.depth))
            case "reciprocal", [x]:
                return self._infix("div", 1.0, x)
            case "where", [test, a, b]:
                return f"{self.text(test)} ? {self.text(a, 1)} : {self.text(b, 1)}", 0
            case function, [x, y] if function in _INFIX and function not in special:
                return self._infix(function, x, y)
        arguments = ", ".join(map(self.text, node.operands))
        return special.get(node.function, node.function + "({})").format(arguments), _TIGHTEST

    def _infix(self, function: str, x: Node, y: Node) -> tuple[str, int]:
        sign, binding = _INFIX[function]
        left = self.text(x, binding + (function in COMPARISONS))
        if not self._integer and function not in COMPARISONS and _is_c_integer(x, y):
            left = (
                self._number(float(x))
                if isinstance(x, int)
                else f"(double){self.text(x, NEGATION)}"
            )
        return f"{left} {sign} {self.text(y, binding + 1)}", binding


def _is_c_integer(*nodes: Node) -> bool:
    """Whether C would give all of these an integer type, and so divide or overflow as integers."""

    def one(node: Node) -> bool:
        if isinstance(node, Call) and node.function in ("neg", "where"):
            return _is_c_integer(*node.operands)
        if isinstance(node, Attribute):
            return node.kind != "float"
        return isinstance(node, int) or is_comparison(node)

    return all(map(one, nodes))


class TileCode:
    """The formula as `statements` on the tiles named in `tile`, and on `scratch` tiles."""

    def __init__(self, layout: Layout) -> None:
        assert layout.formula
        self.statements: list[str] = []
        self.scratch: list[str] = []
        self.mask = ""
        self._layout = layout
        self.uses_whole_power = False
        self._scalars = ScalarCode(self._attribute)
        self._free: list[str] = []
        for target, value in folded(layout.formula).assignments.items():
            if isinstance(target, Temporary):
                self.scratch.append(layout.name[target])
            self._into(layout.name[target], value)
        if len(self.scratch) > MAX_SCRATCH:
            raise TilecoreError(f"--compute: holds more than {MAX_SCRATCH} values at once")

    def _attribute(self, attribute: Variable | Attribute) -> str:
        return f"self->tiling->{self._layout.name[attribute]}"

    def _unsigned(self, node: Node) -> str:
        """A whole scalar in uint64_t, whose arithmetic wraps."""
        if isinstance(node, int | float):
            return f"UINT64_C({int(node) % 2**64})"
        if not isinstance(node, Call):
            return f"(uint64_t){self._attribute(node)}"
        self.uses_whole_power |= node.function == "pow"
        return _ON_UNSIGNED[node.function].format(*map(self._unsigned, node.operands))

    def _emit(self, function: str, *arguments: str, scalar: Node | None = None) -> None:
        """On integers, a scalar that a double may not hold goes to the call's _int form."""

        def call(suffix: str, *last: str, indent: int = 4) -> str:
            return c_text.call(f"tc_{function}{suffix}(", [*arguments, *last], ");", indent)

        if scalar is None:
            self.statements.append(call(""))
            return
        real, on_floats = self._scalars.text(scalar), {w in FLOATS for w in self._layout.work_types}
        if on_floats == {True} or (isinstance(scalar, int) and abs(scalar) <= _EXACT_IN_DOUBLE):
            self.statements.append(call("", real))
            return
        whole = (
            _wrapped(scalar) if isinstance(scalar, int) else f"(int64_t){self._unsigned(scalar)}"
        )
        if isinstance(scalar, Attribute):
            self.statements.append(call("_int", real))
        elif on_floats == {False}:
            self.statements.append(call("_int", whole))
        else:
            test = f"TC_TYPE({arguments[-1]}.dtype) & TC_INTEGERS"
            self.statements.append(c_text.guarded(test, call("_int", whole, indent=8)))
            self.statements.append("else\n" + c_text.indented([call("", real, indent=8)]))

    def _take(self) -> str:
        if not self._free:
            self.scratch.append(self._layout.names.fresh(f"part{len(self.scratch) + 1}"))
            return self.scratch[-1]
        return self._free.pop()

    def _apply(
        self, function: str, result: str, room: str, nodes: list[Node], scalar: Node | None = None
    ) -> None:
        """One call. The first operand that needs a tile is computed in `room`, if there is one."""
        tiles, borrowed = {}, []
        # The deepest first, since it needs the most tiles while the fewest are held.
        for i, node in sorted(enumerate(nodes), key=lambda pair: -getattr(pair[1], "depth", 0)):
            if isinstance(node, Tensor | Temporary):
                tiles[i] = self._layout.name[node]
                continue
            if not room:
                borrowed.append(room := self._take())
            self._into(room, node)
            tiles[i], room = room, ""
        self._emit(function, result, *(tiles[i] for i in range(len(nodes))), scalar=scalar)
        self._free += borrowed

    def _into(self, result: str, node: Node) -> None:
        if is_scalar(node):
            self._emit("fill", result, scalar=node)
        elif isinstance(node, Tensor | Temporary):
            self._emit("tile_copy", result, self._layout.name[node])
        elif isinstance(node, Call):
            self._call(result, node)

    def _call(self, result: str, node: Call) -> None:
        match node.function, list(node.operands):
            case "where", [Call() as test, a, b]:
                self._select(result, test, a, b)
            case function, _ if function in COMPARISONS:
                self._select(result, node, 1, 0)
            case "relu", [x] if any(work[0] == "u" for work in self._layout.work_types):
                self._apply("max_scalar", result, result, [x], 0)
            case "leaky_relu", [x, slope] if is_scalar(slope):
                self._apply("leaky_relu", result, result, [x], slope)
            case "leaky_relu", _:
                raise TilecoreError("--compute: leaky_relu's slope must be a number or attribute")
            case function, [x, y] if is_scalar(y):
                self._apply(f"{function}_scalar", result, result, [x], y)
            case ("add" | "mul" | "min" | "max") as function, [x, y] if is_scalar(x):
                self._apply(f"{function}_scalar", result, result, [y], x)
            case function, operands:
                self._apply(function, result, result, operands)

    def _select(self, result: str, test: Call, a: Node, b: Node) -> None:
        """The mask is made last, so that one serves however deeply selections nest."""
        self.mask = self.mask or self._layout.names.fresh("mask")
        choices, borrowed = [], []
        for node in a, b:
            if isinstance(node, Tensor | Temporary):
                choices.append(self._layout.name[node])
                continue
            if result in choices:
                borrowed.append(self._take())
            choices.append(borrowed[0] if borrowed else result)
            self._into(choices[-1], node)
        room = "" if result in choices else result
        x, y = test.operands
        if is_scalar(y):
            self._apply(f"{test.function}_scalar", self.mask, room, [x], y)
        else:
            self._apply(test.function, self.mask, room, [x, y])
        self._emit("select", result, self.mask, *choices)
        self._free += borrowed
