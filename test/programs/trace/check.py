"""check.py FILE PID [CATEGORY:NAME]...: FILE is PID's trace, well nested, and has those events."""

import json
import sys
from collections import defaultdict
from decimal import Decimal
from pathlib import Path
from typing import Any

Event = dict[str, Any]


def end_of(event: Event) -> Decimal:
    return Decimal(event["ts"] + event["dur"])


def check_nesting(track: list[Event]) -> None:
    """No two events overlap in part, and each callback is inside a phase. A phase may be inside
    another loop's, as when process.exit() runs a second loop."""
    enclosing: list[Event] = []
    for event in sorted(track, key=lambda e: (e["ts"], -e["dur"], e["cat"] != "phase")):
        while enclosing and end_of(enclosing[-1]) <= event["ts"]:
            enclosing.pop()
        if event["cat"] == "callback":
            assert enclosing and enclosing[0]["cat"] == "phase", f"outside a phase: {event}"
        if enclosing:
            assert end_of(event) <= end_of(enclosing[-1]), f"{event} outlasts {enclosing[-1]}"
        enclosing.append(event)


def main(path: str, pid: str, *wanted: str) -> None:
    events: list[Event] = json.loads(Path(path).read_bytes().decode(), parse_float=Decimal)
    assert {event["pid"] for event in events} == {int(pid)}
    assert events[0]["name"] == "process_name"

    tracks = defaultdict(list)
    seen = set()
    for event in events:
        assert event["ph"] in ("M", "X"), event
        if event["ph"] == "X":
            tracks[event["tid"]].append(event)
            labels = [event["name"], *event.get("args", {}).values()]
            seen |= {f"{event['cat']}:{label}" for label in labels}
    for track in tracks.values():
        check_nesting(track)
    assert seen >= set(wanted), f"{set(wanted) - seen} are not among {seen}"


if __name__ == "__main__":
    main(*sys.argv[1:])
