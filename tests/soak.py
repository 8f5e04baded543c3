#!/usr/bin/env python3
"""Runs samples/tour.c for a long time. Memory, mappings and adoption must stay flat.

Adoption shows as instances for each second of home's processor time. BOP_BUILD names the build
tree, if it is not the source tree.
"""

from __future__ import annotations

import argparse
import contextlib
import os
import re
import statistics
import subprocess
import sys
import time
from pathlib import Path
from typing import IO

import support
from observe import children_of, stat_of

WINDOWS = 12
INSTANCE_MICROSECONDS = "1000"
TOLERANCE = 1.2
Sample = dict[str, float]


def footprint(pid: int) -> tuple[float, int]:
    """Resident MiB and mappings; none for a worker that has just ended."""
    with contextlib.suppress(FileNotFoundError, ProcessLookupError, IndexError):
        kib = re.findall(r"VmRSS:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())[0]
        return int(kib) / 1024, Path(f"/proc/{pid}/maps").read_text().count("\n")
    return 0, 0


def processor_seconds(pid: int) -> float:
    return sum(map(int, stat_of(pid)[11:13])) / os.sysconf("SC_CLK_TCK")


def sample(pid: int, output: IO[bytes], seconds: float) -> Sample:
    began, used, instances = time.monotonic(), processor_seconds(pid), 0
    while time.monotonic() - began < seconds:
        chunk = os.read(output.fileno(), 1 << 16)
        if not chunk:
            sys.exit("the program has ended early")
        instances += chunk.count(b"\n")
    home, workers = footprint(pid), [footprint(each) for each in children_of(pid)]
    return {
        "home MiB": home[0],
        "home mappings": home[1],
        "workers MiB": sum(each[0] for each in workers),
        "workers mappings": sum(each[1] for each in workers),
        "home us/instance": (processor_seconds(pid) - used) * 1e6 / instances,
        "wall us/instance": (time.monotonic() - began) * 1e6 / instances,
    }


class Soak(support.TestCase):
    def measure(self, env: dict[str, str], windows: int, seconds: float) -> list[Sample]:
        with subprocess.Popen(
            [self.compile(support.SAMPLES / "tour.c"), str(2**62), INSTANCE_MICROSECONDS],
            stdout=subprocess.PIPE,
            cwd=self.folder,
            env=support.environment(env),
        ) as process:
            assert process.stdout
            try:
                samples = []
                for _ in range(windows):
                    samples.append(sample(process.pid, process.stdout, seconds))
                    print(", ".join(f"{v:.1f} {name}" for name, v in samples[-1].items()))
                return samples
            finally:
                process.kill()

    def complaints(self, seconds: float) -> list[str]:
        print("Without the runtime:")
        (alone,) = self.measure({}, 1, 2)
        print("With it:")
        # The default policy would end the workers on a busy machine.
        env = {"LD_PRELOAD": str(support.LIBRARY), "BOP_POLICY": "always"}
        samples = self.measure(env, WINDOWS, seconds / WINDOWS)
        third, found = WINDOWS // 3, []
        for name in alone:
            # The first window is the warm-up.
            early = max(each[name] for each in samples[1 : third + 1])
            late = statistics.median(each[name] for each in samples[-third:])
            if late > early * TOLERANCE:
                found.append(f"{name} grew from {early:.1f} to {late:.1f}")
            if name == "home us/instance" and late * TOLERANCE > alone[name]:
                found.append("too little work is adopted")
        return found


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("seconds", nargs="?", type=float, default=600)
    seconds = parser.parse_args().seconds
    soak = Soak()
    soak.setUp()
    try:
        complaints = soak.complaints(seconds)
    finally:
        soak.doCleanups()
    print("\n".join(complaints) or "flat")
    return 1 if complaints else 0


if __name__ == "__main__":
    sys.exit(main())
