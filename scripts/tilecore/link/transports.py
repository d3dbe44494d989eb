"""What carries the bytes: a QEMU or a Linux program of our own, or a serial port."""

import base64
import contextlib
import fcntl
import os
import select
import signal
import socket
import subprocess
import tempfile
from collections.abc import Iterator, Sequence

import serial

from tilecore.errors import LinkError
from tilecore.runner import STATUS_LEAD, linux_words

POLL_SECONDS = 0.05


class SerialPort:
    """A board that runs the server. `port` is a device, or one of pyserial's URLs."""

    def __init__(self, port: str, baud: int, timeout: float) -> None:
        self._name = port
        with self._reporting("cannot open"):
            self._port = serial.serial_for_url(
                port, baud, timeout=POLL_SECONDS, write_timeout=timeout, exclusive=True
            )

    @contextlib.contextmanager
    def _reporting(self, failure: str) -> Iterator[None]:
        try:
            yield
        except (OSError, ValueError) as error:
            raise LinkError(f"{failure} {self._name}: {error}") from None

    def awake(self) -> contextlib.AbstractContextManager[None]:
        return contextlib.nullcontext()

    def send(self, data: bytes) -> None:
        with self._reporting("lost the connection to"):
            self._port.write(data)

    def receive(self) -> bytes:
        """What has arrived; nothing, after a short wait, if nothing has."""
        with self._reporting("lost the connection to"):
            return bytes(self._port.read(self._port.in_waiting or 1))

    def close(self) -> None:
        self._port.close()


class Process:
    """A server that we start and stop. `_console` brings what it prints, and `_input` feeds it."""

    _name: str
    _console: socket.socket
    _input: socket.socket

    def _start(
        self, command: Sequence[str], theirs: Sequence[socket.socket], stdio: int | None = None
    ) -> None:
        """It inherits `theirs`. Without `stdio`, what it prints there is kept as a complaint."""
        self._arrivals = select.poll()
        self._arrivals.register(self._console, select.POLLIN)
        self._complaints = tempfile.TemporaryFile()  # noqa: SIM115
        self._lifeline, lifeline = socket.socketpair()
        with contextlib.ExitStack() as stack:
            self.process = subprocess.Popen(
                command,
                stdin=subprocess.DEVNULL if stdio is None else stdio,
                stdout=self._complaints if stdio is None else stdio,
                stderr=subprocess.STDOUT,
                pass_fds=[stack.enter_context(each).fileno() for each in (*theirs, lifeline)],
                start_new_session=True,
            )
            # However we end, our end of the lifeline closes, and Linux then kills it.
            fcntl.fcntl(lifeline, fcntl.F_SETOWN, self.process.pid)
            fcntl.fcntl(lifeline, fcntl.F_SETSIG, signal.SIGKILL)
            fcntl.fcntl(lifeline, fcntl.F_SETFL, os.O_ASYNC)

    def _signal(self, number: int) -> None:
        """Popen's call takes a lock, which an exception from a signal handler can leave held."""
        if self.process.returncode is None:
            with contextlib.suppress(ProcessLookupError):
                os.kill(self.process.pid, number)

    def _lost(self) -> LinkError:
        self._complaints.seek(0)
        complaints = self._complaints.read().decode(errors="replace")
        # The checker's plugin reports there, and ends as the firmware would.
        report, stopped, _ = complaints.partition(STATUS_LEAD.decode())
        if stopped:
            return LinkError(f"{report}the firmware stopped")
        return LinkError(f"lost the connection to {self._name}\n{complaints}".strip())

    def send(self, data: bytes) -> None:
        try:
            self._input.sendall(data)
        except OSError:
            raise self._lost() from None

    def receive(self) -> bytes:
        """What has arrived; nothing, after a short wait, if nothing has."""
        if not self._arrivals.poll(POLL_SECONDS * 1000):
            return b""
        with contextlib.suppress(OSError):
            if data := self._console.recv(65536):
                return data
        raise self._lost()

    def close(self) -> None:
        self._signal(signal.SIGKILL)
        self.process.wait()
        for file in self._complaints, self._console, self._input, self._lifeline:
            file.close()


class LinuxProgram(Process):
    """A server for BOARD=linux, with one socket for its input and its outputs."""

    _name = "the Linux program"

    def __init__(self, command: Sequence[str], timeout: float) -> None:
        self._console, far = socket.socketpair()
        self._console.settimeout(timeout)
        self._input = self._console
        self._start(linux_words(command), [far], far.fileno())

    def awake(self) -> contextlib.AbstractContextManager[None]:
        return contextlib.nullcontext()


class Qemu(Process):
    """A server under QEMU, with its console on one socket and its memory on another."""

    _name = "QEMU"

    def __init__(self, command: Sequence[str], timeout: float) -> None:
        words = list(command)
        theirs: list[socket.socket] = []

        def attach(name: str, *options: str) -> socket.socket:
            ours, far = socket.socketpair()
            ours.settimeout(timeout)
            theirs.append(far)
            words.extend(["-chardev", f"socket,id={name},fd={far.fileno()}", *options])
            return ours

        self._console = self._input = attach("console", "-serial", "chardev:console")
        if "spike" in command:  # Its console drops input, so the firmware reads semihosting's.
            self._input = attach("input", "-semihosting-config", "chardev=input")
        self._memory = attach("memory", "-object", "qtest,id=qtest,chardev=memory,log=none")
        self._memory_replies = self._memory.makefile("rb")
        self._start(words, theirs)

    @contextlib.contextmanager
    def awake(self) -> Iterator[None]:
        """At other times QEMU is stopped: an idle server polls, and would keep a core busy."""
        self._signal(signal.SIGCONT)
        try:
            yield
        finally:
            self._signal(signal.SIGSTOP)

    def _ask_memory(self, request: bytes) -> bytes:
        with contextlib.suppress(OSError):
            self._memory.sendall(request + b"\n")
            if (reply := self._memory_replies.readline()).startswith(b"OK"):
                return reply[2:]
        raise self._lost()

    def write_memory(self, address: int, data: bytes) -> None:
        self._ask_memory(b"b64write %#x %#x %s" % (address, len(data), base64.b64encode(data)))

    def read_memory(self, address: int, count: int) -> bytes:
        return base64.b64decode(self._ask_memory(b"b64read %#x %#x" % (address, count)))

    def close(self) -> None:
        super().close()
        self._memory_replies.close()
        self._memory.close()


Transport = SerialPort | Qemu | LinuxProgram
