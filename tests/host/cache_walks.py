"""The L1 misses, L2 misses and added cycles of each walk in tests/programs/missing."""

from support import ROOT

WALKER = ROOT / "tests/programs/missing"
# Cycles for a miss of the L1, and then of the L2, as docs/performance.md gives them.
READ, WRITE, SCATTERED = (6, 14), (2, 8), (15, 85)
# What the launch around a walk may add: its stack, plan and queue.
STRAY_MISSES = 64


def _misses(l1, l2, prices):
    """The least cost: the first miss of a sequential pass counts as scattered."""
    return l1, l2, l1 * prices[0] + l2 * prices[1]


# A walk that fits a cache misses it in the first pass, and one that does not, in every pass.
WALKS = {
    "FitsL1": _misses(256, 256, READ),
    "FitsL2": _misses(3 * 2048, 2048, READ),
    "FitsNeither": _misses(2 * 16384, 2 * 16384, READ),
    "Writes": _misses(2 * 16384, 2 * 16384, WRITE),
    "FourInASet": _misses(4, 4, SCATTERED),
    "FiveInASet": _misses(1000 * 5, 5, SCATTERED),
    "SixteenInASet": _misses(200 * 16, 16, SCATTERED),
    "SeventeenInASet": _misses(200 * 17, 200 * 17, SCATTERED),
}
