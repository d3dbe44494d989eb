"""What a build says while it compiles."""

import contextlib
import os
import re
import subprocess

import pytest

from tilecore import firmware

FILES = 20
LINE = r"Compiling for \w+: (\d+) of (\d+)"


def build(app, stderr=subprocess.PIPE):
    done = subprocess.run(
        firmware.make_command("qemu-command", {"APP": app}),
        env=firmware.make_environment(),
        stdout=subprocess.PIPE,
        stderr=stderr,
        text=True,
        check=True,
    )
    assert re.match(r"\S*qemu-system-riscv64\n", done.stdout) and "Compiling" not in done.stdout
    return done.stderr


@pytest.fixture
def app(tmp_path):
    """With everything built but FILES of its own."""
    folder = tmp_path / "Ann's $app"
    folder.mkdir()
    (folder / "main.c").write_text("int main(void) { return 0; }\n")
    build(folder)
    for number in range(FILES):
        (folder / f"{number}.c").write_text(f"int variable_{number};\n")
    return folder


def test_a_log_gets_a_few_lines_and_a_short_build_none(app):
    counts = [re.fullmatch(LINE, line).groups() for line in build(app).splitlines()]
    assert counts == [(str(done), str(FILES)) for done in (8, 12, 16, 20)]
    assert build(app) == ""
    for name in "0.c", "1.c":
        (app / name).write_text("static int changed __attribute__((used));\n")
    assert build(app) == ""


def test_a_terminal_gets_one_line(app):
    ours, theirs = os.openpty()
    build(app, theirs)
    os.close(theirs)
    shown = b""
    with os.fdopen(ours, "rb", buffering=0) as terminal, contextlib.suppress(OSError):
        while more := terminal.read(4096):  # The end of a terminal is an error.
            shown += more
    *updates, end = shown.decode().split("\r")
    assert [int(re.fullmatch(LINE, each)[1]) for each in updates] == list(range(8, FILES + 1))
    assert end == "\n"
