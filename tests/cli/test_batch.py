"""spvt opt --out-dir. CI also runs this under ThreadSanitizer."""

import os
import signal
import subprocess
import unittest

import support
from generator.program import SHAPES, generate

MODULES = [generate(seed, list(SHAPES), True, 12).encode() for seed in range(24)]


def contents(folder):
    files = (path for path in folder.rglob("*") if path.is_file())
    return {str(path.relative_to(folder)): path.read_bytes() for path in files}


class Batch(unittest.TestCase):
    def setUp(self):
        self.folder = support.temporary_folder(self)
        self.out = self.folder / "out"

    def make(self, files):
        for name, data in files.items():
            (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
            (self.folder / name).write_bytes(data)

    def batch(self, arguments, status=0):
        done = support.run_spvt("opt", *arguments.split(), cwd=self.folder)
        self.assertEqual((done.returncode, done.stdout), (status, b""), done.stderr.decode())
        return done.stderr.decode()

    def test_bytes_equal_those_of_single_runs(self):
        files = {f"{i % 3}/deep/{i}.spv": module for i, module in enumerate(MODULES)}
        files["text.spvt"] = support.spvt("lower", stdin=MODULES[0])
        self.make({f"in/{name}": data for name, data in files.items()})
        expected = {name: support.spvt("opt", "-O", stdin=data) for name, data in files.items()}
        for jobs in (1, 8):
            summary = self.batch(f"-O --verify-each -j {jobs} --out-dir new/{jobs} in")
            self.assertTrue(summary.endswith("spvt: 25 files: 25 written, 0 failed\n"), summary)
            self.assertEqual(contents(self.folder / "new" / str(jobs)), expected)

    def test_which_files_are_taken(self):
        self.make({"in/a.spv": MODULES[0], "in/notes.txt": b"no", "else/named.bin": MODULES[1]})
        (self.folder / "in/link.spv").symlink_to("../else/named.bin")
        (self.folder / "in/cycle").symlink_to(".")
        self.batch("--out-dir out in/ else/named.bin")
        self.assertEqual(set(contents(self.out)), {"a.spv", "link.spv", "named.bin"})

    def test_emit_sets_the_extension(self):
        self.make({"a.frag.spv": MODULES[0]})
        self.batch("--emit text --out-dir out a.frag.spv")
        expected = {"a.frag.spvt": support.spvt("lower", stdin=MODULES[0])}
        self.assertEqual(contents(self.out), expected)

    def test_goes_on_past_bad_files(self):
        self.make({f"in/good{i}.spv": module for i, module in enumerate(MODULES[:8])})
        self.make({f"in/bad{i}.spv": module[:-6] for i, module in enumerate(MODULES[:8])})
        self.make({"out/bad0.spv": b"old"})
        messages = self.batch("-j 4 --out-dir out in", status=1)
        for i in range(8):
            self.assertRegex(messages, rf"(?m)^in/bad{i}.spv: error: the file is cut short")
            self.assertIn(f"spvt: failed: in/bad{i}.spv\n", messages)
        self.assertTrue(messages.endswith("16 files: 8 written, 8 failed\n"))
        self.assertEqual(set(contents(self.out)), {"bad0.spv", *(f"good{i}.spv" for i in range(8))})
        self.assertEqual(contents(self.out)["bad0.spv"], b"old")

    def test_goes_on_past_a_missing_file(self):
        self.make({"a.spv": MODULES[0]})
        self.assertIn(
            "cannot read 'gone.spv'", self.batch("--out-dir out gone.spv a.spv", status=2)
        )
        self.assertEqual(set(contents(self.out)), {"a.spv"})

    def test_refuses_collisions_before_writing(self):
        names = ["a/x.spv", "a/x.spvt", "b/x.spv", "c/x.spv", "c/c/x.spv", "d/p.spv", "d/q.spv"]
        self.make(dict.fromkeys([*names, "linked/p.spv"], MODULES[0]))
        (self.folder / "linked/q.spv").symlink_to("p.spv")
        before = contents(self.folder)
        for arguments, message in [
            ("--out-dir out a b", "'a/x.spv' and 'b/x.spv' would both be written to 'out/x.spv'"),
            ("--out-dir out a/x.spv ./a/x.spv", "would both be written"),
            ("--out-dir out --emit spv a", "'a/x.spv' and 'a/x.spvt' would both be written"),
            ("--out-dir linked d", "would both be written"),
            ("--out-dir . c", "the result for 'c/c/x.spv' would replace the input 'c/x.spv'"),
        ]:
            with self.subTest(arguments):
                self.assertIn(message, self.batch(arguments, status=2))
                self.assertEqual(contents(self.folder), before)

    def test_in_place(self):
        self.make({"in/a.spv": MODULES[0]})
        self.batch("-O --out-dir in in")
        expected = {"in/a.spv": support.spvt("opt", "-O", stdin=MODULES[0])}
        self.assertEqual(contents(self.folder), expected)

    def test_earlier_results_are_not_inputs(self):
        self.make({"a.spv": MODULES[0]})
        self.batch("--out-dir out .")
        self.assertIn("1 file: 1 written", self.batch("--out-dir out ."))

    def test_misuse(self):
        self.make({"a.spv": MODULES[0], "empty/notes.txt": b""})
        for arguments, message in [
            ("a.spv a.spv", "several inputs need --out-dir"),
            ("-j 2 a.spv", "--jobs needs --out-dir"),
            ("-j 0 --out-dir out a.spv", "a number from 1"),
            ("-j 2x --out-dir out a.spv", "a number from 1"),
            ("--out-dir out", "needs files or folders"),
            ("--out-dir out -", "standard input has no name"),
            ("--out-dir out -o b.spv a.spv", "exclude each other"),
            ("--out-dir out --time-report a.spv", "for one input"),
            ("--out-dir out empty", "found no files"),
            ("--out-dir a.spv a.spv", "Not a directory"),
        ]:
            with self.subTest(arguments):
                self.assertIn(message, self.batch(arguments, status=2))
                self.assertFalse(self.out.exists())

    def test_progress_shows_on_a_terminal_only(self):
        self.make({"in/a.spv": MODULES[0], "in/b.spv": MODULES[1], "in/c.spv": b"bad"})
        self.assertNotIn("[3/3]", self.batch("--out-dir out in", status=1))
        command = [support.SPVT, "opt", "-j", "3", "--out-dir", "out", "in"]
        environment = {**os.environ, "TERM": "xterm"}
        status, shown = support.run_on_terminal(*command, cwd=self.folder, env=environment)
        self.assertEqual(status, 1)
        self.assertIn(b"[3/3] 1 failed\r\033[Kspvt: failed: in/c.spv", shown)

    def test_an_interrupt_lets_the_file_in_hand_finish(self):
        pipes = [self.folder / "a.spv", self.folder / "b.spv"]
        for pipe in pipes:
            os.mkfifo(pipe)
        command = [support.SPVT, "opt", "-j", "1", "--out-dir", self.out, *pipes]
        with subprocess.Popen(command, stderr=subprocess.PIPE) as process:
            with pipes[0].open("wb") as pipe:  # This returns once spvt has opened it.
                process.terminate()
                pipe.write(MODULES[0])
            _, messages = process.communicate(timeout=60)
        self.assertEqual(process.returncode, -signal.SIGTERM)
        self.assertIn(b"2 files: 1 written, 0 failed; interrupted", messages)
        self.assertEqual(set(contents(self.out)), {"a.spv"})
