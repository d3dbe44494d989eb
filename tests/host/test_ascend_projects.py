"""Ascend C projects as their users build and run them."""

import shutil

import numpy as np
import pytest

from as_user import TILECORE, run
from support import ROOT, make
from tilecore import Device

DIV = ROOT / "examples/ascend_div"


@pytest.mark.parametrize("variables", [{}, {"CHECK": 1}], ids=["default", "checked"])
def test_div_is_correctly_rounded_at_any_length(variables):
    random = np.random.default_rng(3)
    with Device(app=DIV, **variables) as device:
        for count in 0, 1, 7, 17, 1000, 16383, 16385, 100003:
            x, y = random.uniform(0.1, 9, (2, count)).astype(np.float16)
            assert device.run("DivCustomTemplate", x, y).tobytes() == (x / y).tobytes()


def test_the_op_and_profile_commands(tmp_path):
    x = np.arange(1, 7, dtype=np.float32).reshape(2, 3)
    np.save(tmp_path / "x.npy", x)
    np.save(tmp_path / "y.npy", x + 1)
    files = ["x.npy", "y.npy", "-o", "z.npy", "--shape", "2,3"]
    run(TILECORE, "op", "DivCustomTemplate", *files, "--app", DIV, cwd=tmp_path)
    np.testing.assert_array_equal(np.load(tmp_path / "z.npy"), x / (x + 1))
    assert "DivCustomTemplate" in run(TILECORE, "profile", DIV, cwd=tmp_path, CHECK=0)


def test_aclnn_calls_with_lists_and_attributes():
    done = make("run", APP="tests/programs/ascend_calls")
    assert done.returncode == 0, done.stdout
    assert done.stdout.splitlines()[-3:] == [
        "aclnn: Total: output z is missing",
        "-6 -12 -18",
        "aclrtMemcpy: 24 bytes do not fit in 12",
    ]


def test_a_lone_kernel_is_launched_from_c():
    done = make("run", APP="tests/programs/ascend_lone")
    assert done.returncode == 0 and done.stdout.endswith("190.5 384 3837\n"), done.stdout


def test_calls_with_no_counterpart_are_named(tmp_path):
    (tmp_path / "cube.cpp").write_text(
        '#include "kernel_operator.h"\nusing namespace AscendC;\n'
        "void f(LocalTensor<half> a) { Mmad(a, a, a, 1); LoadData<half>(a, a, 1); Hccl<> all; }\n"
    )
    done = make("run", APP=tmp_path)
    assert done.returncode != 0
    for name in "Mmad", "LoadData", "Hccl":
        assert f"tilecore does not support {name}: " in done.stdout


def test_a_project_as_another_machine_saved_it(tmp_path):
    """With GBK comments, CRLF, a BOM, a header named by another msopgen, and then an edit."""
    folder = shutil.copytree(DIV, tmp_path / "my div")
    (folder / "test").mkdir()
    (folder / "main.cpp").rename(folder / "test/main.cpp")
    [host], [kernel] = folder.glob("op_host/*"), folder.glob("op_kernel/*.cpp")
    (folder / "op_host/d_i_v_tiling.h").write_text("#pragma once\n")
    host.write_bytes(b'\xef\xbb\xbf#include "div_tiling.h"\n' + host.read_bytes())
    kernel.write_bytes("// 除法\n".encode("gbk") + kernel.read_bytes().replace(b"\n", b"\r\n"))
    assert "16384 of 16384" in make("run", APP=folder).stdout
    host.write_bytes(host.read_bytes().replace(b"OP_ADD", b"// OP_ADD"))
    assert "op_host defines no operator with OP_ADD" in make("run", APP=folder).stdout
