#!/usr/bin/env python3
"""Plants faults in the passes, one at a time, and counts those that the tests catch.

It works on a copy of the checkout. docs/testing.md gives the method.
"""

import argparse
import hashlib
import os
import re
import resource
import shutil
import signal
import subprocess
import sys
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

import support

SOURCES = ("ir/passes/**/*.c", "ir/analysis/**/*.c", "ir/transform/*.c")
SOURCES += ("ir/eval/integers.c", "ir/eval/floats.c")
LEFT_OUT = "ir/passes/legalize"
MEMORY_LIMIT = 3 << 30
FILE_TEST_SECONDS, CTEST_SECONDS = 120, 600
# The ctest names that run after the file tests, cheapest first.
QUICK_TESTS = (
    "unit/(analyses|changes|dominators|elementary|footprints|range_arithmetic|type_layout)$",
    "unit/api_(analyses|passes|reduce|specialize|transforms|uniformity)$",
    "cli/(fast_math|pass_limits|specialize)$",
)
SLOW_TESTS = (
    "cli/(entry_points|next_stage|optimize|reduce|spirv_opt)$",
    "cli/(debug_info|divergence|link|limits|lint)$",
    "unit/(evaluation|identities)$",
    "generated/(optimize|inexact|debug|link-random-passes)$",
    "cli/(legalize|expressions)$",
)
# The tests that are tried first for a file or folder, unless they have its own name.
TOPICS = {
    "evaluate": "evaluation",
    "floats": "evaluation",
    "integers": "evaluation",
    "layout": "(footprints|type_layout)",
    "pick_entry_point": "(entry_points|pick-entry-point)",
    "private": "promote-private",
    "range_rules": "range_arithmetic",
    "ranges": "fold-ranges",
    "signatures": "trim-signatures",
    "slice": "dead-code",
    "stage_slots": "next_stage",
}

# Mistakes in an expression: a pattern, and what replaces its match.
SLIPS = (
    (r" == ", " != "),
    (r" != ", " == "),
    (r" < ", " <= "),
    (r" <= ", " < "),
    (r" > ", " >= "),
    (r" >= ", " > "),
    (r" && ", " || "),
    (r" \|\| ", " && "),
    (r" \+ ", " - "),
    (r" - ", " + "),
    (r"!(?=[\w(])", ""),
    (r"\btrue\b", "false"),
    (r"\bfalse\b", "true"),
    (r"(?<![\w.{])\d+(?![\w.])", lambda number: str(int(number) + 1)),
)
# Calls that only give memory back. Without one, a sanitizer's build fails and no other.
RELEASES = ("VEC_FREE", "idmap_return", r"\w*free\w*")
# Faults that the tests once missed: a file, its text, and the fault.
KNOWN = (
    ("ir/eval/floats.c", "op, ceil(a)", "op, floor(a) + 1"),
    ("ir/eval/floats.c", "op, trunc(a)", "op, floor(a)"),
    ("ir/eval/floats.c", "isless(b, a) ? 0 : 1", "islessequal(b, a) ? 0 : 1"),
    (
        "ir/passes/number_values/number_values.c",
        "is_extended ? op->opcode",
        "is_extended || op->opcode == SpvOpFOrdLessThan ? op->opcode",
    ),
    ("ir/analysis/aliasing.c", "!module_facts(m)->has_writable_buffers", "true"),
)


@dataclass(frozen=True)
class Fault:
    """Characters `start` to `end` of a file become `new`."""

    path: str
    text: str
    start: int
    end: int
    new: str

    def mutated(self):
        return self.text[: self.start] + self.new + self.text[self.end :]

    def changed_line(self):
        """The line with the change marked in it, as by `git diff --word-diff`."""
        before = self.text[: self.start].rpartition("\n")[2]
        after = self.text[self.end :].partition("\n")[0]
        old = self.text[self.start : self.end]
        return " ".join(f"{before}[-{old}-]{{+{self.new}+}}{after}".split())

    def name(self):
        """It does not change with other lines, unless they start a function."""
        functions = re.findall(r"^\w.*?(\w+)\(", self.text[: self.start], re.MULTILINE)
        identity = self.path, functions[-1:], self.changed_line()
        return hashlib.sha1(repr(identity).encode()).hexdigest()[:8]

    def topic(self):
        """A pattern for the names of the tests that most likely catch it."""
        names = Path(self.path).with_suffix("").parts[2:]
        return "|".join(TOPICS.get(name, name.replace("_", "[-_]")) for name in names)

    def __str__(self):
        line = self.text.count("\n", 0, self.start) + 1
        return f"{self.name()} {self.path}:{line}: {self.changed_line()}"


def code_only(text):
    """Comments, strings and includes become blanks."""
    pattern = r'//.*|"(?:\\.|[^"\\])*"|#include.*'
    return re.sub(pattern, lambda match: " " * len(match[0]), text)


def expression_end(code, start, stops):
    """Where an enclosing bracket closes, or one of `stops` stands outside any inner ones."""
    depth = 0
    for at in range(start, len(code)):
        depth += (code[at] in "([{") - (code[at] in ")]}")
        if depth < 0 or (depth == 0 and code.startswith(stops, at)):
            return at
    return len(code)


def edits(code):
    """Yields the start, end and new text of every fault that the code has room for."""
    for pattern, new in SLIPS:
        for match in re.finditer(pattern, code):
            yield *match.span(), new(match[0]) if callable(new) else new
    for guard in re.finditer(r"\bif \(", code):
        yield guard.end(), expression_end(code, guard.end(), ()), "false"
    for joint in re.finditer(r"&&|\|\|", code):
        yield joint.start(), expression_end(code, joint.end(), ("&&", "||", *"?:;,")), ""
    for call in re.finditer(rf"^ +(?!{'|'.join(RELEASES)})(\w+\(.*\));$", code, re.MULTILINE):
        yield *call.span(1), ""


def all_faults(tree):
    for path in sorted(path for pattern in SOURCES for path in tree.glob(pattern)):
        name, text = str(path.relative_to(tree)), path.read_text()
        if not name.startswith(LEFT_OUT):
            yield from (Fault(name, text, *edit) for edit in edits(code_only(text)))


def known_faults(tree):
    for name, old, new in KNOWN:
        text = (tree / name).read_text()
        yield Fault(name, text, text.index(old), text.index(old) + len(old), new)


def drawn(faults, seed):
    """In a random order that edits to the code hardly disturb, so that a seed keeps its sample."""
    return sorted(faults, key=lambda fault: hashlib.sha1(f"{seed}{fault.name()}".encode()).digest())


def limit_resources():
    """A group of its own lets a timeout end all that a test has started."""
    os.setpgrp()
    resource.setrlimit(resource.RLIMIT_DATA, (MEMORY_LIMIT, MEMORY_LIMIT))
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))


class Scratch:
    """A copy of the checkout, with a build of its own."""

    def __init__(self, folder):
        self.tree, self.build = folder / "tree", folder / "build"
        self.survivors = folder / "survivors"
        self.survivors.mkdir(parents=True, exist_ok=True)
        self.copy_checkout()
        flags = "-DCMAKE_BUILD_TYPE=None", "-DCMAKE_C_FLAGS=-O1 -w"
        support.output("cmake", "-G", "Ninja", "-S", self.tree, "-B", self.build, *flags)
        self.units = [f"unit_{path.stem}" for path in self.tree.glob("tests/unit/*.c")]
        support.output("ninja", "-C", self.build, "spvt", "run_compute", *self.units, timeout=None)

    def copy_checkout(self):
        """Writes only the files that differ, so that a second run builds little."""
        listing = support.output("git", "ls-files", "-co", "--exclude-standard", cwd=support.ROOT)
        copies = {self.tree / name: support.ROOT / name for name in listing.decode().splitlines()}
        for path in self.tree.rglob("*"):
            if path.is_file() and path not in copies:
                path.unlink()
        for copy, original in copies.items():
            if not copy.exists() or copy.read_bytes() != original.read_bytes():
                copy.parent.mkdir(parents=True, exist_ok=True)
                shutil.copy(original, copy)

    def run(self, *command, seconds=None):
        """The output of a command that fails or takes too long, else None."""
        environment = os.environ | {"SPVT": self.build / "spvt", "SPVT_BUILD_DIR": self.build}
        streams = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "errors": "replace"}
        start = {"env": environment, "preexec_fn": limit_resources, "stdin": subprocess.DEVNULL}
        with subprocess.Popen(command, **start, **streams) as process:
            try:
                output, _ = process.communicate(timeout=seconds)
            except subprocess.TimeoutExpired:
                os.killpg(process.pid, signal.SIGKILL)
                return "too slow"
        return output if process.returncode else None

    def make(self, *targets):
        return self.run("ninja", "-C", self.build, *targets) is None

    def failing_file_test(self, topic):
        folders = [f for f in (self.tree / "tests/files").iterdir() if re.fullmatch(topic, f.name)]
        filetest = sys.executable, self.tree / "tests" / "filetest.py", "--quick", *folders
        output = folders and self.run(*filetest, seconds=FILE_TEST_SECONDS)
        return output and (re.search(r"files/[\w./-]+|$", output)[0] or "files/")

    def failing_ctest(self, pattern):
        self.make(*(unit for unit in self.units if re.match(pattern, unit.replace("_", "/", 1))))
        ctest = "ctest", "--test-dir", self.build, "--stop-on-failure", "-R", pattern
        output = self.run(*ctest, seconds=CTEST_SECONDS)
        return output and (re.search(r"(?<=\d - )\S+|$", output)[0] or pattern)

    def failing_test(self, patterns, topic="none"):
        return (
            self.failing_file_test(topic)
            or self.failing_ctest(f"(unit|cli)/({topic})$")
            or self.failing_file_test(".*")
            or next(filter(None, map(self.failing_ctest, patterns)), None)
        )

    def judge(self, fault, patterns):
        """The outcome, and the test that caught the fault. A survivor's program is kept."""
        source = self.tree / fault.path
        source.write_text(fault.mutated())
        try:
            if not self.make("spvt"):
                return "unbuildable", ""
            if test := self.failing_test(patterns, fault.topic()):
                return "caught", f" by {test}"
            shutil.copy(self.build / "spvt", self.survivors / fault.name())
            return "survived", ""
        finally:
            source.write_text(fault.text)
            self.make("spvt_internal")


def parse_options():
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("--seed", type=int, default=0, help="chooses the sample (default %(default)s)")
    add("--count", type=int, default=100, help="how many faults (default %(default)s)")
    add("--only", nargs="+", metavar="NAME", help="plant the faults of these names instead")
    add("--known", action="store_true", help="plant the faults that tests once missed instead")
    add("--quick", action="store_true", help="leave out the slow tests")
    add("--scratch", type=Path, default=support.BUILD / "mutants", help="where the copy goes")
    return parser.parse_args()


def main():
    options = parse_options()
    scratch = Scratch(options.scratch.resolve())
    patterns = QUICK_TESTS if options.quick else QUICK_TESTS + SLOW_TESTS
    if test := scratch.failing_test(patterns):
        sys.exit(f"{test} fails with no fault planted")
    faults = known_faults(scratch.tree) if options.known else all_faults(scratch.tree)
    outcomes = Counter()
    for fault in drawn(faults, options.seed):
        if options.only and fault.name() not in options.only:
            continue
        outcome, detail = scratch.judge(fault, patterns)
        outcomes[outcome] += 1
        print(f"{outcome}{detail}: {fault}", flush=True)
        if outcomes["caught"] + outcomes["survived"] == options.count:
            break
    print(", ".join(f"{count} {outcome}" for outcome, count in outcomes.most_common()))


if __name__ == "__main__":
    main()
