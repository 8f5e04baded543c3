"""The check in test_programs.py must fail when it should."""

from __future__ import annotations

import support
import test_programs

SKELETON = """\
/* {comment} */
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

int main(void)
{{
    int preloaded = getenv("LD_PRELOAD") != NULL;
    {body}
    return 0;
}}
"""


class Oracle(support.TestCase):
    def check(self, body: str, comment: str = "adoption: none") -> None:
        text = SKELETON.format(comment=comment, body=body)
        program = test_programs.Program("planted.c", text, test_programs.DEFAULT)
        program.folder = self.folder
        program.check()

    def test_each_kind_of_difference_is_caught(self) -> None:
        for body, complaint in [
            ("return preloaded;", "exit status under the runtime"),
            ("putchar(preloaded);", "stdout under the runtime"),
            ("fputc(preloaded, stderr);", "stderr under the runtime"),
            ('fputc(preloaded, fopen("f", "w"));', "files/f under the runtime"),
            ('if (preloaded) fopen("f", "w");', "files under the runtime"),
            ("if (preloaded && !fork()) sleep(10);", "outlived the program"),
        ]:
            with self.subTest(body), self.assertRaisesRegex(AssertionError, complaint):
                self.check(body)

    def test_program_without_adopted_work_fails(self) -> None:
        with self.assertRaisesRegex(AssertionError, "too little work was adopted"):
            self.check("", comment="No markers.")

    def test_only_the_first_comment_holds_directives(self) -> None:
        lines = ["/* Text.", "adoption: 30% (why)", "libs: -lz", "env: A=b=c", "args: 'a b' c */"]
        directives = test_programs.Directives.of("\n * ".join(lines) + "\n/* args: d */")
        expected = test_programs.Directives(0.3, ["-lz"], {"A": "b=c"}, ["a b", "c"], [])
        self.assertEqual(directives, expected)
