"""The matrix products on many shapes, and CBLAS as a user links it."""

import pytest

from support import make, run_cases


@pytest.mark.parametrize(
    ("vlen", "harts", "copy", "kib"),
    [(128, 3, "lazy", 8), (512, 8, "direct", 64), (1024, 2, "vector", 8)],
)
def test_matmul_sweep(record_property, vlen, harts, copy, kib):
    variables = {"VLEN": vlen, "HARTS": harts, "COPY": copy, "LOCAL_KIB": kib}
    run_cases(record_property, APP="tests/programs/matmul_sweep", HOSTILE=1, **variables)


@pytest.mark.long
def test_products_and_windows_have_the_same_bits_on_every_engine():
    hashes = []
    for copy in "vector", "direct", "lazy":
        done = make("run", APP="tests/programs/same_bits", COPY=copy, LOCAL_KIB=8, HARTS=3)
        assert done.returncode == 0, done.stdout
        hashes.append([line for line in done.stdout.splitlines() if line.startswith("f")])
    assert len(hashes[0]) == 96
    assert hashes[0] == hashes[1] == hashes[2]


def test_cblas_needs_no_set_up_and_explains_a_bad_argument(tmp_path):
    (tmp_path / "main.c").write_text("""
        #include <cblas.h>
        #include <stdio.h>
        int main(void)
        {
            const enum CBLAS_ORDER order = CblasRowMajor;
            double a[] = {0, 1, 2, 3, 4, 5}, c[4];
            for (int lda = 3; lda >= 2; lda--) {
                cblas_dgemm(order, CblasNoTrans, CblasTrans, 2, 2, 3, lda, a, lda, a, 3, 0, c, 2);
                printf("%g %g %g %g\\n", c[0], c[1], c[2], c[3]);
            }
        }
    """)
    done = make("run", APP=tmp_path)
    assert done.returncode == 0, done.stdout
    assert done.stdout.splitlines()[-3:] == [
        "15 42 42 150",
        "Parameter 9 to routine cblas_dgemm was incorrect: lda is 2, and must be at least 3",
        "15 42 42 150",
    ]
