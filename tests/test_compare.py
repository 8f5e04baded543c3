"""bop compare, and through it the timing and reporting that bop bench shares."""

from __future__ import annotations

import contextlib
import json
import os
import signal
import subprocess
from typing import Any

import support
from support import BOP

SPECULATIVE = '[ "$BOP_WORKERS" != 0 ]'


class Compare(support.TestCase):
    def report(self, script: str, stdin: bytes = b"", status: int = 0) -> Any:
        words = ["--json", "--rounds=3", "sh", "-c", script]
        return json.loads(self.command(BOP, "compare", *words, stdin=stdin, status=status).stdout)

    def on_terminal(self, **env: str) -> bytes:
        ours, theirs = os.openpty()
        subprocess.run(
            [BOP, "compare", "--rounds=1", "cat"],
            stdin=theirs,
            stdout=theirs,
            stderr=theirs,
            env=support.environment({"TERM": "xterm", **env}),
            timeout=support.TIME_LIMIT_SECONDS,
            check=True,
        )
        os.close(theirs)
        shown = b""
        with contextlib.suppress(OSError):  # a terminal's end of file is EIO
            while block := os.read(ours, 4096):
                shown += block
        os.close(ours)
        return shown

    def test_marked_program_is_identical_and_counted(self) -> None:
        program = self.compile(support.SAMPLES / "loop.c")
        words = ["--rounds=1", "--workers=1", "--policy=always"]
        output = self.command(BOP, "compare", *words, program).stdout.decode()
        self.assertIn("Output and exit status were identical.", output)
        self.assertRegex(output, r"speculative .* \d+%  identical")

    def test_runs_alternate_and_get_the_same_stdin(self) -> None:
        self.report(f"{SPECULATIVE}; echo $? $(cat) $(stat -Lc %F /dev/stdin) >>log", stdin=b"in")
        self.assertEqual((self.folder / "log").read_text(), "1 in fifo\n0 in fifo\n" * 3)

    def test_file_on_stdin_stays_a_file(self) -> None:
        self.write("input", "in")
        script = "echo $(cat) $(stat -Lc %F /dev/stdin) >>log"
        self.command("sh", "-c", '"$0" compare --rounds=1 sh -c "$1" <input', BOP, script)
        self.assertEqual((self.folder / "log").read_text(), "in regular file\n" * 2)

    def test_program_may_ignore_its_stdin(self) -> None:
        self.assertTrue(self.report("true", stdin=bytes(1000000))["identical"])

    def test_each_kind_of_difference_is_reported(self) -> None:
        for action, kind in [("echo x", "stdout"), ("echo x >&2", "stderr"), ("kill $$", "status")]:
            report = self.report(f"if {SPECULATIVE}; then {action}; fi", status=1)
            self.assertFalse(report["identical"])
            self.assertEqual([row["difference"] for row in report["results"]], [None, kind])

    def test_program_that_varies_by_itself_is_told_apart(self) -> None:
        output = self.command(BOP, "compare", "sh", "-c", "echo $$", status=1).stdout
        self.assertIn(b"between sequential runs too", output)

    def test_failing_alike_is_identical(self) -> None:
        output = self.command(BOP, "compare", "sh", "-c", "exit 7").stdout
        self.assertIn(b"ended with status 7", output)

    def test_figures_follow_from_the_samples(self) -> None:
        plain, speculative = self.report(f"{SPECULATIVE} || sleep 0.2")["results"]
        pairs = zip(plain["samples"], speculative["samples"])
        ratios = sorted(first["seconds"] / second["seconds"] for first, second in pairs)
        self.assertGreater(plain["seconds"]["lowest"], 0.2)
        for name, ratio in zip(["lowest", "median", "highest"], ratios):
            self.assertAlmostEqual(speculative["speedup"][name] / ratio, 1, places=3)

    def test_cpu_time_includes_processes_that_nobody_waits_for(self) -> None:
        burn = "ulimit -t 1; while :; do :; done"
        script = f"if {SPECULATIVE}; then ( ({burn}) & ) | cat; fi"
        report = self.command(BOP, "compare", "--json", "--rounds=1", "sh", "-c", script).stdout
        # The limit is enforced by counting ticks, which overcharge a process on a busy machine.
        self.assertGreater(json.loads(report)["results"][1]["cpu_seconds"]["median"], 0.5)

    def test_arguments_stay_text(self) -> None:
        word = 'é"\\%s\033\udcff'
        report = json.loads(self.command(BOP, "compare", "--json", "true", word).stdout)
        self.assertEqual(report["results"][0]["command"], ["true", 'é"\\%s\033\\xff'])
        table = self.command(BOP, "compare", "true", word).stdout.decode()
        self.assertIn('é"\\%s\\x1b\\xff', table)

    def test_missing_program_gives_127(self) -> None:
        self.assert_one_line(self.command(BOP, "compare", "./no", status=127).stderr, "./no")

    def test_colour_and_progress_need_a_terminal(self) -> None:
        finished = self.command(BOP, "compare", "true")
        self.assertNotIn(b"\033", finished.stdout)
        self.assertEqual(finished.stderr, b"")
        self.assertRegex(self.on_terminal(), rb"2/2 speculative.*\033\[1m")
        self.assertNotRegex(self.on_terminal(NO_COLOR="1"), rb"\033\[[\d;]*m")

    def test_no_temporary_file_is_left_even_after_a_signal(self) -> None:
        env = {"TMPDIR": str(self.folder)}
        self.command(BOP, "compare", "true", env=env)
        self.assertEqual(os.listdir(self.folder), [])
        script = "kill $PPID; exec sleep 5"
        self.command(BOP, "compare", "sh", "-c", script, env=env, status=-signal.SIGTERM)
        self.assertEqual(os.listdir(self.folder), [])
