"""bop run."""

from __future__ import annotations

import json
import os
import signal

import support
from support import BOP

LIBRARY = str(support.LIBRARY.resolve())
WHOSE_MALLOC = """
#include <dlfcn.h>
#include <stdio.h>
int main(void)
{
    Dl_info found;
    return !dladdr(dlsym(RTLD_DEFAULT, "malloc"), &found) || puts(found.dli_fname) < 0;
}
"""


class Run(support.TestCase):
    def variable(self, name: str, *words: support.Word, **env: str) -> str:
        return self.command(BOP, "run", *words, "printenv", name, env=env).stdout.decode().strip()

    def test_program_keeps_the_pid(self) -> None:
        script = 'echo $$; exec "$0" run sh -c \'echo $$\''
        before, after = self.command("sh", "-c", script, BOP).stdout.split()
        self.assertEqual(before, after)

    def test_status_and_fatal_signal_are_the_programs(self) -> None:
        self.command(BOP, "run", "sh", "-c", "exit 42", status=42)
        self.command(BOP, "run", "sh", "-c", "kill $$", status=-signal.SIGTERM)

    def test_streams_and_arguments_pass_untouched(self) -> None:
        script = 'cat; printf "[%s]" "$@"'
        words = ["sh", "-c", script, "sh", "--help", "", "a b"]
        finished = self.command(BOP, "run", "--", *words, stdin=b"\0in")
        self.assertEqual((finished.stdout, finished.stderr), (b"\0in[--help][][a b]", b""))

    def test_library_joins_an_existing_preload_once(self) -> None:
        self.assertEqual(self.variable("LD_PRELOAD"), LIBRARY)
        self.assertEqual(self.variable("LD_PRELOAD", BOP, "run"), LIBRARY)
        joined = self.variable("LD_PRELOAD", LD_PRELOAD="libz.so.1")
        self.assertEqual(joined, f"{LIBRARY}:libz.so.1")

    @support.needs_back_end
    def test_preloaded_allocator_does_not_hide_the_librarys(self) -> None:
        program = self.compile(self.write("whose.c", WHOSE_MALLOC), ["-O2", "-D_GNU_SOURCE"])
        env = self.with_jemalloc()
        self.assertIn(b"libbop.so", self.command(BOP, "run", program, env=env).stdout)

    def test_options_override_variables(self) -> None:
        self.assertEqual(self.variable("BOP_WORKERS", BOP_WORKERS="5"), "5")
        self.assertEqual(self.variable("BOP_WORKERS", "--workers", "3", BOP_WORKERS="5"), "3")
        self.assertEqual(self.variable("BOP_POLICY", "--policy=never"), "never")
        self.assertEqual(self.variable("BOP_CLOCKS", "--overlap-clocks"), "overlap")
        self.assertEqual(self.variable("BOP_STATS", "--stats=s"), str(self.folder / "s"))
        self.assertEqual(self.variable("BOP_OUTCOMES", "--outcomes=o"), str(self.folder / "o"))

    def test_bad_setting_gets_one_line_and_nothing_runs(self) -> None:
        for option, accepted in [
            ("--workers=many", "0 to 256"),
            ("--workers=", "0 to 256"),
            ("--policy=sometimes", "always"),
            ("--stats=no/such/file", "can be written"),
            ("--overlap-clocks=yes", "takes no value"),
        ]:
            finished = self.command(BOP, "run", option, "echo", "ran", status=2)
            self.assert_one_line(finished.stderr, option, accepted)
            self.assertEqual(finished.stdout, b"")

    def test_missing_words_are_usage_errors(self) -> None:
        self.assert_one_line(self.command(BOP, "run", status=2).stderr, "name a program")
        self.assert_one_line(self.command(BOP, "run", "--stats", status=2).stderr, "needs a value")

    def test_program_that_cannot_run_gives_126_or_127(self) -> None:
        self.write("data", "")
        self.write("local-tool", "#!/no/such/shell\n").chmod(0o755)
        for program, status, cause in [
            ("./missing", 127, "No such file"),
            ("local-tool", 127, "try ./local-tool"),
            ("./data", 126, "Permission denied"),
            ("./local-tool", 126, "interpreter"),
        ]:
            stderr = self.command(BOP, "run", program, status=status).stderr
            self.assert_one_line(stderr, program, cause)

    def test_static_program_runs_with_an_explanation(self) -> None:
        program = self.compile(self.write("static.c", "int main(void) { return 3; }"), ["-static"])
        stderr = self.command(BOP, "run", program, status=3).stderr
        self.assert_one_line(stderr, "statically linked", "sequentially")

    def test_setuid_program_runs_with_an_explanation(self) -> None:
        if os.getuid() != 0:
            self.skipTest("only root can make a program that is setuid to another user")
        program = self.compile(self.write("setuid.c", "int main(void) { return 3; }"))
        os.chown(program, 65534, -1)
        program.chmod(0o4755)
        self.assertIn(b"is setuid", self.command(BOP, "run", program, status=3).stderr)

    def test_program_under_address_sanitizer_runs(self) -> None:
        support.require_program("gcc")
        program = self.compile(support.SAMPLES / "marker-forms.c", ["-fsanitize=address"], "gcc")
        if self.command(program, status=None).returncode != 0:
            self.skipTest("AddressSanitizer does not work here")
        finished = self.command(BOP, "run", "--policy=always", program)
        self.assertEqual((finished.stdout, finished.stderr), (b"15 3 6\n", b""))

    def test_child_of_the_program_speculates(self) -> None:
        program = self.compile(support.SAMPLES / "loop.c")
        output = self.assert_adopts(BOP, "run", "sh", "-c", 'cd / && "$0"; true', program)
        self.assertEqual(output, self.command(program).stdout)

    def test_statistics_and_outcomes_are_written(self) -> None:
        program = self.compile(support.SAMPLES / "loop.c")
        self.assert_adopts(BOP, "run", "--outcomes=trace", program)
        self.assertRegex((self.folder / "trace").read_text(), r"^[01\s]*1[01\s]*$")
        self.command(BOP, "run", "--workers=1", "--policy=never", "--stats=stats", program)
        stats = json.loads((self.folder / "stats").read_text())
        counts = [stats[key] for key in ["instances", "speculated", "adopted", "failed"]]
        self.assertEqual(counts, [100, 0, 0, 0])

    def test_statistics_can_follow_the_programs_own_output(self) -> None:
        program = self.compile(support.SAMPLES / "marker-forms.c")
        script = '{ echo before >&2; "$0" run --stats=/dev/stderr "$1"; } 2>log'
        self.command("sh", "-c", script, BOP, program)
        first, _, rest = (self.folder / "log").read_text().partition("\n")
        self.assertEqual((first, json.loads(rest)["version"]), ("before", 1))

    def test_variables_from_a_script_with_crlf_mean_the_same(self) -> None:
        program = self.compile(support.SAMPLES / "marker-forms.c")
        env = {"BOP_WORKERS": "5\r", "BOP_POLICY": "never\r", "BOP_STATS": "stats\r"}
        self.assertEqual(self.command(BOP, "run", program, env=env).stderr, b"")
        self.assertEqual(json.loads((self.folder / "stats").read_text())["workers"], 5)

    def test_bad_variable_gets_one_line_and_the_program_runs(self) -> None:
        program = self.compile(support.SAMPLES / "marker-forms.c")
        finished = self.command(BOP, "run", program, env={"BOP_WORKERS": "many"})
        self.assertEqual(finished.stdout, b"15 3 6\n")
        self.assert_one_line(finished.stderr, "BOP_WORKERS=many")
