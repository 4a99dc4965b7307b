#!/usr/bin/env python3
"""Tests spvt on seeded random programs. docs/testing.md describes them."""

import argparse
import os
import shlex
import sys
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

import support
from generator.judge import CHECKS
from generator.program import FEATURES, SHAPES

BATCH = 100
# More than this, and either the driver is broken or spvt writes shapes that drivers cannot take.
MAX_DRIVER_FAULT_SHARE = 0.03


def parse_options():
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("check", choices=CHECKS, help=" ".join(f"{n}: {c.__doc__}" for n, c in CHECKS.items()))
    add("--count", type=int, default=200, help="how many programs (default %(default)s)")
    add("--seed", type=int, default=0, help="the first seed (default %(default)s)")
    add("--shape", nargs="+", choices=SHAPES, default=list(SHAPES), help="default: each in turn")
    add(
        "--size", type=int, default=20, help="roughly the most blocks in main (default %(default)s)"
    )
    add("--rich", action="store_true", help="add calls, memory, composites, floats and more")
    add("--with", dest="features", nargs="+", choices=FEATURES, default=[], help="implies --rich")
    add("--opt", type=shlex.split, help="run `spvt opt` with these flags, as in --opt=-O")
    add("--random-passes", action="store_true", help="run `spvt opt -p` with a random list")
    add("--fixed-point", action="store_true", help="a further round trip must change nothing")
    add("--no-driver", action="store_true", help="run the output in the model only")
    add("--jobs", type=int, default=os.cpu_count(), help="processes (default: one a core)")
    add("--keep", type=Path, default=support.BUILD / "generated", help="where faulty cases go")
    options = parser.parse_args()
    if options.count < 1 or options.size < 2 or options.jobs < 1:
        parser.error("--count and --jobs must be at least 1, and --size at least 2")
    options.rich |= bool(options.features)
    options.passes = []
    if options.random_passes:
        lines = support.spvt("opt", "--list-passes").decode().splitlines()
        options.passes = [line.split()[0] for line in lines if line.strip()]
    return options


def report(case, options):
    """Keeps the case's files, and says how to make them again."""
    options.keep.mkdir(parents=True, exist_ok=True)
    kinds = options.features or ["rich"] * options.rich
    stem = options.keep / "-".join([options.check, case.shape, *kinds, str(case.seed)])
    stem.with_suffix(".spv").write_bytes(case.source)
    for index, part in enumerate(case.parts):
        stem.with_suffix(f".part{index}.spv").write_bytes(part)
    if case.output:
        stem.with_suffix(".out.spv").write_bytes(case.output)
    again = shlex.join([*sys.argv, "--seed", str(case.seed), "--count", "1"])
    print(f"seed {case.seed} ({case.shape}): {case.outcome}: {case.message[:600]}")
    steps = "; ".join(case.steps) or "none"
    print(f"  input: {stem}.spv\n  steps: {steps}\n  again: {again}", flush=True)


def main():
    options = parse_options()
    seeds = range(options.seed, options.seed + options.count)
    batches = [seeds[start : start + BATCH] for start in range(0, len(seeds), BATCH)]
    outcomes = Counter()
    with ProcessPoolExecutor(min(options.jobs, len(batches))) as pool:
        for cases in pool.map(partial(CHECKS[options.check], options=options), batches):
            for case in cases:
                outcomes[case.outcome] += 1
                if case.message:
                    report(case, options)
    summary = ", ".join(f"{count} {outcome}" for outcome, count in outcomes.most_common())
    print(f"{options.count} programs: {summary}")
    too_many_faults = outcomes["driver fault"] > MAX_DRIVER_FAULT_SHARE * options.count
    return 1 if outcomes["failed"] or too_many_faults else 0


if __name__ == "__main__":
    sys.exit(main())
