"""Whichever of the runtime's own system calls fails, once or lastingly, the result is right.

One run finds the places that make calls. Each then fails at its first call. With FULL=1 later
calls fail too, and so do all calls of one kind, as on a kernel that lacks them.
"""

from __future__ import annotations

import ctypes
import errno
import os
import re
import shlex
import unittest
from collections.abc import Iterator
from dataclasses import dataclass

import support
from observe import Comparison, Observation

LIBRARY = support.BUILD / "tests" / "faults" / ".libs" / "libfaulty.so"
PLAN_SIZE = 16384
FOREVER = 2**63
PARTS = 8

# With valid arguments these have no errors, by their manual pages.
INFALLIBLE = {"exit_group", "getpid", "rt_sigaction", "rt_sigprocmask"}
# This function makes the program's calls, whose failure would be the program's to see.
PROGRAMS_OWN = "make_system_call"
STATS_COMPLAINT = re.compile(rb"^bop: BOP_STATS: cannot write .*\n")
ERRORS = {"clone": errno.EAGAIN, "kill": errno.EPERM, "openat": errno.EMFILE}


class Site(ctypes.Structure):
    _fields_ = [(name, ctypes.c_uint64) for name in ("offset", "calls", "number", "is_marked")]


class Plan(ctypes.Structure):
    """As in faults/inject.c."""

    _fields_ = [
        *[(name, ctypes.c_uint64) for name in ("first", "last", "error", "calls", "injected")],
        ("sites", Site * 500),
    ]


@dataclass(frozen=True)
class Place:
    offset: int
    calls: int
    call: str
    source: str


@dataclass(frozen=True)
class Fault:
    places: list[Place]
    first: int
    last: int
    error: int

    def __str__(self) -> str:
        place = self.places[0]
        where = place.source if len(self.places) == 1 else "any place"
        how = "from" if self.last == FOREVER else "at"
        return f"{place.call} in {where}: {errno.errorcode[self.error]} {how} call {self.first}"


def faults_among(places: list[Place]) -> Iterator[Fault]:
    is_full = bool(os.environ.get("FULL"))
    for place in places:
        later = {2, 3, 5, 8, place.calls // 4, place.calls // 2, place.calls} if is_full else set()
        for first in sorted({1} | {call for call in later if 0 < call <= place.calls}):
            for last in (first, FOREVER):
                yield Fault([place], first, last, ERRORS.get(place.call, errno.ENOMEM))
    for call in sorted({place.call for place in places}) if is_full else []:
        yield Fault([place for place in places if place.call == call], 1, FOREVER, errno.ENOSYS)


@support.needs_back_end
class Faults(Comparison):
    def __init__(self, part: int) -> None:
        super().__init__("check")
        self.part = part

    def id(self) -> str:
        return f"faults/part-{self.part}"

    def run_with(self, plan: Plan) -> tuple[Observation, Plan]:
        path = self.write("plan", bytes(plan).ljust(PLAN_SIZE, b"\0"))
        run = self.watch(self.tour, {**support.speculating(2, LIBRARY), "FAULT_PLAN": str(path)})
        return run, Plan.from_buffer_copy(path.read_bytes())

    def call_names(self) -> dict[int, str]:
        words = [*shlex.split(support.CC), "-E", "-dM", "-"]
        macros = self.command(*words, stdin=b"#include <sys/syscall.h>").stdout.decode()
        return {int(number): name for name, number in re.findall(r"__NR_(\w+) (\d+)", macros)}

    def find_places(self, expected: Observation) -> list[Place]:
        plan = Plan()

        def count_calls() -> Observation:
            nonlocal plan
            run, plan = self.run_with(Plan())
            return run

        self.assert_same_and_adopts(expected, count_calls)
        sites = [site for site in plan.sites if site.offset]
        addresses = [hex(site.offset - 1) for site in sites]
        sources = self.command("addr2line", "-fps", "-e", LIBRARY, *addresses).stdout.decode()
        if PROGRAMS_OWN not in sources:
            self.assertRegex(sources, r"\?", f"{PROGRAMS_OWN} has made no call")
            self.skipTest("the library was built without -g")
        names = self.call_names()
        places = [
            Place(site.offset, site.calls, names[site.number], source)
            for site, source in zip(sites, sources.splitlines())
            if PROGRAMS_OWN not in source and names[site.number] not in INFALLIBLE
        ]
        return [place for place in places if sum(place.call.encode()) % PARTS == self.part]

    def check(self) -> None:
        self.tour = [str(self.compile(support.SAMPLES / "tour.c")), "48", "500"]
        expected = self.watch(self.tour, {})
        injected = 0
        for fault in faults_among(self.find_places(expected)):
            with self.subTest(str(fault)):
                plan = Plan(fault.first, fault.last, fault.error)
                for site, place in zip(plan.sites, fault.places):
                    site.offset, site.is_marked = place.offset, True
                run, plan = self.run_with(plan)
                injected += plan.injected > 0
                run.files["stderr"] = STATS_COMPLAINT.sub(b"", run.files["stderr"], 1)
                self.assert_same(expected, run, "after the fault")
        self.assertGreater(injected, 0)
        if os.environ.get("FULL"):
            print(f"{self.id()}: {injected} runs met their fault", flush=True)


def load_tests(*_: object) -> unittest.TestSuite:
    return unittest.TestSuite(Faults(part) for part in range(PARTS))
