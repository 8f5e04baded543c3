"""The bop command as a whole: help, manual and completion."""

from __future__ import annotations

import re

import support
from support import BOP, SOURCE

COMPLETE = """
source "$1"; shift
COMP_WORDS=("$@") COMP_CWORD=$(($# - 1))
_bop "$1" "${COMP_WORDS[-1]}"
printf '%s\\n' "${COMPREPLY[@]}"
"""


class Command(support.TestCase):
    def subcommands(self) -> list[str]:
        listing = self.command(BOP, "--help").stdout.decode().split("Commands:")[1]
        return re.findall(r"^  (\w+)", listing, re.MULTILINE)

    def complete(self, *words: str) -> list[str]:
        script = SOURCE / "packaging" / "completion" / "bop"
        finished = self.command("bash", "-c", COMPLETE, "bash", script, BOP, *words, status=None)
        self.assertEqual(finished.stderr, b"")
        return finished.stdout.decode().split()

    def test_version(self) -> None:
        self.assertRegex(self.command(BOP, "--version").stdout, rb"^bop \d+\.\d+\.\d+\n$")

    def test_no_command_shows_the_usage_as_an_error(self) -> None:
        finished = self.command(BOP, status=2)
        self.assertEqual(finished.stdout, b"")
        self.assertIn(b"Usage: bop", finished.stderr)

    def test_unknown_command_is_named_as_plain_text(self) -> None:
        stderr = self.command(BOP, "r\033[2J\nün\udcff", status=2).stderr
        self.assert_one_line(stderr, r"r\x1b[2J\x0aün\xff")

    def test_failure_to_write_is_an_error(self) -> None:
        finished = self.command("sh", "-c", '"$0" --help >/dev/full', BOP, status=1)
        self.assert_one_line(finished.stderr, "No space left")

    def test_every_subcommand_refuses_an_unknown_option(self) -> None:
        for name in self.subcommands():
            self.assert_one_line(self.command(BOP, name, "--nope", status=2).stderr, "--nope")

    def test_manual_and_reference_cover_every_subcommand_and_option(self) -> None:
        manual = (SOURCE / "man" / "bop.1").read_text().replace("\\-", "-")
        reference = "".join(page.read_text() for page in (SOURCE / "docs").glob("*.md"))
        self.assertLessEqual({"run", "compare", "bench"}, set(self.subcommands()))
        for name in self.subcommands():
            usage = self.command(BOP, name, "--help").stdout.decode()
            self.assertTrue(usage.startswith(f"Usage: bop {name} "), usage)
            for term in [f"bop {name}", *re.findall(r"^  (--[a-z-]+)", usage, re.MULTILINE)]:
                self.assertTrue(term in manual, f"bop(1) lacks {term}")
                self.assertTrue(term in reference, f"docs/ lacks {term}")

    def test_completion(self) -> None:
        self.assertEqual(self.complete("ru"), ["run"])
        self.assertEqual(self.complete("explain", "--o"), ["--output", "--overlap-clocks"])
        self.assertEqual(self.complete("explain", "./program", "--o"), [])
        self.assertEqual(self.complete("--v"), ["--version"])
        self.assertEqual(self.complete("run", "--workers", "2", "--s"), ["--stats"])
        self.assertEqual(self.complete("run", "--policy", "al"), ["always"])
        self.assertEqual(self.complete("run", "--policy", "=", "ne"), ["never"])
        self.assertEqual(self.complete("run", "./program", "--s"), [])
        self.assertEqual(self.complete("bench", "--rounds", "2", "gz"), ["gzip"])
        self.assertEqual(self.complete("bench", "gzip", "g"), [])
        self.assertIn("printenv", self.complete("compare", "printen"))
