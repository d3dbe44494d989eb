"""The tools behind `make bench`: the replay, the count of cache misses, and the page."""

import pytest

from cache_walks import STRAY_MISSES, WALKER, WALKS
from tilecore import bench, bench_peers, bench_report, cycles, firmware
from tilecore.errors import TilecoreError

X60 = "spacemit-x60"
ASSEMBLY = {
    1: "vsetvli t0, a0, e32, m1, ta, ma",
    2: "vsetvli t0, a0, e32, m8, ta, ma",
    3: "vfadd.vv v8, v16, v24",
    4: "addi a1, a1, 1",
}


@pytest.mark.parametrize("core", cycles.CORE_VLEN)
def test_stretches_cost_together_what_they_cost_alone(core):
    narrow, wide = (tuple(ASSEMBLY[n] for n in [setting, *[3] * 50]) for setting in (1, 2))
    stretches = [wide, (), narrow, (ASSEMBLY[4],) * 30, wide]
    alone = [cycles.replay(core, [stretch])[0] for stretch in stretches]
    assert cycles.replay(core, stretches) == alone
    assert alone[1] == 0 < alone[2] < alone[0]


def test_samples_keep_a_distant_vector_setting(monkeypatch):
    trace = [1, *[3, 4] * 10_000, 2, *[3, 4] * 10_000]
    (whole,) = cycles.replay(X60, [tuple(map(ASSEMBLY.get, trace))])
    assert cycles.modelled_cycles(X60, trace, ASSEMBLY) == pytest.approx(whole, rel=0.001)
    monkeypatch.setattr(cycles, "LONGEST_REPLAYED", 1000)
    assert cycles.modelled_cycles(X60, trace, ASSEMBLY) == pytest.approx(whole, rel=0.02)


def test_misses_between_the_markers(tmp_path):
    variables = {"APP": WALKER, "HARTS": 1, "CHECK": 0}
    plugin = f"{firmware.plugin('misses')},dir={tmp_path}"
    firmware.run([*firmware.qemu_command(variables), "-plugin", plugin], 120)
    regions = (tmp_path / "misses").read_text().splitlines()
    for region, (l1, l2, cost) in zip(regions, WALKS.values(), strict=True):
        counted_l1, counted_l2, counted_cost = map(int, region.split())
        assert 0 <= counted_l1 - l1 <= STRAY_MISSES
        assert 0 <= counted_l2 - l2 <= STRAY_MISSES
        assert 0 <= counted_cost - cost <= 100 * STRAY_MISSES


def test_each_figure_meets_its_own_target(tmp_path):
    table = tmp_path / "cached-targets.tsv"
    table.write_text("workload\ttarget_cycles\nadd\t300\n")
    assert bench.read_targets(table, "sifive-p670") == {}
    row = bench.Row("add", X60, "direct", 10, 100, 0, 7, 2, 301)
    line = bench.describe(row, {"add": 100}, bench.read_targets(table, X60))
    assert " ".join(line.split()).endswith(
        "100 cycles meets 100 301 cached (7 L1, 2 L2 misses) MISSES 300"
    )


def write_results(folder, core):
    gemv, conv, is_cached = "sgemv_t_256x256", "qconv_3x3_32x32x16_16", core == X60
    rows = [
        bench.Row(gemv, core, "direct", 1000, 34434, 0, *[9, 0, 40000] * is_cached),
        bench.Row(gemv, core, "vector", 2000, 50000, 0),
        bench.Row(conv, core, "direct", 3000, 566024, 0),
    ]
    for shape, cost in [("a", 200), ("b", 900), ("c", 100)] * is_cached:
        rows.append(bench.Row(f"sweep_pool_{shape}", core, "direct", 50, cost, 100))
    bench.write_table(folder / f"bench-{core}.tsv", core, [bench.Row._fields, *rows])
    peer = (gemv, core, 70000, 34434, *([100000, 40000] if is_cached else [None, None]))
    fields = bench_peers.Comparison._fields
    bench.write_table(folder / f"bench-peers-{core}.tsv", core, [fields, peer])


def test_report_replaces_only_what_follows_its_marker(tmp_path):
    page = tmp_path / "page.md"
    page.write_text(f"Prose.\n{bench_report.MARKER}Stale.\n")
    (tmp_path / f"bench-{X60}.tsv").write_text("workload\tcycles\nadd\t1\n")
    with pytest.raises(TilecoreError, match=f"out of date; run: make bench CORE={X60}"):
        bench_report.write_report(tmp_path, page)
    for core in bench_report.CORES:
        write_results(tmp_path, core)
    bench_report.write_report(tmp_path, page)
    prose, cached, x60, sweeps, p670, x280 = page.read_text().split("\n### ")
    assert prose == f"Prose.\n{bench_report.MARKER}"
    assert "| `sgemv_t_256x256` | 40,000 | 100,000 | 2.50 |" in cached
    assert "| 1,000 | 34,434 | 40,000 | 50,000 | SKL 17,217 | 0.50 | 70,000 | 16,384 |" in x60
    assert "| pool | 3 | 2 | `sweep_pool_b` | 4.5 |" in sweeps and "sweep_" not in x60
    assert "| 1,000 | 34,434 | 50,000 |" in p670
    assert "| XNNPACK 1,132,048 | (2.00) |" in x280 and "(" not in x60
    assert "sgemv_t_256x256" in page.with_suffix(".svg").read_text()
