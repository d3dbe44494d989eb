"""Writes the table of docs/operators.md from the firmware's registry: `make operator-table`."""

import re
from collections.abc import Iterable

from tilecore import firmware
from tilecore.files import write
from tilecore.link.device import Device
from tilecore.link.operators import Operator, Port
from tilecore.link.tensors import NAMES

PAGE = firmware.source_root() / "docs" / "operators.md"
TABLE = re.compile(r"(?m)^\| Operator \| Inputs \|.*\n(?:\|.*\n)*")
GROUPS = {
    "any": list(NAMES),
    "floats": ["f16", "f32", "f64"],
    "integers": [name for name in NAMES if name[0] in "iu"],
    "signed": [name for name in NAMES if name[0] == "i"],
}


def abbreviate(types: Iterable[str]) -> str:
    rest, words = list(types), []
    for group, members in GROUPS.items():
        if set(members) <= set(rest):
            words.append(group)
            rest = [name for name in rest if name not in members]
    return " ".join(words + rest)


def describe(op: Operator, port: Port) -> str:
    """A port shows its types only if they differ from the operator's."""
    own = port.types != op.types
    return f"{port} ({abbreviate(port.types)})" if own else str(port)


def row(op: Operator) -> list[str]:
    ports = (", ".join(describe(op, port) for port in side) for side in (op.inputs, op.outputs))
    attributes = ", ".join(f"`{attribute}`" for attribute in op.attributes)
    return [op.name, *ports, abbreviate(op.types), attributes]


def updated(page: str, device: Device) -> str:
    heading = ["Operator", "Inputs", "Outputs", "Types", "Attributes"]
    rows = [heading, ["---"] * len(heading), *map(row, device.operators())]
    before, after = TABLE.split(page)
    return before + "".join(f"| {' | '.join(cells)} |\n" for cells in rows) + after


def main() -> None:
    with Device() as device:
        write(PAGE, updated(PAGE.read_text(encoding="utf-8"), device).encode())


if __name__ == "__main__":
    main()
