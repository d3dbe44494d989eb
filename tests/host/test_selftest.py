"""The self-test image on a covering set of configurations, and the examples."""

import pytest

from support import ROOT, make, run_cases

# Each engine meets each local size, each hart count, the extreme VLENs and the hostile options.
MATRIX = [
    (256, 8, "vector", 64, 0),
    (128, 3, "vector", 8, 1),
    (1024, 1, "vector", 8, 1),
    (512, 3, "direct", 64, 1),
    (128, 1, "direct", 64, 0),
    (1024, 8, "direct", 8, 1),
]


@pytest.mark.parametrize(("vlen", "harts", "copy", "kib", "hostile"), MATRIX)
def test_selftest(record_property, vlen, harts, copy, kib, hostile):
    output = run_cases(
        record_property, VLEN=vlen, HARTS=harts, COPY=copy, LOCAL_KIB=kib, HOSTILE=hostile
    )
    assert f"{harts} workers, VLEN {vlen}, {kib} KiB of local memory each, {copy} copies" in output


# An example that needs arguments says so in a README, and has a test of its own.
EXAMPLES = [
    path.name for path in (ROOT / "examples").iterdir() if not (path / "README.md").exists()
]


@pytest.mark.parametrize("example", sorted(EXAMPLES))
def test_example(example):
    done = make("run", APP=f"examples/{example}")
    assert done.returncode == 0, done.stdout
