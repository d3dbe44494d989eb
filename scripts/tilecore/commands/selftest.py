"""Build the self-test image, and boot it in QEMU."""

import argparse

from tilecore import firmware, runner
from tilecore.options import add_configuration, variables


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("cases", nargs="*", metavar="CASE", help="parts of the cases' names")
    add_configuration(parser, timeout=600)


def run(options: argparse.Namespace) -> int:
    settings = {**variables(options), "TIMEOUT": options.timeout, "ARGS": " ".join(options.cases)}
    command = firmware.make_command("run", settings)
    with runner.child(command, env=firmware.make_environment()) as make:
        return int(make.wait() != 0)
