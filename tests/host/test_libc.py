"""The C library's functions that need something of the system."""

import re

import pytest

from support import make
from tilecore import firmware

# All of C11 that reaches the system, through picolibc or because picolibc may lack it.
NEED_A_SYSTEM = """abort aligned_alloc at_quick_exit atexit clock exit fclose fgetpos fopen freopen
fseek fsetpos ftell getenv localtime mktime perror quick_exit raise remove rename rewind setvbuf
signal strftime system time timespec_get tmpfile tmpnam _Exit"""


@pytest.mark.parametrize("board", ["virt", "virt-sbi", "virt-rv32-int"])
def test_defaults(board):
    command = firmware.qemu_command({"APP": "tests/programs/system", "BOARD": board, "HARTS": 1})
    # Each instruction then takes 2^10 ns, so the program's 200,000 take 204.8 ms.
    console = firmware.run([*command, "-icount", "shift=10,sleep=off"], 120)
    assert 204 <= int(re.search(r"clock (\d+) ms", console)[1]) <= 206
    assert console.splitlines()[-6:] == [
        "time -1, timespec_get 0",
        "fopen refused 1, remove -1, rename -1",
        "written",
        "write 8, to no file -1",
        "registered second",
        "registered first",
    ]


def test_all_link_and_semihosting_comes_first(tmp_path):
    headers = "".join(f"#include <{name}.h>\n" for name in ("signal", "stdio", "stdlib", "time"))
    uses = "".join(f"used = (void *){name};\n" for name in NEED_A_SYSTEM.split())
    body = "void *volatile used;\n" + uses + 'printf("time %lld\\n", (long long)time(NULL));'
    (tmp_path / "main.c").write_text(f"{headers}int main(void)\n{{\n{body}\n}}\n")
    times = []
    for libraries in "", "--oslib=semihost":
        (tmp_path / "app.mk").write_text(f"APP_LDFLAGS += {libraries}\n")
        done = make("run", APP=tmp_path, HARTS=1)
        assert done.returncode == 0, done.stdout
        times.append(int(re.search(r"time (-?\d+)", done.stdout)[1]))
    assert times[0] == -1 and times[1] > 0
