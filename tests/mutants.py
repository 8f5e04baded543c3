"""The checks that safety rests on: how mutate.py removes each, and which tests should notice.

Two checks are missing, since no known program needs them: the comparison of the registers that
calls preserve, which markers wipe, and that of heap spans, which each have one owner.
"""

from __future__ import annotations

from dataclasses import dataclass


@dataclass(frozen=True)
class Mutant:
    name: str
    file: str  # below runtime/
    old: str
    new: str
    tests: str  # words for run.py, tried in turn


MUTANTS = [
    Mutant("read-of-page", "track/pages.c",
           "report_whole(address, page, (const void *)address, 0);", "",
           "programs/dep-page-straddle"),
    Mutant("read-of-written-page", "track/pages.c",
           "report_whole(address, page, snapshot->bytes, flags);", ";",
           "programs/seed-1"),
    Mutant("read-mark", "track/bytes.c",
           "bits_set(snapshot->read, start, at);", "(void)start;",
           "programs/dep-global"),
    Mutant("read-of-released-page", "track/bytes.c",
           "read[i] |= ~touched[i];", "(void)read;",
           "chaos/seed-2"),
    Mutant("read-check-in-stub", "arch/x86_64/stub.c",
           "    else\n        emit_plane(at, copy, instruction->writes ?",
           "    else if (instruction->writes)\n        emit_plane(at, copy, instruction->writes ?",
           "programs/dep-read-through-stub"),
    Mutant("read-of-stack-after-call", "track/stack.c",
           "report_from(RECORD_READ, address);", "",
           "programs/read-into-fresh programs/stat-family"),
    Mutant("write-mark", "track/bytes.c",
           "memset(written(address), MARKED, size);", "",
           "programs/dep-global"),
    Mutant("write-mark-in-stub", "arch/x86_64/stub.c",
           "emit_plane(at, copy, WRITTEN_PLANE, NULL, NULL);", "",
           "programs/dep-global programs/dep-adjacent"),
    Mutant("write-of-same-value", "track/pages.c",
           "is_all_read ? changed_part(", "true ? changed_part(",
           "programs/blind-write programs/silent-store"),
    Mutant("write-permission", "home/adopt.c",
           "__atomic_fetch_or((volatile unsigned char *)at, 0, __ATOMIC_RELAXED);", ";",
           "programs/silent-store-to-protected"),
    Mutant("write-to-shared-mapping", "home/survey.c",
           "is_writable && !is_shared && kind", "is_writable && kind",
           "programs/two-addresses"),
    Mutant("compare-bytes", "home/adopt.c",
           "size) ? WRONG_BYTES : VALID", "size) ? VALID : VALID",
           "programs/dep-global"),
    Mutant("compare-unwritten-pages", "home/adopt.c",
           ": WRONG_PAGES", ": VALID",
           "programs/large-table-changed-midway"),
    Mutant("compare-registers", "home/adopt.c",
           "return WRONG_REGISTERS;", ";",
           "programs/fp-rounding-mode"),
    Mutant("compare-place", "arch/x86_64/context.c",
           "{.pc = context->pc,", "{.pc = 0,",
           "programs/site-chosen"),
    Mutant("compare-x87-flags", "arch/x86_64/context.c",
           "context->fpu[2] & X87_EXCEPTIONS", "0",
           "programs/fp-sticky-flags programs/dep-long-double"),
    Mutant("compare-call-result", "arch/x86_64/context.c",
           ".result = r[RAX]", ".result = 0",
           "programs/short-write programs/full-disk"),
    Mutant("mapping-of-modules", "home/collect.c",
           "joint != AT_CUT && survey_is_outdated()", "false",
           "programs/library-replaced"),
    Mutant("mapping-of-trusted-pages", "home/foresee.c",
           "schedule && survey_is_relied_on(range)", "range.start == 1",
           "programs/rewritten-elf-text"),
    Mutant("mapping-made-shared", "home/foresee.c",
           "flags & MAP_SHARED && arguments[2] & PROT_WRITE", "false",
           "programs/two-addresses"),
    Mutant("confine-calls", "worker/start.c",
           "!confine_calls()", "false",
           "programs/file-per-instance programs/mkdir-rename"),
    Mutant("confine-clock", "worker/start.c",
           "!arch_forbid_clock()", "false",
           "programs/cycle-counter"),
    Mutant("confine-descriptors", "worker/files.c",
           "return close_range_except(", "return true || close_range_except(",
           "programs/flock-released"),
    Mutant("confine-opening", "worker/paths.c",
           "if (is_harmless(place))", "if (is_harmless(place) || true)",
           "programs/fifo-and-device"),
    Mutant("confine-lifetime", "worker/start.c",
           "OS(prctl, PR_SET_PDEATHSIG, SIGKILL) < 0", "false",
           "test_killed_program_leaves_nothing"),
]
