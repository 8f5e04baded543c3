"""The parser and reduction harnesses, and the benchmarks that time them."""

from __future__ import annotations

import json
import random
import re
import unittest
from xml.etree import ElementTree

from support import BOP, TestCase, harness, require_program

PARSER = harness("parser/parser")
LINK_PARSER = harness("parser/link-parser")
REDUCTION = harness("reduction/reduction")
CLEAN = "the cafe closed\ni saw the man with the telescope\n"


def sentences(count: int, phrases: int) -> list[str]:
    """Each ends in that many prepositional phrases."""
    choose = random.Random(1).choice
    nouns = ("bird", "garden", "hill", "river", "sailor", "zork")
    return [
        f"she chased the {choose(nouns)}"
        + "".join(f" {choose(('in', 'near', 'on'))} the {choose(nouns)}" for _ in range(phrases))
        for _ in range(count)
    ]


class Parser(TestCase):
    def parse(self, text: str, *options: str) -> list[str]:
        return self.command(PARSER, *options, stdin=text.encode()).stdout.decode().splitlines()

    def test_prints_the_cheapest_tree(self) -> None:
        self.assertEqual(
            self.parse("The sailors admired a river.\nthe the"),
            [
                "1 parse: (S (NP (Det the) (N sailors)) (VP (V admired) (NP (Det a) (N river))))",
                "no parse: the the",
            ],
        )

    def test_attachments_are_counted_by_the_catalan_numbers(self) -> None:
        lines = self.parse("\n".join("she took it" + " in it" * count for count in range(1, 7)))
        self.assertEqual([int(line.split()[0]) for line in lines], [2, 5, 14, 42, 132, 429])

    def test_subject_and_verb_must_agree(self) -> None:
        agreeing, clashing = self.parse("she arrives\nthey arrives")
        self.assertRegex(agreeing, "^1 parse")
        self.assertRegex(clashing, "^no parse")

    def test_text_as_people_save_it_parses_like_clean_text(self) -> None:
        for text in (
            "\ufeff" + CLEAN.replace("\n", "\r\n"),
            CLEAN.replace("\n", "\r"),
            "\n \n" + CLEAN.replace("\n", "\n\n---\n"),
            CLEAN.rstrip(),
            CLEAN.replace("cafe", "café").upper(),
            CLEAN.replace("cafe", "“cafe\u0301”,").replace(" ", "\u00a0\t"),
        ):
            with self.subTest(text=text):
                self.assertEqual(self.parse(text), self.parse(CLEAN))

    def test_added_word_counts_from_the_next_line_at_any_region_size(self) -> None:
        text = "she arrived anent it\n !ADD Anent preposition\r\nshe arrived anent it\n"
        for size in ("1", "2", "50"):
            before, after = self.parse(text, "-n", size)
            self.assertNotIn("(Prep anent)", before)
            self.assertIn("(Prep anent)", after)

    def test_narrow_beam_drops_parses(self) -> None:
        wide, narrow = self.parse("time flies like an arrow\n!beam 4\ntime flies like an arrow")
        self.assertLess(int(narrow.split()[0]), int(wide.split()[0]))

    def test_longest_sentence_is_parsed(self) -> None:
        (line,) = self.parse(sentences(1, 32)[0])
        self.assertEqual(len(re.findall(r" [a-z]+\)", line)), 100)

    def test_bad_line_is_refused_with_its_number_and_the_rest_is_parsed(self) -> None:
        for lines, phrase in (
            (b"\r\n" + b"dog " * 101, "101 words and the limit is 100"),
            (b"!limit 7\n" + b"dog " * 8, "the limit is 7"),
            (b"\n" + b"x" * 100000, "4096 bytes"),
            (b"\ncaf\xe9", "UTF-8"),
            (b"\n!limit 101", "1 to 100"),
            (b"\n!add zork", "noun, verb"),
            (b"\n!quit", "no command !quit"),
        ):
            with self.subTest(phrase=phrase):
                finished = self.command(PARSER, stdin=lines + b"\n" + CLEAN.encode(), status=1)
                self.assert_one_line(finished.stderr, "line 2:", phrase)
                self.assertEqual(finished.stdout.decode().splitlines(), self.parse(CLEAN))

    def test_unusable_file_or_option_is_named(self) -> None:
        for word, status, phrase in (
            (self.write("wide", CLEAN.encode("utf-16")), 1, "UTF-16"),
            ("absent", 1, "cannot open absent"),
            (".", 1, "directory"),
            ("-n0", 2, "1 to 10000"),
        ):
            self.assert_one_line(self.command(PARSER, str(word), status=status).stderr, phrase)

    def test_full_disk_is_an_error(self) -> None:
        finished = self.command("sh", "-c", '"$0" >/dev/full', PARSER, stdin=b"go", status=1)
        self.assert_one_line(finished.stderr, "cannot write")

    def test_speculation_keeps_commands_and_errors_in_order(self) -> None:
        lines = sentences(400, 12)
        lines[100], lines[200], lines[300] = "!add zork noun", "!quit", "!beam 5"
        text = self.write("text", "\n".join(lines))
        for size in ("2", "10"):
            self.assert_speculates(PARSER, "-n", size, text, status=1)


class LinkParser(TestCase):
    def setUp(self) -> None:
        if not LINK_PARSER.exists():
            raise unittest.SkipTest("link-grammar is not installed")
        super().setUp()

    def test_commands_change_later_sentences(self) -> None:
        text = b"She saw the the man.\r\n!nulls 0\r\nShe saw the the man.\r\n!limit 2\r\nI saw it."
        finished = self.command(LINK_PARSER, stdin=text, status=1)
        self.assertIn(b"[the]", finished.stdout)
        self.assertTrue(finished.stdout.endswith(b"no parse: She saw the the man.\n"))
        self.assert_one_line(finished.stderr, "line 5:", "the limit is 2")

    def test_speculation_keeps_the_output(self) -> None:
        text = self.write("text", "\n".join(sentences(200, 3)))
        self.assert_speculates(LINK_PARSER, "-n5", text, BOP_CLOCKS="overlap")


class Reduction(TestCase):
    def reduce(self, *options: str) -> tuple[str, int]:
        words = self.command(REDUCTION, "-t10", *options).stdout.decode().split()
        return words[1], int(words[2])

    def test_share_of_dependent_instances_is_as_chosen(self) -> None:
        for percent in (0, 10, 50, 90, 100):
            self.assertEqual(self.reduce("-n10000", f"-d{percent}", "-p200")[1], percent * 100)
            _, scattered = self.reduce("-n10000", f"-d{percent}")
            self.assertAlmostEqual(scattered, percent * 100, delta=200)

    def test_dependent_phase_comes_last_and_changes_the_next_instance(self) -> None:
        self.assertEqual(self.reduce("-n51", "-d50", "-p100"), (self.reduce("-n51")[0], 1))
        self.assertNotEqual(self.reduce("-n52", "-d50", "-p100")[0], self.reduce("-n52")[0])

    def test_seed_alone_decides_the_sum(self) -> None:
        self.assertEqual(self.reduce("-d30", "-s2"), self.reduce("-d30", "-s2"))
        self.assertNotEqual(self.reduce("-d30", "-s2"), self.reduce("-d30", "-s3"))

    def test_bad_share_is_refused(self) -> None:
        self.assert_one_line(self.command(REDUCTION, "-d101", status=2).stderr, "0 to 100")

    def test_speculation_keeps_the_sum(self) -> None:
        self.assert_speculates(REDUCTION, "-n200", "-d10")
        self.assert_speculates(REDUCTION, "-n200", "-d50", "-p100")


class Benchmarks(TestCase):
    def test_parser_benchmark_takes_a_file_with_commands_and_any_line_ends(self) -> None:
        for end in ("\r\n", "\r"):
            text = self.write("text", end.join(["\ufeff!add zork noun", *sentences(101, 1)]))
            words = ("bench", "--quick", "--json", "parser", text)
            report = json.loads(self.command(BOP, *words).stdout)
            self.assertTrue(report["identical"])
            rows = [len(contest["results"]) for contest in report["benchmarks"][0]["contests"]]
            self.assertEqual(rows, [4, 4, 7] if LINK_PARSER.exists() else [4, 4], repr(end))

    def test_parser_benchmark_brings_its_own_input(self) -> None:
        table = self.command(BOP, "bench", "--quick", "parser").stdout.decode()
        self.assertIn("generated sentences, with a command every 100", table)
        self.assertRegex(table, "2 per region .* identical")

    def test_policies_benchmark_reports_and_draws_each_figure(self) -> None:
        require_program("gnuplot")
        words = ("bench", "--quick", "--json", "--charts=charts", "policies")
        (report,) = json.loads(self.command(BOP, *words).stdout)["benchmarks"]
        time, cost = report["time"]["sum 10"], report["cost"]["sum 10"]
        for policy, product in report["time_x_cost"]["sum 10"].items():
            self.assertAlmostEqual(product, time[policy] * cost[policy], places=3)
        wasted = [row["always"] for row in report["wasted_cpu"].values()]
        self.assertAlmostEqual(sum(wasted[:-1]), wasted[-1], places=3)
        accuracy = report["seeded_accuracy"]["mean"]
        self.assertGreater(accuracy["decayed-history"], accuracy["always"])
        for name in ("time", "cost", "time_x_cost", "wasted_cpu", "seeded_accuracy"):
            chart = ElementTree.parse(self.folder / "charts" / f"policies-{name}.svg")
            self.assertIn("payoff", "".join(chart.getroot().itertext()))
