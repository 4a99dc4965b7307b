"""The Python package with NumPy's arrays. test_packages.py runs this."""

import unittest

import numpy

import spvt
import support

KERNEL = """#version 450
struct Particle { vec2 place; uint age; uint kind; };
layout(binding = 0) buffer B { Particle particles[]; };
layout(constant_id = 1) const float speed = 1;
void main() { particles[gl_WorkGroupID.x].place += speed; particles[gl_WorkGroupID.x].age++; }"""
PARTICLE = numpy.dtype([("place", "f4", 2), ("age", "u4"), ("Other", "u4")])


class NumPyTest(unittest.TestCase):
    def test_records_keep_their_type_and_numpy_scalars_are_numbers(self):
        words = numpy.frombuffer(support.compile_shader(KERNEL), numpy.uint32)
        module = spvt.lower(words).specialize({1: numpy.float32(0.5)})
        given = numpy.zeros(3, PARTICLE)
        result = module.run({0: given}, groups=numpy.int64(3))[0]
        self.assertEqual(result["place"].tolist(), [[0.5, 0.5]] * 3)
        self.assertEqual((result["age"].sum(), given["age"].sum()), (3, 0))
        self.assertTrue(result.flags.writeable)

    def test_views_are_read_in_the_order_of_their_indices(self):
        module = spvt.lower(
            support.compile_shader((support.ROOT / "samples" / "collatz.comp").read_text())
        )
        transposed = numpy.array([[1, 2], [3, 27]], numpy.uint32).T
        self.assertEqual(module.run({0: transposed}, 2)[0].tolist(), [[0, 7], [2, 27]])
        self.assertRaises(TypeError, module.run, {0: numpy.zeros(1, [("name", "O")])})
