#!/usr/bin/env python3
"""Checks that two builds of spvt, such as a 64-bit and a 32-bit one, give the same results.

usage: compare_builds.py OTHER_SPVT    (the first build is $SPVT, or build/spvt)
"""

import os
import random
import shlex
import sys
import tempfile
from pathlib import Path

import support
from filetest import FileTest
from generator.program import SHAPES, generate

GENERATED_PROGRAMS = 100
FLOAT_OPS = 2000
OVER_32_BITS = 5 << 30
YEAR_2040 = 70 * 365 * 86400


def outcome(spvt, arguments, stdin, folder=None):
    done = support.run(spvt, *arguments, stdin=stdin, cwd=folder)
    return done.returncode, done.stdout, done.stderr


def float_program():
    """Arithmetic on random doubles. Of such results x87 rounds about one in 4,000 otherwise, so
    half of the sums are made to fall just past a tie, where it always does."""
    rng = random.Random(0)
    lines = ["spvt 1", "Capability Shader", "Capability Float64", "MemoryModel Logical, GLSL450"]
    lines.append("func @f(%p: ptr<Private, f64>) {")
    for i in range(FLOAT_OPS):
        opcode = rng.choice(["FAdd", "FSub", "FMul", "FDiv"])
        left, right = (rng.uniform(1, 2) * 2.0 ** rng.choice([0, 0, -520, 520]) for _ in "lr")
        if opcode == "FAdd" and i % 2:
            left, right = rng.uniform(1, 2), 2**-53 + 2**-80
        lines += [f"%r{i} = {opcode} {left!r}f64, {right!r}f64 : f64", f"Store %p, %r{i}"]
    return "\n".join([*lines, "}", ""]).encode()


def cases():
    """A name, the arguments, the standard input and the working folder of each run."""
    yield "doubles", ["opt", "-p", "fold"], float_program(), None
    for path in sorted((support.ROOT / "tests" / "files").glob("*/*")):
        if path.suffix in {".spvt", ".spvasm"}:
            test = FileTest(path)
            own_command = ["-" if word == "%s" else word for word in test.stages[0]]
            for arguments in (own_command, ["opt", "-O", "--emit", "spv"]):
                yield path, arguments, test.source, path.parent
    for seed in range(GENERATED_PROGRAMS):
        module = generate(seed, list(SHAPES), True, 20).encode()
        for arguments in (["lower"], ["opt", "-O"]):
            yield f"seed {seed}", arguments, module, None


def large_file_outcomes(spvt):
    """Reads and then replaces a sparse file whose size and date do not fit in 32 bits."""
    with tempfile.TemporaryDirectory() as folder:
        large = Path(folder, "large.spv")
        large.touch()
        os.truncate(large, OVER_32_BITS)
        os.utime(large, (YEAR_2040, YEAR_2040))
        commands = ["lower large.spv", "opt --out-dir out .", "lower -o large.spv"]
        outcomes = [outcome(spvt, line.split(), float_program(), folder) for line in commands]
        return outcomes, large.stat().st_size


def main():
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    builds = support.SPVT, Path(sys.argv[1]).resolve()
    differences, successes = [], 0
    for name, arguments, stdin, folder in cases():
        first, second = (outcome(spvt, arguments, stdin, folder) for spvt in builds)
        successes += first[0] == 0
        if first != second:
            differences.append(f"{name}: spvt {shlex.join(arguments)}")
        if name == "doubles" and (first[0] or b"FAdd" in first[1]):
            sys.exit(f"the doubles were not folded: {first[2].decode()}")
    if large_file_outcomes(builds[0]) != large_file_outcomes(builds[1]):
        differences.append("a file of 5 GB")
    for difference in differences:
        print(f"differs: {difference}")
    print(f"{len(differences)} differences; {successes} runs succeeded")
    sys.exit(bool(differences))


if __name__ == "__main__":
    main()
