"""Programs must give their sequential result under BOP_CHAOS, with 1, 3 and 7 workers.

A failure names its seed. CHAOS=NUMBER shifts all seeds, SEEDS=FIRST:END chooses the generated
programs, and FULL=1 takes every program in programs/ instead of a sample.
"""

from __future__ import annotations

import os
import subprocess
import unittest
import zlib
from dataclasses import replace

import support
import test_programs

WORKERS = (1, 3, 7)
SAMPLE_ONE_IN = 4
MOST_RUNS = 12  # chaos may stop every worker before it has anything to give


@support.needs_back_end
class Chaotic(test_programs.Program):
    def id(self) -> str:
        return f"chaos/{self.name} [{self.variant.name}]"

    def check(self) -> None:
        self.build_libraries()
        command = self.build()
        expected = self.reference(command)
        first = zlib.crc32(self.name.encode()) + int(os.environ.get("CHAOS", "0"))
        for seed in range(first, first + MOST_RUNS):
            try:
                run = self.observe(command, speculative=True, BOP_CHAOS=str(seed))
                self.assert_same(expected, run, "under chaos")
            except (AssertionError, subprocess.TimeoutExpired) as error:
                raise AssertionError(f"BOP_CHAOS={seed}: {error}") from None
            if self.directives.adoption is None or run.stats.get("adopted"):
                return
        self.fail(f"no work was adopted in {MOST_RUNS} runs")


def load_tests(*_: object) -> unittest.TestSuite:
    written = test_programs.written()[:: 1 if os.environ.get("FULL") else SAMPLE_ONE_IN]
    builds = [test_programs.DEFAULT]
    builds += [each for each in test_programs.OTHER_VARIANTS if each.env == builds[0].env]
    suite = unittest.TestSuite()
    for name, text in written + test_programs.generated("20:50"):
        choice = zlib.crc32(name.encode())
        build, workers = builds[choice % len(builds)], WORKERS[choice // len(builds) % len(WORKERS)]
        env = {"BOP_WORKERS": str(workers)}
        test = Chaotic(name, text, replace(build, name=f"{build.name}, {workers}", env=env))
        if test.directives.bears_chaos:
            suite.addTest(test)
    return suite
