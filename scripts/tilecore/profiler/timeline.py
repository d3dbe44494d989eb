"""The timeline, with a track for each hart. A cycle shows as a nanosecond."""

import json
from collections.abc import Iterator
from typing import NamedTuple

from perfetto.protos.perfetto.trace.perfetto_trace_pb2 import (
    Trace,
    TracePacket,
    TrackDescriptor,
    TrackEvent,
)

from tilecore.profiler.launches import Launch, Span, stage_of
from tilecore.profiler.log import VERSION, Log

_WAITS = {"W": "wait for copies", "S": "barrier"}


class Slice(NamedTuple):
    name: str
    start: int  # in whole cycles, so that slices nest exactly
    end: int
    bytes_moved: int
    inner: list["Slice"]


def _stage(span: Span) -> Slice:
    event = span.event
    name = _WAITS.get(event.kind, stage_of(event))
    moved = max(event.first, event.second) if event.kind in "IO" else 0
    return Slice(name, round(span.start), round(span.end), moved, [])


def _blocks(spans: list[Span]) -> Iterator[Slice]:
    starts = [number for number, span in enumerate(spans) if span.event.kind == "B"]
    for first, after in zip(starts, [*starts[1:], len(spans)], strict=False):
        stages = [_stage(span) for span in spans[first:after] if span.event.kind != "E"]
        shown = [stage for stage in stages if stage.end > stage.start]
        yield Slice(f"block {spans[first].event.first}", stages[0].start, stages[-1].end, 0, shown)


def tracks(log: Log, launches: list[Launch]) -> dict[int, list[Slice]]:
    """By hart: launches, which hold blocks, which hold stages."""
    by_hart: dict[int, list[Slice]] = {hart.number: [] for hart in log.harts}
    for launch in launches:
        for hart, spans in launch.spans.items():
            start, end = round(launch.start), round(launch.end)
            by_hart[hart].append(Slice(launch.operator, start, end, 0, list(_blocks(spans))))
    return by_hart


def _json_events(hart: int, slices: list[Slice]) -> Iterator[dict[str, object]]:
    for name, start, end, moved, inner in slices:
        place = {"pid": 1, "tid": hart + 1, "ts": start / 1000, "dur": (end - start) / 1000}
        yield {"ph": "X", "name": name, **place, "args": {"bytes": moved} if moved else {}}
        yield from _json_events(hart, inner)


def as_json(by_hart: dict[int, list[Slice]]) -> bytes:
    """In the Trace Event format."""
    events: list[dict[str, object]] = []
    for hart, slices in by_hart.items():
        name = {"name": f"hart {hart}"}
        events.append({"ph": "M", "name": "thread_name", "pid": 1, "tid": hart + 1, "args": name})
        events.extend(_json_events(hart, slices))
    trace = {"traceEvents": events, "displayTimeUnit": "ns", "otherData": {"tilecore": VERSION}}
    return json.dumps(trace).encode()


def _packets(track: int, slices: list[Slice]) -> Iterator[TracePacket]:
    for name, start, end, moved, inner in slices:
        begin = TrackEvent(type=TrackEvent.TYPE_SLICE_BEGIN, track_uuid=track, name=name)
        if moved:
            begin.debug_annotations.add(name="bytes", uint_value=moved)
        yield TracePacket(timestamp=start, track_event=begin)
        yield from _packets(track, inner)
        finish = TrackEvent(type=TrackEvent.TYPE_SLICE_END, track_uuid=track)
        yield TracePacket(timestamp=end, track_event=finish)


def as_protobuf(by_hart: dict[int, list[Slice]]) -> bytes:
    """In Perfetto's own format."""
    trace = Trace()
    for hart, slices in by_hart.items():
        trace.packet.add(track_descriptor=TrackDescriptor(uuid=hart + 1, name=f"hart {hart}"))
        trace.packet.extend(_packets(hart + 1, slices))
    for packet in trace.packet:
        packet.trusted_packet_sequence_id = 1
    return bytes(trace.SerializeToString())
