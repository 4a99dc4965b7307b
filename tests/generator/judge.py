"""The checks on a batch of seeds. Modules are validated and run a batch at a time, for speed."""

import difflib
import os
import random
import subprocess
import tempfile
from dataclasses import dataclass, field
from pathlib import Path

import support

from .damage import damage
from .interpreter import RESULT_WORDS, interpret
from .linking import split
from .module import WORDS_PER_INVOCATION
from .program import generate

TARGET_ENV = "vulkan1.3"
DAMAGED_SHARE = 0.15
ALIASES = ("--alias", "0.1=0.0", "--alias", "0.2=0.0")


@dataclass
class Case:
    seed: int
    shape: str
    source: bytes
    parts: list  # The source as several modules, if it is to be linked.
    output: bytes = b""
    expected: list = field(default_factory=list)
    steps: list = field(default_factory=list)  # What spvt was asked to do.
    outcome: str = "right"
    message: str = ""

    def end(self, outcome, message):
        self.outcome, self.message = outcome, message.strip()


def make_case(seed, options, may_damage=False):
    program = generate(seed, options.shape, options.rich, options.size, options.features)
    if may_damage and program.rng.random() < DAMAGED_SHARE:
        damage(program)
    parts = split(program) if "link" in options.features else []
    return Case(seed, program.shape, program.encode(), parts)


def difference(expected, actual):
    if isinstance(actual, str):
        return actual
    index = next(i for i, word in enumerate(expected) if word != actual[i])
    return f"word {index} is {actual[index]}, not {expected[index]}"


def pipeline(rng, options):
    """The arguments of each spvt process, in turn."""
    if options.passes:
        order = rng.choices(options.passes, k=rng.randint(1, 12))
        return [["opt", *(options.opt or ()), "-p", ",".join(order)]]
    return [["lower"], ["lift"]] if options.opt is None else [["opt", *options.opt]]


def shown(stages):
    return " | ".join(" ".join(["spvt", *stage]) for stage in stages)


def through(stages, module):
    for stage in stages:
        module = support.spvt(*stage, stdin=module, timeout=30)
    return module


def lines_after(flags, module):
    """The text after `opt`, less the declarations and capabilities that only debug info needed."""
    text = through([["opt", *flags, "-p", "strip-unused-interface", "--emit", "text"]], module)
    return [line for line in text.decode().splitlines() if not line.startswith("Capability")]


def require_same_code(flags, module):
    early = lines_after(["-p", "strip-debug", *flags], module)
    late = lines_after([*flags, "-p", "strip-debug"], module)
    if early != late:
        lines = difflib.unified_diff(early, late, lineterm="", n=0)
        raise support.ToolError("debug info changes the code:\n" + "\n".join(list(lines)[2:]))


def process(case, label, module, rng, options):
    stages = pipeline(rng, options)
    case.steps.append(label + shown(stages))
    output = through(stages, module)
    if "debug" in options.features and stages[0][0] == "opt":
        require_same_code(stages[0][1:], module)
    return output


def link(case, rng, options):
    """Each part is processed with no sight of the others. Half of the results are again."""
    with tempfile.TemporaryDirectory() as folder:
        paths = [Path(folder, f"{index}.spv") for index in range(len(case.parts))]
        for path, part in zip(paths, case.parts, strict=True):
            path.write_bytes(process(case, f"part {path.stem}: ", part, rng, options))
        case.steps.append("spvt link")
        support.output("spirv-val", folder)
        linked = support.spvt("link", *paths)
    return process(case, "", linked, rng, options) if rng.random() < 0.5 else linked


def transform(case, options):
    rng = random.Random(case.seed)
    try:
        if case.parts:
            case.output = link(case, rng, options)
        else:
            case.output = process(case, "", case.source, rng, options)
        if options.fixed_point and through([["lower"], ["lift"]], case.output) != case.output:
            case.end("failed", "a second round trip changes the bytes")
    except (support.ToolError, subprocess.TimeoutExpired) as error:
        case.end("failed", str(error))


def standing(cases):
    return [case for case in cases if case.outcome == "right"]


def validate_outputs(cases, folder):
    if support.run("spirv-val", "--target-env", TARGET_ENV, folder).returncode == 0:
        return
    for case in cases:
        try:
            support.validate(case.output, TARGET_ENV)
        except support.ToolError as error:
            case.end("failed", str(error))


def run_on_driver(cases, folder):
    """The model has found these outputs valid and right, so a difference is the driver's."""
    # Most of lavapipe's time goes to LLVM's optimiser and to starting threads.
    os.environ.setdefault("GALLIVM_PERF", "nopt")
    os.environ.setdefault("LP_NUM_THREADS", "0")
    results = support.execute_files([Path(folder, f"{case.seed}.spv") for case in cases])
    for case, words in zip(cases, results, strict=True):
        if words != case.expected:
            case.end("driver fault", difference(case.expected, words) + corroboration(case))


def corroboration(case):
    """Evidence about a driver fault that does not rest on the model's reading of the output."""

    def is_right(binary):
        try:
            return support.execute(binary) == case.expected
        except support.ToolError:
            return False

    evidence = ""
    if case.output != case.source and support.is_valid(case.source):
        evidence += f"; it gets the input {'right' if is_right(case.source) else 'wrong too'}"
    optimised = support.run("spirv-opt", "-O", "-", "-o", "-", stdin=case.output)
    if optimised.returncode == 0 and is_right(optimised.stdout):
        evidence += "; it gets the same module right after spirv-opt -O"
    return evidence


def judge_outputs(cases, options):
    with tempfile.TemporaryDirectory() as folder:
        for case in standing(cases):
            Path(folder, f"{case.seed}.spv").write_bytes(case.output)
        validate_outputs(standing(cases), folder)
        for case in standing(cases):
            case.expected = interpret(case.source)
            if isinstance(case.expected, str):
                case.end("failed", f"the generator is at fault: {case.expected}")
            elif case.output != case.source and (words := interpret(case.output)) != case.expected:
                case.end("failed", f"in the model, {difference(case.expected, words)}")
        if not options.no_driver and "inexact" not in options.features:
            run_on_driver(standing(cases), folder)
    return cases


def check_run(seeds, options):
    """spvt's output is valid, and computes what its input does."""
    cases = [make_case(seed, options) for seed in seeds]
    for case in cases:
        transform(case, options)
    return judge_outputs(cases, options)


def check_model(seeds, options):
    """Without spvt: structured programs are valid, and the driver agrees with the model."""
    cases = [make_case(seed, options) for seed in seeds]
    for case in cases:
        case.output = case.source
        if case.shape != "structured" and not support.is_valid(case.source):
            case.end("skipped", "")
    return judge_outputs(cases, options)


def check_verdicts(seeds, options):
    """`spvt check` exits as spirv-val does."""
    cases = [make_case(seed, options, may_damage=True) for seed in seeds]
    for case in cases:
        case.steps.append("spvt check")
        theirs = support.run("spirv-val", "-", stdin=case.source)
        ours = support.run_spvt("check", stdin=case.source)
        if ours.returncode != theirs.returncode or (ours.returncode and not ours.stderr):
            statuses = f"spvt exits {ours.returncode} and spirv-val {theirs.returncode}"
            case.end("failed", f"{statuses}: {(ours.stderr + theirs.stderr).decode()}")
        else:
            case.end("invalid" if ours.returncode else "valid", "")
    return cases


def judge_interpreter(case, options):
    module, stages = case.source, pipeline(random.Random(case.seed), options)
    if stages[0][0] == "opt":  # As text, since lifting would undo the other forms.
        case.steps.append(shown(stages))
        module = support.spvt(*stages[0], "--emit", "text", stdin=module)
    case.steps.append("spvt run")
    expected = interpret(case.source, choices={"Round": "RoundEven"})
    words = support.interpret(module, *ALIASES, groups=RESULT_WORDS // WORDS_PER_INVOCATION)
    if words != expected:
        raise support.ToolError(difference(expected, words))
    case.steps.append("spvt diff --run")
    with tempfile.NamedTemporaryFile() as source:
        Path(source.name).write_bytes(case.source)
        support.spvt("diff", "--run", "--seeds", 8, source.name, "-", stdin=module)


def check_interpreter(seeds, options):
    """`spvt run` computes what the model does, and `diff --run` finds the passes harmless."""
    cases = [make_case(seed, options) for seed in seeds]
    for case in cases:
        try:
            judge_interpreter(case, options)
        except support.ToolError as error:
            case.end("failed", str(error))
    return cases


CHECKS = {
    "run": check_run,
    "verdicts": check_verdicts,
    "model": check_model,
    "interpreter": check_interpreter,
}
