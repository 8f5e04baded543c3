"""bop replay, and plug-ins as a user builds them."""

from __future__ import annotations

import json
from pathlib import Path
from typing import Any

from support import BOP, SOURCE, TestCase, Word, harness

EXAMPLE = SOURCE / "examples" / "cool-off.c"
PHASES = ("1" * 60 + "0" * 60) * 5


class ReplayCase(TestCase):
    def replay(self, trace: str, policy: Word, *options: str) -> Any:
        words = ("--json", "--policy", policy, *options, self.write("trace", trace))
        return json.loads(self.command(BOP, "replay", *words).stdout)


class Decisions(ReplayCase):
    def test_last_value_follows_the_published_example(self) -> None:
        report = self.replay("1010111", "last-value,alpha=2")
        self.assertEqual(report["decisions"], "1101001")
        self.assertAlmostEqual(report["accuracy"], 2 / 7)
        self.assertEqual((report["instances"], report["speculated"], report["failed"]), (7, 4, 2))

    def test_decayed_history_follows_the_published_example(self) -> None:
        report = self.replay("10010001", "decayed-history,gamma=0.5,beta=0.2,threshold=0.6")
        self.assertEqual(report["decisions"], "11011001")

    def test_always_and_never_score_the_two_shares(self) -> None:
        self.assertEqual(self.replay("1110", "always")["accuracy"], 0.75)
        self.assertEqual(self.replay("1110", "never")["accuracy"], 0.25)

    def test_payoff_tells_a_good_trace_from_a_hopeless_one(self) -> None:
        self.assertEqual(self.replay("1" * 2000, "payoff")["accuracy"], 1)
        self.assertGreater(self.replay("0" * 2000, "payoff")["accuracy"], 0.95)

    def test_text_report_reads_standard_input(self) -> None:
        lines = self.command(BOP, "replay", "-", stdin=b"1 1 1 1").stdout.decode().splitlines()
        self.assertRegex(lines[0], "^policy +payoff,")
        self.assertIn("decisions  1111", lines)
        self.assertIn("accuracy   100.0%", lines)

    def test_sweep_finds_better_parameters_that_can_be_used(self) -> None:
        for policy in ("last-value", "decayed-history"):
            best = self.replay(PHASES, policy, "--sweep")
            self.assertGreater(best["accuracy"], self.replay(PHASES, policy)["accuracy"])
            values = "".join(f",{name}={value}" for name, value in best["parameters"].items())
            self.assertEqual(self.replay(PHASES, policy + values), best)

    def test_parameter_out_of_range_is_refused(self) -> None:
        finished = self.command(BOP, "replay", "--policy", "last-value,alpha=0", "-", status=2)
        self.assert_one_line(finished.stderr, "alpha", "1 to 1000")


class Traces(ReplayCase):
    def test_trace_as_people_save_it_reads_like_a_clean_one(self) -> None:
        clean = self.replay("10011", "last-value")
        for text in (
            "1, 0,0,\t1 1\n",
            "\ufeff1\r\n0\r\n\r\n0\r\n1\r\n1",
            "1\r0\r0\r1\r1\r",
            '"1";"0";"0";"1";"1"',
            "Exported 2021-10-01\n\noutcome\n100\n11\n",
            "# run 1\n100 # 0 is a failure\n11",
        ):
            with self.subTest(text=text):
                self.assertEqual(self.replay(text, "last-value"), clean)

    def test_bad_trace_is_refused_with_the_cause(self) -> None:
        for content, phrase in (
            (b"10\r\n1021", "line 2, column 3"),
            (b"1\nfailed\n1", '"failed"'),
            (b"Run 1\n101", 'start a remark with "# "'),
            (b"outcome\nNaN\n1", '"NaN"'),
            (b"1\n#N/A\n1", '"#N/A"'),
            (b"1.0 0.0", '".0 0.0"'),
            (b" \n", "no outcomes"),
            ("101".encode("utf-16"), "UTF-16"),
            (b"1" * (64 * 2**20 + 1), "64 MiB"),
        ):
            with self.subTest(phrase=phrase):
                finished = self.command(BOP, "replay", self.write("trace", content), status=1)
                self.assert_one_line(finished.stderr, phrase)
                self.assertEqual(finished.stdout, b"")

    def test_unreadable_trace_is_named(self) -> None:
        self.assert_one_line(self.command(BOP, "replay", "absent", status=1).stderr, "absent")
        self.assert_one_line(self.command(BOP, "replay", ".", status=1).stderr, "directory")

    def test_recorded_trace_shows_whether_instances_depend(self) -> None:
        recorder = (BOP, "run", "--workers=1", "--policy=always", "--outcomes=recorded")
        for percent, policy in (("0", "always"), ("100", "never")):
            self.command(*recorder, harness("reduction/reduction"), "-n300", "-d", percent)
            report = self.replay((self.folder / "recorded").read_text(), policy)
            self.assertGreater(report["accuracy"], 0.5)


class PlugIns(ReplayCase):
    def build(self, source: Path) -> Path:
        return self.compile(source, ("-shared", "-fPIC", "-Wall", "-Wextra", "-Werror"))

    def test_example_decides_as_its_parameters_say(self) -> None:
        report = self.replay("0" * 10, f"./{self.build(EXAMPLE).name},failures=2,pause=3")
        self.assertEqual((report["policy"], report["decisions"]), ("cool-off", "1100011000"))

    def test_example_steers_a_real_run(self) -> None:
        policy = f"--policy={self.build(EXAMPLE)},failures=5,pause=10000"
        runner = (BOP, "run", "--workers=1", "--stats=stats", policy)
        stats = []
        for percent in ("0", "100"):
            program = (harness("reduction/reduction"), "-n300", "-d", percent)
            self.assertEqual(self.command(*runner, *program).stdout, self.command(*program).stdout)
            stats.append(json.loads((self.folder / "stats").read_text()))
        self.assertGreater(stats[0]["adopted"], 0)
        self.assertLess(stats[1]["speculated"], 50)

    def test_library_that_is_no_usable_plug_in_is_refused(self) -> None:
        future = EXAMPLE.read_text().replace("BOP_POLICY_VERSION", "BOP_POLICY_VERSION + 1")
        for source, phrase in ((future, "another version"), ("int other;", "bop_policy")):
            library = self.build(self.write("flawed.c", source))
            finished = self.command(BOP, "replay", "--policy", library, "-", status=2)
            self.assert_one_line(finished.stderr, phrase)
