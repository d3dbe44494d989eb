"""The server's parser under bad frames, and the host on a serial line that fails."""

import contextlib
import os
import random
import select
import socket
import subprocess
import threading
import time
import tty

import numpy as np
import pytest

from arrays import EXAMPLES, assert_same
from tilecore import Device, DeviceError, LinkError, TilecoreError
from tilecore.link import frames
from tilecore.link.device import server_command
from tilecore.link.frames import HEADER, Command, Frame, numbers, text
from tilecore.link.session import Session
from tilecore.link.tensors import CODES, Tensor, encode_ports
from tilecore.link.transports import Qemu

F32 = CODES["float32"]
X = np.arange(1, 13, dtype=np.float32)


@pytest.fixture(scope="module")
def command():
    return server_command(None, {"HARTS": 1})


@pytest.fixture
def session(command):
    with contextlib.closing(Qemu(command, 60)) as qemu:
        opened = Session(qemu, 60, 60)
        opened.greet()
        yield opened


def replies_to(session, data):
    """Every reply to raw bytes. A HELLO follows them, and must be answered."""
    splitter, replies = frames.Splitter(), []
    session.transport.send(data + frames.encode(Frame(Command.HELLO, 0xBEEF, b"")))
    for _ in range(100000):
        splitter.feed(session.transport.receive())
        while reply := splitter.next_frame():
            if (reply.code, reply.sequence) == (0, 0xBEEF):
                assert splitter.take_text() == ""
                return replies
            replies.append(reply)
    raise AssertionError("the server fell silent")


def test_stored_frames_of_version_1(session):
    """Allocating no bytes, with a sequence number that needs escapes."""
    request = bytes.fromhex("f50103f7d5f72a0100000000a61840d5f6")
    reply = bytes.fromhex("f50100f7d5f72a0100000000451fcf5bf6")
    assert frames.encode(Frame(Command.ALLOCATE, 0x0AF5, numbers(0))) == request
    assert frames.decode(reply[1:-1]) == Frame(0, 0x0AF5, numbers(0))
    session.transport.send(request)
    received, deadline = b"", time.monotonic() + 60
    while not received.endswith(frames.END) and time.monotonic() < deadline:
        received += session.transport.receive()
    assert received == reply


GOOD = frames.encode(Frame(Command.ALLOCATE, 1, numbers(64)))


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (GOOD[:9] + b"\x41" + GOOD[10:], "its checksum is wrong"),
        (GOOD[:9] + GOOD[10:], "its length is 1, but 0 bytes arrived"),
        (GOOD[1:], "only 0 bytes arrived"),
        (frames.seal(HEADER.pack(1, 0, 1, 2**32 - 1)), "oversized frame"),
        (frames.seal(HEADER.pack(1, 0, 1, 0) + bytes(17000)), "oversized frame"),
        (frames.seal(HEADER.pack(2, 0, 1, 0)), "has version 2, the server speaks 1"),
        (frames.encode(Frame(99, 1, b"")), "no command 99"),
        (frames.encode(Frame(Command.ALLOCATE, 1, b"\xff" * 11)), "missing or too large"),
        (frames.encode(Frame(Command.HELLO, 1, b"xy")), "2 bytes are left over"),
        (frames.encode(Frame(Command.DESCRIBE, 1, b"div")), "missing or too large"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_frame_gets_one_error(session, data, message):
    (reply,) = replies_to(session, data)
    assert reply.code and message in reply.payload.decode()


def call_payload(x, z, name="add"):
    return text(name) + encode_ports([[x], [x]]) + encode_ports([[z]]) + numbers(0)


def test_the_host_reaches_only_its_allocations(session):
    address, other = session.allocate(64), session.allocate(64)
    inside, output = Tensor(F32, (16,), address=address), Tensor(F32, (16,), address=other)
    session.request(Command.RUN, call_payload(inside, output))
    for command, payload in [
        (Command.UPLOAD, numbers(address + 63, 2) + b"ab"),
        (Command.DOWNLOAD, numbers(address, 65)),
        (Command.DOWNLOAD, numbers(address + 1, 2**64 - 1)),
        (Command.DOWNLOAD, numbers(0x80000000, 4)),
        (Command.RUN, call_payload(Tensor(F32, (16,), (2,), address), output)),
        (Command.RUN, call_payload(Tensor(F32, (16,), (-1,), address), output)),
        (Command.RUN, call_payload(inside, Tensor(F32, (16,), address=other + 4))),
    ]:
        with pytest.raises(DeviceError, match="not inside one allocation"):
            session.request(command, payload)
    with pytest.raises(DeviceError, match="not aligned"):
        odd = Tensor(F32, (8,), address=address + 2)
        session.request(Command.RUN, call_payload(odd, Tensor(F32, (8,), address=other)))
    session.request(Command.FREE, numbers(address))
    with pytest.raises(DeviceError, match="not inside one allocation"):
        session.request(Command.DOWNLOAD, numbers(address, 4))
    with pytest.raises(DeviceError, match="oversized reply"):
        session.request(Command.DOWNLOAD, numbers(session.allocate(20000), 20000))


def mutated(generator, data):
    data = bytearray(data)
    for _ in range(generator.choice((1, 1, 2, 4))):
        start = generator.randrange(len(data) + 1)
        data[start : start + generator.choice((0, 1, 1, 1, 3))] = generator.choice(
            [
                b"",
                generator.randbytes(1),
                bytes([generator.randrange(16)]),
                generator.choice((frames.START, frames.END, frames.ESCAPE)),
                numbers(2 ** generator.randrange(66) - generator.randrange(2)),
            ]
        )
    return bytes(data)


def test_fuzzed_requests_leave_the_server_sound(session):
    generator = random.Random(1)
    x, z = (Tensor(F32, (3, 4), address=session.allocate(X.nbytes)) for _ in range(2))
    attrs = numbers(2) + text("perm") + numbers(7, 2, 1, *[0] * 15) + text("s")
    attrs += numbers(10, 2) + text("a") + text("b")
    requests = [
        (Command.RUN, call_payload(x, z)),
        (Command.INFER, call_payload(x, Tensor(0), "mul")),
        (Command.INFER, text("transpose") + encode_ports([[x]]) + encode_ports([[z]]) + attrs),
        (Command.UPLOAD, numbers(z.address + 40, 8) + bytes(8)),
        (Command.DOWNLOAD, numbers(z.address + 40, 8)),
        (Command.DESCRIBE, text("div")),
    ]
    statuses = set()
    for _ in range(400 * EXAMPLES):
        code, payload = generator.choice(requests)
        sealed = frames.encode(Frame(code, 7, mutated(generator, payload)))
        if generator.randrange(4):
            (reply,) = replies_to(session, sealed)
            assert reply.sequence == 7 and reply.code != frames.BAD_FRAME
            statuses.add(reply.code)
        else:
            statuses.update(reply.code for reply in replies_to(session, mutated(generator, sealed)))
    assert statuses >= {0, 1, frames.BAD_FRAME}

    session.upload("x", x.address, X.tobytes())
    session.request(Command.RUN, call_payload(x, z))
    assert session.download("z", z.address, X.nbytes) == (2 * X).tobytes()


def test_the_hosts_parser_raises_only_link_errors():
    generator, splitter = random.Random(3), frames.Splitter()
    frame = Frame(0, 5, bytes(range(256)))
    for _ in range(2000):
        splitter.feed(mutated(generator, frames.encode(frame)) + frames.encode(frame))
        found = []
        while None not in found:
            with contextlib.suppress(LinkError):
                found.append(splitter.next_frame())
        assert set(found) == {frame, None}


class Line:
    """A pty whose far end is a server's UART. `faults` change the next data in a direction."""

    def __init__(self, uart):
        self.far, self.near = os.openpty()
        tty.setraw(self.near)
        self.port = os.ttyname(self.near)
        self.faults = {}
        self.plugged = True
        self.thread = threading.Thread(target=self.relay, args=[uart])
        self.thread.start()

    def relay(self, uart):
        routes = {self.far: (uart, "to device"), uart: (self.far, "to host")}
        while self.plugged:
            for source in select.select(list(routes), [], [], 0.02)[0]:
                target, direction = routes[source]
                data = os.read(source, 4096)
                os.write(target, self.faults.pop(direction, bytes)(data))
        os.close(self.far)
        os.close(self.near)

    def unplug(self):
        self.plugged = False
        self.thread.join()


@pytest.fixture
def uart(command):
    ours, theirs = socket.socketpair()
    console = ["-chardev", f"socket,id=uart,fd={theirs.fileno()}", "-serial", "chardev:uart"]
    with ours, theirs, subprocess.Popen([*command, *console], pass_fds=[theirs.fileno()]) as qemu:
        while not ours.recv(4096).endswith(b"\n"):  # A board is up before its host connects.
            assert qemu.poll() is None
        yield ours.fileno()
        qemu.kill()


@pytest.fixture
def line(uart):
    made = Line(uart)
    yield made
    made.unplug()


def test_a_serial_port_carries_every_byte(line):
    x = np.random.default_rng(0).permutation(np.arange(5000) % 256).astype(np.uint8)
    with Device(port=line.port) as board:
        assert board.info.workers == 1
        assert_same(board.run("add", x, 1), x + 1)
        with pytest.raises(LinkError, match=f"cannot open {line.port}"):
            Device(port=line.port)


@pytest.mark.parametrize(
    ("direction", "fault", "message"),
    [
        ("to device", lambda data: data[:3] + b"\x55" + data[3:], "the device reports: .* frame"),
        ("to host", lambda data: data[:1] + b"\x55" + data[1:], "damaged frame from the device"),
        ("to device", lambda data: data[:-2], "no reply in 2 s"),
    ],
)
def test_damage_is_reported_and_the_next_call_works(line, direction, fault, message):
    with Device(port=line.port, timeout=2 if "no reply" in message else 60) as board:
        line.faults[direction] = fault
        with pytest.raises(LinkError, match=message):
            board.run("add", X, X)
        assert_same(board.run("add", X, X), 2 * X)


def test_a_line_that_is_lost_in_mid_frame(line, uart):
    def cut(data):
        line.plugged = False
        return data[:5]

    with Device(port=line.port) as board:
        line.faults["to device"] = cut
        with pytest.raises(LinkError, match=f"lost the connection to {line.port}"):
            board.run("add", X, X)
    line.unplug()
    another = Line(uart)
    try:
        with Device(port=another.port) as board:
            assert_same(board.run("add", X, X), 2 * X)
    finally:
        another.unplug()


def test_a_port_with_no_server():
    far, near = os.openpty()
    with pytest.raises(LinkError, match="is an image built with SERVER=1 running"):
        Device(port=os.ttyname(near), timeout=0.3)
    with pytest.raises(TilecoreError, match="VLEN cannot change the image on a board"):
        Device(port=os.ttyname(near), VLEN=128)
    os.close(far)
    os.close(near)


def test_another_version_is_refused():
    with pytest.raises(LinkError, match="speaks version 2"):
        frames.decode(frames.seal(HEADER.pack(2, 0, 0, 0))[1:-1])
