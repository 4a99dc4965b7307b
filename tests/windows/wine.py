"""Runs the Windows build, in the Wine that run.sh has started."""

import os
import unittest
from pathlib import Path

import support

BUILD = Path(os.environ["SPVT_WINDOWS_BUILD"])
COMMAND = ["wine", BUILD / "spvt.exe"]


def run(*arguments, **options):
    return support.run(*COMMAND, *arguments, **options)


def spvt(*arguments, **options):
    return support.output(*COMMAND, *arguments, **options)


class FolderTest(unittest.TestCase):
    """Each test works in a new folder."""

    def setUp(self):
        self.folder = support.temporary_folder(self)

    def make(self, files):
        for name, data in files.items():
            (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
            (self.folder / name).write_bytes(data)

    def contents(self, name="."):
        root = self.folder / name
        return {str(p.relative_to(root)): p.read_bytes() for p in root.rglob("*") if p.is_file()}

    def messages(self, *arguments, status=0, **options):
        done = run(*arguments, cwd=self.folder, **options)
        self.assertEqual(done.returncode, status, done.stderr.decode())
        return done.stderr.decode()
