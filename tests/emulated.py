"""Runs tests in an emulated AArch64 machine that has no compiler, for scripts/check-aarch64.

    emulated.py stage [WORD...]   outside: cross-compiles the tests' programs, and lists the files
    emulated.py run [WORD...]     inside: runs the tests, which are handed those files

PART=K/N takes every Nth test, from the Kth on.
"""

from __future__ import annotations

import hashlib
import os
import shlex
import shutil
import subprocess
import sys
import unittest
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Union
from unittest import mock

import run
import support
import test_chaos
import test_explain
import test_memory
import test_programs
from support import SOURCE, Word
from test_programs import PROGRAMS, Program

STAGED = support.BUILD / "staged"
TARGET = "aarch64-linux-gnu"
HEADERS = sorted([*(SOURCE / "include").rglob("*.h"), *(SOURCE / "tests").glob("*/*.h")])
# What stands in for -march=native.
NEWEST = "-march=armv8.5-a+sve" if os.environ["CPU"].startswith("max") else "-march=armv8-a"
# An emulator slows faults and forks far more than arithmetic, so instances are made longer.
LONGER_WORK = "-DWORK_ROUNDS_PER_MICRO=2500"

used: set[Path] = set()


class Explained(test_explain.Planted):
    """A planted cause must be named. How much its cure gains would only measure the emulator."""

    def __init__(self, source: Path) -> None:
        super().__init__("check_cause")
        self.source = source

    def id(self) -> str:
        return f"explain/{self.source.name}"

    def build(self) -> Path:
        # gcc 12 misplaces this program's local in its debug information.
        compiler = "clang" if self.source.name == "local-carry.c" else ""
        return self.compile(self.source, test_explain.FLAGS, compiler)

    def check_cause(self) -> None:
        self.check_named(self.source, self.build())


class Limited(test_memory.Limit):
    """The emulated machine has version 2 of the memory controller, whichever its host has."""

    pause_ms = 4000

    def id(self) -> str:
        return f"cgroup2/{self._testMethodName}"

    def make_cgroup(self) -> Path:
        try:
            group = super().make_cgroup()
        except unittest.SkipTest as reason:
            self.fail(reason)
        self.assertEqual(int((group / "memory.max").read_text()), test_memory.LIMIT_MIB << 20)
        return group


Case = Union[Program, Explained, Limited]


def cross_compiler(compiler: str) -> list[str]:
    if compiler.startswith("clang"):
        return [compiler, f"--target={TARGET}"]
    return [f"{TARGET}-{'g++' if '++' in compiler else 'gcc'}"]


def compile_once(
    case: support.TestCase, source: Path, flags: Sequence[Word] = ("-O2",), compiler: str = ""
) -> Path:
    """Stands in for TestCase.compile. A result is kept under a hash of all that it depends on."""
    line = shlex.join(map(str, flags)).replace(str(case.folder), "FOLDER")
    line = line.replace("-rpath,FOLDER", "-rpath,$ORIGIN")
    line = line.replace("-march=native", f"{NEWEST} -mbranch-protection=standard")
    words = cross_compiler(compiler or ("c++" if source.suffix == ".cc" else "cc"))
    words += [LONGER_WORK, *shlex.split(line)]
    inputs = b"".join(path.read_bytes() for path in [source, *HEADERS])
    kept = STAGED / hashlib.sha256(repr(words).encode() + inputs).hexdigest()[:16]
    program = case.folder / source.stem
    if not kept.exists():
        system = os.environ["SYSROOT"]
        words[1:1] = [str(source), "-o", str(program), f"-I{SOURCE / 'include'}", f"-I{PROGRAMS}"]
        # The cross compiler's own C library comes before the system's other libraries.
        words += [f"-L/usr/{TARGET}/lib", f"-L{system}/usr/lib/{TARGET}"]
        words += ["-idirafter", f"{system}/usr/include"]
        words += [f"-fdebug-prefix-map=/usr/{TARGET}=/usr"]
        words = [word.replace("FOLDER", str(case.folder)) for word in words]
        subprocess.run(words, cwd=case.folder, check=True)
        shutil.copy(program, kept)
    used.add(kept)
    shutil.copy(kept, program)
    return program


def choose(words: list[str]) -> tuple[list[str], list[Case]]:
    part, parts = map(int, os.environ.get("PART", "1/1").split("/"))
    test_chaos.WORKERS = (1, 2, 3)  # more would still be starting when a program ends
    test_chaos.MOST_RUNS = 100  # a short program is often over before an emulated worker delivers
    suites = [test_programs.load_tests(), test_chaos.load_tests()]
    cases: list[Case] = [case for suite in suites for case in suite if isinstance(case, Program)]
    cases += map(Explained, sorted(test_explain.PLANTED.glob("[!.]*.c*")))
    cases += map(Limited, unittest.defaultTestLoader.getTestCaseNames(Limited))
    cases = [case for case in cases if run.is_wanted(case.id(), words)]
    all_units = os.environ.get("UNIT_TESTS", "").split()
    units = [unit for unit in all_units if run.is_wanted(unit, words)]
    return units[part - 1 :: parts], cases[part - 1 :: parts]


def stage(case: Case) -> None:
    support.TestCase.setUp(case)
    try:
        if isinstance(case, Program):
            case.build_libraries()
        if type(case) is Program:
            case.build("-DBOP_DISABLE")
        case.build()
    finally:
        case.doCleanups()


def run_tests(units: list[str], cases: list[Case]) -> int:
    for case in cases:
        # Some work must be adopted, but its share would only measure the emulator.
        if isinstance(case, Program) and case.directives.adoption:
            case.directives = replace(case.directives, adoption=0)
    jobs = [partial(run.run_cmocka, unit) for unit in units]
    jobs += [partial(run.run_case, case) for case in cases]
    return run.report((job() for job in jobs), len(jobs), verbose=True)


def main() -> int:
    units, cases = choose(sys.argv[2:])
    with mock.patch.object(support.TestCase, "compile", compile_once):
        with mock.patch.object(support, "require_program"):
            if sys.argv[1] == "run":
                return run_tests(units, cases)
            STAGED.mkdir(exist_ok=True)
            with ThreadPoolExecutor(os.cpu_count()) as pool:
                list(pool.map(stage, cases))
    for path in sorted(used):
        print(path)
    return 0


if __name__ == "__main__":
    sys.exit(main())
