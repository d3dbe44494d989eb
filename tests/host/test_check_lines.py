"""A fault inside any primitive is given at the line that called it."""

import re
import subprocess

from support import ROOT
from tilecore import firmware, runner

HEADERS = sorted((ROOT / "include/tilecore/vector").glob("*.h"))
PRIMITIVES = dict(
    re.findall(r"void tc_(\w+)\((tc_tile .*?)\);", "".join(p.read_text() for p in HEADERS))
)

# Each call's first tile is still being copied into.
PROGRAM = """#include <stdlib.h>
#include <tilecore/tilecore.h>
static int chosen;
static tc_tile ready(tc_dtype dtype, size_t rows, size_t cols)
{
    tc_tile tile = tc_scratch(dtype, rows, cols);
    tc_fill(tile, 1);
    return tile;
}
static tc_tile busy(tc_dtype dtype, size_t rows, size_t cols)
{
    tc_tile tile = tc_scratch(dtype, rows, cols);
    tc_copy_in(tile, tc_global_matrix(tc_workspace(dtype), 0, rows, cols, cols));
    return tile;
}
static void kernel(const tc_block *block)
{
    (void)block;
CALLS
}
static tc_status tiling(const tc_call *call, tc_tiling *result)
{
    (void)call;
    result->workspace_bytes = 64;
    return TC_OK;
}
int main(int argc, char **argv)
{
    float one = 1, other;
    tc_tensor x = tc_tensor_wrap(&one, TC_F32, TC_SHAPE(1));
    tc_tensor z = tc_tensor_wrap(&other, TC_F32, TC_SHAPE(1));
    tc_op op = {.name = "Probe", .inputs = TC_PORTS({.name = "x", .types = TC_TYPE(TC_F32)}),
                .outputs = TC_PORTS({.name = "z"}), .tiling = tiling, .kernel = kernel};
    chosen = atoi(argv[argc - 1]);
    return tc_run(&op, &(tc_args){.in = {&x}, .out = {&z}});
}
"""
FIRST_LINE = PROGRAM.splitlines().index("CALLS") + 1


def argument(primitive, position, parameter):
    kind, name = parameter.rsplit(" ", 1)
    if kind != "tc_tile":
        return "0" if name == "flags" else "1"
    bitwise = re.match("(and|or|xor|not$|shift)", primitive)
    is_flag = name == "condition" or (position == 0 and re.search("equal|less|greater", primitive))
    is_index = name in ("indices", "positions") or (position == 0 and "argmax" in primitive)
    dtype = "TC_BOOL" if is_flag else "TC_I32" if bitwise or is_index else "TC_F32"
    shape = "4, 4"
    folds = position == 0 and not re.search("prefix|sort", primitive)
    if name == "packed":
        dtype, shape = "TC_U8", "4, 2" if "int4" in primitive else "4, 1"
    elif "pack" in primitive:
        dtype = "TC_I8" if "int4" in primitive else "TC_BOOL"
    elif (folds and primitive.startswith("row_")) or (name == "y" and "per_row" in primitive):
        shape = "4, 1"
    elif (folds and primitive.startswith("col_")) or (name == "y" and "per_col" in primitive):
        shape = "1, 4"
    elif position == 0 and primitive.startswith("reduce_"):
        shape = "1, 1"
    return f"{'ready' if position else 'busy'}({dtype}, {shape})"


def test_every_primitive(tmp_path):
    assert len(PRIMITIVES) > 90
    calls = [
        f"if (chosen == {line}) tc_{name}("
        + ", ".join(argument(name, *each) for each in enumerate(parameters.split(", ")))
        + ");"
        for line, (name, parameters) in enumerate(PRIMITIVES.items(), FIRST_LINE)
    ]
    (tmp_path / "main.c").write_text(PROGRAM.replace("CALLS", "\n".join(calls)))
    variables = {"APP": tmp_path, "CHECK": 1, "HARTS": 1, "ARGS": "LINE"}
    command = [*firmware.qemu_command(variables), "-serial", "stdio"]
    lost = {}
    for line, name in enumerate(PRIMITIVES, FIRST_LINE):
        console = bytearray()
        words = [re.sub(r"\bLINE$", str(line), word) for word in command]
        runner.run(words, 60, console.extend, subprocess.DEVNULL)
        if not re.search(
            rf"changed-in-flight.*\n  at +\S+/main.c:{line}\n", console.decode(), re.S
        ):
            lost[name] = console.decode()
    assert lost == {}
