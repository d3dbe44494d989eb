"""The files that make an operator of a project: its definition, its aclnn calls, and the builds of
its kernel."""

import re
from dataclasses import dataclass

from tilecore.ascendc.host_side import HostSide
from tilecore.ascendc.kernel_side import Kernel, plain
from tilecore.errors import TilecoreError
from tilecore.generator import c_text, host_files
from tilecore.generator.host_files import C_TYPES
from tilecore.generator.layout import Layout
from tilecore.generator.spec import Attribute, Spec, Tensor

# The kernel's type for each of ours, and Ascend's name and number.
KERNEL_TYPES = {
    "f32": ("float", "DT_FLOAT", 0),
    "f16": ("half", "DT_FLOAT16", 1),
    "i8": ("int8_t", "DT_INT8", 2),
    "i32": ("int32_t", "DT_INT32", 3),
    "u8": ("uint8_t", "DT_UINT8", 4),
    "i16": ("int16_t", "DT_INT16", 6),
    "u16": ("uint16_t", "DT_UINT16", 7),
    "u32": ("uint32_t", "DT_UINT32", 8),
    "i64": ("int64_t", "DT_INT64", 9),
    "u64": ("uint64_t", "DT_UINT64", 10),
    "f64": ("double", "DT_DOUBLE", 11),
    "bool": ("bool", "DT_BOOL", 12),
    "bf16": ("bfloat16_t", "DT_BF16", 27),
}
ARRAYS = {"int": "aclIntArray", "float": "aclFloatArray", "bool": "aclBoolArray"}


def file_names(name: str) -> list[str]:
    """Versions of msopgen differ in how they break up a run of capitals."""
    each_capital = re.sub(r"(?<!^)([A-Z])", r"_\1", name).lower()
    at_words = re.sub(r"(?<=[a-z0-9])([A-Z])|(?<=[A-Z])([A-Z])(?=[a-z])", r"_\1\2", name).lower()
    return list(dict.fromkeys([at_words, each_capital, c_text.snake_case(name)]))


def find_kernel(op: Spec, kernels: list[Kernel]) -> tuple[Kernel, str]:
    """The file, and the function in it."""
    found = [(k, name) for k in kernels for name in k.entries]
    named = [each for each in found if plain(each[1]) == plain(op.name)]
    by_file = [each for each in named or found if plain(each[0].path.stem) == plain(op.name)]
    if choices := by_file or named or found * (len(found) == 1):
        return choices[0]
    raise TilecoreError(
        f"op_kernel has no __global__ function {file_names(op.name)[0]} for {op.name}"
    )


@dataclass
class Build:
    signature: int | None
    key: str  # empty for any


class OperatorFiles:
    def __init__(self, op: Spec, host: HostSide, kernel: Kernel, entry: str, include: str) -> None:
        self._op, self._host, self._kernel = op, host, kernel
        self._entry, self._include = entry, include
        self._layout = Layout(op, None)
        self._stem = file_names(op.name)[0]
        has_struct_by_key = any(re.fullmatch(rf"{op.name}_\d+", name) for name in host.tilings)
        keys = kernel.keys if kernel.needs_constant_key or has_struct_by_key else []
        rows = range(len(op.outputs[0].types)) if kernel.depends_on_types else [None]
        self._builds = [Build(row, key) for row in rows for key in keys or [""]]

    def files(self) -> dict[str, str]:
        headers = [*file_names(self._op.name), self._kernel.path.stem]
        return {
            **{f"aclnn_{name}.h": self._aclnn_header() for name in headers},
            f"{self._stem}.op.c": self._definition(),
            **{f"{self._stem}.{i}.build.cpp": self._build(i) for i in range(len(self._builds))},
        }

    def _symbol(self, build: int) -> str:
        return f"tc_ascend_{self._op.name}_{build}"

    def _build(self, number: int) -> str:
        build, lines = self._builds[number], []
        if build.signature is not None:
            lines += [f"#define {name} {code}" for _, name, code in KERNEL_TYPES.values()]
            lines.append("#define FORMAT_ND 2")
            for name, port in {each.name.upper(): each for each in self._layout.tensors}.items():
                c_type, ascend_name, _ = KERNEL_TYPES[port.types[build.signature]]
                lines.append(f"#define DTYPE_{name} {c_type}")
                lines.append(f"#define ORIG_DTYPE_{name} {ascend_name}")
                lines.append(f"#define FORMAT_{name} FORMAT_ND")
        if build.key:
            lines.append(f"#define TILING_KEY_VAR {build.key}")
        lines.append('#include "kernel_operator.h"')
        for name, members in self._host.structs.items():
            if not re.search(rf"\b(struct|class)\s+{name}\b\s*[{{:]", self._kernel.reached):
                lines.append(f"struct {name} {{ {' '.join(members)} }};")
        tilings, digits = self._host.tilings, build.key.rstrip("ULul")
        if struct := tilings.get(f"{self._op.name}_{digits}", tilings.get(self._op.name)):
            lines.append(f"using tc_tiling_struct = struct {struct};")
        kept = 'extern "C" __attribute__((used))'
        call = f"tc_ascend::call<{len(self._layout.tensors) + 2}>({self._entry}, addresses)"
        lines += [
            f'#include "{self._include}" // NOLINT(bugprone-suspicious-include)',
            f"{kept} void {self._symbol(number)}(uint8_t *const *addresses) {{ {call}; }}",
        ]
        if build.key:
            lines.append(f"{kept} const uint64_t {self._symbol(number)}_key = TILING_KEY_VAR;")
        return "\n".join([*lines, ""])

    def _given(self) -> list[Tensor | Attribute]:
        """An output that has an input's name is that input."""
        inputs = {each.name for each in self._op.inputs}
        outputs = [each for each in self._op.outputs if each.name not in inputs]
        return [*self._op.inputs, *self._op.attributes, *outputs]

    def _prototypes(self) -> tuple[str, str]:
        parameters = []
        for each in self._given():
            if isinstance(each, Tensor):
                c_type = f"const aclTensor{'List' * each.dynamic} *"
            else:
                c_type = f"const {ARRAYS[each.kind]} *" if each.is_list else C_TYPES[each.kind]
            parameters.append(c_type + self._layout.name[each])
        parameters += ["uint64_t *workspace_bytes", "aclOpExecutor **plan"]
        call = f"aclnnStatus aclnn{self._op.name}"
        return (
            f"{call}GetWorkspaceSize({', '.join(parameters)})",
            f"{call}(void *workspace, uint64_t bytes, aclOpExecutor *plan, aclrtStream stream)",
        )

    def _aclnn_header(self) -> str:
        declarations = [f"{each};" for each in self._prototypes()]
        declarations.append(f"extern const struct tc_op {self._layout.prefix}_op;")
        return header(declarations)

    def _argument(self, each: Tensor | Attribute) -> str:
        if isinstance(each, Attribute):
            return "&" * (not each.is_list and each.kind != "string") + self._layout.name[each]
        return self._layout.name[next((t for t in self._op.inputs if t.name == each.name), each)]

    def _definition(self) -> str:
        tables, symbol = host_files.tables(self._layout), f"{self._layout.prefix}_op"
        rows, lines = [], ['#include "ascendc/operator.h"', "#include <math.h>", *tables.values()]
        for number, build in enumerate(self._builds):
            entry = self._symbol(number)
            lines.append(f"tc_ascend_entry {entry};\nextern const uint64_t {entry}_key;")
            offset = (build.signature or 0) * len(self._layout.tensors)
            types = "NULL" if build.signature is None else f"signatures + {offset}"
            rows.append(f"{{{entry}, {types}, {f'&{entry}_key' if build.key else 'NULL'}}}")
        plan, run = self._prototypes()
        arguments = ", ".join(map(self._argument, host_files.call_order(self._layout)))
        members = "".join(f".{name} = {name}, " for name in tables)
        return "\n".join(lines) + (
            f"\nstatic const tc_ascend_build builds[] = {{{', '.join(rows)}}};\n"
            "static const tc_ascend_kernel kernel = "
            f"{{builds, {len(rows)}, {self._kernel.ratio}}};\n"
            f'TC_OPERATOR({symbol}) = {{.name = "{self._op.name}", {members}\n'
            "    .infer = tc_ascend_infer, .tiling = tc_ascend_tiling, .data = &kernel,\n"
            "    .in_place = UINT32_MAX, .by_address = true};\n"
            f"{plan}\n{{\n    return tc_aclnn_plan(&{symbol}, (const void *const[]){{{arguments}}},"
            " workspace_bytes, plan);\n}\n"
            f"{run}\n{{\n    return tc_aclnn_run(workspace, bytes, plan, stream);\n}}\n"
        )


def header(declarations: list[str]) -> str:
    """For C and C++."""
    opening = [
        "#pragma once",
        "#include <acl/acl.h>",
        "#ifdef __cplusplus",
        'extern "C" {',
        "#endif",
    ]
    return "\n".join([*opening, *declarations, "#ifdef __cplusplus", "}", "#endif", ""])
