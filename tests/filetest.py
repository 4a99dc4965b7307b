#!/usr/bin/env python3
"""Runs file tests: IR text or SPIR-V assembly that carries its own command in a comment.

docs/testing.md lists the directives.
"""

import argparse
import difflib
import re
import shlex
import subprocess
import sys
from pathlib import Path

import support
from generator.interpreter import interpret
from support import ToolError

COMMENT_MARKS = {".spvt": "//", ".spvasm": ";"}
DIRECTIVES_WITH_VALUE = {"RUN", "FAIL", "TARGET-ENV", "NO-VALIDATE"}
DIRECTIVES = DIRECTIVES_WITH_VALUE | {"UNCHANGED", "EXECUTE"}
COMMANDS_WITHOUT_MODULE = {"check", "diff"}
TYPE_WARNING = re.compile(r"^.*: warning: .*\n    .*\n(?:  .*\n)*", re.MULTILINE)


def read_directives(path):
    """Whole-line comments of the shape `NAME` or `NAME: value`. A misspelt one is an error."""
    pattern = rf"^\s*{COMMENT_MARKS[path.suffix]} *([A-Z][A-Z-]{{2,}})(?::(.*))?$"
    directives = {}
    for name, value in re.findall(pattern, path.read_text(errors="replace"), re.MULTILINE):
        if name not in DIRECTIVES or name in directives:
            raise ToolError(f"{name} is repeated, or is none of {', '.join(sorted(DIRECTIVES))}")
        if name in DIRECTIVES_WITH_VALUE and not value.strip():
            raise ToolError(f"{name} needs a value")
        directives[name] = value.strip()
    if "RUN" not in directives:
        raise ToolError("no RUN line")
    return directives


def as_binary(module):
    return module if support.is_binary(module) else support.spvt("lift", stdin=module)


def require_equal(wanted, actual, wanted_name):
    if wanted != actual:
        lines = (text.splitlines(keepends=True) for text in (wanted, actual))
        raise ToolError("\n" + "".join(difflib.unified_diff(*lines, wanted_name, "actual")))


class FileTest:
    def __init__(self, path):
        self.path = path
        self.directives = read_directives(path)
        self.stages = [shlex.split(stage) for stage in self.directives["RUN"].split("|")]
        self.target_env = self.directives.get("TARGET-ENV")
        self.source = path.read_bytes()
        if path.suffix == ".spvasm":
            self.source = support.assemble(self.source, self.target_env or "vulkan1.1")

    def run_stages(self):
        """The status and output of the last stage to run, and the messages of all."""
        # Text goes by name, so that messages show it; assembled input has no file.
        name = self.path.name if self.path.suffix == ".spvt" else "-"
        first = self.stages[0] if "%s" in self.stages[0] else [*self.stages[0], "%s"]
        data, messages = self.source, ""
        for stage in [[name if word == "%s" else word for word in first], *self.stages[1:]]:
            done = support.run_spvt(*stage, stdin=data, cwd=self.path.parent)
            data = done.stdout
            messages += done.stderr.decode(errors="replace")
            if done.returncode:
                break
        return done.returncode, data, messages

    def check_text(self, result, messages, update):
        expected = self.path.with_suffix(".expected")
        shown = support.disassemble(result) if support.is_binary(result) else result.decode()
        if update:
            expected.write_text(messages + shown)
        elif not expected.exists():
            raise ToolError(f"no {expected.name}: write it with --update, then read it")
        require_equal(expected.read_text(), messages + shown, expected.name)

    def check_unchanged(self, result, messages):
        def printed(module):
            return support.spvt("lower", stdin=module).decode()

        emit = "spv" if support.is_binary(result) else "text"
        untouched = support.spvt("opt", "--emit", emit, stdin=self.source)
        require_equal(printed(untouched), messages + printed(result), "unchanged")

    def check_execution(self, result):
        source = as_binary(self.source)
        # No driver takes unstructured input, but the generator's model does.
        before = support.execute(source) if support.is_valid(source) else interpret(source, 64)
        after = support.execute(as_binary(result))
        if before == list(range(len(before))):
            raise ToolError("EXECUTE compares nothing: the input leaves the buffer as it was")
        if before != after:
            raise ToolError(f"the input computes\n{before}\nbut the output computes\n{after}")

    def check(self, update, is_quick):
        status, result, messages = self.run_stages()
        wanted = int(self.directives.get("FAIL", 0))
        if status != wanted:
            raise ToolError(f"exit status {status}, not {wanted}\n{messages}")
        if "NO-VALIDATE" in self.directives:  # its types may be wrong on purpose
            messages = TYPE_WARNING.sub("", messages)
        if "UNCHANGED" in self.directives:
            self.check_unchanged(result, messages)
        else:
            self.check_text(result, messages, update)
        if is_quick or status or self.stages[-1][0] in COMMANDS_WITHOUT_MODULE:
            return
        if "NO-VALIDATE" not in self.directives:
            support.validate(as_binary(result), self.target_env)
        if "EXECUTE" in self.directives:
            self.check_execution(result)


def find_tests(places):
    """Files in a folder named `inputs` are further inputs of tests, not tests."""
    files = (file for place in places for file in (place.rglob("*") if place.is_dir() else [place]))
    return sorted(f for f in files if f.suffix in COMMENT_MARKS and f.parent.name != "inputs")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("paths", nargs="*", type=Path, default=[support.ROOT / "tests" / "files"])
    parser.add_argument("--update", action="store_true", help="rewrite the .expected files")
    parser.add_argument("--quick", action="store_true", help="compare text only; stop at a failure")
    arguments = parser.parse_args()
    tests = find_tests(arguments.paths)
    failed = 0
    for path in tests:
        try:
            FileTest(path).check(arguments.update, arguments.quick)
        except (ToolError, OSError, subprocess.TimeoutExpired) as error:
            print(f"FAIL {path}: {error}")
            failed += 1
            if arguments.quick:
                return 1
    print(f"{len(tests) - failed} passed, {failed} failed")
    return 1 if failed or not tests else 0


if __name__ == "__main__":
    sys.exit(main())
