"""Each way to install tilecore, from an empty folder to an operator that passes in QEMU."""

import re
import shutil
import sys
import tarfile

from as_user import BARE_PATH, DIV_SPEC, code_blocks, new, require, run
from support import ROOT, make

PASSED = "2 passed, 0 failed"
ARGUMENTS = """
#include <cblas.h>
#include <stdio.h>
#include <tilecore/tilecore.h>
int main(int argc, char **argv)
{
    printf("%s on %u of %s\\n", argv[argc - 1], tc_device()->workers, tc_device()->board);
    return argc == 1;
}
"""
FAULTS = """#include <tilecore/tilecore.h>
#include <tilecore/leak.h>
volatile int by = 40;
int main(int argc, char **)
{
    if (argc == 1)
        return 1 << by;
    tc_context *context;
    TC_MUST(tc_context_create(&context));
    tc_leak(context);
    return tc_context_destroy(context);
}
"""


def install(**variables):
    done = make("install", **variables)
    assert done.returncode == 0, done.stdout


def test_make_install(tmp_path):
    require("cmake:cmake", "pkg-config:pkg-config")
    install(DESTDIR=tmp_path, PREFIX="/staged")
    sdk = (tmp_path / "staged").rename(tmp_path / "my sdk")
    for path in sdk.rglob("*"):
        assert not path.is_file() or path.suffix == ".a" or bytes(ROOT) not in path.read_bytes()
    project = new(tmp_path / "div", DIV_SPEC, "--compute", "z = x / y")
    (project / ".tilecore").unlink()
    user = {"cwd": project, "PATH": BARE_PATH, "PKG_CONFIG_PATH": sdk / "lib/pkgconfig"}

    assert PASSED in run("make", "run", "VLEN=128", **user)
    assert "was built with COPY=vector" in run("make", "COPY=direct", ok=False, **user)

    flags = "$(pkg-config --cflags --libs tilecore)"
    run("sh", "-c", f'eval "$(pkg-config --variable=cc tilecore) *.c {flags} -o div.elf"', **user)
    assert PASSED in run(sdk / "bin/tilecore-run", "div.elf", **user)

    (project / "CMakeLists.txt").write_text(*code_blocks("installing.md", "cmake"))
    run("cmake", "-B", "out", "--toolchain", sdk / "lib/cmake/tilecore/toolchain.cmake", **user)
    run("cmake", "--build", "out", **user)
    assert PASSED in run("ctest", "--test-dir", "out", "-V", **user)


def test_make_install_for_a_flash_board(tmp_path):
    install(PREFIX=tmp_path / "an sdk", BOARD="virt-flash")
    (tmp_path / "main.c").write_text(ARGUMENTS)
    (tmp_path / "Makefile").write_text("include an\\ sdk/share/tilecore/tilecore.mk\n")
    output = run("make", "run", "HARTS=3", "ARGS=one it's,$two", cwd=tmp_path)
    assert "it's,$two on 3 of virt-flash" in output
    assert "exited with status 1" in run("make", "run", cwd=tmp_path, ok=False)
    assert "built with MEMORY_MIB=512" in run("make", "MEMORY_MIB=64", cwd=tmp_path, ok=False)


def test_make_install_of_the_checked_build(tmp_path):
    install(PREFIX=tmp_path / "sdk", CHECK=1)
    sdk = (tmp_path / "sdk").rename(tmp_path / "my sdk")
    (sdk / "include/tilecore/leak.h").write_text(
        "static inline void tc_leak(tc_context *c) { static void *p; tc_malloc(c, &p, 1); }"
    )
    (tmp_path / "main.c").write_text(FAULTS)
    (tmp_path / "Makefile").write_text("include my\\ sdk/share/tilecore/tilecore.mk\n")
    user = {"cwd": tmp_path, "ok": False, "PATH": BARE_PATH}
    assert re.search(r"(?s)UBSan: shift.* at +main\.c:7", run("make", "run", **user))
    assert re.search(r"(?s)leak.* at +main\.c:10", run("make", "run", "ARGS=leak", **user))
    finish = sdk / "bin/tilecore-finish"
    assert "not an image that was built with CHECK=1" in run(finish, "main.c", **user)
    assert "cannot add the source lines" in run(finish, "build/firmware.bin", **user)


def test_a_prefix_that_build_tools_cannot_name(tmp_path):
    done = make("install", PREFIX=tmp_path / "a$b;c")
    assert done.returncode and "a$b;c'; make, pkg-config and CMake need" in done.stdout
    assert not any(tmp_path.iterdir())


def tools():
    """The checkout's compiler and QEMU, so that an empty cache need not fetch them again."""
    found = dict(re.findall(r"(\w+) := (.*)", run(ROOT / "scripts/toolchain.sh", cwd=ROOT)))
    return {"CROSS_COMPILE": found["TOOL_PREFIX"], "QEMU": found["QEMU64"]}


def pip_install(environment, source):
    run(sys.executable, "-m", "venv", "--without-pip", environment, cwd=environment.parent)
    pip = [sys.executable, "-m", "pip", "--python", environment / "bin/python"]
    run(*pip, "install", "-q", source, cwd=environment.parent)
    return environment / "bin/tilecore"


def snapshot(folder):
    return {path for path in folder.rglob("*") if "__pycache__" not in path.parts}


def test_the_archive_the_wheel_and_a_git_url(tmp_path):
    """One test, so that ccache has the archive's objects by the time that the wheel wants them."""
    require("ccache:ccache", "git:git")
    assert make("dist", DIST=tmp_path / "dist").returncode == 0
    [archive], [wheel] = tmp_path.glob("dist/*.tar.gz"), tmp_path.glob("dist/*.whl")
    run("tar", "xf", archive, cwd=tmp_path)
    sources = tmp_path / archive.name.removesuffix(".tar.gz")
    with tarfile.open(archive) as listing:
        assert not [name for name in listing.getnames() if "/build/" in name or ".pyc" in name]
    user = {"cwd": tmp_path, "CCACHE_NOHASHDIR": 1}
    assert "PASS" in run("make", "-C", sources, "run", "APP=examples/div_custom", **user)

    user |= {"TILECORE_CACHE": tmp_path / "cache", **tools()}
    tilecore = pip_install(tmp_path / "from_wheel", wheel)
    installed = snapshot(tmp_path / "from_wheel")
    assert " passed, 0 failed" in run(tilecore, "selftest", "--harts", "3", "reference", **user)
    run(tilecore, "new", DIV_SPEC, "-o", "div", "--compute", "z = x / y", **user)
    assert PASSED in run("make", "-C", "div", "run", PATH=BARE_PATH, **user)
    assert snapshot(tmp_path / "from_wheel") == installed

    # An upgrade, in another place: the project follows, and meets no object of the old version.
    shutil.rmtree(tmp_path / "from_wheel")
    board = sources / "boot/boards/virt/board.mk"
    board.write_text(board.read_text() + "$(info the upgraded tilecore)\n")
    git = ["git", "-C", sources, "-c", "user.name=test", "-c", "user.email=test@example.com"]
    for step in ["init"], ["add", "."], ["commit", "--no-gpg-sign", "-m", "Upgrade"]:
        run(*git, *step, cwd=tmp_path)
    tilecore = pip_install(tmp_path / "from_git", f"git+{sources.as_uri()}")
    shutil.rmtree(sources)
    output = run("make", "-C", "div", "run", PATH=f"{tilecore.parent}:{BARE_PATH}", **user)
    assert PASSED in output and "the upgraded tilecore" in output
    assert len(list(tmp_path.glob("cache/firmware-*/build"))) == 2
