"""Make an operator project from an msopgen spec."""

import argparse
import shlex
from pathlib import Path

from tilecore.generator import formula, project, spec
from tilecore.generator.layout import SKELETONS, Layout


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("spec", type=Path, metavar="SPEC.json")
    parser.add_argument(
        "-o", "--output", type=Path, required=True, metavar="DIR", help="the project's folder"
    )
    parser.add_argument("--op", metavar="NAME", help="the operator, if the spec holds several")
    parser.add_argument(
        "--compute",
        metavar="FORMULA",
        help="write the compute step and the reference from a formula, such as 'z = x / y'",
    )
    parser.add_argument(
        "--skeleton",
        choices=SKELETONS,
        default=SKELETONS[0],
        help="what the kernel is given: runs of elements (default), whole rows, or rows to reduce",
    )
    parser.add_argument("--force", action="store_true", help="overwrite files that exist")


def run(options: argparse.Namespace) -> int:
    operator = spec.read(options.spec, options.op)
    given = options.compute is not None
    computed = formula.parse(options.compute, operator) if given else None
    layout = Layout(operator, computed, options.skeleton)
    project.write(project.render(layout), options.output, options.force)
    print(f"Made {operator.name} in {options.output}.")
    if not given:
        print(f"Write compute() in {layout.prefix}_kernel.c, and reference() in main.c.")
    print(f"Test it with: make -C {shlex.quote(str(options.output))} run")
    return 0
