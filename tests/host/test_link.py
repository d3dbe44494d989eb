"""The Python API, on QEMU."""

import multiprocessing
import os
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import ml_dtypes
import numpy as np
import pytest

from arrays import assert_same
from devices import device
from support import ROOT
from tilecore import Device, DeviceError, LinkError, TilecoreError
from tilecore.link import progress, transports

APP = ROOT / "tests" / "programs" / "served"
X = np.arange(1, 13, dtype=np.float32).reshape(3, 4)


@pytest.fixture(scope="module")
def served():
    """Unchecked, since its kernels misbehave on purpose."""
    with Device(app=APP, harts=2, CHECK=0) as opened:
        yield opened


def qemu_of(opened):
    return opened._session.transport.process


def test_importing_the_package_needs_no_numpy():
    code = "import sys, tilecore.cli, tilecore.commands.op; assert 'numpy' not in sys.modules"
    subprocess.run([sys.executable, "-c", code], check=True)


def test_variables_configure_the_device():
    info = device("tight").info
    assert (info.vlen, info.workers, info.local_bytes) == (128, 3, 8192)
    assert device("direct").info.copy_engine == "direct"
    with pytest.raises(TilecoreError, match="VLNE is not one of the variables"):
        Device(VLNE=128)


@pytest.mark.parametrize("board", ["sifive-u", "spike", "virt-flash", "virt-sbi", "virt-rv32-int"])
def test_other_boards_carry_every_byte(board):
    every = np.arange(256, dtype=np.uint8)
    with Device(BOARD=board) as opened:
        for x in every, *every.reshape(4, 64):  # Through QEMU's memory, and through the UART.
            assert_same(opened.run("max", x[::-1], 0), x[::-1])


def test_an_app_is_served_without_its_main():
    with Device(app=ROOT / "examples" / "div_custom") as opened:
        x = X.astype(np.float16)
        assert_same(opened.run("div_custom_template", x, x * 2), np.full_like(x, 0.5))
        assert_same(opened.run("DIV", X, X), np.ones_like(X))


def test_python_numbers_adopt_the_arrays_type():
    assert_same(device().run("div", X, 4), X / 4)
    assert_same(device().run("sub", 0.5, X.astype(np.float16)), (0.5 - X).astype(np.float16))
    with pytest.raises(DeviceError, match="has type f64"):
        device().run("add", X.astype(np.int32), 0.5)
    with pytest.raises(TilecoreError, match="300"):
        device().run("add", X.astype(np.int8), 300)


def test_bfloat16_makes_the_round_trip():
    narrow = device().run("cast", X, to="bf16")
    assert_same(narrow, X.astype(ml_dtypes.bfloat16))
    assert_same(device().run("cast", narrow, to=np.float32), X)


@pytest.mark.parametrize(
    ("name", "inputs", "attrs", "message"),
    [
        ("divv", [X, X], {}, "no operator named 'divv'; did you mean Div?"),
        ("div", [X], {}, "is missing"),
        ("div", [X, X, X], {}, "got 3 inputs, too many"),
        ("div", [X, X.T], {}, r"\[4,3\]"),
        ("div", [X, X.astype(complex)], {}, "has type complex128"),
        ("div", [X, [[1], [1, 2]]], {}, "inhomogeneous"),
        ("div", [X, X.reshape(3, 4, *[1] * 7)], {}, "rank 9; the limit is 8"),
        ("div", [X, X], {"axis": 1}, "no attribute 'axis'"),
        ("div", [np.ones((1 << 15, 1), "f4"), np.ones(1 << 15, "f4")], {}, "out of global memory"),
        ("div", [X, np.broadcast_to(X[0], (1 << 40, 4))], {}, "out of global memory"),
        ("transpose", [X], {"perm": [0.5, 1]}, "'perm' is list of int64"),
        ("transpose", [X], {"perm": [0] * 3000}, "the link carries 16384"),
    ],
)
def test_a_bad_call_is_named_and_harmless(name, inputs, attrs, message):
    with pytest.raises(TilecoreError, match=message):
        device().run(name, *inputs, **attrs)
    assert_same(device().run("add", X, X), 2 * X)


def test_attributes_of_every_type_arrive(served):
    def echo(**attrs):
        return served.run("echo", X, **attrs).tobytes().decode()

    assert echo(flag=False) == "0 -7 0.5 'plain' 1,2,"
    expected = "1 -1099511627776 -2.25 'a b,ö' 1,0,-3,4,1.5,2.5,x,y z,"
    lists = {"bools": [True, False], "int32s": np.array([-3]), "int64s": 4, "floats": (1.5,)}
    scalars = {"flag": True, "whole": -(2**40), "real": -2.25, "text": "a b,ö"}
    assert echo(**scalars, **lists, doubles=[2.5], strings=["x", "y z"]) == expected
    typed = {"bools": "true,0", "int32s": "[-3]", "int64s": "(4,)", "floats": " 1.5 "}
    typed |= {name: str(value) for name, value in scalars.items()}
    assert echo(**typed, doubles="2.5", strings="x, y z") == expected

    defaults = {each.name: each.default for each in served.operator("echo").attributes}
    assert (defaults["flag"], defaults["text"], defaults["int64s"]) == (None, "plain", [1, 2])
    for wrong in {"flag": 2}, {"whole": 1.5}, {"whole": 2**63}, {"text": 3}, {"text": "a\0"}:
        with pytest.raises(TilecoreError, match=f"attribute '{next(iter(wrong))}' is"):
            echo(**{"flag": True} | wrong)
    with pytest.raises(DeviceError, match="'flag' is required"):
        echo()


def test_lists_of_inputs_and_outputs(served):
    inputs = [X, X[0], X.T]
    for given in inputs, [inputs]:
        for result, expected in zip(served.call("copies", given, outputs=3), inputs, strict=True):
            assert_same(result, expected)


def test_a_kernels_text_reaches_stderr(served, capsys):
    served.run("misbehave", X, how="print")
    assert capsys.readouterr().err == "a line \ufffd\ufffd from a kernel\n"


def test_an_unwritten_output_is_nan(served):
    served.run("add", X, X)
    assert np.isnan(served.run("misbehave", X, how="idle")).all()


def test_a_trap_is_reported_and_the_device_recovers(served):
    with pytest.raises(LinkError, match=r"(?s)TRAP on hart 0: breakpoint.*operator Misbehave"):
        served.run("misbehave", X, how="trap")
    assert_same(served.run("add", X, X), 2 * X)


def test_the_checkers_report_is_in_the_error():
    with Device(app=APP, CHECK=True, HARTS=2) as checked:
        assert_same(checked.run("transpose", X, perm=[1, 0]), X.T)
        with pytest.raises(LinkError, match=r"(?s)CHECK FAILED: output-not-written.*Misbehave"):
            checked.run("misbehave", X, how="idle")
        with pytest.raises(LinkError, match=r"(?s)^CHECK FAILED: tile-out-of-bounds.*stopped$"):
            checked.run("misbehave", X, how="stray")
        assert_same(checked.run("add", X, X), 2 * X)


def test_a_hang_ends_at_the_timeout():
    with Device(app=APP, HARTS=1, timeout=1) as impatient:
        qemu = qemu_of(impatient)
        with pytest.raises(LinkError, match="no reply in 1 s"):
            impatient.run("misbehave", X, how="hang")
        assert qemu.returncode is not None


def test_a_lost_qemu_is_reported_and_replaced(served):
    served.run("add", X, X)
    qemu_of(served).kill()
    with pytest.raises(LinkError, match="lost the connection to QEMU"):
        served.run("add", X, X)
    assert_same(served.run("add", X, X), 2 * X)


@pytest.mark.parametrize("kind", [RuntimeError, TilecoreError, SystemExit])
@pytest.mark.parametrize("request_word", [b"b64write", b"b64read"])
def test_an_exception_between_a_request_and_its_reply(served, monkeypatch, kind, request_word):
    """As one from a signal handler may be."""
    ask = transports.Qemu._ask_memory

    def cut_short(qemu, request):
        if not request.startswith(request_word):
            return ask(qemu, request)
        qemu._memory.sendall(request + b"\n")
        raise kind("the alarm")

    x = np.arange(1000, dtype=np.float32)
    with monkeypatch.context() as patch, pytest.raises(kind, match="the alarm"):
        patch.setattr(transports.Qemu, "_ask_memory", cut_short)
        served.run("add", x, x)
    assert_same(served.run("mul", x, x), x * x)


def test_a_refused_call_keeps_its_qemu(served):
    served.run("add", X, X)
    qemu = qemu_of(served)
    with pytest.raises(DeviceError):
        served.run("add", X, X.T)
    assert qemu_of(served) is qemu


@pytest.mark.filterwarnings("ignore:.*fork")
def test_a_forked_child_is_refused_and_harmless(served):
    def in_child():
        with pytest.raises(TilecoreError, match="a forked child cannot share"):
            served.run("add", X, X)
        served.close()
        served._hang_up()  # As a child that leaves by sys.exit would.

    served.run("add", X, X)
    qemu = qemu_of(served)
    child = multiprocessing.get_context("fork").Process(target=in_child, daemon=True)
    child.start()
    child.join(60)
    child.kill()
    assert child.exitcode == 0
    assert_same(served.run("add", X, X), 2 * X)
    assert qemu_of(served) is qemu


def test_a_server_that_cannot_boot_says_why():
    with pytest.raises(LinkError, match="which no hart has"):
        Device(CPU_OPTIONS="v=false,zvfh=false", HARTS=1)


def test_closing_stops_qemu():
    with Device(HARTS=1) as opened:
        qemu = qemu_of(opened)
    assert qemu.returncode is not None
    with pytest.raises(TilecoreError, match="closed"):
        opened.run("add", X, X)


def is_alive(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2][0] != "Z"
    except OSError:
        return False


def test_qemu_ends_with_a_host_that_is_killed():
    code = (
        "import os, tilecore; device = tilecore.Device(HARTS=1); "
        "print(device._session.transport.process.pid, flush=True); os.kill(os.getpid(), 9)"
    )
    pid = int(subprocess.run([sys.executable, "-c", code], stdout=subprocess.PIPE).stdout)
    deadline = time.monotonic() + 30
    while is_alive(pid) and time.monotonic() < deadline:
        time.sleep(0.05)
    if is_alive(pid):
        os.kill(pid, signal.SIGKILL)
        pytest.fail("QEMU outlived its host")


def test_threads_may_share_a_device():
    shared = device()
    with ThreadPoolExecutor(3) as pool:
        results = list(pool.map(lambda k: shared.run("mul", X, k), range(6)))
    assert_same(np.array(results), np.array([X * k for k in range(6)]))


def test_a_long_transfer_is_exact_and_shows_progress(served, monkeypatch, capsys):
    monkeypatch.setattr(progress, "QUIET_SECONDS", 0)
    x = np.random.default_rng(1).integers(256, size=(3 << 20) + 5, dtype=np.uint8)
    assert_same(served.run("copies", x), x)
    assert "uploading Copies: x: 3072 of 3072 KiB (100%)" in capsys.readouterr().err
