#!/usr/bin/env python3
"""Legalizes random programs with raw pointers, and compares what they compute before and after.

`spvt run` on the input is the oracle. The output must be valid, and leave the same buffer in the
interpreter and, with --driver, the same first words on the Vulkan driver.
"""

import argparse
import sys
import tempfile
from array import array
from pathlib import Path

import support
from generator.raw_pointers import RawPointerProgram
from support import ToolError

WORDS = 4096  # of the buffer, as in execute/run_compute.c
BATCH = 100


def legalize(module: bytes | str, *flags: str, target_env: str = "vulkan1.3") -> bytes:
    options = ["--legalize", "--target-env", target_env, "--emit=spv", *flags]
    result: bytes = support.spvt("opt", *options, stdin=module)
    support.validate(result, target_env)
    return result


def interpret(module: bytes | str, *flags: str, groups: int = 64) -> list[int]:
    """The buffer after `spvt run`, where word i starts as i."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "buffer")
        path.write_bytes(array("I", range(WORDS)).tobytes())
        buffer = ["--bind", f"0.0={path}", "--save", f"0.0={path}"]
        support.spvt("run", "--groups", str(groups), *buffer, *flags, stdin=module)
        return list(array("I", path.read_bytes()))


def check_seed(seed: int, groups: int) -> tuple[bytes, list[int]]:
    """Returns the legal module, and the buffer that it leaves."""
    text = RawPointerProgram(seed).text()
    wanted = interpret(text, groups=groups)
    result = legalize(text, *(["-O"] if seed % 2 else ["--verify-each"]))
    if interpret(result, groups=groups) != wanted:
        raise ToolError("the interpreter computes other words")
    return result, wanted


def check_seeds(seeds: range, on_driver: bool) -> list[str]:
    """A line for each seed that fails. The driver is started once for all of them."""
    failures = []
    with tempfile.TemporaryDirectory() as folder:
        first_words = {}
        for seed in seeds:
            try:
                result, wanted = check_seed(seed, groups=64 if on_driver else 8)
            except ToolError as error:
                failures.append(f"seed {seed}: {error}")
                continue
            if on_driver:
                Path(folder, str(seed)).write_bytes(result)
                first_words[seed] = wanted[:64]
        on_device = support.execute_files([Path(folder, str(seed)) for seed in first_words])
    for (seed, wanted), words in zip(first_words.items(), on_device, strict=True):
        if words != wanted:
            failures.append(f"seed {seed}: the driver computes other words")
    return failures


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--first", type=int, default=0, help="the first seed")
    parser.add_argument("--count", type=int, default=100)
    parser.add_argument("--driver", action="store_true", help="run the output on Vulkan too")
    parser.add_argument("--print", action="store_true", help="only print the first program")
    arguments = parser.parse_args()
    if arguments.print:
        print(RawPointerProgram(arguments.first).text())
        return 0
    failed = 0
    seeds = range(arguments.first, arguments.first + arguments.count)
    for start in range(0, len(seeds), BATCH):
        for failure in check_seeds(seeds[start : start + BATCH], arguments.driver):
            print(failure, flush=True)
            failed += 1
    print(f"{arguments.count - failed} passed, {failed} failed")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
