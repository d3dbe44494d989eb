"""Building firmware through the Makefile, and running it."""

import os
import subprocess
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

from tilecore import runner, sources
from tilecore.errors import TilecoreError

Variables = Mapping[str, object]
PROJECT_MAKEFILE = sources.PACKAGE / "tilecore.mk"


def source_root() -> Path:
    """The folder that holds tilecore's Makefile: the checkout, or a wheel's copy in the cache."""
    return sources.root()


def build_root() -> Path:
    """Where results go."""
    return source_root() / "build"


def make_command(goal: str, variables: Variables) -> list[str]:
    settings = (f"{name}={value}" for name, value in variables.items())
    return ["make", "-C", str(source_root()), "--no-print-directory", goal, *settings]


def make_environment() -> dict[str, str]:
    """Ours, less the job server of any make that started us; its variables still apply."""
    flags = os.environ.get("MAKEFLAGS", "")
    return {**os.environ, "MAKEFLAGS": " -- " + flags.partition(" -- ")[2]}


def make(goal: str, variables: Variables) -> str:
    """Returns what the goal prints. Progress and compiler messages go to our stderr."""
    command = make_command(goal, variables)
    with runner.child(
        command, stdout=subprocess.PIPE, text=True, env=make_environment()
    ) as process:
        printed: str = process.communicate()[0]
    if process.returncode:
        raise TilecoreError("the firmware could not be built; see the messages above")
    return printed


def qemu_command(variables: Variables) -> list[str]:
    """Builds APP, and returns the command that boots it. The caller adds the console."""
    return make("qemu-command", variables).splitlines()


def run(
    command: Sequence[str], timeout: float, watch: Callable[[bytes], None] | None = None
) -> str:
    """Boots an image to its end and returns its console, which `watch` gets as it is printed.
    Raises unless its status is 0."""
    console = bytearray()

    def take(printed: bytes) -> None:
        console.extend(printed)
        if watch:
            watch(printed)

    try:
        status = runner.run(runner.with_console(command), timeout, take, subprocess.DEVNULL)
        failure = f"the firmware exited with status {status}" if status else ""
    except runner.RunError as error:
        failure = str(error)
    text = console.decode(errors="replace")
    if failure:
        raise TilecoreError(f"{text}{failure}")
    return text


def plugin(name: str) -> Path:
    """Builds one of our QEMU plugins, for this host and its QEMU."""
    return Path(make("plugin", {"PLUGIN": name}).splitlines()[-1])
