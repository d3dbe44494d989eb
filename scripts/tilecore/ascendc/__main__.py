"""Writes the sources that an Ascend C project needs beside its own, and a list of them."""

import argparse
import re
import sys
from pathlib import Path

from tilecore.ascendc import host_side, kernel_side
from tilecore.ascendc.kernel_side import HEADERS, SOURCES, Kernel, files_in, write
from tilecore.ascendc.operator_files import OperatorFiles, find_kernel, header
from tilecore.errors import TilecoreError
from tilecore.generator.c_text import literal

SCALAR = re.compile(r"(const\s+)?(u?int\d+_t|size_t|int|unsigned( int)?|float|double|bool)\s+\w+")


def launcher_files(kernel: Kernel, wanted: set[str]) -> tuple[dict[str, str], str]:
    """The headers of its aclrtlaunch calls, and their definitions."""
    headers, definitions = {}, ""
    for name, parameters in kernel.entries.items():
        if name not in wanted:
            continue
        types = [
            each.rsplit(None, 1)[0] if SCALAR.fullmatch(each) else "void *" for each in parameters
        ]
        declared = "".join(f", {c_type} argument{i}" for i, c_type in enumerate(types))
        head = f"uint32_t aclrtlaunch_{name}(uint32_t blocks, aclrtStream stream{declared})"
        headers[f"aclrtlaunch_{name}.h"] = header([f"{head};"])
        passed = "".join(f", argument{i}" for i in range(len(types)))
        grid = f'{{"{name}", {kernel.ratio}, blocks, stream}}'
        definitions += f'#include "aclrtlaunch_{name}.h"\n'
        definitions += f"{head} {{ return tc_ascend::launch({name}, {grid}{passed}); }}\n"
    return headers, definitions


def lone_kernel_files(kernel: Kernel, shown: str, number: int, wanted: set[str]) -> dict[str, str]:
    files, launchers = launcher_files(kernel, wanted)
    text = f"#line 1 {literal(shown)}\n{kernel.without_chevrons()}\n{launchers}"
    return {**files, f"{number}.lone.cpp": text}


def generate(
    project: Path, shown: str, description: Path | None, sources: list[Path]
) -> dict[str, str]:
    """`shown` is the user's name for the folder."""
    files: dict[str, str] = {}
    kernels = [Kernel.at(path) for path in files_in(project / "op_kernel", SOURCES)]
    names = []
    if description:
        host = host_side.read(description)
        for op in host.operators:
            kernel, entry = find_kernel(op, kernels)
            include = f"op_kernel/{kernel.path.name}"
            files |= OperatorFiles(op, host, kernel, entry, include).files()
            names.append(op.name)
        kernels = []
    texts = {path: kernel_side.read(path) for path in [*sources, *files_in(project, HEADERS)]}
    kernels += [
        Kernel.at(path)
        for path in sources
        if path.suffix in SOURCES
        and re.search(r"kernel_operator\.h|__global__|<<<.*>>>", texts[path])
    ]
    wanted = set(re.findall(r"aclrtlaunch_(\w+)\.h", "\n".join(texts.values())))
    for number, kernel in enumerate(kernels):
        inside = kernel.path.is_relative_to(project)
        name = f"{shown}/{kernel.path.relative_to(project)}" if inside else str(kernel.path)
        files |= lone_kernel_files(kernel, name, number, wanted)
    files["no_program.c"] = (
        '#include "ascendc/operator.h"\n__attribute__((weak)) int main(void)\n'
        f"{{\n    return tc_ascend_no_program({literal(' or '.join(names))});\n}}\n"
    )
    files["sources.mk"] = (
        f"GENERATED := {' '.join(name for name in files if name.endswith(('.c', '.cpp')))}\n"
        f"REWRITTEN := {' '.join(str(kernel.path) for kernel in kernels)}\n"
    )
    return files


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--project", type=Path, required=True)
    parser.add_argument("--shown", required=True)
    parser.add_argument("--description", type=Path)
    parser.add_argument("--out", type=Path, required=True)
    parser.add_argument("sources", nargs="*", type=Path)
    options = parser.parse_args()
    try:
        shown = options.shown.rstrip("/")
        write(generate(options.project, shown, options.description, options.sources), options.out)
    except (TilecoreError, OSError) as error:
        sys.exit(f"tilecore: {options.shown}: {error}")


if __name__ == "__main__":
    main()
