"""A build gives the result of today's files, whatever their age and however the last one ended."""

import os
import shutil
import subprocess

import pytest

from support import ROOT, make
from tilecore import firmware

MAIN = """#include <stdio.h>
#include <tilecore/tilecore.h>
#include "a header.h"
extern const char linked[], embedded[];
int main(void)
{
    return printf("%s %s %s %.1s\\n", SOURCE, HEADER, linked, embedded) < 0;
}
"""
EMBED = '.section .rodata\n.globl embedded\nembedded: .incbin "{}"\n'


def put(path, text):
    """Older than anything that was built."""
    path.parent.mkdir(exist_ok=True)
    path.write_text(text)
    os.utime(path, (1e9, 1e9))


def output(**variables):
    done = make("run", HARTS=1, **variables)
    assert done.returncode == 0, done.stdout
    return done.stdout


def test_a_project_whose_files_are_replaced_by_older_ones(tmp_path):
    app = tmp_path / "app"
    script = "linked = DEFINED(word_{0}) ? word_{0} : 0;\nEXTERN(word_{0})\n"
    replacements = [
        ("main.c", '#define SOURCE "{}"\n' + MAIN.replace("{", "{{").replace("}", "}}")),
        ("a header.h", '#define HEADER "{}"\n'),
        ("more.ld", script),
        ("data", "{}"),
    ]
    put(app / "words.c", 'const char word_A[] = "A", word_B[] = "B";\n')
    put(app / "app.mk", "APP_LDFLAGS += $(APP_DIR)/more.ld\n")
    for name, text in replacements:
        put(app / name, text.format("A"))
    put(app / "embed.c", 'const char embedded[] = "A";\n')
    assert "A A A A\n" in output(APP=app)
    for count, (name, text) in enumerate(replacements[:3], start=1):
        put(app / name, text.format("B"))
        assert "B " * count + "A " * (3 - count) + "A\n" in output(APP=app)
    assert ".new" not in output(APP=app, V=1)

    (app / "embed.c").unlink()
    put(app / "embed.S", EMBED.format(app / "data"))
    for letter in "AB":
        put(app / "data", letter)
        assert f"B B B {letter}\n" in output(APP=app)


def test_a_board_that_is_replaced_by_an_older_one(tmp_path):
    port, app = tmp_path / "port", tmp_path / "app"
    put(
        app / "main.c",
        "#include <stdio.h>\n#include <tilecore/tilecore.h>\nextern const char *const place;\n"
        "extern char mark[];\nconst char *const place = mark;\nint main(void)\n"
        '{ return printf("%s %p\\n", tc_device()->board, place) < 0; }\n',
    )
    board = (ROOT / "boot/boards/virt/board.c").read_text()
    for name, mark in ("first", "0x1000"), ("second", "0x1000"), ("second", "0x2000"):
        shutil.rmtree(port, ignore_errors=True)
        put(port / "board.c", board.replace("TC_BOARD_NAME", f'"{name}"'))
        put(port / "board.mk", "QEMU_MACHINE = -M virt -bios none\n")
        put(port / "map.ld", f"{(ROOT / 'linker/virt.ld').read_text()}mark = {mark};\n")
        assert f"{name} {mark}\n" in output(APP=app, BOARD=port)


def test_a_compiler_that_is_killed_as_it_writes(tmp_path):
    app, killer = tmp_path / "app", tmp_path / "killer"
    put(app / "main.c", "int main(void) { return 1; }\n")
    assert make("image", APP=app).returncode == 0
    (app / "main.c").write_text("int main(void) { return 0; }\n")
    put(killer, '#!/bin/bash\n: >"${!#}"\nkill -KILL 0\n')
    killer.chmod(0o755)
    killed = subprocess.run(
        firmware.make_command("image", {"APP": app, "COMPILER_LAUNCHER": killer}),
        env=firmware.make_environment(),
        start_new_session=True,
        check=False,
    )
    assert killed.returncode == -9
    output(APP=app)


def test_an_image_replaces_the_last_one_whole(tmp_path):
    files = tmp_path / "x.elf", tmp_path / "x.bin"
    for path in files:
        put(path, "old")
        path.chmod(0o600)
    with files[0].open() as elf, files[1].open() as raw:
        assert make("image", APP="examples/div", OUT=files[0]).returncode == 0
        assert elf.read() == raw.read() == "old"
    assert all(path.stat().st_size > 3 and path.stat().st_mode & 0o777 == 0o600 for path in files)


def test_a_build_folder_that_cannot_be_written(tmp_path):
    put(tmp_path / "apps", "")  # Unlike a mode, this stops root too.
    done = make("image", APP="examples/div", BUILD=tmp_path)
    assert done.returncode and f"cannot write in {tmp_path}/apps" in done.stdout


@pytest.mark.parametrize(("mib", "fits"), [(64, 0), (700, 1)])
def test_memory_mib_sets_the_heap(tmp_path, mib, fits):
    put(
        tmp_path / "main.c",
        "#include <stdio.h>\n#include <unistd.h>\nvoid *sbrk(ptrdiff_t);\nint main(void)\n"
        '{ return printf("%d %d\\n", sbrk(40 << 20) != (void *)-1,'
        " sbrk(600 << 20) != (void *)-1) < 0; }\n",
    )
    assert f"1 {fits}\n" in output(APP=tmp_path, MEMORY_MIB=mib)


def test_too_little_memory_is_named(tmp_path):
    put(tmp_path / "main.c", "volatile char big[20 << 20];\nint main(void) { return big[0]; }\n")
    assert "raise MEMORY_MIB" in make("image", APP=tmp_path, MEMORY_MIB=16).stdout
    assert "must be from 8 to 65536" in make("image", MEMORY_MIB="1G").stdout
