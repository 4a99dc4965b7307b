"""The samples, as the build made them from the public API."""

import json
import math
import struct
import unittest
from pathlib import Path

import support
from cli.test_kernels import capabilities, compile_kernel

TINY = support.BUILD / "samples" / "tiny" / "tiny"
CUSTOM_PASS = support.BUILD / "samples" / "custom_pass" / "custom_pass"
KERNEL_TO_SHADER = support.BUILD / "samples" / "kernel" / "kernel_to_shader"
SOURCES = support.ROOT / "samples" / "tiny"

PRODUCTS = """#version 450
layout(binding = 0) buffer B { uint words[]; };
void main() {
  uint i = gl_GlobalInvocationID.x;
  for (uint k = 0u; k < 3u; k++) words[i] = words[i] * 8u + 4u * k + i * 6u;
}"""


def main_tiny(index):
    """What main.tiny and numbers.tiny mean."""
    values = sorted([index * 7 % 23 + 1, index % 10 + 1])
    path = [index + 1]
    while path[-1] != 1:
        path.append(3 * path[-1] + 1 if path[-1] % 2 else path[-1] // 2)
    target = 0 if index % 2 else 1
    values[target] = max(values[target], *path)
    return math.gcd(*values) + (len(path) - 1) * 100 + values[0] * 10000 + values[1]


class Tiny(unittest.TestCase):
    def setUp(self):
        self.folder = support.temporary_folder(self)

    def compile(self, name, source=None):
        Path(self.folder, f"{name}.tiny").write_text(
            source or (SOURCES / f"{name}.tiny").read_text()
        )
        support.output(TINY, "compile", f"{name}.tiny", f"{name}.spv", cwd=self.folder)
        return f"{name}.spv"

    def link_error(self, *objects):
        done = support.run(TINY, "link", *objects, "program.spv", cwd=self.folder)
        self.assertEqual(done.returncode, 1)
        return done.stderr.decode()

    def test_two_files_link_and_run(self):
        objects = [self.compile("main"), self.compile("numbers")]
        self.assertFalse(support.is_valid(support.spvt("link", *objects, cwd=self.folder)))
        support.output(TINY, "link", *objects, "program.spv", cwd=self.folder)
        program = Path(self.folder, "program.spv").read_bytes()
        support.validate(program, "vulkan1.3")
        self.assertEqual(support.execute(program), [main_tiny(i) for i in range(64)])

    def test_a_missing_function_is_named_at_its_line(self):
        self.assertIn(
            "'gcd' is imported by main.spv, but not exported by any input\n  from main.tiny:3",
            self.link_error(self.compile("main")),
        )

    def test_recursion_across_files_shows_its_calls(self):
        first = (
            "import fn odd(n);\nfn even(n) {\nreturn odd(n);\n}\nfn main(i) {\nreturn even(i);\n}"
        )
        second = "import fn even(n);\nfn odd(n) {\nreturn even(n - 1);\n}"
        message = self.link_error(self.compile("a", first), self.compile("b", second))
        self.assertEqual(
            message.splitlines(),
            [
                "error: this call of 'even' is recursive, which no shader may be",
                "  from b.tiny:3",
                "  in 'odd', called from a.tiny:3",
                "  in 'even', called from a.tiny:6",
                "  in 'main', called from a.tiny:5",
                "  in 'kernel'",
            ],
        )

    def test_an_error_in_the_source_has_its_line(self):
        with self.assertRaisesRegex(support.ToolError, "a.tiny:2: error: 'away' is not defined"):
            self.compile("a", "fn f() {\ngoto away;\n}")


class Kernel(unittest.TestCase):
    def test_the_shader_does_what_the_c_says(self):
        lines = ["a pointer is an offset", "walk through memory", "because", "left alone"]
        wanted = ["a POINTER is an offset", "walk through MEMORY", "because", "left alone"]
        source = (support.ROOT / "samples" / "kernel" / "words.cl").read_text()
        folder = support.temporary_folder(self)
        for level in ("-O0", "-O2"):
            with self.subTest(level):
                (folder / "kernel").write_bytes(compile_kernel(source, level))
                (folder / "text").write_text("".join(line.ljust(32) for line in lines))
                (folder / "lengths").write_bytes(bytes(16))
                (folder / "push").write_bytes(struct.pack("i", 3))
                places = support.output(KERNEL_TO_SHADER, "kernel", "shader", cwd=folder)
                arguments = json.loads(places)["kernels"][0]["arguments"]
                self.assertEqual([a.get("binding") for a in arguments], [0, 1, None])
                shader = (folder / "shader").read_bytes()
                support.validate(shader, "vulkan1.1")
                self.assertEqual(capabilities(shader), ["Shader"])
                files = ("0.0=text", "0.1=lengths")
                flags = [f"--{use}={file}" for use in ("bind", "save") for file in files]
                support.spvt("run", "--groups=4", "--push=push", *flags, "shader", cwd=folder)
                text = (folder / "text").read_text()
                self.assertEqual(text, "".join(line.ljust(32) for line in wanted))
                self.assertEqual((folder / "lengths").read_bytes(), struct.pack("4I", 7, 6, 0, 0))


class CustomPass(unittest.TestCase):
    def test_powers_of_two_become_shifts(self):
        before = support.compile_shader(PRODUCTS)
        after = support.output(CUSTOM_PASS, stdin=before)
        support.validate(after, "vulkan1.3")
        text = support.disassemble(after)
        self.assertEqual((text.count("OpShiftLeftLogical"), text.count("OpIMul")), (2, 1))
        self.assertEqual(support.execute(after), support.execute(before))

    def test_bad_input_gives_a_message(self):
        done = support.run(CUSTOM_PASS, stdin="no module")
        self.assertEqual((done.returncode, done.stdout), (1, b""))
        self.assertIn(b"<stdin>: error:", done.stderr)
