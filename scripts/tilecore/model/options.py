"""The options with which a command settles a model's inputs, and supplies its operators."""

import argparse
import re
from pathlib import Path


def _assignment(text: str) -> tuple[str, tuple[int, ...]]:
    """Takes x=1,3,8,8 and x=[1, 3, 8, 8] and x=1x3x8x8 alike, and each with no name."""
    name, _, lengths = text.rpartition("=")
    words = re.split(r"\s*[,x]\s*|\s+", lengths.strip().strip("[]()").strip().removesuffix(","))
    if not all(re.fullmatch(r"0*[1-9][0-9]{0,9}", word) for word in words):
        raise argparse.ArgumentTypeError(f"'{text}' does not end in positive lengths")
    return name.strip(), tuple(map(int, words))


def add_model_options(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("a model's inputs and operators")
    group.add_argument(
        "--shape",
        action="append",
        default=[],
        metavar="[INPUT=]N,N,...",
        type=_assignment,
        help="an input's shape, where the file leaves it open",
    )
    group.add_argument(
        "--dim",
        action="append",
        default=[],
        metavar="NAME=N",
        type=_assignment,
        help="the length of every open axis that an ONNX file calls NAME",
    )
    group.add_argument(
        "--stream",
        action="store_true",
        help="the .npy files have one more axis, first: the model runs along it, keeping its state",
    )
    group.add_argument(
        "--app",
        dest="operators",
        metavar="DIR",
        type=Path,
        help="a folder of your own operators, for custom layers",
    )
