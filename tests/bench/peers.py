#!/usr/bin/env python3
"""Times spvt beside SPIRV-Tools, whole process, and prints a table of ratios and of peak memory.

The two take turns, and each figure is a median. spirv-opt runs with its validation off,
except in the rows with --target-env, where both validate.
Every run writes into an empty folder. docs/testing.md says where to get large inputs.
"""

import argparse
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))
import support

SPIRV_OPT = ("spirv-opt", "--skip-validation")
OUR_RUNS_PER_ROUND = 5


def seconds(pipeline):
    """The time of some commands with a pipe between each two. All must succeed."""
    processes = []
    start = time.perf_counter()
    for command in pipeline:
        source = processes[-1].stdout if processes else subprocess.DEVNULL
        sink = subprocess.DEVNULL if command is pipeline[-1] else subprocess.PIPE
        processes.append(
            subprocess.Popen(command, stdin=source, stdout=sink, stderr=subprocess.DEVNULL)
        )
    statuses = [process.wait() for process in processes]
    elapsed = time.perf_counter() - start
    if any(statuses):
        sys.exit("this failed: " + " | ".join(" ".join(map(str, words)) for words in pipeline))
    return elapsed


def clean_build_seconds(pipeline, outputs):
    """Replacing files would time the file system's journal rather than the tools."""
    for path in outputs.iterdir():
        path.unlink()
    return seconds(pipeline)


def compare(job, subject, ours, peer, theirs, outputs, rounds):
    our_times, their_times = [], []
    for _ in range(rounds):
        their_times.append(clean_build_seconds(theirs, outputs))
        our_times += [clean_build_seconds(ours, outputs) for _ in range(OUR_RUNS_PER_ROUND)]
    we, they = (statistics.median(times) * 1e3 for times in (our_times, their_times))
    row(job, subject, f"{we:.1f} ms", peer, f"{they:.0f} ms", f"{they / we:.1f}x")


def row(*cells):
    print("| " + " | ".join(cells) + " |", flush=True)


def heading(*cells):
    print()
    row(*cells)
    row(*["---"] * len(cells))


def peer_command(flags):
    validates = any(flag.startswith("--target-env") for flag in flags)
    return ["spirv-opt", *flags] if validates else [*SPIRV_OPT, *flags]


def time_module(path, out, rounds, checked):
    for flags in ([], ["-O"], *checked):
        ours = [support.SPVT, "opt", *flags, path, "-o", out]
        theirs = [*peer_command(flags), path, "-o", out]
        job, peer = (f"`{' '.join([name, *flags])}`" for name in ("opt", "spirv-opt"))
        compare(job, path.name, [ours], peer, [theirs], out.parent, rounds)
    ours = [[support.SPVT, "lower", path], [support.SPVT, "lift", "-o", out]]
    theirs = [["spirv-dis", path], ["spirv-as", "-", "-o", out]]
    job, peer = r"`lower \| lift`", r"`spirv-dis \| spirv-as`"
    compare(job, path.name, ours, peer, theirs, out.parent, rounds)


def time_batch(folder, scratch, jobs, rounds, flags):
    """Both get copies of the modules that spirv-opt takes, and write a file for each."""
    inputs, outputs, listing = scratch / "in", scratch / "out", scratch / "arguments"
    inputs.mkdir()
    paths = sorted(folder.rglob("*.spv"))
    taken = [
        p for p in paths if not support.run(*peer_command(flags), p, "-o", os.devnull).returncode
    ]
    arguments = []
    for index, path in enumerate(taken):
        name = f"{index}.spv"
        (inputs / name).write_bytes(path.read_bytes())
        arguments += [str(inputs / name), "-o", str(outputs / name)]
    listing.write_text("\0".join(arguments))
    ours = [[support.SPVT, "opt", *flags, "-j", jobs, "--out-dir", outputs, inputs]]
    theirs = [["cat", listing], ["xargs", "-0", "-n", "3", "-P", jobs, *peer_command(flags)]]
    subject = f"{len(taken)} of {len(paths)} modules"
    job, peer = f"batch `{' '.join(flags)} -j {jobs}`", f"`xargs -P {jobs} spirv-opt`"
    compare(job, subject, ours, peer, theirs, outputs, rounds)


def peak_megabytes(*command):
    """By GNU time: a child of this process would start from Python's own peak."""
    done = support.run("time", "-f", "%M", *command, timeout=None)
    if done.returncode:
        sys.exit(done.stderr.decode())
    return int(done.stderr.split()[-1]) * 1024 / 1e6


def weigh_module(path, out):
    size = path.stat().st_size / 1e6
    for flags in ([], ["-O"]):
        ours = peak_megabytes(support.SPVT, "opt", *flags, path, "-o", out)
        theirs = peak_megabytes(*SPIRV_OPT, *flags, path, "-o", out)
        figures = (f"{megabytes:.1f} MB" for megabytes in (size, ours, 3 + 12 * size, theirs))
        row(f"`{' '.join(['opt', *flags])}`", path.name, *figures)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("modules", nargs="*", type=Path, help="large SPIR-V files")
    add("--batch", type=Path, metavar="FOLDER", help="a folder with many .spv files")
    add("--jobs", type=int, default=os.cpu_count(), help="for --batch (default: one a core)")
    add("--rounds", type=int, default=3, help="runs of the peer (default %(default)s)")
    add("--target-env", metavar="ENV", help="also time -O with validation; a batch only so")
    options = parser.parse_args()
    checked = [["-O", f"--target-env={options.target_env}"]] if options.target_env else []
    if not options.modules and not options.batch:
        parser.error("name a module, or --batch")
    for program in (support.SPVT, "spirv-opt"):
        done = support.run(program, "--version")
        print((done.stdout + done.stderr).decode().splitlines()[0])
    with tempfile.TemporaryDirectory() as folder:
        out = Path(folder, "out", "module.spv")
        out.parent.mkdir()
        heading("job", "input", "spvt", "peer", "its time", "ratio")
        for path in options.modules:
            time_module(path, out, options.rounds, checked)
        if options.batch:
            flags = checked[0] if checked else ["-O"]
            time_batch(options.batch, Path(folder), str(options.jobs), options.rounds, flags)
        if options.modules:
            heading("job", "input", "its size", "spvt's peak", "3 MB + 12x", "spirv-opt's peak")
        for path in options.modules:
            weigh_module(path, out)


if __name__ == "__main__":
    main()
