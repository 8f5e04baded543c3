"""The gzip harness."""

from __future__ import annotations

import random
import zlib

import support

GZIP = support.harness("gzip/gzip")
GZIP_FORMAT = 16 + zlib.MAX_WBITS


def text(size: int) -> bytes:
    rng = random.Random(1)
    words = [bytes(rng.choices(b"etaoinshrdlu", k=rng.randint(2, 9))) for _ in range(2000)]
    return b" ".join(rng.choices(words, k=size // 3))[:size]


class Gzip(support.TestCase):
    def round_trip(self, data: bytes, *options: str) -> bytes:
        compressed = self.command(GZIP, *options, self.write("input", data)).stdout
        member = zlib.decompressobj(GZIP_FORMAT)
        self.assertTrue(member.decompress(compressed) == data, "it decompresses to other bytes")
        self.assertTrue(member.eof)
        self.assertEqual(member.unused_data, b"")
        return compressed

    def test_lengths_around_a_block_boundary_round_trip(self) -> None:
        for size in [0, 1, 131071, 131072, 131073, 262144]:
            with self.subTest(size=size):
                self.round_trip(text(size))

    def test_blocks_smaller_than_the_window_round_trip(self) -> None:
        for block, size in [(1, 300), (1000, 100000), (32767, 200000), (32768, 200000)]:
            with self.subTest(block=block):
                self.round_trip(text(size), "-b", str(block))

    def test_incompressible_input_barely_grows(self) -> None:
        data = random.Random(2).randbytes(1000000)
        for level in ["-1", "-6", "-9"]:
            self.assertLess(len(self.round_trip(data, level)), len(data) * 1.001)

    def test_higher_level_compresses_better(self) -> None:
        data = text(300000)
        self.assertLess(len(self.round_trip(data, "-9")), len(self.round_trip(data, "-1")))

    def test_each_block_is_primed_with_the_input_before_it(self) -> None:
        piece = random.Random(3).randbytes(30000)
        self.assertLess(len(self.round_trip(piece * 10, "-b", "10000")), 1.2 * len(piece))

    def test_size_is_within_half_a_percent_of_pigz(self) -> None:
        support.require_program("pigz")
        data = text(2000000)
        rival = self.command("pigz", stdin=data).stdout
        self.assertLess(len(self.round_trip(data)), 1.005 * len(rival))

    def test_bytes_do_not_depend_on_how_a_pipe_delivers_them(self) -> None:
        expected = self.round_trip(text(300000))
        trickled = self.command("sh", "-c", 'dd if=input bs=777 | "$0" -', GZIP).stdout
        self.assertTrue(trickled == expected)

    def test_speculation_over_a_file_gives_the_same_bytes(self) -> None:
        expected = self.round_trip(text(4000000))
        self.assertTrue(self.assert_adopts(support.BOP, "run", GZIP, "input") == expected)

    def test_speculation_over_a_pipe_gives_the_same_bytes(self) -> None:
        data = text(4000000)
        expected = self.round_trip(data)
        self.assertTrue(self.assert_adopts(support.BOP, "run", GZIP, stdin=data) == expected)

    def test_unreadable_input_is_named_and_nothing_is_written(self) -> None:
        for name, cause in [("missing", "No such file"), (".", "Is a directory")]:
            finished = self.command(GZIP, name, status=1)
            self.assert_one_line(finished.stderr, name, cause)
            self.assertEqual(finished.stdout, b"")

    def test_full_disk_is_an_error(self) -> None:
        finished = self.command("sh", "-c", '"$0" >/dev/full', GZIP, stdin=b"text", status=1)
        self.assert_one_line(finished.stderr, "No space left")

    def test_write_that_fails_midway_fails_alike_under_speculation(self) -> None:
        self.write("input", text(4000000))
        script = 'trap "" XFSZ; ulimit -f 1500; exec "$@" input >"$0"'
        plain = self.command("sh", "-c", script, "plain", GZIP, status=1)
        run = [str(support.BOP), "run", "--policy=always", str(GZIP)]
        speculative = self.command("sh", "-c", script, "speculative", *run, status=1)
        self.assert_one_line(plain.stderr, "File too large")
        self.assertEqual(speculative.stderr, plain.stderr)
        self.command("cmp", "plain", "speculative")

    def test_bad_block_size_is_refused(self) -> None:
        for size in ["0", "-5", "1k", "", "99999999999999999999"]:
            self.assert_one_line(self.command(GZIP, "-b", size, status=2).stderr, "from 1 to")
