#!/usr/bin/env python3
"""How the CPU time of each stage grows when a module gets ten times larger. Linear is about 10."""

import argparse
import re
import resource
import sys
import tempfile
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))
import support
from bench.shapes import SHAPES, assemble

STAGES = ("lower", "lift", "print", "parse", "check", "-O")
RUNS = 3
TIMEOUT = 60


def report(*arguments):
    """The milliseconds of reading, of all passes, and of writing, by `opt --time-report`."""
    done = support.run_spvt("opt", "--time-report", "-o", "/dev/null", *arguments, timeout=TIMEOUT)
    if done.returncode:
        raise support.ToolError(done.stderr.decode().splitlines()[0])
    rows = dict(re.findall(r"(?m)^(\S+) +([\d.]+)", done.stderr.decode()))
    read, write, total = (float(rows[name]) for name in ("(read)", "(write)", "total"))
    return read, total - read - write, write


def cpu_milliseconds():
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return (usage.ru_utime + usage.ru_stime) * 1e3


def measure_once(binary, text):
    lower, _, lift = report(binary)
    parse, _, printing = report(text)
    start = cpu_milliseconds()
    support.run_spvt("check", binary, timeout=TIMEOUT)  # It refuses the shapes with no merges.
    check = cpu_milliseconds() - start
    return lower, lift, printing, parse, check, report("-O", binary)[1]


def measure(shape, n):
    """The least milliseconds of each stage."""
    with tempfile.TemporaryDirectory() as folder:
        binary, text = Path(folder, "shape.spv"), Path(folder, "shape.spvt")
        binary.write_bytes(assemble(SHAPES[shape](n)))
        support.spvt("lower", binary, "-o", text, timeout=TIMEOUT)
        runs = [measure_once(binary, text) for _ in range(RUNS)]
    return [min(times) for times in zip(*runs, strict=True)]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shapes", nargs="*", help=f"of {', '.join(SHAPES)} (default: all)")
    parser.add_argument("--size", type=int, default=30000, help="the larger (default %(default)s)")
    options = parser.parse_args()
    if unknown := set(options.shapes) - set(SHAPES):
        parser.error(f"no such shape: {', '.join(unknown)}")
    print(f"Growth from n = {options.size // 10} to {options.size}, and the time at the latter.\n")
    print(f"| {'shape':18} | " + " | ".join(f"{stage:16}" for stage in STAGES) + " |")
    print("| --- " * (len(STAGES) + 1) + "|")
    for shape in options.shapes or SHAPES:
        small, large = measure(shape, options.size // 10), measure(shape, options.size)
        cells = (f"{b / max(a, 1e-3):5.1f}x {b:6.1f} ms" for a, b in zip(small, large, strict=True))
        print(f"| {shape:18} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
