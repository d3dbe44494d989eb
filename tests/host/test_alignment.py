"""No image makes a misaligned access. QEMU would carry one out, so a plugin watches."""

import functools

import numpy as np
import pytest

from model_support import compile_network, run_program
from tflite_networks import RELU, Network
from tilecore import Device, firmware
from tilecore.errors import TilecoreError

# RV64, built for speed, and RV32, built for size.
BOARDS = {"virt": {"HARTS": 3, "VLEN": 128}, "virt-rv32-int": {}}
unwatched_command = firmware.qemu_command
plugin = functools.cache(firmware.plugin)


@pytest.fixture(params=BOARDS)
def board(request, monkeypatch):
    """Its variables. Whatever the test boots is watched."""
    monkeypatch.setattr(
        firmware,
        "qemu_command",
        lambda variables: [*unwatched_command(variables), "-plugin", str(plugin("misaligned"))],
    )
    return {"BOARD": request.param, **BOARDS[request.param]}


def test_a_misaligned_access_is_caught(board):
    command = firmware.qemu_command({**board, "APP": "tests/programs/misaligned"})
    kinds = {"load": "lw vle32 vlse32 vl1re32", "store": "sw vse32 vsuxei8"}
    for direction, names in kinds.items():
        for name in names.split():
            firmware.run([*command, "-append", f"{name} 4"], 120)
            with pytest.raises(TilecoreError, match=f"misaligned {direction} of 4 bytes at"):
                firmware.run([*command, "-append", f"{name} 2"], 120)


@pytest.mark.parametrize("app", ["tests/programs/strings", "tests/selftest"])
def test_cases(board, app):
    assert " 0 failed" in firmware.run(firmware.qemu_command({**board, "APP": app}), 900)


def test_link_server(board):
    with Device(timeout=600, **board) as device:
        for length in *range(1, 20), 1001:  # Through the UART, and through QEMU's memory.
            for dtype in np.int8, np.int16, np.int32:
                x = np.arange(3 * length).astype(dtype).reshape(3, length)
                assert np.array_equal(device.run("transpose", x, perm=[1, 0]), x.T)
                assert np.array_equal(device.run("concat", x, x, axis=1), np.hstack([x, x]))


def test_emitted_model(board, tmp_path):
    net = Network()
    x = net.conv(net.input(1, 5, 3, 3), 3, (3, 3), activation=RELU, output=False)
    net.dense(x, 7, depth=45)
    samples = [net.sample()] * 8  # Of 45 bytes each, so that they start at every alignment.
    result = run_program(compile_network(net, tmp_path), samples, **board)
    assert len(result.outputs) == len(samples)
    for outputs in result.outputs:
        assert np.array_equal(outputs[0], net.values[net.outputs[0]])
