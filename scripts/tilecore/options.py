"""The options with which every command chooses a configuration."""

import argparse
from pathlib import Path

from tilecore import sources


def _board(text: str) -> str:
    """Make runs elsewhere, so the folder of a port needs its whole path."""
    built_in = text in {path.name for path in (sources.root() / "boot/boards").iterdir()}
    return str(Path(text).absolute()) if not built_in and Path(text).is_dir() else text


# Each sets the make variable of the same name, and the Makefile checks the value.
_OPTIONS = (
    ("board", _board, "the machine (default virt), linux, or the folder of a port"),
    ("vlen", int, "the vector length in bits: 128, 256 (default), 512 or 1024"),
    ("harts", int, "the number of harts, 1 to 32 (default 8)"),
    ("copy", str, "the copy engine (default vector)"),
    ("local_kib", int, "each worker's local buffer, 8 to 1024 (default 64; Ascend C 192)"),
    ("memory_mib", int, "the emulated memory, 8 to 65536 (default 512)"),
    ("stack_kib", int, "each hart's stack (default: the board's)"),
    ("simulator", str, "qemu (default), or for selftest also spike"),
)


def _seconds(text: str) -> float:
    try:
        if 0 < (value := float(text)) <= 1e6:
            return value
    except ValueError:
        pass
    raise argparse.ArgumentTypeError(f"'{text}' is not a number of seconds from 0 to 1000000")


def add_configuration(parser: argparse.ArgumentParser, timeout: float = 120) -> None:
    group = parser.add_argument_group("configuration")
    for name, kind, meaning in _OPTIONS:
        group.add_argument(f"--{name.replace('_', '-')}", type=kind, help=meaning)
    group.add_argument("--check", action="store_true", help="use the checked build")
    group.add_argument(
        "--timeout",
        type=_seconds,
        default=timeout,
        metavar="SECONDS",
        help="give up on the firmware after this long (default %(default)g)",
    )


def variables(options: argparse.Namespace) -> dict[str, object]:
    """The make variables that the user chose. The time limit is in `options.timeout`."""
    chosen = {name.upper(): getattr(options, name) for name, _, _ in _OPTIONS}
    chosen["CHECK"] = 1 if options.check else None
    return {name: value for name, value in chosen.items() if value is not None}
