"""Run one operator on the firmware."""

import argparse
from pathlib import Path

from tilecore.errors import TilecoreError
from tilecore.link.options import add_device_options, open_device

LEFT_OUT = ("-", "")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("name", metavar="NAME", help="in any case, with or without underscores")
    parser.add_argument(
        "inputs", nargs="+", metavar="IN.npy", help="in the operator's order; - leaves one out"
    )
    parser.add_argument(
        "-o",
        "--output",
        action="append",
        required=True,
        metavar="OUT.npy",
        help="repeat it for further outputs, in order; - discards one",
    )
    parser.add_argument(
        "--attr",
        action="append",
        default=[],
        metavar="KEY=VALUE",
        help="an attribute, such as axis=1 or pads=1,1,1,1",
    )
    parser.add_argument(
        "--shape",
        action="append",
        default=[],
        type=shape,
        metavar="N,N",
        help="each output's, in order, for an operator that infers none",
    )
    add_device_options(parser)


def shape(text: str) -> list[int]:
    return [int(length) for length in text.strip("[]() ").replace("x", ",").split(",") if length]


def parse_attributes(settings: list[str]) -> dict[str, str]:
    attrs: dict[str, str] = {}
    for setting in settings:
        key, equals, value = setting.partition("=")
        if not equals:
            raise TilecoreError(f"--attr takes KEY=VALUE, not '{setting}'")
        if key.strip() in attrs:
            raise TilecoreError(f"attribute '{key.strip()}' is given twice")
        attrs[key.strip()] = value
    return attrs


def run(options: argparse.Namespace) -> int:
    from tilecore import npy

    attrs = parse_attributes(options.attr)
    inputs = [None if name in LEFT_OUT else npy.load(Path(name)) for name in options.inputs]
    paths = {i: Path(name) for i, name in enumerate(options.output) if name not in LEFT_OUT}
    if not paths:
        raise TilecoreError("-o needs the name of a file")
    if len({path.resolve() for path in paths.values()}) < len(paths):
        raise TilecoreError("-o names one file twice")
    for path in paths.values():
        npy.check_destination(path)
    with open_device(options) as device:
        results = device.call(
            options.name, inputs, attrs, outputs=len(options.output), shapes=options.shape
        )
    npy.save_all((path, results[index]) for index, path in paths.items())
    return 0
