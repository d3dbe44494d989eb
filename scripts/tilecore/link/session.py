"""Requests and replies over one connection."""

import contextlib
import random
import sys
import time
from collections.abc import Iterator

from tilecore.errors import DeviceError, LinkError, TilecoreError
from tilecore.link import frames
from tilecore.link.frames import Command, Frame, Reader, numbers
from tilecore.link.progress import pieces
from tilecore.link.transports import Qemu, Transport
from tilecore.runner import STATUS_LINE

FRAME_PIECE = 4096
MEMORY_PIECE = 32768
# QEMU's UART takes a system call for each byte, so larger transfers go straight to its memory.
LONGEST_THROUGH_QEMU_UART = 64
COMPUTING = (Command.ALLOCATE, Command.INFER, Command.RUN)


class SilenceError(LinkError):
    """No reply came in time."""


class Session:
    """`timeout` bounds requests that compute. `patience` bounds the rest, and the first contact."""

    def __init__(self, transport: Transport, timeout: float, patience: float) -> None:
        self.transport = transport
        self.in_step = False  # Whether all that was sent is whole, and has been answered.
        self._timeout = timeout
        self._patience = patience
        self._splitter = frames.Splitter()
        # Not from zero: a board may still owe a reply to the host before us.
        self._sequence = random.SystemRandom().getrandbits(16)

    def greet(self) -> Reader:
        """Repeats HELLO until it is answered: the server may be booting, or busy."""
        deadline = time.monotonic() + self._patience
        wait = 0.25
        while (left := deadline - time.monotonic()) > 0:
            try:
                self._send(Command.HELLO, b"")
                reply = self._await(min(wait, left), skip_damage=True)
            except SilenceError:
                wait *= 2
                continue
            except LinkError as error:
                raise self._with_console(error) from None
            self._splitter.take_text()
            self.in_step = True
            return Reader(reply.payload)
        raise self._with_console(
            LinkError(
                f"no answer in {self._patience:.3g} s: is an image built with SERVER=1 running, "
                "and is the baud rate right?"
            )
        )

    def request(self, command: Command, payload: bytes = b"") -> Reader:
        if len(payload) > frames.MAX_PAYLOAD:
            raise TilecoreError(
                f"the call's attributes and tensor descriptions take {len(payload)} bytes, "
                f"and the link carries {frames.MAX_PAYLOAD}"
            )
        try:
            with self._exchange():
                self._send(command, payload)
                reply = self._await(self._timeout if command in COMPUTING else self._patience)
        except LinkError as error:
            raise self._with_console(error) from None
        if reply.code:
            message = f"{self._splitter.take_text()}{Reader(reply.payload).text()}"
            raise DeviceError(message, reply.code)
        sys.stderr.write(self._splitter.take_text())
        return Reader(reply.payload)

    def allocate(self, count: int) -> int:
        return self.request(Command.ALLOCATE, numbers(count)).number()

    def upload(self, label: str, address: int, data: bytes) -> None:
        qemu = self._shortcut(len(data))
        step = MEMORY_PIECE if qemu else FRAME_PIECE
        for offset, count in pieces(f"uploading {label}", len(data), step):
            piece = data[offset : offset + count]
            if qemu:
                with self._exchange():
                    qemu.write_memory(address + offset, piece)
            else:
                self.request(Command.UPLOAD, numbers(address + offset, count) + piece)

    def download(self, label: str, address: int, total: int) -> bytearray:
        qemu = self._shortcut(total)
        step = MEMORY_PIECE if qemu else FRAME_PIECE
        data = bytearray()
        for offset, count in pieces(f"downloading {label}", total, step):
            if qemu:
                with self._exchange():
                    data += qemu.read_memory(address + offset, count)
            else:
                data += self.request(Command.DOWNLOAD, numbers(address + offset, count)).take(count)
        return data

    @contextlib.contextmanager
    def _exchange(self) -> Iterator[None]:
        """A signal handler may raise anything, anywhere, so only reaching the end counts."""
        self.in_step = False
        yield
        self.in_step = True

    def _shortcut(self, count: int) -> Qemu | None:
        if isinstance(self.transport, Qemu) and count > LONGEST_THROUGH_QEMU_UART:
            return self.transport
        return None

    def _with_console(self, error: LinkError) -> LinkError:
        return LinkError(f"{self._splitter.take_text()}{error}")

    def _send(self, command: Command, payload: bytes) -> None:
        self._sequence = (self._sequence + 1) % 65536
        self.transport.send(frames.encode(Frame(command, self._sequence, payload)))

    def _await(self, timeout: float, skip_damage: bool = False) -> Frame:
        deadline = time.monotonic() + timeout
        while True:
            if reply := self._next_reply(skip_damage):
                return reply
            if self._splitter.text_ends(STATUS_LINE):
                raise LinkError("the firmware stopped")
            if time.monotonic() > deadline:
                raise SilenceError(
                    f"no reply in {round(timeout, 1):g} s: the device hangs, is unplugged, "
                    "or needs a larger timeout"
                )
            self._splitter.feed(self.transport.receive())

    def _next_reply(self, skip_damage: bool) -> Frame | None:
        """Passes over replies to requests that were given up."""
        while True:
            try:
                reply = self._splitter.next_frame()
                if reply and reply.code == frames.BAD_FRAME:
                    raise LinkError(f"the device reports: {Reader(reply.payload).text()}")
                if reply is None or reply.sequence == self._sequence:
                    return reply
            except LinkError as error:
                if not skip_damage or isinstance(error, frames.VersionError):
                    raise
