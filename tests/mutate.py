#!/usr/bin/env python3
"""Removes in turn each check that safety rests on, in a copy, and sees a test catch it.

A test that only finds too little work adopted has not caught anything.
"""

from __future__ import annotations

import argparse
import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from mutants import MUTANTS, Mutant
from support import SOURCE, environment


def build(copy: Path, *words: str) -> None:
    finished = subprocess.run(words, cwd=copy, env=environment(), capture_output=True, check=False)
    if finished.returncode:
        sys.exit(f"{' '.join(words)} failed:\n{finished.stderr.decode()}")


def prepare(copy: Path) -> None:
    if not (copy / "Makefile").exists():
        products = shutil.ignore_patterns(".git", "build", ".libs", "*.l[oa]", "*.o")
        shutil.copytree(SOURCE, copy, ignore=products, dirs_exist_ok=True)
        build(copy, "autoreconf", "--install")
        build(copy, "./configure")
    build(copy, "make", f"-j{os.cpu_count()}", "libbop.la")


def failures(copy: Path, word: str) -> list[str]:
    words = [word]
    if word.startswith("tests/unit/"):
        build(copy, "make", f"-j{os.cpu_count()}", word)
        words.append(f"--unit={word}")
    log = subprocess.run(
        [sys.executable, "-B", SOURCE / "tests" / "run.py", *words],
        env=environment({"BOP_BUILD": str(copy)}),
        stdout=subprocess.PIPE,
        check=False,
    ).stdout.decode(errors="replace")
    if log.splitlines()[-1] == "0 passed, 0 failed":
        sys.exit(f"no test named {word} could run")
    reports = re.split(r"^failed: ", log, flags=re.MULTILINE)[1:]
    return [report.split()[0] for report in reports if "work was adopted" not in report]


def judge(copy: Path, mutant: Mutant) -> str:
    path = copy / "runtime" / mutant.file
    original = path.read_text()
    if original.count(mutant.old) != 1:
        return "does not apply"
    path.write_text(original.replace(mutant.old, mutant.new))
    try:
        prepare(copy)
        caught = next(filter(None, (failures(copy, word) for word in mutant.tests.split())), None)
    finally:
        path.write_text(original)
    if not caught:
        return "survived"
    prepare(copy)
    if failures(copy, caught[0]):
        return f"proves nothing, since {caught[0]} fails anyway"
    return f"caught by {caught[0]}"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--copy", type=Path, help="keep the copy in this folder, or reuse it")
    parser.add_argument("words", nargs="*", help="try only mutants whose names contain one")
    options = parser.parse_args()
    chosen = [each for each in MUTANTS if any(word in each.name for word in options.words or [""])]
    caught = 0
    with tempfile.TemporaryDirectory(prefix="bop-mutate-") as scratch:
        copy = (options.copy or Path(scratch)).resolve()
        prepare(copy)
        for mutant in chosen:
            verdict = judge(copy, mutant)
            caught += verdict.startswith("caught")
            print(f"{mutant.name}: {verdict}", flush=True)
    print(f"{caught} of {len(chosen)} caught")
    return 0 if chosen and caught == len(chosen) else 1


if __name__ == "__main__":
    sys.exit(main())
