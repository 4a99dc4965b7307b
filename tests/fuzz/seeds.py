#!/usr/bin/env python3
"""Writes the fuzzers' first inputs, in both forms, into FOLDER/binary and FOLDER/text.

They come from the file tests, the samples and the program generator.
"""

import hashlib
import re
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))
import support
from generator.program import SHAPES, generate

PROGRAMS = 60


def read_module(path):
    """The bytes that spvt takes for a file of IR text, assembly or SPIR-V."""
    if path.suffix != ".spvasm":
        return path.read_bytes()
    target_env = re.search(r"TARGET-ENV: (\S+)", path.read_text())
    return support.assemble(path.read_text(), target_env[1] if target_env else "vulkan1.1")


def modules():
    for path in sorted((support.ROOT / "tests").rglob("*")):
        if path.suffix in (".spvt", ".spvasm"):
            yield read_module(path)
    for path in sorted((support.ROOT / "samples").glob("*.comp")):
        for flags in ([], ["-g"], ["-gV"]):
            yield support.compile_shader(path.read_text(), *flags)
    for seed in range(PROGRAMS):
        yield generate(seed, list(SHAPES), seed % 3 == 0, 8).encode()


def save(folder, module):
    place = folder / ("binary" if support.is_binary(module) else "text")
    place.mkdir(parents=True, exist_ok=True)
    (place / hashlib.sha1(module).hexdigest()).write_bytes(module)


def write_seeds(folder):
    for module in modules():
        save(folder, module)
        converted = support.run_spvt("lower" if support.is_binary(module) else "lift", stdin=module)
        if converted.returncode == 0:
            save(folder, converted.stdout)


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(f"usage: seeds.py FOLDER\n{__doc__}")
    write_seeds(Path(sys.argv[1]))
