"""The manual: the tutorial shows what its commands print."""

import os
import re
import shutil
import unittest

import support

DOCS = support.ROOT / "docs"
TUTORIAL = (DOCS / "tutorial.md").read_text(encoding="utf-8")


def commands(page: str) -> list[tuple[str, str]]:
    """Each command after a `$`, with the output that is shown below it."""
    found = re.findall(r"(?m)^    \$ (.*)\n((?:    (?!\$ ).*\n)*)", page)
    return [(command, re.sub(r"(?m)^    ", "", shown)) for command, shown in found]


def output_pattern(shown: str) -> str:
    """A `…` alone on its line stands for any lines, and within a line for any text."""
    return "".join(
        r"(?:.*\n)+" if line.strip() == "…" else re.escape(line).replace("…", ".+") + r" *\n"
        for line in shown.splitlines()
    )


class Tutorial(unittest.TestCase):
    def test_each_command_prints_what_is_shown(self) -> None:
        folder = support.temporary_folder(self)
        (folder / "samples").mkdir()
        shutil.copy(support.ROOT / "samples" / "mandelbrot.comp", folder / "samples")
        path = f"{support.SPVT.parent}{os.pathsep}{os.environ['PATH']}"
        steps = commands(TUTORIAL)
        self.assertEqual(len(steps), TUTORIAL.count("$ "))
        for command, shown in steps:
            done = support.run("sh", "-c", command, cwd=folder, env={**os.environ, "PATH": path})
            printed = (done.stdout + done.stderr).decode()
            with self.subTest(command):
                self.assertTrue(re.fullmatch(output_pattern(shown), printed), printed)
                shows_a_fault = re.search(r"error:|^--- |gives a difference", shown)
                self.assertEqual(done.returncode, 1 if shows_a_fault else 0)

    def test_the_quoted_source_is_the_samples(self) -> None:
        (quoted,) = re.findall(r"(?s)```glsl\n(.*?)```", TUTORIAL)
        self.assertIn(quoted, (support.ROOT / "samples" / "mandelbrot.comp").read_text())
