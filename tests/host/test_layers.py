"""Each layer uses only those below it, as the sources' #include lines show."""

import functools
import graphlib
import re

import pytest

from support import ROOT

LAYERS = ["boot", "include", "kernels", "runtime"]
COMMENT_OR_STRING = re.compile(r'/\*.*?\*/|//[^\n]*|("(?:\\.|[^"\\\n])*")', re.DOTALL)
INCLUDE = re.compile(r'^\s*#\s*include\s*[<"]([^>"]+)[>"]', re.MULTILINE)
# The engine's traits, its name, and the ways to learn whether it has views.
ENGINE = re.compile(r"\b(?:tc_engine\w*|copy_engine|tc_try_view|viewable|TC_ROUTE_\w+)\b")
HEARD = re.compile(r"\b(?:TC_CHECK\w*|TC_TILE_\wET|tc_(?:reads|writes|scratch|tile_\w*data))\b")


def sources(root, folder):
    """Their paths from the root."""
    paths = (root / folder).rglob("*.[chS]")
    paths = [*paths, *(root / folder).rglob("*.cpp")]
    return sorted(path.relative_to(root).as_posix() for path in paths)


def code_of(path):
    return COMMENT_OR_STRING.sub(lambda match: match[1] or " ", path.read_text())


@functools.cache
def includes(root, source):
    """The project's files that it includes, under any condition."""
    found = []
    for name in INCLUDE.findall(code_of(root / source)):
        places = ((root / source).parent, root / "include", root)
        paths = [(place / name).resolve() for place in places if (place / name).is_file()]
        found += [path.relative_to(root).as_posix() for path in paths[:1]]
    return found


def reached(root, folder):
    """For each file that the folder's sources come to, a chain of includes that leads there."""
    chains = {source: source for source in sources(root, folder)}
    assert chains, f"{folder} has no sources"
    waiting = list(chains)
    while waiting:
        source = waiting.pop(0)
        for header in includes(root, source):
            if header not in chains:
                chains[header] = f"{chains[source]} -> {header}"
                waiting.append(header)
    return chains


def trespasses(root, folder, *forbidden):
    return [chain for path, chain in reached(root, folder).items() if path.startswith(forbidden)]


def operators_below_the_api(root):
    return trespasses(root, "kernels/ops", "runtime/", "boot/")


def ascend_c_below_the_api(root):
    chains = trespasses(root, "runtime/ascendc", "runtime/", "boot/", "kernels/")
    return [chain for chain in chains if not chain.split()[-1].startswith("runtime/ascendc/")]


def ties_between_the_runtime_and_our_boot_code(root):
    """They meet only at tilecore/platform.h."""
    down = [
        chain
        for folder in ("runtime/host", "runtime/device", "kernels")
        for chain in trespasses(root, folder, "boot/")
    ]
    return down + trespasses(root, "boot", "runtime/", "kernels/")


def device_in_the_checker(root):
    return trespasses(root, "runtime/device", "runtime/check/")


def questions_about_the_engine(root):
    """The public headers' inline code may ask, as it is the runtime's."""
    paths = [path for path in reached(root, "kernels/ops") if not path.startswith("include/")]
    return [f"{path}: {word}" for path in paths for word in ENGINE.findall(code_of(root / path))]


def checked_calls_in_typed_sources(root):
    """A checked build links their normal objects, so the checker would not hear these."""
    chains = reached(root, "kernels/vector")
    waiting = [path for path in chains if "Compiled for:" in (root / path).read_text()]
    for path in waiting:
        waiting += [h for h in includes(root, path) if h not in waiting and "include/" not in h]
    return [f"{path}: {word}" for path in waiting for word in HEARD.findall(code_of(root / path))]


def include_cycles(root):
    graph = {path: includes(root, path) for layer in LAYERS for path in sources(root, layer)}
    try:
        graphlib.TopologicalSorter(graph).prepare()
    except graphlib.CycleError as error:
        return [" -> ".join(reversed(error.args[1]))]
    return []


# Each check, with a small tree that breaks its rule and what it must say of that.
BREACHES = {
    operators_below_the_api: (
        {
            "kernels/ops/add.c": '#include <tilecore/tile.h>\n/*\n#include "boot/hart.h" */',
            "include/tilecore/tile.h": '#  include "../../runtime/worker.h"',
            "runtime/worker.h": "",
            "boot/hart.h": "",
        },
        "kernels/ops/add.c -> include/tilecore/tile.h -> runtime/worker.h",
    ),
    ascend_c_below_the_api: (
        {"runtime/ascendc/core.cpp": '#include "runtime/worker.h"', "runtime/worker.h": ""},
        "runtime/ascendc/core.cpp -> runtime/worker.h",
    ),
    ties_between_the_runtime_and_our_boot_code: (
        {
            "runtime/host/run.c": '#include "boot/hart.h"',
            "runtime/device/copy.c": "",
            "kernels/ops/add.c": "",
            "boot/hart.h": "",
        },
        "runtime/host/run.c -> boot/hart.h",
    ),
    device_in_the_checker: (
        {"runtime/device/copy.c": '#include "runtime/check/check.h"', "runtime/check/check.h": ""},
        "runtime/device/copy.c -> runtime/check/check.h",
    ),
    questions_about_the_engine: (
        {
            "kernels/ops/add.c": '#include "kernels/vector/add.h" // not copy_engine',
            "kernels/vector/add.h": "#define VIEWS tc_engine.views",
        },
        "kernels/vector/add.h: tc_engine",
    ),
    checked_calls_in_typed_sources: (
        {
            "kernels/vector/add.c": '/* Compiled for: f32 */\n#include "loop.h"',
            "kernels/vector/loop.h": "#define DATA tc_writes(z)",
            "kernels/vector/table.c": "#define DATA tc_reads(x)",
        },
        "kernels/vector/loop.h: tc_writes",
    ),
    include_cycles: (
        {"boot/a.h": '#include "b.h"', "boot/b.h": '#include "boot/a.h"'},
        "boot/a.h -> boot/b.h -> boot/a.h",
    ),
}
each_check = pytest.mark.parametrize("check", BREACHES, ids=lambda check: check.__name__)


@each_check
def test_the_project_has_no(check):
    assert check(ROOT.resolve()) == []


@each_check
def test_a_breach_is_found(check, tmp_path):
    files, finding = BREACHES[check]
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    assert check(tmp_path.resolve()) == [finding]
