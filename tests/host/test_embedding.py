"""BOARD=none: the installed library, in firmware that has none of our boot code.

`make test` builds the cheapest library that proves it, and `make test-embedded` all of them."""

import os
import re
import shutil
from dataclasses import dataclass
from pathlib import Path

import pytest

from as_user import BARE_PATH, DIV_SPEC, TILECORE, code_blocks, new, require, run
from model_support import compile_network
from support import ROOT, TOTAL, make
from tflite_networks import NONE, RELU, Network
from tilecore.model import emitter, execution

EVERY = bool(os.environ.get("TILECORE_EVERY_EMBEDDING"))
# Integers only, and no atomics.
LIBRARIES = {"least": {"ARCH": "rv32imc_zve32x"}}
if EVERY:
    LIBRARIES |= {
        "four-workers": {"HARTS": 4},
        "soft-abi": {"ARCH": "rv32imafc_zve32f", "ABI": "ilp32", "COPY": "direct"},
    }

EXAMPLE = ROOT / "examples/own_firmware"
PROGRAMS = ROOT / "tests/programs/embedded"
OWN_FIRMWARE = [
    *(EXAMPLE / name for name in ("start.S", "switch.S", "system.c", "tasks.c", "witness.c")),
    *sorted((ROOT / "tests/harness").glob("*.c")),
]
OWN_LINK = ["-nostartfiles", f"-T{EXAMPLE}/link.ld", "-Wl,--no-warn-rwx-segments"]
PLATFORM = [PROGRAMS / "platform.c", "-Wl,--wrap=main"]
# picolibc's own start-up code and linker script, told only where QEMU's memory is.
STOCK_LINK = [
    "--crt0=semihost",
    "--oslib=semihost",
    "-Wl,--defsym=__flash=0x80000000,--defsym=__flash_size=8M",
    "-Wl,--defsym=__ram=0x80800000,--defsym=__ram_size=8M,--defsym=__stack_size=16K",
]
OWN_RESULTS = "Abs: -3 6\nTriple: -3 6\nNeg: 1 -2\n"


@dataclass
class Sdk:
    prefix: Path
    workers: int

    def __post_init__(self):
        require("pkg-config:pkg-config")
        self.user = {"PKG_CONFIG_PATH": self.prefix / "lib/pkgconfig", "PATH": BARE_PATH}
        self.cc, [self.arch], [self.abi] = (
            run("pkg-config", f"--variable={name}", "tilecore", cwd=ROOT, **self.user).split()
            for name in ("cc", "arch", "abi")
        )
        self.target = [f"-march={self.arch}", f"-mabi={self.abi}", "-mcmodel=medany"]
        tools = run(ROOT / "scripts/toolchain.sh", cwd=ROOT)
        self.qemu = re.search(r"QEMU64 := (.*)64", tools)[1] + self.arch[2:4]

    def tool(self, name, *arguments):
        return run(self.cc[0].removesuffix("gcc") + name, *arguments, cwd=self.prefix)

    def symbols(self, *arguments):
        return set(self.tool("nm", "--just-symbols", "--quiet", *arguments).split())

    def compile(self, folder, *arguments):
        include = self.prefix / "include"
        paths = include, include / "tilecore/cblas", EXAMPLE, ROOT / "tests/harness"
        flags = ["-Wall", "-Wextra", "-Werror", *(f"-I{path}" for path in paths)]
        run(*self.cc, *self.target, *flags, *arguments, cwd=folder)

    def link(self, folder, *arguments):
        self.compile(folder, *arguments, f"-L{self.prefix}/lib", "-ltilecore", "-lm", "-o", "a.elf")
        return folder / "a.elf"

    def boot(self, elf, *options, ok=True, harts=1):
        cpu = f"{self.arch[:4]},v=true,zfh=true,zvfh=true,vlen=256,rvv_ta_all_1s=true"
        # One hart's timer counts instructions, so that a run repeats. Several run side by side.
        pace = ["-smp", str(harts)] if harts > 1 else ["-icount", "shift=5"]
        machine = ["-M", "virt", "-bios", "none", "-cpu", cpu, *pace, "-nographic", "-semihosting"]
        command = "timeout", "900", self.qemu, *machine, "-kernel", elf, *options
        return run(*command, cwd=elf.parent, ok=ok)


def install(prefix, **variables):
    fixed = {"BOARD": "none", "HARTS": 1, "CHECK": 0, "COPY": "vector", **variables}
    done = make("install", PREFIX=prefix, **fixed)
    assert done.returncode == 0, done.stdout
    return Sdk(prefix, fixed["HARTS"])


@pytest.fixture(scope="module", params=LIBRARIES)
def sdk(request, tmp_path_factory):
    return install(tmp_path_factory.mktemp("sdk"), **LIBRARIES[request.param])


@pytest.fixture(scope="module")
def firmware(sdk, tmp_path_factory):
    """The example's start-up code and scheduler, and the harness, ready to link."""
    folder = tmp_path_factory.mktemp("firmware")
    sdk.compile(folder, "-O1", "-c", *OWN_FIRMWARE)
    return [*folder.glob("*.o"), *OWN_LINK]


def classifier():
    net = Network(seed=1)
    x = net.conv(net.input(1, 12, 10, 3), 16, (3, 3), activation=RELU, output=False)
    x = net.depthwise(x, 1, (3, 3), strides=(2, 2), output=False)
    x = net.pool("AVERAGE_POOL_2D", x, (2, 2), strides=(2, 2), output=False)
    net.dense(x, 24, depth=144)
    return net


def perceptron():
    net = Network(seed=2)
    x = net.dense(net.input(2, 200), 64, output=False)
    y = net.dense(x, 64, activation=RELU, output=False)
    net.add("ADD", [x, y], {"scale": x.scale + y.scale, "zero": 0}, FusedActivationFunction=NONE)
    return net


@pytest.fixture(scope="module")
def models(tmp_path_factory):
    """A folder with two emitted models, and the line that each must print, by NumPy."""
    folder, lines = tmp_path_factory.mktemp("models"), []
    for name, net in ("first", classifier()), ("second", perceptron()):
        files = execution.project(compile_network(net, folder), [net.sample()], name)
        emitter.write(files, folder)
        result = net.values[net.outputs[0]]
        assert len(set(result.flat)) > 8, "a flat result would hide faults"
        lines.append(f"{name} gives {result.tobytes().hex()}\n")
    return folder, lines


def test_the_library_needs_only_what_the_manual_lists(sdk):
    page = (ROOT / "docs/embedding.md").read_text()
    table = re.search(r"(?s)\| It calls \|.*?\n\n", page)[0]
    allowed = {name for row in table.splitlines() for name in re.findall(r"`(\w+)`", row)}
    libgcc = run(*sdk.cc, *sdk.target, "-print-libgcc-file-name", cwd=ROOT).strip()
    library = sdk.prefix / "lib/libtilecore.a"
    defined = sdk.symbols("--defined-only", "--extern-only", library)
    needed = sdk.symbols("--undefined-only", library) - defined - sdk.symbols("-gU", libgcc)
    assert "memcpy" in needed and not needed - allowed
    assert {name for name in defined if not re.match("tc_|cblas_", name)} <= {"RowMajorStrg"}

    sections = set(re.findall(r"(?m)^ +\d+ (\.?[^. ]+)", sdk.tool("objdump", "-h", library)))
    plain = r"\.(text|s?rodata|s?data|s?bss|debug_\w+|comment|note|riscv)|tc_ops"
    assert ".text" in sections and not {name for name in sections if not re.fullmatch(plain, name)}
    assert " TLS " not in sdk.tool("readelf", "--syms", library)
    assert not [*sdk.prefix.rglob("*.ld"), *sdk.prefix.glob("bin/*")]


def operators_in(sdk, elf):
    declared = " ".join(path.read_text() for path in (ROOT / "include/tilecore/ops").iterdir())
    return set(re.findall(r"\btc_op_\w+", declared)) & sdk.symbols(elf)


@pytest.mark.parametrize("collecting", ["-Wl,--gc-sections", "-Wl,--no-gc-sections"])
def test_a_stock_link_with_and_without_the_registry(sdk, collecting, tmp_path):
    # Last, since picolibc's specs ask for --gc-sections.
    link = [*STOCK_LINK, PROGRAMS / "stock.c", collecting]
    elf = sdk.link(tmp_path, *link)
    assert sdk.boot(elf) == OWN_RESULTS
    linked = operators_in(sdk, elf)
    if "no-gc" in collecting:  # It then gets those that share the object file.
        assert {"tc_op_neg", "tc_op_relu"} <= linked and not linked & {"tc_op_add", "tc_op_q_conv"}
    else:
        assert linked == {"tc_op_neg"}
    assert re.search(r"mcause: +0x0+3\b", sdk.boot(elf, "-append", "fail", ok=False))

    output = sdk.boot(sdk.link(tmp_path, "-DREGISTRY", *link))
    assert output.startswith(OWN_RESULTS)
    manual = (ROOT / "docs/operators.md").read_text()
    table = re.search(r"(?s)\| Operator \| Inputs .*?\n\n", manual)[0].splitlines()[2:-1]
    only_floats = r"\| (floats|f32|f16 f32) \|"
    usable = {
        row.split()[1]
        for row in table
        if "zve32x" not in sdk.arch or not re.search(only_floats, row)
    }
    usable -= {"BlockGather"} if "zve32x" in sdk.arch else set()  # It gives f32.
    usable -= {"ArgMax", "TopK"} if "zve32" in sdk.arch else set()  # They give i64.
    assert usable | {"Triple"} == set(re.findall(r"has (\w+)", output))


def test_pkg_config_and_cmake_from_cxx(sdk, models, tmp_path):
    require("cmake:cmake")
    folder, lines = models
    for source in folder.glob("first*"):
        shutil.copy(source, tmp_path)
    shutil.copy(PROGRAMS / "stock.c", tmp_path / "main.cpp")
    options = " ".join([*sdk.cc[1:], *sdk.target, "-DWITH_MODEL", "-DREGISTRY"])
    user = {"cwd": tmp_path, **sdk.user}

    command = f"{sdk.cc[0]} {options} -fno-exceptions main.cpp *.c {' '.join(STOCK_LINK)}"
    run("sh", "-c", f"{command} $(pkg-config --cflags --libs tilecore) -o a.elf", **user)
    output = sdk.boot(tmp_path / "a.elf")
    assert output.startswith(OWN_RESULTS) and output.endswith(lines[0])

    (tmp_path / "own.cmake").write_text(f"""
        set(CMAKE_SYSTEM_NAME Generic)
        set(CMAKE_TRY_COMPILE_TARGET_TYPE STATIC_LIBRARY)
        set(CMAKE_C_COMPILER {sdk.cc[0]})
        set(CMAKE_CXX_COMPILER {sdk.cc[0]})
        set(CMAKE_C_FLAGS_INIT "{options}")
        set(CMAKE_CXX_FLAGS_INIT "{options} -fno-exceptions")
        set(CMAKE_EXE_LINKER_FLAGS_INIT "{" ".join(STOCK_LINK)}")""")
    (tmp_path / "CMakeLists.txt").write_text(
        "cmake_minimum_required(VERSION 3.21)\nproject(firmware C CXX)\n"
        "file(GLOB sources *.c *.cpp)\nadd_executable(firmware ${sources})\n"
        + code_blocks("embedding.md", "cmake")[0]
    )
    run("cmake", "-B", "out", "--toolchain=own.cmake", f"-DCMAKE_PREFIX_PATH={sdk.prefix}", **user)
    run("cmake", "--build", "out", **user)
    assert sdk.boot(tmp_path / "out/firmware") == output


def run_example(sdk, models, folder, lock, ok=True):
    settings = f"SDK={sdk.prefix}", f"EMITTED={models[0]}", f"LOCK={lock}"
    qemu = f"QEMU_RISCV=timeout 300 {sdk.qemu}"
    output = run("make", "run", *settings, qemu, cwd=folder, ok=ok, PATH=BARE_PATH)
    assert all(line in output for line in models[1]) and "warning" not in output, output
    return output


@pytest.fixture
def example(tmp_path):
    return shutil.copytree(EXAMPLE, tmp_path / "example", ignore=shutil.ignore_patterns("build"))


@pytest.mark.parametrize("lock", [1, 0], ids=["lock", "no-lock"])
def test_two_preempted_tasks_run_models(sdk, models, example, lock):
    output = run_example(sdk, models, example, lock)
    refusals = [int(busy) for busy in re.findall(r": 20 right, 0 wrong, (\d+) busy", output)]
    assert len(refusals) == 2 and (sum(refusals) == 0) == bool(lock), output
    assert int(re.search(r"(\d+) preemptions inside kernels", output)[1]) > 100


def test_the_example_fails_if_the_vector_registers_are_lost(sdk, models, example):
    source = example / "switch.S"
    source.write_text(source.read_text().replace("vectors vl8re8.v", ""))
    output = run_example(sdk, models, example, 1, ok=False)
    assert re.search(r"[1-9]\d* wrong|trap|TC_ERROR_", output), output  # A plan may be hit too.


def pass_cases(record_property, sdk, elf):
    output = sdk.boot(elf, harts=sdk.workers)
    record_property("cases", [int(count or 0) for count in TOTAL.search(output).groups()])
    return output


def test_starting_a_platform(sdk, firmware, tmp_path, record_property):
    pass_cases(record_property, sdk, sdk.link(tmp_path, PROGRAMS / "starting.c", *firmware))


@pytest.mark.parametrize("hooks", [[], ["-DNO_LOCK", "-DNO_PARKING"]], ids=["hooks", "no-hooks"])
def test_tasks_share_the_library(sdk, firmware, hooks, tmp_path, record_property):
    elf = sdk.link(tmp_path, "-O1", *hooks, PROGRAMS / "sharing.c", *PLATFORM, *firmware)
    assert f"on own: {sdk.workers} workers" in pass_cases(record_property, sdk, elf)


def test_a_project_for_a_board_says_why_it_cannot_build(sdk, tmp_path):
    project = new(tmp_path / "div", DIV_SPEC)
    makefile = sdk.prefix / "share/tilecore/tilecore.mk"
    assert "no start-up code" in run("make", f"TILECORE_MK={makefile}", cwd=project, ok=False)


@pytest.mark.parametrize(
    ("goal", "variables", "message"),
    [
        ("run", {}, "make install BOARD=none"),
        ("image", {}, "make install BOARD=none"),
        ("size", {}, "make install BOARD=none"),
        ("install", {"CHECK": 1}, "CHECK=1 needs our boot code"),
        ("install", {"HARTS": 2}, "HARTS=2 needs the A extension"),
        ("install", {"ABI": "ilp32f"}, "ABI is 'ilp32f', and must be one of: ilp32."),
    ],
)
def test_what_cannot_be_built(goal, variables, message, tmp_path):
    done = make(
        goal, BOARD="none", PREFIX=tmp_path, **LIBRARIES["least"], **{"CHECK": 0, **variables}
    )
    assert done.returncode and message in done.stdout and not any(tmp_path.iterdir())


def test_the_command_refuses_to_run_without_a_board():
    output = run(TILECORE, "selftest", "--board", "none", cwd=ROOT, ok=False)
    assert "make install BOARD=none" in output


if EVERY:

    @pytest.fixture(scope="module")
    def selftest(tmp_path_factory):
        """Its objects and the firmware's, which suit every engine."""
        sdk = install(tmp_path_factory.mktemp("sdk"), HARTS=4)
        examples = ROOT / "examples"
        sources = sorted((ROOT / "tests/selftest").glob("*/*.c"))
        sources += [examples / "add2/add2.c", examples / "div_custom/div_custom.c", *OWN_FIRMWARE]
        paths = f"-I{examples}", f"-I{ROOT}/tests/selftest"
        flags = "-O1", "-ffp-contract=off", "-fno-tree-vectorize", *paths
        folder = tmp_path_factory.mktemp("selftest")
        for number, source in enumerate(sources):
            sdk.compile(folder, *flags, "-c", source, "-o", f"{number:03}.o")
        return [*sorted(folder.glob("*.o")), *OWN_LINK]

    @pytest.mark.parametrize("engine", ["vector", "direct", "lazy", "dma"])
    def test_the_selftest_on_four_workers(selftest, engine, tmp_path, record_property):
        sdk = install(tmp_path / "sdk", HARTS=4, COPY=engine)
        elf = sdk.link(tmp_path, "-O1", PROGRAMS / "sharing.c", *PLATFORM, *selftest)
        output = pass_cases(record_property, sdk, elf)
        assert f"{engine} copies" in output and ("\n0 transfers" in output) == (engine != "dma")
