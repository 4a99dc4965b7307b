"""The zip that CPack makes, and programs that are built against it."""

import re
import shutil
import tempfile
import unittest
from pathlib import Path

import support
from bench import shapes
from compare_builds import float_program
from windows import wine

PROJECT = """cmake_minimum_required(VERSION 3.24)
project(user LANGUAGES C)
find_package(spvt REQUIRED)
foreach(library spvt shared)
  add_executable(with_${library} library_user.c)
  target_link_libraries(with_${library} PRIVATE spvt::${library})
endforeach()"""
SYSTEM_DLLS = {"KERNEL32.dll", "ADVAPI32.dll", "msvcrt.dll"}


def tool(name, *arguments):
    return support.output(f"x86_64-w64-mingw32-{name}", *arguments).decode()


def imports(path):
    return set(re.findall(r"DLL Name: (\S+)", tool("objdump", "-p", path)))


def exports(path):
    return set(re.findall(r"^\t\[ *\d+\] (\w+)$", tool("objdump", "-p", path), re.M))


class Package(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        folder = tempfile.TemporaryDirectory()
        cls.addClassCleanup(folder.cleanup)
        cls.folder = Path(folder.name)
        support.output("cpack", "--config", wine.BUILD / "CPackConfig.cmake", cwd=cls.folder)
        [archive] = cls.folder.glob("*.zip")
        shutil.unpack_archive(archive, cls.folder)
        cls.prefix = archive.with_suffix("")
        cls.bin = cls.prefix / "bin"

    def test_it_needs_only_the_dlls_of_windows(self):
        self.assertLessEqual(imports(self.bin / "spvt.exe"), SYSTEM_DLLS)
        self.assertLessEqual(imports(self.bin / "spvt.dll"), SYSTEM_DLLS)
        version = support.output("wine", self.bin / "spvt.exe", "--version")
        self.assertEqual(version, support.spvt("--version"))

    def test_exactly_the_declared_functions_are_exported(self):
        headers = "".join(path.read_text() for path in self.prefix.glob("include/spvt/*.h"))
        declared = set(re.findall(r"^SPVT_API [^(]*?(spvt_\w+)\(", headers, re.M))
        self.assertIn("spvt_lower", declared)
        self.assertEqual(exports(self.bin / "spvt.dll"), declared)
        symbols = tool("nm", "-g", "--defined-only", self.prefix / "lib" / "libspvt.a")
        names = re.findall(r"^\w+ \w (?!spvt_internal_)(\S+)", symbols, re.M)
        self.assertEqual(set(names), declared)
        self.assertEqual(exports(self.bin / "spvt.exe"), set())

    def test_a_program_links_with_either_library(self):
        shutil.copy(Path(__file__).with_name("library_user.c"), self.folder)
        (self.folder / "CMakeLists.txt").write_text(PROJECT)
        toolchain = ["--toolchain", support.ROOT / "cli" / "package" / "mingw-w64.cmake"]
        places = ["-S", self.folder, "-B", self.bin, f"-DCMAKE_PREFIX_PATH={self.prefix}"]
        support.output("cmake", "-G", "Ninja", *toolchain, *places)
        support.output("cmake", "--build", self.bin)
        self.assertNotIn("spvt.dll", imports(self.bin / "with_spvt.exe"))
        self.assertIn("spvt.dll", imports(self.bin / "with_shared.exe"))

        deep = shapes.assemble(shapes.nests(shapes.nest_of_loops, shapes.MAX_NESTING, 1))
        source = self.folder / "input"
        for text in (float_program(), support.spvt("lower", stdin=deep)):
            source.write_bytes(text)
            wanted = support.spvt("opt", "-O", source)
            for program in ("with_spvt.exe", "with_shared.exe"):
                self.assertTrue(support.output("wine", self.bin / program, source) == wanted)
        source.write_text("spvt 1\nan error, which leaves the library by longjmp")
        for program in ("with_spvt.exe", "with_shared.exe"):
            self.assertEqual(support.run("wine", self.bin / program, source).returncode, 1)
