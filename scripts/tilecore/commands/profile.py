"""Run a program or a model, and show where its operators spend their time."""

import argparse
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

from tilecore import cycles, firmware, runner
from tilecore.errors import TilecoreError
from tilecore.files import write_all
from tilecore.lines import LineTable
from tilecore.model.options import add_model_options
from tilecore.options import add_configuration, variables
from tilecore.profiler import launches, log, model, roofline, summary, timeline


def add_arguments(parser: argparse.ArgumentParser) -> None:
    source = parser.add_mutually_exclusive_group(required=True)
    source.add_argument(
        "app", nargs="?", type=Path, metavar="APP", help="a folder of C files, or a model file"
    )
    source.add_argument(
        "--log", type=Path, help="instead, the saved console of an image built with PROFILE=1"
    )
    parser.add_argument(
        "inputs",
        nargs="*",
        metavar="IN.npy",
        type=Path,
        help="a model's inputs (default: random ones)",
    )
    parser.add_argument("--args", default="", help="the program's arguments")
    parser.add_argument(
        "--core",
        choices=cycles.CORE_VLEN,
        default="spacemit-x60",
        help="the core to model, which sets VLEN (default %(default)s)",
    )
    parser.add_argument("--events", type=int, help="how many each hart keeps (default 65536)")
    parser.add_argument(
        "-o",
        "--output",
        type=Path,
        default=Path("profile"),
        metavar="DIR",
        help="where the timeline and the roofline go (default %(default)s)",
    )
    add_model_options(parser)
    add_configuration(parser, timeout=600)


def _settings(options: argparse.Namespace) -> dict[str, object]:
    vlen = cycles.CORE_VLEN[options.core]
    if options.vlen not in (None, vlen):
        raise TilecoreError(f"{options.core} has a VLEN of {vlen}; choose another with --core")
    if not options.app.exists():
        raise TilecoreError(f"'{options.app}' is not a folder, nor a model")
    events = {} if options.events is None else {"PROFILE_EVENTS": options.events}
    ours = {"APP": options.app.resolve(), "ARGS": options.args, "VLEN": vlen, "PROFILE": 1}
    return {**variables(options), **ours, **events}


def _boot(command: list[str], timeout: float, quiet: bool) -> tuple[int, str]:
    """Returns the status and the console, and shows the program's own part of that."""
    console, status = bytearray(), 1
    try:
        status = runner.run(
            [*command, "-serial", "stdio"], timeout, console.extend, subprocess.DEVNULL
        )
    except runner.RunError as error:
        raise TilecoreError(str(error)) from None
    finally:
        text = console.decode(errors="replace")
        if status or not quiet:
            print(text.partition(f"\n{log.LEAD}profile ")[0], flush=True)
    return status, text


def _recorded_launches(events: log.Log) -> list[launches.Launch]:
    if recorded := launches.assemble(events):
        return recorded
    if any(hart.dropped for hart in events.harts):
        raise TilecoreError(
            "events were dropped in the first launch; raise --events (PROFILE_EVENTS)"
        )
    raise TilecoreError("the program launched no operator")


def _show(
    folder: Path, events: log.Log, recorded: list[launches.Launch], prices: model.Model | None
) -> None:
    launches.lay_out(recorded)
    operators = summary.by_operator(recorded)
    tracks = timeline.tracks(events, recorded)
    files = {
        "timeline.pftrace": timeline.as_protobuf(tracks),
        "timeline.json": timeline.as_json(tracks),
    }
    if prices:
        files["roofline.svg"] = roofline.render(operators, prices).encode()
    folder.mkdir(parents=True, exist_ok=True)
    write_all((folder / name, content) for name, content in files.items())
    print("\n".join(summary.text(events, operators, prices)))
    print(f"\nWrote {', '.join(files)} to {folder}")


class _Recording(NamedTuple):
    status: int
    console: str
    events: log.Log
    launches: list[launches.Launch]
    prices: model.Model


def _record(
    options: argparse.Namespace, settings: dict[str, object], quiet: bool = False
) -> _Recording:
    image = Path(firmware.make("profile-tools", settings).removesuffix("\n"))
    command = firmware.qemu_command(settings)
    with tempfile.TemporaryDirectory() as folder:
        plugin = f"{firmware.plugin('segments')},dir={folder}"
        status, console = _boot([*command, "-plugin", plugin], options.timeout, quiet)
        if status:
            print(f"tilecore: the firmware exited with status {status}", file=sys.stderr)
        events = log.parse(console)
        recorded = _recorded_launches(events)
        prices = model.apply(options.core, Path(folder), LineTable(image), events, recorded)
    return _Recording(status, console, events, recorded, prices)


def _profile_model(options: argparse.Namespace, settings: dict[str, object]) -> int:
    from tilecore.model import emitter, execution, profiling, report
    from tilecore.model.request import Request

    request = Request(options.app, options, settings)
    program = profiling.with_guards_as_outputs(request.settle(options.inputs))
    request.make_up_sample()
    with execution.scratch_project(request.project(program, to_file=True)) as app:
        found = _record(options, request.settings(program) | {"APP": app}, quiet=True)
        if found.status:
            return 1
        result = execution.parse(
            program, len(request.samples), found.console, app / emitter.OUTPUT_FILE
        )
    _show(options.output, found.events, found.launches, found.prices)
    owners = zip(profiling.layers_launched(program, result.outputs), found.launches, strict=False)
    print(
        "",
        *report.times(
            (layer, launch.operator, launch.end - launch.start) for layer, launch in owners
        ),
        sep="\n",
    )
    return 0


def run(options: argparse.Namespace) -> int:
    if options.output.exists() and not options.output.is_dir():
        raise TilecoreError(f"'{options.output}' is a file, and -o takes a folder")
    is_model = options.app and options.app.is_file()
    if not is_model and (
        options.inputs or options.shape or options.dim or options.stream or options.operators
    ):
        raise TilecoreError("inputs, --shape, --dim, --stream and --app are for a model's file")
    if options.log:
        events = log.parse(options.log.read_text(encoding="utf-8", errors="replace"))
        _show(options.output, events, _recorded_launches(events), None)
        return 0
    if is_model:
        return _profile_model(options, _settings(options))
    found = _record(options, _settings(options))
    _show(options.output, found.events, found.launches, found.prices)
    return int(found.status != 0)
