"""An installed copy works where it stands, with each way to link it."""

from __future__ import annotations

import shlex
from pathlib import Path

import support

LOOP = support.SAMPLES / "loop.c"
CMAKE_PROJECT = f"""\
cmake_minimum_required(VERSION 3.13)
project(loop C)
find_package(bop 0.1 REQUIRED)
add_executable(loop "{LOOP}")
target_include_directories(loop PRIVATE "{support.SOURCE}/tests/programs")
target_link_libraries(loop bop::bop)
"""


class Installed(support.TestCase):
    def setUp(self) -> None:
        super().setUp()
        self.stage = self.folder / "stage"
        self.make("install")

    def make(self, target: str) -> None:
        self.command("make", "-s", "-C", support.BUILD, target, f"DESTDIR={self.stage}")

    def find(self, pattern: str) -> Path:
        (path,) = self.stage.rglob(pattern)
        return path

    def test_command_finds_the_library_and_harnesses_beside_it(self) -> None:
        bop = self.find("bin/bop")
        preload = self.command(bop, "run", "printenv", "LD_PRELOAD").stdout.decode().strip()
        self.assertEqual(Path(preload), self.find("libbop.so").resolve())
        report = self.command(bop, "bench", "--quick", "--json", "gzip").stdout
        self.assertIn(str(self.find("bop/gzip")).encode(), report)

    def test_every_public_header_is_installed(self) -> None:
        def headers(folder: Path) -> set[Path]:
            return {path.relative_to(folder) for path in folder.rglob("*.h")}

        self.assertEqual(headers(self.find("bop.h").parent), headers(support.SOURCE / "include"))

    def test_prefix_may_hold_a_space(self) -> None:
        self.stage = self.stage.rename(self.folder / "my programs")
        finished = self.command(self.find("bin/bop"), "run", "cat", "/proc/self/maps")
        self.assertEqual(finished.stderr, b"")
        self.assertIn(bytes(self.find("libbop.so").resolve()), finished.stdout)

    def test_pkg_config_links_the_library_under_as_needed(self) -> None:
        libdir = self.find("libbop.so").parent
        places = [f"libdir={libdir}", f"includedir={self.find('bop.h').parent}"]
        flags = self.command(
            "pkg-config",
            *[f"--define-variable={place}" for place in places],
            *["--cflags", "--libs", str(self.find("bop.pc"))],
        ).stdout.decode()
        self.command(
            *shlex.split(support.CC),
            *["-O2", f"-I{support.SOURCE}/tests/programs", "-Wl,--as-needed", "-o", "loop"],
            LOOP,
            *shlex.split(flags),
        )
        # A system folder gets no run path, and a staged one is not on the linker's path.
        env = {} if "-rpath" in flags else {"LD_LIBRARY_PATH": str(libdir)}
        self.assertIn(bytes(libdir), self.command("ldd", "./loop", env=env).stdout)
        self.assert_adopts("./loop", env=env)

    def test_cmake_links_the_library_under_as_needed(self) -> None:
        support.require_program("cmake")
        self.write("CMakeLists.txt", CMAKE_PROJECT)
        package = f"-Dbop_DIR={self.find('bop-config.cmake').parent}"
        self.command("cmake", ".", package, env={"CFLAGS": "-O2", "LDFLAGS": "-Wl,--as-needed"})
        self.command("cmake", "--build", ".")
        self.assertIn(bytes(self.stage), self.command("ldd", "./loop").stdout)
        self.assert_adopts("./loop")

    def test_uninstall_leaves_no_file_and_none_of_our_folders(self) -> None:
        self.make("uninstall")
        left = [path for path in self.stage.rglob("*") if not path.is_dir()]
        self.assertEqual(left, [])
        self.assertEqual([p for p in self.stage.rglob("bop") if not any(p.iterdir())], [])


class Configure(support.TestCase):
    def test_missing_libraries_are_named_as_debian_packages(self) -> None:
        if (support.SOURCE / "config.status").exists():
            self.skipTest("the source tree is configured, which rules out another build")
        hidden = {"PKG_CONFIG_LIBDIR": str(self.folder), "PKG_CONFIG_PATH": ""}
        (self.folder / "source").symlink_to(support.SOURCE)
        finished = self.command("source/configure", env=hidden, status=1)
        packages = b"apt-get install zlib1g-dev libjansson-dev libdw-dev libcmocka-dev"
        self.assertIn(packages, finished.stderr)
