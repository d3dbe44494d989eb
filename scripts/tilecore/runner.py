"""Runs firmware in QEMU, or a Linux program; shows its console, and exits with its status.

`make run` starts this file directly, so it uses only the standard library.
"""

import argparse
import contextlib
import os
import re
import select
import signal
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from typing import Any

STATUS_LEAD = b"tilecore: exit status "
STATUS_LINE = re.compile(re.escape(STATUS_LEAD) + rb"(-?\d+)\r?\n")

# As boot/arguments.c splits a command line: a quote that is inside a word, or is never closed, is
# an apostrophe.
ARGUMENT = re.compile(r"""(["'])(.*?)\1|([^ \t\n\r]+)""", re.DOTALL)


class RunError(Exception):
    """The firmware did not reach its end."""


@contextlib.contextmanager
def tidy_exit() -> Iterator[None]:
    """For a command's main. When it is told to stop, or its reader has gone, it cleans up and
    exits quietly, with the status that a shell gives for that signal."""

    def stop(number: int, _: object) -> None:
        for each in caught:  # A second signal would cut the cleaning short.
            signal.signal(each, lambda *_: None)
        sys.exit(128 + number)

    may_catch = threading.current_thread() is threading.main_thread()
    # One that is ignored, as under nohup, stays so.
    stops = signal.SIGTERM, signal.SIGHUP
    caught = [each for each in stops if may_catch and signal.getsignal(each) == signal.SIG_DFL]
    for each in caught:
        signal.signal(each, stop)
    try:
        yield
        if sys.stdout:
            sys.stdout.flush()
    except KeyboardInterrupt:
        sys.exit(128 + signal.SIGINT)
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), 1)  # Python flushes it again at exit.
        sys.exit(128 + signal.SIGPIPE)
    finally:
        for each in caught:
            signal.signal(each, signal.SIG_DFL)


@contextlib.contextmanager
def child(
    command: Sequence[str], stop: str = "TERM", **options: Any
) -> Iterator["subprocess.Popen[Any]"]:
    """A process that outlives neither the block nor this process, however either ends.

    It gets the signal `stop`. On SIGTERM make stops its own children, and QEMU restores the
    terminal and flushes its plugins, but a user's Linux program may carry on.
    """
    with subprocess.Popen(["setpriv", "--pdeathsig", stop, *command], **options) as process:
        try:
            yield process
        finally:
            process.send_signal(signal.Signals[f"SIG{stop}"])


def is_linux(command: Sequence[str]) -> bool:
    """Whether make's command starts a Linux program, as scripts/make/linux.mk has it."""
    return command[0] == "env"


def linux_words(command: Sequence[str]) -> list[str]:
    """Such a command ends with a mark and ARGS in one word, which firmware would split itself."""
    arguments = ARGUMENT.findall(command[-1])[1:]
    return [*command[:-1], *(quoted or plain for _, quoted, plain in arguments)]


def with_console(command: Sequence[str]) -> list[str]:
    """What `make qemu-command` printed, with its console on stdin and stdout."""
    return [*command] if is_linux(command) else [*command, "-serial", "stdio"]


def _output(process: "subprocess.Popen[bytes]", timeout: float) -> Iterator[bytes]:
    """What it prints, until it ends."""
    assert process.stdout
    deadline = time.monotonic() + timeout
    late = RunError(f"stopped after {timeout:g} s: it hangs, or needs a larger TIMEOUT")
    while True:
        left = deadline - time.monotonic()
        if left <= 0 or not select.select([process.stdout], [], [], left)[0]:
            raise late
        if not (data := os.read(process.stdout.fileno(), 65536)):
            break
        yield data
    try:
        process.wait(max(deadline - time.monotonic(), 0))
    except subprocess.TimeoutExpired:
        raise late from None


def _run_linux(
    command: Sequence[str], timeout: float, show: Callable[[bytes], object], stdin: int | None
) -> int:
    """Both of its outputs are the console. A signal gives the status that it would in a shell."""
    words = linux_words(command)
    with child(words, "KILL", stdin=stdin, stdout=subprocess.PIPE, stderr=subprocess.STDOUT) as it:
        for data in _output(it, timeout):
            show(data)
    return it.returncode if it.returncode >= 0 else 128 - it.returncode


class Console:
    """Passes output on as it comes, except for the firmware's closing status line."""

    def __init__(self, show: Callable[[bytes], object]) -> None:
        self.status: int | None = None
        self._show = show
        self._held = b""
        self._at_line_start = True

    def feed(self, data: bytes) -> None:
        for piece in re.findall(rb"[^\n]*\n|[^\n]+", data):
            self._held += piece
            complete = piece.endswith(b"\n")
            if self._at_line_start and (match := STATUS_LINE.fullmatch(self._held)):
                self.status, self._held = int(match[1]), b""
            elif complete or not self._could_be_status():
                self.flush()
                self._at_line_start = complete

    def flush(self) -> None:
        self._show(self._held)
        self._held = b""

    def _could_be_status(self) -> bool:
        return self._at_line_start and STATUS_LEAD.startswith(self._held[: len(STATUS_LEAD)])


def run(
    command: Sequence[str],
    timeout: float,
    show: Callable[[bytes], object],
    stdin: int | None = None,
) -> int:
    """Returns the status of the firmware that `command` boots, whose console is its stdout."""
    if is_linux(command):
        return _run_linux(command, timeout, show, stdin)
    console = Console(show)
    with (
        tempfile.TemporaryFile() as complaints,
        child(command, stdin=stdin, stdout=subprocess.PIPE, stderr=complaints) as qemu,
    ):
        try:
            for data in _output(qemu, timeout):
                console.feed(data)
                if console.status is not None:
                    return console.status
        finally:
            console.flush()
        complaints.seek(0)
        complaint = complaints.read().decode(errors="replace")
    silence = "the emulator ended with no status line from the firmware"
    raise RunError(f"{silence}\n{complaint}".strip())


def show_now(data: bytes) -> None:
    sys.stdout.buffer.write(data)
    sys.stdout.buffer.flush()


def seconds(text: str) -> float:
    with contextlib.suppress(ValueError):
        if 0 < float(text) <= 1e6:
            return float(text)
    sys.exit(f"tilecore: TIMEOUT is '{text}', and must be a number of seconds from 0 to 1000000")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--timeout", type=seconds, required=True, help="in seconds")
    parser.add_argument("command", nargs="+")
    options = parser.parse_args()
    try:
        with tidy_exit():
            status = run(options.command, options.timeout, show_now)
    except (RunError, OSError) as error:
        print(f"\ntilecore: {error}", file=sys.stderr)
        return 1
    if status:
        print(f"tilecore: the firmware exited with status {status}", file=sys.stderr)
    return status % 256 or int(status != 0)


if __name__ == "__main__":
    sys.exit(main())
