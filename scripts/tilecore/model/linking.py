"""What a program asks of the library: the leanest operators that serve it, and room for plans."""

import itertools
import re

from tilecore.model.program import Launch, Program

# As in kernels/ops/int8/conv.c: from here up, a depthwise layer goes faster as a grouped one.
LARGE_MULTIPLIER = 32
# A vector holds VLEN / 8 outputs of a convolution, and only lanes left idle make it pay to put
# pixels there. These many leave none idle up to VLEN 1024, and few on a small core, up to VLEN 256.
WIDE_EVERYWHERE, WIDE_ON_SMALL_CORES = 128, 32

# A plan is kept as its differences from the last, which average 115 to 325 bytes in the tests'
# networks. Windows have the most, and the first plan has none before it.
PLAN_BYTES, WINDOW_PLAN_BYTES, FIRST_PLAN_BYTES = 280, 380, 200
# Keeping a plan replays all the differences before it, so a sequence's start-up is quadratic.
LONGEST_SEQUENCE = 256
WINDOWS = {"QConv", "QDepthwiseConv", "Conv", "Attention"}
WITHOUT_WORKSPACE = {"Dequantize", "Pad", "Concat", "Transpose", "Gather", "Chain"}


def _narrowest(launch: Launch) -> tuple[str, str]:
    """The operator for a build for size, and for any other."""
    general = re.sub(r"(?<=.)(?=[A-Z][a-z])|(?<=[a-z])(?=[A-Z])", "_", launch.operator).lower()
    weighted = general in ("q_conv", "q_depthwise_conv", "q_fully_connected")
    if not weighted or "w_zero_point" in launch.attributes:
        return general, general
    x, w = launch.inputs[0][0], launch.inputs[1][0]
    channels, outputs = x.shape[-1], w.shape[-1]
    if general == "q_fully_connected":
        name = f"{general}_short" if x.count == channels else general
        return name, name
    if general == "q_depthwise_conv":
        plain = channels > 1 and outputs < LARGE_MULTIPLIER * channels
        name = f"{general}_plain" if plain else general
        return name, name
    depth = w.shape[2]
    if depth == 1 and (channels > 1 or outputs == 1):
        return general, general
    in_a_group, wide, mixing = outputs * depth // channels, f"{general}_wide", f"{general}_mixing"
    if depth < channels or in_a_group % WIDE_EVERYWHERE == 0:  # Groups never go by pixels.
        return wide, wide
    return wide if in_a_group >= WIDE_ON_SMALL_CORES else mixing, mixing


def operator(launch: Launch) -> str:
    """The C expression for its operator's address."""
    small, fast = (f"&tc_op_{name}" for name in _narrowest(launch))
    return small if small == fast else f"FOR_SIZE({small}, {fast})"


def may_need_workspace(program: Program) -> bool:
    return any(
        launch.supplied or not (launch.operator[0] == "Q" or launch.operator in WITHOUT_WORKSPACE)
        for launch in program.launches
    )


def segments(program: Program) -> list[list[Launch]]:
    """Each is a tc_sequence, whose launches share a guard."""
    runs = [list(run) for _, run in itertools.groupby(program.launches, lambda each: each.guard)]
    starts = ((run, at) for run in runs for at in range(0, len(run), LONGEST_SEQUENCE))
    return [run[at : at + LONGEST_SEQUENCE] for run, at in starts] or [[]]


def plan_room(program: Program) -> int:
    """Bytes that are enough for the plans on every device that the tests try."""
    return FIRST_PLAN_BYTES * len(segments(program)) + sum(
        WINDOW_PLAN_BYTES if launch.operator in WINDOWS else PLAN_BYTES
        for launch in program.launches
    )
