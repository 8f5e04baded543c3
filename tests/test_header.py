"""<bop.h> alone builds a program, without warnings, in every dialect that it promises."""

from __future__ import annotations

import platform

import support

FORMS = support.SAMPLES / "marker-forms.c"
STRICT = ["-Wall", "-Wextra", "-Wshadow", "-pedantic", "-Werror"]
WITH_GLOBAL_REGISTER = """#include <bop.h>
#include <stdlib.h>
register long kept __asm__("NAME");
int main(void)
{
    kept = 32;
    for (int i = 0; i < 10; i++) { BeginPPR(); kept++; EndPPR(); }
    exit(kept);
}
"""


class Header(support.TestCase):
    def check(self, compiler: str, suffix: str, standards: list[str]) -> None:
        support.require_program(compiler)
        source = self.write(f"forms{suffix}", FORMS.read_text())
        for standard in standards:
            for flag in ["-O0", "-O2", "-DBOP_DISABLE"]:
                with self.subTest(standard=standard, flag=flag):
                    program = self.compile(source, [*STRICT, f"-std={standard}", flag], compiler)
                    self.assertEqual(self.command(program).stdout, b"15 3 6\n")
                    speculative = self.command(support.BOP, "run", "--policy=always", program)
                    self.assertEqual(speculative.stdout, b"15 3 6\n")

    def test_c_under_gcc(self) -> None:
        self.check("gcc", ".c", ["c99", "c17"])

    def test_c_under_clang(self) -> None:
        self.check("clang", ".c", ["c99", "c17"])

    def test_cxx_under_gcc(self) -> None:
        self.check("g++", ".cc", ["c++11", "c++20"])

    def test_cxx_under_clang(self) -> None:
        self.check("clang++", ".cc", ["c++11", "c++20"])

    def test_disabled_markers_are_braces(self) -> None:
        source = self.write("braces.c", "#include <bop.h>\nBeginPPR(1); x; EndPPR(1);\n")
        expanded = self.compile(source, ["-E", "-P", "-DBOP_DISABLE"]).read_text()
        self.assertTrue("".join(expanded.split()).endswith("{;x;};"), expanded)

    def test_c_and_cxx_files_with_markers_link_together(self) -> None:
        text = FORMS.read_text()
        other = self.compile(self.write("other.c", text), ["-c", "-Dmain=other_main"])
        program = self.compile(self.write("main.cc", text), [other])
        self.assertEqual(self.command(program).stdout, b"15 3 6\n")

    def test_unpaired_marker_does_not_compile(self) -> None:
        source = self.write("unpaired.c", "#include <bop.h>\nint main(void) { BeginPPR(); }\n")
        self.assertRaises(AssertionError, self.compile, source)

    def test_markers_keep_every_reserved_register(self) -> None:
        support.require_program("gcc")
        on_arm = platform.machine() == "aarch64"
        names = [f"x{n}" for n in range(19, 29)] if on_arm else ["rbx", "r12", "r13", "r14", "r15"]
        for name in names if support.HAS_BACK_END else []:
            source = self.write("global.c", WITH_GLOBAL_REGISTER.replace("NAME", name))
            for flags in [["-O0"], ["-O2"], ["-O2", f"-ffixed-{name}"]]:
                with self.subTest(register=name, flags=flags):
                    program = self.compile(source, flags, "gcc")
                    self.command(program, status=42)
                    self.command(support.BOP, "run", "--policy=always", program, status=42)

    def test_markers_serve_in_an_inline_definition(self) -> None:
        text = "#include <bop.h>\ninline void f(int *p) { BeginPPR(); ++*p; EndPPR(); }\n"
        for compiler in ["gcc", "clang"]:
            support.require_program(compiler)
            built = self.compile(self.write("inline.c", text), [*STRICT, "-c"], compiler)
            self.assertTrue(built.exists())
