"""Parses the text of `--compute` into assignments of expression trees."""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NoReturn

from tilecore.errors import TilecoreError
from tilecore.generator.spec import LONGEST_NAME, Attribute, Spec, Tensor

MAX_TOKENS, MAX_DEPTH = 2000, 100

_UNARY = """abs neg relu sqrt rsqrt reciprocal exp log sin cos tanh sigmoid erf gelu gelu_tanh silu
    hard_swish floor ceil round"""
ARITIES = {
    **dict.fromkeys(_UNARY.split(), 1),
    **dict.fromkeys(("add", "sub", "mul", "div", "pow", "min", "max", "leaky_relu"), 2),
    **dict.fromkeys(("less", "less_equal", "greater", "greater_equal", "equal", "not_equal"), 2),
    **dict.fromkeys(("fma", "clip", "where", "select"), 3),
}
# Each operator's function, and how tightly it binds.
OPERATORS = {
    "<": ("less", 1),
    ">": ("greater", 1),
    "<=": ("less_equal", 1),
    ">=": ("greater_equal", 1),
    "==": ("equal", 1),
    "!=": ("not_equal", 1),
    "+": ("add", 2),
    "-": ("sub", 2),
    "*": ("mul", 3),
    "/": ("div", 3),
    "**": ("pow", 5),
}
NEGATION = 4
COMPARISONS = {name: sign for sign, (name, binding) in OPERATORS.items() if binding == 1}

_TOKEN = re.compile(
    r"(?P<number>(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?[fF]?)"
    r"|(?P<name>[A-Za-z_][A-Za-z0-9_]*)|\*\*|[<>=!]=|\n|\S"
)


@dataclass(frozen=True, eq=False)
class Temporary:
    name: str


@dataclass(frozen=True)
class Call:
    function: str
    operands: tuple["Node", ...]
    depth: int


Variable = Tensor | Temporary
Node = int | float | Attribute | Variable | Call


@dataclass(frozen=True)
class Formula:
    text: str  # Known tokens only, so it is safe in a comment.
    assignments: dict[Variable, Node]

    def nodes(self) -> Iterator[Node]:
        for value in self.assignments.values():
            yield from walk(value)


def walk(node: Node) -> Iterator[Node]:
    yield node
    for operand in node.operands if isinstance(node, Call) else ():
        yield from walk(operand)


def parse(text: str, spec: Spec) -> Formula:
    parser = _Parser(text, spec)
    while parser.peek():
        if parser.take(";", "\n") is None:
            parser.assignment()
    tidy = "; ".join(" ".join(statement.split()) for statement in parser.statements)
    formula = Formula(tidy, parser.assignments)
    used = set(formula.nodes())
    for output in spec.outputs:
        if output not in formula.assignments:
            raise TilecoreError(f"--compute: nothing is assigned to the output {output.name}")
    for target in formula.assignments:
        if isinstance(target, Temporary) and target not in used:
            raise TilecoreError(f"--compute: {target.name} is not an output, and is never used")
    return formula


class _Parser:
    def __init__(self, text: str, spec: Spec) -> None:
        self.assignments: dict[Variable, Node] = {}
        self.statements: list[str] = []
        self._text = text
        self._spec = spec
        self._tokens = list(_TOKEN.finditer(text))
        self._at = self._nesting = 0
        if len(self._tokens) > MAX_TOKENS:
            raise TilecoreError(f"--compute: has more than {MAX_TOKENS} names, numbers and signs")

    def peek(self) -> str:
        return self._tokens[self._at][0] if self._at < len(self._tokens) else ""

    def take(self, *wanted: str) -> str | None:
        if (token := self.peek()) not in wanted:
            return None
        self._at += 1
        return token

    def assignment(self) -> None:
        first = self._at
        name = self._take_kind("name") or self._unexpected("an output's name")
        if not self.take("="):
            self._unexpected(f"'=', as in '{self._spec.outputs[0].name} = ...'")
        target = self._target(name, first)
        self.assignments[target] = self._expression(0)
        if self.peek() not in ("", ";", "\n"):
            self._unexpected("an operator, or the end")
        start, end = self._tokens[first].start(), self._tokens[self._at - 1].end()
        self.statements.append(self._text[start:end])

    def _fail(self, message: str, at: int) -> NoReturn:
        offset = self._tokens[at].start() if at < len(self._tokens) else len(self._text)
        raise TilecoreError(f"--compute: column {offset + 1}: {message}")

    def _unexpected(self, wanted: str) -> NoReturn:
        found = repr(self.peek()[:40]) if self.peek() else "the end"
        hint = "; a power is written **" if self.peek() == "^" else ""
        self._fail(f"expected {wanted}, but found {found}{hint}", self._at)

    def _take_kind(self, kind: str) -> str | None:
        return self.take(self.peek()) if self.peek() and self._tokens[self._at][kind] else None

    def _target(self, name: str, at: int) -> Variable:
        outputs = {output.name: output for output in self._spec.outputs}
        if any(target.name == name for target in self.assignments):
            self._fail(f"{name} is assigned twice", at)
        if name in outputs:
            return self._single(outputs[name], at)
        if self._given(name) or len(name) > LONGEST_NAME:
            self._fail(f"cannot assign to {name}; the outputs are {', '.join(outputs)}", at)
        return Temporary(name)

    def _single(self, tensor: Tensor, at: int) -> Tensor:
        if tensor.dynamic:
            self._fail(f"{tensor.name} is dynamic, and a formula takes only single tensors", at)
        return tensor

    def _given(self, name: str) -> list[Tensor | Attribute]:
        given: list[Tensor | Attribute] = [*self._spec.inputs, *self._spec.attributes]
        return [each for each in given if each.name == name]

    def _expression(self, least_binding: int) -> Node:
        self._nesting += 1
        self._limit_depth(self._nesting)
        left = self._operand()
        while self.peek() in OPERATORS and OPERATORS[self.peek()][1] >= least_binding:
            function, binding = OPERATORS[self.peek()]
            self._at += 1
            left = self._call(function, left, self._expression(binding + (function != "pow")))
            if binding == 1 and self.peek() in COMPARISONS.values():
                self._fail("comparisons do not chain; multiply them: (a < b) * (b < c)", self._at)
        self._nesting -= 1
        return left

    def _limit_depth(self, depth: int) -> None:
        if depth > MAX_DEPTH:
            self._fail(f"more than {MAX_DEPTH} operations deep; name a part of it", self._at)

    def _operand(self) -> Node:
        while self.take("\n"):
            pass
        at = self._at
        if sign := self.take("-", "+"):
            operand = self._expression(NEGATION)
            return self._call("neg", operand) if sign == "-" else operand
        if self.take("("):
            inner = self._expression(0)
            self._close()
            return inner
        if number := self._take_kind("number"):
            return self._number(number, at)
        name = self._take_kind("name") or self._unexpected("a name, a number or '('")
        return self._function(name, at) if self.take("(") else self._variable(name, at)

    def _close(self) -> None:
        self.take("\n")
        if not self.take(")"):
            self._unexpected("')'")

    def _number(self, text: str, at: int) -> int | float:
        value = float(text.rstrip("fF"))
        if math.isinf(value):
            self._fail("the number is too large", at)
        return int(text.lstrip("0") or 0) if text.isdigit() else value

    def _function(self, spelled: str, at: int) -> Node:
        name = spelled.removeprefix("tc_")
        if name not in ARITIES:
            self._fail(f"no function is named {spelled}; there are {', '.join(ARITIES)}", at)
        operands = [self._expression(0)]
        while self.take(","):
            operands.append(self._expression(0))
        self._close()
        if len(operands) != ARITIES[name]:
            wanted = f"{ARITIES[name]} argument{'s' * (ARITIES[name] > 1)}"
            self._fail(f"{name} takes {wanted}, not {len(operands)}", at)
        return self._call(name, *operands)

    def _variable(self, name: str, at: int) -> Node:
        for target in self.assignments:
            if target.name == name:
                return target
        match self._given(name):
            case [Tensor() as tensor]:
                return self._single(tensor, at)
            case [Attribute() as attribute]:
                if attribute.is_list or attribute.kind == "string":
                    self._fail(f"the attribute {name} is not a single number", at)
                return attribute
            case [_, _]:
                self._fail(f"{name} names both an input and an attribute", at)
        if name == "pi":
            return math.pi
        known = [each.name for each in self._spec.inputs] + [a.name for a in self._spec.attributes]
        self._fail(f"{name} has no value; the inputs and attributes are {', '.join(known)}", at)

    def _call(self, function: str, *operands: Node) -> Node:
        """Spells the functions that are made of others in those others."""
        match function, operands:
            case "neg", [int() | float() as number]:
                return -number
            case "select", _:
                return self._call("where", *operands)
            case "clip", [x, low, high]:
                return self._call("min", self._call("max", x, low), high)
            case "where", [test, a, b] if not is_comparison(test):
                return self._call("where", self._call("not_equal", test, 0), a, b)
            case "pow", [Tensor() | Temporary() as x, int(2 | 3 | 4) as power]:
                return self._call("mul", x if power == 2 else self._call("pow", x, power - 1), x)
        depth = 1 + max(each.depth if isinstance(each, Call) else 0 for each in operands)
        self._limit_depth(depth)
        return Call(function, operands, depth)


def is_comparison(node: Node) -> bool:
    return isinstance(node, Call) and node.function in COMPARISONS


def has_minus(node: Node) -> bool:
    """Whether it shows that it may be negative: by a sign, or by an attribute's default."""
    return any(
        (isinstance(each, Call) and each.function == "neg")
        or (isinstance(each, int) and each < 0)
        or (isinstance(each, Attribute) and str((each.default or [0])[0]).startswith("-"))
        for each in walk(node)
    )
