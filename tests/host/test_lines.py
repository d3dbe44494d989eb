"""The checked build's table of lines: a fault in an inline function of ours is its caller's."""

import re
import subprocess

import pytest

from as_user import require
from support import make

HEADER = """
int allocate(int bytes);
static inline int tc_inner(int bytes) { return allocate(bytes) + 1; }
static inline int tc_outer(int bytes) { return tc_inner(bytes) + 1; }
static __attribute__((noinline)) int tc_apart(int bytes) { return tc_outer(bytes + 1); }
static inline int tc_apply(int (*step)(int), int bytes) { return step(bytes) + 1; }
"""
# The argument is ready early, so a call's own line may have no code at all.
CALLS = """#include "sdk/include/tilecore/detail/calls.h"
volatile int size = 40, sink;
static inline int step(int bytes)
{
    return tc_outer(bytes); /* callback */
}
void leak(char which)
{
    int bytes = size;
    if (which == 'n')
        sink = tc_outer(bytes); /* nested */
    if (which == 'a')
        sink = tc_apart(bytes - 1); /* apart */
    if (which == 'c')
        sink = tc_apply(step, bytes + 2);
}
"""
MAIN = """#include <tilecore/tilecore.h>
void leak(char which);
static tc_context *context;
static void *memory;
int allocate(int bytes) { return tc_malloc(context, &memory, bytes); }
int main(int argc, char **argv)
{
    TC_MUST(tc_context_create(&context));
    leak(*argv[argc - 1]);
    return tc_context_destroy(context);
}
"""
CLANG = (
    "clang-22 --target=riscv64-unknown-elf -march=rv64gc -mcmodel=medany -O2 -g "
    "-ffunction-sections -fno-omit-frame-pointer -fno-optimize-sibling-calls"
)


@pytest.mark.parametrize("compiler", ["gcc -O2", "gcc -O0", "gcc -gdwarf-4", "clang"])
def test_a_report_gives_the_line_of_the_call(tmp_path, compiler):
    header = tmp_path / "sdk/include/tilecore/detail/calls.h"
    header.parent.mkdir(parents=True)
    header.write_text(HEADER)
    (tmp_path / "main.c").write_text(MAIN)
    (tmp_path / "calls.c").write_text(CALLS)
    settings = f"APP_CFLAGS += {compiler.removeprefix('gcc')}"
    if compiler == "clang":  # For this file alone, to spare the tests another library.
        require("clang-22:clang-22")
        subprocess.run(
            [*CLANG.split(), "-c", tmp_path / "calls.c", "-o", tmp_path / "calls.o"], check=True
        )
        settings = "APP_SOURCES := $(APP_DIR)/main.c\nAPP_LDFLAGS += $(APP_DIR)/calls.o"
    (tmp_path / "app.mk").write_text(settings)
    for case in "nested", "apart", "callback":
        line = CALLS[: CALLS.index(f"/* {case} */")].count("\n") + 1
        report = make("run", APP=tmp_path, CHECK=1, ARGS=case).stdout
        places = re.findall(r"(?m)^  (?:at|from) +\S*/(\S+)$", report)
        assert places[:2] == ["main.c:5", f"calls.c:{line}"] and "calls.h" not in report, report
