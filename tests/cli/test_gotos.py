"""spvt_structurize on blocks that are mixed with structured nodes: execute/add_gotos.c."""

import unittest

import support
from generator.interpreter import interpret
from generator.program import generate

ADD_GOTOS = support.BUILD / "tests" / "add_gotos"


class Gotos(unittest.TestCase):
    def test_generated_programs_compute_what_they_did(self):
        for seed in range(100):
            with self.subTest(seed=seed):
                before = generate(seed, ["structured", "goto"], seed % 3 == 0, 30).encode()
                after = support.output(ADD_GOTOS, stdin=before)
                support.validate(after, "vulkan1.3")
                wanted = interpret(before)
                self.assertIsInstance(wanted, list)
                self.assertEqual(interpret(after), wanted)
