#!/usr/bin/env python3
"""Runs the CMocka programs given and every tests/test_*.py, on all cores.

BOP_BUILD names the build tree, if it is not the source tree.
"""

from __future__ import annotations

import argparse
import multiprocessing
import os
import re
import subprocess
import sys
import unittest
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Literal

from support import BUILD, TIME_LIMIT_SECONDS, environment

SKIPPED_STATUS = 77


@dataclass(frozen=True)
class Outcome:
    name: str
    verdict: Literal["passed", "failed", "skipped"]
    detail: str = ""


Job = Callable[[], list[Outcome]]

# Filled before the pool forks, so that only indices pass between processes.
jobs: list[Job] = []
lone_jobs: list[Job] = []


def run_cmocka(program: str) -> list[Outcome]:
    try:
        finished = subprocess.run(
            [BUILD / program],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            cwd=BUILD,
            env=environment(),
            timeout=TIME_LIMIT_SECONDS,
            check=False,
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        return [Outcome(program, "failed", str(error))]
    log = finished.stdout.decode(errors="replace")
    if finished.returncode == SKIPPED_STATUS:
        return [Outcome(program, "skipped", log.strip())]
    passed = re.findall(r"^\[ +OK \] (.*)", log, re.MULTILINE)
    skipped = set(re.findall(r"^\[ +SKIPPED \] (test_\w+)", log, re.MULTILINE))
    outcomes = [Outcome(f"{program}: {name}", "passed") for name in passed]
    outcomes += [Outcome(f"{program}: {name}", "skipped") for name in skipped]
    if finished.returncode != 0 or not outcomes:
        outcomes.append(Outcome(program, "failed", f"{log}status {finished.returncode}"))
    return outcomes


def run_case(case: unittest.TestCase) -> list[Outcome]:
    result = unittest.TestResult()
    unittest.TestSuite([case]).run(result)
    problems = [f"{test}\n{trace}" for test, trace in result.errors + result.failures]
    if problems:
        return [Outcome(case.id(), "failed", "\n".join(problems))]
    if result.skipped:
        return [Outcome(case.id(), "skipped", result.skipped[0][1])]
    return [Outcome(case.id(), "passed")]


def run_job(index: int) -> list[Outcome]:
    return jobs[index]()


def cases_in(suite: unittest.TestSuite) -> Iterator[unittest.TestCase]:
    for test in suite:
        if isinstance(test, unittest.TestSuite):
            yield from cases_in(test)
        else:
            yield test


def is_wanted(name: str, words: list[str]) -> bool:
    return not words or any(word in name for word in words)


def collect(units: list[str], words: list[str]) -> None:
    suite = unittest.defaultTestLoader.discover(str(Path(__file__).parent))
    jobs.extend(partial(run_cmocka, program) for program in units if is_wanted(program, words))
    for case in cases_in(suite):
        if is_wanted(case.id(), words):
            queue = lone_jobs if getattr(case, "needs_idle_machine", False) else jobs
            queue.append(partial(run_case, case))


def run_all(processes: int) -> Iterator[list[Outcome]]:
    with multiprocessing.get_context("fork").Pool(processes) as pool:
        yield from pool.imap_unordered(run_job, range(len(jobs)))
    for job in lone_jobs:
        yield job()


def report(results: Iterable[list[Outcome]], total: int, verbose: bool) -> int:
    """Prints each job's outcomes as they come, and then the counts. Returns the exit status."""
    counts: Counter[str] = Counter()
    for done, outcomes in enumerate(results, 1):
        for outcome in outcomes:
            counts[outcome.verdict] += 1
            if outcome.verdict != "passed" or verbose:
                print(f"{outcome.verdict}: {outcome.name} {outcome.detail}", flush=True)
        if sys.stderr.isatty():
            print(f"{done}/{total}", end="\r", file=sys.stderr)
    if counts["skipped"]:
        print(f"{counts['skipped']} skipped")
    print(f"{counts['passed']} passed, {counts['failed']} failed")
    return 0 if counts["passed"] and not counts["failed"] else 1


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--unit", action="append", default=[], help="a CMocka program")
    parser.add_argument("--jobs", type=int, default=len(os.sched_getaffinity(0)))
    parser.add_argument("--verbose", action="store_true", help="name the tests that pass, too")
    parser.add_argument("words", nargs="*", help="run only tests whose names contain one")
    options = parser.parse_args()
    collect(options.unit, options.words)
    return report(run_all(options.jobs), len(jobs) + len(lone_jobs), options.verbose)


if __name__ == "__main__":
    sys.exit(main())
