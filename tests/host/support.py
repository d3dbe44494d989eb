"""Running make as a user would, and counting the cases that ran on the target."""

import re
import subprocess

from tilecore import firmware

ROOT = firmware.source_root()
TOTAL = re.compile(r"^(\d+) passed, (\d+) failed(?:, (\d+) skipped)?$", re.MULTILINE)


def build_unchecked(patch):
    """For what measures a build, which `make test CHECK=1` would otherwise have checked."""
    patch.setenv("MAKEFLAGS", firmware.make_environment()["MAKEFLAGS"] + " CHECK=0")


def make(goal, **variables):
    """The finished process, with both of its outputs in `stdout`."""
    return subprocess.run(
        firmware.make_command(goal, {"TIMEOUT": 900, **variables}),
        env=firmware.make_environment(),
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        errors="replace",
        check=False,
    )


def run_cases(record_property, **variables):
    """Runs an image made with the harness, adds its cases to the total, and requires a pass."""
    done = make("run", **variables)
    if total := TOTAL.search(done.stdout):
        record_property("cases", [int(count or 0) for count in total.groups()])
    assert done.returncode == 0 and total, re.sub(r"(?m)^PASS .*\n", "", done.stdout)
    return done.stdout
