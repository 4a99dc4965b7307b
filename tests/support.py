"""Runs spvt and the reference tools for the tests. A tool that is missing fails the test."""

import contextlib
import os
import pty
import struct
import subprocess
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
BUILD = Path(os.environ.get("SPVT_BUILD_DIR", ROOT / "build")).resolve()
SPVT = Path(os.environ.get("SPVT", BUILD / "spvt")).resolve()
RUN_COMPUTE = BUILD / "tests" / "run_compute"
SPIRV_MAGIC = b"\x03\x02\x23\x07"

# Tools that the set-up script chose come before the system's older ones.
TOOLS = Path(os.environ.get("VULKAN_SDK") or ROOT / ".deps" / "spirv", "bin")
os.environ["PATH"] = f"{TOOLS}{os.pathsep}{os.environ['PATH']}"


class ToolError(AssertionError):
    """A program failed where it had to succeed."""


def run(*command, stdin=b"", timeout=120, **options):
    """The finished process, whatever its status. `stdin` is bytes or text; output is bytes."""
    data = stdin.encode() if isinstance(stdin, str) else stdin
    arguments = [str(word) for word in command]
    return subprocess.run(
        arguments, input=data, capture_output=True, timeout=timeout, check=False, **options
    )


def output(*command, **options):
    """The standard output of a command that must succeed."""
    done = run(*command, **options)
    if done.returncode:
        message = (done.stderr or done.stdout[:2000]).decode(errors="replace").strip()
        raise ToolError(f"`{' '.join(done.args)}` exited {done.returncode}: {message}")
    return done.stdout


def run_on_terminal(*command, stdin=b"", **options):
    """The exit status, and all that a command shows on a terminal."""
    ours, theirs = pty.openpty()
    streams = {"stdin": subprocess.PIPE, "stdout": theirs, "stderr": theirs}
    shown = b""
    with subprocess.Popen(command, **streams, **options) as process:
        os.close(theirs)
        process.stdin.write(stdin)
        process.stdin.close()
        with contextlib.suppress(OSError):  # Linux ends a terminal with an error.
            while data := os.read(ours, 1 << 16):
                shown += data
    os.close(ours)
    return process.returncode, shown


def temporary_folder(test):
    """A new folder that goes when the test ends."""
    folder = tempfile.TemporaryDirectory()
    test.addCleanup(folder.cleanup)
    return Path(folder.name)


def run_spvt(*arguments, **options):
    return run(SPVT, *arguments, **options)


def spvt(*arguments, **options):
    return output(SPVT, *arguments, **options)


def is_binary(module):
    return module.startswith(SPIRV_MAGIC)


def assemble(text, target_env="vulkan1.1"):
    return output("spirv-as", "--target-env", target_env, "-", "-o", "-", stdin=text)


def disassemble(binary):
    return output("spirv-dis", "--no-header", "--no-color", "-", stdin=binary).decode()


def validate(binary, target_env=None):
    """Raises ToolError with spirv-val's message unless the module is valid."""
    output("spirv-val", *(["--target-env", target_env] if target_env else []), "-", stdin=binary)


def is_valid(binary):
    return run("spirv-val", "-", stdin=binary).returncode == 0


def compile_shader(source, *flags, stage="comp", target_env="vulkan1.1"):
    """SPIR-V from glslang, for GLSL source or, with the flags `-D -e main`, HLSL."""
    with tempfile.TemporaryDirectory() as folder:
        name = f"shader.{stage}"
        Path(folder, name).write_text(source)
        command = ["glslangValidator", "-V", "--target-env", target_env, *flags]
        output(*command, name, "-o", "shader.spv", cwd=folder)
        return Path(folder, "shader.spv").read_bytes()


def interpret(module, *flags, groups=64):
    """What `execute` gives, but from `spvt run`. The module may be text."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "words")
        path.write_bytes(struct.pack("<4096I", *range(4096)))
        buffers = ["--bind", f"0.0={path}", "--save", "0.0=-"]
        saved = spvt("run", "--groups", groups, *buffers, *flags, stdin=module)
    return list(struct.unpack_from("<64I", saved))


def execute_files(paths):
    """For each module, the words that it computes, or a string saying why the driver gave none.

    execute/run_compute.c states the buffer contract. One process runs all the modules, and a
    new one takes over after any module that the driver refuses or crashes on.
    """
    environment = {"MESA_SHADER_CACHE_DISABLE": "true", **os.environ}
    results = []
    while len(results) < len(paths):
        rest = paths[len(results) :]
        done = run(RUN_COMPUTE, *rest, env=environment, timeout=120 + 5 * len(rest))
        message = done.stderr.decode(errors="replace").strip()
        if done.returncode == 2:
            raise ToolError(message)
        results += [[int(word) for word in line.split()] for line in done.stdout.splitlines()]
        if done.returncode and len(results) < len(paths):
            results.append(f"the driver stopped with status {done.returncode}: {message[-300:]}")
    return results


def execute(binary):
    """The first 64 words of the buffer after a compute module has run."""
    with tempfile.NamedTemporaryFile(suffix=".spv") as file:
        Path(file.name).write_bytes(binary)
        [words] = execute_files([file.name])
    if isinstance(words, str):
        raise ToolError(words)
    return words
