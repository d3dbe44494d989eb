"""Running the firmware's operators on NumPy arrays."""

import contextlib
import difflib
import functools
import itertools
import math
import os
import re
import threading
import weakref
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from tilecore import firmware, runner
from tilecore.errors import DeviceError, LinkError, TilecoreError
from tilecore.link import arguments, attributes, frames, tensors
from tilecore.link.frames import Command
from tilecore.link.operators import DeviceInfo, Operator, read_info, read_operator
from tilecore.link.session import Session
from tilecore.link.tensors import Array, Tensor
from tilecore.link.transports import LinuxProgram, Qemu, SerialPort, Transport

BOOT_SECONDS = 60.0
BOARD_ANSWER_SECONDS = 5.0
BITS_IN_A_BYTE_ON_THE_LINE = 10


def server_command(
    app: str | os.PathLike[str] | None, variables: Mapping[str, object]
) -> list[str]:
    """Builds the server, and returns the command that boots it."""
    rules = (firmware.source_root() / "scripts" / "make").rglob("*.mk")
    known = {name for path in rules for name in re.findall(r"(?m)^## (\w+):", path.read_text())}
    settings: dict[str, object] = {}
    for name, value in variables.items():
        if name.upper() not in known:
            raise TilecoreError(f"{name} is not one of the variables that `make help` lists")
        settings[name.upper()] = int(value) if isinstance(value, bool) else value
    if app is not None:
        if not Path(app).is_dir():
            raise TilecoreError(f"the app '{app}' is not a folder")
        settings["APP"] = Path(app).resolve()
    return firmware.qemu_command({**settings, "SERVER": 1})


class Device:
    """A server: under a QEMU that this object starts and stops, or on the board at `port`.

    `app` is a folder of C files whose operators are served too. `timeout` bounds each run, in
    seconds. Other keywords are make's variables, such as VLEN=128 or CHECK=1.
    """

    def __init__(
        self,
        *,
        app: str | os.PathLike[str] | None = None,
        port: str | os.PathLike[str] | None = None,
        baud: int = 115200,
        timeout: float = 120.0,
        **variables: object,
    ) -> None:
        if not 0 < timeout < 1e9:
            raise TilecoreError(f"the timeout must be a positive number of seconds, not {timeout}")
        if baud <= 0:
            raise TilecoreError(f"the baud rate must be positive, not {baud}")
        if port is None:
            command = server_command(app, variables)
            kind = LinuxProgram if runner.is_linux(command) else Qemu
            self._open: Callable[[], Transport] = functools.partial(kind, command, timeout)
            self._patience = BOOT_SECONDS
        elif app is not None or variables:
            raise TilecoreError(
                f"{', '.join(variables) or 'app'} cannot change the image on a board: "
                "build it with `make image SERVER=1`"
            )
        else:
            self._open = functools.partial(SerialPort, os.fspath(port), baud, timeout)
            longest_frame = frames.LONGEST_ON_WIRE * BITS_IN_A_BYTE_ON_THE_LINE / baud
            self._patience = min(timeout, BOARD_ANSWER_SECONDS + longest_frame)
        self._timeout = timeout
        self._owner = os.getpid()
        self._lock = threading.RLock()
        self._closed = False
        self._session: Session | None = None
        self._described: dict[str, Operator] = {}
        with self._connected():
            pass

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Stops QEMU, or releases the port. In a forked child it leaves them to the parent."""
        if os.getpid() != self._owner:
            return
        with self._lock:
            self._closed = True
            self._disconnect()

    @property
    def info(self) -> DeviceInfo:
        return self._info

    def operators(self) -> list[Operator]:
        """All that the device can run, by name."""
        with self._connected() as session:
            described = (self._describe(session, name) for name in operator_names(session))
            found = {op.name: op for op in described}  # An app's operator hides its namesake.
        return sorted(found.values(), key=lambda op: op.name.lower())

    def operator(self, name: str) -> Operator:
        """Letter case and underscores in the name do not matter."""
        with self._connected() as session:
            return self._describe(session, name)

    def run(self, name: str, /, *inputs: ArrayLike | None, **attrs: object) -> Any:
        """Returns the operator's output, or a tuple if it requires several."""
        results = self.call(name, inputs, attrs)
        return results[0] if len(results) == 1 else tuple(results)

    def call(
        self,
        name: str,
        inputs: Sequence[ArrayLike | None],
        attrs: Mapping[str, object] | None = None,
        *,
        outputs: int | Sequence[DTypeLike | None] | None = None,
        shapes: Sequence[Sequence[int]] = (),
        keep_strides: bool = False,
    ) -> list[Array]:
        """The general form of `run`.

        `outputs` is how many to compute, optional ones included, or a type (or None) for each.
        `shapes` are theirs, for an operator that infers none, as some Ascend C projects do.
        With `keep_strides`, the operator sees each input's NumPy strides and not a dense copy.
        """
        with self._connected() as session:
            op = self._describe(session, name)
            encoded_attrs = attributes.encode(op.name, op.attributes, attrs or {})
            arrays = arguments.input_arrays(op, inputs)
            results = arguments.blank_outputs(op, outputs, shapes)
            session.request(Command.FREE, frames.numbers(0))
            given = [
                [upload(session, f"{op.name}: {port.name}", each, keep_strides) for each in share]
                for port, share in zip(op.inputs, arrays, strict=True)
            ]

            def request(command: Command) -> frames.Reader:
                ports = tensors.encode_ports(given) + tensors.encode_ports(results)
                return session.request(command, frames.text(op.name) + ports + encoded_attrs)

            inferred = request(Command.INFER)
            results = [[allocate(session, inferred) for _ in share] for share in results]
            for tensor, shape in zip(itertools.chain(*results), shapes, strict=False):
                if tensor.shape != tuple(shape):
                    raise TilecoreError(
                        f"{op.name}: the result has shape {list(tensor.shape)}, not {list(shape)}"
                    )
            request(Command.RUN)
            return [
                download(session, f"{op.name}: {port.name}", each)
                for port, share in zip(op.outputs, results, strict=True)
                for each in share
            ]

    def _describe(self, session: Session, name: str) -> Operator:
        if name not in self._described:
            try:
                reply = session.request(Command.DESCRIBE, frames.text(name.replace("\0", "?")))
            except DeviceError as error:
                names = {each.lower(): each for each in operator_names(session)}
                near = difflib.get_close_matches(name.lower(), names, n=1)
                hint = f"; did you mean {names[near[0]]}?" if near else ""
                raise DeviceError(f"{error}{hint}", error.status) from None
            self._described[name] = read_operator(reply)
        return self._described[name]

    @contextlib.contextmanager
    def _connected(self) -> Iterator[Session]:
        """After a failure of the link, or an exchange cut short, the next use connects afresh."""
        if os.getpid() != self._owner:  # Before the lock, which a fork may have copied as held.
            raise TilecoreError(
                f"this Device belongs to process {self._owner}, and a forked child cannot share "
                "it; open another in the child"
            )
        with self._lock:
            if self._closed:
                raise TilecoreError("the device is closed")
            self._drop_if_out_of_step()  # The last call's cleaning may have been cut short too.
            try:
                session = self._session or self._connect()
                with session.transport.awake():
                    yield session
            except (LinkError, KeyboardInterrupt):
                self._disconnect()
                raise
            finally:
                self._drop_if_out_of_step()

    def _drop_if_out_of_step(self) -> None:
        if self._session and not self._session.in_step:
            self._disconnect()

    def _connect(self) -> Session:
        transport = self._open()
        self._hang_up = weakref.finalize(self, hang_up, transport, self._owner)
        self._session = Session(transport, self._timeout, self._patience)
        self._described.clear()  # A board may have been given another image.
        self._info = read_info(self._session.greet())
        return self._session

    def _disconnect(self) -> None:
        if self._session:
            self._session = None
            self._hang_up()


def held_session(device: Device) -> contextlib.AbstractContextManager[Session]:
    """For tilecore's own tools, which keep tensors on the device from one call to the next."""
    return device._connected()


def hang_up(transport: Transport, owner: int) -> None:
    """A forked child runs its parent's finalizers when it exits."""
    if os.getpid() == owner:
        transport.close()


def operator_names(session: Session) -> list[str]:
    reply = session.request(Command.LIST)
    return [reply.text() for _ in range(reply.number())]


def upload(session: Session, label: str, array: Array, keep_strides: bool) -> Tensor:
    tensor, count = tensors.lay_out(label, array, keep_strides)
    address = session.allocate(count)
    session.upload(label, address, tensors.contents(array, tensor, count))
    tensor.address += address
    return tensor


def allocate(session: Session, inferred: frames.Reader) -> Tensor:
    tensor = tensors.read_inferred(inferred)
    itemsize = tensors.numpy_type(tensor.type_code).itemsize
    tensor.address = session.allocate(math.prod(tensor.shape) * itemsize)
    return tensor


def download(session: Session, label: str, tensor: Tensor) -> Array:
    dtype = tensors.numpy_type(tensor.type_code)
    data = session.download(label, tensor.address, math.prod(tensor.shape) * dtype.itemsize)
    return np.frombuffer(data, dtype).reshape(tensor.shape)
