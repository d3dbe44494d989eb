"""Runs programs on a server, launch by launch. Nothing is built for each model, so it suits many
small ones. It also asks the user's own operators for their results' shapes."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from tilecore.errors import LinkError, TilecoreError
from tilecore.link import arguments, attributes, frames, tensors
from tilecore.link.device import Device, held_session, upload
from tilecore.link.frames import Command
from tilecore.link.operators import Operator
from tilecore.link.session import Session
from tilecore.model import emitter
from tilecore.model.graph import Array, Value, make_several
from tilecore.model.program import Launch, Program
from tilecore.model.refusal import UnsupportedError
from tilecore.model.views import View

# An operator may read a constant of up to this many elements, such as a size, when it plans.
MOST_READ_IN_PLANNING = 4096


class _Loaded:
    """A program whose constants and arena are in the device's memory."""

    def __init__(self, session: Session, program: Program) -> None:
        self._session = session
        constants = emitter.lay_out_constants(program)
        session.request(Command.FREE, frames.numbers(0))
        self._constants = session.allocate(len(constants) + 1)
        self._arena = session.allocate(program.arena_bytes + 1)
        session.upload("the constants", self._constants, constants)

    def _address(self, view: View) -> int:
        return (self._arena if view.buffer.data is None else self._constants) + view.offset

    def write(self, view: View, array: Array) -> None:
        self._session.upload("an input", self._address(view), emitter.raw_bytes([array]))

    def read(self, view: View) -> Array:
        return view.array(self._session.download("an output", self._address(view), view.size))

    def launch(self, op: Operator, launch: Launch) -> None:
        ports = (
            [
                [
                    tensors.Tensor(tensors.CODES[v.dtype], v.shape, v.strides, self._address(v))
                    for v in port
                ]
                for port in side
            ]
            for side in (launch.inputs, [[view] for view in launch.outputs])
        )
        encoded = b"".join(map(tensors.encode_ports, ports))
        encoded += attributes.encode(op.name, op.attributes, launch.attributes)
        self._session.request(Command.RUN, frames.text(op.name) + encoded)


def run(device: Device, program: Program, samples: Sequence[emitter.Sample]) -> list[list[Array]]:
    """Gives the outputs for each sample."""
    operators, results = (
        {each.operator: device.operator(each.operator) for each in program.launches},
        [],
    )
    with held_session(device) as session:
        loaded = _Loaded(session, program)
        for view, initial in program.states:
            loaded.write(view, np.asarray(initial.buffer.data))
        for sample in samples:
            for port, array in zip(program.inputs, sample, strict=True):
                loaded.write(port.view, array)
            for launch in program.launches:
                if not launch.guard or loaded.read(launch.guard):
                    loaded.launch(operators[launch.operator], launch)
            results.append([loaded.read(port.view) for port in program.outputs])
    return results


def supply(
    device: Device,
    name: str,
    inputs: Sequence[Value | None],
    options: Mapping[str, Any],
    dtypes: list[str | None],
) -> list[Value]:
    """A node for one of the device's operators. It gets those options that it declares."""
    try:
        op = device.operator(name)
        with held_session(device) as session:
            return _supply(session, op, inputs, options, dtypes)
    except LinkError:
        raise
    except TilecoreError as error:
        raise UnsupportedError(str(error)) from None


def _supply(
    session: Session,
    op: Operator,
    inputs: Sequence[Value | None],
    options: Mapping[str, Any],
    dtypes: list[str | None],
) -> list[Value]:
    def stand_in(value: Value) -> tensors.Tensor:
        if value.data is not None and value.count <= MOST_READ_IN_PLANNING:
            return upload(session, op.name, value.data, keep_strides=False)
        size = value.count * np.dtype(value.dtype).itemsize
        return tensors.Tensor(
            tensors.type_code(op.name, value.dtype), value.shape, None, session.allocate(size)
        )

    shares, blanks = (
        arguments.share_out(op, "input", inputs),
        arguments.blank_outputs(op, dtypes, ()),
    )
    if any(len(share) > 1 for share in blanks):
        raise TilecoreError(f"{op.name}: an output is a list")
    declared = [each for each in op.attributes if each.name in options]
    session.request(Command.FREE, frames.numbers(0))
    encoded = tensors.encode_ports(
        [[stand_in(value) for value in share if value] for share in shares]
    )
    encoded += tensors.encode_ports(blanks)
    encoded += attributes.encode(
        op.name, declared, {each.name: options[each.name] for each in declared}
    )
    reply = session.request(Command.INFER, frames.text(op.name) + encoded)
    inferred = [tensors.read_inferred(reply) for _ in dtypes]
    return make_several(
        "Supplied",
        inputs,
        [(tensors.numpy_type(each.type_code).name, each.shape) for each in inferred],
        name=op.name,
        ports=[len(share) for share in shares],
        attributes={each.name: attributes.typed(each, options[each.name]) for each in declared},
    )
