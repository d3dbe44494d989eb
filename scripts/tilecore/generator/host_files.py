"""The parts of NAME_op.h, NAME_op.c and NAME_tiling.h that depend on the spec."""

from collections import Counter
from collections.abc import Iterable

from tilecore.generator import c_text
from tilecore.generator.c_text import call, enumerator, guarded, indented, literal
from tilecore.generator.kernel_file import KernelFile
from tilecore.generator.layout import Layout
from tilecore.generator.spec import Attribute, Scalar, Tensor

C_TYPES = {"int": "int64_t ", "float": "double ", "bool": "bool ", "string": "const char *"}
ITEM_TYPES = {
    "int": "const int64_t ",
    "float": "const float ",
    "bool": "const bool ",
    "string": "const char *const ",
}
ZEROS: dict[str, Scalar] = {"int": 0, "float": 0.0, "bool": False, "string": ""}


def parameters(layout: Layout, variables: Iterable[Tensor | Attribute]) -> list[str]:
    """A list is a pointer and a count."""
    declared = []
    for each in variables:
        if isinstance(each, Tensor):
            c_type = "tc_tensor *" if each in layout.spec.outputs else "const tc_tensor *"
        else:
            c_type = f"{ITEM_TYPES[each.kind]}*" if each.is_list else C_TYPES[each.kind]
        declared.append(c_type + layout.name[each])
        if is_list(each):
            declared.append(f"size_t {layout.derived(each, 'count')}")
    return declared


def is_list(variable: Tensor | Attribute) -> bool:
    return variable.dynamic if isinstance(variable, Tensor) else variable.is_list


def call_order(layout: Layout) -> list[Tensor | Attribute]:
    return [*layout.spec.inputs, *layout.spec.attributes, *layout.spec.outputs]


def array(attribute: Attribute, name: str, items: Iterable[Scalar], indent: int = 0) -> str:
    head = f"static {ITEM_TYPES[attribute.kind]}{name}[] = {{"
    return call(head, map(literal, items), "};", indent)


def fields(layout: Layout, kernel: KernelFile) -> dict[str, str]:
    spec = layout.spec
    plan = f"tc_status {layout.prefix}_get_workspace_size("
    plan_parameters = parameters(layout, call_order(layout))
    plan_parameters += ["size_t *workspace_bytes", f"{layout.prefix}_plan *plan"]
    launch = f"tc_status {layout.prefix}_launch("
    launch_parameters = [f"const {layout.prefix}_plan *plan", "tc_stream *stream"]
    launch_parameters += ["void *workspace", "size_t workspace_bytes"]
    members, values = _tiling(layout, kernel)
    arrays = tables(layout)
    meaning = f": {layout.formula.text}" if layout.formula else "."
    return {
        "summary": c_text.comment(f"The {spec.name} operator{meaning}"),
        "plan_members": f"    tc_attr attrs[{len(spec.attributes) + 1}];\n" * bool(spec.attributes),
        "plan_prototype": call(plan, plan_parameters, ");"),
        "plan_head": call(plan, plan_parameters, ")"),
        "plan_body": indented(_plan_body(layout)),
        "launch_prototype": call(launch, launch_parameters, ");"),
        "launch_head": call(launch, launch_parameters, ")"),
        "infer": indented(_infer(layout)),
        "work_type_function": _work_type_function(layout) if kernel.scratch else "",
        "element_bytes": indented(_element_bytes(layout, kernel)),
        "model": layout.argument(layout.model),
        "tiling_members": "".join(f"    {line}\n" for line in members),
        "tiling_values": "".join(f"{indented([line])}\n" for line in values),
        "tables": "\n\n".join(arrays.values()),
        "definition_members": indented(
            [f".{name} = {name}," for name in arrays]
            + [".in_place = UINT32_MAX,"] * bool(layout.formula)
        ),
    }


def _infer(layout: Layout) -> list[str]:
    lines = []
    for each in layout.streamed:
        if each.optional and not layout.may_be_absent(each):
            message = literal(f"{each.name} is missing, and the result depends on it")
            failure = call("return tc_fail(", ["TC_ERROR_ARGUMENT", message], ");", indent=8)
            lines.append(guarded(f"!{layout.argument(each)}", failure))
    for each in layout.loaded:
        if each is not layout.model and not layout.by_rows:
            ports = f"{layout.port(each)}, {layout.port(layout.model)}"
            lines.append(f"TC_TRY(tc_require_same_shape(call, {ports}));")
    lines.append(f"tc_shape shape = {layout.argument(layout.model)}->shape;")
    if layout.by_rows:
        message = literal(f"{layout.model.name} has no axes, so no rows")
        failure = call("return tc_fail(", ["TC_ERROR_SHAPE", message], ");", indent=8)
        lines.append(guarded("shape.rank == 0", failure))
    if layout.reduces:
        lines.append("shape.rank--; /* Each row becomes one element. */")
    for port, each in enumerate(layout.spec.outputs):
        rest = f"tc_output_type(call, {port}), &shape"
        if each.dynamic:
            lines.append(f"for (size_t i = 0; i < call->args.out_count[{port}]; i++)")
            lines.append(f"    TC_TRY(tc_set_output_item(call, {port}, i, {rest}));")
        else:
            lines.append(f"TC_TRY(tc_set_output(call, {port}, {rest}));")
    return lines


def _work_type_function(layout: Layout) -> str:
    usual = Counter(layout.work_types).most_common(1)[0][0]
    cases = {
        " && ".join(
            f"{layout.argument(each)}->dtype == {enumerator(each.types[row])}"
            for each in layout.deciders
        ): work
        for row, work in enumerate(layout.work_types)
        if work != usual
    }
    body = [guarded(test, f"return {enumerator(work)};") for test, work in cases.items()]
    body = [*(body or ["(void)call;"]), f"return {enumerator(usual)};"]
    return (
        "/* The type that the kernel computes in, so that a result is narrowed only once. */\n"
        f"static tc_dtype work_type(const tc_call *call)\n{{\n{indented(body)}\n}}\n\n"
    )


def _element_bytes(layout: Layout, kernel: KernelFile) -> list[str]:
    lines = [
        guarded(
            layout.argument(each) if layout.may_be_absent(each) else "",
            f"bytes += QUEUE_BUFFERS * tc_dtype_size({layout.argument(each)}->dtype);",
        )
        for each in layout.streamed
    ]
    if kernel.scratch:
        lines.append(f"bytes += {len(kernel.scratch)} * tc_dtype_size(work_type(call));")
    if kernel.mask:
        lines.append("bytes += tc_dtype_size(TC_BOOL);")
    return [*lines, "return bytes;"]


def _tiling(layout: Layout, kernel: KernelFile) -> tuple[list[str], list[str]]:
    """The struct's further members, and the statements that set them."""
    members, values = [], []
    if kernel.scratch:
        members.append("tc_dtype work_type;")
        values.append("tiling->work_type = work_type(call);")
        failure = 'tc_fail(TC_ERROR_UNSUPPORTED, "computes in %s, which this device lacks",'
        values.append(
            guarded(
                "!tc_device_has(tiling->work_type)",
                f"return {failure}\n{' ' * 15}tc_dtype_name(tiling->work_type));",
            )
        )
    for each in layout.attributes:
        members += [f"{declaration};" for declaration in parameters(layout, [each])]
        reader, arguments = each.kind, ["call", literal(each.name)]
        if each.is_list:
            reader = _item_kind(each) + "s"
            arguments.append(f"&tiling->{layout.derived(each, 'count')}")
        values.append(call(f"tiling->{layout.name[each]} = tc_attr_{reader}(", arguments, ");", 4))
    return members, values


def _item_kind(attribute: Attribute) -> str:
    return "int64" if attribute.kind == "int" else attribute.kind


def _attribute_type(attribute: Attribute) -> str:
    kind = f"{_item_kind(attribute)}_list" if attribute.is_list else attribute.kind
    return f"TC_ATTR_{kind.upper()}"


def _attribute(attribute: Attribute, value: str, count: str) -> tuple[str, list[str]]:
    """The macro that makes an attribute, and its arguments."""
    name = literal(attribute.name)
    if attribute.is_list:
        return "TC_LIST_ATTR(", [name, _attribute_type(attribute), value, count]
    return f"TC_{attribute.kind.upper()}_ATTR(", [name, value]


def _table(declaration: str, rows: Iterable[str]) -> str:
    return f"static const {declaration}[] = {{\n{indented(rows)}\n}};"


def _port(tensor: Tensor) -> str:
    flag = "TC_OPTIONAL" if tensor.optional else "TC_DYNAMIC" if tensor.dynamic else ""
    return f"{{.name = {literal(tensor.name)}{flag and f', .flags = {flag}'}}},"


def tables(layout: Layout) -> dict[str, str]:
    """Each array of the definition, by the member of tc_op that points to it."""
    spec = layout.spec
    arrays = {
        side: _table(f"tc_port {side}", [*map(_port, tensors), "{.name = NULL},"])
        for side, tensors in (("inputs", spec.inputs), ("outputs", spec.outputs))
    }
    if spec.attributes:
        arrays["attrs"] = _attribute_table(layout)
    signatures = dict.fromkeys(zip(*(each.types for each in layout.tensors), strict=True))
    rows = [call("", map(enumerator, row), ",", indent=4) for row in signatures]
    names = ", ".join(each.name for each in layout.tensors)
    legend = c_text.comment(f"Each row is one allowed combination of the types of {names}.")
    arrays["signatures"] = legend + "\n" + _table("tc_dtype signatures", [*rows, "TC_NO_TYPE,"])
    return arrays


def _attribute_table(layout: Layout) -> str:
    arrays, rows = [], []
    for each in layout.spec.attributes:
        items = each.default or ()
        if each.required:
            macro = "TC_REQUIRED_ATTR(", [literal(each.name), _attribute_type(each)]
        elif not each.is_list:
            macro = _attribute(each, literal(items[0] if items else ZEROS[each.kind]), "")
        elif items:
            arrays.append(array(each, layout.derived(each, "default"), items))
            macro = _attribute(each, layout.derived(each, "default"), str(len(items)))
        else:
            macro = _attribute(each, "NULL", "0")
        rows.append(call(*macro, "),", indent=4))
    return "\n".join([*arrays, _table("tc_attr attrs", [*rows, "TC_END_ATTRS,"])])


def _plan_body(layout: Layout) -> list[str]:
    spec = layout.spec
    lines, members = [], []
    for i, each in enumerate(spec.attributes):
        count = layout.derived(each, "count") if each.is_list else ""
        macro, arguments = _attribute(each, layout.name[each], count)
        lines.append(call(f"plan->attrs[{i}] = (tc_attr){macro}", arguments, ");", indent=4))
    for side, tensors in ("in", spec.inputs), ("out", spec.outputs):
        if tensors:
            members.append(call(f".{side} = {{", (layout.name[each] for each in tensors), "},", 8))
        counts = [
            f"[{port}] = (uint32_t){layout.derived(each, 'count')}"
            for port, each in enumerate(tensors)
            if each.dynamic
        ]
        if counts:
            members.append(call(f".{side}_count = {{", counts, "},", indent=8))
    if spec.attributes:
        lines.append(f"plan->attrs[{len(spec.attributes)}] = (tc_attr)TC_END_ATTRS;")
        members.append(".attrs = plan->attrs,")
    arguments = ["&plan->base", f"&{layout.prefix}_op", "&args", "workspace_bytes"]
    lines += ["tc_args args = {", indented(members), "};"]
    return [*lines, call("return tc_plan_init(", arguments, ");", indent=4)]
