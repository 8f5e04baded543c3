"""bop explain: planted causes, the forms of the report, and the guide.

Each program in explain/ has one cause of lost work. Lines of its first comment say what the
first cause reported must hold, and comments in its code mark the lines to be named.
"""

from __future__ import annotations

import json
import os
import pty
import re
import resource
import signal
import subprocess
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import support
from support import BOP, SOURCE, Word

PLANTED = SOURCE / "tests" / "explain"
FLAGS = ("-O2", "-g", f"-I{PLANTED}")
COMPILERS = {"gcc": {".c": "gcc", ".cc": "g++"}, "clang": {".c": "clang", ".cc": "clang++"}}
# With one worker, half of the work is the most that can be adopted.
WELL_ADOPTED = 0.3
TRIES = 4
# With fewer cores than this to use, the default policy is right to speculate less.
ENOUGH_CORES = 1.7
PATIENCE_SECONDS = 30

Json = dict[str, Any]


def first_cause(report: Json) -> Json:
    causes: list[Json] = [cause for region in report["regions"] for cause in region["causes"]]
    causes = report["obstacles"] + causes
    return causes[0] if causes else {"kind": "none"}


def line_of(source: Path, text: str) -> int:
    return next(n for n, line in enumerate(source.read_text().splitlines(), 1) if text in line)


def marked_lines(source: Path) -> dict[str, int]:
    marks = {}
    for number, line in enumerate(source.read_text().splitlines(), 1):
        if comment := re.search(r"; +/\* ([a-z, ]+) \*/$", line):
            marks.update({mark: number for mark in comment[1].split(", ")})
    return marks


def spare_seconds() -> float:
    """A running total of CPU time that no other work has taken: our children's, and idle time."""
    ours = {f"cpu{number}" for number in os.sched_getaffinity(0)}
    rows = map(str.split, Path("/proc/stat").read_text().splitlines())
    idle_ticks = sum(int(row[4]) + int(row[5]) for row in rows if row[0] in ours)
    used = resource.getrusage(resource.RUSAGE_CHILDREN)
    return idle_ticks / os.sysconf("SC_CLK_TCK") + used.ru_utime + used.ru_stime


class Explaining(support.TestCase):
    """Causes are ranked by time, so the worker needs a core to itself."""

    needs_idle_machine = True

    def setUp(self) -> None:
        if not support.HAS_BACK_END or len(os.sched_getaffinity(0)) < 2:
            self.skipTest("speculation needs a back end and two cores")
        super().setUp()

    def explain(self, *words: Word, status: int = 0) -> Json:
        options = ["--workers", "1", "--json", "--output", "report.json"]
        self.command(BOP, "explain", *options, *words, status=status)
        report: Json = json.loads((self.folder / "report.json").read_bytes().decode())
        return report

    def explain_until(self, is_expected: Callable[[Json], object], program: Path) -> Json:
        """Other work can spoil the timings of a run. One that it has crowded out is no try."""
        give_up = time.monotonic() + PATIENCE_SECONDS
        tries = 0
        while True:
            start, spare = time.monotonic(), spare_seconds()
            if is_expected(report := self.explain(program)):
                return report
            cores = (spare_seconds() - spare) / (time.monotonic() - start)
            tries += cores >= ENOUGH_CORES or start > give_up
            if tries == TRIES:
                self.fail(f"with {cores:.1f} cores to use: {json.dumps(report, indent=1)}")

    def cause_in(self, program: Path, kind: str = "dependence") -> Json:
        return first_cause(self.explain_until(lambda r: first_cause(r)["kind"] == kind, program))

    def assert_well_adopted(self, program: Path) -> Json:
        return self.explain_until(lambda r: r["regions"][0]["adopted"] > WELL_ADOPTED, program)


class Planted(Explaining):
    def check_named(self, source: Path, program: Path) -> None:
        facts = dict(re.findall(r"^ \* (\w+): (.*)", source.read_text(), re.MULTILINE))
        cause = self.cause_in(program, facts["kind"])
        places = cause.get("reads", []) + cause.get("places", [])
        for key, value in facts.items():
            if key in ("name", "storage", "owner"):
                self.assertEqual(cause["object"][key], value)
            elif key == "through":
                self.assertEqual(places[0]["through"], value)
            elif key == "function":
                self.assertEqual(places[0]["stack"][0]["function"], value)
            else:
                self.assertIn(value, cause[key])

        def lines(places: list[Json], depth: slice) -> list[tuple[str, int]]:
            return [(spot["file"], spot["line"]) for p in places for spot in p["stack"][depth]]

        innermost = slice(1)
        named = {
            "read": lines(cause.get("reads", []), innermost),
            "written": lines(cause.get("writes", []), innermost),
            "where": lines(cause.get("places", []), innermost),
            "caller": lines(places, slice(1, None)),
        }
        if "allocated" in cause.get("object", {}):
            named["allocated"] = lines([cause["object"]["allocated"]], slice(None))
        for mark, line in marked_lines(source).items():
            self.assertIn((str(source), line), named[mark], f"{mark}: {cause}")

    def check(self, source: Path, compiler: str) -> None:
        support.require_program(compiler)
        self.check_named(source, self.compile(source, FLAGS, compiler))
        self.assert_well_adopted(self.compile(source, (*FLAGS, "-DCURED"), compiler))


def add_planted_test(source: Path, family: str) -> None:
    def test(self: Planted) -> None:
        self.check(source, COMPILERS[family][source.suffix])

    setattr(Planted, f"test_{source.stem}_{family}", test)


for path in sorted([*PLANTED.glob("*.c"), *PLANTED.glob("*.cc")]):
    for name in COMPILERS:
        add_planted_test(path, name)


class Names(Explaining):
    def test_without_debug_information_symbols_are_named(self) -> None:
        program = self.compile(PLANTED / "struct-field.c", ("-O2",))
        cause = self.cause_in(program)
        self.assertEqual(cause["object"]["name"], "totals+8")
        self.assertRegex(cause["reads"][0]["text"], r"^struct-field\+0x[0-9a-f]+ in main\(\)$")
        self.assertIn("-g", self.explain(program)["notes"][0])

    def test_stripped_program_gets_offsets(self) -> None:
        cause = self.cause_in(self.compile(PLANTED / "rand.c", ("-O2", "-s")))
        self.assertRegex(cause["problem"], r"^rand\(\), called at rand\+0x[0-9a-f]+, keeps hidden")

    def test_other_ways_to_build(self) -> None:
        source = PLANTED / "callers-local.c"
        for flags in (["-fno-pie", "-no-pie"], ["-O0"], ["-gdwarf-4"], ["-flto"]):
            with self.subTest(flags):
                cause = self.cause_in(self.compile(source, (*FLAGS, *flags)))
                self.assertEqual(cause["object"]["name"], "progress.done")
                (spot,) = cause["reads"][0]["stack"]
                self.assertEqual(spot["line"], marked_lines(source)["read"])

    def test_region_in_a_shared_library(self) -> None:
        source = PLANTED / "array-element.c"
        library = self.compile(source, (*FLAGS, "-shared", "-fPIC", "-Dmain=run"))
        caller = self.write("caller.c", "int run(void);\nint main(void) { return run(); }\n")
        cause = self.cause_in(self.compile(caller, (library,)))
        self.assertEqual(cause["object"]["name"], "cells[2][3].hits")
        spot = {"function": "run", "file": str(source), "line": marked_lines(source)["written"]}
        self.assertEqual(cause["writes"][0]["stack"], [spot])

    def test_program_started_by_a_script(self) -> None:
        program = self.compile(PLANTED / "global-seed.c", FLAGS)
        script = self.write("twice", f"#!/bin/sh\n{program} && {program}\n")
        script.chmod(0o755)
        self.assertEqual(self.cause_in(script)["object"]["name"], "seed")
        self.assertEqual([r["instances"] for r in self.explain(script)["regions"]], [400])

    def test_odd_bytes_in_names_stay_text(self) -> None:
        support.require_program("clang")  # gcc's assembler refuses such a name
        source = self.write('a"\033[2J\udcff%s.c', (PLANTED / "global-seed.c").read_text())
        program = self.compile(source, FLAGS, "clang").rename(self.folder / "new\nline")
        (spot,) = self.cause_in(program)["reads"][0]["stack"]
        self.assertEqual(spot["file"], 'a"\033[2J\\xff%s.c')
        text = self.command(BOP, "explain", program).stderr.decode()
        self.assertIn(r'a"\x1b[2J\xff%s.c:', text)
        self.assertIn(r"new\x0aline ended", text)
        self.assertNotIn("\033", text)
        self.command(BOP, "run", "--trace", "trace.json", program)
        self.assertIn(r"\\xff%s.c:", (self.folder / "trace.json").read_bytes().decode())


class Figures(Explaining):
    def test_figures_of_a_loop_that_gains(self) -> None:
        source = PLANTED / "struct-field.c"
        report = self.assert_well_adopted(self.compile(source, (*FLAGS, "-DCURED")))
        (region,) = report["regions"]
        self.assertEqual((region["file"], region["line"]), (str(source), line_of(source, "PPR();")))
        self.assertEqual(region["instances"], 200)
        self.assertAlmostEqual(region["instance_seconds"] * 200, region["work_seconds"], places=4)
        self.assertGreater(region["saved_seconds"], region["work_seconds"] / 10)
        self.assertLess(region["work_seconds"] - region["saved_seconds"], report["seconds"])
        self.assertGreater(region["cpu_seconds"], region["work_seconds"] * 0.9)

    def test_each_region_has_its_own_causes(self) -> None:
        program = self.compile(support.SAMPLES / "two-loops.c", FLAGS)
        report = self.explain_until(lambda r: r["regions"][0]["adopted"] > WELL_ADOPTED, program)
        free, chained = report["regions"]
        self.assertEqual((free["instances"], chained["instances"]), (150, 100))
        self.assertNotIn("dependence", [cause["kind"] for cause in free["causes"]])
        self.assertEqual(chained["causes"][0]["object"]["name"], "chain")

    def test_code_between_instances_is_blamed_once_and_only_if_it_is_slow(self) -> None:
        def times_blamed(report: Json) -> int:
            return sum(c["kind"] == "between-instances" for c in report["regions"][0]["causes"])

        slow = self.compile(PLANTED / "work-between.c", FLAGS)
        self.assertEqual(times_blamed(self.explain_until(times_blamed, slow)), 1)
        short = self.compile(PLANTED / "short-instances.c", FLAGS)
        self.assertEqual(times_blamed(self.explain(short)), 0)

    def test_report_appears_when_the_program_is_killed(self) -> None:
        program = self.compile(support.SAMPLES / "two-loops.c", FLAGS)
        report = self.explain(program, "die", status=-signal.SIGKILL)
        self.assertEqual((report["status"], report["signal"]), (None, signal.SIGKILL))
        self.assertEqual(len(report["regions"]), 2)
        self.assertIn("may be missing", report["notes"][0])

    def test_it_takes_little_longer_than_the_sequential_run(self) -> None:
        def seconds(*words: Word) -> float:
            start = time.perf_counter()
            self.command(*words)
            return time.perf_counter() - start

        for name in ("short-instances.c", "local-histogram.c"):
            program = self.compile(PLANTED / name, FLAGS)
            ratios = (seconds(BOP, "explain", program) / seconds(program) for _ in range(TRIES))
            self.assertTrue(any(ratio < 1.5 for ratio in ratios), name)


class Guide(Explaining):
    def test_each_step_does_what_the_guide_says(self) -> None:
        guide = (SOURCE / "docs" / "guide.md").read_text()
        source = self.write("walks.c", (SOURCE / "examples" / "walks.c").read_text())
        program = self.compile(Path(source.name), FLAGS)
        output = self.command(program).stdout
        changes = re.findall(r"```diff\n(.*?)```", guide, re.DOTALL)
        self.assertEqual(len(changes), 2)
        for change in changes:
            cause = self.cause_in(program)
            # A run that fails only a few times may see only one element change.
            self.assertIn(re.sub(r"\[\d+]", "[]", cause["problem"]), " ".join(guide.split()))
            self.assertIn(cause["remedy"], " ".join(guide.split()))
            lines = change.splitlines(keepends=True)
            old, new = ("".join(n[1:] for n in lines if n[0] != sign) for sign in "+-")
            self.assertIn(old, source.read_text())
            source.write_text(source.read_text().replace(old, new))
            self.compile(Path(source.name), FLAGS)
            self.assertEqual(self.command(BOP, "run", program).stdout, output)
        self.assert_well_adopted(program)


class Command(support.TestCase):
    def test_streams_and_status_are_the_programs(self) -> None:
        finished = self.command(BOP, "explain", "sh", "-c", "cat; exit 3", stdin=b"in", status=3)
        self.assertEqual(finished.stdout, b"in")
        self.assertRegex(finished.stderr, rb"(?s)^sh ended with status 3 .* reached no marker")

    def test_output_option_leaves_stderr_alone(self) -> None:
        self.assertEqual(self.command(BOP, "explain", "--output", "out", "true").stderr, b"")
        self.assertIn("reached no marker", (self.folder / "out").read_text())

    def test_output_that_cannot_be_created_stops_the_run(self) -> None:
        finished = self.command(BOP, "explain", "--output", "no/out", "echo", "ran", status=1)
        self.assertEqual(finished.stdout, b"")
        self.assert_one_line(finished.stderr, "no/out")

    def test_missing_program_gives_127(self) -> None:
        self.assert_one_line(self.command(BOP, "explain", "./none", status=127).stderr, "./none")

    def test_obstacles_are_named(self) -> None:
        if not support.HAS_BACK_END:
            self.skipTest("this platform has no markers")

        def kind(*words: Word) -> str:
            finished = self.command(BOP, "explain", "--json", "--workers", *words)
            return str(first_cause(json.loads(finished.stderr))["kind"])

        program = self.compile(support.SAMPLES / "loop.c")
        self.assertEqual(kind("0", program), "no-workers")
        self.assertEqual(kind("1", "sh", "-c", 'ulimit -v 4000000; "$0"', program), "limit")
        self.compile(support.SAMPLES / "loop.c", ("-static", "-DBOP_DISABLE"))
        self.assertEqual(kind("1", program), "not-loaded")

    @support.needs_back_end
    def test_remedy_fits_an_obstacle_of_the_programs_own(self) -> None:
        env = {**self.with_jemalloc(), "BOP_WORKERS": "1"}
        program = self.compile(SOURCE / "tests" / "programs" / "jemalloc-own-interface.c")
        finished = self.command(BOP, "explain", "--json", program, env=env)
        cause = first_cause(json.loads(finished.stderr))
        self.assertEqual(cause["kind"], "limit")
        self.assertIn("malloc()", cause["remedy"])

    def test_colour_needs_a_terminal_and_consent(self) -> None:
        for refusal, has_colour in (("", True), ("1", False)):
            ours, theirs = pty.openpty()
            env = support.environment({"TERM": "xterm", "NO_COLOR": refusal})
            subprocess.run([BOP, "explain", "true"], stderr=theirs, env=env, check=True)
            self.assertEqual(b"\033[" in os.read(ours, 4096), has_colour)
            os.close(ours)
            os.close(theirs)

    def test_library_does_not_load_libdw(self) -> None:
        self.assertNotIn(b"libdw", self.command("ldd", support.LIBRARY).stdout)
