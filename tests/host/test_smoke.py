"""The smoke test: its limits, the cores that it accepts, and how it names a faulty instruction."""

import re
from pathlib import Path

import numpy as np
import pytest
from elftools.elf.elffile import ELFFile

from support import make, run_cases
from tilecore import firmware
from tilecore.errors import TilecoreError

MOST_INSTRUCTIONS = 2_000_000
SMOKE = {"APP": "tests/smoke", "CHECK": 0}
LEAST_CORE = {**SMOKE, "BOARD": "virt-rv32-int"}


def test_make_smoke():
    done = make("smoke", VLEN=128, HOSTILE=1)
    assert done.returncode == 0, done.stdout
    passed = re.findall(r"(?m)^PASS ([a-z0-9]+)_", done.stdout)
    assert set(passed[: passed.count("vector")]) == {"vector"}
    families = {path.name for path in (firmware.source_root() / "kernels/ops").glob("*/")}
    assert families <= set(passed)


@pytest.mark.parametrize("variables", [SMOKE, LEAST_CORE], ids=["rv64", "rv32"])
def test_it_is_short(variables):
    command = firmware.qemu_command({**variables, "VLEN": 1024, "HOSTILE": 1})
    budget = f"{firmware.plugin('budget')},instructions="
    firmware.run([*command, "-plugin", f"{budget}{MOST_INSTRUCTIONS - 1}"], 120)
    with pytest.raises(TilecoreError, match="over 100000 instructions"):
        firmware.run([*command, "-plugin", f"{budget}100000"], 120)


def test_it_fits_in_192_kib(record_property):
    run_cases(record_property, **SMOKE, BOARD="tests/boards/small", VLEN=1024)


def console_of_faulty_core(folder, mask, match, flip):
    """Flips bits in every instruction that matches. This core has no compressed ones."""
    command = firmware.qemu_command({**LEAST_CORE, "HOSTILE": 1})
    place = command.index("-kernel") + 1
    image = bytearray(Path(command[place]).read_bytes())
    with Path(command[place]).open("rb") as file:
        text = ELFFile(file).get_section_by_name(".text")
        code = np.frombuffer(image, "<u4", text["sh_size"] // 4, text["sh_offset"])
    code[code & mask == match] ^= flip
    command[place] = str(folder / "faulty.elf")
    Path(command[place]).write_bytes(image)
    with pytest.raises(TilecoreError) as failure:
        firmware.run(command, 120)
    return str(failure.value)


# What the first failure says, and the encodings that go wrong.
FAULTS = {
    "vsetvli e32, m2": (0xFFF0707F, 0x0D107057, 1 << 20),  # takes LMUL for 1
    "vmv.v.x: element 5": (0xC400707F, 0xC0007057, 1 << 26),  # no tail is left undisturbed
    "vadd.vx, mask undisturbed": (0xFE00707F, 0x00004057, 1 << 25),  # ignores its mask
    "vssra.vi": (0xFC00707F, 0xAC003057, 1 << 27),  # does not round
    "vlse32.v": (0xFC00707F, 0x08006007, 3 << 12),  # loads halves
    "vluxei32.v": (0xFC00707F, 0x04006007, 3 << 12),  # takes 16-bit offsets
}


@pytest.mark.parametrize("name", FAULTS)
def test_a_faulty_instruction_is_named_first(tmp_path, name):
    console = console_of_faulty_core(tmp_path, *FAULTS[name])
    assert name in re.search(r"(?m)^FAIL .*\n.*", console)[0], console


def test_an_instruction_that_traps_is_named_last(tmp_path):
    console = console_of_faulty_core(tmp_path, 0xFC00707F, 0x84002057, 0x57 ^ 0x7F)
    assert re.findall(r"trying (.*)", console)[-1] == "vdiv.vv" and "FAIL" not in console, console
