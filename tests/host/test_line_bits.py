"""Sums along lines have one order, however a line is cut to fit local memory."""

from support import make


def hashes(copy: str, local_kib: int, harts: int, vlen: int) -> list[str]:
    done = make(
        "run",
        APP="tests/programs/line_bits",
        COPY=copy,
        LOCAL_KIB=local_kib,
        HARTS=harts,
        VLEN=vlen,
    )
    assert done.returncode == 0, done.stdout
    lines = [line for line in done.stdout.splitlines() if line.startswith("f")]
    assert len(lines) == 150
    return lines


def test_lines_cut_for_a_small_buffer_have_the_bits_of_views_with_a_large_one():
    assert hashes("vector", 8, harts=1, vlen=128) == hashes("direct", 64, harts=1, vlen=128)


def test_lines_shared_among_blocks_have_the_same_bits_staged_or_viewed():
    assert hashes("lazy", 8, harts=8, vlen=512) == hashes("direct", 8, harts=8, vlen=512)
