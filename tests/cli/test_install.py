"""The packages, and spvt as part of another project: all used from outside the checkout."""

import os
import re
import shlex
import shutil
import tarfile
import tempfile
import unittest
from pathlib import Path

import support

SAMPLE = support.ROOT / "samples" / "custom_pass"
SHADER = """#version 450
layout(binding = 0) buffer B { uint words[]; };
void main() { words[gl_GlobalInvocationID.x] *= 16u; }"""


def cached(name):
    """A setting of the build under test."""
    cache = (support.BUILD / "CMakeCache.txt").read_text()
    match = re.search(rf"^{re.escape(name)}:\w+=(.*)$", cache, re.MULTILINE)
    return match[1] if match else ""


# A library built with sanitizers needs users that are too.
COMPILE = [cached("CMAKE_C_COMPILER"), *shlex.split(cached("CMAKE_C_FLAGS"))]


def text_of(*command, **options):
    return support.output(*command, **options).decode()


def build(source, folder, *settings):
    compiler = [f"-D{name}={cached(name)}" for name in ("CMAKE_C_COMPILER", "SPIRV-Headers_DIR")]
    support.output("cmake", "-G", "Ninja", "-S", source, "-B", folder, *compiler, *settings)
    support.output("cmake", "--build", folder, timeout=800)


class OutsideTest(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        folder = tempfile.TemporaryDirectory(prefix="spvt")
        cls.addClassCleanup(folder.cleanup)
        cls.folder = Path(folder.name)
        cls.sample = Path(shutil.copytree(SAMPLE, cls.folder / "sample"))

    def check_sample(self, program, **options):
        after = support.output(program, stdin=support.compile_shader(SHADER), **options)
        support.validate(after, "vulkan1.3")
        self.assertIn("OpShiftLeftLogical", support.disassemble(after))
        self.assertEqual(support.execute(after), [16 * i for i in range(64)])


class Packages(OutsideTest):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        support.output("cpack", "--config", support.BUILD / "CPackConfig.cmake", cwd=cls.folder)
        [archive] = cls.folder.glob("*.tar.gz")
        with tarfile.open(archive) as file:
            cls.prefix = cls.folder / file.getnames()[0].split("/")[0]
        support.output("tar", "-xf", archive, cwd=cls.folder)
        [cls.static] = cls.prefix.rglob("libspvt.a")
        cls.libraries = cls.static.parent
        cls.program = cls.prefix / "bin" / "spvt"

    def commands(self):
        listing = text_of(self.program, "--help").split("Commands:\n")[1].split("\n\n")[0]
        return [line.split()[0] for line in listing.splitlines()]

    def options(self, command):
        return re.findall(r"^ +(?:-., )?(--[\w-]+)", text_of(self.program, command, "--help"), re.M)

    def test_cmake_package(self):
        flags = f"-DCMAKE_C_FLAGS={cached('CMAKE_C_FLAGS')}"
        build(self.sample, self.folder / "found", f"-DCMAKE_PREFIX_PATH={self.prefix}", flags)
        self.check_sample(self.folder / "found" / "custom_pass")

    def test_pkg_config_and_the_shared_library(self):
        environment = {
            **os.environ,
            "PKG_CONFIG_PATH": str(self.libraries / "pkgconfig"),
            "LD_LIBRARY_PATH": str(self.libraries),
        }
        flags = shlex.split(text_of("pkg-config", "--cflags", "--libs", "spvt", env=environment))
        program = self.folder / "dynamic"
        support.output(*COMPILE, self.sample / "custom_pass.c", *flags, "-o", program)
        self.assertIn("[libspvt.so.0]", text_of("readelf", "-d", program))
        self.check_sample(program, env=environment)

    def test_the_program_round_trips_a_shader(self):
        text = support.output(self.program, "lower", stdin=support.compile_shader(SHADER))
        support.validate(support.output(self.program, "lift", stdin=text), "vulkan1.3")

    def test_exactly_the_declared_functions_are_exported(self):
        headers = "".join(path.read_text() for path in self.prefix.glob("include/spvt/*.h"))
        declared = set(re.findall(r"^SPVT_API [^(]*?(spvt_\w+)\(", headers, re.MULTILINE))
        for arguments in (["-g", self.static], ["-D", self.libraries / "libspvt.so"]):
            symbols = re.findall(
                r"^\w+ \w (\S+)", text_of("nm", "--defined-only", *arguments), re.M
            )
            # Names with two underscores are the compiler's.
            self.assertEqual({name for name in symbols if not name.startswith("__")}, declared)

    def test_each_header_compiles_alone_as_c_and_cxx(self):
        headers = sorted(self.prefix.glob("include/spvt/*.h"))
        self.assertIn("spvt.h", [header.name for header in headers])
        strict = ["-Wall", "-Wextra", "-Wpedantic", "-Werror", "-fsyntax-only"]
        support.output("cc", "-x", "c", "-std=c99", *strict, *headers)
        support.output("c++", "-x", "c++", "-std=c++11", *strict, *headers)

    def test_debian_package(self):
        [package] = self.folder.glob("spvt_*.deb")
        self.assertIn("libc6", text_of("dpkg-deb", "--field", package, "Depends"))
        contents = text_of("dpkg-deb", "--contents", package)
        for part in ("usr/bin/spvt", "libspvt.so.0", "spvt/spvt.h", "spvtConfig.cmake", "spvt.1"):
            self.assertIn(part, contents)
        self.assertEqual(len(list(self.folder.glob("*.zip"))), 1)

    def test_the_man_page_has_every_option(self):
        done = support.run(
            "groff", "-man", "-Tascii", "-ww", "-P-cbou", *self.prefix.rglob("spvt.1")
        )
        self.assertEqual((done.returncode, done.stderr), (0, b""))
        for command in self.commands():
            section = done.stdout.decode().split(f"\n   spvt {command} ")[1].split("Examples:")[0]
            for option in self.options(command):
                self.assertIn(option, section)

    def complete(self, *words):
        script = """source "$1"; shift; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1))
            _spvt "$1" "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"; echo "${COMPREPLY[@]}" """
        completion = self.prefix / "share" / "bash-completion" / "completions" / "spvt"
        return text_of("bash", "-c", script, "-", completion, self.program, *words).split()

    def test_completion(self):
        self.assertEqual(self.complete(""), [*self.commands(), "--help", "--version"])
        for command in self.commands():
            self.assertEqual(self.complete(command, "--"), self.options(command))
        self.assertEqual(self.complete("opt", "--emit", ""), ["spv", "text"])
        self.assertEqual(self.complete("opt", "--emit", "=", "t"), ["text"])
        self.assertEqual(self.complete("opt", "-p", "fold,leg"), ["fold,legalize"])
        self.assertEqual(self.complete("opt", "-o", ""), [])


class Subproject(OutsideTest):
    def test_fetch_content_without_cmocka(self):
        """FetchContent ends in add_subdirectory, so this covers both."""
        repository = self.folder / "spvt"
        for name in ("ir", "lower", "lift", "print", "cli"):
            shutil.copytree(support.ROOT / name, repository / name)
        shutil.copy(support.ROOT / "CMakeLists.txt", repository)
        git = ["git", "-C", repository, "-c", "user.name=test", "-c", "user.email=test@localhost"]
        support.output(*git, "init", "--initial-branch=main")
        support.output(*git, "add", ".")
        support.output(*git, "commit", "--no-verify", "--no-gpg-sign", "-m", "spvt")
        Path(self.folder, "CMakeLists.txt").write_text(f"""cmake_minimum_required(VERSION 3.24)
            project(user LANGUAGES C)
            include(FetchContent)
            FetchContent_Declare(spvt GIT_REPOSITORY "{repository.as_uri()}" GIT_TAG main)
            FetchContent_MakeAvailable(spvt)
            add_subdirectory(sample)""")
        build(self.folder, self.folder / "build", "-DCMAKE_DISABLE_FIND_PACKAGE_cmocka=ON")
        self.check_sample(self.folder / "build" / "sample" / "custom_pass")
