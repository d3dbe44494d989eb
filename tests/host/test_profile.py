"""`tilecore profile`, on a program whose figures follow from its source."""

import array
import json
import re
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import pytest
from perfetto.protos.perfetto.trace.perfetto_trace_pb2 import Trace, TrackEvent

from cache_walks import STRAY_MISSES, WALKER, WALKS
from support import ROOT, build_unchecked, make
from tilecore import cli, cycles, firmware
from tilecore.profiler import model

APP = ROOT / "tests/programs/profiled"
TENSOR_BYTES, TILE_BYTES = 65536, 4096


@pytest.fixture(scope="module", autouse=True)
def _unchecked():
    """The profiler refuses a checked build, which `make test CHECK=1` would ask for."""
    with pytest.MonkeyPatch.context() as patch:
        build_unchecked(patch)
        yield


def profile(*words):
    return subprocess.run(
        [Path(sys.executable).with_name("tilecore"), "profile", *map(str, words)],
        capture_output=True,
        text=True,
        check=False,
    )


def tables(text):
    """By the first heading, then by the first cell of a row, then by heading."""
    found = {}
    for block in text.strip().split("\n\n"):
        heads, *rows = (re.split(r" {2,}", line) for line in block.splitlines())
        found[heads[0]] = {row[0]: dict(zip(heads, map(figure, row), strict=False)) for row in rows}
    return found


def figure(cell):
    return float(re.sub("[,%]", "", cell)) if re.fullmatch(r"[\d,.]+%?", cell) else cell


def profile_tables(*words):
    done = profile(*words)
    assert done.returncode == 0, done.stdout + done.stderr
    return tables(done.stdout)


@pytest.fixture(scope="module")
def staged(tmp_path_factory):
    folder = tmp_path_factory.mktemp("profile")
    return profile_tables(APP, "--harts", 4, "-o", folder), folder


def test_counts_and_bounds(staged):
    operators = staged[0]["operator"]
    columns = ["calls", "blocks", "bytes in", "bytes out", "peak local", "bound by"]
    light, heavy = ([operators[name][c] for c in columns] for name in ("Light", "Heavy<&>"))
    assert light == [3, 12, 3 * TENSOR_BYTES, 3 * TENSOR_BYTES, TILE_BYTES, "copying"]
    assert heavy == [1, 4, TENSOR_BYTES, TENSOR_BYTES, TILE_BYTES, "arithmetic"]


def test_an_uneven_launch_shows_as_waiting(staged):
    found = staged[0]
    assert found["operator"]["Light"]["balance"] == 100
    assert 25 <= found["operator"]["Uneven"]["balance"] <= 27
    split = found["cycles, all harts"]["Uneven"]
    assert split["waiting"] == pytest.approx(3 * split["Compute"], rel=0.05)
    # The loop is 5000 rounds of eight additions, a count and a branch.
    assert 50000 <= found["instructions, all harts"]["Uneven"]["Compute"] <= 52000
    assert max(found["hart"], key=lambda hart: found["hart"][hart]["busy cycles"]) == "1"
    line = (APP / "main.c").read_text().partition("the hot line")[0].count("\n") + 1
    assert f"{APP.relative_to(ROOT)}/main.c:{line}" in found["hottest lines"]


def perfetto_slices(path):
    """Each slice as its track's name, the names of the slices around it, its times and bytes."""
    names, stacks, times = {}, {}, {}
    for packet in Trace.FromString(path.read_bytes()).packet:
        assert packet.trusted_packet_sequence_id
        if packet.HasField("track_descriptor"):
            names[packet.track_descriptor.uuid] = packet.track_descriptor.name
            continue
        event, track = packet.track_event, names[packet.track_event.track_uuid]
        assert packet.timestamp >= times.get(track, 0)
        times[track] = packet.timestamp
        stack = stacks.setdefault(track, [])
        if event.type == TrackEvent.TYPE_SLICE_BEGIN:
            moved = sum(note.uint_value for note in event.debug_annotations if note.name == "bytes")
            stack.append((event.name, packet.timestamp, moved))
        else:
            assert event.type == TrackEvent.TYPE_SLICE_END
            yield (
                track,
                [entry[0] for entry in stack],
                stack[-1][1],
                packet.timestamp,
                stack.pop()[2],
            )
    assert not any(stacks.values())


def test_timeline(staged):
    found, folder = staged
    slices = list(perfetto_slices(folder / "timeline.pftrace"))
    assert {track for track, *_ in slices} == {f"hart {hart}" for hart in range(4)}
    copies = [s for s in slices if s[1] == ["Heavy<&>", "block 2", "CopyIn"]]
    assert [(s[0], s[4]) for s in copies] == [("hart 2", TILE_BYTES)] * 4
    total = sum(operator["cycles"] for operator in found["operator"].values())
    assert max(end for *_, end, _ in slices) == pytest.approx(total, abs=2)

    events = json.loads((folder / "timeline.json").read_text())["traceEvents"]
    same = [
        (f"hart {e['tid'] - 1}", e["name"], round(e["ts"] * 1000), round(e["dur"] * 1000))
        for e in events
        if e["ph"] == "X"
    ]
    assert sorted(same) == sorted((s[0], s[1][-1], s[2], s[3] - s[2]) for s in slices)


def test_roofline(staged):
    picture = ElementTree.parse(staged[1] / "roofline.svg").getroot()
    assert {"Heavy<&>: arithmetic", "Light: copying"} <= {element.text for element in picture}


def test_figures_agree_with_one_replay_of_the_unprofiled_image(staged, tmp_path):
    command = firmware.qemu_command({"APP": APP, "HARTS": 4, "VLEN": 256})
    firmware.run([*command, "-plugin", f"{firmware.plugin('regions')},dir={tmp_path}"], 120)
    for name, regions in [("Light", [0, 1, 2]), ("Heavy<&>", [3])]:
        # A worker's recording also has what the timing adds: spare wake-ups, and the launch before.
        recordings = [
            (tmp_path / f"{r}.{hart}").read_bytes() for r in regions for hart in (1, 2, 3)
        ]
        opcodes, calls = array.array("I", min(recordings, key=len)), len(regions)
        whole = cycles.modelled_cycles("spacemit-x60", opcodes, cycles.disassemble(opcodes))
        assert staged[0]["operator"][name]["cycles"] == pytest.approx(calls * whole, rel=0.1)
        counted = staged[0]["instructions, all harts"][name]["total"]
        # The recording also has the scheduler's work before and after the worker's block.
        assert 0 <= len(opcodes) - counted / (4 * calls) <= 250


@pytest.mark.parametrize("harts", [1, 5])
def test_misses_by_operator_and_line(tmp_path, monkeypatch, capsys, harts):
    monkeypatch.setattr(model, "MOST_REPLAYS", 1)  # which misses do not depend on
    arguments = ["profile", str(WALKER), f"--harts={harts}", f"-o{tmp_path}"]
    monkeypatch.setattr(sys, "argv", ["", *arguments])
    assert cli.main() == 0
    text = capsys.readouterr().out
    operators = tables(text)["the K1's caches, all harts"]
    for name, (l1, l2, _) in WALKS.items():
        # Each hart has an L1. What fits an L2 is fetched once for each four harts, which share one.
        fetches = harts if name in ("FitsNeither", "Writes", "SeventeenInASet") else -(-harts // 4)
        assert 0 <= operators[name]["L1 misses"] - harts * l1 <= harts * STRAY_MISSES
        assert 0 <= operators[name]["L2 misses"] - fetches * l2 <= harts * STRAY_MISSES

    source = (WALKER / "main.c").read_text()
    for name, comment in [("FitsNeither", "the load"), ("Writes", "the store")]:
        line = source.partition(comment)[0].count("\n") + 1
        misses = f"{harts * WALKS[name][0]:,}"
        assert re.search(rf"main.c:{line} +{name} +[\d,]+ +{misses} +{misses} ", text)


def test_views_count_as_their_tensors(tmp_path):
    found = profile_tables(ROOT / "examples/div_custom", "--copy", "direct", "-o", tmp_path)
    (div,) = found["operator"].values()
    assert (div["bytes in"], div["bytes out"]) == (65536, 32768)
    assert found["cycles, all harts"][div["operator"]]["CopyIn"] == 0


def test_scaling_stands_in_for_replay(staged, tmp_path, monkeypatch, capsys):
    monkeypatch.setattr(model, "MOST_REPLAYS", 12)
    monkeypatch.setattr(sys, "argv", ["", "profile", str(APP), "--harts=4", f"-o{tmp_path}"])
    assert cli.main() == 0
    text = capsys.readouterr().out
    assert "the rest are scaled" in text
    for name, scaled in tables(text)["operator"].items():
        assert scaled["cycles"] == pytest.approx(staged[0]["operator"][name]["cycles"], rel=0.25)


def test_a_boards_log_with_dropped_events(tmp_path):
    console = make("run", APP=APP, PROFILE=1, PROFILE_EVENTS=50, HARTS=4, ARGS=9).stdout
    saved = tmp_path / "console.txt"
    # As a serial terminal saves it: noise first, a time on each line, and CR LF.
    lines = (f"[12:00:01] {line}\r\n" for line in console.splitlines())
    saved.write_bytes(b"\xff\0" + "".join(lines).encode())
    done = profile("--log", saved, "-o", tmp_path)
    assert "Cycles by the board's counter" in done.stdout, done.stderr
    assert "events were dropped, so only the first 2 launches" in done.stdout
    light = tables(done.stdout)["operator"]["Light"]
    assert light["bytes in"] == 2 * TENSOR_BYTES and light["cycles"] > 0
    assert list(perfetto_slices(tmp_path / "timeline.pftrace"))

    for damaged, complaint in [
        (console[: console.rindex("#tc hart")], "lines of the profile are missing"),
        (console.replace("#tc C ", "#tc C x", 1), "is damaged"),
        (console.replace("profile 1", "profile 2"), "version 1"),
        ("", "PROFILE=1"),
    ]:
        saved.write_text(damaged)
        done = profile("--log", saved, "-o", tmp_path / "unused")
        assert done.returncode == 1 and complaint in done.stderr
    assert not (tmp_path / "unused").exists()


@pytest.mark.parametrize(
    ("words", "complaint"),
    [
        ([APP / "nothing"], "is not a folder"),
        ([APP, "--vlen", 128], "has a VLEN of 256"),
        ([APP, "--check"], "would measure the checker"),
        ([APP, "--events", 0], "must be from 1"),
        ([APP, "--events", 5, "--harts", 4], "raise --events"),
        ([APP, "-o", APP / "main.c"], "takes a folder"),
    ],
)
def test_refusals(words, complaint):
    done = profile(*words)
    assert done.returncode == 1 and complaint in done.stderr


def test_a_normal_image_holds_nothing_of_the_profiler_or_the_checker(tmp_path):
    assert make("image", APP=APP, OUT=tmp_path / "normal.elf").returncode == 0
    assert make("image", APP=APP, PROFILE=1, OUT=tmp_path / "profiled.elf").returncode == 0
    assert not re.search(b"#tc |CHECK FAILED", (tmp_path / "normal.bin").read_bytes())
    assert b"#tc " in (tmp_path / "profiled.bin").read_bytes()
