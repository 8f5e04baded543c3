"""The scan harness, as its users run it."""

from __future__ import annotations

import itertools
import json
import math
import os
import random
from collections.abc import Callable, Iterable, Iterator
from fractions import Fraction

from support import BOP, CC, CXX, SOURCE, TestCase, harness

SCAN = harness("scan/scan")
WORKLOADS = (
    "prefix-sum bank tiered-bank delete-threes carry-add compact quicksort converge matrix-chain"
).split()
ONE_SHAPE = ("tiered-bank", "converge")
EIGHT_BLOCKS = "[1,3,8] [-5,11,2] [17,0,-3] [100,-8,12] [4,19,1] [6,-168,7] [1,2,3] [14,15]"


def lines(values: Iterable[object]) -> str:
    return "".join(f"{value}\n" for value in values)


def row(values: Iterable[object]) -> str:
    return " ".join(map(str, values))


def wrap(value: int) -> int:
    return (value + 2**63) % 2**64 - 2**63


class ScanCase(TestCase):
    def scan(self, workload: str, text: str, *options: str) -> str:
        return self.command(SCAN, workload, "-", *options, stdin=text.encode()).stdout.decode()


class KnownValues(ScanCase):
    def test_prefix_sum(self) -> None:
        found = self.scan("prefix-sum", "1 13 2 -5 17 0 33")
        self.assertEqual(found, lines([1, 14, 16, 11, 28, 28, 61]))

    def test_blocks_receive_their_left(self) -> None:
        found = self.scan("prefix-sum", EIGHT_BLOCKS, "--shape=tree", "--block=3", "--show-blocks")
        self.assertEqual(found, lines([0, 12, 20, 34, 138, 162, 7, 13, "total 42"]))

    def test_prefix_sum_wraps_around(self) -> None:
        found = self.scan("prefix-sum", lines([2**63 - 1, 1]))
        self.assertEqual(found, lines([2**63 - 1, -(2**63)]))

    def test_bank(self) -> None:
        found = self.scan("bank", "from 1000.00: deposit 100, withdraw 5.43, withdraw 27.75")
        self.assertEqual(found, lines(["1100.00", "1094.57", "1066.82"]))

    def test_empty_account_survives_endless_interest(self) -> None:
        text = "interest 100\n" * 3000 + "deposit 1\n"
        found = self.scan("bank", text, "--shape=tree", "--block=1500")
        self.assertEqual(found, "0.00\n" * 3000 + "1.00\n")

    def test_tiers_halve_keep_and_double_the_rate(self) -> None:
        text = "".join(f"reset {amount}\ninterest 10%\n" for amount in (999, 1000, 10000))
        found = self.scan("tiered-bank", text).split()[1::2]
        self.assertEqual(found, ["1048.95", "1100.00", "12000.00"])

    def test_delete_threes_rebalances(self) -> None:
        found = self.scan("delete-threes", "3 3 3 1 3 2 4 5 6", "--block=3", "--show-blocks")
        self.assertEqual(found, lines(["1 2", "4 5", "6"]))

    def test_carry_leaves_the_top(self) -> None:
        self.assertEqual(self.scan("carry-add", "9" * 36 + "\n1\n"), lines([10**36]))

    def test_compact(self) -> None:
        found = self.scan("compact", "1 1 0 0 1")
        self.assertEqual(found, lines([0, 1, 2, 2, 2, "3 active", 0, 1, 4]))

    def test_quicksort_partitions(self) -> None:
        self.assertEqual(self.scan("quicksort", "1 4 5 3 2", "--pivot=3"), "1 2\n3\n4 5\n")

    def test_converge_stops_at_epsilon(self) -> None:
        self.assertEqual(self.scan("converge", "4 0", "--epsilon=0.1"), "2.05\n0\n1 rounds\n")

    def test_matrices_do_not_commute(self) -> None:
        self.assertEqual(self.scan("matrix-chain", "1 1 0 1\n1 0 1 1\n"), "1 1 0 1\n2 1 1 1\n")


class Properties(ScanCase):
    """Random input, against Python's arithmetic, by the loop and in every shape."""

    def setUp(self) -> None:
        super().setUp()
        self.random = random.Random(1)

    def lengths(self) -> list[int]:
        return [0, 1, 2, 3, *(self.random.randrange(4, 200) for _ in range(6))]

    def answers(self, workload: str, text: str) -> Iterator[str]:
        shapes = [] if workload in ONE_SHAPE else ["tree", "thirds", "fused"]
        ways = ["--method=loop", "--method=scan", *(f"--shape={shape}" for shape in shapes)]
        for way, cost in itertools.product(ways, ("--cost=0", "--cost=3")):
            yield self.scan(workload, text, way, cost, f"--block={self.random.randrange(1, 20)}")

    def check(self, workload: str, text: str, expected: str) -> None:
        for found in self.answers(workload, text):
            self.assertEqual(found, expected, text)

    def integers(self, count: int, bits: int) -> list[int]:
        return [self.random.randrange(-(1 << bits - 1), 1 << bits - 1) for _ in range(count)]

    def test_prefix_sum(self) -> None:
        for length in self.lengths():
            values = self.integers(length, 64)
            self.check("prefix-sum", lines(values), lines(map(wrap, itertools.accumulate(values))))

    def check_bank(self, workload: str, tier: Callable[[Fraction], Fraction]) -> None:
        for length in self.lengths():
            operations, balances, balance = [], [], Fraction(0)
            for verb in self.random.choices(
                ["deposit", "withdraw", "interest", "reset"], [9, 6, 4, 1], k=length
            ):
                amount = Fraction(self.random.randrange(900 if verb == "interest" else 10**6), 100)
                balance = {
                    "deposit": balance + amount,
                    "withdraw": balance - amount,
                    "interest": balance * (1 + tier(balance) * amount / 100),
                    "reset": amount,
                }[verb]
                operations.append(f"{verb} {float(amount):.2f}")
                balances.append(float(balance))
            for found in self.answers(workload, lines(operations)):
                self.assertEqual(len(found.split()), length)
                for printed, exact in zip(found.split(), balances):
                    self.assertAlmostEqual(float(printed), exact, delta=0.00501)

    def test_bank(self) -> None:
        self.check_bank("bank", lambda _: Fraction(1))

    def test_tiered_bank(self) -> None:
        self.check_bank(
            "tiered-bank", lambda held: Fraction(1 if held < 1000 else 2 if held < 10000 else 4, 2)
        )

    def test_delete_threes(self) -> None:
        for length in self.lengths():
            values = self.random.choices([3, 3, -3, 33, 0], k=length)
            self.check("delete-threes", lines(values), lines(x for x in values if x != 3))

    def test_carry_add(self) -> None:
        for length in self.lengths():
            first, second = (self.random.randrange(10 ** (length * scale)) for scale in (5, 9))
            self.check("carry-add", lines([first, second]), lines([first + second]))

    def test_compact(self) -> None:
        for length in self.lengths():
            flags = self.random.choices([0, 1], k=length)
            *offsets, active = itertools.accumulate(flags, initial=0)
            indices = itertools.compress(range(length), flags)
            self.check("compact", lines(flags), lines([*offsets, f"{active} active", *indices]))

    def test_quicksort(self) -> None:
        for length, bits in itertools.product([*self.lengths(), 9001], (2, 9, 32)):
            keys = self.integers(length, bits)
            self.check("quicksort", lines(keys), lines(sorted(keys)))

    def test_converge(self) -> None:
        for length in self.lengths():
            squares = [10 ** self.random.uniform(-99, 99) for _ in range(length)]
            answers = set(self.answers("converge", lines(squares)))
            self.assertEqual(len(answers), 1)
            roots = answers.pop().splitlines()[:-1]
            self.assertEqual(len(roots), length)
            for root, square in zip(roots, squares):
                self.assertAlmostEqual(float(root) / math.sqrt(square), 1, delta=1e-12)

    def test_matrix_chain(self) -> None:
        for length, order in zip(self.lengths(), itertools.cycle([1, 2, 8, 3])):

            def multiply(left: list[int], right: list[int]) -> list[int]:
                return [
                    wrap(sum(left[i * order + k] * right[k * order + j] for k in range(order)))
                    for i, j in itertools.product(range(order), repeat=2)
                ]

            matrices = [self.integers(order**2, 64) for _ in range(length)]
            products = itertools.accumulate(matrices, multiply)
            self.check("matrix-chain", lines(map(row, matrices)), lines(map(row, products)))


class Input(ScanCase):
    def test_saved_forms_give_the_clean_result(self) -> None:
        for text in (
            "\ufeff1\r\n-20\r\n300\r\n",
            "1\r-20\r300",
            "Daily values\n\nvalue\n1\n\n-20\n300\n\n",
            "# 3 values\n1 # first\n-20\n300\n",
            '"1";"-20";"300"',
            "1,-20,300",
            "[1, -20, 300]",
            "\t+1.0\t-20.00\t300",
        ):
            self.assertEqual(self.scan("prefix-sum", text), "1\n-19\n281\n", repr(text))

    def test_missing_value_below_a_title_is_not_a_title(self) -> None:
        finished = self.command(SCAN, "prefix-sum", "-", stdin=b"value\nNaN\n1\n", status=1)
        self.assertIn(b"line 2: 'NaN' is not an integer", finished.stderr)

    def test_bank_reads_any_case_and_separator(self) -> None:
        for text in (
            "Operation,Amount\r\nFrom,10\r\nDEPOSIT,2.50\r\nInterest,10%\r\n",
            "10\ndeposit\t2.5\ninterest 10 %\n",
            "from 1.000E+01\ndeposit 250e-2\ninterest 1E+01\n",
        ):
            self.assertEqual(self.scan("bank", text), "12.50\n13.75\n", repr(text))

    def test_bad_input_names_the_line_and_the_cause(self) -> None:
        for workload, text, message in (
            ("prefix-sum", "1\r\n\r\n2x\r\n", "line 3: '2x' is not an integer"),
            ("prefix-sum", "none", "line 1: 'none' is not an integer"),
            ("prefix-sum", "1\n1.000", "line 2: '1.000' is not an integer"),
            ("prefix-sum", "1\n1,234", "line 2: '1,234' may be one number or several"),
            ("prefix-sum", f"{2**63}", "does not fit in 64 bits"),
            ("prefix-sum", "1\n(5)", "line 2: '(5)' is not an integer"),
            ("prefix-sum", "1\n#N/A", "line 2: '#N/A' is not an integer"),
            ("prefix-sum", "1\0\n\0", "UTF-16"),
            ("bank", "deposit\ndeposit 5", "line 1: 'deposit' needs an amount"),
            ("bank", "deposit 1\nlend 5", "line 2: 'lend' is not deposit"),
            ("bank", "deposit 5,43", "'5,43' may be one number or several"),
            ("bank", "deposit 1.234", "more than two decimals"),
            ("bank", "deposit 1e-3", "more than two decimals"),
            ("bank", "withdraw -5", "is negative"),
            ("bank", "interest -100", "above -100 percent"),
            ("bank", "reset 1e12", "past the limit"),
            ("bank", "reset 9e11\ninterest 50", "operation 2 takes the balance past the limit"),
            ("carry-add", "12\n", "line 1: the input ends before two integers"),
            ("carry-add", "1\n-2", "line 2: '-2' is not a decimal integer"),
            ("carry-add", "1\n2\n3", "line 3: '3' follows the two integers"),
            ("compact", "1\n2", "line 2: '2' is not a flag"),
            ("quicksort", f"1\n{2**31}", "line 2: '2147483648' is not a key"),
            ("converge", "1\n-4", "line 2: '-4' is neither 0 nor between"),
            ("converge", "1\nnan", "line 2: 'nan' is not a finite number"),
            ("matrix-chain", "1 2\n3 4", "line 1: 2 entries make no square matrix"),
            ("matrix-chain", "1 2 3 4\n1", "line 2: 1 entries, but the first matrix has 4"),
        ):
            finished = self.command(SCAN, workload, "-", stdin=text.encode(), status=1)
            self.assert_one_line(finished.stderr, message)
            self.assertEqual(finished.stdout, b"")

    def test_file_past_the_limit_is_refused(self) -> None:
        path = self.write("huge.txt", "1\n")
        os.truncate(path, 2**30 + 1)
        self.assert_one_line(self.command(SCAN, "prefix-sum", path, status=1).stderr, "1 GiB")

    def test_mistakes_on_the_command_line_are_named(self) -> None:
        for words, status, message in (
            ("", 2, "name a workload"),
            ("sum", 2, 'no workload "sum"'),
            ("bank missing.txt", 1, "missing.txt: No such file"),
            ("bank - --size=3", 2, "either a file or --size"),
            ("bank --block=0", 2, "--block takes a whole number"),
            ("bank --pivot=3", 2, "does not take --pivot"),
            ("bank --method=openmp", 2, "no openmp method"),
            ("converge --epsilon=0", 2, "--epsilon takes a number"),
            ("prefix-sum --size=100000001", 2, "from 0 to 100000000"),
            ("matrix-chain --size=100000000", 1, "past the limit"),
        ):
            self.assert_one_line(self.command(SCAN, *words.split(), status=status).stderr, message)


class Header(TestCase):
    def test_builds_as_strict_c_and_cxx_with_the_same_result(self) -> None:
        source = SOURCE / "tests" / "programs" / "scan-of-doubles.c"
        strict = ["-O2", "-Wall", "-Wextra", "-Wshadow", "-Wconversion", "-pedantic", "-Werror"]
        outputs = {
            self.command(self.compile(source, strict, compiler)).stdout
            for compiler in (f"{CC} -std=c99", f"{CC} -DBOP_DISABLE", f"{CXX} -xc++ -std=c++11")
        }
        self.assertEqual(len(outputs), 1)
        self.assertEqual(outputs.pop().count(b"status 0"), 4)


class Speculation(TestCase):
    def check_adopted(self, *words: str) -> None:
        for workers in ("1", "3"):
            self.assert_speculates(SCAN, *words, BOP_POLICY="payoff", BOP_WORKERS=workers)

    def test_heavy_prefix_sum(self) -> None:
        self.check_adopted("prefix-sum", "--heavy", "--size=40001")

    def test_heavy_bank(self) -> None:
        self.check_adopted("bank", "--heavy", "--size=20001")

    def test_heavy_tiered_bank(self) -> None:
        self.check_adopted("tiered-bank", "--heavy", "--size=20001")

    def test_heavy_delete_threes(self) -> None:
        self.check_adopted("delete-threes", "--heavy", "--size=40001")

    def test_heavy_carry_add(self) -> None:
        self.check_adopted("carry-add", "--heavy", "--size=20001")

    def test_heavy_compact(self) -> None:
        self.check_adopted("compact", "--heavy", "--size=80001")

    def test_quicksort(self) -> None:
        self.check_adopted("quicksort", "--size=2000001", "--digest")

    def test_heavy_converge(self) -> None:
        self.check_adopted("converge", "--heavy", "--size=10001")

    def test_heavy_matrix_chain(self) -> None:
        self.check_adopted("matrix-chain", "--heavy", "--size=3001")


class Benchmark(TestCase):
    def test_every_method_agrees_with_the_loop_in_every_form(self) -> None:
        report = json.loads(self.command(BOP, "bench", "scan", "--quick", "--json").stdout)
        contests = report["benchmarks"][0]["contests"]
        self.assertEqual(len(contests), 4 * len(WORKLOADS))
        self.assertTrue(report["identical"])
