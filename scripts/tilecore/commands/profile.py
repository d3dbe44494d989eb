"""Run a program, and show where its operators spend their time."""

import argparse
import subprocess
import sys
import tempfile
from pathlib import Path

from tilecore import cycles, firmware, runner
from tilecore.errors import TilecoreError
from tilecore.files import write_all
from tilecore.lines import LineTable
from tilecore.options import add_configuration, variables
from tilecore.profiler import launches, log, model, roofline, summary, timeline


def add_arguments(parser: argparse.ArgumentParser) -> None:
    source = parser.add_mutually_exclusive_group(required=True)
    source.add_argument("app", nargs="?", type=Path, metavar="APP", help="a folder of C files")
    source.add_argument(
        "--log", type=Path, help="instead, the saved console of an image built with PROFILE=1"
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
    add_configuration(parser, timeout=600)


def _settings(options: argparse.Namespace) -> dict[str, object]:
    vlen = cycles.CORE_VLEN[options.core]
    if options.vlen not in (None, vlen):
        raise TilecoreError(f"{options.core} has a VLEN of {vlen}; choose another with --core")
    if not options.app.is_dir():
        raise TilecoreError(f"'{options.app}' is not a folder")
    events = {} if options.events is None else {"PROFILE_EVENTS": options.events}
    ours = {"APP": options.app.resolve(), "ARGS": options.args, "VLEN": vlen, "PROFILE": 1}
    return {**variables(options), **ours, **events}


def _boot(command: list[str], timeout: float) -> tuple[int, str]:
    """Returns the status and the console, and shows the program's own part of that."""
    console = bytearray()
    try:
        status = runner.run(
            [*command, "-serial", "stdio"], timeout, console.extend, subprocess.DEVNULL
        )
    except runner.RunError as error:
        raise TilecoreError(str(error)) from None
    finally:
        text = console.decode(errors="replace")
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


def run(options: argparse.Namespace) -> int:
    if options.output.exists() and not options.output.is_dir():
        raise TilecoreError(f"'{options.output}' is a file, and -o takes a folder")
    if options.log:
        events = log.parse(options.log.read_text(encoding="utf-8", errors="replace"))
        _show(options.output, events, _recorded_launches(events), None)
        return 0

    settings = _settings(options)
    image = Path(firmware.make("profile-tools", settings).removesuffix("\n"))
    command = firmware.qemu_command(settings)
    with tempfile.TemporaryDirectory() as folder:
        plugin = f"{firmware.plugin('segments')},dir={folder}"
        status, console = _boot([*command, "-plugin", plugin], options.timeout)
        if status:
            print(f"tilecore: the firmware exited with status {status}", file=sys.stderr)
        events = log.parse(console)
        recorded = _recorded_launches(events)
        prices = model.apply(options.core, Path(folder), LineTable(image), events, recorded)
    _show(options.output, events, recorded, prices)
    return int(status != 0)
