"""timeline.py FILE SOURCE: checks the timeline of the case `repeats`, compiled from SOURCE."""

import json
import sys
from collections import Counter
from pathlib import Path

events = json.loads(Path(sys.argv[1]).read_text(encoding="utf-8"))["traceEvents"]
tracks = {event["args"]["name"]: event["tid"] for event in events if event["name"] == "thread_name"}
queued = [e for e in events if e["ph"] == "X" and e["tid"] == tracks["emu:0 async(3)"]]
assert Counter(event["cat"] for event in queued) == {"upload": 5, "launch": 5, "download": 5}
assert all(sys.argv[2] + ":" in event["args"]["line"] for event in queued)
assert all(event["dur"] > 0 for event in queued)
assert all(a["ts"] + a["dur"] <= b["ts"] + 0.01 for a, b in zip(queued, queued[1:], strict=False))
