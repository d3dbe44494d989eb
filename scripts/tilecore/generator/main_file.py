"""The parts of main.c, the project's test, that depend on the spec."""

from collections.abc import Iterable

from tilecore.generator import c_text, exact, host_files
from tilecore.generator.c_text import call, indented, literal
from tilecore.generator.expressions import ScalarCode
from tilecore.generator.formula import Formula, Variable
from tilecore.generator.layout import Layout
from tilecore.generator.precision import FLOATS
from tilecore.generator.spec import Attribute, Scalar, Tensor

LIST_LENGTH = 2
SAMPLES: dict[str, Scalar] = {"int": 3, "float": 0.75, "bool": True, "string": "text"}


def fields(layout: Layout) -> dict[str, str]:
    known: list[Tensor | Attribute] = [*layout.inputs, *layout.attributes, *layout.spec.outputs]
    parameters = host_files.parameters(layout, known)
    if layout.formula:
        reference = _reference(layout, layout.formula)
    else:
        reference = _unwritten_reference(layout, parameters)
    planned = [*_arguments(layout, host_files.call_order(layout)), "&workspace_bytes", "&plan"]
    plan = f"TC_MUST({layout.prefix}_get_workspace_size("
    expected = _arguments(layout, known, expected=True)
    return {
        "large_shapes": "TC_SHAPE(7, 7151)",
        "reference_head": call("static tc_status reference(", parameters, ")"),
        "reference": indented(reference),
        "test_arguments": indented(_declarations(layout)),
        "test_plan": indented([call(plan, planned, "));", indent=4)]),
        "test_reference": indented([call("bool known = test_ok(reference(", expected, "));", 4)]),
        "test_comparisons": indented(_comparisons(layout)),
    }


def _unwritten_reference(layout: Layout, parameters: list[str]) -> list[str]:
    names = [f"(void){parameter.split()[-1].lstrip('*')}" for parameter in parameters]
    output = layout.name[layout.spec.outputs[0]]
    advice = (
        "Replace these lines with a loop over the elements, which reads them with test_get and "
        f"writes them with test_set({output}, i, value), and then return TC_OK."
    )
    return [
        c_text.comment(advice, indent=4),
        *(f"{name};" for name in names),
        'return tc_fail(TC_ERROR_UNSUPPORTED, "write reference() in main.c");',
    ]


def _on_integers(layout: Layout) -> list[bool]:
    """For each signature, whether the reference is. It does not ask what the kernel works in."""
    whole = layout.formula is not None and exact.has_whole_values(layout.formula)
    signatures = zip(*(each.types for each in layout.deciders), strict=True)
    return [whole and FLOATS.isdisjoint(types) for types in signatures]


def _all_are_integers(layout: Layout, prefix: str = "") -> str:
    return " && ".join(f"test_is_integer({prefix}{layout.name[each]})" for each in layout.deciders)


def _reference(layout: Layout, formula: Formula) -> list[str]:
    integer = set(_on_integers(layout))
    body = _element(layout, formula, integer == {True})
    if len(integer) == 2:
        test = _all_are_integers(layout)
        branches = _element(layout, formula, integer=True), body
        if len(body) == 1:
            body = [f"if ({test})", indented(branches[0]), "else", indented(branches[1])]
        else:
            body = [
                f"if ({test}) {{",
                indented(branches[0]),
                "} else {",
                indented(branches[1]),
                "}",
            ]
    loop = f"for (size_t i = 0; i < tc_tensor_count({layout.name[layout.spec.outputs[0]]}); i++)"
    lines = [loop, indented(body)] if len(body) == 1 else [loop + " {", indented(body), "}"]
    return [*lines, "return TC_OK;"]


def _element(layout: Layout, formula: Formula, integer: bool) -> list[str]:
    """The statements that compute element i."""
    suffix, c_type = ("_int", "int64_t") if integer else ("", "double")

    def read(variable: Variable | Attribute) -> str:
        if variable in layout.spec.inputs:
            return f"test_get{suffix}({layout.name[variable]}, i)"
        if variable in layout.spec.outputs:
            return layout.derived(variable, "value")
        return layout.name[variable]

    code, used, lines = ScalarCode(read, integer), set(formula.nodes()), []
    for target, node in formula.assignments.items():
        value = code.text(node)
        if target in used:
            lines.append(f"{c_type} {read(target)} = {value};")
            value = read(target)
        if isinstance(target, Tensor):
            lines.append(call(f"test_set{suffix}(", [layout.name[target], "i", value], ");", 12))
    return lines


def _sample(layout: Layout, attribute: Attribute) -> tuple[Scalar, ...]:
    """The default, unless it is a zero that would hide a part of the formula from the test."""
    default = attribute.default
    if default and (default[0] or not layout.formula):
        return default
    return (SAMPLES[attribute.kind],) * (LIST_LENGTH if attribute.is_list else 1)


def _declarations(layout: Layout) -> list[str]:
    lines = ["tc_shape reduced = shape;", "reduced.rank--;"] * layout.reduces
    for column, each in enumerate(layout.tensors):
        names = [layout.name[each]]
        names += [layout.derived(each, "expected")] * (each in layout.spec.outputs)
        shape = "reduced" if layout.reduces and each in layout.spec.outputs else "shape"
        value = f"test_tensor(types[{column}], {shape})"
        for name in names:
            if each.dynamic:
                lines.append(call(f"tc_tensor {name}[] = {{", [value] * LIST_LENGTH, "};", 4))
            else:
                lines.append(f"tc_tensor {name} = {value};")
    integer = _on_integers(layout)
    for each in layout.inputs:
        if any(
            on and dtype in ("i64", "u64") for on, dtype in zip(integer, each.types, strict=True)
        ):
            test = "" if all(integer) else _all_are_integers(layout, "&")
            lines.append(c_text.guarded(test, f"test_enlarge(&{layout.name[each]});"))
    for attribute in layout.spec.attributes:
        name, items = layout.name[attribute], _sample(layout, attribute)
        if attribute.is_list:
            lines.append(host_files.array(attribute, name, items, indent=4))
        else:
            lines.append(f"{host_files.C_TYPES[attribute.kind]}{name} = {literal(items[0])};")
    return lines


def _arguments(
    layout: Layout, variables: Iterable[Tensor | Attribute], expected: bool = False
) -> list[str]:
    arguments = []
    for each in variables:
        name = layout.name[each]
        if expected and each in layout.spec.outputs:
            name = layout.derived(each, "expected")
        if host_files.is_list(each):
            arguments += [name, f"TEST_LENGTH({name})"]
        else:
            arguments.append(f"&{name}" if isinstance(each, Tensor) else name)
    return arguments


def _comparisons(layout: Layout) -> list[str]:
    lines = []
    for each in layout.spec.outputs:
        pair = [layout.name[each], layout.derived(each, "expected")]
        # Truncating a float that is one bit off can give the next integer.
        works = zip(each.types, _on_integers(layout), strict=True) if layout.formula else ()
        slack = any(dtype not in {*FLOATS, "bool"} and not on for dtype, on in works)
        function = "test_agree_within_one" if slack else "test_agree"
        arguments = [literal(each.name), *(f"&{name}{'[i]' * each.dynamic}" for name in pair)]
        statement = call(f"passed = passed && {function}(", arguments, ");", 4 + 4 * each.dynamic)
        if each.dynamic:
            lines.append(f"for (size_t i = 0; i < TEST_LENGTH({pair[0]}); i++)")
        lines.append(indented([statement], each.dynamic))
    return lines
