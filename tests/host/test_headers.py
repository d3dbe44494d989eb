"""The public headers: each stands alone in C and C++, and docs/api.md is current."""

import re

import pytest

from as_user import run
from support import ROOT, make
from tilecore import api_reference

PROGRAM = ROOT / "tests/programs/every_macro/main.c"
HEADERS = [ROOT / "include" / header for header in api_reference.public_headers()]
LANGUAGES = {"c": ["-xc", "-std=c11"], "c++": ["-xc++", "-std=c++20"]}


@pytest.fixture(scope="module")
def sdk(tmp_path_factory):
    prefix = tmp_path_factory.mktemp("sdk")
    assert make("install", PREFIX=prefix).returncode == 0
    return prefix


def compile_with(sdk, *arguments):
    rule = f"include {sdk}/share/tilecore/tilecore.mk\n"
    rule += "ours:; $(TILECORE_CC) $(TILECORE_CFLAGS) -Wall -Wextra -Werror " + " ".join(arguments)
    (sdk / "Makefile").write_text(rule)
    run("make", "ours", cwd=sdk)


@pytest.mark.parametrize("language", LANGUAGES)
def test_each_header_stands_alone(sdk, language):
    units = []
    for number, header in enumerate(api_reference.public_headers()):
        units.append(f"unit{number}")
        (sdk / units[-1]).write_text(f"#include <{header}>\n" * 2)
    compile_with(sdk, "-fsyntax-only", *LANGUAGES[language], *units)


@pytest.mark.parametrize("level", ["-O0", "-O2"])
@pytest.mark.parametrize("language", LANGUAGES)
def test_every_macro(sdk, language, level):
    # Unlike C, C++ warns of the members that a designated initialiser leaves zero.
    flags = [*LANGUAGES[language], level, "-Wno-missing-field-initializers", "-fno-exceptions"]
    compile_with(sdk, *flags, str(PROGRAM), "-xnone $(TILECORE_LIBS) -o macros.elf")
    output = run(sdk / "bin/tilecore-run", "macros.elf", cwd=sdk)
    assert "1079 1082; Refusal: planned for rank 0" in output
    assert f"swept to {-(2 * 1079 + 1079)} {2 * 1082 + 1079}" in output


def test_the_program_leaves_out_no_macro():
    macros = {name for path in HEADERS for name in re.findall(r"#define (\w+)\(", path.read_text())}
    assert macros <= set(re.findall(r"\w+", PROGRAM.read_text()))


def test_the_reference_is_current():
    page = (ROOT / "docs/api.md").read_text()
    assert page == api_reference.page(), "the headers have changed; run `make docs`"
    declaration = re.compile(r"(?m)^(?!extern \"C)\w.*?\b((?:tc|cblas)_\w+)\(")
    for path in HEADERS:
        assert set(declaration.findall(path.read_text())) <= set(re.findall(r"\w+", page))


def test_the_guides_name_only_what_exists():
    known = {word for path in HEADERS for word in re.findall(r"\w+", path.read_text())}
    for guide in "new-operator.md", "porting-kernels.md", "installing.md":
        named = set(re.findall(r"\b(?:tc|TC)_\w+", (ROOT / "docs" / guide).read_text()))
        assert not named - known, guide
