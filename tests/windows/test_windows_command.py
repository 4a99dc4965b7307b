"""What the command asks of Windows: pipes, paths, replacing files, the console and children."""

import os
import signal
import subprocess

import support
from generator.program import SHAPES, generate
from windows import wine

MODULES = [generate(seed, list(SHAPES), True, 12).encode() for seed in range(24)]
MODULE = MODULES[0]
RESULT = support.spvt("opt", stdin=MODULE)
NAME = "näme 着色器 🙂"
LONG_FOLDER = "/".join(["f" * 100] * 4)
PROGRAM = f"Z:{wine.COMMAND[1]}".replace("/", "\\")


def cmd(line, cwd, **variables):
    """Runs a line of cmd.exe, in which %SPVT_EXE% is the command."""
    environment = {**os.environ, "SPVT_EXE": PROGRAM, **variables}
    return support.run("wine", "cmd", "/c", line, cwd=cwd, env=environment)


class Pipes(wine.FolderTest):
    def test_line_ends_and_control_z_pass_through_a_pipeline(self):
        text = b"spvt 1\nCapability Shader\nMemoryModel Logical, GLSL450\n"
        text += b"func @f() -> u32 { return 0x1a0a0d0a }\n"
        module = support.spvt("lift", stdin=text)
        self.assertIn(b"\n\r\n\x1a", module)
        self.assertEqual(wine.spvt("lift", stdin=wine.spvt("lower", stdin=module)), module)
        self.make({"a.spv": module})
        cmd("%SPVT_EXE% lower < a.spv | %SPVT_EXE% lift > b.spv", cwd=self.folder)
        self.assertEqual(self.contents(), {"a.spv": module, "b.spv": module})

    def test_help_is_as_on_linux(self):
        self.assertEqual(wine.spvt("opt", "--help"), support.spvt("opt", "--help"))

    def test_a_closed_pipe_is_quiet(self):
        reader, writer = os.pipe()
        os.close(reader)
        self.addCleanup(os.close, writer)
        streams = {"stdout": writer, "stderr": subprocess.PIPE}
        done = subprocess.run([*wine.COMMAND, "lower"], input=MODULE, **streams, check=False)
        self.assertEqual((done.returncode, done.stderr), (2, b""))


class Files(wine.FolderTest):
    def test_names_and_messages_are_unicode(self):
        self.make({f"{NAME}.spv": MODULE})
        self.messages("opt", f"{NAME}.spv", "-o", f"{NAME}.out")
        self.assertEqual(self.contents(), {f"{NAME}.spv": MODULE, f"{NAME}.out": RESULT})
        wanted = f"spvt: error: cannot read '{NAME}': No such file or directory\n"
        self.assertEqual(self.messages("opt", NAME, status=2), wanted)

    def test_a_large_input_is_replaced_by_its_output(self):
        self.make({"in/a": support.spvt("lower", stdin=MODULE) + b"\n" * 100_000})
        self.messages("lift", "in\\a", "-o", "IN/A")
        self.assertEqual(list(self.contents().values()), [RESULT])

    def test_paths_past_max_path(self):
        self.make({f"{LONG_FOLDER}/a.spv": MODULE})
        self.messages("opt", "--out-dir", f"out/{LONG_FOLDER}", LONG_FOLDER)
        self.assertEqual(self.contents("out"), {f"{LONG_FOLDER}/a.spv": RESULT})

    def test_a_read_only_file_stays(self):
        self.make({"a.spv": b"old"})
        (self.folder / "a.spv").chmod(0o444)
        self.assertIn(
            "Permission denied", self.messages("opt", "-o", "a.spv", stdin=MODULE, status=2)
        )
        self.assertEqual(self.contents(), {"a.spv": b"old"})

    def test_a_file_in_use_stays(self):
        self.make({"a.spv": b"old", "in.spv": MODULE})
        done = cmd("%SPVT_EXE% opt in.spv -o a.spv < a.spv", cwd=self.folder)
        self.assertIn(b"cannot write 'a.spv'", done.stderr)
        self.assertEqual(self.contents(), {"a.spv": b"old", "in.spv": MODULE})

    def test_places_that_cannot_be_written(self):
        for path, cause in [
            (".", "Is a directory"),
            ("no\\such", "No such file"),
            ("a<b", "nvalid"),
        ]:
            self.assertIn(cause, self.messages("opt", "-o", path, stdin=MODULE, status=2))
        self.assertEqual(self.contents(), {})

    def test_the_null_device(self):
        self.messages("opt", "-o", "NUL", stdin=MODULE)
        self.assertEqual(self.contents(), {})


class Batch(wine.FolderTest):
    def test_bytes_equal_those_on_linux(self):
        self.make({f"in/{i % 3}/{NAME}/{i}.spv": module for i, module in enumerate(MODULES)})
        support.spvt("opt", "-O", "--out-dir", "linux", "in", cwd=self.folder)
        for _ in ("new", "replacing"):
            summary = self.messages("opt", "-O", "-j", 8, "--out-dir", "new\\out\\", "in\\")
            self.assertIn("spvt: 24 files: 24 written, 0 failed\n", summary)
            self.assertEqual(self.contents("new/out"), self.contents("linux"))

    def test_goes_on_past_a_bad_file_and_skips_earlier_results(self):
        self.make({"A.SPV": MODULE, "bad.spv": MODULE[:-6], "out/old.spv": b"old"})
        self.assertIn("2 files: 1 written", self.messages("opt", "--out-dir", "OUT", ".", status=1))
        self.assertEqual(self.contents("out"), {"A.SPV": RESULT, "old.spv": b"old"})

    def test_wildcards_are_expanded(self):
        self.make({"in/a.spv": MODULE, "in/b.spv": MODULE, "in/c.txt": b""})
        self.messages("opt", "--out-dir", "out", "in\\*.spv")
        self.assertEqual(self.contents("out"), {"a.spv": RESULT, "b.spv": RESULT})

    def test_names_that_differ_in_case_collide(self):
        self.make({"a/Ä.spv": MODULE, "b/ä.spv": MODULE})
        self.assertIn(
            "both be written", self.messages("opt", "--out-dir", "out", "a", "b", status=2)
        )
        self.assertEqual(self.contents("out"), {})

    def test_a_result_may_not_replace_another_input(self):
        self.make({"c/x.spv": MODULE, "c/c/x.spv": MODULE})
        self.assertIn("replace the input", self.messages("opt", "--out-dir", ".", "c", status=2))


class Console(wine.FolderTest):
    def shown(self, *arguments):
        self.make({"a.spv": MODULE})
        environment = {**os.environ, "TERM": "xterm", "NO_COLOR": ""}
        return support.run_on_terminal(*wine.COMMAND, *arguments, cwd=self.folder, env=environment)

    def test_text_is_coloured(self):
        colour = rb"\[[0-9;]*3[0-9]m"
        self.assertRegex(self.shown("lower", "a.spv")[1], colour)
        self.assertNotRegex(self.shown("lower", "a.spv", "--color", "never")[1], colour)

    def test_messages_are_unicode(self):
        self.assertIn("'näme'".encode(), self.shown("lower", "näme")[1])

    def test_a_binary_is_refused(self):
        for output in ([], ["-o", "CON"]):
            status, shown = self.shown("lift", "a.spv", *output)
            self.assertEqual(status, 2)
            self.assertIn(b"terminal", shown)


class Reduce(wine.FolderTest):
    SMALL = b"""spvt 1
        Capability Shader
        Capability Linkage
        MemoryModel Logical, GLSL450
        func @f(%x: f32) -> f32 { %y = FNegate %x : f32\n return %y }"""

    def setUp(self):
        super().setUp()
        # Text that cmd.exe would act on, if the name were a part of its line.
        self.temporary = "t & echo ^ (ä)!"
        (self.folder / self.temporary).mkdir()
        self.make({"a.spvt": self.SMALL})

    def reduce(self, options):
        script = f'@set "TMP=%FOLDER%"\r\n@%SPVT_EXE% reduce a.spvt -o b.spvt {options}\r\n'
        self.make({"reduce.bat": script.encode()})
        done = cmd("reduce.bat", cwd=self.folder, FOLDER=self.temporary)
        self.assertEqual(list((self.folder / self.temporary).iterdir()), [])
        return done.stderr.decode()

    def test_the_result_equals_that_on_linux(self):
        self.assertIn("reduced from", self.reduce('--test "%SPVT_EXE% check"'))
        wanted = support.spvt("reduce", "--test", "true", stdin=self.SMALL)
        self.assertEqual(self.contents()["b.spvt"], wanted)

    def test_the_status_and_the_name_of_the_file(self):
        messages = self.reduce("--test %SPVT_EXE%")  # which names the file as an unknown command
        self.assertIn("the test exited with 2", messages)
        self.assertIn(f"\\{self.temporary}\\spvt-", messages)

    def test_a_test_that_never_ends(self):
        self.make({"spin.bat": b"@echo off\r\n:again\r\ngoto again\r\n"})
        self.assertIn("did not end within 1 s", self.reduce("--test spin.bat --timeout 1"))

    def test_an_interrupt_keeps_the_best_so_far(self):
        script = "@echo off\n:again\nif exist seen goto again\necho > seen\n"
        self.make({"once.bat": script.replace("\n", "\r\n").encode()})
        words = [*wine.COMMAND, "reduce", "a.spvt", "-o", "b.spvt", "--test", "once.bat"]
        with subprocess.Popen(words, stderr=subprocess.PIPE, cwd=self.folder) as process:
            self.assertIn(b"after 1 tests", process.stderr.readline())
            process.send_signal(signal.SIGINT)
            self.assertIn(b"interrupted", process.stderr.read())
        self.assertIn(b"FNegate", self.contents()["b.spvt"])
