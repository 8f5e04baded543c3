"""bop bench, with its gzip and grain benchmarks."""

from __future__ import annotations

import json
import shutil
from xml.etree import ElementTree

import support
from support import BOP


class Bench(support.TestCase):
    def test_no_name_runs_every_benchmark(self) -> None:
        listing = self.command(BOP, "bench", "--help").stdout.decode().split("Benchmarks:\n")[1]
        names = [line.split()[0] for line in listing.split("\n\n")[0].splitlines()]
        report = json.loads(self.command(BOP, "bench", "--quick", "--json").stdout)
        self.assertEqual([benchmark["name"] for benchmark in report["benchmarks"]], names)
        self.assertTrue(all(benchmark["contests"] for benchmark in report["benchmarks"]))
        self.assertTrue(report["identical"])

    def test_gzip_takes_a_file_with_any_name(self) -> None:
        self.write("-a b\n", "text " * 1000)
        table = self.command(BOP, "bench", "--rounds=2", "gzip", "--", "-a b\n").stdout.decode()
        self.assertIn("-a b\\x0a", table)
        self.assertEqual(table.count("identical"), 2)
        self.assertEqual("pigz -p" in table, bool(shutil.which("pigz")))

    def test_rival_gets_as_many_threads_as_the_runtime_has_processes(self) -> None:
        support.require_program("pigz")
        table = self.command(BOP, "bench", "gzip", "--quick", "--workers=4").stdout
        self.assertIn(b"pigz -p5", table)

    def test_failing_run_ends_the_benchmark_with_its_message(self) -> None:
        self.write("pigz", "#!/bin/sh\necho out of order >&2; exit 3\n").chmod(0o755)
        env = {"PATH": f"{self.folder}:/usr/bin:/bin"}
        stderr = self.command(BOP, "bench", "gzip", "--quick", env=env, status=1).stderr
        self.assertRegex(stderr, rb"out of order\n.*pigz.*status 3")

    def test_grain_draws_its_chart_and_prices_the_markers(self) -> None:
        support.require_program("gnuplot")
        words = ["grain", "--quick", "--json", "--charts", "it's `here`"]
        (grain,) = json.loads(self.command(BOP, "bench", *words).stdout)["benchmarks"]
        self.assertEqual(set(grain["marker_ns"]), {"without_library", "declined"})
        chart = ElementTree.parse(self.folder / "it's `here`" / "grain.svg").getroot()
        self.assertLessEqual({"1 µs", "100 ms", "bop"}, {text.strip() for text in chart.itertext()})

    def test_mistakes_get_one_line(self) -> None:
        for words, status, phrase in [
            (["zip"], 2, "choose from gzip"),
            (["gzip", "missing"], 1, "No such file"),
            (["gzip", "."], 1, "not a regular file"),
            (["gzip", "a", "b"], 2, "one file"),
            (["grain", "a"], 2, "no file"),
            (["--rounds=0"], 2, "from 1 to"),
        ]:
            finished = self.command(BOP, "bench", *words, status=status)
            self.assert_one_line(finished.stderr, phrase)
            self.assertEqual(finished.stdout, b"")
