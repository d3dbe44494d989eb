"""The accuracy of the maths functions and casts, and the source of their polynomials."""

import re

import pytest

from support import ROOT, run_cases
from tilecore import polynomials


def test_accuracy_is_as_documented(record_property):
    output = run_cases(record_property, APP="tests/programs/accuracy", HARTS=1)
    measured = re.findall(r"f16 (\S+) +f32 (\S+) +f64 (\S+)\s+PASS (\w+)", output)
    manual = (ROOT / "docs/numerics.md").read_text()
    assert measured
    for f16, f32, f64, name in measured:
        assert re.search(rf"\| `tc_{name}` \| {f16} \| {f32}\S* \| {f64} \|", manual), name


@pytest.mark.long
def test_coefficients_come_from_the_script():
    assert (ROOT / "kernels/vector/math/coefficients.h").read_text() == polynomials.header()
