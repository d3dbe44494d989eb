"""Cost follows the size of the job, counted in instructions."""

import re
import subprocess

from tilecore import firmware


def test_cost_grows_no_faster_than_the_job():
    command = firmware.qemu_command({"APP": "tests/programs/growth", "HARTS": 1, "CHECK": 0})
    console = subprocess.run(
        [*command, "-serial", "stdio", "-icount", "shift=0"],
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        timeout=300,
        check=True,
    ).stdout
    costs = {
        name: (int(small), int(large))
        for name, small, large in re.findall(r"(?m)^(.*): (\d+) (\d+)$", console)
    }
    for order in "oldest first", "newest first":  # Ten times the allocations.
        assert costs[order][1] < 15 * costs[order][0], console
    for pool in "QMaxPool", "MaxPool":  # 303 by 303 results.
        assert costs[pool][1] < 150 * 303**2, console
