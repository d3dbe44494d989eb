"""`tilecore compare`."""

import itertools
import subprocess
import sys

from tilecore.commands import compare

PROGRAM = """#include <stdio.h>
#include <string.h>
#include <tilecore/tilecore.h>
int main(int argc, char **argv)
{
    const tc_device_info *device = tc_device();
    printf("VLEN %zu\\n", device->vlen);
    puts(strcmp(device->copy_engine, argv[argc - 1]) ? "right" : "wrong");
    return strcmp(argv[argc - 1], "fail") == 0;
}
"""


def run(folder, *arguments):
    (folder / "main.c").write_text(PROGRAM)
    command = [f"{sys.prefix}/bin/tilecore", "compare", folder, "--local-kib=64", *arguments]
    return subprocess.run(command, capture_output=True, text=True, check=False)


def test_any_two_values_meet():
    machines = list(compare.covering_set())
    for a, b in itertools.combinations(machines[0], 2):
        values = [{machine[name] for machine in machines} for name in (a, b)]
        assert min(map(len, values)) >= 3
        assert {(m[a], m[b]) for m in machines} == set(itertools.product(*values))


def test_the_machines_that_differ_are_named_with_their_cause(tmp_path):
    done = run(tmp_path, "--args=direct", "--ignore=^VLEN")
    differing = [line for line in done.stdout.splitlines() if line.startswith("DIFFERS")]
    assert done.returncode == 1 and len(differing) == 4, done.stdout + done.stderr
    assert all("COPY=direct" in line for line in differing)
    assert "prints: wrong\n" in done.stdout and "lacks: right\n" in done.stdout
    assert "4 of 12 machines differ" in done.stdout and "those with COPY=direct." in done.stdout


def test_a_chosen_variable_stays(tmp_path):
    done = run(tmp_path, "--args=none", "--vlen=512", "--harts=2")
    assert done.returncode == 0 and "0 of 3 machines differ" in done.stdout, done.stdout


def test_bad_input_is_named(tmp_path):
    assert "fails on the default machine already" in run(tmp_path, "--args=fail").stderr
    assert "'(' is no regular expression" in run(tmp_path, "--ignore=(").stderr
