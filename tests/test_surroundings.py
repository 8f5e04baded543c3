"""A marked program gives its result under other tools, and with few rights."""

from __future__ import annotations

import os
import shutil

import support
from observe import Comparison, Observation

NOBODY = 65534
ARGUMENTS = ["60", "1000"]


@support.needs_back_end
class Surroundings(Comparison):
    def setUp(self) -> None:
        super().setUp()
        self.library = support.LIBRARY
        self.build()

    def build(self, *flags: str) -> None:
        self.tour = [str(self.compile(support.SAMPLES / "tour.c", ["-O2", *flags])), *ARGUMENTS]

    def under(self, *tool: str) -> Observation:
        """The library is preloaded in the program, and not in the tool."""
        support.require_program(tool[0])
        settings = [f"{name}={text}" for name, text in support.speculating(2, self.library).items()]
        return self.watch([*tool, "env", *settings, *self.tour], {})

    def assert_speculates_under(self, *tool: str) -> None:
        self.assert_same_and_adopts(self.watch(self.tour, {}), lambda: self.under(*tool))

    def assert_sequential(self, run: Observation) -> None:
        self.assert_same(self.watch(self.tour, {}), run, "under the runtime")
        self.assertEqual((run.stats["instances"], run.stats["speculated"]), (int(ARGUMENTS[0]), 0))

    def test_unprivileged_user(self) -> None:
        if os.geteuid():
            self.skipTest("all tests are running without privileges")
        self.library = self.folder / "libbop.so"
        shutil.copy(support.LIBRARY, self.library)
        self.folder.chmod(0o755)
        user = [f"--reuid={NOBODY}", f"--regid={NOBODY}", "--clear-groups"]
        hand_over = f'chown {NOBODY} . .. && exec "$@"'
        self.assert_speculates_under("sh", "-c", hand_over, "sh", "setpriv", *user)

    def test_without_proc(self) -> None:
        hide = ["unshare", "-rm", "sh", "-c", 'mount -t tmpfs none /proc && exec "$@"', "sh"]
        if self.command(*hide, "true", status=None).returncode:
            self.skipTest("cannot make a mount namespace")
        self.assert_sequential(self.under(*hide))

    def test_strace(self) -> None:
        self.assert_speculates_under("strace", "-o", os.devnull)

    def test_strace_following_children(self) -> None:
        self.assert_speculates_under("strace", "-f", "-o", os.devnull)

    def gdb(self, *commands: str) -> tuple[str, ...]:
        """gdb's own words go to `self.log`."""
        self.log = self.folder / "gdb.log"
        logging = [f"file {self.log}", "overwrite on", "redirect on", "enabled on"]
        all_commands = [f"set logging {setting}" for setting in logging] + [*commands]
        options = [word for command in all_commands for word in ("-ex", command)]
        return ("gdb", "-batch", "-nx", "-return-child-result", *options, "--args")

    def test_gdb(self) -> None:
        self.assert_speculates_under(*self.gdb("run"))
        self.assertIn("exited normally", self.log.read_text())

    def test_gdb_meets_a_breakpoint_in_every_instance(self) -> None:
        self.build("-g")
        breakpoint_ = ["set breakpoint pending on", "break replace_block", "ignore 1 1000"]
        run = self.under(*self.gdb(*breakpoint_, "run", "info breakpoints"))
        self.assert_same(self.watch(self.tour, {}), run, "under gdb")
        self.assertIn(f"already hit {ARGUMENTS[0]} times", self.log.read_text())

    def test_valgrind(self) -> None:
        self.build("-gdwarf-4")
        self.assert_sequential(self.under("valgrind", "-q", "--trace-children=yes"))

    def run_sanitized(self, sanitizer: str) -> Observation:
        self.build(f"-fsanitize={sanitizer}")
        return self.watch([support.BOP, "run", "--policy=always", "--workers=2", *self.tour], {})

    def test_address_sanitizer(self) -> None:
        self.assert_sequential(self.run_sanitized("address"))

    def test_leak_sanitizer(self) -> None:
        self.assert_sequential(self.run_sanitized("leak"))

    def test_thread_sanitizer(self) -> None:
        self.assert_sequential(self.run_sanitized("thread"))

    def test_undefined_behaviour_sanitizer(self) -> None:
        expected = self.watch(self.tour, {})
        self.assert_same_and_adopts(expected, lambda: self.run_sanitized("undefined"))
