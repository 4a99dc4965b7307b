"""The manual: the tutorial shows what its commands print, and every link leads somewhere."""

import os
import re
import shutil
import unittest
from pathlib import Path

import support

DOCS = support.ROOT / "docs"
TUTORIAL = (DOCS / "tutorial.md").read_text(encoding="utf-8")
PAGES = [support.ROOT / "README.md", *sorted(DOCS.glob("*.md"))]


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


def prose(page: Path) -> str:
    return re.sub(r"(?ms)^```.*?^```$|^    [^\n]*$", "", page.read_text(encoding="utf-8"))


def links(page: Path) -> list[str]:
    """The targets within this repository."""
    targets = re.findall(r"\]\(([^)]*)\)", re.sub(r"`[^`]*`", "", prose(page)))
    return [target for target in targets if "://" not in target]


def anchors(page: Path) -> list[str]:
    """The names that GitHub gives to the headings."""
    headings = re.findall(r"(?m)^#+ (.*)$", prose(page))
    return [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]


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


class Links(unittest.TestCase):
    def test_each_link_leads_to_a_file_and_a_heading(self) -> None:
        for page in PAGES:
            for link in links(page):
                with self.subTest(page=page.name, link=link):
                    name, _, anchor = link.partition("#")
                    target = page.parent / name if name else page
                    self.assertTrue(target.exists())
                    if anchor:
                        self.assertIn(anchor, anchors(target))

    def test_each_page_is_linked_from_another(self) -> None:
        linked = {Path(link.partition("#")[0]).name for page in PAGES for link in links(page)}
        self.assertEqual([page.name for page in PAGES[1:] if page.name not in linked], [])
