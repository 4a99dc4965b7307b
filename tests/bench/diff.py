#!/usr/bin/env python3
"""How the CPU time of diffs, stable names and pages grows with ten times the input."""

import argparse
import sys
import tempfile
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))
import support
from bench.scale import RUNS, cpu_milliseconds
from bench.shapes import SHAPES, assemble

# A shape is compared with a slightly larger one of its kind, and with the next shape.
JOBS = {
    "diff, alike": "diff shape larger",
    "diff, unrelated": "diff shape other",
    "stable names": "lower --stable-names shape",
    "page": "lower --html shape",
}


def milliseconds(job, folder):
    start = cpu_milliseconds()
    done = support.run_spvt(*job.split(), "-o", "/dev/null", cwd=folder)
    if done.returncode not in (0, job.startswith("diff")):
        raise support.ToolError(done.stderr.decode())
    return cpu_milliseconds() - start


def measure(shape, n):
    names = list(SHAPES)
    other = names[(names.index(shape) + 1) % len(names)]
    inputs = {"shape": (shape, n), "larger": (shape, n + n // 10), "other": (other, n)}
    with tempfile.TemporaryDirectory() as folder:
        for name, (kind, size) in inputs.items():
            Path(folder, name).write_bytes(assemble(SHAPES[kind](size)))
        return [min(milliseconds(job, folder) for _ in range(RUNS)) for job in JOBS.values()]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shapes", nargs="*", default=list(SHAPES))
    parser.add_argument("--size", type=int, default=2000, help="the smaller one")
    arguments = parser.parse_args()
    print(f"{'factor (ms at the larger size)':32}" + "".join(f"{job:>18}" for job in JOBS))
    for shape in arguments.shapes:
        pairs = zip(*(measure(shape, arguments.size * k) for k in (1, 10)), strict=True)
        cells = (f"{large / small:.1f} ({large:.0f})" for small, large in pairs)
        print(f"{shape:32}" + "".join(f"{cell:>18}" for cell in cells), flush=True)


if __name__ == "__main__":
    main()
