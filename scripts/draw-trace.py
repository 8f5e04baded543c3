#!/usr/bin/env python3
"""Draws part of a trace from `bop run --trace` as SVG on stdout, with gnuplot."""

from __future__ import annotations

import argparse
import json
import subprocess
from pathlib import Path

# Okabe and Ito's palette, which colour-blind readers can tell apart.
COLOURS = {
    "run": "#0072b2",
    "run alone": "#999999",
    "fork": "#000000",
    "adopted": "#009e73",
    "cut short": "#e69f00",
    "discarded": "#d55e00",
}
AXES = """
set terminal svg size 900,220 font 'sans-serif,13' noenhanced background 'white'
set border 1
set tics nomirror
set ytics scale 0
set key below samplen 1
set xlabel 'milliseconds'
set style fill solid border rgb 'white'
"""


def script_for(trace: Path, start_ms: float, end_ms: float) -> str:
    events = json.loads(trace.read_text())["traceEvents"]
    lanes = sorted({int(event["tid"]) for event in events})
    names = [f"'worker {lane - 1}' {lane}" if lane > 1 else "'home' 1" for lane in lanes]
    lines = [AXES, f"set xrange [{start_ms}:{end_ms}]", f"set ytics ({', '.join(names)})"]
    lines.append(f"set yrange [{max(lanes, default=1) + 0.6}:0.4]")
    plots = []
    for index, (name, colour) in enumerate(COLOURS.items()):
        boxes = [
            f"{(e['ts'] + e['dur'] / 2) / 1000} {e['tid']} {e['dur'] / 2000} 0.4"
            for e in events
            if e["name"] == name and start_ms < (e["ts"] + e["dur"]) / 1000
            if e["ts"] / 1000 < end_ms
        ]
        if boxes:
            lines += [f"$boxes{index} << END", *boxes, "END"]
            plots.append(f"$boxes{index} with boxxyerror fillcolor rgb '{colour}' title '{name}'")
    if not plots:
        raise SystemExit(f"{trace} has nothing between {start_ms} and {end_ms} ms")
    return "\n".join([*lines, f"plot {', '.join(plots)}\n"])


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("trace", type=Path)
    parser.add_argument("start_ms", type=float)
    parser.add_argument("end_ms", type=float)
    options = parser.parse_args()
    script = script_for(options.trace, options.start_ms, options.end_ms)
    return subprocess.run(["gnuplot"], input=script.encode(), check=False).returncode


if __name__ == "__main__":
    raise SystemExit(main())
