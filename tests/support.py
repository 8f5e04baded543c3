"""What the tests share: where things are, and how to build and run a program."""

from __future__ import annotations

import json
import os
import platform
import shlex
import shutil
import subprocess
import tempfile
import unittest
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Union

SOURCE = Path(__file__).resolve().parent.parent
BUILD = Path(os.environ.get("BOP_BUILD", SOURCE)).resolve()
BOP = BUILD / "bop"
LIBRARY = BUILD / ".libs" / "libbop.so"
SAMPLES = SOURCE / "tests" / "samples"
CC = os.environ.get("CC", "cc")
CXX = os.environ.get("CXX", "c++")
HAS_BACK_END = platform.machine() in ("x86_64", "aarch64")
TIME_LIMIT_SECONDS = 120

Word = Union[str, Path]
Finished = subprocess.CompletedProcess[bytes]


def harness(name: str) -> Path:
    """A harness, named by its place below benchmarks/, as in "gzip/gzip"."""
    return BUILD / "benchmarks" / name


def require_program(name: str) -> None:
    if not shutil.which(name):
        raise unittest.SkipTest(f"{name} is not installed")


needs_back_end = unittest.skipUnless(HAS_BACK_END, "this platform runs everything sequentially")


def speculating(workers: int = 1, library: Path = LIBRARY) -> dict[str, str]:
    """The variables under which a program speculates on every instance."""
    return {"LD_PRELOAD": str(library), "BOP_POLICY": "always", "BOP_WORKERS": str(workers)}


def environment(additions: Mapping[str, str] | None = None) -> dict[str, str]:
    """Ours, without any setting of the user's that would change a result."""
    unwanted = ("BOP_", "LD_PRELOAD", "NO_COLOR", "MAKE", "MFLAGS")
    kept = {name: value for name, value in os.environ.items() if not name.startswith(unwanted)}
    return {**kept, "LC_ALL": "C", **(additions or {})}


class TestCase(unittest.TestCase):
    """Each test runs its commands in an empty folder of its own."""

    folder: Path
    needs_idle_machine = False  # such tests run last, one at a time

    def setUp(self) -> None:
        self.folder = Path(tempfile.mkdtemp(prefix="bop-test-")).resolve()
        self.addCleanup(shutil.rmtree, self.folder)

    def write(self, name: str, content: str | bytes) -> Path:
        path = self.folder / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    def command(
        self,
        *words: Word,
        stdin: bytes = b"",
        env: Mapping[str, str] | None = None,
        status: int | None = 0,
    ) -> Finished:
        """Runs a command, and checks its exit status unless `status` is None."""
        finished = subprocess.run(
            words,
            input=stdin,
            capture_output=True,
            cwd=self.folder,
            env=environment(env),
            timeout=TIME_LIMIT_SECONDS,
            check=False,
        )
        if status is not None:
            self.assertEqual(finished.returncode, status, f"{words}: {finished.stderr!r}")
        return finished

    def compile(self, source: Path, flags: Sequence[Word] = ("-O2",), compiler: str = "") -> Path:
        """Builds a program against <bop.h> alone."""
        compiler = compiler or (CXX if source.suffix == ".cc" else CC)
        program = self.folder / source.stem
        includes = [f"-I{SOURCE / 'include'}", f"-I{SOURCE / 'tests' / 'programs'}"]
        self.command(*shlex.split(compiler), *includes, source, "-o", program, *flags)
        return program

    def with_jemalloc(self) -> dict[str, str]:
        """The variable that preloads it, in the bop command too."""
        env = {"LD_PRELOAD": "libjemalloc.so.2"}
        finished = self.command(BOP, "--version", env=env, status=None)
        if finished.returncode or finished.stderr:
            self.skipTest("jemalloc is not installed, or bop has a sanitizer's allocator")
        return env

    def runs_until_adoption(
        self, words: Sequence[Word], stdin: bytes, env: Mapping[str, str], status: int
    ) -> list[Finished]:
        """The last run is the first in which work was adopted. A busy machine gets more tries."""
        if not HAS_BACK_END:
            self.skipTest("this platform runs everything sequentially")
        path = self.folder / "adoption.json"
        env = {"BOP_POLICY": "always", "BOP_WORKERS": "1", "BOP_STATS": str(path), **env}
        runs = []
        for _ in range(5):
            path.unlink(missing_ok=True)
            runs.append(self.command(*words, stdin=stdin, env=env, status=status))
            self.assertTrue(path.exists(), "the runtime met no marker")
            stats = json.loads(path.read_text())
            if stats["adopted"]:
                return runs
        self.fail(f"no work was adopted: {stats}")

    def assert_adopts(
        self, *words: Word, stdin: bytes = b"", env: Mapping[str, str] | None = None
    ) -> bytes:
        """Returns the stdout of a run in which work was adopted."""
        return self.runs_until_adoption(words, stdin, env or {}, 0)[-1].stdout

    def assert_speculates(self, *words: Word, status: int = 0, **env: str) -> None:
        """Under `bop run`, work is adopted and the output is as without it."""
        expected = self.command(*words, status=status)
        for run in self.runs_until_adoption([BOP, "run", *words], b"", env, status):
            self.assertEqual((run.stdout, run.stderr), (expected.stdout, expected.stderr))

    def assert_one_line(self, stderr: bytes, *phrases: str) -> None:
        self.assertEqual(stderr.count(b"\n"), 1, stderr)
        for phrase in phrases:
            self.assertIn(phrase, stderr.decode())
