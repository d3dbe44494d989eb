"""Programs with C++ files, and as much of the standard library as they get."""

import pytest

from support import make


@pytest.mark.parametrize("check", [0, 1])
def test_new_statics_and_strings(check):
    done = make("run", APP="tests/programs/cxx_core", CHECK=check)
    assert done.returncode == 0, done.stdout
    assert done.stdout.splitlines()[-5:] == [
        "made global",
        "8 and 7 and 6 and 5 and 4 and 3 and 2 and 1; 7",
        "made once",
        "ended once",
        "ended global",
    ]


def test_what_would_be_thrown_ends_the_program_by_name():
    done = make("run", APP="tests/programs/cxx_core", ARGS="past")
    assert done.returncode != 0 and "std::out_of_range: vector::_M_range_check" in done.stdout


def test_streams_containers_and_virtual_calls():
    done = make("run", APP="tests/programs/cxx_library")
    assert done.returncode == 0, done.stdout
    assert done.stdout.splitlines()[-2:] == [
        "one=2.250 three=2.250 two=2.250 one 0",
        "2a 0.0025 true rest of it",
    ]
