"""Signals to workers change only the time; those to the program act as without the runtime."""

from __future__ import annotations

import contextlib
import os
import random
import shlex
import signal
import subprocess
import time
from pathlib import Path

import support
from observe import Comparison, Observation, await_that, children_of, stat_of

Process = subprocess.Popen[bytes]
ENDLESS = ["1000000000", "1000"]


def await_workers(pid: int) -> None:
    await_that(lambda: any(stat_of(each)[:1] == ["R"] for each in children_of(pid)), "a worker")


def is_idle(pids: list[int]) -> bool:
    def ticks() -> list[list[str]]:
        return [stat_of(pid)[11:13] for pid in pids]

    before = ticks()
    time.sleep(0.3)
    return ticks() == before


@support.needs_back_end
class Signals(Comparison):
    def setUp(self) -> None:
        super().setUp()
        self.tour = str(self.compile(support.SAMPLES / "tour.c"))
        self.keyboard, terminal = os.openpty()
        self.terminal = os.ttyname(terminal)
        self.addCleanup(os.close, self.keyboard)
        self.addCleanup(os.close, terminal)

    def on_terminal(self, *words: str) -> list[str]:
        """A session's leader gains the first terminal that it opens."""
        return ["sh", "-c", f'exec "$@" <{self.terminal} 2>{self.terminal}', "sh", *words]

    def pester_workers(self, *signals: signal.Signals) -> None:
        command = [self.tour, "400", "1000"]
        rng, hit = random.Random(0), set()

        def pester(process: Process) -> None:
            while process.poll() is None:
                for worker in children_of(process.pid):
                    with contextlib.suppress(ProcessLookupError):
                        os.kill(worker, rng.choice(signals))
                        hit.add(worker)
                    time.sleep(rng.random() * 0.02)

        self.assert_same_and_adopts(
            self.watch(command, {}), lambda: self.watch(command, support.speculating(3), pester)
        )
        self.assertGreaterEqual(len(hit), 3)

    def test_killed_workers(self) -> None:
        self.pester_workers(signal.SIGKILL)

    def test_stopped_workers(self) -> None:
        self.pester_workers(signal.SIGSTOP)

    def test_workers_under_any_signal(self) -> None:
        self.pester_workers(*signal.Signals)

    def assert_ended_by(self, number: signal.Signals, run: Observation) -> None:
        self.assertEqual(run.status, -number)
        self.assertEqual(sorted(run.files), ["files", "files/input", "stderr", "stdout"])

    def test_killed_program_leaves_nothing(self) -> None:
        for stop_workers in (False, True):

            def kill(process: Process) -> None:
                await_workers(process.pid)
                for worker in children_of(process.pid) if stop_workers else []:
                    with contextlib.suppress(ProcessLookupError):
                        os.kill(worker, signal.SIGSTOP)
                process.kill()

            run = self.watch([self.tour, *ENDLESS], support.speculating(3), kill)
            self.assert_ended_by(signal.SIGKILL, run)

    def test_ctrl_c(self) -> None:
        def interrupt(process: Process) -> None:
            await_workers(process.pid)
            os.write(self.keyboard, b"\x03")

        command = self.on_terminal("env", "--default-signal", self.tour, *ENDLESS)
        self.assert_ended_by(signal.SIGINT, self.watch(command, support.speculating(3), interrupt))

    def test_ctrl_z_rests_the_workers_and_fg_goes_on(self) -> None:
        words = [self.tour, "1500", "1000"]
        script = f"{shlex.join(words)}; echo $? >stopped; read -r; fg >/dev/null"

        def suspend(shell: Process) -> None:
            await_that(lambda: children_of(shell.pid), "the program")
            (program,) = children_of(shell.pid)
            await_workers(program)
            os.write(self.keyboard, b"\x1a")
            await_that(Path(f"/proc/{shell.pid}/cwd/stopped").exists, "the shell's prompt")
            await_that(lambda: is_idle([program, *children_of(program)]), "all to rest")
            os.write(self.keyboard, b"\n")

        expected = self.watch(words, {})
        expected.files["files/stopped"] = b"%d\n" % (128 + signal.SIGTSTP)
        command = self.on_terminal("env", "--default-signal", "bash", "-mc", script)
        self.assert_same_and_adopts(
            expected, lambda: self.watch(command, support.speculating(3), suspend)
        )
