"""The `tilecore` command."""

import argparse
import importlib
import importlib.metadata
import pkgutil
import sys

from tilecore import commands, runner
from tilecore.errors import TilecoreError


def main() -> int:
    parser = argparse.ArgumentParser(
        prog="tilecore", description="Host tools for tilecore firmware."
    )
    parser.add_argument(
        "--version", action="version", version=importlib.metadata.version("tilecore")
    )
    subparsers = parser.add_subparsers(required=True, metavar="COMMAND")
    for found in pkgutil.iter_modules(commands.__path__):
        module = importlib.import_module(f"{commands.__name__}.{found.name}")
        subparser = subparsers.add_parser(
            found.name, help=module.__doc__, description=module.__doc__
        )
        module.add_arguments(subparser)
        subparser.set_defaults(run=module.run)
    options = parser.parse_args()
    try:
        with runner.tidy_exit():
            return int(options.run(options))
    except (TilecoreError, OSError) as error:
        print(f"tilecore: {error}", file=sys.stderr)
        return 1
