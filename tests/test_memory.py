"""Workers never cause the program to run out of memory."""

from __future__ import annotations

import re
import subprocess
from pathlib import Path

import support
from observe import Comparison, await_that, children_of

LIMIT_MIB = 128


@support.needs_back_end
class Limit(Comparison):
    pause_ms = 300  # long enough for workers with no budget to fill the cgroup

    def build(self) -> Path:
        return self.compile(support.SAMPLES / "hungry.c")

    def make_cgroup(self) -> Path:
        """A limited child of our own cgroup, which lasts for this test."""
        membership = Path("/proc/self/cgroup").read_text()
        old = re.search(r"^\d+:memory:(.*)", membership, re.MULTILINE)
        own = "/memory" + old[1] if old else membership.rpartition("::")[2].strip()
        group = Path("/sys/fs/cgroup" + own) / self.folder.name
        try:
            group.mkdir()
            self.addCleanup(group.rmdir)
            limit = group / ("memory.limit_in_bytes" if old else "memory.max")
            limit.write_text(str(LIMIT_MIB << 20))
        except OSError as error:
            self.skipTest(f"cannot make a memory cgroup: {error.strerror}")
        return group

    def run_hungry(self, mebibytes: int) -> int:
        """Returns how many processes the kernel has killed."""
        group = self.make_cgroup()
        words = [str(self.build()), str(mebibytes)]
        limited = ["sh", "-c", 'echo $$ >"$0" && exec "$@"', str(group / "cgroup.procs"), *words]
        self.assert_same_and_adopts(
            self.watch([*limited, "0"], {}),
            lambda: self.watch([*limited, str(self.pause_ms)], support.speculating(3)),
        )
        files = [group / "memory.oom_control", group / "memory.events"]
        events = "".join(path.read_text() for path in files if path.exists())
        return int(re.findall(r"^oom_kill (\d+)", events, re.MULTILINE)[0])

    def test_instance_beyond_the_budget_runs_in_home(self) -> None:
        self.assertEqual(self.run_hungry(LIMIT_MIB * 3 // 10), 0)

    def test_program_that_nearly_fills_its_cgroup_survives(self) -> None:
        self.run_hungry(LIMIT_MIB * 8 // 10)


@support.needs_back_end
class Score(Comparison):
    def test_kernel_would_kill_a_worker_first(self) -> None:
        def score(pid: int) -> str:
            try:
                return Path(f"/proc/{pid}/oom_score_adj").read_text()
            except (FileNotFoundError, ProcessLookupError):
                return ""

        def inspect(process: subprocess.Popen[bytes]) -> None:
            await_that(lambda: "1000\n" in map(score, children_of(process.pid)), "the top score")
            self.assertEqual(score(process.pid), Path("/proc/self/oom_score_adj").read_text())
            process.kill()

        tour = self.compile(support.SAMPLES / "tour.c")
        self.watch([tour, "1000000000", "1000"], support.speculating(), inspect)
