"""What -o does to the file system, and failures to write."""

import os
import resource
import stat
import subprocess
import unittest
from pathlib import Path

import support

SHADER = support.compile_shader((support.ROOT / "samples" / "collatz.comp").read_text())
RESULT = support.spvt("opt", stdin=SHADER)


def fill_disk_after_100_bytes():
    resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))


def run_into(stdout, *arguments):
    command = [support.SPVT, *arguments]
    return subprocess.run(command, input=SHADER, stdout=stdout, stderr=subprocess.PIPE, check=False)


class Output(unittest.TestCase):
    def setUp(self):
        self.folder = support.temporary_folder(self)
        self.out = self.folder / "out.spv"

    def write(self, path, **options):
        support.spvt("opt", "-o", path, stdin=SHADER, **options)

    def assert_folder_holds(self, files):
        self.assertEqual({path.name: path.read_bytes() for path in self.folder.iterdir()}, files)

    def test_a_new_file_follows_the_umask(self):
        self.write(self.out, umask=0o027)
        self.assert_folder_holds({"out.spv": RESULT})
        self.assertEqual(stat.S_IMODE(self.out.stat().st_mode), 0o640)

    def test_an_old_file_keeps_its_permissions(self):
        self.out.write_bytes(b"longer than the result" * 1000)
        self.out.chmod(0o764)
        self.write(self.out, umask=0o077)
        self.assert_folder_holds({"out.spv": RESULT})
        self.assertEqual(stat.S_IMODE(self.out.stat().st_mode), 0o764)

    def test_the_output_may_be_the_input(self):
        self.out.write_bytes(support.spvt("lower", stdin=SHADER) + b"\n" * 100_000)
        support.spvt("lift", self.out, "-o", self.out)
        self.assert_folder_holds({"out.spv": RESULT})

    def test_the_longest_name(self):
        self.write(self.folder / ("n" * 255))
        self.assert_folder_holds({"n" * 255: RESULT})

    def test_links_are_followed_and_stay(self):
        (self.folder / "second").symlink_to("out.spv")
        (self.folder / "first").symlink_to(self.folder / "second")
        for _ in ("dangling", "existing"):
            self.write(self.folder / "first")
            self.assertTrue((self.folder / "first").is_symlink())
            self.assertTrue((self.folder / "second").is_symlink())
            self.assertEqual(self.out.read_bytes(), RESULT)
            self.out.write_bytes(b"old")

    def test_bad_input_leaves_the_old_file(self):
        self.out.write_bytes(b"old")
        done = support.run_spvt("opt", "-o", self.out, stdin=SHADER[:-8])
        self.assertEqual(done.returncode, 1)
        self.assert_folder_holds({"out.spv": b"old"})

    def test_a_failed_write_leaves_what_was_there(self):
        for files in ({}, {"out.spv": b"old"}):
            for name, data in files.items():
                (self.folder / name).write_bytes(data)
            options = {"stdin": SHADER, "preexec_fn": fill_disk_after_100_bytes}
            done = support.run_spvt("opt", "-o", self.out, **options)
            self.assertEqual(done.returncode, 2)
            self.assertIn(f"cannot write '{self.out}'", done.stderr.decode())
            self.assert_folder_holds(files)

    def test_places_that_cannot_be_written(self):
        self.out.symlink_to("out.spv")
        for path, cause in [
            (self.folder, "Is a directory"),
            (self.folder / "no" / "such.spv", "No such file"),
            (self.out, "symbolic links"),
        ]:
            done = support.run_spvt("opt", "-o", path, stdin=SHADER)
            self.assertEqual(done.returncode, 2)
            self.assertIn(cause, done.stderr.decode())

    def test_a_named_pipe_is_written_and_not_replaced(self):
        os.mkfifo(self.out)
        with os.fdopen(os.open(self.out, os.O_RDONLY | os.O_NONBLOCK), "rb") as reader:
            self.write(self.out)
            self.assertEqual(reader.read(), RESULT)
        self.assertTrue(self.out.is_fifo())

    def test_the_null_device(self):
        self.write(os.devnull)
        self.assertTrue(Path(os.devnull).is_char_device())

    def test_dev_stdout_is_the_open_descriptor(self):
        self.assertEqual(support.spvt("opt", "-o", "/dev/stdout", stdin=SHADER), RESULT)
        self.out.write_bytes(b"old")
        with self.out.open("ab") as file:
            self.assertEqual(run_into(file, "opt", "-o", "/dev/stdout").returncode, 0)
        self.assert_folder_holds({"out.spv": b"old" + RESULT})

    def test_a_full_disk(self):
        for arguments in (["lift"], ["lower"], ["--help"], ["opt", "--list-passes"]):
            with Path("/dev/full").open("wb") as full:
                done = run_into(full, *arguments)
            self.assertEqual(done.returncode, 2)
            self.assertIn(b"No space left", done.stderr)

    def test_a_closed_pipe_is_quiet(self):
        reader, writer = os.pipe()
        os.close(reader)
        self.addCleanup(os.close, writer)
        done = run_into(writer, "lower")
        self.assertEqual((done.returncode, done.stderr), (2, b""))
