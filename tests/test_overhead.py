"""What preloading costs a program without markers. TIMED=1 runs these, on an idle machine."""

from __future__ import annotations

import os
import statistics
import time
import unittest
from collections.abc import Callable

import support


@unittest.skipUnless(os.environ.get("TIMED"), "timings need TIMED=1")
class Overhead(support.TestCase):
    needs_idle_machine = True

    def medians(self, measure: Callable[[dict[str, str]], float], runs: int) -> tuple[float, float]:
        """Without the library and with it, measured in turns."""
        pairs = [(measure({}), measure({"LD_PRELOAD": str(support.LIBRARY)})) for _ in range(runs)]
        plain, preloaded = (statistics.median(pair[k] for pair in pairs) for k in (0, 1))
        print(f"{self.id()}: {plain:.3f} without, {preloaded:.3f} with", flush=True)
        return plain, preloaded

    def test_start_up_milliseconds(self) -> None:
        def measure(env: dict[str, str]) -> float:
            began = time.perf_counter()
            self.command("/bin/true", env=env)
            return (time.perf_counter() - began) * 1e3

        plain, preloaded = self.medians(measure, 400)
        self.assertLess(preloaded - plain, 1)

    def test_malloc_and_free_nanoseconds(self) -> None:
        churn = self.compile(support.SAMPLES / "churn.c")
        plain, preloaded = self.medians(lambda e: int(self.command(churn, env=e).stdout) / 1e3, 21)
        self.assertLess(preloaded / plain, 1.03)
