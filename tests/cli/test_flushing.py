"""A power cut must not cost the file that -o replaces. strace shows the order of the system calls,
and makes them fail."""

import os
import re
import unittest

import support
from generator.program import SHAPES, generate

MODULE = generate(0, list(SHAPES), True, 12).encode()
RESULT = support.spvt("opt", stdin=MODULE)
SAFE_ORDER = ["write file", "fsync file", "rename", "fsync folder"]


class Flushing(unittest.TestCase):
    def setUp(self):
        self.folder = support.temporary_folder(self).resolve()
        self.log = support.temporary_folder(self) / "log"

    def make(self, files):
        for name, data in files.items():
            (self.folder / name).write_bytes(data)

    def assert_folder_holds(self, files):
        self.assertEqual({path.name: path.read_bytes() for path in self.folder.iterdir()}, files)

    def trace(self, arguments, fsync=None, status=0):
        """Runs `spvt opt`, and gives its messages. `fsync` says how strace is to disturb that."""
        tracer = ["strace", "-ff", "-y", "-o", self.log, "-e", "trace=write,fsync,/^rename"]
        tracer += ["-e", f"inject=fsync:{fsync}"] if fsync else []
        # LeakSanitizer cannot run in a process that is being traced.
        options = f"{os.environ.get('ASAN_OPTIONS', '')}:detect_leaks=0"
        command = [*tracer, support.SPVT, "opt", *arguments.split()]
        environment = {**os.environ, "ASAN_OPTIONS": options}
        done = support.run(*command, stdin=MODULE, cwd=self.folder, env=environment)
        self.assertEqual(done.returncode, status, done.stderr.decode())
        return done.stderr.decode()

    def steps(self, folder=None):
        """For each thread that wrote any files, what it did to them and their folder."""
        folder = re.escape(str(folder or self.folder))
        patterns = {
            "write file": rf"write\(\d+<{folder}/\.spvt-",
            "fsync file": rf"fsync\(\d+<{folder}/\.spvt-",
            "fsync folder": rf"fsync\(\d+<{folder}>",
            "rename": "rename",
        }
        logs = [log.read_text().splitlines() for log in self.log.parent.iterdir()]
        threads = [
            [step for line in log for step, start in patterns.items() if re.match(start, line)]
            for log in logs
        ]
        return [steps for steps in threads if steps]

    def test_contents_reach_the_disk_before_the_name(self):
        self.make({"a.spv": MODULE})
        self.trace("a.spv -o a.spv")
        self.assertEqual(self.steps(), [SAFE_ORDER])
        self.assert_folder_holds({"a.spv": RESULT})

    def test_the_folder_that_a_link_leads_to_is_flushed(self):
        (self.folder / "far").mkdir()
        self.make({"far/a.spv": b"old"})
        (self.folder / "link").symlink_to("far/a.spv")
        self.trace("-o link")
        self.assertEqual(self.steps(self.folder / "far"), [SAFE_ORDER])

    def test_a_new_file_does_not_wait(self):
        self.trace("-o a.spv")
        self.assertEqual(self.steps(), [["write file", "rename"]])

    def test_replacing_an_empty_file_does_not_wait(self):
        self.make({"a.spv": b""})
        self.trace("-o a.spv")
        self.assertEqual(self.steps(), [["write file", "rename"]])

    def test_a_failed_flush_leaves_the_old_file(self):
        self.make({"a.spv": b"old"})
        for error, cause in [("EIO", "Input/output error"), ("ENOSPC", "No space left")]:
            messages = self.trace("-o a.spv", fsync=f"error={error}", status=2)
            self.assertIn(f"cannot write 'a.spv': {cause}", messages)
            self.assert_folder_holds({"a.spv": b"old"})

    def test_a_failed_flush_of_the_folder_is_reported(self):
        self.make({"a.spv": b"old"})
        messages = self.trace("-o a.spv", fsync="error=EIO:when=2", status=2)
        self.assertRegex(messages, r"\Aspvt: error: 'a.spv' was replaced, but .*error\n\Z")
        self.assert_folder_holds({"a.spv": RESULT})

    def test_a_file_system_that_cannot_flush_is_still_written(self):
        self.make({"a.spv": b"old"})
        self.trace("-o a.spv", fsync="error=EINVAL")
        self.assert_folder_holds({"a.spv": RESULT})

    def test_a_batch_flushes_each_file_and_works_meanwhile(self):
        names = [f"{i}.spv" for i in range(40)]
        self.make(dict.fromkeys(names, MODULE))
        self.trace("-j 1 --out-dir . .", fsync="delay_enter=50000")
        threads = self.steps()
        self.assertGreater(len(threads), 1)
        self.assertEqual([step for steps in threads for step in steps], SAFE_ORDER * len(names))
        self.assert_folder_holds(dict.fromkeys(names, RESULT))

    def test_a_batch_of_new_files_does_not_wait(self):
        self.make({"a.spv": MODULE, "b.spv": MODULE})
        self.trace("-j 1 --out-dir out .")
        self.assertEqual(self.steps(self.folder / "out"), [["write file", "rename"] * 2])

    def test_a_batch_names_the_files_that_were_not_flushed(self):
        files = {"a.spv": MODULE, "b.spv": MODULE}
        self.make(files)
        messages = self.trace("--out-dir . .", fsync="error=EIO", status=2)
        self.assertIn("failed: ./a.spv", messages)
        self.assertIn("2 files: 0 written, 2 failed", messages)
        self.assert_folder_holds(files)
