"""bop run --trace: the timeline, and the command as the program's parent."""

from __future__ import annotations

import json
import os
import signal
import subprocess
from typing import Any

import support
from support import BOP

TRACED = (BOP, "run", "--trace", "trace.json")


class Tracing(support.TestCase):
    def events(self) -> list[dict[str, Any]]:
        return list(json.loads((self.folder / "trace.json").read_text())["traceEvents"])


class Timeline(Tracing):
    needs_idle_machine = True

    def test_lanes_show_what_became_of_each_task(self) -> None:
        if not support.HAS_BACK_END or len(os.sched_getaffinity(0)) < 2:
            self.skipTest("speculation needs a back end and two cores")
        program = self.compile(support.SAMPLES / "two-loops.c")
        expected = {("home", "fork"), ("home", "run"), ("home", "run alone")}
        expected |= {("worker 1", fate) for fate in ("adopted", "cut short", "discarded")}
        seen: set[tuple[str, str]] = set()
        for _ in range(10):  # which tasks are cut short is a matter of timing
            self.command(*TRACED, "--workers", "1", program)
            events = self.events()
            lanes = {e["tid"]: e["args"]["name"] for e in events if e["ph"] == "M"}
            slices = [e for e in events if e["ph"] == "X"]
            seen |= {(lanes[e["tid"]], e["name"]) for e in slices}
            if seen == expected:
                break
        self.assertEqual(seen, expected)
        self.assertEqual(len({e["args"]["region"] for e in slices}), 2)
        for lane in lanes:
            spans = sorted((e["ts"], e["ts"] + e["dur"]) for e in slices if e["tid"] == lane)
            for (_, end), (start, _) in zip(spans, spans[1:]):
                self.assertLessEqual(end, start + 0.001, "a viewer drops slices that overlap")


class Parent(Tracing):
    def test_streams_and_status_are_the_programs(self) -> None:
        finished = self.command(*TRACED, "sh", "-c", "cat; exit 3", stdin=b"in", status=3)
        self.assertEqual((finished.stdout, finished.stderr), (b"in", b""))
        self.assertEqual(self.events(), [])

    def test_program_inherits_no_descriptor_or_blocked_signal(self) -> None:
        for words in (("ls", "/proc/self/fd"), ("grep", "^Sig[BI]", "/proc/self/status")):
            self.assertEqual(self.command(*TRACED, *words).stdout, self.command(*words).stdout)

    def signal_command(self, script: str, number: signal.Signals) -> int:
        with subprocess.Popen(
            [*TRACED, "bash", "-c", f"{script}; echo; while :; do read -t 0.05; done"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            cwd=self.folder,
            env=support.environment(),
        ) as command:
            assert command.stdout
            command.stdout.readline()
            command.send_signal(number)
            try:
                command.stdout.read()  # ends when the program has
                return command.wait(support.TIME_LIMIT_SECONDS)
            finally:
                command.kill()

    def test_signal_reaches_the_programs_handler(self) -> None:
        self.assertEqual(self.signal_command("trap 'exit 7' USR1", signal.SIGUSR1), 7)

    def test_command_writes_the_trace_and_dies_of_the_programs_signal(self) -> None:
        self.assertEqual(self.signal_command(":", signal.SIGTERM), -signal.SIGTERM)
        self.assertEqual(self.events(), [])

    def test_program_dies_with_the_command(self) -> None:
        self.assertEqual(self.signal_command(":", signal.SIGKILL), -signal.SIGKILL)

    def test_trace_that_cannot_be_written_is_an_error(self) -> None:
        finished = self.command(BOP, "run", "--trace", "/dev/full", "true", status=1)
        self.assert_one_line(finished.stderr, "/dev/full", "No space left")
