"""The library shows only its public symbols, and changes nothing in programs without markers."""

from __future__ import annotations

import re
import shlex
import sys

import support
from observe import Comparison

PYTHON_SCRIPT = """
import concurrent.futures, ctypes, hashlib, mmap, os, subprocess
def digest(n): return hashlib.sha256(bytes(n << 16)).hexdigest()
print(list(concurrent.futures.ThreadPoolExecutor(4).map(digest, range(40))))
print(mmap.mmap(-1, 9000).read(3), ctypes.CDLL(None).printf(b"%d %s\\n", 1, b"two"))
print(subprocess.run(["echo", "child"], capture_output=True), os.listdir("/proc/self/fd"))
"""

MARKED_LIBRARY = """
#include <bop.h>
#include "work.h"
static uint64_t out[40];
void run(void)
{
    for (int i = 0; i < 40; i++) {
        BeginPPR();
        out[i] = work(i, 1000);
        EndPPR();
    }
    show("out", out, 40);
}
"""
CALLER = "void run(void); int main(void) { run(); }"
LOADER = """
#include <dlfcn.h>
#include "work.h"
int main(int argc, char **argv)
{
    void *library = dlopen(argv[argc - 1], RTLD_NOW);
    ((void (*)(void))dlsym(library, "run"))();
    dlclose(library);
    free(opaque(malloc(1)));
}
"""


@support.needs_back_end
class LoadedAfterTheCLibrary(Comparison):
    """Only a shared library of the program's is linked with the runtime."""

    def setUp(self) -> None:
        super().setUp()
        flags = ["-O2", "-shared", "-fPIC", "-Wl,--no-as-needed", str(support.LIBRARY)]
        flags += [f"-Wl,-rpath,{support.LIBRARY.parent}"]
        self.library = str(self.compile(self.write("marked.c", MARKED_LIBRARY), flags))

    def assert_right(self, command: list[str]) -> None:
        expected = self.watch(command, {"BOP_WORKERS": "0"})
        self.assertEqual(expected.status, 0, expected.files["stderr"])
        actual = self.watch(command, {"BOP_WORKERS": "1", "BOP_POLICY": "always"})
        self.assert_same(expected, actual, "with a worker")
        self.assert_same_and_adopts(expected, lambda: self.watch(command, support.speculating()))

    def test_as_a_dependency(self) -> None:
        self.assert_right([str(self.compile(self.write("caller.c", CALLER), [self.library]))])

    def test_by_dlopen_and_unloaded_again(self) -> None:
        self.assert_right([str(self.compile(self.write("loader.c", LOADER))), self.library])


@support.needs_back_end
class Preloaded(Comparison):
    def assert_unaffected(self, script: str) -> None:
        command = ["sh", "-ec", script]
        expected = self.watch(command, {})
        self.assertEqual(expected.status, 0, expected.files["stderr"])
        self.assertTrue(expected.files["stdout"])
        preloaded = self.watch(command, support.speculating())
        self.assert_same(expected, preloaded, "with the library")
        self.assertEqual(preloaded.stats, {})

    def test_only_markers_and_hooks_are_exported(self) -> None:
        source = support.SOURCE / "runtime" / "hooks.def"
        table = self.command("cpp", "-P", source).stdout.decode()
        hooks = re.findall(r"^HOOK\((\w+), (?!MARKER)", table, re.MULTILINE)
        listing = self.command("nm", "-D", "--defined-only", support.LIBRARY).stdout.decode()
        symbols = [line.split() for line in listing.splitlines()]
        exported = [name.partition("@")[0] for _, kind, name in symbols if kind != "A"]
        self.assertEqual(sorted(exported), sorted(["bop_markers_1", *hooks]))

    def test_coreutils(self) -> None:
        self.assert_unaffected(
            "seq 20000 | sort -r | tee sorted | sha256sum; cp sorted copy; wc sorted copy; "
            "dd if=copy bs=99 count=2 status=none | od -x; date -ud @0; printf '%.3f\\n' 2.5; "
            "ls missing || timeout 9 env true; ls /proc/self/fd"
        )

    def test_python(self) -> None:
        self.assert_unaffected(shlex.join([sys.executable, "-c", PYTHON_SCRIPT]))

    def test_compiler(self) -> None:
        words = ["-O2", f"-I{support.SOURCE}/include", f"-I{support.SOURCE}/tests/programs"]
        words += ["-DBOP_DISABLE", str(support.SAMPLES / "tour.c")]
        self.assert_unaffected(f"{support.CC} {shlex.join(words)}; ./a.out 3 1")

    def test_git(self) -> None:
        support.require_program("git")
        self.assert_unaffected(
            "export GIT_CONFIG_GLOBAL=/dev/null GIT_AUTHOR_DATE='@0 +0000'; "
            "export GIT_COMMITTER_DATE=$GIT_AUTHOR_DATE; git init -q .; "
            "for n in 1000 2000; do seq $n >file; git add file; "
            "git -c user.name=A -c user.email=a@example.org commit -qm $n; done; "
            "git gc -q; git fsck; git log --stat; rm -rf .git"
        )

    def test_threaded_program(self) -> None:
        support.require_program("pigz")
        self.assert_unaffected("seq 300000 | pigz -n -p 4 | tee packed | pigz -d | sha256sum")
